use super::*;

/// The submodule's upstream is deleted, so nothing here can be fetching from it.
fn with_submodule() -> Project {
    let project = Project::new();
    let upstream = project.home.path().join("upstream");
    init(&upstream);
    commit(&upstream, &[("lib.txt", "v1")]);
    project.git(&format!(
        "-c protocol.file.allow=always submodule --quiet add {} vendor/lib",
        upstream.display()
    ));
    commit(&project.checkout, &[]);
    fs::remove_dir_all(upstream).unwrap();
    project
}

#[test]
fn a_change_in_a_submodule_reaches_other_members_and_outlives_its_worktree() {
    let project = with_submodule();
    let bob = project.member("bob");
    assert_eq!(read(&bob.path(), "vendor/lib/lib.txt"), "v1");
    project.land(&[("vendor/lib/lib.txt", "v2")]);
    bob.begin("2", "first").unwrap();
    assert_eq!(read(&bob.path(), "vendor/lib/lib.txt"), "v2");
    assert_eq!(read(&project.checkout, "vendor/lib/lib.txt"), "v1");

    project.team.merge(&project.team.preview().unwrap()).unwrap();
    assert_eq!(project.team.tidy().unwrap(), []);
    project.git("submodule --quiet update --no-fetch");
    assert_eq!(read(&project.checkout, "vendor/lib/lib.txt"), "v2");
}

#[test]
fn unfinished_work_in_a_submodule_is_taken_over() {
    let project = with_submodule();
    project.working("ann", "1", &[("vendor/lib/lib.txt", "half")]);
    assert_eq!(read(&project.working("bob", "1", &[]).path(), "vendor/lib/lib.txt"), "half");
}

#[test]
fn a_worktree_is_kept_for_a_commit_that_only_its_submodule_has() {
    let project = with_submodule();
    let lib = project.member("ann").path().join("vendor/lib");
    git(&lib, "checkout --quiet -b experiment");
    git(&lib, "-c user.name=a -c user.email=a commit --quiet --allow-empty --message=idea");
    git(&lib, "checkout --quiet --detach HEAD~");
    project.team.tidy().unwrap();
    assert_eq!(git(&lib, "log -1 --format=%s experiment"), "idea");
}
