//! Full, read-only, deep and silent file systems. The trouble is real: each test makes its own in
//! a user namespace, which needs no privilege.

use std::fs;

use paneteam_tests::Running;

use super::*;

/// A small file system that holds the state directory, and the shell that keeps it mounted.
struct Disk {
    keeper: Running,
    root: PathBuf,
}

impl Disk {
    fn mount(sandbox: &Sandbox) -> Self {
        let keeper = sandbox.command("unshare").args(&["--map-root-user", "--mount", "sh"]).spawn();
        let inside = sandbox.root().join("disk");
        let root = PathBuf::from(format!("/proc/{}/root{}", keeper.pid(), inside.display()));
        let mut disk = Self { keeper, root };
        disk.run("mkdir ../disk && mount -t tmpfs -o size=2m disk ../disk");
        sandbox.set_env("PANETEAM_HOME", disk.root.join("state"));
        disk
    }

    fn run(&mut self, line: &str) {
        self.keeper.write(format!("{line} && echo '{line}'\n"));
        self.keeper.wait_for(line);
    }

    fn fill(&self) {
        fs::write(self.root.join("filler"), vec![0; 2 << 20]).unwrap_err();
    }
}

#[test]
fn a_full_disk_fails_writes_clearly_and_the_team_goes_on_when_there_is_room() {
    let sandbox = Sandbox::new();
    let disk = Disk::mount(&sandbox);
    sandbox.start_team("headless");
    sandbox.add_external(&["eve"]);
    sandbox.cli(&["send", "eve", "Before"]).ok();
    sandbox.cli(&["spawn", "ann", "--agent", "shell"]).ok();
    let job = "echo once >>runs; until [ -e go ]; do sleep 0.05; done; seq 3000";
    sandbox.cli(&["task", "add", "Slow", "--run", job]).ok();
    sandbox.wait_task("1", "in_progress");
    disk.fill();
    sandbox.write("go", "");

    for write in [&["send", "eve", "Refused"], &["task", "add", "Refused"]] {
        let error = sandbox.cli(write).fails(1);
        assert!(error.contains("No space left") && error.contains("free some space"), "{error}");
    }
    wait_for(
        "ann to complain",
        || sandbox.cli(&["peek", "ann"]).ok(),
        |screen| screen.contains("free"),
    );
    assert_eq!(sandbox.status()["tasks"]["inProgress"], 1);

    fs::remove_file(disk.root.join("filler")).unwrap();
    sandbox.cli(&["wait"]).ok();
    assert_eq!(sandbox.read("runs").unwrap(), "once\n");
    assert_eq!(mail_of(&sandbox, "eve"), ["Before"]);
}

#[test]
fn a_team_on_a_full_disk_can_still_be_stopped_and_cleaned() {
    let sandbox = Sandbox::new();
    let disk = Disk::mount(&sandbox);
    sandbox.start_team("headless");
    let child = spawn_stubborn(&sandbox, "ann");
    disk.fill();

    sandbox.cli(&["stop"]).ok();
    assert!(!processes::alive(child));
    sandbox.cli(&["clean"]).ok();
    assert!(!disk.root.join("state/teams/project").exists());
}

#[test]
fn a_read_only_disk_can_be_looked_at_and_refuses_changes_clearly() {
    let sandbox = Sandbox::new();
    let mut disk = Disk::mount(&sandbox);
    sandbox.start_team("headless");
    sandbox.cli(&["task", "add", "Kept"]).ok();
    sandbox.cli(&["stop"]).ok();
    disk.run("until mount -o remount,bind,ro ../disk; do sleep 0.05; done");

    for change in [&["task", "add", "Refused"][..], &["resume", "--detach"]] {
        let error = sandbox.cli(change).fails(1);
        assert!(error.contains("Read-only") && error.contains("PANETEAM_HOME"), "{error}");
    }
    assert_eq!(sandbox.status()["tasks"]["pending"], 1);
    assert_eq!(sandbox.task("1")["subject"], "Kept");
}

#[test]
fn a_home_far_deeper_than_a_socket_path_works_with_claude_in_tmux() {
    let sandbox = Sandbox::new();
    let deep = sandbox.root().join(["a rather long directory name"; 20].join("/"));
    sandbox.set_env("PANETEAM_HOME", deep);
    sandbox.start_team("tmux");
    spawn_claude(&sandbox, "ann");

    sandbox.cli(&["send", "ann", "From the deep", "--wait"]).ok();

    sandbox.model.hears("ann", "From the deep");
}

fn assert_work_and_mail_flow(sandbox: &Sandbox) {
    sandbox.cli(&["task", "add", "Work", "--run", "true"]).ok();
    sandbox.cli(&["wait"]).ok();
    sandbox.cli(&["send", "ann", "Hello", "--wait"]).ok();
    sandbox.cli(&["stop"]).ok();
}

#[test]
fn a_team_works_when_inotify_is_used_up() {
    let sandbox = Sandbox::new();
    let start = "echo 0 >/proc/sys/user/max_inotify_instances &&
        paneteam start --agent none --teammate-mode headless --detach";
    sandbox.command("unshare").args(&["--map-root-user", "sh", "-c", start]).ok();
    let host = pid(&sandbox.cli(&["spawn", "ann", "--agent", "shell"]).json()["pid"]);
    // The host opens and closes files all the while, so some that are listed cannot be read.
    let open = fs::read_dir(format!("/proc/{host}/fd")).unwrap().flatten();
    let open: Vec<_> = open.flat_map(|entry| fs::read_link(entry.path())).collect();
    assert!(!open.is_empty() && !format!("{open:?}").contains("inotify"), "{open:?}");

    assert_work_and_mail_flow(&sandbox);
}

#[test]
fn a_team_works_when_its_watches_report_nothing() {
    let sandbox = team();
    sandbox.cli(&["spawn", "ann", "--agent", "shell"]).ok();
    // A watch follows the file, so from here on they all watch files that nothing touches.
    for watched in ["lead.bell", "members/ann.bell", "inboxes/ann"] {
        let elsewhere = sandbox.root().join(watched.replace('/', "-"));
        fs::rename(team_file(&sandbox, watched), elsewhere).unwrap();
    }

    assert_work_and_mail_flow(&sandbox);
}
