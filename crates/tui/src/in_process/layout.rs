//! How many columns and rows the grid and the panel get.

use ratatui::layout::Rect;

/// Below this many columns and rows an agent's screen says nothing, so the grid turns pages.
const SMALLEST_TILE: (u16, u16) = (26, 7);
/// The shape at which agents read best.
const GOOD_TILE: (u32, u32) = (70, 20);
/// The widths of a panel entry with a task in it, and of one with only a state.
const ROOMY_ENTRY: u16 = 48;
const BARE_ENTRY: u16 = 24;

/// The tiles of one page of the grid: `count` of them if that many fit. They fill `area`.
pub fn tiles(area: Rect, count: usize) -> Vec<Rect> {
    let most_columns = (area.width / SMALLEST_TILE.0).max(1);
    let most_rows = (area.height / SMALLEST_TILE.1).max(1);
    let count = count.clamp(1, usize::from(most_columns) * usize::from(most_rows)) as u16;
    let merit = |columns: &u16| {
        let (width, height) = (area.width / columns, area.height / count.div_ceil(*columns));
        (u32::from(width) * GOOD_TILE.1).min(u32::from(height) * GOOD_TILE.0)
    };
    let fitting = (1..=most_columns).filter(|columns| count.div_ceil(*columns) <= most_rows);
    let rows = count.div_ceil(fitting.max_by_key(merit).unwrap_or(1));
    let mut tiles = Vec::new();
    for row in 0..rows {
        let (y, height) = part(area.height, row, rows);
        let (_, columns) = part(count, row, rows);
        for (x, width) in (0..columns).map(|column| part(area.width, column, columns)) {
            tiles.push(Rect::new(area.x + x, area.y + y, width, height));
        }
    }
    tiles
}

/// The columns and rows of a panel with `count` entries in a terminal of this size.
pub fn panel(terminal: Rect, count: usize) -> (u16, u16) {
    let count = u16::try_from(count).unwrap_or(u16::MAX).max(1);
    let most_rows = (terminal.height / 6).max(1);
    let columns = (terminal.width / ROOMY_ENTRY).max(count.div_ceil(most_rows));
    let columns = columns.min(terminal.width / BARE_ENTRY).clamp(1, count);
    (columns, count.div_ceil(columns).min(most_rows))
}

/// The start and length of part `at` when `whole` is cut into `parts`.
pub fn part(whole: u16, at: u16, parts: u16) -> (u16, u16) {
    let edge = |at: u16| (u32::from(whole) * u32::from(at) / u32::from(parts)) as u16;
    (edge(at), edge(at + 1) - edge(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_fill_the_area_and_stay_readable() {
        for area in [Rect::new(0, 0, 80, 23), Rect::new(0, 0, 200, 49), Rect::new(0, 0, 30, 9)] {
            let room = usize::from((area.width / 26) * (area.height / 7));
            for count in 1..70 {
                let tiles = tiles(area, count);
                assert_eq!(tiles.len(), count.min(room));
                assert_eq!(tiles.iter().map(|tile| tile.area()).sum::<u32>(), area.area());
                assert!(tiles.iter().all(|tile| tile.width >= 26 && tile.height >= 7), "{tiles:?}");
            }
        }
    }
}
