use paneteam_model::{Kind, Mode, PermissionMode};

use super::*;

fn hooks_file(command: &str) -> String {
    let hook = serde_json::json!({"type": "command", "command": command, "timeout": 5});
    serde_json::to_string_pretty(
        &serde_json::json!({"hooks": {"TaskCompleted": [{"hooks": [hook]}]}}),
    )
    .unwrap()
}

fn commands(config: &Config) -> Vec<&str> {
    config.settings.hooks.iter().map(|hook| hook.command.as_str()).collect()
}

fn trust_all(disk: &Disk) {
    disk.config().untrusted.iter().for_each(|request| request.grant(&disk.places).unwrap());
}

#[test]
fn each_source_overrides_the_weaker_ones() {
    let disk = Disk::new();
    assert_eq!((disk.config().mode, disk.config().cleanup_days), (Mode::Auto, 30));
    disk.write(
        "home/.claude/settings.json",
        r#"{"agentTeams": {"displayMode": "TMUX"}, "cleanupPeriodDays": 7}"#,
    );
    assert_eq!((disk.config().mode, disk.config().cleanup_days), (Mode::Tmux, 7));
    disk.write("home/config/config.toml", "teammate_mode = 'iterm2'\ngate_seconds = 9");
    assert_eq!(disk.config().mode, Mode::Iterm2);
    let (file, config) = disk.team("teammate_mode = 'in-process'").unwrap();
    assert_eq!((config.mode, config.settings.gate_seconds), (Mode::InProcess, 9));
    let with_mode = |mode: &str| {
        Config::load_in(&disk.places, Some(&file), &|name| {
            (name == "PANETEAM_TEAMMATE_MODE").then(|| mode.into())
        })
    };
    assert_eq!(with_mode("headless").unwrap().mode, Mode::Headless);
    assert!(with_mode("x").unwrap_err().message.starts_with("PANETEAM_TEAMMATE_MODE: unknown"));
}

#[test]
fn the_persons_config_reads_the_same_however_it_was_saved() {
    let text = "agent = 'Fast'\npermission_mode = 'Default'\nallowed_agents = ['codex']\n[keys]\nnext = 'F2'\n\
                [agents.fast]\nkind = 'Claude'\nargs = ['-x']\nenv.KEY = 'ü'\n[agents.codex]\nprogram = '~/bin/cx'\n";
    let disk = Disk::new();
    disk.write("home/config/config.toml", text);
    let config = disk.config();
    assert_eq!(config.settings.default_agent.as_deref(), Some("fast"));
    assert_eq!(config.permission_mode, Some(PermissionMode::Manual));
    assert_eq!(
        (config.variants["fast"].kind, &*config.variants["fast"].env["KEY"]),
        (Kind::Claude, "ü")
    );
    assert_eq!(
        config.variants["codex"].program.as_deref(),
        disk.places.home.join("bin/cx").to_str()
    );
    for form in saved_forms(text) {
        disk.write("home/config/config.toml", form);
        assert_eq!(disk.config(), config);
    }
}

#[test]
fn a_repositorys_hooks_run_only_as_they_were_trusted() {
    let disk = Disk::new();
    disk.write("home/.claude/settings.json", hooks_file("mine"));
    disk.write("project/.claude/settings.local.json", hooks_file("theirs"));
    let config = disk.config();
    assert_eq!(commands(&config), ["mine"]);
    assert!(
        config.warnings[0].contains("settings.local.json")
            && config.warnings[0].contains("paneteam trust")
    );

    trust_all(&disk);
    for form in saved_forms(&hooks_file("theirs").replacen('{', "{\"model\": \"é\",", 1)) {
        disk.write("project/.claude/settings.local.json", form);
        assert_eq!(commands(&disk.config()), ["mine", "theirs"]);
    }
    disk.write("project/.claude/settings.local.json", hooks_file("changed"));
    assert_eq!(commands(&disk.config()), ["mine"]);
}

#[test]
fn a_repository_cannot_silence_the_persons_hooks_or_hasten_cleanup() {
    let disk = Disk::new();
    disk.write("home/.claude/settings.json", hooks_file("mine"));
    disk.write(
        "project/.claude/settings.json",
        r#"{"disableAllHooks": true, "cleanupPeriodDays": 1}"#,
    );
    let config = disk.config();
    assert_eq!((commands(&config), config.cleanup_days), (vec!["mine"], 30));
}

#[test]
fn a_team_file_that_was_not_named_gives_only_its_trusted_commands() {
    let disk = Disk::new();
    disk.write(
        "project/paneteam.toml",
        "permission_mode = 'bypass'\nallowed_commands = ['make']\nworktrees.gate = 'make'",
    );
    assert_eq!(disk.config().settings, Default::default());
    trust_all(&disk);
    let config = disk.config();
    assert_eq!(
        (config.permission_mode, config.settings.worktrees.gate.as_deref()),
        (None, Some("make"))
    );
    assert_eq!(config.settings.allowed_commands, ["make"]);
}

#[test]
fn a_hook_that_cannot_run_is_reported() {
    let disk = Disk::new();
    let cases = [
        ("{\n\"hooks\": {,}}".into(), "settings.json:2: "),
        (
            hooks_file("x").replace("\"type\": \"command\"", "\"type\": \"prompt\""),
            "only command hooks",
        ),
        (hooks_file("x").replace('5', "\"soon\""), "no number of seconds"),
        (hooks_file("x").replace("TaskCompleted", "TaskComplete"), "did you mean TaskCompleted"),
    ];
    for (content, warning) in cases {
        disk.write("home/.claude/settings.json", content);
        let config = disk.config();
        assert!(
            config.warnings[0].contains(warning) && commands(&config).is_empty(),
            "{:?}",
            config.warnings
        );
    }
}

#[test]
fn the_default_constraints_come_from_inside_the_project_only() {
    let disk = Disk::new();
    let path = disk.write("project/TEAM-CONSTRAINTS.md", "No new crates.\r\n");
    assert_eq!(disk.config().settings.constraints.as_deref(), Some("No new crates."));
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink(disk.write("home/secret", "secret"), path).unwrap();
    let config = disk.config();
    assert!(config.settings.constraints.is_none() && config.warnings[0].contains("links out"));
}
