//! One writer a file.

use paneteam_tests::{Gate, bash, text, write_file};

use super::*;

#[test]
fn a_held_file_is_refused_to_others_watched_against_their_shells_and_handed_on() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(".", sandbox.project().join("link")).unwrap();
    let write = |file| write_file(sandbox.project().join(file), "x");
    let (held, finish) = (Gate::new(), Gate::new());
    let let_go = team_tool("TaskUpdate", json!({"taskId": "1", "releaseFiles": ["a.txt"]}));
    sandbox.write("script", "echo more >> b.txt");
    sandbox.model.script("ann", [write("a.txt"), write("b.txt"), let_go.held(&finish)]);
    sandbox
        .model
        .script("bob", [write("link/a.txt").held(&held), bash("sh script"), text("Waiting.")]);
    start(&sandbox);
    for name in ["ann", "bob"] {
        sandbox.cli(&["task", "add", "Edit", "--owner", name]).ok();
        spawn(&sandbox, name, &[]);
    }
    sandbox.model.nth("ann", 2);
    held.open();

    sandbox.model.hears("bob", "ann is editing");
    let news = "b.txt was changed by bob's command `sh script` while ann held it";
    person_reads(&sandbox, news);
    sandbox.model.hears("bob", news);
    sandbox.wait_state("bob", "waiting");
    finish.open();
    sandbox.model.hears("ann", news);
    sandbox.model.hears("bob", "ann has let go of");
}

#[test]
fn tasks_whose_files_overlap_are_never_in_progress_together() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    sandbox.add_external(&["ann", "bob"]);
    for files in ["src/**", "src/deep/a.rs", "docs"] {
        sandbox.cli(&["task", "add", "Edit", "--files", files]).ok();
    }
    sandbox.cli(&["task", "claim", "1"]).member("ann").ok();
    assert_has(
        &sandbox.cli(&["task", "claim", "2"]).member("bob").fails(4),
        &["overlap those of task 1"],
    );
    assert_eq!(sandbox.cli(&["task", "claim"]).member("bob").json()["id"], "3");
    sandbox.cli(&["task", "done", "1"]).member("ann").ok();
    sandbox.cli(&["task", "claim", "2"]).member("ann").ok();
}
