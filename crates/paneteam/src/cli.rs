//! The command line: every command, and the options they share.

use std::ffi::OsString;
use std::str::FromStr;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};
use paneteam_model::{Error, Kind, Name, Result, text};
use paneteam_ops::Ops;

use crate::commands::*;

const EXAMPLES: &str = "\
Examples:
  paneteam demo                          Watch a scripted team at work; needs no API key
  paneteam claude --teammate-mode tmux   Start Claude Code as the lead, and ask it for a team
  paneteam run paneteam.toml             Run a team file to its end
  paneteam send alice 'Use the v2 API'   Message a teammate from any shell in the project

Exit codes: 0 done, 1 failed, 2 usage, 3 not found, 4 refused by a rule, 5 timed out.";

/// Run a team of coding agents, each in its own terminal pane.
///
/// With no command, starts a team as `paneteam start` does.
#[derive(Parser)]
#[command(name = "paneteam", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(
    override_usage = "paneteam [OPTIONS] [-- <AGENT_ARGS>...]\n       paneteam <COMMAND> [OPTIONS]"
)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(flatten, next_help_heading = "Options for starting")]
    start: start::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args, Clone, Default)]
pub struct Global {
    /// The team [default: $PANETEAM_TEAM, then this project's]
    #[arg(long, global = true, value_name = "NAME", value_parser = word::<Name>, display_order = 900)]
    pub team: Option<Name>,
    /// Print JSON
    #[arg(long, global = true, display_order = 901)]
    pub json: bool,
}

impl Global {
    /// The team that was named, by flag or by variable.
    pub fn named_team(&self) -> Result<Option<Name>> {
        let from_env =
            || std::env::var(paneteam_ops::TEAM_VARIABLE).ok().filter(|name| !name.is_empty());
        self.team.clone().map(Ok).or_else(|| from_env().map(|name| name.parse())).transpose()
    }

    pub fn connect(&self) -> Result<Ops> {
        Ops::connect(self.named_team()?.as_ref())
    }
}

// The option of every command that waits.
#[derive(Args, Clone, Copy, Default, PartialEq)]
pub struct Patience {
    /// Give up after this many seconds, with exit code 5
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds")
}

/// Parses a value of ours, keeping the remedy in the complaint.
pub fn word<T: FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: Error| error.hint)
}

// Deferred, so that a run builds the options of one command and not of forty.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start a team, with the lead agent in this terminal
    Start(start::Args),
    /// Start a team led by Claude Code; options that are not ours go to it
    Claude(agent::Args),
    /// Start a team led by Codex; options that are not ours go to it
    Codex(agent::Args),
    /// Start a team led by opencode; options that are not ours go to it
    Opencode(agent::Args),
    /// Run a team file to its end and print the results
    Run(run::Args),
    /// Watch three scripted teammates build a small library; needs no API key
    Demo(demo::Args),
    /// Write a commented team file to start from
    Init(init::Args),
    /// Check a team file and show its tasks, without running it
    Check(check::Args),
    /// Check the agents, displays and settings of this machine
    Doctor(doctor::Args),
    /// Let the hooks and commands in this project's files run
    Trust(trust::Args),
    /// Add a teammate
    Spawn(spawn::Args),
    #[command(flatten)]
    Frequent(Frequent),
    /// Show the dashboard: what needs you, members, tasks and mail
    Watch(watch::Args),
    /// Print what has happened
    Log(log::Args),
    /// Show tokens by member and task, or set the budget
    Cost(cost::Args),
    /// List all teams
    Teams,
    /// Wait until every task is completed, or the team is stuck
    Wait(Patience),
    /// Give a member's pane the keyboard
    Focus(focus::Args),
    /// Print what is on a member's screen
    Peek(peek::Args),
    /// Cut a member's turn short, as Esc does
    Interrupt(interrupt::Args),
    /// Start a member again, with its conversation
    Restart(restart::Args),
    /// Change a member's model, effort or permission mode
    Set(set::Args),
    /// List what waits for your approval
    Approvals,
    /// Approve a permission, plan or command, or answer a question
    Approve(approvals::Answer),
    /// Refuse a permission, plan or command
    Deny(approvals::Answer),
    /// Stop a teammate, or the whole team
    Stop(stop::Args),
    /// Bring back a team that was stopped or killed
    Resume(resume::Args),
    /// Show a detached team in this terminal
    Attach,
    /// Bring the work done in worktrees into your branch
    Merge(merge::Args),
    /// Add a teammate to a team that Claude Code itself is running
    #[command(after_help = "Example:\n  paneteam join reviewer --agent codex")]
    Join(spawn::Args),
    /// Remove ended teams
    Clean,
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the command reference, or write man pages
    #[command(hide = true)]
    Manual(manual::Args),
    /// Serve the team's tools over MCP
    #[command(hide = true)]
    Mcp,
    /// Host one member in this pane
    #[command(hide = true)]
    Host(host::Args),
    /// Be the lead process of a team that has been prepared
    #[command(hide = true)]
    Lead(lead::Args),
}

// The commands that scripts run in loops.
#[derive(Subcommand)]
#[command(defer = true)]
enum Frequent {
    /// Send mail to a member, or to all
    Send(send::Args),
    /// Print your unread mail
    Inbox(inbox::Args),
    /// Work with the task board
    #[command(subcommand)]
    Task(task::Command),
    /// Show the members and the progress of the board
    Status,
}

impl Frequent {
    fn run(self, global: &Global) -> Result<()> {
        match self {
            Self::Send(args) => send::run(global, args),
            Self::Inbox(args) => inbox::run(global, args),
            Self::Task(command) => task::run(global, command),
            Self::Status => status::run(global),
        }
    }
}

impl Cli {
    /// Parses a [`Frequent`] command without building the others, which is slow.
    /// Help and mistakes are left to the whole parser.
    pub fn parse_frequent(args: &[OsString]) -> Option<Self> {
        #[derive(Parser)]
        struct Short {
            #[command(flatten)]
            global: Global,
            #[command(subcommand)]
            command: Frequent,
        }
        args.get(1)?.to_str().filter(|name| Frequent::has_subcommand(name))?;
        let Short { global, command } = Short::try_parse_from(args).ok()?;
        Some(Self { global, start: Default::default(), command: Some(Command::Frequent(command)) })
    }

    /// The error for a first word that is no command. The parser would suggest none, since it
    /// takes the word for an agent's argument that lacks its `--`.
    pub fn unknown_command(word: &str) -> Option<Error> {
        let mut cli = Self::command();
        cli.build();
        if word.starts_with('-') || cli.find_subcommand(word).is_some() {
            return None;
        }
        let listed = cli.get_subcommands().filter(|command| !command.is_hide_set());
        let by_meaning = match word {
            "list" | "ls" | "ps" | "members" => Some("status"),
            "kill" | "quit" | "exit" => Some("stop"),
            "dashboard" => Some("watch"),
            "version" => Some("--version"),
            _ => None,
        };
        let hint =
            match by_meaning.or_else(|| text::nearest(word, listed.map(clap::Command::get_name))) {
                Some(command) => format!("did you mean `paneteam {command}`?"),
                None => "`paneteam --help` lists them; give the lead a prompt with --prompt".into(),
            };
        Some(Error::usage(format!("there is no command {word:?}"), hint))
    }

    pub fn run(self) -> Result<()> {
        let global = &self.global;
        let Some(command) = self.command else { return start::run(global, self.start) };
        if self.start != start::Args::default() {
            return Err(Error::usage(
                "an option for starting stands before the command",
                "put it after the command",
            ));
        }
        match command {
            Command::Start(args) => start::run(global, args),
            Command::Claude(args) => agent::run(global, Kind::Claude, args),
            Command::Codex(args) => agent::run(global, Kind::Codex, args),
            Command::Opencode(args) => agent::run(global, Kind::Opencode, args),
            Command::Run(args) => run::run(global, args),
            Command::Demo(args) => demo::run(global, args),
            Command::Init(args) => init::run(global, args),
            Command::Check(args) => check::run(global, args),
            Command::Doctor(args) => doctor::run(global, args),
            Command::Trust(args) => trust::run(global, args),
            Command::Spawn(args) => spawn::run(global, args),
            Command::Frequent(command) => command.run(global),
            Command::Watch(args) => watch::run(global, args),
            Command::Log(args) => log::run(global, args),
            Command::Cost(args) => cost::run(global, args),
            Command::Teams => teams::run(global),
            Command::Wait(patience) => wait::run(global, patience),
            Command::Focus(args) => focus::run(global, args),
            Command::Peek(args) => peek::run(global, args),
            Command::Interrupt(args) => interrupt::run(global, args),
            Command::Restart(args) => restart::run(global, args),
            Command::Set(args) => set::run(global, args),
            Command::Approvals => approvals::list(global),
            Command::Approve(answer) => approvals::answer(global, answer, true),
            Command::Deny(answer) => approvals::answer(global, answer, false),
            Command::Stop(args) => stop::run(global, args),
            Command::Resume(args) => resume::run(global, args),
            Command::Join(args) => join::run(global, args),
            Command::Attach => attach::run(global),
            Command::Merge(args) => merge::run(global, args),
            Command::Clean => clean::run(global),
            Command::Completions(args) => completions::run(args),
            Command::Manual(args) => manual::run(args),
            Command::Mcp => mcp::run(global),
            Command::Host(args) => host::run(args),
            Command::Lead(args) => lead::run(global, args),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory};

    /// A doc comment on a struct of options would replace it, once those are built.
    #[test]
    fn each_command_keeps_its_description() {
        let descriptions = |parent: &Command| -> Vec<_> {
            let commands = parent.get_subcommands().filter(|it| it.get_name() != "help");
            commands.map(|it| it.get_about().map(ToString::to_string)).collect()
        };
        let (listed, mut built) = (super::Cli::command(), super::Cli::command());
        built.build();
        assert_eq!(descriptions(&built), descriptions(&listed));
        let task = |root: &Command| descriptions(root.find_subcommand("task").unwrap());
        assert_eq!(task(&built), task(&listed));
    }
}
