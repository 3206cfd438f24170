//! Follows opencode's events and decides which calls to make. It does no I/O.

mod dialog;
mod mode;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::mem;

use paneteam_model::{Answer, PermissionMode, Signal, Usage};
use serde_json::{Value, json};

use self::dialog::Dialog;
use super::ABOUT;
use super::wire::{Call, Purpose};
use crate::Order;
use crate::effect::{Effect, text};

type Effects = Vec<Effect<Call>>;

/// How the member was launched. The agent, model and variant follow the person's later picks.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Choices {
    pub title: String,
    pub resume: Option<String>,
    pub agent: Option<String>,
    pub model: Option<Value>,
    pub variant: Option<String>,
    pub mode: Option<PermissionMode>,
}

#[derive(Default)]
pub(super) struct Conversation {
    choices: Choices,
    /// opencode's agents, each with its permission rules.
    agents: Value,
    reported_mode: Option<PermissionMode>,
    session: Option<String>,
    /// The sessions of subagents.
    children: HashSet<String>,
    turn: Option<Turn>,
    /// The id and text of the delivery that has no receipt yet.
    delivery: Option<(String, String)>,
    dialogs: BTreeMap<String, Dialog>,
    effects: Effects,
}

#[derive(Default)]
struct Turn {
    /// The latest message of ours, until a reply to it begins.
    unanswered: Option<String>,
    /// The model's latest message.
    reply: Value,
    last_words: String,
    /// How the turn will end, where that is known before opencode goes idle.
    ending: Option<Signal>,
}

impl Conversation {
    pub(super) fn new(choices: Choices) -> Self {
        Self { choices, ..Self::default() }
    }

    /// The interface has come up.
    pub(super) fn begin(&mut self) -> Effects {
        match self.choices.resume.take() {
            Some(session) => self.call(Purpose::Resume, "show", json!({"sessionID": session})),
            None => self.call(Purpose::ListAgents, "app.agents", json!({})),
        }
        mem::take(&mut self.effects)
    }

    pub(super) fn obey(&mut self, order: Order) -> Effects {
        match order {
            Order::Deliver { id, text, .. } => {
                self.delivery = Some((id, text));
                if self.turn.is_some() {
                    self.deliver();
                } else {
                    self.call(Purpose::Place, "show", json!({"title": self.choices.title}));
                }
            }
            Order::Interrupt if self.turn.is_some() => self.abort(Signal::Interrupted),
            Order::Interrupt => self.signal(Signal::Interrupted),
            Order::Status(_) => {}
        }
        mem::take(&mut self.effects)
    }

    /// The person answered a dialog from outside the pane.
    pub(super) fn answer(&mut self, id: &str, answer: &Answer) -> Effects {
        self.dialogs.get(id).map(|open| Effect::Send(open.reply(id, answer))).into_iter().collect()
    }

    /// A call of ours has returned.
    pub(super) fn result(&mut self, purpose: Purpose, result: Result<Value, String>) -> Effects {
        match (purpose, result) {
            (Purpose::Resume, session) => {
                // If the conversation has been deleted, the first delivery opens a new one.
                session.iter().for_each(|session| self.adopt(session));
                self.call(Purpose::ListAgents, "app.agents", json!({}));
            }
            (Purpose::ListAgents, Ok(agents)) => {
                self.agents = agents;
                self.call(Purpose::CheckTools, "mcp.status", json!({}));
            }
            (Purpose::CheckTools, Ok(servers)) if servers["team"]["status"] == "connected" => {
                self.report_mode();
                self.signal(Signal::Ready);
            }
            (Purpose::CheckTools, Ok(servers)) => {
                let what = format!("it has not connected the team's tools ({})", servers["team"]);
                self.signal(Signal::Blocked(ABOUT.changed(&what)));
            }
            (Purpose::ListAgents | Purpose::CheckTools, Err(error)) => {
                self.signal(Signal::Blocked(ABOUT.changed(&error)));
            }
            (Purpose::Place, Ok(session)) => {
                if self.turn.is_none() {
                    self.adopt(&session);
                }
                self.deliver();
            }
            (Purpose::Place | Purpose::Deliver, Err(error)) => self.give_up(ABOUT.changed(&error)),
            (Purpose::Deliver, Ok(_)) | (Purpose::Other, _) => {}
        }
        mem::take(&mut self.effects)
    }

    pub(super) fn event(&mut self, kind: &str, event: &Value) -> Effects {
        let is_ours = self.session.as_deref().is_some_and(|session| event["sessionID"] == session);
        match kind {
            "session.created" | "session.updated" => self.session_changed(&event["info"]),
            "chat.message" => self.prompted(&event["message"], &event["parts"]),
            "permission.asked" | "question.asked" => self.open_dialog(event),
            "permission.replied" | "question.replied" | "question.rejected" => {
                self.close_dialog(text(&event["requestID"]));
            }
            _ if !is_ours => {}
            "message.updated" if event["info"]["role"] == "assistant" => {
                self.replied(&event["info"]);
            }
            "message.part.updated" => self.part_changed(&event["part"]),
            "session.status" if event["status"]["type"] == "retry" => {
                self.retrying(text(&event["status"]["message"]));
            }
            "session.error" => self.failed(&event["error"]),
            "session.compacted" => self.signal(Signal::Forgot),
            "session.idle" => self.went_idle(),
            _ => {}
        }
        mem::take(&mut self.effects)
    }

    fn deliver(&mut self) {
        if let Some((id, text)) = &self.delivery {
            let parts = json!([{"type": "text", "text": text, "metadata": {"paneteam": id}}]);
            self.prompt(Purpose::Deliver, json!({"parts": parts}));
        }
    }

    fn prompt(&mut self, purpose: Purpose, mut parameters: Value) {
        let Choices { agent, model, variant, .. } = &self.choices;
        parameters["sessionID"] = json!(self.session);
        // Left out, the agent would fall back to the default one, which may edit.
        let picks = [("agent", json!(agent)), ("model", json!(model)), ("variant", json!(variant))];
        for (key, pick) in picks.into_iter().filter(|(_, pick)| !pick.is_null()) {
            parameters[key] = pick;
        }
        self.call(purpose, "session.promptAsync", parameters);
    }

    fn give_up(&mut self, reason: String) {
        if self.delivery.take().is_some() {
            self.effects.push(Effect::Undeliverable(reason));
        }
    }

    /// Follows the session on the screen, with the agent that it last had.
    fn adopt(&mut self, session: &Value) {
        if self.switch_to(text(&session["id"])) && self.choices.mode != Some(PermissionMode::Plan) {
            let agent = session["agent"].as_str().map(str::to_owned);
            self.choices.agent = agent.or(self.choices.agent.take());
        }
    }

    fn switch_to(&mut self, id: &str) -> bool {
        let earlier = self.session.replace(id.to_owned());
        let is_new = earlier.as_deref() != Some(id);
        if is_new {
            self.turn = None;
            self.signal(Signal::Session(id.to_owned()));
            self.effects.extend(earlier.map(|_| Effect::Signal(Signal::Forgot)));
        }
        is_new
    }

    fn session_changed(&mut self, session: &Value) {
        let id = text(&session["id"]).to_owned();
        if session["parentID"].is_string() {
            self.children.insert(id.clone());
        }
        let count = |at| session.pointer(at).and_then(Value::as_u64).unwrap_or(0);
        let total = Usage {
            input_tokens: count("/tokens/input").saturating_add(count("/tokens/cache/write")),
            cached_tokens: count("/tokens/cache/read"),
            output_tokens: count("/tokens/output").saturating_add(count("/tokens/reasoning")),
            cost_usd: session["cost"].as_f64().filter(|cost| *cost > 0.0),
        };
        if total.tokens() > 0 {
            self.signal(Signal::Used { session: id, total });
        }
    }

    fn prompted(&mut self, message: &Value, parts: &Value) {
        let session = text(&message["sessionID"]);
        let is_persons = |part: &Value| part["metadata"]["paneteam"].is_null();
        let said = parts.as_array().into_iter().flatten().filter(|part| part["synthetic"] != true);
        if self.children.contains(session) || !said.into_iter().any(is_persons) {
            return;
        }
        self.switch_to(session);
        let model = &message["model"];
        self.choices.agent = message["agent"].as_str().map(str::to_owned);
        self.choices.variant = model["variant"].as_str().map(str::to_owned);
        self.choices.model =
            Some(json!({"providerID": model["providerID"], "modelID": model["modelID"]}));
        self.report_mode();
        self.signal(Signal::Prompted);
        self.working().unanswered = None;
    }

    fn working(&mut self) -> &mut Turn {
        if self.turn.is_none() {
            self.signal(Signal::Working);
        }
        self.turn.get_or_insert_default()
    }

    fn replied(&mut self, reply: &Value) {
        // A message that is already over can be updated after its turn has ended.
        let is_over = !reply["time"]["completed"].is_null() || !reply["error"].is_null();
        if is_over && self.turn.as_ref().is_none_or(|turn| turn.reply["id"] != reply["id"]) {
            return;
        }
        let turn = self.working();
        // Message ids grow with time.
        turn.unanswered.take_if(|ours| ours.as_str() <= text(&reply["parentID"]));
        if turn.reply["id"] != reply["id"] {
            // opencode goes on after some errors, as when it compacts a full context.
            turn.ending.take_if(|ending| matches!(ending, Signal::Failed(_)));
        }
        turn.reply = reply.clone();
    }

    fn part_changed(&mut self, part: &Value) {
        if let Some((id, _)) = self.delivery.take_if(|(id, _)| part["metadata"]["paneteam"] == **id)
        {
            self.effects.push(Effect::Received(id));
            self.turn.get_or_insert_default().unanswered = Some(text(&part["messageID"]).into());
        } else if part["type"] == "compaction" && part["auto"] == false {
            self.signal(Signal::Prompted);
        } else if let Some(turn) = &mut self.turn
            && part["type"] == "text"
            && part["messageID"] == turn.reply["id"]
            && turn.reply["summary"] != true
        {
            text(&part["text"]).clone_into(&mut turn.last_words);
        }
    }

    /// opencode would sit out a rate limit by itself and seem to be working. The team's own
    /// retries are visible and staggered, so the turn is ended instead.
    fn retrying(&mut self, reason: &str) {
        const LIMITS: [&str; 5] = ["429", "limit", "too many requests", "quota", "overloaded"];
        if LIMITS.iter().any(|limit| reason.to_lowercase().contains(limit)) {
            self.abort(Signal::Limited(reason.to_owned()));
        }
    }

    fn abort(&mut self, ending: Signal) {
        self.working().ending = Some(ending);
        self.call(Purpose::Other, "session.abort", json!({"sessionID": self.session}));
    }

    fn failed(&mut self, error: &Value) {
        let name = text(&error["name"]);
        let reason = error["data"]["message"].as_str().unwrap_or(name).to_owned();
        let Some(turn) = &mut self.turn else {
            return self.give_up(format!("opencode refused the message: {reason}"));
        };
        turn.ending.get_or_insert(match name {
            "MessageAbortedError" => Signal::Interrupted,
            _ if error["data"]["statusCode"] == 429 => Signal::Limited(reason),
            _ => Signal::Failed(reason),
        });
    }

    fn went_idle(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        // A refused permission, or Esc between two requests, ends the turn without an error.
        let is_cut_short = matches!(turn.reply["finish"].as_str(), None | Some("tool-calls"));
        let ending = match turn.ending.take() {
            Some(ending) => ending,
            None if is_cut_short && !turn.reply.is_null() => Signal::Interrupted,
            None => {
                if let Some(message) = turn.unanswered.take() {
                    // A message that came just as the turn was ending has no reply. Naming it
                    // again, with nothing added, gets it one.
                    return self.prompt(Purpose::Other, json!({"messageID": message, "parts": []}));
                }
                Signal::TurnEnded { last_words: mem::take(&mut turn.last_words), background: false }
            }
        };
        self.turn = None;
        self.effects.extend(mem::take(&mut self.dialogs).into_keys().map(Effect::Closed));
        self.signal(ending);
    }

    fn open_dialog(&mut self, asked: &Value) {
        let (id, dialog) = (text(&asked["id"]), Dialog::new(asked));
        match (self.choices.mode, &dialog) {
            // With `--auto` the interface says yes itself.
            (Some(PermissionMode::Bypass), Dialog::Permission(_)) => {}
            (Some(PermissionMode::DontAsk), _) => {
                self.effects.push(Effect::Send(dialog.unasked(id)))
            }
            _ => {
                self.effects.push(dialog.ask(id));
                self.dialogs.insert(id.to_owned(), dialog);
            }
        }
    }

    fn close_dialog(&mut self, id: &str) {
        if self.dialogs.remove(id).is_some() {
            self.effects.push(Effect::Closed(id.to_owned()));
            if self.dialogs.is_empty() {
                self.signal(Signal::Working);
            }
        }
    }

    fn report_mode(&mut self) {
        let mode = mode::current(&self.choices, &self.agents);
        if self.reported_mode.replace(mode) != Some(mode) {
            self.signal(Signal::Mode(mode));
        }
    }

    fn call(&mut self, purpose: Purpose, method: &'static str, parameters: Value) {
        self.effects.push(Effect::Send(Call { purpose, method, parameters }));
    }

    fn signal(&mut self, signal: Signal) {
        self.effects.push(Effect::Signal(signal));
    }
}
