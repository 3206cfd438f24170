//! Codex, whose stock interface runs against a private app-server.
//!
//! The adapter stands between the two and passes their messages on. So it knows which thread is on
//! the screen, can add the brief as a thread opens, and sends requests of its own over the same
//! connection. Tool calls are checked by a `PreToolUse` hook.

mod arguments;
mod conversation;
mod hook;
mod launch;
mod permissions;
mod relay;
mod server;

use std::time::Duration;

use anyhow::Context;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use paneteam_model::Signal;
use paneteam_process::Program;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{Instant, sleep, sleep_until};

use self::conversation::Conversation;
use self::relay::{Relay, Traffic};
use self::server::Server;
use crate::effect::{Effect, Outlet};
use crate::guard::Guard;
use crate::link::Link;
use crate::{About, Agent, Launch, Obstacle, Order, Reports, Running};

const ABOUT: About = About {
    name: "Codex",
    package: "@openai/codex",
    tested_version: "0.177.4",
    start_time: Duration::from_secs(15),
};
/// With no thread and no traffic for this long, the interface is taken to be showing a dialog.
const QUIET_START: Duration = Duration::from_secs(15);

pub(crate) struct Codex;

impl Agent for Codex {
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
            let hooks = Link::listen(&launch.socket_stem).context("cannot listen for hooks")?;
            // The link's path is new for each launch, so no earlier server can hold these.
            let [front, back] = ["t", "s"].map(|side| hooks.socket().with_added_extension(side));
            let plan = launch::plan(&launch, hooks.socket(), &front, &back)?;
            let server = Server::start(&plan.server, &back, &launch.dir).await?;
            let relay = Relay::listen(front, back).context("cannot listen for Codex")?;
            let (orders, taken) = mpsc::unbounded_channel();
            let follower = Follower {
                conversation: Conversation::new(plan.opening),
                outlet: Outlet::new(reports.clone()),
                guard: Guard { limits: launch.tools, reports },
                hooks,
                relay,
                server,
            };
            tokio::spawn(follower.run(taken));
            Ok(Running { program: plan.interface, orders })
        }
        .boxed_local()
    }
}

struct Follower {
    conversation: Conversation,
    outlet: Outlet,
    guard: Guard,
    hooks: Link,
    relay: Relay,
    server: Server,
}

impl Follower {
    async fn run(mut self, mut orders: UnboundedReceiver<Order>) {
        let mut quiet_until = Some(Instant::now() + 2 * QUIET_START);
        loop {
            let effects = tokio::select! {
                // What the server has already said comes before a hook that it ran afterwards.
                biased;
                order = orders.recv() => match order {
                    Some(order) => self.conversation.obey(order),
                    None => return,
                },
                (connection, traffic) = self.relay.next() => {
                    quiet_until = quiet_until.map(|_| Instant::now() + QUIET_START);
                    match traffic {
                        Traffic::FromInterface(text) => self.conversation.asked(connection, text),
                        Traffic::FromServer(text) => self.conversation.told(connection, text),
                        Traffic::Closed => self.conversation.closed(connection),
                    }
                }
                Some(call) = self.hooks.next() => {
                    hook::answer(call, &self.guard);
                    continue;
                }
                (dialog, answer) = self.outlet.answered() => {
                    self.conversation.answer(&dialog, &answer)
                }
                () = self.server.ended() => break,
                () = sleep_until(quiet_until.unwrap_or_else(Instant::now)), if quiet_until.is_some() => {
                    quiet_until = None;
                    let why = "Codex has not opened a conversation; look at its pane for a dialog";
                    let blocked = Effect::Signal(Signal::Blocked(why.to_owned()));
                    self.conversation.awaits_thread().then_some(blocked).into_iter().collect()
                }
            };
            for packet in self.outlet.apply(effects) {
                self.relay.send(packet);
            }
            self.server.trim_log();
        }
        // Without its server the interface would wait for ever. Ending it makes this a crash like
        // any other, which the host resumes. The pause lets a host that is stopping go first.
        sleep(Duration::from_secs(1)).await;
        if !orders.is_closed() {
            self.relay.end_interface();
        }
    }
}
