//! Connects a [`Session`] to its hooks, its courier, its host and the clock.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::event::{Hook, Status};
use super::launch::Prepared;
use super::mail::{self, Mail, Sending};
use super::session::{Act, Session, Wait};
use super::usage::Meter;
use super::{COURIER, TOOLS_PATIENCE, WAKER, courier, personal, tools};
use crate::effect::{Effect, Outlet};
use crate::guard::Guard;
use crate::link::{Call, Caller, HookOutput, Link};
use crate::{Launch, Order, Report, Reports};

/// How long Claude Code takes to put a reply into its transcript.
const LAG: Duration = Duration::from_millis(200);

/// A helper process that waits for a delivery, or a delivery that waits for the helper.
#[derive(Default)]
struct Route {
    helper: Option<Caller>,
    delivery: Option<HookOutput>,
}

impl Route {
    fn meet(&mut self) {
        if let Some(helper) = self.helper.take_if(|_| self.delivery.is_some()) {
            self.delivery = self.delivery.take().and_then(|output| helper.send(output).err());
        }
    }
}

pub(super) struct Driver {
    session: Session,
    outlet: Outlet,
    reports: Reports,
    guard: Guard,
    plans: PathBuf,
    meter: Meter,
    meter_due: Option<Instant>,
    last_news: Instant,
    courier: Route,
    waker: Route,
    /// The hooks that wait on each dialog.
    dialogs: HashMap<String, Caller>,
    /// The hooks that wait to hear from the host whether the turn may end.
    offers: JoinSet<(Caller, bool)>,
    /// A prompt given at launch would start a turn before the member is ready, so it waits until then.
    early_due: Option<Instant>,
    early: Vec<Call>,
    wait: Option<(Wait, Instant)>,
}

impl Driver {
    pub fn new(launch: &Launch, prepared: &Prepared, reports: Reports) -> Self {
        let mail = Mail::new(uuid::Uuid::new_v4().as_fields().1);
        Self {
            session: Session::new(!prepared.has_stop_hook, mail),
            outlet: Outlet::new(reports.clone()),
            guard: Guard { limits: tools::left_to_guard(&launch.tools), reports: reports.clone() },
            reports,
            plans: personal::config_dir(&prepared.program).join("plans"),
            meter: Meter::new(jiff::Timestamp::now()),
            meter_due: None,
            last_news: Instant::now(),
            courier: Route::default(),
            waker: Route::default(),
            dialogs: HashMap::new(),
            offers: JoinSet::new(),
            early: Vec::new(),
            early_due: Some(Instant::now() + TOOLS_PATIENCE),
            wait: None,
        }
    }

    pub async fn run(mut self, mut link: Link, mut orders: mpsc::UnboundedReceiver<Order>) {
        loop {
            self.carry_out(None);
            let wait = self.session.wait();
            if wait != self.wait.map(|(wait, _)| wait) {
                self.wait = wait.map(|wait| (wait, Instant::now() + wait.patience()));
            }
            tokio::select! {
                // News comes before any timer that it would have stopped.
                biased;
                order = orders.recv() => match order {
                    Some(order) => self.obey(order),
                    None => return self.read_meter(),
                },
                Some(call) = link.next() => self.called(call),
                (dialog, answer) = self.outlet.answered() => self.session.answer(&dialog, &answer),
                Some(Ok((caller, may_end))) = self.offers.join_next() => {
                    let output = if may_end { self.session.end_early() } else { Default::default() };
                    let _ = caller.send(output);
                }
                () = until(self.early_due) => {
                    self.early_due = None;
                    std::mem::take(&mut self.early).into_iter().for_each(|call| self.hooked(call));
                }
                () = until(self.wait.map(|(_, due)| due)) => {
                    self.wait.take().into_iter().for_each(|(wait, _)| self.session.expire(wait));
                }
                () = until(self.meter_due) => {
                    self.read_meter();
                    // Under load the transcript lags further, so look once more.
                    let is_recent = self.last_news.elapsed() < LAG * 5;
                    self.meter_due = is_recent.then(|| Instant::now() + LAG * 10);
                }
            }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Deliver { id, from, summary, text } => {
                self.session.deliver(id, from, summary, text);
            }
            Order::Interrupt => self.session.interrupt(),
            Order::Status(report) => {
                Status::parse(&report).into_iter().for_each(|status| self.session.status(status));
                self.expect_usage();
            }
        }
    }

    fn called(&mut self, call: Call) {
        match call.role.as_str() {
            COURIER => {
                self.courier.helper = Some(call.caller);
                self.session.courier(call.input != courier::NO_INBOX);
                self.early_due = self.early_due.map(|_| Instant::now());
            }
            // This lets the one before it go.
            WAKER => self.waker.helper = Some(call.caller),
            _ if self.early_due.is_some() && is_typed_prompt(&call) => self.early.push(call),
            _ => self.hooked(call),
        }
    }

    /// Input that cannot be read gets no answer, which the guard's hook takes as a refusal.
    fn hooked(&mut self, call: Call) {
        let Ok(hook) = serde_json::from_slice::<Hook>(&call.input) else { return };
        if let Some(transcript) = hook.transcript_path.as_ref().filter(|_| hook.agent_id.is_none())
        {
            self.meter.follow(transcript);
        }
        self.expect_usage();
        self.session.hook(&hook);
        if let Some(caller) = self.carry_out(Some((&hook, call.caller))) {
            let _ = caller.send(HookOutput::default());
        }
    }

    /// Does what the session asks. Returns the caller of the hook in hand if that is unanswered.
    fn carry_out(&mut self, mut in_hand: Option<(&Hook, Caller)>) -> Option<Caller> {
        for effect in self.session.take_effects() {
            if matches!(effect, Effect::Received(_) | Effect::Undeliverable(_) | Effect::Withdrawn)
            {
                (self.courier.delivery, self.waker.delivery) = (None, None);
            }
            // One at a time, so that our own reports keep their place among the outlet's.
            for act in self.outlet.apply([effect]) {
                self.act(act, &mut in_hand);
            }
        }
        self.courier.meet();
        self.waker.meet();
        in_hand.map(|(_, caller)| caller)
    }

    fn act(&mut self, act: Act, in_hand: &mut Option<(&Hook, Caller)>) -> Option<()> {
        match act {
            Act::Reply(output) => in_hand.take()?.1.send(output).ok()?,
            Act::Guard => in_hand.take().map(|(hook, caller)| self.guard(hook, caller))?,
            Act::OfferEnd => {
                let caller = in_hand.take()?.1;
                let (verdict, awaited) = oneshot::channel();
                self.report(Report::MayEndTurn(verdict));
                self.offers.spawn(async { (caller, awaited.await == Ok(true)) });
            }
            Act::Hold(dialog) => drop(self.dialogs.insert(dialog, in_hand.take()?.1)),
            Act::Release(dialog, output) => self.dialogs.remove(&dialog)?.send(output).ok()?,
            Act::Send(Sending::Post(stdout)) => {
                self.courier.delivery = Some(HookOutput { stdout, ..HookOutput::default() });
            }
            Act::Send(Sending::Wake(text)) => {
                self.waker.delivery = Some(HookOutput::objection(text))
            }
            Act::PressEscape => self.report(Report::Press(b"\x1b")),
        }
        Some(())
    }

    fn guard(&mut self, hook: &Hook, caller: Caller) {
        let call = tools::classify(&hook.tool_name, &hook.tool_input, &hook.cwd, &self.plans);
        self.guard.answer_hook(Some(call), caller);
    }

    fn expect_usage(&mut self) {
        self.last_news = Instant::now();
        let due = self.last_news + LAG;
        self.meter_due = Some(self.meter_due.map_or(due, |planned| planned.min(due)));
    }

    fn read_meter(&mut self) {
        if let Some(used) = self.meter.read() {
            self.report(Report::Signal(used));
        }
    }

    fn report(&self, report: Report) {
        // The host stops listening only when it is leaving.
        let _ = self.reports.send(report);
    }
}

fn is_typed_prompt(call: &Call) -> bool {
    let hook = serde_json::from_slice::<Hook>(&call.input);
    hook.is_ok_and(|hook| {
        hook.hook_event_name == "UserPromptSubmit" && mail::is_typed(&hook.prompt)
    })
}

async fn until(due: Option<Instant>) {
    match due {
        Some(due) => sleep_until(due).await,
        None => std::future::pending().await,
    }
}
