//! What every backend promises. Each claim here is a test for each backend.

use paneteam_panes::{Builtin, Iterm2, PaneId, Panes, Tmux};
use paneteam_tests::processes::{self, Signal};
use paneteam_tests::{Sandbox, wait_for};

use super::{label, open, try_open};

fn arguments_arrive_as_they_were_given(sandbox: &Sandbox, panes: &mut dyn Panes) {
    let args = ["a b", "", "$HOME", "#{pane_id}", "end;", "~", "*", "é日", "-t"];
    let pane = try_open(sandbox, panes, "ada", &args).unwrap();
    let shown = "[a b][][$HOME][#{pane_id}][end;][~][*][é日][-t]";
    wait_for("the arguments", || panes.read(&pane.id).unwrap(), |screen| screen.contains(shown));
}

fn closing_ends_one_program_and_finishing_ends_the_rest(sandbox: &Sandbox, panes: &mut dyn Panes) {
    let [first, second] = ["ada", "bo"].map(|name| open(sandbox, panes, name));
    panes.close(&first.id).unwrap();
    processes::wait_gone(&[first.pid]);
    assert!(processes::alive(second.pid));
    assert!(panes.read(&first.id).is_err());

    panes.finish().unwrap();
    processes::wait_gone(&[second.pid]);
}

fn a_pane_whose_program_ended_can_be_labelled_and_closed(sandbox: &Sandbox, panes: &mut dyn Panes) {
    let pane = open(sandbox, panes, "ada");
    processes::signal(pane.pid, Signal::SIGKILL);
    processes::wait_gone(&[pane.pid]);
    assert_eq!(panes.label(&[(pane.id.clone(), label("ada"))]), Ok(()));
    assert_eq!(panes.close(&pane.id), Ok(()));
    assert_eq!(panes.close(&pane.id), Ok(()));
    assert_eq!(panes.finish(), Ok(()));
}

fn an_id_that_is_not_a_teammates_closes_nothing(sandbox: &Sandbox, panes: &mut dyn Panes) {
    let pane = open(sandbox, panes, "ada");
    for id in ["", "active", "all", "%999", ":"].map(|id| PaneId(id.into())) {
        assert_eq!(panes.close(&id), Ok(()));
        assert!(panes.read(&id).is_err() && panes.focus(&id).is_err(), "{id:?}");
    }
    if let Some(home) = panes.home() {
        panes.close(&home).unwrap();
        assert!(panes.read(&home).is_ok());
    }
    wait_for("its screen", || panes.read(&pane.id).unwrap(), |screen| screen.contains("[ada]"));
}

fn a_notice_is_typed_into_no_pane(sandbox: &Sandbox, panes: &mut dyn Panes) {
    let pane = open(sandbox, panes, "ada");
    panes.focus(&pane.id).unwrap();
    panes.notify("somebody needs you").unwrap();
    for id in panes.home().into_iter().chain([pane.id]) {
        assert!(!panes.read(&id).unwrap().contains("needs you"));
    }
}

fn tmux(sandbox: &Sandbox) -> Tmux {
    let home = sandbox.tmux().start((200, 50), &["cat"]);
    Tmux::at(home.tmux.socket(), PaneId(home.id.clone()), "team").unwrap()
}

fn iterm2(sandbox: &Sandbox) -> Iterm2 {
    let window = sandbox.iterm2((200, 50));
    Iterm2::at(&window.it2, &window.session_of(&window.first)).unwrap()
}

fn builtin(_: &Sandbox) -> Builtin {
    Builtin::new((200, 50))
}

macro_rules! for_every_backend {
    ($($claim:ident),* $(,)?) => {$(
        mod $claim {
            for_every_backend!(@tests $claim: tmux iterm2 builtin);
        }
    )*};
    (@tests $claim:ident: $($backend:ident)*) => {$(
        #[test]
        fn $backend() {
            let sandbox = super::Sandbox::new();
            super::$claim(&sandbox, &mut super::$backend(&sandbox));
        }
    )*};
}

for_every_backend!(
    arguments_arrive_as_they_were_given,
    closing_ends_one_program_and_finishing_ends_the_rest,
    a_pane_whose_program_ended_can_be_labelled_and_closed,
    an_id_that_is_not_a_teammates_closes_nothing,
    a_notice_is_typed_into_no_pane,
);
