//! Takes the Program Status Protocol (OSC 7501) out of an agent's output.
//!
//! The outer terminal must not see the probe, or the agent would get two answers. A parser library
//! cannot do this, as it does not say which bytes a sequence came from.

use memchr::{memchr, memchr2};

const ESC: u8 = 0x1b;
const BEL: u8 = 0x07;
const OPENING: &[u8] = b"\x1b]7501;";
/// A report that grows past this without ending is no report, and passes as it is.
const LONGEST: usize = 64 << 10;

/// Tells the agent that its reports are understood.
pub const PROBE_ANSWER: &[u8] = b"\x1b]7501;?\x1b\\";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    Probe,
    Status(String),
}

#[derive(Default)]
pub struct StatusFilter {
    /// What may be the start of a report. No terminal could show it yet, so holding it is unseen.
    held: Vec<u8>,
}

impl StatusFilter {
    /// Returns the reports that `chunk` completes, and appends all else to `shown`.
    pub fn scan(&mut self, chunk: &[u8], shown: &mut Vec<u8>) -> Vec<Report> {
        self.held.extend(chunk);
        let mut reports = Vec::new();
        let mut rest = self.held.as_slice();
        loop {
            let plain = memchr(ESC, rest).unwrap_or(rest.len());
            shown.extend(&rest[..plain]);
            rest = &rest[plain..];
            if OPENING.starts_with(rest) {
                break;
            }
            let Some(body) = rest.strip_prefix(OPENING) else {
                shown.push(ESC);
                rest = &rest[1..];
                continue;
            };
            let (payload, ending) = body.split_at(memchr2(ESC, BEL, body).unwrap_or(body.len()));
            rest = match ending {
                _ if payload.len() > LONGEST => {
                    shown.extend(OPENING);
                    rest = body;
                    continue;
                }
                [] | [ESC] => break,
                [BEL, after @ ..] | [ESC, b'\\', after @ ..] => after,
                // As in a terminal, another sequence ends this one too.
                _ => ending,
            };
            reports.push(match payload {
                [b'?', ..] => Report::Probe,
                _ => Report::Status(String::from_utf8_lossy(payload).into_owned()),
            });
        }
        self.held.drain(..self.held.len() - rest.len());
        reports
    }
}
