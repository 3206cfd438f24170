//! The slips of a newcomer, each answered with the way forward.

use paneteam_tests::{Sandbox, assert_has, json, paneteam_binary, wait_for};

use super::team_of;

#[test]
fn a_wrong_word_is_answered_with_the_right_one() {
    let sandbox = team_of(&["ann"]);
    for (line, code, remedy) in [
        ("list", 2, "`paneteam status`"),
        ("send ann hello there", 2, "in quotes"),
        ("task add Fix the bug", 2, "in quotes"),
        ("spawn bo --agent command ./bot", 2, "[-- <"),
        ("spawn bo --agent cluade", 2, "did you mean claude?"),
        ("cost --budget 3M", 2, "such as 3000000"),
        ("resume", 4, "`paneteam watch`"),
    ] {
        let words: Vec<_> = line.split(' ').collect();
        assert_has(&sandbox.cli(&words).fails(code), &[remedy]);
    }
    assert_eq!(sandbox.cli(&["task", "create", "Lint"]).json()["subject"], "Lint");
    assert_eq!(sandbox.cli(&["cost", "--budget", "3_000"]).json()["budget"], 3000);
    sandbox.terminal((80, 24), &["sh", "-c", "paneteam inbox; cat"]).wait_for("no unread mail");

    sandbox.cli(&["stop"]).ok();
    assert_has(&sandbox.cli(&["status"]).run().stderr, &["`paneteam resume --team project`"]);
}

#[test]
fn an_agent_that_is_not_installed_is_named_with_its_package_and_no_team_is_made() {
    let sandbox = Sandbox::new();
    sandbox.write("paneteam.toml", "[[teammate]]\nname = 'a'\nagent = 'codex'\n");
    sandbox.set_env("PATH", sandbox.root().join("bin"));
    for (command, package) in [("claude", "@anthropic-ai/claude-code"), ("run", "@openai/codex")] {
        let said = sandbox.command(paneteam_binary()).args(&[command]).fails(1);
        assert!(said.starts_with("error: "), "{said}");
        assert_has(&said, &["is not installed", package]);
    }
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
}

#[test]
fn leaving_an_attached_team_says_whether_it_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.start_team("tmux");
    let attach = || {
        let terminal = sandbox.terminal((100, 30), &["sh", "-c", "paneteam attach; cat"]);
        terminal.wait_for("^B d detach");
        terminal
    };
    let first = attach();
    first.press("C-b");
    first.press("d");
    wait_for("the way back", || first.history(), |said| said.contains("project goes on"));

    let second = attach();
    sandbox.cli(&["stop"]).ok();
    let said = wait_for("its end", || second.history(), |said| said.contains("has stopped"));
    assert!(!said.contains("[exited]"), "{said}");
}
