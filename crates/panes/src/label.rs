//! What a pane's border, tab or badge says about its member.

use paneteam_model::{ApprovalKind, Name, Result, Team, text};

/// Stands for the state of a member whose request has no dialog in its pane.
const ASKING: &str = "needs you";

/// Who is in a pane and what they are doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The member's name.
    pub name: String,
    /// One of red, blue, green, yellow, purple, orange, pink and cyan, or `#rrggbb`.
    pub colour: String,
    /// The member's state, such as `working`.
    pub state: String,
    /// The task that the member is on, in words, or where to answer it.
    pub task: Option<String>,
}

impl Label {
    /// The label of a member as things stand.
    pub fn of(team: &mut Team, name: &Name) -> Result<Self> {
        let task = team.board()?.task_of(name).map(|id| team.task(id)).transpose()?;
        let task = task.map(|task| format!("#{} {}", task.id, text::headline(&task.subject, 120)));
        let asks = team.desk()?.waiting().any(|approval| {
            approval.member == *name
                && matches!(approval.kind, ApprovalKind::Spawn | ApprovalKind::Command)
        });
        let (state, task) = if asks {
            (ASKING.into(), Some("run `paneteam approvals`".into()))
        } else {
            (team.presence(name)?.state.to_string(), task)
        };
        let colour = team.roster()?.member(name)?.colour.clone();
        Ok(Self { name: name.to_string(), colour, state, task })
    }

    /// Whether the member waits for an approval that nothing but this label shows.
    pub(crate) fn is_asking(&self) -> bool {
        self.state == ASKING
    }

    /// Whether the person should look at this member.
    pub(crate) fn is_urgent(&self) -> bool {
        [ASKING, "blocked", "failed", "dead"].contains(&self.state.as_str())
    }

    /// The colour as red, green and blue. One that is not understood is grey.
    ///
    /// The named colours are entries of the 256-colour palette that read on dark and light screens.
    pub fn rgb(&self) -> [u8; 3] {
        let rgb = match self.colour.to_ascii_lowercase().as_str() {
            "red" => 0xd7_5f_5f,
            "blue" => 0x5f_87_ff,
            "green" => 0x5f_af_5f,
            "yellow" => 0xd7_af_00,
            "purple" => 0xaf_87_d7,
            "orange" => 0xff_87_00,
            "pink" => 0xff_87_af,
            "cyan" => 0x00_af_af,
            other => other
                .strip_prefix('#')
                .filter(|digits| digits.len() == 6)
                .and_then(|digits| u32::from_str_radix(digits, 16).ok())
                .unwrap_or(0x8a_8a_8a),
        };
        let [_, red, green, blue] = u32::to_be_bytes(rgb);
        [red, green, blue]
    }
}

/// `text` as one line of bounded length with no control character, which could start an escape.
pub(crate) fn one_line(text: &str) -> String {
    const LONGEST: usize = 200;
    text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rgb(colour: &str) -> [u8; 3] {
        Label { colour: colour.into(), ..Label::default() }.rgb()
    }

    #[test]
    fn colours_are_read_by_name_or_as_hex_in_any_case() {
        assert_eq!(rgb("Orange"), [0xff, 0x87, 0x00]);
        assert_eq!(rgb("#0A0b0C"), [10, 11, 12]);
    }

    #[test]
    fn a_colour_that_is_not_understood_is_grey() {
        for colour in ["", "teal", "#123", "#12345g", "red]#(id)"] {
            assert_eq!(rgb(colour), [0x8a; 3], "{colour}");
        }
    }
}
