//! An MCP client, for calling paneteam's tools as an agent would but with no agent.

use serde_json::{Value, json};

use crate::{Running, Sandbox, wait_for};

impl Sandbox {
    /// Starts `paneteam mcp` as this member and greets it.
    #[track_caller]
    pub fn mcp(&self, member: &str) -> Mcp {
        let mut mcp = Mcp { server: self.cli(&["mcp"]).member(member).spawn(), last_id: 0 };
        let client = json!({"name": "paneteam-tests", "version": "0"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        mcp.request("initialize", hello);
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }
}

/// A session with the `team` server over its standard streams.
pub struct Mcp {
    /// The server's process.
    pub server: Running,
    last_id: u64,
}

impl Mcp {
    /// Makes any request and returns the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let response = || {
            let printed = self.server.stdout();
            let mut messages = printed.lines().rev().flat_map(serde_json::from_str::<Value>);
            (messages.find(|message| message["id"] == id), self.server.stderr())
        };
        wait_for(method, response, |(found, _)| found.is_some()).0.expect("waited for")
    }

    /// The names of the tools on offer.
    #[track_caller]
    pub fn tools(&mut self) -> Vec<String> {
        let response = self.request("tools/list", json!({}));
        let tools = response["result"]["tools"].as_array().expect("a list of tools");
        tools.iter().map(|tool| tool["name"].as_str().expect("a name").to_owned()).collect()
    }

    /// Calls a tool, and returns what its model would read: an answer or a refusal.
    #[track_caller]
    pub fn attempt(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &response["result"];
        let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{response}"));
        if result["isError"] == true { Err(text.to_owned()) } else { Ok(text.to_owned()) }
    }

    /// Calls a tool and requires success.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.attempt(tool, arguments).expect("the tool succeeds")
    }

    /// Calls a tool and requires a refusal.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        self.attempt(tool, arguments).expect_err("the tool refuses")
    }

    fn send(&mut self, message: &Value) {
        self.server.write(format!("{message}\n"));
    }
}

/// A bash script that is an MCP server with one tool, which is called as its first argument says.
pub const ONE_TOOL_SERVER: &str = r#"while read -r line; do
  [[ $line =~ \"id\":([^,}]+) ]] || continue
  id=${BASH_REMATCH[1]}
  case $line in
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"own","version":"1"}}' ;;
    *'"tools/list"'*) reply='"result":{"tools":[{"name":"'$1'","inputSchema":{"type":"object"}}]}' ;;
    *) reply='"error":{"code":-32601,"message":"unknown"}' ;;
  esac
  echo '{"jsonrpc":"2.0","id":'"$id,$reply}"
done"#;
