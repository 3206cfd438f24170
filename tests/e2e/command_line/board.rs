//! `task` and `wait`.

use paneteam_tests::{assert_has, assert_keys, json};

use super::team_of;

#[test]
fn a_blocked_task_is_neither_started_nor_finished_and_every_view_agrees() {
    let sandbox = team_of(&["ann", "bob"]);
    let task = |who, args: &[&str]| sandbox.cli(&["task"]).args(args).member(who);
    task("ann", &["claim"]).fails(3);
    let first = task("user", &["add", "Design"]).json();
    assert_keys(&first, "id subject description status ready owner blockedBy blocks result");
    task("user", &["add", "Build", "--blocked-by", "1"]).ok();

    assert_has(&task("ann", &["claim", "2"]).fails(4), &["waits on task 1"]);
    task("ann", &["done", "2"]).fails(4);
    assert_has(&task("user", &["edit", "1", "--blocked-by", "2"]).fails(4), &["cycle"]);
    task("user", &["add", "Orphan", "--blocked-by", "9"]).fails(4);
    task("user", &["show", "9"]).fails(3);
    task("user", &["show", "nine"]).fails(3);
    assert_eq!(task("user", &["list"]).json(), json!([sandbox.task("1"), sandbox.task("2")]));
    assert_eq!(sandbox.task("1")["blocks"], json!(["2"]));

    assert_eq!(task("ann", &["claim"]).json()["id"], "1");
    task("bob", &["claim", "1"]).fails(4);
    task("bob", &["done", "1"]).fails(4);
    task("bob", &["claim", "--wait", "--timeout", "0.1"]).fails(5);
    let waiting = task("bob", &["claim", "--wait"]).spawn();
    assert_eq!(task("ann", &["done", "1", "--result", "Drawn."]).json()["result"], "Drawn.");
    assert_has(&waiting.finish().expect_code(0).stdout, &["#2 in_progress: Build (bob)"]);
    assert_eq!(sandbox.task("2")["blockedBy"], json!(["1"]));
}

#[test]
fn twenty_claims_and_two_assignments_race_to_one_owner_who_alone_believes_it() {
    let names: Vec<_> = (0..22).map(|number| format!("m{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let sandbox = team_of(&names);
    for id in ["1", "2", "3"] {
        sandbox.cli(&["task", "add", "Contested"]).ok();
        let race = names.iter().enumerate().map(|(place, name)| match place % 11 {
            2 => sandbox.cli(&["task", "edit", id, "--owner", name]).spawn(),
            _ => sandbox.cli(&["task", "claim", id]).member(name).spawn(),
        });
        let ended: Vec<_> = race.collect::<Vec<_>>().into_iter().map(|it| it.finish()).collect();
        assert!(ended.iter().all(|it| matches!(it.code, Some(0 | 4))), "{ended:#?}");

        let owner = sandbox.task(id)["owner"].clone();
        let claimed = names.iter().zip(&ended).filter(|(_, it)| it.stdout.contains("in_progress"));
        for (name, _) in claimed.filter(|(name, _)| owner != **name) {
            assert_has(&sandbox.cli(&["inbox"]).member(name).ok(), &["no longer yours"]);
        }
        let finished = names
            .iter()
            .filter(|name| sandbox.cli(&["task", "done", id]).member(name).run().code == Some(0));
        assert_eq!(json!(finished.collect::<Vec<_>>()), json!([owner]));
    }
}

#[test]
fn a_task_with_a_role_is_not_claimed_by_a_member_without_it() {
    let sandbox = team_of(&[]);
    for role in ["reviewer", "builder"] {
        sandbox.cli(&["spawn", role, "--agent", "external", "--role", role]).ok();
    }
    sandbox.cli(&["task", "add", "Build", "--role", "builder"]).ok();
    sandbox.cli(&["task", "claim"]).member("reviewer").fails(3);
    sandbox.cli(&["task", "claim", "1"]).member("reviewer").fails(4);
    assert_eq!(sandbox.cli(&["task", "claim"]).member("builder").json()["owner"], "builder");
}

#[test]
fn wait_tells_a_finished_board_from_a_failed_a_stuck_and_a_slow_one() {
    let sandbox = team_of(&[]);
    sandbox.cli(&["wait", "--timeout", "0.1"]).fails(5);
    sandbox.cli(&["task", "add", "Check", "--run", "echo looked; test -e mended"]).ok();
    assert_has(&sandbox.cli(&["wait"]).fails(1), &["no teammate can take it"]);

    sandbox.cli(&["spawn", "runner", "--agent", "shell"]).ok();
    assert_has(&sandbox.cli(&["wait"]).fails(1), &["task 1 failed"]);

    sandbox.write("mended", "");
    sandbox.cli(&["task", "retry", "1"]).ok();
    let counts = json!({"pending": 0, "inProgress": 0, "completed": 1, "failed": 0});
    assert_eq!(sandbox.cli(&["wait"]).json()["tasks"], counts);
    assert_has(sandbox.task("1")["result"].as_str().unwrap(), &["looked"]);

    sandbox.cli(&["task", "add", "Slow", "--run", "sleep 600"]).ok();
    assert_keys(&sandbox.cli(&["wait", "--timeout", "0.1"]).json_error(5), "error hint");
    let waiting = sandbox.cli(&["wait"]).spawn();
    sandbox.cli(&["stop"]).ok();
    assert_has(&waiting.finish().expect_code(1).stderr, &["paneteam resume"]);
}
