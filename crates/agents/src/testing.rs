//! Shorthands for the adapters' unit tests.

use std::ffi::OsString;

use paneteam_model::{Name, Signal, ToolLimits};
use paneteam_process::Program;

use crate::effect::Effect;
use crate::{Launch, Order};

/// A launch of this command line, split at spaces, with nothing else chosen.
pub(crate) fn launch(line: &str) -> Launch {
    let argv = line.split(' ').map(OsString::from).collect();
    Launch {
        team: "crew".parse().unwrap(),
        member: "alice".parse().unwrap(),
        program: Program { argv, env: Vec::new(), cwd: "/project".into() },
        paneteam: "/bin/paneteam".into(),
        dir: "/state/alice".into(),
        socket_stem: "/run/alice".into(),
        readable: "/state/long".into(),
        brief: "The brief.".into(),
        session: None,
        model: None,
        effort: None,
        permission_mode: None,
        tools: ToolLimits::default(),
    }
}

pub(crate) fn words(argv: &[OsString]) -> String {
    argv.join(" ".as_ref()).to_string_lossy().into_owned()
}

pub(crate) fn deliver(id: &str) -> Order {
    Order::Deliver { id: id.into(), from: Name::lead(), summary: String::new(), text: "Hi.".into() }
}

pub(crate) fn signals<M>(effects: &[Effect<M>]) -> Vec<Signal> {
    let signal = |effect: &Effect<M>| match effect {
        Effect::Signal(signal) => Some(signal.clone()),
        _ => None,
    };
    effects.iter().filter_map(signal).collect()
}
