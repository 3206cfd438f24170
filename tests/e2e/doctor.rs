//! `paneteam doctor`, and a first run on a machine that lacks things.

use paneteam_tests::{Cmd, Sandbox, Value, json};

/// Runs `doctor`, requires this exit code, and returns its checks. Every problem must have a remedy.
#[track_caller]
fn examine(sandbox: &Sandbox, options: &[&str], code: i32) -> Vec<Value> {
    checks_of(sandbox.cli(&["doctor", "--json"]).args(options), code)
}

#[track_caller]
fn checks_of(doctor: Cmd, code: i32) -> Vec<Value> {
    let output = doctor.run().expect_code(code);
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(report["ok"], code == 0);
    let checks = report["checks"].as_array().unwrap().clone();
    for check in checks.iter().filter(|it| it["status"] == "warning" || it["status"] == "error") {
        assert!(check["remedy"].as_str().is_some_and(|remedy| !remedy.is_empty()), "{check}");
    }
    checks
}

#[track_caller]
fn assert_found(checks: &[Value], name: &str, status: &str, words: &str) {
    let is_it =
        |it: &Value| it["name"] == name && it["status"] == status && it.to_string().contains(words);
    assert!(checks.iter().any(is_it), "no {status} for {name} with {words:?} in {checks:#?}");
}

fn configure(sandbox: &Sandbox, toml: &str) {
    sandbox.write(sandbox.home().join(".config/paneteam/config.toml"), toml);
}

/// A sandbox whose `PATH` has no agent but these scripts.
fn with_stand_ins(scripts: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, body) in scripts {
        sandbox.install_script(name, body);
    }
    sandbox.set_env("PATH", sandbox.root().join("bin"));
    sandbox
}

#[test]
fn the_pinned_agents_are_the_tested_ones_and_nothing_is_left_behind() {
    let sandbox = Sandbox::new();

    let checks = examine(&sandbox, &["--timeout", "90"], 0);

    for agent in ["claude", "codex", "opencode"] {
        assert_found(&checks, agent, "ok", "as tested");
    }
    for name in ["tmux", "display", "git", "state", "sockets", "watching", "settings"] {
        assert_found(&checks, name, "ok", "");
    }
    assert_found(&checks, "it2", "absent", "iTerm2");
    assert_eq!(std::fs::read_dir(sandbox.state()).unwrap().count(), 0);
    assert!(sandbox.model.all_requests().is_empty());
}

#[test]
fn with_no_agent_the_doctor_and_the_bare_command_say_how_to_get_one() {
    let sandbox = with_stand_ins(&[]);

    let checks = examine(&sandbox, &[], 1);

    assert_found(&checks, "codex", "absent", "npm install -g @openai/codex");
    assert_found(&checks, "agents", "error", "paneteam demo");
    assert!(sandbox.cli(&["doctor"]).run().stdout.contains("✗ agents"));
    let complaint = sandbox.cli(&[]).fails(1);
    assert!(complaint.contains("npm install -g") && complaint.contains("paneteam demo"));
    assert_eq!(sandbox.cli(&["teams"]).json(), json!([]));
}

#[test]
fn what_paneteam_can_do_without_is_only_a_warning() {
    let sandbox = with_stand_ins(&[
        ("claude", "echo '9.0.1 (Claude Code)'"),
        ("codex", "echo 'no such library' >&2; exit 127"),
        ("opencode", "echo 1.19.5"),
        ("second", "echo $ACCOUNT $1"),
        ("tmux", "echo tmux 2.9"),
        ("git", "echo git version 2.9.5"),
    ]);
    sandbox.claude_settings(json!({"crossSessionInbound": "refuse"}));
    sandbox.write(sandbox.home().join(".codex/config.toml"), "[features]\nhooks = false\n");
    sandbox.set_env("OPENCODE_PURE", "1");
    sandbox.write(".claude/settings.json", "{ broken");
    configure(
        &sandbox,
        "[agents.work]\nkind = 'claude'\nprogram = 'second'\nargs = ['--bare']\nenv.ACCOUNT = '2.1.358'\n\
         [agents.lost]\nkind = 'codex'\nprogram = 'nowhere'\n",
    );

    let checks = examine(&sandbox, &[], 0);

    assert_found(&checks, "work", "ok", "as tested");
    for (name, words) in [
        ("claude", "9.0.1, but 2.1.358"),
        ("claude", "crossSessionInbound"),
        ("codex", "no such library"),
        ("codex", "hooks = false"),
        ("opencode", "OPENCODE_PURE"),
        ("work", "--bare"),
        ("lost", "[agents.lost]"),
        ("tmux", "too old"),
        ("git", "too old"),
        ("settings", "settings.json"),
    ] {
        assert_found(&checks, name, "warning", words);
    }
    assert_found(&checks, "display", "ok", "in-process");
}

#[test]
fn what_would_stop_a_start_is_an_error_and_the_rest_is_still_checked() {
    let sandbox = with_stand_ins(&[("claude", "echo 2.1.358"), ("tmux", "echo tmux 2.9")]);
    let hook = json!({"type": "command", "command": "true"});
    sandbox
        .claude_settings(json!({"disableAllHooks": true, "hooks": {"Stop": [{"hooks": [hook]}]}}));
    sandbox.set_env("PANETEAM_HOME", sandbox.write("a-file", "").join("state"));
    configure(&sandbox, "teammate_mode = 'tmux'");

    let checks = examine(&sandbox, &[], 1);
    assert_found(&checks, "claude", "error", "disableAllHooks");
    assert_found(&checks, "state", "error", "PANETEAM_HOME");
    assert_found(&checks, "display", "error", "too old");

    configure(&sandbox, "\nteamate_mode = 'tmux'");
    let checks = examine(&sandbox, &[], 1);
    assert_found(&checks, "settings", "error", "config.toml:2");
    assert_found(&checks, "claude", "ok", "as tested");
}

/// The machine is changed only in a namespace of the test's own, which needs no privilege.
#[cfg(target_os = "linux")]
#[test]
fn managed_settings_that_stop_hooks_and_a_refused_watch_are_found() {
    let sandbox = with_stand_ins(&[("claude", "echo 2.1.358")]);
    let script = r#"own=$PATH; PATH=/usr/bin:/bin
        echo 0 >/proc/sys/user/max_inotify_instances &&
        mount -t tmpfs etc /etc && mkdir /etc/claude-code &&
        echo '{"allowManagedHooksOnly": true}' >/etc/claude-code/managed-settings.json &&
        PATH=$own "$0" doctor --json"#;
    let doctor = sandbox.command("/usr/bin/unshare").args(&["--map-root-user", "--mount"]);
    let paneteam = paneteam_tests::paneteam_binary();

    let checks = checks_of(doctor.args(&["/bin/sh", "-c", script, paneteam.to_str().unwrap()]), 1);

    assert_found(&checks, "claude", "error", "allowManagedHooksOnly");
    assert_found(&checks, "watching", "warning", "max_user_instances");
}

#[test]
fn an_agent_that_hangs_is_given_up_on_and_ended() {
    let sandbox = with_stand_ins(&[("claude", "/bin/sleep 1000")]);

    assert_found(
        &examine(&sandbox, &["--timeout", "0.2"], 0),
        "claude",
        "warning",
        "no version in",
    );

    paneteam_tests::processes::wait_gone(&sandbox.processes());
}

#[test]
fn in_iterm2_it2_is_tried() {
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((200, 50));
    window.first.submit("paneteam doctor --timeout 90");
    window.first.wait_for("✓ it2");

    window.turn_api_off();
    window.first.submit("paneteam doctor --timeout 90");
    window.first.wait_for("! it2");
    window.first.wait_for("Enable Python API");
}
