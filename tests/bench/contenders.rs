//! paneteam and Claude Code's own teams, each led by the same Claude Code in the same tmux.

use std::sync::Arc;
use std::time::Duration;

use paneteam_tests::{LEAD, Pane, Reply, Request, Sandbox, Value, json, team_tool, text};

use crate::timing::rest;

/// A task's blockers, by number from 1, and its owner where that is fixed.
pub struct Step {
    pub blockers: Vec<usize>,
    pub owner: Option<&'static str>,
}

/// A job for a team: its members, its graph, and what working on a task means.
#[derive(Clone)]
pub struct Job {
    pub members: &'static [&'static str],
    pub steps: Arc<[Step]>,
    /// The reply that does a task's work, if there is any.
    pub work: Option<Reply>,
    /// Whether to let the agents come to rest before each completion.
    pub rests: bool,
}

impl Job {
    pub fn pause_before_completing(&self, task: usize) -> Duration {
        if self.rests { rest(task) } else { Duration::ZERO }
    }
}

/// The lead's last words, once every teammate has been stopped.
pub const ALL_DONE: &str = "The work is done.";

/// How one product is driven.
pub trait Contender {
    /// Starts the lead in the person's tmux with this prompt.
    fn start<'a>(&self, sandbox: &'a Sandbox, prompt: &str) -> Pane<'a>;
    /// Spawns a teammate with a first prompt.
    fn spawn(&self, name: &str) -> Reply;
    fn send(&self, to: &str, words: &str) -> Reply;
    /// Stops idle teammates, who agree if they are asked.
    fn stop(&self, sandbox: &Sandbox, names: &[&str]) -> Reply;
    /// Scripts every member to do the job with the fewest requests known, and then to stop.
    fn script(&self, sandbox: &Sandbox, job: &Job);
    /// The task that a request hands to a teammate.
    fn task_given(&self, request: &Request) -> Option<usize>;
    /// What a teammate must do to get the team's tools, if they are not there from the start.
    fn load_tools(&self) -> Option<Reply>;
    /// The team's tools and brief, as a teammate's request holds them.
    fn overhead(&self, request: &Request) -> Value;
}

/// The number that follows `prefix` wherever it occurs.
pub fn numbers_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = usize> + 'a {
    let digits = |rest: &'a str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    text.split(prefix).skip(1).filter_map(digits)
}

/// The definitions of the request's tools whose names `matter`.
pub fn tools_of(request: &Request, matter: impl Fn(&str) -> bool) -> Vec<&Value> {
    let tools = request.body["tools"].as_array().into_iter().flatten();
    tools.filter(|tool| tool["name"].as_str().is_some_and(&matter)).collect()
}

pub struct Paneteam;

impl Contender for Paneteam {
    fn start<'a>(&self, sandbox: &'a Sandbox, prompt: &str) -> Pane<'a> {
        sandbox.tmux().start((200, 50), &["paneteam", "claude", "--teammate-mode", "tmux", prompt])
    }

    fn spawn(&self, name: &str) -> Reply {
        team_tool("SpawnTeammates", json!({"teammates": [{"name": name, "prompt": "Stand by."}]}))
    }

    fn send(&self, to: &str, words: &str) -> Reply {
        team_tool("SendMessage", json!({"to": to, "message": words}))
    }

    fn stop(&self, _: &Sandbox, names: &[&str]) -> Reply {
        team_tool("StopTeammates", json!({"names": names}))
    }

    fn script(&self, sandbox: &Sandbox, job: &Job) {
        let task = |(step, number): (&Step, usize)| {
            let blockers: Vec<_> = step.blockers.iter().map(|it| format!("k{it}")).collect();
            json!({"key": format!("k{number}"), "subject": format!("step {number}"),
                "description": "Do it.", "blockedBy": blockers, "owner": step.owner})
        };
        let tasks: Vec<_> = job.steps.iter().zip(1..).map(task).collect();
        let teammates: Vec<_> = job.members.iter().map(|name| json!({"name": name})).collect();
        let set_up = team_tool("TaskCreate", json!({"tasks": tasks}))
            .and(team_tool("SpawnTeammates", json!({"teammates": teammates})));
        let stop = self.stop(sandbox, job.members);
        sandbox.model.script(LEAD, [set_up, text("Waiting."), stop, text(ALL_DONE)]);

        for name in job.members {
            let (job, mut working_on) = (job.clone(), None);
            sandbox.model.policy(name, move |request| {
                let given = Self.task_given(request);
                if let (Some(_), Some(work)) = (given, &job.work) {
                    working_on = given;
                    return work.clone();
                }
                let Some(task) = given.or(working_on.take()) else { return text("Done.") };
                let done =
                    json!({"taskId": task.to_string(), "status": "completed", "result": "Ok."});
                team_tool("TaskUpdate", done).after(job.pause_before_completing(task))
            });
        }
    }

    fn task_given(&self, request: &Request) -> Option<usize> {
        numbers_after(&request.new_text, "<team-task id=\"").next()
    }

    fn load_tools(&self) -> Option<Reply> {
        None
    }

    fn overhead(&self, request: &Request) -> Value {
        let blocks = request.body["system"].as_array().into_iter().flatten();
        let brief = blocks.filter_map(|block| block["text"].as_str()).find_map(|text| {
            text.find(&format!("You are \"{}\"", request.agent)).map(|start| &text[start..])
        });
        json!([tools_of(request, |name| name.starts_with("mcp__team__")), brief.expect("a brief")])
    }
}
