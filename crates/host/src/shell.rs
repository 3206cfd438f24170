//! A `shell` member: it runs each task's command, and the end of the output is the result.

use std::rc::Rc;
use std::time::Duration;

use paneteam_model::{ErrorKind, Member, Result, Signal, Task, Wants};
use tokio::time::{Instant, sleep_until};

use crate::host::{Host, Outcome, Wake, unable};
use crate::job::Job;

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
