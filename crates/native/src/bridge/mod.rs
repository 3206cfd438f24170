//! Our teammates in one of Claude Code's teams: their seats there, and what crosses each way.
//!
//! Each look compares both sides as they are, so a missed event or a failed write is made good by
//! the next. Whatever crosses is written on the far side before it is removed from the near one.

mod mail;
mod tasks;

use std::collections::BTreeMap;

use paneteam_model::{EventKind, Member, Name, Phase, Presence, Result, State, TaskId, Timestamp};
use paneteam_store::Store;

use crate::NativeTeam;
use crate::files::{Roster, Said, Seat};
use crate::follower::Follower;
use crate::mirror::{Standing, copy_members, standings};

/// Connects a running mirror to Claude Code's team, and stops the mirror when that team ends or our
/// last teammate has left. Dropping it takes our teammates out of that team.
pub struct Bridge(#[expect(dead_code, reason = "it works until dropped")] Follower);

impl Bridge {
    /// Starts carrying between `native` and `mirror`.
    pub fn start(native: NativeTeam, mirror: Store) -> Result<Self> {
        let (guests, agreed) = (BTreeMap::new(), mirror.transact(standings)?);
        let mut crossing =
            Crossing { native: native.clone(), mirror: mirror.clone(), guests, agreed };
        let mut trouble = None;
        Ok(Self(Follower::start(native, mirror, move |last| {
            let error = crossing.look(last).err();
            if let Some(error) = error.as_ref().filter(|_| error != trouble) {
                crossing.log(EventKind::Stuck, None, &error.message);
            }
            trouble = error;
        })))
    }
}

/// A teammate of ours that has a seat, and what Claude Code's team has been told about it.
struct Guest {
    seat: Seat,
    active: bool,
    /// When the last rest began that needs no notice, or has had one.
    rest_reported: Option<Timestamp>,
    /// The lead's request to shut down, until it is answered.
    shutdown: Option<String>,
}

struct Crossing {
    native: NativeTeam,
    mirror: Store,
    guests: BTreeMap<Name, Guest>,
    /// Each task's standing when it was last copied. A difference from this is our teammates' doing.
    agreed: BTreeMap<TaskId, Standing>,
}

impl Crossing {
    fn look(&mut self, last: bool) -> Result<()> {
        let Some(roster) = self.native.live_roster()? else {
            return self.mirror.transact(|team| team.stop_team());
        };
        // One damaged file must not hold up the rest, so each step is taken whatever came before.
        let mut steps = vec![self.carry_mail_in(&roster)];
        // Read before their work crosses, so that it always precedes word of their rest.
        let own = self.own_members(&roster)?;
        steps.extend([
            self.seat_newcomers(&own),
            self.carry_tasks(&own),
            self.carry_mail_out(&roster),
        ]);
        for (member, presence) in &own {
            steps.push(self.report_state(&member.name, presence));
            if last || presence.state.is_gone() {
                steps.push(self.unseat(&member.name));
            }
        }
        if self.guests.is_empty() && own.iter().all(|(_, presence)| presence.state.is_gone()) {
            steps.push(self.mirror.transact(|team| team.stop_team()));
        }
        steps.into_iter().collect()
    }

    fn log(&self, event: EventKind, member: Option<&Name>, text: &str) {
        let _ = self.mirror.transact(|team| Ok(team.log(event, member, text).time));
    }

    /// Copies the roster, stops any guest that the lead has taken off it, and lists our own members.
    fn own_members(&self, roster: &Roster) -> Result<Vec<(Member, Presence)>> {
        self.mirror.transact(|team| {
            copy_members(team, roster)?;
            let ours = team.roster()?;
            let mut own = Vec::new();
            for member in ours.members.iter().filter(|member| ours.is_own(&member.name)) {
                let (name, presence) = (&member.name, team.presence(&member.name)?);
                let removed = self.guests.contains_key(name) && roster.member(name).is_none();
                if removed && presence.leaving.is_none() && ours.phase == Phase::Running {
                    team.request_stop(&Name::lead(), name, true)?;
                }
                own.push((member.clone(), (*presence).clone()));
            }
            Ok(own)
        })
    }

    fn seat_newcomers(&mut self, own: &[(Member, Presence)]) -> Result<()> {
        for (Member { name, colour, agent, cwd, .. }, presence) in own {
            let has_started = presence.state != State::Starting && !presence.state.is_gone();
            if has_started && !self.guests.contains_key(name) {
                let seat = self.native.take_seat(name, colour, agent, cwd).inspect_err(|_| {
                    let _ =
                        self.mirror.transact(|team| team.request_stop(&Name::lead(), name, true));
                })?;
                let guest = Guest { seat, active: false, rest_reported: None, shutdown: None };
                self.guests.insert(name.clone(), guest);
                self.log(EventKind::Set, Some(name), "is on Claude Code's roster");
            }
        }
        Ok(())
    }

    fn report_state(&mut self, name: &Name, presence: &Presence) -> Result<()> {
        let Some(guest) = self.guests.get_mut(name) else { return Ok(()) };
        let active = matches!(presence.state, State::Working | State::Blocked) && presence.ready;
        if active != guest.active {
            guest.seat.set_active(active)?;
            guest.active = active;
        }
        if let Some((request_id, reason)) = guest.shutdown.as_ref().zip(presence.declined.as_ref())
        {
            guest.seat.tell_lead(Said::ShutdownRejected { request_id, reason })?;
            guest.shutdown = None;
        }
        self.report_rest(name, presence)
    }

    /// Hands back a guest's open tasks, answers the request that it leave, and gives up its seat.
    fn unseat(&mut self, name: &Name) -> Result<()> {
        if let Some(guest) = self.guests.get_mut(name) {
            tasks::hand_back(&self.native, &guest.seat, name)?;
            if let Some(request_id) = &guest.shutdown {
                guest.seat.tell_lead(Said::ShutdownApproved { request_id })?;
                guest.shutdown = None;
            }
            guest.seat.leave()?;
            self.guests.remove(name);
        }
        Ok(())
    }
}
