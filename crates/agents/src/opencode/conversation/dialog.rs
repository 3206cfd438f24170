//! opencode's dialogs: how each reads in the approval queue, and how it is answered.

use paneteam_model::{Answer, ApprovalKind};
use serde_json::{Value, json};

use super::text;
use crate::effect::{Effect, refusal};
use crate::opencode::wire::{Call, Purpose};

pub(super) enum Dialog {
    /// What it wants to do.
    Permission(String),
    Questions(Vec<String>),
}

impl Dialog {
    pub(super) fn new(asked: &Value) -> Self {
        if let Some(questions) = asked["questions"].as_array() {
            let question = |question: &Value| {
                let options = question["options"].as_array().into_iter().flatten();
                let labels: Vec<_> = options.map(|option| text(&option["label"])).collect();
                format!("{} ({})", text(&question["question"]), labels.join(" / "))
            };
            return Self::Questions(questions.iter().map(question).collect());
        }
        let patterns: Vec<_> =
            asked["patterns"].as_array().into_iter().flatten().map(text).collect();
        // The patterns of a command line leave out its operators and redirections.
        let details = &asked["metadata"];
        let subject = details["command"].as_str().or(details["filepath"].as_str());
        let subject = subject.map_or_else(|| patterns.join(", "), str::to_owned);
        Self::Permission(format!("{}: {subject}", text(&asked["permission"])))
    }

    pub(super) fn ask(&self, id: &str) -> Effect<Call> {
        let (kind, text) = match self {
            Self::Permission(what) => (ApprovalKind::Permission, what.clone()),
            Self::Questions(questions) => (ApprovalKind::Question, questions.join("\n")),
        };
        Effect::Ask { dialog: id.to_owned(), kind, text }
    }

    pub(super) fn reply(&self, id: &str, answer: &Answer) -> Call {
        match (self, answer.approve) {
            (Self::Permission(_), true) => {
                call("permission.reply", json!({"requestID": id, "reply": "once"}))
            }
            (Self::Questions(_), true) => self.say(id, answer.text.as_deref().unwrap_or("Yes.")),
            (_, false) => self.say(id, &refusal(answer)),
        }
    }

    /// The answer in a mode in which nobody is asked.
    pub(super) fn unasked(&self, id: &str) -> Call {
        self.say(id, "This needs the person, who is not asked in this permission mode.")
    }

    /// Gives the model words and no permission. Without words, opencode would end the turn.
    fn say(&self, id: &str, words: &str) -> Call {
        match self {
            Self::Permission(_) => call(
                "permission.reply",
                json!({"requestID": id, "reply": "reject", "message": words}),
            ),
            Self::Questions(questions) => call(
                "question.reply",
                json!({"requestID": id, "answers": vec![[words]; questions.len()]}),
            ),
        }
    }
}

fn call(method: &'static str, parameters: Value) -> Call {
    Call { purpose: Purpose::Other, method, parameters }
}
