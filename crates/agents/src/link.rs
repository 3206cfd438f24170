//! The link between an adapter and the helper processes that its agent starts.
//!
//! `paneteam hook SOCKET ROLE` sends a line with its role and the length of its input, then the
//! input, and does what the answer says. It keeps its end open meanwhile, so the adapter can tell
//! when the agent has given up on it.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinHandle, JoinSet};

/// The role of a hook that must refuse the tool call when it gets no answer.
pub(crate) const GUARD: &str = "guard";
/// The exit code by which a hook refuses something, or wakes its agent.
pub(crate) const OBJECTION: u8 = 2;
const HEADER_BYTES: u64 = 64;
/// Far above any real input, which holds at most one batch of tool results.
const INPUT_BYTES: u64 = 256 << 20;

/// What `paneteam hook` prints, and its exit code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookOutput {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl HookOutput {
    /// Success, with a decision for the agent to read.
    pub(crate) fn json(decision: serde_json::Value) -> Self {
        Self { stdout: decision.to_string(), ..Self::default() }
    }

    pub(crate) fn objection(text: impl Into<String>) -> Self {
        Self { stderr: text.into(), code: OBJECTION, ..Self::default() }
    }
}

/// The whole of `paneteam hook SOCKET ROLE`. It blocks until the adapter answers.
pub fn hook(args: &[OsString], stdin: &[u8]) -> HookOutput {
    let [socket, role] = args else {
        return HookOutput::objection("usage: paneteam hook SOCKET ROLE (agents run this)");
    };
    let exchange = || -> io::Result<HookOutput> {
        let mut stream = std::os::unix::net::UnixStream::connect(socket)?;
        stream.write_all(&request(&role.to_string_lossy(), stdin))?;
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer)?;
        Ok(serde_json::from_slice(&answer)?)
    };
    match exchange() {
        Ok(output) => output,
        Err(error) if role == GUARD => HookOutput::objection(format!(
            "paneteam could not check this tool call with the team ({error}), so it is refused. \
             If that happens again, stop and tell the user."
        )),
        Err(_) => HookOutput::default(),
    }
}

/// As [`hook`], for a caller that has a runtime.
pub(crate) async fn call(socket: &Path, role: &str, input: &[u8]) -> io::Result<HookOutput> {
    let mut stream = UnixStream::connect(socket).await?;
    stream.write_all(&request(role, input)).await?;
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).await?;
    Ok(serde_json::from_slice(&answer)?)
}

fn request(role: &str, input: &[u8]) -> Vec<u8> {
    [format!("{role} {}\n", input.len()).as_bytes(), input].concat()
}

/// Answers one call. It is closed once the caller has gone, and dropping it gives no answer.
pub(crate) type Caller = oneshot::Sender<HookOutput>;

/// One run of a hook.
#[derive(Debug)]
pub(crate) struct Call {
    pub role: String,
    pub input: Vec<u8>,
    pub caller: Caller,
}

/// The adapter's end. Dropping it releases every waiting hook and removes the socket.
pub(crate) struct Link {
    socket: PathBuf,
    calls: mpsc::UnboundedReceiver<Call>,
    accepting: JoinHandle<()>,
}

impl Link {
    /// Listens beside `stem`, on a path that no earlier launch has used.
    pub fn listen(stem: &Path) -> io::Result<Self> {
        let launch = uuid::Uuid::new_v4().as_fields().0;
        let socket = stem.with_added_extension(format!("{launch:08x}"));
        let listener = UnixListener::bind(&socket)?;
        let (sender, calls) = mpsc::unbounded_channel();
        let accepting = tokio::spawn(async move {
            let mut serving = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => drop(serving.spawn(serve(stream, sender.clone()))),
                    // Out of descriptors: one comes free when a call ends.
                    Err(_) if serving.join_next().await.is_some() => {}
                    Err(_) => break,
                }
                while serving.try_join_next().is_some() {}
            }
        });
        Ok(Self { socket, calls, accepting })
    }

    /// The `SOCKET` to give `paneteam hook`.
    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// The next call. Safe to cancel.
    pub async fn next(&mut self) -> Option<Call> {
        self.calls.recv().await
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.accepting.abort();
        let _ = std::fs::remove_file(&self.socket);
    }
}

async fn serve(stream: UnixStream, calls: mpsc::UnboundedSender<Call>) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let mut header = String::new();
    (&mut stream).take(HEADER_BYTES).read_line(&mut header).await.ok()?;
    let (role, length) = header.strip_suffix('\n')?.split_once(' ')?;
    let length = length.parse().ok().filter(|length| *length <= INPUT_BYTES)?;
    let mut input = Vec::new();
    let read = (&mut stream).take(length).read_to_end(&mut input).await.ok()?;
    if read as u64 != length {
        return None;
    }
    let (caller, answer) = oneshot::channel();
    calls.send(Call { role: role.to_owned(), input, caller }).ok()?;
    let output = tokio::select! {
        output = answer => output.ok()?,
        _ = stream.read_u8() => return None,
    };
    stream.write_all(&serde_json::to_vec(&output).ok()?).await.ok()
}

#[cfg(test)]
mod tests {
    use paneteam_mangle::{damage, seeded};
    use proptest::prelude::*;

    use super::*;

    fn run_hook(socket: &Path, role: &str, input: &'static [u8]) -> JoinHandle<HookOutput> {
        let args = [socket.into(), role.into()];
        tokio::task::spawn_blocking(move || hook(&args, input))
    }

    fn link() -> (tempfile::TempDir, Link) {
        let directory = tempfile::tempdir_in("/tmp").unwrap();
        let link = Link::listen(&directory.path().join("alice")).unwrap();
        (directory, link)
    }

    #[tokio::test]
    async fn a_hook_carries_any_bytes_in_and_the_answer_out() {
        let (_directory, mut link) = link();
        let running = run_hook(link.socket(), "event", b"two\nlines \xff");

        let call = link.next().await.unwrap();
        assert_eq!((call.role.as_str(), call.input.as_slice()), ("event", &b"two\nlines \xff"[..]));
        call.caller.send(HookOutput::objection("no")).unwrap();
        assert_eq!(running.await.unwrap(), HookOutput::objection("no"));
    }

    #[tokio::test]
    async fn without_an_answer_only_the_guard_refuses() {
        let (_directory, mut link) = link();
        let socket = link.socket().to_owned();
        let unanswered = run_hook(&socket, GUARD, b"{}");
        drop(link.next().await);
        assert_eq!(unanswered.await.unwrap().code, OBJECTION);

        drop(link);
        assert!(!socket.exists());
        assert_eq!(run_hook(&socket, GUARD, b"{}").await.unwrap().code, OBJECTION);
        assert_eq!(run_hook(&socket, "event", b"{}").await.unwrap(), HookOutput::default());
    }

    #[tokio::test]
    async fn garbage_is_dropped_and_a_caller_that_leaves_is_noticed() {
        let (_directory, mut link) = link();
        let cut_short = b"event 9\nshort";
        for sent in [&b"\xff\xfe\n"[..], b"event -1\n", b"event 99999999999\n", cut_short] {
            UnixStream::connect(link.socket()).await.unwrap().write_all(sent).await.unwrap();
        }
        let mut stream = UnixStream::connect(link.socket()).await.unwrap();
        stream.write_all(&request("last", b"")).await.unwrap();

        let mut call = link.next().await.unwrap();
        assert_eq!(call.role, "last");
        drop(stream);
        call.caller.closed().await;
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_mangled_request_is_dropped_or_passed_on_as_it_was_framed(damage in damage()) {
            let sent = damage.done_to(&request("event", b"{\"a\":\n1}"));
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
            let (sender, mut calls) = mpsc::unbounded_channel();
            runtime.block_on(async {
                let (mut hook, adapter) = UnixStream::pair().unwrap();
                hook.write_all(&sent).await.unwrap();
                drop(hook);
                serve(adapter, sender).await
            });
            if let Ok(Call { role, input, .. }) = calls.try_recv() {
                let (header, body) = sent.split_at(sent.iter().position(|it| *it == b'\n').unwrap());
                let length = str::from_utf8(header).unwrap().strip_prefix(&role).unwrap().trim();
                prop_assert!(body[1..].starts_with(&input) && length.parse() == Ok(input.len()));
            }
        }
    }
}
