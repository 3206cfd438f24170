//! Teams of Claude Code, Codex and opencode together, led by each in turn.

use paneteam_tests::{LEAD, Sandbox, SixTasks, json, wait_for};

const TEAMMATES: [(&str, &str); 3] = [("alice", "claude"), ("bob", "codex"), ("carol", "opencode")];

fn all_three_finish_the_graph_under(lead: &str) {
    let sandbox = Sandbox::new();
    let config = "allowed_agents = ['claude', 'codex', 'opencode']";
    sandbox.write(sandbox.home().join(".config/paneteam/config.toml"), config);
    sandbox.opencode_settings(json!({"permission": {"bash": {"echo *": "allow"}}}));
    let team = SixTasks {
        teammates: TEAMMATES,
        work: "echo done".into(),
        peers_confer: true,
        ..SixTasks::default()
    };
    let run = team.script(&sandbox);
    let pane = sandbox.start_lead(lead, &["--permission-mode", "acceptEdits"]);

    pane.submit(SixTasks::PROMPT);

    // Stage by stage, since on a busy machine opencode can use up a wait just by starting.
    sandbox.model.nth(LEAD, 1);
    sandbox.model.nth("carol", 0);
    run.finish();
    pane.wait_for(SixTasks::SUMMARY);
    for (from, to) in [("alice", "bob"), ("bob", "carol"), ("carol", "alice")] {
        let heard = sandbox.model.hears(to, &SixTasks::note_from(from));
        assert!(heard.new_text.contains(&format!("from=\"{from}\"")));
        assert!(sandbox.member(to)["usage"]["inputTokens"].as_u64() > Some(0), "{to}'s tokens");
    }
    wait_for("the teammates' panes to close", || pane.tmux.panes(), |panes| panes.len() == 1);

    pane.submit("/exit");
    wait_for("every process to end", || sandbox.processes(), Vec::is_empty);
}

#[test]
fn led_by_claude_code() {
    all_three_finish_the_graph_under("claude");
}

#[test]
fn led_by_codex() {
    all_three_finish_the_graph_under("codex");
}

#[test]
fn led_by_opencode() {
    all_three_finish_the_graph_under("opencode");
}
