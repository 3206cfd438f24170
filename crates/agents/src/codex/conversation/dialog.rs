//! The server's requests for a decision: how each reads in the approval queue, and its answer.

use paneteam_model::{Answer, ApprovalKind};
use serde_json::{Value, json};

use super::text;
use crate::effect::refusal;

/// What the person is asked, if this request asks them anything. `files` are those of the patch
/// that is under way.
pub(super) fn describe(request: &Value, files: &str) -> Option<(ApprovalKind, String)> {
    let asked = &request["params"];
    let what = match text(&request["method"]) {
        "item/commandExecution/requestApproval" => match asked["command"].as_str() {
            Some(command) => format!("Run {command}"),
            None => format!("Reach {}", text(&asked["networkApprovalContext"]["host"])),
        },
        "item/fileChange/requestApproval" => format!("Edit {files}"),
        "item/permissions/requestApproval" => {
            format!("Have, for this turn, {}", asked["permissions"])
        }
        "mcpServer/elicitation/request" => text(&asked["message"]).to_owned(),
        "item/tool/requestUserInput" => {
            let questions: Vec<_> = questions(asked).map(|one| text(&one["question"])).collect();
            return Some((ApprovalKind::Question, questions.join("\n")));
        }
        _ => return None,
    };
    let reason = asked["reason"].as_str().map(|reason| format!("\n{reason}")).unwrap_or_default();
    Some((ApprovalKind::Permission, what + &reason))
}

/// The result that answers a request, for this once.
pub(super) fn result(request: &Value, answer: &Answer) -> Value {
    let asked = &request["params"];
    let decision = if answer.approve { "accept" } else { "decline" };
    match text(&request["method"]) {
        "item/permissions/requestApproval" => {
            let granted = if answer.approve { asked["permissions"].clone() } else { json!({}) };
            json!({"permissions": granted, "scope": "turn"})
        }
        "mcpServer/elicitation/request" => json!({"action": decision, "content": {}}),
        "item/tool/requestUserInput" => {
            let words = match answer.approve {
                true => answer.text.clone().unwrap_or_else(|| "Yes.".to_owned()),
                false => refusal(answer),
            };
            let answers =
                questions(asked).map(|one| (text(&one["id"]), json!({"answers": [words]})));
            json!({"answers": answers.collect::<Value>()})
        }
        _ => json!({"decision": decision}),
    }
}

fn questions(asked: &Value) -> impl Iterator<Item = &Value> {
    asked["questions"].as_array().into_iter().flatten()
}
