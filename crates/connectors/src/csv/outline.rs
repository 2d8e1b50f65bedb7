//! What a delimited file is like, for an engine that will read it by itself.

use std::collections::BTreeSet;
use std::path::Path;

use rowloom_plan::cell::Evidence;
use rowloom_plan::{Format, Loaded, ReadOptions, Result, TextColumn, TextLayout};

use super::header::Header;
use super::pieces::Splitter;
use super::read::decided;
use crate::totals::Rows;

/// A column with more shapes than this is not a plain one.
const MOST_SHAPES: usize = 500;

pub struct Outline {
    header: Header,
    options: ReadOptions,
    columns: Vec<Seen>,
    has_total_label: bool,
    pub has_breaks: bool,
    pub is_utf8: bool,
    /// It has none of the oddities that CSV readers disagree on: mixed line endings, a quote after a space, a row of
    /// quoted spaces, or a separator after each row's last cell.
    pub is_regular: bool,
}

#[derive(Clone, Default)]
struct Seen {
    evidence: Evidence,
    /// It stops growing past [`MOST_SHAPES`].
    shapes: BTreeSet<String>,
    example: Option<String>,
}

impl Seen {
    fn note_shapes<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        for cell in cells.filter(|cell| !cell.is_empty()) {
            if self.shapes.len() > MOST_SHAPES || self.evidence.is_only_text() {
                return;
            }
            self.shapes.insert(cell.replace(|c: char| c.is_ascii_digit(), "1"));
            self.example.get_or_insert_with(|| cell.to_owned());
        }
    }

    fn merge(&mut self, later: Self) {
        self.evidence.merge(later.evidence);
        self.shapes.extend(later.shapes);
        self.example = self.example.take().or(later.example);
    }
}

impl Outline {
    /// Of the whole file, or under `only_start` of its first rows.
    pub fn of(path: &Path, format: Format, options: &ReadOptions) -> Result<Self> {
        let (text, header) = Header::open(path, format, options)?;
        let (splitter, width) = (Splitter { header: &header, options }, header.names.len());
        let (pieces, found) = splitter.each_piece_with(text, |_, mut text, scratch| {
            let count = |part: &[u8]| memchr::memmem::find_iter(&text, part).count();
            let returns = if header.style.crlf { count(b"\n") } else { 0 };
            let mut is_regular = count(b"\r") == returns && count(b"\r\n") == returns;
            let mut piece = splitter.split_rows(&mut text, &mut scratch.cells, &[], drop)?;
            piece.has_total_label = splitter.rows(&text, &scratch.cells).labelled().next().is_some();
            let cell = |span: &super::Span| span.text(&text);
            let is_spaces = |row: &[super::Span]| {
                row.iter().all(|span| cell(span).trim().is_empty()) && row.iter().any(|span| span.len() > 0)
            };
            is_regular &= !scratch.cells.chunks_exact(width).any(is_spaces)
                && !scratch
                    .cells
                    .iter()
                    .map(cell)
                    .any(|cell| cell.starts_with(' ') && cell.trim_start().starts_with('"'));
            let has_breaks = scratch.cells.iter().any(|span| cell(span).contains(['\n', '\r']));
            let seen = |column| {
                let cells = splitter.column(column, &text, &scratch.cells, &mut scratch.column);
                let mut seen = Seen { evidence: cells.survey(), ..Seen::default() };
                seen.note_shapes(cells.spans.iter().map(cell));
                seen
            };
            Ok((piece, (Vec::from_iter((0..width).map(seen)), has_breaks, is_regular)))
        })?;
        let (is_utf8, has_total_label) = (header.is_utf8, pieces.iter().any(|piece| piece.has_total_label));
        let (columns, is_regular) = (vec![Seen::default(); width], !header.trailing_separator);
        let mut outline =
            Self { header, options: options.clone(), columns, has_total_label, has_breaks: false, is_utf8, is_regular };
        for (columns, has_breaks, is_regular) in found {
            outline.columns.iter_mut().zip(columns).for_each(|(whole, part)| whole.merge(part));
            outline.has_breaks |= has_breaks;
            outline.is_regular &= is_regular;
        }
        Ok(outline)
    }

    /// Whether its rows can be put together from its lines by counting quotes.
    pub fn is_read_by_lines(&self) -> bool {
        !self.has_breaks || self.is_regular
    }

    /// Takes in further cells of a column.
    pub fn add(&mut self, column: usize, cells: &[String]) {
        let seen = &mut self.columns[column];
        seen.evidence.merge(Evidence::of(seen.example.iter().chain(cells).map(String::as_str)));
        seen.note_shapes(cells.iter().map(String::as_str));
    }

    /// The columns that further cells could change.
    pub fn open_columns(&self) -> Vec<usize> {
        Vec::from_iter((0..self.columns.len()).filter(|column| !self.columns[*column].evidence.is_only_text()))
    }

    pub fn conclude(&self) -> (Loaded, TextLayout) {
        let (header, evidence) = (&self.header, Vec::from_iter(self.columns.iter().map(|seen| seen.evidence.clone())));
        let (loaded, readings, kept) = decided(header, &self.options, &evidence, Vec::new());
        let column = |(place, seen): (usize, &Seen)| TextColumn {
            name: header.names[place].clone(),
            reading: readings[place],
            is_padding: !kept.contains(&place),
            is_settled: seen.evidence.is_one_way(),
            shapes: (seen.shapes.len() <= MOST_SHAPES).then(|| seen.shapes.clone()),
        };
        let layout = TextLayout {
            delimiter: header.syntax.delimiter,
            has_quotes: header.syntax.has_quotes,
            // Of a whole file, such rows have been judged already.
            refuses_stray_quotes: self.options.detects_quote() && self.options.only_start,
            refuses_totals: self.options.skips_totals() && (self.options.only_start || !self.has_total_label),
            lines: header.lines,
            header: header.written.clone().filter(|cells| !cells.iter().any(|cell| cell.contains(['\n', '\r']))),
            trailing_separator: header.trailing_separator,
            has_breaks: self.has_breaks,
            null_values: self.options.null_values.clone(),
            columns: self.columns.iter().enumerate().map(column).collect(),
        };
        (loaded, layout)
    }
}
