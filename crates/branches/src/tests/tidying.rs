use super::*;

fn kept(project: &Project) -> Vec<String> {
    let kept = project.team.tidy().unwrap().into_iter();
    kept.map(|it| {
        format!(
            "{} {} {}",
            &it.name["paneteam/t/".len()..],
            it.unmerged_commits,
            it.uncommitted_files
        )
    })
    .collect()
}

#[test]
fn only_what_is_merged_is_removed() {
    let project = Project::new();
    project.git("checkout --quiet -b feature");
    project.land(&[("landed", "")]);
    let (ann, bob, cat) = (project.member("ann"), project.member("bob"), project.member("cat"));
    commit(&ann.path(), &[("committed", "")]);
    write(&bob.path(), &[("untracked", "")]);
    git(&cat.path(), "checkout --quiet --detach");
    commit(&cat.path(), &[("detached", "")]);
    assert_eq!(
        kept(&project),
        ["integration 1 0", "member/ann 1 0", "member/bob 0 1", "member/cat 1 0"]
    );
    assert!(bob.path().join("untracked").exists());
    assert!(!project.team.worktree("lander").path().exists());
    assert_eq!(project.git("status --porcelain --branch"), "## feature");
}

#[test]
fn a_merge_commit_is_counted_only_when_it_is_all_that_a_branch_has() {
    let project = Project::new();
    let (ann, bob) = (project.working("ann", "1", &[("a", "")]), project.member("bob"));
    project.land(&[("b", "")]);
    complete(&ann, "1").unwrap();
    git(&bob.path(), "merge --quiet --no-ff --no-edit paneteam/t/integration");

    assert_eq!(project.team.preview().unwrap().commits.len(), 2);
    assert_eq!(kept(&project), ["integration 2 0", "member/bob 1 0"]);
}

#[test]
fn nothing_is_left_once_everything_is_merged() {
    for project in [Project::new(), Project::without_commits()] {
        project.land(&[("a", "")]);
        project.team.merge(&project.team.preview().unwrap()).unwrap();
        assert_eq!(kept(&project), [""; 0]);
        assert_eq!(project.git("for-each-ref --format=%(refname)"), "refs/heads/main");
        assert_eq!(project.git("worktree list").lines().count(), 1);
        assert!(!project.home.path().join("trees").exists());
    }
}

#[test]
fn a_team_that_did_nothing_in_a_repository_with_no_commit_leaves_nothing() {
    let project = Project::without_commits();
    project.member("ann");
    assert_eq!(kept(&project), [""; 0]);
    assert_eq!(project.git("for-each-ref"), "");
}

#[test]
fn a_worktree_that_git_cannot_read_is_kept() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[("work", "")]);
    fs::remove_file(ann.path().join(".git")).unwrap();
    assert_eq!(kept(&project), ["integration 0 0", "member/ann 0 1"]);
}

#[test]
fn work_that_the_person_is_only_trying_out_is_not_merged() {
    let project = Project::new();
    project.land(&[("a", "")]);
    project.git(&format!("checkout --quiet --detach {INTEGRATION}"));
    assert_eq!(kept(&project), ["integration 1 0"]);
}

#[test]
fn work_is_merged_only_on_a_branch_that_the_person_has_been_on() {
    let project = Project::new();
    let ann = project.working("ann", "1", &[]);
    git(&ann.path(), "switch --quiet --create agents-own");
    commit(&ann.path(), &[("a", "")]);
    complete(&ann, "1").unwrap();
    assert_eq!(kept(&project), ["integration 1 0"]);

    project.git("switch --quiet --create review");
    project.team.merge(&project.team.preview().unwrap()).unwrap();
    project.git("switch --quiet main");
    assert_eq!(kept(&project), [""; 0]);
}
