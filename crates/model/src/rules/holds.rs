//! One writer a file. A member's first edit of a file holds it until its task ends, or with no task
//! its turn, or until it lets go.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::{EventKind, Hold, Name, Result, Team, text};

impl Team<'_> {
    /// Takes all of `paths` or none. Returns the reason if another member holds one.
    pub(super) fn hold(&mut self, name: &Name, paths: &[PathBuf]) -> Result<Option<String>> {
        if !self.settings()?.file_ownership {
            return Ok(None);
        }
        let (holds, touched) = (self.holds()?, self.now);
        let mut held = paths.iter().filter_map(|path| holds.0.get_key_value(path));
        if let Some((path, Hold { holder, .. })) = held.find(|(_, hold)| hold.holder != *name) {
            self.holds_mut()?
                .0
                .entry(path.clone())
                .and_modify(|hold| hold.waiters.extend([name.clone()]));
            self.log(
                EventKind::Conflict,
                Some(name),
                &format!("{holder} holds {}", path.display()),
            );
            return Ok(Some(format!(
                "{holder} is editing {}. Do not change it by any other means. Do other work, or end your turn: \
                 you are told when it is free. {holder} can let go sooner, with TaskUpdate's releaseFiles.",
                path.display()
            )));
        }
        for path in paths {
            let new = || Hold { holder: name.clone(), waiters: BTreeSet::new(), touched };
            self.holds_mut()?.0.entry(path.clone()).or_insert_with(new).touched = touched;
        }
        Ok(None)
    }

    /// The member is about to do something that could change any file it holds.
    pub(super) fn touch_holds(&mut self, name: &Name) -> Result<()> {
        let now = self.now;
        if self.holds()?.0.values().any(|hold| hold.holder == *name) {
            let own = self.holds_mut()?.0.values_mut().filter(|hold| hold.holder == *name);
            own.for_each(|hold| hold.touched = now);
        }
        Ok(())
    }

    /// Lets go of the named files, or of all, and tells those who wait for them.
    pub fn release_files(&mut self, name: &Name, only: Option<&[PathBuf]>) -> Result<Vec<PathBuf>> {
        let holds = self.holds()?;
        let is_freed =
            |path, hold: &Hold| hold.holder == *name && only.is_none_or(|only| only.contains(path));
        let freed: Vec<_> = holds.0.iter().filter(|(path, hold)| is_freed(*path, hold)).collect();
        for (path, _) in &freed {
            self.holds_mut()?.0.remove(*path);
        }
        for waiter in freed.iter().flat_map(|(_, hold)| &hold.waiters).collect::<BTreeSet<_>>() {
            let awaited = freed.iter().filter(|(_, hold)| hold.waiters.contains(waiter));
            let paths = text::list(awaited.map(|(path, _)| path.display()));
            if !self.presence_mut(waiter)?.state.is_gone() {
                self.notify(
                    waiter,
                    format!("{name} has let go of {paths}. Read it again before you edit."),
                    true,
                )?;
            }
        }
        Ok(freed.into_iter().map(|(path, _)| path.clone()).collect())
    }

    /// Its task has ended, so a file that comes free is no reason to wake it.
    pub(super) fn stop_waiting_for_files(&mut self, name: &Name) -> Result<()> {
        if self.holds()?.0.values().any(|hold| hold.waiters.contains(name)) {
            self.holds_mut()?
                .0
                .values_mut()
                .for_each(|hold| hold.waiters.retain(|waiter| waiter != name));
        }
        Ok(())
    }

    /// A shell command of `name`'s has changed a file that `holder` held.
    pub fn trespassed(
        &mut self,
        name: &Name,
        line: &str,
        holder: &Name,
        path: &Path,
    ) -> Result<()> {
        let what = format!(
            "{} was changed by {name}'s command `{}` while {holder} held it.",
            path.display(),
            text::headline(line, 200)
        );
        self.log(EventKind::Conflict, Some(name), &what);
        self.notify(
            name,
            format!("{what} Leave that file alone, and tell {holder} what you changed."),
            true,
        )?;
        self.notify(holder, format!("{what} Read it again before you go on."), true)?;
        if name.is_lead() || holder.is_lead() {
            Ok(())
        } else {
            self.tell_lead(format!("{what} Both are told."))
        }
    }
}
