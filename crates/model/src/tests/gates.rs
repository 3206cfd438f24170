//! What follows when gates refuse.

use super::*;

#[test]
fn a_task_whose_gates_keep_refusing_fails_and_the_lead_is_told() {
    let mut world = World::of(&[LEAD, "ann"]);
    world.add(PERSON, &[draft("a")]);
    for _ in 0..limits::REFUSALS {
        assert_eq!(world.task_of("ann"), Some(1));
        world.assert_not_woken(LEAD);
        world.run(|team| team.refuse_completion(&name("ann"), TaskId(1), "tests are red"));
    }
    assert_eq!(world.task(1).status, TaskStatus::Failed);
    assert_has(&world.wake(LEAD), &["3 times", "tests are red"]);

    world.run(|team| team.retry(&name(LEAD), TaskId(1)));
    assert_eq!(world.task(1).refusals, 0);
}

#[test]
fn a_hook_that_never_lets_a_teammate_idle_is_overruled_and_reported_once() {
    let mut world = World::of(&[LEAD, "ann"]);
    world.tell(LEAD, "ann", "go");
    let mut sent_back = Vec::new();
    for _ in 0..5 {
        if world.orders("ann").delivery.is_some() {
            world.wake("ann");
        }
        sent_back.push(
            world.run(|team| team.judge_idling(&name("ann"), &Verdict::Refuse("more".into()))),
        );
    }
    assert_eq!(sent_back, [true, true, false, false, false]);
    assert_eq!(world.wake(LEAD).matches("is left idle").count(), 1);
}

#[test]
fn a_teammate_that_waits_or_talks_with_the_person_is_not_going_idle() {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    world.signal("ann", Signal::Prompted);
    world.signal("bob", Signal::Working);
    assert!(world.run(|team| team.would_idle(&name("bob"))));
    world.send("bob", LEAD, question("which?"));
    for member in ["ann", "bob", LEAD] {
        assert!(!world.run(|team| team.would_idle(&name(member))), "{member}");
    }
}
