//! Rate limits, API errors, dialogs and stalls are shown, and lose no task or mail.

use std::time::Duration;

use paneteam_tests::{Gate, http_error, json, team_tool, text};

use super::*;

fn team_with(variable: &str, value: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.set_env(variable, value);
    sandbox.set_env("CLAUDE_CODE_MAX_RETRIES", "0");
    sandbox.start_team("headless");
    sandbox
}

fn complete_task_one() -> paneteam_tests::Reply {
    team_tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}))
}

#[test]
fn a_rate_limited_member_keeps_its_task_and_mail_and_goes_on_by_itself() {
    let sandbox = team_with("PANETEAM_RETRY_SECONDS", "3");
    let gate = Gate::new();
    sandbox.model.script("ann", [http_error(429), text("Back.").held(&gate), complete_task_one()]);
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();

    assert_eq!(sandbox.wait_state("ann", "limited")["task"], "1");
    sandbox.cli(&["send", "ann", "Use green."]).ok();
    let retry = sandbox.model.hears("ann", "A rate limit cut");
    gate.open();

    assert!(retry.received - sandbox.model.nth("ann", 0).received >= Duration::from_secs(3));
    sandbox.model.hears("ann", "Use green.");
    sandbox.wait_task("1", "completed");
}

#[test]
fn members_that_hit_a_rate_limit_together_plan_their_retries_apart() {
    let sandbox = team_with("PANETEAM_RETRY_SECONDS", "600");
    sandbox.model.default_policy(|_| http_error(429));
    let names = ["ann", "bob", "cat", "dan", "eve"];
    let spawns = names.map(|name| sandbox.cli(&["spawn", name, "--agent", "claude"]).spawn());
    spawns.into_iter().for_each(|spawn| drop(spawn.finish().expect_code(0)));
    sandbox.cli(&["send", "--all", "Go."]).ok();

    let mut retries = names.map(|name| {
        sandbox.wait_state(name, "limited");
        let record = sandbox.read(team_file(&sandbox, &format!("members/{name}.json"))).unwrap();
        let record: Value = serde_json::from_str(&record).unwrap();
        record["retryAt"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second()
    });

    retries.sort_unstable();
    assert!(retries.windows(2).all(|pair| pair[1] - pair[0] >= 200), "{retries:?}");
}

#[test]
fn an_api_error_reaches_the_lead_and_a_fresh_restart_hands_over_the_task() {
    let sandbox = team();
    sandbox.model.policy("ann", |_| http_error(400));
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();

    assert!(told(&sandbox, "ended in an error").contains("400"));
    assert_eq!(sandbox.member("ann")["state"], "failed");

    sandbox.model.policy("ann", |request| {
        match request.new_text.contains("Paint the fence") && request.opens_turn() {
            true => complete_task_one(),
            false => text("Done."),
        }
    });
    sandbox.cli(&["restart", "ann", "--fresh"]).ok();
    assert_eq!(sandbox.wait_task("1", "completed")["owner"], "ann");
}

#[test]
fn a_refused_login_shows_as_blocked_and_keeps_the_task() {
    let sandbox = team_with("PANETEAM_RETRY_SECONDS", "600");
    sandbox.model.policy("ann", |_| http_error(401));
    spawn_claude(&sandbox, "ann");
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();

    assert_eq!(sandbox.wait_state("ann", "blocked")["task"], "1");
}

#[test]
fn members_that_show_no_progress_are_flagged_until_they_go_on() {
    let sandbox = team_with("PANETEAM_STALL_SECONDS", "1");
    let gate = Gate::new();
    sandbox.model.script("ann", [text("At last.").held(&gate)]);
    sandbox.cli(&["spawn", "bob", "--agent", "shell"]).ok();
    sandbox.cli(&["task", "add", "Hang", "--run", "until [ -e go ]; do sleep 0.05; done"]).ok();
    told(&sandbox, "bob has shown no sign of progress");
    sandbox.cli(&["spawn", "ann", "--agent", "claude", "--prompt", "Think."]).ok();
    told(&sandbox, "ann has shown no sign of progress");

    gate.open();
    sandbox.write("go", "");

    for name in ["ann", "bob"] {
        assert_eq!(sandbox.wait_state(name, "idle")["detail"], Value::Null);
    }
}
