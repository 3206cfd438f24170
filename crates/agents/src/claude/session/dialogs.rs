//! The dialogs that a session has open, and whether it therefore needs the person.

use paneteam_model::{Answer, Signal};

use super::{Act, Dialog, Effect, Hook, HookOutput, Session, Status, dialog, tools};

impl Session {
    /// The person answered a dialog from outside the pane.
    pub fn answer(&mut self, key: &str, answer: &Answer) {
        let Some(at) = self.dialogs.iter().position(|(open, ..)| open == key) else { return };
        let (key, _, dialog) = self.dialogs.remove(at);
        self.act(Act::Release(key, dialog.decide(answer)));
        self.dialog_gone();
    }

    pub(super) fn dialog_opened(&mut self, hook: &Hook) {
        // Plan mode asks about our tools in spite of the rule that allows them.
        if tools::is_ours(&hook.tool_name) {
            self.act(Act::Reply(dialog::allowed()));
            return self.dialog_gone();
        }
        self.dialogs_opened += 1;
        let key = self.dialogs_opened.to_string();
        let dialog = Dialog { tool: hook.tool_name.clone(), input: hook.tool_input.clone() };
        self.act(Act::Hold(key.clone()));
        let (kind, text) = (dialog.kind(), dialog.text());
        self.effects.push(Effect::Ask { dialog: key.clone(), kind, text });
        self.dialogs.push((key, hook.agent_id.clone(), dialog));
        (self.blocked, self.unexplained) = (true, false);
    }

    /// Returns whether any was open.
    pub(super) fn close_dialogs(&mut self, raised_by: impl Fn(&Option<String>) -> bool) -> bool {
        let closed: Vec<_> = self.dialogs.extract_if(.., |(_, by, _)| raised_by(by)).collect();
        for (key, ..) in &closed {
            self.act(Act::Release(key.clone(), HookOutput::default()));
            self.effects.push(Effect::Closed(key.clone()));
        }
        !closed.is_empty()
    }

    /// We know of a dialog's end before its report, which must not then close a later dialog.
    pub(super) fn dialog_gone(&mut self) {
        if self.dialogs.is_empty() {
            if matches!(self.status, Some(Status::Blocked(_))) {
                (self.status, self.unexplained) = (Some(Status::Working), false);
            }
            self.unblock();
        }
    }

    pub(super) fn block(&mut self, why: String) {
        self.blocked = true;
        self.signal(Signal::Blocked(why));
    }

    pub(super) fn unblock(&mut self) {
        if self.blocked && self.dialogs.is_empty() {
            if self.turn.is_none() {
                return self.announce_ready();
            }
            self.blocked = false;
            self.signal(Signal::Working);
        }
    }
}
