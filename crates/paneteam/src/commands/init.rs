//! `paneteam init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use paneteam_model::{Error, Result};
use paneteam_store::io_error;
use serde_json::json;

use crate::cli::Global;

const TEMPLATE: &str = include_str!("init.toml");

#[derive(clap::Args)]
pub struct Args {
    /// The team file to write
    #[arg(default_value = paneteam_config::TEAM_FILE)]
    file: PathBuf,
}

pub fn run(global: &Global, Args { file }: Args) -> Result<()> {
    let name = file.display();
    match File::create_new(&file).and_then(|mut new| new.write_all(TEMPLATE.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let hint = "name another file, as in `paneteam init review.toml`";
            return Err(Error::refused(format!("{name} already exists"), hint));
        }
        written => written.map_err(io_error("write", &file))?,
    }
    global.show(&json!({ "file": name.to_string() }), || {
        format!(
            "Wrote {name}. Edit it, then:\n  paneteam check {name}\n  paneteam run {name} --goal \"what the team is to do\""
        )
    })
}
