//! Reads opencode's agent and rules as one of our permission modes, for teammates to inherit.

use paneteam_model::PermissionMode;
use serde_json::Value;

use super::Choices;

/// The loosest mode that grants nothing that this opencode would ask about.
///
/// Stock opencode asks about almost nothing. That is no reason to hand out `bypassPermissions`,
/// so it counts as `auto`.
pub(super) fn current(choices: &Choices, agents: &Value) -> PermissionMode {
    // The default agent is listed first.
    let is_chosen =
        |agent: &&Value| choices.agent.as_ref().is_none_or(|name| agent["name"] == **name);
    let agent = agents.as_array().into_iter().flatten().find(is_chosen).unwrap_or(&Value::Null);
    let allows = |tool: &str| {
        let rules = agent["permission"].as_array().into_iter().flatten();
        let mut rules = rules.filter(|rule| rule["pattern"] == "*");
        let rule = rules.rfind(|rule| rule["permission"] == tool || rule["permission"] == "*");
        rule.is_some_and(|rule| rule["action"] == "allow")
    };
    match choices.mode {
        _ if agent["name"] == "plan" => PermissionMode::Plan,
        Some(PermissionMode::Plan) => PermissionMode::Manual,
        Some(mode) => mode,
        None if !allows("edit") => PermissionMode::Manual,
        None if !allows("bash") => PermissionMode::AcceptEdits,
        None => PermissionMode::Auto,
    }
}
