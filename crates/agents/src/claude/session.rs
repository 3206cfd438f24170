//! Follows one Claude Code session, with no I/O and no clock.
//!
//! Hooks say what a turn held, and status reports say when it is really over: no hook fires for
//! Esc, and a `Stop` hook of the person's can keep a turn going after ours has run. The two arrive
//! by different paths, in either order.

mod dialogs;
mod waits;

use paneteam_model::{Name, PermissionMode, Signal};
use serde_json::json;

pub(super) use self::waits::Wait;
use super::dialog::{self, Dialog};
use super::event::{Hook, Status};
use super::mail::{Mail, Prompt, Sending};
use super::tools;
use crate::effect::Effect;
use crate::link::HookOutput;

/// What the session needs done, beside telling the host.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Act {
    /// Answer the hook in hand with this. Without an act for it, its answer is empty.
    Reply(HookOutput),
    /// Put the tool call of the hook in hand to the guard.
    Guard,
    /// Ask the host whether the turn may end, before answering the hook in hand.
    OfferEnd,
    /// Keep the hook in hand waiting on this dialog.
    Hold(String),
    /// Answer the hook that waits on this dialog.
    Release(String, HookOutput),
    Send(Sending),
    PressEscape,
}

#[derive(Debug, Default)]
struct Turn {
    prompt: Option<String>,
    /// What it said when it tried to stop.
    last_words: Option<String>,
    /// The outstanding delivery was sent after its prompt was taken.
    has_later_mail: bool,
    /// We have asked for it to be cut short.
    interrupted: bool,
    /// In vim mode the first Esc only leaves insert mode.
    may_press_again: bool,
    /// It is the person's `/compact`.
    compacts: bool,
}

#[derive(Debug, Default)]
pub(super) struct Session {
    may_end_early: bool,
    started: bool,
    has_tools: bool,
    id: Option<String>,
    mode: Option<PermissionMode>,
    /// The latest status report. An old Claude Code makes none.
    status: Option<Status>,
    /// That report has been neither acted on nor explained by a hook.
    unexplained: bool,
    /// The host has been told `Blocked`.
    blocked: bool,
    turn: Option<Turn>,
    background: bool,
    /// Each open dialog, with its key and the subagent that raised it.
    dialogs: Vec<(String, Option<String>, Dialog)>,
    dialogs_opened: u64,
    mail: Mail,
    effects: Vec<Effect<Act>>,
}

impl Session {
    pub fn new(may_end_early: bool, mail: Mail) -> Self {
        Self { may_end_early, mail, ..Self::default() }
    }

    /// What has to be done since the last call, in order.
    pub fn take_effects(&mut self) -> Vec<Effect<Act>> {
        std::mem::take(&mut self.effects)
    }

    /// The courier is waiting for mail, so the team's tools have been listed.
    pub fn courier(&mut self, has_inbox: bool) {
        if !std::mem::replace(&mut self.has_tools, true) {
            self.announce_ready();
        }
        if !has_inbox {
            let sending = self.mail.inbox_failed();
            self.send(sending);
        }
    }

    pub fn deliver(&mut self, id: String, from: Name, summary: String, text: String) {
        self.turn.iter_mut().for_each(|turn| turn.has_later_mail = true);
        let sending = self.mail.send(id, from, summary, text);
        self.send(sending);
    }

    pub fn hook(&mut self, hook: &Hook) {
        let in_main_thread = hook.agent_id.is_none();
        let mode = hook.permission_mode.as_ref().and_then(|mode| mode.parse().ok());
        if let Some(mode) = mode.filter(|mode| in_main_thread && self.mode != Some(*mode)) {
            self.mode = Some(mode);
            self.signal(Signal::Mode(mode));
        }
        match hook.hook_event_name.as_str() {
            "SessionStart" => self.session_started(hook),
            "UserPromptSubmit" => self.prompted(hook),
            "PreCompact" if hook.trigger.as_deref() == Some("manual") => {
                self.signal(Signal::Prompted);
                self.go_on(hook);
                // No `Stop` hook follows a compaction, and without one its end would pass for Esc.
                self.turn.iter_mut().for_each(|turn| turn.compacts = true);
            }
            "PreToolUse" if !tools::is_ours(&hook.tool_name) => {
                self.go_on(hook);
                self.background |= hook.tool_input["run_in_background"] == true;
                self.act(Act::Guard);
            }
            "PermissionRequest" => self.dialog_opened(hook),
            "PostToolBatch" => self.batch_ran(hook),
            "Stop" if in_main_thread => {
                self.background = !hook.background_tasks.is_empty();
                self.stopping(hook.last_assistant_message.clone().unwrap_or_default());
            }
            "StopFailure" if in_main_thread => self.failed(hook),
            _ => {}
        }
    }

    pub fn status(&mut self, status: Status) {
        let before = self.status.replace(status.clone());
        let was_busy = matches!(before, Some(Status::Working | Status::Blocked(_)));
        // Answering in the pane fires no hook, and leaves ours waiting.
        if matches!(before, Some(Status::Blocked(_))) && !matches!(status, Status::Blocked(_)) {
            self.close_dialogs(|_| true);
        }
        self.unexplained = match (&status, &self.turn) {
            (Status::Blocked(_), _) => !self.blocked,
            (Status::Working, _) | (_, None) => {
                self.unblock();
                false
            }
            (_, Some(turn)) if turn.last_words.is_some() || turn.interrupted => {
                self.end_turn();
                false
            }
            _ => was_busy || self.unexplained,
        };
    }

    /// The host agreed that the turn has nothing left to do. Returns the hook's answer.
    pub fn end_early(&mut self) -> HookOutput {
        if self.turn.is_none() || self.mail.progress().is_some() {
            return HookOutput::default();
        }
        self.stopping(String::new());
        HookOutput::json(json!({"continue": false, "stopReason": "Waiting for the team."}))
    }

    pub fn interrupt(&mut self) {
        let Some(turn) = &mut self.turn else { return self.signal(Signal::Interrupted) };
        if std::mem::replace(&mut turn.interrupted, true) {
            return;
        }
        turn.may_press_again = true;
        if self.dialogs.is_empty() {
            return self.press_escape();
        }
        for (key, ..) in std::mem::take(&mut self.dialogs) {
            self.act(Act::Release(key.clone(), dialog::interrupted()));
            self.effects.push(Effect::Closed(key));
        }
    }

    fn is_ready(&self) -> bool {
        self.started && self.has_tools
    }

    fn announce_ready(&mut self) {
        if self.is_ready() {
            self.blocked = false;
            self.signal(Signal::Ready);
        }
    }

    fn session_started(&mut self, hook: &Hook) {
        let source = hook.source.as_deref().unwrap_or_default();
        // A cleared conversation cannot be resumed yet, but the one before it must not be.
        if source != "startup" {
            self.name_conversation(hook);
        }
        if std::mem::replace(&mut self.started, true) {
            self.signal(Signal::Forgot);
            if self.turn.as_ref().is_some_and(|turn| turn.compacts) {
                self.stopping(String::new());
            }
        } else {
            self.announce_ready();
        }
    }

    fn name_conversation(&mut self, hook: &Hook) {
        if self.id.as_ref() != Some(&hook.session_id) {
            self.id = Some(hook.session_id.clone());
            self.signal(Signal::Session(hook.session_id.clone()));
        }
    }

    fn prompted(&mut self, hook: &Hook) {
        // No report separates two turns that run back to back. Prompts that were queued together
        // open one turn under an id each, so a new id alone does not show that Esc was pressed.
        let is_mail = self.mail.is_outstanding(&hook.prompt);
        let is_over = |turn: &Turn| {
            let moved_on = turn.prompt.is_some() && turn.prompt != hook.prompt_id;
            turn.last_words.is_some()
                || (moved_on && (turn.interrupted || (is_mail && turn.has_later_mail)))
        };
        if self.turn.as_ref().is_some_and(is_over) {
            self.end_turn();
        }
        match self.mail.recognise(&hook.prompt, self.turn.is_none()) {
            Prompt::Spent(again) => {
                self.send(again);
                let reason = "This copy of the team's mail is not needed. No mail is lost.";
                let block =
                    json!({"decision": "block", "reason": reason, "suppressOriginalPrompt": true});
                return self.act(Act::Reply(HookOutput::json(block)));
            }
            Prompt::Receipt(id) => self.effects.push(Effect::Received(id)),
            Prompt::Typed => self.signal(Signal::Prompted),
            Prompt::Other => {}
        }
        self.go_on(hook);
        self.name_conversation(hook);
    }

    /// A hook shows that a turn is running, whatever was said before.
    fn go_on(&mut self, hook: &Hook) {
        if self.turn.is_none() {
            self.blocked = false;
            self.signal(Signal::Working);
        }
        let turn = self.turn.get_or_insert_default();
        if hook.agent_id.is_none() {
            turn.has_later_mail &= turn.prompt == hook.prompt_id;
            (turn.prompt, turn.last_words) = (hook.prompt_id.clone(), None);
        }
    }

    fn batch_ran(&mut self, hook: &Hook) {
        if self.close_dialogs(|agent| *agent == hook.agent_id) {
            self.dialog_gone();
        }
        if hook.agent_id.is_some() {
            return;
        }
        self.go_on(hook);
        let sending = self.mail.passed_boundary();
        self.send(sending);
        let all_ours = hook.tool_calls.iter().all(|call| tools::is_ours(&call.tool_name));
        if all_ours && self.may_end_early && !self.background {
            self.act(Act::OfferEnd);
        }
    }

    fn stopping(&mut self, last_words: String) {
        let Some(turn) = &mut self.turn else { return };
        turn.last_words = Some(last_words);
        // While a subagent works in the background, no report says that the turn is over.
        if self.status.is_none() || self.unexplained || self.background {
            self.end_turn();
        }
    }

    fn failed(&mut self, hook: &Hook) {
        let error = hook.error.as_deref().unwrap_or("unknown error");
        let why = hook.last_assistant_message.as_deref().unwrap_or(error).to_owned();
        self.leave_turn();
        self.signal(match error {
            "rate_limit" | "overloaded" => Signal::Limited(why.clone()),
            _ => Signal::Failed(why.clone()),
        });
        if error == "authentication_failed" {
            self.block(why);
        }
    }

    fn end_turn(&mut self) {
        let was_done = self.status == Some(Status::Done);
        let Some(turn) = self.leave_turn() else { return };
        match turn.last_words.or((was_done && !turn.interrupted).then(String::new)) {
            Some(last_words) => {
                self.signal(Signal::TurnEnded { last_words, background: self.background });
            }
            None => {
                // A queued post would start the next turn at once, over the person's head.
                if self.mail.withdraw() {
                    self.effects.push(Effect::Withdrawn);
                }
                self.signal(Signal::Interrupted);
            }
        }
    }

    fn leave_turn(&mut self) -> Option<Turn> {
        self.close_dialogs(Option::is_none);
        (self.unexplained, self.blocked) = (false, false);
        self.turn.take()
    }

    /// Only during a turn: at rest, two presses would open the rewind menu.
    fn press_escape(&mut self) {
        if !self.unexplained || matches!(self.status, Some(Status::Blocked(_))) {
            self.act(Act::PressEscape);
        }
    }

    fn send(&mut self, sending: Option<Sending>) {
        self.effects.extend(sending.map(|sending| Effect::Send(Act::Send(sending))));
    }

    fn act(&mut self, act: Act) {
        self.effects.push(Effect::Send(act));
    }

    fn signal(&mut self, signal: Signal) {
        self.effects.push(Effect::Signal(signal));
    }
}

#[cfg(test)]
mod tests;
