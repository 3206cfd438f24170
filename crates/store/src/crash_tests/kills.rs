//! SIGKILL: everything written so far stays, and nothing more is.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use nix::sys::signal::{Signal, raise};

use super::*;

/// Runs this test again in a process that does the first `entries` of the work and is killed at its `step`th write.
fn is_killed(home: &Path, entries: usize, step: usize) -> bool {
    let mut victim = Command::new(std::env::current_exe().unwrap());
    victim.args(["--exact", std::thread::current().name().unwrap()]);
    let output =
        victim.env("VICTIM", format!("{entries} {step} {}", home.display())).output().unwrap();
    assert!(output.status.success() || output.status.signal() == Some(9), "{output:?}");
    !output.status.success()
}

fn be_killed(orders: &str) {
    let [entries, step, home] = orders.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{orders}")
    };
    let (store, mut steps_left) = (store_in(home.as_ref()), step.parse::<usize>().unwrap());
    OBSERVER.set(Some(Box::new(move |verb, _| {
        steps_left -= usize::from(!matches!(verb, "read" | "list" | "lock" | "flush"));
        if steps_left == 0 {
            raise(Signal::SIGKILL).unwrap();
        }
    })));
    store.transact(|_| Ok(())).unwrap();
    for (done, work) in WORK.iter().take(entries.parse().unwrap()).enumerate() {
        work(&store).unwrap();
        fs::write(Path::new(home).join("acknowledged"), "x".repeat(done + 1)).unwrap();
    }
}

#[test]
fn a_kill_at_any_write_and_again_during_recovery_leaves_each_transaction_whole_or_absent() {
    if let Ok(orders) = std::env::var("VICTIM") {
        return be_killed(&orders);
    }
    let history = history();
    for step in 1.. {
        let (home, store) = founded();
        if !is_killed(home.path(), WORK.len(), step) {
            return assert!(step > 50, "only {step} steps were seen");
        }
        is_killed(home.path(), 0, 1 + step % 7);
        assert_whole(
            &store,
            &history,
            fs::read(home.path().join("acknowledged")).unwrap_or_default().len(),
        );
        assert_usable(&store);
    }
}
