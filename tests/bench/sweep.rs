//! Every command, tool, display mode and agent, timed to find what is slow rather than to compare.

use std::time::{Duration, Instant};

use paneteam_tests::{Sandbox, Value};

use crate::fixtures::{Tools, add_backlog, add_crowd, team};
use crate::table::{Samples, Table};
use crate::timing::{in_turn, run};

const SAMPLES: usize = 15;

/// Command lines, run in this order. `ann:` runs one as that member, and `ID` is the newest task.
const COMMANDS: &[&str] = &[
    "--version",
    "status",
    "teams",
    "log",
    "cost",
    "approvals",
    "send ann Hello",
    "ann: inbox",
    "send --all Hello",
    "task list",
    "task graph",
    "task add Subject",
    "task show ID",
    "task edit ID --description Text",
    "ann: task claim ID",
    "ann: task release ID",
    "ann: task claim ID",
    "ann: task fail ID",
    "task retry ID",
    "ann: task claim ID",
    "ann: task done ID",
    "task add Subject",
    "task delete ID",
    "spawn runner --agent shell",
    "peek runner",
    "interrupt runner",
    "restart runner",
    "stop runner",
];

/// Tool calls in order, by the person or by `ann`. `ID` is the newest task.
const CALLS: &[(bool, &str, &str)] = &[
    (true, "SendMessage", r#"{"to": "bob", "message": "Hello."}"#),
    (true, "TaskCreate", r#"{"tasks": [{"subject": "Subject"}], "start": true}"#),
    (true, "TaskGet", r#"{"taskId": "ID"}"#),
    (true, "TaskUpdate", r#"{"taskId": "ID", "status": "in_progress"}"#),
    (true, "TaskList", "{}"),
    (true, "TaskList", r#"{"owner": "ann"}"#),
    (true, "ListAgents", "{}"),
    (false, "TaskUpdate", r#"{"taskId": "ID", "status": "completed"}"#),
    (false, "SpawnTeammates", r#"{"teammates": [{"name": "runner", "agent": "shell"}]}"#),
    (false, "StopTeammates", r#"{"names": ["runner"]}"#),
];

/// A team of 50 with 10,000 tasks and unread messages, and one of two with ten.
fn large_and_small() -> [Sandbox; 2] {
    let teams = [team(), team()];
    add_crowd(&teams[0]);
    add_backlog(&teams[0], 10_000);
    add_backlog(&teams[1], 10);
    teams
}

/// Adds a row for each distinct label, from rounds that time every label on both teams.
fn add_rows(table: &mut Table, labels: Vec<String>, mut round: impl FnMut(usize) -> Vec<Duration>) {
    let rounds: Vec<[_; 2]> = (0..SAMPLES).map(|_| [round(0), round(1)]).collect();
    for (at, label) in labels.iter().enumerate().filter(|(at, it)| !labels[..*at].contains(it)) {
        let side = |side: usize| rounds.iter().map(|round| round[side][at]).collect();
        table.row(label, side(0)).beside("small team", side(1));
    }
}

pub fn commands(table: &mut Table) {
    let teams = large_and_small();
    let labels = COMMANDS.iter().map(|line| format!("`{}`", line.trim_start_matches("ann: ")));
    add_rows(table, labels.collect(), |side| {
        let mut newest = String::new();
        let sample = |line: &&str| {
            let (member, line) = line.split_once(": ").unwrap_or(("user", line));
            let line = line.replace("ID", &newest);
            let (took, printed) =
                run(teams[side].cli(&line.split(' ').collect::<Vec<_>>()).member(member));
            if line.starts_with("task add") {
                newest = first_number(&printed);
            }
            took
        };
        COMMANDS.iter().map(sample).collect()
    });
}

fn first_number(text: &str) -> String {
    text.chars().skip_while(|c| !c.is_ascii_digit()).take_while(char::is_ascii_digit).collect()
}

pub fn tools(table: &mut Table) {
    let teams = large_and_small();
    let calls = CALLS.iter().map(|(_, tool, arguments)| format!("`{tool} {arguments}`"));
    let labels = ["Starting the server and listing its tools".to_owned()].into_iter().chain(calls);
    add_rows(table, labels.collect(), |side| {
        let (mut person, start) = (Tools::of(&teams[side], "user"), Instant::now());
        let mut ann = Tools::of(&teams[side], "ann");
        let (mut times, mut newest) = (vec![start.elapsed()], String::new());
        for &(by_ann, tool, arguments) in CALLS {
            let arguments: Value =
                serde_json::from_str(&arguments.replace("ID", &newest)).expect("JSON");
            let (caller, start) = (if by_ann { &mut ann } else { &mut person }, Instant::now());
            let answer = caller.call(tool, arguments);
            times.push(start.elapsed());
            if tool == "TaskCreate" {
                newest = first_number(&answer);
            }
        }
        times
    });
}

pub fn modes(table: &mut Table) {
    for mode in ["headless", "tmux"] {
        let sandbox = Sandbox::new();
        let start = format!("start --agent none --teammate-mode {mode} --detach");
        let steps = [
            ("`start`", start.as_str()),
            ("`spawn`", "spawn ann --agent shell"),
            ("`peek`", "peek ann"),
            ("`stop`", "stop"),
            ("`resume`", "resume --detach"),
            ("`stop`", "stop"),
            ("`clean`", "clean"),
        ];
        let step = |at: usize| run(sandbox.cli(&steps[at].1.split(' ').collect::<Vec<_>>())).0;
        let samples: [Samples; 7] = in_turn(8, |at, _| step(at));
        for at in [0, 1, 2, 3, 4, 6] {
            table.row(format!("{mode}: {}", steps[at].0), samples[at].clone());
        }
    }
}

pub fn agents(table: &mut Table) {
    for agent in ["claude", "codex", "opencode"] {
        let sandbox = Sandbox::new();
        sandbox.start_team("tmux");
        let until_heard = |args: &[&str], words: &str| {
            let start = Instant::now();
            run(sandbox.cli(args));
            let heard = sandbox.model.hears("ann", words).received;
            sandbox.wait_state("ann", "idle");
            std::thread::sleep(Duration::from_millis(200));
            heard - start
        };
        let (mut spawns, mut mails, mut stops) = (vec![], vec![], vec![]);
        for life in 0..3 {
            let prompt = format!("prompt-{life}");
            spawns.push(until_heard(
                &["spawn", "ann", "--agent", agent, "--prompt", &prompt],
                &prompt,
            ));
            for words in (0..4).map(|mail| format!("note-{life}-{mail}")) {
                mails.push(until_heard(&["send", "ann", &words], &words));
            }
            stops.push(run(sandbox.cli(&["stop", "ann"])).0);
        }
        table.row(
            format!("{agent}: `spawn`, until the first request"),
            spawns.into_iter().collect(),
        );
        table.row(format!("{agent}: `send`, until its model sees it"), mails.into_iter().collect());
        table.row(format!("{agent}: `stop`"), stops.into_iter().collect());
    }
}
