//! Adapters between paneteam and each agent CLI.
//!
//! An adapter configures its agent for one launch, reports what the agent does, and carries out
//! orders. It decides no policy, and its [`Abilities`] say what it cannot do.

mod agent;

pub use agent::{Abilities, Agent, Launch, Order, Report, Reports, Running};
