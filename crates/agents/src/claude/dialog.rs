//! One of Claude Code's permission dialogs, put as a question and answered from outside its pane.

use paneteam_model::{Answer, ApprovalKind};
use serde_json::{Map, Value, json};

use crate::effect::refusal;
use crate::link::HookOutput;

const QUESTIONS: &str = "AskUserQuestion";
const PLAN: &str = "ExitPlanMode";

#[derive(Debug)]
pub(super) struct Dialog {
    pub tool: String,
    pub input: Value,
}

impl Dialog {
    /// The dialog of plan mode is a permission too: only the person may lift that mode.
    pub fn kind(&self) -> ApprovalKind {
        if self.tool == QUESTIONS { ApprovalKind::Question } else { ApprovalKind::Permission }
    }

    /// Everything that an approval would allow.
    pub fn text(&self) -> String {
        let field = |name: &str| self.input[name].as_str();
        match (self.tool.as_str(), field("command"), field("file_path")) {
            (QUESTIONS, ..) => {
                let line = |(question, choices): (&str, Vec<&str>)| {
                    format!("{question} ({})", choices.join(" / "))
                };
                self.questions().map(line).collect::<Vec<_>>().join("\n")
            }
            (PLAN, ..) => format!("Leave plan mode\n{}", field("plan").unwrap_or_default()),
            ("Bash", Some(command), _) if self.input["dangerouslyDisableSandbox"] == true => {
                format!("Bash, outside its sandbox: {command}")
            }
            ("Bash", Some(command), _) => format!("Bash: {command}"),
            ("Read", _, Some(path)) => format!("Read: {path}"),
            (tool @ ("Edit" | "Write"), _, Some(path)) => format!("{tool}: {path}\n{}", self.input),
            (tool, ..) => format!("{tool}: {}", self.input),
        }
    }

    pub fn decide(&self, answer: &Answer) -> HookOutput {
        if !answer.approve {
            return decision(json!({"behavior": "deny", "message": refusal(answer)}));
        }
        let mut input = self.input.clone();
        if let Some(fields) = input.as_object_mut().filter(|_| self.tool == QUESTIONS) {
            fields.insert("answers".into(), self.answers(answer.text.as_deref()).into());
        }
        match self.tool.as_str() {
            // These stay open unless their input comes back.
            QUESTIONS | PLAN => decision(json!({"behavior": "allow", "updatedInput": input})),
            _ => allowed(),
        }
    }

    /// A line of the reply for each question, or else all of it for every one. With no reply, the
    /// first choice, which is where the pane's own dialog starts.
    fn answers(&self, reply: Option<&str>) -> Map<String, Value> {
        let lines: Vec<_> = reply.into_iter().flat_map(str::lines).collect();
        let one_each = lines.len() == self.questions().count();
        let answer = |(index, (question, choices)): (usize, (&str, Vec<&str>))| {
            let given = if one_each { Some(lines[index]) } else { reply };
            (question.to_owned(), json!(given.or(choices.first().copied())))
        };
        self.questions().enumerate().map(answer).collect()
    }

    fn questions(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.input["questions"].as_array().into_iter().flatten().map(|question| {
            let options = question["options"].as_array().into_iter().flatten();
            let choices = options.filter_map(|option| option["label"].as_str()).collect();
            (question["question"].as_str().unwrap_or_default(), choices)
        })
    }
}

pub(super) fn allowed() -> HookOutput {
    decision(json!({"behavior": "allow"}))
}

/// Closes the dialog and ends the turn.
pub(super) fn interrupted() -> HookOutput {
    decision(json!({"behavior": "deny", "message": "Interrupted.", "interrupt": true}))
}

fn decision(decision: Value) -> HookOutput {
    let output = json!({"hookEventName": "PermissionRequest", "decision": decision});
    HookOutput::json(json!({"hookSpecificOutput": output}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_take_a_line_each_or_the_whole_reply_or_their_first_choice() {
        let question =
            |text| json!({"question": text, "options": [{"label": "a"}, {"label": "b"}]});
        let input = json!({"questions": [question("One?"), question("Two?")]});
        let dialog = Dialog { tool: QUESTIONS.into(), input };
        let answers = |reply| Value::from(dialog.answers(reply));

        assert_eq!(dialog.text(), "One? (a / b)\nTwo? (a / b)");
        assert_eq!(answers(Some("b\r\nneither")), json!({"One?": "b", "Two?": "neither"}));
        assert_eq!(answers(Some("you pick")), json!({"One?": "you pick", "Two?": "you pick"}));
        assert_eq!(answers(None), json!({"One?": "a", "Two?": "a"}));
    }
}
