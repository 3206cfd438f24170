//! Writing a transaction's files, in two steps.
//!
//! Whatever needs space is done before the commit and changes no content, so a full disk leaves
//! the old state whole. A new file is published by rename. An existing one is overwritten in one
//! write, since renaming over a file makes ext4 flush it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use paneteam_model::Result;

use crate::io::{if_present, open_or_create, private_dir};
use crate::journal::Entry;
use crate::{Layout, io_error};

pub(crate) struct Prepared<'a>(Vec<(PathBuf, Step<'a>)>);

enum Step<'a> {
    Publish { staged: PathBuf },
    Overwrite { content: &'a str, length: u64 },
    Remove,
}

impl<'a> Prepared<'a> {
    pub fn new(layout: &Layout, entry: &'a Entry) -> Result<Self> {
        let mut prepared = Self(Vec::with_capacity(entry.writes.len()));
        for (index, (relative, content)) in entry.writes.iter().enumerate() {
            let path = layout.resolve(relative);
            let step = match content {
                None => Step::Remove,
                Some(content) => {
                    match if_present(path.metadata()).map_err(io_error("read", &path))? {
                        Some(found) => {
                            reserve(&path, found.len(), content.len() as u64)
                                .map_err(io_error("write", &path))?;
                            Step::Overwrite { content, length: found.len() }
                        }
                        None => Step::Publish { staged: stage(layout, index, &path, content)? },
                    }
                }
            };
            prepared.0.push((path, step));
        }
        Ok(prepared)
    }

    pub fn publishes(&self) -> usize {
        self.0.iter().filter(|(_, step)| matches!(step, Step::Publish { .. })).count()
    }

    pub fn apply(mut self) -> Result<()> {
        for (path, step) in std::mem::take(&mut self.0) {
            match step {
                Step::Publish { staged } => fs::rename(staged, &path),
                Step::Overwrite { content, length } => overwrite(&path, content, length),
                Step::Remove => if_present(fs::remove_file(&path)).map(drop),
            }
            .map_err(io_error("write", &path))?;
        }
        Ok(())
    }
}

impl Drop for Prepared<'_> {
    fn drop(&mut self) {
        for (_, step) in &self.0 {
            if let Step::Publish { staged } = step {
                // One that stays behind is overwritten by a later transaction.
                let _ = fs::remove_file(staged);
            }
        }
    }
}

fn stage(layout: &Layout, index: usize, target: &Path, content: &str) -> Result<PathBuf> {
    let parent = target.parent().expect("a record is in a directory");
    if !parent.is_dir() {
        private_dir(parent)?;
    }
    let staging = layout.dir.join("tmp");
    let staged = staging.join(index.to_string());
    let mut written = fs::write(&staged, content);
    if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        private_dir(&staging)?;
        written = fs::write(&staged, content);
    }
    written.inspect_err(|_| drop(fs::remove_file(&staged))).map_err(io_error("write", target))?;
    Ok(staged)
}

/// Grows a file with blanks, which JSON ignores. Within its last block no space can be lacking.
fn reserve(path: &Path, length: u64, needed: u64) -> io::Result<()> {
    const SMALLEST_BLOCK: u64 = 512;
    if needed <= length.next_multiple_of(SMALLEST_BLOCK) {
        return Ok(());
    }
    File::options()
        .write(true)
        .open(path)?
        .write_all_at(&vec![b' '; (needed - length) as usize], length)
}

fn overwrite(path: &Path, content: &str, length: u64) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    if length <= content.len() as u64 {
        return file.write_all_at(content.as_bytes(), 0);
    }
    // Padded, the file parses at every instant.
    let mut padded = content.as_bytes().to_vec();
    padded.resize(length as usize, b' ');
    file.write_all_at(&padded, 0)?;
    file.set_len(content.len() as u64)
}

/// Writes an entry's events at their place in the log, so that a replay repeats none.
pub(crate) fn write_events(layout: &Layout, entry: &Entry) -> io::Result<()> {
    if entry.events.is_empty() {
        return Ok(());
    }
    let file = open_or_create(&layout.events())?;
    let at = entry.events_at.min(file.metadata()?.len());
    file.write_all_at(entry.events.as_bytes(), at).inspect_err(|_| drop(file.set_len(at)))
}
