//! `paneteam log`.

use jiff::tz::TimeZone;
use paneteam_model::{Event, Result, text};
use paneteam_store::{EventReader, Topic};

use crate::cli::{Global, Patience};
use crate::output;

/// Output is written in pieces of about this size.
const PIECE: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Go on printing events until the team stops
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    patience: Patience,
}

fn line(event: &Event, zone: &TimeZone) -> String {
    let parts = [
        Some(zone.to_datetime(event.time).strftime("%F %T").to_string()),
        event.member.as_ref().map(ToString::to_string),
        Some(event.event.as_str().replace('_', " ")),
        event.task.map(|id| format!("#{id}")),
        event.message.map(|id| format!("[{id}]")),
        event.to.as_ref().map(|to| format!("to {to}")),
    ];
    let what = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    match &event.text {
        Some(words) => format!("{what}: {}", text::printable(words)),
        None => what,
    }
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let ops = global.connect()?;
    // Finishes what a crashed writer left undone, events included.
    ops.store.transact(|_| Ok(()))?;
    let (mut log, zone) = (EventReader::from_start(&ops.store.layout), TimeZone::system());
    let look = || {
        let over = !args.follow || !ops.is_running();
        let mut piece = String::new();
        loop {
            let event = log.next_event()?;
            if let Some(event) = &event {
                piece += &if global.json { output::to_json(event)? } else { line(event, &zone) };
                piece.push('\n');
            }
            if piece.len() > PIECE || (event.is_none() && !piece.is_empty()) {
                output::print(std::mem::take(&mut piece).trim_end())?;
            }
            if event.is_none() {
                break;
            }
        }
        Ok(over.then_some(()))
    };
    ops.store
        .wait_for(&Topic::Team, args.patience.timeout, look)?
        .ok_or_else(|| paneteam_ops::timed_out("the team to stop"))
}
