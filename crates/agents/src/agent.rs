//! The contract between a host and an adapter.

use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use futures_util::future::LocalBoxFuture;
use paneteam_model::{Action, Answer, ApprovalKind, Name, PermissionMode, Signal, ToolLimits};
use paneteam_process::Program;
use tokio::sync::{mpsc, oneshot};

/// One kind of agent CLI.
pub trait Agent: Sync {
    fn about(&self) -> About;

    /// What in the person's arguments, environment and settings is in the way of a launch.
    fn obstacles(&self, program: &Program) -> Vec<Obstacle>;

    /// Prepares one launch and spawns, on the current runtime, the task that follows it. That task
    /// ends when [`Running::orders`] is dropped. The host ends every descendant process.
    fn start(
        &self,
        launch: Launch,
        reports: Reports,
    ) -> LocalBoxFuture<'static, anyhow::Result<Running>>;
}

/// What is known of an agent CLI without running it.
#[derive(Debug, Clone, Copy)]
pub struct About {
    pub name: &'static str,
    /// Its package on npm.
    pub package: &'static str,
    /// The version that the tests run.
    pub tested_version: &'static str,
    /// If it has not reported by then, it is probably showing a login or trust dialog.
    pub start_time: Duration,
}

impl About {
    /// What to say when the CLI does not behave as the tested version does.
    pub(crate) fn changed(&self, what: &str) -> String {
        format!(
            "{} did not behave as paneteam expects: {what}. Its mail is kept. Run `paneteam \
             doctor`; the tested version is {}",
            self.name, self.tested_version
        )
    }
}

/// Something of the person's that keeps an agent from being a full member.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}; {remedy}")]
pub struct Obstacle {
    pub problem: String,
    pub remedy: String,
    /// Otherwise the member works, though less well.
    pub is_fatal: bool,
}

impl Obstacle {
    pub(crate) fn fatal(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { problem: problem.into(), remedy: remedy.into(), is_fatal: true }
    }
}

impl From<anyhow::Error> for Obstacle {
    fn from(error: anyhow::Error) -> Self {
        let other = |error| Self::fatal(format!("{error:#}"), "correct it, or leave it out");
        error.downcast().unwrap_or_else(other)
    }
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

impl Launch {
    /// Writes one of the member's generated files, which may hold the person's own settings.
    pub(crate) fn write(&self, name: &str, contents: &str) -> anyhow::Result<PathBuf> {
        let path = self.dir.join(name);
        let mut private = fs::OpenOptions::new();
        private.write(true).create(true).truncate(true).mode(0o600);
        let written = private.open(&path).and_then(|mut file| file.write_all(contents.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

/// An agent's own directory: the one that `variable` names, else `usual` in the home directory.
pub(crate) fn own_directory(program: &Program, variable: &str, usual: &str) -> PathBuf {
    let in_home = || PathBuf::from(program.var("HOME").unwrap_or_default()).join(usual);
    let chosen = program.var(variable).filter(|dir| !dir.is_empty());
    program.cwd.join(chosen.map_or_else(in_home, PathBuf::from))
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
