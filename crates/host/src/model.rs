//! A member driven by a model: its adapter's reports go to the rules, and their orders go back.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use paneteam_agents::{Agent, Launch, Order, Report};
use paneteam_model::{
    Answer, ApprovalId, Delivery, Letter, Member, Name, Orders, Result, Signal, Team, Timestamp,
    Verdict, Wants, prose,
};
use paneteam_ops::Guard;
use paneteam_process::{Exit, TerminalEvent};
use paneteam_store::io_error;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use crate::host::{Host, Outcome, Wake, unable};
use crate::idling::Idling;

/// After a key, no task is dispatched here for this long.
const TYPING: Duration = Duration::from_secs(10);
/// After Enter, the agent has this long to report the prompt.
const SUBMITTING: Duration = Duration::from_millis(500);

/// An agent says nothing when it has saved its conversation, and may ask its model first. It is
/// given this long after it has acted on mail.
const SAVING: Duration = Duration::from_secs(1);

/// Something that the rules have yet to hear. It is kept until a transaction succeeds.
enum Fact {
    Signal(Signal),
    /// A turn ended with these words, and the hooks have spoken.
    Judged(Verdict, String),
    Received(Delivery),
    Saved(Vec<Letter>),
    Typing(bool),
    DialogClosed(ApprovalId),
    RetryDue,
    Stalled,
}

/// The times at which something becomes a fact, unless another event comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    Starting,
    Typing,
    Saving,
    Retry,
    Stall,
}

struct Session<'a> {
    host: &'a mut Host,
    orders: mpsc::UnboundedSender<Order>,
    facts: Vec<Fact>,
    timers: BTreeMap<Timer, Instant>,
    stall_after: Duration,
    outstanding: Option<(String, Delivery)>,
    /// Received mail that the agent has yet to act on.
    fresh: Vec<Letter>,
    /// Mail that it has acted on, oldest first, and when that can be taken as saved.
    unsaved: VecDeque<(Instant, Vec<Letter>)>,
    dialogs: BTreeMap<ApprovalId, oneshot::Sender<Answer>>,
    interrupting: bool,
    guard: Guard,
    idling: Option<Idling>,
}

pub async fn run(host: &mut Host, member: &Member, adapter: &dyn Agent) -> Result<Outcome> {
    let (launch, stall_after) = prepare(host, member)?;
    let (reports, mut reported) = mpsc::unbounded_channel();
    let running = tokio::select! {
        running = adapter.start(launch, reports) => running.map_err(unable)?,
        outcome = host.until_over() => return Ok(outcome),
    };
    host.launch(&running.program)?;
    let mut session = Session {
        host,
        orders: running.orders,
        facts: Vec::new(),
        timers: BTreeMap::from([(Timer::Starting, Instant::now() + adapter.about().start_time)]),
        stall_after,
        outstanding: None,
        fresh: Vec::new(),
        unsaved: VecDeque::new(),
        dialogs: BTreeMap::new(),
        interrupting: false,
        guard: Guard::default(),
        idling: None,
    };
    let outcome = session.follow(&mut reported).await;
    while let Ok(report) = reported.try_recv() {
        session.hear(report);
    }
    session.stop_idling();
    // An agent that leaves in good order saves first.
    if !matches!(outcome, Outcome::Exited(Exit::Signal(_) | Exit::Code(1..))) {
        session.host.last_read = std::mem::take(&mut session.fresh);
        session.facts.extend(session.unsaved.drain(..).map(|(_, letters)| Fact::Saved(letters)));
    }
    // A receipt that is lost here only repeats its mail.
    let _ = session.apply(|_, _| Ok(()));
    Ok(outcome)
}

fn prepare(host: &mut Host, member: &Member) -> Result<(Launch, Duration)> {
    let (brief, presence, settings) = host.apply(|team, name| {
        Ok((prose::brief(team, name)?, team.presence(name)?, team.settings()?))
    })?;
    let layout = &host.ops.store.layout;
    let dir = layout.member_dir(&member.name);
    std::fs::create_dir_all(&dir).map_err(io_error("create", &dir))?;
    let role = member.role.as_ref().and_then(|role| settings.role(role));
    let launch = Launch {
        team: layout.name.clone(),
        member: member.name.clone(),
        program: host.program(member),
        paneteam: std::env::current_exe().map_err(unable)?,
        dir,
        socket_stem: layout.socket_stem(&format!("member {}", member.name))?,
        readable: layout.long_texts(),
        brief,
        session: presence.session.clone(),
        model: member.model.clone(),
        effort: member.effort.clone(),
        permission_mode: presence.mode.or(member.permission_mode),
        tools: role.map(|role| role.tools.clone()).unwrap_or_default(),
    };
    Ok((launch, settings.stall_after()))
}

impl Session<'_> {
    async fn follow(&mut self, reported: &mut mpsc::UnboundedReceiver<Report>) -> Outcome {
        loop {
            // After a failure, such as a full disk, the facts are kept and the next look tries again.
            if let Ok(orders) = self.ask_orders(Wants::Waking) {
                if orders.leave {
                    return Outcome::Dismissed;
                }
                self.obey(orders);
            }
            if let Some(outcome) = self.wait(reported).await {
                return outcome;
            }
        }
    }

    /// Waits until the rules have something to hear, or may have something to say.
    async fn wait(&mut self, reported: &mut mpsc::UnboundedReceiver<Report>) -> Option<Outcome> {
        let known = self.facts.len();
        while self.facts.len() <= known {
            let timer = self.timers.iter().map(|(timer, at)| (*at, *timer)).min();
            tokio::select! {
                Some(report) = reported.recv() => {
                    self.hear(report);
                    while let Ok(report) = reported.try_recv() {
                        self.hear(report);
                    }
                    break;
                }
                wake = self.host.next() => match wake {
                    Wake::Over(outcome) => return Some(outcome),
                    Wake::Terminal(event) => self.notice(event),
                    Wake::Look => break,
                },
                (verdict, words) = Idling::verdict(&mut self.idling) => self.facts.push(Fact::Judged(verdict, words)),
                id = closed_dialog(&mut self.dialogs) => {
                    self.dialogs.remove(&id);
                    self.facts.push(Fact::DialogClosed(id));
                }
                () = tokio::time::sleep_until(timer.map_or_else(Instant::now, |(at, _)| at)), if timer.is_some() => {
                    timer.into_iter().for_each(|(_, timer)| self.expire(timer));
                }
            }
        }
        None
    }

    fn notice(&mut self, event: TerminalEvent) {
        match event {
            TerminalEvent::Status(report) => self.order(Order::Status(report)),
            TerminalEvent::Typed
                if self.timers.insert(Timer::Typing, Instant::now() + TYPING).is_none() =>
            {
                self.facts.push(Fact::Typing(true));
            }
            TerminalEvent::Submitted => {
                self.timers.entry(Timer::Typing).and_modify(|at| *at = Instant::now() + SUBMITTING);
            }
            _ => {}
        }
    }

    fn expire(&mut self, timer: Timer) {
        self.timers.remove(&timer);
        let fact = match timer {
            Timer::Starting => Fact::Signal(Signal::Blocked(
                "it has not started; its pane may show a dialog".into(),
            )),
            Timer::Typing => Fact::Typing(false),
            Timer::Retry => Fact::RetryDue,
            Timer::Stall => Fact::Stalled,
            Timer::Saving => {
                let (_, letters) = self.unsaved.pop_front().expect("the timer is for the oldest");
                self.timers.extend(self.unsaved.front().map(|(at, _)| (Timer::Saving, *at)));
                Fact::Saved(letters)
            }
        };
        self.facts.push(fact);
    }

    fn hear(&mut self, report: Report) {
        self.timers.insert(Timer::Stall, Instant::now() + self.stall_after);
        if Idling::is_overtaken_by(&report) {
            self.stop_idling();
        }
        if ends_a_step(&report) {
            self.await_saving();
        }
        match report {
            Report::Signal(Signal::TurnEnded { last_words, background: false }) => {
                self.turn_ended(last_words)
            }
            Report::Signal(signal) => {
                if matches!(signal, Signal::Ready | Signal::Blocked(_)) {
                    self.timers.remove(&Timer::Starting);
                }
                if signal == Signal::Prompted {
                    self.timers.remove(&Timer::Typing);
                }
                self.facts.push(Fact::Signal(signal));
            }
            Report::Received(id) => {
                if let Some((_, delivery)) = self.outstanding.take_if(|(ours, _)| *ours == id) {
                    self.fresh.extend(&delivery.letters);
                    self.facts.push(Fact::Received(delivery));
                }
            }
            Report::Withdrawn => self.outstanding = None,
            Report::Undeliverable(why) => {
                self.outstanding = None;
                self.facts.push(Fact::Signal(Signal::Blocked(why)));
            }
            Report::Guard(action, verdict) => {
                self.facts.push(Fact::Signal(Signal::Acting));
                let mut guard = std::mem::take(&mut self.guard);
                let refusal = self
                    .apply(|team, name| guard.judge(team, name, action))
                    .unwrap_or_else(|error| Some(error.message));
                self.guard = guard;
                if let Ok(orders) = self.ask_orders(Wants::Everything) {
                    self.obey(orders);
                }
                let _ = verdict.send(refusal.map_or(Ok(()), Err));
            }
            Report::Ask { kind, text, answer } => {
                // Without an entry in the queue, the dialog can still be answered in the pane.
                let queued = self.apply(|team, name| team.queue_approval(name, kind, text, None));
                self.dialogs.extend(queued.ok().map(|id| (id, answer)));
            }
            Report::MayEndTurn(verdict) => {
                let _ =
                    verdict.send(self.apply(|team, name| team.may_end_turn(name)).unwrap_or(false));
            }
            Report::Press(key) => self.host.terminal.press(key),
        }
    }

    fn await_saving(&mut self) {
        if !self.fresh.is_empty() {
            let saved_at = Instant::now() + SAVING;
            self.unsaved.push_back((saved_at, std::mem::take(&mut self.fresh)));
            self.timers.entry(Timer::Saving).or_insert(saved_at);
        }
    }

    /// The rules hear of the end of a turn once the hooks, if there are any, have spoken.
    fn turn_ended(&mut self, last_words: String) {
        let ops = self.host.ops.clone();
        match self.apply(|team, _| ops.idle_gates(team)) {
            Ok(Some(gates)) => self.idling = Some(Idling::start(gates, last_words)),
            _ => self.facts.push(Fact::Signal(Signal::TurnEnded { last_words, background: false })),
        }
    }

    /// Ends that turn with no verdict.
    fn stop_idling(&mut self) {
        if let Some(Idling { last_words, .. }) = self.idling.take() {
            self.facts.push(Fact::Signal(Signal::TurnEnded { last_words, background: false }));
        }
    }

    /// One transaction, which first tells the rules all that they have not heard.
    fn apply<T>(&mut self, rules: impl FnOnce(&mut Team, &Name) -> Result<T>) -> Result<T> {
        let (facts, guard) = (&self.facts, &mut self.guard);
        let value = self.host.apply(|team, name| {
            guard.report(team, name)?;
            for fact in facts {
                match fact {
                    Fact::Signal(signal) => team.signal(name, signal)?,
                    Fact::Judged(verdict, words) => team.end_judged_turn(name, verdict, words)?,
                    Fact::Received(delivery) => team.received(name, delivery)?,
                    Fact::Saved(letters) => team.saved(name, letters)?,
                    Fact::Typing(typing) => team.presence_mut(name)?.typing = *typing,
                    Fact::DialogClosed(id) => team.withdraw_where(|approval| approval.id == *id)?,
                    Fact::RetryDue => team.retry_after_limit(name)?,
                    Fact::Stalled => team.stalled(name)?,
                }
            }
            rules(team, name)
        })?;
        self.facts.clear();
        Ok(value)
    }

    fn ask_orders(&mut self, wants: Wants) -> Result<Orders> {
        let wants = if self.outstanding.is_some() { Wants::Nothing } else { wants };
        self.apply(|team, name| team.orders(name, wants))
    }

    fn obey(&mut self, orders: Orders) {
        if orders.interrupt && !self.interrupting {
            self.order(Order::Interrupt);
        }
        self.interrupting = orders.interrupt;
        if let Some(delivery) = orders.delivery {
            // If even its notice cannot be stored, completing the task brings the worktree up to date.
            delivery.task.iter().for_each(|id| drop(self.host.ops.begin_task(*id)));
            // Unique among this member's launches too, since an agent may drop a repeated text.
            let id = format!("{:x}", Timestamp::now().as_microsecond());
            let Delivery { from, summary, text, .. } = delivery.clone();
            self.order(Order::Deliver { id: id.clone(), from, summary, text });
            self.outstanding = Some((id, delivery));
        }
        for (id, answer) in orders.answers {
            if let Some(dialog) = self.dialogs.remove(&id) {
                let _ = dialog.send(answer);
            }
            self.facts.push(Fact::DialogClosed(id));
        }
        let wait = orders
            .retry_at
            .map(|at| Duration::try_from(at.duration_since(Timestamp::now())).unwrap_or_default());
        match wait {
            Some(wait) => self.timers.insert(Timer::Retry, Instant::now() + wait),
            None => self.timers.remove(&Timer::Retry),
        };
    }

    fn order(&self, order: Order) {
        // An adapter that has ended is followed by its agent's exit.
        let _ = self.orders.send(order);
    }
}

/// Whether a report shows that a request to the model is over.
fn ends_a_step(report: &Report) -> bool {
    use Signal::{Acting, Failed, Interrupted, Limited, TurnEnded};
    matches!(
        report,
        Report::Guard(..)
            | Report::MayEndTurn(_)
            | Report::Signal(Acting | TurnEnded { .. } | Interrupted | Limited(_) | Failed(_))
    )
}

/// Resolves when a dialog has been answered in the pane.
async fn closed_dialog(dialogs: &mut BTreeMap<ApprovalId, oneshot::Sender<Answer>>) -> ApprovalId {
    std::future::poll_fn(|context| {
        let closed = dialogs
            .iter_mut()
            .find_map(|(id, dialog)| dialog.poll_closed(context).is_ready().then_some(*id));
        closed.map_or(std::task::Poll::Pending, std::task::Poll::Ready)
    })
    .await
}
