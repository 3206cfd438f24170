//! Running a program in a sandbox, to its end or in the background.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use serde_json::Value;

use crate::{patience, wait_for};

/// A command that has not started yet. Its standard input is empty unless given.
#[must_use = "a command does nothing until it is run"]
pub struct Cmd {
    command: Command,
    input: Vec<u8>,
}

impl Cmd {
    pub(crate) fn new(command: Command) -> Self {
        Self { command, input: Vec::new() }
    }

    /// Adds arguments.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.command.args(args);
        self
    }

    /// Sets a variable for this command alone.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Runs it as this member of the team rather than as the person.
    pub fn member(self, name: &str) -> Self {
        self.env("PANETEAM_MEMBER", name)
    }

    /// Runs it in this directory rather than the project's.
    pub fn cwd(mut self, directory: impl AsRef<Path>) -> Self {
        self.command.current_dir(directory);
        self
    }

    /// Gives it this standard input.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// The bare command, for full control of its streams or exact timing.
    pub fn into_std(self) -> Command {
        self.command
    }

    /// Runs it to its end, whatever its exit code.
    #[track_caller]
    pub fn run(self) -> Output {
        self.spawn().finish()
    }

    /// Runs it, requires success and returns its standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        self.run().expect_code(0).stdout
    }

    /// Runs it, requires this exit code and returns its standard error.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        self.run().expect_code(code).stderr
    }

    /// Runs it with `--json`, requires success and returns the one value it prints.
    #[track_caller]
    pub fn json(self) -> Value {
        parse(&self.asking_for_json().ok())
    }

    /// Runs it with `--json`, requires success and returns the value on each line.
    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.asking_for_json().ok().lines().map(parse).collect()
    }

    /// Runs it with `--json`, requires this exit code and returns its `{error, hint}`.
    #[track_caller]
    pub fn json_error(self, code: i32) -> Value {
        parse(&self.asking_for_json().fails(code))
    }

    /// Starts it in the background, with its standard input still open.
    #[track_caller]
    pub fn spawn(mut self) -> Running {
        let args = self.command.get_args().map(OsStr::to_owned).collect::<Vec<_>>();
        let line = format!("{} {args:?}", self.command.get_program().display());
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().unwrap_or_else(|error| panic!("{line}: {error}"));
        let (stdout, stdout_reader) = collect(child.stdout.take().expect("piped"));
        let (stderr, stderr_reader) = collect(child.stderr.take().expect("piped"));
        let (pid, stdin) = (child.id(), child.stdin.take());
        let (report, ended) = mpsc::channel();
        thread::spawn(move || {
            let status = child.wait().expect("our own child");
            let _ = (stdout_reader.join(), stderr_reader.join(), report.send(status));
        });
        let mut running = Running { line, pid, stdin, stdout, stderr, ended };
        running.write(self.input);
        running
    }

    /// Adds `--json` ahead of any `--`, after which it would belong to the agent.
    fn asking_for_json(self) -> Self {
        let mut args: Vec<_> = self.command.get_args().collect();
        let position = args.iter().position(|&arg| arg == "--").unwrap_or(args.len());
        args.insert(position, "--json".as_ref());
        let mut command = Command::new(self.command.get_program());
        command.args(args).env_clear();
        command.envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.current_dir(self.command.get_current_dir().expect("set by the sandbox"));
        Self { command, input: self.input }
    }
}

/// A program running in the background. It ends with its sandbox at the latest.
pub struct Running {
    line: String,
    pid: u32,
    stdin: Option<ChildStdin>,
    stdout: Collected,
    stderr: Collected,
    ended: mpsc::Receiver<ExitStatus>,
}

impl Running {
    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Writes to its standard input. A program that has stopped reading is no fault.
    pub fn write(&mut self, input: impl AsRef<[u8]>) {
        let _ = self.stdin.as_mut().expect("open until `finish`").write_all(input.as_ref());
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    /// What it has printed to standard error so far.
    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// Waits until its standard output holds `text`, and returns all of that output.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let what = format!("{text:?} from {}", self.line);
        wait_for(&what, || (self.stdout(), self.stderr()), |(out, _)| out.contains(text)).0
    }

    /// Closes its input, then waits until it has exited and its output is closed, as `$(...)` does.
    #[track_caller]
    pub fn finish(mut self) -> Output {
        self.stdin = None;
        let ended = self.ended.recv_timeout(patience());
        let (stdout, stderr) = (self.stdout(), self.stderr());
        let Ok(status) = ended else { panic!("{} did not end:\n{stdout}\n{stderr}", self.line) };
        Output { line: self.line, code: status.code(), stdout, stderr }
    }
}

/// How a program ended and what it printed.
#[derive(Debug)]
pub struct Output {
    line: String,
    /// The exit code; `None` after a signal.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Requires this exit code.
    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}\n{}", self.line, self.stdout, self.stderr);
        self
    }
}

#[derive(Clone, Default)]
struct Collected(Arc<Mutex<Vec<u8>>>);

impl Collected {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into_owned()
    }
}

fn collect(mut stream: impl Read + Send + 'static) -> (Collected, thread::JoinHandle<()>) {
    let collected = Collected::default();
    let sink = collected.clone();
    let reader = thread::spawn(move || {
        let mut chunk = [0; 16 * 1024];
        while let Ok(length @ 1..) = stream.read(&mut chunk) {
            sink.0.lock().unwrap().extend_from_slice(&chunk[..length]);
        }
    });
    (collected, reader)
}

#[track_caller]
fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("not JSON ({error}):\n{text}"))
}
