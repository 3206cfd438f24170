//! What every host does, whatever it runs: hold its lock, listen, resume a crash, and leave cleanly.

use std::fmt::Display;
use std::mem::take;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::termios;
use paneteam_model::{Ending, Error, Kind, Letter, Member, Mode, Name, Result, Team, text};
use paneteam_ops::Ops;
use paneteam_ops::wire::Commission;
use paneteam_panes::{Label, iterm2};
use paneteam_process::{Exit, Program, Terminal, TerminalEvent, tree};
use paneteam_store::{Held, Home, Store, Topic, Watch, io_error};
use tokio::io::AsyncReadExt;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{Notify, mpsc};

use crate::{command, model, shell};

/// How long an agent has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(1500);

pub struct Host {
    pub ops: Ops,
    pub terminal: Terminal,
    /// Mail that the agent had read but not acted on when it was due to be ended.
    pub last_read: Vec<Letter>,
    argv: Vec<String>,
    /// In iTerm2 a pane is labelled from inside. This is what was last printed.
    dress: Option<String>,
    events: mpsc::UnboundedReceiver<TerminalEvent>,
    bell: Arc<Notify>,
    watch: Watch,
    lead: tokio::net::UnixStream,
    terminate: Signal,
    interrupt: Signal,
    _alive: Held,
}

/// Why a host woke.
pub enum Wake {
    /// There may be mail or orders.
    Look,
    Terminal(TerminalEvent),
    Over(Outcome),
}

/// How one run of an agent ended.
pub enum Outcome {
    Exited(Exit),
    /// The rules said to leave.
    Dismissed,
    HungUp,
    LeadGone,
}

pub fn unable(error: impl Display) -> Error {
    Error::failed(format!("{error:#}"), "see `paneteam doctor`")
}

impl Host {
    pub fn start(commission: Commission, lead: UnixStream) -> Result<Self> {
        let Commission { home, team, member: name, mark, argv, .. } = commission;
        let store = Store::open(Home::at(&home)?.team(&team))?;
        // A host that a killed lead had just admitted may hold the lock for a moment more.
        let alive = store.layout.host_life(&name).take_in_turn()?;
        let terminate = signal(SignalKind::terminate()).map_err(unable)?;
        let interrupt = signal(SignalKind::interrupt()).map_err(unable)?;
        tree::adopt_orphans().map_err(unable)?;
        let pid = std::process::id();
        store.layout.home.register_host(pid, &team, &name)?;
        let mode = store.transact(|team| {
            let presence = team.presence_mut(&name)?;
            if presence.mark != Some(mark) {
                return Err(unable(format!("{name} is no longer wanted here")));
            }
            presence.pid = Some(pid);
            Ok(team.roster()?.mode)
        })?;
        if mode == Mode::Iterm2 && !name.is_lead() {
            // A slow shell is given this host's command twice, and leaves the second line unread.
            let _ = termios::tcflush(std::io::stdin(), termios::FlushArg::TCIFLUSH);
        }
        let (terminal_events, events) = mpsc::unbounded_channel();
        let terminal = Terminal::attach(terminal_events).map_err(unable)?;
        let bell = Arc::new(Notify::new());
        let ring = bell.clone();
        let watch = store.watch(&Topic::Member(name.clone()), move || ring.notify_one());
        let lead = lead
            .set_nonblocking(true)
            .and_then(|()| tokio::net::UnixStream::from_std(lead))
            .map_err(unable)?;
        let (ops, dress) =
            (Ops { store, actor: name.clone() }, (mode == Mode::Iterm2).then(String::new));
        Ok(Self {
            ops,
            terminal,
            last_read: Vec::new(),
            argv,
            dress,
            events,
            bell,
            watch,
            lead,
            terminate,
            interrupt,
            _alive: alive,
        })
    }

    pub async fn serve(mut self) -> Result<()> {
        loop {
            let outcome = self.run_agent().await;
            let (left_in_order, last_read) =
                (self.end_processes().await?, take(&mut self.last_read));
            if left_in_order && !last_read.is_empty() {
                // If this fails, the mail is only repeated.
                let _ = self.apply(|team, name| team.saved(name, &last_read));
            }
            let exited = matches!(outcome, Ok(Outcome::Exited(_)));
            let ending = match outcome {
                Ok(Outcome::LeadGone) => break,
                Ok(Outcome::Dismissed | Outcome::Exited(Exit::Code(0))) => Ending::Left,
                // That is the person's Ctrl-C, as when they press it twice to leave Codex.
                Ok(Outcome::Exited(Exit::Signal(nix::libc::SIGINT))) => Ending::Left,
                Ok(Outcome::HungUp) => Ending::HungUp,
                Ok(Outcome::Exited(exit)) => {
                    let how = self.describe(exit);
                    if self.apply(|team, name| team.agent_crashed(name, &how))? {
                        self.terminal.show("paneteam: the agent crashed, and is being resumed.");
                        continue;
                    }
                    break;
                }
                Err(error) => Ending::Died(format!("it could not start: {}", error.with_hint())),
            };
            let output = self.terminal.last_output();
            self.apply(|team, name| {
                if exited && name.is_lead() {
                    team.lead_leaves(&output)?;
                }
                team.presence_mut(name).map(|presence| presence.ending = Some(ending))
            })?;
            break;
        }
        self.ops.store.layout.home.unregister_host(std::process::id())
    }

    async fn run_agent(&mut self) -> Result<Outcome> {
        let member = self.apply(|team, name| team.member(name))?;
        if member.worktree {
            self.terminal.show("paneteam: preparing the worktree.");
            let ops = self.ops.clone();
            tokio::select! {
                prepared = tokio::task::spawn_blocking(move || ops.prepare_worktree()) => prepared.map_err(unable)??,
                outcome = self.until_over() => return Ok(outcome),
            }
        }
        std::env::set_current_dir(&member.cwd).map_err(io_error("work in", &member.cwd))?;
        match paneteam_agents::adapter(member.kind) {
            Some(adapter) => model::run(self, &member, adapter).await,
            None if member.kind == Kind::Shell => shell::run(self, &member).await,
            None => command::run(self, &member).await,
        }
    }

    /// Returns whether none had to be killed.
    async fn end_processes(&mut self) -> Result<bool> {
        // Off this thread, because an agent's hooks may still call the adapter as it exits.
        let ending = tokio::task::spawn_blocking(|| {
            let left_in_order = tree::end_descendants(GRACE);
            // Only Linux lets a host adopt orphans. Elsewhere nothing but their mark finds them.
            if !cfg!(target_os = "linux") {
                std::env::var(tree::MARK).iter().for_each(|mark| tree::end_marked(mark, GRACE));
            }
            left_in_order
        });
        ending.await.map_err(unable)
    }

    fn describe(&self, exit: Exit) -> String {
        let how = match exit {
            Exit::Code(code) => format!("it exited with code {code}"),
            Exit::Signal(signal) => format!("it was ended by signal {signal}"),
        };
        let output = self.terminal.last_output();
        if output.trim().is_empty() {
            how
        } else {
            format!("{how}. Its last output:\n{}", text::tail(output.trim(), 2000))
        }
    }

    /// The member's program, before an adapter adds to it.
    pub fn program(&self, member: &Member) -> Program {
        let argv = self.argv.iter().map(Into::into).collect();
        Program { argv, env: std::env::vars_os().collect(), cwd: member.cwd.clone() }
    }

    /// Runs a program on the terminal, and records its process id.
    pub fn launch(&mut self, program: &Program) -> Result<()> {
        let name = program.argv.first().map(|name| name.to_string_lossy()).unwrap_or_default();
        let pid = self
            .terminal
            .run(program)
            .map_err(|error| unable(format!("cannot run {name}: {error}")))?;
        self.apply(|team, name| {
            team.presence_mut(name).map(|presence| presence.agent_pid = Some(pid))
        })
    }

    /// One transaction on behalf of the member.
    pub fn apply<T>(&mut self, rules: impl FnOnce(&mut Team, &Name) -> Result<T>) -> Result<T> {
        let wants_label = self.dress.is_some();
        let (value, label) = self.ops.apply(|team, name| {
            let value = rules(team, name)?;
            Ok((value, wants_label.then(|| Label::of(team, name)).transpose()?))
        })?;
        let dress = label.as_ref().map(iterm2::dress);
        if let Some(escapes) = dress.filter(|dress| Some(dress) != self.dress.as_ref()) {
            self.terminal.write(&escapes);
            self.dress = Some(escapes);
        }
        Ok(value)
    }

    pub async fn until_over(&mut self) -> Outcome {
        loop {
            if let Wake::Over(outcome) = self.next().await {
                return outcome;
            }
        }
    }

    pub async fn next(&mut self) -> Wake {
        let mut unused = [0];
        tokio::select! {
            biased;
            _ = self.lead.read(&mut unused) => Wake::Over(Outcome::LeadGone),
            _ = self.terminate.recv() => Wake::Over(Outcome::HungUp),
            _ = self.interrupt.recv() => Wake::Over(Outcome::HungUp),
            Some(event) = self.events.recv() => match event {
                TerminalEvent::HungUp => Wake::Over(Outcome::HungUp),
                TerminalEvent::Exited(exit) => Wake::Over(Outcome::Exited(exit)),
                event => Wake::Terminal(event),
            },
            () = self.bell.notified() => Wake::Look,
            () = tokio::time::sleep(self.watch.rescan()) => Wake::Look,
        }
    }
}
