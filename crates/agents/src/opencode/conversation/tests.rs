mod mangled;

use paneteam_model::ApprovalKind;

use super::*;
use crate::testing::{deliver, signals};

fn sent(effects: &[Effect<Call>]) -> &Call {
    let mut calls = effects.iter().filter_map(|effect| match effect {
        Effect::Send(call) => Some(call),
        _ => None,
    });
    calls.next().expect("a call")
}

impl Conversation {
    fn on(&mut self, kind: &str, mut event: Value) -> Effects {
        event["sessionID"] = "ses".into();
        self.event(kind, &event)
    }

    fn stores(&mut self, delivery: &str, message: &str) -> Effects {
        let part =
            json!({"type": "text", "messageID": message, "metadata": {"paneteam": delivery}});
        self.on("message.part.updated", json!({"part": part}))
    }

    fn replies(&mut self, id: &str, to: &str, finish: Option<&str>) -> Effects {
        let reply = json!({"role": "assistant", "id": id, "parentID": to, "finish": finish});
        self.on("message.updated", json!({"info": reply}))
    }

    fn idles(&mut self) -> Effects {
        self.on("session.idle", json!({}))
    }
}

/// A conversation whose model is answering a first delivery.
fn busy(choices: Choices) -> Conversation {
    let mut conversation = Conversation::new(choices);
    conversation.obey(deliver("d1"));
    conversation.result(Purpose::Place, Ok(json!({"id": "ses"})));
    assert_eq!(conversation.stores("d1", "m1"), [Effect::Received("d1".into())]);
    conversation.replies("m2", "m1", None);
    conversation
}

#[test]
fn a_turn_ends_once_with_the_models_last_words() {
    let mut conversation = busy(Choices::default());
    let part = json!({"type": "text", "messageID": "m2", "text": "Done."});
    conversation.on("message.part.updated", json!({"part": part}));
    conversation.replies("m2", "m1", Some("stop"));

    let ended = Signal::TurnEnded { last_words: "Done.".into(), background: false };
    assert_eq!(signals(&conversation.idles()), [ended]);
    assert_eq!(conversation.idles(), []);
}

#[test]
fn mail_that_lands_as_the_turn_ends_is_still_answered() {
    let mut conversation = busy(Choices::default());
    conversation.replies("m2", "m1", Some("stop"));
    conversation.obey(deliver("d2"));
    conversation.stores("d2", "m3");

    let effects = conversation.idles();

    assert_eq!(signals(&effects), []);
    assert_eq!(sent(&effects).parameters["messageID"], "m3");
    conversation.replies("m4", "m3", Some("stop"));
    assert!(matches!(signals(&conversation.idles())[..], [Signal::TurnEnded { .. }]));
}

#[test]
fn mail_keeps_the_agent_and_model_that_the_person_picked() {
    let mut conversation = busy(Choices::default());
    conversation.agents = json!([{"name": "build"}, {"name": "plan"}]);
    let model = json!({"providerID": "p", "modelID": "m"});
    let message = json!({"sessionID": "ses", "agent": "plan", "model": model});
    let typed = conversation.on("chat.message", json!({"message": message, "parts": [{}]}));
    assert_eq!(signals(&typed), [Signal::Mode(PermissionMode::Plan), Signal::Prompted]);

    let effects = conversation.obey(deliver("d2"));

    assert_eq!(sent(&effects).parameters["agent"], "plan");
    assert_eq!(sent(&effects).parameters["model"], model);
}

#[test]
fn a_subagents_prompt_is_not_the_persons() {
    let mut conversation = busy(Choices::default());
    conversation.event("session.created", &json!({"info": {"id": "sub", "parentID": "ses"}}));
    let prompt = json!({"message": {"sessionID": "sub"}, "parts": [{}]});
    assert_eq!(conversation.event("chat.message", &prompt), []);
    assert_eq!(conversation.event("session.idle", &json!({"sessionID": "sub"})), []);
}

#[test]
fn a_permission_refused_in_the_pane_is_an_interruption() {
    let mut conversation = busy(Choices::default());
    let asked = json!({"id": "p", "permission": "bash", "metadata": {"command": "a > b"}});
    let text = "bash: a > b".to_owned();
    assert_eq!(
        conversation.on("permission.asked", asked),
        [Effect::Ask { dialog: "p".into(), kind: ApprovalKind::Permission, text }]
    );
    let replied = conversation.on("permission.replied", json!({"requestID": "p"}));
    assert_eq!(replied[0], Effect::Closed("p".into()));
    conversation.replies("m2", "m1", Some("tool-calls"));
    assert_eq!(signals(&conversation.idles()), [Signal::Interrupted]);
}

#[test]
fn dont_ask_refuses_without_asking() {
    let mut conversation =
        busy(Choices { mode: Some(PermissionMode::DontAsk), ..Choices::default() });
    let effects = conversation.on("permission.asked", json!({"id": "p", "permission": "edit"}));
    assert_eq!(effects.len(), 1);
    assert_eq!(sent(&effects).parameters["reply"], "reject");
}

#[test]
fn a_rate_limit_ends_the_turn_as_limited_and_other_retries_do_not() {
    let mut conversation = busy(Choices::default());
    let retry = |message| json!({"status": {"type": "retry", "message": message}});
    assert_eq!(conversation.on("session.status", retry("Connection reset")), []);
    let effects = conversation.on("session.status", retry("Too Many Requests"));
    assert_eq!(sent(&effects).method, "session.abort");
    conversation.on("session.error", json!({"error": {"name": "MessageAbortedError"}}));
    assert_eq!(signals(&conversation.idles()), [Signal::Limited("Too Many Requests".into())]);
}

#[test]
fn a_changed_interface_is_reported_and_the_mail_is_not_receipted() {
    let mut conversation = Conversation::default();
    conversation.obey(deliver("d1"));
    let effects = conversation.result(Purpose::Place, Err("its client has no session.get".into()));
    assert!(matches!(&effects[..], [Effect::Undeliverable(why)] if why.contains("session.get")));
}

#[test]
fn teammates_inherit_no_more_than_opencodes_own_rules_allow() {
    let mode = |tool: &str| {
        let rule = |tool, action| json!({"permission": tool, "pattern": "*", "action": action});
        let agents =
            json!([{"name": "build", "permission": [rule("*", "allow"), rule(tool, "ask")]}]);
        mode::current(&Choices::default(), &agents)
    };
    assert_eq!(mode("edit"), PermissionMode::Manual);
    assert_eq!(mode("bash"), PermissionMode::AcceptEdits);
    assert_eq!(mode("doom_loop"), PermissionMode::Auto);
}
