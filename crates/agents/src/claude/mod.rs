//! Claude Code, unmodified and configured for one launch only.
//!
//! Its state comes from its status reports and our hooks. Mail goes to its inbox socket, posted by
//! its own child, the [`courier`]; a hook that wakes it is the second route.

mod arguments;
mod courier;
mod dialog;
mod driver;
mod event;
mod launch;
mod mail;
mod personal;
mod session;
mod tools;
mod usage;

use std::time::Duration;

use anyhow::Context;
pub use courier::courier;
use futures_util::future::LocalBoxFuture;
use paneteam_process::Program;
use tokio::sync::mpsc;

use crate::link::Link;
use crate::{About, Agent, Launch, Obstacle, Reports, Running};

const ABOUT: About = About {
    name: "Claude Code",
    package: "@anthropic-ai/claude-code",
    tested_version: "2.1.358",
    start_time: Duration::from_secs(15),
};
/// The role of a hook that tells the adapter what happened.
const EVENT: &str = "event";
/// The role of the hook that waits in the background, to wake the agent with mail.
const WAKER: &str = "waker";
/// The role of the courier, which waits for the next line to post.
const COURIER: &str = "courier";
/// An unlisted tool that does nothing. Claude Code starts a turn with whatever tools it has by then,
/// but waits for the server of a tool that a prompt hook calls.
pub const ROLL_CALL: &str = "RollCall";
/// How long a prompt waits for the team's tools.
const TOOLS_PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Claude;

impl Agent for Claude {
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
        Box::pin(async move {
            let link = Link::listen(&launch.socket_stem).context("cannot listen for hooks")?;
            let prepared = launch::prepare(&launch, link.socket())?;
            let (orders, inbox) = mpsc::unbounded_channel();
            let driver = driver::Driver::new(&launch, &prepared, reports);
            tokio::spawn(driver.run(link, inbox));
            Ok(Running { program: prepared.program, orders })
        })
    }
}
