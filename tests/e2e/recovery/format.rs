//! Stored teams outlive the build that wrote them.

use std::fs;
use std::path::Path;

use paneteam_tests::json;

use super::*;

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1");

/// Copies a stored team into the sandbox, as if it had run there.
fn restore(sandbox: &Sandbox, from: &Path, to: &Path) {
    let Ok(entries) = fs::read_dir(from) else {
        let content = fs::read_to_string(from).unwrap();
        sandbox.write(to, content.replace("/SANDBOX", sandbox.root().to_str().unwrap()));
        return;
    };
    for entry in entries.map(Result::unwrap) {
        restore(sandbox, &entry.path(), &to.join(entry.file_name()));
    }
}

/// These fields of each item of a list.
fn columns(list: &Value, fields: &[&str]) -> Value {
    let row = |item: &Value| fields.iter().map(|field| item[field].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(row).collect()
}

fn assert_format_1_is_whole(sandbox: &Sandbox) {
    let status = sandbox.status();
    assert_eq!(
        columns(&status["members"], &["name", "agent", "state", "role", "task", "unread"]),
        json!([
            ["eve", "external", "stopped", null, null, 3],
            ["sam", "shell", "dead", null, "6", 1],
            ["cody", "codex", "stopped", null, null, 0],
            ["ann", "claude", "dead", "painter", "3", 2],
            ["pat", "command", "dead", null, null, 1],
        ])
    );
    assert_eq!((&status["budget"], &status["unread"]), (&json!(5_000_000), &json!(4)));
    assert_eq!(status["usage"]["outputTokens"], 16);
    let fields = ["subject", "status", "owner", "blockedBy", "result"];
    assert_eq!(
        columns(&sandbox.cli(&["task", "list"]).json(), &fields),
        json!([
            ["Buy paint", "completed", "sam", [], "bought"],
            ["Find the ladder", "failed", "sam", [], "no ladder\n(exit status: 3)"],
            ["Paint the fence", "in_progress", "ann", ["1"], null],
            ["Paint the roof", "pending", null, ["2"], null],
            ["Check the gate", "pending", "eve", [], null],
            ["Mix the paint", "in_progress", "sam", [], null],
            ["Wash the brushes", "pending", null, ["6"], null],
        ])
    );
    let approvals = sandbox.cli(&["approvals"]).json();
    assert_eq!(columns(&approvals, &["id", "member", "kind"]), json!([["1", "eve", "command"]]));

    let stored = fs::read_to_string(format!("{FORMAT_1}/teams/project/events.jsonl")).unwrap();
    let stored = stored.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let from_journal = [json!({"event": "sent"}), json!({"event": "task_created"})];
    assert_eq!(
        columns(&sandbox.events().into(), &["event"]),
        columns(&stored.chain(from_journal).collect(), &["event"])
    );
}

#[test]
fn a_team_stored_in_format_1_opens_whole_and_resumes() {
    let sandbox = Sandbox::new();
    restore(&sandbox, FORMAT_1.as_ref(), &sandbox.state());
    assert_format_1_is_whole(&sandbox);
    sandbox.write("go", "");

    sandbox.cli(&["resume", "--detach"]).ok();

    assert_eq!(sandbox.wait_task("7", "completed")["result"], "washed");
    let heard = &sandbox.model.hears("ann", "Mind the roses.").context;
    for fact in ["Both sides.", "The fence is green.", "Use only green paint.", "Paint with care."]
    {
        assert!(heard.contains(fact), "no {fact} in:\n{heard}");
    }
    sandbox.cli(&["send", "eve", "New."]).ok();
    assert_eq!(
        mail_of(&sandbox, "eve"),
        ["The gate sticks.", "[DECISION] The fence is green.", "Only in the journal.", "New."]
    );
    sandbox.cli(&["approve", "1"]).ok();
    assert_eq!(sandbox.cli(&["task", "claim"]).member("eve").json()["id"], "5");
    assert!(sandbox.member("pat")["agentPid"].is_u64());
    assert_eq!(sandbox.member("cody")["state"], "stopped");
    assert!(sandbox.events().iter().all(|event| event["event"] != "damaged"));
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_untouched() {
    let sandbox = team();
    sandbox.cli(&["stop"]).ok();
    sandbox.write(team_file(&sandbox, "config.json"), r#"{"version": 2, "crew": {}}"#);
    let checksums = || sandbox.shell("find $PANETEAM_HOME -type f -exec cksum {} + | sort").ok();
    let before = checksums();

    for command in [&["status"][..], &["resume", "--detach"], &["clean", "--team", "project"]] {
        let error = sandbox.cli(command).fails(1);
        assert!(error.contains("format 2") && error.contains("upgrade"), "{error}");
    }
    assert_eq!(checksums(), before);
}
