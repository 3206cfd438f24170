//! What the teammates write down in the project directory, and the verdict drawn from it.
//!
//! Nothing here reads paneteam's state, so a fault there cannot hide itself.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde_json::Value;

/// Messages whose `send` succeeded, as it printed them.
pub const SENT: &str = "sent";
/// Broken promises that a teammate saw for itself.
pub const FAULTS: &str = "faults";
/// The highest task that may finish, which keeps work under way for as long as the kills last.
pub const PACE: &str = "pace";

pub fn reader(number: usize) -> String {
    format!("puller-{number}")
}

/// What a reader's `inbox` printed.
pub fn inbox(reader: &str) -> String {
    format!("{reader}.inbox")
}

/// Opens a log on a fresh line, since its last writer may have been killed within one.
pub fn log(name: &str) -> io::Result<File> {
    let mut file = File::options().append(true).create(true).open(name)?;
    file.write_all(b"\n").map(|()| file)
}

fn messages(path: &Path) -> Vec<Value> {
    let bytes = fs::read(path).unwrap_or_default();
    bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}

pub fn assert_no_faults(project: &Path) {
    assert_eq!(fs::read_to_string(project.join(FAULTS)).unwrap_or_default(), "");
}

/// Checks the mail, and returns how many messages were acknowledged and how many repeated.
pub fn check_mail(project: &Path, readers: usize) -> (usize, usize) {
    let (mut delivered, mut texts, mut repeats) = (HashMap::new(), HashSet::new(), 0);
    for reader in (0..readers).map(reader) {
        let mut latest = 0;
        for message in messages(&project.join(inbox(&reader))) {
            let id: u64 = message["id"].as_str().and_then(|id| id.parse().ok()).expect("an id");
            assert_eq!(message["to"], reader, "misdelivered: {message}");
            if let Some(first) = delivered.insert(id, message.clone()) {
                assert_eq!(first, message, "two messages share an id");
                repeats += 1;
                continue;
            }
            assert!(
                texts.insert(message["text"].to_string()),
                "repeated under a new id: {message}"
            );
            assert!(id > latest, "out of order: {message}");
            latest = id;
        }
    }
    let delivered: HashSet<_> = delivered.values().map(Value::to_string).collect();
    let sent = messages(&project.join(SENT));
    for message in &sent {
        assert!(delivered.contains(&message.to_string()), "lost: {message}");
    }
    (sent.len(), repeats)
}
