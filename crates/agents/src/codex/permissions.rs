//! Our permission modes in terms of Codex's sandbox and approval policy, and back.

use paneteam_model::PermissionMode::{self, AcceptEdits, Auto, Bypass, DontAsk, Manual, Plan};
use serde_json::{Map, Value};

/// Parameters for opening a thread. Those left out keep the person's own settings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Permissions {
    pub sandbox: Option<String>,
    pub approval_policy: Option<String>,
    pub reviewer: Option<String>,
}

impl Permissions {
    pub(super) fn of(mode: PermissionMode) -> Self {
        let (sandbox, approval_policy, reviewer) = match mode {
            Plan | DontAsk => ("read-only", "never", "user"),
            Manual => ("read-only", "on-request", "user"),
            AcceptEdits => ("workspace-write", "on-request", "user"),
            Auto => ("workspace-write", "on-request", "auto_review"),
            Bypass => ("danger-full-access", "never", "user"),
        };
        Self {
            sandbox: Some(sandbox.into()),
            approval_policy: Some(approval_policy.into()),
            reviewer: Some(reviewer.into()),
        }
    }

    pub(super) fn apply(&self, parameters: &mut Map<String, Value>) {
        let Self { sandbox, approval_policy, reviewer } = self;
        let keys = ["sandbox", "approvalPolicy", "approvalsReviewer"];
        for (key, value) in keys.into_iter().zip([sandbox, approval_policy, reviewer]) {
            parameters.extend(value.iter().map(|value| (key.to_owned(), value.as_str().into())));
        }
        if sandbox.is_some() {
            // Codex takes a sandbox or a named profile, not both.
            parameters.remove("permissions");
        }
    }
}

/// The mode that a thread's settings amount to. Settings that we do not know count as strict.
pub(super) fn mode_of(settings: &Value, launched: Option<PermissionMode>) -> PermissionMode {
    let sandbox = settings.get("sandboxPolicy").unwrap_or(&settings["sandbox"]);
    match (sandbox["type"].as_str(), settings["approvalPolicy"].as_str()) {
        _ if settings["collaborationMode"]["mode"] == "plan" => Plan,
        (_, Some("untrusted")) => Manual,
        (Some("dangerFullAccess"), Some("never")) => Bypass,
        (Some("dangerFullAccess"), _) => Auto,
        (Some("workspaceWrite"), _) if settings["approvalsReviewer"] == "auto_review" => Auto,
        (Some("workspaceWrite"), _) => AcceptEdits,
        (_, Some("never")) if launched == Some(Plan) => Plan,
        (_, Some("never")) => DontAsk,
        _ => Manual,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_mode_reads_back_as_itself() {
        for &mode in PermissionMode::ALL {
            let mut settings = Map::new();
            Permissions::of(mode).apply(&mut settings);
            let sandbox = match settings["sandbox"].as_str().unwrap() {
                "read-only" => "readOnly",
                "workspace-write" => "workspaceWrite",
                _ => "dangerFullAccess",
            };
            settings["sandbox"] = json!({"type": sandbox});
            assert_eq!(mode_of(&settings.into(), Some(mode)), mode);
        }
    }

    #[test]
    fn an_unknown_sandbox_grants_teammates_nothing() {
        assert_eq!(mode_of(&json!({"sandbox": {"type": "novel"}}), None), Manual);
    }
}
