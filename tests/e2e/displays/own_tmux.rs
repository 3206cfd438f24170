//! A team inside the person's own tmux.

use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Pane, Sandbox, Size, wait_for, wait_until};

use super::{START, peek_shows_its_name, spawn_listeners};

/// Starts a team from a shell, which is still there afterwards.
fn start_in<'a>(sandbox: &'a Sandbox, size: Size) -> Pane<'a> {
    let shell = sandbox.tmux().start(size, &["bash", "--norc"]);
    shell.submit(&START.join(" "));
    sandbox.wait_running();
    shell
}

#[test]
fn spawning_leaves_the_persons_split_window_focus_and_draft_as_they_were() {
    let sandbox = Sandbox::new();
    let lead = start_in(&sandbox, (200, 50));
    lead.tmux.run(&["split-window", "-h", "cat"]);
    let editor = lead.tmux.pane(&lead.tmux.run(&["split-window", "-P", "-F", "#{pane_id}", "cat"]));
    let arrangement = || editor.format("#{window_layout} #{window_active} #{pane_active}");
    let screen = lead.tmux.attach((200, 50));
    screen.type_text("half a ");
    editor.wait_for("half a");
    let before = arrangement();

    spawn_listeners(&sandbox, &["a", "b", "c", "d"]);
    screen.type_text("thought");
    editor.wait_for("half a thought");
    assert_eq!(arrangement(), before);
    assert_eq!(sandbox.pane_of("a").format("#{window_name} #{window_panes}"), "project 4");
}

#[test]
fn eight_teammates_in_a_small_terminal_each_start_at_a_usable_size() {
    let sandbox = Sandbox::new();
    let lead = start_in(&sandbox, (80, 24));
    lead.tmux.attach((80, 24));
    for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
        super::spawn_script(&sandbox, name, &format!("stty size >{name}.size; exec cat")).ok();
        let size = || sandbox.read(format!("{name}.size")).unwrap_or_default();
        let size = wait_for("its size", size, |size| size.ends_with('\n'));
        let size: Vec<u16> = size.split_whitespace().map(|cells| cells.parse().unwrap()).collect();
        assert!(size[0] >= 10 && size[1] >= 40, "{name} started at {size:?}");
    }
    assert!(lead.tmux.panes().iter().all(|pane| pane.size().0 >= 39 && pane.size().1 >= 10));
    assert_eq!(lead.format("#{session_windows} #{window_active}#{pane_active}"), "4 11");
}

#[test]
fn a_border_follows_its_members_state_and_task() {
    let sandbox = Sandbox::new();
    let screen = start_in(&sandbox, (200, 50)).tmux.attach((200, 50));
    sandbox.cli(&["spawn", "builder", "--agent", "shell"]).ok();
    screen.wait_for("builder idle");
    sandbox.cli(&["task", "add", "Email provider", "--run", "sleep 600"]).ok();
    screen.wait_for("builder working · #1 Email provider");
}

#[test]
fn focus_and_peek_reach_a_teammate_in_another_window() {
    let sandbox = Sandbox::new();
    start_in(&sandbox, (70, 24));
    spawn_listeners(&sandbox, &["ada"]);
    peek_shows_its_name(&sandbox, "ada");
    let ada = sandbox.pane_of("ada");
    assert_eq!(ada.format("#{window_active}"), "0");
    sandbox.cli(&["focus", "ada"]).ok();
    assert_eq!(ada.format("#{window_active}#{pane_active}"), "11");
}

#[test]
fn stopping_leaves_only_the_persons_shell_and_options() {
    let sandbox = Sandbox::new();
    let shell = start_in(&sandbox, (200, 50));
    spawn_listeners(&sandbox, &["a", "b"]);
    sandbox.cli(&["stop"]).ok();

    assert_eq!(shell.tmux.panes().len(), 1);
    assert_eq!(shell.tmux.run(&["show", "-w", ";", "show", "-p"]), "");
    let mut theirs = [shell.format("#{pid}").parse().unwrap(), shell.pid()];
    theirs.sort_unstable();
    wait_for("only tmux and the shell", || sandbox.processes(), |left| *left == theirs);
}

#[test]
fn after_the_lead_is_killed_its_panes_close_and_clean_restores_the_window() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home().join(".tmux.conf"), "set -g remain-on-exit on\n");
    let shell = start_in(&sandbox, (200, 50));
    spawn_listeners(&sandbox, &["a", "b"]);
    let lead = sandbox.wait_running()["leadPid"].as_u64().unwrap() as u32;
    processes::signal(lead, Signal::SIGKILL);
    processes::wait_gone(&[lead]);

    wait_until("the panes to close", || shell.tmux.panes().len() == 1);
    sandbox.cli(&["clean"]).ok();
    assert_eq!(shell.tmux.run(&["show", "-w", ";", "show", "-p"]), "");
}
