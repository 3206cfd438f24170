//! What opencode's tools do, and what Claude Code calls them.

use std::path::Path;

use paneteam_model::Action;
use serde_json::Value;

use crate::guard::Call;

/// The team's tools as opencode names them. A pattern would also pre-approve the tools of any
/// server of the person's whose name starts with `team_`.
pub(super) const TEAM_TOOLS: [&str; 11] = [
    "team_SendMessage",
    "team_TaskCreate",
    "team_TaskUpdate",
    "team_TaskList",
    "team_TaskGet",
    "team_ListAgents",
    "team_SpawnTeammates",
    "team_StopTeammates",
    "team_SubmitPlan",
    "team_ReviewPlan",
    "team_AnswerShutdown",
];

/// The call, or `None` for one that needs no check.
pub(super) fn describe(tool: &str, args: &Value, directory: &Path) -> Option<Call> {
    let text = |key: &str| args[key].as_str().unwrap_or_default();
    let file = || Action::Edit(vec![directory.join(text("filePath"))]);
    Some(match tool {
        _ if tool == "invalid" || TEAM_TOOLS.contains(&tool) => return None,
        "bash" => Call::new(Action::Shell(text("command").to_owned()), &["Bash"]),
        "write" => Call::new(file(), &["Write"]),
        "edit" | "multiedit" => Call::new(file(), &["Edit"]),
        "apply_patch" => Call::patch(text("patchText"), directory),
        "read" | "list" => Call::new(Action::Read, &["Read"]),
        "task" => Call::new(Action::Read, &["Agent", "Task"]),
        "question" => Call::new(Action::Read, &["AskUserQuestion"]),
        "glob" | "grep" | "lsp" | "skill" | "todowrite" | "webfetch" | "websearch" => {
            Call::new(Action::Read, &[tool])
        }
        _ => {
            // An MCP tool is `server_tool`, and either part may itself hold an underscore.
            let split = |(at, _)| format!("mcp__{}__{}", &tool[..at], &tool[at + 1..]);
            let names = [tool.to_owned()].into_iter().chain(tool.match_indices('_').map(split));
            Call { action: Action::Other(tool.to_owned()), names: names.collect() }
        }
    })
}

#[cfg(test)]
mod tests {
    use paneteam_model::ToolLimits;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_edit_is_checked_by_its_absolute_path() {
        let call = describe("edit", &json!({"filePath": "src/a.rs"}), Path::new("/p")).unwrap();
        assert_eq!(call.action, Action::Edit(vec!["/p/src/a.rs".into()]));
    }

    #[test]
    fn only_the_teams_own_tools_go_unchecked() {
        let call = |tool| describe(tool, &Value::Null, Path::new("/"));
        assert_eq!(call("team_SendMessage"), None);
        let limits = ToolLimits { allow: None, deny: vec!["mcp__team_diary".into()] };
        assert!(!call("team_diary_add_entry").unwrap().is_within(&limits));
    }
}
