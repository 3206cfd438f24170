//! `paneteam restart`.

use paneteam_model::{Name, Result};

use crate::cli::{Global, Patience, word};

#[derive(clap::Args)]
pub struct Args {
    /// A teammate's name, or lead
    #[arg(value_parser = word::<Name>)]
    name: Name,
    /// Start a new conversation; the member keeps its task and mail
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    patience: Patience,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let ops = global.connect()?;
    ops.require_running()?;
    ops.apply(|team, actor| team.restart(actor, &args.name, args.fresh))?;
    super::spawn::show_started(global, &ops, args.name, args.patience)
}
