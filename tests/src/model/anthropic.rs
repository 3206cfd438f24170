//! The Anthropic Messages API, as Claude Code uses it.

use serde_json::{Value, json};

use super::reply::Part;
use super::request::Request;
use super::wire::{
    Conversation, Entry, Wire, flatten, fresh_id, items, named_events, output_tokens,
};

pub(super) const WIRE: Wire = Wire { read, write };

fn read(body: &Value) -> Conversation {
    let mut entries = vec![Entry::Instructions(flatten(&body["system"]))];
    for message in items(&body["messages"]) {
        match &message["content"] {
            _ if message["role"] == "assistant" => entries.push(Entry::Model),
            Value::Array(blocks) => entries.extend(blocks.iter().map(entry)),
            text => entries.push(entry(text)),
        }
    }
    let tools = items(&body["tools"]).iter().map(|tool| flatten(&tool["name"])).collect();
    Conversation { entries, tools }
}

fn entry(block: &Value) -> Entry {
    if block["type"] == "tool_result" {
        Entry::ToolResult(flatten(&block["content"]))
    } else {
        Entry::Said(flatten(block))
    }
}

fn write(request: &Request, parts: &[Part]) -> String {
    let (openings, deltas): (Vec<_>, Vec<_>) = parts.iter().filter_map(block).unzip();
    let calls_tool = openings.iter().any(|block| block["type"] == "tool_use");
    let usage =
        json!({"input_tokens": request.input_tokens, "output_tokens": output_tokens(&deltas)});
    let mut events = vec![json!({"type": "message_start", "message": {
        "id": fresh_id("msg"), "type": "message", "role": "assistant", "model": request.body["model"],
        "content": [], "stop_reason": null, "usage": usage,
    }})];
    for (index, (opening, delta)) in openings.iter().zip(&deltas).enumerate() {
        events
            .push(json!({"type": "content_block_start", "index": index, "content_block": opening}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let stop = json!({"stop_reason": if calls_tool { "tool_use" } else { "end_turn" }});
    events.push(json!({"type": "message_delta", "delta": stop, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    named_events(&events)
}

/// A content block's empty opening, and the delta that fills it.
fn block(part: &Part) -> Option<(Value, Value)> {
    let (name, input) = match part {
        Part::Text(text) => {
            let delta = json!({"type": "text_delta", "text": text});
            return Some((json!({"type": "text", "text": ""}), delta));
        }
        Part::TeamTool(name, input) => (format!("mcp__team__{name}"), input.clone()),
        Part::Bash(command) => ("Bash".into(), json!({"command": command})),
        Part::WriteFile(path, text) => {
            ("Write".into(), json!({"file_path": path, "content": text}))
        }
        Part::Tool(name, input) => (name.clone(), input.clone()),
        Part::HttpError(_) => return None,
    };
    Some((
        json!({"type": "tool_use", "id": fresh_id("toolu"), "name": name, "input": {}}),
        json!({"type": "input_json_delta", "partial_json": input.to_string()}),
    ))
}
