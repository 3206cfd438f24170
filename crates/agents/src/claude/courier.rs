//! Posts mail to Claude Code's inbox socket from inside `paneteam mcp`.
//!
//! Claude Code takes a post from its own child in every permission mode, where one from the host
//! could open a dialog. Each call to the adapter asks for the next line, and says whether the last
//! one went in; the first also says that the team's tools have been listed.

use std::path::Path;
use std::time::Duration;
use std::{env, io};

use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;

use super::COURIER;
use crate::link;

/// The variable that names the adapter's socket.
pub(super) const LINK: &str = "PANETEAM_CLAUDE_LINK";
pub(super) const INBOX: &str = "CLAUDE_CODE_MESSAGING_SOCKET";
pub(super) const INBOX_TOKEN: &str = "CLAUDE_CODE_MESSAGING_TOKEN";
/// The courier's input when it has no inbox to post to, or could not post.
pub(super) const NO_INBOX: &[u8] = b"no inbox";
/// About how long Claude Code takes to adopt listed tools. A prompt that comes sooner waits for
/// them in steps of 50 ms, so this pause makes the first turn start earlier.
const ADOPTING: Duration = Duration::from_millis(32);

/// Carries a hosted Claude Code's mail until its host leaves, starting once the team's tools are
/// `listed`. Anywhere else it returns at once.
pub async fn courier(listed: impl Future<Output = ()>) {
    let Some(adapter) = env::var_os(LINK) else { return };
    let inbox = env::var_os(INBOX);
    listed.await;
    tokio::time::sleep(ADOPTING).await;
    let mut works = inbox.is_some();
    loop {
        let news = if works { &[][..] } else { NO_INBOX };
        let Ok(next) = link::call(adapter.as_ref(), COURIER, news).await else { return };
        works = match &inbox {
            Some(inbox) => post(inbox.as_ref(), &next.stdout).await.is_ok(),
            None => false,
        };
    }
}

async fn post(inbox: &Path, line: &str) -> io::Result<()> {
    let auth = |token| format!("{}\n", json!({"type": "auth", "token": token}));
    let auth = env::var(INBOX_TOKEN).map(auth).unwrap_or_default();
    UnixStream::connect(inbox).await?.write_all(format!("{auth}{line}\n").as_bytes()).await
}
