//! The loop that runs a view. It sleeps until something happens and draws only what changed.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
use crossterm::event::{self, Event};
use jiff::Timestamp;
use paneteam_model::{Error, Result, text};
use paneteam_ops::Ops;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::canvas::Canvas;
use crate::follow::Follower;
use crate::orders;
use crate::snapshot::Snapshot;
use crate::terminal::Terminal;
use crate::view::{Effect, Input, View};

/// The least time between frames that no key is waiting for.
const FRAME: Duration = Duration::from_millis(16);
/// How often a view that shows ages is drawn.
const CLOCK: Duration = Duration::from_secs(1);
/// Inputs taken before a frame that is due is drawn, however many more are waiting.
const BATCH: usize = 256;

/// Runs the view that `make` returns on this terminal, until it ends.
pub fn run<V: View>(
    team: &Ops,
    make: impl FnOnce(Arc<Snapshot>, Sender<Input>) -> V,
) -> Result<()> {
    let (sender, inputs) = mpsc::channel();
    let mut follower = Follower::new(team.clone());
    let mut view = make(Arc::new(follower.look()?), sender.clone());
    let snapshots = sender.clone();
    thread::spawn(move || follower.follow(snapshots));
    let clerk = orders::clerk(team.clone(), sender.clone());
    listen_for_signals(sender.clone()).map_err(unusable)?;
    let on_panic = sender.clone();
    let mut terminal = Terminal::take(move || {
        let error = Error::failed("the view ended after a panic", "report the message above");
        let _ = on_panic.send(Input::End(Some(error)));
    })
    .map_err(unusable)?;
    listen_for_keys(sender);

    let mut size = crossterm::terminal::size().map_err(unusable)?;
    let mut drawn = Instant::now();
    let mut due = Some(drawn);
    loop {
        if due.is_some_and(|due| due <= Instant::now()) {
            let mut canvas = Canvas::new(size);
            view.draw(&mut canvas, Timestamp::now());
            // A terminal that cannot be written to has been closed, which is no failure.
            if terminal.show(canvas).is_err() {
                return Ok(());
            }
            drawn = Instant::now();
            due = view.ages().then(|| drawn + CLOCK);
        }
        let patience =
            due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        let first = inputs.recv_timeout(patience).ok();
        for input in first.into_iter().chain(inputs.try_iter().take(BATCH)) {
            match input {
                Input::End(Some(error)) => return Err(error),
                Input::Terminal(Event::Resize(columns, rows)) => {
                    size = (columns, rows);
                    terminal.forget();
                }
                _ => {}
            }
            for effect in view.handle(input) {
                let at = if effect == Effect::Draw { drawn } else { drawn + FRAME };
                due = Some(due.map_or(at, |due| due.min(at)));
                match effect {
                    Effect::Quit => return Ok(()),
                    Effect::Order(order) => drop(clerk.send(order)),
                    Effect::Draw | Effect::DrawSoon => {}
                    Effect::Bell => terminal.send("\x07"),
                    Effect::Alert(news) => {
                        let news = text::headline(&news, 200);
                        terminal.send(&format!("\x1b]9;paneteam: {news}\x1b\\\x07"));
                    }
                    Effect::Copy(text) => {
                        let text = base64::prelude::BASE64_STANDARD.encode(text);
                        terminal.send(&format!("\x1b]52;c;{text}\x1b\\"));
                    }
                }
            }
        }
    }
}

fn unusable(error: io::Error) -> Error {
    let hint = "`paneteam status` and `paneteam log --follow` work without one";
    Error::failed(format!("cannot use this terminal: {error}"), hint)
}

fn listen_for_keys(sender: Sender<Input>) {
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            if sender.send(Input::Terminal(event)).is_err() {
                return;
            }
        }
        let _ = sender.send(Input::End(None));
    });
}

/// Ends the view on a signal that would otherwise leave the terminal in raw mode.
fn listen_for_signals(sender: Sender<Input>) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::spawn(move || signals.forever().try_for_each(|_| sender.send(Input::End(None))));
    Ok(())
}
