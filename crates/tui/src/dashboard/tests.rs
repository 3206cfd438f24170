//! The dashboard as a person sees and drives it.

use insta::assert_snapshot;
use paneteam_model::{
    Answer, Approval, ApprovalId, ApprovalKind, Error, MemberSpec, Message, MessageId, Purpose,
    State, Subject, TaskDraft, TaskId, TaskStatus,
};

use super::*;
use crate::graph::Graph;
use crate::testing::*;
use crate::view::Order;

const SMALL: (u16, u16) = (80, 24);

fn watching(team: Snapshot) -> Dashboard {
    let mut view = Dashboard::new(Arc::new(team), Seat::Watching);
    picture(&mut view, SMALL);
    view
}

fn update(view: &mut Dashboard, change: impl FnOnce(&mut Snapshot)) -> Vec<Effect> {
    let mut team = Snapshot::clone(&view.team);
    change(&mut team);
    view.handle(Input::Team(Arc::new(team)))
}

fn large_team() -> Snapshot {
    let job = |id: u64| {
        let mut task = task(id, &format!("Migrate module {id}"), &[id.saturating_sub(100)]);
        task.status = match id {
            ..=6000 => TaskStatus::Completed,
            6001..=6032 => TaskStatus::InProgress,
            _ => TaskStatus::Pending,
        };
        task.blocked_by.retain(|blocker| blocker.0 > 0);
        task
    };
    let worker = |n: u64| member(&format!("worker-{n}"), State::Working, Some(6000 + n), 1000 * n);
    Snapshot {
        members: (1..=32).map(worker).collect(),
        graph: Arc::new(Graph::new((1..=10_000).map(job))),
        feed: busy_team().feed,
        ..empty_team()
    }
}

#[test]
fn a_busy_team_reads_at_both_sizes() {
    assert_snapshot!("busy_small", picture(&mut watching(busy_team()), SMALL));
    assert_snapshot!("busy_wide", picture(&mut watching(busy_team()), (160, 18)));
}

#[test]
fn an_empty_team_says_how_to_begin() {
    assert_snapshot!(picture(&mut watching(empty_team()), (80, 10)));
}

#[test]
fn a_large_team_shows_the_work_at_hand() {
    assert_snapshot!(picture(&mut watching(large_team()), SMALL));
}

#[test]
fn no_terminal_is_too_small_to_draw_in() {
    for opened in ["esc", "enter", "a enter", "?"] {
        let mut view = watching(busy_team());
        keys(&mut view, opened);
        for size in (0..24).flat_map(|width| (0..8).map(move |height| (width, height))) {
            assert_eq!(picture(&mut view, size).lines().count(), usize::from(size.1));
        }
    }
}

#[test]
fn a_request_is_approved_only_after_it_has_been_opened() {
    let mut view = watching(busy_team());
    assert_eq!(keys(&mut view, "y enter"), []);
    assert_snapshot!(picture(&mut view, SMALL));
    let yes = Answer { approve: true, text: None };
    assert_eq!(keys(&mut view, "y"), [Order::Answer(ApprovalId(7), yes)]);

    keys(&mut view, "enter n");
    paste(&mut view, "use the one we have");
    let no = Answer { approve: false, text: Some("use the one we have".into()) };
    assert_eq!(keys(&mut view, "enter"), [Order::Answer(ApprovalId(7), no)]);
}

#[test]
fn a_request_answered_elsewhere_closes_and_does_not_pass_its_yes_on() {
    let mut view = watching(busy_team());
    keys(&mut view, "enter");
    update(&mut view, |team| team.approvals = vec![approval(8, "alice", "Bash: rm -r src")]);
    assert_eq!(keys(&mut view, "y"), []);
}

#[test]
fn a_long_request_says_how_much_is_out_of_sight_and_cannot_steer_the_terminal() {
    let text = format!("Bash: ls\x1b[2J{}rm -r src", "\n".repeat(40));
    let mut view = watching(Snapshot { approvals: vec![approval(1, "bob", &text)], ..busy_team() });
    keys(&mut view, "enter");
    let start = picture(&mut view, SMALL);
    assert!(start.contains("ls\u{fffd}[2J") && start.contains("↓ 21 more lines"), "{start}");
    keys(&mut view, "pagedown pagedown");
    assert!(picture(&mut view, SMALL).contains("rm -r src"));
}

#[test]
fn member_keys_act_on_the_selected_member_even_after_rows_move() {
    let mut view = watching(busy_team());
    keys(&mut view, "tab down");
    update(&mut view, |team| team.members.rotate_right(1));
    let alice = || name("alice");
    let stop = |force| Order::Stop { name: alice(), force };
    assert_eq!(keys(&mut view, "enter i"), [Order::Focus(alice()), Order::Interrupt(alice())]);
    assert_eq!(keys(&mut view, "x esc x y x f"), [stop(false), stop(true)]);
    assert_eq!(keys(&mut view, "r y p"), [Order::Restart(alice()), Order::Peek(alice())]);
    assert_eq!(keys(&mut view, "m h i enter"), [Order::Send(Some(alice()), "hi".into())]);
    assert_eq!(keys(&mut view, "shift+m h i enter"), [Order::Send(None, "hi".into())]);
}

#[test]
fn tasks_are_added_assigned_and_retried_and_teammates_spawned() {
    let mut view = watching(busy_team());
    let blocked_by = vec!["2".into(), "3".into()];
    let draft = TaskDraft { subject: "go".into(), blocked_by, ..TaskDraft::default() };
    assert_eq!(keys(&mut view, "a g o tab tab # 2 , 3 enter"), [Order::AddTask(draft.into())]);
    let spec = MemberSpec { prompt: Some("go".into()), ..MemberSpec::new(name("d")) };
    assert_eq!(keys(&mut view, "s d tab g o enter"), [Order::Spawn(spec.into())]);
    let orders = [Order::Assign(TaskId(6), Some(name("bob"))), Order::Retry(TaskId(6))];
    assert_eq!(keys(&mut view, "tab tab end o b o b enter r"), orders);
}

#[test]
fn a_message_that_is_refused_comes_back_whole_with_the_reason() {
    let mut view = watching(busy_team());
    keys(&mut view, "m");
    paste(&mut view, "one\r\n\ttwo");
    let order = keys(&mut view, "enter").remove(0);
    assert_eq!(order, Order::Send(Some(name("bob")), "one\n\ttwo".into()));
    view.handle(Input::Outcome(order.clone(), Err(Error::failed("the disk is full", "free some"))));
    assert_snapshot!(picture(&mut view, (80, 12)));
    assert_eq!(keys(&mut view, "enter"), [order]);
}

#[test]
fn mail_for_the_person_is_read_once_it_has_been_opened_and_closed() {
    let mail = Message {
        id: MessageId(3),
        from: name("alice"),
        to: name("user"),
        text: "Which port?".into(),
        summary: None,
        timestamp: ago(5),
        purpose: Purpose::Mail,
        wake: true,
        expect_reply: false,
        about: None,
        reply_to: None,
    };
    let mut view = watching(Snapshot { members: busy_team().members[..2].into(), ..empty_team() });
    let alert = Effect::Alert("alice needs you: Which port?".into());
    assert_eq!(update(&mut view, |team| team.mail.push(mail.clone().into())), [alert]);
    assert_eq!(update(&mut view, |_| ()), [Effect::DrawSoon]);
    assert_eq!(keys(&mut view, "enter"), []);
    let reply = Order::Send(Some(name("alice")), "80".into());
    assert_eq!(keys(&mut view, "m 8 0 enter"), [Order::MarkRead(vec![mail.letter()]), reply]);
}

#[test]
fn a_second_click_on_a_member_goes_to_its_pane() {
    let mut view = watching(busy_team());
    let row = picture(&mut view, SMALL).lines().position(|line| line.contains("○ carol")).unwrap();
    let mut click = || mouse(&mut view, MouseEventKind::Down(MouseButton::Left), (5, row as u16));
    assert_eq!(click(), [Effect::Draw]);
    assert_eq!(click()[0], Effect::Order(Order::Focus(name("carol"))));
}

#[test]
fn a_watcher_just_leaves_but_a_leader_is_asked_before_the_team_stops() {
    let quit = Input::Terminal(Event::Key(press("q")));
    assert_eq!(watching(busy_team()).handle(quit)[0], Effect::Quit);
    let mut view = Dashboard::new(Arc::new(busy_team()), Seat::Leading);
    assert_eq!(keys(&mut view, "q esc ctrl+c enter"), []);
    assert_eq!(keys(&mut view, "q ctrl+c"), []);
    assert_eq!(keys(&mut view, "ctrl+c ctrl+c"), [Order::StopTeam]);
    assert_eq!(keys(&mut view, "q y"), [Order::StopTeam]);
    assert_eq!(update(&mut view, |team| team.running = false), [Effect::Quit]);
}

#[test]
fn a_spawn_that_waits_for_approval_is_one_need() {
    let asked = Approval {
        kind: ApprovalKind::Spawn,
        subject: Some(Subject::Member(name("bo"))),
        ..approval(1, "team-lead", "Spawn bo")
    };
    let members = vec![member("bo", State::Blocked, None, 0)];
    let team = Snapshot { members, approvals: vec![asked], ..empty_team() };
    assert_eq!(team.needs().iter().map(|need| need.what).collect::<Vec<_>>(), ["spawn"]);
}
