//! `paneteam start`.

use paneteam_model::{Error, MemberSpec, Name, PermissionMode, Result};
use paneteam_ops::Founding;

use crate::cli::{Global, word};
use crate::launch::{self, Display, Preparation};

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Args {
    /// The lead: claude, codex, opencode, one of your variants, or none to lead yourself
    #[arg(long, value_name = "KIND")]
    pub agent: Option<String>,
    /// The lead's first prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// The lead's model, which teammates of its kind inherit
    #[arg(long)]
    model: Option<String>,
    /// The lead's reasoning effort, which teammates of its kind inherit
    #[arg(long)]
    effort: Option<String>,
    /// manual, acceptEdits, plan, auto, dontAsk or bypassPermissions
    #[arg(long, value_name = "MODE", value_parser = word::<PermissionMode>)]
    permission_mode: Option<PermissionMode>,
    /// The lead coordinates but does not edit
    #[arg(long)]
    delegate: bool,
    #[command(flatten)]
    display: Display,
    /// Arguments for the lead's agent
    #[arg(last = true, value_name = "AGENT_ARGS")]
    pub args: Vec<String>,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let Args { agent, prompt, model, effort, permission_mode, delegate, display, args } = args;
    let preparation = Preparation::new(launch::current_dir()?, None, display)?;
    let person_leads = agent.as_ref().is_some_and(|agent| agent.eq_ignore_ascii_case("none"));
    if person_leads
        && (prompt.is_some() || model.is_some() || effort.is_some() || delegate || !args.is_empty())
    {
        return Err(Error::usage(
            "with `--agent none` there is no lead agent to give that to",
            "leave one of the two out",
        ));
    }
    let lead = MemberSpec { agent, prompt, model, effort, args, ..MemberSpec::new(Name::lead()) };
    let mut founding = Founding { delegate, ..preparation.founding(global)? };
    founding.permission_mode = permission_mode.or(founding.permission_mode);
    founding.members.extend((!person_leads).then_some(lead));
    let ops = preparation.found(founding)?;
    preparation.launch(global, &ops)
}
