use tempfile::TempDir;

use super::*;
use crate::testing::words;

/// A launch of this command line whose home, project and generated files share one directory.
fn launch(line: &str) -> (TempDir, Launch) {
    let directory = tempfile::tempdir().unwrap();
    let mut launch = crate::testing::launch(line);
    (launch.dir, launch.program.cwd) = (directory.path().into(), directory.path().into());
    launch.program.set_env("HOME", directory.path());
    (directory, launch)
}

fn put(launch: &Launch, path: &str, contents: impl ToString) {
    let path = launch.dir.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents.to_string()).unwrap();
}

fn prepared(launch: &Launch) -> Result<Prepared> {
    prepare(launch, "/run/link".as_ref())
}

fn command_line(launch: &Launch) -> String {
    words(&prepared(launch).unwrap().program.argv)
}

#[test]
fn their_settings_and_instructions_are_merged_with_ours() {
    let (_directory, launch) = launch("claude --settings mine.json --append-system-prompt Terse.");
    let mine = json!({"model": "opus", "permissions": {"allow": ["Read"]}});
    put(&launch, "mine.json", format!("\u{feff}{mine}\r\n"));

    assert_eq!(command_line(&launch).matches("--settings").count(), 1);
    let generated = |name| fs::read_to_string(launch.dir.join(name)).unwrap();
    let settings = personal::parse_json(&generated("settings.json")).unwrap();
    assert_eq!(settings["model"], "opus");
    assert_eq!(
        settings["permissions"]["allow"],
        json!(["Read", "mcp__team", "Read(//state/long/**)"])
    );
    assert_eq!(generated("brief.md"), "Terse.\n\nThe brief.");
}

#[test]
fn a_relaunch_resumes_our_conversation_and_does_not_repeat_their_prompt() {
    let (_directory, mut launch) = launch("claude --continue --model opus hello");
    let first = command_line(&launch);
    assert!(first.starts_with("claude --continue --model opus ") && first.ends_with(" -- hello"));
    assert!(first.contains("--system-prompt-snapshot off") && !first.contains("--name"));

    launch.session = Some("s1".into());
    put(&launch, ".claude/projects/p/s1.jsonl", "{\"type\":\"user\"}\n");
    let second = command_line(&launch);
    assert!(second.contains("--resume s1") && second.contains("--model opus"));
    assert!(!second.contains("--continue") && !second.contains("hello"));
}

#[test]
fn a_conversation_that_never_had_a_prompt_starts_afresh() {
    let (_directory, mut launch) = launch("claude");
    launch.session = Some("s1".into());
    assert!(!command_line(&launch).contains("--resume"));
    put(&launch, ".claude/projects/p/s1.jsonl", "{\"type\":\"custom-title\"}\n");
    assert!(!command_line(&launch).contains("--resume"));
}

#[test]
fn a_chosen_mode_beats_their_switch() {
    let (_directory, mut launch) = launch("claude --dangerously-skip-permissions");
    launch.permission_mode = Some(PermissionMode::Plan);
    let line = command_line(&launch);
    assert!(line.contains("--permission-mode plan") && !line.contains(" --dangerously"));
}

#[test]
fn nothing_of_a_surrounding_session_is_inherited() {
    let (_directory, mut launch) = launch("claude");
    launch.program.set_env(courier::INBOX, "/run/outer");
    launch.program.set_env("ANTHROPIC_API_KEY", "key");
    let program = prepared(&launch).unwrap().program;
    assert_eq!(program.var(courier::INBOX), None);
    assert_eq!(program.var("ANTHROPIC_API_KEY"), Some("key".as_ref()));
}

#[test]
fn a_stop_hook_is_found_in_an_enabled_plugin() {
    let (_directory, launch) = launch("claude");
    let installs = json!({"plugins": {"loop@m": [{"installPath": launch.dir.join("loop")}]}});
    put(&launch, ".claude/plugins/installed_plugins.json", installs);
    put(&launch, "loop/hooks/hooks.json", json!({"hooks": {"Stop": [{}]}}));
    assert!(!prepared(&launch).unwrap().has_stop_hook);

    put(&launch, ".claude/settings.json", json!({"enabledPlugins": {"loop@m": true}}));
    assert!(prepared(&launch).unwrap().has_stop_hook);
}

#[test]
fn hooks_that_the_person_turned_off_are_never_turned_on() {
    let (_directory, launch) = launch("claude");
    put(&launch, ".claude/settings.json", json!({"disableAllHooks": true}));
    assert!(prepared(&launch).is_ok());

    put(&launch, ".claude/settings.local.json", json!({"hooks": {"PreToolUse": [{}]}}));
    assert!(prepared(&launch).is_err_and(|error| error.to_string().contains("disableAllHooks")));
}

#[test]
fn a_command_line_that_cannot_work_is_refused_by_name() {
    for (line, named) in [
        ("claude -p hello", "--print"),
        ("claude --settings gone.json", "gone.json"),
        ("claude --settings {oops", "not valid JSON"),
    ] {
        let (_directory, launch) = launch(line);
        assert!(prepared(&launch).is_err_and(|error| error.to_string().contains(named)), "{line}");
    }
}
