//! What the person's own Claude Code files say that bears on a launch. None is ever written.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use paneteam_process::Program;
use serde_json::Value;

use crate::Obstacle;
use crate::agent::own_directory;

const MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

/// Claude Code's own directory, for this program.
pub(super) fn config_dir(program: &Program) -> PathBuf {
    own_directory(program, "CLAUDE_CONFIG_DIR", ".claude")
}

/// JSON as an editor may have saved it.
pub(super) fn parse_json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
}

fn read_json(path: impl AsRef<Path>) -> Option<Value> {
    parse_json(&fs::read_to_string(path).ok()?).ok()
}

/// Every document that can give the agent a hook: settings, weakest first, and plugins.
pub(super) struct Hooks(Vec<Value>);

impl Hooks {
    /// `given` is the person's `--settings`, and `plugins` their `--plugin-dir`s.
    pub fn read(program: &Program, given: &Value, mut plugins: Vec<PathBuf>) -> Self {
        let config = config_dir(program);
        let root = program.cwd.ancestors().find(|dir| dir.join(".git").exists());
        let projects = root.into_iter().chain([&*program.cwd]).map(|dir| dir.join(".claude"));
        let files = projects
            .flat_map(|dir| ["settings.json", "settings.local.json"].map(|name| dir.join(name)));
        let files = [config.join("settings.json")].into_iter().chain(files);
        let mut documents: Vec<_> = files.filter_map(read_json).collect();
        documents.push(given.clone());
        documents.extend(MANAGED.iter().filter_map(read_json));

        let installed =
            read_json(config.join("plugins/installed_plugins.json")).unwrap_or_default();
        for (name, installs) in installed["plugins"].as_object().into_iter().flatten() {
            if documents.iter().any(|settings| settings["enabledPlugins"][name] == true) {
                let installs = installs.as_array().into_iter().flatten();
                plugins.extend(installs.filter_map(|it| Some(it["installPath"].as_str()?.into())));
            }
        }
        for plugin in plugins {
            let files = ["hooks/hooks.json", ".claude-plugin/plugin.json"];
            documents.extend(files.iter().filter_map(|file| read_json(plugin.join(file))));
        }
        Self(documents)
    }

    /// Whether one of theirs runs when a turn ends.
    pub fn run_at_stop(&self) -> bool {
        let stops = |it: &Value| it["hooks"]["Stop"].as_array().is_some_and(|all| !all.is_empty());
        self.0.iter().any(stops)
    }

    /// The settings that a launch goes ahead with, but that its mail will run into.
    pub fn hindrances(&self) -> Vec<Obstacle> {
        let managed: Vec<_> = MANAGED.iter().filter_map(read_json).collect();
        let is_managed = |key: &&str| managed.iter().any(|settings| settings[key] == true);
        let no_hooks =
            ["allowManagedHooksOnly", "disableAllHooks"].into_iter().find(is_managed).map(|key| {
                Obstacle::fatal(
                    format!(
                        "Claude Code's managed settings have {key}, which stops paneteam's hooks"
                    ),
                    "ask whoever manages this machine, or use another agent",
                )
            });
        let inbound = self.0.iter().rev().find_map(|it| it["crossSessionInbound"].as_str());
        let no_posts = inbound.filter(|value| ["hold", "refuse"].contains(value)).map(|value| Obstacle {
            problem: format!("your Claude Code settings have crossSessionInbound \"{value}\", so mail takes a slower route"),
            remedy: "remove that setting".into(),
            is_fatal: false,
        });
        no_hooks.into_iter().chain(no_posts).collect()
    }

    /// Whether they have hooks, and have turned them all off.
    pub fn are_silenced(&self) -> bool {
        let has_hooks = |it: &Value| it["hooks"].as_object().is_some_and(|all| !all.is_empty());
        let switch = self.0.iter().rev().find_map(|it| it["disableAllHooks"].as_bool());
        switch == Some(true) && self.0.iter().any(has_hooks)
    }
}

/// Whether Claude Code has this conversation. It refuses to resume one that had no prompt.
pub(super) fn can_resume(program: &Program, session: &str) -> bool {
    let projects = fs::read_dir(config_dir(program).join("projects")).into_iter().flatten();
    let transcript = format!("{session}.jsonl");
    let files = projects.flatten().filter_map(|dir| File::open(dir.path().join(&transcript)).ok());
    let mut lines = files.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    lines.any(|line| parse_json(&line).is_ok_and(|entry| entry["type"] == "user"))
}
