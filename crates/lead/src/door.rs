//! The lead process's socket: it admits hosts by ticket, and passes other requests on.

use std::collections::HashMap;
use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use paneteam_model::{Error, Result};
use paneteam_ops::wire::{self, Request};

use crate::supervisor::Event;

type Tickets = Arc<Mutex<HashMap<String, Sender<UnixStream>>>>;

pub struct Door {
    socket: PathBuf,
    tickets: Tickets,
}

impl Door {
    /// The caller holds the lead lock, so a socket that is already there is a dead lead's.
    pub fn open(socket: PathBuf, events: Sender<Event>) -> io::Result<Self> {
        let _ = std::fs::remove_file(&socket);
        let listener = UnixListener::bind(&socket)?;
        let tickets = Tickets::default();
        let issued = tickets.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (tickets, events) = (issued.clone(), events.clone());
                thread::spawn(move || greet(stream, &tickets, &events));
            }
        });
        Ok(Self { socket, tickets })
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// A ticket that admits one host, and the channel on which its connection arrives.
    pub fn issue(&self) -> (String, Receiver<UnixStream>) {
        let ticket = uuid::Uuid::new_v4().simple().to_string();
        let (admit, admitted) = mpsc::channel();
        self.tickets.lock().unwrap_or_else(PoisonError::into_inner).insert(ticket.clone(), admit);
        (ticket, admitted)
    }

    pub fn revoke(&self, ticket: &str) {
        self.tickets.lock().unwrap_or_else(PoisonError::into_inner).remove(ticket);
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.socket);
    }
}

/// A caller that has hung up needs no answer, so failures to pass it on are dropped.
fn greet(stream: UnixStream, tickets: &Tickets, events: &Sender<Event>) {
    match wire::read(&stream) {
        Ok(Request::Host { ticket }) => {
            match tickets.lock().unwrap_or_else(PoisonError::into_inner).remove(&ticket) {
                Some(admit) => drop(admit.send(stream)),
                None => {
                    let used: Result<()> = Err(Error::refused(
                        "this ticket has been used",
                        "add members with `paneteam spawn`",
                    ));
                    let _ = wire::reply(&stream, used);
                }
            }
        }
        Ok(Request::Focus(name)) => drop(events.send(Event::Focus(name, stream))),
        Ok(Request::Peek(name)) => drop(events.send(Event::Peek(name, stream))),
        Ok(Request::Ping) => drop(wire::reply(&stream, Ok(()))),
        Ok(Request::Stop) => {
            let _ = wire::reply(&stream, Ok(()));
            let _ = events.send(Event::Signalled);
        }
        Err(_) => {}
    }
}
