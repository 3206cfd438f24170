//! Labels on pane borders, and putting a window's border options back.
//!
//! What a window had before is kept in options of that window, and the rule for restoring it needs
//! nothing else: a window without a teammate has no use for our borders. So any later process can
//! clean up after a lead that was killed.

use super::client::Chain;
use super::survey::Window;
use crate::label::one_line;
use crate::{Label, PaneId};

/// Shows our label, reversed on the active pane. Any other pane shows its title, or its command
/// while the title is tmux's default, the host's name.
const FORMAT: &str = "#{?pane_active,#[reverse],}#{?@paneteam-label,#{@paneteam-label}, \
    #{?#{==:#{pane_title},#{host}},#{pane_current_command},#{pane_title}} }#[default]";

/// The window options that we set, in the order of [`Window::saved`].
pub(super) const OPTIONS: [(&str, &str); 2] =
    [("pane-border-status", "top"), ("pane-border-format", FORMAT)];

const PANE_OPTIONS: [&str; 2] = ["@paneteam-label", "@paneteam-tab"];

fn saved_name(option: &str) -> String {
    format!("@paneteam-saved-{option}")
}

/// Adds commands that print the border options set on `window` itself, for [`show`].
pub(super) fn ask_own_options(chain: &mut Chain, window: &str) {
    for (option, _) in OPTIONS {
        chain.then(&["show-options", "-wq", "-t", window, option]);
    }
}

/// Turns labels on in the window of `pane`, first saving the options named in `own_options`.
pub(super) fn show(chain: &mut Chain, pane: &PaneId, own_options: &str) {
    for (option, value) in OPTIONS {
        if own_options.lines().any(|line| line.starts_with(option)) {
            let current = format!("#{{{option}}}");
            chain.then(&["set", "-wqF", "-t", &pane.0, &saved_name(option), &current]);
        }
        chain.then(&["set", "-wq", "-t", &pane.0, option, value]);
    }
    chain.then(&["set", "-wq", "-t", &pane.0, "@paneteam-borders", "1"]);
}

/// Restores `window` if it has our borders and no teammate.
pub(super) fn restore_if_unused(chain: &mut Chain, window: &Window) {
    let Some(saved) = window.saved else { return };
    if window.panes.iter().any(|pane| pane.teammate) {
        return;
    }
    for ((option, _), was_set) in OPTIONS.into_iter().zip(saved) {
        let saved = saved_name(option);
        if was_set {
            chain.then(&["set", "-wqF", "-t", &window.id, option, &format!("#{{{saved}}}")]);
            chain.then(&["set", "-wqu", "-t", &window.id, &saved]);
        } else {
            chain.then(&["set", "-wqu", "-t", &window.id, option]);
        }
    }
    chain.then(&["set", "-wqu", "-t", &window.id, "@paneteam-borders"]);
    for pane in &window.panes {
        unlabel(chain, &pane.id);
    }
}

/// Labels `pane`, or does nothing if it has gone.
pub(super) fn label(chain: &mut Chain, pane: &PaneId, label: &Label) {
    let [red, green, blue] = label.rgb();
    let colour = format!("#[fg=#{red:02x}{green:02x}{blue:02x},bold]");
    let name = plain(&label.name);
    let state = plain(&label.state);
    let (state, flag) = if label.is_urgent() {
        (format!("#[fg=red,bold]{state}#[nobold,fg=default]"), "!")
    } else {
        (state, "")
    };
    let task = label.task.as_deref().map(|task| format!(" · {}", plain(task))).unwrap_or_default();
    let border = format!("{colour} {name} #[nobold,noreverse,fg=default] {state}{task} ");
    let tab = format!("{name}{flag}");
    for (option, value) in PANE_OPTIONS.into_iter().zip([border, tab]) {
        chain.then(&["set", "-pq", "-t", &pane.0, option, &value]);
    }
}

pub(super) fn unlabel(chain: &mut Chain, pane: &PaneId) {
    for option in PANE_OPTIONS {
        chain.then(&["set", "-pqu", "-t", &pane.0, option]);
    }
}

/// `text` as the value of an option that tmux draws. Formats in such a value are not expanded, but
/// `#` still starts a style.
pub(super) fn plain(text: &str) -> String {
    one_line(text).replace('#', "##")
}
