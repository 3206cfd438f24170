//! Adapters between paneteam and each agent CLI.
//!
//! An adapter configures its agent for one launch, reports what the agent does, and carries out
//! orders. It decides no policy, and names each [`Obstacle`] that it cannot work around.

mod agent;
mod claude;
mod codex;
mod effect;
mod guard;
mod link;
mod opencode;
#[cfg(test)]
mod testing;

pub use agent::{About, Agent, Launch, Obstacle, Order, Report, Reports, Running};
pub use claude::{ROLL_CALL, courier};
pub use link::{HookOutput, hook};
use paneteam_model::Kind;

/// The adapter for a kind of member, if that kind is an agent CLI.
pub fn adapter(kind: Kind) -> Option<&'static dyn Agent> {
    match kind {
        Kind::Claude => Some(&claude::Claude),
        Kind::Codex => Some(&codex::Codex),
        Kind::Opencode => Some(&opencode::Opencode),
        _ => None,
    }
}
