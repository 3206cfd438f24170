//! The kit itself: its model satisfies each real agent, and its sandbox keeps to itself.

use paneteam_tests::processes::{alive, command_line};
use paneteam_tests::{Gate, Sandbox, bash, http_error, tag, text, wait_until, write_file};

/// Has an agent, started without paneteam, run a command, write a file and answer.
fn works_from_a_script(program: &str, args: &[&str]) {
    let sandbox = Sandbox::new();
    let file = sandbox.project().join("note.txt");
    let script = [bash("echo seven-$((3 + 4))"), write_file(&file, "noted\n"), text("All done.")];
    sandbox.model.script("solo", script);

    let printed = sandbox.command(program).args(args).args(&[&tag("solo")]).ok();

    assert!(printed.contains("All done."), "{printed}");
    assert_eq!(sandbox.read(file).as_deref(), Some("noted\n"));
    let requests = sandbox.model.requests("solo");
    assert_eq!(requests.len(), 3);
    assert!(requests[0].opens_turn() && requests[0].input_tokens > 1000);
    assert!(requests[1].tool_results[0].contains("seven-7"));
    assert!(!requests[2].new_text.contains("seven-7"));
}

#[test]
fn claude_code_follows_a_script() {
    works_from_a_script("claude", &["--allowedTools", "Bash,Write", "--print"]);
}

#[test]
fn codex_follows_a_script() {
    works_from_a_script("codex", &["exec", "--skip-git-repo-check", "-s", "workspace-write"]);
}

#[test]
fn opencode_follows_a_script() {
    works_from_a_script("opencode", &["run"]);
}

#[test]
fn a_reply_can_fail_or_be_held_while_an_agent_runs_in_a_pane() {
    let sandbox = Sandbox::new();
    let gate = Gate::new();
    sandbox.model.script("solo", [http_error(429), text("Released.").held(&gate)]);
    let pane = sandbox.tmux().start((80, 24), &["claude", &tag("solo")]);

    let retry = sandbox.model.nth("solo", 1);
    assert!(!pane.screen().contains("Released."));
    gate.open();
    pane.wait_for("Released.");
    assert!(retry.answered() > retry.received);

    pane.submit("typed by hand");
    assert!(sandbox.model.hears("solo", "typed by hand").opens_turn());
}

#[test]
fn a_sandbox_ends_its_own_detached_processes_and_no_others() {
    let detach = |sandbox: &Sandbox| -> u32 {
        let pid = sandbox.shell("sleep 600 >/dev/null 2>&1 & echo $!").ok().trim().parse().unwrap();
        wait_until("it to start", || command_line(pid) == "sleep 600");
        pid
    };
    let (first, second) = (Sandbox::new(), Sandbox::new());
    let (ours, theirs) = (detach(&first), detach(&second));

    drop(first);

    assert!(!alive(ours));
    assert!(alive(theirs));
}

#[test]
fn an_attached_client_shows_the_status_line_and_passes_keys() {
    let sandbox = Sandbox::new();
    let pane = sandbox.tmux().start((80, 24), &["cat"]);
    let client = pane.tmux.attach((80, 24));

    client.wait_for("[0] 0:");
    client.submit("through the client;");

    pane.wait_for("through the client; through the client;");
}
