//! Tasks, for people to read.

use paneteam_model::text;
use paneteam_ops::TaskView;

use crate::output::{or_dash, table};

pub fn heading(task: &TaskView) -> String {
    let owner = task.owner.as_ref().map(|owner| format!(" ({owner})")).unwrap_or_default();
    format!("#{} {}: {}{owner}", task.id, task.status, text::headline(&task.subject, 200))
}

pub fn in_full(task: &TaskView) -> String {
    let facts = [
        ("Waits on", Some(text::list(&task.waits_on))),
        ("Blocks", Some(text::list(&task.blocks))),
        ("Role", task.role.clone()),
        ("Files", Some(text::list(&task.files))),
        ("Run", task.run.clone()),
        ("Verify", task.verify.clone()),
        ("Description", task.description.clone()),
        ("Result", task.result.clone()),
    ];
    let lines = facts.into_iter().filter_map(|(label, fact)| {
        Some(format!("\n{label}: {}", fact.filter(|fact| !fact.is_empty())?))
    });
    heading(task) + &lines.collect::<String>()
}

pub fn list(tasks: &[TaskView]) -> String {
    if tasks.is_empty() {
        return "There are no tasks.".into();
    }
    let rows = tasks.iter().map(|task| {
        let status = if task.ready { "ready" } else { task.status.as_str() };
        let waits_on = text::clip(&text::list(&task.waits_on), 24).into_owned();
        [
            task.id.to_string(),
            status.into(),
            or_dash(task.owner.as_ref()),
            waits_on,
            text::headline(&task.subject, 100),
        ]
    });
    table(["ID", "STATUS", "OWNER", "WAITS ON", "SUBJECT"], rows)
}
