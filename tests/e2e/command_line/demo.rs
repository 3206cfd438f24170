//! The demo, which is a new user's first command.

use paneteam_tests::{Sandbox, assert_has, json, wait_for};

fn quick() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.set_env("PANETEAM_DEMO_PAUSE", "0");
    sandbox
}

#[test]
fn without_a_terminal_it_shows_progress_and_results_and_leaves_nothing() {
    let sandbox = quick();
    let run = sandbox.cli(&["demo"]).run().expect_code(0);
    assert_has(&run.stderr, &["shell scripts, not models", "started   #1", "completed #6"]);
    assert_eq!(run.stdout.matches("passes its check").count(), 6, "{}", run.stdout);
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
    assert_eq!(sandbox.shell(r#"ls -A . && ls -A "$TMPDIR""#).ok(), "");
}

#[test]
fn in_a_terminal_it_opens_a_labelled_pane_for_each_teammate_and_then_prints_the_results() {
    let sandbox = quick();
    // Its steps pause until the test has seen them.
    sandbox.install_script("sleep", r#"until [ -e ~/seen ]; do /bin/sleep 0.05; done"#);
    let terminal = sandbox.terminal((200, 50), &["sh", "-c", "paneteam demo; echo exit $?; cat"]);
    terminal.wait_for("working · #1 Define the provider interface");
    let idle = || terminal.screen().matches("  idle ─").count();
    wait_for("two idle teammates", idle, |&idle| idle == 2);
    terminal.wait_for("you  leading");

    sandbox.write(sandbox.home().join("seen"), "");

    assert_has(&terminal.wait_for("exit 0"), &["#6 completed: Test the library"]);
}
