//! Reading the event log as it grows.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use paneteam_model::{Event, Result};

use crate::io::if_present;
use crate::{Layout, io_error};

/// Follows the log across its rotation. It takes no lock, and waits for a line to be whole.
pub struct EventReader {
    path: PathBuf,
    file: Option<BufReader<File>>,
    line: Vec<u8>,
}

impl EventReader {
    /// From the oldest event that is kept.
    pub fn from_start(layout: &Layout) -> Self {
        Self {
            path: layout.events(),
            file: File::open(layout.older_events()).ok().map(BufReader::new),
            line: Vec::new(),
        }
    }

    /// From at most `bytes` before the present end.
    pub fn from_end(layout: &Layout, bytes: u64) -> Self {
        let open = || {
            let mut file = File::open(layout.events())?;
            let start = file.metadata()?.len().saturating_sub(bytes);
            file.seek(SeekFrom::Start(start)).map(|_| BufReader::new(file))
        };
        Self { path: layout.events(), file: open().ok(), line: Vec::new() }
    }

    /// The next event, or `None` until more are written. A line that does not parse is passed over.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        self.advance().map_err(io_error("read", &self.path))
    }

    fn advance(&mut self) -> io::Result<Option<Event>> {
        loop {
            if let Some(file) = &mut self.file {
                file.read_until(b'\n', &mut self.line)?;
                if self.line.ends_with(b"\n") {
                    let event = serde_json::from_slice(&self.line).ok();
                    self.line.clear();
                    if event.is_some() {
                        return Ok(event);
                    }
                    continue;
                }
            }
            let Some(current) = if_present(File::open(&self.path))? else { return Ok(None) };
            if let Some(file) = &mut self.file {
                if file.get_ref().metadata()?.ino() == current.metadata()?.ino() {
                    return Ok(None);
                }
                if !file.fill_buf()?.is_empty() {
                    continue;
                }
            }
            self.file = Some(BufReader::new(current));
            self.line.clear();
        }
    }
}
