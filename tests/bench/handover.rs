//! How long one agent's tool call takes to have its effect on another.
//!
//! Each time runs from the last byte of the reply that holds the call. The model answers at once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use paneteam_tests::{LEAD, Pane, Reply, Request, Sandbox, computed, estimate_tokens, processes};

use crate::contenders::{Contender, Job, Paneteam, Step};
use crate::graph::completes;
use crate::native::{self, Native};
use crate::table::{Samples, Table, Target};
use crate::timing::{rest, when};

const LIVES: usize = 20;
const HANDOVERS: usize = 8;

pub fn measure(table: &mut Table) {
    let rows = [
        ("Spawn, until the first request", Target::Within(1.1)),
        ("Mail to an idle agent, until its model sees it", Target::Less(5.0)),
        ("Stopping an idle teammate, until its processes and pane are gone", Target::Less(4.0)),
        ("Team tools (and our brief) in a teammate's request", Target::Under(1600.0)),
    ];
    let [ours, theirs] = lives();
    let sides = ours.into_iter().zip(theirs);
    for ((measure, target), (ours, theirs)) in rows.into_iter().zip(sides) {
        table.row(measure, ours).beside(native::NAME, theirs).target(target);
    }
    table
        .row("Blocker completed, until the next owner's model sees its task", relay(&Paneteam))
        .beside(native::NAME, relay(&Native))
        .target(Target::Less(10.0));
}

/// Teammates are spawned, sent mail and stopped, one after another. The sides take turns, so that
/// a change in the machine's speed hits both alike.
fn lives() -> [[Samples; 4]; 2] {
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    let mut leads = [Lead::start(&Paneteam, &sandboxes[0]), Lead::start(&Native, &sandboxes[1])];
    let rounds: Vec<_> =
        (0..LIVES).map(|sample| leads.each_mut().map(|lead| lead.life(sample))).collect();
    [0, 1].map(|side| {
        let lives = || rounds.iter().map(move |round| &round[side]);
        [
            lives().map(|life| life.spawn).collect(),
            lives().map(|life| life.mail).collect(),
            lives().map(|life| life.stop).collect(),
            Samples::counts("tokens", lives().map(|life| life.tokens)),
        ]
    })
}

struct Life {
    spawn: Duration,
    mail: Duration,
    stop: Duration,
    tokens: usize,
}

struct Lead<'a> {
    contender: &'a dyn Contender,
    sandbox: &'a Sandbox,
    pane: Pane<'a>,
    orders: usize,
}

impl<'a> Lead<'a> {
    fn start(contender: &'a dyn Contender, sandbox: &'a Sandbox) -> Self {
        let pane = contender.start(sandbox, "Lead a team.");
        sandbox.model.nth(LEAD, 0).answered();
        Self { contender, sandbox, pane, orders: 0 }
    }

    fn life(&mut self, sample: usize) -> Life {
        let (contender, sandbox, name) = (self.contender, self.sandbox, format!("mate{sample}"));
        sandbox.model.script(&name, contender.load_tools());
        let spawned = self.calls(contender.spawn(&name));
        let first = sandbox.model.nth(&name, 0);

        let words = format!("note-{sample}");
        let sent = self.calls(contender.send(&name, &words));
        let read = sandbox.model.hears(&name, &words);
        assert!(read.opens_turn(), "{name} was idle");

        let pane = self.pane.tmux.panes().into_iter().find(|it| it.id != self.pane.id);
        let pane = pane.expect("the teammate's pane");
        let family = [vec![pane.pid()], processes::descendants(pane.pid())].concat();
        let asked = self.calls(contender.stop(sandbox, &[&name]));
        let is_gone = || !family.iter().any(|&pid| processes::alive(pid)) && !pane.exists();
        Life {
            spawn: first.received - spawned,
            mail: read.received - sent,
            stop: when("the teammate to go", is_gone) - asked,
            tokens: estimate_tokens(&contender.overhead(&read)),
        }
    }

    /// Prompts the lead, whose model then makes this call. Returns when it did.
    fn calls(&mut self, call: Reply) -> Instant {
        self.orders += 1;
        let (asked, heard) = std::sync::mpsc::channel();
        let call = call.after(rest(self.orders));
        let step = computed(move |request| {
            asked.send(request.received).expect("it is waited for");
            call.clone()
        });
        self.sandbox.model.script(LEAD, [step]);
        self.pane.submit(&format!("Order {}.", self.orders));
        let received = heard.recv_timeout(paneteam_tests::patience()).expect("the lead's request");
        self.sandbox.model.wait(LEAD, |request| request.received == received).answered()
    }
}

/// Two teammates take turns along a chain of tasks.
fn relay(contender: &dyn Contender) -> Samples {
    let (sandbox, members) = (Sandbox::new(), &["ann", "bob"]);
    let owner = |task: usize| members[task % 2];
    let step =
        |task| Step { blockers: (1..task).rev().take(1).collect(), owner: Some(owner(task)) };
    // The first hand-over is left out, since its taker may still be starting.
    let (tasks, timed) = (1..=HANDOVERS + 2, 2..HANDOVERS + 2);
    contender.script(
        &sandbox,
        &Job { members, steps: tasks.map(step).collect(), work: None, rests: true },
    );
    contender.start(&sandbox, "Work the chain with two teammates.");

    let given = |task| -> Arc<Request> {
        sandbox.model.wait(owner(task), |request| contender.task_given(request) == Some(task))
    };
    let handover = |task| -> Duration {
        let (blocker, next) = (given(task), given(task + 1));
        assert!(completes(&blocker) && next.received > blocker.answered());
        next.received - blocker.answered()
    };
    timed.map(handover).collect()
}
