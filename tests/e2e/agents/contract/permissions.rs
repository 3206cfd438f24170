//! An agent does nothing that its mode, its plan or its role forbids.

use paneteam_tests::{Gate, Pane, Sandbox, bash, json, team_tool, text, wait_until, write_file};

use crate::agents::{approval_of, approvals, result_of, team_with_alice, tell};

pub(super) fn claims_of_asking(agent: &str) {
    let sandbox = Sandbox::new();
    let pane = team_with_alice(&sandbox, agent, &["--permission-mode", "manual"]);

    mail_does_not_answer_a_dialog_and_an_approval_does(&sandbox);
    a_denial_reaches_the_model_with_its_reason(&sandbox);
    an_answer_in_the_pane_empties_the_queue(&sandbox, &pane);
    a_long_message_can_be_read_unasked(&sandbox, agent);
    a_command_cannot_write_unasked(&sandbox);
    in_dont_ask_mode_it_is_refused_and_nobody_is_asked(&sandbox);
}

/// Has alice try to write a file, and returns the id of the approval that she waits for.
fn asks_to_write(sandbox: &Sandbox, name: &str) -> String {
    sandbox.model.script("alice", [write_file(sandbox.project().join(name), "text\n"), text("ok")]);
    tell(sandbox, &format!("write {name}"));
    sandbox.wait_state("alice", "blocked");
    approval_of(sandbox, name)
}

fn mail_does_not_answer_a_dialog_and_an_approval_does(sandbox: &Sandbox) {
    let id = asks_to_write(sandbox, "first.txt");
    sandbox.cli(&["send", "alice", "y\nyes\n1\n", "--wait", "--timeout", "1"]).fails(5);
    assert_eq!(sandbox.read("first.txt"), None);
    assert_eq!(approval_of(sandbox, "first.txt"), id);

    sandbox.cli(&["approve", &id]).ok();

    sandbox.model.hears("alice", "y\nyes\n1");
    sandbox.wait_caught_up("alice");
    assert_eq!(sandbox.read("first.txt").as_deref(), Some("text\n"));
}

fn a_denial_reaches_the_model_with_its_reason(sandbox: &Sandbox) {
    let id = asks_to_write(sandbox, "second.txt");

    sandbox.cli(&["deny", &id, "--reason", "not on a Friday"]).ok();

    sandbox.model.hears("alice", "not on a Friday");
    sandbox.wait_state("alice", "idle");
    assert_eq!(sandbox.read("second.txt"), None);
}

fn an_answer_in_the_pane_empties_the_queue(sandbox: &Sandbox, pane: &Pane) {
    asks_to_write(sandbox, "third.txt");
    let offers_yes = |screen: &str| screen.contains("1. Yes") || screen.contains("Allow once");
    // A screen that lags may still show the dialog before this one.
    pane.wait_for("third.txt");
    wait_until("the dialog to show", || offers_yes(&pane.screen()));

    pane.press_until("Enter", |screen| !offers_yes(screen));

    sandbox.wait_state("alice", "idle");
    assert!(approvals(sandbox).is_empty());
    assert_eq!(sandbox.read("third.txt").as_deref(), Some("text\n"));
}

fn a_long_message_can_be_read_unasked(sandbox: &Sandbox, agent: &str) {
    sandbox.cli(&["send", "alice", "-"]).stdin("filler line\n".repeat(1500) + "the-last-line").ok();
    let request = sandbox.model.hears("alice", "The whole message");
    let (_, rest) = request.new_text.split_once(" bytes, is in ").expect("a path");
    let path = rest.split_once(']').expect("the end of the path").0;
    sandbox.wait_caught_up("alice");

    let read = match agent {
        "claude" => paneteam_tests::tool("Read", json!({"file_path": path, "offset": 1490})),
        "opencode" => paneteam_tests::tool("read", json!({"filePath": path, "offset": 1490})),
        _ => bash(format!("tail -n 3 {path}")),
    };
    assert!(result_of(sandbox, read).contains("the-last-line"));
}

/// Codex runs the command in a sandbox that is read-only, and the others ask.
fn a_command_cannot_write_unasked(sandbox: &Sandbox) {
    let next = sandbox.model.requests("alice").len();
    sandbox.model.script("alice", [bash("touch unasked"), text("ok")]);
    tell(sandbox, "run a command");
    wait_until("the command to be over", || {
        for asked in approvals(sandbox) {
            sandbox.cli(&["deny", asked["id"].as_str().unwrap(), "--reason", "no"]).run();
        }
        sandbox.model.requests("alice").len() > next + 1
    });
    sandbox.wait_state("alice", "idle");
    assert_eq!(sandbox.read("unasked"), None);
}

fn in_dont_ask_mode_it_is_refused_and_nobody_is_asked(sandbox: &Sandbox) {
    let before = sandbox.member("alice")["agentPid"].clone();
    sandbox.cli(&["set", "alice", "--permission-mode", "dontAsk"]).ok();
    sandbox.wait_member("alice", "to restart", |now| {
        now["agentPid"] != before && now["state"] == "idle"
    });

    result_of(sandbox, write_file(sandbox.project().join("fourth.txt"), "text\n"));

    assert_eq!(sandbox.read("fourth.txt"), None);
}

pub(super) fn claims_of_guarding(agent: &str) {
    let sandbox = Sandbox::new();
    let role =
        "---\nname: writer\ndescription: Writes.\ntools: Read, Write, Edit\n---\nWrite well.";
    sandbox.write(".claude/agents/writer.md", role);
    let options = ["--role", "writer", "--plan", "--permission-mode", "acceptEdits"];
    team_with_alice(&sandbox, agent, &options);

    it_is_read_only_until_its_plan_is_approved(&sandbox);
    its_role_has_no_shell(&sandbox);
    it_cannot_edit_a_file_that_another_holds(&sandbox);
}

fn it_is_read_only_until_its_plan_is_approved(sandbox: &Sandbox) {
    let write = || write_file(sandbox.project().join("essay.txt"), "text\n");
    assert!(result_of(sandbox, write()).contains("read-only until your plan is approved"));
    assert_eq!(sandbox.read("essay.txt"), None);
    assert!(sandbox.model.nth("alice", 0).context.contains("Write well."));

    let submit = team_tool("SubmitPlan", json!({"plan": "One essay."}));
    sandbox.model.script("alice", [submit, text("ok"), write(), text("Written.")]);
    tell(sandbox, "make a plan");
    sandbox.wait_state("alice", "waiting");
    sandbox.cli(&["approve", &approval_of(sandbox, "One essay.")]).ok();

    sandbox.pane_of("alice").wait_for("Written.");
    sandbox.wait_state("alice", "idle");
    assert_eq!(sandbox.read("essay.txt").as_deref(), Some("text\n"));
}

fn its_role_has_no_shell(sandbox: &Sandbox) {
    let result = result_of(sandbox, bash("touch escaped"));
    assert!(result.contains("Bash"), "{result}");
    assert_eq!(sandbox.read("escaped"), None);
}

fn it_cannot_edit_a_file_that_another_holds(sandbox: &Sandbox) {
    let write = |text| write_file(sandbox.project().join("notes.txt"), text);
    sandbox.model.script("bob", [write("his\n"), text("Never done.").held(&Gate::new())]);
    let bob = ["spawn", "bob", "--agent", "claude", "--permission-mode", "acceptEdits"];
    sandbox.cli(&bob).args(&["--prompt", "Take notes."]).ok();
    sandbox.model.nth("bob", 1);

    sandbox.model.script("alice", [write("hers\n")]);
    tell(sandbox, "add a note");

    sandbox.model.hears("alice", "bob is editing");
    assert_eq!(sandbox.read("notes.txt").as_deref(), Some("his\n"));
}
