//! Finding the team for a command that only looks, which may be one of Claude Code's own.

use std::ops::Deref;

use paneteam_model::{ErrorKind, Result};
use paneteam_native::{NativeTeam, View, claude_home};
use paneteam_ops::Ops;

use crate::cli::Global;
use crate::launch;

/// A team to look at.
pub enum Looking {
    Ours(Ops),
    Native(View),
}

impl Deref for Looking {
    type Target = Ops;

    fn deref(&self) -> &Ops {
        match self {
            Self::Ours(ops) => ops,
            Self::Native(view) => &view.ops,
        }
    }
}

impl Global {
    /// Like [`Global::connect`], but a running team of Claude Code's comes before an ended one of ours.
    pub fn look(&self) -> Result<Looking> {
        let ours = self.connect();
        if ours.as_ref().map_or_else(|error| error.kind != ErrorKind::NotFound, Ops::is_running) {
            return ours.map(Looking::Ours);
        }
        let named = self.named_team()?;
        match (NativeTeam::find(&claude_home(), named.as_ref(), &launch::current_dir()?), ours) {
            (Ok(native), Ok(ours)) if named.is_none() && !native.has_teammates()? => {
                Ok(Looking::Ours(ours))
            }
            (Ok(native), _) => View::open(native).map(Looking::Native),
            (Err(several), Err(_)) if several.kind == ErrorKind::Usage => Err(several),
            (Err(_), ours) => ours.map(Looking::Ours),
        }
    }
}
