//! How a teammate starts in its pane: what it inherits, and what happens when it does not start.

use paneteam_tests::{Sandbox, processes, wait_for};

use super::{START, spawn_listeners, spawn_script};

#[track_caller]
fn written(sandbox: &Sandbox, file: &str) -> String {
    wait_for(file, || sandbox.read(file).unwrap_or_default(), |text| text.ends_with('\n'))
}

#[test]
fn a_shell_that_is_slow_and_eats_its_input_holds_up_no_teammate_in_tmux() {
    let sandbox = Sandbox::new();
    for file in [".bashrc", ".bash_profile"] {
        sandbox.write(sandbox.home().join(file), "[[ $- == *i* ]] && cat >/dev/null\n");
    }
    sandbox.start_team("tmux");
    let names = ["a", "b", "c", "d"];
    spawn_listeners(&sandbox, &names);
    for name in names {
        sandbox.pane_of(name).wait_for(&format!("I am {name}"));
    }
}

#[test]
fn an_agent_that_exits_fails_its_spawn_with_its_last_output() {
    let sandbox = Sandbox::new();
    let status = sandbox.start_team("tmux");
    sandbox.install_script("claude", "echo 'Invalid API key'; exit 1");
    let error = sandbox.cli(&["spawn", "ada", "--agent", "claude"]).fails(1);
    assert!(error.contains("exited with code 1") && error.contains("Invalid API key"), "{error}");
    assert_eq!(sandbox.tmux_at(status["tmuxSocket"].as_str().unwrap()).panes().len(), 1);
}

#[test]
fn an_agent_that_never_checks_in_is_not_called_ready_and_keeps_its_prompt() {
    let sandbox = Sandbox::new();
    sandbox.start_team("tmux");
    sandbox.install_script("claude", "exec sleep 600");
    sandbox.cli(&["spawn", "ada", "--agent", "claude", "--prompt", "Go.", "--timeout", "1"]).run();
    let ada = sandbox.wait_member("ada", "to be launched", |ada| ada["agentPid"].is_u64());
    assert!(["starting", "blocked"].contains(&ada["state"].as_str().unwrap()), "{ada}");
    assert_eq!(ada["unread"], 1);
}

#[test]
fn a_trust_dialog_waits_for_the_person_and_the_prompt_comes_once_after_it() {
    let sandbox = Sandbox::new();
    let elsewhere = sandbox.write(sandbox.root().join("elsewhere/file"), "");
    let elsewhere = elsewhere.parent().unwrap().to_str().unwrap();
    sandbox.start_team("tmux");
    let spawn =
        ["spawn", "ada", "--agent", "claude", "--cwd", elsewhere, "--prompt", "Count the files."];
    assert_eq!(sandbox.cli(&spawn).json()["state"], "blocked");

    let pane = sandbox.pane_of("ada");
    pane.wait_for("Yes, I trust this folder");
    assert!(sandbox.model.requests("ada").is_empty());
    pane.press_until("Down", |screen| {
        screen.lines().any(|line| line.contains('❯') && line.contains("Yes"))
    });
    pane.answer("Yes, I trust this folder", "Enter");
    sandbox.model.hears("ada", "Count the files.");
    sandbox.wait_member("ada", "to finish", |ada| ada["state"] == "idle" && ada["unread"] == 0);
    assert_eq!(sandbox.model.requests("ada").len(), 1);
}

#[test]
fn a_teammate_has_the_callers_environment_and_no_secret_shows_anywhere() {
    const SECRET: &str = "dummy-token-4f9a";
    let sandbox = Sandbox::new();
    sandbox.set_env("STALE", "from the server");
    let server = sandbox.tmux().start((200, 50), &["cat"]).tmux;
    let file = sandbox.write("token", SECRET);
    let start = format!("unset STALE; TOKEN=$(cat {file:?}) exec {}", START.join(" "));
    server.start((200, 50), &["bash", "-c", &start]);
    sandbox.wait_running();

    spawn_script(&sandbox, "ada", r#"echo "$TOKEN ${STALE-unset}" >seen; exec cat"#).ok();
    assert_eq!(written(&sandbox, "seen"), format!("{SECRET} unset\n"));
    let command_lines = sandbox.processes().into_iter().map(processes::command_line);
    let screens = server
        .panes()
        .into_iter()
        .map(|pane| pane.history() + &pane.format("#{pane_start_command}"));
    assert!(!command_lines.chain(screens).any(|shown| shown.contains(SECRET)));
    let search = format!(r#"grep -rl {SECRET} "$PANETEAM_HOME" "$XDG_RUNTIME_DIR" "$TMPDIR""#);
    assert_eq!(sandbox.shell(&search).run().stdout, "");
}

#[test]
fn teammates_know_who_they_are_and_share_the_board_of_a_wrapped_lead() {
    let sandbox = Sandbox::new();
    let server = sandbox.tmux().start((200, 50), &["cat"]).tmux;
    let state = sandbox.root().join("other state");
    sandbox.install_script("wrapper", &format!(r#"PANETEAM_HOME={state:?} exec "$@" --team crew"#));
    server.start((200, 50), &[&["wrapper"], &START[..]].concat());
    sandbox.set_env("PANETEAM_HOME", &state);
    sandbox.wait_running();

    for (name, id) in [("ada", "1"), ("bo", "2")] {
        let script =
            r#"paneteam task add "$PANETEAM_TEAM/$PANETEAM_MEMBER" && echo added; exec cat"#;
        spawn_script(&sandbox, name, script).ok();
        sandbox.pane_of(name).wait_for("added");
        assert_eq!(sandbox.task(id)["subject"], format!("crew/{name}"));
    }
}
