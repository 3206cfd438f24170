//! The lines that pass between the adapter and its plugin.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum FromPlugin {
    /// The server's half asks how to configure opencode.
    Server {
        id: u64,
    },
    /// The interface is drawn and takes calls.
    Tui,
    Event {
        r#type: String,
        properties: Value,
    },
    Guard {
        id: u64,
        tool: String,
        #[serde(default)]
        args: Value,
        directory: PathBuf,
    },
    Result {
        purpose: Purpose,
        #[serde(default)]
        data: Value,
        error: Option<String>,
    },
}

/// A call for the interface's half to make.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct Call {
    pub purpose: Purpose,
    pub method: &'static str,
    pub parameters: Value,
}

/// Why a call was made. It comes back with the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Purpose {
    Resume,
    ListAgents,
    CheckTools,
    /// Find the conversation that mail goes to.
    Place,
    Deliver,
    /// Its effect comes as events.
    Other,
}
