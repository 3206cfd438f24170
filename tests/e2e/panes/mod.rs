//! The pane backends, driven as a library against real tmux and the real `it2`.

mod contract;
mod iterm2;
mod tmux;

use std::ffi::OsString;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use paneteam_panes::{Label, PaneId, Panes};
use paneteam_tests::{Sandbox, wait_for};

fn label(name: &str) -> Label {
    Label { name: name.into(), colour: "green".into(), state: "idle".into(), task: None }
}

/// A pane whose program printed its arguments in brackets, and now echoes its input.
struct Opened {
    id: PaneId,
    pid: u32,
}

fn try_open(
    sandbox: &Sandbox,
    panes: &mut dyn Panes,
    name: &str,
    args: &[&str],
) -> paneteam_panes::Result<Opened> {
    static OPENED: AtomicU32 = AtomicU32::new(0);
    let report = sandbox.root().join(format!("pid{}", OPENED.fetch_add(1, Ordering::Relaxed)));
    let home = format!("HOME={}", sandbox.home().display());
    let script = r#"printf "[%s]" "$@"; echo; echo $$ >"$0.new"; mv "$0.new" "$0"; exec cat"#;
    let argv = ["/usr/bin/env", "-i", &home, "/bin/sh", "-c", script, report.to_str().unwrap()];
    let argv: Vec<_> = argv.iter().chain(args).map(OsString::from).collect();
    let reported_in = |limit: Duration| {
        let asked = Instant::now();
        wait_for("a report or its time", || report.exists(), |&is| is || asked.elapsed() > limit)
    };
    let id = panes.open(&argv, &label(name), &reported_in)?;
    let pid = wait_for("the program to start", || sandbox.read(&report), Option::is_some);
    Ok(Opened { id, pid: pid.unwrap().trim().parse().unwrap() })
}

#[track_caller]
fn open(sandbox: &Sandbox, panes: &mut dyn Panes, name: &str) -> Opened {
    try_open(sandbox, panes, name, &[name]).unwrap()
}
