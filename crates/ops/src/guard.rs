//! The part of the guard that needs the disk: real paths, and noticing a shell's edits.
//!
//! What a command will write cannot be known beforehand. So the files that others hold are looked
//! at before it and after it, and a change is put down to it unless the holder could have made it.

use std::path::{Path, PathBuf};

use paneteam_model::{Action, Name, Result, Team, Timestamp, shell};

/// `path` with no links or `..` in it, so that one file has one name. It need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let existing = path
        .ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    existing.unwrap_or_else(|| path.to_owned()).components().collect()
}

/// Follows the tool calls of one member.
#[derive(Debug, Default, Clone)]
pub struct Guard {
    /// Its latest command, if others held files when that began.
    line: String,
    watched: Vec<Watched>,
}

#[derive(Debug, Clone)]
struct Watched {
    path: PathBuf,
    holder: Name,
    modified: Option<Timestamp>,
    /// The holder's last touch, if that was over when the command began.
    settled: Option<Timestamp>,
}

fn modified(path: &Path) -> Option<Timestamp> {
    let age = path.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Timestamp::UNIX_EPOCH.checked_add(age).ok()
}

/// Whether something that the member started may still be running.
fn is_active(team: &mut Team, name: &Name) -> Result<bool> {
    team.presence(name).map(|presence| presence.turn.is_some() || presence.background)
}

impl Guard {
    /// Judges a call. Returns the reason for refusing it, if there is one.
    pub fn judge(
        &mut self,
        team: &mut Team,
        name: &Name,
        action: Action,
    ) -> Result<Option<String>> {
        self.report(team, name)?;
        self.watched.clear();
        let action = match action {
            Action::Edit(paths) => Action::Edit(paths.iter().map(|path| real_path(path)).collect()),
            action => action,
        };
        let refusal = team.guard(name, &action)?;
        if let (None, Action::Shell(line)) = (&refusal, action)
            && !shell::only_looks(&line)
        {
            for (path, hold) in team.holds()?.0.iter().filter(|(_, hold)| hold.holder != *name) {
                let modified = modified(path);
                let is_over = modified >= Some(hold.touched) || !is_active(team, &hold.holder)?;
                let settled = is_over.then_some(hold.touched);
                self.watched.push(Watched {
                    path: path.clone(),
                    holder: hold.holder.clone(),
                    modified,
                    settled,
                });
            }
            self.line = line;
        }
        Ok(refusal)
    }

    /// Tells the rules of each held file that the member's latest command has changed.
    pub fn report(&mut self, team: &mut Team, name: &Name) -> Result<()> {
        if !self.watched.is_empty() && !is_active(team, name)? {
            self.watched.clear();
        }
        for file in self.watched.extract_if(.., |file| modified(&file.path) != file.modified) {
            let holds = team.holds()?;
            let touched = holds.0.get(&file.path).map(|hold| hold.touched);
            if (touched.is_some() && touched == file.settled)
                || shell::aims_at(&self.line, &file.path)
            {
                team.trespassed(name, &self.line, &file.holder, &file.path)?;
            }
        }
        Ok(())
    }
}
