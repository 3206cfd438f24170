//! Stopwatches. The kit's own waits poll too slowly to time anything.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use paneteam_tests::{Cmd, patience};

use crate::table::Samples;

/// How long `work` takes.
pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Runs a command, which must succeed. Returns how long it took and what it printed.
#[track_caller]
pub fn run(command: Cmd) -> (Duration, String) {
    let mut command = command.into_std();
    let start = Instant::now();
    let output = command.stdin(Stdio::null()).output().expect("the program starts");
    let took = start.elapsed();
    let words = || command.get_args().collect::<Vec<_>>();
    assert!(output.status.success(), "{:?}: {output:?}", words());
    (took, String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Takes a sample of each side in turn, so that a change in the machine's load hits all alike.
pub fn in_turn<const SIDES: usize>(
    count: usize,
    mut sample: impl FnMut(usize, usize) -> Duration,
) -> [Samples; SIDES] {
    let rounds: Vec<[Duration; SIDES]> =
        (0..count).map(|round| std::array::from_fn(|side| sample(side, round))).collect();
    std::array::from_fn(|side| rounds.iter().map(|round| round[side]).collect())
}

/// When `condition` first held, looking every millisecond.
#[track_caller]
pub fn when(what: &str, mut condition: impl FnMut() -> bool) -> Instant {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < patience(), "gave up waiting for {what}");
        sleep(Duration::from_millis(1));
    }
    Instant::now()
}

/// A pause that lets agents come to rest. Successive ones spread evenly over a second, so that
/// samples do not lock onto the period of a product that polls.
pub fn rest(sample: usize) -> Duration {
    Duration::from_secs_f64(0.35 + (sample as f64 * 0.618).fract())
}

/// A program whose output is read the moment it is written.
pub struct Reader {
    child: Child,
    lines: BufReader<ChildStdout>,
}

impl Reader {
    pub fn start(command: Cmd) -> Self {
        let mut command = command.into_std();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().expect("the program starts");
        Self { lines: BufReader::new(child.stdout.take().expect("piped")), child }
    }

    /// When it printed a line that holds `text`.
    #[track_caller]
    pub fn prints(&mut self, text: &str) -> Instant {
        let found = (&mut self.lines).lines().map_while(Result::ok).any(|it| it.contains(text));
        assert!(found, "the program ended without printing {text}");
        Instant::now()
    }

    /// Waits for it to end by itself.
    pub fn finish(mut self) {
        assert!(self.child.wait().is_ok_and(|status| status.success()));
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
