//! Real hook input and status reports, damaged and in any order.

use paneteam_mangle::{damage, seeded};
use proptest::collection::vec;
use proptest::sample::select;

use super::*;

fn inputs() -> Vec<String> {
    let question = json!({"questions": [{"question": "Which?", "options": [{"label": "a"}]}]});
    let hooks = [
        ("SessionStart", json!({"source": "compact"})),
        ("UserPromptSubmit", json!({"prompt": "Go.", "permission_mode": "plan"})),
        ("PreCompact", json!({"trigger": "manual"})),
        ("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}})),
        (
            "PreToolUse",
            json!({"tool_name": "Edit", "agent_id": "a", "tool_input": {"file_path": "a"}}),
        ),
        ("PermissionRequest", json!({"tool_name": "AskUserQuestion", "tool_input": question})),
        ("PostToolBatch", json!({"tool_calls": [{"tool_name": "mcp__team__TaskList"}]})),
        ("Stop", json!({"last_assistant_message": "Done.", "background_tasks": [{}]})),
        ("StopFailure", json!({"error": "rate_limit"})),
    ];
    let hooks = hooks.into_iter().map(|(event, mut fields)| {
        (fields["hook_event_name"], fields["prompt_id"]) = (event.into(), "p1".into());
        fields.to_string()
    });
    let reports = ["working", "done", "idle", "blocked:kind=permission:msg=dG91Y2ggeg=="];
    hooks.chain(reports.map(|state| format!("state={state}"))).collect()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn damaged_input_forges_no_receipt_and_the_next_turn_is_still_followed(
        heard in vec((select(inputs()), proptest::option::of(damage())), 1..12),
    ) {
        let mut played = Played::working();
        played.deliver();
        for (good, damage) in heard {
            let bytes = damage.map_or(good.clone().into(), |it| it.done_to(good.as_bytes()));
            if let Ok(hook) = serde_json::from_slice::<Hook>(&bytes) {
                tools::classify(&hook.tool_name, &hook.tool_input, &hook.cwd, "/plans".as_ref());
                played.0.hook(&hook);
            } else if let Some(status) = Status::parse(&String::from_utf8_lossy(&bytes)) {
                played.0.status(status);
            }
            played.0.answer("1", &Answer { approve: true, text: None });
        }
        prop_assert!(!played.effects().iter().any(|it| matches!(it, Effect::Received(_))));

        played.status("working").prompt("p2", "Again.");
        played.hook("Stop", json!({"prompt_id": "p2", "last_assistant_message": "At last."}));
        let signals = played.status("done").time_passes().signals();
        prop_assert!(signals.contains(&ended("At last.")), "{:?}", signals);
    }
}
