//! `paneteam manual`: the man pages and `docs/commands.md`, both from the command line's definition.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{Arg, Command, CommandFactory};
use paneteam_model::Result;
use paneteam_store::io_error;

use crate::cli::Cli;

const PREFACE: &str = "\
# Commands

<!-- Generated: cargo run -- manual > docs/commands.md -->

Every command takes `--team NAME` and `--json`. The team defaults to `$PANETEAM_TEAM`, then the one \
running in this project, then its latest. Data goes to stdout and the rest to stderr. \
[Scripting](scripting.md) has the exit codes and the JSON.
";

#[derive(clap::Args)]
pub struct Args {
    /// Write man pages into this directory, rather than print Markdown
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    match args.man {
        Some(dir) => {
            clap_mangen::generate_to(Cli::command(), &dir).map_err(io_error("write to", &dir))
        }
        None => crate::output::print(markdown().trim_end()),
    }
}

fn markdown() -> String {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let mut page = PREFACE.to_owned();
    describe_children(&root, &mut page);
    page
}

fn describe_children(parent: &Command, page: &mut String) {
    for command in parent
        .get_subcommands()
        .filter(|command| !command.is_hide_set() && command.get_name() != "help")
    {
        if command.has_subcommands() {
            describe_children(command, page);
            continue;
        }
        let name = command.get_bin_name().unwrap_or_default().trim_start_matches("paneteam ");
        let usage = command.clone().render_usage().to_string();
        let usage: Vec<_> = usage.trim_start_matches("Usage:").lines().map(str::trim).collect();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let _ = write!(page, "\n## {name}\n\n{about}.\n\n```text\n{}\n```\n", usage.join("\n"));
        let rows: String = command.get_arguments().filter_map(row).collect();
        if !rows.is_empty() {
            let _ = write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}");
        }
        let after = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        for paragraph in after.split_terminator("\n\n") {
            let lines: Vec<_> = paragraph.lines().map(str::trim).collect();
            let _ = match paragraph.starts_with("Example") {
                true => write!(page, "\n```sh\n{}\n```\n", lines[1..].join("\n")),
                false => write!(page, "\n{paragraph}\n"),
            };
        }
    }
}

fn row(arg: &Arg) -> Option<String> {
    let help = arg
        .get_help()
        .filter(|_| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help")?;
    Some(format!(
        "| `{}` | {} |\n",
        arg.to_string().replace('|', "\\|"),
        help.to_string().replace('|', "\\|")
    ))
}
