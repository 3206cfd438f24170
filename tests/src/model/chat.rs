//! The chat completions API, as opencode uses it.

use serde_json::{Value, json};

use super::reply::Part;
use super::request::Request;
use super::wire::{Conversation, Entry, Wire, flatten, fresh_id, items, output_tokens};

pub(super) const WIRE: Wire = Wire { read, write };

fn read(body: &Value) -> Conversation {
    let entry = |message: &Value| {
        let text = flatten(&message["content"]);
        match message["role"].as_str() {
            Some("system") => Entry::Instructions(text),
            Some("assistant") => Entry::Model,
            Some("tool") => Entry::ToolResult(text),
            _ => Entry::Said(text),
        }
    };
    Conversation {
        entries: items(&body["messages"]).iter().map(entry).collect(),
        tools: items(&body["tools"])
            .iter()
            .map(|tool| flatten(&tool["function"]["name"]))
            .collect(),
    }
}

fn write(request: &Request, parts: &[Part]) -> String {
    let (mut deltas, mut calls) = (Vec::new(), 0);
    for part in parts {
        let (name, arguments) = match part {
            Part::Text(text) => {
                deltas.push(json!({"role": "assistant", "content": text}));
                continue;
            }
            Part::TeamTool(name, arguments) => (format!("team_{name}"), arguments.clone()),
            Part::Bash(command) => {
                ("bash".into(), json!({"command": command, "description": "Run"}))
            }
            Part::WriteFile(path, text) => {
                ("write".into(), json!({"filePath": path, "content": text}))
            }
            Part::Tool(name, arguments) => (name.clone(), arguments.clone()),
            Part::HttpError(_) => continue,
        };
        deltas.push(json!({"role": "assistant", "tool_calls": [{
            "index": calls, "id": fresh_id("call"), "type": "function",
            "function": {"name": name, "arguments": arguments.to_string()},
        }]}));
        calls += 1;
    }
    let id = fresh_id("chatcmpl");
    let chunk = |delta: &Value, finish: Option<&str>, usage: Value| {
        let data = json!({
            "id": id, "object": "chat.completion.chunk", "model": request.body["model"],
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}], "usage": usage,
        });
        format!("data: {data}\n\n")
    };
    let usage =
        json!({"prompt_tokens": request.input_tokens, "completion_tokens": output_tokens(&deltas)});
    let content: String = deltas.iter().map(|delta| chunk(delta, None, Value::Null)).collect();
    let end = chunk(&json!({}), Some(if calls > 0 { "tool_calls" } else { "stop" }), usage);
    format!("{content}{end}data: [DONE]\n\n")
}
