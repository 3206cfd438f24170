//! `paneteam completions`.

use clap::CommandFactory;
use paneteam_model::Result;

use crate::cli::Cli;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "paneteam", &mut script);
    crate::output::print(String::from_utf8_lossy(&script).trim_end())
}
