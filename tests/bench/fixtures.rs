//! Teams of a given size, filled through the tools that agents use.

use paneteam_tests::{Mcp, Sandbox, json};

/// Members beside `ann` and `bob`, in a team that has a crowd.
const CROWD: usize = 48;

/// A headless team whose members `ann` and `bob` have no process.
pub fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.add_external(&["ann", "bob"]);
    sandbox
}

pub fn add_crowd(sandbox: &Sandbox) {
    crowd().for_each(|name| sandbox.add_external(&[&name]));
}

fn crowd() -> impl Iterator<Item = String> {
    (0..CROWD).map(|number| format!("extra{number}"))
}

/// Leaves this many tasks pending, and as many messages unread by `bob`.
pub fn add_backlog(sandbox: &Sandbox, count: usize) {
    let mut ann = sandbox.mcp("ann");
    add_tasks(&mut ann, count);
    for _ in 0..count {
        ann.call("SendMessage", json!({"to": "bob", "message": "An old message."}));
    }
    assert_eq!(sandbox.member("bob")["unread"], count);
}

/// Gives a team that has a crowd a past: messages that were read and tasks that were finished.
pub fn add_history(sandbox: &Sandbox, messages: usize, tasks: usize) {
    let mut ann = sandbox.mcp("ann");
    for _ in 0..messages.div_ceil(CROWD + 1) {
        ann.call("SendMessage", json!({"to": "*", "message": "An old message."}));
    }
    let read = |name: String| sandbox.cli(&["inbox", "--json"]).member(&name).ok().lines().count();
    assert!(crowd().chain(["bob".into()]).map(read).sum::<usize>() >= messages);

    add_tasks(&mut ann, tasks);
    ann.call("TaskUpdate", json!({"taskId": "1", "status": "in_progress"}));
    for id in 1..=tasks {
        ann.call("TaskUpdate", json!({"taskId": id.to_string(), "status": "completed"}));
    }
    assert_eq!(sandbox.status()["tasks"]["completed"], tasks);
}

/// Leaves this many tasks pending.
pub fn add_tasks(tools: &mut Mcp, count: usize) {
    let tasks = vec![json!({"subject": "An old task"}); count];
    tools.call("TaskCreate", json!({"tasks": tasks, "start": true}));
}
