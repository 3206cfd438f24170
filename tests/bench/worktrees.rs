//! A teammate with a worktree in a repository of 10,000 files, beside plain git doing the same.

use paneteam_tests::Sandbox;

use crate::table::Table;
use crate::timing::{in_turn, run};

const ROUNDS: usize = 5;

pub fn measure(table: &mut Table) {
    let sandbox = Sandbox::new();
    for file in 0..10_000 {
        sandbox.write(
            format!("src/{}/{file}.txt", file / 100),
            format!("line of {file}\n").repeat(100),
        );
    }
    // Git would otherwise start packing in the background.
    sandbox.shell("git config --global gc.auto 0").ok();
    sandbox.init_git();
    sandbox.shell("git branch plain && git gc --quiet").ok();
    sandbox.start_team("headless");
    let dir = |side: usize, round: usize| match side {
        0 => sandbox.state().join(format!("worktrees/project/m{round}")),
        _ => sandbox.root().join(format!("plain{round}")),
    };

    let [ours, plain] = in_turn(ROUNDS + 1, |side, round| {
        let (name, dir) = (format!("m{round}"), dir(side, round));
        let add = ["worktree", "add", "--quiet", "-b", &name, dir.to_str().unwrap(), "plain"];
        let (took, _) = run(match side {
            0 => sandbox.cli(&["spawn", &name, "--agent", "external", "--worktree"]),
            _ => sandbox.command("git").args(&add),
        });
        assert!(dir.join("src/99/9999.txt").exists());
        took
    });
    table.row("`spawn --worktree`", ours).beside("`git worktree add`", plain);

    for round in 0..=ROUNDS {
        let name = format!("m{round}");
        sandbox.cli(&["task", "add", "Change a file", "--owner", &name]).ok();
        sandbox.cli(&["task", "claim"]).member(&name).ok();
    }
    let complete = |side, round: usize| {
        let dir = dir(side, round);
        sandbox.write(dir.join(format!("src/0/{round}.txt")), "changed\n");
        let by_hand = "git add -A && git commit -qm Change && git merge -q --no-edit plain && git branch -f plain";
        let (took, _) = run(match side {
            0 => sandbox
                .cli(&["task", "done", &(round + 1).to_string()])
                .member(&format!("m{round}")),
            _ => sandbox.shell(by_hand).cwd(dir),
        });
        took
    };
    // After one has landed, each of the others has a real merge to make.
    let _ = [0, 1].map(|side| complete(side, ROUNDS));
    let [ours, plain] = in_turn(ROUNDS, complete);
    let changed = sandbox.shell("git diff --name-only main paneteam/project/integration").ok();
    assert_eq!(changed.lines().count(), ROUNDS + 1);
    table
        .row("`task done`: commit, merge, advance", ours)
        .beside("git `add`, `commit`, `merge`, `branch`", plain);
}
