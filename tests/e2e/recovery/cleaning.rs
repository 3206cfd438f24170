//! Stopping and cleaning leave nothing behind, and touch nothing that is not the team's.

use std::fs;
use std::os::unix::net::UnixListener;

use super::*;

fn files_under(sandbox: &Sandbox, directories: &str) -> String {
    sandbox.shell(&format!("find {directories} ! -type d")).ok()
}

#[test]
fn twenty_starts_and_stops_leave_no_process_pane_or_file() {
    let sandbox = Sandbox::new();
    for round in 0..20 {
        sandbox.start_team(["tmux", "headless"][round % 2]);
        sandbox.cli(&["spawn", "ann", "--agent", "shell"]).ok();
        sandbox.cli(&["stop"]).ok();
        sandbox.cli(&["clean"]).ok();
    }
    processes::wait_gone(&sandbox.processes());
    assert_eq!(files_under(&sandbox, "$PANETEAM_HOME $XDG_RUNTIME_DIR"), "");
}

#[test]
fn clean_from_a_fresh_shell_ends_what_a_killed_team_left() {
    let sandbox = team();
    let child = spawn_stubborn(&sandbox, "ann");
    spawn_claude(&sandbox, "bob");
    assert!(sandbox.cli(&["clean", "--team", "project"]).fails(4).contains("is running"));
    kill_everything(&sandbox);
    let ann = sandbox.member("ann");
    assert_eq!((&ann["state"], &ann["since"]), (&"dead".into(), &Value::Null));
    assert!(sandbox.cli(&["clean"]).member("ann").fails(4).contains("only the person"));
    assert!(processes::alive(child));

    sandbox.cli(&["clean"]).ok();

    assert_eq!(sandbox.processes(), [0; 0]);
    assert_eq!(files_under(&sandbox, "$PANETEAM_HOME $XDG_RUNTIME_DIR/paneteam-*"), "");
}

#[test]
fn stop_ends_what_a_killed_team_left() {
    let sandbox = team();
    let child = spawn_stubborn(&sandbox, "ann");
    kill_everything(&sandbox);

    sandbox.cli(&["stop"]).ok();

    assert!(!processes::alive(child));
}

#[test]
fn a_frozen_host_does_not_hold_up_resume() {
    let sandbox = team();
    let frozen = pid(&sandbox.cli(&["spawn", "ann", "--agent", "shell"]).json()["pid"]);
    processes::signal(frozen, Signal::SIGSTOP);
    kill(&sandbox.status()["leadPid"]);
    wait_until_ended(&sandbox);

    sandbox.cli(&["resume", "--detach"]).ok();

    assert!(!processes::alive(frozen));
    assert_eq!(sandbox.member("ann")["state"], "idle");
}

#[test]
fn a_stranger_that_has_a_dead_members_pid_is_left_alone() {
    let sandbox = team();
    spawn_stubborn(&sandbox, "ann");
    kill_everything(&sandbox);
    let stranger = sandbox.command("sleep").args(&["600"]).spawn();
    let record = team_file(&sandbox, "members/ann.json");
    let mut ann: Value = serde_json::from_slice(&fs::read(&record).unwrap()).unwrap();
    (ann["pid"], ann["agentPid"]) = (stranger.pid().into(), stranger.pid().into());
    sandbox.write(record, ann.to_string());

    assert_eq!(sandbox.member("ann")["state"], "dead");
    sandbox.cli(&["clean"]).ok();

    assert_eq!(sandbox.processes(), [stranger.pid()]);
}

#[test]
fn a_team_that_was_killed_while_being_founded_can_be_cleaned() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(team_file(&sandbox, "members")).unwrap();

    sandbox.cli(&["clean", "--team", "project"]).ok();

    assert!(!team_file(&sandbox, "").exists());
}

#[test]
fn a_team_untouched_for_a_month_goes_at_the_next_start() {
    let sandbox = team();
    sandbox.cli(&["stop"]).ok();
    let log = team_file(&sandbox, "events.jsonl");
    fs::File::open(&log).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();

    sandbox
        .cli(&["start", "--team", "next", "--agent", "none", "--teammate-mode", "headless"])
        .spawn();

    wait_for("the old team to go", || team_file(&sandbox, "").exists(), |exists| !exists);
}

/// A killed process closes its files some time after `kill` returns. Here the test holds the lead
/// process's lock and socket, and lets go of them only once the command has come upon them.
#[test]
fn clean_stop_and_resume_wait_for_a_lead_process_that_is_still_dying() {
    for command in ["clean", "clean --team project", "stop ann", "resume --detach"] {
        let sandbox = team();
        sandbox.cli(&["spawn", "ann", "--agent", "shell"]).ok();
        kill_everything(&sandbox);
        let roster = sandbox.read(team_file(&sandbox, "config.json")).unwrap();
        let roster: Value = serde_json::from_str(&roster).unwrap();
        let socket = roster["leadSocket"].as_str().unwrap();
        fs::remove_file(socket).unwrap();
        let listener = UnixListener::bind(socket).unwrap();
        listener.set_nonblocking(true).unwrap();
        let lock = fs::File::open(team_file(&sandbox, "lead.lock")).unwrap();
        lock.lock().unwrap();

        let running = sandbox.cli(&command.split(' ').collect::<Vec<_>>()).spawn();
        let unanswered = wait_for("its call", || listener.accept(), Result::is_ok);
        drop((unanswered, listener, lock));

        running.finish().expect_code(0);
        assert_eq!(team_file(&sandbox, "").exists(), !command.starts_with("clean"));
    }
}
