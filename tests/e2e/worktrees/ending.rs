//! Merging into the person's branch, and what `stop` and `clean` remove.

use super::*;

/// A running team in which ann has completed a task that changes `shared.txt`.
fn with_completed_work() -> (Sandbox, PathBuf) {
    let sandbox = repository();
    sandbox.start_team("headless");
    let ann = at_work(&sandbox, "ann");
    sandbox.write(ann.join("shared.txt"), "ann\n");
    done(&sandbox, "ann", "1").ok();
    (sandbox, ann)
}

#[test]
fn merge_shows_what_lands_and_a_dry_run_lands_nothing() {
    let (sandbox, _) = with_completed_work();
    let shown = sandbox.cli(&["merge", "--dry-run"]).ok();
    assert!(shown.contains("Work of ann") && shown.contains("shared.txt"), "{shown}");
    sandbox.cli(&["merge"]).member("ann").fails(4);
    assert_eq!(sandbox.read("shared.txt").unwrap(), "one\n");
    assert_eq!(sandbox.cli(&["merge"]).json()["merged"], true);
    assert_eq!(sandbox.read("shared.txt").unwrap(), "ann\n");
    assert!(sandbox.cli(&["merge"]).ok().contains("nothing to merge"));
}

#[test]
fn merge_refuses_to_touch_local_changes_or_to_conflict() {
    let (sandbox, _) = with_completed_work();
    sandbox.write("shared.txt", "mine\n");
    assert!(sandbox.cli(&["merge"]).fails(4).contains("your uncommitted shared.txt"));
    git(&sandbox, "commit -qam mine");
    assert!(sandbox.cli(&["merge"]).fails(4).contains("conflicts with yours in shared.txt"));
    assert_eq!(
        git(&sandbox, "status --porcelain && git log -1 --format=%s && cat shared.txt"),
        "mine\nmine"
    );
}

#[test]
fn stop_and_clean_keep_and_list_unmerged_work() {
    let sandbox = repository();
    git(&sandbox, "checkout -qb feature");
    sandbox.start_team("headless");
    let [ann, bob, idle] = ["ann", "bob", "idle"].map(|name| isolated(&sandbox, name, "shell"));
    sandbox.shell("touch a && git add a && git commit -qm a").cwd(&ann).ok();
    sandbox.write(bob.join("untracked"), "");
    for command in ["stop", "clean"] {
        let listed = sandbox.cli(&[command]).ok();
        assert!(
            listed.contains("member/ann") && listed.contains(bob.to_str().unwrap()),
            "{listed}"
        );
        assert!(ann.join("a").exists() && bob.join("untracked").exists() && !idle.exists());
    }
    assert_eq!(git(&sandbox, "status --porcelain --branch"), "## feature");

    sandbox.start_team("headless");
    let newcomer = isolated(&sandbox, "ann", "shell");
    assert!(newcomer != ann && !newcomer.join("a").exists());
}

#[test]
fn a_stopped_teammates_worktree_goes_and_its_completed_work_stays() {
    let (sandbox, ann) = with_completed_work();
    sandbox.cli(&["stop", "ann"]).ok();
    assert!(!ann.exists());
    assert!(sandbox.cli(&["stop"]).ok().contains("`paneteam merge --team project`"));
    sandbox.cli(&["merge"]).ok();
    assert_eq!(sandbox.read("shared.txt").unwrap(), "ann\n");
    assert_eq!(git(&sandbox, "for-each-ref --format='%(refname)'"), "refs/heads/main");
}

#[test]
fn resume_makes_a_removed_worktree_again_with_the_teams_work() {
    let (sandbox, _) = with_completed_work();
    let bob = isolated(&sandbox, "bob", "shell");
    sandbox.cli(&["stop"]).ok();
    assert!(!bob.exists());
    sandbox.cli(&["resume", "--detach"]).ok();
    assert_eq!(sandbox.read(bob.join("shared.txt")).unwrap(), "ann\n");
}

#[test]
fn clean_lists_the_worktrees_of_a_repository_that_has_gone() {
    let sandbox = repository();
    sandbox.start_team("headless");
    let ann = at_work(&sandbox, "ann");
    sandbox.write(ann.join("work"), "");
    sandbox.cli(&["stop"]).ok();
    sandbox.shell("mv .git moved").ok();
    let listed = sandbox.cli(&["clean"]).ok();
    assert!(listed.contains(ann.to_str().unwrap()) && ann.join("work").exists(), "{listed}");
}

#[test]
fn clean_spares_the_team_of_a_directory_further_up() {
    let sandbox = repository();
    sandbox.write("inner/file", "");
    let inner = sandbox.project().join("inner");
    let start = ["start", "--agent", "none", "--teammate-mode", "headless", "--detach"];
    for dir in [inner.as_path(), sandbox.project().as_ref()] {
        sandbox.cli(&start).cwd(dir).ok();
        sandbox.cli(&["stop"]).cwd(dir).ok();
    }
    assert_eq!(sandbox.cli(&["clean"]).cwd(&inner).json()["removed"].to_string(), r#"["inner"]"#);
}
