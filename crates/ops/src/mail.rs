//! Sending mail, and reading it for those whose host does not deliver.

use std::rc::Rc;
use std::time::Duration;

use paneteam_model::{Error, Message, Name, Outgoing, Result, State, Team};
use paneteam_store::Topic;

use crate::{Ops, timed_out};

/// Messages read under one hold of the lock.
const PAGE: usize = 500;

/// A message that is safely stored, and the state of its reader, if that is a member.
#[derive(Debug, Clone)]
pub struct Sent {
    pub message: Message,
    pub reader: Option<State>,
}

impl Ops {
    pub fn send(&self, to: &Name, mail: &Outgoing) -> Result<Sent> {
        self.apply(|team, from| {
            let message = team.send(from, to, mail)?;
            self.sent(team, message)
        })
    }

    pub fn broadcast(&self, mail: &Outgoing) -> Result<Vec<Sent>> {
        self.apply(|team, from| {
            team.broadcast(from, mail)?
                .into_iter()
                .map(|message| self.sent(team, message))
                .collect()
        })
    }

    fn sent(&self, team: &mut Team, message: Message) -> Result<Sent> {
        let reader = team
            .roster()?
            .find(&message.to)
            .map(|member| self.true_state(team, member))
            .transpose()?;
        Ok(Sent { message, reader })
    }

    /// Returns when every one of the messages has been received.
    pub fn wait_for_receipts(&self, sent: &[Sent], timeout: Option<Duration>) -> Result<()> {
        let all_taken = || {
            self.store.transact(|team| {
                for sent in sent {
                    if !team.is_received(&sent.message)? {
                        return Ok(None);
                    }
                }
                Ok(Some(()))
            })
        };
        self.store.wait_for(&Topic::Team, timeout, all_taken)?.ok_or_else(|| Error {
            hint: "the message is kept, and is still delivered when its reader can take it".into(),
            ..timed_out("the receipt")
        })
    }

    /// The caller's mailbox, unless its host delivers that mail.
    pub fn own_mailbox(&self) -> Result<Name> {
        self.apply(|team, reader| {
            let roster = team.roster()?;
            if roster.find(reader).is_some_and(|member| !member.kind.pulls()) {
                let hint = "end your turn; mail arrives by itself";
                return Err(Error::refused(
                    format!("{reader}'s mail is delivered by its host"),
                    hint,
                ));
            }
            Ok(roster.mailbox(reader))
        })
    }

    /// Passes all unread mail to `show`. A message is received only once `show` has succeeded.
    pub fn read_mail(
        &self,
        mailbox: &Name,
        mut show: impl FnMut(&[Rc<Message>]) -> Result<()>,
    ) -> Result<usize> {
        let _one_reader = self.store.layout.reader_life(mailbox).take_in_turn()?;
        let mut shown = 0;
        for letters in self.store.transact(|team| team.unread(mailbox))?.chunks(PAGE) {
            let messages = self.store.transact(|team| team.open_all(mailbox, letters))?;
            show(&messages)?;
            self.apply(|team, reader| team.mark_read(reader, letters))?;
            shown += messages.len();
        }
        Ok(shown)
    }
}
