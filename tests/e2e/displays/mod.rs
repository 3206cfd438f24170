//! Teams in tmux and iTerm2, as the person starts and sees them.

mod approvals;
mod iterm2;
mod own_tmux;
mod private_tmux;
mod starting;

use paneteam_tests::{Cmd, Sandbox, wait_for};

/// Starts a team that the person leads.
const START: [&str; 4] = ["paneteam", "start", "--agent", "none"];

/// Spawns a teammate that runs a line of bash.
fn spawn_script(sandbox: &Sandbox, name: &str, script: &str) -> Cmd {
    sandbox.cli(&["spawn", name, "--agent", "command", "--", "bash", "-c", script])
}

/// Spawns, all at once, teammates that say who they are and keep what is typed in `NAME.typed`.
#[track_caller]
fn spawn_listeners(sandbox: &Sandbox, names: &[&str]) {
    let script = r#"echo "I am $PANETEAM_MEMBER"; exec cat >"$PANETEAM_MEMBER.typed""#;
    let spawning: Vec<_> =
        names.iter().map(|name| spawn_script(sandbox, name, script).spawn()).collect();
    for spawn in spawning {
        spawn.finish().expect_code(0);
    }
}

/// Waits until `paneteam peek` shows that a listener has started.
#[track_caller]
fn peek_shows_its_name(sandbox: &Sandbox, name: &str) {
    let peek = || sandbox.cli(&["peek", name]).ok();
    wait_for("its greeting", peek, |screen| screen.contains(&format!("I am {name}")));
}
