//! Native iTerm2 panes, through the `it2` command.
//!
//! Each call of `it2` takes about 0.4 s, so there are few and none is repeated to watch for a
//! change. Labels cost none: a host prints [`dress`] in its own pane.

mod escapes;
mod it2;
mod typed;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

pub use escapes::dress;
use it2::{Guid, It2, Session};

use crate::geometry::{SHARED_COLS, Side, best_split};
use crate::{Error, Label, PaneId, Panes, Result, terminal};

/// How long a host is given to report in after each typing of its command. A shell's start-up
/// file can swallow a line, or only be slow.
const PATIENCE: [Duration; 3] =
    [Duration::from_secs(4), Duration::from_secs(8), Duration::from_secs(18)];

/// Teammates that are spawned together share one look at the panes for this long.
const FRESH: Duration = Duration::from_secs(4);

/// iTerm2's panes and focus as last listed, kept up to date with our own splits.
#[derive(Debug)]
struct Survey {
    sessions: Vec<Session>,
    focused: Guid,
    taken: Instant,
}

/// A team's panes in iTerm2.
#[derive(Debug)]
pub struct Iterm2 {
    it2: It2,
    home: Session,
    teammates: BTreeSet<Guid>,
    survey: Option<Survey>,
}

impl Iterm2 {
    /// Uses the `it2` on `PATH` and the iTerm2 pane that this process runs in.
    pub fn connect() -> Result<Self> {
        let session = env::var("ITERM_SESSION_ID").unwrap_or_default();
        if session.is_empty() {
            return Err(not_in_iterm2());
        }
        let program =
            which::which("it2").map_err(|_| Error::new("it2 is not installed", it2::INSTALL))?;
        Self::at(&program, &session)
    }

    /// Uses the `it2` at `program`, with the lead in the pane whose `$ITERM_SESSION_ID` is `session`.
    pub fn at(program: &Path, session: &str) -> Result<Self> {
        let id = Guid::parse(session).ok_or_else(not_in_iterm2)?;
        let it2 = It2::new(program);
        let home = it2.list()?.into_iter().find(|session| session.id == id).ok_or_else(|| {
            Error::new(
                "iTerm2 does not list the pane that $ITERM_SESSION_ID names",
                "run it in a new iTerm2 tab",
            )
        })?;
        Ok(Self { it2, home, teammates: BTreeSet::new(), survey: None })
    }

    fn survey(&mut self) -> Result<Survey> {
        if let Some(survey) = self.survey.take().filter(|survey| survey.taken.elapsed() < FRESH) {
            return Ok(survey);
        }
        let (sessions, focused) = thread::scope(|scope| {
            let focused = scope.spawn(|| self.it2.focused());
            (self.it2.list(), focused.join().ok().flatten())
        });
        let focused = focused.unwrap_or_else(|| self.home.id.clone());
        Ok(Survey { sessions: sessions?, focused, taken: Instant::now() })
    }

    /// The pane to split: the lead's while it has its tab to itself, else the roomiest teammate's.
    fn next_split(&self, sessions: &[Session]) -> Option<(usize, Side)> {
        let home = sessions.iter().position(|session| session.id == self.home.id)?;
        let in_home_tab = |session: &Session| session.tab_id == sessions[home].tab_id;
        if sessions.iter().filter(|session| in_home_tab(session)).count() == 1
            && sessions[home].cols >= SHARED_COLS
        {
            return Some((home, Side::Right));
        }
        let roomiest = |beside_lead: bool| {
            let ours = sessions.iter().enumerate().filter(|(_, session)| {
                self.teammates.contains(&session.id) && in_home_tab(session) == beside_lead
            });
            best_split(ours.map(|(index, session)| (index, session.size())))
        };
        roomiest(true).or_else(|| roomiest(false))
    }

    /// Makes a pane with a shell in it, and gives the keyboard back if iTerm2 moved it there.
    fn new_pane(&mut self) -> Result<Guid> {
        let mut survey = self.survey()?;
        let (pane, took_focus) = match self.next_split(&survey.sessions) {
            Some((index, side)) => {
                let parent = &mut survey.sessions[index];
                let pane = self.it2.split(&parent.id, side)?;
                let half = parent.size().half(side);
                (parent.cols, parent.rows) = (half.cols, half.rows);
                let took_focus = parent.id == survey.focused;
                let mut made = parent.clone();
                made.id = pane.clone();
                survey.sessions.push(made);
                (pane, took_focus)
            }
            None => (self.new_tab(&mut survey.sessions)?, true),
        };
        self.teammates.insert(pane.clone());
        if took_focus {
            // The pane that had the keyboard may have closed, which is no reason to lose this one.
            let _ = self.it2.focus(&survey.focused);
        }
        self.survey = Some(survey);
        Ok(pane)
    }

    /// Opens a tab in the lead's window, lists the panes afresh and returns the tab's only one.
    fn new_tab(&self, sessions: &mut Vec<Session>) -> Result<Guid> {
        let home = sessions.iter().find(|session| session.id == self.home.id).unwrap_or(&self.home);
        let tab = self.it2.new_tab(&home.window_id)?;
        let before = std::mem::replace(sessions, self.it2.list()?);
        let is_new = |session: &&Session| before.iter().all(|old| old.id != session.id);
        let made = sessions.iter().filter(is_new).find(|session| session.tab_id == tab);
        made.map(|session| session.id.clone()).ok_or_else(|| {
            Error::new("the new iTerm2 tab closed at once", "check that a new tab starts a shell")
        })
    }

    fn start(&self, pane: &Guid, line: &str, reported_in: &dyn Fn(Duration) -> bool) -> Result<()> {
        for patience in PATIENCE {
            self.it2.type_line(pane, line)?;
            if reported_in(patience) {
                return Ok(());
            }
        }
        Err(Error::new(
            format!(
                "the new pane's shell never ran the teammate. It shows:\n{}",
                self.it2.read(pane)?.trim()
            ),
            "check that a new iTerm2 pane reaches a prompt without asking anything",
        ))
    }

    /// The id of one of the team's panes.
    fn ours(&self, pane: &PaneId) -> Result<Guid> {
        let id =
            Guid::parse(&pane.0).filter(|id| *id == self.home.id || self.teammates.contains(id));
        id.ok_or_else(|| Error::no_such_pane(pane))
    }

    fn print_at_home(&self, escapes: &str) -> Result<()> {
        self.home.tty().map_or(Ok(()), |tty| terminal::write(&tty, escapes))
    }
}

pub(crate) fn not_in_iterm2() -> Error {
    Error::new(
        "this terminal is not iTerm2",
        "run it in an iTerm2 window, or use `--teammate-mode tmux` or `in-process`",
    )
}

impl Panes for Iterm2 {
    fn home(&self) -> Option<PaneId> {
        Some(self.home.id.pane())
    }

    fn open(
        &mut self,
        argv: &[OsString],
        _label: &Label,
        reported_in: &dyn Fn(Duration) -> bool,
    ) -> Result<PaneId> {
        let line = typed::exec_line(argv)?;
        let pane = self.new_pane()?;
        if let Err(error) = self.start(&pane, &line, reported_in) {
            // The first error is the cause. A pane that will not close is tried again at the end.
            let _ = self.close(&pane.pane());
            return Err(error);
        }
        Ok(pane.pane())
    }

    /// Each host labels its own pane, where it can do so between two of its agent's escapes.
    fn label(&mut self, _labels: &[(PaneId, Label)]) -> Result<()> {
        Ok(())
    }

    fn focus(&mut self, pane: &PaneId) -> Result<()> {
        self.survey = None;
        self.it2.focus(&self.ours(pane)?)
    }

    fn read(&mut self, pane: &PaneId) -> Result<String> {
        self.it2.read(&self.ours(pane)?)
    }

    fn close(&mut self, pane: &PaneId) -> Result<()> {
        if let Some(id) = Guid::parse(&pane.0).filter(|id| self.teammates.contains(id)) {
            self.survey = None;
            self.it2.close(&id)?;
            self.teammates.remove(&id);
        }
        Ok(())
    }

    fn notify(&mut self, text: &str) -> Result<()> {
        self.print_at_home(&escapes::notification(text))
    }

    fn finish(&mut self) -> Result<()> {
        // The lead's pane may be what closed, and then there is nothing to undress.
        let _ = self.print_at_home(escapes::UNDRESS);
        if self.teammates.is_empty() {
            return Ok(());
        }
        // Most panes have closed with their hosts, and one listing says which are left.
        let open = self.it2.list()?;
        self.teammates.retain(|id| open.iter().any(|session| session.id == *id));
        let closed: Vec<_> =
            self.teammates.clone().iter().map(|id| self.close(&id.pane())).collect();
        closed.into_iter().collect()
    }
}
