//! The contract between a host and an adapter.

use std::path::PathBuf;

use futures_util::future::LocalBoxFuture;
use paneteam_model::{Action, Answer, ApprovalKind, Name, PermissionMode, Signal, ToolLimits};
use paneteam_process::Program;
use tokio::sync::{mpsc, oneshot};

/// One kind of agent CLI.
pub trait Agent: Sync {
    fn abilities(&self) -> Abilities;

    /// Prepares one launch and spawns, on the current runtime, the task that follows it. That task
    /// ends when [`Running::orders`] is dropped. The host ends every descendant process.
    fn start(
        &self,
        launch: Launch,
        reports: Reports,
    ) -> LocalBoxFuture<'static, anyhow::Result<Running>>;
}

/// What an adapter can do. A request that needs more is refused.
#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    /// The version of the CLI that the tests run.
    pub tested_version: &'static str,
    /// The command that installs the CLI.
    pub install: &'static str,
    pub effort: bool,
    pub tool_limits: bool,
    pub reports_money: bool,
}

/// Everything that one launch of an agent needs.
#[derive(Debug, Clone)]
pub struct Launch {
    pub team: Name,
    pub member: Name,
    /// The CLI with the person's own arguments, its whole environment and its directory.
    pub program: Program,
    /// The paneteam binary, for `paneteam mcp` and `paneteam hook`.
    pub paneteam: PathBuf,
    /// A private directory for this member's generated files. Its path may be long.
    pub dir: PathBuf,
    /// A short private path. Adding an extension gives a socket of this member's own.
    pub socket_stem: PathBuf,
    /// Where long messages are kept. The agent must be able to read it unasked.
    pub readable: PathBuf,
    /// Standing instructions, added to the agent's own.
    pub brief: String,
    /// The conversation to resume.
    pub session: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// `None` leaves it to the agent's own settings.
    pub permission_mode: Option<PermissionMode>,
    pub tools: ToolLimits,
}

/// A prepared launch.
pub struct Running {
    /// What the host runs on its terminal.
    pub program: Program,
    pub orders: mpsc::UnboundedSender<Order>,
}

/// From host to adapter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Order {
    /// Hand `text` to the model: at once when idle, else at the next tool boundary. The host has
    /// one delivery outstanding, and sends the next after [`Report::Received`].
    Deliver { id: String, from: Name, summary: String, text: String },
    /// Cut the turn short, then report [`Signal::Interrupted`].
    Interrupt,
    /// A program status report (OSC 7501) that the agent wrote to its terminal.
    Status(String),
}

pub type Reports = mpsc::UnboundedSender<Report>;

/// From adapter to host, in the order in which things happened.
#[derive(Debug)]
pub enum Report {
    Signal(Signal),
    /// The delivery with this id is in the conversation. It implies that a turn is running.
    Received(String),
    /// The outstanding delivery cannot be made. The reason names the remedy; the mail is kept.
    Undeliverable(String),
    /// The outstanding delivery was taken back unread, as its turn was interrupted. The mail is kept.
    Withdrawn,
    /// May it do this? An `Err` is the reason to give the model. Asked before each tool call that
    /// is not the team's, and implies [`Signal::Acting`].
    Guard(Action, oneshot::Sender<Result<(), String>>),
    /// A dialog is open that the person may also answer from elsewhere. The adapter drops the
    /// receiver when the dialog is answered in the pane.
    Ask {
        kind: ApprovalKind,
        text: String,
        answer: oneshot::Sender<Answer>,
    },
    /// A batch of nothing but the team's tools has run. Is there nothing left for this turn to do?
    MayEndTurn(oneshot::Sender<bool>),
    /// Write this key to the agent's terminal. Only for an interrupt that was asked for.
    Press(&'static [u8]),
}
