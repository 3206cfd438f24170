//! Kills a process before each git command it runs, and in the middle of one, then carries on from another.

use std::os::unix::process::ExitStatusExt;

use super::*;

/// Runs this test again as a victim, killed in place of its `step`th git command. Says whether it got that far.
fn killed_at(project: &Project, step: usize) -> bool {
    let (home, path) = (project.home.path(), std::env::var("PATH").unwrap());
    let count = "n=$(($(cat \"$VICTIM/count\") + 1)); echo $n > \"$VICTIM/count\"";
    script(
        home,
        "bin/git",
        &format!("{count}\n[ $n = {step} ] && exec kill -9 $PPID\nPATH=$REAL_PATH exec git \"$@\""),
    );
    write(home, &[("count", "0")]);
    let mut victim = this_test_again();
    victim
        .env("VICTIM", home)
        .env("PATH", format!("{}/bin:{path}", home.display()))
        .env("REAL_PATH", path);
    let output = victim.output().unwrap();
    assert!(output.status.success() || output.status.signal() == Some(9), "{output:?}");
    !output.status.success()
}

/// Checks that whichever step of `act` it is killed at, doing it again gives what `check` expects.
fn at_every_step(arrange: fn(&Project), act: fn(&Branches), check: fn(&Project)) {
    if let Some(home) = std::env::var_os("VICTIM") {
        return act(&team_in(home.as_ref()));
    }
    for step in 2.. {
        let project = Project::new();
        arrange(&project);
        let was_killed = killed_at(&project, step);
        act(&project.team);
        check(&project);
        if !was_killed {
            return assert!(step > 4);
        }
    }
}

#[test]
fn making_a_worktree_survives_a_kill_at_any_step() {
    at_every_step(
        |_| {},
        |team| {
            team.start().unwrap();
            team.worktree("ann").ensure(&[], |_| Ok(())).unwrap();
        },
        |project| {
            assert_eq!(
                git(&project.team.worktree("ann").path(), "status --porcelain --branch")
                    .lines()
                    .count(),
                1
            )
        },
    );
}

#[test]
fn completing_survives_a_kill_at_any_step() {
    at_every_step(
        |project| {
            project.working("ann", "1", &[("a", "a")]);
            project.land(&[("b", "b")]);
        },
        |team| drop(complete(&team.worktree("ann"), "1").unwrap()),
        |project| assert_eq!(project.integrated_files(), ".gitignore a b shared.txt"),
    );
}

#[test]
fn taking_over_survives_a_kill_at_any_step() {
    at_every_step(
        |project| {
            project.working("ann", "1", &[("a", "a")]);
            project.member("bob");
        },
        |team| drop(team.worktree("bob").begin("1", "first").unwrap()),
        |project| {
            assert_eq!(git(&project.team.worktree("bob").path(), "status --porcelain"), "A  a")
        },
    );
}

#[test]
fn a_merge_killed_among_its_files_is_undone_and_later_edits_are_kept() {
    let project = Project::new();
    commit(
        &project.checkout,
        &[(".gitattributes", "m filter=fatal\n"), ("a", "1\n2\n3\n"), ("m", "old"), ("z", "old")],
    );
    let ann = project.working("ann", "1", &[("own", "first")]);
    project.land(&[("a", "one\n2\n3\n"), ("added", "new"), ("m", "new"), ("z", "new")]);
    script(project.home.path(), "fatal", "exec kill -9 $PPID");
    project.git(&format!("config filter.fatal.smudge {}/fatal", project.home.path().display()));
    complete(&ann, "1").unwrap_err();
    project.git("config --unset filter.fatal.smudge");
    assert!(!ann.path().join("m").exists());

    write(&ann.path(), &[("a", "one\n"), ("added", "ne")]);
    write(&ann.path(), &[("own", "second"), ("later", "")]);
    complete(&ann, "1").unwrap();
    let landed = ["a", "added", "m", "z", "own", "later"].map(|file| project.integrated(file));
    assert_eq!(landed, ["one\n2\n3", "new", "new", "new", "second", ""]);
}
