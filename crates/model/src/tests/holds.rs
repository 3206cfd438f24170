//! One writer a file, and members that may only look.

use super::*;

fn edit(world: &mut World, member: &str, file: &str) -> Option<String> {
    world.run(|team| team.guard(&name(member), &Action::Edit(vec![file.into()])))
}

/// Two teammates in the middle of tasks 1 and 2, holding `/a` and `/b`.
fn two_at_work() -> World {
    let mut world = World::of(&[LEAD, "ann", "bob"]);
    world.add(PERSON, &[owned("a", "ann"), owned("b", "bob")]);
    for (member, file) in [("ann", "/a"), ("bob", "/b")] {
        world.wake(member);
        assert_eq!(edit(&mut world, member, file), None);
    }
    world
}

#[test]
fn members_that_wait_for_each_others_files_are_stuck_until_one_lets_go() {
    let mut world = two_at_work();
    assert_has(&edit(&mut world, "ann", "/b").unwrap(), &["bob is editing /b"]);
    assert_has(&edit(&mut world, "bob", "/a").unwrap(), &["ann is editing /a"]);
    world.end_turn("ann", "");
    world.end_turn("bob", "");
    assert_has(
        &world.wake(LEAD),
        &["stuck", "ann waits on /b, which bob holds", "bob waits on /a"],
    );

    world.run(|team| team.release_files(&name("bob"), Some(&["/b".into()])));
    assert_has(&world.wake("ann"), &["bob has let go of /b"]);
    assert_eq!(edit(&mut world, "ann", "/b"), None);
}

#[test]
fn a_member_that_finished_without_a_file_is_not_woken_when_it_is_free() {
    let mut world = two_at_work();
    edit(&mut world, "ann", "/b").unwrap();
    world.complete("ann", 1, "did without");
    world.end_turn("ann", "");
    assert_eq!(world.state("ann"), State::Idle);
    world.complete("bob", 2, "done");
    world.assert_not_woken("ann");
}

#[test]
fn a_read_only_member_may_use_only_the_other_tools_whose_names_say_they_look() {
    let mut world = World::of(&[]);
    world.spawn(PERSON, &[MemberSpec { plan: true, ..spec("ann") }]);
    let mut may_use = |tool: &str| {
        world.run(|team| team.guard(&name("ann"), &Action::Other(tool.into()))).is_none()
    };
    assert_eq!(
        ["mcp__fs__read_file", "ListMcpResourcesTool", "docs_search", "resolve-library-id"]
            .map(&mut may_use),
        [true; 4]
    );
    assert_eq!(
        ["mcp__fs__write_file", "mcp__search__drop", "mcp__db__get_or_create"].map(&mut may_use),
        [false; 3]
    );
    assert_eq!(["drop_view", "resolve_issue", "change_status"].map(&mut may_use), [false; 3]);
}

#[test]
fn an_isolated_member_may_edit_no_part_of_the_checkout_that_holds_the_project() {
    let mut world = World::of(&[]);
    let cwd = Some("/trees/ann/app".into());
    world.spawn(PERSON, &[MemberSpec { worktree: true, cwd, ..spec("ann") }]);
    world.run(|team| {
        let roster = team.roster_mut()?;
        (roster.project, roster.checkout) = ("/repo/app".into(), Some("/repo".into()));
        Ok(())
    });
    assert_has(&edit(&mut world, "ann", "/repo/README.md").unwrap(), &["person's checkout"]);
    assert_eq!(edit(&mut world, "ann", "/trees/ann/README.md"), None);
}

#[test]
fn a_tasks_files_are_the_same_by_their_full_paths() {
    let mut world = World::of(&["ann", "bob"]);
    let full = world.run(|team| team.roster()).project.join("src/a.rs");
    let on = |file: &str| TaskDraft { files: vec![file.into()], ..draft(file) };
    world.add(PERSON, &[on(full.to_str().unwrap()), on("src/*.rs")]);
    assert_eq!(world.task(2).status, TaskStatus::Pending);
}
