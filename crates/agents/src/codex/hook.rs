//! The `PreToolUse` hook, through which each of Codex's tool calls is checked.

use std::path::Path;

use paneteam_model::shell::only_looks;
use paneteam_model::{Action, ToolLimits};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::guard::{Call, Guard};
use crate::link;

/// The settings that add the hook and trust it, and no other hook, for this launch.
pub(super) fn settings(command: &str) -> [String; 2] {
    // Codex trusts a hook by the hash of this form of it, with its keys in this order.
    let identity = format!(
        r#"{{"event_name":"pre_tool_use","hooks":[{{"async":false,"command":{},"timeout":600,"type":"command"}}]}}"#,
        json!(command)
    );
    let hash: String = Sha256::digest(identity).iter().map(|byte| format!("{byte:02x}")).collect();
    let key = "/<session-flags>/config.toml:pre_tool_use:0:0";
    [
        format!(r#"hooks.PreToolUse=[{{hooks=[{{type="command",command={}}}]}}]"#, json!(command)),
        format!(r#"hooks.state={{"{key}"={{trusted_hash="sha256:{hash}"}}}}"#),
    ]
}

/// Whether the result of `hooks/list` shows that Codex will run this command.
pub(super) fn is_active(listed: &Value, command: &str) -> bool {
    let mut hooks = listed["data"][0]["hooks"].as_array().into_iter().flatten();
    hooks.any(|hook| {
        hook["command"] == command && hook["enabled"] == true && hook["trustStatus"] == "trusted"
    })
}

pub(super) fn answer(run: link::Call, guard: &Guard) {
    // A hook that gets no answer refuses the call.
    let Ok(input) = serde_json::from_slice(&run.input) else { return };
    guard.answer_hook(describe(&input, &guard.limits), run.caller);
}

/// The call, or `None` for one that needs no check.
fn describe(input: &Value, limits: &ToolLimits) -> Option<Call> {
    let tool = input["tool_name"].as_str().unwrap_or_default();
    let command = input["tool_input"]["command"].as_str().unwrap_or_default();
    // Codex has no tool for reading but its shell.
    let reading = Call::new(Action::Read, &["Read", "Grep", "Glob"]);
    Some(match tool {
        _ if tool.starts_with("mcp__team__") => return None,
        "apply_patch" => Call::patch(command, Path::new(input["cwd"].as_str().unwrap_or_default())),
        "Bash" if only_looks(command) && reading.is_within(limits) => reading,
        "Bash" => Call::new(Action::Shell(command.to_owned()), &["Bash"]),
        "view_image" => reading,
        "update_plan" | "wait" | "sleep" | "request_user_input" => return None,
        _ => Call::new(Action::Other(tool.to_owned()), &[tool]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_that_may_only_read_keeps_the_shell_for_looking() {
        let reader = ToolLimits { allow: Some(vec!["Read".into()]), deny: Vec::new() };
        let allowed = |tool: &str, command: &str| {
            let input = json!({"tool_name": tool, "cwd": "/p", "tool_input": {"command": command}});
            describe(&input, &reader).is_none_or(|call| call.is_within(&reader))
        };
        assert!(allowed("Bash", "rg -n main src") && allowed("mcp__team__SendMessage", ""));
        assert!(!allowed("Bash", "cargo fmt") && !allowed("apply_patch", "*** Add File: a"));
        assert!(!allowed("mcp__tracker__close", ""));
    }
}
