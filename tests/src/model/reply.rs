//! What a script can make the model say, in no agent's particular spelling.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::Value;

use super::request::Request;

/// One piece of a reply.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Words.
    Text(String),
    /// A call to one of paneteam's tools, by its bare name, with its arguments.
    TeamTool(String, Value),
    /// A shell command.
    Bash(String),
    /// A new file: its path and contents.
    WriteFile(String, String),
    /// A call to any tool, by the name that the agent gives it, with its arguments.
    Tool(String, Value),
    /// An HTTP error with this status, in place of the whole reply.
    HttpError(u16),
}

/// The answer to one request. One with no tool call ends the agent's turn.
#[derive(Clone, Default)]
pub struct Reply {
    pub(super) parts: Vec<Part>,
    policy: Option<Policy>,
    gates: Vec<Gate>,
    delay: Duration,
}

/// Says these words.
pub fn text(words: impl Into<String>) -> Reply {
    Part::Text(words.into()).into()
}

/// Calls one of paneteam's tools, such as `TaskUpdate`.
pub fn team_tool(name: &str, arguments: Value) -> Reply {
    Part::TeamTool(name.to_owned(), arguments).into()
}

/// Runs a shell command with the agent's own tool.
pub fn bash(command: impl Into<String>) -> Reply {
    Part::Bash(command.into()).into()
}

/// Creates a file with the agent's own tool.
pub fn write_file(path: impl AsRef<std::path::Path>, contents: &str) -> Reply {
    Part::WriteFile(path.as_ref().to_string_lossy().into_owned(), contents.to_owned()).into()
}

/// Calls a tool that only one agent has. For Codex, `tool("exec", json!("JavaScript"))` runs code.
pub fn tool(name: &str, arguments: Value) -> Reply {
    Part::Tool(name.to_owned(), arguments).into()
}

/// Fails the request, as with 429 or 400. Agents retry, and each retry takes the next reply,
/// so a lasting failure is a policy.
pub fn http_error(status: u16) -> Reply {
    Part::HttpError(status).into()
}

/// A step of a script that depends on the request it answers.
pub fn computed(step: impl FnMut(&Request) -> Reply + Send + 'static) -> Reply {
    Policy::new(step).into()
}

/// A policy that keeps a turn going with short commands, each of which prints `still-going`, until
/// the model has been given `words`.
pub fn busy_until(words: &'static str) -> impl FnMut(&Request) -> Reply + Send {
    let mut steps = 0;
    move |request| {
        // opencode asks the person when one command is repeated.
        steps += 1;
        match request.context.contains(words) {
            true => text("ok"),
            false => bash(format!("echo still-going {steps}")),
        }
    }
}

impl Reply {
    /// This and `more` in one reply.
    #[must_use]
    pub fn and(mut self, more: Reply) -> Self {
        self.parts.extend(more.parts);
        self.gates.extend(more.gates);
        Self { policy: self.policy.or(more.policy), delay: self.delay + more.delay, ..self }
    }

    /// Withholds the reply, which keeps the agent busy, until the gate opens.
    #[must_use]
    pub fn held(mut self, gate: &Gate) -> Self {
        self.gates.push(gate.clone());
        self
    }

    /// Thinks for this long first.
    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay: self.delay + delay, ..self }
    }

    pub(super) fn resolve(mut self, request: &Request) -> Self {
        let Some(policy) = self.policy.take() else { return self };
        let decided = policy.0.lock().unwrap()(request);
        self.and(decided.resolve(request))
    }

    pub(super) fn wait_until_due(&self) {
        self.gates.iter().for_each(Gate::pass);
        std::thread::sleep(self.delay);
    }
}

impl From<Part> for Reply {
    fn from(part: Part) -> Self {
        Self { parts: vec![part], ..Self::default() }
    }
}

impl From<Policy> for Reply {
    fn from(policy: Policy) -> Self {
        Self { policy: Some(policy), ..Self::default() }
    }
}

impl FromIterator<Reply> for Reply {
    fn from_iter<I: IntoIterator<Item = Reply>>(replies: I) -> Self {
        replies.into_iter().fold(Self::default(), Self::and)
    }
}

type Decide = dyn FnMut(&Request) -> Reply + Send;

#[derive(Clone)]
pub(super) struct Policy(Arc<Mutex<Decide>>);

impl Policy {
    pub(super) fn new(decide: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(decide)))
    }
}

/// Holds replies back until the test opens it. Clones are the same gate.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    /// A closed gate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Releases every reply held by it, now and later.
    pub fn open(&self) {
        let (open, changed) = &*self.0;
        *open.lock().unwrap() = true;
        changed.notify_all();
    }

    fn pass(&self) {
        let (open, changed) = &*self.0;
        drop(changed.wait_while(open.lock().unwrap(), |open| !*open));
    }
}
