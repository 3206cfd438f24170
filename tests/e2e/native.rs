//! Showing and joining a team that the real Claude Code runs by itself.

use std::fs;
use std::path::{Path, PathBuf};

use paneteam_tests::{
    Cmd, Gate, LEAD, Pane, Reply, Sandbox, Value, json, processes, tag, team_tool, text, tool,
    wait_for, wait_until,
};

const CLAUDE: [&str; 3] = ["claude", "--teammate-mode", "tmux"];

/// Claude Code leading a team of its own.
struct Native<'a> {
    sandbox: &'a Sandbox,
    lead: Pane<'a>,
    directory: PathBuf,
}

impl<'a> Native<'a> {
    fn start(sandbox: &'a Sandbox, open: impl FnOnce(&[&str]) -> Pane<'a>) -> Self {
        sandbox.set_env("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1");
        sandbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
        sandbox.model.script(LEAD, [text("Ready to lead.")]);
        let lead = open(&[&CLAUDE[..], &[&format!("{} Lead a team.", tag(LEAD))]].concat());
        lead.wait_for("Ready to lead.");
        let teams = || fs::read_dir(sandbox.home().join(".claude/teams")).ok()?.next()?.ok();
        let directory = wait_for("its team", teams, Option::is_some).unwrap().path();
        Self { sandbox, lead, directory }
    }

    fn in_tmux(sandbox: &'a Sandbox) -> Self {
        Self::start(sandbox, |command| sandbox.tmux().start((200, 50), command))
    }

    /// Has the lead make these replies, and waits until its turn has ended.
    fn act(&self, replies: impl IntoIterator<Item = Reply>) {
        let step = self.sandbox.model.requests(LEAD).len();
        let done = format!("Done with step {step}.");
        self.sandbox.model.script(LEAD, replies.into_iter().chain([text(&done)]));
        self.lead.submit(&format!("Go on to step {step}."));
        self.lead.wait_for(&done);
    }

    fn spawn(&self, name: &str) {
        let prompt = format!("{} Wait for work.", tag(name));
        self.act([tool(
            "Agent",
            json!({"name": name, "description": "a teammate", "prompt": prompt}),
        )]);
        self.sandbox.model.hears(LEAD, "idle_notification").answered();
    }

    /// Runs `paneteam join` as from another pane of the lead's tmux.
    fn join(&self, args: &[&str]) -> Cmd {
        let tmux = format!("{},0,0", self.lead.tmux.socket().display());
        self.sandbox.cli(&["join"]).args(args).env("TMUX", tmux)
    }

    fn names(&self) -> Vec<String> {
        let roster = self.whole(&self.directory.join("config.json"));
        let members = roster["members"].as_array().unwrap();
        members.iter().map(|member| member["name"].as_str().unwrap().to_owned()).collect()
    }

    fn task(&self, id: &str) -> Value {
        let tasks =
            self.sandbox.home().join(".claude/tasks").join(self.directory.file_name().unwrap());
        self.whole(&tasks.join(format!("{id}.json")))
    }

    /// One of Claude Code's files, which it rewrites in place.
    fn whole(&self, file: &Path) -> Value {
        let read = || serde_json::from_str(&self.sandbox.read(file)?).ok();
        wait_for(&format!("all of {}", file.display()), read, Option::is_some).unwrap()
    }
}

fn create(subject: &str) -> Reply {
    tool("TaskCreate", json!({"subject": subject, "description": format!("All of: {subject}")}))
}

fn message(to: &str, message: Value) -> Reply {
    tool("SendMessage", json!({"to": to, "summary": "a note", "message": message}))
}

fn shut_down(name: &str) -> Reply {
    message(name, json!({"type": "shutdown_request", "reason": "all done"}))
}

#[test]
fn a_codex_teammate_joins_works_its_task_and_leaves_when_asked() {
    let sandbox = Sandbox::new();
    let team = Native::in_tmux(&sandbox);
    team.spawn("w1");
    team.join(&["ada", "--agent", "codex"]).ok();
    sandbox.wait_state("ada", "idle");
    assert_eq!(team.names(), [LEAD, "w1", "ada"]);
    let ada = sandbox.pane_of("ada");
    assert_eq!(ada.format("#{window_id} #{pane_active}"), team.lead.format("#{window_id} 0"));

    let finish = json!({"taskId": "2", "status": "completed", "result": "No races found."});
    let ask_peer = team_tool("SendMessage", json!({"to": "w1", "message": "Which lock is it?"}));
    sandbox.model.script("ada", [ask_peer, team_tool("TaskUpdate", finish)]);
    let assign = json!({"taskId": "2", "owner": "ada", "addBlockedBy": ["1"]});
    team.act([create("Write it"), create("Review it"), tool("TaskUpdate", assign)]);
    wait_for(
        "the copy",
        || sandbox.cli(&["task", "list"]).json(),
        |tasks| tasks[1]["owner"] == "ada",
    );
    assert_eq!(sandbox.task("2")["blockedBy"], json!(["1"]));
    assert!(sandbox.model.requests("ada").is_empty());

    team.act([tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}))]);
    sandbox.model.hears("ada", "All of: Review it");
    assert!(
        sandbox.model.hears("w1", "Which lock is it?").new_text.contains(r#"teammate_id="ada""#)
    );
    sandbox.model.hears(LEAD, "No races found.");
    sandbox.model.hears(LEAD, r#""from":"ada","idleReason":"available""#).answered();
    assert_eq!(
        (&team.task("2")["status"], &team.task("2")["owner"]),
        (&json!("completed"), &json!("ada"))
    );

    let mirror = sandbox.status()["leadPid"].as_u64().unwrap();
    team.act([message("ada", json!("Thank you, and goodbye."))]);
    sandbox.model.hears("ada", "Thank you, and goodbye.");
    sandbox.wait_caught_up("ada");
    team.act([shut_down("ada")]);
    processes::wait_gone(&[mirror.try_into().unwrap()]);
    assert_eq!(team.names(), [LEAD, "w1"]);
    assert!(!ada.exists());
    sandbox.model.wait(LEAD, |request| request.new_text.contains("shutdown_approved"));
}

#[test]
fn a_busy_teammate_may_decline_and_hands_back_its_task_when_stopped() {
    let sandbox = Sandbox::new();
    let team = Native::in_tmux(&sandbox);
    let gate = Gate::new();
    let decline =
        team_tool("AnswerShutdown", json!({"approve": false, "reason": "Half way through."}));
    let (busy, for_ever) =
        (paneteam_tests::bash("true").held(&gate), text("Never.").held(&Gate::new()));
    sandbox.model.script("ada", [busy, decline, for_ever]);
    team.act([create("Port it"), tool("TaskUpdate", json!({"taskId": "1", "owner": "ada"}))]);
    let joined = team.join(&["ada", "--agent", "claude"]).run().expect_code(0);
    assert!(joined.stderr.contains("Ask it to spawn one"), "{}", joined.stderr);
    sandbox.model.hears("ada", "Port it");
    wait_until("the task to be started", || team.task("1")["status"] == "in_progress");

    team.act([shut_down("ada")]);
    let inbox = team.directory.join("inboxes/ada.json");
    wait_until("the request to be taken", || sandbox.read(&inbox).is_some_and(|mail| mail == "[]"));
    gate.open();
    sandbox.model.nth("ada", 2);
    team.spawn("w1");
    let refusal = sandbox.model.hears(LEAD, "shutdown_rejected");
    assert_eq!(refusal.new_text.matches("Half way through.").count(), 1);

    sandbox.cli(&["stop"]).ok();
    assert_eq!(team.names(), [LEAD, "w1"]);
    assert_eq!(
        (&team.task("1")["status"], &team.task("1")["owner"]),
        (&json!("pending"), &Value::Null)
    );
}

#[test]
fn teammates_that_joined_act_only_as_themselves_and_end_with_the_team() {
    let sandbox = Sandbox::new();
    let team = Native::start(&sandbox, |command| sandbox.terminal((200, 50), command));
    let join = |name| sandbox.cli(&["join", name, "--agent", "command", "--", "cat"]);
    let hosts = ["ada", "bo"]
        .map(|name| u32::try_from(join(name).json()["pid"].as_u64().unwrap()).unwrap());
    assert_eq!(team.names(), [LEAD, "ada", "bo"]);

    assert!(join("Ada").fails(4).contains("already in the team"));
    assert!(sandbox.cli(&["send", "lead", "hello"]).fails(4).contains("run by Claude Code"));
    assert!(sandbox.cli(&["task", "add", "More"]).member("ada").fails(4).contains("ask the lead"));

    team.lead.submit("/exit");
    processes::wait_gone(&hosts);
    wait_until("the mirror to end", || sandbox.status()["running"] == false);
    wait_until("Claude Code to remove its team", || !team.directory.exists());
}

#[test]
fn status_tasks_and_the_dashboard_show_the_team_and_change_nothing() {
    let sandbox = Sandbox::new();
    let team = Native::in_tmux(&sandbox);
    team.spawn("w1");
    let cycle = json!({"taskId": "1", "owner": "w1", "addBlockedBy": ["2"], "addBlocks": ["2"]});
    team.act([create("Hen"), create("Egg"), tool("TaskUpdate", cycle)]);

    let status = sandbox.status();
    assert_eq!(status["team"], team.directory.file_name().unwrap().to_str().unwrap());
    assert_eq!((&status["running"], &status["tasks"]["pending"]), (&json!(true), &json!(2)));
    assert_eq!(
        (&status["members"][1]["name"], &status["members"][1]["agent"]),
        (&json!("w1"), &json!("claude"))
    );
    sandbox.wait_state("w1", "idle");
    let tasks = sandbox.cli(&["task", "list"]).json();
    assert_eq!((&tasks[0]["owner"], &tasks[1]["blockedBy"]), (&json!("w1"), &json!(["1"])));

    let dashboard = sandbox.terminal((100, 30), &["paneteam", "watch"]);
    dashboard.wait_for("Egg");
    sandbox.write(
        team.directory.join(format!("../../tasks/{}/3.json", status["team"].as_str().unwrap())),
        json!({"id": "3", "subject": "Omelette", "status": "pending"}).to_string(),
    );
    let screen = dashboard.wait_for("Omelette");
    assert!(!["Needs you", "stuck", "starting"].iter().any(|it| screen.contains(it)), "{screen}");
    assert_eq!(sandbox.status()["tasks"]["pending"], 3);
    dashboard.press("s");
    dashboard.submit("zed");
    dashboard.wait_for("read-only");
    assert!(!sandbox.state().join("teams").exists());
}

#[test]
fn with_no_such_team_join_says_how_to_start_one() {
    let error = Sandbox::new().cli(&["join", "ada", "--agent", "codex"]).json_error(3);
    assert!(error["hint"].as_str().unwrap().contains("claude --teammate-mode tmux"));
}
