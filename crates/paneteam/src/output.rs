//! Everything the command prints: data to stdout, the rest to stderr.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{ContentArrangement, Table, presets};
use paneteam_model::{Error, Result, Timestamp, text};
use serde::Serialize;

use crate::cli::Global;

/// Writes to stdout and flushes, so that success means it was taken.
pub fn write(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
}

pub fn cannot_print(error: io::Error) -> Error {
    Error::failed(format!("cannot print: {error}"), "check where the output is going")
}

/// Prints a line. A reader that has seen enough, as `head` has, ends the command quietly.
pub fn print(line: &str) -> Result<()> {
    match write(&format!("{line}\n")) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        written => written.map_err(cannot_print),
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| cannot_print(error.into()))
}

impl Global {
    /// Prints a result: as JSON if that was asked for, else as `human` words it.
    pub fn show(&self, value: &impl Serialize, human: impl FnOnce() -> String) -> Result<()> {
        let line = if self.json { to_json(value)? } else { text::printable(&human()) };
        if line.is_empty() { Ok(()) } else { print(line.trim_end()) }
    }
}

fn to_stderr(label: &str, style: Style, text: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{}", text::printable(text));
}

pub fn note(text: impl Display) {
    to_stderr("", Style::new(), &text.to_string());
}

pub fn warn(text: impl Display) {
    to_stderr("warning: ", AnsiColor::Yellow.on_default().bold(), &text.to_string());
}

pub fn report(json: bool, error: &Error) {
    if json {
        return note(serde_json::json!({ "error": error.message, "hint": error.hint }));
    }
    to_stderr("error: ", AnsiColor::Red.on_default().bold(), &error.message);
    to_stderr("hint: ", AnsiColor::Cyan.on_default().bold(), &error.hint);
}

/// Aligned columns, with no rules.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Disabled);
    table.set_header(header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// A value, or a dash for none.
pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

/// How long ago `time` was, in its largest unit.
pub fn ago(time: Timestamp) -> String {
    paneteam_tui::age(time, Timestamp::now())
}
