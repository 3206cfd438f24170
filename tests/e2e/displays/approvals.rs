//! An approval that has no dialog stays in sight in tmux until it is answered.

use paneteam_tests::{Sandbox, json, wait_for};

/// Starts a team whose lead is a script. It asks for a teammate of another kind, then waits.
const ASKING_LEAD: [&str; 7] = [
    "paneteam",
    "--agent",
    "command",
    "--",
    "sh",
    "-c",
    "paneteam spawn bo --agent shell; exec cat",
];

#[test]
fn in_the_private_server_the_status_line_names_the_key_that_answers_a_spawn() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.terminal((80, 24), &ASKING_LEAD);
    terminal.wait_for("team-lead  needs you · run `paneteam approvals`");
    terminal.wait_for("^B a: see what needs you");

    terminal.press("C-b");
    terminal.press("a");
    terminal.wait_for("review and answer");
    terminal.press("Enter");
    terminal.wait_for("y approve");
    terminal.press("y");
    sandbox.wait_state("bo", "idle");
    terminal.wait_for("Enter open");
    terminal.press("q");
    let is_calm = |screen: &String| {
        screen.contains("bo  idle") && !screen.contains("Members") && !screen.contains("needs you")
    };
    wait_for("the panes alone", || terminal.screen(), is_calm);

    terminal.press("C-b");
    terminal.press("a");
    terminal.wait_for("Enter open");
    terminal.press("Enter");
    wait_for("the lead's pane", || terminal.screen(), is_calm);
}

#[test]
fn in_the_persons_tmux_a_lone_lead_has_a_border_only_while_it_asks() {
    let sandbox = Sandbox::new();
    let lead = sandbox.tmux().start((100, 30), &ASKING_LEAD);
    sandbox.wait_running();
    lead.tmux.attach((100, 30)).wait_for("team-lead  needs you");

    sandbox.cli(&["deny", "1"]).ok();

    assert_eq!(sandbox.cli(&["approvals"]).json(), json!([]));
    let options = || lead.tmux.run(&["show-options", "-w", "-t", &lead.id]);
    wait_for("the border to go", options, |options| !options.contains("border"));
}
