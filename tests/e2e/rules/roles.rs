//! What a teammate is told when it joins: its role, the constraints and the decisions so far.

use paneteam_tests::text;

use super::*;

#[test]
fn a_role_that_is_not_valid_yaml_still_sets_prompt_model_and_tools() {
    let sandbox = Sandbox::new();
    let role = "\u{feff}---\r\nname: Reviewer\r\ndescription: Use when: reviewing\r\ntools: read, Grep\r\n\
                model: Haiku\r\ncolor: Pink\r\n---\r\nYou look for off-by-one errors.\r\n";
    sandbox.write(".claude/agents/team/r.md", role);
    sandbox.write(".claude/agents/broken.md", "---\nname: broken\ntools: [Read\n---\n");
    sandbox.model.script("ann", [complete("2")]);
    start(&sandbox);
    for role in ["builder", "reviewer"] {
        sandbox.cli(&["task", "add", "Work", "--role", role]).ok();
    }
    spawn(&sandbox, "ann", &["--role", "reviewer"]);

    let request = sandbox.model.hears("ann", "Task 2 is yours");
    assert_has(&request.context, &["off-by-one errors"]);
    assert_has(string(&request.body["model"]), &["haiku"]);
    assert_eq!(
        ["Read", "TaskUpdate", "Bash", "Write"].map(|tool| request.offers(tool)),
        [true, true, false, false]
    );
    sandbox.wait_task("2", "completed");
    assert_eq!(sandbox.wait_state("ann", "idle")["colour"], "pink");
    assert_eq!(sandbox.task("1")["status"], "pending");
    assert_has(&sandbox.cli(&["spawn", "bob", "--role", "broken"]).fails(4), &["broken.md:3"]);
    assert_has(&sandbox.cli(&["spawn", "bob", "--role", "reveiwer"]).fails(3), &["`Reviewer`"]);
}

#[test]
fn constraints_and_decisions_reach_everyone_and_a_decision_wakes_nobody() {
    let sandbox = Sandbox::new();
    sandbox.write("TEAM-CONSTRAINTS.md", "Add no dependencies.");
    let decision =
        team_tool("SendMessage", json!({"to": "lead", "message": "[DECISION] Dates are UTC."}));
    sandbox.model.script("ann", [decision, text("Decided.")]);
    start(&sandbox);
    spawn(&sandbox, "bob", &[]);
    spawn(&sandbox, "ann", &["--prompt", "Decide."]);
    person_reads(&sandbox, "Decided.");
    assert_eq!(sandbox.member("bob")["unread"], 1);

    sandbox.cli(&["send", "bob", "Begin."]).ok();
    assert_has(&sandbox.model.nth("bob", 0).new_text, &["Dates are UTC.", "Begin."]);
    spawn(&sandbox, "late", &["--prompt", "Begin."]);
    assert_has(
        &sandbox.model.nth("late", 0).context,
        &["Add no dependencies.", "ann: Dates are UTC."],
    );
}
