//! The tools about members: listing, spawning and stopping them, and their plans.

use std::time::Duration;

use paneteam_model::{Answer, Error, ErrorKind, MemberSpec, Name, Result, State, prose, text};
use paneteam_ops::{Ops, Stopping};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{Id, parse};
use crate::commands::status::member_line;

/// How long a call waits for members to start or stop before it reports how things stand.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));

pub fn list(ops: &Ops) -> Result<String> {
    let lines = ops.status()?.members.into_iter().map(|member| {
        let about = text::list([&member.agent].into_iter().chain(&member.role));
        let task = member.task.map(|id| format!(", task {id}")).unwrap_or_default();
        format!("{} ({about}{task})", text::headline(&member_line(&member), 300))
    });
    Ok(prose::inert(&lines.collect::<Vec<_>>().join("\n")))
}

#[derive(Deserialize)]
pub struct Spawn {
    teammates: Vec<Map<String, Value>>,
}

fn spec(mut fields: Map<String, Value>) -> Result<MemberSpec> {
    fields.retain(|_, value| value != "");
    parse(fields)
}

pub fn spawn(ops: &Ops, call: Spawn) -> Result<String> {
    let specs = call.teammates.into_iter().map(spec).collect::<Result<Vec<_>>>()?;
    ops.spawn(&specs)?;
    let names: Vec<_> = specs.into_iter().map(|spec| spec.name).collect();
    // One that is slow is reported as starting.
    ops.wait_for_start(&names, PATIENCE)
        .or_else(|error| if error.kind == ErrorKind::TimedOut { Ok(()) } else { Err(error) })?;
    let members = names.iter().map(|name| ops.member(name)).collect::<Result<Vec<_>>>()?;
    let report = members.iter().map(member_line).collect::<Vec<_>>().join("\n");
    if members.iter().any(|member| member.state == State::Dead) {
        return Err(Error::failed(
            report,
            "any others have started; mend the cause and spawn the dead ones again",
        ));
    }
    let warning = ops
        .unseen_changes(&names)?
        .map(|warning| format!("\nNote: {warning}."))
        .unwrap_or_default();
    Ok(prose::inert(&(report + &warning)))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stop {
    pub names: Vec<Name>,
    pub force: bool,
}

pub fn stop(ops: &Ops, Stop { mut names, force }: Stop) -> Result<String> {
    if names.is_empty() {
        let roster = ops.roster()?;
        names = roster
            .teammates()
            .filter(|member| member.wanted)
            .map(|member| member.name.clone())
            .collect();
    }
    ops.request_stop(&names, force)?;
    let line = |name: &Name| {
        Ok(match ops.wait_for_stop(name, false, PATIENCE)? {
            Stopping::Gone => format!("{name} has stopped."),
            Stopping::Asked => {
                format!("{name} is busy and has been asked. You are told if it declines.")
            }
            Stopping::Declined(reason) => format!("{name} declined: {reason}"),
        })
    };
    let lines = names.iter().map(line).collect::<Result<Vec<_>>>()?;
    Ok(if lines.is_empty() {
        "No teammate is running.".into()
    } else {
        prose::inert(&lines.join("\n"))
    })
}

#[derive(Deserialize)]
pub struct ShutdownAnswer {
    approve: bool,
    reason: Option<String>,
}

pub fn answer_shutdown(ops: &Ops, call: ShutdownAnswer) -> Result<String> {
    ops.apply(|team, name| team.answer_shutdown(name, call.approve, call.reason.as_deref()))?;
    Ok(if call.approve {
        "You are being shut down."
    } else {
        "Your reason has been passed on. Go on with your work."
    }
    .into())
}

#[derive(Deserialize)]
pub struct Plan {
    plan: String,
}

pub fn submit_plan(ops: &Ops, call: Plan) -> Result<String> {
    let id = ops.apply(|team, name| team.submit_plan(name, &call.plan))?;
    Ok(format!("Plan {id} is submitted. You are woken with the answer."))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    #[serde(alias = "request_id")]
    plan_id: Id,
    approve: bool,
    feedback: Option<String>,
}

pub fn review_plan(ops: &Ops, call: Review) -> Result<String> {
    let answer =
        Answer { approve: call.approve, text: call.feedback.filter(|text| !text.is_empty()) };
    let plan = ops.apply(|team, actor| team.answer(actor, call.plan_id.parse()?, &answer))?;
    Ok(format!("{}'s plan is {}.", plan.member, if call.approve { "approved" } else { "rejected" }))
}
