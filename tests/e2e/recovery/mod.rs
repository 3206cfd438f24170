//! Crashes, restarts, limits and trouble with the model or the disk lose nothing.

mod chaos;
mod cleaning;
mod damage;
mod deaths;
#[cfg(target_os = "linux")]
mod disk;
mod format;
mod limits;
mod model_trouble;
mod resuming;

use std::path::PathBuf;

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Sandbox, Value, wait_for};

/// Leaves a child that a hang-up, a signal to its group and a polite request all miss.
const STUBBORN: &str = r#"
set -m
trap '' HUP TERM
sleep 600 &
echo $! >"$PANETEAM_MEMBER.child"
paneteam task claim --json >>"$PANETEAM_MEMBER.claims"
wait"#;

/// A headless team that the person leads. It is called `project`.
fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox
}

fn team_file(sandbox: &Sandbox, path: &str) -> PathBuf {
    sandbox.state().join("teams/project").join(path)
}

/// Spawns a stubborn member, which claims a task if one is ready. Returns its child's pid.
fn spawn_stubborn(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.cli(&["spawn", name, "--agent", "command", "--", "bash", "-c", STUBBORN]).ok();
    let child = || sandbox.read(format!("{name}.child"))?.trim().parse().ok();
    wait_for("its child", child, Option::is_some).unwrap()
}

fn spawn_claude(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.cli(&["spawn", name, "--agent", "claude"]).ok();
    sandbox.wait_ready(name)
}

#[track_caller]
fn pid(value: &Value) -> u32 {
    value.as_u64().expect("a pid") as u32
}

#[track_caller]
fn kill(value: &Value) {
    processes::signal(pid(value), Signal::SIGKILL);
    processes::wait_gone(&[pid(value)]);
}

/// Kills the lead process and every host, none of which gets to act on another's death.
fn kill_everything(sandbox: &Sandbox) {
    let status = sandbox.status();
    let hosts = status["members"].as_array().unwrap().iter().map(|member| &member["pid"]);
    let victims: Vec<_> =
        hosts.filter(|host| !host.is_null()).chain([&status["leadPid"]]).collect();
    victims.iter().for_each(|victim| processes::signal(pid(victim), Signal::SIGSTOP));
    victims.into_iter().for_each(kill);
    wait_until_ended(sandbox);
}

#[track_caller]
fn wait_until_ended(sandbox: &Sandbox) {
    wait_for("the team to end", || sandbox.status(), |status| status["running"] == false);
}

/// Reads the person's mail until some of it holds `text`, and returns all that was read.
#[track_caller]
fn told(sandbox: &Sandbox, text: &str) -> String {
    let mut mail = String::new();
    let read = || {
        mail += &sandbox.cli(&["inbox"]).ok();
        mail.clone()
    };
    wait_for(&format!("mail with {text:?}"), read, |mail| mail.contains(text))
}

/// The texts of an external member's unread mail.
#[track_caller]
fn mail_of(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let mail = sandbox.cli(&["inbox"]).member(name).json_lines();
    mail.iter().map(|message| message["text"].as_str().unwrap().to_owned()).collect()
}
