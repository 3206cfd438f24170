//! What can happen to a team. A step that the real world could not take is skipped; one that a rule refuses is not.

use proptest::option::weighted;
use proptest::sample::select;

use super::*;

/// Members are indexes into [`MEMBERS`], and one past its end is the person.
#[derive(Clone, Debug)]
pub enum Step {
    Member(usize, Deed),
    Order(usize, Order),
    Review { by_lead: bool, approve: bool },
    Launch,
    StopTeam,
    Resume,
}

/// What a member's host or agent does.
#[derive(Clone, Debug)]
pub enum Deed {
    LookForOrders,
    Receipt,
    ReadInbox,
    Report(Signal),
    EndTurn { words: &'static str, background: bool },
    Typing(bool),
    RetryAfterLimit,
    ClaimNext,
    Finish { succeeds: bool },
    Plan,
    Edit(&'static str),
    AnswerShutdown(bool),
    AgentCrashes,
    HostIsKilled,
}

/// What a member or the person asks of the team.
#[derive(Clone, Debug)]
pub enum Order {
    Send { to: usize, wake: bool, expect_reply: bool, interrupt: bool },
    Add { owner: Option<usize>, blocker: Option<u64>, flavour: u8, start: bool },
    Claim(u64),
    Complete(u64),
    Release(u64),
    Retry(u64),
    Delete(u64),
    Block(u64, u64),
    Assign(u64, Option<usize>),
    Spawn { member: usize, prompt: bool },
    Stop { member: usize, force: bool },
    Restart(usize),
}

pub const COOPERATION: [Deed; 8] = [
    Deed::LookForOrders,
    Deed::Receipt,
    Deed::ReadInbox,
    Deed::ClaimNext,
    Deed::Plan,
    Deed::Finish { succeeds: true },
    Deed::EndTurn { words: "", background: false },
    Deed::Typing(false),
];

pub fn any_step() -> impl Strategy<Value = Step> {
    let (member, actor, task, flag) =
        (|| 0..MEMBERS.len(), || 0..=MEMBERS.len(), || 1..8u64, any::<bool>);
    let signals = vec![
        Signal::Prompted,
        Signal::Prompted,
        Signal::Working,
        Signal::Acting,
        Signal::Blocked("a dialog".into()),
        Signal::Interrupted,
        Signal::Limited("429".into()),
        Signal::Failed("400".into()),
        Signal::Forgot,
    ];
    let deed = prop_oneof![
        8 => select(&COOPERATION[..]),
        6 => select(vec![Deed::LookForOrders, Deed::Receipt]),
        4 => select(signals).prop_map(Deed::Report),
        3 => (select(vec!["", "I found the cause."]), proptest::bool::weighted(0.2))
            .prop_map(|(words, background)| Deed::EndTurn { words, background }),
        3 => select(vec![
            Deed::Typing(true), Deed::RetryAfterLimit, Deed::Finish { succeeds: false }, Deed::Edit("/a"), Deed::Edit("/b"),
            Deed::AnswerShutdown(true), Deed::AnswerShutdown(false), Deed::AgentCrashes, Deed::HostIsKilled,
        ]),
    ];
    let order = prop_oneof![
        4 => (actor(), flag(), flag(), proptest::bool::weighted(0.1))
            .prop_map(|(to, wake, expect_reply, interrupt)| Order::Send { to, wake, expect_reply, interrupt }),
        5 => (weighted(0.3, member()), weighted(0.4, task()), 0..8u8, flag())
            .prop_map(|(owner, blocker, flavour, start)| Order::Add { owner, blocker, flavour, start }),
        1 => task().prop_map(Order::Claim),
        1 => task().prop_map(Order::Complete),
        1 => task().prop_map(Order::Release),
        1 => task().prop_map(Order::Retry),
        1 => task().prop_map(Order::Delete),
        1 => (task(), task()).prop_map(|(task, blocker)| Order::Block(task, blocker)),
        1 => (task(), weighted(0.7, member())).prop_map(|(task, owner)| Order::Assign(task, owner)),
        3 => (member(), flag()).prop_map(|(member, prompt)| Order::Spawn { member, prompt }),
        1 => (member(), flag()).prop_map(|(member, force)| Order::Stop { member, force }),
        1 => member().prop_map(Order::Restart),
    ];
    let director = prop_oneof![actor(), select(vec![0, MEMBERS.len()])];
    prop_oneof![
        50 => (member(), deed).prop_map(|(member, deed)| Step::Member(member, deed)),
        40 => (director, order).prop_map(|(actor, order)| Step::Order(actor, order)),
        3 => (flag(), flag()).prop_map(|(by_lead, approve)| Step::Review { by_lead, approve }),
        6 => Just(Step::Launch),
        1 => select(vec![Step::StopTeam, Step::Resume, Step::Resume]),
    ]
}

fn who(index: usize) -> Name {
    name(MEMBERS.get(index).unwrap_or(&PERSON))
}

fn drafted(owner: Option<usize>, blocker: Option<u64>, flavour: u8) -> TaskDraft {
    TaskDraft {
        owner: owner.map(who),
        blocked_by: blocker.iter().map(u64::to_string).collect(),
        role: (flavour == 0).then(|| "builder".into()),
        run: (flavour == 1).then(|| "make".into()),
        files: if flavour >= 6 { vec!["src".into()] } else { Vec::new() },
        ..draft("work")
    }
}

impl Machine {
    pub fn take(&mut self, step: &Step) {
        match step {
            Step::Member(member, deed) => {
                if let Some(member) = self.present(&who(*member)) {
                    self.perform(&member, deed);
                }
            }
            Step::Order(actor, order) => {
                let actor = who(*actor);
                if actor.is_person() || self.present(&actor).is_some() {
                    // A model acts only within a turn.
                    if self.world.run(|team| team.roster()).is_model(&actor) {
                        self.world.signal(actor.as_str(), Signal::Working);
                        self.world.rung.insert(actor.clone());
                    }
                    self.order(&actor, order);
                }
            }
            Step::Review { by_lead, approve } => {
                let by = if *by_lead { Name::lead() } else { Name::person() };
                if let Some(approval) = self.world.run(|team| team.desk()).waiting().next() {
                    let answer = Answer { approve: *approve, text: None };
                    let _ = self.world.attempt(|team| team.answer(&by, approval.id, &answer));
                }
            }
            Step::Launch => {
                // A new host looks for orders unasked.
                let starting = |name: &&str| self.world.state(name) == State::Starting;
                let starting: Vec<_> = MEMBERS.into_iter().filter(starting).map(name).collect();
                self.world.launch();
                self.world.rung.extend(starting);
            }
            Step::StopTeam => self.world.run(|team| team.stop_team()),
            Step::Resume => {
                self.in_flight.clear();
                self.world.run(|team| team.open_team(Mode::Headless, 1, None));
            }
        }
    }

    /// The member, if it has a process that could do anything.
    pub fn present(&mut self, name: &Name) -> Option<Member> {
        let member = self.world.run(|team| team.roster()).find(name)?.clone();
        let presence = self.world.presence(name.as_str());
        let runs = presence.mark.is_some() || member.kind == Kind::External;
        (runs && presence.ready && !presence.state.is_gone()).then_some(member)
    }

    fn perform(&mut self, member: &Member, deed: &Deed) {
        let (name, text) = (&member.name, member.name.as_str());
        let (is_model, pulls) = (member.kind.is_model(), member.kind.pulls());
        let in_turn = self.world.presence(text).turn.is_some();
        match deed {
            Deed::LookForOrders if !pulls => self.look_for_orders(member),
            Deed::Receipt => {
                if let Some(delivery) = self.in_flight.remove(name) {
                    self.world.run(|team| team.received(name, &delivery));
                    self.world.run(|team| team.saved(name, &delivery.letters));
                    self.read
                        .entry(name.clone())
                        .or_default()
                        .extend(delivery.letters.iter().map(|letter| letter.id));
                    self.world.rung.insert(name.clone());
                }
            }
            Deed::ReadInbox if pulls => {
                let letters = self.world.unread(name).unwrap();
                self.world.run(|team| team.mark_read(name, &letters));
                self.read
                    .entry(name.clone())
                    .or_default()
                    .extend(letters.iter().map(|letter| letter.id));
            }
            Deed::Report(signal) if is_model => self.world.signal(text, signal.clone()),
            Deed::EndTurn { words, background } if in_turn => {
                self.world.signal(
                    text,
                    Signal::TurnEnded { last_words: (*words).into(), background: *background },
                );
            }
            Deed::Typing(typing) if is_model => {
                self.world
                    .run(|team| team.presence_mut(name).map(|presence| presence.typing = *typing));
            }
            Deed::RetryAfterLimit => self.world.run(|team| team.retry_after_limit(name)),
            Deed::ClaimNext if pulls => drop(self.world.attempt(|team| team.claim(name, None))),
            Deed::Finish { succeeds } if in_turn || !is_model => match self.world.task_of(text) {
                Some(id) if *succeeds => self.order(name, &Order::Complete(id)),
                Some(id) => drop(self.world.run(|team| team.fail(name, TaskId(id), None))),
                None => {}
            },
            Deed::Plan if in_turn && member.needs_plan => {
                self.world.run(|team| team.submit_plan(name, "plan").map(drop))
            }
            Deed::Edit(file) if in_turn => {
                drop(self.world.run(|team| team.guard(name, &Action::Edit(vec![file.into()]))))
            }
            Deed::AnswerShutdown(yes) if in_turn => {
                drop(self.world.attempt(|team| team.answer_shutdown(name, *yes, None)))
            }
            Deed::AgentCrashes if is_model => {
                self.in_flight.remove(name);
                match self.world.run(|team| team.agent_crashed(name, "signal 11")) {
                    true => self.world.signal(text, Signal::Ready),
                    false => self.world.kill_host(text),
                }
            }
            Deed::HostIsKilled if !pulls => self.end_host(name),
            _ => {}
        }
        // A host looks for orders after each thing that its agent reports.
        if matches!(
            deed,
            Deed::Report(_) | Deed::EndTurn { .. } | Deed::Typing(_) | Deed::AgentCrashes
        ) {
            self.world.rung.insert(name.clone());
        }
    }

    pub fn wants(&self, member: &Member) -> Wants {
        if member.kind.is_model() && !self.in_flight.contains_key(&member.name) {
            Wants::Waking
        } else {
            Wants::Nothing
        }
    }

    fn look_for_orders(&mut self, member: &Member) {
        let (name, wants) = (&member.name, self.wants(member));
        let orders = self.world.run(|team| team.orders(name, wants));
        if orders.leave {
            self.end_host(name);
        } else if orders.interrupt {
            self.world.signal(name.as_str(), Signal::Interrupted);
        } else {
            self.world.rung.remove(name);
            self.in_flight.extend(orders.delivery.map(|delivery| (name.clone(), delivery)));
        }
    }

    fn end_host(&mut self, name: &Name) {
        self.in_flight.remove(name);
        self.world.kill_host(name.as_str());
    }

    fn order(&mut self, actor: &Name, order: &Order) {
        let (sent, completed) = (&mut self.sent, &mut self.completed);
        let outcome = self.world.attempt(|team| match *order {
            Order::Send { to, wake, expect_reply, interrupt } => {
                let mail = Outgoing { wake, expect_reply, interrupt, ..Outgoing::new("hello") };
                let message = team.send(actor, &who(to), &mail)?;
                sent.push((team.roster()?.mailbox(&message.to), message.id));
                Ok(())
            }
            Order::Add { owner, blocker, flavour, start } => {
                team.add_tasks(actor, &[drafted(owner, blocker, flavour)], start).map(drop)
            }
            Order::Claim(id) => team.claim(actor, Some(TaskId(id))).map(drop),
            Order::Complete(id) => {
                team.complete(actor, TaskId(id), Some("done"))?;
                assert_eq!(
                    completed.insert(TaskId(id), actor.clone()),
                    None,
                    "task {id} was completed twice"
                );
                team.take_next(actor).map(drop)
            }
            Order::Release(id) => team.release(actor, TaskId(id)).map(drop),
            Order::Retry(id) => team.retry(actor, TaskId(id)).map(drop),
            Order::Delete(id) => team.delete_task(actor, TaskId(id)).map(drop),
            Order::Block(id, blocker) => {
                let edit =
                    TaskEdit { add_blocked_by: vec![TaskId(blocker)], ..TaskEdit::default() };
                team.edit_task(actor, TaskId(id), &edit).map(drop)
            }
            Order::Assign(id, owner) => {
                let edit = TaskEdit { owner: Some(owner.map(who)), ..TaskEdit::default() };
                team.edit_task(actor, TaskId(id), &edit).map(drop)
            }
            Order::Spawn { member, prompt } => team.spawn(
                actor,
                &[MemberSpec {
                    prompt: prompt.then(|| "begin".into()),
                    ..spec_of(MEMBERS[member])
                }],
            ),
            Order::Stop { member, force } => team.request_stop(actor, &who(member), force),
            Order::Restart(member) => team.restart(actor, &who(member), false),
        });
        if let Err(error) = outcome {
            assert!(matches!(error.kind, ErrorKind::Refused | ErrorKind::NotFound), "{error:?}");
        }
    }
}
