//! Shorthands for what most tests ask of a team, all through the command line.

use serde_json::Value;

use crate::{LEAD, Pane, Sandbox, wait_for};

impl Sandbox {
    /// Starts a team in the background with the person as its lead, and returns its status.
    /// `mode` is `headless`, or `tmux` for a private server.
    #[track_caller]
    pub fn start_team(&self, mode: &str) -> Value {
        self.cli(&["start", "--agent", "none", "--teammate-mode", mode, "--detach"]).json()
    }

    /// Starts a headless team under a Claude Code lead, whose first prompt is `Go.`
    #[track_caller]
    pub fn start_led_team(&self, options: &[&str]) {
        let start = ["claude", "--teammate-mode", "headless", "--detach", "--prompt", "Go."];
        self.cli(&start).args(options).ok();
    }

    /// Starts a team as a person does, with `paneteam AGENT ARGS` in a 200x50 tmux window, and
    /// returns the lead's pane once the lead is ready.
    #[track_caller]
    pub fn start_lead(&self, agent: &str, args: &[&str]) -> Pane<'_> {
        let command = [&["paneteam", agent, "--teammate-mode", "tmux"], args].concat();
        let pane = self.tmux().start((200, 50), &command);
        self.wait_ready(LEAD);
        pane
    }

    /// Waits until a team that is being started in a pane is running, and returns its status.
    #[track_caller]
    pub fn wait_running(&self) -> Value {
        wait_for("the team", || self.status_if_any(), |status| status["leadPid"].is_u64())
    }

    /// Adds members that have no process, for whom a test speaks with [`crate::Cmd::member`].
    #[track_caller]
    pub fn add_external(&self, names: &[&str]) {
        for name in names {
            self.cli(&["spawn", name, "--agent", "external"]).ok();
        }
    }

    /// What `paneteam status` says.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.cli(&["status"]).json()
    }

    fn status_if_any(&self) -> Value {
        serde_json::from_str(&self.cli(&["status", "--json"]).run().stdout).unwrap_or_default()
    }

    /// One member from the status; `null` if there is no such member, or no team yet.
    pub fn member(&self, name: &str) -> Value {
        let status = self.status_if_any();
        let mut members = status["members"].as_array().into_iter().flatten();
        members.find(|member| member["name"] == name).cloned().unwrap_or_default()
    }

    /// Waits until a member satisfies `ready`, and returns the member.
    #[track_caller]
    pub fn wait_member(&self, name: &str, what: &str, ready: impl FnMut(&Value) -> bool) -> Value {
        wait_for(&format!("{name} {what}"), || self.member(name), ready)
    }

    /// Waits until a member is in this state, and returns the member.
    #[track_caller]
    pub fn wait_state(&self, name: &str, state: &str) -> Value {
        self.wait_member(name, &format!("to be {state}"), |member| member["state"] == state)
    }

    /// Waits until a member's agent has started, and returns the member. `spawn` returns sooner
    /// when an agent is slow, which then shows as blocked for a while.
    #[track_caller]
    pub fn wait_ready(&self, name: &str) -> Value {
        self.wait_member(name, "to be ready", |it| {
            it["state"] == "idle" || it["state"] == "working"
        })
    }

    /// Waits until a member has read all its mail and is idle. A model can hear mail before its
    /// host has recorded that, so `idle` alone may still be the state from before the mail.
    #[track_caller]
    pub fn wait_caught_up(&self, name: &str) {
        self.wait_member(name, "to catch up", |it| it["unread"] == 0 && it["state"] == "idle");
    }

    /// Waits until a member has a tmux pane, and returns it.
    #[track_caller]
    pub fn pane_of(&self, name: &str) -> Pane<'_> {
        let member = self.wait_member(name, "to have a pane", |member| member["pane"].is_string());
        let status = self.status();
        let tmux = status["tmuxSocket"].as_str().map_or_else(|| self.tmux(), |at| self.tmux_at(at));
        tmux.pane(member["pane"].as_str().expect("just checked"))
    }

    /// What `paneteam task show` says.
    #[track_caller]
    pub fn task(&self, id: &str) -> Value {
        self.cli(&["task", "show", id]).json()
    }

    /// Waits until a task has this status, and returns the task.
    #[track_caller]
    pub fn wait_task(&self, id: &str, status: &str) -> Value {
        wait_for(&format!("task {id} to be {status}"), || self.task(id), |t| t["status"] == status)
    }

    /// The team's events, oldest first.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.cli(&["log"]).json_lines()
    }
}
