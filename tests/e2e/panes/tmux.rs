//! The tmux backend in a person's own server: layout, labels and what it leaves behind.

use paneteam_panes::{Label, PaneId, Panes, Tmux};
use paneteam_tests::{Pane, Sandbox, Size, processes, wait_for, wait_until};

use super::{label, open};

fn lead_in<'a>(sandbox: &'a Sandbox, size: Size) -> (Pane<'a>, Tmux) {
    let home = sandbox.tmux().start(size, &["cat"]);
    let panes = backend(&home);
    (home, panes)
}

fn backend(home: &Pane) -> Tmux {
    Tmux::at(home.tmux.socket(), PaneId(home.id.clone()), "team").unwrap()
}

fn add<'a>(sandbox: &'a Sandbox, panes: &mut Tmux, name: &str) -> Pane<'a> {
    sandbox.tmux().pane(&open(sandbox, panes, name).id.0)
}

fn id(pane: &Pane) -> PaneId {
    PaneId(pane.id.clone())
}

fn window(pane: &Pane) -> String {
    pane.format("#{window_id}")
}

/// Every option that is set on the server, the session, the pane's window or the pane.
fn options(pane: &Pane) -> String {
    let show = |scope| pane.tmux.run(&["show-options", scope, "-t", &pane.id]);
    ["-s", "-g", "-gw", "-q", "-w", "-p"].map(show).join("\n")
}

#[test]
fn teammates_fill_a_grid_beside_the_lead_and_spread_out_when_one_leaves() {
    let sandbox = Sandbox::new();
    let (home, mut panes) = lead_in(&sandbox, (200, 50));
    let teammates = ["a", "b", "c", "d"].map(|name| add(&sandbox, &mut panes, name));
    assert_eq!(home.size(), (80, 49));
    assert_eq!(teammates.each_ref().map(Pane::size), [(59, 24); 4]);

    panes.close(&id(&teammates[1])).unwrap();
    assert_eq!([0, 2, 3].map(|left| teammates[left].size()), [(119, 16), (119, 16), (119, 15)]);
}

#[test]
fn sizes_that_the_person_chose_survive_a_new_teammate_and_a_leaving_one() {
    let sandbox = Sandbox::new();
    let (home, mut panes) = lead_in(&sandbox, (200, 50));
    let [small, _] = ["a", "b"].map(|name| add(&sandbox, &mut panes, name));
    home.tmux.run(&["resize-pane", "-t", &home.id, "-x", "110"]);
    home.tmux.run(&["resize-pane", "-t", &small.id, "-y", "12"]);
    let chosen = [home.size(), small.size()];

    let third = add(&sandbox, &mut panes, "c");
    assert_eq!(window(&third), window(&home));
    assert_eq!([home.size(), small.size()], chosen);
    panes.close(&id(&third)).unwrap();
    assert_eq!([home.size(), small.size()], chosen);
}

#[test]
fn a_zoomed_pane_stays_zoomed_as_teammates_come_and_go() {
    let sandbox = Sandbox::new();
    let (home, mut panes) = lead_in(&sandbox, (200, 50));
    add(&sandbox, &mut panes, "a");
    home.tmux.run(&["resize-pane", "-Z", "-t", &home.id]);
    let zoomed = || home.format("#{window_zoomed_flag}#{pane_active}");

    let second = add(&sandbox, &mut panes, "b");
    assert_eq!(zoomed(), "11");
    assert_eq!(second.size(), (119, 24));
    panes.close(&id(&second)).unwrap();
    assert_eq!(zoomed(), "11");
}

#[test]
fn borders_show_name_state_and_task_as_plain_text() {
    let sandbox = Sandbox::new();
    let (home, mut panes) = lead_in(&sandbox, (200, 50));
    panes.label(&[(id(&home), label("team-lead"))]).unwrap();
    let ada = add(&sandbox, &mut panes, "ada");
    let task = "#2 ##{pane_id} #[bg=red] #(touch ran) 100% %H, a\x1b\nb;";
    let working = Label { state: "working".into(), task: Some(task.into()), ..label("ada") };
    panes.label(&[(PaneId("%99".into()), label("gone")), (id(&ada), working)]).unwrap();

    let screen = home.tmux.attach((200, 50));
    screen.wait_for("team-lead idle");
    screen.wait_for("ada working · #2 ##{pane_id} #[bg=red] #(touch ran) 100% %H, a b;");
    assert_eq!(sandbox.read("ran"), None);
}

#[test]
fn many_long_labels_fit_through_tmux() {
    let sandbox = Sandbox::new();
    let (_, mut panes) = lead_in(&sandbox, (200, 50));
    let ada = add(&sandbox, &mut panes, "ada");
    let long = Label { task: Some("🦀".repeat(5000)), ..label(&"n".repeat(64)) };
    assert_eq!(panes.label(&vec![(id(&ada), long); 40]), Ok(()));
}

#[test]
fn a_notice_shows_on_the_status_line_and_rings() {
    let sandbox = Sandbox::new();
    let (home, mut panes) = lead_in(&sandbox, (100, 30));
    let screen = home.tmux.attach((100, 30));
    panes.notify("ada asks: rm #{x} 100%d").unwrap();
    screen.wait_for("ada asks: rm #{x} 100%d");
    wait_until("the bell", || screen.format("#{window_bell_flag}") == "1");
}

#[test]
fn every_option_is_as_the_person_had_it_afterwards() {
    let sandbox = Sandbox::new();
    sandbox.write(
        sandbox.home().join(".tmux.conf"),
        "set -g remain-on-exit on\nset -g pane-base-index 1\n",
    );
    let (home, mut panes) = lead_in(&sandbox, (200, 50));
    home.tmux.run(&[
        "set",
        "-w",
        "-t",
        &home.id,
        "pane-border-format",
        r##"#P "#{pane_title}", \;"##,
    ]);
    let before = options(&home);

    panes.label(&[(id(&home), label("team-lead"))]).unwrap();
    assert_eq!(options(&home), before, "a lead alone changes nothing");
    let first = add(&sandbox, &mut panes, "a");
    assert_eq!(home.format("#{pane-border-status}"), "top");
    panes.close(&id(&first)).unwrap();
    assert_eq!(options(&home), before, "nor does a lead whose teammates have left");

    add(&sandbox, &mut panes, "b");
    panes.finish().unwrap();
    assert_eq!(options(&home), before);
    assert_eq!(home.tmux.panes().len(), 1);
}

#[test]
fn a_later_run_restores_what_a_killed_lead_left_and_spares_a_living_team() {
    let sandbox = Sandbox::new();
    let (home, mut killed) = lead_in(&sandbox, (200, 50));
    home.tmux.run(&["set", "-w", "-t", &home.id, "pane-border-status", "bottom"]);
    let before = options(&home);
    let (other_home, mut living) = lead_in(&sandbox, (200, 50));
    add(&sandbox, &mut living, "a");
    let orphan = add(&sandbox, &mut killed, "b");
    processes::signal(orphan.pid(), processes::Signal::SIGKILL);
    wait_until("the pane to close", || !orphan.exists());

    backend(&home);
    assert_eq!(options(&home), before);
    assert_eq!(other_home.format("#{pane-border-status}"), "top");
}

#[test]
fn panes_of_a_new_server_on_the_same_socket_are_not_taken_for_ours() {
    let sandbox = Sandbox::new();
    let (home, mut panes) = lead_in(&sandbox, (200, 50));
    let teammate = add(&sandbox, &mut panes, "a");
    let server = home.format("#{pid}").parse().unwrap();
    home.tmux.run(&["kill-server"]);
    processes::wait_gone(&[server]);
    assert_eq!(panes.label(&[(id(&teammate), label("a"))]), Ok(()));

    let (_, mut successor) = lead_in(&sandbox, (200, 50));
    let namesake = add(&sandbox, &mut successor, "b");
    assert_eq!(namesake.id, teammate.id);
    panes.finish().unwrap();
    wait_for("its screen", || namesake.screen(), |screen| screen.contains("[b]"));
}
