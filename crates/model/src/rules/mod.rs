//! The rules, as methods of [`Team`](crate::Team). They decide when a model is woken.

mod approvals;
mod budget;
mod claims;
mod delivery;
mod dispatch;
mod graph;
mod guard;
mod leaving;
mod life;
mod mail;
mod overlap;
mod quiet;
mod spawn;
mod trouble;
mod turns;

pub use delivery::{Delivery, Orders, Wants};
pub use quiet::Outlook;
pub use spawn::Tuning;
