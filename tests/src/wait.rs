//! Waiting for a condition, with a deadline that only a fault should reach.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// How long any one wait may take: 90 seconds, or `PANETEAM_TEST_PATIENCE` seconds.
pub fn patience() -> Duration {
    let seconds = std::env::var("PANETEAM_TEST_PATIENCE")
        .map_or(90, |text| text.parse().expect("PANETEAM_TEST_PATIENCE is a number of seconds"));
    Duration::from_secs(seconds)
}

/// Looks until what it sees is `ready`, and returns that. Panics with the last thing seen.
#[track_caller]
pub fn wait_for<T: Debug>(
    what: &str,
    mut look: impl FnMut() -> T,
    mut ready: impl FnMut(&T) -> bool,
) -> T {
    let start = Instant::now();
    loop {
        let seen = look();
        if ready(&seen) {
            return seen;
        }
        let waited = start.elapsed();
        assert!(waited < patience(), "gave up waiting for {what}; last saw {seen:#?}");
        // Looking often starts a process, so a long wait must not starve what it waits for.
        std::thread::sleep(
            (waited / 5).clamp(Duration::from_millis(5), Duration::from_millis(200)),
        );
    }
}

/// Waits until `condition` holds.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    wait_for(what, condition, |holds| *holds);
}
