//! Draws the pages of in-process mode, and sizes each member's terminal to the room it is given.

use jiff::Timestamp;
use paneteam_model::{Name, State, text};
use paneteam_ops::MemberView;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};

use super::{InProcess, Page, Target, cells, layout};
use crate::bindings::Action;
use crate::canvas::{Canvas, take_bottom, take_right, take_top, window};
use crate::dashboard::{progress, rows, task_title};
use crate::look::{self, DIM, WARNING};

/// From this width the task list stands beside the screens.
const TASKS_BESIDE: u16 = 140;

const PANEL_KEYS: [(&str, &str); 8] = [
    ("↑↓", "select"),
    ("Enter", "open"),
    ("x", "stop"),
    ("g", "grid"),
    ("d", "dashboard"),
    ("q", "quit"),
    ("t", "tasks"),
    ("Esc", "back"),
];

impl InProcess {
    pub(super) fn draw_page(&mut self, canvas: &mut Canvas, now: Timestamp) {
        let mut area = canvas.area();
        let keys = take_bottom(&mut area, 1);
        if self.page == Page::Dashboard {
            self.dashboard.draw_in(canvas, area, now);
        }
        let flash = self.dashboard.flash.line(now).filter(|_| self.page != Page::Dashboard);
        canvas.put(keys, flash.unwrap_or_else(|| self.hints(keys.width)));

        let (columns, panel_rows) = layout::panel(canvas.area(), self.listed().len());
        let mut above_panel = area;
        let panel = take_bottom(&mut above_panel, panel_rows + 1);
        match (self.page, self.current.clone()) {
            (Page::Grid, _) => {
                self.draw_tasks(canvas, &mut area);
                self.draw_grid(canvas, area);
            }
            (Page::One, Some(name)) => {
                self.draw_tasks(canvas, &mut above_panel);
                self.fit_all(above_panel);
                self.draw_screen(canvas, &name, above_panel);
            }
            _ if self.last_page == Page::One => return self.fit_all(above_panel),
            _ => return,
        }
        // The grid's titles say what the panel would, so there it appears only when it is used.
        if self.page == Page::One || self.picking.is_some() {
            canvas.clear(panel);
            self.draw_panel(canvas, panel, columns);
        }
    }

    fn hints(&self, width: u16) -> Line<'static> {
        if self.picking.is_some() {
            return look::hints(&PANEL_KEYS, width);
        }
        let shown = |action| self.bindings.shown(action);
        let switch = match (shown(Action::Next), shown(Action::Previous)) {
            (Some(next), Some(previous)) if next.replace('↓', "↑") == previous => {
                Some(next + "↑")
            }
            (Some(next), Some(previous)) => Some(format!("{next} {previous}")),
            (next, previous) => next.or(previous),
        };
        let on_dashboard = self.page == Page::Dashboard;
        let needs = self.dashboard.need_count();
        let urgent = format!("{needs} {} you", if needs == 1 { "needs" } else { "need" });
        let dashboard = match needs {
            _ if on_dashboard => "leave the dashboard",
            0 => "dashboard",
            _ => &urgent,
        };
        let keys = [
            (switch, if on_dashboard { "members" } else { "switch" }),
            (shown(Action::Panel).filter(|_| !on_dashboard), "panel"),
            (shown(Action::Grid), if self.page == Page::Grid { "zoom in" } else { "grid" }),
            (shown(Action::Tasks).filter(|_| !on_dashboard), "tasks"),
            (shown(Action::Dashboard), dashboard),
        ];
        let keys: Vec<_> =
            keys.iter().filter_map(|(key, does)| Some((key.as_deref()?, *does))).collect();
        let mut line = look::hints(&keys, width);
        if let Some(span) = line.spans.iter_mut().find(|span| span.content.trim() == urgent) {
            span.content = format!(" dashboard: {urgent} ").into();
            span.style = WARNING.bold();
        }
        line
    }

    /// Sizes the screens out of view too, so that switching to one shows it already laid out.
    fn fit_all(&mut self, area: Rect) {
        self.screens.open_at((area.width, area.height));
        self.panes.values_mut().for_each(|pane| pane.fit(area));
    }

    fn draw_screen(&mut self, canvas: &mut Canvas, name: &Name, area: Rect) {
        self.targets.push((area, Target::Screen(name.clone())));
        let has_keyboard = self.typing_into().is_some() && self.current.as_ref() == Some(name);
        if let Some(pane) = self.panes.get_mut(name.as_str()) {
            pane.fit(area);
            pane.screen.mark_seen();
            return cells::draw(canvas, area, &pane.screen.emulator(), has_keyboard);
        }
        let why = match self.team.member(name).map(|member| member.state) {
            Some(State::Starting) | None => format!("{name} is starting…"),
            Some(state) if state.is_gone() => format!("{name} is {state}."),
            Some(_) => format!("{name} has no screen here."),
        };
        let middle =
            area.centered(Constraint::Length(why.chars().count() as u16), Constraint::Length(1));
        canvas.put(middle, Line::styled(why, DIM));
    }

    fn draw_grid(&mut self, canvas: &mut Canvas, area: Rect) {
        let current = self.current.clone();
        let is_current = |member: &MemberView| current.as_ref() == Some(&member.name);
        let shown =
            |member: &&MemberView| self.screen_of(&member.name).is_some() || is_current(member);
        let members: Vec<_> = self.listed().into_iter().filter(shown).cloned().collect();
        let tiles = layout::tiles(area, members.len());
        let page = members.iter().position(is_current).unwrap_or(0) / tiles.len();
        let pages = members.len().div_ceil(tiles.len());
        for (member, mut tile) in members.iter().skip(page * tiles.len()).zip(tiles) {
            if tile.right() < area.right() {
                canvas.divider(take_right(&mut tile, 1));
            }
            let title = take_top(&mut tile, 1);
            let turn = (is_current(member) && pages > 1).then(|| format!("{}/{pages}", page + 1));
            self.draw_title(canvas, title, member, turn.map(Line::raw).unwrap_or_default());
            self.targets.push((title, Target::Title(member.name.clone())));
            self.draw_screen(canvas, &member.name, tile);
        }
    }

    /// A rule that names a member. The one with the keyboard stands out, in colour or without.
    fn draw_title(&self, canvas: &mut Canvas, row: Rect, member: &MemberView, right: Line) {
        let colour = look::member(&member.colour);
        let (mark, style) = look::state(member.state);
        let is_current = self.current.as_ref() == Some(&member.name);
        let mut title = Line::from(match is_current {
            true => Span::styled(format!(" {} ", member.name), colour.reversed()),
            false => Span::styled(member.name.to_string(), colour),
        });
        if self.page == Page::Grid {
            title.push_span(Span::styled(format!(" {mark} {}", member.state), style));
            let occupation = self.team.occupation(member);
            title.extend((!occupation.is_empty()).then(|| Span::raw(format!("  {occupation}"))));
        }
        let screen = self.screen_of(&member.name);
        let back = screen.map_or(0, |screen| screen.emulator().term().grid().display_offset());
        let scrolled = (back > 0).then(|| format!("↑ {} back", text::plural(back, "line")));
        let right = scrolled.map_or(right, |words| Line::styled(words, WARNING));
        canvas.rule(row, if is_current { colour.not_bold() } else { DIM }, title, right);
    }

    fn draw_panel(&mut self, canvas: &mut Canvas, mut area: Rect, columns: u16) {
        let listed: Vec<_> = self.listed().into_iter().cloned().collect();
        let (heading, team) = (take_top(&mut area, 1), self.team.clone());
        self.panel_columns = columns.into();
        let place =
            |name: &Option<Name>| listed.iter().position(|m| Some(&m.name) == name.as_ref());
        let (current, picked) = (place(&self.current), place(&self.picking));
        let keep = picked.or(current).map(|at| at / self.panel_columns);
        let rows_needed = listed.len().div_ceil(self.panel_columns);
        let first = window(0, keep, area.height.into(), rows_needed) * self.panel_columns;
        let room = usize::from(area.height) * self.panel_columns;

        let part =
            format!("members {}-{} of {}", first + 1, listed.len().min(first + room), listed.len());
        let facts = [
            (listed.len() > room).then(|| part.into()),
            (!team.graph.nodes.is_empty()).then(|| progress(&team.graph)),
            (team.usage.tokens() > 0).then(|| look::spending(&team.usage, team.budget).into()),
        ];
        let facts = facts.into_iter().flatten().flat_map(|fact| [Span::styled(" · ", DIM), fact]);
        match current {
            Some(at) => self.draw_title(canvas, heading, &listed[at], facts.skip(1).collect()),
            None => canvas.rule(heading, DIM, Line::default(), facts.skip(1).collect()),
        }

        let places = area.rows().flat_map(|row| {
            let parts = (0..columns).map(move |column| layout::part(row.width, column, columns));
            parts.map(move |(x, width)| Rect { x: row.x + x, width, ..row })
        });
        for (entry, (at, member)) in places.zip(listed.iter().enumerate().skip(first)) {
            let mut line = Line::from(if current == Some(at) { "▸" } else { " " });
            line.extend(rows::who(&team, member));
            if usize::from(entry.width) > line.width() + 6 {
                line.push_span(format!(" {}", team.occupation(member)));
            }
            canvas.put(entry, line);
            if picked == Some(at) {
                canvas.select(entry);
            }
            self.targets.push((entry, Target::PanelEntry(member.name.clone())));
        }
    }

    /// Takes room for the task list out of `area`, if the list is wanted.
    fn draw_tasks(&mut self, canvas: &mut Canvas, area: &mut Rect) {
        if !self.show_tasks {
            return;
        }
        let count = self.team.graph.nodes.len();
        let mut list = if area.width >= TASKS_BESIDE {
            let list = take_right(area, area.width * 3 / 8);
            canvas.divider(take_right(area, 1));
            list
        } else {
            take_bottom(area, count.clamp(1, usize::from(area.height / 3).max(1)) as u16 + 1)
        };
        let heading = take_top(&mut list, 1);
        let room = usize::from(list.height);
        let from = self.tasks_top.unwrap_or_else(|| self.team.graph.front(room));
        let top = window(from, None, room, count);
        let part = (count > room).then(|| format!("{}-{} of {count}", top + 1, top + room));
        let part = Line::styled(part.unwrap_or_default(), DIM);
        canvas.rule(heading, DIM, task_title(&self.team.graph), part);
        if count == 0 {
            canvas.put(list, Line::styled(" No tasks yet.", DIM));
        }
        for (row, at) in list.rows().zip(top..count) {
            canvas.put(row, rows::task(&self.team, at, row.width));
        }
        self.tasks_shown_from = top;
        self.targets.push((list, Target::Tasks));
    }
}

impl super::Pane {
    fn fit(&mut self, area: Rect) {
        let size = (area.width, area.height);
        if !area.is_empty() && self.size.replace(size) != Some(size) {
            self.screen.resize(size);
        }
    }
}
