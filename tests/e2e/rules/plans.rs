//! Plans and delegate mode: members that may only look.

use paneteam_tests::{LEAD, bash, text, write_file};

use super::*;

fn review(id: &str, approve: bool) -> Reply {
    team_tool("ReviewPlan", json!({"planId": id, "approve": approve, "feedback": "Keep it small."}))
}

#[test]
fn a_planner_changes_nothing_until_its_current_plan_is_approved() {
    let sandbox = Sandbox::new();
    sandbox.write("old.txt", "the old way");
    let write = || write_file(sandbox.project().join("new.txt"), "x");
    let plan = |plan| team_tool("SubmitPlan", json!({"plan": plan}));
    let team = json!({"teammates": [{"name": "ann", "plan": true, "prompt": "Improve it."}]});
    sandbox.model.script(
        "ann",
        [write(), bash("echo x > new.txt"), bash("cat old.txt | head -1"), plan("Rewrite it all.")],
    );
    sandbox.model.script("ann", [text("Waiting."), plan("Add one file."), text("Waiting.")]);
    sandbox.model.script(LEAD, [team_tool("SpawnTeammates", team)]);
    start_led(&sandbox, &["--permission-mode", "acceptEdits"]);

    sandbox.model.hears(LEAD, "Rewrite it all.");
    assert_has(&sandbox.model.nth("ann", 1).new_text, &["read-only until your plan"]);
    assert_has(&sandbox.model.nth("ann", 2).new_text, &["read-only until your plan"]);
    assert_has(&sandbox.model.nth("ann", 3).new_text, &["the old way"]);
    let lead_does = |reply| {
        sandbox.wait_state("ann", "waiting");
        sandbox.wait_caught_up(LEAD);
        sandbox.model.script(LEAD, [reply]);
        sandbox.cli(&["send", LEAD, "Decide."]).ok();
    };
    lead_does(review("1", false));
    assert_has(&sandbox.model.hears("ann", "rejected plan 1").new_text, &["Keep it small."]);
    sandbox.model.hears(LEAD, "Add one file.");
    lead_does(review("1", true));
    sandbox.model.hears(LEAD, "approval 1 is not waiting");
    assert_eq!(
        (sandbox.read("new.txt"), &approval(&sandbox, "Add one file.")["kind"]),
        (None, &json!("plan"))
    );

    sandbox.model.script("ann", [write(), text("Written.")]);
    lead_does(review("2", true));
    sandbox.model.hears(LEAD, "Written.");
    assert!(sandbox.read("new.txt").is_some());
}

#[test]
fn a_delegating_lead_cannot_edit_but_its_teammate_can_and_the_person_can_lift_it() {
    let sandbox = Sandbox::new();
    let write = |file| write_file(sandbox.project().join(file), "x");
    let team = json!({"teammates": [{"name": "ann", "prompt": "Build."}]});
    sandbox.model.script(
        LEAD,
        [write("lead.txt"), bash("touch lead.txt"), team_tool("SpawnTeammates", team)],
    );
    sandbox.model.script("ann", [write("ann.txt"), text("Built.")]);
    start_led(&sandbox, &["--delegate", "--permission-mode", "acceptEdits"]);

    sandbox.model.hears(LEAD, "Built.");
    assert_eq!(sandbox.model.times_heard(LEAD, "change nothing yourself"), 2);
    assert_eq!((sandbox.read("lead.txt"), sandbox.read("ann.txt")), (None, Some("x".into())));

    sandbox.wait_caught_up(LEAD);
    sandbox.cli(&["set", "lead", "--delegate", "off"]).ok();
    sandbox.model.script(LEAD, [write("lead.txt")]);
    sandbox.cli(&["send", LEAD, "Do it yourself."]).ok();
    wait_for("the lead's edit", || sandbox.read("lead.txt"), Option::is_some);
}
