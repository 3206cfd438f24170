//! Mail across the bridge, and notices that a teammate of ours is idle.

use std::rc::Rc;

use paneteam_model::{
    Message, Name, Outgoing, Presence, Purpose, Result, State, Team, limits, text,
};

use super::{Crossing, Guest};
use crate::files::{Content, Letter, Roster, Said};

/// The sender of a letter from someone who is not on the roster. Anything can write to an inbox.
const STRANGER: &str = "unknown-sender";

impl Crossing {
    /// Moves each guest's letters into its mailbox in the mirror.
    pub(super) fn carry_mail_in(&mut self, roster: &Roster) -> Result<()> {
        let mirror = &self.mirror;
        let carry = |(name, guest): (&Name, &mut Guest)| {
            let letters = guest.seat.unread()?;
            if letters.is_empty() {
                return Ok(());
            }
            mirror.transact(|team| {
                letters.iter().try_for_each(|letter| accept(team, roster, name, guest, letter))
            })?;
            guest.seat.remove(&letters)
        };
        self.guests.iter_mut().map(carry).fold(Ok(()), Result::and)
    }

    /// Moves what our teammates sent to Claude Code's members into their inboxes.
    pub(super) fn carry_mail_out(&mut self, roster: &Roster) -> Result<()> {
        let carry = |(reader, inbox): (Name, &str)| {
            for message in self.waiting_for(&reader)?.iter().filter(|message| !ends_turn(message)) {
                let Some(guest) = self.speaker_of(message) else { continue };
                let text = match message.purpose {
                    Purpose::Notice => format!("[paneteam] {}", message.text),
                    _ => message.text.clone(),
                };
                guest
                    .seat
                    .send(inbox, Said::Text { text: &text, summary: message.summary.as_deref() })?;
                self.mirror.transact(|team| team.mark_read(&reader, &[message.letter()]))?;
            }
            Ok(())
        };
        let readers =
            roster.members.iter().filter_map(|member| Some((member.our_name()?, &*member.name)));
        readers
            .filter(|(name, _)| !self.guests.contains_key(name))
            .map(carry)
            .fold(Ok(()), Result::and)
    }

    /// Tells the lead once that a guest has come to rest, with the last words of its turn.
    pub(super) fn report_rest(&mut self, name: &Name, presence: &Presence) -> Result<()> {
        let mut words = self.waiting_for(&Name::lead())?;
        words.retain(|message| message.from == *name && ends_turn(message));
        let Some(guest) = self.guests.get_mut(name) else { return Ok(()) };
        if presence.state == State::Working {
            guest.rest_reported.get_or_insert(presence.since);
            return Ok(());
        }
        // The rest in which a guest arrives is no news.
        let is_new = presence.state == State::Idle
            && *guest.rest_reported.get_or_insert(presence.since) != presence.since;
        if is_new || !words.is_empty() {
            let result =
                words.iter().map(|message| &*message.text).collect::<Vec<_>>().join("\n\n");
            guest
                .seat
                .tell_lead(Said::IdleNotification { idle_reason: "available", result: &result })?;
            guest.rest_reported = Some(presence.since);
            let letters: Vec<_> = words.iter().map(|message| message.letter()).collect();
            self.mirror.transact(|team| team.mark_read(&Name::lead(), &letters))?;
        }
        Ok(())
    }

    fn waiting_for(&self, reader: &Name) -> Result<Vec<Rc<Message>>> {
        self.mirror.transact(|team| {
            let letters =
                if team.roster()?.is_own(reader) { Vec::new() } else { team.unread(reader)? };
            team.open_all(reader, &letters)
        })
    }

    /// Whose seat a message goes out from. A notice of ours goes from the guest that it is about.
    fn speaker_of(&self, message: &Message) -> Option<&Guest> {
        if !message.from.is_runtime() {
            return self.guests.get(&message.from);
        }
        let named = self.guests.iter().find(|(name, _)| message.text.contains(name.as_str()));
        named.or(self.guests.first_key_value()).map(|(_, guest)| guest)
    }
}

/// Last words for the lead, which travel in the notice that their speaker is idle.
fn ends_turn(message: &Message) -> bool {
    message.purpose == Purpose::LastWords && message.to.is_lead()
}

fn accept(
    team: &mut Team,
    roster: &Roster,
    name: &Name,
    guest: &mut Guest,
    letter: &Letter,
) -> Result<()> {
    let sender = roster.members.iter().find(|member| member.name == letter.from);
    let from = sender.and_then(|member| member.our_name()).map_or_else(|| STRANGER.parse(), Ok)?;
    match &letter.content {
        Content::Text { text, summary } if !text.trim().is_empty() => {
            let summary = summary.as_deref().map(|line| text::headline(line, limits::LINE_BYTES));
            let mail = Outgoing { summary, ..Outgoing::new(text::clip(text, limits::TEXT_BYTES)) };
            team.send(&from, name, &mail).map(drop)
        }
        Content::ShutdownRequest { request_id } if from.is_lead() => {
            guest.shutdown = Some(request_id.clone());
            team.request_stop(&from, name, false)
        }
        _ => Ok(()),
    }
}
