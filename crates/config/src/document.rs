//! The shape of paneteam's TOML. A team file and the person's config share their settings, so one
//! type reads both, and each refuses the keys that belong to the other.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU64;
use std::ops::Deref;
use std::path::PathBuf;

use paneteam_model::{Error, Kind, Mode, Name, PermissionMode, Result};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::source::{Source, suggest};

/// Room for a board of the greatest size.
pub(crate) const BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Document {
    pub agent: Option<Spanned<String>>,
    #[serde(alias = "mode")]
    pub teammate_mode: Option<Mode>,
    pub permission_mode: Option<PermissionMode>,
    pub constraints: Option<Spanned<PathBuf>>,
    pub budget: Budget,
    pub allowed_agents: Vec<Spanned<String>>,
    pub allowed_commands: List,
    pub file_ownership: Option<bool>,
    pub gate_seconds: Option<NonZeroU64>,
    pub retry_seconds: Option<NonZeroU64>,
    pub stall_seconds: Option<NonZeroU64>,
    pub worktrees: Worktrees,

    // Only in a team file.
    pub name: Option<Spanned<Name>>,
    pub lead: Option<Spanned<MemberTable>>,
    pub teammate: Vec<Spanned<MemberTable>>,
    pub task: Vec<Spanned<TaskTable>>,

    // Only in the person's config.
    pub cleanup_period_days: Option<Spanned<NonZeroU64>>,
    pub keys: BTreeMap<String, Spanned<String>>,
    pub agents: BTreeMap<Spanned<Name>, VariantTable>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in `budget.tokens = 2_000_000`")]
pub(crate) struct Budget {
    pub tokens: Option<NonZeroU64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [worktrees] table")]
pub(crate) struct Worktrees {
    pub copy: Option<List>,
    pub setup: Option<String>,
    pub gate: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of a member's options")]
pub(crate) struct MemberTable {
    pub name: Option<Spanned<Name>>,
    pub count: Option<Spanned<usize>>,
    pub agent: Option<Spanned<String>>,
    pub role: Option<Spanned<String>>,
    pub prompt: Option<Spanned<String>>,
    pub instructions: Option<Spanned<String>>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    pub cwd: Option<PathBuf>,
    pub worktree: bool,
    pub plan: bool,
    pub auto_claim: Option<bool>,
    /// The spelling of `spawn`'s flag.
    pub no_auto_claim: bool,
    pub args: Vec<String>,
    pub delegate: Option<Spanned<bool>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[task]] table")]
pub(crate) struct TaskTable {
    pub subject: Spanned<String>,
    pub description: Option<Spanned<String>>,
    pub key: Option<Spanned<String>>,
    pub blocked_by: Option<Spanned<List>>,
    pub owner: Option<Spanned<Name>>,
    pub role: Option<Spanned<String>>,
    pub files: Option<Spanned<List>>,
    pub run: Option<Spanned<String>>,
    pub verify: Option<Spanned<String>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an [agents.NAME] table")]
pub(crate) struct VariantTable {
    pub kind: Option<Kind>,
    pub program: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Document {
    pub fn parse(source: &Source) -> Result<Self> {
        toml::from_str(&source.text).map_err(|error| explain(source, &error))
    }

    /// The first key that only a team file may have, and its place.
    pub fn team_key(&self) -> Option<(&'static str, usize)> {
        let keys = [
            self.name.as_ref().map(|name| ("name", at(name))),
            self.lead.as_ref().map(|lead| ("lead", at(lead))),
            self.teammate.first().map(|teammate| ("teammate", at(teammate))),
            self.task.first().map(|task| ("task", at(task))),
        ];
        keys.into_iter().flatten().next()
    }

    /// The first key that only the person's config may have, and its place.
    pub fn personal_key(&self) -> Option<(&'static str, usize)> {
        let keys = [
            self.cleanup_period_days.as_ref().map(|days| ("cleanup_period_days", at(days))),
            self.keys.values().next().map(|key| ("keys", at(key))),
            self.agents.keys().next().map(|name| ("agents", at(name))),
        ];
        keys.into_iter().flatten().next()
    }
}

/// The byte at which a value starts.
pub(crate) fn at<T>(value: &Spanned<T>) -> usize {
    value.span().start
}

/// Adds the likely fix to the parser's complaint.
fn explain(source: &Source, error: &toml::de::Error) -> Error {
    let at = error.span().map_or(0, |span| span.start);
    let message = &error
        .message()
        .trim()
        .replace("a nonzero u64", "a whole number above 0")
        .replace("usize", "a whole number");
    let line = source.text.lines().nth(source.line(at) - 1).unwrap_or_default();
    let is_odd = |c: &char| !c.is_ascii() && (c.is_whitespace() || "“”‘’".contains(*c));
    if let Some(odd) = line.chars().take_while(|c| !"\"'#".contains(*c)).find(is_odd) {
        let hint = "type it again with plain spaces and straight quotes";
        return source.error(
            at,
            format!("this line has the character U+{:04X}", u32::from(odd)),
            hint,
        );
    }
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((key, known)) if message.starts_with("unknown field") => {
            source.error(at, format!("unknown key `{key}`"), suggest(key, "keys here", known))
        }
        Some((key, _)) if message.starts_with("missing field") => {
            source.error(at, format!("this table has no `{key}`"), format!("add a line: {key} = \"...\""))
        }
        _ if message.starts_with("invalid type: map, expected a sequence") => source.error(
            at,
            "this is one table where a list belongs",
            "write [[teammate]] and [[task]] with double brackets",
        ),
        _ => match message.rsplit_once(": use ") {
            Some((cause, fix)) => source.error(at, cause, format!("use {fix}")),
            None => source.error(
                at,
                message,
                "the file is TOML: text goes in straight quotes (\"\"\" for several lines, '...' to keep \
                 backslashes), lists in [brackets], and numbers, true and false in neither",
            ),
        },
    }
}

/// A list of strings, of which one may be written without brackets.
#[derive(Debug, Clone, Default)]
pub(crate) struct List(Vec<String>);

impl Deref for List {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;

        impl<'de> Visitor<'de> for OneOrMany {
            type Value = List;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of strings")
            }

            fn visit_str<E>(self, one: &str) -> Result<List, E> {
                Ok(List(vec![one.into()]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, many: A) -> Result<List, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(many)).map(List)
            }
        }

        deserializer.deserialize_any(OneOrMany)
    }
}
