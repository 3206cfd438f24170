//! `paneteam peek`.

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
    let screen = global.connect()?.peek(&args.name)?;
    global.show(&json!({ "name": args.name, "screen": screen }), || screen.clone())
}
