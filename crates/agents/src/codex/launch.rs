//! Turns a launch into the command lines of Codex's server and interface.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use paneteam_model::Action;
use paneteam_process::Program;
use serde_json::{Map, Value, json};

use super::arguments::Arguments;
use super::conversation::Opening;
use super::hook;
use crate::agent::own_directory;
use crate::guard::Call;
use crate::link::GUARD;
use crate::{Launch, Obstacle};

/// A tool call may wait on a gate or on teammates. This is a day.
const TOOL_SECONDS: u64 = 86_400;

pub(super) struct Plan {
    pub server: Program,
    pub interface: Program,
    pub opening: Opening,
}

/// The interface connects to `front`, and the server listens on `back`.
pub(super) fn plan(
    launch: &Launch,
    hooks: &Path,
    front: &Path,
    back: &Path,
) -> anyhow::Result<Plan> {
    let own = Arguments::sort(&launch.program.argv, launch.permission_mode)?;
    let paneteam = launch.paneteam.to_string_lossy();
    let hook = shlex::try_join([&*paneteam, "hook", &hooks.to_string_lossy(), GUARD])?;

    let mut settings = vec![
        team_server(launch),
        // Mail waits for the running tool or reply rather than cut it short.
        "features.instant_interrupt=false".to_owned(),
        // Codex's own team has tools of the same names, and tells the model that it leads.
        "agents.enabled=false".to_owned(),
    ];
    settings.extend(hook::settings(&hook));
    let mut server = own.program.clone();
    server.extend(["app-server".into(), address("--listen", back)]);
    server.extend(settings.iter().map(|setting| format!("--config={setting}").into()));
    server.extend(own.server.iter().cloned());

    let mut interface = own.program.clone();
    interface.push(address("--remote", front));
    let unset = |key: &str| !own.keys.iter().any(|given| given == key);
    if let Some(model) = launch.model.as_ref().filter(|_| unset("model")) {
        interface.push(format!("--model={model}").into());
    }
    if let Some(effort) = launch.effort.as_ref().filter(|_| unset("model_reasoning_effort")) {
        interface.push(format!("--config=model_reasoning_effort={}", json!(effort)).into());
    }
    interface.extend(own.interface.iter().cloned());
    match &launch.session {
        Some(thread) => interface.extend(["resume".into(), thread.into()]),
        None => interface.extend(own.first_time.iter().cloned()),
    }

    let mut config = profile(&launch.program, own.profile.as_deref())?;
    config.retain(|key, _| unset(key));
    let opening = Opening {
        brief: launch.brief.clone(),
        cwd: launch.program.cwd.to_string_lossy().into_owned(),
        hook,
        config,
        writable: own
            .writable
            .iter()
            .map(|dir| json!(launch.program.cwd.join(dir).to_string_lossy()))
            .collect(),
        // The search runs at the provider, where no hook sees it.
        may_search: Call::new(Action::Read, &["WebSearch"]).is_within(&launch.tools),
        permissions: own.permissions,
        mode: launch.permission_mode,
    };
    let with = |argv| Program { argv, ..launch.program.clone() };
    Ok(Plan { server: with(server), interface: with(interface), opening })
}

pub(super) fn obstacles(program: &Program) -> Vec<Obstacle> {
    let look = || {
        let own = Arguments::sort(&program.argv, None)?;
        let path = home(program).join("config.toml");
        let mut settings = if path.exists() { read_settings(&path)? } else { Map::new() };
        settings.extend(profile(program, own.profile.as_deref())?);
        let is_enabled = own.server.iter().any(|word| word == "--enable=hooks");
        if settings.get("features.hooks") == Some(&Value::Bool(false)) && !is_enabled {
            bail!(Obstacle::fatal(
                "your Codex settings turn off hooks, through which paneteam guards edits",
                format!("remove `hooks = false` from the features in {}", path.display()),
            ));
        }
        Ok(())
    };
    look().err().map(Obstacle::from).into_iter().collect()
}

fn address(flag: &str, socket: &Path) -> OsString {
    let mut word = OsString::from(format!("{flag}=unix://"));
    word.push(socket);
    word
}

/// JSON's strings and lists of strings are TOML's too.
fn team_server(launch: &Launch) -> String {
    // Codex gives an MCP server only the variables that are named, and a gate needs them all.
    let names = launch.program.env.iter().filter_map(|(name, _)| name.to_str());
    let names: Vec<_> = names.chain([paneteam_process::MARK]).collect();
    format!(
        "mcp_servers.team={{command={},args=[\"mcp\"],env_vars={},required=true,\
         startup_timeout_sec=90,tool_timeout_sec={TOOL_SECONDS},\
         default_tools_approval_mode=\"approve\",omit_tools_from=[\"deferred\",\"code_mode\"]}}",
        json!(launch.paneteam.to_string_lossy()),
        json!(names),
    )
}

/// The settings of the person's `--profile`, by dotted key. A server takes no such flag, and the
/// interface passes on only a few of them.
fn profile(program: &Program, name: Option<&str>) -> anyhow::Result<Map<String, Value>> {
    let Some(name) = name else { return Ok(Map::new()) };
    let mut settings = read_settings(&home(program).join(format!("{name}.config.toml")))?;
    // These would take the place of our hook.
    settings.retain(|key, _| !matches!(key.as_str(), "hooks.PreToolUse" | "hooks.state"));
    Ok(settings)
}

fn home(program: &Program) -> PathBuf {
    own_directory(program, "CODEX_HOME", ".codex")
}

/// A file of Codex's settings, by dotted key.
fn read_settings(path: &Path) -> anyhow::Result<Map<String, Value>> {
    let read =
        || anyhow::Ok(toml::from_str(fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?);
    let mut settings = Map::new();
    flatten("", read().with_context(|| format!("cannot read {}", path.display()))?, &mut settings);
    Ok(settings)
}

fn flatten(prefix: &str, table: Map<String, Value>, settings: &mut Map<String, Value>) {
    for (key, value) in table {
        match value {
            Value::Object(inner) if !inner.keys().any(|key| key.contains('.')) => {
                flatten(&format!("{prefix}{key}."), inner, settings);
            }
            value => drop(settings.insert(format!("{prefix}{key}"), value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{launch, words};

    fn planned(launch: &Launch) -> Plan {
        plan(launch, Path::new("/run/h"), Path::new("/run/t"), Path::new("/run/s")).unwrap()
    }

    #[test]
    fn the_tools_get_the_environment_by_name_and_never_by_value() {
        let mut launch = launch("codex");
        launch.program.set_env("API_KEY", "hunter2");
        let server = words(&planned(&launch).server.argv);
        assert!(server.contains("\"API_KEY\"") && !server.contains("hunter2"), "{server}");
    }

    #[test]
    fn a_resumed_member_keeps_its_flags_but_not_its_first_prompt() {
        let mut launch = launch("codex -m theirs -s read-only hello");
        (launch.model, launch.session) = (Some("ours".into()), Some("id".into()));
        assert_eq!(
            words(&planned(&launch).interface.argv),
            "codex --remote=unix:///run/t --model=theirs resume id"
        );
    }

    #[test]
    fn a_profile_reaches_the_thread_without_replacing_the_teams_server() {
        let home = tempfile::tempdir().unwrap();
        let profile = "model = 'a'\nmodel_provider = 'b'\n[mcp_servers.docs]\ncommand = 'c'\n";
        fs::write(home.path().join("work.config.toml"), profile).unwrap();
        let mut launch = launch("codex -p work -m big");
        launch.program.set_env("CODEX_HOME", home.path());
        assert_eq!(
            Value::from(planned(&launch).opening.config),
            json!({"model_provider": "b", "mcp_servers.docs.command": "c"})
        );
    }
}
