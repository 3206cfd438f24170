//! A model is woken when it has something to do, and only then.

use paneteam_tests::{LEAD, Sandbox, assert_has, json, team_tool, text};

#[test]
fn empty_turns_wake_no_lead_and_a_read_only_teammates_plain_words_do() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    sandbox.write(".claude/agents/reader.md", "---\nname: reader\ntools: Read\n---\nYou read.\n");
    let names = ["ann", "bob", "cy", "di", "ed"];
    let teammates = names.map(|name| json!({"name": name, "role": "reader"}));
    model.script(LEAD, [team_tool("SpawnTeammates", json!({"teammates": teammates}))]);
    sandbox.start_led_team(&[]);
    model.nth(LEAD, 1).answered();
    sandbox.wait_caught_up(LEAD);

    for round in 0..10 {
        let note = format!("Note {round}.");
        sandbox.cli(&["send", "--all", &note, "--wait"]).member(LEAD).ok();
        names.iter().for_each(|name| sandbox.wait_caught_up(name));
    }
    assert!(names.iter().all(|name| model.requests(name).len() == 10));
    assert_eq!(model.requests(LEAD).len(), 2);

    model.script("ann", [text("The parser is sound.")]);
    sandbox.cli(&["send", "ann", "Is the parser sound?"]).member(LEAD).ok();
    assert_has(&model.nth(LEAD, 2).new_text, &["from=\"ann\"", "The parser is sound."]);
}

#[test]
fn quiet_mail_starts_no_turn_and_two_who_answer_everything_are_held() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    sandbox.start_team("headless");
    for (name, peer) in [("ann", "bob"), ("bob", "ann")] {
        let thanks = team_tool("SendMessage", json!({"to": peer, "message": "Thanks!"}));
        model.policy(name, move |request| {
            if request.new_text.contains("<team-mail") { thanks.clone() } else { text("ok") }
        });
        sandbox.cli(&["spawn", name, "--agent", "claude"]).ok();
    }
    sandbox.cli(&["send", "ann", "No hurry.", "--no-wake", "--wait", "--timeout", "1"]).fails(5);
    assert_eq!(model.requests("ann").len(), 0);

    let inbox = sandbox.cli(&["inbox", "--follow"]).spawn();
    sandbox.cli(&["send", "ann", "Thank bob."]).ok();
    assert_has(&model.nth("ann", 0).new_text, &["No hurry.", "Thank bob."]);

    inbox.wait_for("keep answering each other");
    for name in ["ann", "bob"] {
        sandbox.wait_state(name, "idle");
        assert!(model.requests(name).len() < 60);
    }
}

#[test]
fn an_idle_owner_is_woken_once_when_its_task_is_ready_and_never_for_another_roles() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    sandbox.start_team("headless");
    sandbox.add_external(&["bot"]);
    sandbox.cli(&["spawn", "ann", "--agent", "claude", "--role", "reviewer"]).ok();
    sandbox.cli(&["task", "add", "Build", "--role", "builder"]).ok();
    sandbox.cli(&["task", "add", "Draft", "--owner", "bot"]).ok();
    sandbox.cli(&["task", "add", "Review", "--owner", "ann", "--blocked-by", "2"]).ok();
    model.script("ann", [team_tool("TaskUpdate", json!({"taskId": "3", "status": "completed"}))]);

    sandbox.cli(&["task", "done", "2", "--result", "It is in draft.md."]).member("bot").ok();

    assert_has(&model.nth("ann", 0).new_text, &["Task 3 is yours", "It is in draft.md."]);
    sandbox.wait_task("3", "completed");
    sandbox.wait_caught_up("ann");
    assert_eq!(model.requests("ann").iter().filter(|request| request.opens_turn()).count(), 1);
    assert_eq!(sandbox.task("1")["owner"], json!(null));
}
