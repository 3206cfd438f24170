//! Real tmux servers on private sockets: the terminal in which a test plays the person.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use crate::{Cmd, Sandbox, wait_for};

/// Columns and rows.
pub type Size = (u16, u16);

impl Sandbox {
    /// The person's own tmux server. It starts with the first [`Tmux::start`], and reads
    /// `.tmux.conf` in the sandbox's home if there is one.
    pub fn tmux(&self) -> Tmux<'_> {
        self.tmux_at(self.root().join("tmux"))
    }

    /// Another server in this sandbox, such as the one a team's status names.
    #[track_caller]
    pub fn tmux_at(&self, socket: impl AsRef<Path>) -> Tmux<'_> {
        let socket = socket.as_ref().to_owned();
        assert!(socket.starts_with(self.root()), "{} is outside the sandbox", socket.display());
        Tmux { sandbox: self, socket }
    }

    /// Runs a program in what looks to it like a plain terminal window, outside any tmux.
    #[track_caller]
    pub fn terminal(&self, size: Size, command: &[&str]) -> Pane<'_> {
        static OPENED: AtomicU32 = AtomicU32::new(0);
        let name = format!("terminal{}", OPENED.fetch_add(1, Ordering::Relaxed));
        let config = "set -g status off\nset -g prefix None\nset -g remain-on-exit on\n";
        let config = self.write(self.root().join("terminal.conf"), config);
        let disguise = "env -u TMUX -u TMUX_PANE -u TERM_PROGRAM TERM=xterm-256color";
        let command: Vec<_> = disguise.split(' ').chain(command.iter().copied()).collect();
        self.tmux_at(self.root().join(name)).start_with(&config, size, &command)
    }
}

/// One tmux server.
#[derive(Clone)]
pub struct Tmux<'a> {
    sandbox: &'a Sandbox,
    socket: PathBuf,
}

impl<'a> Tmux<'a> {
    /// The path of its socket.
    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// Any tmux command, not yet run.
    pub fn command(&self, args: &[&str]) -> Cmd {
        self.sandbox.command("tmux").args(&["-u", "-S", &self.socket.to_string_lossy()]).args(args)
    }

    /// Runs a tmux command, requires success and returns its output without the last newline.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.command(args).ok().trim_end_matches('\n').to_owned()
    }

    /// Opens a detached session of this size that runs `command` in the project directory.
    #[track_caller]
    pub fn start(&self, size: Size, command: &[&str]) -> Pane<'a> {
        let own = self.sandbox.home().join(".tmux.conf");
        self.start_with(if own.exists() { &own } else { Path::new("/dev/null") }, size, command)
    }

    #[track_caller]
    fn start_with(&self, config: &Path, (columns, rows): Size, command: &[&str]) -> Pane<'a> {
        let (config, columns, rows) =
            (config.to_string_lossy(), columns.to_string(), rows.to_string());
        let open = ["-f", &config, "new-session", "-d", "-x", &columns, "-y", &rows];
        // Through `env`, because tmux would hand a lone word to a shell.
        let open = [&open[..], &["-P", "-F", "#{pane_id}", "env"], command].concat();
        // tmux 3.2 ignores a new session's size until a client attaches.
        let size =
            [";", "resize-window", "-x", &columns, "-y", &rows, ";", "set", "-wu", "window-size"];
        self.pane(&self.run(&[&open[..], &size].concat()))
    }

    /// Attaches a real client from a terminal of this size. That terminal's screen has the
    /// borders and status line, and its keys and clicks pass through tmux as a person's do.
    #[track_caller]
    pub fn attach(&self, size: Size) -> Pane<'a> {
        let clients = || self.run(&["list-clients"]).lines().count();
        let before = clients();
        let socket = self.socket.to_string_lossy();
        let terminal = self.sandbox.terminal(size, &["tmux", "-u", "-S", &socket, "attach"]);
        wait_for("the client to attach", clients, |&now| now > before);
        terminal
    }

    /// The pane with this id, such as `%3`.
    pub fn pane(&self, id: &str) -> Pane<'a> {
        Pane { tmux: self.clone(), id: id.to_owned() }
    }

    /// The panes of every window; none if the server is not running.
    pub fn panes(&self) -> Vec<Pane<'a>> {
        let listed = self.command(&["list-panes", "-a", "-F", "#{pane_id}"]).run();
        listed.stdout.lines().map(|id| self.pane(id)).collect()
    }

    pub(crate) fn describe(&self) -> String {
        let describe = |pane: &Pane| format!("--- {pane:?}\n{}\n", pane.screen().trim_end());
        self.panes().iter().map(describe).collect()
    }
}

/// One pane, which may have closed since.
#[derive(Clone)]
pub struct Pane<'a> {
    /// Its server.
    pub tmux: Tmux<'a>,
    /// tmux's id for it, such as `%3`.
    pub id: String,
}

impl std::fmt::Debug for Pane<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "pane {} of {}", self.id, self.tmux.socket.display())
    }
}

impl Pane<'_> {
    /// Whether it is still open.
    pub fn exists(&self) -> bool {
        self.tmux.panes().iter().any(|pane| pane.id == self.id)
    }

    /// Expands a tmux format such as `#{window_id}` for this pane.
    #[track_caller]
    pub fn format(&self, format: &str) -> String {
        self.tmux.run(&["display-message", "-p", "-t", &self.id, format])
    }

    /// The process that it runs.
    #[track_caller]
    pub fn pid(&self) -> u32 {
        self.format("#{pane_pid}").parse().expect("an open pane")
    }

    /// Its size.
    #[track_caller]
    pub fn size(&self) -> Size {
        let number = |format| self.format(format).parse().expect("an open pane");
        (number("#{pane_width}"), number("#{pane_height}"))
    }

    /// The text on its screen; empty once it has closed.
    pub fn screen(&self) -> String {
        self.tmux.command(&["capture-pane", "-p", "-t", &self.id]).run().stdout
    }

    /// Its scrollback and screen, with wrapped lines joined.
    pub fn history(&self) -> String {
        self.tmux.command(&["capture-pane", "-p", "-J", "-S", "-", "-t", &self.id]).run().stdout
    }

    /// Waits until the screen shows `text`, however its words are wrapped, and returns the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let wanted = squeezed(text);
        let what = format!("{text:?} in {self:?}");
        wait_for(&what, || self.screen(), |screen| squeezed(screen).contains(&wanted))
    }

    /// Types text and leaves it unsubmitted.
    #[track_caller]
    pub fn type_text(&self, text: &str) {
        // tmux takes a final semicolon for the end of its command.
        let text = text.strip_suffix(';').map_or(text.to_owned(), |start| format!("{start}\\;"));
        self.tmux.run(&["send-keys", "-t", &self.id, "-l", "--", &text]);
    }

    /// Presses a key, by tmux's name for it: `Enter`, `Escape`, `C-c`.
    #[track_caller]
    pub fn press(&self, key: &str) {
        self.tmux.run(&["send-keys", "-t", &self.id, key]);
    }

    /// Presses a key in a dialog until the screen shows that it was taken. Claude Code ignores keys
    /// for a moment after it opens one, and shows no sign of when that is over.
    #[track_caller]
    pub fn press_until(&self, key: &str, mut taken: impl FnMut(&str) -> bool) {
        let mut pressed: Option<Instant> = None;
        wait_for(
            &format!("{key} to be taken"),
            || self.screen(),
            |screen| {
                let is_taken = taken(screen);
                if !is_taken && pressed.is_none_or(|at| at.elapsed() > Duration::from_secs(2)) {
                    self.press(key);
                    pressed = Some(Instant::now());
                }
                is_taken
            },
        );
    }

    /// Waits for a dialog that shows `text`, and closes it with a key.
    #[track_caller]
    pub fn answer(&self, text: &str, key: &str) {
        self.wait_for(text);
        self.press_until(key, |screen| !squeezed(screen).contains(&squeezed(text)));
    }

    /// Clicks at a column and row, counted from 1, in a program that has asked for the mouse.
    #[track_caller]
    pub fn click(&self, column: u16, row: u16) {
        self.type_text(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"));
    }

    /// Types a line, waits until it shows, and presses Enter. An Enter that came with the text
    /// would be taken for part of a paste.
    #[track_caller]
    pub fn submit(&self, line: &str) {
        let shown = || squeezed(&self.screen()).matches(&squeezed(line)).count();
        let before = shown();
        self.type_text(line);
        wait_for(&format!("{line:?} to show in {self:?}"), shown, |&now| now > before);
        self.press("Enter");
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
