//! The journal: one line for each transaction since the files were last flushed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use paneteam_model::Result;
use serde::{Deserialize, Serialize};

use crate::io::{flush, if_present, open_or_create};
use crate::{Layout, io_error};

/// One transaction. Applying it twice is the same as applying it once.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    /// Paths and their new contents; `None` removes the file.
    pub writes: Vec<(String, Option<String>)>,
    pub events: String,
    /// Where in the event log `events` belongs.
    pub events_at: u64,
}

impl Entry {
    fn line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("strings always serialise");
        line.pop();
        line.extend(seal(&line).bytes());
        line
    }

    /// `None` for a damaged line, which must not be replayed over files that are good.
    fn parse(line: &[u8]) -> Option<Self> {
        let (body, end) = line.split_at(line.len().checked_sub(seal(b"").len())?);
        let is_intact = end == seal(body).as_bytes();
        serde_json::from_slice(line).ok().filter(|it: &Self| is_intact && it.stays_inside_team())
    }

    fn stays_inside_team(&self) -> bool {
        let parts = self.writes.iter().flat_map(|(path, _)| Path::new(path).components());
        parts.into_iter().all(|part| matches!(part, Component::Normal(_)))
    }
}

/// The end of a line: one last key, with the checksum of all that is before it.
fn seal(body: &[u8]) -> String {
    format!(",\"crc\":\"{:08x}\"}}\n", crc32fast::hash(body))
}

pub(crate) struct Journal(PathBuf);

impl Journal {
    pub fn current(layout: &Layout) -> Self {
        Self(layout.dir.join("journal.jsonl"))
    }

    /// The journal whose files a checkpoint is flushing.
    pub fn retired(layout: &Layout) -> Self {
        Self(layout.dir.join("journal.1.jsonl"))
    }

    pub fn len(&self) -> Result<u64> {
        Ok(if_present(self.0.metadata())
            .map_err(io_error("read", &self.0))?
            .map_or(0, |found| found.len()))
    }

    /// Commits `entry` at offset `at`. Returns the open journal and its new length.
    pub fn append(&self, at: u64, entry: &Entry) -> Result<(Appended, u64)> {
        let line = entry.line();
        let file = open_or_create(&self.0).map_err(io_error("write", &self.0))?;
        if at == 0 {
            flush(self.0.parent().expect("the journal is in a directory"))?;
        }
        // If cutting off a torn line fails too, the next transaction does it.
        file.write_all_at(&line, at)
            .inspect_err(|_| drop(file.set_len(at)))
            .map_err(io_error("write", &self.0))?;
        Ok((Appended(file, self.0.clone()), at + line.len() as u64))
    }

    /// Visits each whole entry from `offset` on. Returns the offset after the last whole line.
    pub fn read_from(
        &self,
        offset: u64,
        mut visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<u64> {
        self.lines_from(offset, |line| Entry::parse(line).map_or(Ok(()), &mut visit))
    }

    /// The journal's path, if it has a whole line that [`Self::read_from`] passes over.
    pub fn path_if_damaged(&self) -> Result<Option<&Path>> {
        let mut is_damaged = false;
        self.lines_from(0, |line| {
            is_damaged |= Entry::parse(line).is_none();
            Ok(())
        })?;
        Ok(is_damaged.then_some(&self.0))
    }

    fn lines_from(
        &self,
        mut offset: u64,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<u64> {
        let failed = || io_error("read", &self.0);
        let Some(mut file) = if_present(File::open(&self.0)).map_err(failed())? else {
            return Ok(0);
        };
        file.seek(SeekFrom::Start(offset)).map_err(failed())?;
        let (mut lines, mut line) = (BufReader::new(file), Vec::new());
        while lines.read_until(b'\n', &mut line).map_err(failed())? > 0 && line.ends_with(b"\n") {
            offset += line.len() as u64;
            visit(&line)?;
            line.clear();
        }
        Ok(offset)
    }

    pub fn truncate(&self, length: u64) -> Result<()> {
        open_or_create(&self.0)
            .and_then(|file| file.set_len(length))
            .map_err(io_error("write", &self.0))
    }

    pub fn rename_to(&self, other: &Self) -> Result<()> {
        // Entries that nobody waited for must not be overtaken by those of the next journal.
        flush(&self.0)?;
        fs::rename(&self.0, &other.0).map_err(io_error("rename", &self.0))
    }

    /// Flushes every file that this journal wrote, after which it is not needed.
    pub fn discharge(&self, layout: &Layout) -> Result<()> {
        let mut paths = BTreeSet::new();
        self.read_from(0, |entry| {
            for (relative, _) in entry.writes {
                let path = layout.resolve(&relative);
                paths.extend(path.ancestors().take(3).map(Path::to_owned));
            }
            Ok(())
        })?;
        paths.iter().try_for_each(|path| flush(path))?;
        if_present(fs::remove_file(&self.0)).map(drop).map_err(io_error("remove", &self.0))
    }
}

/// A journal with a new entry that may not be on the medium yet.
pub(crate) struct Appended(File, PathBuf);

impl Appended {
    pub fn flush(&self) -> Result<()> {
        self.0.sync_data().map_err(io_error("flush", &self.1))
    }
}
