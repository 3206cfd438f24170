//! What a team is for, with Claude Code as lead and teammates in tmux panes.

mod delivery;
mod steering;
mod waking;

use std::time::Duration;

use paneteam_tests::processes::wait_gone;
use paneteam_tests::{Gate, LEAD, Sandbox, SixTasks, json, team_tool, text, wait_for};

#[test]
fn a_lead_and_three_teammates_work_a_graph_with_its_middle_in_parallel() {
    let sandbox = Sandbox::new();
    let run = SixTasks::default().script(&sandbox);
    let lead = sandbox.start_lead("claude", &[]);

    lead.submit(SixTasks::PROMPT);

    run.finish();
    lead.wait_for(SixTasks::SUMMARY);
    assert_eq!(sandbox.status()["tasks"]["completed"], 6);
    wait_for("the teammates' panes to close", || lead.tmux.panes(), |panes| panes.len() == 1);

    let running = sandbox.processes();
    lead.submit("/exit");
    wait_gone(&running);
    assert_eq!(sandbox.status()["running"], false);
}

#[test]
fn the_same_graph_is_worked_in_the_panes_of_iterm2() {
    let sandbox = Sandbox::new();
    let run = SixTasks::default().script(&sandbox);
    let window = sandbox.iterm2((200, 50));
    window.first.submit("paneteam claude --teammate-mode iterm2");
    sandbox.wait_state(LEAD, "idle");

    window.first.submit(SixTasks::PROMPT);

    run.finish();
    window.first.wait_for(SixTasks::SUMMARY);
    assert_eq!(sandbox.status()["mode"], "iterm2");
    wait_for("the teammates' panes to close", || window.tmux.panes(), |panes| panes.len() == 1);
    let done = window.done_to(&window.first);
    assert!(done.iter().all(|action| action == "split" || action == "focus"), "{done:?}");
}

#[test]
fn a_slow_model_still_works_each_task_once() {
    let sandbox = Sandbox::new();
    let slow = SixTasks { thinking: Duration::from_secs(1), ..SixTasks::default() };
    let run = slow.script(&sandbox);

    sandbox.start_lead("claude", &["--prompt", SixTasks::PROMPT]);

    run.finish();
}

#[test]
fn three_reviewers_wake_the_lead_once_with_all_their_answers() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    let reviewers = ["security", "speed", "coverage"];
    let teammates =
        reviewers.map(|name| json!({"name": name, "prompt": format!("Review {name}.")}));
    let spawn = team_tool("SpawnTeammates", json!({"teammates": teammates}));
    model.script(LEAD, [spawn, text("Three are reviewing."), text("Here is the verdict.")]);
    let gates = reviewers.map(|name| {
        let gate = Gate::new();
        model.script(name, [text(format!("My {name} findings.")).held(&gate)]);
        gate
    });

    let lead = sandbox.start_lead("claude", &["--prompt", "Review the change."]);
    lead.wait_for("Three are reviewing.");
    sandbox.wait_state(LEAD, "idle");
    for (name, gate) in reviewers.iter().zip(gates) {
        model.hears(name, &format!("Review {name}."));
        assert_eq!(model.requests(LEAD).len(), 2, "woken before {name} answered");
        gate.open();
        sandbox.pane_of(name).wait_for(&format!("My {name} findings."));
        sandbox.wait_caught_up(name);
    }

    lead.wait_for("Here is the verdict.");
    lead.wait_for("My coverage findings. (+2 more)");
    sandbox.wait_caught_up(LEAD);
    assert_eq!(model.requests(LEAD).len(), 3);
    for name in reviewers {
        assert!(model.nth(LEAD, 2).new_text.contains(&format!("My {name} findings.")));
        assert_eq!(model.requests(name).len(), 1);
    }
}

#[test]
fn the_lead_sleeps_through_a_debate_and_hears_its_conclusion() {
    let sandbox = Sandbox::new();
    let model = &sandbox.model;
    let teammates = json!([
        {"name": "ada", "prompt": "Argue with ben that the cache is at fault."},
        {"name": "ben", "instructions": "Test every theory that you are sent."},
    ]);
    let spawn = team_tool("SpawnTeammates", json!({"teammates": teammates}));
    model.script(LEAD, [spawn, text("They are debating."), text("So it was the clock.")]);
    // Each answers what it has just been told, whether that opens a turn or arrives during one.
    let lead_rests = Gate::new();
    let say = |to, message| team_tool("SendMessage", json!({"to": to, "message": message}));
    model.script("ada", [say("ben", "It is the cache.").held(&lead_rests)]);
    model.policy("ada", move |request| match &request.new_text {
        heard if heard.contains("The cache is off.") => say("ben", "Then it is the clock."),
        _ => text("Sent."),
    });
    model.policy("ben", move |request| match &request.new_text {
        heard if heard.contains("It is the cache.") => say("ada", "The cache is off."),
        heard if heard.contains("it is the clock.") => text("We agree that the clock drifts."),
        _ => text("Sent."),
    });

    let lead = sandbox.start_lead("claude", &["--prompt", "Find the fault."]);
    lead.wait_for("They are debating.");
    lead_rests.open();

    lead.wait_for("So it was the clock.");
    assert!(model.nth(LEAD, 2).new_text.contains("We agree that the clock drifts."));
    assert!(model.nth("ben", 0).context.contains("Test every theory"));
    sandbox.wait_caught_up(LEAD);
    assert_eq!(model.requests(LEAD).len(), 3);
}
