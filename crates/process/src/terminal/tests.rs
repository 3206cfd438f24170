//! The relay on real pseudo-terminals, with the test as the outer terminal.

mod scanners;

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use nix::pty::openpty;
use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::*;
use crate::tree::tests::{is_running, wait_until};

fn script(text: &str) -> Program {
    let argv = ["sh", "-c", text].map(Into::into).into();
    Program { argv, env: vec![("PATH".into(), "/usr/bin:/bin".into())], cwd: "/".into() }
}

fn next(events: &mut UnboundedReceiver<TerminalEvent>) -> TerminalEvent {
    wait_until(|| !events.is_empty());
    events.try_recv().unwrap()
}

/// The far side of a pane.
struct Outer {
    master: File,
    shown: Vec<u8>,
    events: UnboundedReceiver<TerminalEvent>,
}

impl Outer {
    fn open() -> (Self, Terminal) {
        let pair = openpty(None, None).unwrap();
        fcntl_setfd(&pair.master, FdFlags::CLOEXEC).unwrap();
        ioctl_fionbio(&pair.master, true).unwrap();
        let (sender, events) = unbounded_channel();
        let terminal =
            Terminal::between(pair.slave.try_clone().unwrap(), pair.slave, sender).unwrap();
        (Self { master: pair.master.into(), shown: Vec::new(), events }, terminal)
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        wait_until(|| {
            let _ = self.master.read_to_end(&mut self.shown);
            String::from_utf8_lossy(&self.shown).contains(text)
        });
        String::from_utf8_lossy(&self.shown).into_owned()
    }

    fn is_raw(&self) -> bool {
        !tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON)
    }
}

#[test]
fn keys_reach_the_agent_but_for_ctrl_z_and_pressed_ones_raise_no_event() {
    let (mut outer, terminal) = Outer::open();
    terminal
        .run(&script("stty raw -echo; echo ready; head -c 4 | od -An -tx1 | tr -d ' '; exit 3"))
        .unwrap();
    outer.wait_for("ready");

    outer.master.write_all(b"a\x1a\x03\r").unwrap();
    assert_eq!(
        [next(&mut outer.events), next(&mut outer.events)],
        [TerminalEvent::Typed, TerminalEvent::Submitted]
    );
    terminal.press("b");

    outer.wait_for("61030d62");
    assert_eq!(next(&mut outer.events), TerminalEvent::Exited(Exit::Code(3)));
}

#[test]
fn a_paste_far_larger_than_the_buffers_arrives_whole() {
    let (mut outer, terminal) = Outer::open();
    terminal.run(&script("stty raw -echo; echo ready; head -c 1000000 | wc -c")).unwrap();
    outer.wait_for("ready");
    ioctl_fionbio(&outer.master, false).unwrap();
    outer.master.write_all(&vec![b'x'; 1_000_000]).unwrap();
    ioctl_fionbio(&outer.master, true).unwrap();
    outer.wait_for("1000000");
}

#[test]
fn the_probe_is_answered_and_reports_become_events_unseen_by_the_pane() {
    let (mut outer, terminal) = Outer::open();
    let agent = r"stty raw -echo; printf '\033]7501;?\033\\'; head -c 10 | tr '\033' E
        printf '\033]7501;state=idle\007 end'";
    terminal.run(&script(agent)).unwrap();

    assert_eq!(outer.wait_for("end"), r"E]7501;?E\ end");
    assert_eq!(next(&mut outer.events), TerminalEvent::Status("state=idle".into()));
}

#[test]
fn a_killed_agent_leaves_the_pane_in_order_and_another_can_run() {
    let (mut outer, terminal) = Outer::open();
    terminal
        .run(&script(r"printf '\033[?1049h\033[?1000;2004hready'; read go; kill -9 $$"))
        .unwrap();
    outer.wait_for("ready");
    assert!(outer.is_raw());
    assert_eq!(terminal.run(&script("true")).unwrap_err().kind(), io::ErrorKind::ResourceBusy);

    terminal.press("\r");
    assert_eq!(next(&mut outer.events), TerminalEvent::Exited(Exit::Signal(9)));
    outer.wait_for("\x1b[?1049l\x1b[?1000l\x1b[?2004l");
    assert!(!outer.is_raw());

    terminal.run(&script("stty -a")).unwrap();
    assert!(outer.wait_for("iutf8").contains(" iutf8"));
}

#[test]
fn the_agent_follows_the_size_of_the_pane() {
    let (mut outer, terminal) = Outer::open();
    let size = |ws_row, ws_col| Winsize { ws_row, ws_col, ws_xpixel: 800, ws_ypixel: 600 };
    tcsetwinsize(&outer.master, size(24, 80)).unwrap();
    terminal
        .run(&script("trap 'stty size' WINCH; stty size; while :; do sleep 0.02; done"))
        .unwrap();
    outer.wait_for("24 80");

    tcsetwinsize(&outer.master, size(50, 200)).unwrap();
    signal_hook::low_level::raise(SIGWINCH).unwrap();

    outer.wait_for("50 200");
    let inner = lock(&terminal.shared.pty).as_ref().unwrap().descriptor().unwrap();
    assert_eq!(rustix::termios::tcgetwinsize(inner).unwrap(), size(50, 200));
}

#[test]
fn dropping_the_terminal_hangs_up_and_submits_no_draft() {
    let directory = tempfile::tempdir().unwrap();
    let (mut outer, terminal) = Outer::open();
    let agent =
        Program { cwd: directory.path().into(), ..script("trap '' HUP; echo ready; cat > read") };
    let pid = terminal.run(&agent).unwrap();
    outer.wait_for("ready");
    outer.master.write_all(b"draft").unwrap();
    outer.wait_for("draft");

    drop(terminal);

    wait_until(|| !is_running(pid));
    assert_eq!(fs::read(directory.path().join("read")).unwrap(), b"");
}

#[test]
fn closing_the_pane_is_reported() {
    let (Outer { master, mut events, .. }, terminal) = Outer::open();
    terminal.run(&script("cat")).unwrap();
    drop(master);
    assert_eq!(next(&mut events), TerminalEvent::HungUp);
}

#[test]
fn without_a_terminal_queries_are_answered_and_a_grandchild_does_not_delay_the_exit() {
    let (sender, mut events) = unbounded_channel();
    let nowhere = || File::options().read(true).write(true).open("/dev/null").unwrap().into();
    let terminal = Terminal::between(nowhere(), nowhere(), sender).unwrap();
    let agent = r"stty raw -echo; printf '\033[6n'; head -c 6 | tr '\033' E; exec 3<&0; trap '' HUP
        cat <&3 & printf '\n\033[31mno such\033[1Cmodel\033[m\n'; exit 1";
    terminal.run(&script(agent)).unwrap();

    assert_eq!(next(&mut events), TerminalEvent::Exited(Exit::Code(1)));
    assert_eq!(terminal.last_output(), "E[1;1R\nno such model");
}

#[test]
fn a_missing_program_directory_or_interpreter_is_named() {
    let directory = tempfile::tempdir().unwrap();
    let broken = directory.path().join("agent");
    fs::write(&broken, "#!/no/interpreter -x\n").unwrap();
    fs::set_permissions(&broken, fs::Permissions::from_mode(0o755)).unwrap();
    let (outer, terminal) = Outer::open();

    for (program, named) in [
        (Program { argv: vec!["no-program".into()], ..script("") }, "no-program"),
        (Program { cwd: "/no/directory".into(), ..script("") }, "/no/directory"),
        (Program { argv: vec![broken.into()], ..script("") }, "/no/interpreter"),
    ] {
        assert!(terminal.run(&program).unwrap_err().to_string().contains(named));
    }
    assert!(!outer.is_raw());
}

#[test]
fn shown_text_cannot_command_the_terminal() {
    let (mut outer, terminal) = Outer::open();
    terminal.show("a\x1b]0;title\x07\u{9b}b");
    assert_eq!(outer.wait_for("\n").trim_end(), "a]0;titleb");
}
