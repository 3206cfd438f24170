//! In-process mode with real programs in its panes.

use crossterm::event::{MouseButton, MouseEventKind};
use insta::assert_snapshot;
use paneteam_panes::builtin::Emulator;
use paneteam_panes::{Builtin, Panes};
use ratatui::style::{Color, Modifier};

use super::*;
use crate::testing::*;

const SMALL: (u16, u16) = (80, 24);
const CLICK: MouseEventKind = MouseEventKind::Down(MouseButton::Left);

struct Rig {
    panes: Builtin,
    view: InProcess,
}

/// A team whose members each run `setup`, say who they are, and then show every byte they get.
fn rig(team: Snapshot, setup: &str) -> Rig {
    let mut panes = Builtin::new((80, 20));
    for MemberView { name, .. } in &team.members {
        let script = format!("stty raw -echo; {setup}; printf '{name}>'; exec cat -uv");
        wait_for_text(&open(&mut panes, name.as_str(), &script), &format!("{name}>"));
    }
    let bindings = Bindings::new(&Default::default()).unwrap();
    let mut view = InProcess::new(Arc::new(team), panes.screens(), bindings);
    picture(&mut view, SMALL);
    Rig { panes, view }
}

impl Rig {
    fn screen(&self, member: &str) -> Arc<Screen> {
        self.view.screen_of(&name(member)).unwrap().clone()
    }

    /// Checks that `member` has been sent exactly `bytes`, as `cat -v` shows them.
    fn got(&self, member: &str, bytes: &str) {
        self.screen(member).write(".");
        wait_for_text(&self.screen(member), &format!("{member}>{bytes}."));
    }

    fn change(&mut self, change: Change) -> Vec<Effect> {
        self.view.handle(Input::Panes(change))
    }
}

#[test]
fn each_page_reads_at_80_by_24() {
    let Rig { view, .. } = &mut rig(busy_team(), "true");
    assert_snapshot!("one", picture(view, SMALL));
    keys(view, "shift+down ctrl+t f2");
    assert_snapshot!("tasks_and_panel", picture(view, SMALL));
    keys(view, "ctrl+t f3");
    assert_snapshot!("grid", picture(view, SMALL));
}

#[test]
fn no_terminal_is_too_small_to_draw_in() {
    let Rig { view, .. } = &mut rig(busy_team(), "printf 日本");
    for opened in ["ctrl+t", "f3", "f2", "f4"] {
        keys(view, opened);
        for size in (0..30).flat_map(|width| (0..8).map(move |height| (width, height))) {
            assert_eq!(picture(view, size).lines().count(), usize::from(size.1));
        }
    }
}

#[test]
fn every_key_but_the_bindings_goes_to_the_member_in_view() {
    let mut rig = rig(busy_team(), "true");
    keys(&mut rig.view, "x esc ctrl+t shift+down q ctrl+c up shift+up shift+up shift+enter");
    rig.got("team-lead", "x^[");
    rig.got("alice", "q^C^[[A");
    rig.got("bob", "");
    rig.got("carol", "^[^M");
}

#[test]
fn a_program_gets_paste_keys_and_focus_in_the_modes_it_set() {
    let mut rig = rig(busy_team(), r"printf '\033[?2004h\033[?1004h\033[>1u'");
    keys(&mut rig.view, "shift+down shift+enter");
    paste(&mut rig.view, "a\nb");
    keys(&mut rig.view, "f2");
    rig.got("alice", "^[[I^[[13;2u^[[200~a^Mb^[[201~^[[O");
}

#[test]
fn the_panel_takes_the_keyboard_until_a_member_is_opened_or_it_is_left() {
    let mut rig = rig(busy_team(), "true");
    let stop = Order::Stop { name: name("bob"), force: false };
    assert_eq!(keys(&mut rig.view, "f2 down down x y esc 1 f2 down enter 2"), [stop]);
    assert_eq!(keys(&mut rig.view, "f2 up x y"), [Order::StopTeam]);
    rig.got("team-lead", "1");
    rig.got("alice", "2");
    rig.got("bob", "");
}

#[test]
fn a_click_in_the_grid_moves_the_keyboard_and_only_later_clicks_reach_the_program() {
    let mut rig = rig(busy_team(), r"printf '\033[?1000h\033[?1006h'");
    keys(&mut rig.view, "f3");
    picture(&mut rig.view, SMALL);
    assert_eq!(rig.screen("carol").emulator().size(), (40, 11));
    for kind in [CLICK, MouseEventKind::Up(MouseButton::Left)].repeat(2) {
        mouse(&mut rig.view, kind, (42, 13));
    }
    keys(&mut rig.view, "k");
    rig.got("carol", "^[[<0;3;2M^[[<0;3;2mk");
    rig.got("team-lead", "");
}

#[test]
fn the_wheel_scrolls_back_and_a_key_returns_to_the_prompt() {
    let mut rig = rig(busy_team(), r"seq -f 'line %g' 100 | sed 's/$/\r/'");
    mouse(&mut rig.view, MouseEventKind::ScrollUp, (5, 5));
    let scrolled = picture(&mut rig.view, SMALL);
    assert!(scrolled.starts_with("line 81\n") && scrolled.contains("↑ 3 lines back"), "{scrolled}");
    keys(&mut rig.view, "k");
    assert!(picture(&mut rig.view, SMALL).starts_with("line 84\n"));
    rig.got("team-lead", "k");
}

#[test]
fn keys_meant_for_a_member_that_has_gone_reach_no_other() {
    let mut rig = rig(busy_team(), "true");
    keys(&mut rig.view, "shift+down");
    let alice = rig.screen("alice");
    rig.panes.close(alice.id()).unwrap();
    rig.change(Change::Panes);
    keys(&mut rig.view, "y enter shift+down k");
    rig.got("team-lead", "");
    rig.got("bob", "k");
}

#[test]
fn only_the_member_in_view_causes_a_frame_or_fills_the_clipboard() {
    let mut rig = rig(busy_team(), "true");
    let [shown, hidden] = ["team-lead", "bob"].map(|member| rig.screen(member).id().clone());
    assert_eq!(rig.change(Change::Output(hidden.clone())), []);
    assert_eq!(rig.change(Change::Copied(hidden.clone(), "x".into())), []);
    assert_eq!(rig.change(Change::Output(shown.clone())), [Effect::DrawSoon]);
    assert_eq!(rig.change(Change::Copied(shown, "x".into())), [Effect::Copy("x".into())]);
    assert!(!rig.view.ages());
    rig.change(Change::Focus(hidden));
    assert!(picture(&mut rig.view, SMALL).starts_with("bob>"));
}

#[test]
fn a_person_who_leads_starts_on_the_dashboard_and_can_cycle_back_to_it() {
    let team = Snapshot { members: busy_team().members[1..3].into(), ..empty_team() };
    let Rig { view, .. } = &mut rig(team, "true");
    let mut after = |pressed| {
        keys(view, pressed);
        picture(view, SMALL).split_whitespace().next().unwrap().to_owned()
    };
    let seen = ["esc", "shift+down", "shift+down", "shift+down", "enter"].map(&mut after);
    assert_eq!(seen, ["notifications", "alice>", "bob>", "notifications", "bob>"]);
}

#[test]
fn a_form_that_fails_late_waits_for_the_dashboard() {
    let mut rig = rig(busy_team(), "true");
    let spawn = keys(&mut rig.view, "f4 s d enter f4").remove(0);
    let error = paneteam_model::Error::failed("d could not start", "look at its output");
    rig.view.handle(Input::Outcome(spawn.clone(), Err(error)));
    assert!(picture(&mut rig.view, SMALL).contains("✗ d could not start"));
    assert_eq!(keys(&mut rig.view, "k f4 enter"), [spawn]);
    rig.got("team-lead", "k");
}

fn replay(output: &[u8], size: (u16, u16)) -> Canvas {
    let (mut emulator, mut canvas) = (Emulator::new(size, 0), Canvas::new(size));
    // Reads end anywhere, also in the middle of a character.
    output.chunks(7).for_each(|chunk| drop(emulator.feed(chunk)));
    let area = canvas.area();
    cells::draw(&mut canvas, area, &emulator, true);
    canvas
}

#[test]
fn colours_wide_characters_and_the_cursor_keep_their_places() {
    let output = "\x1b[1;31m日\x1b[0;38;2;1;2;3me\u{301}\x1b[m❤\u{fe0f}x\ty";
    let canvas = replay(output.as_bytes(), (12, 1));
    assert_eq!(text(&canvas), "日e\u{301}❤x   y\n");
    let [wide, marked] = [0, 2].map(|x| &canvas.buffer[(x, 0)]);
    assert_eq!((wide.fg, wide.modifier), (Color::Indexed(1), Modifier::BOLD));
    assert_eq!(marked.fg, Color::Rgb(1, 2, 3));
    assert_eq!(canvas.cursor.unwrap().0, (9, 0).into());
    assert!(replay(b"\x1b[?25l", (12, 1)).cursor.is_none());
}

/// The recording is what Claude Code 2.1.358 wrote to an 80x24 terminal over two turns with a
/// scripted model, with its directory renamed. The text beside it is what tmux made of those bytes.
#[test]
fn a_recording_of_claude_code_is_drawn_as_tmux_drew_it() {
    let canvas = replay(include_bytes!("recordings/claude-code.ansi"), SMALL);
    assert_eq!(text(&canvas), include_str!("recordings/claude-code.txt"));
    assert_eq!(canvas.buffer[(11, 1)].modifier, Modifier::BOLD);
    assert_eq!(canvas.buffer[(0, 20)].fg, Color::Rgb(136, 136, 136));
    // It hides the terminal's cursor and draws its own, here after two wide characters.
    assert!(canvas.cursor.is_none());
    assert_eq!(canvas.buffer[(14, 21)].modifier, Modifier::REVERSED);
}
