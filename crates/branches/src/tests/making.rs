use super::*;

#[test]
fn members_get_separate_trees_and_branches_and_the_checkout_is_untouched() {
    let project = Project::new();
    let head = project.git("rev-parse HEAD");
    let (ann, bob) = (project.member("ann"), project.member("bob"));
    commit(&ann.path(), &[("ann.txt", "a")]);
    commit(&bob.path(), &[("bob.txt", "b")]);
    assert_eq!(project.git(&format!("diff --name-only main {}", ann.branch())), "ann.txt");
    assert_eq!(project.git(&format!("diff --name-only main {}", bob.branch())), "bob.txt");
    assert_eq!(project.git("status --porcelain --ignored"), "");
    assert_eq!(project.git("rev-parse HEAD"), head);
}

#[test]
fn a_directory_outside_git_is_an_error_with_a_remedy() {
    let dir = TempDir::new().unwrap();
    let error = Branches::open(dir.path(), dir.path(), "t").unwrap_err();
    assert!(error.message.contains("needs a git repository"), "{error:?}");
    assert!(error.hint.contains("git init"));
}

#[test]
fn uncommitted_changes_are_reported_and_not_seen_by_members() {
    let project = Project::new();
    write(&project.checkout, &[("shared.txt", "edited"), ("new.txt", ""), (".env", "")]);
    assert_eq!(
        project.team.uncommitted().unwrap(),
        [Path::new("shared.txt"), Path::new("new.txt")]
    );
    assert_eq!(read(&project.member("ann").path(), "shared.txt"), "one\n");
}

#[test]
fn a_team_in_a_subdirectory_works_in_the_same_subdirectory() {
    let project = Project::new();
    write(&project.checkout, &[("app/.env", "KEY=1"), (".env", "other")]);
    let team =
        Branches::open(&project.checkout.join("app"), &project.home.path().join("trees"), "t")
            .unwrap();
    team.start().unwrap();
    let ann = team.worktree("ann");
    ann.ensure(&[".env".into()], |_| Ok(())).unwrap();
    assert_eq!(ann.working_dir(), ann.path().join("app"));
    assert_eq!(read(&ann.working_dir(), ".env"), "KEY=1");
    assert!(!ann.path().join(".env").exists());
}

#[test]
fn a_copied_file_is_never_committed_even_when_it_stops_being_ignored() {
    let project = Project::new();
    write(&project.checkout, &[(".env", "KEY=1")]);
    project.team.start().unwrap();
    let ann = project.team.worktree("ann");
    ann.ensure(&[".env".into(), "absent".into()], |_| Ok(())).unwrap();
    write(&ann.path(), &[(".gitignore", "target\n")]);
    complete(&ann, "1").unwrap();
    assert_eq!(project.integrated_files(), ".gitignore shared.txt");
    assert_eq!(read(&ann.path(), ".env"), "KEY=1");
}

#[test]
fn copying_a_file_that_git_does_not_ignore_is_refused() {
    let project = Project::new();
    write(&project.checkout, &[("secret.key", "1")]);
    project.team.start().unwrap();
    let error = project.team.worktree("ann").ensure(&["*.key".into()], |_| Ok(())).unwrap_err();
    assert!(error.message.contains("secret.key"), "{error:?}");
}

#[test]
fn set_up_runs_again_from_scratch_until_it_succeeds_and_then_never() {
    let project = Project::new();
    project.team.start().unwrap();
    let ann = project.team.worktree("ann");
    let broken = |dir: &Path| {
        write(dir, &[("half", "")]);
        Err(Error::failed("no network", ""))
    };
    assert_eq!(ann.ensure(&[], broken).unwrap_err().message, "no network");
    ann.ensure(&[], |dir| fs::write(dir.join("whole"), "").map_err(|_| Error::failed("", "")))
        .unwrap();
    ann.ensure(&[], |_| Err(Error::failed("ran twice", ""))).unwrap();
    assert_eq!(git(&ann.path(), "status --porcelain"), "?? whole");
}

#[test]
fn a_deleted_worktree_is_made_again_with_its_commits() {
    let project = Project::new();
    let ann = project.member("ann");
    commit(&ann.path(), &[("ann.txt", "a")]);
    fs::remove_dir_all(ann.path()).unwrap();
    assert_eq!(read(&project.member("ann").path(), "ann.txt"), "a");
}

#[test]
fn eight_members_can_be_made_and_complete_at_once() {
    let project = Project::new();
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
            let project = &project;
            scope.spawn(move || {
                complete(&project.working(name, name, &[(name, name)]), name).unwrap()
            });
        }
    });
    assert_eq!(project.integrated_files(), ".gitignore a b c d e f g h shared.txt");
}

#[test]
fn the_persons_git_variables_do_not_turn_commands_on_their_checkout() {
    if let Some(home) = std::env::var_os("PROJECT_HOME") {
        let team = team_in(home.as_ref());
        fs::write(team.worktree("ann").path().join("ann.txt"), "a").unwrap();
        complete(&team.worktree("ann"), "1").unwrap();
        return;
    }
    let project = Project::new();
    project.member("ann");
    write(&project.checkout, &[("private.txt", "")]);
    let mut child = this_test_again();
    child.env("PROJECT_HOME", project.home.path()).env("GIT_DIR", project.checkout.join(".git"));
    child
        .env("GIT_WORK_TREE", &project.checkout)
        .env("GIT_INDEX_FILE", project.checkout.join(".git/index"));
    assert!(child.output().unwrap().status.success());
    assert_eq!(project.integrated_files(), ".gitignore ann.txt shared.txt");
    assert_eq!(project.git("status --porcelain"), "?? private.txt");
}
