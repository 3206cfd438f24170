//! What follows when a turn ends: reminders, waiting, and the person's precedence.

use super::*;

/// Ann has been told of task 1, and is in that turn.
fn at_work() -> World {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    world.add(PERSON, &[owned("parser", "ann"), after("docs", "parser")]);
    world.wake("ann");
    world
}

#[test]
fn only_its_owner_completes_a_task() {
    let mut world = at_work();
    for other in ["bob", LEAD, PERSON] {
        assert_has(&world.refusal(|team| team.complete(&name(other), TaskId(1), None)), &["ann's"]);
    }
}

#[test]
fn an_open_task_gets_one_reminder_and_then_the_lead_gets_the_last_words() {
    let mut world = at_work();
    world.end_turn("ann", "I think so");
    world.assert_not_woken(LEAD);
    assert_has(&world.wake("ann"), &["task 1 still open"]);
    world.end_turn("ann", "the tests are beyond me");
    world.assert_not_woken("ann");
    assert_has(&world.wake(LEAD), &["the tests are beyond me", "task 1 open"]);
}

#[test]
fn a_failed_task_wakes_the_lead_and_keeps_its_dependents_blocked() {
    let mut world = at_work();
    world.run(|team| team.fail(&name("ann"), TaskId(1), Some("no grammar")));
    assert_has(&world.wake(LEAD), &["Task 1", "no grammar"]);
    assert_has(&world.refusal(|team| team.claim(&name("bob"), Some(TaskId(2)))), &["which failed"]);
}

#[test]
fn no_reminder_comes_while_a_question_is_outstanding() {
    let mut world = at_work();
    world.send("ann", "bob", question("tabs or spaces?"));
    world.end_turn("ann", "");
    assert_eq!(world.state("ann"), State::Waiting);
    world.assert_not_woken("ann");
}

#[test]
fn no_reminder_comes_while_a_background_job_runs() {
    let mut world = at_work();
    world.signal("ann", Signal::TurnEnded { last_words: String::new(), background: true });
    assert_eq!(world.state("ann"), State::Waiting);
    world.assert_not_woken("ann");
    world.assert_not_woken(LEAD);
}

#[test]
fn a_rate_limit_keeps_task_and_mail_until_a_staggered_retry() {
    let mut world = at_work();
    for member in ["ann", "bob"] {
        world.signal(member, Signal::Limited("429".into()));
    }
    world.tell(LEAD, "ann", "also handle tabs");
    world.assert_not_woken("ann");
    assert!(world.orders("ann").retry_at.unwrap() < world.orders("bob").retry_at.unwrap());
    world.run(|team| team.retry_after_limit(&name("ann")));
    assert_has(&world.wake("ann"), &["also handle tabs", "rate limit"]);
    assert_eq!(world.task_of("ann"), Some(1));
}

#[test]
fn a_peer_that_does_not_reply_has_its_last_words_returned_to_the_asker() {
    let mut world = at_work();
    world.send("ann", "bob", question("tabs or spaces?"));
    world.end_turn("ann", "");
    world.wake("bob");
    world.end_turn("bob", "Spaces.");
    assert_has(&world.wake("ann"), &["from=\"bob\"", "reply-to=\"1\"", "Spaces."]);
    world.assert_not_woken(LEAD);
}

#[test]
fn a_person_who_leads_can_answer_a_question_put_to_the_lead() {
    let mut world = World::of(&["ann"]);
    world.signal("ann", Signal::Working);
    world.send("ann", LEAD, question("tabs or spaces?"));
    world.end_turn("ann", "");
    world.tell(PERSON, "ann", "spaces");
    world.wake("ann");
    world.end_turn("ann", "");
    assert_eq!(world.state("ann"), State::Idle);
}

#[test]
fn nobody_waits_for_a_reply_from_a_shell() {
    let mut world = at_work();
    world.spawn(PERSON, &[of_kind("sh", Kind::Shell)]);
    world.send("ann", "sh", question("done yet?"));
    world.end_turn("ann", "");
    assert_eq!(world.state("ann"), State::Idle);
}

#[test]
fn after_escape_nothing_is_delivered_until_the_person_types_or_sends() {
    for types in [false, true] {
        let mut world = at_work();
        world.signal("ann", Signal::Interrupted);
        world.tell(LEAD, "ann", "carry on");
        assert_eq!(world.state("ann"), State::Paused);
        world.assert_not_woken("ann");
        if types {
            world.signal("ann", Signal::Prompted);
        } else {
            world.tell(PERSON, "ann", "go");
        }
        assert_has(&world.wake("ann"), &["carry on"]);
    }
}

#[test]
fn a_turn_that_the_person_started_causes_no_reminder_and_wakes_no_lead() {
    let mut world = at_work();
    world.signal("ann", Signal::Interrupted);
    world.signal("ann", Signal::Prompted);
    world.signal("ann", Signal::Acting);
    world.end_turn("ann", "Here is what I have so far.");
    world.assert_not_woken("ann");
    world.assert_not_woken(LEAD);
}

#[test]
fn a_member_that_lost_its_context_is_briefed_again_with_its_next_mail() {
    let mut world = at_work();
    world.tell("bob", "ann", "[DECISION] we use spaces");
    world.signal("ann", Signal::Forgot);
    world.assert_not_woken("ann");
    world.tell(LEAD, "ann", "how is it going");
    assert_has(
        &world.wake("ann"),
        &["You are \"ann\"", "bob is idle", "Task 1 is yours", "bob: we use spaces"],
    );
    world.tell(LEAD, "ann", "and now");
    assert!(!world.wake("ann").contains("You are"));
}
