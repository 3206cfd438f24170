//! Shares the screen between the dashboard's sections and draws them.

use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Dashboard, Section, Shown, rows};
use crate::canvas::{Canvas, take_bottom, take_right, take_top, window};
use crate::graph::{Graph, Standing};
use crate::look::{self, BOLD, DIM, GOOD, WARNING};

/// From this width the feed stands beside the tasks.
const SIDE_BY_SIDE: u16 = 140;
const BAR: usize = 12;
/// In a narrower pane the progress bar would crowd out the team's name.
const ROOM_FOR_BAR: u16 = 60;

impl Dashboard {
    /// Draws everything but the open dialog within `area`.
    pub fn draw_in(&mut self, canvas: &mut Canvas, mut area: Rect, now: Timestamp) {
        self.draw_heading(canvas, take_top(&mut area, 1));
        let keys = take_bottom(&mut area, 1);
        let hints = self.flash.line(now).unwrap_or_else(|| look::hints(&self.hints(), keys.width));
        canvas.put(keys, hints);
        for branch in self.team.branches.iter().filter(|branch| branch.member.is_none()).take(3) {
            if let Some(work) = branch.unmerged() {
                let line = format!(" Not yet merged: {work} on {}", branch.name);
                canvas.put(take_top(&mut area, 1), Line::styled(line, WARNING));
            }
        }

        let beside = area.width >= SIDE_BY_SIDE;
        let [needs, members, tasks, _] = self.share(area.height, beside);
        let (needs, members) = (take_top(&mut area, needs), take_top(&mut area, members));
        let (tasks, feed) = if beside {
            let columns = area.width * 9 / 20;
            let feed = take_right(&mut area, columns);
            take_right(&mut area, 1);
            (area, feed)
        } else {
            (take_top(&mut area, tasks), area)
        };
        for (section, area) in Section::ALL.into_iter().zip([needs, members, tasks, feed]) {
            self.draw_section(canvas, section, area, now);
        }
    }

    /// The height of each section. Rows are dealt in turn, so a long list crowds out no other.
    fn share(&self, height: u16, beside: bool) -> [u16; 4] {
        let mut wanted = Section::ALL.map(|section| match self.count(section) {
            0 if section == Section::Needs => 0,
            count => count.max(1) + 1,
        });
        if beside {
            (wanted[2], wanted[3]) = (wanted[2].max(wanted[3]), 0);
        }
        let (mut given, mut left) = ([0; 4], height);
        for at in [0, 1, 2, 3, 0, 1, 2].into_iter().cycle().take(usize::from(height) * 7) {
            if left > 0 && usize::from(given[at]) < wanted[at] {
                (given[at], left) = (given[at] + 1, left - 1);
            }
        }
        given
    }

    fn draw_heading(&self, canvas: &mut Canvas, row: Rect) {
        let team = &self.team;
        let state = match team.running {
            true => Span::styled(format!(" · {}", team.mode), DIM),
            false => Span::styled(" · not running", WARNING),
        };
        let mut right = Line::default();
        let (done, all) = (team.graph.count(Standing::Completed), team.graph.nodes.len());
        if let Some(filled) = (done * BAR).checked_div(all) {
            if row.width >= ROOM_FOR_BAR {
                right.push_span(Span::styled(format!(" {}", "█".repeat(filled)), GOOD));
                right.push_span(Span::styled("░".repeat(BAR - filled), DIM));
            }
            right.push_span(" ");
            right.push_span(progress(&team.graph));
        }
        if team.usage.tokens() > 0 || team.budget.is_some() {
            right.push_span(format!("  {}", look::spending(&team.usage, team.budget)));
        }
        right.push_span(" ");
        canvas.put_apart(row, Span::styled(format!(" {}", team.name), BOLD) + state, right);
    }

    fn draw_section(
        &mut self,
        canvas: &mut Canvas,
        section: Section,
        mut area: Rect,
        now: Timestamp,
    ) {
        let (team, count) = (self.team.clone(), self.count(section));
        let heading = take_top(&mut area, 1);
        let room = usize::from(area.height);
        let selected = (section == self.section).then_some(self.row);
        let from = match section {
            _ if selected.is_some() => self.shown[section as usize].top,
            Section::Needs | Section::Members => 0,
            Section::Tasks => team.graph.front(room),
            Section::Feed => count,
        };
        let top = window(from, selected, room, count);
        self.shown[section as usize] = Shown { area, top };

        let (title, empty) = match section {
            Section::Needs => (Line::styled("Needs you", WARNING.bold()), ""),
            Section::Members => (Line::styled("Members", BOLD), "Press s to spawn a teammate."),
            Section::Tasks => (task_title(&team.graph), "Press a to add a task."),
            Section::Feed => (Line::styled("Feed", BOLD), "Mail and events appear here."),
        };
        let cut = count > room && (section != Section::Feed || selected.is_some());
        let part = cut.then(|| format!("{}-{} of {count}", top + 1, top + room));
        let rule = if section == Section::Needs { WARNING } else { DIM };
        canvas.rule(heading, rule, title, Line::styled(part.unwrap_or_default(), DIM));
        if count == 0 {
            canvas.put(area, Line::styled(format!(" {empty}"), DIM));
        }
        for (row, at) in area.rows().zip(top..count) {
            match section {
                Section::Needs => canvas.put(row, rows::need(&team, &self.needs, at, now)),
                Section::Members => {
                    let (left, right) = rows::member(&team, &team.members[at], row.width, now);
                    canvas.put_apart(row, left, right);
                }
                Section::Tasks => canvas.put(row, rows::task(&team, at, row.width)),
                Section::Feed => canvas.put(row, rows::event(&team, &team.feed[at].1)),
            }
            if selected == Some(at) {
                canvas.select(row);
            }
        }
    }
}

/// The heading of a task list, with its counts.
pub fn task_title(graph: &Graph) -> Line<'static> {
    let counts = graph.tally().map(|(words, style)| Span::styled(format!("  {words}"), style));
    [Span::styled("Tasks", BOLD)].into_iter().chain(counts).collect()
}

/// How much of the board is done; nothing if it is empty.
pub fn progress(graph: &Graph) -> Span<'static> {
    match graph.nodes.len() {
        0 => Span::default(),
        all if graph.is_finished() => Span::styled(format!("{all}/{all} tasks done"), GOOD.bold()),
        all => format!("{}/{all} tasks", graph.count(Standing::Completed)).into(),
    }
}
