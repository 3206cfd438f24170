//! Draws a terminal's screen as an SVG picture.
//!
//! Fonts differ in width and leave gaps between rows, so every word is placed on its own and lines
//! and blocks are shapes.

use std::fmt::Write;

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Color;
use paneteam_panes::builtin::Emulator;
use paneteam_tests::Size;

const CELL: (usize, usize) = (8, 17);
const MARGIN: usize = 12;
const BACKGROUND: u32 = 0x16181d;
const FOREGROUND: u32 = 0xdcdfe4;
const PALETTE: [u32; 8] =
    [0x16181d, 0xe06c75, 0x98c379, 0xe5c07b, 0x61afef, 0xc678dd, 0x56b6c2, 0xdcdfe4];

/// Each line character with its arms: left, right, up and down, from the highest bit.
const LINES: [(&str, u8); 11] = [
    ("─", 0b1100),
    ("│", 0b0011),
    ("┌╭", 0b0101),
    ("┐╮", 0b1001),
    ("└╰⎿", 0b0110),
    ("┘╯", 0b1010),
    ("├", 0b0111),
    ("┤", 0b1011),
    ("┬", 0b1101),
    ("┴", 0b1110),
    ("┼", 0b1111),
];
/// Block characters, each at the number whose bits are its quarters in reading order.
const QUARTERS: &str = " ▗▖▄▝▐▞▟▘▚▌▙▀▜▛█";

/// The picture of what `tmux capture-pane -e -p` printed for a terminal of `size`.
pub fn draw(capture: &str, size: Size) -> String {
    let mut emulator = Emulator::new(size, 0);
    emulator.feed(capture.trim_end_matches('\n').replace('\n', "\r\n").as_bytes());
    let cells: Vec<&Cell> = emulator.term().grid().display_iter().map(|at| at.cell).collect();
    let (mut shapes, mut words) = (Shapes::default(), String::new());
    for (row, line) in cells.chunks(size.0.into()).enumerate() {
        let at = |column: usize| (MARGIN + column * CELL.0, MARGIN + row * CELL.1);
        for (column, cell) in line.iter().enumerate().filter(|(_, cell)| inks(cell).1 != BACKGROUND)
        {
            shapes.add(inks(cell).1, at(column), CELL);
        }
        let mut column = 0;
        let one_word = |a: &&Cell, b: &&Cell| {
            a.c.is_ascii_graphic()
                && b.c.is_ascii_graphic()
                && (inks(a), a.flags) == (inks(b), b.flags)
        };
        for run in line.chunk_by(one_word) {
            if !run[0].c.is_whitespace() && !shapes.add_character(run[0], at(column)) {
                words += &word(run, at(column));
            }
            column += run.len();
        }
    }
    let width = 2 * MARGIN + usize::from(size.0) * CELL.0;
    let height = 2 * MARGIN + usize::from(size.1) * CELL.1;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-size=\"13.3\" \
         font-family=\"Menlo, 'DejaVu Sans Mono', Consolas, monospace\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"#{BACKGROUND:06x}\"/>\n\
         {}{words}</svg>\n",
        shapes.paths()
    )
}

fn word(run: &[&Cell], (x, y): (usize, usize)) -> String {
    let text: String = run.iter().map(|cell| cell.c).collect();
    // Few fonts have the first of these arrows.
    let text = text.replace('⏵', "▸");
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut attributes = format!("fill=\"#{:06x}\"", inks(run[0]).0);
    if run.len() > 1 {
        let _ = write!(attributes, " textLength=\"{}\"", run.len() * CELL.0);
    }
    if run[0].flags.contains(Flags::BOLD) {
        attributes += " font-weight=\"bold\"";
    }
    format!("<text x=\"{x}\" y=\"{}\" {attributes}>{text}</text>\n", y + 13)
}

/// Rectangles in the order of drawing, those of one colour in a row sharing a path.
#[derive(Default)]
struct Shapes(Vec<(u32, String)>);

impl Shapes {
    fn add(&mut self, colour: u32, (x, y): (usize, usize), (width, height): (usize, usize)) {
        let outline = format!("M{x} {y}h{width}v{height}h-{width}z");
        match self.0.last_mut() {
            Some((last, path)) if *last == colour => *path += &outline,
            _ => self.0.push((colour, outline)),
        }
    }

    /// Says whether the cell holds a line or a block, which is then drawn.
    fn add_character(&mut self, cell: &Cell, (x, y): (usize, usize)) -> bool {
        let (left, top) = (CELL.0 / 2, CELL.1 / 2);
        let (right, bottom) = (CELL.0 - left, CELL.1 - top);
        let arms = [
            (0, top, left + 1, 1),
            (left, top, right, 1),
            (left, 0, 1, top),
            (left, top, 1, bottom),
        ];
        let quarters = [
            (0, 0, left, top),
            (left, 0, right, top),
            (0, top, left, bottom),
            (left, top, right, bottom),
        ];
        let line = LINES.iter().find(|(of, _)| of.contains(cell.c)).map(|(_, bits)| (arms, *bits));
        let block =
            || QUARTERS.chars().position(|c| c == cell.c).map(|bits| (quarters, bits as u8));
        let Some((parts, bits)) = line.or_else(block) else { return false };
        for (bit, (dx, dy, width, height)) in [8, 4, 2, 1].into_iter().zip(parts) {
            if bits & bit != 0 {
                self.add(inks(cell).0, (x + dx, y + dy), (width, height));
            }
        }
        true
    }

    fn paths(&self) -> String {
        self.0
            .iter()
            .map(|(colour, path)| format!("<path fill=\"#{colour:06x}\" d=\"{path}\"/>\n"))
            .collect()
    }
}

/// The colours of a cell's text and of its background.
fn inks(cell: &Cell) -> (u32, u32) {
    let (mut text, back) = (rgb(cell.fg, FOREGROUND), rgb(cell.bg, BACKGROUND));
    if cell.flags.contains(Flags::DIM) {
        text = (text >> 1 & 0x7f7f7f) + (back >> 1 & 0x7f7f7f);
    }
    if cell.flags.contains(Flags::INVERSE) { (back, text) } else { (text, back) }
}

fn rgb(colour: Color, default: u32) -> u32 {
    let index = match colour {
        Color::Spec(rgb) => return u32::from_be_bytes([0, rgb.r, rgb.g, rgb.b]),
        Color::Named(name) => name as u32,
        Color::Indexed(index) => index.into(),
    };
    let level = |step: u32| if step == 0 { 0 } else { 55 + 40 * step };
    match index {
        8 => 0x5c6370,
        ..16 => PALETTE[index as usize % 8],
        16..232 => [36, 6, 1].iter().fold(0, |rgb, unit| rgb << 8 | level((index - 16) / unit % 6)),
        232..256 => 0x010101 * (8 + 10 * (index - 232)),
        _ => default,
    }
}
