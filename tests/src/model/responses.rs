//! The OpenAI Responses API, as Codex uses it.

use serde_json::{Value, json};

use super::reply::Part;
use super::request::Request;
use super::wire::{
    Conversation, Entry, Wire, flatten, fresh_id, items, named_events, output_tokens,
};

pub(super) const WIRE: Wire = Wire { read, write };

fn read(body: &Value) -> Conversation {
    let mut entries = vec![Entry::Instructions(flatten(&body["instructions"]))];
    let mut tools = tool_names(&body["tools"]);
    for item in items(&body["input"]) {
        match (item["type"].as_str().unwrap_or("message"), item["role"].as_str()) {
            ("additional_tools", _) => tools.extend(tool_names(&item["tools"])),
            ("function_call_output" | "custom_tool_call_output", _) => {
                entries.push(Entry::ToolResult(flatten(&item["output"])));
            }
            ("function_call" | "custom_tool_call", _) | (_, Some("assistant")) => {
                entries.push(Entry::Model);
            }
            _ => entries.push(Entry::Said(flatten(&item["content"]))),
        }
    }
    Conversation { entries, tools }
}

/// The tools' names, with those in a namespace as `namespace__name`.
fn tool_names(tools: &Value) -> Vec<String> {
    let names = |tool: &Value| {
        let name = flatten(&tool["name"]);
        match tool.get("tools") {
            Some(inner) => {
                tool_names(inner).iter().map(|inner| format!("{name}__{inner}")).collect()
            }
            None => vec![name],
        }
    };
    items(tools).iter().flat_map(names).collect()
}

fn write(request: &Request, parts: &[Part]) -> String {
    let id = fresh_id("resp");
    let output: Vec<_> = parts.iter().filter_map(item).collect();
    let (read, written) = (request.input_tokens, output_tokens(&output));
    let usage =
        json!({"input_tokens": read, "output_tokens": written, "total_tokens": read + written});
    let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
    events.extend(
        output.iter().map(|item| json!({"type": "response.output_item.done", "item": item})),
    );
    events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
    named_events(&events)
}

fn item(part: &Part) -> Option<Value> {
    Some(match part {
        Part::Text(text) => json!({
            "type": "message", "id": fresh_id("msg"), "role": "assistant",
            "content": [{"type": "output_text", "text": text}],
        }),
        Part::TeamTool(name, arguments) => function_call(Some("mcp__team"), name, arguments),
        Part::Bash(command) => nested_call("exec_command", &json!({"cmd": command})),
        Part::WriteFile(path, text) => {
            let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch");
            nested_call("apply_patch", &json!(patch))
        }
        Part::Tool(name, Value::String(input)) => freeform_call(name, input),
        Part::Tool(name, arguments) => function_call(None, name, arguments),
        Part::HttpError(_) => return None,
    })
}

fn function_call(namespace: Option<&str>, name: &str, arguments: &Value) -> Value {
    json!({
        "type": "function_call", "call_id": fresh_id("call"),
        "namespace": namespace, "name": name, "arguments": arguments.to_string(),
    })
}

fn freeform_call(name: &str, input: &str) -> Value {
    json!({"type": "custom_tool_call", "call_id": fresh_id("call"), "name": name, "input": input})
}

/// Codex's own tools are reached only from the JavaScript that its `exec` tool runs.
fn nested_call(name: &str, argument: &Value) -> Value {
    freeform_call("exec", &format!("text(await tools.{name}({argument}))"))
}
