//! Follows the turns of the thread on the screen, and gets mail into them.

use paneteam_model::{Signal, Usage};
use serde_json::{Value, json};

use super::{Awaited, Conversation, Delivery, Stage, text};
use crate::codex::relay::Connection;
use crate::codex::{ABOUT, permissions};
use crate::effect::Effect;

impl Conversation {
    pub(super) fn notified(&mut self, connection: Connection, method: &str, news: &Value) {
        if method == "thread/tokenUsage/updated" {
            let session = text(&news["threadId"]).to_owned();
            return self
                .signal(Signal::Used { session, total: usage(&news["tokenUsage"]["total"]) });
        }
        let is_meant = |id: &str, on| news["threadId"] == id && on == connection;
        let Some(thread) = self.thread.as_mut().filter(|on| is_meant(&on.id, on.connection)) else {
            return;
        };
        let item = &news["item"];
        match (method, text(&item["type"])) {
            ("turn/started", _) => {
                thread.turn = Some(text(&news["turn"]["id"]).to_owned());
                thread.last_words.clear();
                self.signal(Signal::Working);
            }
            ("turn/completed", _) => self.turn_ended(&news["turn"]),
            ("thread/settings/updated", _) => {
                let mode = permissions::mode_of(&news["threadSettings"], self.opening.mode);
                self.signal(Signal::Mode(mode));
            }
            ("item/started", "fileChange") => {
                let changes = item["changes"].as_array().into_iter().flatten();
                thread.patched = paneteam_model::text::list(changes.map(|one| text(&one["path"])));
            }
            ("item/started", "commandExecution") => {
                thread.commands.insert(text(&item["id"]).to_owned());
            }
            ("item/completed", "commandExecution") => {
                let was_running = thread.commands.remove(text(&item["id"]));
                if was_running && thread.commands.is_empty() && thread.turn.is_none() {
                    self.signal(Signal::TurnEnded { last_words: String::new(), background: false });
                }
            }
            ("item/completed", "agentMessage" | "plan") => {
                text(&item["text"]).clone_into(&mut thread.last_words);
            }
            ("item/completed", "contextCompaction") => self.signal(Signal::Forgot),
            ("item/completed", "userMessage") => {
                self.note_resumable();
                let read = self.delivery.take_if(|delivery| item["clientId"] == delivery.id);
                self.effects.extend(read.map(|delivery| Effect::Received(delivery.id)));
            }
            _ => {}
        }
    }

    /// Sends the delivery if it is held. On a busy thread `turn/start` joins the running turn.
    pub(super) fn deliver(&mut self) {
        let held = self.delivery.as_mut().filter(|delivery| delivery.stage == Stage::Held);
        let (Some(delivery), Some(thread), true) = (held, &self.thread, self.guarded) else {
            return;
        };
        delivery.stage = Stage::Sent;
        let parameters = json!({
            "threadId": thread.id,
            "clientUserMessageId": delivery.id,
            "input": [{"type": "text", "text": delivery.text}],
        });
        let awaited = Awaited::Delivery(delivery.id.clone());
        self.request(thread.connection, "turn/start", parameters, awaited);
    }

    pub(super) fn delivery_answered(&mut self, id: &str, result: &Value, error: Option<&str>) {
        let is_busy = self.thread.as_ref().is_some_and(|thread| thread.turn.is_some());
        let Some(delivery) = self.delivery.as_mut().filter(|delivery| delivery.id == id) else {
            return;
        };
        match error {
            None => delivery.stage = Stage::Accepted(text(&result["turn"]["id"]).to_owned()),
            // A review or a compaction takes no input.
            Some(_) if is_busy => delivery.stage = Stage::Held,
            Some(error) => self.give_up(error),
        }
    }

    fn turn_ended(&mut self, turn: &Value) {
        let Some(thread) = &mut self.thread else { return };
        thread.turn = None;
        let connection = thread.connection;
        let ending = match text(&turn["status"]) {
            "interrupted" => Signal::Interrupted,
            "failed" => failure(&turn["error"]),
            _ => Signal::TurnEnded {
                last_words: std::mem::take(&mut thread.last_words),
                background: !thread.commands.is_empty(),
            },
        };
        let dialogs = std::mem::take(&mut self.dialogs);
        self.effects.extend(dialogs.into_keys().map(Effect::Closed));
        let is_cut_short = !matches!(ending, Signal::TurnEnded { .. });
        self.signal(ending);
        if !self.guarded {
            // The person's own turn has hidden why it gets no mail.
            self.check_hook(connection, json!(self.opening.cwd));
        }

        let accepted = Stage::Accepted(text(&turn["id"]).to_owned());
        let Some(Delivery { stage, .. }) = &self.delivery else { return };
        if is_cut_short && (*stage == accepted || *stage == Stage::Held) {
            // Codex has dropped it, and sending it again would restart what was just stopped.
            self.delivery = None;
            self.effects.push(Effect::Withdrawn);
        } else if *stage == accepted {
            self.give_up("it accepted a message and gave no receipt for it");
        } else {
            self.deliver();
        }
    }

    fn give_up(&mut self, what: &str) {
        self.delivery = None;
        self.effects.push(Effect::Undeliverable(ABOUT.changed(what)));
    }
}

fn failure(error: &Value) -> Signal {
    let (reason, info) = (text(&error["message"]).to_owned(), &error["codexErrorInfo"]);
    let mut details = info.as_object().into_iter().flat_map(|info| info.values());
    let passes =
        matches!(text(info), "rateLimitExceeded" | "usageLimitExceeded" | "serverOverloaded");
    if passes || details.any(|detail| detail["httpStatusCode"] == 429) {
        return Signal::Limited(reason);
    }
    Signal::Failed(reason)
}

/// Codex counts cached input as input, and reasoning as output.
fn usage(total: &Value) -> Usage {
    let count = |key: &str| total[key].as_u64().unwrap_or(0);
    Usage {
        input_tokens: count("inputTokens").saturating_sub(count("cachedInputTokens")),
        cached_tokens: count("cachedInputTokens"),
        output_tokens: count("outputTokens"),
        cost_usd: None,
    }
}
