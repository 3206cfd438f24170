//! The `paneteam` command.

mod cli;
mod commands;
mod ending;
mod launch;
mod leading;
mod looking;
mod output;
mod progress;
mod tools;
mod unmerged;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};
use paneteam_model::Error;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    // An agent waits for its hook at every tool call, so that skips building the parser.
    if args.get(1).is_some_and(|command| command == "hook") {
        return commands::hook::run(&args[2..]);
    }
    let parsed =
        cli::Cli::parse_frequent(&args).map_or_else(|| cli::Cli::try_parse_from(&args), Ok);
    let cli = parsed.unwrap_or_else(|error| {
        let ours = args.iter().take_while(|arg| *arg != "--");
        let json = ours.into_iter().any(|arg| arg == "--json");
        let unknown = args.get(1).and_then(|word| cli::Cli::unknown_command(word.to_str()?));
        let unknown = unknown.or_else(|| stray_word(&error).filter(|_| takes_text(&args)));
        if error.use_stderr() && (json || unknown.is_some()) {
            output::report(json, &unknown.unwrap_or_else(|| usage_error(&error)));
            std::process::exit(error.exit_code());
        }
        error.exit()
    });
    let json = cli.global.json;
    match cli.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::report(json, &error);
            ExitCode::from(error.kind as u8)
        }
    }
}

/// Other commands take no loose text, and the parser's own usage line serves them better.
fn takes_text(args: &[OsString]) -> bool {
    args.get(1).is_some_and(|command| command == "send" || command == "task")
}

/// A word too many, which most often belongs to a text that lacks its quotes.
fn stray_word(error: &clap::Error) -> Option<Error> {
    let word = error.get(ContextKind::InvalidArg)?.to_string();
    (error.kind() == ErrorKind::UnknownArgument && !word.starts_with('-')).then(|| Error {
        hint: "put a text of several words in quotes; `--help` shows what the command takes".into(),
        ..usage_error(error)
    })
}

/// A parser's complaint as our own error.
fn usage_error(error: &clap::Error) -> Error {
    let text = error.to_string();
    let message = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::usage(message.trim(), "see `paneteam --help`")
}
