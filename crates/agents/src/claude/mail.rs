//! The one outstanding delivery: which route it takes, and what counts as its receipt.
//!
//! The inbox socket never replies, and drops posts when they come too fast or the person's settings
//! refuse them. So each delivery carries a mark, and a prompt with that mark is the receipt. When
//! none comes the other route is tried, and a copy that turns up late is known by its spent mark.

use paneteam_model::Name;
use serde_json::json;

/// How Claude Code begins a prompt that is not the person's.
const NOT_TYPED: [&str; 2] = ["<cross-session-message", "<task-notification>"];
/// Mail cannot hold this, as its `<team-` would be escaped.
const MARK: &str = "<team-delivery ";
/// Tool boundaries by which a post that got in has certainly been read.
const BOUNDARIES: u8 = 2;

/// A delivery on one of its routes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Sending {
    /// A line for the courier to post to the inbox socket.
    Post(String),
    /// Text for the waiting hook to wake the agent with.
    Wake(String),
}

/// What a prompt turns out to be.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Prompt {
    /// The outstanding delivery, which had this id.
    Receipt(String),
    /// A delivery that was already read or was taken back.
    Spent,
    Typed,
    /// Claude Code's own, such as word that a background job has ended.
    Other,
}

#[derive(Debug, Default)]
pub(super) struct Mail {
    /// Keeps marks apart from those of earlier launches in the same conversation.
    launch: u16,
    count: u64,
    /// Whether the inbox socket works, once that is known.
    inbox: Option<bool>,
    outstanding: Option<Delivery>,
}

#[derive(Debug)]
struct Delivery {
    id: String,
    /// The routes not yet tried, the next one last.
    routes: Vec<Sending>,
    boundaries: u8,
}

impl Mail {
    pub fn new(launch: u16) -> Self {
        Self { launch, ..Self::default() }
    }

    /// Starts a delivery on the route that is likelier to work.
    pub fn send(&mut self, id: String, from: &Name, summary: &str, text: &str) -> Option<Sending> {
        self.count += 1;
        let text = format!("{text}\n{}", self.mark());
        // The pane shows the envelope's name and first line, and folds the rest away.
        let content = format!(
            "<cross-session-message from-name=\"{from}\">\n{summary}\n{text}\n</cross-session-message>"
        );
        let message = json!({"role": "user", "content": content});
        let post = json!({"type": "user", "from": from, "message": message});
        let mut routes = vec![Sending::Wake(text), Sending::Post(post.to_string())];
        if self.inbox == Some(false) {
            routes.reverse();
        }
        self.outstanding = Some(Delivery { id, routes, boundaries: 0 });
        self.next_route()
    }

    /// Moves the outstanding delivery to its next route, if it has one.
    pub fn next_route(&mut self) -> Option<Sending> {
        self.outstanding.as_mut()?.routes.pop()
    }

    /// The courier could not post.
    pub fn inbox_failed(&mut self) -> Option<Sending> {
        self.inbox = Some(false);
        self.outstanding.as_mut()?.routes.pop_if(|route| matches!(route, Sending::Wake(_)))
    }

    /// A batch of tools has run. A long turn must not keep a dropped post waiting for its end.
    pub fn passed_boundary(&mut self) -> Option<Sending> {
        let delivery = self.outstanding.as_mut()?;
        delivery.boundaries = delivery.boundaries.saturating_add(1);
        if delivery.boundaries > BOUNDARIES { self.next_route() } else { None }
    }

    /// The number of the outstanding delivery, and how many routes it has left.
    pub fn progress(&self) -> Option<(u64, usize)> {
        self.outstanding.as_ref().map(|delivery| (self.count, delivery.routes.len()))
    }

    /// Takes the outstanding delivery back. Returns whether there was one.
    pub fn withdraw(&mut self) -> bool {
        self.outstanding.take().is_some()
    }

    pub fn recognise(&mut self, prompt: &str) -> Prompt {
        let posted = prompt.starts_with(NOT_TYPED[0]);
        if posted && prompt.contains(MARK) {
            self.inbox = Some(true);
        }
        let mark = self.mark();
        if let Some(delivery) = self.outstanding.take_if(|_| prompt.contains(&mark)) {
            self.inbox.get_or_insert(false);
            return Prompt::Receipt(delivery.id);
        }
        match NOT_TYPED.iter().any(|start| prompt.trim_start().starts_with(start)) {
            true if prompt.contains(MARK) => Prompt::Spent,
            true => Prompt::Other,
            false => Prompt::Typed,
        }
    }

    fn mark(&self) -> String {
        format!("{MARK}n=\"{:x}.{}\"/>", self.launch, self.count)
    }
}
