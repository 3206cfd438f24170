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

const SAMPLES: usize = 8;

pub fn measure(table: &mut Table) {
    let rows = [
        ("Spawn, until the first request", Target::Within(1.1)),
        ("Mail to an idle agent, until its model sees it", Target::Less(5.0)),
        ("Stopping an idle teammate, until its processes and pane are gone", Target::Less(4.0)),
        ("Team tools (and our brief) in a teammate's request", Target::Under(1600.0)),
    ];
    let sides = lives(&Paneteam).into_iter().zip(lives(&Native));
    for ((measure, target), (ours, theirs)) in rows.into_iter().zip(sides) {
        table.row(measure, ours).beside(native::NAME, theirs).target(target);
    }
    table
        .row("Blocker completed, until the next owner's model sees its task", relay(&Paneteam))
        .beside(native::NAME, relay(&Native))
        .target(Target::Less(10.0));
}

/// Teammates are spawned, sent mail and stopped, one after another.
fn lives(contender: &dyn Contender) -> [Samples; 4] {
    let sandbox = Sandbox::new();
    let (model, pane) = (&sandbox.model, contender.start(&sandbox, "Lead a team."));
    model.nth(LEAD, 0).answered();
    let mut lead = Lead { sandbox: &sandbox, pane, orders: 0 };
    let (mut spawns, mut mails, mut stops, mut tokens) = (vec![], vec![], vec![], vec![]);
    for sample in 0..SAMPLES {
        let name = format!("mate{sample}");
        model.script(&name, contender.load_tools());
        let spawned = lead.calls(contender.spawn(&name));
        spawns.push(model.nth(&name, 0).received - spawned);

        let words = format!("note-{sample}");
        let sent = lead.calls(contender.send(&name, &words));
        let read = model.hears(&name, &words);
        assert!(read.opens_turn(), "{name} was idle");
        mails.push(read.received - sent);
        tokens.push(estimate_tokens(&contender.overhead(&read)));

        let pane = lead.pane.tmux.panes().into_iter().find(|it| it.id != lead.pane.id);
        let pane = pane.expect("the teammate's pane");
        let family = [vec![pane.pid()], processes::descendants(pane.pid())].concat();
        let asked = lead.calls(contender.stop(&sandbox, &[&name]));
        let is_gone = || !family.iter().any(|&pid| processes::alive(pid)) && !pane.exists();
        stops.push(when("the teammate to go", is_gone) - asked);
    }
    let [spawns, mails, stops] = [spawns, mails, stops].map(Samples::from_iter);
    [spawns, mails, stops, Samples::counts("tokens", tokens)]
}

struct Lead<'a> {
    sandbox: &'a Sandbox,
    pane: Pane<'a>,
    orders: usize,
}

impl Lead<'_> {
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
    let (tasks, timed) = (1..=SAMPLES + 2, 2..SAMPLES + 2);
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
