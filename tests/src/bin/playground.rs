//! Opens a shell, or runs a command, in a sandbox: real agents, no key and no network.
//!
//! The model obeys lines in whatever an agent is told, and otherwise says `ok`:
//!
//! ```text
//! do: say WORDS
//! do: bash COMMAND
//! do: SendMessage {"to": "alice", "message": "Any of paneteam's tools, with its arguments."}
//! ```

use std::process::ExitCode;

use paneteam_tests::{Reply, Request, Sandbox, bash, team_tool, text};

#[expect(clippy::print_stderr, reason = "it greets the person")]
fn main() -> std::io::Result<ExitCode> {
    let sandbox = Sandbox::new();
    sandbox.model.default_policy(obey);
    // A login shell, such as tmux starts, would otherwise take the system's PATH.
    sandbox.shell(r#"printf 'PATH=%q\n' "$PATH" >~/.bash_profile"#).ok();
    let mut args = std::env::args_os().skip(1);
    let program = args.next().unwrap_or_else(|| {
        eprintln!("This shell is a sandbox. Run `paneteam claude`, then type `do: say Hello`.");
        "bash".into()
    });
    let status = sandbox.command(program).into_std().args(args).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn obey(request: &Request) -> Reply {
    // Mail to Claude Code opens with a line for its pane, which repeats the start of the mail.
    let lines = request.new_text.lines();
    let is_preview = |before: &str| before.contains("<cross-session-message");
    let said =
        [""].into_iter().chain(lines.clone()).zip(lines).filter(|(before, _)| !is_preview(before));
    let orders = said.filter_map(|(_, line)| Some(line.split_once("do: ")?.1));
    orders.filter_map(carry_out).reduce(Reply::and).unwrap_or_else(|| text("ok"))
}

fn carry_out(order: &str) -> Option<Reply> {
    match order.split_once(' ')? {
        ("say", words) => Some(text(words)),
        ("bash", command) => Some(bash(command)),
        (name, arguments) => Some(team_tool(name, serde_json::from_str(arguments).ok()?)),
    }
}
