//! `paneteam hook`: an agent's hook, which reports to its host.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;

pub fn run(args: &[OsString]) -> ExitCode {
    let mut input = Vec::new();
    // Input that is cut short is judged as it stands, and the exit code holds even if printing fails.
    let _ = io::stdin().read_to_end(&mut input);
    let output = paneteam_agents::hook(args, &input);
    let _ = crate::output::write(&output.stdout);
    let _ = io::stderr().write_all(output.stderr.as_bytes());
    output.code.into()
}
