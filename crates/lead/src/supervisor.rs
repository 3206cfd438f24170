//! The lead process's loop: it makes the running hosts match the roster.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{process, thread};

use nix::sys::signal::{SIGKILL, kill};
use nix::sys::termios::{SetArg, tcgetattr, tcsetattr};
use nix::unistd::Pid;
use paneteam_model::{Ending, Error, Leaving, Mode, Name, Phase, Result};
use paneteam_ops::wire;
use paneteam_panes::{Label, PaneId};
use paneteam_store::{EventReader, Held, Topic};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::door::Door;
use crate::{Setup, commission, minder, notice, unable};

/// Labels and notices follow a busy team at this pace. Nothing on a delivery path waits for it.
const REFRESH: Duration = Duration::from_millis(100);
/// A host that was told to leave is killed after this long.
const LEAVING: Duration = Duration::from_secs(8);

pub enum Event {
    /// The roster may have changed.
    Bell,
    /// Anything may have changed.
    Changed,
    Signalled,
    Gone(Name),
    Focus(Name, UnixStream),
    Peek(Name, UnixStream),
}

/// A host that has been started and has not gone.
struct Hosted {
    ticket: String,
    mark: String,
    pane: Option<PaneId>,
    label: Option<Label>,
    told_to_leave: Option<Instant>,
}

pub struct Supervisor {
    setup: Setup,
    paneteam: PathBuf,
    door: Door,
    sender: Sender<Event>,
    events: Receiver<Event>,
    log: EventReader,
    hosts: BTreeMap<Name, Hosted>,
    /// Hosts that have gone, until that is recorded.
    gone: Vec<Name>,
    signalled: bool,
    checkpoint: Option<thread::JoinHandle<()>>,
    alive: Held,
}

impl Supervisor {
    pub fn open(setup: Setup, alive: Held) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let mut signals =
            signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM]).map_err(unable)?;
        let signalled = sender.clone();
        thread::spawn(move || signals.forever().try_for_each(|_| signalled.send(Event::Signalled)));
        let layout = &setup.store.layout;
        let door = Door::open(layout.socket_stem("lead")?.with_extension("sock"), sender.clone())
            .map_err(unable)?;
        let log = EventReader::from_end(layout, 0);
        let paneteam = std::env::current_exe().map_err(unable)?;
        setup.store.transact(|team| {
            team.roster_mut()?.lead_socket = Some(door.socket().into());
            team.open_team(setup.mode, process::id(), setup.tmux_socket.clone())
        })?;
        let (hosts, gone) = Default::default();
        Ok(Self {
            setup,
            paneteam,
            door,
            sender,
            events,
            log,
            hosts,
            gone,
            signalled: false,
            checkpoint: None,
            alive,
        })
    }

    pub fn run(mut self) -> Result<Held> {
        if let Some(home) = self.setup.panes.home().filter(|_| !self.setup.lead_here) {
            let state = format!("leading {}", self.setup.store.layout.name);
            let label = Label { name: "you".into(), state, ..Label::default() };
            let _ = self.setup.panes.label(&[(home, label)]);
        }
        let store = self.setup.store.clone();
        let (rung, changed) = (self.sender.clone(), self.sender.clone());
        let is_stale = Arc::new(AtomicBool::new(true));
        let stale = is_stale.clone();
        let bell = store.watch(&Topic::Lead, move || drop(rung.send(Event::Bell)));
        let _changes = store.watch(&Topic::Team, move || {
            if !stale.swap(true, Ordering::Relaxed) {
                let _ = changed.send(Event::Changed);
            }
        });
        let (mut refreshed, mut urgent) = (Instant::now() - REFRESH, true);
        loop {
            if urgent || refreshed.elapsed() >= REFRESH {
                is_stale.store(false, Ordering::Relaxed);
                // After a failure, such as a full disk, the next look tries again.
                let phase = self.reconcile();
                if self.hosts.is_empty()
                    && (self.signalled || phase.is_ok_and(|phase| phase != Phase::Running))
                {
                    break;
                }
                self.refresh();
                refreshed = Instant::now();
            }
            let wait = if is_stale.load(Ordering::Relaxed) {
                REFRESH.saturating_sub(refreshed.elapsed())
            } else {
                bell.rescan()
            };
            urgent = false;
            let first = self.events.recv_timeout(wait).ok();
            for event in first.into_iter().chain(self.events.try_iter()).collect::<Vec<_>>() {
                urgent |= self.handle(event);
            }
        }
        let finished = self.setup.panes.finish();
        store.transact(|team| team.close_team())?;
        finished?;
        Ok(self.alive)
    }

    /// Returns whether the event calls for a look at once.
    fn handle(&mut self, event: Event) -> bool {
        match event {
            Event::Bell => return true,
            Event::Changed => return false,
            Event::Signalled => self.signalled = true,
            Event::Gone(name) => {
                if let Some(host) = self.hosts.remove(&name) {
                    self.door.revoke(&host.ticket);
                    let pane =
                        host.pane.filter(|pane| Some(pane) != self.setup.panes.home().as_ref());
                    // A pane that will not close now is tried again when the team ends.
                    pane.iter().for_each(|pane| drop(self.setup.panes.close(pane)));
                }
                self.gone.push(name);
            }
            Event::Focus(name, caller) => {
                let focused = self.pane_of(&name).and_then(|pane| match self.setup.mode {
                    Mode::Headless => {
                        Err(Error::failed("a headless team shows no panes", "use `paneteam peek`"))
                    }
                    _ => Ok(self.setup.panes.focus(&pane)?),
                });
                let _ = wire::reply(&caller, focused.map(|()| ""));
            }
            Event::Peek(name, caller) => {
                let _ = wire::reply(
                    &caller,
                    self.pane_of(&name).and_then(|pane| Ok(self.setup.panes.read(&pane)?)),
                );
            }
        }
        true
    }

    fn pane_of(&self, name: &Name) -> Result<PaneId> {
        let pane = self.hosts.get(name).and_then(|host| host.pane.clone());
        let pane = pane.or_else(|| self.setup.panes.home().filter(|_| name.is_lead()));
        pane.ok_or_else(|| {
            Error::failed(format!("{name} has no pane"), "`paneteam status` shows who is running")
        })
    }

    fn reconcile(&mut self) -> Result<Phase> {
        let store = self.setup.store.clone();
        let recorded = store.transact(|team| {
            if self.signalled {
                team.stop_team()?;
            }
            self.gone.iter().try_for_each(|name| team.host_gone(name))?;
            self.hosts.iter().try_for_each(|(name, host)| team.host_runs(name, &host.mark))?;
            if team.roster()?.runs_to_end && team.outlook()?.quiet {
                team.stop_team()?;
            }
            Ok((
                team.hosts_to_start(|| uuid::Uuid::new_v4().simple().to_string())?,
                team.roster()?.phase,
            ))
        });
        self.hurry_leavers();
        let (starting, phase) = recorded?;
        self.gone.clear();
        for (name, mark) in starting {
            if let Err(error) = self.start_host(&name, &mark) {
                let why = format!("its pane could not be opened: {}", error.with_hint());
                let _ = store.transact(|team| {
                    team.presence_mut(&name)
                        .map(|presence| presence.ending = Some(Ending::Died(why)))
                });
                match self.hosts.get(&name) {
                    Some(host) => self.door.revoke(&host.ticket),
                    None => self.gone.push(name),
                }
            }
        }
        Ok(phase)
    }

    fn start_host(&mut self, name: &Name, mark: &str) -> Result<()> {
        let store = self.setup.store.clone();
        let (member, label) =
            store.transact(|team| Ok((team.member(name)?, Label::of(team, name)?)))?;
        let commission = commission::write(
            &store.layout,
            &member,
            mark,
            self.setup.variants.get(&member.agent),
            &self.paneteam,
        );
        let (ticket, admitted) = self.door.issue();
        let argv: [OsString; 4] = [
            self.paneteam.clone().into(),
            "host".into(),
            self.door.socket().into(),
            ticket.clone().into(),
        ];
        // In iTerm2 the command may be typed again just as its host starts. Holding the host back
        // until the pane is open lets it discard that line, which would otherwise reach its agent.
        let (typing, typed) = mpsc::channel();
        let _typing = (self.setup.mode == Mode::Iterm2).then_some(typing);
        let reported =
            minder::mind(store.clone(), commission, admitted, typed, self.sender.clone());
        let host = self.hosts.entry(name.clone()).insert_entry(Hosted {
            ticket,
            mark: mark.into(),
            pane: None,
            label: None,
            told_to_leave: None,
        });
        let pane = if name.is_lead() && self.setup.lead_here {
            run_here(&argv).map_err(unable)?;
            self.setup.panes.home().unwrap_or_else(|| PaneId("here".into()))
        } else {
            let reported_in =
                |patience| reported.recv_timeout(patience) != Err(RecvTimeoutError::Timeout);
            self.setup.panes.open(&argv, &label, &reported_in)?
        };
        host.into_mut().pane = Some(pane.clone());
        store.transact(|team| team.presence_mut(name).map(|presence| presence.pane = Some(pane.0)))
    }

    /// Gives up on a host that has not reported in, and kills one that does not go when told to.
    fn hurry_leavers(&mut self) {
        let store = &self.setup.store;
        let _ = store.transact(|team| {
            let stopping = self.signalled || team.roster()?.phase != Phase::Running;
            for (name, host) in &mut self.hosts {
                let presence = team.presence(name)?;
                if !stopping
                    && !matches!(
                        presence.leaving,
                        Some(Leaving::Now { .. } | Leaving::Restart { now: true, .. })
                    )
                {
                    continue;
                }
                self.door.revoke(&host.ticket);
                let overdue =
                    host.told_to_leave.get_or_insert_with(Instant::now).elapsed() > LEAVING;
                // The held lock proves that the id is still the host's.
                if let Some(pid) =
                    presence.pid.filter(|_| overdue && store.layout.host_life(name).is_held())
                {
                    let _ = kill(Pid::from_raw(pid.cast_signed()), SIGKILL);
                }
            }
            Ok(())
        });
    }

    /// Brings labels and notices up to date. They are a courtesy, so their failures stop nothing.
    fn refresh(&mut self) {
        let store = self.setup.store.clone();
        if self.checkpoint.as_ref().is_none_or(|running| running.is_finished())
            && store.needs_checkpoint()
        {
            let store = store.clone();
            self.checkpoint = Some(thread::spawn(move || drop(store.checkpoint())));
        }
        if self.setup.mode == Mode::Headless {
            return;
        }
        let mut changed = Vec::new();
        let _ = store.transact(|team| {
            for (name, host) in &mut self.hosts {
                let label = Label::of(team, name)?;
                if let Some(pane) =
                    host.pane.clone().filter(|_| host.label.as_ref() != Some(&label))
                {
                    changed.push((pane, host.label.insert(label).clone()));
                }
            }
            Ok(())
        });
        if !changed.is_empty() {
            let _ = self.setup.panes.label(&changed);
        }
        let events = std::iter::from_fn(|| self.log.next_event().ok().flatten());
        if let Some(latest) = events.filter_map(|event| notice(&event)).last() {
            let _ = self.setup.panes.notify(&latest);
        }
    }
}

/// Runs a host on this process's terminal, and restores the terminal if the host is killed.
fn run_here(argv: &[OsString]) -> std::io::Result<()> {
    let modes = tcgetattr(std::io::stdin());
    let mut child = process::Command::new(&argv[0]).args(&argv[1..]).spawn()?;
    thread::spawn(move || {
        let _ = child.wait();
        modes.and_then(|modes| tcsetattr(std::io::stdin(), SetArg::TCSANOW, &modes))
    });
    Ok(())
}
