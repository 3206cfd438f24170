//! `verify` commands and Claude Code's three team hooks.

use std::path::Path;

use paneteam_tests::{Gate, processes, text, wait_until, write_file};

use super::*;

fn payload(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.read(file).expect("the hook ran")).unwrap()
}

fn claimed_task(sandbox: &Sandbox, options: &[&str]) {
    sandbox.add_external(&["ann"]);
    sandbox.cli(&["task", "add", "Build"]).args(options).ok();
    sandbox.cli(&["task", "claim"]).member("ann").ok();
}

#[test]
fn claude_is_sent_back_by_each_gate_until_its_work_passes() {
    let sandbox = pass_each_gate("claude");
    let input = payload(&sandbox, "changelog.json");
    let transcript = Path::new(string(&input["transcript_path"]));
    assert!(transcript.exists() && transcript.file_stem().unwrap() == string(&input["session_id"]));
}

fn pass_each_gate(agent: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let needs = |file: &str| {
        hook(&format!("cat >{file}.json; [ -e {file} ] || {{ echo 'no {file} yet' >&2; exit 2; }}"))
    };
    change_settings(&sandbox, |settings| {
        settings["hooks"] = json!({
            "TaskCreated": hook("grep -q Chore && { echo 'no chores' >&2; exit 2; }; true"),
            "TaskCompleted": needs("changelog"),
            "TeammateIdle": needs("notes"),
        });
    });
    let write = |file| write_file(sandbox.project().join(file), "x");
    let chores =
        team_tool("TaskCreate", json!({"tasks": [{"subject": "Fine"}, {"subject": "Chore"}]}));
    let last = Gate::new();
    let work =
        [chores, complete("1"), write("code"), complete("1"), write("changelog"), complete("1")];
    sandbox
        .model
        .script("ann", work.into_iter().chain([write("notes"), text("Noted.").held(&last)]));
    start(&sandbox);
    sandbox.cli(&["task", "add", "Build", "--verify", "echo compiling; cat code"]).ok();
    sandbox.cli(&["spawn", "ann", "--agent", agent, "--permission-mode", "acceptEdits"]).ok();

    sandbox.model.hears("ann", "no chores");
    assert_has(
        &sandbox.model.hears("ann", "exited with code 1").new_text,
        &["compiling", "No such file"],
    );
    sandbox.model.hears("ann", "no changelog yet");
    sandbox.model.hears("ann", "no notes yet");
    sandbox.wait_state("ann", "working");
    last.open();
    sandbox.wait_state("ann", "idle");

    assert_eq!(
        sandbox.status()["tasks"],
        json!({"pending": 0, "inProgress": 0, "completed": 1, "failed": 0})
    );
    let input = payload(&sandbox, "changelog.json");
    let keys = ["hook_event_name", "task_id", "task_subject", "teammate_name", "permission_mode"];
    assert_eq!(
        keys.map(|key| string(&input[key])),
        ["TaskCompleted", "1", "Build", "ann", "acceptEdits"]
    );
    assert_eq!(payload(&sandbox, "notes.json")["hook_event_name"], "TeammateIdle");
    sandbox
}

#[test]
fn hooks_that_always_refuse_are_escalated_and_the_teammate_still_stops() {
    let sandbox = Sandbox::new();
    let never = hook("echo never >&2; exit 2");
    change_settings(&sandbox, |settings| {
        settings["hooks"] = json!({"TaskCompleted": never, "TeammateIdle": never})
    });
    sandbox
        .model
        .script("ann", [complete("1"), complete("1"), complete("1"), text("My findings.")]);
    start(&sandbox);
    sandbox.cli(&["task", "add", "Build"]).ok();
    spawn(&sandbox, "ann", &[]);

    assert_has(
        &person_reads(&sandbox, "is left idle"),
        &["refused it 3 times", "never", "My findings."],
    );
    sandbox.wait_state("ann", "idle");
    assert_eq!(sandbox.task("1")["status"], "failed");
    sandbox.cli(&["stop", "ann"]).ok();
    // Three tries to complete, and two turns that the idle hook asked for.
    assert_eq!(sandbox.model.requests("ann").len(), 5);
}

#[test]
fn hooks_gate_the_command_line_and_can_answer_in_json() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gate.sh",
        r#"grep -q "$1" && echo '{"decision": "block", "reason": "too vague"}'; true"#,
    );
    let exec = json!({"type": "command", "command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/gate.sh", "Stuff"]});
    change_settings(&sandbox, |settings| {
        settings["hooks"] = json!({
            "TaskCreated": [{"hooks": [exec]}],
            "TaskCompleted": hook("echo broken >&2; exit 1"),
            "TeammateIdle": hook(r#"echo '{"continue": false, "stopReason": "enough"}'"#),
        });
    });
    let file = sandbox.write("team.toml", "[[task]]\nsubject = 'Stuff'");
    assert_has(&sandbox.cli(&["run", file.to_str().unwrap()]).fails(4), &["too vague"]);
    start(&sandbox);
    claimed_task(&sandbox, &[]);
    assert_has(&sandbox.cli(&["task", "add", "Stuff"]).fails(4), &["too vague"]);

    sandbox.cli(&["task", "done", "1"]).member("ann").ok();
    assert_has(&sandbox.cli(&["log"]).ok(), &["exited with code 1, which blocks nothing"]);
    sandbox.wait_state("ann", "stopped");
}

#[test]
fn a_hook_that_sets_itself_off_is_cut_short() {
    let sandbox = Sandbox::new();
    change_settings(&sandbox, |settings| {
        settings["hooks"] = json!({"TaskCreated": hook("paneteam task add Again")})
    });
    start(&sandbox);
    sandbox.cli(&["task", "add", "First"]).ok();
    assert_eq!(sandbox.status()["tasks"]["pending"], 3);
}

/// Starts a command that never ends, and writes its process id to the file `pid`.
const ENDLESS: &str = "echo $$ >pid.new; mv pid.new pid; exec sleep 1000";

fn endless_pid(sandbox: &Sandbox) -> u32 {
    wait_for("the gate to start", || sandbox.read("pid"), Option::is_some)
        .unwrap()
        .trim()
        .parse()
        .unwrap()
}

#[test]
fn a_running_gate_holds_no_lock_and_ends_with_its_caller() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    claimed_task(&sandbox, &["--verify", ENDLESS]);
    let done = sandbox.cli(&["task", "done", "1"]).member("ann").spawn();
    let gate = endless_pid(&sandbox);
    sandbox.cli(&["task", "add", "Another"]).ok();

    processes::signal(done.pid(), processes::Signal::SIGKILL);
    wait_until("the gate to end", || !sandbox.processes().contains(&gate));
    assert_eq!(sandbox.task("1")["status"], "in_progress");
}

#[test]
fn a_verify_command_is_refused_at_its_time_limit() {
    let sandbox = Sandbox::new();
    sandbox.set_env("PANETEAM_GATE_SECONDS", "1");
    start(&sandbox);
    claimed_task(&sandbox, &["--verify", ENDLESS]);
    assert_has(&sandbox.cli(&["task", "done", "1"]).member("ann").fails(4), &["time limit of 1 s"]);
}

#[test]
fn a_shell_teammate_fails_a_refused_task_and_can_be_stopped_during_a_gate() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    for verify in ["echo wrong; false", ENDLESS] {
        sandbox.cli(&["task", "add", "Build", "--run", "true", "--verify", verify]).ok();
    }
    sandbox.cli(&["spawn", "sh", "--agent", "shell"]).ok();
    assert_has(string(&sandbox.wait_task("1", "failed")["result"]), &["wrong"]);

    let gate = endless_pid(&sandbox);
    sandbox.cli(&["stop", "sh", "--force"]).ok();
    assert!(!sandbox.processes().contains(&gate));
    assert_eq!(sandbox.task("2")["status"], "pending");
}
