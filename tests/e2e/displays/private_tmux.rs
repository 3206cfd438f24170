//! A team in a tmux server of its own, and the choice of display outside tmux.

use paneteam_tests::processes::command_line;
use paneteam_tests::{Sandbox, json, wait_for};

use super::{START, peek_shows_its_name, spawn_listeners};

#[test]
fn in_a_plain_terminal_a_click_gives_a_teammate_the_keyboard() {
    let sandbox = Sandbox::new();
    let terminal = sandbox.terminal((120, 30), &START);
    sandbox.wait_running();
    spawn_listeners(&sandbox, &["ada"]);
    terminal.wait_for("I am ada");
    terminal.wait_for("1 you ada");
    terminal.wait_for("^B d detach");

    terminal.click(100, 10);
    terminal.submit("use the v2 API");
    wait_for(
        "the line",
        || sandbox.read("ada.typed"),
        |typed| typed.as_deref() == Some("use the v2 API\n"),
    );
}

#[test]
fn a_team_outlives_a_detach_and_takes_its_server_with_it_when_it_stops() {
    let sandbox = Sandbox::new();
    let first = sandbox.terminal((120, 30), &START);
    sandbox.wait_running();
    spawn_listeners(&sandbox, &["ada"]);
    first.wait_for("I am ada");
    first.press("C-b");
    first.press("d");
    wait_for(
        "the way back",
        || first.history(),
        |said| said.contains("goes on. `paneteam attach`"),
    );

    let second = sandbox.terminal((120, 30), &["sh", "-c", "paneteam attach; echo exit $?"]);
    second.wait_for("I am ada");
    sandbox.cli(&["stop"]).ok();
    wait_for("attach to succeed", || second.history(), |said| said.contains("exit 0"));
    let terminals =
        [first, second].map(|terminal| terminal.format("#{pid}").parse::<u32>().unwrap());
    let others = || -> Vec<_> {
        let left = sandbox.processes().into_iter();
        left.filter(|pid| !terminals.contains(pid)).map(command_line).collect()
    };
    wait_for("only the terminals", others, Vec::is_empty);
}

#[test]
fn attach_works_from_inside_another_tmux() {
    let sandbox = Sandbox::new();
    sandbox.start_team("tmux");
    spawn_listeners(&sandbox, &["ada"]);
    sandbox.tmux().start((200, 50), &["paneteam", "attach"]).wait_for("I am ada");
}

#[test]
fn a_headless_team_can_be_peeked_at_but_not_focused_or_attached() {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    spawn_listeners(&sandbox, &["ada"]);
    peek_shows_its_name(&sandbox, "ada");
    for command in [&["focus", "ada"][..], &["attach"]] {
        assert!(sandbox.cli(command).fails(1).contains("paneteam peek"));
    }
}

#[test]
fn claude_codes_teammate_mode_is_the_default_and_the_flag_beats_it() {
    let sandbox = Sandbox::new();
    sandbox.claude_settings(json!({"teammateMode": "in-process"}));
    sandbox.terminal((120, 30), &START);
    assert_eq!(sandbox.wait_running()["mode"], "in-process");
    sandbox.cli(&["stop"]).ok();
    assert_eq!(sandbox.start_team("tmux")["mode"], "tmux");
}

#[test]
fn a_tmux_that_is_too_old_is_refused_before_a_team_is_made() {
    let sandbox = Sandbox::new();
    sandbox.install_script("tmux", "echo tmux 3.0a");
    let error = sandbox.cli(&START[1..]).args(&["--teammate-mode", "tmux"]).json_error(1);
    assert_eq!(error["error"], "tmux 3.0a is too old");
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
}
