//! What is particular to hosting the real Claude Code.

mod keyboard;
mod mail;
mod personal;
mod starting;

use paneteam_tests::{Pane, Reply, Sandbox, bash};

/// Starts a team in tmux with one idle Claude Code, `alice`, and returns her pane.
fn alice(sandbox: &Sandbox) -> Pane<'_> {
    sandbox.start_team("tmux");
    sandbox.cli(&["spawn", "alice", "--agent", "claude"]).ok();
    sandbox.wait_state("alice", "idle");
    sandbox.pane_of("alice")
}

fn send(sandbox: &Sandbox, words: &str) {
    sandbox.cli(&["send", "alice", words]).ok();
}

/// Starts her first turn by hand, so that the next mail shows in her pane as it is queued. Mail that
/// she was slow to take would move what follows it to the other route, which shows nothing.
fn begin_turn(sandbox: &Sandbox, pane: &Pane) {
    pane.submit("Start.");
    sandbox.model.nth("alice", 0);
}

/// A short step of a long turn.
fn step() -> Reply {
    bash("sleep 0.2")
}

/// Waits until `alice` has read all her mail and come to rest.
fn wait_caught_up(sandbox: &Sandbox) {
    sandbox.wait_caught_up("alice");
}

/// How often her model was given a message. Its first line is also its summary, which is not counted.
fn times_read(sandbox: &Sandbox, words: &str) -> usize {
    sandbox.model.times_heard("alice", &format!("{words}\n</team-mail>"))
}
