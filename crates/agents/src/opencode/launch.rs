//! Turns a launch into opencode's command line, its plugin's files and the plugin's settings.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, bail};
use paneteam_model::PermissionMode;
use paneteam_process::Program;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::conversation::Choices;
use super::tools::TEAM_TOOLS;
use crate::{Launch, Obstacle};

const PLUGIN: [(&str, &str); 4] = [
    ("link.ts", include_str!("plugin/link.ts")),
    ("permissions.ts", include_str!("plugin/permissions.ts")),
    ("server.ts", include_str!("plugin/server.ts")),
    ("tui.ts", include_str!("plugin/tui.ts")),
];
/// A tool call may wait on a gate or on teammates. This is a day.
const TOOL_MILLISECONDS: u64 = 86_400_000;

pub(super) struct Plan {
    pub program: Program,
    /// What the plugin adds to opencode's configuration.
    pub setup: Value,
    pub choices: Choices,
}

pub(super) fn prepare(launch: &Launch, socket: &Path) -> anyhow::Result<Plan> {
    for (name, source) in PLUGIN {
        launch.write(name, source)?;
    }
    let brief = launch.write("brief.md", &launch.brief)?;

    let mut program = launch.program.clone();
    let choices = choose(launch, &mut program.argv)?;
    let [config, tui] = configurations(&program, &launch.dir)?;
    program.set_env("OPENCODE_CONFIG_CONTENT", config);
    program.set_env("OPENCODE_TUI_CONFIG", launch.write("tui.json", &tui)?);
    program.set_env("PANETEAM_PLUGIN_SOCKET", socket);

    let mut granted: Value = TEAM_TOOLS.iter().map(|&tool| (tool, "allow")).collect();
    // The `*` keeps this rule from replacing the person's own rule of that name.
    granted["external_directory*"] = json!({launch.readable.join("*").to_string_lossy(): "allow"});
    let command = [launch.paneteam.to_string_lossy(), "mcp".into()];
    let setup = json!({
        "team": {"type": "local", "command": command, "timeout": TOOL_MILLISECONDS},
        "brief": brief.to_string_lossy(),
        "granted": granted,
        "gated": gated(choices.mode),
    });
    Ok(Plan { program, setup, choices })
}

pub(super) fn obstacles(program: &Program) -> Vec<Obstacle> {
    configurations(program, Path::new("/")).err().map(Obstacle::from).into_iter().collect()
}

/// The person's settings for the server and for the interface, each with its half of the plugin.
fn configurations(program: &Program, plugin: &Path) -> anyhow::Result<[String; 2]> {
    let pure = program.var("OPENCODE_PURE").is_some_and(|on| on == "1" || on == "true");
    if pure || program.argv.iter().any(|word| word == "--pure" || word == "--mini") {
        bail!(Obstacle::fatal(
            "opencode joins a team through a plugin",
            "drop --pure, --mini and OPENCODE_PURE"
        ));
    }
    let own = program.var("OPENCODE_CONFIG_CONTENT").map(|text| text.to_string_lossy());
    let config = with_plugin(own.as_deref(), &plugin.join("server.ts"))
        .context("OPENCODE_CONFIG_CONTENT must be a JSON object, without comments")?;
    let own = program.var("OPENCODE_TUI_CONFIG").and_then(|path| fs::read(path).ok());
    let own = own.as_deref().map(String::from_utf8_lossy);
    let tui = with_plugin(own.as_deref(), &plugin.join("tui.ts"))
        .context("the file in OPENCODE_TUI_CONFIG must be a JSON object, without comments")?;
    Ok([config, tui])
}

/// The tools that must ask first. With any of them, so must the person's MCP servers.
fn gated(mode: Option<PermissionMode>) -> &'static [&'static str] {
    use PermissionMode::{AcceptEdits, Auto, Bypass, DontAsk, Manual, Plan};
    match mode {
        Some(Plan | DontAsk | Manual) => &["bash", "web", "edit"],
        // opencode has no reviewer to stand in for the person, so `auto` asks.
        Some(AcceptEdits | Auto) => &["bash", "web"],
        Some(Bypass) | None => &[],
    }
}

/// Settles the command line. The person's own flags outrank the launch's settings.
fn choose(launch: &Launch, argv: &mut Vec<OsString>) -> anyhow::Result<Choices> {
    let mut resume = launch.session.clone();
    if resume.is_some() {
        take(argv, &["--prompt"]);
        take(argv, &["-s", "--session"]);
        argv.retain(|word| !["-c", "--continue", "--fork"].iter().any(|flag| word == flag));
    } else if !argv.iter().any(|word| word == "--fork") {
        resume = take(argv, &["-s", "--session"]);
    }
    let bypass = argv.iter().any(|word| word == "--auto");
    let mode = if bypass { Some(PermissionMode::Bypass) } else { launch.permission_mode };
    if mode == Some(PermissionMode::Bypass) && !bypass {
        argv.push("--auto".into());
    }
    let planner = (mode == Some(PermissionMode::Plan)).then(|| "plan".to_owned());
    let agent = take(argv, &["--agent"]).or(planner);
    let model = take(argv, &["-m", "--model"]).or(launch.model.clone());
    for (flag, value) in [("--agent", &agent), ("--model", &model)] {
        argv.extend(value.iter().map(|value| format!("{flag}={value}").into()));
    }
    let model = model.map(|model| match model.split_once('/') {
        Some((provider, id)) => Ok(json!({"providerID": provider, "modelID": id})),
        None => bail!(
            "opencode names a model as provider/model, not {model:?}; `opencode models` lists them"
        ),
    });
    Ok(Choices {
        title: format!("{} in {}", launch.member, launch.team),
        resume,
        agent,
        model: model.transpose()?,
        variant: launch.effort.clone(),
        mode,
    })
}

/// Removes a flag, as `FLAG VALUE` or `FLAG=VALUE`, and returns its value.
fn take(argv: &mut Vec<OsString>, names: &[&str]) -> Option<String> {
    let is_flag = |word: &OsString| {
        word.to_string_lossy().split('=').next().is_some_and(|name| names.contains(&name))
    };
    let at = argv.iter().position(is_flag)?;
    match argv.remove(at).to_string_lossy().split_once('=') {
        Some((_, value)) => Some(value.to_owned()),
        None => (at < argv.len()).then(|| argv.remove(at).to_string_lossy().into_owned()),
    }
}

/// The person's configuration with one more plugin. Its values are kept as written, since the
/// order of permission rules matters.
fn with_plugin(own: Option<&str>, plugin: &Path) -> serde_json::Result<String> {
    let own = own.map(|text| text.trim_start_matches('\u{feff}').trim());
    let mut config: BTreeMap<String, Box<RawValue>> =
        serde_json::from_str(own.filter(|text| !text.is_empty()).unwrap_or("{}"))?;
    let mut plugins: Vec<Box<RawValue>> =
        serde_json::from_str(config.get("plugin").map_or("[]", |list| list.get()))?;
    plugins.push(to_raw_value(plugin)?);
    config.insert("plugin".to_owned(), to_raw_value(&plugins)?);
    serde_json::to_string(&config)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{launch, words};

    fn chosen(launch: &Launch) -> anyhow::Result<(String, Choices)> {
        let mut argv = launch.program.argv.clone();
        let choices = choose(launch, &mut argv)?;
        Ok((words(&argv), choices))
    }

    #[test]
    fn the_persons_configuration_keeps_its_plugins_and_the_order_of_its_rules() {
        let own = r#"{"plugin":["mine"],"permission":{"z":"deny","a":"allow"}}"#;
        assert_eq!(
            with_plugin(Some(own), Path::new("/ours.ts")).unwrap(),
            r#"{"permission":{"z":"deny","a":"allow"},"plugin":["mine","/ours.ts"]}"#
        );
    }

    #[test]
    fn a_resumed_member_does_not_repeat_its_first_prompt() {
        let mut launch = launch("opencode --prompt hello -c --log-level INFO");
        launch.session = Some("ses_1".into());
        let (argv, choices) = chosen(&launch).unwrap();
        assert_eq!(argv, "opencode --log-level INFO");
        assert_eq!(choices.resume.as_deref(), Some("ses_1"));
    }

    #[test]
    fn the_persons_model_outranks_ours_and_plan_mode_picks_the_plan_agent() {
        let mut launch = launch("opencode -m theirs/a/b");
        launch.model = Some("ours/c".into());
        launch.permission_mode = Some(PermissionMode::Plan);
        let (argv, choices) = chosen(&launch).unwrap();
        assert_eq!(argv, "opencode --agent=plan --model=theirs/a/b");
        assert_eq!(choices.model, Some(json!({"providerID": "theirs", "modelID": "a/b"})));
    }

    #[test]
    fn what_cannot_work_is_refused_with_the_remedy() {
        let error = |line| chosen(&launch(line)).unwrap_err().to_string();
        assert!(obstacles(&launch("opencode --pure").program)[0].remedy.contains("drop --pure"));
        assert!(error("opencode -m sonnet").contains("provider/model"));
    }
}
