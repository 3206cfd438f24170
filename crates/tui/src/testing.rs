//! Teams, keys and panes for the tests of the views.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event as Terminal, KeyCode, KeyEvent, KeyModifiers};
use crossterm::event::{MouseEvent, MouseEventKind};
use jiff::{SignedDuration, Timestamp};
use paneteam_model::{
    Approval, ApprovalId, ApprovalKind, Event, EventKind, Mode, Name, State, Task, TaskId,
    TaskStatus, Usage,
};
use paneteam_ops::MemberView;
use paneteam_panes::builtin::Screen;
use paneteam_panes::{Builtin, Label, Panes};
use unicode_width::UnicodeWidthStr;

use crate::bindings::Key;
use crate::canvas::Canvas;
use crate::graph::Graph;
use crate::snapshot::{BranchView, Snapshot};
use crate::view::{Effect, Input, Order, View};

/// A fixed moment, `seconds` before the one at which views are drawn.
pub fn ago(seconds: i64) -> Timestamp {
    "2030-01-01T12:00:00Z".parse::<Timestamp>().unwrap() - SignedDuration::from_secs(seconds)
}

pub fn name(name: &str) -> Name {
    name.parse().unwrap()
}

pub fn task(id: u64, subject: &str, blockers: &[u64]) -> Task {
    let blocked_by = blockers.iter().copied().map(TaskId).collect();
    Task { blocked_by, ..Task::new(TaskId(id), subject.into(), Name::lead(), ago(300)) }
}

pub fn member(called: &str, state: State, task: Option<u64>, tokens: u64) -> MemberView {
    MemberView {
        name: name(called),
        agent: "claude".into(),
        colour: "blue".into(),
        state,
        since: Some(ago(tokens as i64 / 500)),
        detail: None,
        task: task.map(TaskId),
        unread: 0,
        cwd: "/".into(),
        pane: None,
        pid: None,
        agent_pid: None,
        role: None,
        usage: Usage { input_tokens: tokens, ..Usage::default() },
    }
}

pub fn approval(id: u64, member: &str, text: &str) -> Approval {
    Approval {
        id: ApprovalId(id),
        member: name(member),
        kind: ApprovalKind::Permission,
        text: text.into(),
        since: ago(42),
        subject: None,
        answer: None,
    }
}

/// A team that has just started, led by the person.
pub fn empty_team() -> Snapshot {
    Snapshot {
        name: name("notifications"),
        mode: Mode::Tmux,
        running: true,
        members: Vec::new(),
        graph: Arc::default(),
        approvals: Vec::new(),
        mail: Vec::new(),
        stuck: None,
        usage: Usage::default(),
        budget: None,
        branches: Vec::new(),
        feed: Default::default(),
        zone: jiff::tz::TimeZone::UTC,
    }
}

/// A lead and three teammates half way through six tasks, one of them asking for permission.
pub fn busy_team() -> Snapshot {
    let owned = |task, owner, status| Task { owner: Some(name(owner)), status, ..task };
    let tasks = [
        owned(task(1, "Define the provider interface", &[]), "alice", TaskStatus::Completed),
        owned(task(2, "Email provider", &[1]), "alice", TaskStatus::InProgress),
        owned(task(3, "SMS provider", &[1]), "bob", TaskStatus::InProgress),
        owned(task(4, "Push provider (通知)", &[1]), "carol", TaskStatus::Completed),
        task(5, "Integration tests", &[2, 3, 4]),
        task(6, "Write the guide", &[5]),
    ];
    let events = [
        (EventKind::TaskCompleted, "alice", Some(1), None, None),
        (EventKind::TaskStarted, "bob", Some(3), None, None),
        (EventKind::Sent, "carol", None, Some("alice"), Some("Does send() return an id?")),
        (EventKind::TaskCompleted, "carol", Some(4), None, None),
        (EventKind::ApprovalAsked, "bob", None, None, Some("permission: Bash: cargo add sms")),
    ];
    let feed = (0..).zip(events).map(|(at, (event, who, task, to, text))| {
        let (time, text) = (ago(100 - 14 * at as i64), text.map(String::from));
        let (member, task, to) = (Some(name(who)), task.map(TaskId), to.map(name));
        (at, Arc::new(Event { time, event, member, task, message: None, to, text }))
    });
    let branch = |branch: &str, member: Option<&str>, commits, files| BranchView {
        name: format!("paneteam/notifications/{branch}"),
        member: member.map(name),
        commits,
        files,
    };
    Snapshot {
        members: vec![
            member("team-lead", State::Idle, None, 61_000),
            MemberView { unread: 1, ..member("alice", State::Working, Some(2), 44_000) },
            member("bob", State::Blocked, Some(3), 21_000),
            member("carol", State::Idle, None, 31_000),
        ],
        graph: Arc::new(Graph::new(tasks)),
        approvals: vec![approval(7, "bob", "Bash: cargo add sms")],
        usage: Usage { input_tokens: 157_000, ..Usage::default() },
        budget: Some(2_000_000),
        branches: vec![
            branch("integration", None, 2, 0),
            branch("member/alice", Some("alice"), 0, 3),
            branch("member/carol", Some("carol"), 0, 0),
        ],
        feed: feed.collect(),
        ..empty_team()
    }
}

/// A key as a terminal reports it, from its spelling in the config.
pub fn press(spelling: &str) -> KeyEvent {
    match spelling.parse().unwrap() {
        Key(KeyCode::Char(c), held) if held.contains(KeyModifiers::SHIFT) => {
            KeyEvent::new(KeyCode::Char(c.to_ascii_uppercase()), held)
        }
        Key(code, held) => KeyEvent::new(code, held),
    }
}

/// Presses keys, spelt with spaces between them, and returns the orders that they gave.
pub fn keys(view: &mut dyn View, spellings: &str) -> Vec<Order> {
    let presses = spellings.split(' ').map(|key| Input::Terminal(Terminal::Key(press(key))));
    let order = |effect| if let Effect::Order(order) = effect { Some(order) } else { None };
    presses.flat_map(|input| view.handle(input)).filter_map(order).collect()
}

pub fn paste(view: &mut dyn View, text: &str) {
    view.handle(Input::Terminal(Terminal::Paste(text.into())));
}

pub fn mouse(view: &mut dyn View, kind: MouseEventKind, (column, row): (u16, u16)) -> Vec<Effect> {
    let event = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
    view.handle(Input::Terminal(Terminal::Mouse(event)))
}

pub fn canvas(view: &mut dyn View, size: (u16, u16)) -> Canvas {
    let mut canvas = Canvas::new(size);
    view.draw(&mut canvas, ago(0));
    canvas
}

/// What a terminal of `size` would show.
pub fn picture(view: &mut dyn View, size: (u16, u16)) -> String {
    text(&canvas(view, size))
}

pub fn text(canvas: &Canvas) -> String {
    let row = |y| {
        let (mut row, mut x) = (String::new(), 0);
        while x < canvas.area().width {
            let symbol = canvas.buffer[(x, y)].symbol();
            row += symbol;
            x += symbol.width().max(1) as u16;
        }
        row.trim_end().to_owned() + "\n"
    };
    (0..canvas.area().height).map(row).collect()
}

/// Runs a shell script in a new pane for `member`.
pub fn open(panes: &mut Builtin, member: &str, script: &str) -> Arc<Screen> {
    let (screens, argv) = (panes.screens(), ["sh", "-c", script].map(OsString::from));
    let label = Label { name: member.into(), ..Label::default() };
    screens.get(&panes.open(&argv, &label, &|_| true).unwrap()).unwrap()
}

pub fn wait_for_text(screen: &Screen, text: &str) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !screen.emulator().text().contains(text) {
        assert!(Instant::now() < deadline, "no {text:?} in:\n{}", screen.emulator().text());
        std::thread::sleep(Duration::from_millis(5));
    }
}
