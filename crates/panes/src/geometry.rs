//! How small a pane may be, and how to split one without going below that.

/// A size in character cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub cols: u16,
    pub rows: u16,
}

/// The smallest pane in which an agent shows its prompt and some of its answer.
pub(crate) const USABLE: Size = Size { cols: 40, rows: 10 };

/// The narrowest window that holds a teammate beside the lead. The lead pays for the border, so
/// that a standard terminal qualifies.
pub(crate) const SHARED_COLS: u16 = 2 * USABLE.cols;

/// Where a new pane goes, relative to the pane that is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Right,
    Below,
}

impl Size {
    pub fn is_usable(self) -> bool {
        self.cols >= USABLE.cols && self.rows >= USABLE.rows
    }

    /// The size of each half after a split, which spends a cell on the border.
    pub fn half(self, side: Side) -> Self {
        match side {
            Side::Right => Self { cols: self.cols.saturating_sub(1) / 2, ..self },
            Side::Below => Self { rows: self.rows.saturating_sub(1) / 2, ..self },
        }
    }

    /// Ranks sizes by their more cramped direction, taking 100x24 as an even shape.
    pub fn comfort(self) -> u32 {
        (u32::from(self.cols) * 24).min(u32::from(self.rows) * 100)
    }
}

/// The split among `panes` that leaves the most comfortable halves, if any leaves usable ones.
pub(crate) fn best_split<P: Copy>(panes: impl Iterator<Item = (P, Size)>) -> Option<(P, Side)> {
    panes
        .flat_map(|(pane, size)| {
            [Side::Right, Side::Below].map(|side| (pane, side, size.half(side)))
        })
        .filter(|(_, _, half)| half.is_usable())
        .max_by_key(|(_, _, half)| half.comfort())
        .map(|(pane, side, _)| (pane, side))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(sizes: &[(u16, u16)]) -> Option<(usize, Side)> {
        best_split(sizes.iter().map(|&(cols, rows)| Size { cols, rows }).enumerate())
    }

    #[test]
    fn the_roomiest_pane_is_split_along_its_roomier_direction() {
        assert_eq!(split(&[(99, 24), (99, 50)]), Some((1, Side::Below)));
        assert_eq!(split(&[(200, 24)]), Some((0, Side::Right)));
    }

    #[test]
    fn no_split_is_offered_that_leaves_an_unusable_pane() {
        assert_eq!(split(&[(80, 20), (0, 0), (30, 100)]), None);
    }
}
