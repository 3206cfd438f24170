//! A window's layout: the lead on the left and teammates in a grid, as `select-layout` takes it.

use crate::geometry::{SHARED_COLS, Size, USABLE};

/// Wider than this, the lead gains nothing that the teammates would not use better.
const WIDEST_LEAD: u16 = 100;

/// The layout for `teammates` panes, after the lead's if `with_lead`; `None` if they do not fit.
pub(super) fn grid(window: Size, with_lead: bool, teammates: usize) -> Option<String> {
    let columns = columns(window, with_lead, u16::try_from(teammates).ok()?)?;
    let mut left = 0;
    let mut cells = Vec::new();
    for (width, panes) in columns {
        cells.push(column(left, Size { cols: width, ..window }, panes));
        left += width + 1;
    }
    let body = match cells.as_slice() {
        [only] => only.clone(),
        _ => format!("{}x{},0,0{{{}}}", window.cols, window.rows, cells.join(",")),
    };
    Some(format!("{:04x},{body}", checksum(&body)))
}

/// The width of each column and the number of panes in it.
fn columns(window: Size, with_lead: bool, teammates: u16) -> Option<Vec<(u16, u16)>> {
    if with_lead && window.cols < SHARED_COLS {
        return None;
    }
    let lead =
        with_lead.then(|| (window.cols / 5 * 2).clamp(SHARED_COLS - USABLE.cols - 1, WIDEST_LEAD));
    // Counting a border with every pane, the area gains one column for the last pane's.
    let width = window.cols + 1 - lead.map_or(0, |lead| lead + 1);
    let smallest = |count: u16| Size {
        cols: (width / count).saturating_sub(1),
        rows: (window.rows / teammates.div_ceil(count)).saturating_sub(1),
    };
    let count = (1..=teammates)
        .filter(|&count| smallest(count).is_usable())
        .max_by_key(|&count| smallest(count).comfort())?;
    let grid = shares(width, count).map(|share| share - 1).zip(shares(teammates, count));
    Some(lead.map(|lead| (lead, 1)).into_iter().chain(grid).collect())
}

fn column(left: u16, size: Size, panes: u16) -> String {
    let whole = format!("{}x{},{left},0", size.cols, size.rows);
    if panes == 1 {
        return whole;
    }
    // Each share includes the label above the pane. The first label is inside its cell, and the
    // others are the borders between cells.
    let mut top = 0;
    let cells: Vec<String> = shares(size.rows, panes)
        .map(|share| {
            let border = u16::from(top > 0);
            let cell = format!("{}x{},{left},{}", size.cols, share - border, top + border);
            top += share;
            cell
        })
        .collect();
    format!("{whole}[{}]", cells.join(","))
}

/// `total` in `count` parts that differ by one at most.
fn shares(total: u16, count: u16) -> impl Iterator<Item = u16> {
    (0..count).map(move |part| total / count + u16::from(part < total % count))
}

/// The BSD checksum, which tmux expects before a layout.
fn checksum(layout: &str) -> u16 {
    layout.bytes().fold(0, |sum: u16, byte| sum.rotate_right(1).wrapping_add(byte.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Size = Size { cols: 80, rows: 23 };
    const LARGE: Size = Size { cols: 200, rows: 49 };

    #[test]
    fn a_standard_terminal_holds_the_lead_and_two_teammates() {
        assert_eq!(columns(SMALL, true, 2), Some(vec![(39, 1), (40, 2)]));
        assert_eq!(columns(SMALL, true, 3), None);
    }

    #[test]
    fn teammates_share_one_column_until_two_are_more_comfortable() {
        assert_eq!(columns(LARGE, true, 3), Some(vec![(80, 1), (119, 3)]));
        assert_eq!(columns(LARGE, true, 5), Some(vec![(80, 1), (59, 3), (59, 2)]));
    }

    #[test]
    fn every_grid_fills_its_window_with_usable_panes() {
        let sizes =
            (0..400).step_by(7).flat_map(|cols| (0..90).map(move |rows| Size { cols, rows }));
        for (window, lead) in sizes.flat_map(|size| [(size, true), (size, false)]) {
            for teammates in 1..12 {
                let Some(columns) = columns(window, lead, teammates) else { continue };
                let sum = |of: fn(&(u16, u16)) -> u16| columns.iter().map(of).sum::<u16>();
                assert_eq!(sum(|column| column.0 + 1), window.cols + 1);
                assert_eq!(sum(|column| column.1), teammates + u16::from(lead));
                for &(cols, panes) in &columns[usize::from(lead)..] {
                    assert!(Size { cols, rows: window.rows / panes - 1 }.is_usable());
                }
            }
        }
    }

    #[test]
    fn the_checksum_is_the_one_that_the_tmux_manual_shows() {
        assert_eq!(checksum("159x48,0,0{79x48,0,0,79x48,80,0}"), 0xbb62);
    }
}
