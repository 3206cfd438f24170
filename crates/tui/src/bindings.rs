//! The keys that in-process mode keeps for itself, and their spelling in the config.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use paneteam_model::{Error, Result, text};

/// What a bound key does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Next,
    Previous,
    Panel,
    Grid,
    Dashboard,
    Tasks,
    ScrollUp,
    ScrollDown,
}

/// Each action's name in the config, and its key when the config is silent.
const DEFAULTS: [(Action, &str, &str); 8] = [
    (Action::Next, "next", "shift+down"),
    (Action::Previous, "previous", "shift+up"),
    (Action::Panel, "panel", "f2"),
    (Action::Grid, "grid", "f3"),
    (Action::Dashboard, "dashboard", "f4"),
    (Action::Tasks, "tasks", "ctrl+t"),
    (Action::ScrollUp, "scroll_up", "shift+pageup"),
    (Action::ScrollDown, "scroll_down", "shift+pagedown"),
];

const MODIFIERS: [(&str, KeyModifiers); 3] =
    [("Ctrl", KeyModifiers::CONTROL), ("Alt", KeyModifiers::ALT), ("Shift", KeyModifiers::SHIFT)];

const NAMED: [(&str, KeyCode); 15] = [
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("Insert", KeyCode::Insert),
    ("Delete", KeyCode::Delete),
    ("Backspace", KeyCode::Backspace),
    ("Enter", KeyCode::Enter),
    ("Tab", KeyCode::Tab),
    ("Esc", KeyCode::Esc),
    ("Space", KeyCode::Char(' ')),
];

/// A key with its modifiers, in one form however the terminal reported it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub KeyCode, pub KeyModifiers);

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers: held, .. }: KeyEvent) -> Self {
        match code {
            KeyCode::BackTab => Self(KeyCode::Tab, held | KeyModifiers::SHIFT),
            KeyCode::Char(c @ 'A'..='Z') => {
                Self(KeyCode::Char(c.to_ascii_lowercase()), held | KeyModifiers::SHIFT)
            }
            // A plain terminal has one byte for Ctrl+4 and Ctrl+\, and so on.
            KeyCode::Char(c @ '4'..='7') if held == KeyModifiers::CONTROL => {
                Self(KeyCode::Char(char::from(c as u8 - b'4' + b'\\')), held)
            }
            _ => Self(code, held),
        }
    }
}

impl FromStr for Key {
    type Err = ();

    fn from_str(spelling: &str) -> Result<Self, ()> {
        fn find<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
            table.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim())).map(|row| row.1)
        }
        let spelling = spelling.to_lowercase();
        let (mut rest, mut held) = (spelling.trim(), KeyModifiers::NONE);
        while let Some((word, after)) = rest.split_once(['+', '-']).filter(|(w, _)| !w.is_empty()) {
            held |= find(&MODIFIERS, word).ok_or(())?;
            rest = after.trim();
        }
        let function = || rest.strip_prefix('f')?.parse().ok().filter(|n| (1..=12).contains(n));
        let code = find(&NAMED, rest)
            .or_else(|| function().map(KeyCode::F))
            .or_else(|| rest.parse().ok().map(KeyCode::Char));
        Ok(KeyEvent::new(code.ok_or(())?, held).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, _) in MODIFIERS.iter().filter(|(_, modifier)| self.1.contains(*modifier)) {
            write!(f, "{name}+")?;
        }
        match (self.0, NAMED.iter().find(|(_, code)| *code == self.0)) {
            (KeyCode::Up, _) => f.write_str("↑"),
            (KeyCode::Down, _) => f.write_str("↓"),
            (_, Some((name, _))) => f.write_str(name),
            (code, None) => f.write_str(&code.to_string().to_uppercase()),
        }
    }
}

/// The keys of in-process mode. Every other key goes to the member being viewed.
#[derive(Clone, Debug)]
pub struct Bindings(Vec<(Key, Action)>);

impl Bindings {
    /// The defaults, changed by the `[keys]` table of the person's config.
    pub fn new(chosen: &BTreeMap<String, String>) -> Result<Self> {
        let names = DEFAULTS.map(|(_, name, _)| name);
        if let Some(unknown) = chosen.keys().find(|name| !names.contains(&name.as_str())) {
            return Err(Error::usage(
                format!("[keys] in the config has no action {unknown:?}"),
                format!("the actions are: {}", text::list(names)),
            ));
        }
        let mut bound: Vec<(Key, Action)> = Vec::new();
        for (action, name, default) in DEFAULTS {
            let spelling = chosen.get(name).map_or(default, String::as_str);
            let refuse = |why: &str, hint: &str| {
                Error::usage(format!("keys.{name} = {spelling:?} in the config {why}"), hint)
            };
            if spelling.trim().eq_ignore_ascii_case("none") {
                continue;
            }
            let examples = r#"write it like "ctrl+t", "alt+left" or "f2", or "none" for no key"#;
            let key: Key = spelling.parse().map_err(|()| refuse("is not a key", examples))?;
            if matches!(key.0, KeyCode::Char(_)) && (key.1 - KeyModifiers::SHIFT).is_empty() {
                return Err(refuse("would keep that letter from every agent", examples));
            }
            if bound.iter().any(|(taken, _)| *taken == key) {
                return Err(refuse("is the key of another action", "give each action its own key"));
            }
            bound.push((key, action));
        }
        Ok(Self(bound))
    }

    pub(crate) fn action(&self, key: KeyEvent) -> Option<Action> {
        self.0.iter().find(|(bound, _)| *bound == key.into()).map(|(_, action)| *action)
    }

    /// The key of an action as it is shown, if it has one.
    pub(crate) fn shown(&self, action: Action) -> Option<String> {
        self.0.iter().find(|(_, bound)| *bound == action).map(|(key, _)| key.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::press;

    fn with(action: &str, key: &str) -> Result<Bindings> {
        Bindings::new(&[(action.into(), key.into())].into())
    }

    #[test]
    fn a_changed_key_frees_the_old_one_for_the_agent() {
        let bindings = with("tasks", " Ctrl + ] ").unwrap();
        assert_eq!(bindings.action(press("ctrl+t")), None);
        assert_eq!(bindings.shown(Action::Tasks).unwrap(), "Ctrl+]");
        for reported in [']', '5'] {
            let key = KeyEvent::new(KeyCode::Char(reported), KeyModifiers::CONTROL);
            assert_eq!(bindings.action(key), Some(Action::Tasks));
        }
        assert_eq!(with("grid", "none").unwrap().action(press("f3")), None);
    }

    #[test]
    fn a_binding_that_cannot_work_is_refused_with_the_reason() {
        for (action, key, reason) in [
            ("gird", "f5", "has no action \"gird\""),
            ("grid", "hyper+g", "is not a key"),
            ("grid", "f13", "is not a key"),
            ("grid", "", "is not a key"),
            ("grid", "g", "would keep that letter"),
            ("grid", "f2", "another action"),
        ] {
            let error = with(action, key).unwrap_err();
            assert!(error.message.contains(reason), "{error}");
        }
    }
}
