//! The real agent CLIs as members: what all three must do, and what is particular to each.

mod contract;
mod mixed;
mod personal;
mod variants;

use paneteam_tests::{Pane, Request, Sandbox, Value, json, text, wait_for};

/// Starts a team in tmux that the person leads, and in it alice, who runs `agent` with `options`.
fn team_with_alice<'a>(sandbox: &'a Sandbox, agent: &str, options: &[&str]) -> Pane<'a> {
    // Like the kit's Claude Code, this person's opencode has one command allowed by name.
    sandbox.opencode_settings(json!({"permission": {"bash": {"echo *": "allow"}}}));
    sandbox.start_team("tmux");
    sandbox.cli(&["spawn", "alice", "--agent", agent]).args(options).ok();
    sandbox.wait_state("alice", "idle");
    sandbox.pane_of("alice")
}

/// Sends alice mail, and returns the request in which her model gets it. Her host has recorded the
/// receipt by then, so any later `idle` is the end of that turn.
#[track_caller]
fn tell(sandbox: &Sandbox, words: &str) -> std::sync::Arc<Request> {
    // An agent's own instructions may hold the same words.
    let sent = std::time::Instant::now();
    sandbox.cli(&["send", "alice", words, "--wait"]).ok();
    sandbox
        .model
        .wait("alice", |request| request.received > sent && request.new_text.contains(words))
}

/// Has alice make one tool call, and returns its result once her turn is over.
#[track_caller]
fn result_of(sandbox: &Sandbox, call: paneteam_tests::Reply) -> String {
    let next = sandbox.model.requests("alice").len();
    sandbox.model.script("alice", [call, text("ok")]);
    tell(sandbox, &format!("step {next}."));
    let result = sandbox.model.nth("alice", next + 1).tool_results.concat();
    sandbox.wait_state("alice", "idle");
    result
}

fn approvals(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.cli(&["approvals"]).json().as_array().expect("a list").clone()
}

/// Waits for the one entry of the approval queue, which must mention `subject`. Returns its id.
#[track_caller]
fn approval_of(sandbox: &Sandbox, subject: &str) -> String {
    let is_it = |entry: &Value| entry["text"].as_str().is_some_and(|text| text.contains(subject));
    let queue = wait_for(subject, || approvals(sandbox), |all| all.len() == 1 && is_it(&all[0]));
    queue[0]["id"].as_str().expect("an id").to_owned()
}
