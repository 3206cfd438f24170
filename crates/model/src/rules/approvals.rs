//! The approval queue: dialogs, plans, and what an agent may not do unasked. The first answer wins.

use crate::{
    Answer, Approval, ApprovalId, ApprovalKind, Error, EventKind, Name, Outgoing, Purpose, Result,
    State, Subject, Team, limits,
};

impl Team<'_> {
    /// Refuses what only the person may do.
    pub fn require_person(&self, actor: &Name, what: &str) -> Result<()> {
        if actor.is_person() {
            return Ok(());
        }
        Err(Error::refused(
            format!("only the person may {what}, and this is {actor}"),
            "ask the person to do it",
        ))
    }

    /// Refuses what only the lead or the person may do.
    pub(super) fn require_director(&self, actor: &Name, what: &str, hint: &str) -> Result<()> {
        if actor.directs() {
            return Ok(());
        }
        Err(Error::refused(format!("only the lead or the person may {what}"), hint))
    }

    pub fn queue_approval(
        &mut self,
        member: &Name,
        kind: ApprovalKind,
        text: String,
        subject: Option<Subject>,
    ) -> Result<ApprovalId> {
        self.log(EventKind::ApprovalAsked, Some(member), &format!("{kind}: {text}"));
        (self.unsettled, self.changes.durable) = (true, true);
        self.touched.insert(member.clone());
        let since = self.now;
        let desk = self.desk_mut()?;
        desk.last_approval += 1;
        let id = ApprovalId(desk.last_approval);
        desk.approvals.push(Approval {
            id,
            member: member.clone(),
            kind,
            text,
            since,
            subject,
            answer: None,
        });
        Ok(id)
    }

    /// Takes entries off the queue unanswered.
    pub fn withdraw_where(&mut self, gone: impl Fn(&Approval) -> bool) -> Result<()> {
        let desk = self.desk()?;
        for approval in desk.approvals.iter().filter(|approval| gone(approval)) {
            self.desk_mut()?.approvals.retain(|other| other.id != approval.id);
            self.log(EventKind::ApprovalClosed, Some(&approval.member), &approval.id.to_string());
            self.touched.insert(approval.member.clone());
            self.unsettled = true;
        }
        Ok(())
    }

    pub(super) fn withdraw_dialogs(&mut self, name: &Name) -> Result<()> {
        self.withdraw_where(|approval| {
            approval.member == *name
                && matches!(approval.kind, ApprovalKind::Permission | ApprovalKind::Question)
        })
    }

    /// Puts a teammate's plan to the lead and the person. It replaces any earlier one.
    pub fn submit_plan(&mut self, name: &Name, plan: &str) -> Result<ApprovalId> {
        limits::check("plan", plan, limits::PASSAGE_BYTES)?;
        if !self.member(name)?.plans {
            return Err(Error::refused("you need no approved plan", "go on with your work"));
        }
        if plan.trim().is_empty() {
            return Err(Error::usage(
                "the plan is empty",
                "say what you will change, and how you will check it",
            ));
        }
        self.member_mut(name)?.needs_plan = true;
        self.withdraw_where(|approval| {
            approval.member == *name && approval.kind == ApprovalKind::Plan
        })?;
        let id = self.queue_approval(name, ApprovalKind::Plan, plan.into(), None)?;
        let mail = Outgoing { summary: Some(format!("Plan {id}")), ..Outgoing::new(plan) };
        if self.roster()?.lead().is_some() {
            self.post(name, &Name::lead(), Purpose::Mail, mail.waking(false))?;
            self.tell_lead(format!(
                "{name} is read-only until you answer plan {id}, above, with ReviewPlan."
            ))?;
        }
        Ok(id)
    }

    /// Answers an entry of the queue. The lead may answer plans; the rest is the person's.
    pub fn answer(&mut self, actor: &Name, id: ApprovalId, answer: &Answer) -> Result<Approval> {
        let approval = self.desk()?.waiting().find(|approval| approval.id == id).cloned();
        if !(actor.is_lead()
            && approval.as_ref().is_none_or(|approval| approval.kind == ApprovalKind::Plan))
        {
            self.require_person(actor, "answer this")?;
        }
        let approval = approval.ok_or_else(|| {
            Error::not_found(
                format!("approval {id} is not waiting"),
                "it has been answered, withdrawn or replaced",
            )
        })?;
        limits::check("reason", answer.text.as_deref().unwrap_or_default(), limits::PASSAGE_BYTES)?;
        let asker = &approval.member;
        if matches!(approval.kind, ApprovalKind::Permission | ApprovalKind::Question) {
            let queue = &mut self.desk_mut()?.approvals;
            queue
                .iter_mut()
                .filter(|other| other.id == id)
                .for_each(|other| other.answer = Some(answer.clone()));
            self.ring(asker);
            return Ok(approval);
        }
        self.withdraw_where(|other| other.id == id)?;
        let reason = answer.text.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        match (&approval.subject, answer.approve) {
            (None, true) => {
                self.member_mut(asker)?.needs_plan = false;
                self.grant_mode(asker)?;
                self.notify(
                    asker,
                    format!("{actor} approved plan {id}{reason}\nYou may now make changes."),
                    true,
                )?;
            }
            (None, false) => {
                self.notify(
                    asker,
                    format!("{actor} rejected plan {id}{reason}\nRevise it and submit it again."),
                    true,
                )?;
            }
            (Some(Subject::Task(task)), true) => self.allow_commands(*task)?,
            (Some(Subject::Task(task)), false) => {
                let why = format!("the person refused its command{reason}");
                self.mark_failed(actor, *task, Some(&why))?;
                if !asker.is_lead() {
                    self.notify(asker, format!("Task {task} failed: {why}"), true)?;
                }
            }
            (Some(Subject::Member(name)), true) => {
                let member = self.member_mut(name)?;
                member.wanted = true;
                let kind = member.kind;
                self.await_host(name, kind)?;
            }
            (Some(Subject::Member(name)), false) => {
                self.depart(name, State::Stopped, Some("the person refused it".into()))?;
                self.notify(asker, format!("The person refused to spawn {name}{reason}"), true)?;
            }
        }
        Ok(approval)
    }
}
