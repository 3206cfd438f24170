//! Mail to a real agent is never lost, late, repeated or out of order.

use std::thread;

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Gate, LEAD, Sandbox, assert_has, json, team_tool, text, wait_for};

const SENDERS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

fn with_alice() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.cli(&["spawn", "alice", "--agent", "claude"]).ok();
    sandbox
}

#[test]
fn mail_that_a_killed_agent_had_queued_but_not_read_is_delivered_again() {
    let sandbox = with_alice();
    let model = &sandbox.model;
    model.script("alice", [text("Never said.").held(&Gate::new())]);
    sandbox.cli(&["send", "alice", "Start.", "--wait"]).ok();
    model.nth("alice", 0);
    let id = sandbox.cli(&["send", "alice", "Do not lose this."]).json()["id"].clone();
    let screen = || sandbox.cli(&["peek", "alice"]).ok();
    wait_for("it to be queued", screen, |seen| seen.contains("Do not lose"));

    let agent = sandbox.member("alice")["agentPid"].as_u64().unwrap();
    processes::signal(agent.try_into().unwrap(), Signal::SIGKILL);

    assert_has(&model.hears("alice", "Do not lose this.").new_text, &[&format!("id={id}")]);
    sandbox.wait_caught_up("alice");
    assert_eq!(model.times_heard("alice", "Do not lose this.\n</team-mail>"), 1);
}

#[test]
fn eight_senders_at_once_are_each_heard_once_and_in_order() {
    let sandbox = with_alice();
    sandbox.add_external(&SENDERS);
    let note = |sender: &str, number: usize| format!("note {number} of {sender}");

    thread::scope(|scope| {
        for sender in SENDERS {
            let sandbox = &sandbox;
            scope.spawn(move || {
                for number in 0..100 {
                    sandbox.cli(&["send", "alice", &note(sender, number)]).member(sender).ok();
                }
            });
        }
    });

    sandbox.wait_caught_up("alice");
    let requests = sandbox.model.requests("alice");
    let heard: String = requests.iter().map(|request| request.new_text.as_str()).collect();
    let bodies = heard.split("\n</team-mail>").filter_map(|part| part.lines().next_back());
    for sender in SENDERS {
        let own: Vec<_> =
            bodies.clone().filter(|it| it.ends_with(&format!("of {sender}"))).collect();
        assert_eq!(own, (0..100).map(|number| note(sender, number)).collect::<Vec<_>>());
    }
}

#[test]
fn mail_sent_just_as_a_turn_ends_always_wakes_its_reader() {
    let sandbox = with_alice();
    // Claude Code slows a sender after some thirty posts, which would hide the race.
    sandbox.add_external(&SENDERS);
    for (number, sender) in (0..200).zip(SENDERS.iter().cycle()) {
        let note = format!("note-{number}.");
        sandbox.cli(&["send", "alice", &note]).member(sender).ok();
        sandbox.model.hears("alice", &note).answered();
    }
    sandbox.wait_caught_up("alice");
    assert_eq!(sandbox.model.times_heard("alice", "</team-mail>"), 200);
}

#[test]
fn a_report_that_crosses_the_leads_question_comes_first_and_the_reply_cites_its_id() {
    let sandbox = Sandbox::new();
    let (model, asked) = (&sandbox.model, Gate::new());
    let spawn = json!({"teammates": [{"name": "alice", "prompt": "Look into it."}]});
    let ask = json!({"to": "alice", "message": "Any news?", "expectReply": true});
    let looking = Gate::new();
    model.script(
        LEAD,
        [team_tool("SpawnTeammates", spawn), team_tool("SendMessage", ask).held(&looking)],
    );
    let report = team_tool("SendMessage", json!({"to": "lead", "message": "It is the clock."}));
    model.script("alice", [report.held(&asked)]);
    model.policy("alice", |_| text("As I reported."));
    sandbox.start_led_team(&[]);
    model.hears("alice", "Look into it.");
    sandbox.wait_state("alice", "working");
    looking.open();
    let queued = model.hears(LEAD, "is queued for alice, which is busy");
    asked.open();

    let id = queued.new_text.split("Message ").nth(1).unwrap().split(' ').next().unwrap();
    let context = &model.hears(LEAD, &format!("reply-to=\"{id}\"")).context;
    let (report, reply) = (context.find("It is the clock."), context.rfind("As I reported."));
    assert!(report.is_some() && report < reply, "{context}");
}
