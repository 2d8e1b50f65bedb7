//! Quotes that were never meant to enclose a cell, such as inch marks and ditto marks. Two of them make one valid cell of
//! all the rows between.

use rowloom_plan::{Action, Fix, Notice, counted};

use super::dialect::is_typed;
use super::pieces::Tally;
use super::split::Span;

/// What the quoted cells of some rows are like.
#[derive(Clone, Copy, Default)]
pub struct Quoting {
    /// The rows that look like several.
    pub suspects: Tally,
    /// Whether any quotes may really enclose a cell.
    pub may_be_real: bool,
}

impl Quoting {
    /// Looks at a row that has a quoted cell, and that takes several lines or has too few cells.
    #[cold]
    pub fn observe(&mut self, row: &[Span], text: &[u8], line: u64, (delimiter, width): (u8, usize)) {
        let delimiter = char::from(delimiter);
        let is_edge = |c: char| c == delimiter || c == '\n' || c == '\r';
        let is_ditto = |cell: &str| cell.starts_with(is_edge) && cell.ends_with(is_edge);
        let is_stray = |cell: &str| {
            let is_prose = cell.contains(&format!("{delimiter} "));
            is_ditto(cell) || (cell.contains(['\n', '\r']) && cell.contains(delimiter) && !is_prose)
        };
        let strays = Vec::from_iter(row.iter().map(|span| span.text(text)).filter(|cell| is_stray(cell)));
        if strays.is_empty() {
            return self.may_be_real = true;
        }

        let mut lines = vec![Vec::new()];
        for cell in row.iter().map(|span| span.text(text)) {
            if !is_stray(cell) {
                lines.last_mut().into_iter().for_each(|line| line.push(cell));
                continue;
            }
            let mut parts = cell.split(['\n', '\r']);
            lines.last_mut().into_iter().zip(parts.next()).for_each(|(line, rest)| line.extend(rest.split(delimiter)));
            lines.extend(parts.map(|part| part.split(delimiter).collect()));
        }
        lines.retain(|line| width == 1 || line != &[""]);
        let fitting = Vec::from_iter(lines.iter().filter(|line| line.len() == width));
        let typed_columns =
            || (0..width).filter(|column| fitting.first().is_some_and(|first| is_typed(first[*column])));
        let is_alike = |column: usize| fitting.iter().all(|line| line[column].is_empty() || is_typed(line[column]));
        let are_dittos = strays.iter().all(|cell| is_ditto(cell));
        let has_like_types = typed_columns().any(is_alike);
        let is_suspect =
            fitting.len() * 2 > lines.len() && (are_dittos || has_like_types || typed_columns().next().is_none());
        let quoted_cells = row.iter().filter(|span| span.start > 0 && text[span.start as usize - 1] == b'"').count();
        let is_clear = fitting.len() == lines.len()
            && (are_dittos || has_like_types)
            && quoted_cells == strays.len()
            && !strays.iter().any(|cell| cell.contains('"'));
        self.suspects.add(is_suspect.into(), line);
        self.may_be_real |= !is_clear;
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
                .hint("Set quote to none if that is right, or to double if they do enclose a cell.")
                .fixes([set_quote("Let them enclose cells", "double")])
        } else {
            let message = format!(
                "A quote on line {line} may be a stray one: it makes one cell of text that looks like rows. That happens in {}.",
                counted(count, "place")
            );
            Notice::warning("source.stray_quote", message)
                .hint("If such quotes are inch or ditto marks, set quote to none. If they do enclose cells, set it to double.")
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
