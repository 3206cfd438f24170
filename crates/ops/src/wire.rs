//! The lead process's socket: one JSON line each way.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use paneteam_model::{Error, Name, Result};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

/// Room for a whole environment.
const LINE_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// A new host reports in with the ticket of its pane, and keeps the connection for life.
    Host {
        ticket: String,
    },
    Focus(Name),
    Peek(Name),
    /// Answered at once, to show that the lead process lives.
    Ping,
    /// Stop the team, although the disk has no room to record that.
    Stop,
}

/// What a host is told when it reports in. It travels by socket, so no secret is in `ps` or on disk.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Commission {
    pub home: PathBuf,
    pub team: Name,
    pub member: Name,
    pub mark: String,
    /// The agent's program and arguments.
    pub argv: Vec<String>,
    pub env: Vec<(OsString, OsString)>,
}

pub fn write(mut stream: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    stream.write_all(&line)
}

pub fn read<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<T> {
    let mut line = Vec::new();
    BufReader::new(stream.take(LINE_BYTES)).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}

pub fn reply<T: Serialize>(stream: &UnixStream, outcome: Result<T>) -> io::Result<()> {
    write(stream, &outcome.map_err(|error| (error.message, error.hint)))
}

/// Makes a request. Returns the answer and the connection.
pub fn ask<T: DeserializeOwned>(socket: &Path, request: &Request) -> Result<(T, UnixStream)> {
    let exchange = || {
        let stream = UnixStream::connect(socket)?;
        write(&stream, request)?;
        io::Result::Ok((read::<Result<T, (String, String)>>(&stream)?, stream))
    };
    let (answer, stream) = exchange().map_err(|error| {
        Error::failed(
            format!("cannot reach the team's lead process: {error}"),
            "see `paneteam status`",
        )
    })?;
    Ok((answer.map_err(|(message, hint)| Error::failed(message, hint))?, stream))
}

/// Whether a lead process answers at `socket` in time.
pub(crate) fn answers(socket: &Path, patience: Duration) -> bool {
    let exchange = || {
        let stream = UnixStream::connect(socket)?;
        stream.set_read_timeout(Some(patience))?;
        write(&stream, &Request::Ping)?;
        read::<IgnoredAny>(&stream)
    };
    exchange().is_ok()
}

#[cfg(test)]
mod tests {
    use paneteam_mangle::{damage, seeded};
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    fn received(bytes: &[u8]) -> io::Result<Request> {
        let (mut sender, receiver) = UnixStream::pair()?;
        sender.write_all(bytes)?;
        drop(sender);
        read(&receiver)
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_mangled_request_is_refused_or_is_one_that_could_have_been_sent(
            good in select(&[r#"{"host":{"ticket":"5e"}}"#, r#"{"peek":"ann"}"#, r#""stop""#][..]),
            damage in damage(),
        ) {
            received(good.as_bytes()).unwrap();
            if let Ok(request) = received(&damage.done_to(format!("{good}\n").as_bytes())) {
                if let Request::Focus(name) | Request::Peek(name) = &request {
                    prop_assert!(name.as_str().chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
                }
                prop_assert_eq!(received(&serde_json::to_vec(&request).unwrap()).unwrap(), request);
            }
        }
    }
}
