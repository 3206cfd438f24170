//! Checks a tool call: first against the role's tool limits, which name
//! Claude Code's tools, then with the host.

use std::path::{Path, PathBuf};

use paneteam_model::{Action, ToolLimits};
use serde_json::json;
use tokio::sync::oneshot;

use crate::link::{Caller, HookOutput};
use crate::{Report, Reports};

/// A tool call in terms that no agent owns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Call {
    pub action: Action,
    /// Claude Code's names for the tool. A role must allow one of them and deny none.
    pub names: Vec<String>,
}

impl Call {
    pub(crate) fn new(action: Action, names: &[&str]) -> Self {
        Self { action, names: names.iter().map(|&name| name.to_owned()).collect() }
    }

    /// An `apply_patch` call, which can both change and create files.
    pub(crate) fn patch(text: &str, cwd: &Path) -> Self {
        Self::new(Action::Edit(patched_files(text, cwd)), &["Edit", "Write"])
    }

    /// Whether a role with these limits may make it.
    pub(crate) fn is_within(&self, limits: &ToolLimits) -> bool {
        // A rule for part of a tool cannot be applied as Claude Code would, so it denies the whole
        // tool, and allows nothing but the commands it spells out.
        let denies = |rule: &String| self.is_named(rule.split('(').next().unwrap_or(rule));
        let allows = |rule: &String| self.is_named(rule) || self.is_command_of(rule);
        !limits.deny.iter().any(denies)
            && limits.allow.as_ref().is_none_or(|allow| allow.iter().any(allows))
    }

    fn is_named(&self, rule: &str) -> bool {
        let server = format!("{}__", rule.trim_end_matches("__*"));
        let covers = |name: &String| name.starts_with("mcp__") && name.starts_with(&server);
        self.names.iter().any(|name| rule == "*" || name.eq_ignore_ascii_case(rule) || covers(name))
    }

    /// Whether it is one plain command that a rule such as `Bash(git log:*)` spells out.
    fn is_command_of(&self, rule: &str) -> bool {
        let Action::Shell(command) = &self.action else { return false };
        let Some(scope) = rule.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')')) else {
            return false;
        };
        let start = scope.strip_suffix(":*").or(scope.strip_suffix(" *"));
        let is_plain = !command.contains([';', '&', '|', '<', '>', '`', '$', '(', '\n']);
        let begins = |start| format!("{command} ").starts_with(&format!("{start} "));
        command == scope || (is_plain && start.is_some_and(begins))
    }
}

/// Holds a member's tool calls to its role and to the team's rules.
pub(crate) struct Guard {
    pub limits: ToolLimits,
    pub reports: Reports,
}

impl Guard {
    /// Gives `verdict` the reason to refuse the call, if there is one. The host is asked at once,
    /// so that the question keeps its place among the reports. `None` is a call that needs no check.
    pub(crate) fn check(
        &self,
        call: Option<Call>,
        verdict: impl FnOnce(Option<String>) + Send + 'static,
    ) {
        let Some(call) = call else { return verdict(None) };
        if !call.is_within(&self.limits) {
            let tool = call.names.first().map_or("this tool", String::as_str);
            return verdict(Some(format!(
                "Your role does not allow {tool}. Do without it, or ask the lead."
            )));
        }
        let (answer, awaited) = oneshot::channel();
        let _ = self.reports.send(Report::Guard(call.action, answer));
        tokio::spawn(async move {
            verdict(
                awaited
                    .await
                    .map_or_else(|_| Some("The team is stopping.".to_owned()), Result::err),
            );
        });
    }

    /// Answers a `PreToolUse` hook, which Claude Code and Codex read alike. Saying nothing leaves
    /// the call to the agent's own permission rules.
    pub(crate) fn answer_hook(&self, call: Option<Call>, caller: Caller) {
        let denial = |reason| {
            HookOutput::json(json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}))
        };
        self.check(call, move |refusal| drop(caller.send(refusal.map(denial).unwrap_or_default())));
    }
}

fn patched_files(patch: &str, cwd: &Path) -> Vec<PathBuf> {
    const HEADERS: [&str; 4] =
        ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    let path = |line: &str| {
        let path = HEADERS.iter().find_map(|header| line.trim().strip_prefix(header))?;
        Some(cwd.join(path.trim()))
    };
    patch.lines().filter_map(path).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(allow: Option<&[&str]>, deny: &[&str]) -> ToolLimits {
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        ToolLimits { allow: allow.map(owned), deny: owned(deny) }
    }

    fn shell(command: &str) -> Call {
        Call::new(Action::Shell(command.into()), &["Bash"])
    }

    #[test]
    fn a_patch_names_every_file_it_touches() {
        let patch = "*** Begin Patch\r\n*** Add File: new.rs\r\n+*** Add File: text\n\
                     *** Update File: /abs/old.rs\n*** Move to: moved.rs\n*** Delete File: a b\n";
        let files = ["/p/new.rs", "/abs/old.rs", "/p/moved.rs", "/p/a b"].map(PathBuf::from);
        assert_eq!(Call::patch(patch, Path::new("/p")).action, Action::Edit(files.into()));
    }

    #[test]
    fn a_role_must_allow_one_name_of_a_tool_and_deny_none() {
        let patch = Call::patch("", Path::new("/"));
        assert!(patch.is_within(&limits(None, &[])));
        assert!(patch.is_within(&limits(Some(&["Write"]), &[])));
        assert!(!patch.is_within(&limits(Some(&[]), &[])));
        assert!(!patch.is_within(&limits(Some(&["Read", "Edit(docs/**)"]), &[])));
        assert!(!patch.is_within(&limits(None, &["Write"])));
        assert!(!shell("ls").is_within(&limits(None, &["Bash(git push:*)"])));
    }

    #[test]
    fn a_scoped_shell_rule_allows_only_its_own_plain_commands() {
        let git = limits(Some(&["Bash(git log:*)"]), &[]);
        assert!(shell("git log").is_within(&git) && shell("git log -3").is_within(&git));
        for other in ["git logs", "git log; rm x", "git log $(rm x)", "git log >x", "rm x"] {
            assert!(!shell(other).is_within(&git), "{other}");
        }
    }

    #[test]
    fn a_rule_for_an_mcp_server_covers_its_tools() {
        let call = Call::new(Action::Read, &["mcp__docs__search"]);
        assert!(call.is_within(&limits(Some(&["mcp__docs"]), &[])));
        assert!(!call.is_within(&limits(None, &["mcp__docs__*"])));
        assert!(!call.is_within(&limits(Some(&["mcp__doc"]), &[])));
    }
}
