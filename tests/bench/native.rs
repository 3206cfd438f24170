//! Claude Code's own agent teams in tmux, driven as cheaply as we know how.
//!
//! The lead remembers the graph and assigns ready tasks whenever an idle notice wakes it. Leaving
//! teammates to claim tasks is no cheaper, and one of them then does all the work or all do the same.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use paneteam_tests::{LEAD, Pane, Reply, Request, Sandbox, Value, json, tag, text, tool};

use crate::contenders::{ALL_DONE, Contender, Job, numbers_after, tools_of};

pub const NAME: &str = "Claude Code teams";
const TEAM_TOOLS: &str =
    "Agent,ListAgents,SendMessage,TaskCreate,TaskGet,TaskList,TaskStop,TaskUpdate";

pub struct Native;

impl Contender for Native {
    fn start<'a>(&self, sandbox: &'a Sandbox, prompt: &str) -> Pane<'a> {
        sandbox.set_env("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1");
        sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
        let prompt = format!("{} {prompt}", tag(LEAD));
        sandbox.tmux().start((200, 50), &["claude", "--teammate-mode", "tmux", &prompt])
    }

    fn spawn(&self, name: &str) -> Reply {
        let prompt = format!("{} Stand by.", tag(name));
        tool("Agent", json!({"name": name, "description": "A teammate", "prompt": prompt}))
    }

    fn send(&self, to: &str, words: &str) -> Reply {
        tool("SendMessage", json!({"to": to, "summary": "A note", "message": words}))
    }

    fn stop(&self, sandbox: &Sandbox, names: &[&str]) -> Reply {
        for name in names {
            sandbox
                .model
                .policy(name, |request| agreement(request).unwrap_or_else(|| text("Bye.")));
        }
        names.iter().copied().map(shutdown_request).collect()
    }

    fn script(&self, sandbox: &Sandbox, job: &Job) {
        let create = |_| tool("TaskCreate", json!({"subject": "step", "description": "Do it."}));
        // Calls in one reply get their ids in any order, so the tasks are alike until they are linked.
        let blocked = job.steps.iter().zip(1..).filter(|(step, _)| !step.blockers.is_empty());
        let links = blocked.map(|(step, task)| {
            let blockers: Vec<_> = step.blockers.iter().map(usize::to_string).collect();
            update(task, "addBlockedBy", blockers)
        });
        let spawns = job.members.iter().map(|name| self.spawn(name));
        let set_up = [
            load("TaskCreate,TaskUpdate,SendMessage"),
            job.steps.iter().map(create).collect(),
            links.chain(spawns).collect(),
        ];
        sandbox.model.script(LEAD, set_up);
        let mut lead =
            Lead { job: job.clone(), owners: BTreeMap::new(), done: BTreeSet::new(), left: None };
        sandbox.model.policy(LEAD, move |request| lead.answer(request));

        for name in job.members {
            // A first assignment can arrive with the spawn prompt, before the tools are loaded.
            let mut planned = VecDeque::from([load("TaskList,TaskUpdate,SendMessage")]);
            let job = job.clone();
            sandbox.model.policy(name, move |request| {
                if let Some(task) = Self.task_given(request) {
                    let claim = update(task, "status", "in_progress");
                    planned.extend(job.work.clone().map(|work| claim.and(work)));
                    let pause = job.pause_before_completing(task);
                    planned.push_back(update(task, "status", "completed").after(pause));
                    planned.push_back(text(format!("finished {task}")));
                }
                agreement(request).or_else(|| planned.pop_front()).unwrap_or_else(|| text("Ready."))
            });
        }
    }

    fn task_given(&self, request: &Request) -> Option<usize> {
        numbers_after(&request.new_text, "\"taskId\":\"").next()
    }

    fn load_tools(&self) -> Option<Reply> {
        Some(load(TEAM_TOOLS))
    }

    fn overhead(&self, request: &Request) -> Value {
        json!(tools_of(request, |name| TEAM_TOOLS.split(',').any(|tool| tool == name)))
    }
}

struct Lead {
    job: Job,
    owners: BTreeMap<usize, &'static str>,
    done: BTreeSet<usize>,
    /// How many teammates have gone, once they have been asked to.
    left: Option<usize>,
}

impl Lead {
    fn answer(&mut self, request: &Request) -> Reply {
        let Job { members, steps, .. } = &self.job;
        if let Some(left) = &mut self.left {
            *left += request.new_text.matches("shutdown_approved").count();
            return text(if *left >= members.len() { ALL_DONE } else { "Waiting." });
        }
        self.done.extend(numbers_after(&request.new_text, "finished "));
        if self.done.len() == steps.len() {
            self.left = Some(0);
            return members.iter().copied().map(shutdown_request).collect();
        }
        let mut assignments = Vec::new();
        for (step, task) in steps.iter().zip(1..) {
            let is_free = |name: &&str| {
                self.owners.iter().all(|(task, owner)| owner != name || self.done.contains(task))
            };
            let is_ready = !self.owners.contains_key(&task)
                && step.blockers.iter().all(|blocker| self.done.contains(blocker));
            let owner = step.owner.or_else(|| members.iter().copied().find(is_free));
            if let Some(owner) = owner.filter(|_| is_ready) {
                self.owners.insert(task, owner);
                assignments.push(update(task, "owner", owner));
            }
        }
        assignments.into_iter().reduce(Reply::and).unwrap_or_else(|| text("Waiting."))
    }
}

fn load(tools: &str) -> Reply {
    let most = tools.split(',').count();
    tool("ToolSearch", json!({"query": format!("select:{tools}"), "max_results": most}))
}

fn update(task: usize, field: &str, value: impl Into<Value>) -> Reply {
    tool("TaskUpdate", json!({"taskId": task.to_string(), field: value.into()}))
}

fn shutdown_request(name: &str) -> Reply {
    tool(
        "SendMessage",
        json!({"to": name, "message": {"type": "shutdown_request", "reason": "Done."}}),
    )
}

fn agreement(request: &Request) -> Option<Reply> {
    let id = request.new_text.split_once("\"requestId\":\"")?.1.split_once('"')?.0;
    let response = json!({"type": "shutdown_response", "request_id": id, "approve": true});
    Some(tool("SendMessage", json!({"to": LEAD, "message": response})))
}
