//! What an agent may touch: nothing before its plan is approved, and no file that another holds.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::{Action, Hold, Name, Result, Team, text};

impl Team<'_> {
    /// Judges a tool call before it happens. Returns the reason for refusing it, if there is one.
    pub fn guard(&mut self, name: &Name, action: &Action) -> Result<Option<String>> {
        let roster = self.roster()?;
        let member = roster.member(name)?;
        let changes = match action {
            Action::Read | Action::Other(_) => false,
            Action::Shell(line) => !crate::only_looks(line),
            Action::Edit(_) => true,
        };
        if changes {
            if member.needs_plan {
                return Ok(Some(
                    "You are read-only until your plan is approved. Submit it with SubmitPlan."
                        .into(),
                ));
            }
            if name.is_lead() && roster.delegate {
                return Ok(Some("You are in delegate mode and change nothing yourself. Give this to a teammate.".into()));
            }
        }
        match action {
            Action::Edit(paths) if !member.worktree && self.settings()?.file_ownership => {
                self.hold(name, paths)
            }
            _ => Ok(None),
        }
    }

    fn hold(&mut self, name: &Name, paths: &[PathBuf]) -> Result<Option<String>> {
        let holds = self.holds()?;
        let taken =
            paths.iter().find(|path| holds.0.get(*path).is_some_and(|hold| hold.holder != *name));
        if let Some((path, hold)) = taken.and_then(|path| holds.0.get_key_value(path)) {
            self.holds_mut()?
                .0
                .entry(path.clone())
                .and_modify(|hold| hold.waiters.extend([name.clone()]));
            return Ok(Some(format!(
                "{} is editing {}. Do not change it by any other means. Do other work, or end your turn: \
                 you are told when it is free.",
                hold.holder,
                path.display()
            )));
        }
        for path in paths.iter().filter(|path| !holds.0.contains_key(*path)) {
            self.holds_mut()?
                .0
                .insert(path.clone(), Hold { holder: name.clone(), waiters: BTreeSet::new() });
        }
        Ok(None)
    }

    /// Lets go of the named files, or of all, and tells those who wait for them.
    pub fn release_files(&mut self, name: &Name, only: Option<&[PathBuf]>) -> Result<()> {
        let holds = self.holds()?;
        let freed = holds.0.iter().filter(|(path, hold)| {
            hold.holder == *name && only.is_none_or(|only| only.contains(path))
        });
        let freed: Vec<_> = freed.collect();
        for (path, _) in &freed {
            self.holds_mut()?.0.remove(*path);
        }
        for waiter in freed.iter().flat_map(|(_, hold)| &hold.waiters).collect::<BTreeSet<_>>() {
            let paths = freed
                .iter()
                .filter(|(_, hold)| hold.waiters.contains(waiter))
                .map(|(path, _)| path.display());
            if !self.presence_mut(waiter)?.state.is_gone() {
                self.notify(
                    waiter,
                    format!(
                        "{name} has let go of {}. Read it again before you edit.",
                        text::list(paths)
                    ),
                    true,
                )?;
            }
        }
        Ok(())
    }
}
