//! A thousand tasks that do next to nothing, on `shell` teammates and under `make`.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::Duration;

use paneteam_tests::{Cmd, Sandbox};

use crate::history::dispatch;
use crate::table::{Table, Target};
use crate::timing::{in_turn, run};

const TASKS: usize = 1000;
const WORKERS: usize = 32;
const RUNS: usize = 3;

/// The blockers of a task, all with lower numbers.
type Shape = fn(usize) -> Vec<usize>;

const SHAPES: [(&str, Shape); 4] = [
    ("independent", |_| Vec::new()),
    ("in a chain", |task| (0..task).rev().take(1).collect()),
    ("in a fan that opens and closes", |task| {
        (0..if task == TASKS - 1 { task } else { task.min(1) }).collect()
    }),
    ("in a random graph", scattered),
];

/// Up to three earlier tasks, chosen by a hash so that every run has the same graph.
fn scattered(task: usize) -> Vec<usize> {
    let hash = |pick: usize| (task * 3 + pick).wrapping_mul(0x9e37_79b9) >> 12;
    let mut blockers: Vec<_> = (0..task % 4).map(|pick| hash(pick) % task).collect();
    blockers.sort_unstable();
    blockers.dedup();
    blockers
}

pub fn measure(table: &mut Table) {
    for (name, shape) in SHAPES {
        let sandbox = Sandbox::new();
        sandbox.write("team.toml", team_file(shape));
        sandbox.write("Makefile", makefile(shape));
        let [ours, theirs] = in_turn(RUNS, |side, _| match side {
            0 => worked(
                &sandbox,
                shape,
                sandbox.cli(&["run", "team.toml", "--teammate-mode", "headless"]),
            ),
            _ => worked(
                &sandbox,
                shape,
                sandbox.command("make").args(&["-s", &format!("-j{WORKERS}")]),
            ),
        });
        let row = table.row(format!("1,000 tasks on {WORKERS} teammates, {name}"), ours);
        row.beside("make -j32", theirs).target(Target::Within(3.0));
    }

    let teams = [WORKERS, 1].map(|hosts| {
        let sandbox = Sandbox::new();
        sandbox.start_team("headless");
        for host in 0..hosts {
            sandbox.cli(&["spawn", &format!("runner{host}"), "--agent", "shell"]).ok();
        }
        sandbox
    });
    let [many, one] = in_turn(100, |side, _| dispatch(&teams[side]));
    table
        .row("Dispatch, with 32 idle hosts", many)
        .beside("with one", one)
        .target(Target::Within(1.25));
}

/// Times a run, and checks from its log that each task ran once, after its blockers.
fn worked(sandbox: &Sandbox, shape: Shape, command: Cmd) -> Duration {
    sandbox.write("log", "");
    let (took, _) = run(command);
    let log = sandbox.read("log").expect("just written");
    let place: HashMap<usize, usize> =
        log.lines().zip(0..).map(|(task, at)| (task.parse().expect("a number"), at)).collect();
    assert_eq!((log.lines().count(), place.len()), (TASKS, TASKS));
    assert!((0..TASKS).all(|task| shape(task).iter().all(|blocker| place[blocker] < place[&task])));
    took
}

/// The redirection makes `make` start a shell, as a teammate does.
fn command(task: usize) -> String {
    format!("echo {task} >>log")
}

fn keys(tasks: impl IntoIterator<Item = usize>) -> Vec<String> {
    tasks.into_iter().map(|task| format!("t{task}")).collect()
}

fn team_file(shape: Shape) -> String {
    let mut file = format!("[[teammate]]\nname = 'runner'\nagent = 'shell'\ncount = {WORKERS}\n");
    for task in 0..TASKS {
        let (run, blockers) = (command(task), keys(shape(task)));
        let _ = writeln!(
            file,
            "[[task]]\nkey = 't{task}'\nsubject = 'Log'\nrun = '{run}'\nblocked_by = {blockers:?}"
        );
    }
    file
}

fn makefile(shape: Shape) -> String {
    let all = keys(0..TASKS).join(" ");
    let mut file = format!("all: {all}\n.PHONY: all {all}\n");
    for task in 0..TASKS {
        let _ = writeln!(file, "t{task}: {}\n\t{}", keys(shape(task)).join(" "), command(task));
    }
    file
}
