//! Prints the README's picture: a real team in tmux, with Claude Code following a script.

mod svg;

use std::io::Write;
use std::path::Path;

use paneteam_tests::{
    Gate, LEAD, Reply, Sandbox, Size, json, team_tool, text, wait_for, write_file,
};

const SIZE: Size = (150, 54);
const PROMPT: &str = "Add email, SMS and push notifications. Use three teammates.";
const PLAN: &str = "I split this into six tasks:

1. **alice** defines the provider interface.
2. Email, SMS and push then run side by side, each in its own file.
3. The callers and the tests follow.

I'll be woken when every task is completed. Click a teammate's pane to talk to it.";
const TEAMMATES: [&str; 3] = ["alice", "bob", "carol"];

fn main() -> std::io::Result<()> {
    let sandbox = Sandbox::new();
    // Under the home directory, so that agents show it as `~/notify`.
    let project = sandbox.home().join("notify");
    std::fs::create_dir(&project)?;
    sandbox.claude_trusts(&project);
    sandbox.write(
        sandbox.home().join(".tmux.conf"),
        "set -g status off\nset -g focus-events on\nset -g mouse on\n",
    );

    sandbox.model.script(LEAD, [form_team(), text(PLAN)]);
    let (asked, never) = (Gate::new(), Gate::new());
    for name in TEAMMATES {
        let (project, asked, never) = (project.clone(), asked.clone(), never.clone());
        let mut steps = Vec::new().into_iter();
        sandbox.model.policy(name, move |request| {
            if let Some(task) = request.task_given() {
                steps = work(task, &project, &asked).into_iter();
            } else if name == "bob" && steps.len() == 0 {
                asked.open();
            }
            // With nothing left to do, a teammate is seen thinking.
            steps.next().unwrap_or_else(|| text("Done.").held(&never))
        });
    }

    let start = "cd ~/notify && exec paneteam claude --teammate-mode tmux --permission-mode acceptEdits --team notify";
    sandbox.set_env("PANETEAM_TEAM", "notify");
    let shell = sandbox.tmux().start(SIZE, &["bash"]);
    let terminal = shell.tmux.attach(SIZE);
    shell.submit(start);
    sandbox.wait_state(LEAD, "idle");
    shell.submit(PROMPT);
    for shown in ["Click a", "Message from @bob", "struct Sms", "struct Push"] {
        terminal.wait_for(shown);
    }
    let capture = || terminal.tmux.run(&["capture-pane", "-e", "-p", "-t", &terminal.id]);
    let screen = wait_for("the labels", capture, |screen| screen.contains("Push provider"));
    assert!(!screen.contains(&*sandbox.root().to_string_lossy()), "a path shows in:\n{screen}");
    std::io::stdout().write_all(svg::draw(&screen, SIZE).as_bytes())
}

fn form_team() -> Reply {
    let provider = |key: &str, subject, owner| {
        let files = [format!("src/{key}.rs")];
        json!({"key": key, "subject": subject, "owner": owner, "files": files, "blockedBy": ["trait"]})
    };
    let tasks = json!([
        {"key": "trait", "subject": "Define the provider interface", "owner": "alice"},
        provider("email", "Email provider", "alice"),
        provider("sms", "SMS provider", "bob"),
        provider("push", "Push provider", "carol"),
        {"key": "callers", "subject": "Migrate the callers", "blockedBy": ["email", "sms", "push"]},
        {"subject": "Integration tests", "blockedBy": ["callers"]},
    ]);
    let teammates = TEAMMATES.map(|name| json!({ "name": name }));
    team_tool("TaskCreate", json!({ "tasks": tasks }))
        .and(team_tool("SpawnTeammates", json!({ "teammates": teammates })))
}

/// A teammate's replies to being given a task. `asked` opens once bob has written to alice.
fn work(task: &str, project: &Path, asked: &Gate) -> Vec<Reply> {
    let write = |file: &str, code: &str| write_file(project.join("src").join(file), code);
    let provider = |name: &str, field: &str| {
        let code = format!(
            "pub struct {name} {{ {field} }}\n\nimpl Provider for {name} {{ /* ... */ }}\n"
        );
        write(&format!("{}.rs", name.to_lowercase()), &code)
    };
    match task {
        "1" => {
            let code = "pub trait Provider {\n    fn send(&self, note: &Note) -> Result<Id>;\n}\n";
            let done =
                json!({"taskId": "1", "status": "completed", "result": "See src/provider.rs"});
            vec![write("provider.rs", code), team_tool("TaskUpdate", done)]
        }
        "2" => vec![provider("Email", "relay: Smtp").held(asked)],
        "3" => {
            let ask = json!({"to": "alice", "message": "Should send() split long texts, or refuse them?"});
            vec![provider("Sms", "gateway: Url"), team_tool("SendMessage", ask)]
        }
        _ => vec![provider("Push", "token: DeviceToken")],
    }
}
