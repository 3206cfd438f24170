//! Layers every source of settings, weakest first: Claude Code's settings, the person's config,
//! the team file and the environment. Flags are the caller's to apply.

mod environment;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use paneteam_model::{Error, Kind, Mode, PermissionMode, Result, Settings, limits, text};
use toml::Spanned;

use self::environment::Environment;
use crate::document::{self, Document, at};
use crate::places::real;
use crate::source::{Source, suggest};
use crate::team_file::word;
use crate::trust::{Doorkeeper, Request};
use crate::{Places, TEAM_FILE, TeamFile, claude, roles};

const CLEANUP_DAYS: u64 = 30;
const CONSTRAINTS: &str = "TEAM-CONSTRAINTS.md";

/// Everything that people's files say about a run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    pub settings: Settings,
    pub mode: Mode,
    pub permission_mode: Option<PermissionMode>,
    /// In tokens.
    pub budget: Option<u64>,
    /// How long a stopped team is kept.
    pub cleanup_days: u64,
    /// The person's key for each action that they have rebound.
    pub keys: BTreeMap<String, String>,
    pub variants: BTreeMap<String, Variant>,
    /// What was left out and why, each with its remedy.
    pub warnings: Vec<String>,
    pub(crate) untrusted: Vec<Request>,
}

/// The person's own way to start an agent. One named after its kind changes that kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variant {
    pub kind: Kind,
    pub program: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Variant {
    /// A kind as it is run when the person has not changed it.
    pub fn stock(kind: Kind) -> Self {
        Self { kind, program: None, args: Vec::new(), env: BTreeMap::new() }
    }

    /// Its program and arguments. A kind with no usual program may have neither.
    pub fn argv(&self) -> Vec<String> {
        let usual = self.kind.is_model().then(|| self.kind.to_string());
        self.program.clone().or(usual).into_iter().chain(self.args.clone()).collect()
    }

    /// This process's environment with its variables.
    pub fn environment(&self) -> BTreeMap<OsString, OsString> {
        let own = self.env.iter().map(|(name, value)| (name.into(), value.into()));
        std::env::vars_os().chain(own).collect()
    }
}

impl Config {
    /// `team_file` is one that the person named, and so is believed in full.
    pub fn load(places: &Places, team_file: Option<&TeamFile>) -> Result<Self> {
        Self::load_in(places, team_file, &|name| std::env::var(name).ok())
    }

    pub(crate) fn load_in(
        places: &Places,
        team_file: Option<&TeamFile>,
        env: &Environment,
    ) -> Result<Self> {
        let mut door = Doorkeeper::new(places);
        let claude = claude::load(places, CLEANUP_DAYS, &mut door);
        let (roles, role_warnings) = roles::load(places);
        let mut config = Self {
            settings: Settings { hooks: claude.hooks, roles, ..Settings::default() },
            mode: claude.mode.unwrap_or_default(),
            cleanup_days: claude.cleanup_days.unwrap_or(CLEANUP_DAYS),
            warnings: [claude.warnings, role_warnings].concat(),
            ..Self::default()
        };
        if let Some(source) = Source::find(&places.config_file(), document::BYTES)? {
            config.add_personal(places, &source)?;
        }
        config.add_default_constraints(places);
        match team_file {
            Some(file) => config.add_team_file(places, file)?,
            None => config.add_unnamed_team_file(places, &mut door),
        }
        config.add_environment(env)?;
        if !door.refused.is_empty() {
            let files = door.refused.iter().map(|request| &request.file);
            let files = text::list(
                files.map(|file| file.strip_prefix(&places.project).unwrap_or(file).display()),
            );
            config.warnings.push(format!(
                "the commands in {} are left out until you trust them; see them with `paneteam trust`",
                text::clip(&files, 300)
            ));
        }
        config.warnings.iter_mut().for_each(|warning| *warning = text::printable(warning));
        config.untrusted = door.refused;
        Ok(config)
    }

    fn add_personal(&mut self, places: &Places, source: &Source) -> Result<()> {
        let document = Document::parse(source)?;
        if let Some((key, at)) = document.team_key() {
            let hint = format!("move it to a team file, such as {TEAM_FILE}");
            return Err(source.error(at, format!("`{key}` describes one team"), hint));
        }
        set(
            &mut self.cleanup_days,
            document.cleanup_period_days.as_ref().map(|days| days.get_ref().get()),
        );
        self.keys = document
            .keys
            .iter()
            .map(|(action, key)| (action.clone(), key.get_ref().clone()))
            .collect();
        for (name, table) in &document.agents {
            let (place, name) = (at(name), name.get_ref().to_string());
            let of_name = name.parse().ok();
            let Some(kind) =
                of_name.or(table.kind).filter(|kind| table.kind.is_none_or(|given| given == *kind))
            else {
                let (message, hint) = match of_name {
                    Some(_) => (
                        format!("the agent {name} cannot be of another kind"),
                        "give it a name of its own",
                    ),
                    None => (
                        format!("the agent {name} has no `kind`"),
                        "add a line such as: kind = \"claude\"",
                    ),
                };
                return Err(source.error(place, message, hint));
            };
            let program = table
                .program
                .as_ref()
                .map(|path| expand(places, path.as_ref()).display().to_string());
            self.settings.variants.insert(name.clone(), kind);
            self.variants.insert(
                name,
                Variant { kind, program, args: table.args.clone(), env: table.env.clone() },
            );
        }
        self.add_shared(places, source, &document)
    }

    fn add_team_file(&mut self, places: &Places, file: &TeamFile) -> Result<()> {
        let (source, document) = (&file.source, &file.document);
        self.add_shared(places, source, document)?;
        self.warnings.extend(file.warnings.iter().cloned());
        for member in document.lead.iter().chain(&document.teammate).map(Spanned::get_ref) {
            member.agent.as_ref().map(|agent| self.agent(source, agent)).transpose()?;
            let role = member.role.as_ref();
            let problem =
                role.and_then(|role| self.settings.role(role.get_ref().trim())?.problem.as_ref());
            if let Some((role, problem)) = role.zip(problem) {
                return Err(source.error(
                    at(role),
                    format!("the role {role} cannot be used"),
                    problem,
                ));
            }
        }
        Ok(())
    }

    /// The project's team file also says how the project is built, which holds for any team in it.
    fn add_unnamed_team_file(&mut self, places: &Places, door: &mut Doorkeeper) {
        let path = places.project.join(TEAM_FILE);
        let found = Source::find(&path, document::BYTES);
        match found.and_then(|source| source.as_ref().map(Document::parse).transpose()) {
            Ok(Some(document)) if door.admits(&path, describe_commands(&document)) => {
                self.add_commands(&document)
            }
            Ok(_) => {}
            Err(error) => self.warnings.push(error.with_hint()),
        }
    }

    /// The settings that a team file and the person's config both have.
    fn add_shared(&mut self, places: &Places, source: &Source, document: &Document) -> Result<()> {
        if let Some(agent) = &document.agent {
            self.settings.default_agent = Some(self.agent(source, agent)?);
        }
        for agent in &document.allowed_agents {
            self.settings.allowed_agents.push(self.agent(source, agent)?);
        }
        if let Some(path) = &document.constraints {
            self.settings.constraints = constraints(places, source, path)?;
        }
        set(&mut self.mode, document.teammate_mode);
        self.permission_mode = document.permission_mode.or(self.permission_mode);
        self.budget = document.budget.tokens.map(NonZeroU64::get).or(self.budget);
        set(&mut self.settings.file_ownership, document.file_ownership);
        set(&mut self.settings.gate_seconds, document.gate_seconds.map(seconds));
        set(&mut self.settings.retry_seconds, document.retry_seconds.map(seconds));
        set(&mut self.settings.stall_seconds, document.stall_seconds.map(seconds));
        self.add_commands(document);
        Ok(())
    }

    fn add_commands(&mut self, document: &Document) {
        let (given, worktrees) = (&document.worktrees, &mut self.settings.worktrees);
        set(&mut worktrees.copy, given.copy.as_ref().map(|files| files.to_vec()));
        set(&mut worktrees.setup, given.setup.as_ref().map(|command| word(Some(command))));
        set(&mut worktrees.gate, given.gate.as_ref().map(|command| word(Some(command))));
        self.settings
            .allowed_commands
            .extend(document.allowed_commands.iter().filter_map(|line| word(Some(line))));
    }

    fn add_default_constraints(&mut self, places: &Places) {
        let path = places.project.join(CONSTRAINTS);
        // A repository could link this name to a secret, and have it read out to every model.
        if path.exists() && !real(&path).starts_with(real(&places.project)) {
            let hint = "name it with `constraints` in a team file";
            return self.warnings.push(format!(
                "{CONSTRAINTS} is left out, as it links out of the project; {hint}"
            ));
        }
        match Source::find(&path, limits::TEXT_BYTES) {
            Ok(Some(source)) => self.settings.constraints = word(Some(&source.text)),
            Ok(None) => {}
            Err(error) => self.warnings.push(error.with_hint()),
        }
    }

    fn agent(&self, source: &Source, name: &Spanned<String>) -> Result<String> {
        self.known_agent(name.get_ref()).map_err(|error| source.locate(at(name), error))
    }

    fn known_agent(&self, name: &str) -> Result<String> {
        let name = name.trim().to_lowercase();
        let kinds = Kind::ALL.iter().map(|kind| kind.as_str());
        let known: Vec<&str> = kinds.chain(self.variants.keys().map(String::as_str)).collect();
        if !known.contains(&name.as_str()) {
            return Err(Error::usage(
                format!("unknown agent {name:?}"),
                suggest(&name, "agents", &known),
            ));
        }
        Ok(name)
    }
}

fn set<T>(setting: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *setting = value;
    }
}

/// Capped at over a century, so that adding it to a time cannot overflow.
fn seconds(given: NonZeroU64) -> u64 {
    given.get().min(u32::MAX.into())
}

fn expand(places: &Places, path: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| places.home.join(rest))
}

/// The text of a named constraints file, which is beside the file that names it or in the project.
fn constraints(
    places: &Places,
    source: &Source,
    name: &Spanned<PathBuf>,
) -> Result<Option<String>> {
    let path = expand(places, name.get_ref());
    if path.as_os_str().is_empty() {
        return Ok(None);
    }
    let beside = source.path.parent().map(|dir| dir.join(&path)).filter(|path| path.exists());
    let found = beside.unwrap_or_else(|| places.project.join(&path));
    if path == Path::new(CONSTRAINTS) && !found.exists() {
        return Ok(None);
    }
    let read =
        Source::read(&found, limits::TEXT_BYTES).map_err(|error| source.locate(at(name), error))?;
    Ok(word(Some(&read.text)))
}

fn describe_commands(document: &Document) -> Vec<String> {
    let worktrees = &document.worktrees;
    let copies = worktrees.copy.iter().flat_map(|files| files.iter());
    (copies.map(|file| format!("copy into each worktree: {file}")))
        .chain(
            worktrees.setup.iter().map(|command| format!("in each new worktree, run: {command}")),
        )
        .chain(worktrees.gate.iter().map(|command| format!("before each merge, run: {command}")))
        .chain(
            document
                .allowed_commands
                .iter()
                .map(|command| format!("when an agent asks, run: {command}")),
        )
        .collect()
}
