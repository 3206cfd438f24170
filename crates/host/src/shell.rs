//! A `shell` member: it runs each task's command, and the end of the output is the result.

use std::os::fd::OwnedFd;
use std::process::{ExitStatus, Stdio};
use std::rc::Rc;
use std::time::Duration;

use paneteam_model::{ErrorKind, Member, Result, Signal, Task, Wants, text};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep_until};

use crate::host::{Host, Outcome, Wake, unable};

const RESULT_BYTES: usize = 4000;

/// What a look at the team found.
enum Found {
    Dismissed,
    Task(Option<Rc<Task>>),
}

pub async fn run(host: &mut Host, member: &Member) -> Result<Outcome> {
    let patience = host.apply(|team, name| {
        team.signal(name, &Signal::Ready)?;
        Ok(team.settings()?.stall_after())
    })?;
    let mut next = None;
    loop {
        let task = match next.take().map_or_else(|| look(host), |task| Ok(Found::Task(Some(task))))
        {
            Ok(Found::Dismissed) => return Ok(Outcome::Dismissed),
            Ok(Found::Task(Some(task))) if !task.unapproved => task,
            // After a failure, such as a full disk, the next look tries again.
            Ok(Found::Task(_)) | Err(_) => match host.next().await {
                Wake::Over(outcome) => return Ok(outcome),
                _ => continue,
            },
        };
        match work(host, member, &task, patience).await {
            Ok(after) => next = after,
            Err(outcome) => return Ok(outcome),
        }
    }
}

/// Shows the member's mail, and finds its orders and its task.
fn look(host: &mut Host) -> Result<Found> {
    let (found, mail) = host.apply(|team, name| {
        if team.orders(name, Wants::Nothing)?.leave {
            return Ok((Found::Dismissed, Vec::new()));
        }
        let task = team.board()?.task_of(name).map(|id| team.task(id)).transpose()?;
        Ok((Found::Task(task), team.open_unread(name)?))
    })?;
    if !mail.is_empty() {
        mail.iter()
            .for_each(|message| host.terminal.show(format!("{}: {}", message.from, message.text)));
        let letters: Vec<_> = mail.iter().map(|message| message.letter()).collect();
        host.apply(|team, name| team.mark_read(name, &letters))?;
    }
    Ok(found)
}

/// Does one task and returns the next. It is flagged if it prints nothing for `patience`. An `Err`
/// ends the host.
async fn work(
    host: &mut Host,
    member: &Member,
    task: &Task,
    patience: Duration,
) -> Result<Option<Rc<Task>>, Outcome> {
    let command = task.run.as_deref().unwrap_or_default();
    host.terminal.show(format!("\n#{} {}\n$ {command}", task.id, task.subject));
    if member.worktree
        && let Err(error) = host.ops.try_begin_task(task.id)
    {
        return record(host, task, false, error.with_hint()).await;
    }
    let mut stalls_at = Some(Instant::now() + patience);
    let (passed, result) = match Job::start(task, command) {
        Ok(mut job) => loop {
            tokio::select! {
                wake = host.next() => match wake {
                    Wake::Over(outcome) => return Err(outcome),
                    _ => match look(host) {
                        Ok(Found::Dismissed) => return Err(Outcome::Dismissed),
                        Ok(Found::Task(now)) if now.as_ref().is_none_or(|now| now.id != task.id) => {
                            job.abandon().await;
                            return Ok(None);
                        }
                        _ => {}
                    },
                },
                () = sleep_until(stalls_at.unwrap_or_else(Instant::now)), if stalls_at.is_some() => {
                    stalls_at = None;
                    let _ = host.apply(|team, name| team.stalled(name));
                }
                status = job.advance() => {
                    stalls_at = Some(Instant::now() + patience);
                    host.terminal.write(&job.take_news(status.is_some()));
                    if let Some(status) = status {
                        break job.verdict(status);
                    }
                }
            }
        },
        Err(error) => (false, format!("cannot run sh: {error}")),
    };
    record(host, task, passed, result).await
}

/// Keeps trying while the disk fails, since running the command again might not be harmless.
async fn record(
    host: &mut Host,
    task: &Task,
    mut passed: bool,
    mut result: String,
) -> Result<Option<Rc<Task>>, Outcome> {
    loop {
        let (ops, id, words) = (host.ops.clone(), task.id, result.clone());
        // Off this thread, so that the member can be stopped while its gates run.
        let mut ending = tokio::task::spawn_blocking(move || {
            let words = Some(words.as_str()).filter(|words| !words.is_empty());
            if passed { ops.complete(id, words, true) } else { ops.fail(id, words, true) }
        });
        let ended = loop {
            tokio::select! {
                biased;
                ended = &mut ending => break ended.map_err(unable).flatten(),
                wake = host.next() => match wake {
                    Wake::Over(outcome) => return Err(outcome),
                    _ if matches!(look(host), Ok(Found::Dismissed)) => return Err(Outcome::Dismissed),
                    _ => {}
                },
            }
        };
        match ended {
            Ok(ended) => {
                host.terminal.show(format!("#{} {}", task.id, ended.task.status));
                return Ok(ended.next.map(Rc::new));
            }
            // A gate said no, and a script cannot mend its own work.
            Err(error) if error.kind == ErrorKind::Refused && passed => {
                (passed, result) = (false, error.message)
            }
            Err(error) if error.kind == ErrorKind::Failed => {
                host.terminal.show(error.with_hint());
                if let Wake::Over(outcome) = host.next().await {
                    return Err(outcome);
                }
            }
            Err(_) => return Ok(None),
        }
    }
}

/// A running command, with its standard output and error in one stream.
struct Job {
    child: Child,
    pipe: Option<pipe::Receiver>,
    unshown: Vec<u8>,
    tail: String,
}

impl Job {
    fn start(task: &Task, command: &str) -> std::io::Result<Self> {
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
    async fn advance(&mut self) -> Option<std::io::Result<ExitStatus>> {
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
    fn take_news(&mut self, at_end: bool) -> String {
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

    fn verdict(&self, status: std::io::Result<ExitStatus>) -> (bool, String) {
        let output = self.tail.trim();
        match status {
            Ok(status) if status.success() => (true, output.into()),
            Ok(status) => (false, format!("{output}\n({status})").trim().into()),
            Err(error) => (false, error.to_string()),
        }
    }

    /// Ends a command whose task was taken away.
    async fn abandon(mut self) {
        // The child has not been waited for, so its id is still its own.
        if let Some(group) =
            self.child.id().map(|pid| nix::unistd::Pid::from_raw(pid.cast_signed()))
        {
            let _ = nix::sys::signal::killpg(group, nix::sys::signal::SIGKILL);
        }
        let _ = self.child.wait().await;
    }
}
