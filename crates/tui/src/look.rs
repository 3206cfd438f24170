//! How things look: one mark and one colour for each state, and short forms of times and amounts.
//!
//! A mark or a word carries every meaning, so nothing is lost without colour.

use jiff::Timestamp;
use paneteam_model::{State, Usage, text};
use paneteam_panes::Label;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub const DIM: Style = Style::new().dim();
pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BUSY: Style = Style::new().fg(Color::Cyan);
pub const WARNING: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const SELECTED: Style = Style::new().reversed();

/// More than any row can show, which bounds the work on a huge text.
const LONGEST_ROW: usize = 1024;

/// The mark and style of a member's state.
pub fn state(state: State) -> (&'static str, Style) {
    match state {
        State::Working => ("●", BUSY),
        State::Idle => ("○", Style::new()),
        State::Starting => ("◌", DIM),
        State::Waiting => ("◐", Style::new()),
        State::Paused | State::Limited => ("◐", WARNING),
        State::Blocked => ("!", WARNING.bold()),
        State::Failed | State::Dead => ("✗", BAD),
        State::Stopped => ("·", DIM),
    }
}

/// A member's colour, from the 256-colour palette because not every terminal has more.
pub fn member(colour: &str) -> Style {
    let level = |channel: u8| if channel < 48 { 0 } else { (channel.max(75) - 35) / 40 };
    let [red, green, blue] = Label { colour: colour.into(), ..Label::default() }.rgb().map(level);
    BOLD.fg(Color::Indexed(16 + 36 * red + 6 * green + blue))
}

/// Somebody's text as a single safe line.
pub fn one_line(words: &str) -> String {
    let start = text::printable(&text::clip(words, LONGEST_ROW));
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `words` padded or cut to exactly `width` columns.
pub fn column(words: &str, width: usize) -> String {
    let mut fitted = words.to_owned();
    if fitted.width() > width {
        while !fitted.is_empty() && fitted.width() >= width {
            fitted.pop();
        }
        fitted.extend((width > 0).then_some('…'));
    }
    let padding = " ".repeat(width.saturating_sub(fitted.width()));
    fitted + &padding
}

/// The time since `then`, in its largest unit.
pub fn age(then: Timestamp, now: Timestamp) -> String {
    match now.duration_since(then).as_secs().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// A count in at most five columns.
pub fn amount(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..1_000_000 => format!("{}k", count / 1000),
        1_000_000..99_950_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{}M", count / 1_000_000),
    }
}

/// Tokens spent, out of the budget if there is one, and the cost where agents report it.
pub fn spending(usage: &Usage, budget: Option<u64>) -> String {
    let budget = budget.map(|budget| format!("/{}", amount(budget))).unwrap_or_default();
    let cost = usage.cost_usd.map(|cost| format!(" ${cost:.2}")).unwrap_or_default();
    format!("{}{budget} tokens{cost}", amount(usage.tokens()))
}

/// Keys and what they do, as many as fit whole in `width`. The last is always kept.
pub fn hints(keys: &[(&str, &str)], width: u16) -> Line<'static> {
    let size = |(key, action): &(&str, &str)| key.width() + action.width() + 3;
    let mut keys = keys.to_vec();
    while keys.len() > 1 && keys.iter().map(size).sum::<usize>() > usize::from(width) + 1 {
        keys.remove(keys.len() - 2);
    }
    let spans = |(key, action)| {
        [Span::styled(format!(" {key}"), BOLD), Span::styled(format!(" {action} "), DIM)]
    };
    keys.into_iter().flat_map(spans).collect()
}
