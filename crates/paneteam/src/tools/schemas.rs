//! What models are told about the tools. It is sent with every request, so it is short.

use paneteam_model::Result;
use paneteam_ops::Ops;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

fn object(properties: Value, required: &[&str]) -> Value {
    match required {
        [] => json!({ "type": "object", "properties": properties }),
        _ => json!({ "type": "object", "properties": properties, "required": required }),
    }
}

fn tool(
    name: &'static str,
    description: &'static str,
    properties: Value,
    required: &[&str],
) -> Tool {
    Tool::new(name, description, rmcp::model::object(object(properties, required)))
}

fn looks(tool: Tool) -> Tool {
    tool.with_annotations(ToolAnnotations::new().read_only(true))
}

/// The tools that `ops`'s caller can need.
pub fn offered(ops: &Ops) -> Result<Vec<Tool>> {
    let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
    let texts = json!({ "type": "array", "items": text });
    let task = json!({
        "subject": text, "description": text, "key": text, "blockedBy": texts,
        "owner": text, "role": text, "files": texts, "verify": text,
    });
    let mut tools = vec![
        tool(
            "SendMessage",
            "Send mail to a member, or to * for all. expectReply: you are woken with the answer. \
             wake false: it starts no turn.",
            json!({ "to": text, "message": text, "summary": text, "expectReply": flag, "wake": flag, "replyTo": text }),
            &["to", "message"],
        ),
        tool(
            "TaskCreate",
            "Create a graph of tasks. blockedBy takes ids, or keys from this call. files: globs it will change. \
             verify: a command that must pass. Tasks are handed out when your turn ends, or now with start.",
            json!({ "tasks": { "type": "array", "items": object(task, &["subject"]) }, "start": flag }),
            &["tasks"],
        ),
        tool(
            "TaskUpdate",
            "Claim (in_progress), finish (completed or failed, with a result), release or retry (pending), or edit \
             a task. Finishing returns your next task. releaseFiles lets others edit files you are done with.",
            json!({
                "taskId": text,
                "status": { "type": "string", "enum": ["pending", "in_progress", "completed", "failed", "deleted"] },
                "result": text, "owner": text, "subject": text, "description": text,
                "addBlockedBy": texts, "addBlocks": texts, "releaseFiles": texts,
            }),
            &["taskId"],
        ),
        looks(tool(
            "TaskList",
            "List tasks.",
            json!({ "status": text, "owner": text, "after": text }),
            &[],
        )),
        looks(tool("TaskGet", "Show a task in full.", json!({ "taskId": text }), &["taskId"])),
        looks(tool("ListAgents", "List the members and their states.", json!({}), &[])),
    ];
    if !ops.actor.directs() {
        let answer = json!({ "approve": flag, "reason": text });
        tools.push(tool("AnswerShutdown", "Answer a request to shut down.", answer, &["approve"]));
        if ops.apply(|team, name| team.member(name))?.plans {
            tools.push(tool(
                "SubmitPlan",
                "Submit your plan for approval.",
                json!({ "plan": text }),
                &["plan"],
            ));
        }
        return Ok(tools);
    }
    let teammate = json!({
        "name": text, "prompt": text, "instructions": text, "role": text, "agent": text, "model": text,
        "effort": text, "cwd": text, "worktree": flag, "plan": flag, "autoClaim": flag,
    });
    tools.extend([
        tool(
            "SpawnTeammates",
            "Start teammates. prompt: work to start now. instructions: standing guidance that starts no turn. \
             agent: claude, codex or opencode (default: yours). worktree: its own git branch, merged as tasks \
             complete. plan: read-only until you approve its plan. autoClaim false: it takes only tasks it owns.",
            json!({ "teammates": { "type": "array", "items": object(teammate, &["name"]) } }),
            &["teammates"],
        ),
        tool(
            "StopTeammates",
            "Stop teammates (default: all). A busy one is asked and may decline, unless force.",
            json!({ "names": texts, "force": flag }),
            &[],
        ),
        tool(
            "ReviewPlan",
            "Approve a teammate's plan, or reject it with feedback.",
            json!({ "planId": text, "approve": flag, "feedback": text }),
            &["planId", "approve"],
        ),
    ]);
    Ok(tools)
}
