//! Reads what Codex's interface and server say to each other, passes it on, and adds requests of
//! our own. It does no I/O.

mod dialog;
mod opening;
#[cfg(test)]
mod tests;
mod turns;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use paneteam_model::{Answer, Signal};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Utf8Bytes;

pub(super) use self::opening::Opening;
use super::relay::{Connection, Packet};
use super::{ABOUT, hook, permissions};
use crate::Order;
use crate::effect::{Effect, refusal, text};

type Effects = Vec<Effect<Packet>>;

/// How the ids of our own requests begin. The interface never sees their responses.
const OUR_IDS: &str = "paneteam-";

#[derive(Default)]
pub(super) struct Conversation {
    opening: Opening,
    /// The thread on the screen.
    thread: Option<Thread>,
    /// Every thread that the person has opened, and so can go back to.
    known: HashSet<String>,
    /// Our hook is known to run.
    guarded: bool,
    /// The requests whose responses matter to us, by the JSON of their ids.
    awaited: HashMap<(Connection, String), Awaited>,
    requests_made: u64,
    delivery: Option<Delivery>,
    /// The server's open requests for a decision, by the JSON of their ids.
    dialogs: BTreeMap<String, (Connection, Value)>,
    effects: Effects,
}

#[derive(Default)]
struct Thread {
    id: String,
    connection: Connection,
    turn: Option<String>,
    /// It has history, and the host has its id.
    resumable: bool,
    last_words: String,
    /// The files of the latest patch.
    patched: String,
    /// The items of the commands that are still running.
    commands: HashSet<String>,
}

struct Delivery {
    id: String,
    text: String,
    stage: Stage,
}

#[derive(PartialEq)]
enum Stage {
    /// Waits for a thread, or for the end of a turn that takes no input.
    Held,
    Sent,
    /// This turn has accepted it, and will read it at its next step.
    Accepted(String),
}

enum Awaited {
    /// The interface's request for a thread, kept back until we have the person's settings.
    Config(Value),
    /// That request, passed on.
    Thread {
        is_new: bool,
    },
    Hooks,
    /// A prompt of the person's.
    Prompt,
    Delivery(String),
    Nothing,
}

impl Conversation {
    pub(super) fn new(opening: Opening) -> Self {
        Self { opening, ..Self::default() }
    }

    /// The interface has not asked for a thread.
    pub(super) fn awaits_thread(&self) -> bool {
        self.known.is_empty() && self.awaited.is_empty()
    }

    pub(super) fn obey(&mut self, order: Order) -> Effects {
        match order {
            Order::Deliver { id, text, .. } => {
                self.delivery = Some(Delivery { id, text, stage: Stage::Held });
                self.deliver();
            }
            Order::Interrupt => match &self.thread {
                Some(Thread { id, connection, turn: Some(turn), .. }) => {
                    let parameters = json!({"threadId": id, "turnId": turn});
                    self.request(*connection, "turn/interrupt", parameters, Awaited::Nothing);
                }
                _ => self.signal(Signal::Interrupted),
            },
            Order::Status(_) => {}
        }
        mem::take(&mut self.effects)
    }

    /// The person answered a dialog from outside the pane.
    pub(super) fn answer(&mut self, dialog: &str, answer: &Answer) -> Effects {
        if let Some((connection, request)) = self.dialogs.get(dialog).cloned() {
            let result = dialog::result(&request, answer);
            if !answer.approve && answer.text.is_some() && result.get("answers").is_none() {
                // A refusal has no room for a reason.
                let content = json!([{"type": "input_text", "text": refusal(answer)}]);
                let items = json!([{"type": "message", "role": "user", "content": content}]);
                let parameters = json!({"threadId": request["params"]["threadId"], "items": items});
                self.request(connection, "thread/inject_items", parameters, Awaited::Nothing);
            }
            self.send(connection, &json!({"id": request["id"], "result": result}));
        }
        mem::take(&mut self.effects)
    }

    /// A message from the interface.
    pub(super) fn asked(&mut self, connection: Connection, raw: Utf8Bytes) -> Effects {
        let message: Value = serde_json::from_str(&raw).unwrap_or_default();
        let parameters = &message["params"];
        match text(&message["method"]) {
            // An ephemeral thread is a side job, such as making up a title.
            "thread/start" | "thread/resume" | "thread/fork" if parameters["ephemeral"] != true => {
                let cwd = parameters["cwd"].as_str().unwrap_or(&self.opening.cwd);
                self.request(
                    connection,
                    "config/read",
                    json!({"cwd": cwd}),
                    Awaited::Config(message),
                );
                return mem::take(&mut self.effects);
            }
            "turn/start" | "turn/steer" | "review/start" | "thread/compact/start"
                if self.known.contains(text(&parameters["threadId"])) =>
            {
                self.switch_to(connection, text(&parameters["threadId"]));
                self.signal(Signal::Prompted);
                let id = (connection, message["id"].to_string());
                self.awaited.insert(id, Awaited::Prompt);
            }
            _ => {}
        }
        self.effects.push(Effect::Send(Packet::ToServer(connection, raw)));
        mem::take(&mut self.effects)
    }

    /// A message from the server.
    pub(super) fn told(&mut self, connection: Connection, raw: Utf8Bytes) -> Effects {
        let message: Value = serde_json::from_str(&raw).unwrap_or_default();
        if !text(&message["id"]).starts_with(OUR_IDS) {
            self.effects.push(Effect::Send(Packet::ToInterface(connection, raw)));
        }
        match (message["method"].as_str(), message.get("id").map(Value::to_string)) {
            (Some(_), Some(id)) => self.open_dialog(connection, id, message),
            (Some("serverRequest/resolved"), None) => {
                self.close_dialog(message["params"]["requestId"].to_string());
            }
            (Some(method), None) => self.notified(connection, method, &message["params"]),
            (None, Some(id)) => {
                if let Some(awaited) = self.awaited.remove(&(connection, id)) {
                    self.responded(connection, awaited, &message);
                }
            }
            (None, None) => {}
        }
        mem::take(&mut self.effects)
    }

    /// If the interface connects again, it opens its thread again too.
    pub(super) fn closed(&mut self, connection: Connection) -> Effects {
        self.awaited.retain(|(on, _), _| *on != connection);
        self.thread.take_if(|thread| thread.connection == connection);
        Vec::new()
    }

    fn responded(&mut self, connection: Connection, awaited: Awaited, response: &Value) {
        let error = response["error"]["message"].as_str();
        let result = &response["result"];
        match awaited {
            Awaited::Config(mut request) => {
                if let Some(parameters) = request["params"].as_object_mut() {
                    self.opening.amend(parameters, &result["config"]);
                }
                let awaited = Awaited::Thread { is_new: request["method"] == "thread/start" };
                self.awaited.insert((connection, request["id"].to_string()), awaited);
                self.send(connection, &request);
            }
            Awaited::Thread { is_new } => match error {
                None => self.opened(connection, result, is_new),
                Some(error) if self.thread.is_none() => {
                    self.signal(Signal::Blocked(format!("Codex opened no conversation: {error}")));
                }
                Some(_) => {}
            },
            Awaited::Hooks if hook::is_active(result, &self.opening.hook) => {
                self.guarded = true;
                self.signal(Signal::Ready);
                self.deliver();
            }
            Awaited::Hooks => self.signal(Signal::Blocked(ABOUT.changed(
                "it will not run the hook that guards edits; are hooks turned off in its settings?",
            ))),
            Awaited::Prompt => {
                // The prompt was reported as it left, and a turn that never begins never ends.
                if error.is_some() && self.thread.as_ref().is_some_and(|on| on.turn.is_none()) {
                    self.signal(Signal::TurnEnded { last_words: String::new(), background: false });
                }
            }
            Awaited::Delivery(id) => self.delivery_answered(&id, result, error),
            Awaited::Nothing => {}
        }
    }

    fn opened(&mut self, connection: Connection, result: &Value, is_new: bool) {
        let id = text(&result["thread"]["id"]);
        if id.is_empty() {
            return self.signal(Signal::Blocked(ABOUT.changed("it opened a thread with no id")));
        }
        if result["thread"]["parentThreadId"].is_string() {
            return;
        }
        self.switch_to(connection, id);
        self.signal(Signal::Mode(permissions::mode_of(result, self.opening.mode)));
        if !is_new {
            self.note_resumable();
        }
        self.check_hook(connection, result["cwd"].clone());
    }

    fn check_hook(&mut self, connection: Connection, cwd: Value) {
        self.request(connection, "hooks/list", json!({"cwds": [cwd]}), Awaited::Hooks);
    }

    fn switch_to(&mut self, connection: Connection, id: &str) {
        if self.thread.as_ref().is_some_and(|on| on.id == id && on.connection == connection) {
            return;
        }
        let thread = Thread { id: id.to_owned(), connection, ..Thread::default() };
        if let Some(left) = self.thread.replace(thread) {
            self.signal(Signal::Forgot);
            self.signal(Signal::TurnEnded { last_words: left.last_words, background: false });
        }
        self.known.insert(id.to_owned());
        if let Some(delivery) = &mut self.delivery {
            delivery.stage = Stage::Held;
        }
    }

    /// A thread with no history cannot be resumed, so the host learns its id only once it has some.
    fn note_resumable(&mut self) {
        if let Some(thread) = self.thread.as_mut().filter(|thread| !thread.resumable) {
            thread.resumable = true;
            self.effects.push(Effect::Signal(Signal::Session(thread.id.clone())));
        }
    }

    fn open_dialog(&mut self, connection: Connection, id: String, request: Value) {
        let files = self.thread.as_ref().map_or("", |thread| &thread.patched);
        if let Some((kind, text)) = dialog::describe(&request, files)
            && self.dialogs.insert(id.clone(), (connection, request)).is_none()
        {
            self.effects.push(Effect::Ask { dialog: id, kind, text });
        }
    }

    fn close_dialog(&mut self, id: String) {
        if self.dialogs.remove(&id).is_some() {
            self.effects.push(Effect::Closed(id));
            if self.dialogs.is_empty() {
                let is_busy = self.thread.as_ref().is_some_and(|thread| thread.turn.is_some());
                self.signal(if is_busy { Signal::Working } else { Signal::Ready });
            }
        }
    }

    fn request(&mut self, connection: Connection, method: &str, params: Value, awaited: Awaited) {
        self.requests_made += 1;
        let id = json!(format!("{OUR_IDS}{}", self.requests_made));
        self.awaited.insert((connection, id.to_string()), awaited);
        self.send(connection, &json!({"id": id, "method": method, "params": params}));
    }

    fn send(&mut self, connection: Connection, message: &Value) {
        self.effects.push(Effect::Send(Packet::ToServer(connection, message.to_string().into())));
    }

    fn signal(&mut self, signal: Signal) {
        self.effects.push(Effect::Signal(signal));
    }
}
