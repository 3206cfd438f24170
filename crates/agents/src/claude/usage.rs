//! Tokens spent in this launch, read from the transcripts as they grow.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use paneteam_model::{Signal, Usage};
use serde::Deserialize;

/// Counts only what was spent since it was made: a resumed conversation's past is not the team's,
/// or has been counted already.
pub(super) struct Meter {
    since: Timestamp,
    transcript: Option<PathBuf>,
    /// How far each file has been read.
    offsets: HashMap<PathBuf, u64>,
    /// Each reply so far. A reply is written once for each of its blocks.
    replies: HashMap<String, Usage>,
    total: Usage,
}

#[derive(Deserialize)]
struct Line {
    timestamp: Timestamp,
    message: Reply,
}

#[derive(Deserialize)]
struct Reply {
    id: String,
    usage: Tokens,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
}

impl Meter {
    pub fn new(since: Timestamp) -> Self {
        let (offsets, replies, total) = Default::default();
        Self { since, transcript: None, offsets, replies, total }
    }

    /// Names the transcript of the current conversation.
    pub fn follow(&mut self, transcript: &Path) {
        self.transcript = Some(transcript.to_owned());
    }

    /// Reads what is new, and returns the total if it has grown.
    pub fn read(&mut self) -> Option<Signal> {
        let (transcript, before) = (self.transcript.clone()?, self.total);
        let subagents = fs::read_dir(transcript.with_extension("").join("subagents"));
        let subagents = subagents.into_iter().flatten().flatten().map(|entry| entry.path());
        for file in subagents.filter(|path| path.extension() == Some("jsonl".as_ref())) {
            let _ = self.read_file(file);
        }
        // It does not exist until the first prompt.
        let _ = self.read_file(transcript);
        let session = format!("launch at {}", self.since);
        (self.total != before).then_some(Signal::Used { session, total: self.total })
    }

    fn read_file(&mut self, path: PathBuf) -> io::Result<()> {
        let mut file = BufReader::new(File::open(&path)?);
        let offset = self.offsets.entry(path).or_default();
        file.seek(SeekFrom::Start(*offset))?;
        let mut line = Vec::new();
        // A line with no end is still being written.
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            *offset += line.len() as u64;
            let entry = serde_json::from_slice::<Line>(&line).ok();
            if let Some(Line { message, .. }) = entry.filter(|it| it.timestamp >= self.since) {
                let counted = self.replies.entry(message.id).or_default();
                let growth = Usage::from(message.usage).since(counted);
                *counted += growth;
                self.total += growth;
            }
            line.clear();
        }
        Ok(())
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let newly_cached = tokens.cache_creation_input_tokens.unwrap_or(0);
        Self {
            input_tokens: tokens.input_tokens.saturating_add(newly_cached),
            cached_tokens: tokens.cache_read_input_tokens.unwrap_or(0),
            output_tokens: tokens.output_tokens,
            cost_usd: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(year: u32, id: &str, output: u64) -> String {
        let usage = json!({"input_tokens": 10, "output_tokens": output,
            "cache_creation_input_tokens": 5, "cache_read_input_tokens": 100});
        let timestamp = format!("{year}-06-01T00:00:00.000Z");
        format!("{}\n", json!({"timestamp": timestamp, "message": {"id": id, "usage": usage}}))
    }

    #[test]
    fn each_reply_of_this_launch_counts_once_and_only_when_it_is_whole() {
        let directory = tempfile::tempdir().unwrap();
        let transcript = directory.path().join("talk.jsonl");
        let mut meter = Meter::new("2020-01-01T00:00:00Z".parse().unwrap());
        meter.follow(&transcript);
        let mut read = || match meter.read() {
            Some(Signal::Used { total: it, .. }) => {
                Some((it.input_tokens, it.cached_tokens, it.output_tokens))
            }
            _ => None,
        };
        assert_eq!(read(), None);

        let lines = [reply(2019, "old", 7), reply(2020, "a", 1), reply(2020, "a", 3), "?\n".into()];
        let whole = lines.concat() + &reply(2020, "b", 4);
        fs::write(&transcript, &whole[..whole.len() - 9]).unwrap();
        assert_eq!(read(), Some((15, 100, 3)));
        assert_eq!(read(), None);

        fs::write(&transcript, whole).unwrap();
        let subagents = directory.path().join("talk/subagents");
        fs::create_dir_all(&subagents).unwrap();
        fs::write(subagents.join("x.jsonl"), reply(2020, "a", 3) + &reply(2020, "c", 2)).unwrap();
        assert_eq!(read(), Some((45, 300, 9)));
    }
}
