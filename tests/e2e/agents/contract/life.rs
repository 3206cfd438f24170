//! Errors, crashes, resuming and leaving.

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Sandbox, Value, http_error, text, wait_for};

use crate::agents::{team_with_alice, tell};

const SETTINGS: [&str; 3] =
    [".claude/settings.json", ".codex/config.toml", ".config/opencode/opencode.json"];

pub(super) fn claims(agent: &str) {
    let sandbox = Sandbox::new();
    sandbox.set_env("PANETEAM_RETRY_SECONDS", "2");
    team_with_alice(&sandbox, agent, &[]);

    an_error_shows_as_failed_until_mail_comes(&sandbox);
    a_rate_limit_shows_as_limited_and_is_retried(&sandbox);
    a_crash_is_resumed_with_its_conversation(&sandbox);
    a_killed_host_leaves_nothing_and_a_restart_brings_the_conversation_back(&sandbox);
    nothing_outlives_it(&sandbox);
    the_persons_files_hold_nothing_of_ours(&sandbox);
}

fn an_error_shows_as_failed_until_mail_comes(sandbox: &Sandbox) {
    sandbox.model.policy("alice", |_| http_error(400));
    tell(sandbox, "remember the heron");
    sandbox.wait_state("alice", "failed");

    sandbox.model.policy("alice", |_| text("ok"));
    tell(sandbox, "try again");
    sandbox.wait_state("alice", "idle");
}

fn a_rate_limit_shows_as_limited_and_is_retried(sandbox: &Sandbox) {
    sandbox.model.policy("alice", |request| match request.context.contains("A rate limit cut") {
        true => text("ok"),
        false => http_error(429),
    });
    tell(sandbox, "one more");

    sandbox.model.hears("alice", "A rate limit cut");
    sandbox.wait_caught_up("alice");
    let is_limited =
        |event: &Value| event["event"] == "state" && event["text"].to_string().contains("limited");
    assert!(sandbox.events().iter().any(is_limited));
}

fn pid(member: &Value, key: &str) -> u32 {
    member[key].as_u64().expect("a pid") as u32
}

fn a_crash_is_resumed_with_its_conversation(sandbox: &Sandbox) {
    let before = sandbox.member("alice");
    let helpers = processes::descendants(pid(&before, "pid"));

    processes::signal(pid(&before, "agentPid"), Signal::SIGKILL);

    processes::wait_gone(&helpers);
    let is_back = |now: &Value| now["agentPid"] != before["agentPid"] && now["state"] == "idle";
    sandbox.wait_member("alice", "to be back", is_back);
    sandbox.model.script("alice", [text("Still here.")]);
    assert!(tell(sandbox, "are you there").context.contains("remember the heron"));
    sandbox.pane_of("alice").wait_for("Still here.");
    sandbox.wait_state("alice", "idle");
}

fn a_killed_host_leaves_nothing_and_a_restart_brings_the_conversation_back(sandbox: &Sandbox) {
    let host = pid(&sandbox.member("alice"), "pid");
    let own = processes::descendants(host);

    processes::signal(host, Signal::SIGKILL);

    processes::wait_gone(&own);
    sandbox.wait_state("alice", "dead");
    sandbox.cli(&["restart", "alice"]).ok();
    assert!(tell(sandbox, "welcome back").context.contains("remember the heron"));
    sandbox.wait_state("alice", "idle");
}

fn nothing_outlives_it(sandbox: &Sandbox) {
    let own = processes::descendants(pid(&sandbox.member("alice"), "pid"));
    assert!(own.iter().any(|&pid| processes::command_line(pid).ends_with("paneteam mcp")));

    sandbox.cli(&["stop", "alice"]).ok();
    assert!(!own.into_iter().any(processes::alive));

    sandbox.cli(&["stop"]).ok();
    wait_for("the team's processes to end", || sandbox.processes(), Vec::is_empty);
}

/// The agents keep notes of their own in these files, so they are not compared whole.
fn the_persons_files_hold_nothing_of_ours(sandbox: &Sandbox) {
    for file in SETTINGS {
        let text = sandbox.read(sandbox.home().join(file)).expect("the kit wrote it");
        assert!(!["team", "hook"].iter().any(|ours| text.contains(ours)), "{file}: {text}");
    }
    let left: Vec<_> = std::fs::read_dir(sandbox.project()).unwrap().collect();
    assert!(left.is_empty(), "{left:?}");
}
