//! Changing how a member runs, which takes a restart of its agent.

use super::spawn::check_word;
use crate::{Error, EventKind, Leaving, Name, PermissionMode, Result, Team};

/// What the person may change about a running member. `None` leaves a setting alone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tuning {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    pub delegate: Option<bool>,
}

impl Team<'_> {
    /// Changes how a member runs. Its agent restarts with its conversation once its turn has ended.
    pub fn tune(&mut self, actor: &Name, name: &Name, tuning: &Tuning) -> Result<()> {
        self.require_person(actor, "change a member's settings")?;
        let kind = self.member(name)?.kind;
        if !kind.is_model() {
            return Err(Error::refused(
                format!("a {kind} member has no such settings"),
                "name a member that runs a model",
            ));
        }
        check_word("model", tuning.model.as_ref())?;
        check_word("effort", tuning.effort.as_ref())?;
        if let Some(delegate) = tuning.delegate {
            if !name.is_lead() {
                return Err(Error::refused(
                    "delegate mode is the lead's alone",
                    "use `paneteam set lead --delegate on`",
                ));
            }
            self.roster_mut()?.delegate = delegate;
            self.notify(name, crate::prose::delegate_mode(delegate).into(), false)?;
        }
        self.log(EventKind::Set, Some(name), "");
        if *tuning == (Tuning { delegate: tuning.delegate, ..Tuning::default() }) {
            return Ok(());
        }
        let member = self.member_mut(name)?;
        member.model = tuning.model.clone().or(member.model.take());
        member.effort = tuning.effort.clone().or(member.effort.take());
        match tuning.permission_mode {
            Some(PermissionMode::Plan) if !name.is_lead() => {
                (member.plans, member.needs_plan) = (true, true)
            }
            Some(mode) => (member.permission_mode, member.awaits_mode) = (Some(mode), false),
            None => {}
        }
        self.restart_at_rest(name, tuning.permission_mode.is_some())
    }

    /// The approval of its plan gives a member that was in plan mode the lead's last other mode.
    pub(super) fn grant_mode(&mut self, name: &Name) -> Result<()> {
        let granted = self.presence(&Name::lead())?.working_mode;
        let member = self.member_mut(name)?;
        if std::mem::take(&mut member.awaits_mode)
            && granted.is_some()
            && granted != member.permission_mode
        {
            member.permission_mode = granted;
            self.restart_at_rest(name, true)?;
        }
        Ok(())
    }

    fn restart_at_rest(&mut self, name: &Name, in_new_mode: bool) -> Result<()> {
        let presence = self.presence_mut(name)?;
        if in_new_mode {
            presence.mode = None;
        }
        if presence.pid.is_some() && presence.leaving.is_none() {
            presence.leaving = Some(Leaving::Restart { now: false, fresh: false });
            self.ring(name);
        }
        Ok(())
    }
}
