//! Tasks across the bridge. Claude Code's files are the truth, once our teammates' changes are in them.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use paneteam_model::{Member, Name, Presence, Result, State, TaskId, TaskStatus, text};

use super::Crossing;
use crate::NativeTeam;
use crate::files::{self, Said, Seat};
use crate::mirror::{Standing, copy_tasks, standings};

/// Claude Code writes a task's owner before its blockers, and nothing marks the end of the change.
/// Its own teammates look for work this often.
const SETTLING: Duration = Duration::from_secs(1);

impl Crossing {
    pub(super) fn carry_tasks(&mut self, own: &[(Member, Presence)]) -> Result<()> {
        let awaits_seat = |name: &Name| {
            own.iter()
                .any(|(member, presence)| member.name == *name && presence.state == State::Starting)
        };
        let mut outcome = Ok(());
        for (id, standing) in self.mirror.transact(standings)? {
            if standing.1.as_ref().is_some_and(awaits_seat) {
                continue;
            }
            match self.report_change(id, &standing) {
                Ok(()) => drop(self.agreed.insert(id, standing)),
                Err(error) => outcome = Err(error),
            }
        }
        let tasks = self.settled_tasks(own);
        self.agreed = self.mirror.transact(|team| {
            // A change that Claude Code's files do not have yet must not be copied over.
            let mut unreported = standings(team)?;
            unreported
                .retain(|id, standing| self.agreed.get(id).is_some_and(|was| was != standing));
            let spare: BTreeSet<_> = unreported.into_keys().collect();
            copy_tasks(team, &tasks, &spare)?;
            let mut agreed = standings(team)?;
            agreed.extend(spare.iter().map(|id| (*id, self.agreed[id].clone())));
            Ok(agreed)
        })?;
        tasks.into_iter().map(|(_, task)| task.map(drop)).fold(outcome, Result::and)
    }

    /// Claude Code's tasks, once the lead has had time to finish any that it has just given us.
    fn settled_tasks(&self, own: &[(Member, Presence)]) -> Vec<(TaskId, Result<files::Task>)> {
        let mut settled = BTreeSet::new();
        loop {
            let tasks = self.native.tasks();
            let is_newly_ours = |id: &TaskId, task: &files::Task| {
                let owner = task.owner.as_deref().and_then(|owner| Name::slug(owner, 64));
                own.iter().any(|(member, _)| owner.as_ref() == Some(&member.name))
                    && self.agreed.get(id).is_none_or(|(_, known)| *known != owner)
            };
            let given = tasks
                .iter()
                .filter(|(id, task)| task.as_ref().is_ok_and(|task| is_newly_ours(id, task)));
            let before = settled.len();
            settled.extend(given.map(|(id, _)| *id));
            if settled.len() == before {
                return tasks;
            }
            thread::sleep(SETTLING);
        }
    }

    /// Writes a task's standing to Claude Code's file, if a guest has changed it.
    fn report_change(&self, id: TaskId, standing: &Standing) -> Result<()> {
        let (status, owner) = standing;
        let earlier = match self.agreed.get(&id) {
            Some(agreed) if agreed != standing => agreed.1.as_ref(),
            _ => return Ok(()),
        };
        let Some(guest) = owner.as_ref().or(earlier).and_then(|name| self.guests.get(name)) else {
            return Ok(());
        };
        if *status == TaskStatus::Completed {
            // Claude Code's tasks have no result, so the lead gets it as mail.
            let task = self.mirror.transact(|team| team.task(id))?;
            let summary = format!("Task #{id} is completed: {}", text::headline(&task.subject, 80));
            let text = format!("{summary}\n{}", task.result.as_deref().unwrap_or_default());
            guest.seat.report(id, *status)?;
            return guest
                .seat
                .tell_lead(Said::Text { text: text.trim_end(), summary: Some(&summary) });
        }
        // Nor can they fail. Such a task is pending again, and the lead has a notice that says why.
        guest
            .seat
            .report(id, if *status == TaskStatus::Failed { TaskStatus::Pending } else { *status })
    }
}

/// Puts back every open task of a guest that is leaving.
pub(super) fn hand_back(native: &NativeTeam, seat: &Seat, name: &Name) -> Result<()> {
    let is_its = |owner: &str| owner.eq_ignore_ascii_case(name.as_str());
    for (id, task) in native.tasks() {
        if task.is_ok_and(|task| task.owner.as_deref().is_some_and(is_its)) {
            seat.report(id, TaskStatus::Pending)?;
        }
    }
    Ok(())
}
