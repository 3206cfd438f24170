//! The commands on tasks. One runs unasked only if the person wrote it or has approved it.

use std::collections::BTreeSet;

use crate::{ApprovalKind, EventKind, Name, Result, Subject, Task, TaskId, TaskStatus, Team, text};

impl Team<'_> {
    /// Puts to the person those commands of new or changed tasks that are not yet allowed.
    pub(super) fn vet_commands(&mut self, actor: &Name, ids: &[TaskId]) -> Result<()> {
        let mut on_board = None;
        for &id in ids {
            let task = self.task(id)?;
            let mut unknown = Vec::new();
            for command in task.commands().filter(|_| task.unapproved || !actor.is_person()) {
                if self.is_allowed(command)? {
                    continue;
                }
                let vouched = match &mut on_board {
                    Some(vouched) => vouched,
                    unread => unread.insert(self.vouched_commands(ids)?),
                };
                unknown.extend((!vouched.contains(command)).then(|| format!("`{command}`")));
            }
            if task.unapproved {
                self.withdraw_task_approval(id)?;
            }
            if task.unapproved || !unknown.is_empty() {
                self.change_task(id, |task| task.unapproved = !unknown.is_empty())?;
            }
            if !unknown.is_empty() {
                let text = format!(
                    "Run {} for task {id} ({}). Approving a build command also approves the code it builds.",
                    unknown.join(" and "),
                    text::headline(&task.subject, 80)
                );
                self.queue_approval(actor, ApprovalKind::Command, text, Some(Subject::Task(id)))?;
            }
        }
        Ok(())
    }

    /// Vets a task whose commands were edited. Each is judged by who wrote it, so the person's
    /// edit of one does not approve the other.
    pub(super) fn vet_edit(&mut self, actor: &Name, before: &Task, after: &Task) -> Result<()> {
        if before.commands().eq(after.commands()) {
            return Ok(());
        }
        let is_old = |command: &String| before.commands().any(|old| old == command);
        let vouched = after
            .commands()
            .filter(|command| if is_old(command) { !before.unapproved } else { actor.is_person() });
        let vouched: Vec<_> = vouched.cloned().collect();
        self.desk_mut()?.allowed_commands.extend(vouched);
        self.vet_commands(actor, &[after.id])
    }

    fn is_allowed(&mut self, command: &String) -> Result<bool> {
        Ok(self.desk()?.allowed_commands.contains(command)
            || self.settings()?.allowed_commands.contains(command))
    }

    /// The commands of the other tasks that wait for no approval. They are read only when an agent
    /// proposes one, because a list of them all would be loaded by every transaction.
    fn vouched_commands(&mut self, except: &[TaskId]) -> Result<BTreeSet<String>> {
        let mut others = self.board()?.all();
        except.iter().for_each(|id| others.remove(*id));
        let mut commands = BTreeSet::new();
        for id in others.iter() {
            if let Some(task) = self.find_task(id)?.filter(|task| !task.unapproved) {
                commands.extend(task.commands().cloned());
            }
        }
        Ok(commands)
    }

    pub(super) fn withdraw_task_approval(&mut self, id: TaskId) -> Result<()> {
        self.withdraw_where(|approval| approval.subject == Some(Subject::Task(id)))
    }

    /// One approval of a command covers every task that carries it.
    pub(super) fn allow_commands(&mut self, id: TaskId) -> Result<()> {
        let commands: Vec<_> = self.task(id)?.commands().cloned().collect();
        self.desk_mut()?.allowed_commands.extend(commands);
        let desk = self.desk()?;
        let others = desk.waiting().filter_map(|approval| match approval.subject {
            Some(Subject::Task(other)) => Some(other),
            _ => None,
        });
        for id in others.chain([id]) {
            let task = self.task(id)?;
            if task
                .commands()
                .map(|command| self.is_allowed(command))
                .any(|allowed| allowed != Ok(true))
            {
                continue;
            }
            self.withdraw_task_approval(id)?;
            self.change_task(id, |task| task.unapproved = false)?;
            self.log_task(EventKind::TaskEdited, &Name::person(), &task);
            if let Some(owner) =
                task.owner.as_ref().filter(|_| task.status == TaskStatus::InProgress)
            {
                self.notify(owner, format!("The person approved the command of task {id}."), true)?;
            }
        }
        Ok(())
    }
}
