//! Claude Code's tools: which are ours, which a member keeps, and what a call would do.

use std::path::Path;

use paneteam_model::{Action, ToolLimits};
use serde_json::Value;

use crate::guard::Call;

/// Matches every tool but ours. A spawn is matched too, since a teammate's permission mode follows
/// the lead's, which only a hook can tell us.
pub(super) const GUARDED: &str = "^(?!mcp__team__(?!SpawnTeammates))";
/// Claude Code's own team and board, which would be a second of each.
const RIVALS: &str =
    "ListAgents,SendMessage,TaskCreate,TaskGet,TaskList,TaskUpdate,TeamCreate,TeamDelete";
/// Tools that change nothing by themselves. A subagent's calls come to the guard one by one.
const LOOKING: [&str; 13] = [
    "Agent",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "LSP",
    "Read",
    "Skill",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
];

pub(super) fn is_ours(tool: &str) -> bool {
    tool.starts_with("mcp__team__")
}

/// The values for `--disallowedTools`. A rule that could match our tools is left to the guard.
pub(super) fn removed(limits: &ToolLimits) -> impl Iterator<Item = &str> {
    let spares_ours = |rule: &&str| {
        let start = rule.split('*').next().unwrap_or_default();
        !"mcp__team__".starts_with(start) && !is_ours(rule) && !rule.starts_with('-')
    };
    std::iter::once(RIVALS).chain(limits.deny.iter().map(String::as_str).filter(spares_ours))
}

/// The value for `--tools`, which limits only built-in tools, and those only as a whole.
pub(super) fn built_ins(limits: &ToolLimits) -> Option<String> {
    let names = limits.allow.as_ref()?.iter().filter_map(|rule| rule.split('(').next());
    let is_built_in = |name: &&str| *name != "default" && name.chars().all(char::is_alphanumeric);
    let names: Vec<_> = names.collect();
    (!names.contains(&"*"))
        .then(|| names.into_iter().filter(is_built_in).collect::<Vec<_>>().join(","))
}

/// The limits that are the guard's to keep. Claude Code applies denials of part of a tool itself.
pub(super) fn left_to_guard(limits: &ToolLimits) -> ToolLimits {
    let deny = limits.deny.iter().filter(|rule| !rule.contains('(')).cloned().collect();
    ToolLimits { allow: limits.allow.clone(), deny }
}

/// What a call would do. `plans` is where plan mode keeps its files, which are nobody's work.
pub(super) fn classify(tool: &str, input: &Value, cwd: &Path, plans: &Path) -> Call {
    let field = |names: &[&str]| names.iter().find_map(|name| input[name].as_str());
    let action = match tool {
        "Edit" | "MultiEdit" | "NotebookEdit" | "Write" => {
            let path = cwd.join(field(&["file_path", "notebook_path"]).unwrap_or_default());
            if path.parent() == Some(plans) { Action::Read } else { Action::Edit(vec![path]) }
        }
        "Bash" | "Monitor" | "PowerShell" => {
            Action::Shell(field(&["command"]).unwrap_or_default().to_owned())
        }
        _ if LOOKING.contains(&tool) => Action::Read,
        _ => Action::Other(tool.to_owned()),
    };
    // Older role files know the subagent tool by its former name.
    if tool == "Agent" { Call::new(action, &[tool, "Task"]) } else { Call::new(action, &[tool]) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn limits(allow: Option<&str>, deny: &str) -> ToolLimits {
        let rules = |list: &str| list.split_terminator(',').map(str::to_owned).collect();
        ToolLimits { allow: allow.map(rules), deny: rules(deny) }
    }

    #[test]
    fn no_limit_of_a_role_removes_our_tools() {
        let limits = limits(None, "*,mcp__*,mcp__team,mcp__team__TaskUpdate,mcp__docs,Bash(rm *)");
        assert_eq!(removed(&limits).skip(1).collect::<Vec<_>>(), ["mcp__docs", "Bash(rm *)"]);
    }

    #[test]
    fn a_role_keeps_only_the_built_in_tools_it_names() {
        let kept = |allow| built_ins(&limits(allow, ""));
        assert_eq!(kept(Some("Read,Bash(git:*),mcp__docs,default")).unwrap(), "Read,Bash");
        assert_eq!(kept(Some("")).unwrap(), "");
        assert_eq!((kept(None), kept(Some("*"))), (None, None));
    }

    #[test]
    fn calls_are_judged_by_what_they_would_change() {
        let action = |tool, input| classify(tool, &input, "/p".as_ref(), "/plans".as_ref()).action;
        let edit = |path: &str| Action::Edit(vec![path.into()]);
        assert_eq!(action("Write", json!({"file_path": "a.rs"})), edit("/p/a.rs"));
        assert_eq!(action("NotebookEdit", json!({"notebook_path": "/n"})), edit("/n"));
        assert_eq!(action("Write", json!({"file_path": "/plans/a.md"})), Action::Read);
        assert_eq!(action("Write", json!({"file_path": "/plans/../a"})), edit("/plans/../a"));
        assert_eq!(action("Monitor", json!({"command": "ls"})), Action::Shell("ls".into()));
        assert_eq!(action("mcp__db__drop", json!({})), Action::Other("mcp__db__drop".into()));
    }
}
