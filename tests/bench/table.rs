//! Samples, and the Markdown table that they become.

use std::fmt;
use std::time::Duration;

/// Measurements of one thing.
#[derive(Clone)]
pub struct Samples {
    sorted: Vec<f64>,
    unit: &'static str,
}

impl Samples {
    pub fn new(unit: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<_> = values.into_iter().collect();
        assert!(!sorted.is_empty(), "nothing was measured");
        sorted.sort_by(f64::total_cmp);
        Self { sorted, unit }
    }

    pub fn counts(unit: &'static str, values: impl IntoIterator<Item = usize>) -> Self {
        Self::new(unit, values.into_iter().map(|value| value as f64))
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// By nearest rank, so that every figure shown was really measured.
    fn percentile(&self, percent: usize) -> f64 {
        self.sorted[(self.sorted.len() * percent).div_ceil(100) - 1]
    }
}

impl FromIterator<Duration> for Samples {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Self {
        Self::new("ms", times.into_iter().map(|time| time.as_secs_f64() * 1000.0))
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", rounded(self.median()), self.unit)?;
        // With a few samples it would only be the slowest under another name.
        if self.sorted.len() >= 8 {
            write!(f, " (p95 {})", rounded(self.percentile(95)))?;
        }
        Ok(())
    }
}

fn rounded(value: f64) -> String {
    match value {
        _ if value.fract() == 0.0 || value >= 100.0 => format!("{value:.0}"),
        1.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

/// What a row's median should be.
#[derive(Clone, Copy)]
pub enum Target {
    /// Below this, in the row's unit.
    Under(f64),
    /// No more than this above the other side's, in the row's unit.
    Adds(f64),
    /// At most this many times the other side's.
    Within(f64),
    /// The other side's is at least this many times as much.
    Less(f64),
    /// At least this many times the other side's.
    More(f64),
}

/// One measure.
pub struct Row {
    measure: String,
    ours: Samples,
    other: Option<(&'static str, Samples)>,
    target: Option<Target>,
}

impl Row {
    /// Compares it with the same measure of something else.
    pub fn beside(&mut self, name: &'static str, samples: Samples) -> &mut Self {
        self.other = Some((name, samples));
        self
    }

    pub fn target(&mut self, target: Target) {
        self.target = Some(target);
    }

    fn cells(&self) -> [String; 6] {
        let (ours, unit) = (self.ours.median(), self.ours.unit);
        let theirs = self.other.as_ref().map_or(f64::NAN, |(_, samples)| samples.median());
        let ratio = self.other.as_ref().map(|_| match ours / theirs {
            0.0 => "none".to_owned(),
            share @ ..0.95 => format!("{:.1}x less", 1.0 / share),
            times => format!("{times:.2}x"),
        });
        let target = self.target.map(|target| {
            let (wording, met) = match target {
                Target::Under(most) => (format!("under {most} {unit}"), ours < most),
                Target::Adds(most) => (format!("adds under {most} {unit}"), ours - theirs < most),
                Target::Within(times) => (format!("within {times}x"), ours <= theirs * times),
                Target::Less(times) => (format!("{times}x less"), ours * times <= theirs),
                Target::More(times) => (format!("{times}x more"), ours >= theirs * times),
            };
            format!("{wording}: {}", if met { "met" } else { "**missed**" })
        });
        let other = self.other.as_ref().map(|(name, samples)| format!("{name}: {samples}"));
        let [other, ratio, target] = [other, ratio, target].map(Option::unwrap_or_default);
        let count = self.ours.sorted.len().to_string();
        [self.measure.clone(), count, self.ours.to_string(), other, ratio, target]
    }
}

/// The rows of one group.
#[derive(Default)]
pub struct Table(Vec<Row>);

impl Table {
    pub fn row(&mut self, measure: impl Into<String>, ours: Samples) -> &mut Row {
        self.0.push_mut(Row { measure: measure.into(), ours, other: None, target: None })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows: Vec<_> = self.0.iter().map(Row::cells).collect();
        let head = ["Measure", "n", "paneteam", "Beside", "Ratio", "Target"].map(String::from);
        let used: Vec<_> =
            (0..head.len()).filter(|&at| rows.iter().any(|row| !row[at].is_empty())).collect();
        let rule = head.clone().map(|_| "---".to_owned());
        let line = |row: &[String; 6]| {
            used.iter().fold("|".to_owned(), |line, &at| format!("{line} {} |", row[at]))
        };
        let lines: Vec<_> = [&head, &rule].into_iter().chain(&rows).map(line).collect();
        f.write_str(&lines.join("\n"))
    }
}
