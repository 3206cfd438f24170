//! Which events are worth the person's attention, and in what words.

use paneteam_model::{Event, EventKind};

/// The line to show the person for an event, if it needs them.
pub fn notice(event: &Event) -> Option<String> {
    let member = event.member.as_ref().map_or("the team", |member| member.as_str());
    let text = event.text.as_deref().unwrap_or_default();
    Some(match event.event {
        EventKind::ApprovalAsked => {
            let (kind, what) = text.split_once(": ").unwrap_or(("approval", text));
            format!("{member} needs you ({kind}): {what}. See `paneteam approvals`")
        }
        EventKind::State if text == "blocked" => format!("{member} needs you in its pane"),
        EventKind::State if ["limited", "failed", "dead"].contains(&text) => {
            format!("{member} is {text}")
        }
        EventKind::Stalled => format!("{member} shows {text}"),
        EventKind::Gate => format!("for {member}, {text}"),
        EventKind::Finished => "every task is completed".into(),
        EventKind::Stuck => format!("stuck: {text}"),
        EventKind::Budget if event.member.is_none() => text.into(),
        EventKind::Damaged => format!("a damaged file was {text}"),
        _ => return None,
    })
}
