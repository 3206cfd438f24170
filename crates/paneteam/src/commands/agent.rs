//! `paneteam claude`, `codex` and `opencode`: `start`, with every option that is not ours passed on.

use clap::{CommandFactory, Parser};
use paneteam_model::{Kind, Result};

use super::start;
use crate::cli::Global;

#[derive(clap::Args)]
#[command(after_help = "`paneteam start --help` lists our options.

Examples:
  paneteam claude --teammate-mode tmux
  paneteam claude --permission-mode acceptEdits --add-dir ../api
  paneteam codex --prompt 'Have three teammates review this branch'")]
pub struct Args {
    /// Options of `paneteam start`, mixed freely with the agent's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    args: Vec<String>,
}

#[derive(Parser)]
#[command(name = "paneteam", no_binary_name = true)]
struct Ours {
    #[command(flatten)]
    global: Global,
    #[command(flatten)]
    start: start::Args,
}

pub fn run(outer: &Global, kind: Kind, args: Args) -> Result<()> {
    let (ours, theirs) = split(args.args);
    let Ours { global, mut start } =
        Ours::try_parse_from(ours).map_err(|error| crate::usage_error(&error))?;
    (start.agent, start.args) = (Some(kind.to_string()), theirs);
    start::run(
        &Global { team: global.team.or(outer.team.clone()), json: global.json || outer.json },
        start,
    )
}

fn split(args: Vec<String>) -> (Vec<String>, Vec<String>) {
    let parser = Ours::command();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let mut args = args.into_iter();
    while let Some(arg) = args.next() {
        // The command has named the lead, so `--agent` is the agent's own flag here.
        let flag = arg
            .strip_prefix("--")
            .and_then(|flag| flag.split('=').next())
            .filter(|flag| *flag != "agent");
        match parser.get_arguments().find(|known| flag.is_some() && known.get_long() == flag) {
            Some(known) => {
                let value =
                    (known.get_action().takes_values() && !arg.contains('=')).then(|| args.next());
                ours.extend([arg].into_iter().chain(value.flatten()));
            }
            None if arg == "--" => theirs.extend([arg].into_iter().chain(args.by_ref())),
            None => theirs.push(arg),
        }
    }
    (ours, theirs)
}

#[cfg(test)]
mod tests {
    #[test]
    fn our_flags_are_ours_and_the_rest_go_to_the_agent() {
        let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
        let line =
            "--verbose --teammate-mode tmux --agent reviewer --detach --model=opus hello -- --json";
        let expected = (
            words("--teammate-mode tmux --detach --model=opus"),
            words("--verbose --agent reviewer hello -- --json"),
        );
        assert_eq!(super::split(words(line)), expected);
    }
}
