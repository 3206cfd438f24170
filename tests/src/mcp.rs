//! An MCP client, for calling paneteam's tools as an agent would but with no agent.

use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::process::{Child, ChildStdout, Stdio};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use serde_json::{Value, json};

use crate::{Cmd, Sandbox, patience};

impl Sandbox {
    /// Starts `paneteam mcp` as this member.
    #[track_caller]
    pub fn mcp(&self, member: &str) -> Mcp {
        Mcp::start(self.cli(&["mcp"]).member(member))
    }
}

/// A session with the `team` server over its standard streams, which ends when it is dropped.
///
/// It blocks on each answer and does not poll, so that benchmarks can time its calls.
pub struct Mcp {
    server: Child,
    answers: BufReader<ChildStdout>,
    last_id: u64,
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

impl Mcp {
    /// Starts the server, greets it and lists its tools, as an agent does.
    #[track_caller]
    pub fn start(server: Cmd) -> Self {
        let mut server = server.into_std();
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("mcp");
        let answers = BufReader::new(server.stdout.take().expect("piped"));
        let mut mcp = Self { server, answers, last_id: 0 };
        let client = json!({"name": "paneteam-tests", "version": "0"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        mcp.request("initialize", hello);
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp.tools();
        mcp
    }

    /// Makes any request and returns the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["id"] == id {
                return message;
            }
        }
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

    #[track_caller]
    fn send(&mut self, message: &Value) {
        let input = self.server.stdin.as_mut().expect("piped");
        input.write_all(format!("{message}\n").as_bytes()).expect("a live server");
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        if self.answers.buffer().is_empty() {
            let output = PollFd::new(self.answers.get_ref().as_fd(), PollFlags::POLLIN);
            let limit = PollTimeout::try_from(patience()).unwrap_or(PollTimeout::MAX);
            assert_eq!(poll(&mut [output], limit), Ok(1), "the server did not answer");
        }
        let line = (&mut self.answers).lines().next().expect("a live server").expect("text");
        serde_json::from_str(&line).expect("JSON")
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
