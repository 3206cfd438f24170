//! A `command` member: any program, which pulls its own mail and tasks.

use std::time::Duration;

use paneteam_model::{Member, Result, Signal, Wants};

use crate::host::{Host, Outcome, Wake};

/// Such a program gives no sign of being ready. One that fails within this time never started.
const SETTLING: Duration = Duration::from_millis(150);

pub async fn run(host: &mut Host, member: &Member) -> Result<Outcome> {
    host.launch(&host.program(member))?;
    let settled = tokio::time::Instant::now() + SETTLING;
    let mut ready = false;
    loop {
        let is_due = !ready && tokio::time::Instant::now() >= settled;
        let orders = host.apply(|team, name| {
            if is_due {
                team.signal(name, &Signal::Ready)?;
            }
            team.orders(name, Wants::Nothing)
        });
        // After a failure, such as a full disk, the next look tries again.
        ready |= is_due && orders.is_ok();
        if orders.is_ok_and(|orders| orders.leave) {
            return Ok(Outcome::Dismissed);
        }
        loop {
            tokio::select! {
                wake = host.next() => match wake {
                    Wake::Over(outcome) => return Ok(outcome),
                    Wake::Terminal(_) => {}
                    Wake::Look => break,
                },
                () = tokio::time::sleep_until(settled), if !ready && !is_due => break,
            }
        }
    }
}
