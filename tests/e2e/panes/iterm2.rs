//! The iTerm2 backend, with the real `it2`.

use paneteam_panes::{Iterm2, Panes};
use paneteam_tests::{Sandbox, wait_until};

use super::{open, try_open};

fn backend(window: &paneteam_tests::Iterm2) -> Iterm2 {
    Iterm2::at(&window.it2, &window.session_of(&window.first)).unwrap()
}

#[test]
fn panes_stay_usable_overflow_to_a_tab_and_leave_the_keyboard_with_the_lead() {
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((100, 25));
    let mut panes = backend(&window);
    let opened = ["a", "b", "c"].map(|name| window.pane(&open(&sandbox, &mut panes, name).id.0));

    let in_leads_tab = opened.each_ref().map(|pane| pane.format("#{window_active}") == "1");
    assert_eq!(in_leads_tab, [true, true, false]);
    assert!(opened.iter().all(|pane| pane.size().0 >= 40 && pane.size().1 >= 10));
    assert_eq!(window.first.format("#{window_active}#{pane_active}"), "11");
    assert_eq!(window.done_to(&window.first), ["split", "focus", "focus"]);
}

#[test]
fn a_tab_that_the_person_has_split_is_left_alone_and_keeps_its_focus() {
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((200, 50));
    let theirs =
        window.tmux.pane(&window.tmux.run(&["split-window", "-P", "-F", "#{pane_id}", "cat"]));
    let mut panes = backend(&window);
    let ada = window.pane(&open(&sandbox, &mut panes, "ada").id.0);
    assert_ne!(ada.format("#{window_id}"), theirs.format("#{window_id}"));
    assert_eq!(theirs.format("#{window_active}#{pane_active}"), "11");

    panes.close(&paneteam_panes::PaneId(window.session_of(&theirs))).unwrap();
    panes.finish().unwrap();
    assert_eq!(window.done_to(&theirs), ["focus"]);
    assert!(!ada.exists());
}

#[test]
fn the_python_api_being_off_is_an_error_that_says_where_to_turn_it_on() {
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((200, 50));
    let mut panes = backend(&window);
    window.turn_api_off();

    let at_start = Iterm2::at(&window.it2, &window.session_of(&window.first)).err();
    let later = try_open(&sandbox, &mut panes, "ada", &[]).err();
    for error in [at_start.unwrap(), later.unwrap()] {
        assert!(error.hint().contains("Enable Python API"), "{error}");
    }
}

#[test]
fn another_program_called_it2_is_named_with_the_one_to_install() {
    let sandbox = Sandbox::new();
    let session = "w0t0p0:0B1E4C52-7A39-4D6F-9C80-5E2F1A7B3D44";
    for body in ["printf 'Error: unknown flag: --json\\nUsage:\\n' >&2; exit 1", "echo '{}'"] {
        let error = Iterm2::at(&sandbox.install_script("it2", body), session).unwrap_err();
        assert!(
            error.to_string().contains("bin/it2 is not an it2 that paneteam can use"),
            "{error}"
        );
        assert!(error.hint().contains("pipx install it2"));
    }
}

/// iTerm2's own `it2` is a Swift program for macOS. This makes the Python one differ as it does.
const AS_BUNDLED: &str = r#"
[[ $2 == focus && $3 == *:* ]] && { echo 'Error: Session not found' >&2; exit 3; }
set -o pipefail
"$REAL" "$@" 2>/dev/null | sed '/"tty"/s|/|\\\\\\/|g'
code=$?
((code == 3)) && echo 'Error: Session not found' >&2
exit $code
"#;

#[test]
fn the_it2_that_iterm2_bundles_works_too() {
    let sandbox = Sandbox::new();
    let window = sandbox.iterm2((200, 50));
    let it2 = sandbox.install_script("bundled", &format!("REAL={:?}{AS_BUNDLED}", window.it2));
    let session = format!("w0t0p0:{}", window.session_of(&window.first));
    let mut panes = Iterm2::at(&it2, &session).unwrap();

    let ada = open(&sandbox, &mut panes, "ada");
    assert_eq!(window.first.format("#{pane_active}"), "1");
    panes.notify("ada needs you").unwrap();
    wait_until("the bell", || window.first.format("#{window_bell_flag}") == "1");
    window.tmux.run(&["kill-pane", "-t", &window.pane(&ada.id.0).id]);
    assert_eq!(panes.close(&ada.id), Ok(()));
}
