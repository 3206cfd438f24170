//! What the three model APIs have in common, and the choice between them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use serde_json::{Value, json};

use super::http::Call;
use super::reply::Part;
use super::request::{Request, estimate_tokens};
use super::{Brain, anthropic, chat, responses};

/// One model API, with the spelling of tools of the agent that uses it.
pub(super) struct Wire {
    /// Finds the conversation in a request's body.
    pub(super) read: fn(&Value) -> Conversation,
    /// Turns a reply into server-sent events.
    pub(super) write: fn(&Request, &[Part]) -> String,
}

pub(super) struct Conversation {
    pub(super) entries: Vec<Entry>,
    pub(super) tools: Vec<String>,
}

pub(super) enum Entry {
    /// The standing system prompt, which is never new.
    Instructions(String),
    Said(String),
    ToolResult(String),
    /// Anything that the model said or called.
    Model,
}

pub(super) fn serve(brain: &Brain, call: Call) {
    let wire = match call.path.as_str() {
        "/v1/messages" => anthropic::WIRE,
        "/v1/responses" => responses::WIRE,
        "/v1/chat/completions" => chat::WIRE,
        _ => return refuse(call, 404),
    };
    let Ok(body) = serde_json::from_slice(&call.body) else { return refuse(call, 400) };
    let request = Arc::new(Request::new((wire.read)(&body), body, call.received));
    let reply = brain.consider(&request);
    let parts = request.reply.get_or_init(|| reply.parts.clone());
    reply.wait_until_due();
    match parts[..] {
        [Part::HttpError(status), ..] => refuse(call, status),
        _ => call.respond(200, "text/event-stream", &(wire.write)(&request, parts)),
    }
    request.answered.get_or_init(Instant::now);
}

/// An error that all three agents understand.
fn refuse(call: Call, status: u16) {
    let kind = match status {
        401 => "authentication_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    let message = format!("scripted error {status}");
    let body = json!({"type": "error", "error": {"type": kind, "code": kind, "message": message}});
    call.respond(status, "application/json", &body.to_string());
}

/// The elements of an array; none for anything else.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string, a content block or a list of blocks.
pub(super) fn flatten(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(flatten).collect::<Vec<_>>().join("\n"),
        Value::Object(block) => block.get("text").map(flatten).unwrap_or_default(),
        _ => String::new(),
    }
}

/// An id that no earlier message or call has had, since agents merge those that share one.
pub(super) fn fresh_id(prefix: &str) -> String {
    static ISSUED: AtomicU64 = AtomicU64::new(0);
    format!("{prefix}_{:024}", ISSUED.fetch_add(1, Ordering::Relaxed))
}

/// The size to report for a reply.
pub(super) fn output_tokens(output: &[Value]) -> usize {
    output.iter().map(estimate_tokens).sum()
}

/// Server-sent events, each named after its `type`.
pub(super) fn named_events(events: &[Value]) -> String {
    events
        .iter()
        .map(|data| format!("event: {}\ndata: {data}\n\n", flatten(&data["type"])))
        .collect()
}
