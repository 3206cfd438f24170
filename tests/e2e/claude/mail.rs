//! When mail reaches Claude Code, and by which route.

use paneteam_tests::{Gate, Sandbox, bash, busy_until, json, text};

use super::{alice, begin_turn, send, step, times_read, wait_caught_up};

#[test]
fn mail_is_seen_within_a_long_turn_and_an_interrupt_ends_the_turn_first() {
    let sandbox = Sandbox::new();
    let (model, sent) = (&sandbox.model, Gate::new());
    model.script("alice", [bash("true").held(&sent), bash("touch -c x; sleep 600")]);
    sandbox.claude_settings(json!({"permissions": {"allow": ["Bash"]}}));
    let pane = alice(&sandbox);
    begin_turn(&sandbox, &pane);

    send(&sandbox, "A correction.");
    pane.wait_for("A correction.");
    sent.open();
    assert!(model.nth("alice", 1).new_text.contains("A correction."));

    pane.wait_for("sleep 600");
    send(&sandbox, "Queued first.");
    sandbox.cli(&["send", "alice", "Stop that.", "--interrupt"]).ok();
    let after = model.hears("alice", "Stop that.");
    assert!(after.new_text.contains("interrupted"), "{after:?}");
    wait_caught_up(&sandbox);
    assert_eq!(times_read(&sandbox, "Queued first."), 1);
}

#[test]
fn an_idle_agent_whose_screen_looks_busy_still_gets_mail() {
    let sandbox = Sandbox::new();
    sandbox.model.script("alice", [text("✻ Thinking… (esc to interrupt)")]);
    let pane = alice(&sandbox);
    send(&sandbox, "Look busy.");
    pane.wait_for("Thinking…");
    wait_caught_up(&sandbox);

    send(&sandbox, "Still there?");
    assert!(sandbox.model.hears("alice", "Still there?").opens_turn());
}

#[test]
fn mail_to_a_busy_agent_cancels_nothing_and_floods_nobody() {
    let sandbox = Sandbox::new();
    let (model, sent) = (&sandbox.model, Gate::new());
    model.script("alice", [step().held(&sent), step(), step(), text("Finished the job.")]);
    let pane = alice(&sandbox);
    begin_turn(&sandbox, &pane);
    let notes: Vec<_> = (1..=5).map(|number| format!("note-{number}")).collect();
    notes.iter().for_each(|note| send(&sandbox, note));
    pane.wait_for("note-");
    sent.open();

    pane.wait_for("Finished the job.");
    wait_caught_up(&sandbox);
    let requests = model.requests("alice");
    assert!(notes.iter().all(|note| times_read(&sandbox, note) == 1));
    assert!(requests[1..4].iter().all(|request| !request.opens_turn()));
    assert!(requests.len() <= 5 && !pane.history().contains("Interrupted"));
}

#[test]
fn mail_that_the_inbox_socket_drops_arrives_once_by_the_other_route() {
    let sandbox = Sandbox::new();
    sandbox.claude_settings(json!({"crossSessionInbound": "refuse"}));
    let (model, sent) = (&sandbox.model, Gate::new());
    alice(&sandbox);
    sandbox.cli(&["send", "alice", "When idle.", "--wait"]).ok();
    assert!(model.hears("alice", "When idle.").new_text.contains("Mail from your team"));
    wait_caught_up(&sandbox);

    model.script("alice", [bash("true").held(&sent)]);
    model.policy("alice", busy_until("When busy."));
    send(&sandbox, "Again.");
    model.hears("alice", "Again.");
    send(&sandbox, "When busy.");
    sent.open();
    assert!(!model.hears("alice", "When busy.").opens_turn());
    wait_caught_up(&sandbox);
    for words in ["When idle.", "Again.", "When busy."] {
        assert_eq!(times_read(&sandbox, words), 1, "{words}");
    }
}

#[test]
fn mail_past_the_inbox_sockets_rate_limit_is_neither_lost_nor_repeated() {
    let sandbox = Sandbox::new();
    alice(&sandbox);
    let notes: Vec<_> = (0..38).map(|number| format!("note-{number}.")).collect();
    for note in &notes {
        sandbox.cli(&["send", "alice", note, "--wait"]).ok();
    }
    wait_caught_up(&sandbox);
    for note in &notes {
        assert_eq!(times_read(&sandbox, note), 1, "{note}");
    }
}
