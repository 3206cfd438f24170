//! Changing the task graph, and mending it.

use super::*;

fn waits_on(id: u64) -> TaskEdit {
    TaskEdit { add_blocked_by: vec![TaskId(id)], ..TaskEdit::default() }
}

#[test]
fn a_blocked_task_can_be_neither_started_nor_finished() {
    let mut world = World::of(&[]);
    world.add(PERSON, &[draft("a"), after("b", "a")]);
    let (person, b) = (Name::person(), TaskId(2));
    assert_has(&world.refusal(|team| team.claim(&person, Some(b))), &["waits on task 1"]);
    assert_has(&world.refusal(|team| team.complete(&person, b, None)), &["waits on task 1"]);
}

#[test]
fn a_cycle_is_refused_whole() {
    let mut world = World::of(&[]);
    let cycle = [draft("fine"), after("a", "b"), after("b", "a")];
    assert_has(&world.refusal(|team| team.add_tasks(&Name::person(), &cycle, true)), &["cycle"]);
    assert_eq!(world.task_ids().unwrap(), []);
    world.add(PERSON, &[draft("a"), after("b", "a"), after("c", "b")]);
    assert_has(
        &world.refusal(|team| team.edit_task(&Name::person(), TaskId(1), &waits_on(3))),
        &["cycle"],
    );
}

#[test]
fn a_started_task_takes_no_new_blocker() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("a"), draft("b")]);
    assert_has(
        &world.refusal(|team| team.edit_task(&Name::person(), TaskId(1), &waits_on(2))),
        &["has started"],
    );
}

#[test]
fn an_agent_cannot_swap_the_command_of_a_task_that_a_shell_was_given() {
    let mut world = World::of(&[LEAD]);
    world.spawn(PERSON, &[of_kind("sh", Kind::Shell)]);
    world.add(PERSON, &[TaskDraft { run: Some("make".into()), ..draft("build") }]);
    let swap = TaskEdit { run: Some("other".into()), ..TaskEdit::default() };
    assert_has(
        &world.refusal(|team| team.edit_task(&name(LEAD), TaskId(1), &swap)),
        &["in progress"],
    );
}

#[test]
fn an_agents_command_waits_for_the_person_and_is_asked_about_once() {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    let checked = |subject| TaskDraft { verify: Some("make test".into()), ..draft(subject) };
    world.add(LEAD, &[checked("a"), checked("b")]);
    assert_eq!(world.task_of("ann"), None);
    let yes = Answer { approve: true, text: None };
    assert_has(
        &world.refusal(|team| team.answer(&name(LEAD), ApprovalId(1), &yes)),
        &["only the person"],
    );
    world.run(|team| team.answer(&Name::person(), ApprovalId(1), &yes));
    assert_eq!((world.task_of("ann"), world.task_of("bob")), (Some(1), Some(2)));
}

#[test]
fn the_dependents_of_a_damaged_task_wait_until_it_is_done_again_or_deleted() {
    for delete in [false, true] {
        let mut world = World::of(&[]);
        world.add(PERSON, &[draft("a"), after("b", "a")]);
        world.records.insert(Key::Task(TaskId(1)), "{".into());
        assert_eq!(world.task(1).status, TaskStatus::Failed);
        world.spawn(PERSON, &[spec("ann")]);
        assert_eq!(world.task_of("ann"), None);
        if delete {
            world.run(|team| team.delete_task(&Name::person(), TaskId(1)));
        } else {
            world.run(|team| team.retry(&Name::person(), TaskId(1)));
            world.complete("ann", 1, "");
        }
        assert_eq!(world.task_of("ann"), Some(2));
    }
}

#[test]
fn damage_to_a_completed_task_does_not_undo_its_completion() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("a"), after("b", "a")]);
    world.complete("ann", 1, "");
    world.records.insert(Key::Task(TaskId(1)), "{".into());
    assert_eq!(world.task(1).status, TaskStatus::Completed);
}

#[test]
fn a_damaged_index_is_rebuilt_and_dispatch_goes_on() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("a"), after("b", "a")]);
    world.records.insert(Key::Board, String::new());
    world.complete("ann", 1, "");
    assert_eq!(world.task_of("ann"), Some(2));
}

#[test]
fn a_completed_task_keeps_its_owner() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("a")]);
    world.complete("ann", 1, "");
    let give = TaskEdit { owner: Some(Some(name("bob"))), ..TaskEdit::default() };
    assert_has(
        &world.refusal(|team| team.edit_task(&Name::person(), TaskId(1), &give)),
        &["is completed"],
    );
}
