//! The built-in backend with real programs on real terminals.

use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use alacritty_terminal::grid::Dimensions;

use super::*;

const DEADLINE: Duration = Duration::from_secs(30);

fn run(panes: &mut Builtin, script: &str) -> PaneId {
    let argv = ["sh", "-c", script].map(OsString::from);
    panes.open(&argv, &Label::default(), &|_| true).unwrap()
}

fn wait_for(what: &str, mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < DEADLINE, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn wait_for_text(panes: &mut Builtin, pane: &PaneId, text: &str) {
    wait_for(text, || panes.read(pane).unwrap().contains(text));
}

fn changes(screens: &Screens) -> Receiver<Change> {
    let (sender, changes) = mpsc::channel();
    screens.subscribe(move |change| drop(sender.send(change)));
    changes
}

#[test]
fn a_program_gets_answers_to_its_terminal_queries() {
    let mut panes = Builtin::new((40, 5));
    let ask = r"stty raw -echo; printf 'abc\033[6n\033[c'; head -c 11 | tr '\033' E; cat";
    let pane = run(&mut panes, ask);
    wait_for_text(&mut panes, &pane, "abcE[1;4RE[?6c");
}

#[test]
fn typing_and_resizing_reach_the_program() {
    let mut panes = Builtin::new((40, 5));
    let pane = run(&mut panes, "while read -r word; do echo $word $(stty size) $TERM; done");
    let screen = panes.screens().get(&pane).unwrap();
    screen.resize((61, 7));
    screen.write("größe\r");
    wait_for_text(&mut panes, &pane, "größe 7 61 xterm-256color");
}

#[test]
fn a_program_that_does_not_read_never_blocks_the_typist() {
    let mut panes = Builtin::new((40, 5));
    let pane = run(&mut panes, "stty raw -echo; echo deaf; exec sleep 60");
    wait_for_text(&mut panes, &pane, "deaf");
    let screen = panes.screens().get(&pane).unwrap();
    (0..10_000).for_each(|_| screen.write([b'x'; 100]));
    assert_eq!(panes.read(&pane).unwrap(), "deaf");
}

#[test]
fn an_update_that_is_never_ended_is_shown_anyway() {
    let mut panes = Builtin::new((40, 5));
    let pane = run(&mut panes, r"printf '\033[?2026hhalf a frame'; cat");
    wait_for_text(&mut panes, &pane, "half a frame");
}

#[test]
fn a_pane_stays_to_be_read_only_if_its_program_failed() {
    let mut panes = Builtin::new((40, 5));
    let failed = run(&mut panes, "echo last words; exit 1");
    wait_for_text(&mut panes, &failed, "last words");
    let succeeded = run(&mut panes, "true");
    wait_for("the pane to go", || panes.read(&succeeded).is_err());
    assert_eq!(panes.read(&failed).unwrap(), "last words");
}

#[test]
fn closing_a_pane_hangs_up_without_submitting_a_draft() {
    let dir = tempfile::tempdir().unwrap();
    let outcome = dir.path().join("outcome");
    let script = format!(
        "trap 'echo hung up > {0}; exit' HUP; echo ready; read -r line; echo read > {0}",
        outcome.display()
    );
    let mut panes = Builtin::new((40, 5));
    let pane = run(&mut panes, &script);
    wait_for_text(&mut panes, &pane, "ready");
    panes.screens().get(&pane).unwrap().write("draft");
    wait_for_text(&mut panes, &pane, "draft");
    panes.close(&pane).unwrap();
    wait_for("the outcome", || outcome.metadata().is_ok_and(|file| file.len() > 0));
    assert_eq!(std::fs::read_to_string(outcome).unwrap(), "hung up\n");
}

#[test]
fn only_panes_with_a_viewer_keep_scrollback() {
    let mut panes = Builtin::new((40, 5));
    let headless = run(&mut panes, "seq 100; printf end; cat");
    let screens = panes.screens();
    let watched = run(&mut panes, "seq 100; printf end; cat");
    for (pane, lines) in [(headless, 0), (watched, 96)] {
        wait_for_text(&mut panes, &pane, "end");
        assert_eq!(screens.get(&pane).unwrap().emulator().term().history_size(), lines);
    }
}

#[test]
fn a_flood_that_nobody_draws_is_announced_once() {
    let mut panes = Builtin::new((40, 5));
    let changes = changes(&panes.screens());
    let pane = run(&mut panes, r"seq 20000; printf '\a'; cat");
    let bell = Change::Bell(pane.clone());
    let seen = std::iter::repeat_with(|| changes.recv_timeout(DEADLINE).unwrap());
    let before: Vec<_> = seen.take_while(|change| *change != bell).collect();
    assert_eq!(before, [Change::Panes, Change::Output(pane)]);
}

#[test]
fn a_late_viewer_hears_what_it_missed_and_that_the_backend_has_gone() {
    let mut panes = Builtin::new((40, 5));
    let screens = panes.screens();
    let pane = run(&mut panes, "cat");
    panes.focus(&pane).unwrap();
    panes.notify("look").unwrap();
    drop(panes);
    let mut heard: Vec<_> = changes(&screens).try_iter().collect();
    // The hang-up may show on its screen before the backend says that it has finished.
    heard.retain(|change| !matches!(change, Change::Output(_)));
    let notice = Change::Notice("look".into());
    assert_eq!(heard, [Change::Panes, Change::Focus(pane), notice, Change::Finished]);
    assert!(screens.finished() && screens.list().is_empty());
}

#[test]
fn a_missing_program_is_an_error_and_leaves_no_pane() {
    let mut panes = Builtin::new((40, 5));
    let error = panes.open(&["/no/such/program".into()], &Label::default(), &|_| true).unwrap_err();
    assert!(error.to_string().contains("/no/such/program"), "{error}");
    assert!(panes.screens().list().is_empty());
}
