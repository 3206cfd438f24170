//! Panes in tmux: the person's own server, or a private one that we start.
//!
//! On the person's server only pane options and the border options of windows with teammates,
//! or with a lead that asks for an approval, are set. Programs are started by argv, and no key is
//! ever sent to a pane.

mod borders;
mod client;
mod layout;
mod placement;
mod private;
mod survey;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use client::installed;
use client::{Chain, Client};
use placement::{Floor, Split};
pub use private::{PrivateServer, attach};
use survey::{Survey, Window};

use crate::geometry::Side;
use crate::{Error, Label, PaneId, Panes, Result, terminal};

/// Labels in one call. With the longest labels this stays below tmux's 16 kB for a command line.
const LABELS_A_CALL: usize = 8;

/// The socket of the tmux server that this process runs in, if it runs in one.
pub fn surrounding_socket() -> Option<PathBuf> {
    // The value is SOCKET,PID,SESSION, and the socket's path may have commas of its own.
    let value = env::var("TMUX").ok()?;
    value.rsplitn(3, ',').nth(2).map(PathBuf::from)
}

/// Whether the surrounding tmux is shown by a control client, as under iTerm2's `tmux -CC`.
pub(crate) fn in_control_mode(socket: &Path) -> bool {
    let ask = Chain::of(&["display-message", "-p", "#{client_control_mode}"]);
    Client::new(socket).run(&ask).is_ok_and(|answer| answer.trim() == "1")
}

/// The pane on `socket` whose own process is one of `pids`.
pub fn pane_running(socket: &Path, pids: &[u32]) -> Option<PaneId> {
    let ask = Chain::of(&["list-panes", "-a", "-F", "#{pane_pid} #{pane_id}"]);
    let listed = Client::new(socket).run(&ask).ok()?;
    let mut panes = listed.lines().filter_map(|line| line.split_once(' '));
    let (_, pane) = panes.find(|(pid, _)| pid.parse().is_ok_and(|pid| pids.contains(&pid)))?;
    Some(PaneId(pane.into()))
}

/// Restores the windows on `socket` that a killed lead left with our borders.
pub fn restore(socket: &Path) -> Result<()> {
    let client = Client::new(socket);
    let mut chain = Chain::default();
    for window in &look(&client)?.windows {
        borders::restore_if_unused(&mut chain, window);
    }
    if chain.is_empty() { Ok(()) } else { client.run(&chain).map(drop) }
}

/// Surveys the server. One that has gone has no panes.
fn look(client: &Client) -> Result<Survey> {
    run_and_look(client, Chain::default())
}

fn run_and_look(client: &Client, mut chain: Chain) -> Result<Survey> {
    Survey::ask(&mut chain);
    match client.run(&chain) {
        Ok(output) => Ok(Survey::parse(&output)),
        Err(_) if !client.is_up() => Ok(Survey::default()),
        Err(error) => Err(error),
    }
}

/// A team's panes on one tmux server.
#[derive(Debug)]
pub struct Tmux {
    client: Client,
    team: String,
    /// On a private server every window has labelled borders from the start.
    private: bool,
    floor: Floor,
    home_label: Option<Label>,
}

impl Tmux {
    /// Uses the server and the pane that this process runs in.
    pub fn inside(team: &str) -> Result<Self> {
        let (socket, pane) =
            surrounding_socket().zip(env::var("TMUX_PANE").ok()).ok_or_else(|| {
                Error::new(
                    "this is not a tmux pane",
                    "run it in a pane, or outside tmux altogether",
                )
            })?;
        Self::at(&socket, PaneId(pane), team)
    }

    /// Uses the server on `socket`, with the lead in the pane `home`.
    pub fn at(socket: &Path, home: PaneId, team: &str) -> Result<Self> {
        let client = Client::new(socket);
        let mut chain = Chain::of(&["display-message", "-p", "#{version} #{@paneteam-private}"]);
        Survey::ask(&mut chain);
        let output = client.run(&chain)?;
        let (version, private) = output.split_once(' ').unwrap_or_default();
        client::check_version(version)?;
        let survey = Survey::parse(&output);
        if survey.pane(&home).is_none() {
            return Err(Error::new(
                format!("tmux has no pane {home}, which $TMUX_PANE names"),
                "run it in a new tmux pane, or unset TMUX and TMUX_PANE",
            ));
        }
        let mut tmux = Self {
            client,
            team: team.to_owned(),
            private: private.starts_with('1'),
            floor: Floor::new(home, survey),
            home_label: None,
        };
        tmux.tidy(None)?;
        Ok(tmux)
    }

    /// Like [`Tmux::at`], for joining a team that another program shows in `lead` and `teammates`.
    /// Those panes may be split, but are never labelled or closed.
    pub fn beside(socket: &Path, lead: PaneId, teammates: &[PaneId], team: &str) -> Result<Self> {
        let mut tmux = Self::at(socket, lead, team)?;
        tmux.floor.neighbours = Some(teammates.to_vec());
        Ok(tmux)
    }

    /// The server's socket.
    pub fn socket(&self) -> &Path {
        self.client.socket()
    }

    fn look(&mut self) -> Result<()> {
        self.floor.notice(look(&self.client)?);
        Ok(())
    }

    /// Runs commands that may move panes, and remembers where they end up.
    fn change(&mut self, chain: Chain) -> Result<()> {
        if !chain.is_empty() {
            self.floor.record(run_and_look(&self.client, chain)?);
        }
        Ok(())
    }

    /// Restores windows that no teammate is left in, and evens out the one that lost a pane.
    fn tidy(&mut self, thinned: Option<&str>) -> Result<()> {
        let mut chain = Chain::default();
        let asking = self.floor.survey.window_of(&self.floor.home).filter(|_| self.home_asks());
        for window in self.floor.survey.windows.iter().filter(|window| Some(*window) != asking) {
            borders::restore_if_unused(&mut chain, window);
        }
        let thinned = self.floor.survey.windows.iter().find(|window| Some(&*window.id) == thinned);
        if let Some((window, layout)) = thinned.and_then(|w| Some((w, self.floor.even_layout(w)?)))
        {
            arrange(&mut chain, window, &layout);
        }
        self.change(chain)
    }

    /// Runs a chain that starts by making a pane, and returns the pane and the rest of the output.
    /// Once the pane exists, a later command's failure is only a layout that could be better.
    fn create(&self, chain: &Chain) -> Result<(PaneId, String)> {
        let output = self.client.attempt(chain)?;
        match output.stdout.split_once('\n') {
            Some((pane, rest)) if pane.starts_with('%') => Ok((PaneId(pane.into()), rest.into())),
            _ => Err(self.client.refusal(&output)),
        }
    }

    fn split(&self, split: &Split, argv: &[OsString]) -> Result<(PaneId, String)> {
        let flags = if split.window.zoomed().is_some() { "-dPZ" } else { "-dP" };
        let side = if split.side == Side::Right { "-h" } else { "-v" };
        let mut chain =
            Chain::of(&["split-window", flags, side, "-F", "#{pane_id}", "-t", &split.pane.0]);
        chain.running(argv);
        borders::ask_own_options(&mut chain, &split.window.id);
        if let Some(layout) = &split.layout {
            arrange(&mut chain, split.window, layout);
        }
        self.create(&chain)
    }

    fn new_window(&self, session: &str, argv: &[OsString]) -> Result<(PaneId, String)> {
        let (name, target) = (private::safe_name(&self.team), format!("{session}:"));
        let mut chain =
            Chain::of(&["new-window", "-dP", "-F", "#{pane_id}", "-n", &name, "-t", &target]);
        self.create(chain.running(argv))
    }

    /// Runs a command on one of the team's panes.
    fn on_pane(&mut self, pane: &PaneId, chain: &Chain) -> Result<String> {
        self.look()?;
        if !self.floor.is_ours(pane) || self.floor.survey.pane(pane).is_none() {
            return Err(Error::no_such_pane(pane));
        }
        self.client.run(chain)
    }

    /// Closes a teammate's pane if the last survey found it.
    fn kill(&mut self, pane: &PaneId) -> Result<()> {
        if self.floor.teammates.contains(pane) && self.floor.survey.pane(pane).is_some() {
            let mut chain = Chain::of(&["kill-pane", "-t", &pane.0]);
            let zoomed = self.floor.survey.window_of(pane).and_then(Window::zoomed);
            if let Some(zoomed) = zoomed.filter(|zoomed| zoomed.id != *pane) {
                chain.then(&["resize-pane", "-Z", "-t", &zoomed.id.0]);
            }
            if let Err(error) = self.change(chain) {
                // Its program may have ended it since the survey.
                self.look()?;
                if self.floor.survey.pane(pane).is_some() {
                    return Err(error);
                }
            }
        }
        self.floor.teammates.remove(pane);
        Ok(())
    }

    fn home_has_borders(&self) -> bool {
        let window = self.floor.survey.window_of(&self.floor.home);
        self.private || window.is_some_and(|window| window.saved.is_some())
    }

    fn home_asks(&self) -> bool {
        self.home_label.as_ref().is_some_and(Label::is_asking)
    }

    /// Gives a lead with no teammate beside it a border for as long as it asks for an approval.
    fn fit_home_border(&mut self) -> Result<()> {
        let home = &self.floor.home;
        let Some(label) = self.home_label.as_ref().filter(|label| label.is_asking()) else {
            return self.tidy(None);
        };
        if self.home_has_borders() {
            return Ok(());
        }
        let (mut ask, mut chain) = (Chain::default(), Chain::default());
        borders::ask_own_options(&mut ask, &home.0);
        borders::show(&mut chain, home, &self.client.run(&ask)?);
        borders::label(&mut chain, home, label);
        self.change(chain)
    }
}

/// Applies a layout, and zooms again the pane that this unzooms.
fn arrange(chain: &mut Chain, window: &Window, layout: &str) {
    chain.then(&["select-layout", "-t", &window.id, layout]);
    if let Some(zoomed) = window.zoomed() {
        chain.then(&["resize-pane", "-Z", "-t", &zoomed.id.0]);
    }
}

impl Panes for Tmux {
    fn home(&self) -> Option<PaneId> {
        self.floor.neighbours.is_none().then(|| self.floor.home.clone())
    }

    fn open(
        &mut self,
        argv: &[OsString],
        label: &Label,
        _reported_in: &dyn Fn(Duration) -> bool,
    ) -> Result<PaneId> {
        self.look()?;
        let home = &self.floor.home;
        let home_window =
            self.floor.survey.window_of(home).ok_or_else(|| Error::no_such_pane(home))?;
        // A split fails if its pane has just gone, or the window has shrunk around it.
        let split = self.floor.next_split();
        let (window, (pane, own_options)) =
            match split.and_then(|split| Some((split.window, self.split(&split, argv).ok()?))) {
                Some((window, made)) => (Some(window), made),
                None => (None, self.new_window(&home_window.session, argv)?),
            };

        // The program is starting already. Only now is there an id to hang options on.
        let mut chain = Chain::of(&["set", "-pq", "-t", &pane.0, "@paneteam-teammate", "1"]);
        chain.then(&["set", "-pq", "-t", &pane.0, "remain-on-exit", "off"]);
        borders::label(&mut chain, &pane, label);
        if !self.private && window.is_none_or(|window| window.saved.is_none()) {
            borders::show(&mut chain, &pane, &own_options);
        }
        if let Some(label) = self.home_label.as_ref().filter(|_| window == Some(home_window)) {
            borders::label(&mut chain, home, label);
        }
        self.floor.teammates.insert(pane.clone());
        self.change(chain)?;
        Ok(pane)
    }

    fn label(&mut self, labels: &[(PaneId, Label)]) -> Result<()> {
        let home_asked = self.home_asks();
        for labels in labels.chunks(LABELS_A_CALL) {
            let mut chain = Chain::default();
            for (pane, label) in labels {
                let is_home = *pane == self.floor.home;
                if is_home {
                    self.home_label = Some(label.clone());
                }
                if self.floor.teammates.contains(pane) || is_home && self.home_has_borders() {
                    borders::label(&mut chain, pane, label);
                }
            }
            self.floor.notice(run_and_look(&self.client, chain)?);
        }
        if home_asked == self.home_asks() { Ok(()) } else { self.fit_home_border() }
    }

    fn focus(&mut self, pane: &PaneId) -> Result<()> {
        let mut chain = Chain::default();
        select(&mut chain, pane);
        self.on_pane(pane, &chain).map(drop)
    }

    fn read(&mut self, pane: &PaneId) -> Result<String> {
        self.on_pane(pane, &Chain::of(&["capture-pane", "-p", "-t", &pane.0]))
    }

    fn close(&mut self, pane: &PaneId) -> Result<()> {
        if !self.floor.teammates.contains(pane) {
            return Ok(());
        }
        let last_seen_in = self.floor.survey.window_of(pane).map(|window| window.id.clone());
        self.look()?;
        self.kill(pane)?;
        self.tidy(last_seen_in.as_deref())
    }

    fn notify(&mut self, text: &str) -> Result<()> {
        // Passing the text in an option keeps it from being read as a format or a time.
        let home = &self.floor.home;
        let mut chain =
            Chain::of(&["set", "-p", "-t", &home.0, "@paneteam-notice", &borders::plain(text)]);
        chain.then(&["display-message", "-d", "2500", "-t", &home.0, "#{@paneteam-notice}"]);
        chain.then(&["set", "-pu", "-t", &home.0, "@paneteam-notice"]);
        self.floor.notice(run_and_look(&self.client, chain)?);
        match self.floor.survey.pane(&self.floor.home) {
            Some(home) => terminal::write(&home.tty, "\x07"),
            None => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.home_label = None;
        self.look()?;
        let killed: Vec<_> =
            self.floor.teammates.clone().iter().map(|pane| self.kill(pane)).collect();
        if self.floor.survey.pane(&self.floor.home).is_some() {
            let mut chain = Chain::default();
            borders::unlabel(&mut chain, &self.floor.home);
            self.change(chain)?;
        }
        self.tidy(None)?;
        killed.into_iter().collect()
    }
}

/// Makes `pane` the current pane of its session, keeping a zoomed window zoomed.
fn select(chain: &mut Chain, pane: &PaneId) {
    chain.then(&["select-window", "-t", &pane.0]).then(&["select-pane", "-Z", "-t", &pane.0]);
}
