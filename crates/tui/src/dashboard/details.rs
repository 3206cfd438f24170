//! A row in full, with the keys that act on it.

use std::sync::Arc;

use paneteam_model::{Answer, Approval, ApprovalKind, Message, Mode, Name, Task, TaskStatus};

use super::rows;
use crate::dialog::{Form, Note};
use crate::graph::ids;
use crate::look;
use crate::snapshot::{Item, Snapshot};
use crate::view::Order;

/// The note for `item`, unless it has gone.
pub fn of(item: &Item, team: &Snapshot) -> Option<Note> {
    Some(match item {
        Item::Approval(id) => approval(team.approvals.iter().find(|a| a.id == *id)?, team),
        Item::Mail(from) => mail(from, team),
        Item::Task(id) => task(team.graph.task(*id)?, team),
        Item::Member(name) => {
            let member = team.member(name)?;
            let why = member.detail.as_deref().unwrap_or("It is not running.");
            let note = Note::new(format!("{name} is {}", member.state), why);
            note.or("r", "restart", Order::Restart(name.clone()))
        }
        Item::Event(number) => {
            let (_, event) = team.feed.iter().find(|(at, _)| at == number)?;
            Note::new(team.clock(event.time), rows::happening(event, team).to_string())
        }
        Item::Stuck => Note::new("The board is stuck", team.stuck.clone()?),
        Item::Budget => {
            let spent = look::spending(&team.usage, team.budget);
            Note::new("The budget is spent", format!("{spent}. No member starts another turn."))
        }
    })
}

/// The only place from which a request can be approved, since a row may show just its start.
fn approval(approval: &Approval, team: &Snapshot) -> Note {
    let Approval { id, member, kind, text, .. } = approval;
    let (asks, caution) = match kind {
        ApprovalKind::Permission => ("asks for permission", ""),
        ApprovalKind::Question => ("has a question", ""),
        ApprovalKind::Plan => ("has a plan", ""),
        ApprovalKind::Spawn => ("wants a teammate", ""),
        ApprovalKind::Command => {
            ("wants a command run", "\n\nApproving a command also approves the code that it runs.")
        }
    };
    let mut note = Note::new(format!("{member} {asks}"), format!("{text}{caution}"));
    note.approval = Some(*id);
    note = match kind {
        ApprovalKind::Question => note.or("a", "answer", Form::answer(*id, member, true)),
        _ => note.or("y", "approve", Order::Answer(*id, Answer { approve: true, text: None })),
    };
    note = note.or("n", "deny", Form::answer(*id, member, false));
    match team.mode {
        Mode::Headless => note,
        _ => note.or("g", "go to its pane", Order::Focus(member.clone())),
    }
}

/// Everything unread from one sender, newest first. Closing it is the receipt.
fn mail(from: &Name, team: &Snapshot) -> Note {
    let unread = team.mail.iter().filter(|mail| mail.from == *from);
    let dated = |mail: &Arc<Message>| format!("{}\n{}", team.clock(mail.timestamp), mail.text);
    let texts: Vec<_> = unread.clone().rev().map(dated).collect();
    let mut note = Note::new(format!("From {from}"), texts.join("\n\n"));
    note.on_close = Some(Order::MarkRead(unread.map(|mail| mail.letter()).collect()));
    match team.member(from) {
        Some(_) => note.or("m", "reply", Form::send(Some(from))),
        None => note,
    }
}

fn task(task: &Task, team: &Snapshot) -> Note {
    let listed = |list: &[_]| (!list.is_empty()).then(|| ids(list));
    let tokens = task.usage.tokens() > 0;
    let facts = [
        ("Status", Some(task.status.as_str().replace('_', " "))),
        ("Owner", task.owner.as_ref().map(ToString::to_string)),
        ("Role", task.role.clone()),
        ("After", listed(&team.graph.blockers(task))),
        ("Blocks", listed(&team.graph.dependents(task.id))),
        ("Files", (!task.files.is_empty()).then(|| task.files.join(" "))),
        ("Run", task.run.clone()),
        ("Verify", task.verify.clone()),
        ("Spent", tokens.then(|| look::spending(&task.usage, None))),
    ];
    let facts = facts.into_iter().filter_map(|(label, fact)| Some(format!("{label:8}{}", fact?)));
    let parts = [
        Some(task.subject.clone()),
        task.description.clone(),
        Some(facts.collect::<Vec<_>>().join("\n")),
        task.result.as_ref().map(|result| format!("Result\n{result}")),
    ];
    let body = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let note = Note::new(format!("Task #{}", task.id), body);
    match task.status {
        TaskStatus::Failed => note.or("r", "retry", Order::Retry(task.id)),
        TaskStatus::Completed => note,
        _ => note.or("o", "assign", Form::assign(task)),
    }
}
