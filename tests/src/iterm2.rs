//! An iTerm2 window for the real `it2` to drive, played by `tests/iterm2/stand_in.py`.
//!
//! Its tabs and panes are the windows and panes of a tmux server, which nothing inside can see.

use std::path::PathBuf;

use serde_json::Value;

use crate::processes::{self, Signal};
use crate::{Pane, Running, Sandbox, Size, Tmux, tools_dir};

const STAND_IN: &str = include_str!("../iterm2/stand_in.py");

/// The stand-in ends each session's id with the number of its tmux pane.
const ID_PREFIX: &str = "ABCDEF00-0000-4000-8000-";

/// A running stand-in for iTerm2.
pub struct Iterm2<'a> {
    /// The pane that the window opened with. It runs bash.
    pub first: Pane<'a>,
    /// The server that shows the window.
    pub tmux: Tmux<'a>,
    /// Runs the real `it2` against this stand-in, whatever the caller's environment.
    pub it2: PathBuf,
    sandbox: &'a Sandbox,
    server: Running,
}

impl Sandbox {
    /// Opens an iTerm2 window of this size with the Python API turned on.
    #[track_caller]
    pub fn iterm2(&self, size: Size) -> Iterm2<'_> {
        let tmux = self.tmux_at(self.root().join("iterm2"));
        let session = format!("ITERM_SESSION_ID=w0t0p0:{ID_PREFIX}{:012}", 0);
        let hide_tmux = ["-u", "TMUX", "-u", "TMUX_PANE", "TERM_PROGRAM=iTerm.app"];
        let first = tmux.start(size, &[&hide_tmux[..], &[&session, "bash"]].concat());
        tmux.run(&["set", "-g", "status", "off"]);

        let python = tools_dir().join("python/bin");
        let (home, real) = (self.home(), python.join("it2"));
        let run = format!(r#"exec env -i HOME={home:?} ITERM2_COOKIE=test {real:?} "$@""#);
        let it2 = self.install_script("it2", &run);

        let script = self.write(self.root().join("stand_in.py"), STAND_IN);
        let paths = [&script, tmux.socket(), &self.root().join("iterm2.log")]
            .map(|path| path.display().to_string());
        let server =
            self.command(python.join("python")).args(&paths.each_ref().map(|path| &**path)).spawn();
        server.wait_for("ready");
        Iterm2 { first, tmux, it2, sandbox: self, server }
    }
}

impl<'a> Iterm2<'a> {
    /// iTerm2's id for a pane.
    pub fn session_of(&self, pane: &Pane) -> String {
        format!("{ID_PREFIX}{:0>12}", &pane.id[1..])
    }

    /// The pane that iTerm2 knows by this id.
    #[track_caller]
    pub fn pane(&self, session: &str) -> Pane<'a> {
        let number = session.strip_prefix(ID_PREFIX).and_then(|number| number.parse::<u32>().ok());
        self.tmux.pane(&format!("%{}", number.expect("a session id")))
    }

    /// What has been done to a pane, in order: `split`, `tab`, `type`, `focus` or `close`.
    pub fn done_to(&self, pane: &Pane) -> Vec<String> {
        let log = self.sandbox.read(self.sandbox.root().join("iterm2.log")).unwrap_or_default();
        let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).expect("JSON"));
        let own = entries.filter(|entry| entry["session"] == self.session_of(pane));
        own.map(|entry| entry["action"].as_str().expect("an action").to_owned()).collect()
    }

    /// Turns the Python API off. Its socket stays behind, so `it2` looks nowhere else.
    pub fn turn_api_off(&self) {
        processes::signal(self.server.pid(), Signal::SIGKILL);
        processes::wait_gone(&[self.server.pid()]);
    }
}
