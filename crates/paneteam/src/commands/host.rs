//! `paneteam host`: what each pane runs.

use std::path::PathBuf;

use paneteam_model::Result;

#[derive(clap::Args)]
pub struct Args {
    socket: PathBuf,
    ticket: String,
}

pub fn run(args: Args) -> Result<()> {
    paneteam_host::run(&args.socket, &args.ticket)
}
