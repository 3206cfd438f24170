//! The one outstanding delivery: which route it takes, and what counts as its receipt.
//!
//! The inbox socket never replies, and drops posts when they come too fast or the person's settings
//! refuse them. So each delivery carries a mark, and a prompt with that mark is the receipt. When
//! none comes the other route is tried, and a copy that turns up late is known by its spent mark.

use paneteam_model::Name;
use serde_json::json;

/// How a prompt from the inbox socket begins.
const POSTED: &str = "<cross-session-message";
/// How a prompt from a background job or a waking hook begins.
const NOTIFIED: &str = "<task-notification>";
/// Mail cannot hold this, as its `<team-` would be escaped.
const MARK: &str = "<team-delivery ";
/// Tool boundaries by which a post that got in has certainly been read.
const BOUNDARIES: u8 = 2;

#[derive(Debug, PartialEq, Eq)]
enum Route {
    Inbox,
    Waker,
}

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
    /// A copy that must be refused, with the one to send in its place if its mail is still unread.
    Spent(Option<Sending>),
    Typed,
    /// Claude Code's own, such as word that a background job has ended.
    Other,
}

/// Whether a prompt is the person's.
pub(super) fn is_typed(prompt: &str) -> bool {
    !prompt.starts_with(POSTED) && !prompt.starts_with(NOTIFIED)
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
    from: Name,
    summary: String,
    text: String,
    /// The routes not yet tried, the next one last.
    routes: Vec<Route>,
    boundaries: u8,
    /// It may be queued behind a spent post. Refusing that one stops the turn for both.
    is_doomed: bool,
}

impl Mail {
    pub fn new(launch: u16) -> Self {
        Self { launch, ..Self::default() }
    }

    /// Starts a delivery on the route that is likelier to work.
    pub fn send(
        &mut self,
        id: String,
        from: Name,
        summary: String,
        text: String,
    ) -> Option<Sending> {
        self.count += 1;
        let mut routes = vec![Route::Waker, Route::Inbox];
        if self.inbox == Some(false) {
            routes.reverse();
        }
        self.outstanding =
            Some(Delivery { id, from, summary, text, routes, boundaries: 0, is_doomed: false });
        self.next_route()
    }

    /// Moves the outstanding delivery to its next route, if it has one.
    pub fn next_route(&mut self) -> Option<Sending> {
        let mark = self.mark();
        let Delivery { from, summary, text, routes, .. } = self.outstanding.as_mut()?;
        Some(match routes.pop()? {
            Route::Waker => Sending::Wake(format!("{text}\n{mark}")),
            Route::Inbox => {
                // The pane shows the envelope's name and first line, and folds the rest away.
                let content = format!(
                    "{POSTED} from-name=\"{from}\">\n{summary}\n{text}\n{mark}\n</cross-session-message>"
                );
                let message = json!({"role": "user", "content": content});
                Sending::Post(json!({"type": "user", "from": from, "message": message}).to_string())
            }
        })
    }

    /// The courier could not post.
    pub fn inbox_failed(&mut self) -> Option<Sending> {
        self.inbox = Some(false);
        let was_posted = self.outstanding.as_ref()?.routes == [Route::Waker];
        if was_posted { self.next_route() } else { None }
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

    pub fn is_outstanding(&self, prompt: &str) -> bool {
        self.outstanding.is_some() && prompt.contains(&self.mark())
    }

    /// Settles what a prompt is. With `opens_turn`, no turn is running that it would join.
    pub fn recognise(&mut self, prompt: &str, opens_turn: bool) -> Prompt {
        let (is_ours, was_posted) = (prompt.contains(MARK), prompt.starts_with(POSTED));
        if is_ours && was_posted {
            self.inbox = Some(true);
        }
        let is_outstanding = self.is_outstanding(prompt);
        match self.outstanding.take_if(|_| is_outstanding) {
            Some(it) if it.is_doomed && was_posted && opens_turn => {
                Prompt::Spent(self.send(it.id, it.from, it.summary, it.text))
            }
            Some(delivery) => {
                self.inbox.get_or_insert(false);
                Prompt::Receipt(delivery.id)
            }
            None if is_typed(prompt) => Prompt::Typed,
            None if is_ours => {
                self.outstanding.iter_mut().for_each(|it| it.is_doomed |= was_posted && opens_turn);
                Prompt::Spent(None)
            }
            None => Prompt::Other,
        }
    }

    fn mark(&self) -> String {
        format!("{MARK}n=\"{:x}.{}\"/>", self.launch, self.count)
    }
}
