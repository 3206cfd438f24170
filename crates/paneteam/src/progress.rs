//! Live progress on stderr, for a team that has no screen of its own.

use paneteam_model::{Event, EventKind, Result};
use paneteam_ops::Ops;
use paneteam_store::{EventReader, Topic};

use crate::output;

fn line(event: &Event) -> Option<String> {
    let verb = match event.event {
        EventKind::TaskStarted => "started  ",
        EventKind::TaskCompleted => "completed",
        EventKind::TaskFailed => "FAILED   ",
        _ => return paneteam_lead::notice(event),
    };
    Some(format!("{verb} #{} {} ({})", event.task?, event.text.as_ref()?, event.member.as_ref()?))
}

/// Prints what `log` has and what follows, until `is_over`.
pub fn follow(ops: &Ops, mut log: EventReader, is_over: impl Fn() -> bool) -> Result<()> {
    let look = || {
        let mut over = is_over();
        let mut lines = Vec::new();
        while let Some(event) = log.next_event()? {
            over |= event.event == EventKind::TeamStopped;
            lines.extend(line(&event));
        }
        if !lines.is_empty() {
            output::note(lines.join("\n"));
        }
        Ok(over.then_some(()))
    };
    ops.store.wait_for(&Topic::Team, None, look).map(drop)
}
