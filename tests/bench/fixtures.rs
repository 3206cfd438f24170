//! Teams of a given size, filled through the tools that agents use.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use paneteam_tests::{Cmd, Sandbox, Value, json};

/// A client of `paneteam mcp` that blocks on each answer.
pub struct Tools {
    server: Child,
    answers: BufReader<ChildStdout>,
}

impl Tools {
    /// Starts the server and lists its tools, as an agent does.
    pub fn start(command: Cmd) -> Self {
        let mut command = command.into_std();
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("mcp");
        let mut tools =
            Self { answers: BufReader::new(server.stdout.take().expect("piped")), server };
        let client = json!({"name": "bench", "version": "1"});
        tools.ask(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        );
        tools.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        tools.ask("tools/list", json!({}));
        tools
    }

    pub fn of(sandbox: &Sandbox, member: &str) -> Self {
        Self::start(sandbox.cli(&["mcp"]).member(member))
    }

    /// Calls a tool, which must succeed, and returns its text.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_ne!(result["isError"], true, "{tool}: {result}");
        result["content"][0]["text"].as_str().expect("text").to_owned()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let answer = (&mut self.answers).lines().next().expect("an answer").expect("text");
        serde_json::from_str::<Value>(&answer).expect("JSON")["result"].take()
    }

    fn write(&mut self, message: Value) {
        let input = self.server.stdin.as_mut().expect("piped");
        input.write_all(format!("{message}\n").as_bytes()).expect("a live server");
    }
}

impl Drop for Tools {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

/// Members beside `ann` and `bob`, in a team that has a crowd.
const CROWD: usize = 48;

/// A headless team whose members `ann` and `bob` have no process.
pub fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.add_external(&["ann", "bob"]);
    sandbox
}

pub fn add_crowd(sandbox: &Sandbox) {
    crowd().for_each(|name| sandbox.add_external(&[&name]));
}

fn crowd() -> impl Iterator<Item = String> {
    (0..CROWD).map(|number| format!("extra{number}"))
}

/// Leaves this many tasks pending, and as many messages unread by `bob`.
pub fn add_backlog(sandbox: &Sandbox, count: usize) {
    let mut ann = Tools::of(sandbox, "ann");
    add_tasks(&mut ann, count);
    for _ in 0..count {
        ann.call("SendMessage", json!({"to": "bob", "message": "An old message."}));
    }
    assert_eq!(sandbox.member("bob")["unread"], count);
}

/// Gives a team that has a crowd a past: messages that were read and tasks that were finished.
pub fn add_history(sandbox: &Sandbox, messages: usize, tasks: usize) {
    let mut ann = Tools::of(sandbox, "ann");
    for _ in 0..messages.div_ceil(CROWD + 1) {
        ann.call("SendMessage", json!({"to": "*", "message": "An old message."}));
    }
    let read = |name: String| sandbox.cli(&["inbox", "--json"]).member(&name).ok().lines().count();
    assert!(crowd().chain(["bob".into()]).map(read).sum::<usize>() >= messages);

    add_tasks(&mut ann, tasks);
    ann.call("TaskUpdate", json!({"taskId": "1", "status": "in_progress"}));
    for id in 1..=tasks {
        ann.call("TaskUpdate", json!({"taskId": id.to_string(), "status": "completed"}));
    }
    assert_eq!(sandbox.status()["tasks"]["completed"], tasks);
}

/// Leaves this many tasks pending.
pub fn add_tasks(tools: &mut Tools, count: usize) {
    let tasks = vec![json!({"subject": "An old task"}); count];
    tools.call("TaskCreate", json!({"tasks": tasks, "start": true}));
}
