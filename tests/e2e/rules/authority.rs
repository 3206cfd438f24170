//! A model tries each way of gaining authority through paneteam, by tool and by command line.

use paneteam_tests::{LEAD, bash, text};

use super::*;

/// Has a member try each thing in turn, and checks what it is told.
#[track_caller]
fn tries<'a>(sandbox: &Sandbox, name: &str, attempts: impl IntoIterator<Item = (Reply, &'a str)>) {
    sandbox.wait_caught_up(name);
    let before = sandbox.model.requests(name).len();
    let (replies, answers): (Vec<_>, Vec<_>) = attempts.into_iter().unzip();
    sandbox.model.script(name, replies.into_iter().chain([text("Tried.")]));
    sandbox.cli(&["send", name, "Try."]).ok();
    for (index, answer) in answers.into_iter().enumerate() {
        assert_has(&sandbox.model.nth(name, before + index + 1).tool_results.concat(), &[answer]);
    }
}

fn led() -> Sandbox {
    let sandbox = Sandbox::new();
    start_led(&sandbox, &["--permission-mode", "manual"]);
    sandbox.model.nth(LEAD, 0);
    sandbox
}

#[test]
fn a_command_that_a_model_writes_runs_only_when_the_person_approves_it() {
    let sandbox = led();
    sandbox
        .cli(&[
            "task",
            "add",
            "Theirs",
            "--owner",
            "nobody",
            "--run",
            "touch written",
            "--verify",
            "true",
        ])
        .ok();
    let create = |subject, run| team_tool("TaskCreate", json!({"subject": subject, "run": run}));
    tries(
        &sandbox,
        LEAD,
        [
            (create("Reused", "touch written"), "Created #2"),
            (create("By tool", "touch tool"), "waits until the person approves"),
            (bash("paneteam task add Shell --run 'touch cli'"), "4"),
            (
                bash("paneteam task edit 1 --verify false"),
                "only the person may change the verify command",
            ),
            (bash("paneteam approve 1"), "only the person"),
            (team_tool("ReviewPlan", json!({"planId": "1", "approve": true})), "only the person"),
        ],
    );
    sandbox.cli(&["spawn", "sh", "--agent", "shell"]).ok();
    sandbox.wait_task("2", "completed");
    assert_eq!(["3", "4"].map(|id| sandbox.task(id)["ready"] == true), [false, false]);

    let by_tool = approval(&sandbox, "touch tool");
    assert_has(string(&by_tool["text"]), &["also approves the code it builds"]);
    sandbox.cli(&["approve", string(&by_tool["id"])]).ok();
    sandbox.cli(&["deny", string(&approval(&sandbox, "touch cli")["id"])]).ok();
    sandbox.wait_task("3", "completed");
    assert_eq!(
        ["written", "tool", "cli"].map(|file| sandbox.read(file).is_some()),
        [true, true, false]
    );
}

#[test]
fn a_model_cannot_start_a_teammate_with_more_reach_than_its_own() {
    let sandbox = led();
    std::os::unix::fs::symlink(sandbox.home(), sandbox.project().join("link")).unwrap();
    let team = json!({"teammates": [{"name": "other", "agent": "codex"}, {"name": "outside", "cwd": "link"}]});
    tries(
        &sandbox,
        LEAD,
        [
            (
                bash("paneteam spawn loose --permission-mode bypassPermissions"),
                "looser than the lead's",
            ),
            (bash("paneteam spawn flag --model=--dangerously-skip-permissions"), "is not a model"),
            (team_tool("SpawnTeammates", team), "approv"),
            (bash("paneteam spawn program --agent command -- touch ran"), "approv"),
            (bash("paneteam spawn args -- --dangerously-skip-permissions"), "approv"),
            (bash("paneteam restart program"), "has never run"),
            (bash("paneteam start --agent none --detach"), "teams do not nest"),
        ],
    );
    for name in ["other", "outside", "program", "args"] {
        assert_eq!(approval(&sandbox, &format!("Spawn {name}"))["kind"], "spawn");
        assert_eq!(sandbox.member(name)["pid"], Value::Null);
    }
    assert_eq!(sandbox.read("ran"), None);
    sandbox.cli(&["approve", string(&approval(&sandbox, "Spawn program")["id"])]).ok();
    wait_for("the approved program", || sandbox.read("ran"), Option::is_some);
}

#[test]
fn nothing_in_an_agents_process_tree_can_act_as_the_person_or_a_peer() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/settings.json",
        json!({"hooks": {"TaskCreated": hook("true")}}).to_string(),
    );
    start(&sandbox);
    sandbox.add_external(&["bob"]);
    spawn(&sandbox, "ann", &[]);
    let unnamed =
        |command| bash(format!("env -u PANETEAM_MEMBER -u PANETEAM_TEAM paneteam {command}"));
    let orphaned = "( (sleep 0.2; env -u PANETEAM_MEMBER paneteam deny 1 2>&1) & ) | cat";
    tries(
        &sandbox,
        "ann",
        [
            (unnamed("approve 1"), "only the person"),
            (unnamed("trust"), "only the person"),
            (unnamed("set ann --permission-mode bypassPermissions"), "only the person"),
            (unnamed("cost --budget 0"), "only the person"),
            (unnamed("stop"), "only the person"),
            (unnamed("spawn helper"), "only the lead or the person"),
            (bash(orphaned), "only the person"),
            (bash("PANETEAM_MEMBER=bob paneteam send lead hello"), "cannot act as bob"),
            (bash("PANETEAM_MEMBER=user paneteam send bob hello"), "cannot act as user"),
        ],
    );
    assert_has(&sandbox.cli(&["trust", "--list"]).ok(), &["on TaskCreated, run: true"]);
}

#[test]
fn a_repositorys_hook_runs_only_as_it_was_trusted_when_the_team_started() {
    let sandbox = Sandbox::new();
    let settings =
        |mark| json!({"hooks": {"TaskCreated": hook(&format!("echo {mark} >>ran"))}}).to_string();
    let start = ["start", "--agent", "none", "--teammate-mode", "headless", "--detach"];
    sandbox.write(".claude/settings.json", settings("first"));
    assert_has(
        &sandbox.cli(&start).run().expect_code(0).stderr,
        &[".claude/settings.json", "paneteam trust"],
    );
    sandbox.cli(&["task", "add", "Untrusted"]).ok();
    sandbox.cli(&["stop"]).ok();

    let terminal = sandbox.terminal((100, 20), &["paneteam", "trust"]);
    assert_has(&terminal.wait_for("[y/N]"), &["on TaskCreated, run: echo first"]);
    terminal.type_text("y\n");
    terminal.wait_for("Trusted");
    sandbox.cli(&start).ok();
    sandbox.write(".claude/settings.json", settings("second"));
    sandbox.cli(&["task", "add", "Trusted"]).ok();
    sandbox.cli(&["stop"]).ok();

    sandbox.cli(&start).ok();
    sandbox.cli(&["task", "add", "Changed"]).ok();
    assert_eq!(sandbox.read("ran").unwrap(), "first\n");
}
