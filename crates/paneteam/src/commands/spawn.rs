//! `paneteam spawn`.

use std::path::PathBuf;

use paneteam_model::{Error, MemberSpec, Name, PermissionMode, Result, State};
use paneteam_ops::Ops;

use crate::cli::{Global, Patience, word};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  paneteam spawn reviewer --prompt 'Review src/auth for security problems'
  paneteam spawn builder --agent shell
  paneteam spawn bot --agent command -- ./bot.sh")]
pub struct Args {
    /// Its name: letters, digits, - and _
    #[arg(value_parser = word::<Name>)]
    name: Name,
    /// claude, codex, opencode, shell, command, external or one of your variants [default: the lead's]
    #[arg(long, value_name = "KIND")]
    agent: Option<String>,
    /// A role from .claude/agents, or a label that tasks can require
    #[arg(long)]
    role: Option<String>,
    /// Work to start now
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Standing instructions, which start no turn
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instructions: Option<String>,
    /// Its model [default: the lead's]
    #[arg(long)]
    model: Option<String>,
    /// Its reasoning effort [default: the lead's]
    #[arg(long)]
    effort: Option<String>,
    /// Its permission mode [default: the lead's]
    #[arg(long, value_name = "MODE", value_parser = word::<PermissionMode>)]
    permission_mode: Option<PermissionMode>,
    /// Its directory [default: the project's]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Give it a git worktree and branch of its own
    #[arg(long)]
    worktree: bool,
    /// Keep it read-only until its plan is approved
    #[arg(long)]
    plan: bool,
    /// Give it only the tasks that name it as owner
    #[arg(long)]
    no_auto_claim: bool,
    #[command(flatten)]
    patience: Patience,
    /// Arguments for its agent; for a command member, the program and its arguments
    #[arg(last = true)]
    args: Vec<String>,
}

impl Args {
    /// The member that is asked for, and how long to wait for it.
    pub fn into_spec(self) -> (MemberSpec, Patience) {
        let spec = MemberSpec {
            name: self.name,
            agent: self.agent,
            role: self.role,
            prompt: self.prompt,
            instructions: self.instructions,
            model: self.model,
            effort: self.effort,
            permission_mode: self.permission_mode,
            cwd: self.cwd,
            worktree: self.worktree,
            plan: self.plan,
            auto_claim: !self.no_auto_claim,
            args: self.args,
        };
        (spec, self.patience)
    }
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let (spec, patience) = args.into_spec();
    let name = spec.name.clone();
    let ops = global.connect()?;
    ops.spawn(&[spec])?;
    ops.unseen_changes(std::slice::from_ref(&name))?.iter().for_each(crate::output::warn);
    show_started(global, &ops, name, patience)
}

/// Prints a member once it is ready or blocked, and fails if it could not start.
pub fn show_started(global: &Global, ops: &Ops, name: Name, patience: Patience) -> Result<()> {
    ops.wait_for_start(std::slice::from_ref(&name), patience.timeout)?;
    let member = ops.member(&name)?;
    if member.state == State::Dead {
        let why = member.detail.as_deref().unwrap_or("its host has gone");
        return Err(Error::failed(
            format!("{name} is dead: {why}"),
            "mend the cause, then spawn it again",
        ));
    }
    global.show(&member, || super::status::member_line(&member))
}
