//! The programs inside the team: a teammate that pulls its work, and the work itself.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use serde_json::Value;

use crate::evidence::{self, FAULTS, PACE, SENT};

/// What a `paneteam` command printed, if it succeeded. One that is killed is no fault.
fn paneteam(args: &[&str]) -> io::Result<Option<Vec<u8>>> {
    let output = Command::new("paneteam").arg("--json").args(args).output()?;
    if output.status.code().is_some_and(|code| code != 0) {
        fault(format!("{args:?}: {}", String::from_utf8_lossy(&output.stderr)))?;
    }
    Ok(output.status.success().then_some(output.stdout))
}

fn fault(what: String) -> io::Result<()> {
    evidence::log(FAULTS)?.write_all(what.as_bytes())
}

/// Follows the mailbox, and claims, runs and completes tasks until it is ended.
pub fn pull() -> io::Result<()> {
    let inbox =
        evidence::log(&evidence::inbox(&env::var("PANETEAM_MEMBER").map_err(io::Error::other)?))?;
    // Deaf to a hang-up and in a group of its own, it goes only if paneteam ends it.
    let mut follow = Command::new("nohup");
    follow.args(["paneteam", "inbox", "--follow", "--json"]).stdin(Stdio::null()).stdout(inbox);
    follow.process_group(0).spawn()?;
    if cfg!(target_os = "linux") {
        // This one has shed its parent, its terminal and its environment too.
        Command::new("setsid").args(["--fork", "sleep", "600"]).env_clear().status()?;
    }
    while let Some(task) = paneteam(&["task", "claim", "--wait"])? {
        let task: Value = serde_json::from_slice(&task)?;
        let [id, run] = ["id", "run"].map(|field| task[field].as_str().unwrap_or_default());
        let worked = Command::new("sh").args(["-c", run]).env("PANETEAM_TASK", id).status()?;
        if !worked.success() || paneteam(&["task", "done", id])?.is_none() {
            break;
        }
        File::create(format!("{id}.completed"))?;
    }
    Err(io::Error::other("a command was cut short"))
}

/// One task: proves that it is the only live owner and that its blockers are done, then sends mail.
pub fn work(readers: usize, messages: usize, blockers: &[String]) -> io::Result<()> {
    let id = env::var("PANETEAM_TASK").map_err(io::Error::other)?;
    let number: usize = id.parse().map_err(io::Error::other)?;
    let ownership = File::create(format!("{id}.owner"))?;
    if ownership.try_lock().is_err() {
        fault(format!("task {id} has two live owners"))?;
    }
    if fs::exists(format!("{id}.completed"))? || fs::exists(format!("{id}.built-on"))? {
        fault(format!("task {id} was handed out after it was completed or built on"))?;
    }
    for blocker in blockers {
        let is_at_rest = File::open(format!("{blocker}.owner"))
            .is_ok_and(|ownership| ownership.try_lock_shared().is_ok());
        if !is_at_rest || !fs::exists(format!("{blocker}.worked"))? {
            fault(format!("task {id} began before task {blocker} was done"))?;
        }
        // An owner can die between its work and its report, and the task is then done again.
        File::create(format!("{blocker}.built-on"))?;
    }
    let attempt = (process::id(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    for index in 0..messages {
        let (to, text) =
            (evidence::reader((number + index) % readers), format!("{id} {index} {attempt:?}"));
        let sent = paneteam(&["send", &to, &text])?.ok_or(io::ErrorKind::Interrupted)?;
        let line = format!("\n{}\n", serde_json::from_slice::<Value>(&sent)?);
        File::options().append(true).create(true).open(SENT)?.write_all(line.as_bytes())?;
    }
    while !fs::read_to_string(PACE)?.parse().is_ok_and(|allowed: usize| number <= allowed) {
        thread::sleep(Duration::from_millis(20));
    }
    File::create(format!("{id}.worked")).map(drop)
}
