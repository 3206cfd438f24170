//! Which commands on tasks run unasked.

use super::*;

fn verified(subject: &str, command: &str) -> TaskDraft {
    TaskDraft { verify: Some(command.into()), ..draft(subject) }
}

fn asked(world: &mut World) -> Vec<String> {
    world.run(|team| team.desk()).waiting().map(|approval| approval.text.clone()).collect()
}

#[test]
fn an_agent_may_reuse_the_persons_command_but_not_vouch_for_its_own() {
    let mut world = World::of(&[LEAD]);
    world.add(PERSON, &[verified("a", "make test")]);
    world.add(
        LEAD,
        &[verified("b", "make test"), verified("c", "make evil"), verified("d", "make evil")],
    );
    world.add(LEAD, &[verified("e", "make evil")]);
    assert_eq!([2, 3, 4, 5].map(|id| world.task(id).unapproved), [false, true, true, true]);

    let yes = Answer { approve: true, text: None };
    world.run(|team| team.answer(&Name::person(), ApprovalId(1), &yes));
    assert!(asked(&mut world).is_empty() && !world.task(5).unapproved);
}

#[test]
fn neither_editing_nor_retrying_a_task_approves_an_agents_command() {
    let mut world = World::of(&[LEAD]);
    world.add(LEAD, &[verified("a", "make evil")]);
    let edit = TaskEdit { run: Some("make".into()), ..TaskEdit::default() };
    world.run(|team| team.edit_task(&Name::person(), TaskId(1), &edit));
    assert_has(&asked(&mut world)[0], &["Run `make evil` for"]);

    let no = Answer { approve: false, text: None };
    world.run(|team| team.answer(&Name::person(), ApprovalId(2), &no));
    world.run(|team| team.retry(&Name::person(), TaskId(1)));
    assert!(world.task(1).unapproved && asked(&mut world).len() == 1);
}

#[test]
fn a_completed_task_takes_no_command_that_could_seem_to_have_passed_or_fail_it() {
    let mut world = World::of(&["ann"]);
    world.add(PERSON, &[draft("a")]);
    world.complete("ann", 1, "done");
    let edit = TaskEdit { verify: Some("make test".into()), ..TaskEdit::default() };
    let refusal = world.refusal(|team| team.edit_task(&name("ann"), TaskId(1), &edit));
    assert_has(&refusal, &["is completed"]);
}
