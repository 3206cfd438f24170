//! A passing line of news, shown where the keys are listed.

use jiff::{SignedDuration, Timestamp};
use paneteam_model::Error;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::look;
use crate::view::Order;

const SHOWN_FOR: SignedDuration = SignedDuration::from_secs(5);

#[derive(Default)]
pub struct Flash {
    line: Option<Line<'static>>,
    first_drawn: Option<Timestamp>,
}

impl Flash {
    pub fn new(text: &str, style: Style) -> Self {
        let line = Line::styled(format!(" {}", look::one_line(text)), style);
        Self { line: (!text.is_empty()).then_some(line), first_drawn: None }
    }

    pub fn of(outcome: &Result<String, Error>) -> Self {
        match outcome {
            Ok(news) => Self::new(news, look::GOOD),
            Err(error) => Self::new(&format!("✗ {}", error.with_hint()), look::BAD),
        }
    }

    /// Says that an order which takes a while has begun.
    pub fn under_way(order: &Order) -> Self {
        let news = match order {
            Order::Spawn(spec) => format!("Starting {}…", spec.name),
            Order::Restart(name) => format!("Restarting {name}…"),
            Order::Stop { name, .. } => format!("Stopping {name}…"),
            Order::StopTeam => "Stopping the team…".into(),
            _ => String::new(),
        };
        Self::new(&news, Style::new())
    }

    pub fn is_showing(&self) -> bool {
        self.line.is_some()
    }

    /// The line to draw, until it has had its time.
    pub fn line(&mut self, now: Timestamp) -> Option<Line<'static>> {
        if now.duration_since(*self.first_drawn.get_or_insert(now)) >= SHOWN_FOR {
            self.line = None;
        }
        self.line.clone()
    }
}
