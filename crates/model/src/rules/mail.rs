//! Sending mail, and paneteam's own notices.

use crate::{
    Error, EventKind, Interrupt, Key, Kind, Letter, Message, Name, Outgoing, Purpose, Result,
    State, Subject, Team, limits, text,
};

const DECISION: &str = "[DECISION]";
const DECISIONS_KEPT: usize = 200;
const DIGEST_LINES: usize = 20;

fn is_decision(mail: &Outgoing) -> bool {
    mail.text
        .trim_start()
        .get(..DECISION.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(DECISION))
}

impl Team<'_> {
    /// Sends to one reader. A decision also goes to everyone else, and wakes nobody.
    pub fn send(&mut self, from: &Name, to: &Name, mail: &Outgoing) -> Result<Message> {
        if !to.directs() {
            self.roster()?.member(to)?;
        }
        if is_decision(mail) {
            let sent =
                self.send_all(from, mail, Some(to))?.into_iter().find(|message| message.to == *to);
            return sent.map_or_else(|| self.send_one(from, to, mail.clone().waking(false)), Ok);
        }
        self.send_one(from, to, mail.clone())
    }

    /// Sends to every member but the sender and those that were stopped.
    pub fn broadcast(&mut self, from: &Name, mail: &Outgoing) -> Result<Vec<Message>> {
        self.send_all(from, mail, None)
    }

    /// If the mail has an `addressee`, no other reader is interrupted for it.
    fn send_all(
        &mut self,
        from: &Name,
        mail: &Outgoing,
        addressee: Option<&Name>,
    ) -> Result<Vec<Message>> {
        check(mail)?;
        let decision = is_decision(mail);
        if decision {
            let words = text::clip(mail.text.trim()[DECISION.len()..].trim(), 2000);
            // Indented, its own lines cannot pass for another's decision, or for a part of the brief.
            let line = format!("{from}: {}", words.replace('\n', "\n  "));
            let decisions = &mut self.decisions_mut()?.0;
            decisions.push(line);
            decisions.drain(..decisions.len().saturating_sub(DECISIONS_KEPT));
            self.changes.durable = true;
        }
        let roster = self.roster()?;
        let readers = roster.members.iter().filter(|member| member.wanted && member.name != *from);
        readers
            .map(|reader| {
                let interrupt = mail.interrupt && addressee.is_none_or(|to| *to == reader.name);
                let wake = mail.wake && !decision;
                self.send_one(from, &reader.name, Outgoing { interrupt, wake, ..mail.clone() })
            })
            .collect()
    }

    fn send_one(&mut self, from: &Name, to: &Name, mut mail: Outgoing) -> Result<Message> {
        check(&mail)?;
        if from.is_person() {
            self.require_own_member(to)?;
        }
        let roster = self.roster()?;
        let (by_model, to_model) = (roster.is_model(from), roster.is_model(to));
        if by_model && to_model && mail.wake && self.is_chatter(from, to)? {
            (mail.wake, mail.expect_reply) = (false, false);
        }
        if mail.interrupt {
            // Nothing else would start the turn again.
            mail.wake |= self.interrupt(from, to, Interrupt::ForMail)?;
        }
        // One that the budget paused must stay so, to be told to go on when the budget is raised.
        if from.is_person()
            && to_model
            && mail.wake
            && self.presence(to)?.state == State::Paused
            && !self.desk()?.halted.contains(to)
        {
            self.set_state(to, State::Idle, None)?;
        }
        // A person who leads is asked as the lead.
        let replier = roster.mailbox(from);
        if to_model && self.presence(to)?.awaits.contains(&replier) {
            // An answer that woke nobody would leave its reader waiting for ever. A model's
            // decision need not count as one, since its last words will.
            mail.wake |= !(by_model && is_decision(&mail));
            if mail.wake {
                self.presence_mut(to)?.awaits.remove(&replier);
            }
        }
        if by_model {
            self.note_sent(from, to, &mail)?;
        }
        self.post(from, to, Purpose::Mail, mail)
    }

    fn note_sent(&mut self, from: &Name, to: &Name, mail: &Outgoing) -> Result<()> {
        let roster = self.roster()?;
        let is_shell = roster.find(to).is_some_and(|reader| reader.kind == Kind::Shell);
        let can_reply = !is_shell && !self.presence(to)?.state.is_gone();
        let presence = self.presence_mut(from)?;
        presence.owes.retain(|debt| debt.to != *to || !mail.wake);
        if mail.expect_reply && mail.wake && can_reply && from != to {
            presence.awaits.insert(roster.mailbox(to));
        }
        if let Some(turn) = presence.turn.as_mut().filter(|_| to.directs() && mail.wake) {
            (turn.reported, turn.has_news) = (true, false);
        }
        if !from.is_lead() && !to.directs() {
            let summary = text::headline(mail.summary.as_ref().unwrap_or(&mail.text), 100);
            self.add_to_digest(format!("{from} to {to}: {summary}"))?;
            if mail.wake {
                // They are conferring, so the answer comes when they have gone quiet.
                self.dissolve_batch(from)?;
            }
        }
        Ok(())
    }

    /// Two agents that do nothing but answer each other are stopped, and someone above them told.
    fn is_chatter(&mut self, from: &Name, to: &Name) -> Result<bool> {
        let turns = self.presence(from)?.chatter;
        if turns < limits::CHATTER || self.presence(to)?.chatter < limits::CHATTER {
            return Ok(false);
        }
        if turns < u32::MAX {
            self.presence_mut(from)?.chatter = u32::MAX;
            let notice = format!(
                "{from} and {to} keep answering each other and do no other work, so their mail is being held. \
                 A message to {to} lets it go on."
            );
            if from.is_lead() || to.is_lead() {
                self.tell_person(notice)
            } else {
                self.tell_lead(notice)
            }?;
        }
        Ok(true)
    }

    pub(super) fn post(
        &mut self,
        from: &Name,
        to: &Name,
        purpose: Purpose,
        mail: Outgoing,
    ) -> Result<Message> {
        let roster = self.roster()?;
        let id = self.next_message_id(&roster.mailbox(to), mail.wake)?;
        let Outgoing { text, summary, wake, expect_reply, reply_to, about, interrupt: _ } = mail;
        let (from, to, timestamp) = (from.clone(), to.clone(), self.now);
        let message = Message {
            id,
            from,
            to,
            text,
            summary,
            timestamp,
            purpose,
            wake,
            expect_reply,
            reply_to,
            about,
        };
        if message.text.len() > limits::INLINE_BYTES && roster.is_model(&message.to) {
            self.changes.writes.push((Key::LongText(id), Some(message.text.clone())));
        }
        let event = self.log(
            EventKind::Sent,
            Some(&message.from),
            message.summary.as_ref().unwrap_or(&message.text),
        );
        (event.message, event.to) = (Some(id), Some(message.to.clone()));
        self.put(
            Key::Message(roster.mailbox(&message.to), message.letter()),
            Some(message.clone()),
        );
        self.changes.durable = true;
        Ok(message)
    }

    /// Takes messages out of a mailbox: this is their receipt.
    pub fn mark_read(&mut self, reader: &Name, letters: &[Letter]) -> Result<()> {
        let mailbox = self.roster()?.mailbox(reader);
        for &letter in letters {
            self.put::<Message>(Key::Message(mailbox.clone(), letter), None);
            self.log(EventKind::Received, Some(reader), "").message = Some(letter.id);
        }
        Ok(())
    }

    /// Sends a notice from paneteam itself.
    pub fn notify(&mut self, to: &Name, text: String, wake: bool) -> Result<()> {
        self.post(&Name::runtime(), to, Purpose::Notice, Outgoing::new(text).waking(wake)).map(drop)
    }

    /// Wakes the lead with a notice. With no lead agent it is the person's mail.
    pub fn tell_lead(&mut self, text: String) -> Result<()> {
        self.notify(&Name::lead(), text, true)
    }

    /// [`Self::tell_lead`], for trouble that also shows in the state of a task or a member.
    pub(super) fn tell_lead_about(&mut self, subject: Subject, text: String) -> Result<()> {
        let mail = Outgoing { about: Some(subject), ..Outgoing::new(text) };
        self.post(&Name::runtime(), &Name::lead(), Purpose::Notice, mail).map(drop)
    }

    pub(crate) fn tell_person(&mut self, text: String) -> Result<()> {
        self.notify(&Name::person(), text, true)
    }

    /// Adds a line that rides along with the lead agent's next wake-up, and causes none.
    pub(super) fn add_to_digest(&mut self, line: String) -> Result<()> {
        if self.roster()?.is_model(&Name::lead()) {
            let digest = &mut self.desk_mut()?.digest;
            digest.retain(|old| *old != line);
            digest.push(line);
            digest.drain(..digest.len().saturating_sub(DIGEST_LINES));
        }
        Ok(())
    }
}

fn check(mail: &Outgoing) -> Result<()> {
    if mail.text.trim().is_empty() {
        return Err(Error::usage("the message is empty", "give some text to send"));
    }
    limits::check("summary", mail.summary.as_deref().unwrap_or_default(), limits::LINE_BYTES)?;
    limits::check("message", &mail.text, limits::TEXT_BYTES)
}
