//! One thread for each host: it hands over the commission, and ends what the host leaves behind.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use paneteam_model::Ending;
use paneteam_ops::wire::{self, Commission};
use paneteam_process::tree;
use paneteam_store::Store;

use crate::supervisor::Event;

/// How long a pane has to start its host. In iTerm2 that includes the person's shell.
const REPORTING_IN: Duration = Duration::from_secs(120);
/// A lost tmux server or a shutdown hangs up on hosts and lead together. Waiting this long lets the
/// lead hear it too, so that the members are kept for `resume` rather than counted as closed.
const SHARED_HANG_UP: Duration = Duration::from_millis(200);

/// Starts minding a host. The returned channel closes once the host has reported in, and the
/// host is commissioned once `typed` has closed.
pub fn mind(
    store: Store,
    commission: Commission,
    admitted: Receiver<UnixStream>,
    typed: Receiver<()>,
    events: Sender<Event>,
) -> Receiver<()> {
    let (reported, reported_in) = mpsc::channel();
    thread::spawn(move || {
        let Commission { member, mark, .. } = commission.clone();
        let stream = admitted.recv_timeout(REPORTING_IN);
        drop(reported);
        let _ = typed.recv();
        if let Ok(mut stream) = stream {
            // Either failure means that the host has gone.
            let _ = wire::reply(&stream, Ok(commission))
                .and_then(|()| io::copy(&mut stream, &mut io::sink()));
            let _ = store.layout.host_life(&member).wait();
        }
        let presence = store.transact(|team| team.presence(&member)).unwrap_or_default();
        // Its task is released only after this, so that it never has two living owners.
        if presence.ending.is_none() {
            tree::end_marked(&mark, Duration::ZERO);
            presence.pid.into_iter().for_each(|pid| drop(store.layout.home.unregister_host(pid)));
        }
        if presence.ending == Some(Ending::HungUp) {
            thread::sleep(SHARED_HANG_UP);
        }
        let _ = events.send(Event::Gone(member));
    });
    reported_in
}
