//! A damaged file is set aside and reported, and the rest goes on.

use std::fs;

use super::*;

const TORN: &str = r#"{"id": "1", "te"#;

/// A team with two messages for eve, and a task that waits on another beside a free one.
fn stocked_team() -> Sandbox {
    let sandbox = team();
    sandbox.add_external(&["eve"]);
    for text in ["One", "Two"] {
        sandbox.cli(&["send", "eve", text]).ok();
        sandbox.cli(&["task", "add", text]).ok();
    }
    sandbox.cli(&["task", "add", "Three", "--blocked-by", "1"]).ok();
    sandbox
}

/// Does damage under the team's lock, so that no process of the team finds half of it.
fn all_at_once(sandbox: &Sandbox, damage: impl FnOnce()) {
    let lock = fs::File::open(team_file(sandbox, "lock")).unwrap();
    lock.lock().unwrap();
    damage();
    lock.unlock().unwrap();
}

fn tear_a_message_a_task_and_the_roster(sandbox: &Sandbox) {
    all_at_once(sandbox, || {
        sandbox.write(team_file(sandbox, "inboxes/eve/0000000000001.json"), TORN);
        sandbox.write(sandbox.state().join("tasks/project/1.json"), TORN);
        sandbox.write(team_file(sandbox, "config.json"), TORN);
    });
}

fn assert_kept_and_reported(sandbox: &Sandbox) {
    let mail = sandbox.cli(&["inbox"]).ok();
    let kept: Vec<_> = fs::read_dir(team_file(sandbox, "damaged")).unwrap().flatten().collect();
    assert_eq!(kept.len(), 3);
    for file in kept {
        assert_eq!(sandbox.read(file.path()).unwrap(), TORN);
        assert!(mail.contains(file.path().to_str().unwrap()), "{mail}");
    }
}

#[test]
fn damaged_files_are_set_aside_reported_and_restored_from_the_journal() {
    let sandbox = stocked_team();
    tear_a_message_a_task_and_the_roster(&sandbox);

    assert_eq!(mail_of(&sandbox, "eve"), ["One", "Two"]);
    assert_eq!(sandbox.cli(&["task", "claim"]).member("eve").json()["subject"], "One");
    assert_kept_and_reported(&sandbox);
}

#[test]
fn with_no_journal_to_restore_from_everything_else_still_works() {
    let sandbox = stocked_team();
    sandbox.cli(&["stop"]).ok();
    fs::remove_file(team_file(&sandbox, "journal.jsonl")).ok();
    tear_a_message_a_task_and_the_roster(&sandbox);
    sandbox.cli(&["resume", "--detach"]).ok();

    assert_eq!(mail_of(&sandbox, "eve"), ["Two"]);
    assert_eq!(sandbox.cli(&["task", "claim"]).member("eve").json()["subject"], "Two");
    assert_eq!(sandbox.task("1")["status"], "failed");
    sandbox.cli(&["task", "claim", "3"]).member("eve").fails(4);
    assert_kept_and_reported(&sandbox);
}

#[test]
fn deleted_records_that_the_team_cannot_do_without_come_back() {
    let sandbox = stocked_team();
    all_at_once(&sandbox, || {
        for record in ["config.json", "settings.json", "sequence.json"] {
            fs::remove_file(team_file(&sandbox, record)).unwrap();
        }
        fs::remove_file(sandbox.state().join("tasks/project/1.json")).unwrap();
    });

    sandbox.cli(&["send", "eve", "Three"]).ok();

    assert_eq!(mail_of(&sandbox, "eve"), ["One", "Two", "Three"]);
    assert_eq!(sandbox.cli(&["task", "claim"]).member("eve").json()["subject"], "One");
}

#[test]
fn a_record_that_an_editor_saved_with_a_bom_and_crlf_is_not_damage() {
    let sandbox = stocked_team();
    let task = sandbox.state().join("tasks/project/1.json");
    let edited = sandbox.read(&task).unwrap().replace("One", "Edited").replace('\n', "\r\n");
    all_at_once(&sandbox, || drop(sandbox.write(task, format!("\u{feff}{edited}"))));

    assert_eq!(sandbox.task("1")["subject"], "Edited");
}

#[test]
fn a_running_member_whose_record_is_lost_is_still_ended_whole() {
    let sandbox = team();
    let child = spawn_stubborn(&sandbox, "ann");
    let host = sandbox.member("ann")["pid"].clone();
    all_at_once(&sandbox, || drop(sandbox.write(team_file(&sandbox, "members/ann.json"), TORN)));

    assert_eq!(sandbox.member("ann")["pid"], host);
    kill(&host);

    processes::wait_gone(&[child]);
}

#[test]
fn a_running_member_whose_record_cannot_be_restored_gets_a_new_host_and_keeps_its_task() {
    let sandbox = team();
    sandbox.cli(&["task", "add", "Paint the fence"]).ok();
    let child = spawn_stubborn(&sandbox, "ann");
    sandbox.wait_task("1", "in_progress");
    let host = sandbox.member("ann")["pid"].clone();

    all_at_once(&sandbox, || {
        fs::remove_file(team_file(&sandbox, "journal.jsonl")).unwrap();
        fs::remove_file(team_file(&sandbox, "members/ann.json")).unwrap();
    });

    told(&sandbox, "ann.json has been deleted");
    let ann = sandbox.wait_member("ann", "anew", |ann| ann["pid"].is_u64() && ann["pid"] != host);
    assert_eq!(ann["task"], "1");
    assert!(!processes::alive(child));
}
