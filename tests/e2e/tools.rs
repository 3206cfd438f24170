//! The team's tools, called over MCP as a model would call them.

use paneteam_tests::{LEAD, Sandbox, assert_has, json};

fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.add_external(&["ann", "bob"]);
    sandbox
}

#[test]
fn each_member_is_offered_only_the_tools_it_can_use_and_is_refused_the_rest() {
    let sandbox = team();
    let shared = "SendMessage TaskCreate TaskUpdate TaskList TaskGet ListAgents";
    let (mut lead, mut ann) = (sandbox.mcp(LEAD), sandbox.mcp("ann"));
    assert_eq!(lead.tools().join(" "), format!("{shared} SpawnTeammates StopTeammates ReviewPlan"));
    assert_eq!(ann.tools().join(" "), format!("{shared} AnswerShutdown"));

    lead.call("TaskCreate", json!({"subject": "Bob's", "owner": "bob"}));
    for (tool, arguments, cause) in [
        ("SpawnTeammates", json!({"teammates": [{"name": "cy", "agent": "shell"}]}), "lead"),
        ("StopTeammates", json!({"names": ["bob"]}), "only the lead"),
        ("AnswerShutdown", json!({"approve": true}), "nobody has asked"),
        ("SendMessage", json!({"to": "bbo", "message": "Hi."}), "ann, bob"),
        ("SendMessage", json!({"to": "bob"}), "message"),
        ("TaskCreate", json!({"tasks": [{"description": "No subject."}]}), "subject"),
        ("TaskUpdate", json!({"taskId": "1", "status": "completed"}), "bob's"),
        ("TaskUpdate", json!({"taskId": "1", "status": "finished"}), "completed"),
        ("TaskUpdate", json!({"taskId": "1", "result": "Done."}), "needs a status"),
        ("TaskGet", json!({"taskId": "9"}), "task 9"),
        ("TeamDelete", json!({}), "no tool"),
    ] {
        assert_has(&ann.refusal(tool, arguments), &[cause, "\nNext: "]);
    }
    assert_has(&ann.call("ListAgents", json!({})), &["ann is idle", "bob is idle"]);
}

#[test]
fn claude_codes_spellings_work() {
    let sandbox = team();
    let (mut lead, mut ann) = (sandbox.mcp(LEAD), sandbox.mcp("ann"));
    for subject in ["Design", "Build", "Spare"] {
        let flat = json!({"subject": subject, "description": "All of it.", "activeForm": "Going",
                          "metadata": {"size": 3}, "owner": null});
        lead.call("TaskCreate", flat);
    }
    lead.call("TaskUpdate", json!({"taskId": 1, "addBlocks": [2]}));
    lead.call("TaskUpdate", json!({"taskId": "3", "status": "deleted"}));
    let claim = json!({"taskId": "1", "owner": "ann", "status": "in_progress"});
    assert_has(&ann.call("TaskUpdate", claim), &["Task 1 is yours", "All of it."]);
    assert_eq!(
        ann.call("TaskList", json!({})),
        "#1 [in_progress] Design (ann)\n#2 [pending] Build waits on 1"
    );
    assert_has(&ann.call("TaskGet", json!({"taskId": "#2"})), &["Waits on: 1", "All of it."]);
    let stored = sandbox.shell(r#"cat "$PANETEAM_HOME"/tasks/*/1.json"#).ok();
    assert_has(&stored, &["\"activeForm\"", "\"size\""]);

    let mail = json!({"type": "message", "recipient": "bob", "content": "Hi.", "summary": "Hello"});
    ann.call("SendMessage", mail);
    ann.call("SendMessage", json!({"to": "*", "message": "All."}));
    assert_eq!(sandbox.cli(&["inbox"]).member("bob").ok(), "[1] ann: Hi.\n[2] ann: All.\n");
    let shutdown = json!({"to": "bob", "message": {"type": "shutdown_request", "reason": "Done."}});
    assert_eq!(lead.call("SendMessage", shutdown), "bob has stopped.");
    assert_has(&ann.call("SendMessage", json!({"to": "bob", "message": "Hi."})), &["gone"]);
}

#[test]
fn a_graph_is_created_whole_or_not_at_all_and_a_long_list_comes_in_pages() {
    let sandbox = team();
    let mut lead = sandbox.mcp(LEAD);
    let task = |key: &str, after: &str| json!({"subject": key, "key": key, "blockedBy": [after]});
    let cycle = json!({"tasks": [{"subject": "Fine"}, task("a", "b"), task("b", "a")]});
    assert_has(&lead.refusal("TaskCreate", cycle), &["cycle"]);
    let unknown = json!({"tasks": [{"subject": "Fine"}, task("a", "nowhere")]});
    assert_has(&lead.refusal("TaskCreate", unknown), &["nowhere"]);
    assert_eq!(sandbox.cli(&["task", "list"]).json(), json!([]));

    let owners = ["ann", "bob"].into_iter().cycle().take(120);
    let tasks: Vec<_> = owners.map(|owner| json!({"subject": "Part", "owner": owner})).collect();
    lead.call("TaskCreate", json!({"tasks": tasks}));
    let mut page = |arguments| {
        let page = lead.call("TaskList", arguments);
        (page.matches("Part").count(), page.lines().last().unwrap().to_owned())
    };
    let more = |after| (50, format!("There are more: call again with after {after}."));
    assert_eq!(page(json!({})), more(50));
    assert_eq!(page(json!({"after": "50"})), more(100));
    assert_eq!(page(json!({"after": 100})), (20, "#120 [pending] Part (bob)".into()));
    assert_eq!(page(json!({"owner": "ann", "status": "pending"})), more(99));
    assert_eq!(page(json!({"status": "failed"})), (0, "There are no such tasks.".into()));
}

#[test]
fn a_refused_call_changes_nothing() {
    let sandbox = team();
    let mut ann = sandbox.mcp("ann");
    let tasks = json!([{"subject": "First"}, {"subject": "Second", "blockedBy": ["1"]}]);
    sandbox.mcp(LEAD).call("TaskCreate", json!({"tasks": tasks}));
    let before = sandbox.task("2");
    let guessed = json!([{"subject": "Third"}, {"subject": "Fourth", "blockedBy": ["3"]}]);
    assert_has(&ann.refusal("TaskCreate", json!({"tasks": guessed})), &["by its key"]);
    for status in ["in_progress", "completed", "failed"] {
        let update = json!({"taskId": "2", "status": status, "owner": "ann"});
        assert_has(&ann.refusal("TaskUpdate", update), &["waits on task 1"]);
        assert_eq!(sandbox.task("2"), before, "{status}");
    }
}

#[test]
fn six_spawns_at_once_all_start_twenty_times_over() {
    let sandbox = Sandbox::new();
    sandbox.start_team("tmux");
    let mut lead = sandbox.mcp(LEAD);
    for round in 0..20 {
        let names = ["a", "b", "c", "d", "e", "f"].map(|letter| format!("{letter}{round}"));
        // Three come in one call, and three from commands that race with it.
        let racing: Vec<_> = names[3..]
            .iter()
            .map(|name| sandbox.cli(&["spawn", name, "--agent", "shell"]).spawn())
            .collect();
        let teammates: Vec<_> =
            names[..3].iter().map(|name| json!({"name": name, "agent": "shell"})).collect();
        let mut report = lead.call("SpawnTeammates", json!({"teammates": teammates}));
        report.extend(racing.into_iter().map(|spawn| spawn.finish().expect_code(0).stdout));
        assert_eq!(report.matches(" is idle").count(), 6, "{report}");
        assert_eq!(lead.call("StopTeammates", json!({})).matches("has stopped").count(), 6);
    }
}

#[test]
fn empty_arguments_neither_stop_a_completion_nor_erase_the_task() {
    let sandbox = team();
    sandbox.cli(&["task", "add", "Paint", "--description", "Both sides."]).ok();
    let mut ann = sandbox.mcp("ann");
    for (status, result) in [("in_progress", ""), ("completed", "Green.")] {
        let call = json!({"taskId": "1", "status": status, "result": result,
                          "owner": "", "subject": "", "description": "", "addBlocks": []});
        ann.call("TaskUpdate", call);
    }
    let task = sandbox.task("1");
    let kept = json!([task["status"], task["owner"], task["description"]]);
    assert_eq!(kept, json!(["completed", "ann", "Both sides."]));
}

#[test]
fn completing_a_task_hands_any_caller_its_next_one() {
    let sandbox = team();
    sandbox.cli(&["task", "add", "First"]).ok();
    sandbox.cli(&["task", "add", "Second", "--blocked-by", "1"]).ok();
    sandbox.cli(&["task", "claim"]).member("ann").ok();

    let done = json!({"taskId": "1", "status": "completed"});
    let reply = sandbox.mcp("ann").call("TaskUpdate", done);

    assert!(reply.contains("Task 2 is yours: Second"), "{reply}");
    assert_eq!(sandbox.task("2")["status"], "in_progress");
}
