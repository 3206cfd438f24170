//! Rate limits, errors and stalls: each is shown, and none loses a task or mail.

use jiff::SignedDuration;

use crate::{EventKind, Name, Result, State, Subject, Team, text};

const LONGEST_BACK_OFF: SignedDuration = SignedDuration::from_mins(15);

impl Team<'_> {
    pub(super) fn limited(&mut self, name: &Name, why: &str) -> Result<()> {
        if self.presence(name)?.state == State::Limited {
            return Ok(());
        }
        self.end_turn(name)?;
        let first_wait = SignedDuration::from_secs(self.settings()?.retry_seconds.min(3600) as i64);
        let doublings = self.presence(name)?.limits.min(10);
        let earliest =
            self.now + (first_wait * (1 << doublings)).min(LONGEST_BACK_OFF.max(first_wait));
        // Members that hit the limit together would hit it again if they came back together.
        let retry_at =
            self.desk()?.last_retry.map_or(earliest, |last| earliest.max(last + first_wait / 3));
        self.desk_mut()?.last_retry = Some(retry_at);
        let presence = self.presence_mut(name)?;
        (presence.limits, presence.retry_at) = (presence.limits.saturating_add(1), Some(retry_at));
        self.set_state(name, State::Limited, Some(text::headline(why, 300)))?;
        self.add_to_digest(format!("{name} hit a rate limit and is retried by itself"))
    }

    /// Ends a rate-limited member's wait.
    pub fn retry_after_limit(&mut self, name: &Name) -> Result<()> {
        let presence = self.presence_mut(name)?;
        if presence.retry_at.take().is_some() && presence.state == State::Limited {
            self.set_state(name, State::Idle, None)?;
            self.notify(
                name,
                "A rate limit cut your last turn short. Go on from where you were.".into(),
                true,
            )?;
        }
        Ok(())
    }

    pub(super) fn failed(&mut self, name: &Name, why: &str) -> Result<()> {
        if self.end_turn(name)?.is_none() && self.presence(name)?.state == State::Failed {
            return Ok(());
        }
        let why = text::clip(why, 4000);
        self.set_state(name, State::Failed, Some(text::headline(&why, 300)))?;
        if name.is_lead() {
            return self.tell_person(format!("The lead's turn ended in an error: {why}"));
        }
        let task = self
            .board()?
            .task_of(name)
            .map(|id| format!(" It keeps task {id}."))
            .unwrap_or_default();
        self.tell_lead_about(
            Subject::Member(name.clone()),
            format!("{name}'s turn ended in an error: {why}\nMail makes it try again.{task}"),
        )?;
        self.pay_debts(name, &format!("(Its turn ended in an error: {why})"))?;
        self.answer_batch(name, None).map(drop)
    }

    /// Flags a member that has been busy for very long with no sign of progress.
    pub fn stalled(&mut self, name: &Name) -> Result<()> {
        let presence = self.presence(name)?;
        let busy = presence.state == State::Working
            || (presence.background && self.board()?.task_of(name).is_some());
        if !busy {
            return Ok(());
        }
        let minutes = self.settings()?.stall_seconds.div_ceil(60);
        let detail = format!("no sign of progress for {minutes} min");
        self.log(EventKind::Stalled, Some(name), &detail);
        let notice =
            format!("{name} has shown {detail}. It may be stuck in a command: look, or stop it.");
        self.set_state(name, presence.state, Some(detail))?;
        if name.is_lead() { self.tell_person(notice) } else { self.tell_lead(notice) }
    }
}
