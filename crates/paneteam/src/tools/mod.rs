//! The tools that agents call. Their names and argument spellings follow Claude Code's.

mod arguments;
mod board;
mod mail;
mod members;
mod schemas;

use paneteam_model::{Error, Result, prose};
use paneteam_ops::Ops;
use serde_json::{Map, Value};

use arguments::parse;
pub use schemas::offered;

/// Calls a tool for `ops`'s caller, and returns the text that its model reads.
pub fn call(ops: &Ops, tool: &str, arguments: Map<String, Value>) -> Result<String> {
    match tool {
        "SendMessage" => mail::send(ops, parse(arguments)?),
        "TaskCreate" => board::create(ops, arguments),
        "TaskUpdate" => board::update(ops, arguments),
        "TaskList" => board::list(ops, parse(arguments)?),
        "TaskGet" => board::get(ops, parse(arguments)?),
        "ListAgents" => members::list(ops),
        "SpawnTeammates" => members::spawn(ops, parse(arguments)?),
        "StopTeammates" => members::stop(ops, parse(arguments)?),
        "AnswerShutdown" => members::answer_shutdown(ops, parse(arguments)?),
        "SubmitPlan" => members::submit_plan(ops, parse(arguments)?),
        "ReviewPlan" => members::review_plan(ops, parse(arguments)?),
        _ => Err(Error::not_found(format!("there is no tool {tool}"), "use one of those listed")),
    }
}

/// An error as a model reads it: the cause, then what to do next.
pub fn refusal(error: &Error) -> String {
    prose::inert(&format!("{}\nNext: {}", error.message, error.hint))
}
