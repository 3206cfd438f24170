//! Every command, tool, display mode and agent, timed to find what is slow rather than to compare.

use std::time::{Duration, Instant};

use paneteam_tests::{Sandbox, Value, wait_until};

use crate::fixtures::{add_backlog, add_crowd, team};
use crate::screen::Screen;
use crate::table::Table;
use crate::timing::run;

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
    (true, "TaskUpdate", r#"{"taskId": "ID", "status": "completed"}"#),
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
        let (mut person, start) = (teams[side].mcp("user"), Instant::now());
        let mut ann = teams[side].mcp("ann");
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
    const MEMBER: [&str; 3] = ["spawn ann --agent shell", "peek ann", "stop ann"];
    let start = |mode| format!("start --agent none --teammate-mode {mode}");
    let mut cycle = |sandbox: &Sandbox, mode: &str, lines: &[&str]| {
        let time = |line: &&str| run(sandbox.cli(&line.split(' ').collect::<Vec<_>>())).0;
        let rounds: Vec<Vec<_>> = (0..8).map(|_| lines.iter().map(time).collect()).collect();
        for (at, line) in lines.iter().enumerate().filter(|(at, it)| !lines[..*at].contains(it)) {
            let command: Vec<_> = line.split(' ').take_while(|it| !it.starts_with('-')).collect();
            let samples = rounds.iter().map(|round| round[at]).collect();
            table.row(format!("{mode}: `{}`", command.join(" ")), samples);
        }
    };
    for mode in ["headless", "tmux"] {
        let start = start(mode) + " --detach";
        let team = ["stop", "resume --detach", "stop", "clean"];
        cycle(&Sandbox::new(), mode, &[&[start.as_str()][..], &MEMBER, &team].concat());
    }
    // These two need a terminal, so the team is started once.
    let is_up = |sandbox: &Sandbox| {
        wait_until("the team", || {
            sandbox.cli(&["status", "--json"]).run().stdout.contains("\"running\":true")
        });
    };
    let sandbox = Sandbox::new();
    let _screen = Screen::open(sandbox.shell(&format!("exec paneteam {}", start("in-process"))));
    is_up(&sandbox);
    cycle(&sandbox, "in-process", &MEMBER);
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((200, 50));
    window.first.submit(&format!("paneteam {}", start("iterm2")));
    is_up(&sandbox);
    cycle(&sandbox, "iterm2, on a stand-in", &MEMBER);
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
