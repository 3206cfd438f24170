//! What Claude Code tells us: the input of a hook, and a status report.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// The fields that we use, of any hook's input. Those that an event lacks are empty.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Hook {
    pub hook_event_name: String,
    pub session_id: String,
    pub transcript_path: Option<PathBuf>,
    pub cwd: PathBuf,
    /// The same throughout a turn.
    pub prompt_id: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    pub permission_mode: Option<String>,
    pub source: Option<String>,
    pub trigger: Option<String>,
    pub prompt: String,
    pub tool_name: String,
    pub tool_input: Value,
    pub tool_calls: Vec<ToolCall>,
    pub last_assistant_message: Option<String>,
    pub background_tasks: Vec<IgnoredAny>,
    pub error: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolCall {
    pub tool_name: String,
}

/// The session's own state, from a report in the Program Status Protocol.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Status {
    Working,
    /// A dialog is open, with this text.
    Blocked(String),
    /// It finished something, or failed to.
    Done,
    /// It is doing nothing, and did not finish what it was doing.
    Idle,
}

impl Status {
    /// Reads `state=blocked:kind=permission:msg=BASE64`. A report with an id is a subagent's.
    pub fn parse(report: &str) -> Option<Self> {
        let field = |key| report.split(':').find_map(|f| f.strip_prefix(key)?.strip_prefix('='));
        let message = || {
            let bytes = STANDARD_NO_PAD.decode(field("msg")?.trim_end_matches('=')).ok()?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        match field("state").filter(|_| field("id").is_none())? {
            "working" => Some(Self::Working),
            "blocked" => {
                Some(Self::Blocked(message().unwrap_or_else(|| "a dialog is open".into())))
            }
            "done" | "error" => Some(Self::Done),
            "idle" => Some(Self::Idle),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_gives_the_state_of_the_session_and_not_of_its_subagents() {
        let asking = "state=blocked:app=claude-code:kind=permission:msg=dG91Y2ggeg==";
        assert_eq!(Status::parse(asking), Some(Status::Blocked("touch z".into())));
        assert_eq!(Status::parse("state=done:app=claude-code"), Some(Status::Done));
        assert_eq!(Status::parse("state=done:id=a1"), None);
        assert!(matches!(Status::parse("state=blocked:msg=%%"), Some(Status::Blocked(_))));
        for garbage in ["", "state", "state=", ":::", "state=clear", "states=done"] {
            assert_eq!(Status::parse(garbage), None, "{garbage}");
        }
    }
}
