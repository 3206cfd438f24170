//! Noticing that the board is finished, or that nobody will do anything more unless woken.

use crate::{EventKind, Member, Name, Phase, Result, State, Team, prose, text};

/// Where the team's work stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outlook {
    /// There are tasks, and all are completed.
    pub finished: bool,
    /// Nothing more will happen unless the person acts.
    pub quiet: bool,
    /// Why a quiet team has work left.
    pub stuck: Option<String>,
}

/// A notice names at most this many tasks for each reason.
const NAMED: usize = 5;

impl Team<'_> {
    pub fn outlook(&mut self) -> Result<Outlook> {
        self.settle()?;
        let board = self.board()?;
        let quiet = self.is_quiet()?;
        let stuck = if quiet { self.why_stuck()? } else { None };
        Ok(Outlook { finished: !board.is_open() && !board.completed.is_empty(), quiet, stuck })
    }

    pub(super) fn wake_lead_if_due(&mut self, someone_waits: bool) -> Result<()> {
        let has_lead = self.roster()?.lead().is_some();
        let is_open = self.board()?.is_open();
        if !is_open && !self.board()?.unreported.is_empty() {
            let unreported = std::mem::take(&mut self.board_mut()?.unreported);
            self.log(EventKind::Finished, None, "");
            self.desk_mut()?.stuck = None;
            self.changes.ring_lead = true;
            if has_lead {
                let notice = prose::results(self, &unreported)?;
                self.tell_lead(notice)?;
            }
            return Ok(());
        }
        let unseen = self.desk()?.unseen.is_some();
        if !(is_open || unseen || someone_waits) || !self.is_quiet()? {
            return Ok(());
        }
        let stuck = self.why_stuck()?;
        if let Some(why) =
            stuck.filter(|why| self.desk().is_ok_and(|desk| desk.stuck.as_ref() != Some(why)))
        {
            self.log(EventKind::Stuck, None, &why);
            if has_lead {
                self.tell_lead(format!("The team is stuck: {why}."))?;
            }
            self.desk_mut()?.stuck = Some(why);
        } else if unseen {
            self.desk_mut()?.unseen = None;
            self.tell_lead("Every teammate is idle. Their last words are above.".into())?;
        }
        Ok(())
    }

    fn is_quiet(&mut self) -> Result<bool> {
        let (roster, board) = (self.roster()?, self.board()?);
        if roster.phase != Phase::Running
            || !board.held.is_empty()
            || board.active.contains_key(&Name::person())
        {
            return Ok(false);
        }
        // Owners of tasks are the likeliest to be busy, and the first busy member decides.
        let owners = board.active.keys().filter_map(|name| roster.find(name));
        for member in owners.chain(&roster.members) {
            if !self.is_at_rest(member)? {
                return Ok(false);
            }
        }
        let desk = self.desk()?;
        Ok(!desk.is_over_budget() && desk.waiting().next().is_none())
    }

    fn is_at_rest(&mut self, member: &Member) -> Result<bool> {
        let name = &member.name;
        let presence = self.presence(name)?;
        if presence.state.is_gone() {
            return Ok(true);
        }
        let resting = presence.state.is_resting() || presence.state == State::Failed;
        if !resting || presence.leaving.is_some() || presence.ending.is_some() {
            return Ok(false);
        }
        if !member.kind.is_model() {
            return Ok(!member.kind.pulls() || self.pick(name, true)?.is_none());
        }
        let roster = self.roster()?;
        let has_task = self.board()?.task_of(name).is_some();
        let attended = presence.typing
            || has_task && (presence.with_person || presence.background)
            || presence.awaits.iter().any(|other| !roster.is_model(other));
        Ok((name.is_lead() || !attended) && !self.is_due(name)?)
    }

    fn why_stuck(&mut self) -> Result<Option<String>> {
        let (roster, board) = (self.roster()?, self.board()?);
        let mut reasons = Vec::new();
        if !board.failed.is_empty() {
            reasons.push(format!("task {} failed", text::list(board.failed.iter().take(NAMED))));
        }
        for member in roster.teammates() {
            let (name, presence) = (&member.name, self.presence(&member.name)?);
            match (presence.state, board.task_of(name)) {
                (State::Waiting, task) if task.is_some() || !presence.background => {
                    reasons.push(format!(
                        "{name} waits {}",
                        presence.detail.as_deref().unwrap_or_default()
                    ));
                }
                (state, Some(id)) => reasons.push(format!("{name} is {state} with task {id} open")),
                _ => {}
            }
        }
        for queue in board.ready.iter().take(NAMED) {
            let ids = text::list(queue.tasks.iter().take(NAMED));
            reasons.push(match (&queue.owner, &queue.role) {
                (Some(owner), _) if owner.is_person() => format!("task {ids} is for the person"),
                (Some(owner), _) if roster.find(owner).is_none() => {
                    format!("task {ids} is for {owner}, who is not in the team")
                }
                (Some(owner), _) => format!("task {ids} is for {owner}, who cannot take it"),
                (None, Some(role)) => {
                    format!("task {ids} needs a free teammate with the role {role}")
                }
                (None, None) => format!("task {ids} is ready, but no teammate can take it"),
            });
        }
        if reasons.is_empty() && board.is_open() {
            let mut open = board.in_progress();
            open.add_all(&board.pending);
            reasons.push(format!("task {} is not finished", text::list(open.iter().take(NAMED))));
        }
        Ok((!reasons.is_empty()).then(|| reasons.join("; ")))
    }
}
