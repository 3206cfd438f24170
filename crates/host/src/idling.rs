//! A teammate's turn that has ended, while the hooks decide whether it may.

use paneteam_agents::Report;
use paneteam_model::{Signal, Verdict};
use paneteam_ops::Gates;
use tokio::task::JoinHandle;

pub struct Idling {
    pub last_words: String,
    hooks: JoinHandle<Verdict>,
}

impl Idling {
    pub fn start(gates: Gates, last_words: String) -> Self {
        Self { last_words, hooks: tokio::task::spawn_blocking(move || gates.verdict()) }
    }

    /// Never resolves while nobody is idling. Safe to cancel.
    pub async fn verdict(idling: &mut Option<Self>) -> (Verdict, String) {
        let Some(Self { hooks, .. }) = idling else { return std::future::pending().await };
        let verdict = hooks.await.unwrap_or(Verdict::Pass);
        (verdict, idling.take().map(|idling| idling.last_words).unwrap_or_default())
    }

    /// Whether a report shows that the agent has gone on, so that the verdict comes too late.
    pub fn is_overtaken_by(report: &Report) -> bool {
        !matches!(
            report,
            Report::Signal(Signal::Used { .. } | Signal::Mode(_) | Signal::Session(_))
        )
    }
}
