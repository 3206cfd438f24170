//! Ids: counted in memory, strings in JSON.

use std::fmt;
use std::str::FromStr;

use rangemap::RangeSet;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

macro_rules! id {
    ($(#[$doc:meta])* $id:ident, $what:literal, $hint:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub struct $id(pub u64);

        impl FromStr for $id {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                let digits = text.trim().trim_start_matches('#');
                // The largest number is left out so that `id + 1` never overflows.
                digits.parse().ok().filter(|id| *id < u64::MAX).map(Self).ok_or_else(|| {
                    let text = crate::text::clip(text, 80);
                    Error::not_found(format!("there is no {} {text:?}", $what), $hint)
                })
            }
        }

        impl TryFrom<String> for $id {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }

        impl From<$id> for String {
            fn from(id: $id) -> String {
                id.0.to_string()
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id!(
    /// A task. Ids are never reused, and lower ones are dispatched first.
    TaskId, "task", "task ids are numbers; list the tasks to see them"
);
id!(
    /// A message. Ids rise in the order of sending.
    MessageId, "message", "message ids are numbers, shown with each message"
);
id!(
    /// An entry of the approval queue.
    ApprovalId, "approval", "`paneteam approvals` lists what is waiting"
);

/// A set of tasks kept as ranges, so that a long history stays a few bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(u64, u64)>", into = "Vec<(u64, u64)>")]
pub struct TaskSet(RangeSet<u64>);

impl TaskSet {
    pub fn insert(&mut self, id: TaskId) {
        self.0.insert(id.0..id.0 + 1);
    }

    pub fn remove(&mut self, id: TaskId) {
        self.0.remove(id.0..id.0 + 1);
    }

    pub fn contains(&self, id: TaskId) -> bool {
        self.0.contains(&id.0)
    }

    pub fn first(&self) -> Option<TaskId> {
        self.0.first().map(|range| TaskId(range.start))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|range| (range.end - range.start) as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = TaskId> + '_ {
        self.0.iter().cloned().flatten().map(TaskId)
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }
}

impl TryFrom<Vec<(u64, u64)>> for TaskSet {
    type Error = &'static str;

    fn try_from(ranges: Vec<(u64, u64)>) -> Result<Self, Self::Error> {
        let mut room = crate::limits::TASKS as u64;
        let mut set = RangeSet::new();
        for (first, last) in ranges {
            let span = last.checked_sub(first).filter(|span| *span < room && last < u64::MAX);
            room -= span.ok_or("a range of task ids is impossible")? + 1;
            set.insert(first..last + 1);
        }
        Ok(Self(set))
    }
}

impl From<TaskSet> for Vec<(u64, u64)> {
    fn from(set: TaskSet) -> Self {
        set.0.iter().map(|range| (range.start, range.end - 1)).collect()
    }
}
