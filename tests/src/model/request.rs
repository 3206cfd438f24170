//! One request to the model, read the same way whichever agent made it.

use std::sync::OnceLock;
use std::time::Instant;

use serde_json::Value;

use super::reply::Part;
use super::wire::{Conversation, Entry};
use crate::wait_for;

/// The agent of a request that offers no tools, such as one for a title.
pub const SIDE: &str = "(side)";
/// The agent of a request with neither a brief nor a [`tag`].
pub const UNKNOWN: &str = "(unknown)";

/// Names an agent started without paneteam, when put in its prompt.
pub fn tag(name: &str) -> String {
    format!("[[agent:{name}]]")
}

/// A quarter of the characters of compact JSON. It is no tokenizer: compare only like with like.
pub fn estimate_tokens(value: &Value) -> usize {
    value.to_string().chars().count() / 4
}

/// A request as the model received it.
pub struct Request {
    /// Whose it is: the member named by paneteam's brief, else by the first [`tag`].
    pub agent: String,
    /// Everything the agent added since the model last spoke, tool results included.
    pub new_text: String,
    /// The results of the previous reply's tool calls; none when this request opens a turn.
    pub tool_results: Vec<String>,
    /// The instructions and all of the conversation but the model's own part.
    pub context: String,
    /// The names of the tools on offer, as the agent spells them.
    pub tools: Vec<String>,
    /// The [`estimate_tokens`] of instructions, tools and conversation, before any caching.
    pub input_tokens: usize,
    /// When its last byte arrived.
    pub received: Instant,
    /// The request itself.
    pub body: Value,
    pub(super) reply: OnceLock<Vec<Part>>,
    pub(super) answered: OnceLock<Instant>,
}

impl Request {
    pub(super) fn new(conversation: Conversation, body: Value, received: Instant) -> Self {
        let Conversation { entries, tools } = conversation;
        let last_spoke = entries.iter().rposition(|entry| matches!(entry, Entry::Model));
        let new = &entries[last_spoke.map_or(0, |index| index + 1)..];
        let all_text = entries.iter().filter_map(|entry| match entry {
            Entry::Instructions(text) | Entry::Said(text) | Entry::ToolResult(text) => {
                Some(&**text)
            }
            Entry::Model => None,
        });
        let context = all_text.collect::<Vec<_>>().join("\n");
        let (mut new_text, mut tool_results) = (Vec::new(), Vec::new());
        for entry in new {
            if let Entry::Said(text) | Entry::ToolResult(text) = entry {
                new_text.push(text.as_str());
            }
            if let Entry::ToolResult(text) = entry {
                tool_results.push(text.clone());
            }
        }
        let input = ["system", "instructions", "tools", "messages", "input"];
        Self {
            agent: if tools.is_empty() { SIDE } else { speaker(&context) }.to_owned(),
            new_text: new_text.join("\n"),
            tool_results,
            context,
            tools,
            input_tokens: input.iter().filter_map(|key| body.get(key)).map(estimate_tokens).sum(),
            received,
            body,
            reply: OnceLock::new(),
            answered: OnceLock::new(),
        }
    }

    /// Whether it brings no tool results: the agent was woken, or prompted.
    pub fn opens_turn(&self) -> bool {
        self.tool_results.is_empty()
    }

    /// The id of the task that it hands to the model, if any.
    pub fn task_given(&self) -> Option<&str> {
        Some(self.new_text.rsplit_once("<team-task id=\"")?.1.split_once('"')?.0)
    }

    /// Whether it offers the tool with this bare name, under any agent's prefix.
    pub fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool == name || tool.ends_with(&format!("_{name}")))
    }

    /// The reply chosen for it, which may still be held.
    #[track_caller]
    pub fn reply(&self) -> &[Part] {
        wait_for("a reply to be chosen", || self.reply.get(), Option::is_some).expect("waited for")
    }

    /// Waits until the reply's last byte is written, and returns when that was.
    #[track_caller]
    pub fn answered(&self) -> Instant {
        *wait_for("the reply to be sent", || self.answered.get(), Option::is_some)
            .expect("waited for")
    }
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        // What matters is at either end; an agent's first request has pages of its own between.
        let (text, kept) = (&self.new_text, 400);
        let head = text.floor_char_boundary(kept);
        let tail = text.ceil_char_boundary(text.len().saturating_sub(kept)).max(head);
        let gap = if tail > head { " [...] " } else { "" };
        let heard = format!("{}{gap}{}", &text[..head], &text[tail..]);
        let reply = format!("{:?}", self.reply.get().map_or(&[][..], Vec::as_slice));
        let held = if self.answered.get().is_some() { "" } else { " (not sent yet)" };
        write!(f, "{} heard {heard:?}\n    and got {reply:.400}{held}", self.agent)
    }
}

fn speaker(context: &str) -> &str {
    let briefed = || {
        let (before, _) = context.split_once("\" in the paneteam team \"")?;
        Some(before.rsplit_once("You are \"")?.1)
    };
    let tagged = || Some(context.split_once("[[agent:")?.1.split_once("]]")?.0);
    briefed().or_else(tagged).unwrap_or(UNKNOWN)
}
