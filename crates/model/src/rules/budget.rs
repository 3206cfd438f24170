//! Counting tokens, and pausing the team when its budget is spent.

use crate::{EventKind, Interrupt, Name, Result, State, Team, Usage};

impl Team<'_> {
    pub(super) fn used(&mut self, name: &Name, session: &str, total: Usage) -> Result<()> {
        let presence = self.presence_mut(name)?;
        let more = total.since(&presence.totals.insert(session.into(), total).unwrap_or_default());
        if more.tokens() == 0
            && more.cached_tokens == 0
            && more.cost_usd.is_none_or(|cost| cost == 0.0)
        {
            return Ok(());
        }
        presence.usage += more;
        let task = presence.spends_on;
        if let Some(id) = task.filter(|id| self.find_task(*id).is_ok_and(|task| task.is_some())) {
            self.change_task(id, |task| task.usage += more)?;
        }
        self.log(EventKind::Usage, Some(name), &format!("{} tokens", more.tokens())).task = task;
        let desk = self.desk_mut()?;
        let before = desk.usage.tokens();
        desk.usage += more;
        let (spent, Some(budget)) = (desk.usage.tokens(), desk.budget) else { return Ok(()) };
        let crossed = |line: u64| before < line && line <= spent;
        if crossed(budget / 5 * 4) {
            self.announce_budget(format!("The team has used {spent} of its {budget} tokens."))?;
        }
        if crossed(budget) {
            self.halt(spent, budget)
        } else if spent >= budget
            && self.presence(name)?.turn.as_ref().is_some_and(|turn| !turn.by_person)
        {
            // Its turn was just starting when the others were paused.
            self.pause(name)
        } else {
            Ok(())
        }
    }

    fn pause(&mut self, name: &Name) -> Result<()> {
        if self.interrupt(&Name::person(), name, Interrupt::Pause)? {
            self.desk_mut()?.halted.insert(name.clone());
        }
        Ok(())
    }

    fn announce_budget(&mut self, notice: String) -> Result<()> {
        self.log(EventKind::Budget, None, &notice);
        self.tell_person(notice)
    }

    fn halt(&mut self, spent: u64, budget: u64) -> Result<()> {
        for member in &self.roster()?.members {
            self.pause(&member.name)?;
        }
        self.announce_budget(format!(
            "The team is paused: it has used {spent} of its {budget} tokens. `paneteam cost --budget N` lets it go on."
        ))
    }

    /// Sets or removes the budget. A team that it had paused goes on.
    pub fn set_budget(&mut self, actor: &Name, budget: Option<u64>) -> Result<()> {
        self.require_person(actor, "change the budget")?;
        let desk = self.desk_mut()?;
        desk.budget = budget;
        let spent = desk.usage.tokens();
        (self.unsettled, self.changes.durable) = (true, true);
        if let Some(budget) = budget.filter(|budget| spent >= *budget) {
            return self.halt(spent, budget);
        }
        self.log(
            EventKind::Budget,
            Some(actor),
            &budget.map_or("no budget".into(), |budget| format!("budget {budget}")),
        );
        for name in std::mem::take(&mut self.desk_mut()?.halted) {
            if self.presence(&name)?.state == State::Paused {
                self.set_state(&name, State::Idle, None)?;
                self.notify(
                    &name,
                    "The team was paused by its budget. Go on from where you were.".into(),
                    true,
                )?;
            }
        }
        for member in &self.roster()?.members {
            self.ring(&member.name);
        }
        Ok(())
    }
}
