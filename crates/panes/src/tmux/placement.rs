//! Where a team's next pane goes.
//!
//! A window that holds only the team is laid out as a grid. Once the person has resized it, or put
//! a pane of their own in it, it is theirs: we still split our own panes there, and move nothing.

use std::collections::BTreeSet;

use super::layout;
use super::survey::{Survey, Window};
use crate::PaneId;
use crate::geometry::{Side, best_split};

/// A split that makes room for one more pane.
pub(super) struct Split<'a> {
    pub window: &'a Window,
    pub pane: &'a PaneId,
    pub side: Side,
    /// The window's layout afterwards, unless the person has arranged it.
    pub layout: Option<String>,
}

/// The panes of one team, and the windows that the person has rearranged.
#[derive(Debug)]
pub(super) struct Floor {
    pub home: PaneId,
    pub teammates: BTreeSet<PaneId>,
    /// When joining another program's team: its teammates' panes, which may be split like our own.
    pub neighbours: Option<Vec<PaneId>>,
    /// The server as last seen.
    pub survey: Survey,
    arranged_by_hand: BTreeSet<String>,
}

impl Floor {
    pub fn new(home: PaneId, survey: Survey) -> Self {
        let (teammates, neighbours, arranged_by_hand) = Default::default();
        Self { home, teammates, neighbours, survey, arranged_by_hand }
    }

    pub fn is_ours(&self, pane: &PaneId) -> bool {
        *pane == self.home || self.teammates.contains(pane)
    }

    /// Takes in a survey that follows no change of ours, so any difference is the person's doing.
    pub fn notice(&mut self, survey: Survey) {
        for now in &survey.windows {
            let before = self.survey.windows.iter().find(|before| before.id == now.id);
            if now.panes.len() == 1 {
                self.arranged_by_hand.remove(&now.id);
            } else if before.is_some_and(|before| now.rearranged_since(before)) {
                self.arranged_by_hand.insert(now.id.clone());
            }
        }
        self.record(survey);
    }

    /// Takes in a survey that follows a change of ours. Another server's holds nothing of ours.
    pub fn record(&mut self, survey: Survey) {
        let same_server = survey.server == self.survey.server;
        self.survey.windows = if same_server { survey.windows } else { Vec::new() };
    }

    /// The first window with room for another teammate, the lead's before the others.
    pub fn next_split(&self) -> Option<Split<'_>> {
        let home = self.survey.window_of(&self.home);
        home.into_iter().chain(&self.survey.windows).find_map(|window| self.split_in(window))
    }

    fn split_in<'a>(&self, window: &'a Window) -> Option<Split<'a>> {
        if self.is_grid(window) {
            // The new pane comes after the one that is split, so the others keep their order.
            let pane = &window.panes.last()?.id;
            let side = if *pane == self.home { Side::Right } else { Side::Below };
            return Some(Split { window, pane, side, layout: Some(self.grid(window, 1)?) });
        }
        let may_split = |id| {
            self.teammates.iter().chain(self.neighbours.iter().flatten()).any(|ours| ours == id)
        };
        let ours = window.panes.iter().filter(|pane| may_split(&pane.id));
        let (pane, side) =
            best_split(ours.filter(|pane| !pane.zoomed).map(|pane| (&pane.id, pane.size)))?;
        Some(Split { window, pane, side, layout: None })
    }

    /// The layout that evens out `window` as it is, if it is ours to arrange.
    pub fn even_layout(&self, window: &Window) -> Option<String> {
        self.is_grid(window).then(|| self.grid(window, 0))?
    }

    fn is_grid(&self, window: &Window) -> bool {
        let [first, rest @ ..] = window.panes.as_slice() else { return false };
        !self.arranged_by_hand.contains(&window.id)
            && self.is_ours(&first.id)
            && rest.iter().all(|pane| self.teammates.contains(&pane.id))
    }

    fn grid(&self, window: &Window, more: usize) -> Option<String> {
        let with_lead = window.holds(&self.home);
        layout::grid(window.size, with_lead, window.panes.len() - usize::from(with_lead) + more)
    }
}
