//! When the lead's model is woken, and when it is spared.

use super::*;

#[test]
fn empty_turns_and_peer_mail_wake_no_lead_and_ride_along_later() {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    for _ in 0..3 {
        world.tell("ann", "bob", "see parser.rs");
        world.wake("bob");
        world.end_turn("bob", "OK");
    }
    world.assert_not_woken(LEAD);
    world.tell("ann", LEAD, "a word");
    assert_has(&world.wake(LEAD), &["a word", "ann to bob: see parser.rs", "bob is idle"]);
}

#[test]
fn the_answers_to_one_spawn_call_arrive_together() {
    let mut world = World::of(&[LEAD]);
    world.spawn(LEAD, &[prompted("ann", "review"), prompted("bob", "review")]);
    world.wake("ann");
    world.end_turn("ann", "one bug");
    world.assert_not_woken(LEAD);
    world.wake("bob");
    world.end_turn("bob", "no bugs");
    assert_has(&world.wake(LEAD), &["one bug", "no bugs"]);
    world.end_turn(LEAD, "");
    world.assert_not_woken(LEAD);
}

#[test]
fn the_lead_is_woken_once_for_a_whole_board_with_every_result() {
    let mut world = World::of(&[LEAD, "ann"]);
    world.add(PERSON, &[draft("a"), after("b", "a")]);
    for (id, result) in [(1, "first result"), (2, "second result")] {
        world.assert_not_woken(LEAD);
        world.wake("ann");
        world.complete("ann", id, result);
        world.end_turn("ann", "Done.");
    }
    assert_has(&world.wake(LEAD), &["Every task is completed", "first result", "second result"]);
    world.end_turn(LEAD, "");
    world.assert_not_woken(LEAD);
}

#[test]
fn output_that_the_lead_has_not_seen_wakes_it_when_the_team_goes_quiet() {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    for member in ["ann", "bob"] {
        world.tell(LEAD, member, "look into it");
        world.wake(member);
        world.signal(member, Signal::Acting);
    }
    world.end_turn("ann", "it is the cache");
    world.assert_not_woken(LEAD);
    world.end_turn("bob", "");
    assert_has(&world.wake(LEAD), &["it is the cache"]);
}

#[test]
fn a_stuck_team_tells_the_lead_why_and_only_once() {
    let mut world = World::of(&[LEAD, "ann"]);
    world.add(PERSON, &[owned("a", "ghost")]);
    assert_has(&world.wake(LEAD), &["stuck", "task 1 is for ghost, who is not in the team"]);
    world.end_turn(LEAD, "");
    world.assert_not_woken(LEAD);
}

#[test]
fn a_ring_of_questions_is_stuck() {
    let mut world = World::of(&[LEAD, "ann", "bob", "cat"]);
    for (from, to) in [("ann", "bob"), ("bob", "cat"), ("cat", "ann")] {
        world.send(from, to, question("well?"));
    }
    for member in ["ann", "bob", "cat"] {
        world.wake(member);
        world.end_turn(member, "");
    }
    assert_has(&world.wake(LEAD), &["stuck", "ann waits on bob"]);
}

#[test]
fn an_error_reaches_the_lead_with_its_text() {
    let mut world = World::of(&[LEAD, "ann"]);
    world.signal("ann", Signal::Working);
    world.signal("ann", Signal::Failed("prompt is too long".into()));
    assert_eq!(world.state("ann"), State::Failed);
    assert_has(&world.wake(LEAD), &["prompt is too long"]);
}
