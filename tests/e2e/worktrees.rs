//! Teammates on isolated branches, merged as they finish.

mod agents;
mod ending;

use std::path::PathBuf;

use paneteam_tests::processes::{Signal, signal};
use paneteam_tests::{Sandbox, Value, wait_until};

const INTEGRATION: &str = "paneteam/project/integration";

/// A sandbox whose project is a repository with one file.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shared.txt", "one\n");
    sandbox.write(".gitignore", ".env\n*.out\n");
    sandbox.init_git();
    sandbox
}

fn git(sandbox: &Sandbox, line: &str) -> String {
    sandbox.shell(&format!("git {line}")).ok().trim_end().to_owned()
}

fn integrated_files(sandbox: &Sandbox) -> String {
    git(sandbox, &format!("ls-tree -r --name-only {INTEGRATION}")).replace('\n', " ")
}

/// Spawns a member with a worktree, and returns its directory.
fn isolated(sandbox: &Sandbox, name: &str, agent: &str) -> PathBuf {
    let member = sandbox.cli(&["spawn", name, "--agent", agent, "--worktree"]).json();
    member["cwd"].as_str().unwrap().into()
}

/// An `external` member with a worktree, which has claimed a new task.
fn at_work(sandbox: &Sandbox, name: &str) -> PathBuf {
    let dir = isolated(sandbox, name, "external");
    sandbox.cli(&["task", "add", &format!("Work of {name}"), "--owner", name]).ok();
    sandbox.cli(&["task", "claim"]).member(name).ok();
    dir
}

fn done(sandbox: &Sandbox, name: &str, id: &str) -> paneteam_tests::Cmd {
    sandbox.cli(&["task", "done", id]).member(name)
}

fn configure(sandbox: &Sandbox, worktrees: &str) {
    sandbox.write(
        sandbox.home().join(".config/paneteam/config.toml"),
        format!("[worktrees]\n{worktrees}\n"),
    );
}

/// Runs a team file of two isolated shell members, with `rest` added.
fn run(sandbox: &Sandbox, rest: &str) -> paneteam_tests::Cmd {
    let team = "[[teammate]]\nname = 'sh'\ncount = 2\nagent = 'shell'\nworktree = true\n";
    let file = sandbox.write(sandbox.home().join("team.toml"), format!("{team}{rest}"));
    sandbox.cli(&["run", file.to_str().unwrap(), "--teammate-mode", "headless"])
}

fn kill(pid: &Value) {
    signal(pid.as_u64().unwrap().try_into().unwrap(), Signal::SIGKILL);
}

#[test]
fn isolated_teammates_commit_to_separate_trees_and_branches() {
    let sandbox = repository();
    sandbox.start_team("headless");
    for name in ["ann", "bob"] {
        let dir = isolated(&sandbox, name, "external");
        assert!(!dir.starts_with(sandbox.project()));
        sandbox
            .shell(&format!("touch {name} && git add {name} && git commit -qm {name}"))
            .cwd(dir)
            .ok();
    }
    for name in ["ann", "bob"] {
        assert_eq!(
            git(&sandbox, &format!("diff --name-only main paneteam/project/member/{name}")),
            name
        );
    }
    assert_eq!(git(&sandbox, "status --porcelain --branch --ignored"), "## main");
    let status = sandbox.cli(&["status"]).ok();
    assert!(
        status.lines().any(|line| line.contains("member/ann") && line.contains("1 commit")),
        "{status}"
    );
}

#[test]
fn a_worktree_outside_git_is_an_error_and_adds_no_member() {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    let error = sandbox.cli(&["spawn", "ann", "--agent", "shell", "--worktree"]).fails(1);
    assert!(error.contains("needs a git repository") && error.contains("git init"), "{error}");
    assert_eq!(sandbox.member("ann"), Value::Null);
}

#[test]
fn a_branch_in_the_way_of_the_teams_is_avoided_or_named_with_the_remedy() {
    let sandbox = repository();
    git(&sandbox, "branch paneteam");
    sandbox.start_team("headless");

    let refusal = sandbox.cli(&["spawn", "ann", "--agent", "shell", "--worktree"]).fails(4);
    assert!(refusal.contains("git branch -m paneteam"), "{refusal}");

    git(&sandbox, "branch -m paneteam paneteam/project");
    let dir = isolated(&sandbox, "ann", "shell");
    let branch = sandbox.shell("git branch --show-current").cwd(dir).ok();
    assert_eq!(branch, "paneteam/project.2/member/ann\n");
}

#[test]
fn a_spawn_warns_that_uncommitted_changes_are_not_seen() {
    let sandbox = repository();
    sandbox.write("shared.txt", "edited");
    sandbox.start_team("headless");
    let warning = sandbox
        .cli(&["spawn", "ann", "--agent", "shell", "--worktree"])
        .run()
        .expect_code(0)
        .stderr;
    assert!(warning.contains("will not see the uncommitted changes to shared.txt"), "{warning}");
}

#[test]
fn a_role_can_ask_for_a_worktree_and_a_subdirectory_is_followed_into_it() {
    let sandbox = repository();
    sandbox.write(
        sandbox.home().join(".claude/agents/builder.md"),
        "---\nname: builder\ndescription: Builds\nisolation: worktree\n---\nBuild.",
    );
    sandbox.write("app/.env", "");
    sandbox.start_team("headless");
    let member = sandbox
        .cli(&["spawn", "ann", "--agent", "shell", "--role", "builder", "--cwd", "app"])
        .json();
    assert_eq!(member["cwd"], sandbox.state().join("worktrees/project/ann/app").to_str().unwrap());
}

#[test]
fn a_worktree_gets_the_named_ignored_files_and_its_set_up() {
    let sandbox = repository();
    sandbox.write(".env", "KEY=1");
    run(&sandbox, "[[task]]\nsubject = 'use'\nrun = 'cp setup.out seen'\n[worktrees]\ncopy = ['.env']\nsetup = 'cp .env setup.out'").ok();
    assert_eq!(git(&sandbox, &format!("show {INTEGRATION}:seen")), "KEY=1");
    assert_eq!(integrated_files(&sandbox), ".gitignore seen shared.txt");
}

#[test]
fn a_set_up_that_fails_fails_the_spawn_with_its_output() {
    let sandbox = repository();
    configure(&sandbox, "setup = 'echo no network >&2; exit 1'");
    sandbox.start_team("headless");
    for agent in ["shell", "external"] {
        assert!(
            sandbox
                .cli(&["spawn", agent, "--agent", agent, "--worktree"])
                .fails(1)
                .contains("failed: no network")
        );
    }
}

#[test]
fn the_second_of_two_conflicting_tasks_stays_open_until_its_owner_resolves_it() {
    let sandbox = repository();
    sandbox.start_team("headless");
    let (ann, bob) = (at_work(&sandbox, "ann"), at_work(&sandbox, "bob"));
    sandbox.write(ann.join("shared.txt"), "ann\n");
    sandbox.write(bob.join("shared.txt"), "bob\n");
    done(&sandbox, "ann", "1").ok();
    assert!(
        done(&sandbox, "bob", "2").fails(4).contains("conflicts with other work in shared.txt")
    );
    assert_eq!(sandbox.task("2")["status"], "in_progress");
    sandbox.write(bob.join("shared.txt"), "both\n");
    done(&sandbox, "bob", "2").ok();
    assert_eq!(git(&sandbox, &format!("show {INTEGRATION}:shared.txt")), "both");
}

#[test]
fn two_tasks_that_pass_alone_and_fail_together_never_turn_the_branch_red() {
    let sandbox = repository();
    configure(&sandbox, "gate = 'if test -e a -a -e b; then echo a and b clash; exit 1; fi'");
    sandbox.start_team("headless");
    let (ann, bob) = (at_work(&sandbox, "ann"), at_work(&sandbox, "bob"));
    sandbox.write(ann.join("a"), "");
    sandbox.write(bob.join("b"), "");
    done(&sandbox, "ann", "1").ok();
    let refusal = done(&sandbox, "bob", "2").fails(4);
    assert!(refusal.contains("a and b clash\n"), "{refusal}");
    assert_eq!(sandbox.task("2")["status"], "in_progress");
    assert_eq!(integrated_files(&sandbox), ".gitignore a shared.txt");
}

#[test]
fn a_tasks_verify_command_runs_on_the_merged_result() {
    let sandbox = repository();
    sandbox.start_team("headless");
    let (ann, _) = (at_work(&sandbox, "ann"), at_work(&sandbox, "bob"));
    sandbox.cli(&["task", "edit", "2", "--verify", "test -e a"]).ok();
    done(&sandbox, "bob", "2").fails(4);
    sandbox.write(ann.join("a"), "");
    done(&sandbox, "ann", "1").ok();
    done(&sandbox, "bob", "2").ok();
}

#[test]
fn a_command_that_conflicted_is_run_again_on_top_of_the_other_when_retried() {
    let sandbox = repository();
    let meeting = sandbox.home().display().to_string();
    let task = |own: &str, other: &str| {
        format!(
            "[[task]]\nsubject = '{own}'\nrun = 'echo {own} >> shared.txt; touch {meeting}/{own}; until test -e {meeting}/{other}; do sleep 0.02; done'\n"
        )
    };
    run(&sandbox, &(task("a", "b") + &task("b", "a"))).fails(1);
    let failed = ["1", "2"].into_iter().find(|id| sandbox.task(id)["status"] == "failed").unwrap();
    assert!(sandbox.task(failed)["result"].as_str().unwrap().contains("shared.txt"));
    sandbox.cli(&["task", "retry", failed]).ok();
    sandbox.cli(&["resume"]).ok();
    let lines = git(&sandbox, &format!("show {INTEGRATION}:shared.txt"));
    assert!(["one\na\nb", "one\nb\na"].contains(&lines.as_str()), "{lines}");
}

#[test]
fn a_retried_command_does_not_run_on_top_of_its_own_output() {
    let sandbox = repository();
    let mended = sandbox.home().join("mended");
    let verify = format!("verify = 'test -e {}'", mended.display());
    run(&sandbox, &format!("[[task]]\nsubject = 'a'\nrun = 'echo a >> shared.txt'\n{verify}"))
        .fails(1);
    sandbox.write(mended, "");
    sandbox.cli(&["task", "retry", "1"]).ok();
    sandbox.cli(&["resume"]).ok();
    assert_eq!(git(&sandbox, &format!("show {INTEGRATION}:shared.txt")), "one\na");
}

#[test]
fn a_teammate_that_takes_over_from_a_dead_one_gets_its_unfinished_work() {
    let sandbox = repository();
    sandbox.start_team("headless");
    let ann = isolated(&sandbox, "ann", "shell");
    sandbox
        .cli(&[
            "task",
            "add",
            "two halves",
            "--run",
            "if test -e first; then touch second; else touch first; sleep 600; fi",
        ])
        .ok();
    wait_until("the first half", || ann.join("first").exists());
    isolated(&sandbox, "bob", "shell");
    kill(&sandbox.member("ann")["pid"]);
    assert_eq!(sandbox.wait_task("1", "completed")["owner"], "bob");
    assert_eq!(integrated_files(&sandbox), ".gitignore first second shared.txt");
}

#[test]
fn a_teammate_without_a_worktree_is_told_where_its_blockers_work_is() {
    let sandbox = repository();
    sandbox.start_team("headless");
    at_work(&sandbox, "ann");
    sandbox.add_external(&["bob"]);
    sandbox.cli(&["task", "add", "review", "--blocked-by", "1"]).ok();
    done(&sandbox, "ann", "1").ok();
    sandbox.cli(&["task", "claim"]).member("bob").ok();
    assert!(sandbox.cli(&["inbox"]).member("bob").ok().contains(INTEGRATION));
}

#[test]
fn an_isolated_teammate_is_told_of_a_blocker_whose_work_is_only_in_the_checkout() {
    let sandbox = repository();
    sandbox.start_team("headless");
    sandbox.add_external(&["bob"]);
    isolated(&sandbox, "ann", "external");
    sandbox.cli(&["task", "add", "design", "--owner", "bob"]).ok();
    sandbox.cli(&["task", "add", "build", "--blocked-by", "1"]).ok();
    done(&sandbox, "bob", "1").ok();
    sandbox.cli(&["task", "claim"]).member("ann").ok();
    let notice = sandbox.cli(&["inbox"]).member("ann").ok();
    assert!(notice.contains("Task 1 was done in the person's checkout"), "{notice}");
}

#[test]
fn a_kill_in_the_middle_of_a_merge_loses_nothing_and_resume_finishes_it() {
    let sandbox = repository();
    let home = sandbox.home().display().to_string();
    // Git waits in this filter, once, with some of the merge's files written and others not.
    sandbox.write(".git/info/attributes", "slow filter=stall\n");
    git(&sandbox, &format!("config filter.stall.smudge 'mkdir {home}/merging && sleep 600; cat'"));
    sandbox.start_team("headless");
    let (ann, bob) = (at_work(&sandbox, "ann"), isolated(&sandbox, "bob", "shell"));
    sandbox
        .cli(&[
            "task",
            "add",
            "b",
            "--run",
            &format!("touch b; until test -e {home}/go; do sleep 0.02; done"),
        ])
        .ok();
    wait_until("bob's work", || bob.join("b").exists());
    for file in ["shared.txt", "slow", "z"] {
        sandbox.write(ann.join(file), "ann");
    }
    done(&sandbox, "ann", "1").ok();
    sandbox.write(sandbox.home().join("go"), "");
    wait_until("the merge", || sandbox.home().join("merging").exists());
    sandbox.kill_all();
    wait_until("its lock to be free", || sandbox.status()["running"] == false);

    sandbox.cli(&["resume", "--detach"]).ok();
    sandbox.wait_task("2", "completed");
    sandbox.cli(&["merge"]).ok();
    assert_eq!(sandbox.shell("cat b shared.txt slow z").ok(), "annannann");
}

#[test]
fn a_commit_hook_that_refuses_sends_its_words_back_to_the_owner() {
    let sandbox = repository();
    let hook = sandbox.install_script("pre-commit", "if grep TODO notes; then exit 1; fi");
    git(&sandbox, &format!("config core.hooksPath {}", hook.parent().unwrap().display()));
    sandbox.start_team("headless");
    let ann = at_work(&sandbox, "ann");
    sandbox.write(ann.join("notes"), "TODO: finish");
    assert!(done(&sandbox, "ann", "1").fails(4).contains("TODO: finish"));
    sandbox.write(ann.join("notes"), "finished");
    done(&sandbox, "ann", "1").ok();
}

#[test]
fn a_teammate_finds_the_submodules_checked_out() {
    let sandbox = repository();
    sandbox
        .shell(
            "git init -q ~/lib && cd ~/lib && echo v1 > version && git add . && git commit -qm v1",
        )
        .ok();
    git(&sandbox, "-c protocol.file.allow=always submodule -q add ~/lib lib && git commit -qm lib");
    run(&sandbox, "[[task]]\nsubject = 'use'\nrun = 'cp lib/version seen'").ok();
    sandbox.cli(&["merge"]).ok();
    assert_eq!(sandbox.read("seen").unwrap(), "v1\n");
    assert_eq!(git(&sandbox, "worktree list").lines().count(), 1);
}

#[test]
fn the_persons_git_variables_do_not_reach_an_isolated_teammate() {
    let sandbox = repository();
    let task = "[[task]]\nsubject = 'commit'\nrun = 'touch a && git add a && git commit -qm a'";
    run(&sandbox, task).env("GIT_DIR", sandbox.project().join(".git")).ok();
    assert_eq!(git(&sandbox, "log --format=%s main"), "Start");
    assert_eq!(integrated_files(&sandbox), ".gitignore a shared.txt");
}
