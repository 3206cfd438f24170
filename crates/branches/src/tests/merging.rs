use paneteam_model::ErrorKind;

use super::*;

fn merge(project: &Project) -> Result<(), Error> {
    project.team.merge(&project.team.preview().unwrap())
}

fn assert_refused_without_change(project: &Project, naming: &str) {
    let state = || {
        [
            project.git("rev-parse HEAD"),
            project.git("status --porcelain --ignored"),
            project.git("diff HEAD"),
        ]
    };
    let before = state();
    let error = merge(project).unwrap_err();
    assert_eq!(
        (error.kind, error.message.contains(naming)),
        (ErrorKind::Refused, true),
        "{error:?}"
    );
    assert_eq!(state(), before);
}

#[test]
fn the_preview_lists_what_will_land_and_the_merge_keeps_other_local_changes() {
    let project = Project::new();
    project.land(&[("a", "team")]);
    commit(&project.checkout, &[("mine", "")]);
    write(&project.checkout, &[("shared.txt", "staged"), ("draft", "")]);
    project.git("add shared.txt");
    let preview = project.team.preview().unwrap();
    assert_eq!(
        (preview.into.as_deref(), preview.files.as_slice()),
        (Some("main"), &["a".into()][..])
    );
    assert!(matches!(&preview.commits[..], [only] if only.ends_with(" Do task 99")), "{preview:?}");
    project.team.merge(&preview).unwrap();
    assert_eq!(read(&project.checkout, "a"), "team");
    assert_eq!(project.git("status --porcelain"), "M  shared.txt\n?? draft");
    assert!(project.team.preview().unwrap().is_empty());
}

#[test]
fn a_conflict_with_the_persons_commits_is_refused() {
    let project = Project::new();
    project.land(&[("shared.txt", "team\n")]);
    commit(&project.checkout, &[("shared.txt", "mine\n")]);
    assert_refused_without_change(&project, "conflicts with yours in shared.txt");
}

#[test]
fn a_changed_an_untracked_and_an_ignored_file_are_never_overwritten() {
    for file in ["shared.txt", "new", ".env"] {
        let project = Project::new();
        project.land(&[(".gitignore", ""), (file, "team")]);
        write(&project.checkout, &[(file, "mine")]);
        assert_refused_without_change(&project, &format!("uncommitted {file}"));
        assert_eq!(read(&project.checkout, file), "mine");
    }
}

#[test]
fn the_preview_finds_a_directory_in_the_way_of_a_file_and_a_file_in_that_of_a_directory() {
    for (teams, mine) in
        [(".env", ".env/deep/key"), ("new", "new/draft"), (".env/key", ".env"), ("new/a", "new")]
    {
        let project = Project::new();
        project.land(&[(".gitignore", ""), (teams, "team")]);
        write(&project.checkout, &[(mine, "mine")]);
        assert_eq!(project.team.preview().unwrap().in_the_way, [Path::new(teams)]);
        assert_refused_without_change(&project, &format!("uncommitted {teams}"));
    }
}

#[test]
fn neither_an_empty_directory_nor_what_the_merge_deletes_is_in_the_way() {
    let project = Project::new();
    commit(&project.checkout, &[("directory/old", "")]);
    let tree = project.working("ann", "1", &[("empty", "team")]);
    git(&tree.path(), "rm -r --quiet directory shared.txt");
    write(&tree.path(), &[("directory", "team"), ("shared.txt/new", "team")]);
    complete(&tree, "1").unwrap();
    fs::create_dir_all(project.checkout.join("empty/too")).unwrap();

    merge(&project).unwrap();

    for file in ["empty", "directory", "shared.txt/new"] {
        assert_eq!(read(&project.checkout, file), "team");
    }
}

#[test]
fn a_merge_of_the_persons_own_is_not_disturbed() {
    let project = Project::new();
    project.land(&[("a", "")]);
    project.git("checkout --quiet -b side");
    commit(&project.checkout, &[("side", "")]);
    project.git("checkout --quiet main");
    project.git("merge --quiet --no-ff --no-commit side");
    assert_refused_without_change(&project, "a merge is under way");
}

#[test]
fn a_repository_with_no_commit_gets_its_first_from_the_team() {
    let project = Project::without_commits();
    write(&project.checkout, &[("draft", "")]);
    project.land(&[("a", "team")]);
    merge(&project).unwrap();
    assert_eq!(project.git("status --porcelain --branch"), "## main\n?? draft");
    assert_eq!(read(&project.checkout, "a"), "team");
}

#[test]
fn a_first_commit_that_the_person_made_meanwhile_is_merged_with() {
    let project = Project::without_commits();
    project.land(&[("a", "")]);
    commit(&project.checkout, &[("mine", "")]);
    merge(&project).unwrap();
    assert_eq!(project.git("ls-files"), "a\nmine");
}
