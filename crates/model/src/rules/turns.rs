//! Following an agent's turns, and what is owed when one ends.

use crate::{
    ApprovalKind, Interrupt, Leaving, Name, Outgoing, PermissionMode, Purpose, Result, Signal,
    State, Team, Turn, limits, text,
};

/// Last words no longer than this, from a turn that did nothing, only acknowledge the lead's mail.
const ACKNOWLEDGEMENT: usize = 120;
/// The same for a peer's mail, where even a short sentence may be a debate's conclusion.
const PEER_ACKNOWLEDGEMENT: usize = 10;

impl Team<'_> {
    /// Applies one fact that a member's agent reported.
    pub fn signal(&mut self, name: &Name, signal: &Signal) -> Result<()> {
        match signal {
            Signal::Ready => {
                let presence = self.presence_mut(name)?;
                presence.ready = true;
                if matches!(presence.state, State::Starting | State::Blocked) {
                    let state = if presence.turn.is_some() { State::Working } else { State::Idle };
                    self.set_state(name, state, None)?;
                }
            }
            Signal::Session(id) => {
                self.presence_mut(name)?.session = Some(id.clone());
                self.changes.durable = true;
            }
            Signal::Prompted => {
                self.begin_turn(name)?;
                let person = self.roster()?.mailbox(&Name::person());
                let presence = self.presence_mut(name)?;
                // What the person types is their answer to anything it asked them.
                presence.awaits.remove(&person);
                (presence.typing, presence.chatter) = (false, 0);
                let turn = presence.turn.get_or_insert_default();
                (turn.by_person, turn.out_of_work) = (true, false);
            }
            Signal::Working => {
                self.begin_turn(name)?;
                self.set_state(name, State::Working, None)?;
            }
            Signal::Acting => {
                self.begin_turn(name)?;
                if self.presence(name)?.state == State::Working {
                    // Progress lifts the flag of a stall.
                    self.set_state(name, State::Working, None)?;
                }
                let presence = self.presence_mut(name)?;
                (presence.chatter, presence.limits) = (0, 0);
                let turn = presence.turn.get_or_insert_default();
                (turn.has_news, turn.out_of_work) = (true, false);
            }
            Signal::Blocked(why) => {
                self.set_state(name, State::Blocked, Some(text::headline(why, 300)))?
            }
            Signal::TurnEnded { last_words, background } => {
                self.turn_ended(name, last_words, *background)?
            }
            Signal::Interrupted => {
                let for_mail = self.presence(name)?.interrupt == Some(Interrupt::ForMail);
                if self.end_turn(name)?.is_some() || self.presence(name)?.state == State::Blocked {
                    self.set_state(name, if for_mail { State::Idle } else { State::Paused }, None)?;
                }
            }
            Signal::Limited(why) => self.limited(name, why)?,
            Signal::Failed(why) => self.failed(name, why)?,
            Signal::Forgot => self.presence_mut(name)?.needs_brief = true,
            Signal::Used { session, total } => self.used(name, session, *total)?,
            Signal::Mode(mode) => {
                let presence = self.presence_mut(name)?;
                presence.mode = Some(*mode);
                if *mode != PermissionMode::Plan {
                    presence.working_mode = Some(*mode);
                }
            }
        }
        Ok(())
    }

    /// Cuts a member's turn short, if it has one.
    pub fn interrupt(&mut self, actor: &Name, name: &Name, why: Interrupt) -> Result<bool> {
        self.require_director(actor, "interrupt a member", "send it mail instead")?;
        let busy = self.presence(name)?.turn.is_some();
        if busy {
            self.presence_mut(name)?.interrupt = Some(why);
            self.ring(name);
        }
        Ok(busy)
    }

    pub(super) fn begin_turn(&mut self, name: &Name) -> Result<()> {
        let presence = self.presence_mut(name)?;
        if presence.turn.is_none() {
            (presence.turn, presence.retry_at) = (Some(Turn::default()), None);
            self.set_state(name, State::Working, None)?;
        }
        Ok(())
    }

    /// What every end of a turn has in common, however it came.
    pub(super) fn end_turn(&mut self, name: &Name) -> Result<Option<Turn>> {
        let presence = self.presence_mut(name)?;
        presence.interrupt = None;
        let turn = presence.turn.take();
        self.withdraw_dialogs(name)?;
        self.release_held(name)?;
        if self.board()?.task_of(name).is_none() {
            self.release_files(name, None)?;
        }
        Ok(turn)
    }

    /// What a resting member is waiting on, if anything.
    pub(super) fn wait_of(&mut self, name: &Name) -> Result<Option<String>> {
        let presence = self.presence(name)?;
        if let Some(approval) = self.desk()?.waiting().find(|approval| approval.member == *name) {
            let what = match approval.kind {
                ApprovalKind::Plan => "its plan",
                ApprovalKind::Spawn => "a new teammate",
                ApprovalKind::Command => "a command",
                ApprovalKind::Permission | ApprovalKind::Question => "a request",
            };
            return Ok(Some(format!("on approval of {what}")));
        }
        if !presence.awaits.is_empty() {
            return Ok(Some(format!("on {}", text::list(&presence.awaits))));
        }
        if let Some((path, hold)) =
            self.holds()?.0.iter().find(|(_, hold)| hold.waiters.contains(name))
        {
            return Ok(Some(format!(
                "on {}, which {} holds",
                text::printable(&path.to_string_lossy()),
                hold.holder
            )));
        }
        Ok(presence.background.then(|| "on a background job".into()))
    }

    /// The turn has nothing left to do or say, so it can end without another model request.
    pub fn may_end_turn(&mut self, name: &Name) -> Result<bool> {
        let presence = self.presence(name)?;
        let done = presence.turn.as_ref().is_some_and(|turn| turn.out_of_work && !turn.by_person);
        Ok(done
            && !name.is_lead()
            && presence.owes.is_empty()
            && self.board()?.task_of(name).is_none())
    }

    fn turn_ended(&mut self, name: &Name, words: &str, background: bool) -> Result<()> {
        self.presence_mut(name)?.background = background;
        let Some(turn) = self.end_turn(name)? else { return Ok(()) };
        self.set_state(name, State::Idle, None)?;
        let presence = self.presence_mut(name)?;
        presence.limits = 0;
        presence.with_person = turn.by_person && !turn.by_team;
        let presence = self.presence(name)?;
        if let Some(Leaving::Asked { by, told: true }) = &presence.leaving {
            // It read the request and did not decline.
            self.dismiss(name, by)?;
        }
        let words = text::clip(words.trim(), limits::TEXT_BYTES);
        let waits = self.wait_of(name)?.is_some();
        if presence.with_person || (waits && !background) {
            return Ok(());
        }
        let mut heard = self.pay_debts(name, &words)?;
        let is_news = !words.is_empty()
            && (turn.has_news
                || !turn.reported
                    && words.len()
                        > if turn.from_peer { PEER_ACKNOWLEDGEMENT } else { ACKNOWLEDGEMENT });
        heard |= self.answer_batch(name, (is_news || !turn.reported).then_some(&*words))?;
        if self.board()?.task_of(name).is_some() && !waits && !self.is_due(name)? {
            heard |= self.lapse(name, &words)?;
        }
        if heard || name.is_lead() || turn.reported && !is_news {
            return Ok(());
        }
        if is_news {
            self.pass_on(name, &Name::lead(), &words, false)
        } else {
            self.add_to_digest(format!("{name} is idle"))
        }
    }

    /// A turn ended with its task open: one reminder, and after that the lead hears of it.
    fn lapse(&mut self, name: &Name, words: &str) -> Result<bool> {
        let Some(id) = self.board()?.task_of(name) else { return Ok(false) };
        let presence = self.presence_mut(name)?;
        presence.lapses = presence.lapses.saturating_add(1);
        match presence.lapses {
            _ if presence.leaving.is_some() => return Ok(false),
            1 => self.notify(name, crate::prose::reminder_of_task(id), true)?,
            2 if !name.is_lead() => {
                self.pass_on(name, &Name::lead(), words, false)?;
                self.tell_lead(format!(
                    "{name} has stopped with task {id} open, even after a reminder. Message it, or release the task."
                ))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns a member's last words to everyone whose question it read and did not answer.
    pub(super) fn pay_debts(&mut self, name: &Name, words: &str) -> Result<bool> {
        let mut debts = std::mem::take(&mut self.presence_mut(name)?.owes);
        debts.sort_by(|a, b| (&a.to, b.message).cmp(&(&b.to, a.message)));
        debts.dedup_by(|a, b| a.to == b.to);
        for debt in &debts {
            if self.roster()?.is_model(&debt.to) {
                self.presence_mut(&debt.to)?.awaits.remove(name);
            }
            let mail =
                Outgoing { reply_to: Some(debt.message), ..Outgoing::new(or_silence(words)) };
            self.post(name, &debt.to, Purpose::LastWords, mail)?;
        }
        Ok(!debts.is_empty())
    }

    /// Counts a member's answer to its first prompt. The last of a batch wakes the asker.
    pub(super) fn answer_batch(&mut self, name: &Name, words: Option<&str>) -> Result<bool> {
        let desk = self.desk()?;
        let Some(at) = desk.batches.iter().position(|batch| batch.waiting.contains(name)) else {
            return Ok(false);
        };
        if self.presence(name)?.prompt_unread && words.is_some() {
            return Ok(false);
        }
        let (asker, is_last) = (&desk.batches[at].asker, desk.batches[at].waiting.len() == 1);
        let batches = &mut self.desk_mut()?.batches;
        batches[at].waiting.remove(name);
        batches.retain(|batch| !batch.waiting.is_empty());
        if let Some(words) = words {
            self.pass_on(name, asker, words, is_last)?;
        } else if is_last && asker.is_lead() && desk.unseen.is_some() && !self.is_due(asker)? {
            self.tell_lead("Everyone you spawned has answered.".into())?;
        }
        Ok(true)
    }

    /// Its prompt turned into tasks or a discussion, whose end wakes the lead instead.
    pub(super) fn dissolve_batch(&mut self, name: &Name) -> Result<()> {
        if self.desk()?.batches.iter().any(|batch| batch.waiting.contains(name)) {
            self.desk_mut()?.batches.retain(|batch| !batch.waiting.contains(name));
        }
        Ok(())
    }

    pub(super) fn pass_on(
        &mut self,
        name: &Name,
        to: &Name,
        words: &str,
        wake: bool,
    ) -> Result<()> {
        let message =
            self.post(name, to, Purpose::LastWords, Outgoing::new(or_silence(words)).waking(wake))?;
        if to.is_lead() && self.roster()?.is_model(to) {
            self.desk_mut()?.unseen = Some(message.id);
        }
        Ok(())
    }
}

fn or_silence(words: &str) -> &str {
    if words.is_empty() { "(It ended its turn without a word.)" } else { words }
}
