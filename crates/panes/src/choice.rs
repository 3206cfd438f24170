//! Which display a mode means in the terminal at hand.

use std::env;
use std::io::{IsTerminal, stdin, stdout};

use paneteam_model::Mode;

use crate::iterm2::{self, Iterm2};
use crate::{Error, Result, tmux};

/// Where a team is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The tmux server that this process runs in.
    SurroundingTmux,
    /// A tmux server started for the team.
    PrivateTmux,
    /// iTerm2's own panes.
    Iterm2,
    /// This terminal alone.
    InProcess,
    /// Nowhere.
    Headless,
}

impl Place {
    /// The mode that a team shown here runs in.
    pub fn mode(self) -> Mode {
        match self {
            Self::SurroundingTmux | Self::PrivateTmux => Mode::Tmux,
            Self::Iterm2 => Mode::Iterm2,
            Self::InProcess => Mode::InProcess,
            Self::Headless => Mode::Headless,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::SurroundingTmux => "Teammates open in panes of this tmux session",
            Self::PrivateTmux => "Teammates open in a private tmux server",
            Self::Iterm2 => "Teammates open in iTerm2 panes",
            Self::InProcess => "Teammates run in-process, in this terminal",
            Self::Headless => "Teammates run headless, with no panes",
        }
    }
}

/// The outcome of [`choose`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// Where the team is shown.
    pub place: Place,
    /// A sentence for the person, when the mode that they asked for left the choice to us.
    pub note: Option<String>,
}

/// The facts that [`choose`] decides on.
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// The team is to outlive this command.
    pub detach: bool,
    /// Standard input and output are a terminal.
    pub terminal: bool,
    /// This process runs in tmux.
    pub in_tmux: bool,
    /// That tmux is shown by a control client, as under `tmux -CC`.
    pub control_mode: bool,
    /// Whether tmux is installed and new enough.
    pub tmux: Result<()>,
    /// Whether `it2` works; `None` outside iTerm2, and when the answer cannot matter.
    pub iterm2: Option<Result<()>>,
}

impl Surroundings {
    /// Looks around, running only the programs that matter to `asked`.
    pub fn probe(asked: Mode, detach: bool) -> Self {
        let terminal = stdin().is_terminal() && stdout().is_terminal();
        let wants_panes = matches!(asked, Mode::Auto | Mode::Tmux | Mode::Iterm2);
        let socket = tmux::surrounding_socket();
        // Editors started from iTerm2 pass its session id on to their own terminals.
        let in_iterm2 = socket.is_none()
            && env::var_os("ITERM_SESSION_ID").is_some()
            && env::var("TERM_PROGRAM").map_or(true, |program| program == "iTerm.app");
        let try_iterm2 = in_iterm2 && !detach && (asked == Mode::Iterm2 || wants_panes && terminal);
        Self {
            detach,
            terminal,
            in_tmux: socket.is_some(),
            control_mode: asked == Mode::Iterm2
                && socket.as_deref().is_some_and(tmux::in_control_mode),
            tmux: if wants_panes { tmux::installed().map(drop) } else { Ok(()) },
            iterm2: try_iterm2.then(|| Iterm2::connect().map(drop)),
        }
    }
}

/// Decides where a team is shown. A mode that was asked for and cannot work is an error.
pub fn choose(asked: Mode, around: &Surroundings) -> Result<Choice> {
    let as_asked = |place| Choice { place, note: None };
    match asked {
        Mode::Auto => Ok(best_available(around)),
        Mode::Headless => Ok(as_asked(Place::Headless)),
        Mode::InProcess | Mode::Iterm2 if around.detach => Err(Error::new(
            "a detached team has no terminal to show its teammates in",
            "leave out --detach, or use `--teammate-mode tmux` or `headless`",
        )),
        Mode::InProcess if around.terminal => Ok(as_asked(Place::InProcess)),
        Mode::InProcess => Err(Error::new(
            "in-process mode needs a terminal",
            "run it in a terminal, or use `--teammate-mode headless`",
        )),
        Mode::Iterm2 if around.control_mode => {
            Ok(explained(Place::SurroundingTmux, Some("iTerm2 shows them as its own".into())))
        }
        Mode::Iterm2 if around.in_tmux => Err(Error::new(
            "iTerm2 panes cannot be opened from inside tmux",
            "leave tmux first, or use `--teammate-mode tmux`",
        )),
        Mode::Iterm2 => {
            around.iterm2.clone().unwrap_or_else(|| Err(iterm2::not_in_iterm2()))?;
            Ok(as_asked(Place::Iterm2))
        }
        Mode::Tmux if around.iterm2 == Some(Ok(())) => Ok(explained(Place::Iterm2, None)),
        Mode::Tmux => around.tmux.clone().map(|()| as_asked(tmux_place(around))),
    }
}

fn tmux_place(around: &Surroundings) -> Place {
    if around.in_tmux && !around.detach { Place::SurroundingTmux } else { Place::PrivateTmux }
}

fn best_available(around: &Surroundings) -> Choice {
    if !around.terminal && !around.detach {
        return explained(Place::Headless, Some("there is no terminal".into()));
    }
    let it2_failed = match &around.iterm2 {
        Some(Ok(())) => return explained(Place::Iterm2, None),
        Some(Err(error)) => Some(format!("{error}; for iTerm2 panes, {}", error.hint())),
        None => None,
    };
    match &around.tmux {
        Ok(()) => explained(tmux_place(around), it2_failed),
        Err(error) if around.detach => explained(Place::Headless, Some(error.to_string())),
        Err(error) => explained(Place::InProcess, it2_failed.or_else(|| Some(error.to_string()))),
    }
}

fn explained(place: Place, reason: Option<String>) -> Choice {
    let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    let attach = if place == Place::PrivateTmux { " `paneteam attach` shows it." } else { "" };
    Choice { place, note: Some(format!("{}{reason}.{attach}", place.in_words())) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A terminal with tmux installed, changed by each word of `facts`.
    fn around(facts: &str) -> Surroundings {
        let has = |fact| facts.split(' ').any(|word| word == fact);
        let broken = |cause| Err(Error::new(cause, "mend it"));
        Surroundings {
            detach: has("detach"),
            terminal: !has("piped"),
            in_tmux: has("in-tmux"),
            control_mode: has("-CC"),
            tmux: if has("no-tmux") { broken("tmux is not installed") } else { Ok(()) },
            iterm2: has("it2").then_some(Ok(())).or(has("api-off").then(|| broken("it2 failed"))),
        }
    }

    fn place(asked: Mode, facts: &str) -> Place {
        choose(asked, &around(facts)).unwrap().place
    }

    #[test]
    fn auto_takes_the_best_display_there_is_and_says_which() {
        for (facts, expected) in [
            ("in-tmux", Place::SurroundingTmux),
            ("it2", Place::Iterm2),
            ("", Place::PrivateTmux),
            ("api-off", Place::PrivateTmux),
            ("no-tmux", Place::InProcess),
            ("piped in-tmux", Place::Headless),
            ("detach piped in-tmux", Place::PrivateTmux),
            ("detach no-tmux", Place::Headless),
        ] {
            let choice = choose(Mode::Auto, &around(facts)).unwrap();
            assert_eq!(choice.place, expected, "{facts}");
            assert!(choice.note.unwrap().starts_with(expected.in_words()));
        }
    }

    #[test]
    fn auto_says_why_it_passed_over_iterm2_and_how_to_attach() {
        assert_eq!(
            choose(Mode::Auto, &around("api-off")).unwrap().note.unwrap(),
            "Teammates open in a private tmux server (it2 failed; for iTerm2 panes, mend it). \
             `paneteam attach` shows it."
        );
    }

    #[test]
    fn tmux_mode_prefers_iterm2_panes_only_when_it2_works() {
        assert_eq!(place(Mode::Tmux, "it2 no-tmux"), Place::Iterm2);
        assert_eq!(place(Mode::Tmux, "api-off"), Place::PrivateTmux);
        assert_eq!(place(Mode::Tmux, "in-tmux"), Place::SurroundingTmux);
    }

    #[test]
    fn iterm2_mode_under_a_control_client_uses_tmux() {
        assert_eq!(place(Mode::Iterm2, "in-tmux -CC"), Place::SurroundingTmux);
    }

    #[test]
    fn a_mode_that_cannot_work_is_an_error_and_never_another_mode() {
        for (asked, facts, cause) in [
            (Mode::Tmux, "no-tmux", "tmux is not installed"),
            (Mode::Iterm2, "api-off", "it2 failed"),
            (Mode::Iterm2, "", "not iTerm2"),
            (Mode::Iterm2, "in-tmux", "inside tmux"),
            (Mode::Iterm2, "detach", "detached"),
            (Mode::InProcess, "piped", "needs a terminal"),
        ] {
            let error = choose(asked, &around(facts)).unwrap_err();
            assert!(error.to_string().contains(cause), "{facts}: {error}");
        }
    }
}
