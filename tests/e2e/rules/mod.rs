//! The rules that paneteam enforces on a team, each tried by a scripted model where it can be.

mod approvals;
mod authority;
mod budget;
mod files;
mod gates;
mod ownership;
mod plans;
mod roles;

use paneteam_tests::{Reply, Sandbox, Value, assert_has, json, team_tool, wait_for};

/// A headless team that the person leads, in which Claude Code may run any shell command.
fn start(sandbox: &Sandbox) {
    allow_bash(sandbox);
    sandbox.start_team("headless");
}

/// The same under a Claude Code lead, which is given a prompt.
fn start_led(sandbox: &Sandbox, options: &[&str]) {
    allow_bash(sandbox);
    sandbox.start_led_team(options);
}

fn allow_bash(sandbox: &Sandbox) {
    change_settings(sandbox, |settings| settings["permissions"]["allow"] = json!(["Bash"]));
}

/// Changes the person's own Claude Code settings.
fn change_settings(sandbox: &Sandbox, change: impl FnOnce(&mut Value)) {
    let path = sandbox.home().join(".claude/settings.json");
    let mut settings =
        sandbox.read(&path).map_or(json!({}), |text| serde_json::from_str(&text).unwrap());
    change(&mut settings);
    sandbox.write(path, settings.to_string());
}

fn hook(command: &str) -> Value {
    json!([{"hooks": [{"type": "command", "command": command}]}])
}

/// Adds a Claude Code teammate that may edit unasked.
fn spawn(sandbox: &Sandbox, name: &str, options: &[&str]) {
    sandbox
        .cli(&["spawn", name, "--agent", "claude", "--permission-mode", "acceptEdits"])
        .args(options)
        .ok();
}

fn complete(id: &str) -> Reply {
    team_tool("TaskUpdate", json!({"taskId": id, "status": "completed", "result": "done"}))
}

/// Waits for an entry of the approval queue whose text holds `text`.
#[track_caller]
fn approval(sandbox: &Sandbox, text: &str) -> Value {
    let find = || {
        let queue = sandbox.cli(&["approvals"]).json();
        queue
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| string(&entry["text"]).contains(text))
            .cloned()
    };
    wait_for(&format!("an approval of {text:?}"), find, Option::is_some).unwrap()
}

/// Waits until the person has mail that holds `text`, and returns all that they read on the way.
#[track_caller]
fn person_reads(sandbox: &Sandbox, text: &str) -> String {
    let mut read = String::new();
    let more = || {
        read += &sandbox.cli(&["inbox"]).ok();
        read.clone()
    };
    wait_for(&format!("mail with {text:?}"), more, |read| read.contains(text))
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}
