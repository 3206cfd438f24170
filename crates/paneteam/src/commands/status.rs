//! `paneteam status`.

use std::fmt::Write;

use paneteam_model::{Result, text};
use paneteam_ops::{MemberView, Status};

use crate::cli::Global;
use crate::output::{ago, note, or_dash, table};

pub fn run(global: &Global) -> Result<()> {
    let ops = global.look()?;
    let status = ops.status()?;
    show(global, &status)?;
    if !status.running && !global.json && !ops.roster()?.mirrored {
        note(format!("`paneteam resume --team {}` brings it back.", status.team));
    }
    Ok(())
}

pub fn member_line(member: &MemberView) -> String {
    let detail = member.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{} is {}{detail}", member.name, member.state)
}

pub fn show(global: &Global, status: &Status) -> Result<()> {
    global.show(status, || {
        let running = if status.running {
            format!("running ({})", status.mode)
        } else {
            "not running".into()
        };
        let mut report = format!("Team {} is {running}.\n", status.team);
        let rows = status.members.iter().map(|member| {
            [
                member.name.to_string(),
                member.agent.clone(),
                member.state.to_string(),
                or_dash(member.since.map(ago)),
                or_dash(member.task.map(|id| format!("#{id}"))),
                member.unread.to_string(),
                text::headline(member.detail.as_deref().unwrap_or_default(), 80),
            ]
        });
        if !status.members.is_empty() {
            let _ = writeln!(
                report,
                "\n{}\n",
                table(["MEMBER", "AGENT", "STATE", "FOR", "TASK", "UNREAD", ""], rows)
            );
        }
        let tasks = status.tasks;
        let _ = writeln!(
            report,
            "Tasks: {} completed, {} in progress, {} pending, {} failed.",
            tasks.completed, tasks.in_progress, tasks.pending, tasks.failed
        );
        for (count, what, command) in
            [(status.approvals, "Approvals", "approvals"), (status.unread, "Unread mail", "inbox")]
        {
            if count > 0 {
                let _ = writeln!(report, "{what} for you: {count}. See `paneteam {command}`.");
            }
        }
        if !status.branches.is_empty() {
            let _ = writeln!(report, "\n{}", crate::unmerged::branch_table(&status.branches));
        }
        report
    })
}
