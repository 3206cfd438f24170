//! Getting a prepared team running: in this process, in a private tmux server, or detached.

use std::ffi::OsString;
use std::io::{IsTerminal, stdin, stdout};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use paneteam_config::{Config, Places, TeamFile};
use paneteam_model::{Error, Kind, Mode, Phase, Result, Timestamp};
use paneteam_ops::{Founding, Ops};
use paneteam_panes::{Place, PrivateServer, Surroundings};
use paneteam_store::{EventReader, Home, io_error};
use paneteam_tui::Bindings;

use crate::cli::{Global, Patience, word};
use crate::ending::{TimeLimit, conclude, report_start};
use crate::leading::lead_here;
use crate::{output, progress};

/// How long a lead process has to take its team.
const TAKING: Duration = Duration::from_secs(60);

// The options of every command that starts a team.
#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Display {
    /// Where members are shown: auto, tmux, iterm2, in-process or headless
    #[arg(long, value_name = "MODE", value_parser = word::<Mode>)]
    pub teammate_mode: Option<Mode>,
    /// Leave the team running in the background, and print its status
    #[arg(long)]
    pub detach: bool,
    #[command(flatten)]
    pub patience: Patience,
}

/// What is settled before a team is made, so that a mistake leaves nothing behind.
pub struct Preparation {
    pub home: Home,
    pub project: PathBuf,
    pub config: Config,
    place: Place,
    /// Why the team is shown there, to be said once it is sure to start.
    note: Option<String>,
    display: Display,
}

pub fn current_dir() -> Result<PathBuf> {
    std::env::current_dir().map_err(io_error("find", Path::new(".")))
}

pub fn load_config(home: &Home, project: &Path, file: Option<&TeamFile>) -> Result<Config> {
    Config::load(&Places::discover(project, home.path())?, file).map(with_default_agent)
}

/// Where the person has chosen no agent, the first that is installed is the default.
pub fn with_default_agent(mut config: Config) -> Config {
    if config.settings.default_agent.is_none() {
        let is_installed = |name: &String| {
            let program = config.variants.get(name).and_then(|variant| variant.program.as_ref());
            which::which(program.unwrap_or(name)).is_ok()
        };
        config.settings.default_agent = Kind::MODELS.iter().map(Kind::to_string).find(is_installed);
    }
    config
}

impl Preparation {
    pub fn new(project: PathBuf, file: Option<&TeamFile>, display: Display) -> Result<Self> {
        let home = Home::from_env()?;
        if let Some((team, member)) = paneteam_ops::hosted_caller(&home) {
            let message = format!("this runs under {member} of team {team}, and teams do not nest");
            return Err(Error::refused(message, "spawn a teammate instead"));
        }
        let config = load_config(&home, &project, file)?;
        config.warnings.iter().for_each(output::warn);
        let mode = display.teammate_mode.unwrap_or(config.mode);
        let choice = paneteam_panes::choose(mode, &Surroundings::probe(mode, display.detach))?;
        if choice.place == Place::InProcess {
            Bindings::new(&config.keys)?;
        }
        Ok(Self { home, project, config, place: choice.place, note: choice.note, display })
    }

    /// Makes the team, unless a member names an agent CLI that is not installed.
    pub fn found(&self, founding: Founding) -> Result<Ops> {
        let named = founding.members.iter().filter_map(|member| member.agent.as_ref());
        // A variant may bring a program and a PATH of its own.
        let stock = named.filter(|name| !self.config.variants.contains_key(&name.to_lowercase()));
        for kind in stock.filter_map(|name| name.parse::<Kind>().ok()) {
            if let Some(adapter) = paneteam_agents::adapter(kind)
                && which::which(kind.as_str()).is_err()
            {
                let package = adapter.about().package;
                return Err(Error::failed(
                    format!("{kind} is not installed, or is not on PATH"),
                    format!(
                        "run `npm install -g {package}`, or try `paneteam demo`, which needs no agent"
                    ),
                ));
            }
        }
        paneteam_ops::found(&self.home, founding)
    }

    /// Says where the team is shown, if that was left to us.
    pub fn announce(&self) {
        self.note.iter().for_each(output::note);
    }

    /// A team with the person's settings, and as yet no members or tasks.
    pub fn founding(&self, global: &Global) -> Result<Founding> {
        Ok(Founding {
            name: global.named_team()?,
            project: self.project.clone(),
            settings: self.config.settings.clone(),
            budget: self.config.budget,
            permission_mode: self.config.permission_mode,
            ..Founding::default()
        })
    }

    /// Runs the team. Returns when it has ended, or is running on without this command.
    pub fn launch(self, global: &Global, ops: &Ops) -> Result<()> {
        self.announce();
        let (home, days, own) = (self.home.clone(), self.config.cleanup_days, ops.name().clone());
        thread::spawn(move || paneteam_ops::clean_older_than(&home, days, &own));
        let Display { detach, patience: Patience { timeout }, .. } = self.display;
        if self.place != Place::PrivateTmux && !detach {
            let limit = TimeLimit::start(ops, timeout);
            lead_here(ops, self.place, self.config)?;
            return conclude(global, ops, limit, has_terminal() && self.place != Place::InProcess);
        }
        let server = self.start_elsewhere(ops)?;
        if detach {
            let roster = ops.roster()?;
            let names: Vec<_> = roster.members.iter().map(|member| member.name.clone()).collect();
            ops.wait_for_start(&names, timeout)?;
            return report_start(global, ops);
        }
        let limit = TimeLimit::start(ops, timeout);
        let runs_to_end = ops.roster()?.runs_to_end;
        match server.filter(|_| has_terminal()) {
            // A team that ends before the client attaches has nothing left to show.
            Some(server) => paneteam_panes::attach(server.socket(), None)
                .or_else(|error| ops.is_running().then_some(error).map_or(Ok(()), Err))?,
            None => {
                output::note(format!(
                    "There is no terminal here; `paneteam attach --team {}` shows the team.",
                    ops.name()
                ));
                progress::follow(ops, EventReader::from_end(&ops.store.layout, 0), || {
                    !ops.is_running()
                })?;
            }
        }
        if goes_on(ops)? {
            note_that_it_goes_on(ops);
            if !runs_to_end {
                return Ok(());
            }
            progress::follow(ops, EventReader::from_end(&ops.store.layout, 0), || {
                !ops.is_running()
            })?;
        }
        ops.store.layout.lead_life().wait()?;
        conclude(global, ops, limit, false)
    }

    /// Starts the lead process apart from this one, and waits until it has taken the team.
    pub fn start_elsewhere(&self, ops: &Ops) -> Result<Option<PrivateServer>> {
        let (layout, began) = (&ops.store.layout, Timestamp::now());
        let exe = std::env::current_exe().map_err(io_error("find", Path::new("paneteam")))?;
        let ours = |command: &str| -> Vec<OsString> {
            vec![exe.clone().into(), command.into(), "--team".into(), ops.name().as_str().into()]
        };
        let mut argv = ours("lead");
        std::fs::write(layout.lead_log(), "").map_err(io_error("write", &layout.lead_log()))?;
        let server = if self.place == Place::PrivateTmux {
            let socket = layout.socket_stem("tmux")?.with_extension("tmux");
            let size = has_terminal().then(crossterm::terminal::size).and_then(Result::ok);
            let dashboard = [ours("watch"), vec!["--popup".into()]].concat();
            Some(PrivateServer::start(&socket, ops.name().as_str(), &argv, &dashboard, size)?)
        } else {
            argv.push("--headless".into());
            let mut lead = Command::new(&argv[0]);
            lead.args(&argv[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            let mut lead = lead.spawn().map_err(io_error("run", argv[0].as_ref()))?;
            thread::spawn(move || lead.wait());
            None
        };
        ops.wait_until("the lead process to start", Some(TAKING), |team| {
            let complaint = std::fs::read_to_string(layout.lead_log()).unwrap_or_default();
            if let Some((message, hint)) = complaint.trim_end().rsplit_once('\n') {
                return Err(Error::failed(message, hint));
            }
            Ok((team.roster()?.started >= began).then_some(()))
        })?;
        Ok(server)
    }
}

/// Whether a team that has left this terminal is still at work. One that is ending is not.
pub fn goes_on(ops: &Ops) -> Result<bool> {
    Ok(ops.is_running() && ops.roster()?.phase == Phase::Running)
}

pub fn note_that_it_goes_on(ops: &Ops) {
    let team = ops.name();
    output::note(format!(
        "Team {team} goes on. `paneteam attach` shows it, and `paneteam stop` ends it."
    ));
}

pub fn has_terminal() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}
