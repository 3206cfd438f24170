//! Counting tokens, and the budget.

use paneteam_tests::{bash, text};

use super::*;

#[test]
fn a_budget_warns_then_pauses_the_team_and_raising_it_loses_nothing() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    spawn(&sandbox, "ann", &["--prompt", "Warm up."]);
    let cost = || sandbox.cli(&["cost"]).json();
    let one_request =
        wait_for("a count", || cost()["tokens"].as_u64().unwrap(), |tokens| *tokens > 0);
    sandbox.wait_state("ann", "idle");

    sandbox.cli(&["cost", "--budget", &(one_request * 10).to_string()]).ok();
    sandbox.model.policy("ann", |request| {
        if request.context.contains("paused by its budget") {
            text("Going on.")
        } else {
            bash("true")
        }
    });
    sandbox.cli(&["task", "add", "Endless"]).ok();
    assert_has(&person_reads(&sandbox, "The team is paused"), &["The team has used"]);
    sandbox.wait_state("ann", "paused");
    sandbox.cli(&["send", "ann", "Kept for later."]).ok();
    let report = cost();
    assert_eq!(report["members"][0]["usage"], report["total"]);
    assert!(report["tasks"][0]["usage"]["outputTokens"].as_u64().unwrap() > 0);
    assert_eq!(sandbox.task("1")["status"], "in_progress");

    sandbox.cli(&["cost", "--budget", &(one_request * 100).to_string()]).ok();
    assert_has(&sandbox.model.hears("ann", "Kept for later.").new_text, &["paused by its budget"]);
}
