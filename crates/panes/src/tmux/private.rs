//! A tmux server of the team's own, for a person who is not in tmux, and attaching to a server.

use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::client::{Chain, Client};
use super::{borders, installed, select, surrounding_socket};
use crate::{Error, PaneId, Result};

/// The size until somebody attaches, when there is no terminal to take it from.
const UNATTACHED: (u16, u16) = (200, 50);

/// How long the server of a team that has just stopped is given to end.
const ENDING: Duration = Duration::from_secs(5);

/// A window's entry in the status line: its number and who is in it.
const TAB: &str = " #I #{P:#{?@paneteam-tab,#{@paneteam-tab},#{pane_current_command}} }";

/// The keys, at the right of the status line. A `!` in any window's entry calls for the dashboard.
const KEYS: &str = " #{?#{m:*!*,#{W:#{P:#{@paneteam-tab}}}},\
    #[bg=colour160]#[fg=colour231]#[bold] ^B a: see what needs you #[default],\
    #{?#{e|>=:#{client_width},120},click a pane · ^B a dashboard · ^B z zoom · ,}^B d detach }";

/// Global options. Those that an older tmux lacks are skipped.
const OPTIONS: [(&str, &str); 21] = [
    ("@paneteam-private", "1"),
    ("mouse", "on"),
    ("extended-keys", "on"),
    ("focus-events", "on"),
    ("escape-time", "10"),
    ("allow-passthrough", "on"),
    ("set-clipboard", "on"),
    ("history-limit", "10000"),
    ("base-index", "1"),
    ("renumber-windows", "on"),
    ("set-titles", "on"),
    ("set-titles-string", "paneteam #S"),
    ("pane-border-style", "fg=colour244"),
    ("pane-active-border-style", "fg=default"),
    ("status-style", "bg=colour236,fg=colour250"),
    ("status-left", "#{?#{e|>=:#{client_width},120},#[bold] #S ,}"),
    ("status-left-length", "30"),
    ("status-right", KEYS),
    ("status-right-length", "60"),
    ("window-status-current-style", "bg=colour240,fg=colour231,bold"),
    ("window-status-separator", ""),
];

/// A running private server. It ends by itself when its last pane does.
#[derive(Debug)]
pub struct PrivateServer {
    client: Client,
    home: PaneId,
}

impl PrivateServer {
    /// Starts a server on `socket` whose first pane runs `argv`, in this process's directory and
    /// environment. A key runs `dashboard` over the panes. `size` is the terminal's, as columns
    /// and rows.
    pub fn start(
        socket: &Path,
        team: &str,
        argv: &[OsString],
        dashboard: &[OsString],
        size: Option<(u16, u16)>,
    ) -> Result<Self> {
        installed()?;
        let client = Client::new(socket);
        wait_until_free(&client)?;

        let mut chain = Chain::of(&["start-server"]);
        let tabs = [("window-status-format", TAB), ("window-status-current-format", TAB)];
        for (option, value) in OPTIONS.into_iter().chain(tabs).chain(borders::OPTIONS) {
            chain.then(&["set", "-gq", option, value]);
        }
        chain.then(&["set", "-as", "terminal-features", "xterm*:extkeys"]);
        let popup = ["bind-key", "a", "display-popup", "-E", "-w", "100%", "-h", "90%"];
        chain.then(&popup).running(dashboard);
        // tmux 3.2 offers its panes only eight colours.
        let terminal = "#{s/^screen$/screen-256color/:default-terminal}";
        chain.then(&["set", "-gF", "default-terminal", terminal]);

        // Starting a row short, for the status line, spares every pane a resize on attach.
        let (cols, rows) = size.filter(|&(cols, rows)| cols > 0 && rows > 1).unwrap_or(UNATTACHED);
        let (cols, rows, name) = (cols.to_string(), (rows - 1).to_string(), safe_name(team));
        let size = ["-x", &cols, "-y", &rows];
        let session = ["new-session", "-dP", "-F", "#{pane_id}", "-s", &name];
        chain.then(&[&session[..], &size].concat()).running(argv);
        // tmux 3.2 ignores a new session's size until a client attaches.
        chain.then(&[&["resize-window"][..], &size].concat()).then(&["set", "-wu", "window-size"]);
        let home = PaneId(client.run(&chain)?.trim().to_owned());
        Ok(Self { client, home })
    }

    /// The server's socket.
    pub fn socket(&self) -> &Path {
        self.client.socket()
    }

    /// The first pane.
    pub fn home(&self) -> &PaneId {
        &self.home
    }
}

/// An earlier server would give the lead its own stale environment, and may hold panes that the
/// person opened, so it is neither used nor ended.
fn wait_until_free(client: &Client) -> Result<()> {
    let deadline = Instant::now() + ENDING;
    while client.is_up() {
        if Instant::now() > deadline {
            return Err(Error::new(
                "the team's last tmux server still has panes open",
                format!(
                    "close them with `tmux -S {} attach`, then try again",
                    client.socket().display()
                ),
            ));
        }
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

/// `name` without what tmux would expand or rewrite in the name of a session or window.
pub(super) fn safe_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

/// Shows the server on `socket` in this terminal, at `pane` if given, until the person detaches or
/// the server ends. From inside that same server it switches there and returns at once.
pub fn attach(socket: &Path, pane: Option<&PaneId>) -> Result<()> {
    let client = Client::new(socket);
    if !client.is_up() {
        return Err(Error::new(
            format!("no tmux server is running on {}", socket.display()),
            "see `paneteam status`; `paneteam resume` starts a stopped team again",
        ));
    }
    let mut chain = Chain::default();
    if let Some(pane) = pane {
        select(&mut chain, pane);
    }
    let target = pane.map(|pane| vec!["-t", &pane.0]).unwrap_or_default();
    if surrounding_socket().as_deref() == Some(socket) {
        return client.run(chain.then(&[&["switch-client"], &*target].concat())).map(drop);
    }

    chain.then(&[&["attach-session", "-E"], &*target].concat());
    let true_colour =
        env::var("COLORTERM").is_ok_and(|kind| kind == "truecolor" || kind == "24bit");
    let flags: &[&str] = if true_colour { &["-u", "-T", "RGB"] } else { &["-u"] };
    let failed = |cause| Error::new(cause, "run `paneteam attach` in a terminal");
    let mut tmux = client.command(flags, &chain);
    // With $TMUX set, tmux refuses to nest. It draws on the terminal that is its input, and its
    // output is only a parting `[exited]`.
    let status = tmux.env_remove("TMUX").env_remove("TMUX_PANE").stdout(Stdio::null()).status();
    match status {
        Ok(status) if status.success() || !client.is_up() => Ok(()),
        Ok(status) => Err(failed(format!("tmux could not attach ({status})"))),
        Err(error) => Err(failed(format!("cannot run tmux: {error}"))),
    }
}
