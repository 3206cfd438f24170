//! `paneteam interrupt`.

use paneteam_model::{Interrupt, Name, Result};

use crate::cli::{Global, Patience, word};

#[derive(clap::Args)]
pub struct Args {
    /// A teammate's name, or lead
    #[arg(value_parser = word::<Name>)]
    name: Name,
    #[command(flatten)]
    patience: Patience,
}

pub fn run(global: &Global, Args { name, patience }: Args) -> Result<()> {
    let ops = global.connect()?;
    ops.require_running()?;
    let was_busy = ops.apply(|team, actor| {
        team.member(&name).and_then(|_| team.interrupt(actor, &name, Interrupt::Pause))
    })?;
    if !was_busy {
        crate::output::warn(format!("{name} has no turn to interrupt"));
    }
    ops.wait_until("the turn to end", patience.timeout, |team| {
        Ok((team.presence(&name)?.interrupt.is_none() || !ops.is_running()).then_some(()))
    })?;
    let member = ops.member(&name)?;
    global.show(&member, || super::status::member_line(&member))
}
