//! A short chaos run, and proof that its teammates would notice a broken promise.

use std::process::Command;

use super::*;

const CHAOS: &str = env!("CARGO_BIN_EXE_chaos");

#[test]
fn a_team_under_random_kills_keeps_every_promise() {
    let plan = "--seed 1 --members 4 --tasks 40 --messages 200 --kills 24";
    let output = Command::new(CHAOS).args(plan.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn chaos_work_that_is_handed_out_wrongly_records_the_fault() {
    let sandbox = Sandbox::new();
    let work = |task: &str, blocker: &str| {
        sandbox.shell(&format!("PANETEAM_TASK={task} exec '{CHAOS}' work 1 0 {blocker}")).spawn()
    };
    let finds = |fault: &str| {
        wait_for(fault, || sandbox.read("faults").unwrap_or_default(), |all| all.contains(fault));
    };
    sandbox.write("pace", "0");

    let _owners = [work("1", ""), work("1", "")];
    finds("task 1 has two live owners");
    let _early = work("2", "1");
    finds("task 2 began before task 1 was done");
    wait_for("task 2 to begin", || sandbox.read("1.built-on"), Option::is_some);
    let _late = work("1", "");
    finds("task 1 was handed out after");
}
