//! Claude Code's protocol for its team hooks: JSON in, and an exit code or JSON out.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use paneteam_config::Places;
use paneteam_model::{Hook, HookEvent, Name, PermissionMode, Result, Task, Team, text};
use serde_json::{Value, json};

use super::{Gates, ending, feedback, shell};

/// What every hook is told of the member.
#[derive(Debug)]
pub(super) struct Scene {
    pub project: PathBuf,
    session: Option<String>,
    mode: Option<PermissionMode>,
}

impl Scene {
    pub fn of(team: &mut Team, name: &Name) -> Result<Self> {
        let (roster, presence) = (team.roster()?, team.presence(name)?);
        Ok(Self {
            project: roster.project.clone(),
            session: presence.session.clone(),
            mode: presence.mode.or_else(|| roster.find(name)?.permission_mode),
        })
    }

    /// Claude Code's own record of the conversation, which hooks like to read.
    fn transcript(&self) -> Option<PathBuf> {
        let file = format!("{}.jsonl", self.session.as_ref()?);
        let projects = Places::claude_dir().ok()?.join("projects").read_dir().ok()?;
        projects.flatten().map(|project| project.path().join(&file)).find(|path| path.exists())
    }
}

/// One hook, and the task that it is asked about.
#[derive(Debug)]
pub(super) struct Call {
    hook: Hook,
    task: Option<Task>,
}

/// What a hook said.
#[derive(Default)]
pub(super) struct Reply {
    pub refusal: Option<String>,
    /// Why the teammate is to leave.
    pub stop: Option<String>,
    /// How it went wrong without refusing, which as in Claude Code blocks nothing.
    pub fault: Option<String>,
}

impl Call {
    pub fn all(team: &mut Team, event: HookEvent, task: Option<&Task>) -> Result<Vec<Self>> {
        let settings = team.settings()?;
        let hooks = settings.hooks.iter().filter(|hook| hook.event == event);
        Ok(hooks.map(|hook| Self { hook: hook.clone(), task: task.cloned() }).collect())
    }

    pub fn ask(&self, gates: &Gates) -> Reply {
        let limit = Duration::from_secs(self.hook.timeout_seconds);
        let ran = gates.run(
            self.command(gates),
            &gates.dir,
            format!("{}\n", self.input(gates)).as_bytes(),
            limit,
        );
        let who = format!("the {} hook", self.hook.event);
        let said = |words: Option<&str>| match words.map(feedback).filter(|words| !words.is_empty())
        {
            Some(words) => format!("{who} says: {words}"),
            None => format!("{who} `{}` gave no reason", text::headline(&self.hook.command, 200)),
        };
        let mut reply = Reply::default();
        match (ran.code, ran.timed_out) {
            (Some(0), false) => {
                let output: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
                reply.refusal =
                    (output["decision"] == "block").then(|| said(output["reason"].as_str()));
                reply.stop =
                    (output["continue"] == false).then(|| said(output["stopReason"].as_str()));
            }
            (Some(2), false) => reply.refusal = Some(said(Some(&ran.stderr))),
            // Stopping a member ends its hooks, and must not pass its work.
            (None, false) => reply.refusal = Some(format!("{who} {}", ending(&ran, limit))),
            _ => {
                reply.fault = Some(format!(
                    "{who} {}, which blocks nothing. {}",
                    ending(&ran, limit),
                    feedback(&ran.stderr)
                ))
            }
        }
        reply
    }

    fn command(&self, gates: &Gates) -> Command {
        let Some(args) = &self.hook.args else { return shell(&self.hook.command) };
        let project = gates.scene.project.to_string_lossy();
        let fill = |word: &String| word.replace("${CLAUDE_PROJECT_DIR}", &project);
        let mut command = Command::new(fill(&self.hook.command));
        command.args(args.iter().map(fill));
        command
    }

    /// A member of another kind has no Claude Code session, so the team's name and log stand in.
    fn input(&self, Gates { ops, scene, dir, .. }: &Gates) -> Value {
        let (team, name) = (ops.name(), &ops.actor);
        let mode = scene.mode.filter(|mode| *mode != PermissionMode::Manual);
        let transcript = scene.transcript().unwrap_or_else(|| ops.store.layout.events());
        let mut input = json!({
            "session_id": scene.session.as_deref().unwrap_or(team.as_str()),
            "transcript_path": transcript.to_string_lossy(),
            "cwd": dir.to_string_lossy(),
            "permission_mode": mode.map_or("default", PermissionMode::as_str),
            "hook_event_name": self.hook.event,
            "team_name": team,
        });
        if !name.directs() {
            input["teammate_name"] = json!(name);
            input["agent_id"] = json!(format!("{name}@{team}"));
        }
        if let Some(task) = &self.task {
            input["task_id"] = json!(task.id);
            input["task_subject"] = json!(task.subject);
            input["task_description"] = json!(task.description.as_deref().unwrap_or_default());
        }
        input
    }
}
