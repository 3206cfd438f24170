//! Real agents in worktrees.

use paneteam_tests::{Gate, json, team_tool, text, write_file};

use super::*;

fn spawn(sandbox: &Sandbox, name: &str, agent: &str) -> PathBuf {
    sandbox
        .cli(&["spawn", name, "--agent", agent, "--worktree", "--permission-mode", "acceptEdits"])
        .ok();
    sandbox.wait_state(name, "idle")["cwd"].as_str().unwrap().into()
}

#[test]
fn claude_meets_no_dialog_stays_out_of_the_checkout_and_resolves_a_conflict() {
    let sandbox = repository();
    sandbox.write(".claude/settings.json", "{}\n");
    git(&sandbox, "add -A && git commit -qm settings");
    sandbox.start_team("tmux");
    let (ann, bob) = (at_work(&sandbox, "ann"), spawn(&sandbox, "bob", "claude"));
    let (after_ann, after_mending) = (Gate::new(), Gate::new());
    let complete = || team_tool("TaskUpdate", json!({"taskId": "2", "status": "completed"}));
    let stray = write_file(sandbox.project().join("new.txt"), "stray\n");
    let own = write_file(bob.join("new.txt"), "bob\n");
    sandbox.model.script(
        "bob",
        [stray, own, complete().held(&after_ann), complete().held(&after_mending), text("Done.")],
    );
    sandbox.cli(&["task", "add", "Write new.txt"]).ok();
    assert!(
        sandbox
            .model
            .hears("bob", "is in the person's checkout")
            .context
            .contains("git worktree of your own")
    );

    sandbox.write(ann.join("new.txt"), "ann\n");
    done(&sandbox, "ann", "1").ok();
    after_ann.open();
    sandbox.model.hears("bob", "conflicts with other work in new.txt");
    sandbox.write(bob.join("new.txt"), "both\n");
    after_mending.open();
    sandbox.wait_task("2", "completed");
    assert_eq!(git(&sandbox, &format!("diff --name-only main {INTEGRATION}")), "new.txt");
    assert_eq!(git(&sandbox, "status --porcelain --ignored"), "");
}

#[test]
fn codex_and_opencode_meet_no_dialog_in_a_worktree() {
    let sandbox = repository();
    sandbox.start_team("tmux");
    for (agent, id) in [("codex", "1"), ("opencode", "2")] {
        let dir = spawn(&sandbox, agent, agent);
        let complete = team_tool("TaskUpdate", json!({"taskId": id, "status": "completed"}));
        sandbox
            .model
            .script(agent, [write_file(dir.join(agent), "hello\n"), complete, text("Done.")]);
        sandbox.cli(&["task", "add", "Write a file", "--owner", agent]).ok();
        sandbox.wait_task(id, "completed");
    }
    assert_eq!(integrated_files(&sandbox), ".gitignore codex opencode shared.txt");
}
