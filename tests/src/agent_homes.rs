//! Sets up Claude Code, Codex and opencode in a sandbox's home as for a person who has used them
//! before, but with a dummy key and the scripted model as their only provider.

use std::path::Path;

use serde_json::{Value, json};

use crate::Sandbox;

const DUMMY_KEY: &str = "dummy-key-for-the-scripted-model";

impl Sandbox {
    /// Merges these keys into the person's own Claude Code `settings.json`.
    ///
    /// At first it asks before every edit and command except `sleep`, `echo` and `true`.
    pub fn claude_settings(&self, settings: Value) {
        self.merge_into(".claude/settings.json", settings);
    }

    /// Records that the person has accepted Claude Code's trust dialog for a directory.
    pub fn claude_trusts(&self, directory: &Path) {
        let directory = directory.to_string_lossy();
        self.merge_into(
            ".claude.json",
            json!({"projects": {directory: {"hasTrustDialogAccepted": true}}}),
        );
    }

    /// Merges these keys into the person's own `opencode.json`.
    pub fn opencode_settings(&self, settings: Value) {
        self.merge_into(".config/opencode/opencode.json", settings);
    }

    pub(crate) fn configure_agents(&self) {
        self.configure_claude();
        self.configure_codex();
        self.configure_opencode();
    }

    fn configure_claude(&self) {
        self.set_env("ANTHROPIC_BASE_URL", self.model.url());
        self.set_env("ANTHROPIC_AUTH_TOKEN", DUMMY_KEY);
        self.set_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        self.set_env("CLAUDE_CODE_MAX_RETRIES", "1");
        self.set_env("CLAUDE_CODE_TMPDIR", self.root().join("tmp"));
        // Without the last of these, a dialog that offers auto mode opens when it first rests.
        let seen = json!({"hasCompletedOnboarding": true, "theme": "dark", "hasSeenAutoDefaultNudge": true});
        self.merge_into(".claude.json", seen);
        self.claude_trusts(&self.project());
        // The stock mode, `auto`, has each command judged by a service that the model here lacks.
        self.claude_settings(json!({"permissions": {
            "defaultMode": "default",
            "allow": ["Bash(sleep:*)", "Bash(echo:*)", "Bash(true)"],
        }}));
    }

    fn configure_codex(&self) {
        self.set_env("SCRIPTED_MODEL_KEY", DUMMY_KEY);
        let config = format!(
            r#"model_provider = "scripted"
check_for_update_on_startup = false
# A test types faster than a person, and its Enter would pass for part of a paste.
disable_paste_burst = true

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects."{project}"]
trust_level = "trusted"
"#,
            url = self.model.url(),
            project = self.project().display(),
        );
        self.write(self.home().join(".codex/config.toml"), config);
    }

    fn configure_opencode(&self) {
        self.set_env("OPENCODE_DISABLE_MODELS_FETCH", "1");
        // With any plugin it would otherwise spend over a minute trying to reach a registry.
        self.set_env("npm_config_offline", "true");
        self.opencode_settings(json!({
            "autoupdate": false,
            "model": "scripted/model",
            "provider": {"scripted": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": format!("{}/v1", self.model.url()), "apiKey": DUMMY_KEY},
                "models": {"model": {}},
            }},
        }));
    }

    fn merge_into(&self, file_in_home: &str, additions: Value) {
        let path = self.home().join(file_in_home);
        let mut document =
            self.read(&path).map_or(Value::Null, |text| serde_json::from_str(&text).expect("JSON"));
        merge(&mut document, additions);
        self.write(path, document.to_string());
    }
}

fn merge(document: &mut Value, additions: Value) {
    match (document, additions) {
        (Value::Object(document), Value::Object(additions)) => {
            for (key, value) in additions {
                merge(document.entry(key).or_insert(Value::Null), value);
            }
        }
        (document, additions) => *document = additions,
    }
}
