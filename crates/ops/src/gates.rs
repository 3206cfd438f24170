//! The gates: a task's `verify` command, and the three team hooks that people write for Claude Code.
//!
//! Each is gathered in one transaction, run with no lock held, and judged in another. A crash in
//! between changes nothing.

mod hooks;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use paneteam_model::{
    Error, EventKind, HookEvent, Result, Task, TaskDraft, TaskId, Team, Verdict, text,
};
use paneteam_process::bounded::{self, Finished};

use self::hooks::{Call, Reply, Scene};
use crate::{MEMBER_VARIABLE, Ops, TEAM_VARIABLE};

/// Bytes of each of a gate's streams that go back to the member, taken from the end.
const FEEDBACK_BYTES: usize = 4000;
/// Holds the task's id for its `run` and `verify` commands.
pub const TASK_VARIABLE: &str = "PANETEAM_TASK";
/// Counts gates within gates, as when a `TaskCreated` hook adds a task.
const DEPTH_VARIABLE: &str = "PANETEAM_GATE_DEPTH";
const DEEPEST: u32 = 3;

/// The gates that stand before one step of one member.
#[derive(Debug)]
pub struct Gates {
    /// The member's directory, where they run.
    dir: PathBuf,
    ops: Ops,
    scene: Scene,
    commands: Commands,
    limit: Duration,
    calls: Vec<Call>,
}

/// What must exit with 0 before a task completes.
#[derive(Debug, Default)]
struct Commands {
    /// For the merged work of an isolated member.
    build: Option<String>,
    verify: Option<String>,
    task: Option<TaskId>,
}

impl Ops {
    /// The gates of a task that the caller may complete. `None` if it has none.
    pub(crate) fn completion_gates(&self, team: &mut Team, task: &Task) -> Result<Option<Gates>> {
        let calls = Call::all(team, HookEvent::TaskCompleted, Some(task))?;
        let build = team.settings()?.worktrees.gate.clone();
        self.gates(
            team,
            Commands { build, verify: task.verify.clone(), task: Some(task.id) },
            calls,
        )
    }

    /// The hooks for a teammate that is about to go idle. `None` if it is not, or there are none.
    /// As in Claude Code, a task that it leaves open is put to `TaskCompleted` too.
    pub fn idle_gates(&self, team: &mut Team) -> Result<Option<Gates>> {
        let mut calls = Call::all(team, HookEvent::TeammateIdle, None)?;
        if let Some(id) = team.board()?.task_of(&self.actor) {
            let task = team.task(id)?;
            calls.extend(Call::all(team, HookEvent::TaskCompleted, Some(&task))?);
        }
        if calls.is_empty() || !team.would_idle(&self.actor)? {
            return Ok(None);
        }
        self.gates(team, Commands::default(), calls)
    }

    /// Puts tasks to the `TaskCreated` hooks, and returns the ids that those were told.
    pub(crate) fn pass_creation_gates(&self, drafts: &[TaskDraft]) -> Result<Vec<TaskId>> {
        self.store.rehearse(|team| team.add_tasks(&self.actor, drafts, false))?;
        let ids = self.store.transact(|team| team.reserve_ids(drafts.len()))?;
        for (draft, &id) in drafts.iter().zip(&ids) {
            let gates = self.apply(|team, actor| {
                let task = Task::new(id, draft.subject.clone(), actor.clone(), team.now);
                let task = Task { description: draft.description.clone(), ..task };
                let calls = Call::all(team, HookEvent::TaskCreated, Some(&task))?;
                self.gates(team, Commands::default(), calls)
            })?;
            if let Some(Err(why)) = gates.map(|gates| gates.check(None)) {
                self.log_gate(&why);
                let subject = text::headline(&draft.subject, 80);
                return Err(Error::refused(
                    format!("the task {subject:?} is not created: {why}"),
                    "no task was created; change it and try again",
                ));
            }
        }
        Ok(ids)
    }

    fn gates(
        &self,
        team: &mut Team,
        commands: Commands,
        calls: Vec<Call>,
    ) -> Result<Option<Gates>> {
        if commands.verify.is_none() && commands.build.is_none() && calls.is_empty() {
            return Ok(None);
        }
        if depth() >= DEEPEST {
            let hint = "change the hook or command so that it does not set itself off";
            return Err(Error::refused(
                format!("gates have started each other {DEEPEST} deep"),
                hint,
            ));
        }
        let roster = team.roster()?;
        Ok(Some(Gates {
            dir: roster.find(&self.actor).map_or(&roster.project, |member| &member.cwd).clone(),
            ops: self.clone(),
            scene: Scene::of(team, &self.actor)?,
            limit: Duration::from_secs(team.settings()?.gate_seconds),
            commands,
            calls,
        }))
    }

    fn log_gate(&self, what: &str) {
        // The verdict matters more than its record.
        let _ = self.apply(|team, actor| Ok(_ = team.log(EventKind::Gate, Some(actor), what)));
    }
}

impl Gates {
    /// Runs the commands and then the hooks. An `Err` says which refused, with its output.
    /// `merged` is an isolated member's copy of the project, in which the build gate runs.
    pub(crate) fn check(&self, merged: Option<&Path>) -> Result<(), String> {
        if let Some((line, dir)) = self.commands.build.as_ref().zip(merged) {
            self.require("merged with the team's work, the build gate", line, dir)?;
        }
        if let Some(line) = &self.commands.verify {
            self.require("its verify command", line, &self.dir)?;
        }
        refusals(&self.ask_hooks()).map_or(Ok(()), Err)
    }

    fn require(&self, what: &str, line: &str, dir: &Path) -> Result<(), String> {
        let mut command = shell(line);
        command.envs(self.commands.task.map(|id| (TASK_VARIABLE, id.to_string())));
        let ran = self.run(command, dir, &[], self.limit);
        if ran.succeeded() {
            return Ok(());
        }
        let output = [&ran.stdout, &ran.stderr].map(|stream| feedback(stream)).join("\n");
        let (line, ending) = (text::headline(line, 200), ending(&ran, self.limit));
        Err(format!("{what} `{line}` {ending}\n{}", output.trim()).trim_end().into())
    }

    /// Runs the hooks of a teammate that is about to go idle, which may also stop it.
    pub fn verdict(&self) -> Verdict {
        let replies = self.ask_hooks();
        let stop = replies.iter().find_map(|reply| reply.stop.clone());
        stop.map(Verdict::Stop).or(refusals(&replies).map(Verdict::Refuse)).unwrap_or(Verdict::Pass)
    }

    /// Hooks run side by side, as in Claude Code.
    fn ask_hooks(&self) -> Vec<Reply> {
        let replies: Vec<Reply> = std::thread::scope(|scope| {
            let running: Vec<_> =
                self.calls.iter().map(|call| scope.spawn(|| call.ask(self))).collect();
            running
                .into_iter()
                .map(|hook| hook.join().expect("a hook's thread does not panic"))
                .collect()
        });
        replies
            .iter()
            .filter_map(|reply| reply.fault.as_ref())
            .for_each(|fault| self.ops.log_gate(fault));
        replies
    }

    /// One that cannot start ends as it would under a shell, with code 127.
    fn run(&self, mut command: Command, dir: &Path, input: &[u8], limit: Duration) -> Finished {
        command
            .current_dir(dir)
            .env("CLAUDE_PROJECT_DIR", &self.scene.project)
            .env(TEAM_VARIABLE, self.ops.name().as_str())
            .env(MEMBER_VARIABLE, self.ops.actor.as_str())
            .env(DEPTH_VARIABLE, (depth() + 1).to_string());
        bounded::run_tethered(command, input, limit).unwrap_or_else(|error| Finished {
            code: Some(127),
            timed_out: false,
            stdout: String::new(),
            stderr: format!("cannot start it in {}: {error}", dir.display()),
        })
    }
}

fn depth() -> u32 {
    std::env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0)
}

fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    command
}

fn refusals(replies: &[Reply]) -> Option<String> {
    let reasons: Vec<_> = replies.iter().filter_map(|reply| reply.refusal.as_deref()).collect();
    (!reasons.is_empty()).then(|| reasons.join("\n"))
}

fn feedback(stream: &str) -> String {
    text::printable(&text::tail(stream.trim(), FEEDBACK_BYTES))
}

fn ending(ran: &Finished, limit: Duration) -> String {
    match ran.code {
        _ if ran.timed_out => format!("was ended at its time limit of {} s", limit.as_secs()),
        Some(code) => format!("exited with code {code}"),
        None => "was ended by a signal".into(),
    }
}
