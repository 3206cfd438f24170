//! Judging a tool call before it happens: a read-only member changes nothing, and nobody changes
//! a file that another holds.

use std::path::PathBuf;

use crate::{Action, Member, Name, Result, Roster, Team, shell};

/// Words in the name of a tool that we do not know, which say that it looks or that it changes.
const LOOKING: &str =
    "describe diff docs fetch find get inspect list log lookup output read search show status view";
const CHANGING: &str = "add append apply cancel change clear close commit create delete drop edit exec \
                        execute insert mark merge modify move patch post purge push put remove rename replace reset \
                        run save send set truncate update upload write";

fn changes_something(action: &Action) -> bool {
    match action {
        Action::Read => false,
        Action::Edit(_) => true,
        Action::Shell(line) => !shell::only_looks(line),
        Action::Other(tool) => {
            // Both `read_file` and `ReadFile` are two words. An MCP server's name says nothing.
            let name = tool.rsplit("__").next().unwrap_or(tool);
            let mut spaced = String::new();
            for c in name.chars() {
                spaced.extend(c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
            }
            let has = |verbs: &str| spaced.split(['_', '-']).any(|word| shell::among(word, verbs));
            // Most things that are resolved are changed by it, but not a name into an id.
            !(has(LOOKING) || (has("resolve") && has("id"))) || has(CHANGING)
        }
    }
}

/// A path copied from the lead's words can lead an isolated member back into the checkout.
fn outside_worktree(roster: &Roster, member: &Member, paths: &[PathBuf]) -> Option<String> {
    let checkout = roster.checkout.as_ref().unwrap_or(&roster.project);
    let strays = |path: &&PathBuf| path.starts_with(checkout) && !path.starts_with(&member.cwd);
    let (path, own) = (paths.iter().find(strays)?.display(), member.cwd.display());
    Some(format!("{path} is in the person's checkout. Change your own copy, under {own}."))
}

impl Team<'_> {
    /// Returns the reason for refusing a tool call, if there is one. Paths have no links in them.
    pub fn guard(&mut self, name: &Name, action: &Action) -> Result<Option<String>> {
        if !changes_something(action) {
            return Ok(None);
        }
        let roster = self.roster()?;
        let restriction = if roster.member(name)?.needs_plan {
            "You are read-only until your plan is approved. Submit it with SubmitPlan."
        } else if name.is_lead() && roster.delegate {
            "You are in delegate mode and change nothing yourself. Give this to a teammate."
        } else {
            return match action {
                Action::Edit(paths) if roster.member(name)?.worktree => {
                    Ok(outside_worktree(&roster, roster.member(name)?, paths))
                }
                Action::Edit(paths) => self.hold(name, paths),
                _ => self.touch_holds(name).map(|()| None),
            };
        };
        Ok(Some(match action {
            Action::Shell(_) => format!(
                "{restriction} Commands that plainly only look do run, such as ls, cat, grep, find and git diff, \
                 with no redirection, variable or substitution."
            ),
            _ => restriction.into(),
        }))
    }
}
