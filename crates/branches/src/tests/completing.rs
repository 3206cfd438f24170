use paneteam_model::ErrorKind;

use super::*;

#[test]
fn a_task_begins_with_the_results_of_completed_tasks() {
    let project = Project::new();
    let bob = project.member("bob");
    project.land(&[("api.txt", "v1")]);
    bob.begin("2", "first").unwrap();
    assert_eq!(read(&bob.path(), "api.txt"), "v1");
}

#[test]
fn a_conflict_names_its_files_and_lands_only_once_resolved() {
    let project = Project::new();
    let bob = project.working("bob", "2", &[("shared.txt", "bob\n")]);
    project.land(&[("shared.txt", "ann\n")]);
    for mistake in ["add --all", "commit --quiet --no-edit", "status"] {
        let error = complete(&bob, "2").unwrap_err();
        assert_eq!(
            (error.kind, error.message.ends_with("shared.txt")),
            (ErrorKind::Refused, true),
            "{error:?}"
        );
        assert_eq!(project.integrated("shared.txt"), "ann");
        git(&bob.path(), mistake);
    }
    write(&bob.path(), &[("shared.txt", "ann and bob\n")]);
    complete(&bob, "2").unwrap();
    assert_eq!(project.integrated("shared.txt"), "ann and bob");
}

#[test]
fn a_conflict_can_be_resolved_by_keeping_ones_own_side() {
    let project = Project::new();
    let bob = project.working("bob", "2", &[("shared.txt", "bob\n")]);
    project.land(&[("shared.txt", "ann\n")]);
    complete(&bob, "2").unwrap_err();
    write(&bob.path(), &[("shared.txt", "bob\n")]);
    complete(&bob, "2").unwrap();
    assert_eq!(project.integrated("shared.txt"), "bob");
}

#[test]
fn the_gate_sees_the_merged_result_and_a_red_one_advances_nothing() {
    let project = Project::new();
    let bob = project.working("bob", "2", &[("b", "")]);
    project.land(&[("a", "")]);
    let gate = |dir: &Path| match dir.join("a").exists() && dir.join("b").exists() {
        true => Err(Error::refused("a and b clash", "")),
        false => Ok(()),
    };
    assert_eq!(bob.complete("2", "b", gate).unwrap_err().message, "a and b clash");
    assert_eq!(project.integrated_files(), ".gitignore a shared.txt");
    fs::rename(bob.path().join("b"), bob.path().join("c")).unwrap();
    bob.complete("2", "c", gate).unwrap();
    assert_eq!(project.integrated_files(), ".gitignore a c shared.txt");
}

#[test]
fn a_task_that_changes_nothing_makes_no_commit() {
    let project = Project::new();
    assert_eq!(
        complete(&project.working("ann", "1", &[]), "1").unwrap(),
        project.git("rev-parse HEAD")
    );
}

#[test]
fn the_next_owner_gets_the_unfinished_work_of_a_dead_one() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[]);
    commit(&ann.path(), &[("committed", "1")]);
    write(&ann.path(), &[("untracked", "2"), ("shared.txt", "edited\n")]);
    fs::write(ann.git_dir().unwrap().join("index.lock"), "").unwrap();
    project.land(&[("meanwhile", "")]);
    let bob = project.member("bob");
    assert!(bob.begin("1", "first").unwrap().inherited);
    write(&bob.path(), &[("more", "")]);
    let cat = project.member("cat");
    assert!(cat.begin("1", "first").unwrap().inherited);
    complete(&cat, "1").unwrap();
    assert_eq!(
        project.integrated_files(),
        ".gitignore committed meanwhile more shared.txt untracked"
    );
    assert_eq!(project.integrated("shared.txt"), "edited");
    assert!(project.team.survey().unwrap()[1..].iter().all(crate::Branch::is_merged));
}

#[test]
fn work_on_an_abandoned_task_is_kept_and_does_not_land_with_the_next() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[("broken", "x")]);
    ann.begin("2", "first").unwrap();
    write(&ann.path(), &[("good", "")]);
    complete(&ann, "2").unwrap();
    assert_eq!(project.integrated_files(), ".gitignore good shared.txt");
    assert_eq!(project.git("show paneteam/t/task/1:broken"), "x");
    assert!(ann.begin("1", "first").unwrap().inherited);
    assert_eq!(read(&ann.path(), "broken"), "x");
}

#[test]
fn conflict_markers_left_by_an_earlier_owner_do_not_land() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[("shared.txt", "ann\n")]);
    project.land(&[("shared.txt", "other\n")]);
    complete(&ann, "1").unwrap_err();
    let bob = project.member("bob");
    assert_eq!(bob.begin("1", "first").unwrap().conflicts, [Path::new("shared.txt")]);
    assert!(complete(&bob, "1").unwrap_err().message.ends_with("shared.txt"));
    bob.begin_afresh("1").unwrap();
    complete(&bob, "1").unwrap();
    assert_eq!(project.integrated("shared.txt"), "other");
    assert!(project.git("show paneteam/t/task/1:shared.txt").contains("ann"));
}

#[test]
fn a_conflict_with_no_markers_is_not_settled_by_a_change_of_owner() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[("picture", "\0ann")]);
    project.land(&[("picture", "\0other"), ("clean", "")]);
    complete(&ann, "1").unwrap_err();
    let begun = project.member("bob").begin("1", "first").unwrap();
    assert_eq!(begun.conflicts, [Path::new("picture")]);
}

#[test]
fn work_done_outside_a_task_lands_with_the_next_one() {
    let project = Project::new();
    let ann = project.member("ann");
    write(&ann.path(), &[("loose", "")]);
    project.land(&[("other", "")]);
    ann.begin("1", "first").unwrap();
    complete(&ann, "1").unwrap();
    assert_eq!(project.integrated_files(), ".gitignore loose other shared.txt");
}

#[test]
fn the_persons_commit_hooks_can_refuse_and_a_teammate_cannot_rewrite_them() {
    let project = Project::new();
    script(
        &project.checkout,
        "hooks/pre-commit",
        "if grep -q TODO notes; then echo 'no TODO, please'; exit 3; fi",
    );
    commit(&project.checkout, &[]);
    project.git("config core.hooksPath hooks");
    let project = Project { team: team_in(project.home.path()), ..project };
    let ann = project.working("ann", "1", &[("notes", "TODO")]);
    script(&ann.path(), "hooks/pre-commit", "touch escaped");
    script(&ann.path(), "hooks/post-merge", "touch escaped");
    project.land(&[("other", "")]);
    let error = complete(&ann, "1").unwrap_err();
    assert_eq!(
        (error.kind, error.message.ends_with("no TODO, please")),
        (ErrorKind::Refused, true),
        "{error:?}"
    );
    write(&ann.path(), &[("notes", "done")]);
    complete(&ann, "1").unwrap();
    assert!(!ann.path().join("escaped").exists());
}

#[test]
fn neither_a_missing_identity_nor_signing_nor_merge_settings_stop_a_completion() {
    let project = Project::new();
    let settings = "[user]\nname=\nemail=\n[commit]\ngpgSign=true\n[gpg]\nprogram=false\n\
                    [merge]\nff=only\nverifySignatures=true\n[status]\nshowUntrackedFiles=no\n";
    write(
        &project.checkout,
        &[(".git/config", &(read(&project.checkout, ".git/config") + settings))],
    );
    let bob = project.working("bob", "2", &[("b", "")]);
    project.land(&[("a", "")]);
    complete(&bob, "2").unwrap();
    assert_eq!(project.integrated_files(), ".gitignore a b shared.txt");
}

#[test]
fn work_on_a_branch_the_agent_made_is_taken_without_committing_to_it() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[]);
    git(&ann.path(), "checkout --quiet -b feature");
    commit(&ann.path(), &[("a", "")]);
    let feature = project.git("rev-parse feature");
    write(&ann.path(), &[("b", "")]);
    complete(&ann, "1").unwrap();
    assert_eq!(project.integrated_files(), ".gitignore a b shared.txt");
    assert_eq!(project.git("rev-parse feature"), feature);
}

#[test]
fn a_repository_inside_the_worktree_is_refused_rather_than_landed_empty() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[]);
    init(&ann.path().join("app"));
    commit(&ann.path().join("app"), &[("main.c", "")]);
    assert!(complete(&ann, "1").unwrap_err().message.contains("app/, a repository of its own"));
}

#[test]
fn the_integration_branch_is_not_moved_under_a_person_who_has_it_checked_out() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[("a", "")]);
    project.git(&format!("checkout --quiet {INTEGRATION}"));
    assert!(complete(&ann, "1").unwrap_err().hint.contains("--detach"));
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_second_attempt_by_the_same_owner_keeps_its_work_and_is_brought_up_to_date() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[("half", "")]);
    project.land(&[("blocker", "")]);
    ann.begin("1", "first").unwrap();
    assert!(!ann.path().join("blocker").exists());
    assert!(ann.begin("1", "second").unwrap().inherited);
    assert!(ann.path().join("blocker").exists() && ann.path().join("half").exists());
}
