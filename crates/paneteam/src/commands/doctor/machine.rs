//! Checks of everything but the agents: displays, git, the state directory and settings.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use paneteam_config::{Config, Places};
use paneteam_model::{Error, Mode, Name, Result};
use paneteam_ops::OLDEST_GIT;
use paneteam_panes::{Surroundings, tmux};
use paneteam_store::{Home, Store, Topic, io_error};

use super::{Check, Status, version};
use crate::launch;

/// The settings that a team would start with. If they are broken, the defaults let the rest be checked.
pub(super) fn settings(home: &Home, project: &Path) -> (Config, Vec<Check>) {
    let loaded = launch::load_config(home, project, None);
    let described = loaded.clone().and_then(|_| {
        let file = Places::discover(project, home.path())?.config_file();
        let note = if file.exists() { "" } else { " is not there, so the defaults hold" };
        Ok(format!("{}{note}", file.display()))
    });
    let mut checks = vec![Check::of("settings", described, Status::Error)];
    let config = loaded.unwrap_or_else(|_| launch::with_default_agent(Config::default()));
    checks.extend(config.warnings.iter().map(|warning| {
        let (problem, remedy) = warning.split_once("; ").unwrap_or((warning, "correct that file"));
        Check::problem("settings", Status::Warning, problem, remedy)
    }));
    (config, checks)
}

/// tmux and `it2`, either of which is needed only if the settings ask for its mode.
pub(super) fn displays(mode: Mode) -> Vec<Check> {
    // The question is what a start from this terminal would do, wherever our output goes.
    let around = Surroundings { terminal: true, ..Surroundings::probe(Mode::Iterm2, false) };
    let it2 = match around.iterm2.clone() {
        Some(works) => {
            Check::of("it2", works.map(|()| "it reaches iTerm2".into()), Status::Warning)
        }
        None => Check {
            status: Status::Absent,
            ..Check::ok("it2", "needed only in iTerm2, outside tmux")
        },
    };
    let tmux_missing = if it2.status == Status::Ok { Status::Absent } else { Status::Warning };
    let choice = paneteam_panes::choose(mode, &around).map(|choice| {
        choice.note.map_or_else(|| mode.to_string(), |note| format!("{mode}. {note}"))
    });
    vec![
        Check::of("tmux", tmux::installed(), tmux_missing),
        it2,
        Check::of("display", choice, Status::Error),
    ]
}

pub(super) fn git(limit: Duration) -> Check {
    let is_recent = |version: &str| {
        version.split('.').map_while(|part| part.parse::<u32>().ok()).ge(OLDEST_GIT)
    };
    let detail = match version(Command::new("git"), limit) {
        Ok(version) if is_recent(&version) => return Check::ok("git", version),
        Ok(version) => format!("{version} is too old for worktrees"),
        Err(why) => format!("worktrees need git, and {why}"),
    };
    let [major, minor] = OLDEST_GIT;
    Check::problem("git", Status::Warning, detail, format!("install git {major}.{minor} or later"))
}

/// Tries what a team does with its directories, on a scratch team that is then removed.
pub(super) fn state(home: &Home, limit: Duration) -> Vec<Check> {
    let path = home.path();
    let scratch = || -> Result<_> {
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(path);
        let directory = made.and_then(|()| tempfile::tempdir_in(path)).map_err(|error| {
            let hint = format!("make it writable, or set {} to another directory", Home::VARIABLE);
            Error::failed(format!("cannot write in {}: {error}", path.display()), hint)
        })?;
        let store = Store::create(Home::at(directory.path())?.team(&"scratch".parse()?))?;
        store.iter().try_for_each(|store| store.transact(|_| Ok(())))?;
        Ok((store, directory))
    };
    let scratch = scratch();
    let usable = scratch.as_ref().map(|_| path.display().to_string()).map_err(Clone::clone);
    let sockets = Home::sockets().map(|directory| directory.display().to_string());
    let mut checks = vec![
        Check::of("state", usable, Status::Error),
        Check::of("sockets", sockets, Status::Error),
    ];
    if let Ok((Some(store), _)) = &scratch {
        checks.push(Check::of("watching", watching(store, limit), Status::Warning));
    }
    checks
}

/// Whether a file that lands in a mailbox is noticed.
fn watching(store: &Store, limit: Duration) -> Result<String> {
    let (changed, changes) = mpsc::channel();
    let watch = store.watch(&Topic::Member(Name::lead()), move || _ = changed.send(()));
    if !watch.is_live() {
        return Err(Error::failed(
            "the system refuses to watch files, so members poll for their mail",
            "on Linux, raise fs.inotify.max_user_instances and max_user_watches with sysctl",
        ));
    }
    let letter = store.layout.inbox(&Name::lead()).join("probe");
    fs::write(&letter, "").map_err(io_error("write", &letter))?;
    changes.recv_timeout(limit).map(|()| "new mail is noticed at once".into()).map_err(|_| {
        Error::failed(
            format!("this file system reports no changes, so mail can take {:?}", watch.rescan()),
            format!("set {} to a directory on a local disk", Home::VARIABLE),
        )
    })
}
