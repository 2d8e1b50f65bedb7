//! Quotes that were never meant to enclose a cell, such as inch marks and ditto marks. Two of them make one valid cell of
//! all the rows between.

use rowloom_plan::{Action, Fix, Notice, counted, phrase};

use super::dialect::is_typed;
use super::pieces::Tally;
use super::split::Span;

const BREAKS: [char; 2] = ['\n', '\r'];

/// What the quoted cells of some rows are like.
#[derive(Clone, Copy, Default)]
pub struct Quoting {
    /// The rows that look like several.
    pub suspects: Tally,
    /// Whether any quotes may really enclose a cell.
    pub may_be_real: bool,
}

/// A row as it would be read if the quotes around some of its cells were ordinary characters.
struct Unquoted<'a> {
    /// What those quotes enclose.
    cells: Vec<&'a str>,
    lines: usize,
    /// The lines that are as wide as the table.
    rows: Vec<Vec<&'a str>>,
    /// Each such quote is all that its cell holds.
    are_dittos: bool,
}

impl<'a> Unquoted<'a> {
    /// `None` if no cell could hide other cells.
    fn of(row: impl Iterator<Item = &'a str> + Clone, delimiter: char, width: usize) -> Option<Self> {
        let is_edge = |c: char| c == delimiter || BREAKS.contains(&c);
        let is_ditto = |cell: &str| cell.starts_with(is_edge) && cell.ends_with(is_edge);
        let hides_cells = |cell: &&str| match width {
            1 => is_ditto(cell),
            _ => cell.contains(delimiter) && (cell.contains(BREAKS) || is_ditto(cell)),
        };
        let cells = Some(Vec::from_iter(row.clone().filter(hides_cells))).filter(|cells| !cells.is_empty())?;
        let (mut lines, mut line) = (Vec::new(), Vec::new());
        for cell in row {
            if !hides_cells(&cell) {
                line.push(cell);
                continue;
            }
            for (place, part) in cell.split(BREAKS).enumerate() {
                lines.extend((place > 0).then(|| std::mem::take(&mut line)).filter(|line| width == 1 || line != &[""]));
                line.extend(part.split(delimiter));
            }
        }
        lines.push(line);
        let (count, are_dittos) = (lines.len(), cells.iter().all(|cell| is_ditto(cell)));
        lines.retain(|line| line.len() == width);
        Some(Self { cells, lines: count, rows: lines, are_dittos })
    }

    /// Whether the rows have numbers or dates in the same column. `None` if the first has none.
    fn have_like_types(&self) -> Option<bool> {
        let first = self.rows.first()?;
        let is_alike = |column: usize| self.rows.iter().all(|row| row[column].is_empty() || is_typed(row[column]));
        (0..first.len()).filter(|column| is_typed(first[*column])).map(is_alike).max()
    }
}

impl Quoting {
    /// Looks at a row that has a quoted cell, and that takes several lines or has too few cells.
    #[cold]
    pub fn observe(&mut self, row: &[Span], text: &[u8], line: u64, (delimiter, width): (u8, usize)) {
        let Some(unquoted) = Unquoted::of(row.iter().map(|span| span.text(text)), delimiter.into(), width) else {
            return self.may_be_real = true;
        };
        // Such as "Main Street 1" above "0150, Oslo".
        let is_address = (width, unquoted.lines) == (2, 2) && unquoted.cells[0].contains(", ");
        let evidence = if unquoted.are_dittos { Some(true) } else { unquoted.have_like_types() };
        let is_suspect = unquoted.rows.len() * 2 > unquoted.lines && evidence != Some(false) && !is_address;

        let quoted_cells = row.iter().filter(|span| span.start > 0 && text[span.start as usize - 1] == b'"').count();
        let has_real_quotes =
            quoted_cells > unquoted.cells.len() || unquoted.cells.iter().any(|cell| cell.contains('"'));
        let is_certain =
            width > 1 && unquoted.rows.len() == unquoted.lines && evidence == Some(true) && !has_real_quotes;
        self.suspects.add(is_suspect.into(), line);
        self.may_be_real |= !(is_suspect && is_certain);
    }

    /// Whether the file is better read with its quotes as ordinary characters.
    pub fn are_all_stray(&self) -> bool {
        self.suspects.count > 0 && !self.may_be_real
    }

    pub fn notice(&self) -> Option<Notice> {
        let Tally { count, first_line: line } = self.suspects;
        let notice = if self.are_all_stray() {
            let message = format!(
                "Each quote is read as an ordinary character, because the one on line {line} would join rows or cells into one."
            );
            Notice::warning("source.stray_quote", message)
                .hint(phrase!(
                    "Set [quote] to [quote=none] if that is right, or to [quote=double] if they do enclose a cell."
                ))
                .fixes([set_quote("Let them enclose cells", "double")])
        } else {
            let message = format!(
                "A quote on line {line} may be a stray one: it makes one cell of text that looks like rows. That happens in {}.",
                counted(count, "place")
            );
            Notice::warning("source.stray_quote", message)
                .hint(phrase!("If such quotes are inch or ditto marks, set [quote] to [quote=none]. If they do enclose cells, set it to [quote=double]."))
                .fixes([ordinary_quotes()])
        };
        (count > 0).then(|| *notice.setting("quote"))
    }
}

pub fn ordinary_quotes() -> Fix {
    set_quote("Read quotes as ordinary characters", "none")
}

fn set_quote(label: &str, value: &str) -> Fix {
    Fix::new(label, Action::Set { setting: "quote".into(), value: value.into() })
}
