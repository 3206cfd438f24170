//! Who gets which task, and when.

use super::*;

#[test]
fn an_idle_member_gets_its_own_lowest_task_before_any_unowned_one() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("free"), owned("first", "ann"), owned("second", "ann")]);
    for id in [2, 3, 1] {
        assert_has(&world.wake("ann"), &[&format!("Task {id} is yours")]);
        world.complete("ann", id, "done");
        world.end_turn("ann", "");
    }
}

#[test]
fn a_task_goes_only_to_a_member_with_its_role() {
    let mut world = World::of(&["reviewer"]);
    world.add(PERSON, &[TaskDraft { role: Some("builder".into()), ..draft("build") }]);
    assert_eq!(world.task_of("reviewer"), None);
    assert_has(&world.refusal(|team| team.claim(&name("reviewer"), Some(TaskId(1)))), &["role"]);
    world.spawn(PERSON, &[MemberSpec { role: Some("Builder".into()), ..spec("bob") }]);
    assert_eq!(world.task_of("bob"), Some(1));
}

#[test]
fn a_task_arrives_with_the_results_of_those_it_waited_on() {
    let mut world = World::of(&["ann", "bob"]);
    world.add(
        PERSON,
        &[owned("api", "ann"), TaskDraft { owner: Some(name("bob")), ..after("ui", "api") }],
    );
    world.assert_not_woken("bob");
    world.wake("ann");
    world.complete("ann", 1, "it is in api.rs");
    assert_has(&world.wake("bob"), &["Task 2 is yours", "it is in api.rs"]);
    world.assert_not_woken("bob");
}

#[test]
fn only_the_member_that_gets_a_task_is_rung() {
    let mut world = World::of(&["ann", "bob", "cat"]);
    world.rung.clear();
    world.add(PERSON, &[draft("one")]);
    assert_eq!(world.rung, [name("ann")].into());
}

#[test]
fn no_task_is_given_while_the_person_is_typing_there() {
    let mut world = World::of(&["ann"]);
    let set_typing = |world: &mut World, typing| {
        world.run(|team| team.presence_mut(&name("ann")).map(|ann| ann.typing = typing));
    };
    set_typing(&mut world, true);
    world.add(PERSON, &[draft("one")]);
    assert_eq!(world.task_of("ann"), None);
    set_typing(&mut world, false);
    assert_eq!(world.task_of("ann"), Some(1));
}

#[test]
fn the_lead_takes_only_the_tasks_it_is_given() {
    let mut world = World::of(&[LEAD]);
    world.add(PERSON, &[draft("free"), owned("given", LEAD)]);
    assert_eq!((world.task_of(LEAD), world.task(1).status), (Some(2), TaskStatus::Pending));
}

#[test]
fn a_models_tasks_are_held_until_its_turn_ends_or_it_starts_them() {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    world.signal(LEAD, Signal::Prompted);
    world.add(LEAD, &[draft("held")]);
    assert_eq!(world.task_of("ann"), None);
    world.end_turn(LEAD, "");
    assert_eq!(world.task_of("ann"), Some(1));
    world.signal(LEAD, Signal::Prompted);
    world.run(|team| team.add_tasks(&name(LEAD), &[draft("now")], true));
    assert_eq!(world.task_of("bob"), Some(2));
}

#[test]
fn a_first_prompt_arrives_in_one_turn_with_a_task_named_before_the_spawn() {
    let mut world = World::of(&[LEAD]);
    world.signal(LEAD, Signal::Prompted);
    world.add(LEAD, &[owned("parser", "ann")]);
    world.spawn(LEAD, &[prompted("ann", "mind the tabs")]);
    world.assert_not_woken("ann");
    world.end_turn(LEAD, "");
    assert_has(&world.wake("ann"), &["mind the tabs", "Task 1 is yours"]);
}

#[test]
fn a_first_prompt_lists_the_ready_tasks_and_the_one_claimed_is_not_given_again() {
    let mut world = World::of(&[]);
    world.add(PERSON, &[draft("lexer"), draft("parser")]);
    world.spawn(PERSON, &[prompted("ann", "write the parser")]);
    assert_has(
        &world.wake("ann"),
        &["write the parser", "#1 [pending] lexer", "#2 [pending] parser"],
    );
    world.run(|team| team.claim(&name("ann"), Some(TaskId(2))));
    world.assert_not_woken("ann");
}

#[test]
fn tasks_with_overlapping_files_are_never_in_progress_together() {
    let mut world = World::of(&["ann", "bob"]);
    let on = |subject, files: &str| TaskDraft { files: vec![files.into()], ..draft(subject) };
    world.add(PERSON, &[on("all", "src/**"), on("one", "src/a.rs"), on("docs", "docs")]);
    assert_eq!((world.task_of("ann"), world.task_of("bob")), (Some(1), Some(3)));
    world.complete("bob", 3, "");
    assert_eq!(world.task_of("bob"), None);
    world.complete("ann", 1, "");
    assert_eq!(world.task(2).status, TaskStatus::InProgress);
}

#[test]
fn commands_go_to_a_shell_member_and_other_tasks_never_do() {
    let mut world = World::of(&["ann"]);
    world.spawn(PERSON, &[of_kind("sh", Kind::Shell)]);
    world.add(
        PERSON,
        &[TaskDraft { run: Some("make".into()), ..draft("build") }, draft("a"), draft("b")],
    );
    assert_eq!((world.task_of("sh"), world.task_of("ann")), (Some(1), Some(2)));
    world.complete("sh", 1, "");
    assert_eq!(world.task_of("sh"), None);
}

#[test]
fn a_command_is_left_to_a_shell_member_whose_role_is_in_other_letter_case() {
    let mut world = World::of(&[]);
    let role = |role: &str| Some(role.to_owned());
    let shell = MemberSpec { role: role("Builder"), ..of_kind("sh", Kind::Shell) };
    world.spawn(PERSON, &[MemberSpec { role: role("builder"), ..spec("ann") }]);
    world.spawn(PERSON, &[shell]);
    world.add(
        PERSON,
        &[TaskDraft { run: Some("make".into()), role: role("builder"), ..draft("build") }],
    );
    assert_eq!((world.task_of("sh"), world.task_of("ann")), (Some(1), None));
}

#[test]
fn a_model_cannot_hand_the_same_task_back_for_ever() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("hard")]);
    world.wake("ann");
    world.run(|team| team.release(&name("ann"), TaskId(1)));
    world.end_turn("ann", "");
    world.wake("ann");
    assert_has(&world.refusal(|team| team.release(&name("ann"), TaskId(1))), &["once already"]);
}

#[test]
fn a_first_prompt_goes_out_as_soon_as_no_task_is_held() {
    for deletes in [false, true] {
        let mut world = World::of(&[LEAD]);
        world.signal(LEAD, Signal::Prompted);
        world.add(LEAD, &[draft("held")]);
        world.spawn(LEAD, &[prompted("ann", "begin")]);
        world.rung.clear();
        let (lead, id) = (name(LEAD), TaskId(1));
        world.run(
            |team| if deletes { team.delete_task(&lead, id) } else { team.claim(&lead, Some(id)) },
        );
        assert!(world.rung.contains(&name("ann")));
    }
}
