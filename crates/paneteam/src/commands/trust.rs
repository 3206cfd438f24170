//! `paneteam trust`.

use std::io::{IsTerminal, stdin};

use paneteam_config::Places;
use paneteam_config::trust::{self, Request};
use paneteam_model::{Error, Result};
use paneteam_store::Home;

use crate::cli::Global;
use crate::{launch, output};

#[derive(clap::Args)]
pub struct Args {
    /// Only show what is not trusted
    #[arg(long, conflicts_with = "yes")]
    list: bool,
    /// Do not ask first. With no terminal, nothing is asked
    #[arg(long, short)]
    yes: bool,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let home = Home::from_env()?;
    let places = Places::discover(&launch::current_dir()?, home.path())?;
    if let Some(member) = paneteam_ops::calling_member(&home).filter(|_| !args.list) {
        let message =
            format!("only the person may trust a repository's files, and this is {member}");
        return Err(Error::refused(message, "ask the person to run `paneteam trust`"));
    }
    let requests = trust::pending(&places)?;
    global.show(&requests, || describe(&requests))?;
    if args.list || requests.is_empty() {
        return Ok(());
    }
    output::note(
        "To trust a command is also to trust the scripts and code that it runs, however they change.",
    );
    if !args.yes && stdin().is_terminal() && !agrees() {
        return Err(Error::refused("nothing was trusted", "teams here start without the above"));
    }
    requests.iter().try_for_each(|request| request.grant(&places))?;
    output::note("Trusted, for teams that start from now on.");
    Ok(())
}

fn describe(requests: &[Request]) -> String {
    let entry = |Request { file, asks }: &Request| {
        let asks: String =
            asks.iter().map(|ask| format!("  - {}\n", ask.replace('\n', "\n    "))).collect();
        format!("{} asks paneteam to:\n{asks}", file.display())
    };
    if requests.is_empty() {
        "Nothing in this project waits to be trusted.".into()
    } else {
        requests.iter().map(entry).collect()
    }
}

fn agrees() -> bool {
    output::note("Trust all of this? [y/N]");
    let answer = stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}
