//! Keeps other people's text as text: bounded, and unable to steer a terminal.

use std::borrow::Cow;
use std::fmt::Display;

/// At most `bytes` of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub(3))]).into()
}

/// At most the last `bytes` of `text`, for output whose end matters most.
pub fn tail(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("…{}", &text[text.ceil_char_boundary(text.len() - bytes.saturating_sub(3))..]).into()
}

/// `text` with no control character but newline and tab, so that it is safe on a terminal.
pub fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() && !matches!(c, '\n' | '\t') { '\u{fffd}' } else { c };
    text.chars().filter(|c| *c != '\r').map(shown).collect()
}

/// The first line of `text` that is not blank, printable and clipped.
pub fn headline(text: &str, bytes: usize) -> String {
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    printable(&clip(line, bytes)).replace('\t', " ")
}

/// Items joined by commas.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `count` of a thing whose plural takes an s.
pub fn plural(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` items joined by commas, and a count of the rest.
pub fn list_some<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let named = list(items.by_ref().take(most));
    match items.count() {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}

/// The choice that `typed` is most likely a misspelling of.
pub fn nearest<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 128).to_lowercase();
    let scored =
        choices.into_iter().map(|choice| (strsim::damerau_levenshtein(&typed, choice), choice));
    scored
        .min()
        .filter(|(distance, _)| *distance <= typed.len().div_ceil(3))
        .map(|(_, choice)| choice)
}
