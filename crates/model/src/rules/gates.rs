//! What follows from a gate's verdict. The gates themselves run between transactions.
//!
//! A gate that always refuses must not trap a member, so after a few refusals it is the lead's matter.

use crate::{Error, EventKind, Name, Result, Signal, TaskId, Team, limits, text};

/// What the hooks said to a teammate that was about to go idle.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    /// It is to go on working, for this reason.
    Refuse(String),
    /// It is to leave the team.
    Stop(String),
}

impl Team<'_> {
    /// Counts a refusal to complete a task, and returns the error to give its owner.
    pub fn refuse_completion(&mut self, actor: &Name, id: TaskId, why: &str) -> Result<Error> {
        self.check_finish(actor, id)?;
        self.log(EventKind::Gate, Some(actor), why).task = Some(id);
        let counts = u32::from(!actor.is_person());
        let refusals = self
            .change_task(id, |task| task.refusals = task.refusals.saturating_add(counts))?
            .refusals;
        if refusals < limits::REFUSALS {
            let hint = "mend that and complete it again, or mark it as failed and say why";
            return Ok(Error::refused(format!("task {id} is not completed: {why}"), hint));
        }
        let why = format!("its gates refused it {refusals} times. The last time, {why}");
        self.mark_failed(actor, id, Some(&why))?;
        Ok(Error::refused(
            format!("task {id} has failed: {why}"),
            "leave it; the lead can retry it",
        ))
    }

    /// Whether a teammate that stops now is idle by its own choice, with nothing about to wake it.
    pub fn would_idle(&mut self, name: &Name) -> Result<bool> {
        let (roster, presence) = (self.roster()?, self.presence(name)?);
        let Some(member) = roster.find(name).filter(|_| !name.is_lead()) else { return Ok(false) };
        if presence.leaving.is_some() || self.desk()?.is_over_budget() {
            return Ok(false);
        }
        if !member.kind.is_model() {
            return Ok(self.board()?.task_of(name).is_none() && self.pick(name, true)?.is_none());
        }
        let for_team = presence.turn.as_ref().is_some_and(|turn| turn.by_team || !turn.by_person);
        Ok(for_team
            && presence.interrupt.is_none()
            && self.wait_of(name)?.is_none()
            && !self.is_due(name)?)
    }

    /// Ends a turn, unless its hooks say that it goes on.
    pub fn end_judged_turn(
        &mut self,
        name: &Name,
        verdict: &Verdict,
        last_words: &str,
    ) -> Result<()> {
        if !self.judge_idling(name, verdict)? {
            return self.signal(
                name,
                &Signal::TurnEnded { last_words: last_words.into(), background: false },
            );
        }
        // They may be its whole answer, and it will not say them again.
        let words = text::clip(last_words.trim(), limits::TEXT_BYTES);
        if words.is_empty() { Ok(()) } else { self.pass_on(name, &Name::lead(), &words, false) }
    }

    /// Returns whether the teammate has been sent back to work.
    pub fn judge_idling(&mut self, name: &Name, verdict: &Verdict) -> Result<bool> {
        let why = match verdict {
            Verdict::Refuse(why) if self.would_idle(name)? => why,
            Verdict::Refuse(_) => return Ok(false),
            Verdict::Pass => {
                self.presence_mut(name)?.refusals = 0;
                return Ok(false);
            }
            Verdict::Stop(why) => {
                self.log(EventKind::Gate, Some(name), why);
                self.dismiss(name, name)?;
                self.notify(&Name::lead(), format!("{name} is leaving: {why}"), false)?;
                return Ok(false);
            }
        };
        self.log(EventKind::Gate, Some(name), why);
        let presence = self.presence_mut(name)?;
        presence.refusals = presence.refusals.saturating_add(1);
        let refusals = presence.refusals;
        if refusals < limits::REFUSALS {
            self.notify(name, format!("You are not done: {why}"), true)?;
        } else if refusals == limits::REFUSALS {
            let why = text::tail(why, 4000);
            self.tell_lead(format!(
                "{name} is left idle after {refusals} refusals in a row. The last time, {why}"
            ))?;
        }
        Ok(refusals < limits::REFUSALS)
    }
}
