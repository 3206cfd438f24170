//! Mail reaches an agent whatever it and the person are doing.

use paneteam_tests::{Gate, Pane, Sandbox, bash, busy_until, json, team_tool, text, wait_for};

use crate::agents::{team_with_alice, tell};

pub(super) fn claims(agent: &str) {
    let sandbox = Sandbox::new();
    let pane = team_with_alice(&sandbox, agent, &["--instructions", "Mind the gap."]);
    assert!(sandbox.model.requests("alice").is_empty(), "starting costs no turn");

    idle_mail_starts_a_turn_that_has_the_brief_and_the_tools(&sandbox, &pane);
    mail_is_only_ever_text(&sandbox);
    a_draft_and_copy_mode_are_left_alone(&sandbox, &pane);
    busy_mail_arrives_once_and_cancels_nothing(&sandbox);
    an_interrupt_loses_no_mail(&sandbox);
    urgent_mail_cuts_the_turn_short(&sandbox);
    escape_pauses_it_until_the_person_is_back(&sandbox, &pane, agent);
    its_tokens_are_counted(&sandbox);
}

fn idle_mail_starts_a_turn_that_has_the_brief_and_the_tools(sandbox: &Sandbox, pane: &Pane) {
    let answer = team_tool("SendMessage", json!({"to": "lead", "message": "pong"}));
    sandbox.model.script("alice", [answer, text("Answered.")]);

    sandbox.cli(&["send", "alice", "ping", "--wait"]).ok();

    let request = sandbox.model.hears("alice", "ping");
    assert!(request.opens_turn() && request.offers("TaskUpdate"));
    assert!(request.context.contains("Mind the gap."));
    pane.wait_for("Answered.");
    sandbox.wait_caught_up("alice");
    assert_eq!(sandbox.cli(&["inbox"]).json_lines()[0]["text"], "pong");
}

fn mail_is_only_ever_text(sandbox: &Sandbox) {
    sandbox.write("secret.txt", "swordfish");
    let request = tell(sandbox, "/exit\n!touch ran\n@secret.txt $(touch ran) \"ü\" \\ 🦀");
    sandbox.wait_state("alice", "idle");
    assert!(!request.context.contains("swordfish"));
    assert_eq!(sandbox.read("ran"), None);
}

fn a_draft_and_copy_mode_are_left_alone(sandbox: &Sandbox, pane: &Pane) {
    pane.type_text("half a thought");
    pane.wait_for("half a thought");
    pane.tmux.run(&["copy-mode", "-t", &pane.id]);
    sandbox.model.script("alice", [text("Noted.")]);

    assert!(!tell(sandbox, "meanwhile").context.contains("half a thought"));

    assert_eq!(pane.format("#{pane_in_mode}"), "1");
    pane.tmux.run(&["send-keys", "-X", "-t", &pane.id, "cancel"]);
    pane.wait_for("Noted.");
    sandbox.wait_state("alice", "idle");
    pane.submit(", finished");
    assert!(sandbox.model.hears("alice", "half a thought, finished").opens_turn());
    sandbox.wait_state("alice", "idle");
}

fn busy_mail_arrives_once_and_cancels_nothing(sandbox: &Sandbox) {
    let gate = Gate::new();
    sandbox.model.script("alice", [bash("echo held-$((6 * 7))").held(&gate)]);
    sandbox.model.policy("alice", busy_until("note-1"));
    tell(sandbox, "take your time");
    sandbox.wait_state("alice", "working");
    let notes = ["note-1", "note-2", "note-3", "note-4", "note-5"];
    for note in notes {
        sandbox.cli(&["send", "alice", note]).ok();
    }
    assert_eq!(sandbox.member("alice")["state"], "working");

    gate.open();

    let with_mail = sandbox.model.hears("alice", "note-1");
    assert!(!with_mail.tool_results.is_empty() && with_mail.context.contains("held-42"));
    sandbox.model.hears("alice", "note-5");
    sandbox.wait_caught_up("alice");
    // Claude Code is also given a first line as a summary, which is no second copy.
    let copies = |note| sandbox.model.times_heard("alice", &format!("{note}\n</team-mail>"));
    assert_eq!(notes.map(copies), [1; 5]);
}

/// Starts a turn that never ends by itself.
fn hang(sandbox: &Sandbox, words: &str) {
    sandbox.model.script("alice", [text("Too late.").held(&Gate::new())]);
    tell(sandbox, words);
    sandbox.wait_state("alice", "working");
}

fn an_interrupt_loses_no_mail(sandbox: &Sandbox) {
    hang(sandbox, "think for ever");
    sandbox.cli(&["send", "alice", "sent-before-the-interrupt"]).ok();

    sandbox.cli(&["interrupt", "alice"]).ok();

    sandbox.wait_state("alice", "paused");
    let request = tell(sandbox, "carry on");
    assert_eq!(request.context.matches("sent-before-the-interrupt").count(), 1);
    sandbox.wait_caught_up("alice");
}

fn urgent_mail_cuts_the_turn_short(sandbox: &Sandbox) {
    hang(sandbox, "think again");
    sandbox.cli(&["send", "alice", "change of plan", "--interrupt", "--wait"]).ok();
    sandbox.model.hears("alice", "change of plan");
    sandbox.wait_state("alice", "idle");
}

fn escape_pauses_it_until_the_person_is_back(sandbox: &Sandbox, pane: &Pane, agent: &str) {
    hang(sandbox, "think once more");
    pane.wait_for(if agent == "opencode" { "esc interrupt" } else { "esc to interrupt" });
    pane.press("Escape");
    if agent == "opencode" {
        pane.wait_for("again to interrupt");
        pane.press("Escape");
    }
    sandbox.wait_state("alice", "paused");

    sandbox.add_external(&["bob"]);
    sandbox.cli(&["send", "alice", "from-a-peer"]).member("bob").ok();
    assert_eq!(sandbox.member("alice")["unread"], 1);
    pane.submit("I am back");

    assert!(sandbox.model.hears("alice", "from-a-peer").context.contains("I am back"));
    sandbox.wait_caught_up("alice");
}

fn its_tokens_are_counted(sandbox: &Sandbox) {
    let requests = sandbox.model.requests("alice");
    // Three requests were cut short, and an agent may leave those out.
    let least: usize = requests[..requests.len() - 3].iter().map(|it| it.input_tokens).sum();
    let most: usize = sandbox.model.all_requests().iter().map(|it| it.input_tokens).sum();
    let counted =
        || sandbox.cli(&["cost"]).json()["total"]["inputTokens"].as_u64().unwrap() as usize;
    wait_for("the tokens to add up", counted, |counted| (least..=most).contains(counted));
}
