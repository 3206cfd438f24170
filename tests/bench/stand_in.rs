//! A Claude Code that takes no time, so that what is left of a delay is paneteam's own.
//!
//! The program only reports how it was started. The benchmark then plays its part: it runs the
//! hooks and the MCP server that the launch names, and listens on the inbox socket.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use paneteam_tests::{Mcp, Sandbox, Value, json};

use crate::timing::time;

/// Puts the stand-in first on the sandbox's `PATH`. It echoes every key.
pub fn install(sandbox: &Sandbox) {
    sandbox.shell("mkfifo ~/launched").ok();
    sandbox.install_script(
        "claude",
        "printf '%s\\n' \"$@\" >~/launched; stty raw -echo; echo up; exec cat",
    );
}

/// Waits for the next launch. Returns when it came, and its arguments.
pub fn launched(sandbox: &Sandbox) -> (Instant, String) {
    let arguments = fs::read_to_string(sandbox.home().join("launched")).expect("the pipe");
    (Instant::now(), arguments)
}

pub struct StandIn<'a> {
    sandbox: &'a Sandbox,
    settings: Value,
    inbox: UnixListener,
    pub tools: Mcp,
}

impl<'a> StandIn<'a> {
    /// Does for a launch what Claude Code does as it starts, after which its member is ready.
    pub fn play(sandbox: &'a Sandbox, name: &str, arguments: &str) -> Self {
        let file = |option| -> Value {
            let path = arguments.lines().skip_while(|word| *word != option).nth(1).expect(option);
            serde_json::from_str(&sandbox.read(path).expect("its file")).expect("JSON")
        };
        let inbox: PathBuf = sandbox.root().join(format!("{name}.inbox"));
        let listener = UnixListener::bind(&inbox).expect("a socket");
        let mut server =
            sandbox.cli(&["mcp"]).member(name).env("CLAUDE_CODE_MESSAGING_SOCKET", inbox);
        let config = file("--mcp-config");
        for (variable, value) in config["mcpServers"]["team"]["env"].as_object().expect("a map") {
            server = server.env(variable, value.as_str().expect("text"));
        }
        let tools = Mcp::start(server);
        let stand_in = Self { sandbox, settings: file("--settings"), inbox: listener, tools };
        stand_in.hook("SessionStart", json!({"source": "startup"}));
        stand_in
    }

    /// Runs the hook for an event, which must raise no objection, and returns how long that took.
    pub fn hook(&self, event: &str, mut input: Value) -> Duration {
        input["hook_event_name"] = event.into();
        let words = self.settings["hooks"][event][0]["hooks"][0]["args"].as_array().expect(event);
        let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
        let mut command = self.sandbox.cli(&words).into_std();
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        time(|| {
            let mut child = command.spawn().expect("the hook starts");
            let stdin = child.stdin.as_mut().expect("piped");
            stdin.write_all(input.to_string().as_bytes()).expect("it reads");
            let output = child.wait_with_output().expect("it ends");
            let refused = String::from_utf8_lossy(&output.stdout).contains("deny");
            assert!(output.status.success() && !refused, "{event}: {output:?}");
        })
    }

    /// Waits for a post to the inbox socket. Returns when it came, and the prompt that it makes.
    pub fn posted(&self) -> (Instant, String) {
        let (stream, _) = self.inbox.accept().expect("a connection");
        let line = BufReader::new(stream).lines().next().expect("a line").expect("text");
        let (now, post) = (Instant::now(), serde_json::from_str::<Value>(&line).expect("JSON"));
        (now, post["message"]["content"].as_str().expect("a prompt").to_owned())
    }
}
