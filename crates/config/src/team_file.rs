//! A team file: who is on the team and what it is to do, checked whole before anything runs.

mod members;
mod tasks;

use std::path::Path;

use paneteam_model::{MemberSpec, Name, Result, TaskDraft, limits};
use toml::Spanned;

use crate::document::{self, Document, at};
use crate::source::Source;

const GOAL: &str = "{goal}";

/// A checked team file. Its settings take effect through [`Config::load`](crate::Config::load),
/// which also checks the agents and roles that it names.
#[derive(Debug, Clone)]
pub struct TeamFile {
    pub name: Option<Name>,
    /// Without one, the person leads.
    pub lead: Option<MemberSpec>,
    /// The lead may coordinate but not edit.
    pub delegate: bool,
    /// One for each member, so a `count` is already spelt out.
    pub teammates: Vec<MemberSpec>,
    /// In the file's order. Each blocker is the key of one of them.
    pub tasks: Vec<TaskDraft>,
    pub(crate) source: Source,
    pub(crate) document: Document,
    pub(crate) warnings: Vec<String>,
}

impl TeamFile {
    /// Reads and checks the file. `goal` replaces `{goal}` in its prose, and never in a command.
    pub fn load(path: &Path, goal: Option<&str>) -> Result<Self> {
        let source = Source::read(path, document::BYTES).map_err(|mut error| {
            if !path.exists() {
                error.hint =
                    "check the path; `paneteam init` writes a team file to start from".into();
            }
            error
        })?;
        let document = Document::parse(&source)?;
        if let Some((key, at)) = document.personal_key() {
            let hint = "move it to your own paneteam/config.toml, in ~/.config";
            return Err(source.error(at, format!("a team file cannot set `{key}`"), hint));
        }
        let mut reader = Reader { source: &source, goal, warnings: Vec::new() };
        let lead = document.lead.as_ref().map(|table| reader.lead(table)).transpose()?;
        let teammates = reader.teammates(&document.teammate, lead.is_some())?;
        let tasks = reader.tasks(&document.task)?;
        reader.check_takers(&document.task, lead.as_ref(), &teammates)?;
        let mut warnings = reader.warnings;
        if goal.is_some_and(|goal| goal != GOAL) && !source.text.contains(GOAL) {
            warnings.push(format!(
                "{} has no {GOAL}, so nobody is told the goal; put {GOAL} in a prompt or a task",
                path.display()
            ));
        }
        if lead.is_none() && teammates.is_empty() {
            warnings
                .push(format!("{} has no members; add a [[teammate]] or a [lead]", path.display()));
        }
        let delegate = document.lead.as_ref().and_then(|lead| lead.get_ref().delegate.as_ref());
        Ok(Self {
            name: document.name.clone().map(Spanned::into_inner),
            delegate: delegate.is_some_and(|on| *on.get_ref()),
            lead,
            teammates,
            tasks,
            source,
            document,
            warnings,
        })
    }

    /// Checks a file that may need a goal without giving it one.
    pub fn preview(path: &Path) -> Result<Self> {
        Self::load(path, Some(GOAL))
    }

    /// The file, as it was named.
    pub fn path(&self) -> &Path {
        &self.source.path
    }
}

/// Turns the tables of one file into requests.
struct Reader<'a> {
    source: &'a Source,
    goal: Option<&'a str>,
    warnings: Vec<String>,
}

impl Reader<'_> {
    /// Text for a model to read, with the goal filled in. Blank text counts as none.
    fn prose(
        &self,
        what: &str,
        text: Option<&Spanned<String>>,
        limit: usize,
    ) -> Result<Option<String>> {
        let Some(text) = text else { return Ok(None) };
        let goals = text.get_ref().matches(GOAL).count();
        if goals > 0 && self.goal.is_none() {
            let message = format!("this {what} uses {GOAL}, and no goal was given");
            return Err(self.source.error(
                at(text),
                message,
                "add --goal \"what the team is to do\"",
            ));
        }
        let goal = self.goal.unwrap_or_default();
        if text.get_ref().len() - goals * GOAL.len() + goals * goal.len() > limit {
            return Err(self.source.locate(at(text), limits::too_long(what, limit)));
        }
        let filled = text.get_ref().replace(GOAL, goal);
        Ok(word(Some(&filled)))
    }

    /// Notes something that is allowed but probably not meant. A few such notes are enough.
    fn doubt(&mut self, at: usize, message: String, hint: &str) {
        if self.warnings.len() < 10 {
            self.warnings.push(self.source.error(at, message, hint).with_hint());
        }
    }
}

/// A value without the space round it. A blank one counts as none.
pub(crate) fn word(value: Option<&String>) -> Option<String> {
    value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The same, for a value in which case does not count.
pub(crate) fn lower(value: Option<&String>) -> Option<String> {
    word(value).map(|value| value.to_lowercase())
}
