//! A team in iTerm2's own panes, through the real `it2`.

use paneteam_tests::{Iterm2, Pane, Sandbox, wait_for, wait_until};

use super::{START, peek_shows_its_name, spawn_listeners};

fn start<'a>(sandbox: &'a Sandbox, mode: &str) -> Iterm2<'a> {
    let window = sandbox.iterm2((200, 50));
    window.first.submit(&format!("{} --teammate-mode {mode}", START.join(" ")));
    window
}

fn pane_of<'a>(sandbox: &Sandbox, window: &Iterm2<'a>, name: &str) -> Pane<'a> {
    window.pane(sandbox.member(name)["pane"].as_str().unwrap())
}

#[test]
fn tmux_mode_in_iterm2_gives_native_panes_that_are_named_and_close_with_their_members() {
    let sandbox = Sandbox::new();
    let window = start(&sandbox, "tmux");
    assert_eq!(sandbox.wait_running()["mode"], "iterm2");
    spawn_listeners(&sandbox, &["ada", "bo"]);
    let [ada, bo] = ["ada", "bo"].map(|name| pane_of(&sandbox, &window, name));
    wait_for("its title", || ada.format("#{pane_title}"), |title| title == "ada idle");
    peek_shows_its_name(&sandbox, "bo");
    assert_eq!(window.first.format("#{pane_active}"), "1");
    sandbox.cli(&["focus", "bo"]).ok();
    assert_eq!(bo.format("#{pane_active}"), "1");

    sandbox.cli(&["stop", "ada"]).ok();
    assert!(!ada.exists() && bo.exists());
    sandbox.cli(&["stop"]).ok();
    assert_eq!(window.tmux.panes().len(), 1);
    assert_eq!(window.done_to(&window.first), ["split", "focus"]);
}

#[test]
fn a_command_that_the_shell_swallowed_is_typed_again() {
    let sandbox = Sandbox::new();
    let window = start(&sandbox, "iterm2");
    sandbox.wait_running();
    sandbox.write(sandbox.home().join(".bashrc"), "read -r swallowed\n");
    spawn_listeners(&sandbox, &["ada"]);
    assert!(
        window
            .done_to(&pane_of(&sandbox, &window, "ada"))
            .starts_with(&["type".into(), "type".into()])
    );
}

#[test]
fn a_command_that_a_slow_shell_was_given_twice_never_reaches_the_agent() {
    let sandbox = Sandbox::new();
    let window = start(&sandbox, "iterm2");
    sandbox.wait_running();
    let log = sandbox.root().join("iterm2.log");
    let slow = format!("until (($(grep -c exec {log:?}) > 1)); do sleep 0.05; done\n");
    sandbox.write(sandbox.home().join(".bashrc"), slow);
    spawn_listeners(&sandbox, &["ada"]);

    let ada = pane_of(&sandbox, &window, "ada");
    ada.wait_for("I am ada");
    ada.submit("hello");
    let typed = || sandbox.read("ada.typed").unwrap_or_default();
    assert_eq!(wait_for("the line", typed, |typed| typed.contains("hello")), "hello\n");
}

#[test]
fn with_the_api_off_iterm2_mode_gives_the_remedy_and_auto_says_what_it_chose() {
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((200, 50));
    window.turn_api_off();
    window.first.submit(&format!("{} --teammate-mode iterm2; echo exit $?", START.join(" ")));
    window.first.wait_for("Enable Python API");
    window.first.wait_for("exit 1");

    window.first.submit(&format!("{} 2>note", START.join(" ")));
    assert_eq!(sandbox.wait_running()["mode"], "tmux");
    wait_until("the server to be attached", || window.first.screen().contains("^B d detach"));
    let note = sandbox.read("note").unwrap();
    assert!(
        note.contains("private tmux server (it2 failed") && note.contains("`paneteam attach`"),
        "{note}"
    );
}
