//! What a server's windows and panes are at one moment, read in a single command.

use std::path::PathBuf;

use super::client::Chain;
use crate::PaneId;
use crate::geometry::Size;

/// Starts each line of a survey, so that it can share a call with commands that print too.
const MARK: &str = "paneteam-survey";

const FIELDS: &str = "#{pid} #{session_id} #{window_id} #{window_width} #{window_height} \
    #{?@paneteam-borders,1,0} #{?@paneteam-saved-pane-border-status,1,0} \
    #{?@paneteam-saved-pane-border-format,1,0} #{pane_id} #{pane_width} #{pane_height} \
    #{&&:#{window_zoomed_flag},#{pane_active}} #{?@paneteam-teammate,1,0} #{pane_tty}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pane {
    pub id: PaneId,
    /// For a zoomed pane this is the window's size.
    pub size: Size,
    pub zoomed: bool,
    /// Holds a teammate of any team.
    pub teammate: bool,
    pub tty: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub id: String,
    pub session: String,
    pub size: Size,
    /// Present while the window has our borders: which of the border options it had set before.
    pub saved: Option<[bool; 2]>,
    /// In tmux's order, which is the order in which a layout is filled.
    pub panes: Vec<Pane>,
}

impl Window {
    pub fn zoomed(&self) -> Option<&Pane> {
        self.panes.iter().find(|pane| pane.zoomed)
    }

    pub fn holds(&self, id: &PaneId) -> bool {
        self.panes.iter().any(|pane| pane.id == *id)
    }

    /// Whether the same panes now have other sizes or places for no reason but the person's hand.
    pub fn rearranged_since(&self, before: &Self) -> bool {
        self.size == before.size
            && self.zoomed().or(before.zoomed()).is_none()
            && self.panes.len() == before.panes.len()
            && self.panes.iter().all(|pane| before.holds(&pane.id))
            && self.panes != before.panes
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Survey {
    /// The server's process id. A new server on the same socket uses the same pane ids again.
    pub server: String,
    pub windows: Vec<Window>,
}

impl Survey {
    /// Adds the command whose output [`Survey::parse`] reads.
    pub fn ask(chain: &mut Chain) {
        chain.then(&["list-panes", "-a", "-F", &format!("{MARK} {FIELDS}")]);
    }

    pub fn parse(output: &str) -> Self {
        let mut survey = Self::default();
        for (server, mut window) in output.lines().filter_map(parse_line) {
            server.clone_into(&mut survey.server);
            match survey.windows.iter_mut().find(|known| known.id == window.id) {
                // A window that is linked into several sessions is listed once for each.
                Some(known) if known.session != window.session => {}
                Some(known) => known.panes.append(&mut window.panes),
                None => survey.windows.push(window),
            }
        }
        survey
    }

    pub fn window_of(&self, pane: &PaneId) -> Option<&Window> {
        self.windows.iter().find(|window| window.holds(pane))
    }

    pub fn pane(&self, id: &PaneId) -> Option<&Pane> {
        self.windows.iter().flat_map(|window| &window.panes).find(|pane| pane.id == *id)
    }
}

/// One line as the server's id and a window that holds only that line's pane.
fn parse_line(line: &str) -> Option<(&str, Window)> {
    let fields: Vec<&str> = line.strip_prefix(MARK)?.trim_start().split(' ').collect();
    let (&[server, session, id, cols, rows, bordered, status, format], pane) =
        fields.split_first_chunk()?;
    let &[pane, pane_cols, pane_rows, zoomed, teammate, tty] = pane else { return None };
    let pane = Pane {
        id: PaneId(pane.into()),
        size: Size { cols: pane_cols.parse().ok()?, rows: pane_rows.parse().ok()? },
        zoomed: zoomed == "1",
        teammate: teammate == "1",
        tty: tty.into(),
    };
    let window = Window {
        id: id.into(),
        session: session.into(),
        size: Size { cols: cols.parse().ok()?, rows: rows.parse().ok()? },
        saved: (bordered == "1").then_some([status == "1", format == "1"]),
        panes: vec![pane],
    };
    Some((server, window))
}
