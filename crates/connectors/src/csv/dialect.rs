//! Finding a file's separator, and the title lines above its header, from its first rows.

use std::ops::ControlFlow;

use rowloom_plan::DataType;
use rowloom_plan::cell::{DateOrder, DecimalMark, Reading, number, temporal, total};

use super::split::{Syntax, split};

const SAMPLE_ROWS: usize = 200;
const MOST_TITLE_ROWS: usize = 30;
const MOST_DETAIL_ROWS: usize = 10;

/// A row that is not blank.
#[derive(Clone)]
struct SampleRow {
    line: u64,
    cells: Vec<String>,
    follows_blank: bool,
}

impl SampleRow {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }

    /// One filled cell. In `,value` it is a header that leaves its first column unnamed.
    fn is_lone(&self) -> bool {
        self.filled() == 1 && (!self.cells[0].trim().is_empty() || self.cells.len() > 2)
    }

    fn is_prose(&self) -> bool {
        self.cells.concat().trim().contains([' ', ':'])
    }

    fn is_all_names(&self) -> bool {
        !self.cells.iter().any(|cell| is_typed(cell))
    }

    /// Whether a cell is an address or half a sentence, which heads no column.
    fn has_odd_name(&self) -> bool {
        self.cells.iter().any(|cell| cell.starts_with(' ') || cell.contains('@') || cell.contains("://"))
    }

    /// How many blank cells it ends with. A spreadsheet pads its title lines to the table's width.
    fn padding(&self) -> usize {
        self.cells.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
    }

    /// Such as `Report,3/13/2026` or `Account,12345`. A year may head a column.
    fn is_key_and_value(&self) -> bool {
        let is_year = |cell: &str| cell.trim().parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        self.filled() == 2 && !is_typed(&self.cells[0]) && self.reads_as_details() && !is_year(&self.cells[1])
    }

    fn is_dated(&self) -> bool {
        self.is_key_and_value() && is_date(self.cells[1].trim())
    }

    /// Such as `Account,12345`, `Region: EU` or `Report, March`, which no header would be.
    fn reads_as_details(&self) -> bool {
        let is_sentence = self.cells.len() == 2 && self.cells[1].starts_with(' ');
        !self.is_all_names() || is_sentence || self.cells[0].contains(':') || (self.cells.len() == 1 && self.is_prose())
    }
}

/// The first rows of a file, split by one separator.
#[derive(Clone)]
pub struct Sample {
    pub syntax: Syntax,
    rows: Vec<SampleRow>,
    /// The commonest number of cells above 1, or 1.
    width: usize,
}

/// Where the header is.
pub struct Title {
    pub lines: u64,
    /// Whether a blank line, or typed values under the header, confirm it.
    pub certain: bool,
}

impl Sample {
    pub fn new(text: &[u8], syntax: Syntax) -> Self {
        let (mut rows, mut follows_blank) = (Vec::new(), false);
        // The rows before a bad quote are sample enough; reading the file reports it.
        _ = split(&mut text.to_vec(), syntax, &mut Vec::new(), |row, cells, text| {
            let is_blank = row.is_blank(cells, text);
            if !is_blank {
                rows.push(SampleRow {
                    line: row.line,
                    cells: cells.iter().map(|cell| cell.text(text).to_owned()).collect(),
                    follows_blank,
                });
            }
            follows_blank = is_blank;
            cells.clear();
            if rows.len() < SAMPLE_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Self::measured(syntax, rows)
    }

    /// From rows that are already split: those that are not blank, each with its number.
    pub fn of_rows(rows: impl Iterator<Item = (u64, Vec<String>)>) -> Self {
        let mut next = 0;
        let row =
            |(line, cells)| SampleRow { line, cells, follows_blank: line > std::mem::replace(&mut next, line + 1) };
        Self::measured(Syntax::default(), rows.take(SAMPLE_ROWS).map(row).collect())
    }

    fn measured(syntax: Syntax, rows: Vec<SampleRow>) -> Self {
        let mut sample = Self { syntax, rows, width: 1 };
        let widths = sample.rows.iter().map(|row| row.cells.len()).filter(|width| *width > 1);
        sample.width = widths.max_by_key(|width| (sample.rows_of(*width), *width)).unwrap_or(1);
        sample
    }

    /// Tries the usual separators. If none makes a table, the file has one column, and `usual` stands.
    pub fn detect(text: &[u8], usual: Syntax, has_header: bool) -> Self {
        let present = b",|;\t".iter().filter(|delimiter| **delimiter == usual.delimiter || text.contains(delimiter));
        let all = Vec::from_iter(present.map(|&delimiter| Self::new(text, Syntax { delimiter, ..usual })));
        let outdoes = |one: &Self, other: &Self| one.has_header_without(other) && !other.has_header_without(one);
        let rank = |sample: &&Self| {
            let is_usual = sample.syntax.delimiter == usual.delimiter;
            (sample.table_rows(has_header), !sample.splits_values(), sample.width, is_usual)
        };
        let mut best = all.iter().filter(|sample| sample.table_rows(has_header) > 0).max_by_key(rank);
        if let Some(first) = best.filter(|best| has_header && best.splits_values()) {
            best = all.iter().find(|other| outdoes(other, first)).or(best);
        }
        best.cloned().unwrap_or_else(|| Self::new(text, usual))
    }

    pub fn first_row(&self) -> &[String] {
        self.rows.first().map_or(&[], |row| &row.cells)
    }

    /// Whether names stand right above rows of their own width, in a line that the other separator does not split.
    fn has_header_without(&self, other: &Self) -> bool {
        let is_header = |pair: &[SampleRow]| {
            let is_whole = |cell: &String| !cell.as_bytes().contains(&other.syntax.delimiter);
            pair.iter().all(|row| row.cells.len() == self.width)
                && pair[0].is_all_names()
                && !pair[0].has_odd_name()
                && pair[0].cells.iter().all(is_whole)
        };
        self.width > 1 && self.rows.windows(2).take(MOST_TITLE_ROWS).any(is_header)
    }

    fn rows_of(&self, width: usize) -> usize {
        self.rows.iter().filter(|row| row.cells.len() == width).count()
    }

    /// How many rows bear this separator out. One that the header lacks separates nothing.
    fn table_rows(&self, has_header: bool) -> usize {
        let start = if has_header { self.header_row().map_or(0, |(row, _)| row) } else { 0 };
        let rows = &self.rows[start..];
        let width = rows.first().map_or(1, |header| header.cells.len());
        let fits = |row: &&SampleRow| row.cells.len() > 1 && row.cells.iter().skip(width).all(|extra| extra.is_empty());
        if width > 1 { rows.iter().filter(fits).count() } else { 0 }
    }

    /// Whether every comma looks like part of a value: `1,5` or `Smith, J`.
    fn splits_values(&self) -> bool {
        let inside_value = |pair: &[String]| {
            pair[1].starts_with(' ')
                || (pair[0].ends_with(|c: char| c.is_ascii_digit())
                    && pair[1].starts_with(|c: char| c.is_ascii_digit()))
        };
        let mut rows = self.rows.iter().skip(self.header_row().map_or(1, |(header, _)| header));
        self.syntax.delimiter == b',' && rows.all(|row| row.cells.windows(2).all(inside_value))
    }

    pub fn title(&self) -> Option<Title> {
        self.header_row().map(|(row, certain)| Title { lines: self.rows[row].line, certain })
    }

    /// The header, if rows that read as a title stand above it, and whether that is certain.
    fn header_row(&self) -> Option<(usize, bool)> {
        let first_full = self.rows.iter().position(|row| !self.is_sparse(row)).unwrap_or(0);
        // Lines such as "Account,12345" can be as wide as the table, but then a blank line sets them apart.
        let after_details = (first_full + 1..self.rows.len().min(MOST_TITLE_ROWS))
            .find(|place| self.rows[*place].follows_blank)
            .filter(|place| {
                self.rows[first_full].reads_as_details()
                    && place - first_full <= MOST_DETAIL_ROWS
                    && self.heads_typed_values(*place)
            });
        let after_title = || (1..=MOST_TITLE_ROWS).contains(&first_full).then(|| self.confirm_header(first_full))?;
        let after_details =
            after_details.or_else(|| self.after_dated_line(first_full)).or_else(|| self.after_padded_pairs(first_full));
        after_details.map(|place| (place, false)).or_else(|| after_title().map(|certain| (first_full, certain)))
    }

    /// Whether a row has too few cells for one of the table's own, as a title or a footer has.
    fn is_sparse(&self, row: &SampleRow) -> bool {
        row.cells.len() < self.width
            || row.is_lone()
            || (row.filled() == 2 && row.padding() * 2 >= self.width)
            || (row.padding() > 0 && row.is_key_and_value())
    }

    /// The rows below a header, without its totals and the sparse lines at the end.
    fn body(&self, header: usize) -> impl Iterator<Item = &SampleRow> + Clone {
        let below = &self.rows[header + 1..];
        let end = below.iter().rposition(|row| !self.is_sparse(row)).map_or(below.len(), |last| last + 1);
        let has_label = |row: &SampleRow| {
            let is_hinted = row.cells.iter().any(|cell| crate::totals::may_be_label(cell));
            is_hinted && total::label_of(row.cells.iter().map(String::as_str)).is_some()
        };
        below[..end].iter().filter(move |row| !has_label(row))
    }

    /// The row after one such as `Report,3/13/2026`, if that has a word where the table has names over typed values.
    fn after_dated_line(&self, place: usize) -> Option<usize> {
        let (line, header) = (self.rows.get(place)?, self.rows.get(place + 1)?);
        (line.is_dated() && header.is_all_names() && self.heads_typed_column(place + 1, 0)).then_some(place + 1)
    }

    /// The row after some such as `Account,12345,` and `Period,March,`, of which only the first gives itself away.
    fn after_padded_pairs(&self, first_full: usize) -> Option<usize> {
        let is_pair = |row: &SampleRow| row.filled() == 2 && row.padding() > 0;
        let last_sparse = self.rows[..first_full].last().filter(|row| is_pair(row) && row.is_key_and_value());
        let place = first_full + self.rows[first_full..].iter().take(MOST_DETAIL_ROWS).position(|row| !is_pair(row))?;
        // Above a fuller header, a title is confirmed in the usual way.
        let is_unusual = place > first_full || self.rows[place].filled() == 2;
        (last_sparse.is_some() && is_unusual && self.heads_typed_values(place)).then_some(place)
    }

    /// Whether a row holds only names, and some column below it only numbers, dates or booleans.
    fn heads_typed_values(&self, place: usize) -> bool {
        let header = &self.rows[place];
        header.is_all_names() && (0..header.cells.len()).any(|column| self.heads_typed_column(place, column))
    }

    fn heads_typed_column(&self, place: usize, column: usize) -> bool {
        let cells = self.body(place).filter_map(|row| row.cells.get(column));
        let mut values = cells.filter(|cell| !cell.trim().is_empty()).peekable();
        !self.rows[place].cells[column].trim().is_empty()
            && values.peek().is_some()
            && values.all(|cell| is_typed(cell))
    }

    /// Whether the row after some narrow ones is the header, and if so whether that is certain. If it is not, those
    /// rows are the header and the first rows of the table.
    fn confirm_header(&self, place: usize) -> Option<bool> {
        let (titles, header) = (&self.rows[..place], &self.rows[place]);
        let (all_lone, is_prose) = (titles.iter().all(SampleRow::is_lone), titles.iter().any(SampleRow::is_prose));
        if titles.iter().any(|title| title.filled() >= header.filled()) {
            return None;
        }
        // Years may head columns, but not the first.
        let is_plausible = !is_typed(&header.cells[0])
            && !header.has_odd_name()
            && self.body(place).next().is_some()
            && self.body(place).all(|row| row.cells.len() == self.width);
        let first = &titles[0];
        let could_be_header = !first.is_lone() && !first.reads_as_details() && first.cells.len() < self.width;
        if could_be_header && !header.follows_blank {
            // One cell too many is more likely a separator in a value, unless the title has a figure.
            let has_figure = first.cells.concat().contains(|c: char| c.is_ascii_digit());
            let is_far_from_header = has_figure || first.cells.len() + 1 < self.width;
            return (is_far_from_header && is_plausible && self.heads_typed_values(place)).then_some(false);
        }
        if self.heads_typed_values(place) || (header.follows_blank && header.is_all_names()) {
            return Some(true);
        }
        if header.follows_blank {
            return (all_lone && (is_prose || !is_typed(&header.cells[0]))).then_some(false);
        }
        let is_dated = |title: &SampleRow| title.is_lone() || title.is_dated();
        let has_names = self.width > 2 && header.is_all_names();
        (is_plausible && ((all_lone && is_prose) || (has_names && titles.iter().all(is_dated)))).then_some(false)
    }

    /// Whether every row below a header of this width ends with one separator too many.
    pub fn has_trailing_separator(&self, header_line: u64, width: usize) -> bool {
        let mut body = self.rows.iter().filter(|row| row.line > header_line).peekable();
        body.peek().is_some() && body.all(|row| row.cells.len() == width + 1 && row.cells[width].trim().is_empty())
    }
}

pub fn is_typed(cell: &str) -> bool {
    let cell = cell.trim();
    !matches!(Reading::of(&[cell]).dtype, DataType::Text | DataType::Empty)
        || DecimalMark::BOTH.iter().any(|mark| number::parse_forced(cell, *mark).is_some())
        || is_date(cell)
}

fn is_date(cell: &str) -> bool {
    DateOrder::BOTH.iter().any(|order| temporal::parse_moment(cell, *order).is_some())
}
