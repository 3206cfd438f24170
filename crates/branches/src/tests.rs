//! Tests against real git, and the repository they share.

mod completing;
mod crashes;
mod making;
mod merging;
mod submodules;
mod tidying;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use paneteam_model::Error;
use tempfile::TempDir;

use crate::{Branches, REPOSITORY_VARIABLES, Worktree};

const INTEGRATION: &str = "paneteam/t/integration";

/// A person's checkout, and a team in it.
struct Project {
    home: TempDir,
    checkout: PathBuf,
    team: Branches,
}

impl Project {
    fn without_commits() -> Self {
        let home = TempDir::new().unwrap();
        let checkout = home.path().canonicalize().unwrap().join("checkout");
        init(&checkout);
        Self { team: team_in(home.path()), home, checkout }
    }

    fn new() -> Self {
        let project = Self::without_commits();
        commit(&project.checkout, &[("shared.txt", "one\n"), (".gitignore", ".env\n")]);
        project
    }

    fn member(&self, name: &str) -> Worktree<'_> {
        self.team.start().unwrap();
        let tree = self.team.worktree(name);
        tree.ensure(&[], |_| Ok(())).unwrap();
        tree
    }

    /// A member that has begun `task` and written `files`.
    fn working(&self, name: &str, task: &str, files: &[(&str, &str)]) -> Worktree<'_> {
        let tree = self.member(name);
        tree.begin(task, "first").unwrap();
        write(&tree.path(), files);
        tree
    }

    /// Has a task write `files` and complete.
    fn land(&self, files: &[(&str, &str)]) {
        complete(&self.working("lander", "99", files), "99").unwrap();
    }

    fn git(&self, line: &str) -> String {
        git(&self.checkout, line)
    }

    fn integrated(&self, file: &str) -> String {
        self.git(&format!("show {INTEGRATION}:{file}"))
    }

    fn integrated_files(&self) -> String {
        self.git(&format!("ls-tree -r --name-only {INTEGRATION}")).replace('\n', " ")
    }
}

fn team_in(home: &Path) -> Branches {
    Branches::open(&home.join("checkout"), &home.join("trees"), "t").unwrap()
}

fn complete(tree: &Worktree, task: &str) -> Result<String, Error> {
    tree.complete(task, &format!("Do task {task}"), |_| Ok(()))
}

fn init(dir: &Path) {
    fs::create_dir_all(dir).unwrap();
    git(dir, "init --quiet --initial-branch=main --template=");
    git(dir, "config user.name person");
    git(dir, "config user.email person@localhost");
}

fn git(dir: &Path, line: &str) -> String {
    let mut command = Command::new("git");
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    let output = command
        .current_dir(dir)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .args(line.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

fn write(dir: &Path, files: &[(&str, &str)]) {
    for (name, content) in files {
        fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
        fs::write(dir.join(name), content).unwrap();
    }
}

/// A child writes it: a descriptor of ours could leak into another test's fork, and a file that is
/// open for writing cannot be run.
fn script(dir: &Path, name: &str, body: &str) {
    let install = r#"mkdir -p "${0%/*}" && printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
    let installed = Command::new("sh").args(["-c", install]).arg(dir.join(name)).arg(body).status();
    assert!(installed.unwrap().success());
}

fn read(dir: &Path, name: &str) -> String {
    fs::read_to_string(dir.join(name)).unwrap()
}

fn commit(dir: &Path, files: &[(&str, &str)]) {
    write(dir, files);
    git(dir, "add --all");
    git(dir, "commit --quiet --no-verify --message=work");
}

/// This test binary again, to run only the calling test: for a process that can be killed, or given an environment.
fn this_test_again() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]);
    command
}
