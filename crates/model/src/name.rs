//! Names of members and teams.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A name in its one canonical form: lower case, and safe in a path, a shell and a tmux format.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

const LEAD: &str = "team-lead";
const PERSON: &str = "user";
const RUNTIME: &str = "paneteam";

impl Name {
    pub fn lead() -> Self {
        Self(LEAD.into())
    }

    /// The person who runs the team.
    pub fn person() -> Self {
        Self(PERSON.into())
    }

    /// The sender of paneteam's own notices.
    pub fn runtime() -> Self {
        Self(RUNTIME.into())
    }

    pub fn is_lead(&self) -> bool {
        self.0 == LEAD
    }

    pub fn is_person(&self) -> bool {
        self.0 == PERSON
    }

    pub fn is_runtime(&self) -> bool {
        self.0 == RUNTIME
    }

    /// The lead and the person direct the team; everyone else is a teammate.
    pub fn directs(&self) -> bool {
        self.is_lead() || self.is_person()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest valid name to free text, such as a directory's name.
    pub fn slug(text: &str, longest: usize) -> Option<Self> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let joined = joined.trim_start_matches('_');
        joined[..joined.len().min(longest)].parse().ok()
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bare = text.strip_prefix('@').unwrap_or(text);
        let valid = bare.len() <= 64
            && bare.starts_with(|c: char| c.is_ascii_alphanumeric())
            && bare.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-');
        if !valid {
            return Err(Error::usage(
                format!("{:?} is not a valid name", crate::text::clip(text, 80)),
                "use up to 64 ASCII letters, digits, - and _, starting with a letter or digit",
            ));
        }
        let name = bare.to_ascii_lowercase();
        Ok(if name == "lead" { Self::lead() } else { Self(name) })
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|error: Error| format!("{error}: {}", error.hint))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
