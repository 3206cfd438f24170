//! The three scanners, on generated streams that are cut at arbitrary places.

use paneteam_mangle::{damage, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::TerminalEvent::{self, Submitted, Typed};
use crate::terminal::keys::Keys;
use crate::terminal::screen::Screen;
use crate::terminal::status::{Report, StatusFilter};

const KEYS: &[&str] = &[
    "a",
    "é",
    "\x03",
    "\n",
    "\x7f",
    "\x1b[A",
    "\x1bOP",
    "\x1b\r",
    "\x1b[3~",
    "\x1b[97u",
    "\x1b[122u",
    "\x1b[13;2u",
    "\x1b[27;2;13~",
    "\x1b[121::122;5u",
    "\x1b[200~x\r\x1a\x1b[122;5u\x1b[201~",
];
const ENTERS: &[&str] = &["\r", "\x1b[13u", "\x1b[13;129u", "\x1bOM"];
const NOT_KEYS: &[&str] = &[
    "\x1b[I",
    "\x1b[O",
    "\x1b[<0;3;4M",
    "\x1b[M a\x7f",
    "\x1b[?62;22c",
    "\x1b[12;40R",
    "\x1b[?1u",
    "\x1b[?2026;2$y",
    "\x1b[4;600;800t",
    "\x1b]11;rgb:0000/0000/0000\x07",
    "\x1bP>|tmux 3.4\x1b\\",
    "\x1b_Gi=1;OK\x1b\\",
    "\x1b[27u",
    "\x1b[97;1:3u",
    "\x1b[57441;2u",
];
const SUSPENDS: &[&str] = &[
    "\x1a",
    "\x1b[122;5u",
    "\x1b[122;69:1u",
    "\x1b[122:90;6u",
    "\x1b[1103::122;5u",
    "\x1b[27;5;122~",
];
const MODES: &[&str] = &[
    "\x1b[?1049h",
    "\x1b[?1049l",
    "\x1b[?1000;1006h",
    "\x1b[?25l",
    "\x1b[?2004h",
    "\x1b[>1u",
    "\x1b[<u",
    "\x1b[>4;2m",
    "\x1b[5 q",
    "\x1b[1;31m",
    "\x1b[2;9r",
    "\x1b=",
    "text\r\n",
];

fn cut<'a>(mut bytes: &'a [u8], sizes: &[usize]) -> Vec<&'a [u8]> {
    let mut chunks = Vec::new();
    for &size in sizes.iter().cycle() {
        if bytes.is_empty() {
            break;
        }
        chunks.extend(bytes.split_off(..size.min(bytes.len())));
    }
    chunks
}

fn scan_keys(chunks: &[&[u8]]) -> (Vec<u8>, Vec<TerminalEvent>) {
    let (mut keys, mut passed) = (Keys::default(), Vec::new());
    let mut events: Vec<_> =
        chunks.iter().flat_map(|chunk| keys.scan(chunk, &mut passed)).collect();
    keys.give_up(&mut passed);
    events.dedup();
    (passed, events)
}

fn scan_status(chunks: &[&[u8]]) -> (Vec<u8>, Vec<Report>) {
    let (mut filter, mut shown) = (StatusFilter::default(), Vec::new());
    let reports = chunks.iter().flat_map(|chunk| filter.scan(chunk, &mut shown)).collect();
    (shown, reports)
}

fn sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(1..24usize, 1..8)
}

/// Real sequences with some damage.
fn mangled() -> impl Strategy<Value = Vec<u8>> {
    let pieces = [
        KEYS,
        ENTERS,
        NOT_KEYS,
        SUSPENDS,
        MODES,
        &["\x1b", "\x1b[", "\x1b]7501;", "\x1b\\", "9999999999"],
    ];
    (vec(select(pieces.concat()), 1..20), damage())
        .prop_map(|(pieces, damage)| damage.done_to(pieces.concat().as_bytes()))
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn only_real_keys_raise_events_and_every_byte_passes(
        inputs in vec(prop_oneof![
            (select(KEYS), Just(Some(Typed))),
            (select(ENTERS), Just(Some(Submitted))),
            (select(NOT_KEYS), Just(None)),
        ], 0..8),
        sizes in sizes(),
    ) {
        let typed: String = inputs.iter().map(|(text, _)| *text).collect();
        let mut events: Vec<_> = inputs.into_iter().filter_map(|(_, event)| event).collect();
        events.dedup();
        prop_assert_eq!(scan_keys(&cut(typed.as_bytes(), &sizes)), (typed.clone().into_bytes(), events));
    }

    #[test]
    fn ctrl_z_never_reaches_the_agent_in_any_encoding(suspend in select(SUSPENDS), sizes in sizes()) {
        let (passed, _) = scan_keys(&cut(format!("a{suspend}b").as_bytes(), &sizes));
        prop_assert!(passed == b"ab" || passed == b"a\x1b[0nb", "{passed:?}");
    }

    #[test]
    fn reports_are_taken_out_and_the_rest_is_shown(
        parts in vec((select([MODES, NOT_KEYS, &["\x1b]750;x\x07"]].concat()), "[a-z=:;]{0,40}", select(&["\x07", "\x1b\\"][..])), 0..8),
        sizes in sizes(),
    ) {
        let output: String = parts.iter().map(|(other, status, end)| format!("{other}\x1b]7501;{status}{end}")).collect();
        let shown: String = parts.iter().map(|(other, ..)| *other).collect();
        let reports = parts.into_iter().map(|(_, status, _)| Report::Status(status)).collect();
        prop_assert_eq!(scan_status(&cut(output.as_bytes(), &sizes)), (shown.into_bytes(), reports));
    }

    #[test]
    fn undoing_the_modes_leaves_none_to_undo(modes in vec(select(MODES), 0..12)) {
        let mut screen = Screen::default();
        screen.follow(modes.concat().as_bytes());
        screen.follow(screen.undo_modes().as_bytes());
        prop_assert_eq!(screen.undo_modes(), "");
    }

    #[test]
    fn mangled_streams_mean_the_same_however_they_are_cut(bytes in mangled(), sizes in sizes()) {
        let chunks = cut(&bytes, &sizes);
        prop_assert_eq!(scan_keys(&chunks).1, scan_keys(&[&bytes]).1);
        prop_assert_eq!(scan_status(&chunks), scan_status(&[&bytes]));
        let mut screen = Screen::default();
        chunks.iter().for_each(|chunk| drop(screen.follow(chunk)));
        prop_assert!(screen.last_lines().chars().all(|c| c == '\n' || !c.is_control()));
        // CAN ends whatever sequence the stream left open.
        screen.follow(b"\x18");
        screen.follow(screen.undo_modes().as_bytes());
        prop_assert_eq!(screen.undo_modes(), "");
    }
}

#[test]
fn a_bare_esc_passes_at_once_and_is_not_typing() {
    let (mut keys, mut passed) = (Keys::default(), Vec::new());
    assert_eq!(keys.scan(b"\x1b", &mut passed), []);
    assert_eq!(passed, b"\x1b");
    keys.give_up(&mut passed);
    assert_eq!(keys.scan(b"\r", &mut passed), [Submitted]);
}

#[test]
fn a_report_that_never_ends_is_not_held_for_ever() {
    let endless = format!("\x1b]7501;{}", "x".repeat(100_000));
    assert_eq!(
        scan_status(&cut(endless.as_bytes(), &[4096])),
        (endless.clone().into_bytes(), vec![])
    );
}
