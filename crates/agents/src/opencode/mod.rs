//! opencode, reached through a plugin that is written out for each launch.
//!
//! The plugin has two halves, and each has a line to this adapter. The one in opencode's server
//! sends events and asks before tool calls; the one in its interface makes our calls.

mod conversation;
mod launch;
mod tools;
mod wire;

use std::time::Duration;

use anyhow::Context;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use paneteam_model::Signal;
use paneteam_process::Program;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use self::conversation::Conversation;
use self::wire::FromPlugin;
use crate::effect::{Effect, Outlet};
use crate::guard::Guard;
use crate::{About, Agent, Launch, Obstacle, Order, Reports, Running};

const ABOUT: About = About {
    name: "opencode",
    package: "opencode-ai",
    tested_version: "1.19.5",
    start_time: Duration::from_secs(60),
};
/// opencode installs packages at its first start, which can take over a minute.
const START_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Opencode;

impl Agent for Opencode {
    fn about(&self) -> About {
        ABOUT
    }

    fn obstacles(&self, program: &Program) -> Vec<Obstacle> {
        launch::obstacles(program)
    }

    fn start(
        &self,
        launch: Launch,
        reports: Reports,
    ) -> LocalBoxFuture<'static, anyhow::Result<Running>> {
        async move {
            let socket = launch.socket_stem.with_extension("plugin");
            let plan = launch::prepare(&launch, &socket)?;
            let _ = std::fs::remove_file(&socket);
            let listener = UnixListener::bind(&socket)
                .with_context(|| format!("cannot listen on {}", socket.display()))?;
            let (orders, taken) = mpsc::unbounded_channel();
            let follower = Follower {
                conversation: Conversation::new(plan.choices),
                setup: plan.setup,
                outlet: Outlet::new(reports.clone()),
                guard: Guard { limits: launch.tools, reports },
                tui: None,
            };
            tokio::spawn(follower.run(listener, taken));
            Ok(Running { program: plan.program, orders })
        }
        .boxed_local()
    }
}

/// The way back to one half of the plugin.
type Line = UnboundedSender<Value>;

struct Follower {
    conversation: Conversation,
    setup: Value,
    outlet: Outlet,
    guard: Guard,
    tui: Option<Line>,
}

impl Follower {
    async fn run(mut self, listener: UnixListener, mut orders: UnboundedReceiver<Order>) {
        let (heard, mut messages) = mpsc::unbounded_channel();
        let mut member_pid = None;
        let mut late = std::pin::pin!(tokio::time::sleep(START_LIMIT).fuse());
        loop {
            let effects = tokio::select! {
                order = orders.recv() => match order {
                    Some(order) => self.conversation.obey(order),
                    None => return,
                },
                Some((message, line)) = messages.recv() => self.hear(message, line),
                (dialog, answer) = self.outlet.answered() => {
                    self.conversation.answer(&dialog, &answer)
                }
                Ok((stream, _)) = listener.accept() => {
                    // Any later process is an opencode that the member started itself.
                    let pid = stream.peer_cred().ok().and_then(|peer| peer.pid());
                    if *member_pid.get_or_insert(pid) == pid {
                        tokio::spawn(serve(stream, heard.clone()));
                    }
                    continue;
                }
                () = &mut late, if self.tui.is_none() => {
                    vec![Effect::Signal(Signal::Blocked(ABOUT.changed("it has not loaded the plugin")))]
                }
            };
            for call in self.outlet.apply(effects) {
                self.tui.as_ref().map(|tui| tui.send(json!(call)));
            }
        }
    }

    fn hear(&mut self, message: FromPlugin, line: Line) -> Vec<Effect<wire::Call>> {
        match message {
            FromPlugin::Server { id } => {
                self.setup["replyTo"] = id.into();
                let _ = line.send(self.setup.clone());
                Vec::new()
            }
            FromPlugin::Tui => {
                self.tui = Some(line);
                self.conversation.begin()
            }
            FromPlugin::Event { r#type, properties } => {
                self.conversation.event(&r#type, &properties)
            }
            FromPlugin::Result { purpose, data, error } => {
                self.conversation.result(purpose, error.map_or(Ok(data), Err))
            }
            FromPlugin::Guard { id, tool, args, directory } => {
                self.guard.check(tools::describe(&tool, &args, &directory), move |refusal| {
                    let _ = line.send(json!({"replyTo": id, "refusal": refusal}));
                });
                Vec::new()
            }
        }
    }
}

/// Carries one line until either end goes.
async fn serve(stream: UnixStream, heard: UnboundedSender<(FromPlugin, Line)>) {
    let (reader, mut writer) = stream.into_split();
    let (line, mut outgoing) = mpsc::unbounded_channel::<Value>();
    let read = async {
        let mut lines = BufReader::new(reader).lines();
        while let Ok(Some(text)) = lines.next_line().await {
            if let Ok(message) = serde_json::from_str(&text) {
                let _ = heard.send((message, line.clone()));
            }
        }
    };
    let write = async {
        while let Some(message) = outgoing.recv().await {
            let _ = writer.write_all(format!("{message}\n").as_bytes()).await;
        }
    };
    tokio::select! {
        () = read => {}
        () = write => {}
        () = heard.closed() => {}
    }
}
