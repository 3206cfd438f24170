//! Real events from the plugin, damaged and in any order.

use paneteam_mangle::{json_damage, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

fn events() -> Vec<(&'static str, Value)> {
    let message = json!({"sessionID": "ses", "agent": "plan", "model": {"modelID": "m"}});
    let reply = json!({"role": "assistant", "id": "m2", "parentID": "m1", "finish": "stop"});
    let questions = json!([{"question": "Which?", "options": [{"label": "a"}]}]);
    vec![
        (
            "session.updated",
            json!({"info": {"id": "ses", "cost": 1, "tokens": {"input": 5, "output": 5, "reasoning": 5, "cache": {"read": 5, "write": 5}}}}),
        ),
        ("chat.message", json!({"message": message, "parts": [{"type": "text"}]})),
        ("message.updated", json!({"info": reply})),
        (
            "message.part.updated",
            json!({"part": {"type": "text", "metadata": {"paneteam": "old"}}}),
        ),
        (
            "permission.asked",
            json!({"id": "p", "permission": "bash", "metadata": {"command": "ls"}}),
        ),
        ("question.asked", json!({"id": "p", "questions": questions})),
        ("permission.replied", json!({"requestID": "p"})),
        ("session.status", json!({"status": {"type": "retry", "message": "429"}})),
        ("session.error", json!({"error": {"name": "APIError", "data": {"statusCode": 429}}})),
        ("session.idle", json!({})),
    ]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn damaged_events_forge_no_receipt(heard in vec((select(events()), json_damage()), 1..12)) {
        let mut conversation = busy(Choices::default());
        conversation.obey(deliver("d2"));
        for ((kind, mut event), damage) in heard {
            event["sessionID"] = "ses".into();
            let effects = conversation.event(kind, &damage.done_to_json(&event));
            prop_assert!(!effects.iter().any(|it| matches!(it, Effect::Received(_))));
            conversation.answer("p", &Answer { approve: true, text: Some("a".into()) });
        }
    }
}
