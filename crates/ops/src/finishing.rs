//! Finishing a task. Every front end comes through here, so none can pass the gates by.

use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;

use paneteam_model::{Error, Name, Result, Task, TaskId, Team};

use crate::{Gates, Ops, TaskView};

/// A finished task, and the caller's next one if it asked for that.
#[derive(Debug, Clone)]
pub struct Completion {
    pub task: TaskView,
    pub next: Option<Task>,
}

/// A completion, and what is still to do with no lock held.
struct Finished {
    completion: Completion,
    /// The hooks that are due if it left a member with nothing to do.
    idle_gates: Option<Gates>,
    /// The next task, if a model's worktree must be brought up to date for it.
    to_begin: Option<TaskId>,
}

fn is_isolated(team: &mut Team, name: &Name) -> Result<bool> {
    Ok(team.roster()?.find(name).is_some_and(|member| member.worktree))
}

impl Ops {
    /// Completes the caller's task if its gates pass.
    pub fn complete(
        &self,
        id: TaskId,
        result: Option<&str>,
        take_next: bool,
    ) -> Result<Completion> {
        let close = |team: &mut Team| {
            let task = team.complete(&self.actor, id, result)?;
            self.finish(team, &task, take_next)
        };
        let step = self.apply(|team, actor| {
            let task = team.check_complete(actor, id)?;
            let gates = self.completion_gates(team, &task)?;
            if gates.is_none() && !is_isolated(team, actor)? {
                return close(team).map(Break);
            }
            Ok(Continue((task, gates)))
        })?;
        let (task, gates) = match step {
            Break(finished) => return self.follow_up(finished),
            Continue(gated) => gated,
        };
        self.landing(&task, |merged| {
            let Some(Err(why)) = gates.map(|gates| gates.check(merged)) else { return Ok(()) };
            Err(self.apply(|team, actor| team.refuse_completion(actor, id, &why))?)
        })?;
        let finished = self.store.transact(|team| {
            if team.task(id)?.verify != task.verify {
                let message = format!("the verify command of task {id} was changed meanwhile");
                return Err(Error::refused(message, "complete it again"));
            }
            close(team)
        })?;
        self.follow_up(finished)
    }

    /// Gives up on the caller's task.
    pub fn fail(&self, id: TaskId, result: Option<&str>, take_next: bool) -> Result<Completion> {
        let finished = self.apply(|team, actor| {
            let task = team.fail(actor, id, result)?;
            self.finish(team, &task, take_next)
        })?;
        self.follow_up(finished)
    }

    fn finish(&self, team: &mut Team, task: &Task, take_next: bool) -> Result<Finished> {
        let next = if take_next { team.take_next(&self.actor)? } else { None };
        let is_model = team.roster()?.is_model(&self.actor);
        let begins = is_model && is_isolated(team, &self.actor)?;
        Ok(Finished {
            // A model goes idle when its turn ends, which its host sees.
            idle_gates: if next.is_none() && !is_model { self.idle_gates(team)? } else { None },
            to_begin: next.as_ref().filter(|_| begins).map(|next| next.id),
            completion: Completion {
                task: TaskView::of(task, team)?,
                next: next.map(Rc::unwrap_or_clone),
            },
        })
    }

    fn follow_up(&self, finished: Finished) -> Result<Completion> {
        if let Some(verdict) = finished.idle_gates.map(|gates| gates.verdict()) {
            // The task is finished whatever becomes of this.
            let _ = self.apply(|team, name| team.judge_idling(name, &verdict));
        }
        finished.to_begin.map(|id| self.begin_task(id)).transpose()?;
        Ok(finished.completion)
    }
}
