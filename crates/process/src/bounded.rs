//! Runs a command with a limit on its time and on the output that is kept.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::io::{ioctl_fionbio, ioctl_fionread, read, write};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::readiness::{Interest, exit_of, is_transient, ready};

/// Bytes kept from the start of each stream, and as many again from its end.
const KEPT: usize = 2 << 20;

/// How a command ended and what it printed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    /// Its exit code, or `None` if a signal ended it.
    pub code: Option<i32>,
    /// Whether it was killed at the limit.
    pub timed_out: bool,
    /// Standard output. Past 4 MiB the middle is replaced by a note.
    pub stdout: String,
    /// Standard error, capped in the same way.
    pub stderr: String,
}

impl Finished {
    /// Whether it exited with 0 in time.
    pub fn succeeded(&self) -> bool {
        self.code == Some(0) && !self.timed_out
    }
}

/// Runs `command` on `stdin` in a process group of its own, which is killed at `limit`.
///
/// Returns as soon as the command itself exits; what it left in the background runs on.
pub fn run(command: Command, stdin: &[u8], limit: Duration) -> io::Result<Finished> {
    run_beside(command, stdin, limit, |_| ())
}

/// Like [`run`], for a long command: its group is also killed if this process ends first, as at Ctrl-C.
pub fn run_tethered(command: Command, stdin: &[u8], limit: Duration) -> io::Result<Finished> {
    run_beside(command, stdin, limit, Tether::to)
}

/// A shell that kills a process group when the pipe from this process closes.
struct Tether(Child);

impl Tether {
    fn to(group: u32) -> Option<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("read _; kill -s KILL -- -{group}")]).process_group(0);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()
            .map(Self)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn run_beside<T>(
    mut command: Command,
    stdin: &[u8],
    limit: Duration,
    companion: impl FnOnce(u32) -> T,
) -> io::Result<Finished> {
    let deadline = Instant::now().checked_add(limit);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn()?;
    let _companion = companion(child.id());
    let mut outputs = [Capture::of(child.stdout.take()), Capture::of(child.stderr.take())];

    let in_time = exchange(&mut child, stdin, &mut outputs, deadline);
    if !matches!(in_time, Ok(true)) {
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        // It may have left the group that it was given.
        let _ = child.kill();
    }
    let code = child.wait()?.code();
    let [stdout, stderr] = outputs.map(Capture::finish);
    Ok(Finished { code, timed_out: !in_time?, stdout, stderr })
}

/// Feeds and reads the child until it exits (`true`) or the deadline passes.
fn exchange(
    child: &mut Child,
    mut input: &[u8],
    [stdout, stderr]: &mut [Capture; 2],
    deadline: Option<Instant>,
) -> io::Result<bool> {
    let exit = exit_of(Pid::from_child(child))?;
    let mut stdin = child.stdin.take();
    if let Some(pipe) = &stdin {
        ioctl_fionbio(pipe, true)?;
    }
    loop {
        stdin.take_if(|_| input.is_empty());
        let feeding = stdin.as_ref().map(|pipe| (pipe.as_fd(), PollFlags::OUT));
        let [exited, hungry, printed, complained] = ready(
            [Some((exit.as_fd(), PollFlags::IN)), feeding, stdout.interest(), stderr.interest()],
            deadline,
        )?;
        if exited || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(exited);
        }
        if let Some(pipe) = stdin.as_ref().filter(|_| hungry) {
            input = match write(pipe, input) {
                Ok(written) => &input[written..],
                Err(error) if is_transient(error) => input,
                Err(_) => &[],
            };
        }
        if printed {
            stdout.read();
        }
        if complained {
            stderr.read();
        }
    }
}

/// The start and the end of what came through one pipe.
#[derive(Default)]
struct Capture {
    pipe: Option<OwnedFd>,
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Capture {
    fn of(pipe: Option<impl Into<OwnedFd>>) -> Self {
        Self { pipe: pipe.map(Into::into), ..Self::default() }
    }

    fn interest(&self) -> Interest<'_> {
        self.pipe.as_ref().map(|pipe| (pipe.as_fd(), PollFlags::IN))
    }

    /// Reads once, and returns how much came.
    fn read(&mut self) -> usize {
        let mut buffer = [0; 16 << 10];
        match self.pipe.as_ref().map(|pipe| read(pipe, &mut buffer)) {
            Some(Ok(count @ 1..)) => {
                self.keep(&buffer[..count]);
                return count;
            }
            Some(Err(error)) if is_transient(error) => {}
            _ => self.pipe = None,
        }
        0
    }

    fn keep(&mut self, bytes: &[u8]) {
        let (start, end) = bytes.split_at(bytes.len().min(KEPT - self.start.len()));
        self.start.extend(start);
        let excess = (self.end.len() + end.len()).saturating_sub(KEPT);
        self.end.drain(..excess);
        self.end.extend(end);
        self.left_out += excess;
    }

    /// Takes only what is in the pipe now, since a grandchild may hold it open and keep writing.
    fn finish(mut self) -> String {
        let mut waiting =
            self.pipe.as_ref().and_then(|pipe| ioctl_fionread(pipe).ok()).unwrap_or(0);
        while waiting > 0 && self.pipe.is_some() {
            waiting = waiting.saturating_sub(self.read() as u64);
        }
        if self.left_out > 0 {
            self.start.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::tests::{is_running, wait_until};

    fn shell(script: &str, stdin: &[u8], limit: Duration) -> Finished {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        run(command, stdin, limit).unwrap()
    }

    #[test]
    fn input_larger_than_a_pipe_comes_back_with_the_exit_code() {
        let input = "é".repeat(500_000);
        let finished = shell("cat; echo oops >&2; exit 3", input.as_bytes(), Duration::MAX);
        assert_eq!(
            finished,
            Finished { code: Some(3), timed_out: false, stdout: input, stderr: "oops\n".into() }
        );
    }

    #[test]
    fn a_command_may_ignore_its_input() {
        assert!(shell("exec <&-; echo", &[b'x'; 1 << 20], Duration::MAX).succeeded());
    }

    #[test]
    fn the_whole_group_is_killed_at_the_limit() {
        let finished = shell("sleep 600 & echo $!; wait", b"", Duration::from_secs(1));
        assert!(finished.timed_out && !finished.succeeded());
        let grandchild = finished.stdout.trim().parse().unwrap();
        wait_until(|| !is_running(grandchild));
    }

    #[test]
    fn a_grandchild_that_keeps_writing_does_not_hold_up_the_result() {
        let finished = shell("echo done; yes >&2 &", b"", Duration::MAX);
        assert!(finished.succeeded());
        assert_eq!(finished.stdout, "done\n");
    }

    #[test]
    fn long_output_keeps_its_start_and_its_end() {
        let stdout =
            shell("echo first; head -c 9000000 /dev/zero; echo last", b"", Duration::MAX).stdout;
        assert!(stdout.starts_with("first\n") && stdout.ends_with("last\n"));
        assert!(stdout.contains(&format!("[{} bytes left out]", 9_000_011 - 2 * KEPT)));
        assert!(stdout.len() < 2 * KEPT + 100);
    }
}
