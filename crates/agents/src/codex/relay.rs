//! The WebSockets between Codex's interface and its server. The interface may open several, as for
//! its list of sessions, and each gets one of its own to the server.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use futures_util::{SinkExt, StreamExt, future};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};
use tokio_tungstenite::{WebSocketStream, accept_async_with_config, client_async_with_config};

/// One pair of WebSockets.
pub(super) type Connection = u32;

pub(super) enum Traffic {
    FromInterface(Utf8Bytes),
    FromServer(Utf8Bytes),
    Closed,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Packet {
    ToInterface(Connection, Utf8Bytes),
    ToServer(Connection, Utf8Bytes),
}

/// Nothing crosses by itself: what [`Relay::next`] returns must be given to [`Relay::send`].
pub(super) struct Relay {
    listener: UnixListener,
    front: PathBuf,
    back: PathBuf,
    interface_pid: Option<i32>,
    opened: Connection,
    /// The ways to the interface and to the server.
    outgoing: HashMap<Connection, [UnboundedSender<Utf8Bytes>; 2]>,
    heard: UnboundedSender<(Connection, Traffic)>,
    incoming: UnboundedReceiver<(Connection, Traffic)>,
    carriers: JoinSet<()>,
}

impl Relay {
    /// Listens for the interface on `front`. The server is on `back`.
    pub(super) fn listen(front: PathBuf, back: PathBuf) -> io::Result<Self> {
        let (heard, incoming) = mpsc::unbounded_channel();
        Ok(Self {
            listener: UnixListener::bind(&front)?,
            front,
            back,
            interface_pid: None,
            opened: 0,
            outgoing: HashMap::new(),
            heard,
            incoming,
            carriers: JoinSet::new(),
        })
    }

    /// Safe to cancel.
    pub(super) async fn next(&mut self) -> (Connection, Traffic) {
        loop {
            tokio::select! {
                Ok((stream, _)) = self.listener.accept() => self.open(stream),
                Some((connection, traffic)) = self.incoming.recv() => {
                    if matches!(traffic, Traffic::Closed) {
                        self.outgoing.remove(&connection);
                    }
                    return (connection, traffic);
                }
            }
        }
    }

    pub(super) fn send(&self, packet: Packet) {
        let (connection, side, text) = match packet {
            Packet::ToInterface(connection, text) => (connection, 0, text),
            Packet::ToServer(connection, text) => (connection, 1, text),
        };
        if let Some(ways) = self.outgoing.get(&connection) {
            let _ = ways[side].send(text);
        }
    }

    /// Kills the first process that connected.
    pub(super) fn end_interface(&self) {
        if let Some(pid) = self.interface_pid.filter(|pid| *pid > 1) {
            let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }

    fn open(&mut self, stream: UnixStream) {
        self.interface_pid = self.interface_pid.or_else(|| stream.peer_cred().ok()?.pid());
        self.opened += 1;
        let (to_interface, for_interface) = mpsc::unbounded_channel();
        let (to_server, for_server) = mpsc::unbounded_channel();
        self.outgoing.insert(self.opened, [to_interface, to_server]);
        let (connection, back, heard) = (self.opened, self.back.clone(), self.heard.clone());
        self.carriers.spawn(async move {
            let hear = |traffic| drop(heard.send((connection, traffic)));
            if let Ok((interface, server)) = shake_hands(stream, back).await {
                tokio::select! {
                    () = carry(interface, for_interface, |text| hear(Traffic::FromInterface(text))) => {}
                    () = carry(server, for_server, |text| hear(Traffic::FromServer(text))) => {}
                }
            }
            hear(Traffic::Closed);
        });
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.front);
    }
}

type Socket = WebSocketStream<UnixStream>;

async fn shake_hands(interface: UnixStream, back: PathBuf) -> anyhow::Result<(Socket, Socket)> {
    // A long conversation with images comes as one message; any limit is for the two ends to set.
    let config = Some(WebSocketConfig::default().max_message_size(None).max_frame_size(None));
    let server = UnixStream::connect(back).await?;
    let (server, _) = client_async_with_config("ws://localhost/", server, config).await?;
    Ok((accept_async_with_config(interface, config).await?, server))
}

/// Reads and writes one socket, neither waiting on the other, until it closes.
async fn carry(
    socket: Socket,
    mut outgoing: UnboundedReceiver<Utf8Bytes>,
    hear: impl Fn(Utf8Bytes),
) {
    let (mut writer, mut reader) = socket.split();
    let read = std::pin::pin!(async {
        while let Some(Ok(message)) = reader.next().await {
            if let Message::Text(text) = message {
                hear(text);
            }
        }
    });
    let write = std::pin::pin!(async {
        while let Some(text) = outgoing.recv().await {
            let _ = writer.send(Message::Text(text)).await;
        }
    });
    future::select(read, write).await;
}
