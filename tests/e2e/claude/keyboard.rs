//! Mail never touches what the person is doing in the pane.

use paneteam_tests::processes::command_line;
use paneteam_tests::{Gate, Sandbox, bash, text};

use super::{alice, begin_turn, send, times_read, wait_caught_up};

#[test]
fn a_draft_survives_mail_and_so_does_copy_mode() {
    let sandbox = Sandbox::new();
    let (model, pane) = (&sandbox.model, alice(&sandbox));
    pane.type_text("half a thou");
    pane.wait_for("half a thou");
    pane.tmux.run(&["copy-mode", "-t", &pane.id]);

    sandbox.cli(&["send", "alice", "Some news.", "--wait"]).ok();
    assert!(!model.hears("alice", "Some news.").context.contains("half a thou"));
    assert_eq!(pane.format("#{pane_in_mode}"), "1");
    wait_caught_up(&sandbox);

    pane.tmux.run(&["send-keys", "-X", "-t", &pane.id, "cancel"]);
    pane.submit("ght, finished");
    assert!(!model.hears("alice", "half a thought, finished").new_text.contains("Some news."));
}

#[test]
fn the_left_arrow_does_not_move_the_session_away_from_its_host() {
    let sandbox = Sandbox::new();
    let pane = alice(&sandbox);
    pane.wait_for("? for shortcuts");

    pane.press("Left");
    pane.submit("Still here?");

    sandbox.model.hears("alice", "Still here?");
    wait_caught_up(&sandbox);
    let running: Vec<_> = sandbox.processes().into_iter().map(command_line).collect();
    assert!(!running.iter().any(|line| line.contains("daemon")), "{running:#?}");
}

#[test]
fn mail_does_not_answer_a_permission_dialog() {
    let sandbox = Sandbox::new();
    sandbox.model.script("alice", [bash("touch approved")]);
    let pane = alice(&sandbox);
    send(&sandbox, "Start.");
    sandbox.wait_state("alice", "blocked");

    sandbox.cli(&["send", "alice", "yes\r\n1\r\n", "--wait", "--timeout", "1.5"]).fails(5);
    assert_eq!(sandbox.read("approved"), None);
    assert_eq!(sandbox.member("alice")["state"], "blocked");

    pane.answer("1. Yes", "Enter");
    wait_caught_up(&sandbox);
    assert!(sandbox.read("approved").is_some());
    assert_eq!(sandbox.cli(&["approvals"]).json().as_array().map(Vec::len), Some(0));
}

#[test]
fn mail_waits_for_an_open_menu() {
    let sandbox = Sandbox::new();
    let pane = alice(&sandbox);
    pane.submit("/model");
    pane.wait_for("Select model");
    send(&sandbox, "Some news.");
    sandbox.wait_state("alice", "blocked");
    pane.wait_for("Select model");

    pane.answer("Select model", "Escape");
    wait_caught_up(&sandbox);
    assert_eq!(times_read(&sandbox, "Some news."), 1);
}

#[test]
fn escape_holds_mail_that_was_already_queued_until_the_person_speaks() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    model.script("alice", [text("Never said.").held(&Gate::new())]);
    let pane = alice(&sandbox);
    begin_turn(&sandbox, &pane);
    send(&sandbox, "Queued.");
    pane.wait_for("Queued.");

    pane.press("Escape");
    pane.wait_for("No mail is lost");
    assert_eq!(sandbox.wait_state("alice", "paused")["unread"], 1);
    assert_eq!(model.requests("alice").len(), 1);

    pane.submit("Carry on.");
    wait_caught_up(&sandbox);
    assert_eq!(times_read(&sandbox, "Queued."), 1);
}
