//! The dashboard and `task graph`, on real teams.

use paneteam_tests::{Pane, Sandbox, bash, json, text, wait_for};

fn watch(sandbox: &Sandbox) -> Pane<'_> {
    let terminal =
        sandbox.terminal((100, 30), &["sh", "-c", "paneteam watch; echo exit $?; exec cat"]);
    terminal.wait_for("Members");
    terminal
}

/// Opens a form with `key`, fills its fields in order and submits it.
fn fill(terminal: &Pane, key: &str, fields: &[&str]) {
    terminal.type_text(&format!("{key}{}\r", fields.join("\t")));
}

#[test]
fn a_person_leads_a_team_from_the_dashboard_in_the_leads_pane() {
    let sandbox = Sandbox::new();
    let lead = sandbox.tmux().start((200, 50), &["paneteam", "--agent", "none"]);
    lead.wait_for("Press s to spawn");

    fill(&lead, "s", &["ada", "", "shell"]);
    lead.wait_for("ada has started");
    fill(&lead, "a", &["Check", "", "", "", "test -e ready"]);
    lead.wait_for("✗ 1 failed");
    sandbox.write("ready", "");
    lead.type_text("\t\tr");
    lead.wait_for("1/1 tasks done");

    lead.press("BTab");
    lead.press("Enter");
    let pane = sandbox.pane_of("ada");
    wait_for("ada's pane to have the keyboard", || pane.format("#{pane_active}"), |is| is == "1");

    lead.type_text("qy");
    wait_for("the panes to close", || lead.tmux.panes(), Vec::is_empty);
    assert_eq!(sandbox.status()["running"], false);
}

#[test]
fn a_watcher_follows_the_board_rings_for_mail_and_answers_it() {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.add_external(&["ada"]);
    sandbox.cli(&["task", "add", "Before"]).ok();
    let terminal = watch(&sandbox);
    terminal.wait_for("○ #1 Before");

    sandbox.cli(&["task", "add", "Later", "--blocked-by", "1"]).ok();
    terminal.wait_for("◌ #2 Later waits on #1");
    sandbox.cli(&["task", "edit", "2", "--subject", "Renamed"]).ok();
    sandbox.cli(&["task", "delete", "1"]).ok();
    terminal.wait_for("Tasks ○ 1 ready ─");
    terminal.wait_for("○ #2 Renamed");

    sandbox.cli(&["task", "claim", "2"]).member("ada").ok();
    sandbox.cli(&["send", "lead", "Which port?"]).member("ada").ok();
    terminal.wait_for("» ada mail");
    wait_for("the bell", || terminal.format("#{window_bell_flag}"), |rang| rang == "1");
    terminal.press("Enter");
    terminal.wait_for("From ada");
    fill(&terminal, "m", &["Use 8080"]);
    let reply = sandbox.cli(&["inbox", "--wait"]).member("ada").json();
    assert_eq!((&reply["from"], &reply["text"]), (&json!("user"), &json!("Use 8080")));

    terminal.type_text("q");
    terminal.wait_for("exit 0");
    let status = sandbox.status();
    assert_eq!((&status["running"], &status["unread"]), (&json!(true), &json!(0)));
}

#[test]
fn claude_codes_permission_prompt_is_approved_from_the_dashboard() {
    let sandbox = Sandbox::new();
    sandbox.model.script("ada", [bash("touch approved"), text("Touched.")]);
    sandbox.start_team("headless");
    sandbox.cli(&["spawn", "ada", "--agent", "claude", "--prompt", "Touch it."]).ok();
    let terminal = watch(&sandbox);

    terminal.wait_for("! ada permission");
    terminal.press("Enter");
    terminal.wait_for("y approve");
    assert_eq!(sandbox.read("approved"), None);
    terminal.type_text("y");

    sandbox.model.nth("ada", 1);
    assert_eq!(sandbox.read("approved").as_deref(), Some(""));
    terminal.wait_for("tokens");
    sandbox.cli(&["stop"]).ok();
    terminal.wait_for("exit 0");
}

#[test]
fn watch_without_a_terminal_names_the_commands_that_need_none() {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    assert!(sandbox.cli(&["watch"]).fails(2).contains("paneteam log --follow"));
}

#[test]
fn a_team_file_has_the_same_graph_before_it_runs_as_its_board() {
    let sandbox = Sandbox::new();
    let file = "[[task]]\nsubject = 'Ship'\nblocked_by = ['Build', 'docs']\n\
                [[task]]\nkey = 'build'\nsubject = 'Build'\n[[task]]\nkey = 'docs'\nsubject = 'Docs'\n";
    sandbox.write("team.toml", file);
    let graph = |args: &[&str]| sandbox.cli(&["task", "graph"]).args(args);

    let (planned, chart) = (graph(&["team.toml"]).ok(), graph(&["team.toml", "--mermaid"]).ok());

    let expected = "stage 1 ┌ ○ #2 Build\n        └ ○ #3 Docs\n\
                    stage 2 ─ ◌ #1 Ship   waits on #2, #3\n\n○ 2 ready  ◌ 1 waiting\n";
    assert_eq!(planned, expected);
    assert!(chart.contains("t2 --> t1") && chart.contains("t3 --> t1"), "{chart}");
    sandbox.cli(&["run", "team.toml", "--teammate-mode", "headless"]).fails(1);
    assert_eq!((graph(&[]).ok(), graph(&["--mermaid"]).ok()), (planned, chart));
    assert_eq!(graph(&[]).json()[2]["stage"], 2);
}

#[test]
fn a_members_branch_shows_with_the_work_that_is_only_there() {
    let sandbox = Sandbox::new();
    sandbox.write("README", "");
    sandbox.init_git();
    sandbox.start_team("headless");
    sandbox.cli(&["spawn", "ada", "--agent", "shell", "--worktree"]).ok();
    sandbox.cli(&["task", "add", "Finished", "--run", "touch one"]).ok();
    sandbox.cli(&["task", "add", "Under way", "--run", "touch two three; sleep 600"]).ok();

    let terminal = watch(&sandbox);

    terminal.wait_for("+2 files");
    terminal.wait_for("Not yet merged: 1 commit on paneteam/");
}

#[test]
fn a_failed_task_needs_the_person_once_and_only_while_it_is_there() {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.add_external(&["ada"]);
    sandbox.cli(&["task", "add", "Check"]).ok();
    sandbox.cli(&["task", "claim"]).member("ada").ok();
    sandbox.cli(&["task", "fail", "1", "--result", "no ladder"]).member("ada").ok();

    let terminal = watch(&sandbox);
    let screen = terminal.wait_for("Check: no ladder");
    assert!(screen.contains("! team") && !screen.contains("» paneteam"), "{screen}");

    sandbox.cli(&["task", "delete", "1"]).ok();
    let is_mail = |screen: &String| screen.contains("» paneteam") && !screen.contains("! team");
    wait_for("the notice to take its place", || terminal.screen(), is_mail);
}

#[test]
fn a_team_that_the_person_quits_before_anything_happened_is_not_kept() {
    let sandbox = Sandbox::new();
    let start = "paneteam --agent none; echo exit $?; exec cat";
    let lead = sandbox.tmux().start((200, 50), &["sh", "-c", start]);
    lead.wait_for("Press s to spawn");
    lead.type_text("qy");
    lead.wait_for("exit 0");
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
}
