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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The verdict on messages 1 and 2, if their reader printed these ids and texts.
    fn verdict(printed: &[(u8, &str)]) -> Result<(usize, usize), String> {
        let project = tempfile::tempdir().unwrap();
        let write = |name: &str, messages: &[(u8, &str)]| {
            let line = |(id, text): &(u8, &str)| {
                format!("{}\n", json!({"id": id.to_string(), "to": reader(0), "text": text}))
            };
            fs::write(project.path().join(name), messages.iter().map(line).collect::<String>())
        };
        write(SENT, &[(1, "a"), (2, "b")]).unwrap();
        write(&inbox(&reader(0)), printed).unwrap();
        let path = project.path();
        std::panic::catch_unwind(|| check_mail(path, 1)).map_err(|why| *why.downcast().unwrap())
    }

    #[test]
    fn each_way_of_failing_a_reader_is_caught_and_a_repeat_is_only_counted() {
        assert_eq!(verdict(&[(1, "a"), (1, "a"), (2, "b")]), Ok((2, 1)));
        for (printed, fault) in [
            (&[(1, "a")][..], "lost"),
            (&[(1, "a"), (2, "changed")], "lost"),
            (&[(2, "b"), (1, "a")], "out of order"),
            (&[(1, "a"), (1, "b")], "share an id"),
            (&[(1, "a"), (2, "b"), (3, "a")], "under a new id"),
        ] {
            assert!(verdict(printed).unwrap_err().contains(fault), "{printed:?}");
        }
    }
}
