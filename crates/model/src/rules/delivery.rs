//! What a host should do next, and what follows when its agent has read a delivery.

use jiff::Timestamp;

use crate::{
    Answer, ApprovalId, Debt, EventKind, Key, Leaving, Letter, Message, Name, Phase, Purpose,
    Result, State, TaskId, Team, limits, prose, text,
};

/// What a host can take right now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wants {
    /// A delivery is outstanding, or its member takes none.
    Nothing,
    /// Whatever is worth a turn.
    Waking,
    /// A model request is about to be made anyway, so quiet mail costs no turn.
    Everything,
}

/// What a host should do now.
#[derive(Debug, Default)]
pub struct Orders {
    /// End the agent and go.
    pub leave: bool,
    pub interrupt: bool,
    pub delivery: Option<Delivery>,
    /// Answers to the agent's dialogs.
    pub answers: Vec<(ApprovalId, Answer)>,
    /// When to call [`Team::retry_after_limit`].
    pub retry_at: Option<Timestamp>,
}

/// One hand-over to an agent. Its mail counts as unread until [`Team::received`].
#[derive(Debug, Clone, PartialEq)]
pub struct Delivery {
    pub from: Name,
    pub summary: String,
    pub text: String,
    pub letters: Vec<Letter>,
    pub task: Option<TaskId>,
    briefs: bool,
    asks_to_leave: bool,
    digest: Vec<String>,
}

impl Team<'_> {
    pub fn orders(&mut self, name: &Name, wants: Wants) -> Result<Orders> {
        self.settle()?;
        let presence = self.presence(name)?;
        let desk = self.desk()?;
        let leave = match presence.leaving {
            Some(Leaving::Now { .. }) => true,
            Some(Leaving::Restart { now, .. }) => {
                now || (presence.turn.is_none() && !presence.typing)
            }
            _ => false,
        };
        let leave = leave || self.roster()?.phase != Phase::Running;
        let open = presence.ready
            && !leave
            && presence.interrupt.is_none()
            && matches!(
                presence.state,
                State::Idle | State::Waiting | State::Working | State::Failed
            )
            && !desk.is_over_budget();
        let delivery =
            if open && wants != Wants::Nothing { self.compose(name, wants)? } else { None };
        let own = desk.approvals.iter().filter(|approval| approval.member == *name);
        Ok(Orders {
            leave,
            interrupt: presence.interrupt.is_some(),
            delivery,
            answers: own
                .filter_map(|approval| Some((approval.id, approval.answer.clone()?)))
                .collect(),
            retry_at: presence.retry_at,
        })
    }

    /// The member's task, if it has not been told about it.
    fn untold_task(&mut self, name: &Name) -> Result<Option<TaskId>> {
        let told = self.presence(name)?.told;
        Ok(self.board()?.task_of(name).filter(|id| told != Some(*id)))
    }

    /// Something waits for it that will start a turn.
    pub(super) fn is_due(&mut self, name: &Name) -> Result<bool> {
        Ok(self.untold_task(name)?.is_some()
            || matches!(self.presence(name)?.leaving, Some(Leaving::Asked { told: false, .. }))
            || self.unread(name)?.iter().any(|letter| letter.wake))
    }

    fn compose(&mut self, name: &Name, wants: Wants) -> Result<Option<Delivery>> {
        let presence = self.presence(name)?;
        // Held tasks may turn out to be its own, and belong in one turn with its prompt.
        let early = presence.prompt_unread && !self.board()?.held.is_empty();
        if early || (wants == Wants::Waking && !self.is_due(name)?) {
            return Ok(None);
        }
        let mut parts = Vec::new();
        if presence.needs_brief {
            parts.push(prose::reminder_of_team(self, name)?);
        }
        let unread = self.unread(name)?;
        let (mut letters, mut size, mut heading, mut prompted) = (Vec::new(), 0, None, false);
        for &letter in &unread {
            let Some(message) = self.open(name, letter)? else { continue };
            let part = prose::mail(&message, &self.source.path(&Key::LongText(message.id)));
            size += part.len();
            if size > limits::DELIVERY_BYTES && !letters.is_empty() {
                parts.push(prose::notice("More mail follows."));
                break;
            }
            if heading.is_none() || message.wake {
                heading = Some((message.from.clone(), summary(&message)));
            }
            prompted |= message.purpose == Purpose::Prompt;
            parts.push(part);
            letters.push(letter);
        }
        if let Some((_, summary)) = heading.as_mut().filter(|_| letters.len() > 1) {
            // An agent shows the person this one line for the whole batch.
            *summary = format!("{summary} (+{} more)", letters.len() - 1);
        }
        let task = self.untold_task(name)?;
        if let Some(id) = task {
            let task = self.task(id)?;
            heading.get_or_insert_with(|| {
                (Name::runtime(), format!("Task {id}: {}", text::headline(&task.subject, 80)))
            });
            parts.push(prose::assignment(self, &task)?);
        } else if prompted && !name.is_lead() {
            parts.extend(self.offer_ready_tasks(name)?);
        }
        let asks_to_leave = matches!(presence.leaving, Some(Leaving::Asked { told: false, .. }));
        if let Some(Leaving::Asked { by, told: false }) = &presence.leaving {
            heading = Some((by.clone(), "Request to shut down".into()));
            parts.push(prose::shutdown_request(by));
        }
        if parts.is_empty() {
            return Ok(None);
        }
        let digest = if name.is_lead() { self.desk()?.digest.clone() } else { Vec::new() };
        if !digest.is_empty() {
            parts.push(prose::notice(&format!("Meanwhile:\n{}", digest.join("\n"))));
        }
        let (from, summary) = heading.unwrap_or_else(|| (Name::runtime(), "Team briefing".into()));
        let (text, briefs) = (parts.join("\n"), presence.needs_brief);
        Ok(Some(Delivery {
            from,
            summary: prose::inert(&summary),
            text,
            letters,
            task,
            briefs,
            asks_to_leave,
            digest,
        }))
    }

    fn offer_ready_tasks(&mut self, name: &Name) -> Result<Option<String>> {
        const OFFERED: usize = 20;
        let mut tasks = Vec::new();
        for queue in self.board()?.ready.iter().filter(|queue| queue.owner.is_none()) {
            if self.suits(name, queue)? {
                for id in queue.tasks.iter().take(OFFERED - tasks.len()) {
                    tasks.push(self.task(id)?);
                }
            }
        }
        Ok((!tasks.is_empty()).then(|| prose::offer(&tasks)))
    }

    /// The delivery is in the agent's conversation, so a turn is running.
    pub fn received(&mut self, name: &Name, delivery: &Delivery) -> Result<()> {
        let starts_turn = self.presence(name)?.turn.is_none();
        self.begin_turn(name)?;
        let mut only_chatter = delivery.task.is_none();
        for &letter in &delivery.letters {
            if let Some(message) = self.open(name, letter)? {
                only_chatter &= self.note_read(name, &message)?;
            }
            self.presence_mut(name)?.unsaved.insert(letter.id);
            self.log(EventKind::Received, Some(name), "").message = Some(letter.id);
        }
        let current = self.board()?.task_of(name);
        let presence = self.presence_mut(name)?;
        presence.chatter =
            if only_chatter { presence.chatter.saturating_add(starts_turn.into()) } else { 0 };
        presence.needs_brief &= !delivery.briefs;
        let turn = presence.turn.get_or_insert_default();
        turn.out_of_work = false;
        if delivery.task.is_some() && delivery.task == current {
            (turn.by_team, presence.told) = (true, current);
        }
        if let Some(Leaving::Asked { told, .. }) = &mut presence.leaving {
            *told |= delivery.asks_to_leave;
        }
        if name.is_lead() {
            let desk = self.desk_mut()?;
            desk.digest.retain(|line| !delivery.digest.contains(line));
            desk.unseen.take_if(|id| delivery.letters.iter().any(|letter| letter.id >= *id));
        }
        Ok(())
    }

    /// The agent has had time to save these received messages, so they leave its mailbox.
    pub fn saved(&mut self, name: &Name, letters: &[Letter]) -> Result<()> {
        for &letter in letters {
            self.presence_mut(name)?.unsaved.remove(&letter.id);
            self.put::<Message>(Key::Message(name.clone(), letter), None);
        }
        Ok(())
    }

    /// Records what a message asks of its reader. Returns whether it may be mere chatter.
    fn note_read(&mut self, name: &Name, message: &Message) -> Result<bool> {
        let roster = self.roster()?;
        let from = &message.from;
        let steers = from.is_lead() && self.presence(from)?.chatter < limits::CHATTER;
        let presence = self.presence_mut(name)?;
        let is_prompt = message.purpose == Purpose::Prompt;
        presence.prompt_unread &= !is_prompt;
        if message.expect_reply {
            presence.owes.push(Debt { to: from.clone(), message: message.id });
        }
        let turn = presence.turn.get_or_insert_default();
        if message.wake {
            // Beside a lead agent, the person's mail is as good as typed. With none, it is the lead's.
            let as_typed = from.is_person() && !is_prompt && roster.lead().is_some();
            *(if as_typed { &mut turn.by_person } else { &mut turn.by_team }) = true;
            turn.has_news |=
                is_prompt || (message.purpose == Purpose::Mail && message.text.contains('?'));
            turn.from_peer |= !from.directs() && !from.is_runtime();
        }
        Ok(!message.wake || (roster.is_model(from) && !steers && !is_prompt))
    }
}

fn summary(message: &Message) -> String {
    text::headline(message.summary.as_ref().unwrap_or(&message.text), 100)
}
