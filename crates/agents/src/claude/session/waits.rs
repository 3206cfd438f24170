//! What the session is waiting for, and what it does when that does not come.

use std::time::Duration;

use super::{Effect, Session, Status};

/// Something that should happen soon. [`Session::expire`] acts when it has not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wait {
    /// For the team's tools, in a session that has started.
    Tools,
    /// For the hook that explains a status report, or the report that overtakes it.
    Explanation,
    /// For the receipt of this delivery, with so many routes left.
    Receipt(u64, usize),
    Interruption,
}

impl Wait {
    pub fn patience(self) -> Duration {
        Duration::from_millis(match self {
            Self::Tools => 12_000,
            Self::Explanation => 250,
            Self::Receipt(_, 0) => 30_000,
            Self::Receipt(..) => 750,
            Self::Interruption => 3_000,
        })
    }
}

impl Session {
    /// The one thing that it waits for now.
    pub fn wait(&self) -> Option<Wait> {
        // A post waits in Claude Code's queue for as long as it is busy.
        let is_busy = self.turn.is_some()
            || self.blocked
            || (self.status == Some(Status::Working) && !self.background);
        match self.mail.progress() {
            _ if self.unexplained => Some(Wait::Explanation),
            _ if self.started && !self.has_tools && !self.blocked => Some(Wait::Tools),
            _ if self.turn.as_ref().is_some_and(|it| it.may_press_again) => {
                Some(Wait::Interruption)
            }
            Some((delivery, routes)) if !is_busy => Some(Wait::Receipt(delivery, routes)),
            _ => None,
        }
    }

    pub fn expire(&mut self, wait: Wait) {
        match wait {
            Wait::Tools => self.block(
                "Claude Code has not loaded the team's tools; /mcp in its pane says why".into(),
            ),
            Wait::Explanation => {
                self.unexplained = false;
                match self.status.clone() {
                    Some(Status::Blocked(why)) => self.block(why),
                    _ => self.end_turn(),
                }
            }
            Wait::Receipt(_, 0) => {
                self.mail.withdraw();
                self.effects.push(Effect::Undeliverable(
                    "Claude Code takes no mail; close any menu in its pane, or type something \
                     there, and check crossSessionInbound in its settings"
                        .into(),
                ));
            }
            Wait::Receipt(..) => {
                let sending = self.mail.next_route();
                self.send(sending);
            }
            Wait::Interruption => {
                self.turn.iter_mut().for_each(|turn| turn.may_press_again = false);
                self.press_escape();
            }
        }
    }
}
