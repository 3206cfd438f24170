mod mangled;

use paneteam_model::{ApprovalKind, PermissionMode};

use super::*;
use crate::codex::permissions::Permissions;
use crate::testing::{deliver, signals};

fn sent(effects: &[Effect<Packet>]) -> Vec<Value> {
    let to_server = |effect: &Effect<Packet>| match effect {
        Effect::Send(Packet::ToServer(_, text)) => serde_json::from_str(text).ok(),
        _ => None,
    };
    effects.iter().filter_map(to_server).collect()
}

impl Conversation {
    fn server_says(&mut self, message: Value) -> Effects {
        self.told(1, message.to_string().into())
    }

    /// Answers the last request among `effects`.
    fn responds(&mut self, effects: &[Effect<Packet>], result: Value) -> Effects {
        self.server_says(json!({"id": sent(effects).pop().unwrap()["id"], "result": result}))
    }

    fn notifies(&mut self, method: &str, mut news: Value) -> Effects {
        news["threadId"] = "t".into();
        self.server_says(json!({"method": method, "params": news}))
    }

    /// Plays the opening of a thread, and returns the request as the server got it and what
    /// followed the list of hooks.
    fn opens(&mut self, id: &str, trust: &str) -> (Value, Effects) {
        let request = json!({"id": 1, "method": "thread/start", "params": {"permissions": "p"}});
        let held = self.asked(1, request.to_string().into());
        let passed = self.responds(&held, json!({"config": {"developer_instructions": "Mine."}}));
        let opened = self.responds(&passed, json!({"thread": {"id": id}}));
        let hook = json!({"command": "", "enabled": true, "trustStatus": trust});
        (sent(&passed).remove(0), self.responds(&opened, json!({"data": [{"hooks": [hook]}]})))
    }
}

fn busy() -> Conversation {
    let mut conversation = Conversation::default();
    assert_eq!(conversation.opens("t", "trusted").1, [Effect::Signal(Signal::Ready)]);
    conversation.notifies("turn/started", json!({"turn": {"id": "u"}}));
    conversation
}

fn ends(conversation: &mut Conversation, status: &str) -> Effects {
    conversation.notifies("turn/completed", json!({"turn": {"id": "u", "status": status}}))
}

#[test]
fn a_thread_opens_with_the_persons_instructions_the_brief_and_the_mode() {
    let permissions = Permissions::of(PermissionMode::Manual);
    let opening = Opening { brief: "Ours.".into(), permissions, ..Opening::default() };
    let (request, _) = Conversation::new(opening).opens("t", "trusted");
    assert_eq!(request["params"]["developerInstructions"], "Mine.\n\nOurs.");
    assert_eq!(request["params"]["sandbox"], "read-only");
    assert_eq!(request["params"].get("permissions"), None);
}

#[test]
fn without_its_guard_a_member_is_blocked_and_gets_no_mail() {
    let mut conversation = Conversation::default();
    let (_, effects) = conversation.opens("t", "untrusted");
    assert!(matches!(&signals(&effects)[..], [Signal::Blocked(why)] if why.contains("hook")));
    assert_eq!(conversation.obey(deliver("d")), []);

    let persons_turn = ends(&mut conversation, "completed");
    let effects = conversation.responds(&persons_turn, json!({"data": []}));
    assert!(matches!(&effects[..], [Effect::Signal(Signal::Blocked(_))]));
}

#[test]
fn mail_is_receipted_when_it_is_read_and_not_when_it_is_accepted() {
    let mut conversation = busy();
    let request = conversation.obey(deliver("d"));
    assert_eq!(conversation.responds(&request, json!({"turn": {"id": "u"}})), []);
    let item = json!({"item": {"type": "userMessage", "clientId": "d"}});
    assert!(conversation.notifies("item/completed", item).contains(&Effect::Received("d".into())));
}

#[test]
fn mail_that_an_interrupt_drops_is_withdrawn() {
    let mut conversation = busy();
    let request = conversation.obey(deliver("d"));
    conversation.responds(&request, json!({"turn": {"id": "u"}}));
    let effects = ends(&mut conversation, "interrupted");
    assert_eq!(effects[1..], [Effect::Signal(Signal::Interrupted), Effect::Withdrawn]);
}

#[test]
fn mail_waits_out_a_turn_that_takes_no_input_and_any_other_refusal_is_reported() {
    let mut conversation = busy();
    let refuse = |conversation: &mut Conversation, request: &[Effect<Packet>]| {
        conversation.server_says(json!({"id": sent(request)[0]["id"], "error": {"message": "no"}}))
    };
    let request = conversation.obey(deliver("d"));
    assert_eq!(refuse(&mut conversation, &request), []);
    let again = ends(&mut conversation, "completed");
    assert!(matches!(refuse(&mut conversation, &again)[..], [Effect::Undeliverable(_)]));
}

#[test]
fn mail_follows_the_person_to_a_new_thread() {
    let mut conversation = busy();
    conversation.obey(deliver("d"));
    let (_, effects) = conversation.opens("new", "trusted");
    assert_eq!(sent(&effects)[0]["params"]["threadId"], "new");
}

#[test]
fn a_side_thread_changes_nothing() {
    let mut conversation = busy();
    for (method, params) in
        [("thread/start", json!({"ephemeral": true})), ("turn/start", json!({"threadId": "side"}))]
    {
        let raw = Utf8Bytes::from(json!({"id": 9, "method": method, "params": params}).to_string());
        assert_eq!(conversation.asked(1, raw.clone()), [Effect::Send(Packet::ToServer(1, raw))]);
    }
    let ended = json!({"method": "turn/completed", "params": {"threadId": "side"}});
    assert_eq!(signals(&conversation.server_says(ended)), []);
}

#[test]
fn a_command_that_outlives_its_turn_is_a_background_job_until_it_ends() {
    let mut conversation = busy();
    let command = json!({"item": {"type": "commandExecution", "id": "c"}});
    let ended = |background| [Signal::TurnEnded { last_words: String::new(), background }];
    conversation.notifies("item/started", command.clone());
    assert_eq!(signals(&ends(&mut conversation, "completed")), ended(true));
    assert_eq!(signals(&conversation.notifies("item/completed", command)), ended(false));
}

#[test]
fn a_patch_is_put_to_the_person_with_its_files_and_a_refusal_carries_their_reason() {
    let mut conversation = busy();
    let patch =
        json!({"item": {"type": "fileChange", "changes": [{"path": "/a"}, {"path": "/b"}]}});
    conversation.notifies("item/started", patch);
    let method = "item/fileChange/requestApproval";
    let asked = conversation.server_says(json!({"id": 0, "method": method, "params": {}}));
    let (kind, text) = (ApprovalKind::Permission, "Edit /a, /b".to_owned());
    assert_eq!(asked[1], Effect::Ask { dialog: "0".into(), kind, text });

    let answer = Answer { approve: false, text: Some("not yet".into()) };
    let messages = sent(&conversation.answer("0", &answer));

    assert!(messages[0].to_string().contains("not yet"));
    assert_eq!(messages[1], json!({"id": 0, "result": {"decision": "decline"}}));
}
