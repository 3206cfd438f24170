//! The command of a `shell` member's task, while it runs.

use std::os::fd::OwnedFd;
use std::process::{ExitStatus, Stdio};

use paneteam_model::{Task, text};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

const RESULT_BYTES: usize = 4000;

/// A running command, with its standard output and error in one stream.
pub struct Job {
    child: Child,
    pipe: Option<pipe::Receiver>,
    unshown: Vec<u8>,
    tail: String,
}

impl Job {
    pub fn start(task: &Task, command: &str) -> std::io::Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", command])
            .env(paneteam_ops::TASK_VARIABLE, task.id.to_string())
            .process_group(0);
        let child =
            shell.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let pipe = pipe::Receiver::from_owned_fd(OwnedFd::from(reader))?;
        Ok(Self { child, pipe: Some(pipe), unshown: Vec::new(), tail: String::new() })
    }

    /// Waits for output, or for the end, which it returns.
    pub async fn advance(&mut self) -> Option<std::io::Result<ExitStatus>> {
        let status = match &self.pipe {
            Some(pipe) => tokio::select! {
                status = self.child.wait() => Some(status),
                _ = pipe.readable() => None,
            },
            None => Some(self.child.wait().await),
        };
        let mut chunk = vec![0; 64 << 10];
        // One read takes all that a pipe holds. A process left in the background is not waited for.
        match (&self.pipe, &status) {
            (Some(pipe), None) => match pipe.try_read(&mut chunk) {
                Ok(0) => self.pipe = None,
                read => self.unshown.extend(&chunk[..read.unwrap_or(0)]),
            },
            (Some(pipe), Some(_)) => {
                let read = nix::unistd::read(pipe, &mut chunk).unwrap_or(0);
                self.unshown.extend(&chunk[..read]);
            }
            (None, _) => {}
        }
        status
    }

    /// The whole lines that have not been shown, as plain text.
    pub fn take_news(&mut self, at_end: bool) -> String {
        let whole = self.unshown.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let cut = if at_end || self.unshown.len() > RESULT_BYTES && whole == 0 {
            self.unshown.len()
        } else {
            whole
        };
        let bytes: Vec<_> = self.unshown.drain(..cut).collect();
        let news = text::printable(&String::from_utf8_lossy(&bytes));
        self.tail =
            text::tail(&(std::mem::take(&mut self.tail) + &news), RESULT_BYTES).into_owned();
        if at_end && !news.is_empty() && !news.ends_with('\n') { news + "\n" } else { news }
    }

    pub fn verdict(&self, status: std::io::Result<ExitStatus>) -> (bool, String) {
        let output = self.tail.trim();
        match status {
            Ok(status) if status.success() => (true, output.into()),
            Ok(status) => (false, format!("{output}\n({status})").trim().into()),
            Err(error) => (false, error.to_string()),
        }
    }

    /// Ends a command whose task was taken away.
    pub async fn abandon(mut self) {
        // The child has not been waited for, so its id is still its own.
        if let Some(group) =
            self.child.id().map(|pid| nix::unistd::Pid::from_raw(pid.cast_signed()))
        {
            let _ = nix::sys::signal::killpg(group, nix::sys::signal::SIGKILL);
        }
        let _ = self.child.wait().await;
    }
}
