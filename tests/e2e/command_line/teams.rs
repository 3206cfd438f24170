//! Names, the choice of team, `status` and `log`.

use paneteam_tests::{Cmd, LEAD, Sandbox, assert_has, assert_keys, json};

use super::team_of;

fn start(sandbox: &Sandbox, name: &str) -> Cmd {
    let start = ["start", "--agent", "none", "--teammate-mode", "headless", "--detach"];
    sandbox.cli(&start).args(&[&format!("--team={name}")])
}

#[test]
fn the_team_is_the_one_named_else_the_one_running_here_else_the_latest() {
    let sandbox = Sandbox::new();
    let status = || sandbox.cli(&["status"]);
    assert_has(&status().fails(3), &["no team"]);
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
    for name in ["one", "two"] {
        start(&sandbox, name).ok();
    }

    assert_has(&status().fails(2), &["one, two", "--team"]);
    assert_eq!(status().env("PANETEAM_TEAM", "one").json()["team"], "one");
    assert_eq!(status().env("PANETEAM_TEAM", "one").args(&["--team", "two"]).json()["team"], "two");
    status().args(&["--team", "three"]).fails(3);
    status().cwd(sandbox.home()).fails(3);

    sandbox.cli(&["stop", "--team", "two"]).ok();
    let below = sandbox.write("src/deep/file", "");
    assert_eq!(status().cwd(below.parent().unwrap()).json()["team"], "one");
    let teams = sandbox.cli(&["teams"]).json();
    assert_keys(&teams[0], "team running mode project started members");
    assert_eq!((&teams[0]["running"], &teams[1]["running"]), (&json!(true), &json!(false)));

    sandbox.cli(&["stop"]).ok();
    assert_eq!(status().json()["team"], "two");
}

#[test]
fn a_name_has_one_form_or_is_refused() {
    let sandbox = Sandbox::new();
    assert_eq!(start(&sandbox, "My_Team").json()["team"], "my_team");
    start(&sandbox, "MY_TEAM").fails(4);
    let spawn = |name| sandbox.cli(&["spawn", name, "--agent", "external"]);
    assert_eq!(spawn("Ann").json()["name"], "ann");
    for taken in ["ANN", "user", "paneteam", "lead"] {
        spawn(taken).fails(4);
    }
    for bad in ["../x", "a.b:c", "-x", "café", "", &"x".repeat(65)] {
        assert_has(&start(&sandbox, bad).fails(2), &["letters, digits"]);
        spawn(bad).fails(2);
    }
    assert_eq!(sandbox.shell(r#"ls "$PANETEAM_HOME/teams""#).ok(), "my_team\n");
    assert_eq!(sandbox.status()["members"].as_array().unwrap().len(), 1);
}

#[test]
fn status_and_errors_have_their_documented_keys() {
    let sandbox = team_of(&["ann"]);
    let status = sandbox.status();
    assert_keys(
        &status,
        "team mode running leadPid tmuxSocket tasks approvals unread usage budget",
    );
    let member =
        "name agent state since detail cwd pane pid agentPid task unread role colour usage";
    assert_keys(&status["members"][0], member);
    assert_has(&sandbox.cli(&["statsu"]).fails(2), &["did you mean `paneteam status`?"]);
    assert_has(&sandbox.cli(&["send", "--wiat", "ann", "Hi."]).fails(2), &["no such option"]);
    for (wrong, code) in [
        (&["fix the bug"][..], 2),
        (&["send", "ann", "--wiat"], 2),
        (&["status", "--colour"], 2),
        (&["wait", "--timeout", "soon"], 2),
        (&["stop", "nobody"], 3),
        (&["approve", "7"], 3),
    ] {
        assert_keys(&sandbox.cli(wrong).json_error(code), "error hint");
        assert_eq!(sandbox.cli(wrong).run().stdout, "");
    }
}

#[test]
fn the_log_is_followed_until_the_team_stops() {
    let sandbox = team_of(&["ann"]);
    sandbox.cli(&["log", "--follow", "--timeout", "0.1"]).fails(5);
    let follower = sandbox.cli(&["log", "--follow"]).spawn();
    sandbox.cli(&["send", "ann", "Hello."]).ok();
    follower.wait_for("to ann: Hello.");

    sandbox.cli(&["stop"]).ok();

    assert_eq!(follower.finish().expect_code(0).stdout, sandbox.cli(&["log"]).ok());
    let events = sandbox.events();
    events.iter().for_each(|event| assert_keys(event, "time event member"));
    assert_eq!(events.last().unwrap()["event"], "team_stopped");
}

#[test]
fn a_lead_that_only_prints_and_exits_is_heard_and_leaves_no_team() {
    let sandbox = team_of(&["ann"]);
    sandbox.cli(&["stop"]).ok();
    let version = sandbox.command("claude").args(&["--version"]).ok();

    assert_eq!(sandbox.cli(&["claude", "--version"]).ok(), version);
    let detached = sandbox.cli(&["claude", "--version", "--detach"]).run().expect_code(0);
    assert_has(&detached.stderr, &["exited at once", version.trim()]);
    let line = "paneteam claude --version; echo exit $?; exec cat";
    assert_has(
        &sandbox.terminal((120, 30), &["sh", "-c", line]).wait_for("exit 0"),
        &[version.trim()],
    );

    assert_eq!(sandbox.cli(&["teams"]).json().as_array().unwrap().len(), 1);
    assert_eq!(sandbox.cli(&["resume", "--detach"]).json()["members"][0]["name"], "ann");
}

#[test]
fn a_team_whose_lead_leaves_is_kept_only_if_it_had_a_turn() {
    for (prompt, kept) in [(None, 0), (Some("Count the files."), 1)] {
        let sandbox = Sandbox::new();
        let line = "paneteam claude; echo exit $?; exec cat";
        let lead = sandbox.tmux().start((200, 50), &["sh", "-c", line]);
        sandbox.wait_state(LEAD, "idle");
        if let Some(prompt) = prompt {
            lead.submit(prompt);
            sandbox.model.hears(LEAD, prompt);
            sandbox.wait_state(LEAD, "idle");
        }
        lead.submit("/exit");
        lead.wait_for("exit 0");
        assert_eq!(sandbox.cli(&["teams"]).json().as_array().unwrap().len(), kept);
    }
}
