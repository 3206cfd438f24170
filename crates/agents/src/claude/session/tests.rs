mod mangled;

use paneteam_model::Answer;
use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::testing::signals;

/// A session that is ready, with what it asked for since [`Played::effects`] was last called.
struct Played(Session);

impl Played {
    fn new() -> Self {
        let mut played = Self(Session::new(true, Mail::new(7)));
        played.status("idle").hook("SessionStart", json!({"source": "startup"}));
        assert_eq!(played.0.wait(), Some(Wait::Tools));
        played.0.courier(true);
        assert_eq!(played.signals(), [Signal::Ready]);
        played
    }

    /// In a turn that the person began.
    fn working() -> Self {
        let mut played = Self::new();
        played.status("working").prompt("p1", "Hello.");
        assert_eq!(
            played.signals(),
            [Signal::Prompted, Signal::Working, Signal::Session("s".into())]
        );
        played
    }

    fn hook(&mut self, event: &str, mut fields: Value) -> &mut Self {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = "s".into();
        fields.as_object_mut().unwrap().entry("prompt_id").or_insert("p1".into());
        self.0.hook(&serde_json::from_value(fields).unwrap());
        self
    }

    fn prompt(&mut self, id: &str, prompt: &str) -> &mut Self {
        self.hook("UserPromptSubmit", json!({"prompt_id": id, "prompt": prompt}))
    }

    fn stop(&mut self, words: &str) -> &mut Self {
        self.hook("Stop", json!({"last_assistant_message": words}))
    }

    fn batch(&mut self, tool: &str) -> &mut Self {
        self.hook("PostToolBatch", json!({"tool_calls": [{"tool_name": tool}]}))
    }

    fn ask(&mut self) -> &mut Self {
        self.hook(
            "PermissionRequest",
            json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}),
        )
    }

    fn status(&mut self, state: &str) -> &mut Self {
        self.0.status(Status::parse(&format!("state={state}")).unwrap());
        self
    }

    fn time_passes(&mut self) -> &mut Self {
        self.0.wait().into_iter().for_each(|wait| self.0.expire(wait));
        self
    }

    fn deliver(&mut self) -> &mut Self {
        self.0.deliver("d1".into(), Name::lead(), "Hi".into(), "Hi there.".into());
        self
    }

    /// The prompt that the one delivery just sent will become.
    fn sent(&mut self) -> String {
        match &self.effects()[..] {
            [Effect::Send(Act::Send(Sending::Post(line)))] => {
                let line: Value = serde_json::from_str(line).unwrap();
                line["message"]["content"].as_str().unwrap().to_owned()
            }
            [Effect::Send(Act::Send(Sending::Wake(text)))] => format!("<task-notification>{text}"),
            other => panic!("no single delivery in {other:?}"),
        }
    }

    fn effects(&mut self) -> Vec<Effect<Act>> {
        self.0.take_effects()
    }

    fn signals(&mut self) -> Vec<Signal> {
        signals(&self.effects())
    }
}

fn ended(words: &str) -> Signal {
    Signal::TurnEnded { last_words: words.into(), background: false }
}

fn is_blocked_prompt(effect: &Effect<Act>) -> bool {
    matches!(effect, Effect::Send(Act::Reply(output)) if output.stdout.contains("\"block\""))
}

#[test]
fn a_turn_ends_once_with_its_last_words_in_either_order() {
    assert_eq!(
        Played::working().stop("Bye.").status("done").time_passes().signals(),
        [ended("Bye.")]
    );
    assert_eq!(
        Played::working().status("done").stop("Bye.").time_passes().signals(),
        [ended("Bye.")]
    );
}

#[test]
fn a_turn_that_a_stop_hook_keeps_going_ends_only_at_its_real_end() {
    let mut played = Played::working();
    assert_eq!(played.stop("Done?").batch("Bash").stop("Done.").signals(), []);
    assert_eq!(played.status("done").signals(), [ended("Done.")]);
}

#[test]
fn turns_back_to_back_are_told_apart_and_a_late_report_ends_neither() {
    let mut played = Played::working();
    played.stop("One.").prompt("p2", "More.").status("done").status("working").time_passes();
    assert_eq!(played.signals(), [ended("One."), Signal::Prompted, Signal::Working]);
}

#[test]
fn a_background_job_does_not_keep_the_turn_open_and_its_news_is_not_the_persons() {
    let mut played = Played::working();
    played.hook("Stop", json!({"background_tasks": [{}]}));
    assert_eq!(played.signals(), [Signal::TurnEnded { last_words: "".into(), background: true }]);
    assert_eq!(played.prompt("p2", "<task-notification>done").signals(), [Signal::Working]);
}

#[test]
fn escape_takes_back_queued_mail_which_then_starts_no_turn() {
    for reports_idle in [true, false] {
        let mut played = Played::working();
        let queued = played.deliver().sent();
        if reports_idle {
            played.status("idle").time_passes().status("working");
        }
        let effects = played.prompt("p2", &queued).effects();
        assert_eq!(effects[..2], [Effect::Withdrawn, Effect::Signal(Signal::Interrupted)]);
        assert!(matches!(&effects[2..], [last] if is_blocked_prompt(last)));
    }
}

#[test]
fn mail_with_no_receipt_takes_the_other_route_and_is_read_only_once() {
    let mut played = Played::new();
    let posted = played.deliver().sent();
    let woken = played.time_passes().sent();
    assert!(posted.starts_with("<cross-session-message") && woken.starts_with("<task-"));

    assert_eq!(played.prompt("p1", &woken).effects()[0], Effect::Received("d1".into()));
    assert!(matches!(&played.prompt("p1", &posted).effects()[..], [it] if is_blocked_prompt(it)));
}

#[test]
fn mail_queued_with_another_prompt_shares_its_turn() {
    let mut played = Played::new();
    let posted = played.deliver().sent();
    played.prompt("p1", "<task-notification>done").effects();
    assert_eq!(played.prompt("p2", &posted).effects(), [Effect::Received("d1".into())]);
}

#[test]
fn mail_queued_behind_a_spent_post_would_start_no_turn_and_so_is_sent_again() {
    let mut played = Played::new();
    let spent = played.deliver().sent();
    played.0.mail.withdraw();
    let doomed = played.deliver().sent();
    played.prompt("p1", &spent).effects();

    assert!(is_blocked_prompt(&played.prompt("p2", &doomed).0.effects.pop().unwrap()));
    let again = played.sent();
    assert_eq!(played.prompt("p3", &again).effects()[0], Effect::Received("d1".into()));
}

#[test]
fn a_busy_agent_gets_one_post_however_long_it_works_unless_boundaries_pass_it_by() {
    let mut played = Played::working();
    played.deliver().sent();
    assert_eq!(played.time_passes().batch("Bash").batch("Bash").effects(), []);
    assert!(played.batch("Bash").sent().starts_with("<task-"));
}

#[test]
fn an_inbox_that_never_worked_is_tried_last_and_then_the_mail_is_given_up() {
    let mut played = Played::new();
    played.0.courier(false);
    assert!(played.deliver().sent().starts_with("<task-"));
    assert!(played.time_passes().sent().starts_with("<cross-"));
    assert!(matches!(played.time_passes().effects()[..], [Effect::Undeliverable(_)]));
    assert_eq!(played.0.wait(), None);
}

#[test]
fn a_dialog_answered_in_the_pane_is_withdrawn() {
    let mut played = Played::working();
    assert!(matches!(played.status("blocked").ask().effects()[..], [_, Effect::Ask { .. }]));
    let effects = played.status("working").effects();
    assert_eq!(effects[1..], [Effect::Closed("1".into()), Effect::Signal(Signal::Working)]);
}

#[test]
fn the_late_report_of_an_answered_dialog_does_not_close_the_next() {
    let mut played = Played::working();
    played.ask().status("blocked").0.answer("1", &Answer { approve: true, text: None });
    played.ask().effects();
    assert_eq!(played.status("working").status("blocked").time_passes().effects(), []);
}

#[test]
fn our_own_tools_never_block_but_a_dialog_with_no_hook_does() {
    let mut played = Played::working();
    played.status("blocked").hook("PermissionRequest", json!({"tool_name": "mcp__team__TaskList"}));
    assert_eq!(played.time_passes().effects(), [Effect::Send(Act::Reply(dialog::allowed()))]);
    assert!(matches!(played.status("blocked").time_passes().signals()[..], [Signal::Blocked(_)]));
}

#[test]
fn errors_are_told_apart() {
    let failing = |error| {
        let fields = json!({"error": error, "last_assistant_message": "Why."});
        Played::working().hook("StopFailure", fields).status("error").time_passes().signals()
    };
    assert_eq!(failing("rate_limit"), [Signal::Limited("Why.".into())]);
    assert_eq!(failing("unknown"), [Signal::Failed("Why.".into())]);
    assert_eq!(failing("authentication_failed")[0], Signal::Failed("Why.".into()));
}

#[test]
fn a_turn_may_end_early_only_after_our_tools_alone_and_with_no_mail_on_its_way() {
    let mut played = Played::working();
    assert_eq!(played.batch("Bash").effects(), []);
    assert_eq!(played.batch("mcp__team__TaskUpdate").effects(), [Effect::Send(Act::OfferEnd)]);
    assert!(played.0.end_early().stdout.contains("\"continue\":false"));
    assert_eq!(played.status("done").signals(), [ended("")]);

    assert_eq!(Played::working().deliver().0.end_early(), HookOutput::default());
}

#[test]
fn escape_is_pressed_only_in_a_turn_and_never_at_a_dialog_of_ours() {
    let presses = |played: &mut Played| {
        played.0.interrupt();
        played.effects().contains(&Effect::Send(Act::PressEscape))
    };
    assert!(presses(&mut Played::working()));
    assert!(!presses(&mut Played::new()));
    assert!(!presses(Played::working().status("done")));
    assert!(!presses(Played::working().ask()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_as_a_report_or_a_hook_are_survived(text in "(state=|:|id=|msg=|blocked|\\PC)*") {
        let mut played = Played::working();
        Status::parse(&text).into_iter().for_each(|status| played.0.status(status));
        played.hook("PermissionRequest", json!({"tool_name": "AskUserQuestion", "tool_input": text}));
        played.0.answer("1", &Answer { approve: true, text: Some(text) });
        prop_assert!(played.0.dialogs.is_empty());
    }

    #[test]
    fn however_hooks_and_reports_interleave_each_turn_ends_once(
        turns in 1..5usize,
        picks in prop::collection::vec(any::<bool>(), 20),
    ) {
        let mut played = Played::new();
        let (mut hooks, mut reports, mut picks) = (0, 0, picks.into_iter());
        while hooks + reports < 4 * turns {
            let turn = hooks / 2;
            // A report cannot run ahead of a hook that Claude Code is waiting on.
            let report_is_due = reports <= hooks - hooks % 2 && reports < 2 * turns;
            if report_is_due && (hooks == 2 * turns || picks.next() == Some(true)) {
                played.status(["working", "done"][reports % 2]);
                reports += 1;
            } else {
                match hooks % 2 {
                    0 => played.prompt(&turn.to_string(), "Go."),
                    _ => played.stop(&turn.to_string()),
                };
                hooks += 1;
            }
        }
        let mut ends = played.time_passes().signals();
        ends.retain(|signal| matches!(signal, Signal::TurnEnded { .. } | Signal::Interrupted));
        prop_assert_eq!(ends, (0..turns).map(|turn| ended(&turn.to_string())).collect::<Vec<_>>());
    }
}
