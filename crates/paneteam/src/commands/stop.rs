//! `paneteam stop`.

use paneteam_model::{Error, Name, Result};
use paneteam_ops::{Holder, Stopping};

use crate::cli::{Global, Patience, word};
use crate::{output, unmerged};

#[derive(clap::Args)]
pub struct Args {
    /// The teammate [default: the whole team]
    #[arg(value_parser = word::<Name>)]
    name: Option<Name>,
    /// Do not ask a busy teammate first
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    patience: Patience,
}

pub fn run(global: &Global, Args { name, force, patience }: Args) -> Result<()> {
    let ops = global.connect()?;
    let Some(name) = name else {
        ops.stop_team(patience.timeout)?;
        let status = ops.status()?;
        return global.show(&status, || {
            format!(
                "Team {} has stopped.{}",
                ops.name(),
                unmerged::kept_by(ops.name(), &status.branches)
            )
        });
    };
    ops.request_stop(std::slice::from_ref(&name), force)?;
    let mut stopping = ops.wait_for_stop(&name, false, patience.timeout)?;
    if stopping == Stopping::Asked {
        if !global.json {
            output::note(format!("{name} is busy, and has been asked to stop."));
        }
        let forcing =
            |error| Error { hint: format!("`paneteam stop {name} --force` does not ask"), ..error };
        stopping = ops.wait_for_stop(&name, true, patience.timeout).map_err(forcing)?;
    }
    if let Stopping::Declined(reason) = stopping {
        return Err(Error::refused(
            format!("{name} declined to stop: {reason}"),
            "let it finish, or use --force",
        ));
    }
    let mut own = ops.branches().unwrap_or_default();
    own.retain(|branch| branch.holder == Holder::Member(name.to_string()));
    global.show(&ops.member(&name)?, || {
        format!("{name} has stopped.{}", unmerged::kept_by(ops.name(), &own))
    })
}
