//! What scripts rely on: exit codes, JSON, the choice of team, and waiting.

mod board;
mod demo;
mod mail;
mod slips;
mod teams;

use paneteam_tests::Sandbox;

/// A headless team that the person leads, with members for whom the test speaks.
fn team_of(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start_team("headless");
    sandbox.add_external(names);
    sandbox
}
