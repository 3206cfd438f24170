//! Turns a launch into a command line and three generated files.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use paneteam_model::PermissionMode;
use paneteam_process::Program;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::{EVENT, ROLL_CALL, TOOLS_PATIENCE, WAKER, courier, personal, tools};
use crate::link::GUARD;
use crate::{Launch, Obstacle};

/// What a surrounding Claude Code session gives its children. With these, a member would pass for
/// part of that session and could post to its inbox.
const INHERITED: [&str; 13] = [
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS",
    courier::INBOX,
    courier::INBOX_TOKEN,
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
];
/// Options under which Claude Code leaves its pane, or runs none of our hooks.
const UNHOSTABLE: [&str; 8] =
    ["--background", "--bare", "--bg", "--cloud", "--desktop", "--print", "--safe-mode", "--tmux"];
/// Options that open an earlier conversation.
const RESUMING: [&str; 4] = ["--continue", "--from-pr", "--resume", "--teleport"];
/// For hooks that wait on a person or on mail: about the longest that a JavaScript timer holds.
const PATIENT_SECONDS: u32 = 2_000_000;

pub(super) struct Prepared {
    pub program: Program,
    /// The person has a `Stop` hook, which a turn that we end early would skip.
    pub has_stop_hook: bool,
}

/// Writes the launch's files. `socket` is where its hooks and courier find the adapter.
pub(super) fn prepare(launch: &Launch, socket: &Path) -> Result<Prepared> {
    let mut program = launch.program.clone();
    INHERITED.iter().for_each(|name| program.remove_env(name));
    let mut arguments = Arguments::parse(&program.argv);
    let (mut settings, hooks) = admit(&mut arguments, &program)?;
    merge(&mut settings, our_settings(launch, socket)?);
    arguments.set("--settings", [launch.write("settings.json", &settings.to_string())?]);

    let server = json!({"mcpServers": {"team": {
        "command": text(&launch.paneteam)?,
        "args": ["mcp"],
        "env": {courier::LINK: text(socket)?},
        "alwaysLoad": true,
    }}});
    arguments.extend("--mcp-config", [launch.write("mcp.json", &server.to_string())?]);

    let brief = their_instructions(&mut arguments, &program.cwd)? + &launch.brief;
    arguments.set("--append-system-prompt-file", [launch.write("brief.md", &brief)?]);

    arguments.extend("--disallowedTools", tools::removed(&launch.tools));
    // Beside a list of the person's own, the guard alone holds the role to its limits.
    if let Some(kept) = tools::built_ins(&launch.tools).filter(|_| !arguments.has("--tools")) {
        arguments.set("--tools", [kept]);
    }
    choose_model_and_mode(&mut arguments, launch);
    choose_conversation(&mut arguments, launch);
    program.argv = arguments.into_argv();
    Ok(Prepared { program, has_stop_hook: hooks.run_at_stop() })
}

pub(super) fn obstacles(program: &Program) -> Vec<Obstacle> {
    match admit(&mut Arguments::parse(&program.argv), program) {
        Ok((_, hooks)) => hooks.hindrances(),
        Err(error) => vec![Obstacle::from(error)],
    }
}

/// The person's `--settings` and their hooks, unless something of theirs rules out a launch.
fn admit(arguments: &mut Arguments, program: &Program) -> Result<(Value, personal::Hooks)> {
    if let Some(option) = UNHOSTABLE.iter().find(|option| arguments.has(option)) {
        let problem = format!("Claude Code cannot be a member of a team with {option}");
        bail!(Obstacle::fatal(problem, "leave that option out"));
    }
    let settings = their_settings(arguments, &program.cwd)?;
    let plugins = arguments.values("--plugin-dir").map(|dir| program.cwd.join(dir)).collect();
    let hooks = personal::Hooks::read(program, &settings, plugins);
    if hooks.are_silenced() {
        bail!(Obstacle::fatal(
            "your Claude Code settings have disableAllHooks, and paneteam cannot turn on its own \
             hooks without turning on yours",
            "remove that setting, or the hooks that it turns off",
        ));
    }
    Ok((settings, hooks))
}

fn choose_model_and_mode(arguments: &mut Arguments, launch: &Launch) {
    let mode = launch.permission_mode.map(PermissionMode::as_str);
    let chosen = [
        ("--model", launch.model.as_deref()),
        ("--effort", launch.effort.as_deref()),
        ("--permission-mode", mode),
    ];
    for (option, value) in chosen {
        if let Some(value) = value {
            arguments.set(option, [value]);
        }
    }
    // The switch would beat the mode that was chosen, and `set` could never take it back.
    if mode.is_some() && arguments.has("--dangerously-skip-permissions") {
        arguments.take("--dangerously-skip-permissions");
        arguments.set("--allow-dangerously-skip-permissions", [""; 0]);
    }
}

fn choose_conversation(arguments: &mut Arguments, launch: &Launch) {
    let was_theirs = RESUMING.iter().any(|option| arguments.has(option));
    if let Some(session) = &launch.session {
        // How the first launch began has been acted on.
        arguments.drop_prompt();
        for option in RESUMING.iter().chain(&["--fork-session", "--session-id"]) {
            arguments.take(option);
        }
        if personal::can_resume(&launch.program, session) {
            arguments.set("--resume", [session]);
        }
    }
    // A resumed conversation would otherwise keep its old system prompt and never see the brief.
    if RESUMING.iter().any(|option| arguments.has(option)) {
        arguments.set("--system-prompt-snapshot", ["off"]);
    }
    // A name also saves the model request that would make up a title.
    if !was_theirs && !arguments.has("--name") {
        arguments.set("--name", [launch.member.as_str()]);
    }
}

fn our_settings(launch: &Launch, socket: &Path) -> Result<Value> {
    let (program, socket) = (text(&launch.paneteam)?, text(socket)?);
    let hook = |role: &str, options: Value| {
        let mut hook =
            json!({"type": "command", "command": program, "args": ["hook", socket, role]});
        merge(&mut hook, options);
        hook
    };
    let event = hook(EVENT, json!({}));
    let waker = hook(
        WAKER,
        json!({
            "asyncRewake": true,
            "timeout": PATIENT_SECONDS,
            "rewakeMessage": "Mail from your team:",
            "rewakeSummary": "Mail from the team",
        }),
    );
    let guard = hook(GUARD, json!({"onFailure": "block"}));
    let roll_call = json!({
        "type": "mcp_tool",
        "server": "team",
        "tool": ROLL_CALL,
        "timeout": TOOLS_PATIENCE.as_secs(),
    });
    Ok(json!({
        "disableAllHooks": false,
        // Else the left arrow at an empty prompt moves the session to a daemon, away from its host.
        "disableAgentView": true,
        "env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "0"},
        "permissions": {"allow": ["mcp__team", format!("Read(/{}/**)", text(&launch.readable)?)]},
        "hooks": {
            "SessionStart": [{"hooks": [event, waker]}],
            // Mail that uses up a waker comes in as a prompt, which arms the next.
            "UserPromptSubmit": [{"hooks": [event, waker, roll_call]}],
            "PreToolUse": [{"matcher": tools::GUARDED, "hooks": [guard]}],
            "PermissionRequest": [{"hooks": [hook(EVENT, json!({"timeout": PATIENT_SECONDS}))]}],
            "PostToolBatch": [{"hooks": [event]}],
            "PreCompact": [{"hooks": [event]}],
            "Stop": [{"hooks": [event]}],
            "StopFailure": [{"hooks": [event]}],
        },
    }))
}

/// Claude Code reads only the last `--settings`, so theirs become part of ours.
fn their_settings(arguments: &mut Arguments, cwd: &Path) -> Result<Value> {
    let Some(given) = arguments.take("--settings").pop() else { return Ok(json!({})) };
    let text = match given.to_str() {
        Some(inline) if inline.trim_start().starts_with('{') => inline.to_owned(),
        _ => read(cwd, given, "--settings")?,
    };
    let settings = personal::parse_json(&text).context("--settings is not valid JSON")?;
    ensure!(settings.is_object(), "--settings must be a JSON object");
    Ok(settings)
}

fn their_instructions(arguments: &mut Arguments, cwd: &Path) -> Result<String> {
    const FILE: &str = "--append-system-prompt-file";
    let inline = arguments.take("--append-system-prompt").pop();
    let inline = inline.map(|text| text.to_string_lossy().into_owned());
    let filed = arguments.take(FILE).pop().map(|path| read(cwd, path, FILE)).transpose()?;
    Ok(inline.into_iter().chain(filed).map(|text| text + "\n\n").collect())
}

/// Lists are joined and objects merged, so that nothing of theirs is lost but a clashing value.
fn merge(theirs: &mut Value, ours: Value) {
    match (theirs, ours) {
        (Value::Array(theirs), Value::Array(ours)) => theirs.extend(ours),
        (Value::Object(theirs), Value::Object(ours)) => {
            for (key, value) in ours {
                merge(theirs.entry(key).or_insert(Value::Null), value);
            }
        }
        (theirs, ours) => *theirs = ours,
    }
}

fn read(cwd: &Path, path: OsString, option: &str) -> Result<String> {
    let path = cwd.join(path);
    fs::read_to_string(&path).with_context(|| format!("cannot read {option} {}", path.display()))
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("Claude Code needs a UTF-8 path, not {}", path.display()))
}

#[cfg(test)]
mod tests;
