//! paneteam's own share of each delay, and what a host costs while nothing happens.

use std::time::{Duration, Instant};
use std::{fs, thread};

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Mcp, Sandbox, Value, json, tools_dir, wait_for};

use crate::screen::Screen;
use crate::stand_in::{self, StandIn};
use crate::table::{Samples, Table, Target};
use crate::timing::{Reader, in_turn, run};

const SAMPLES: usize = 100;
const LAUNCHES: usize = 10;
const IDLE: Duration = Duration::from_secs(20);

pub fn measure(table: &mut Table) {
    own_share(table);
    echo(table);
    release(table);
    if cfg!(target_os = "linux") {
        idle(table);
    }
}

fn own_share(table: &mut Table) {
    let sandbox = Sandbox::new();
    stand_in::install(&sandbox);
    sandbox.start_team("tmux");
    let spawn = |name: &str| {
        let start = Instant::now();
        let spawning = Reader::start(sandbox.cli(&["spawn", name, "--agent", "claude"]));
        let (launched, arguments) = stand_in::launched(&sandbox);
        let agent = StandIn::play(&sandbox, name, &arguments);
        spawning.finish();
        (launched - start, agent)
    };
    let spawns = (0..LAUNCHES).map(|sample| {
        let name = format!("mate{sample}");
        let (took, _) = spawn(&name);
        run(sandbox.cli(&["stop", &name]));
        took
    });
    table
        .row("`spawn` in tmux, until the agent's program runs", spawns.collect())
        .target(Target::Under(25.0));

    let ((_, mut ann), (_, bob)) = (spawn("ann"), spawn("bob"));
    let turns: Vec<_> = (0..SAMPLES).map(|sample| turn(&mut ann.tools, &bob, sample)).collect();
    let column = |at: usize| turns.iter().map(|times| times[at]).collect::<Samples>();
    table
        .row("`SendMessage`, until the reader's inbox socket has it", column(0))
        .target(Target::Under(5.0));
    let hooks = ["UserPromptSubmit", "PreToolUse (Edit)", "PostToolBatch", "Stop"];
    for (hook, at) in hooks.into_iter().zip(1..) {
        table.row(format!("Hook: {hook}"), column(at));
    }
    let tool_calls = turns.iter().map(|times| times[2] + times[3]).collect();
    table.row("Both hooks of a tool call", tool_calls).target(Target::Under(5.0));

    let receipts = (0..SAMPLES).map(|_| {
        let start = Instant::now();
        let sending = Reader::start(sandbox.cli(&["send", "bob", "Hello.", "--wait"]));
        bob.hook("UserPromptSubmit", json!({"prompt": bob.posted().1}));
        sending.finish();
        let took = start.elapsed();
        bob.hook("Stop", json!({}));
        took
    });
    table.row("`send --wait`, until the receipt", receipts.collect());
}

/// Mail starts a turn that edits one file. Returns the time of the mail, then of each hook.
fn turn(sender: &mut Mcp, reader: &StandIn, sample: usize) -> [Duration; 5] {
    // The turn before has been recorded by then, as it would be between real messages.
    thread::sleep(Duration::from_millis(10));
    let (words, start) = (format!("note-{sample}"), Instant::now());
    let (posted, prompt) = thread::scope(|scope| {
        scope.spawn(|| sender.call("SendMessage", json!({"to": "bob", "message": words})));
        reader.posted()
    });
    assert!(prompt.contains(&words));
    let edit =
        json!({"tool_name": "Edit", "tool_input": {"file_path": format!("/src/{sample}.rs")}});
    let paced = |event, input| {
        thread::sleep(Duration::from_millis(3));
        reader.hook(event, input)
    };
    [
        posted - start,
        paced("UserPromptSubmit", json!({"prompt": prompt})),
        paced("PreToolUse", edit.clone()),
        paced("PostToolBatch", json!({"tool_calls": [edit]})),
        paced("Stop", json!({})),
    ]
}

fn echo(table: &mut Table) {
    let sandbox = Sandbox::new();
    stand_in::install(&sandbox);
    let hosted = sandbox.cli(&["claude", "--teammate-mode", "headless"]);
    let mut screens =
        [hosted, sandbox.command("claude")].map(|command| Screen::of_stand_in(&sandbox, command));
    let [hosted, bare] = in_turn(SAMPLES * 3, |side, round| {
        thread::sleep(Duration::from_millis(1));
        screens[side].echo(round)
    });
    table.row("Keystroke echo", hosted).beside("no host", bare).target(Target::Adds(0.3));
}

fn release(table: &mut Table) {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    let mut log = Reader::start(sandbox.cli(&["log", "--follow", "--json"]));
    let releases = (0..LAUNCHES).map(|sample| {
        let name = format!("mate{sample}");
        let host = pid(&sandbox.cli(&["spawn", &name, "--agent", "shell"]).json());
        let task = sandbox.cli(&["task", "add", "Wait", "--run", "sleep 600"]).json();
        let id = task["id"].as_str().expect("an id");
        wait_for("its command to run", || processes::descendants(host), |all| !all.is_empty());
        let start = Instant::now();
        processes::signal(host, Signal::SIGKILL);
        let took = log.prints("task_released") - start;
        assert_eq!(sandbox.task(id)["status"], "pending");
        run(sandbox.cli(&["task", "delete", id]));
        took
    });
    table
        .row("SIGKILL of a host, until its task is released", releases.collect())
        .target(Target::Under(100.0));
}

fn idle(table: &mut Table) {
    let sandbox = Sandbox::new();
    sandbox.start_team("tmux");
    let host =
        pid(&sandbox.cli(&["spawn", "ann", "--agent", "claude", "--prompt", "Rest."]).json());
    sandbox.model.hears("ann", "Rest.");
    let hcom = tools_dir().join("peers/bin/hcom");
    let pane = sandbox.tmux().start((200, 50), &[&hcom.to_string_lossy(), "claude"]);
    pane.wait_for("Claude Code");
    let named = |root, name: &str| -> Vec<u32> {
        let family = processes::descendants(root).into_iter().chain([root]);
        family.filter(|&pid| status(pid, "comm").trim() == name).collect()
    };
    thread::sleep(IDLE / 4);

    let wrapper =
        named(pane.pid(), "hcom").into_iter().max_by_key(|&pid| field(pid, "status", "VmRSS:"));
    let pids = [host, wrapper.expect("hcom's wrapper")];
    let before = pids.map(wake_ups);
    thread::sleep(IDLE);
    let rate = |side: usize| {
        let woken = wake_ups(pids[side]).saturating_sub(before[side]);
        Samples::new("a second", [woken as f64 / IDLE.as_secs_f64()])
    };
    let mebibytes = |kibibytes: usize| Samples::new("MiB", [kibibytes as f64 / 1024.0]);
    let [ours, theirs] = pids.map(|pid| mebibytes(field(pid, "status", "VmRSS:")));
    table
        .row("An idle host: resident memory", ours)
        .beside("hcom", theirs)
        .target(Target::Under(8.0));
    let [ours, theirs] = pids.map(|pid| mebibytes(field(pid, "status", "RssAnon:")));
    table.row("Of that, not shared with other processes", ours).beside("hcom", theirs);
    table.row("An idle host: wake-ups", rate(0)).beside("hcom", rate(1)).target(Target::Under(1.0));
    let shares = named(host, "paneteam").into_iter().map(|pid| field(pid, "smaps_rollup", "Pss:"));
    table.row("Host, MCP server and waiting hook: proportional memory", mebibytes(shares.sum()));
}

fn pid(member: &Value) -> u32 {
    serde_json::from_value(member["pid"].clone()).expect("a host")
}

fn status(pid: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn field(pid: u32, file: &str, name: &str) -> usize {
    let text = status(pid, file);
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    value.and_then(|value| value.parse().ok()).unwrap_or(0)
}

/// Voluntary context switches, over all of a process's threads.
fn wake_ups(pid: u32) -> usize {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("a live process").flatten();
    let file = |thread: fs::DirEntry| format!("task/{}/status", thread.file_name().display());
    threads.map(|thread| field(pid, &file(thread), "voluntary_ctxt_switches:")).sum()
}
