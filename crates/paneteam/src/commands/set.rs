//! `paneteam set`.

use clap::builder::BoolishValueParser;
use paneteam_model::{Name, PermissionMode, Result, Tuning};

use crate::cli::{Global, word};

#[derive(clap::Args)]
pub struct Args {
    /// A teammate's name, or lead
    #[arg(value_parser = word::<Name>)]
    name: Name,
    #[command(flatten)]
    settings: Settings,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Settings {
    /// Its model, from its next turn on
    #[arg(long)]
    model: Option<String>,
    /// Its reasoning effort, from its next turn on
    #[arg(long)]
    effort: Option<String>,
    /// Its permission mode
    #[arg(long, value_name = "MODE", value_parser = word::<PermissionMode>)]
    permission_mode: Option<PermissionMode>,
    /// Whether the lead only coordinates
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    delegate: Option<bool>,
}

pub fn run(global: &Global, Args { name, settings }: Args) -> Result<()> {
    let Settings { model, effort, permission_mode, delegate } = settings;
    let ops = global.connect()?;
    ops.apply(|team, actor| {
        team.tune(actor, &name, &Tuning { model, effort, permission_mode, delegate })
    })?;
    global.show(&ops.member(&name)?, || format!("{name} is set."))
}
