//! What is added to each thread as the interface opens it.

use paneteam_model::PermissionMode;
use serde_json::{Map, Value, json};

use crate::codex::permissions::Permissions;

#[derive(Debug, Default)]
pub(in crate::codex) struct Opening {
    pub brief: String,
    pub cwd: String,
    /// The command of our hook.
    pub hook: String,
    /// Settings that yield to those the interface sends.
    pub config: Map<String, Value>,
    pub writable: Vec<Value>,
    pub may_search: bool,
    pub permissions: Permissions,
    pub mode: Option<PermissionMode>,
}

impl Opening {
    /// Amends the parameters of `thread/start`, `thread/resume` or `thread/fork`. `own` is the
    /// person's configuration: a parameter replaces a setting, so it must repeat it.
    pub(super) fn amend(&self, parameters: &mut Map<String, Value>, own: &Value) {
        let mut config = self.config.clone();
        if let Some(Value::Object(sent)) = parameters.remove("config") {
            config.extend(sent);
        }
        let theirs = [
            parameters.get("developerInstructions"),
            config.get("developer_instructions"),
            own.get("developer_instructions"),
        ];
        let theirs = theirs.into_iter().flatten().find_map(Value::as_str).unwrap_or_default();
        let instructions = format!("{theirs}\n\n{}", self.brief).trim_start().into();
        parameters.insert("developerInstructions".into(), instructions);
        if !self.writable.is_empty() {
            let roots = own["sandbox_workspace_write"]["writable_roots"].as_array();
            let roots: Vec<_> = roots.into_iter().flatten().chain(&self.writable).collect();
            config.insert("sandbox_workspace_write.writable_roots".into(), json!(roots));
        }
        if !self.may_search {
            config.insert("web_search".into(), "disabled".into());
        }
        parameters.insert("config".into(), config.into());
        // The interface's own tools start and steer other threads, outside the team and its rules.
        parameters.remove("dynamicTools");
        self.permissions.apply(parameters);
    }
}
