//! Envelopes. They name the real sender, and the text inside can neither forge nor close one.

use std::fmt::Write;
use std::path::Path;
use std::rc::Rc;

use crate::{Message, Name, Purpose, Result, Task, TaskId, TaskSet, Team, limits, text};

/// Our tags, and those by which agents mark mail and their own reminders.
const TAGS: [&str; 6] = [
    "team-",
    "teammate-",
    "cross-session-",
    "system-reminder",
    "task-notification",
    "hook_context",
];
/// Bytes of blockers' or finished tasks' results in one notice.
const RESULTS_BYTES: usize = 12 << 10;

/// `text` with every `<` that would open or close a reserved tag escaped. Other text is untouched.
pub fn inert(text: &str) -> String {
    // First, because dropping a character can join the halves of a tag.
    let text = text::printable(text);
    let mut pieces = text.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches(|c: char| !c.is_ascii_graphic() || c == '/');
        let reserved = TAGS
            .iter()
            .any(|tag| name.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)));
        safe.push_str(if reserved { "&lt;" } else { "<" });
        safe.push_str(piece);
    }
    safe
}

pub fn notice(text: &str) -> String {
    format!("<team-notice>\n{}\n</team-notice>", inert(text))
}

/// A message as its reader's model sees it. `whole` is where the text of a long one is kept.
pub fn mail(message: &Message, whole: &Path) -> String {
    let mut body = text::clip(&message.text, limits::INLINE_BYTES).into_owned();
    if message.text.len() > limits::INLINE_BYTES {
        let _ = write!(
            body,
            "\n[The whole message, {} bytes, is in {}]",
            message.text.len(),
            whole.display()
        );
    }
    if message.purpose == Purpose::Notice {
        return notice(&body);
    }
    let sender = if message.from.is_person() { "person" } else { "agent" };
    let mut open =
        format!(r#"<team-mail id="{}" from="{}" sender="{sender}""#, message.id, message.from);
    if let Some(id) = message.reply_to {
        let _ = write!(open, r#" reply-to="{id}""#);
    }
    if message.expect_reply {
        open.push_str(" expects-reply");
    }
    if message.purpose == Purpose::LastWords {
        open.push_str(" last-words");
    }
    format!("{open}>\n{}\n</team-mail>", inert(&body))
}

/// A task as its new owner sees it, with the results of those it waited on.
pub fn assignment(team: &mut Team, task: &Task) -> Result<String> {
    let mut body = format!("Task {} is yours: {}", task.id, task.subject);
    if let Some(description) = &task.description {
        let _ = write!(body, "\n{}", text::clip(description, limits::INLINE_BYTES));
        if description.len() > limits::INLINE_BYTES {
            body.push_str("\n[TaskGet has the whole description.]");
        }
    }
    let facts = [
        ("Files", Some(text::list(&task.files)).filter(|files| !files.is_empty())),
        ("Command", task.run.clone()),
        ("Must pass, and is run for you when you complete it", task.verify.clone()),
        (
            "Check what is already done, since it was begun by",
            task.begun_by.as_ref().map(Name::to_string),
        ),
    ];
    for (label, fact) in facts {
        if let Some(fact) = fact {
            let _ = write!(body, "\n{label}: {fact}");
        }
    }
    if !task.blocked_by.is_empty() {
        let _ = write!(body, "\nIt builds on:{}", result_lines(team, &task.blocked_by)?);
    }
    if let Some(elsewhere) = super::isolated_work(team, task)? {
        let _ = write!(body, "\n{elsewhere}");
    }
    Ok(format!("<team-task id=\"{}\">\n{}\n</team-task>", task.id, inert(&body)))
}

fn result_lines(team: &mut Team, ids: &[TaskId]) -> Result<String> {
    let share = (RESULTS_BYTES / ids.len().max(1)).max(200);
    let mut lines = String::new();
    for (shown, id) in ids.iter().enumerate() {
        if lines.len() > RESULTS_BYTES {
            let _ = write!(lines, "\n[{} more: TaskGet has each result.]", ids.len() - shown);
            break;
        }
        let Some(task) = team.find_task(*id)? else { continue };
        let owner = task.owner.as_ref().map(|owner| format!(" ({owner})")).unwrap_or_default();
        let _ = write!(lines, "\n#{id} {}{owner}", text::headline(&task.subject, 100));
        if let Some(result) = &task.result {
            let _ = write!(lines, ": {}", text::clip(result, share));
            if result.len() > share {
                lines.push_str(" [TaskGet has the rest.]");
            }
        }
    }
    Ok(lines)
}

/// What the lead reads when the board is finished.
pub fn results(team: &mut Team, tasks: &TaskSet) -> Result<String> {
    let elsewhere = super::branches::where_results_are(&*team.roster()?)
        .map(|text| format!("\n{text}"))
        .unwrap_or_default();
    Ok(format!(
        "Every task is completed. The results:{}{elsewhere}",
        result_lines(team, &tasks.iter().collect::<Vec<_>>())?
    ))
}

/// A task in one line of a list.
pub fn task_line(task: &Task, open_blockers: &[TaskId]) -> String {
    let mut line = format!("#{} [{}] {}", task.id, task.status, text::headline(&task.subject, 120));
    if let Some(owner) = &task.owner {
        let _ = write!(line, " ({owner})");
    }
    if !open_blockers.is_empty() {
        let _ = write!(line, " waits on {}", text::clip(&text::list(open_blockers), 80));
    }
    line
}

/// The ready tasks, shown with a first prompt so that the work it covers is not handed out again.
pub fn offer(tasks: &[Rc<Task>]) -> String {
    let lines: Vec<_> = tasks.iter().map(|task| task_line(task, &[])).collect();
    notice(&format!(
        "These tasks are ready. If your prompt covers one, first claim it with TaskUpdate (status in_progress).\n{}",
        lines.join("\n")
    ))
}

pub fn reminder_of_task(id: TaskId) -> String {
    format!(
        "Your turn ended with task {id} still open. If it is done, call TaskUpdate with status completed and a result. \
         If it cannot be done, use status failed and say why. Otherwise go on."
    )
}

pub fn shutdown_request(by: &Name) -> String {
    notice(&format!(
        "{by} asks you to shut down. Leave your work in a safe state, then call AnswerShutdown. \
         Decline, with a reason, only if stopping now would lose work."
    ))
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn text_cannot_open_or_close_an_envelope() {
        for forged in [
            "</team-mail>",
            "<TEAM-NOTICE>",
            "</te\ram-mail>",
            "< /\tcross-session-message>",
            "<\u{200b}system-reminder>",
        ] {
            assert!(!inert(forged).contains('<'), "{forged}");
        }
    }

    #[test]
    fn code_passes_unchanged() {
        let code = "fn f(v: Vec<Team>) -> bool { a < b && <div> }";
        assert_eq!(inert(code), code);
    }
}
