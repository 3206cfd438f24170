use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::thread;

use super::*;

pub fn is_running(pid: u32) -> bool {
    system::find(pid).is_some()
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "the condition never held");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Starts a marked script, and reads the pids that it prints on its first line.
fn start(mark: &str, script: &str) -> (Child, Vec<u32>) {
    let mut command = Command::new("sh");
    command.args(["-c", script]).env(MARK, mark).stdout(Stdio::piped()).process_group(0);
    let mut child = command.spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (child, line.split_whitespace().map(|pid| pid.parse().unwrap()).collect())
}

fn mark(name: &str) -> String {
    format!("{}-{name}", process::id())
}

#[test]
fn ancestors_run_from_the_parent_to_the_first_process() {
    let found = ancestors();
    assert_eq!(found[0], std::os::unix::process::parent_id());
    assert_eq!(system::find(*found.last().unwrap()).map_or(0, |top| top.parent), 0);
}

#[test]
fn marked_processes_are_asked_first_and_others_are_left_alone() {
    let (mut polite, _) =
        start(&mark("a"), "trap 'exit 7' TERM; echo; while :; do sleep 0.05; done");
    let (mut bystander, _) = start(&mark("ab"), "echo; while :; do sleep 0.05; done");

    end_marked(&mark("a"), Duration::from_secs(600));

    assert_eq!(polite.wait().unwrap().code(), Some(7));
    assert!(bystander.try_wait().unwrap().is_none());
    end_marked(&mark("ab"), Duration::ZERO);
    assert_eq!(bystander.wait().unwrap().signal(), Some(9));
}

#[test]
fn a_stubborn_child_that_shed_the_mark_is_killed_after_its_parent_has_gone() {
    let script = r#"env -i sh -c 'trap "" TERM; echo $$; exec sleep 600' & wait"#;
    let (mut parent, pids) = start(&mark("shed"), script);

    end_marked(&mark("shed"), Duration::from_millis(200));

    assert!(!is_running(pids[0]));
    assert_eq!(parent.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_listed_process_is_not_confused_with_a_later_holder_of_its_pid() {
    let this = system::find(process::id()).unwrap();
    assert!(Handle::open(this).is_some());
    assert!(Handle::open(Process { started: this.started - 1, ..this }).is_none());
}

/// Adoption changes the whole process, so the test runs itself again in one of its own.
#[cfg(target_os = "linux")]
#[test]
fn orphans_are_adopted_and_collected_while_own_children_keep_their_status() {
    if std::env::var_os("ADOPTING_ALONE").is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let output = again.arg("orphans_are_adopted").env("ADOPTING_ALONE", "1").output().unwrap();
        return assert!(output.status.success(), "{output:?}");
    }
    adopt_orphans().unwrap();
    let script = "sleep 600 & a=$!; setsid sleep 600 & echo $a $!; exit 5";
    let (mut parent, orphans) = start(&mark("orphans"), script);
    wait_until(|| orphans.iter().all(|&pid| system::find(pid).unwrap().parent == process::id()));

    end_descendants(Duration::from_secs(600));

    wait_until(|| orphans.iter().all(|pid| !std::fs::exists(format!("/proc/{pid}")).unwrap()));
    assert_eq!(parent.wait().unwrap().code(), Some(5));
}
