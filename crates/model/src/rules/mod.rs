//! The rules, as methods of [`Team`](crate::Team). They decide when a model is woken.

mod approvals;
mod budget;
mod claims;
mod commands;
mod delivery;
mod dispatch;
mod editing;
mod finishing;
mod gates;
mod graph;
mod guard;
mod holds;
mod leaving;
mod life;
mod mail;
mod mirror;
mod overlap;
mod quiet;
mod spawn;
mod trouble;
mod tuning;
mod turns;

pub use delivery::{Delivery, Orders, Wants};
pub use gates::Verdict;
pub use mirror::Mirrored;
pub use quiet::Outlook;
pub use tuning::Tuning;
