//! Plans, and the authority that a teammate is given.

use super::*;

fn may_edit(world: &mut World, member: &str) -> bool {
    world.run(|team| team.guard(&name(member), &Action::Edit(vec!["/project/a".into()]))).is_none()
}

fn review(world: &mut World, by: &str, id: ApprovalId, approve: bool) -> Result<Approval> {
    world.attempt(|team| {
        team.answer(&name(by), id, &Answer { approve, text: Some("mind the API".into()) })
    })
}

#[test]
fn a_teammate_is_read_only_until_its_current_plan_is_approved() {
    let mut world = World::of(&[LEAD, "bob"]);
    world.spawn(LEAD, &[MemberSpec { plan: true, ..spec("ann") }]);
    let first = world.run(|team| team.submit_plan(&name("ann"), "rewrite it all"));
    assert_has(&world.wake(LEAD), &["rewrite it all"]);
    assert_eq!(review(&mut world, "bob", first, true).unwrap_err().kind, ErrorKind::Refused);
    review(&mut world, LEAD, first, false).unwrap();
    assert_has(&world.wake("ann"), &["rejected", "mind the API"]);
    let second = world.run(|team| team.submit_plan(&name("ann"), "change one file"));
    review(&mut world, LEAD, first, true).unwrap_err();
    assert!(!may_edit(&mut world, "ann"));
    review(&mut world, PERSON, second, true).unwrap();
    assert!(may_edit(&mut world, "ann"));
}

#[test]
fn no_reminder_comes_while_a_plan_is_outstanding() {
    let mut world = World::of(&[]);
    world.spawn(PERSON, &[MemberSpec { plan: true, ..spec("ann") }]);
    world.add(PERSON, &[draft("a")]);
    world.wake("ann");
    world.run(|team| team.submit_plan(&name("ann"), "change one file"));
    world.end_turn("ann", "");
    assert_eq!(world.state("ann"), State::Waiting);
    world.assert_not_woken("ann");
}

#[test]
fn a_lead_in_plan_mode_spawns_planners_who_are_granted_its_last_other_mode() {
    let mut world = World::of(&[LEAD]);
    world.signal(LEAD, Signal::Mode(PermissionMode::AcceptEdits));
    world.signal(LEAD, Signal::Mode(PermissionMode::Plan));
    world.spawn(LEAD, &[spec("ann")]);
    assert!(!may_edit(&mut world, "ann"));
    assert_eq!(
        world.run(|team| team.member(&name("ann"))).permission_mode,
        Some(PermissionMode::AcceptEdits)
    );
}

#[test]
fn the_lead_cannot_give_a_looser_mode_than_its_own() {
    let mut world = World::of(&[LEAD]);
    let loose = [MemberSpec { permission_mode: Some(PermissionMode::Bypass), ..spec("ann") }];
    assert_has(&world.refusal(|team| team.spawn(&name(LEAD), &loose)), &["looser"]);
}

#[test]
fn a_role_file_cannot_loosen_the_permission_mode() {
    let mut world = World::of(&[]);
    let role = Role {
        name: "bold".into(),
        permission_mode: Some(PermissionMode::Bypass),
        ..Role::default()
    };
    world.run(|team| {
        let settings = Settings { roles: vec![role], ..(*team.settings()?).clone() };
        team.put(Key::Settings, Some(settings));
        Ok(())
    });
    world.spawn(PERSON, &[MemberSpec { role: Some("bold".into()), ..spec("ann") }]);
    assert_eq!(
        world.run(|team| team.member(&name("ann"))).permission_mode,
        Some(PermissionMode::Manual)
    );
}

#[test]
fn delegate_mode_restricts_the_lead_alone() {
    let mut world = World::of(&[LEAD]);
    let delegate = Tuning { delegate: Some(true), ..Tuning::default() };
    world.run(|team| team.tune(&Name::person(), &name(LEAD), &delegate));
    world.spawn(LEAD, &[spec("ann")]);
    assert_eq!((may_edit(&mut world, LEAD), may_edit(&mut world, "ann")), (false, true));
}

#[test]
fn a_spawn_that_the_person_starts_by_hand_no_longer_waits_for_approval() {
    let mut world = World::of(&[LEAD]);
    world.spawn(LEAD, &[of_kind("ann", Kind::Codex)]);
    assert_eq!(world.state("ann"), State::Blocked);
    assert_has(
        &world.refusal(|team| team.restart(&name(LEAD), &name("ann"), false)),
        &["never run"],
    );
    world.run(|team| team.restart(&Name::person(), &name("ann"), false));
    assert_eq!(world.run(|team| team.desk()).approvals, []);
}

#[test]
fn approval_grants_the_mode_that_the_lead_has_by_then() {
    let mut world = World::of(&[LEAD]);
    world.signal(LEAD, Signal::Mode(PermissionMode::Plan));
    world.spawn(LEAD, &[spec("ann")]);
    let plan = world.run(|team| team.submit_plan(&name("ann"), "change one file"));
    world.signal(LEAD, Signal::Mode(PermissionMode::AcceptEdits));
    review(&mut world, LEAD, plan, true).unwrap();
    let ann = world.run(|team| team.member(&name("ann")));
    assert_eq!(ann.permission_mode, Some(PermissionMode::AcceptEdits));
}

#[test]
fn the_lead_restarts_only_the_stopped_members_that_it_could_spawn() {
    let mut world = World::of(&[LEAD, "plain"]);
    let loose = MemberSpec { permission_mode: Some(PermissionMode::Bypass), ..spec("loose") };
    world.spawn(PERSON, &[loose, of_kind("other", Kind::Codex)]);
    let mut revive = |member: &str| {
        world.run(|team| {
            team.presence_mut(&name(member))?.session = Some("conversation".into());
            team.request_stop(&Name::person(), &name(member), true)
        });
        world.kill_host(member);
        assert_eq!(world.state(member), State::Stopped);
        world.attempt(|team| team.restart(&name(LEAD), &name(member), false))
    };
    assert_has(&revive("loose").unwrap_err().message, &["looser"]);
    assert_has(&revive("other").unwrap_err().message, &["approval"]);
    revive("plain").unwrap();
}
