//! In-process mode, driven through a terminal as a person would.

use paneteam_tests::processes::{self, Signal, wait_gone};
use paneteam_tests::{Gate, LEAD, Pane, Sandbox, SixTasks, text, wait_for};

/// Runs `paneteam ARGS` in a shell that then reports whether the terminal's settings survived.
fn start<'a>(sandbox: &'a Sandbox, args: &str) -> Pane<'a> {
    let line = format!(
        "before=$(stty -g); paneteam {args}; code=$?
         [ $before = $(stty -g) ] && echo restored after $code; exec cat"
    );
    sandbox.terminal((100, 30), &["sh", "-c", &line])
}

#[track_caller]
fn wait_restored(terminal: &Pane) {
    terminal.wait_for("restored after 0");
    assert_eq!(terminal.format("#{alternate_on}#{mouse_any_flag}#{cursor_flag}"), "001");
}

fn with_a_shell_teammate(sandbox: &Sandbox) -> Pane<'_> {
    let terminal = start(sandbox, "--agent none --teammate-mode in-process");
    terminal.wait_for("Press s to spawn");
    sandbox.cli(&["spawn", "ada", "--agent", "shell"]).ok();
    terminal
}

#[test]
fn claude_code_works_six_tasks_in_one_terminal_and_gives_it_back() {
    let sandbox = Sandbox::new();
    let run = SixTasks::default().script(&sandbox);
    let terminal = start(&sandbox, "claude --teammate-mode in-process");
    sandbox.wait_state(LEAD, "idle");

    terminal.submit(SixTasks::PROMPT);

    run.finish();
    terminal.wait_for(SixTasks::SUMMARY);
    terminal.press("C-t");
    terminal.wait_for("✓ 6 done");
    let team = processes::descendants(sandbox.status()["leadPid"].as_u64().unwrap() as u32);
    terminal.submit("/exit");
    wait_restored(&terminal);
    wait_gone(&team);
}

#[test]
fn a_teammate_takes_new_lines_pastes_resizing_and_esc_as_in_a_terminal_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.model.script("ada", [text("Never said.").held(&Gate::new())]);
    let terminal = start(&sandbox, "--agent none --teammate-mode in-process");
    terminal.wait_for("Press s to spawn");
    sandbox.cli(&["spawn", "ada", "--agent", "claude"]).ok();
    terminal.wait_for("○ ada");
    terminal.press("S-Down");
    terminal.wait_for("Claude Code");

    terminal.type_text("first 日本");
    terminal.wait_for("first 日本");
    terminal.type_text("\x1b[13;2u");
    terminal.type_text("\x1b[200~second\rthird\x1b[201~");
    terminal.wait_for("third");
    terminal.tmux.run(&["resize-window", "-t", &terminal.id, "-x", "70", "-y", "20"]);
    let widest = |screen: &String| screen.lines().map(|line| line.chars().count()).max();
    let peek = || sandbox.cli(&["peek", "ada"]).ok();
    wait_for("ada to lay itself out again", peek, |screen| {
        widest(screen) == Some(70) && screen.contains(" ada ─")
    });
    terminal.press("Enter");
    sandbox.model.hears("ada", "first 日本\nsecond\nthird");

    terminal.wait_for("ada working");
    terminal.press("Escape");
    sandbox.wait_state("ada", "paused");
}

#[test]
fn focus_shows_a_member_and_the_panel_stops_it_and_then_the_team() {
    let sandbox = Sandbox::new();
    let terminal = with_a_shell_teammate(&sandbox);
    sandbox.cli(&["task", "add", "Count", "--run", "echo $((6 * 7)) things"]).ok();
    sandbox.cli(&["focus", "ada"]).ok();
    terminal.wait_for("F2 panel");
    terminal.wait_for("42 things");

    for key in ["F2", "x", "y"] {
        terminal.press(key);
    }
    terminal.wait_for("ada is stopped.");
    terminal.type_text("qy");
    wait_restored(&terminal);
    assert_eq!(sandbox.status()["running"], false);
}

#[test]
fn a_signal_gives_the_terminal_back_and_ends_the_team() {
    let sandbox = Sandbox::new();
    let terminal = with_a_shell_teammate(&sandbox);
    let [lead, host] = [&sandbox.status()["leadPid"], &sandbox.member("ada")["pid"]]
        .map(|pid| pid.as_u64().unwrap() as u32);

    processes::signal(lead, Signal::SIGTERM);

    wait_restored(&terminal);
    wait_gone(&[lead, host]);
}

#[test]
fn closing_the_terminal_leaves_no_process_and_a_team_that_resumes() {
    let sandbox = Sandbox::new();
    let terminal = with_a_shell_teammate(&sandbox);
    let running = sandbox.processes();

    terminal.tmux.run(&["kill-server"]);

    wait_gone(&running);
    start(&sandbox, "resume --teammate-mode in-process").wait_for("○ ada");
}

#[test]
fn without_a_usable_tmux_the_demo_runs_in_process() {
    let sandbox = Sandbox::new();
    // Its steps pause until the test has seen them.
    sandbox.install_script("sleep", r#"until [ -e ~/seen ]; do /bin/sleep 0.05; done"#);
    let old = sandbox.root().join("old-tmux");
    std::fs::create_dir(&old).unwrap();
    std::fs::rename(sandbox.install_script("tmux", "echo tmux 1.8"), old.join("tmux")).unwrap();
    let line = format!("PATH={}:$PATH paneteam demo; echo exit $?; exec cat", old.display());

    let terminal = sandbox.terminal((100, 40), &["sh", "-c", &line]);

    terminal.wait_for("F3 grid");
    sandbox.write(sandbox.home().join("seen"), "");
    assert!(terminal.wait_for("exit 0").contains("Teammates run in-process"));
}

#[test]
fn keys_come_from_the_config_and_a_bad_one_starts_no_team() {
    let sandbox = Sandbox::new();
    let config = sandbox.home().join(".config/paneteam/config.toml");
    sandbox.write(&config, "[keys]\ngrid = 'hyper+g'\n");
    start(&sandbox, "--agent none --teammate-mode in-process")
        .wait_for("\"hyper+g\" in the config is not a key");
    assert_eq!(sandbox.cli(&["teams"]).json(), paneteam_tests::json!([]));

    sandbox.write(&config, "[keys]\ngrid = 'Alt+G'\n");
    let terminal = with_a_shell_teammate(&sandbox);
    terminal.wait_for("○ ada");
    terminal.press("M-g");
    terminal.wait_for("Alt+G zoom in");
}
