//! What paneteam takes from Claude Code's `settings.json` files: the display mode, the cleanup
//! period and the three team hooks. The files are another program's, so a fault in one is a
//! warning, and keys that are not ours are passed over.

use std::path::Path;

use paneteam_model::{Hook, HookEvent, Mode, Result, limits, text};
use serde_json::Value;

use crate::Places;
use crate::source::Source;
use crate::trust::Doorkeeper;

/// Claude Code's time limit for a command hook that sets none.
const HOOK_SECONDS: f64 = 600.0;

#[derive(Default)]
pub(crate) struct ClaudeSettings {
    pub mode: Option<Mode>,
    pub cleanup_days: Option<u64>,
    pub hooks: Vec<Hook>,
    pub warnings: Vec<String>,
    hooks_disabled: bool,
}

/// The person's file, then the project's, then the project's local one.
pub(crate) fn load(places: &Places, cleanup_days: u64, door: &mut Doorkeeper) -> ClaudeSettings {
    let mut all = read(&places.claude_dir.join("settings.json"));
    let dir = places.claude_dir_in(&places.project);
    for path in
        dir.iter().flat_map(|dir| [dir.join("settings.json"), dir.join("settings.local.json")])
    {
        let file = read(&path);
        all.mode = file.mode.or(all.mode);
        // Cleanup covers every project's teams, so a repository may put it off but not hasten it.
        all.cleanup_days = Some(all.cleanup_days.unwrap_or(cleanup_days)).max(file.cleanup_days);
        all.warnings.extend(file.warnings);
        if !all.hooks_disabled && door.admits(&path, file.hooks.iter().map(describe).collect()) {
            for hook in file.hooks {
                if !all.hooks.contains(&hook) {
                    all.hooks.push(hook);
                }
            }
        }
    }
    all
}

fn describe(hook: &Hook) -> String {
    match &hook.args {
        Some(args) => format!("on {}, start {:?} with {args:?}", hook.event, hook.command),
        None => format!("on {}, run: {}", hook.event, hook.command),
    }
}

fn read(path: &Path) -> ClaudeSettings {
    let mut file = ClaudeSettings::default();
    match Source::find(path, limits::TEXT_BYTES).and_then(|source| source.map(parse).transpose()) {
        Ok(Some((source, json))) => file.take(&source, &json),
        Ok(None) => {}
        Err(error) => file.warnings.push(error.with_hint()),
    }
    file
}

fn parse(source: Source) -> Result<(Source, Value)> {
    let text = if source.text.trim().is_empty() { "{}" } else { &source.text };
    match serde_json::from_str(text) {
        Ok(json) => Ok((source, json)),
        Err(error) => {
            let hint = "its team hooks and settings are left out until it is valid JSON";
            Err(source.error_on_line(error.line(), error, hint))
        }
    }
}

impl ClaudeSettings {
    fn take(&mut self, source: &Source, json: &Value) {
        let mut warn = |near: &str, message: &str, hint: &str| {
            let at = source.text.find(&format!("\"{near}\"")).unwrap_or_default();
            self.warnings.push(source.error(at, message, hint).with_hint());
        };
        if let Some(mode) =
            json["teammateMode"].as_str().or(json["agentTeams"]["displayMode"].as_str())
        {
            match mode.parse() {
                Ok(mode) => self.mode = Some(mode),
                Err(error) => warn(mode, &error.message, &error.hint),
            }
        }
        self.cleanup_days = json["cleanupPeriodDays"].as_u64().filter(|days| *days > 0);
        self.hooks_disabled = json["disableAllHooks"] == true;
        let events = json["hooks"].as_object().filter(|_| !self.hooks_disabled);
        for (name, groups) in events.into_iter().flatten() {
            let Ok(event) = name.parse::<HookEvent>() else {
                let resembles = |event: &&HookEvent| {
                    text::nearest(name, [event.as_str().to_lowercase().as_str()]).is_some()
                };
                if let Some(near) = HookEvent::ALL.iter().rfind(resembles) {
                    warn(
                        name,
                        &format!("unknown hook event {name}"),
                        &format!("did you mean {near}?"),
                    );
                }
                continue;
            };
            for entry in
                items(groups).iter().flat_map(|group| items(group.get("hooks").unwrap_or(group)))
            {
                match hook(event, entry) {
                    Ok(hook) => self.hooks.push(hook),
                    Err(why) => warn(
                        name,
                        &format!("a {event} hook is left out, since {why}"),
                        r#"write it as {"type": "command", "command": "...", "timeout": 60}"#,
                    ),
                }
            }
        }
    }
}

/// The items of a list, or a lone item written without the brackets.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// An `Err` says why the entry cannot be run.
fn hook(event: HookEvent, entry: &Value) -> Result<Hook, &'static str> {
    if entry["type"].as_str().is_some_and(|kind| !kind.eq_ignore_ascii_case("command")) {
        return Err("paneteam runs only command hooks");
    }
    let command = entry["command"].as_str().filter(|command| !command.trim().is_empty());
    let seconds = match &entry["timeout"] {
        Value::Null => Some(HOOK_SECONDS),
        Value::String(seconds) => seconds.trim().parse().ok(),
        seconds => seconds.as_f64(),
    };
    let seconds =
        seconds.filter(|seconds| *seconds > 0.0).ok_or("its timeout is no number of seconds")?;
    Ok(Hook {
        event,
        command: command.ok_or("it has no command")?.to_owned(),
        args: serde_json::from_value(entry["args"].clone())
            .map_err(|_| "its args are not a list of strings")?,
        timeout_seconds: seconds.ceil().min(u32::MAX.into()) as u64,
    })
}
