//! `paneteam focus`.

use paneteam_model::{Name, Result};
use serde_json::json;

use crate::cli::{Global, word};

#[derive(clap::Args)]
pub struct Args {
    /// A teammate's name, or lead
    #[arg(value_parser = word::<Name>)]
    name: Name,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    global.connect()?.focus(&args.name)?;
    global.show(&json!({ "name": args.name }), String::new)
}
