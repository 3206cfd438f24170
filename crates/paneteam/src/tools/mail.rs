//! `SendMessage`.

use paneteam_model::{Error, Outgoing, Result, State};
use paneteam_ops::{Ops, Sent};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{Id, parse};
use super::members;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Send {
    #[serde(alias = "recipient")]
    to: String,
    #[serde(alias = "content")]
    message: Body,
    summary: Option<String>,
    wake: Option<bool>,
    #[serde(default)]
    expect_reply: bool,
    reply_to: Option<Id>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "message must be text")]
enum Body {
    Text(String),
    /// Claude Code's own teams shut down and review plans by sending an object.
    Protocol(Map<String, Value>),
}

pub fn send(ops: &Ops, call: Send) -> Result<String> {
    let text = match call.message {
        Body::Text(text) => text,
        Body::Protocol(fields) => return protocol(ops, &call.to, fields),
    };
    let mail = Outgoing {
        summary: call.summary.filter(|summary| !summary.is_empty()),
        expect_reply: call.expect_reply,
        reply_to: call
            .reply_to
            .filter(|id| !id.text().is_empty())
            .map(|id| id.parse())
            .transpose()?,
        ..Outgoing::new(text).waking(call.wake.unwrap_or(true))
    };
    let sent = if call.to == "*" {
        ops.broadcast(&mail)?
    } else {
        vec![ops.send(&call.to.parse()?, &mail)?]
    };
    let lines: Vec<_> = sent.iter().map(outcome).collect();
    Ok(if lines.is_empty() { "There is nobody else in the team.".into() } else { lines.join("\n") })
}

fn outcome(Sent { message, reader }: &Sent) -> String {
    let when = match reader {
        None => "for the person".into(),
        Some(state) if state.is_gone() => format!("but it is gone ({state}); the mail is kept"),
        Some(_) if !message.wake => "and waits for its next turn".into(),
        Some(State::Idle | State::Waiting | State::Failed) => {
            "which is idle and reads it now".into()
        }
        Some(State::Working) => "which is busy and reads it after its current tool call".into(),
        Some(state) => format!("which is {state} and reads it after that"),
    };
    format!("Message {} is queued for {}, {when}.", message.id, message.to)
}

fn protocol(ops: &Ops, to: &str, fields: Map<String, Value>) -> Result<String> {
    match fields.get("type").and_then(Value::as_str) {
        Some("shutdown_request") => {
            members::stop(ops, members::Stop { names: vec![to.parse()?], force: false })
        }
        Some("shutdown_response") => members::answer_shutdown(ops, parse(fields)?),
        Some("plan_approval_response") => members::review_plan(ops, parse(fields)?),
        _ => Err(Error::usage("message must be text", "send it again as a string")),
    }
}
