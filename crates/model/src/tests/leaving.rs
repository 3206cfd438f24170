//! Stopping, crashing and resuming.

use super::*;

fn at_work() -> World {
    let mut world = World::of(&[LEAD, "ann"]);
    world.add(PERSON, &[draft("parser")]);
    world.wake("ann");
    world
}

fn stop(world: &mut World, force: bool) {
    world.run(|team| team.request_stop(&name(LEAD), &name("ann"), force));
}

#[test]
fn an_idle_teammate_stops_at_once_with_no_model_call() {
    let mut world = World::of(&[LEAD, "ann"]);
    stop(&mut world, false);
    assert!(world.orders("ann").leave);
    world.assert_not_woken("ann");
    world.kill_host("ann");
    assert_eq!(world.state("ann"), State::Stopped);
    world.assert_not_woken(LEAD);
}

#[test]
fn a_busy_teammate_is_asked_and_may_decline_with_a_reason() {
    let mut world = at_work();
    stop(&mut world, false);
    assert_has(&world.wake("ann"), &["asks you to shut down"]);
    world.run(|team| team.answer_shutdown(&name("ann"), false, Some("mid-migration")));
    assert!(!world.orders("ann").leave);
    assert_has(&world.wake(LEAD), &["declined", "mid-migration"]);
}

#[test]
fn a_forced_stop_asks_nothing_and_is_not_softened_by_a_later_request() {
    let mut world = at_work();
    stop(&mut world, true);
    stop(&mut world, false);
    assert!(world.orders("ann").leave);
    world.kill_host("ann");
    assert_eq!((world.state("ann"), world.task(1).status), (State::Stopped, TaskStatus::Pending));
}

#[test]
fn a_teammate_whose_pane_is_closed_is_stopped_and_the_lead_hears_of_its_task() {
    let mut world = at_work();
    world.run(|team| team.presence_mut(&name("ann")).map(|ann| ann.ending = Some(Ending::HungUp)));
    world.kill_host("ann");
    assert_has(&world.wake(LEAD), &["ann is stopped", "task 1 is released"]);
}

#[test]
fn a_crashed_agent_is_resumed_with_its_task_twice_and_then_is_dead() {
    let mut world = at_work();
    for _ in 0..2 {
        assert!(world.run(|team| team.agent_crashed(&name("ann"), "signal 11")));
        world.signal("ann", Signal::Ready);
        assert_has(&world.wake("ann"), &["You are \"ann\"", "Task 1 is yours"]);
        world.assert_not_woken(LEAD);
    }
    assert!(!world.run(|team| team.agent_crashed(&name("ann"), "signal 11")));
    world.kill_host("ann");
    assert_has(&world.wake(LEAD), &["ann is dead", "signal 11"]);
}

#[test]
fn a_dead_members_task_and_files_go_to_another_with_a_note() {
    let mut world = at_work();
    world.spawn(PERSON, &[spec("bob")]);
    let edit = Action::Edit(vec!["/project/parser.rs".into()]);
    assert_eq!(world.run(|team| team.guard(&name("ann"), &edit)), None);
    assert_has(&world.run(|team| team.guard(&name("bob"), &edit)).unwrap(), &["ann is editing"]);
    world.kill_host("ann");
    assert_has(&world.wake("bob"), &["Task 1 is yours", "begun by: ann"]);
    assert_eq!(world.run(|team| team.guard(&name("bob"), &edit)), None);
}

#[test]
fn a_task_that_loses_two_owners_to_crashes_fails() {
    let mut world = at_work();
    world.spawn(PERSON, &[spec("bob"), spec("cat")]);
    world.kill_host("ann");
    world.kill_host("bob");
    assert_eq!((world.task(1).status, world.task_of("cat")), (TaskStatus::Failed, None));
}

#[test]
fn resuming_keeps_members_conversations_tasks_and_unread_mail() {
    let mut world = at_work();
    world.tell(PERSON, "ann", "unread");
    world.run(|team| team.open_team(Mode::Headless, 2, None));
    world.run(|team| team.hosts_to_start(String::new));
    world.signal("ann", Signal::Ready);
    assert_eq!(world.presence("ann").session.as_deref(), Some("conversation"));
    assert_has(&world.wake("ann"), &["unread", "Task 1 is yours"]);
}

#[test]
fn stopping_a_member_of_a_stopped_team_releases_its_task() {
    let mut world = at_work();
    world.run(|team| team.close_team());
    world.run(|team| team.request_stop(&Name::person(), &name("ann"), false));
    assert_eq!(world.task(1).status, TaskStatus::Pending);
}

#[test]
fn a_member_that_stopped_with_its_team_cannot_be_spawned_over() {
    let mut world = at_work();
    world.run(|team| team.close_team());
    assert_has(&world.refusal(|team| team.spawn(&Name::person(), &[spec("ann")])), &["already"]);
}
