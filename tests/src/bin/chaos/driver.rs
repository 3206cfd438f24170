//! The outside of a chaos run: it sets the team up, kills, and mends only as a person could.

use std::collections::BTreeMap;
use std::time::Instant;

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Sandbox, Value, json, wait_for};

use crate::Plan;
use crate::evidence::{self, PACE};

struct Driver {
    plan: Plan,
    sandbox: Sandbox,
    dice: fastrand::Rng,
    /// How many kills there have been of each kind.
    kills: BTreeMap<&'static str, usize>,
}

/// Runs the plan, panics at a broken promise, and returns the figures.
pub fn run(plan: Plan) -> Value {
    let began = Instant::now();
    let dice = fastrand::Rng::with_seed(plan.seed);
    let mut driver = Driver { plan, sandbox: Sandbox::new(), dice, kills: BTreeMap::new() };
    let readers = driver.set_up();
    for kill in 0..plan.kills {
        let due = plan.tasks * kill / plan.kills;
        driver.sandbox.write(PACE, (due + plan.members).min(plan.tasks - 1).to_string());
        let status = driver.mend_until(|status| completed(status) + plan.members >= due);
        driver.kill_one(&status);
    }
    let Driver { sandbox, kills, .. } = &driver;
    sandbox.write(PACE, plan.tasks.to_string());
    driver.mend_until(|status| {
        completed(status) == plan.tasks && members(status).all(|member| member["unread"] == 0)
    });
    sandbox.cli(&["stop"]).ok();
    processes::wait_gone(&sandbox.processes());

    evidence::assert_no_faults(&sandbox.project());
    for id in 1..=plan.tasks {
        assert!(sandbox.read(format!("{id}.worked")).is_some(), "task {id} was never worked");
    }
    let (acknowledged, repeated) = evidence::check_mail(&sandbox.project(), readers);
    assert!(acknowledged >= plan.messages, "only {acknowledged} messages were sent");
    json!({
        "seed": plan.seed,
        "members": plan.members,
        "tasksCompleted": plan.tasks,
        "messagesAcknowledged": acknowledged,
        "messagesRepeated": repeated,
        "kills": kills,
        "seconds": began.elapsed().as_secs(),
    })
}

fn completed(status: &Value) -> usize {
    status["tasks"]["completed"].as_u64().expect("a count") as usize
}

fn members(status: &Value) -> impl Iterator<Item = &Value> {
    status["members"].as_array().expect("a list").iter()
}

fn pids<'a>(status: &'a Value, field: &'a str) -> impl Iterator<Item = u32> {
    members(status).filter_map(move |member| Some(member[field].as_u64()? as u32))
}

impl Driver {
    /// Starts the team on a random graph, and returns how many members read mail.
    fn set_up(&mut self) -> usize {
        let Self { plan, sandbox, dice, .. } = self;
        let this = std::env::current_exe().expect("this program's path");
        std::os::unix::fs::symlink(this, sandbox.root().join("bin/chaos")).expect("a link");
        let (readers, share) =
            (plan.members - plan.members / 4, plan.messages.div_ceil(plan.tasks));
        sandbox.write(PACE, "0");
        sandbox.start_team("headless");
        for name in (0..readers).map(evidence::reader) {
            sandbox.cli(&["spawn", &name, "--agent", "command", "--", "chaos", "member"]).ok();
        }
        for number in readers..plan.members {
            sandbox.cli(&["spawn", &format!("shell-{number}"), "--agent", "shell"]).ok();
        }
        for id in 1..=plan.tasks {
            let nearby = id.saturating_sub(4 * plan.members).max(1)..id;
            let count = dice.usize(..3);
            let blockers: Vec<_> =
                dice.choose_multiple(nearby, count).iter().map(usize::to_string).collect();
            let run = format!("chaos work {readers} {share} {}", blockers.join(" "));
            sandbox
                .cli(&["task", "add", "Work", "--run", &run, "--blocked-by", &blockers.join(",")])
                .ok();
        }
        readers
    }

    /// Restarts the dead and retries what failed for losing its owners, until the team is `ready`.
    fn mend_until(&self, ready: impl Fn(&Value) -> bool) -> Value {
        let sandbox = &self.sandbox;
        let mend = || {
            evidence::assert_no_faults(&sandbox.project());
            let status = sandbox.status();
            for member in members(&status).filter(|member| member["state"] == "dead") {
                sandbox.cli(&["restart", member["name"].as_str().expect("a name")]).ok();
            }
            if status["tasks"]["failed"] != 0 {
                for task in sandbox
                    .cli(&["task", "list", "--status", "failed"])
                    .json()
                    .as_array()
                    .expect("a list")
                {
                    assert!(task["result"].to_string().contains("owners died"), "{task}");
                    sandbox.cli(&["task", "retry", task["id"].as_str().expect("an id")]).ok();
                }
            }
            status
        };
        let is_ready = |status: &Value| ready(status) && pids(status, "pid").count() > 0;
        // The deadline is for each step of progress, not for all the work that is left.
        let mut status = mend();
        while !is_ready(&status) {
            let before = completed(&status);
            status =
                wait_for("the team to go on", mend, |now| is_ready(now) || completed(now) > before);
        }
        status
    }

    /// Kills a victim, and waits until all that descended from it has gone too.
    fn kill_one(&mut self, status: &Value) {
        let lead = status["leadPid"].as_u64().expect("the team is running") as u32;
        let team = processes::descendants(lead);
        let living =
            |field| pids(status, field).filter(|pid| team.contains(pid)).collect::<Vec<_>>();
        let (agents, hosts) = (living("agentPid"), living("pid"));
        let (kind, victims) =
            match (self.dice.usize(..20), self.dice.choice(agents), self.dice.choice(&hosts)) {
                (0, ..) => ("lead and every host", [&[lead], &hosts[..]].concat()),
                (2..11, Some(agent), _) => ("agent", vec![agent]),
                (2.., _, Some(&host)) => ("host", vec![host]),
                _ => ("lead", vec![lead]),
            };
        let doomed = [processes::descendants(victims[0]), victims.clone()].concat();
        victims.iter().for_each(|&pid| processes::signal(pid, Signal::SIGKILL));
        *self.kills.entry(kind).or_default() += 1;
        processes::wait_gone(&victims);
        if kind == "lead" {
            processes::wait_gone(&doomed);
        }
        if victims[0] == lead {
            wait_for(
                "the lead's lock to be free",
                || self.sandbox.status(),
                |status| status["running"] == false,
            );
            self.sandbox.cli(&["resume", "--detach"]).ok();
        }
        processes::wait_gone(&doomed);
    }
}
