//! Whether everyday operations slow down as a team ages or falls behind.

use std::time::{Duration, Instant};

use paneteam_tests::{Sandbox, Value};

use crate::fixtures::{add_backlog, add_crowd, add_history, team};
use crate::table::{Table, Target};
use crate::timing::{Reader, in_turn, run};

const SAMPLES: usize = 60;

pub fn measure(table: &mut Table) {
    let teams = [team(), team(), team()];
    teams.iter().for_each(add_crowd);
    add_backlog(&teams[0], 10);
    add_backlog(&teams[1], 10_000);
    add_history(&teams[2], 100_000, 10_000);
    let mut readers = teams.each_ref().map(|sandbox| {
        sandbox.cli(&["spawn", "runner", "--agent", "shell"]).ok();
        Reader::start(sandbox.cli(&["inbox", "--follow"]).member("ann"))
    });

    let mut compare = |measure: &str, sample: &mut dyn FnMut(usize, usize) -> Duration| {
        let [new, behind, old] = in_turn(SAMPLES, sample);
        let large = [
            ("10,000 unread and 10,000 pending", behind),
            ("100,000 read and 10,000 finished", old),
        ];
        for (size, samples) in large {
            let row = table.row(format!("{measure}, with {size}"), samples);
            row.beside("with 10", new.clone()).target(Target::Within(1.5));
        }
    };
    compare("`send`", &mut |side, _| run(teams[side].cli(&["send", "bob", "Hello."])).0);
    compare("`send --wait`", &mut |side, round| {
        let words = format!("word-{round}");
        let (took, _) = run(teams[side].cli(&["send", "ann", &words, "--wait"]));
        readers[side].prints(&words);
        took
    });
    compare("`task claim`", &mut |side, _| claim(&teams[side]));
    compare("`status`", &mut |side, _| run(teams[side].cli(&["status"])).0);
    compare("Dispatch", &mut |side, _| dispatch(&teams[side]));
}

fn claim(sandbox: &Sandbox) -> Duration {
    run(sandbox.cli(&["task", "add", "A new task"]));
    let (took, printed) = run(sandbox.cli(&["task", "claim", "--json"]).member("ann"));
    let task: Value = serde_json::from_str(&printed).expect("JSON");
    run(sandbox.cli(&["task", "done", task["id"].as_str().expect("an id")]).member("ann"));
    took
}

/// From the start of `task add` until a `shell` teammate runs the task's command.
pub fn dispatch(sandbox: &Sandbox) -> Duration {
    let pipe = sandbox.home().join("dispatched");
    if !pipe.exists() {
        sandbox.shell("mkfifo ~/dispatched").ok();
    }
    let start = Instant::now();
    let adding =
        Reader::start(sandbox.cli(&["task", "add", "Report", "--run", "echo ran >~/dispatched"]));
    assert_eq!(std::fs::read_to_string(pipe).expect("the pipe"), "ran\n");
    let took = start.elapsed();
    adding.finish();
    // Its completion must not be part of the next sample.
    std::thread::sleep(Duration::from_millis(15));
    took
}
