//! The person's own set-up holds in a team, and is never changed by one.

use paneteam_tests::{LEAD, ONE_TOOL_SERVER, Sandbox, Value, json, team_tool, text, wait_for};

use super::{alice, wait_caught_up};

fn logs(event: &str, line: &str) -> Value {
    let hook = json!({"type": "command", "command": format!("echo {line} >>hooks.log")});
    json!({event: [{"hooks": [hook]}]})
}

#[test]
fn their_memory_hooks_servers_skills_and_arguments_are_all_kept() {
    let sandbox = Sandbox::new();
    let program = sandbox.install_script("own-server", ONE_TOOL_SERVER);
    let server = |name: &str| json!({"mcpServers": {name: {"command": program, "args": [name], "alwaysLoad": true}}});
    sandbox.write("CLAUDE.md", "We indent with tabs.");
    sandbox
        .write(".claude/skills/deploy/SKILL.md", "---\ndescription: Ships to the moon.\n---\nGo.");
    sandbox.write(".mcp.json", server("project").to_string());
    sandbox.claude_settings(json!({
        "enableAllProjectMcpServers": true,
        "env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
        "hooks": logs("Stop", "home-$PANETEAM_MEMBER"),
    }));
    let settings_file = sandbox.home().join(".claude/settings.json");
    let before = sandbox.read(&settings_file);
    let given = json!({"hooks": logs("UserPromptSubmit", "given")}).to_string();
    let pane = sandbox.start_lead(
        "claude",
        &[
            "My first prompt.",
            "--settings",
            &given,
            "--append-system-prompt",
            "Answer in French.",
            "--disallowedTools",
            "Write",
            "--mcp-config",
            &server("flag").to_string(),
        ],
    );

    let first = sandbox.model.nth(LEAD, 0);
    for kept in
        ["My first prompt.", "We indent with tabs.", "Answer in French.", "Ships to the moon."]
    {
        assert!(first.context.contains(kept), "{kept}");
    }
    assert!(first.offers("SpawnTeammates") && first.offers("Edit") && !first.offers("Write"));
    wait_for(
        "their hooks",
        || sandbox.read("hooks.log"),
        |log| log.as_deref() == Some("given\nhome-team-lead\n"),
    );

    pane.submit("My second prompt.");
    let second = sandbox.model.hears(LEAD, "My second prompt.");
    assert!(second.offers("project") && second.offers("flag"), "{:?}", second.tools);
    for rival in ["SendMessage", "ListAgents", "TaskCreate", "TaskUpdate"] {
        let is_deferred = second.context.lines().any(|line| line == rival);
        assert!(!second.tools.iter().any(|tool| tool == rival) && !is_deferred, "{rival}");
    }
    assert!(!sandbox.home().join(".claude/teams").exists());
    assert_eq!(sandbox.read(&settings_file), before);
}

#[test]
fn a_finished_task_ends_the_turn_without_a_request_unless_they_have_a_stop_hook() {
    for (has_stop_hook, requests) in [(false, 1), (true, 2)] {
        let sandbox = Sandbox::new();
        if has_stop_hook {
            sandbox.claude_settings(json!({"hooks": logs("Stop", "stopped")}));
        }
        let done = team_tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}));
        sandbox.model.script("alice", [done, text("All done.")]);
        alice(&sandbox);
        sandbox.cli(&["task", "add", "A task"]).ok();
        sandbox.wait_task("1", "completed");
        wait_caught_up(&sandbox);

        assert_eq!(sandbox.model.requests("alice").len(), requests);
        assert_eq!(sandbox.read("hooks.log").is_some(), has_stop_hook);
    }
}
