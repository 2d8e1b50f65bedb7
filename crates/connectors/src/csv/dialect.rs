//! Finding a file's separator, and the title lines above its header, from its first rows.

use std::ops::ControlFlow;

use rowloom_plan::DataType;
use rowloom_plan::cell::{DateOrder, DecimalMark, Reading, number, temporal};

use super::split::split;

const SAMPLE_ROWS: usize = 200;
const MOST_TITLE_ROWS: usize = 30;
const MOST_DETAIL_ROWS: usize = 10;

/// A row that is not blank.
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

    /// Such as `Account,12345`, `Region: EU` or `Report, March`, which no header would be.
    fn reads_as_details(&self) -> bool {
        let is_sentence = self.cells.len() == 2 && self.cells[1].starts_with(' ');
        !self.is_all_names() || is_sentence || self.cells[0].contains(':') || (self.cells.len() == 1 && self.is_prose())
    }
}

/// The first rows of a file, split by one separator.
pub struct Sample {
    pub delimiter: u8,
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
    pub fn new(text: &[u8], delimiter: u8) -> Self {
        let (mut rows, mut follows_blank) = (Vec::new(), false);
        // The rows before a bad quote are sample enough; reading the file reports it.
        _ = split(&mut text.to_vec(), delimiter, &mut Vec::new(), |row, cells, text| {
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
        Self::measured(delimiter, rows)
    }

    /// From rows that are already split: those that are not blank, each with its number.
    pub fn of_rows(rows: impl Iterator<Item = (u64, Vec<String>)>) -> Self {
        let mut next = 0;
        let row =
            |(line, cells)| SampleRow { line, cells, follows_blank: line > std::mem::replace(&mut next, line + 1) };
        Self::measured(b'\t', rows.take(SAMPLE_ROWS).map(row).collect())
    }

    fn measured(delimiter: u8, rows: Vec<SampleRow>) -> Self {
        let mut sample = Self { delimiter, rows, width: 1 };
        let widths = sample.rows.iter().map(|row| row.cells.len()).filter(|width| *width > 1);
        sample.width = widths.max_by_key(|width| (sample.rows_of(*width), *width)).unwrap_or(1);
        sample
    }

    /// Tries the usual separators. If none makes a table, the file has one column, and `usual` stands.
    pub fn detect(text: &[u8], usual: u8, has_header: bool) -> Self {
        let present = b",|;\t".iter().filter(|delimiter| **delimiter == usual || text.contains(delimiter));
        let (tables, others): (Vec<Self>, Vec<Self>) =
            present.map(|delimiter| Self::new(text, *delimiter)).partition(|sample| sample.table_rows(has_header) > 0);
        let rank = |sample: &Self| {
            (sample.table_rows(has_header), !sample.splits_values(), sample.width, sample.delimiter == usual)
        };
        tables
            .into_iter()
            .max_by_key(rank)
            .or_else(|| others.into_iter().find(|sample| sample.delimiter == usual))
            .unwrap_or_else(|| Self::new(text, usual))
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
        self.delimiter == b',' && self.rows.iter().skip(1).all(|row| row.cells.windows(2).all(inside_value))
    }

    pub fn title(&self) -> Option<Title> {
        self.header_row().map(|(row, certain)| Title { lines: self.rows[row].line, certain })
    }

    /// The header, if rows that read as a title stand above it, and whether that is certain.
    fn header_row(&self) -> Option<(usize, bool)> {
        // A spreadsheet pads its title lines to the table's width.
        let is_title = |row: &SampleRow| {
            let padding = row.cells.iter().rev().take_while(|cell| cell.trim().is_empty()).count();
            row.cells.len() < self.width || row.is_lone() || (row.filled() == 2 && padding * 2 >= self.width)
        };
        let first_full = self.rows.iter().position(|row| !is_title(row)).unwrap_or(0);
        // Lines such as "Account,12345" can be as wide as the table, but then a blank line sets them apart.
        let after_details = (first_full + 1..self.rows.len().min(MOST_TITLE_ROWS))
            .find(|place| self.rows[*place].follows_blank)
            .filter(|place| {
                self.rows[first_full].reads_as_details()
                    && place - first_full <= MOST_DETAIL_ROWS
                    && self.heads_typed_values(*place)
            });
        let after_title = || (1..=MOST_TITLE_ROWS).contains(&first_full).then(|| self.confirm_header(first_full))?;
        after_details.map(|place| (place, false)).or_else(|| after_title().map(|certain| (first_full, certain)))
    }

    /// Whether a row holds only names, and some column below it only numbers, dates or booleans.
    fn heads_typed_values(&self, place: usize) -> bool {
        let header = &self.rows[place];
        let typed_below = |column: usize| {
            let mut values = self.rows[place + 1..]
                .iter()
                .filter_map(|row| row.cells.get(column))
                .filter(|cell| !cell.trim().is_empty())
                .peekable();
            !header.cells[column].trim().is_empty() && values.peek().is_some() && values.all(|cell| is_typed(cell))
        };
        header.is_all_names() && (0..header.cells.len()).any(typed_below)
    }

    /// Whether the row after some narrow ones is the header, and if so whether that is certain. If it is not, those
    /// rows are the header and the first rows of the table.
    fn confirm_header(&self, place: usize) -> Option<bool> {
        let (titles, header, body) = (&self.rows[..place], &self.rows[place], &self.rows[place + 1..]);
        let (all_lone, is_prose) = (titles.iter().all(SampleRow::is_lone), titles.iter().any(SampleRow::is_prose));
        let could_be_header =
            |title: &SampleRow| !title.is_lone() && !title.reads_as_details() && title.cells.len() < self.width;
        if titles.iter().any(|title| title.filled() >= header.filled())
            || (could_be_header(&titles[0]) && !header.follows_blank)
        {
            return None;
        }
        if self.heads_typed_values(place) || (header.follows_blank && header.is_all_names()) {
            return Some(true);
        }
        if header.follows_blank {
            return (all_lone && (is_prose || !is_typed(&header.cells[0]))).then_some(false);
        }
        // Years may head columns, but not the first. An address or half a sentence heads none.
        let is_odd = |cell: &String| cell.starts_with(' ') || cell.contains('@') || cell.contains("://");
        let is_plausible = !is_typed(&header.cells[0])
            && !header.cells.iter().any(is_odd)
            && body.iter().all(|row| row.cells.len() == self.width);
        (all_lone && is_plausible && !body.is_empty() && (is_prose || (self.width > 2 && header.is_all_names())))
            .then_some(false)
    }

    /// Whether every row below a header of this width ends with one separator too many.
    pub fn has_trailing_separator(&self, header_line: u64, width: usize) -> bool {
        let mut body = self.rows.iter().filter(|row| row.line > header_line).peekable();
        body.peek().is_some() && body.all(|row| row.cells.len() == width + 1 && row.cells[width].trim().is_empty())
    }
}

fn is_typed(cell: &str) -> bool {
    let cell = cell.trim();
    !matches!(Reading::of(&[cell]).dtype, DataType::Text | DataType::Empty)
        || DecimalMark::BOTH.iter().any(|mark| number::parse_forced(cell, *mark).is_some())
        || DateOrder::BOTH.iter().any(|order| temporal::parse_moment(cell, *order).is_some())
}
