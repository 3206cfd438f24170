//! The dashboard and the in-process view of a paneteam.
//!
//! A view is a state machine: it takes inputs, draws from a plain snapshot of the team, and asks for
//! effects. Reading the team and carrying out orders happen on other threads, so a slow disk or a
//! slow spawn never holds up a key.

mod bindings;
mod canvas;
mod dashboard;
mod dialog;
mod encode;
mod flash;
mod follow;
mod graph;
mod in_process;
mod look;
mod orders;
mod run;
mod snapshot;
mod terminal;
#[cfg(test)]
mod testing;
mod view;

use std::sync::Arc;

use paneteam_model::Result;
use paneteam_ops::Ops;
use paneteam_panes::Screens;

pub use bindings::Bindings;
pub use dashboard::Seat;
pub use graph::Graph;
pub use look::age;

use crate::view::Input;

/// Shows the dashboard on this terminal until the team ends or the person leaves.
pub fn dashboard(team: &Ops, seat: Seat) -> Result<()> {
    run::run(team, |snapshot, _| dashboard::Dashboard::new(snapshot, seat))
}

/// Shows the whole team on this terminal until its panes are finished.
pub fn in_process(team: &Ops, screens: Screens, keys: Bindings) -> Result<()> {
    run::run(team, |snapshot, inputs| {
        screens.subscribe(move |change| drop(inputs.send(Input::Panes(change))));
        in_process::InProcess::new(snapshot, screens, keys)
    })
}

/// The team's tasks as they stand.
pub fn graph(team: &Ops) -> Result<Arc<Graph>> {
    Ok(follow::Follower::new(team.clone()).look()?.graph)
}
