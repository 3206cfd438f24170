//! Real messages from the server, damaged and in any order.

use paneteam_mangle::{damage, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

fn messages() -> Vec<Value> {
    let limit = json!({"message": "no", "codexErrorInfo": {"http": {"httpStatusCode": 429}}});
    let news = [
        ("turn/started", json!({"turn": {"id": "u"}})),
        ("turn/completed", json!({"turn": {"id": "u", "status": "failed", "error": limit}})),
        ("item/started", json!({"item": {"type": "fileChange", "changes": [{"path": "/a"}]}})),
        ("item/completed", json!({"item": {"type": "userMessage", "clientId": "other"}})),
        ("thread/tokenUsage/updated", json!({"tokenUsage": {"total": {"inputTokens": 5}}})),
        ("thread/settings/updated", json!({"threadSettings": {"approvalPolicy": "never"}})),
        ("serverRequest/resolved", json!({"requestId": 0})),
    ];
    let news = news.into_iter().map(|(method, mut params)| {
        params["threadId"] = "t".into();
        json!({"method": method, "params": params})
    });
    let questions = json!({"questions": [{"id": "q", "question": "Which?"}]});
    let others = [
        json!({"id": 0, "method": "item/tool/requestUserInput", "params": questions}),
        json!({"id": 0, "method": "item/commandExecution/requestApproval", "params": {"command": "ls"}}),
        json!({"id": 7, "result": {"thread": {"id": "t"}}}),
    ];
    news.chain(others).collect()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn damaged_messages_reach_the_interface_untouched_and_forge_no_receipt(
        heard in vec((select(messages()), damage()), 1..12),
    ) {
        let mut conversation = busy();
        conversation.obey(deliver("d"));
        for (good, damage) in heard {
            let bytes = damage.done_to(good.to_string().as_bytes());
            let raw = Utf8Bytes::from(String::from_utf8_lossy(&bytes).into_owned());
            let effects = conversation.told(1, raw.clone());
            prop_assert_eq!(&effects[0], &Effect::Send(Packet::ToInterface(1, raw)));
            prop_assert!(!effects.iter().any(|it| matches!(it, Effect::Received(_))));
            conversation.answer("0", &Answer { approve: false, text: Some("no".into()) });
        }
        prop_assert!(signals(&ends(&mut conversation, "interrupted")).contains(&Signal::Interrupted));
    }
}
