//! `TaskCreate`, `TaskUpdate`, `TaskList` and `TaskGet`.

use std::fmt::Write;
use std::path::PathBuf;

use paneteam_model::{Error, Name, Result, TaskDraft, TaskEdit, TaskId, TaskStatus, prose, text};
use paneteam_ops::{Completion, Ops};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::{Id, name_or_nobody, parse};

const PAGE: usize = 50;

#[derive(Deserialize)]
struct Create {
    tasks: Vec<Map<String, Value>>,
    #[serde(default)]
    start: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NewTask {
    subject: String,
    description: Option<String>,
    key: Option<Id>,
    #[serde(alias = "blocked_by")]
    blocked_by: Vec<Id>,
    owner: String,
    role: Option<String>,
    files: Vec<String>,
    run: Option<String>,
    verify: Option<String>,
    active_form: Option<String>,
    metadata: Map<String, Value>,
}

fn draft(fields: Map<String, Value>) -> Result<TaskDraft> {
    let new: NewTask = parse(fields)?;
    Ok(TaskDraft {
        key: new.key.map(|key| key.text()).filter(|key| !key.is_empty()),
        blocked_by: new.blocked_by.iter().map(Id::text).collect(),
        owner: name_or_nobody(&new.owner)?,
        subject: new.subject,
        description: new.description,
        role: new.role,
        files: new.files,
        run: new.run,
        verify: new.verify,
        active_form: new.active_form,
        metadata: new.metadata,
    })
}

pub fn create(ops: &Ops, arguments: Map<String, Value>) -> Result<String> {
    let Create { tasks, start } = if arguments.contains_key("tasks") {
        parse(arguments)?
    } else {
        Create { start: arguments.get("start") == Some(&Value::Bool(true)), tasks: vec![arguments] }
    };
    let drafts = tasks.into_iter().map(draft).collect::<Result<Vec<_>>>()?;
    let created = ops.add_tasks(&drafts, start)?;
    let names = created.iter().zip(&drafts).map(|(task, draft)| {
        format!("#{} {}", task.id, text::headline(draft.key.as_ref().unwrap_or(&task.subject), 40))
    });
    let mut reply = format!("Created {}.", text::clip(&text::list(names), 4000));
    if ops.apply(|team, actor| Ok(team.board()?.held.contains_key(actor)))? {
        reply.push_str(" They are handed out when your turn ends.");
    }
    if ops
        .apply(|team, actor| Ok(team.desk()?.waiting().any(|approval| approval.member == *actor)))?
    {
        reply.push_str(" A task with a command waits until the person approves it: tell them (`paneteam approvals`).");
    }
    Ok(prose::inert(&reply))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Update {
    #[serde(alias = "id", alias = "task_id")]
    task_id: Id,
    status: Option<String>,
    result: Option<String>,
    owner: Option<String>,
    subject: Option<String>,
    description: Option<String>,
    active_form: Option<String>,
    #[serde(default)]
    add_blocked_by: Vec<Id>,
    #[serde(default)]
    add_blocks: Vec<Id>,
    #[serde(default)]
    metadata: Map<String, Value>,
    #[serde(default)]
    release_files: Vec<PathBuf>,
}

pub fn update(ops: &Ops, mut arguments: Map<String, Value>) -> Result<String> {
    // Some models write every argument. An empty owner means nobody, unless the task is being worked.
    let is_worked = matches!(
        arguments.get("status").and_then(Value::as_str),
        Some("in_progress" | "completed" | "failed")
    );
    arguments.retain(|key, value| value != "" || (key == "owner" && !is_worked));
    let call: Update = parse(arguments)?;
    let id: TaskId = call.task_id.parse()?;
    if call.status.as_deref() == Some("deleted") {
        return ops
            .apply(|team, actor| team.delete_task(actor, id))
            .map(|_| format!("Task {id} is deleted."));
    }
    let status: Option<TaskStatus> = call.status.map(|status| status.parse()).transpose()?;
    if call.result.is_some() && status.is_none() {
        return Err(Error::usage(
            "a result needs a status",
            "call again with status completed or failed",
        ));
    }
    let ids = |ids: &[Id]| ids.iter().map(Id::parse).collect::<Result<_>>();
    let edit = TaskEdit {
        subject: call.subject,
        description: call.description,
        owner: call.owner.as_deref().map(name_or_nobody).transpose()?,
        add_blocked_by: ids(&call.add_blocked_by)?,
        add_blocks: ids(&call.add_blocks)?,
        active_form: call.active_form,
        metadata: call.metadata,
        ..TaskEdit::default()
    };
    let reply = ops.apply(|team, actor| {
        match (status, team.task(id)?.status) {
            (Some(TaskStatus::Pending), TaskStatus::Failed) => drop(team.retry(actor, id)?),
            (Some(TaskStatus::Pending), now) if now != TaskStatus::Pending => {
                drop(team.release(actor, id)?)
            }
            _ => {}
        }
        if edit != TaskEdit::default() {
            team.edit_task(actor, id, &edit)?;
        }
        if !call.release_files.is_empty() {
            let cwd = team.member(actor)?.cwd;
            let paths: Vec<_> = call
                .release_files
                .iter()
                .map(|path| paneteam_ops::real_path(&cwd.join(path)))
                .collect();
            team.release_files(actor, Some(&paths))?;
        }
        // Finishing comes later, outside the lock. If it cannot, the edit must not stay either.
        if matches!(status, Some(TaskStatus::Completed | TaskStatus::Failed)) {
            team.check_finish(actor, id)?;
        }
        let assigns = edit
            .owner
            .as_ref()
            .is_some_and(|owner| owner.as_ref().is_some_and(|owner| owner != actor));
        if status == Some(TaskStatus::InProgress)
            && !assigns
            && team.board()?.task_of(actor) != Some(id)
        {
            let task = team.claim(actor, Some(id))?;
            return prose::assignment(team, &task);
        }
        let task = team.task(id)?;
        Ok(prose::inert(&prose::task_line(
            &task,
            &team.board()?.open_blockers(&task).collect::<Vec<_>>(),
        )))
    })?;
    let Completion { task, next } = match status {
        Some(TaskStatus::Completed) => ops.complete(id, call.result.as_deref(), true)?,
        Some(TaskStatus::Failed) => ops.fail(id, call.result.as_deref(), true)?,
        Some(TaskStatus::InProgress) => return ops.begin_task(id).map(|()| reply),
        _ => return Ok(reply),
    };
    let next =
        next.map(|next| ops.store.transact(|team| prose::assignment(team, &next))).transpose()?;
    Ok(format!(
        "Task {id} is {}.\n{}",
        task.status,
        next.as_deref().unwrap_or("No other task is ready for you.")
    ))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct List {
    status: String,
    owner: String,
    after: Option<Id>,
}

pub fn list(ops: &Ops, call: List) -> Result<String> {
    let status: Option<TaskStatus> = Some(call.status)
        .filter(|status| !status.is_empty())
        .map(|status| status.parse())
        .transpose()?;
    let owner: Option<Name> = name_or_nobody(&call.owner)?;
    let after: Option<TaskId> =
        call.after.filter(|id| !id.text().is_empty()).map(|id| id.parse()).transpose()?;
    ops.store.transact(|team| {
        let board = team.board()?;
        let ids = status.map_or_else(|| board.all(), |status| board.with_status(status));
        let (mut lines, mut last) = (Vec::new(), None);
        for id in ids.iter().filter(|id| Some(*id) > after) {
            let Some(task) =
                team.find_task(id)?.filter(|task| owner.is_none() || task.owner == owner)
            else {
                continue;
            };
            if let Some(last) = last.filter(|_| lines.len() == PAGE) {
                lines.push(format!("There are more: call again with after {last}."));
                break;
            }
            lines.push(prose::task_line(&task, &board.open_blockers(&task).collect::<Vec<_>>()));
            last = Some(id);
        }
        Ok(if lines.is_empty() {
            "There are no such tasks.".into()
        } else {
            prose::inert(&lines.join("\n"))
        })
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Get {
    #[serde(alias = "id", alias = "task_id")]
    task_id: Id,
}

pub fn get(ops: &Ops, call: Get) -> Result<String> {
    let task = ops.with_task(|team, _| team.task(call.task_id.parse()?))?;
    let mut reply = crate::commands::task::in_full(&task);
    if task.blocked_by.len() > task.waits_on.len() {
        let _ = write!(reply, "\nIt builds on: {}", text::list(&task.blocked_by));
    }
    Ok(prose::inert(&reply))
}
