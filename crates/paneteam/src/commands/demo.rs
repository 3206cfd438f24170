//! `paneteam demo`: a real run of a team file whose teammates are scripts.

use std::path::Path;

use paneteam_model::Result;
use paneteam_store::io_error;

use super::run;
use crate::cli::Global;
use crate::launch::Display;
use crate::output;

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../demo/", $name)))),*] };
}

const FILES: [(&str, &str); 8] = files![
    "paneteam.toml",
    "step.sh",
    "parts/provider.sh",
    "parts/email.sh",
    "parts/sms.sh",
    "parts/push.sh",
    "parts/notify.sh",
    "parts/test.sh"
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    display: Display,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let dir = tempfile::Builder::new()
        .prefix("paneteam-demo-")
        .tempdir()
        .map_err(io_error("create", "a temporary directory".as_ref()))?;
    for (name, content) in FILES {
        let path = dir.path().join(name);
        let parent = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(parent)
            .and_then(|()| std::fs::write(&path, content))
            .map_err(io_error("write", &path))?;
    }
    std::env::set_current_dir(dir.path()).map_err(io_error("work in", dir.path()))?;
    output::note(
        "Three teammates build and test a small notification library.\n\
         They are shell scripts, not models.",
    );
    let detach = args.display.detach;
    let args =
        run::Args { file: paneteam_config::TEAM_FILE.into(), goal: None, display: args.display };
    let (preparation, ops) = run::prepare(global, args)?;
    let outcome = preparation.launch(global, &ops);
    if detach || outcome.is_err() {
        output::note(format!("The demo's files are in {}.", dir.keep().display()));
        return outcome;
    }
    output::note(
        "\nThose teammates were shell scripts. For a team of real agents, run\n\
         `paneteam claude`, `paneteam codex` or `paneteam opencode` in your project.",
    );
    ops.store.remove()
}
