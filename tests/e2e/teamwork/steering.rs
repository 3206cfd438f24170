//! The person steps in, and teammates are asked to leave.

use paneteam_tests::{Gate, LEAD, Sandbox, assert_has, json, team_tool, text, wait_for};

#[test]
fn the_person_stops_and_corrects_a_teammate_in_its_pane_and_the_lead_sleeps_on() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    let form = team_tool("TaskCreate", json!({"subject": "Email provider"}))
        .and(team_tool("SpawnTeammates", json!({"teammates": [{"name": "alice"}]})));
    model.script(LEAD, [form, text("Alice is on it."), text("It uses SMTP.")]);
    let done = json!({"taskId": "1", "status": "completed", "result": "Sent by SMTP."});
    let never = text("The wrong way.").held(&Gate::new());
    model.script("alice", [never, text("Which port?"), team_tool("TaskUpdate", done)]);
    let lead = sandbox.start_lead("claude", &["--prompt", "Add email."]);
    model.hears("alice", "Task 1 is yours");
    let alice = sandbox.pane_of("alice");

    alice.press("Escape");
    assert_eq!(sandbox.wait_state("alice", "paused")["task"], "1");
    let border = || alice.format("#{E:pane-border-format}");
    wait_for("her border", border, |border| border.contains("paused"));
    sandbox.cli(&["send", "alice", "A note.", "--wait", "--timeout", "1"]).member(LEAD).fails(5);
    assert_eq!(model.requests("alice").len(), 1);

    alice.submit("Use SMTP.");
    model.hears("alice", "Use SMTP.");
    lead.wait_for("It uses SMTP.");
    assert_has(&model.nth(LEAD, 2).new_text, &["Sent by SMTP."]);
    assert_eq!(model.times_heard("alice", "A note.\n</team-mail>"), 1);
    assert_eq!(model.times_heard("alice", "still open"), 0);
    assert_eq!(model.requests(LEAD).len(), 3);
}

#[test]
fn a_busy_teammate_may_decline_to_stop_or_agree_and_an_idle_one_is_not_asked() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    sandbox.start_team("headless");
    for name in ["busy", "idle"] {
        sandbox.cli(&["spawn", name, "--agent", "claude"]).ok();
    }
    let answer = |answer| team_tool("AnswerShutdown", answer);
    let decline = answer(json!({"approve": false, "reason": "Half the file is written."}));
    model.script("busy", [text("Begun."), text("Still going."), decline, text("Going on.")]);
    sandbox.cli(&["task", "add", "Rewrite", "--owner", "busy"]).ok();
    model.hears("busy", "still open");
    sandbox.wait_caught_up("busy");

    assert_eq!(sandbox.cli(&["stop", "idle"]).json()["state"], "stopped");
    assert_eq!(model.requests("idle").len(), 0);

    assert_has(&sandbox.cli(&["stop", "busy"]).fails(4), &["Half the file is written.", "--force"]);
    model.hears("busy", "Your reason has been passed on");
    assert_eq!(sandbox.wait_state("busy", "idle")["task"], "1");

    model.script("busy", [answer(json!({"approve": true}))]);
    assert_eq!(sandbox.cli(&["stop", "busy"]).json()["state"], "stopped");
    let task = sandbox.task("1");
    assert_eq!((&task["status"], &task["owner"]), (&json!("pending"), &json!(null)));
}
