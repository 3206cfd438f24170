//! Joins a pure protocol translator to the host: the translator returns [`Effect`]s, and an
//! [`Outlet`] turns them into reports and brings the person's answers back.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use paneteam_model::{Answer, ApprovalKind, Signal};
use tokio::sync::oneshot;

use crate::{Report, Reports};

/// What a translator wants done. `M` is a message for its agent.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Effect<M> {
    Send(M),
    Signal(Signal),
    Received(String),
    Undeliverable(String),
    Withdrawn,
    /// A dialog opened, which the person may also answer from elsewhere.
    Ask {
        dialog: String,
        kind: ApprovalKind,
        text: String,
    },
    /// That dialog is gone.
    Closed(String),
}

/// The way to the host, and the dialogs that it has been told of.
pub(crate) struct Outlet {
    reports: Reports,
    dialogs: Vec<(String, oneshot::Receiver<Answer>)>,
}

impl Outlet {
    pub(crate) fn new(reports: Reports) -> Self {
        Self { reports, dialogs: Vec::new() }
    }

    /// Reports what is meant for the host, and returns what is meant for the agent.
    pub(crate) fn apply<M>(&mut self, effects: impl IntoIterator<Item = Effect<M>>) -> Vec<M> {
        let mut messages = Vec::new();
        for effect in effects {
            match effect {
                Effect::Send(message) => messages.push(message),
                Effect::Signal(signal) => self.report(Report::Signal(signal)),
                Effect::Received(id) => self.report(Report::Received(id)),
                Effect::Undeliverable(reason) => self.report(Report::Undeliverable(reason)),
                Effect::Withdrawn => self.report(Report::Withdrawn),
                Effect::Ask { dialog, kind, text } => {
                    let (answer, awaited) = oneshot::channel();
                    self.dialogs.push((dialog, awaited));
                    self.report(Report::Signal(Signal::Blocked(text.clone())));
                    self.report(Report::Ask { kind, text, answer });
                }
                Effect::Closed(dialog) => self.dialogs.retain(|(open, _)| *open != dialog),
            }
        }
        messages
    }

    /// The next dialog that the person answers from outside the pane. Safe to cancel.
    pub(crate) async fn answered(&mut self) -> (String, Answer) {
        poll_fn(|context| {
            let mut index = 0;
            while let Some((_, awaited)) = self.dialogs.get_mut(index) {
                match Pin::new(awaited).poll(context) {
                    Poll::Pending => index += 1,
                    Poll::Ready(Ok(answer)) => {
                        return Poll::Ready((self.dialogs.remove(index).0, answer));
                    }
                    Poll::Ready(Err(_)) => drop(self.dialogs.remove(index)),
                }
            }
            Poll::Pending
        })
        .await
    }

    fn report(&self, report: Report) {
        // The host stops listening only when it is leaving.
        let _ = self.reports.send(report);
    }
}

/// A string of an agent's protocol, or an empty one if it is missing.
pub(crate) fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// What a model is told of a request that the person refused from outside the pane.
pub(crate) fn refusal(answer: &Answer) -> String {
    match &answer.text {
        Some(reason) => format!("The person refused this: {reason}"),
        None => "The person refused this.".to_owned(),
    }
}
