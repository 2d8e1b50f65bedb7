//! Cells as they arrived, before they have a type.

use std::fmt::Write;
use std::ops::Range;

use polars_arrow::bitmap::MutableBitmap;
use rowloom_plan::cell::{Evidence, Reading};
use rowloom_plan::{DataType, ReadOptions, Value};

use crate::Cells;
use crate::csv::{ColumnCells, Span};
use crate::table::Blocks;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// Digits with a point, whatever the file's text cells use.
    Number,
    /// A boolean, date or time, in its text form.
    Other,
    /// A workbook's number that is shown with leading zeros, as it is shown.
    Padded,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub row: u32,
    pub kind: Kind,
    start: usize,
    end: usize,
}

/// The cells that are not null, in row order.
#[derive(Default)]
pub struct LooseColumn {
    text: String,
    pub cells: Vec<Cell>,
}

impl LooseColumn {
    #[inline]
    pub fn push(&mut self, row: u32, kind: Kind, text: &str) {
        self.cells.push(Cell { row, kind, start: self.text.len(), end: self.text.len() + text.len() });
        self.text.push_str(text);
    }

    /// Each part comes with the number of its first row, and is freed as soon as it is copied.
    pub fn concat(parts: Vec<(u32, Self)>) -> Self {
        let mut whole = Self {
            text: String::with_capacity(parts.iter().map(|(_, part)| part.text.len()).sum()),
            cells: Vec::with_capacity(parts.iter().map(|(_, part)| part.cells.len()).sum()),
        };
        for (first_row, part) in parts {
            let shift = whole.text.len();
            whole.text.push_str(&part.text);
            let moved = |cell: &Cell| Cell {
                row: first_row + cell.row,
                start: shift + cell.start,
                end: shift + cell.end,
                ..*cell
            };
            whole.cells.extend(part.cells.iter().map(moved));
        }
        whole
    }

    #[inline]
    pub fn text(&self, cell: &Cell) -> &str {
        &self.text[cell.start..cell.end]
    }

    pub fn at(&self, row: u32) -> &str {
        self.cells.binary_search_by_key(&row, |cell| cell.row).map_or("", |place| self.text(&self.cells[place]))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| cell.kind == Kind::Text).map(|cell| self.text(cell))
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.cells.iter().any(|cell| cell.kind == kind)
    }

    pub(super) fn respelled(&self, kind: Kind, respell: impl Fn(&str) -> String) -> Self {
        self.recast(kind, kind, respell)
    }

    pub fn recast(&self, kind: Kind, to: Kind, respell: impl Fn(&str) -> String) -> Self {
        let mut column = Self::default();
        for cell in &self.cells {
            let text = self.text(cell);
            if cell.kind == kind {
                column.push(cell.row, to, &respell(text))
            } else {
                column.push(cell.row, cell.kind, text)
            }
        }
        column
    }

    fn stored(&self, rows: Range<u32>, reading: &Reading) -> Cells {
        let mut cells = self.cells[self.cells.partition_point(|cell| cell.row < rows.start)..].iter().peekable();
        let value = |row| match cells.next_if(|cell| cell.row == row) {
            Some(cell) => reading.read(self.text(cell)),
            None => Value::Null,
        };
        Cells::collect(reading.dtype, rows.map(value))
    }

    /// Adds a cell that is written in place.
    pub fn push_shown(&mut self, row: u32, kind: Kind, cell: impl std::fmt::Display) {
        let start = self.text.len();
        _ = write!(self.text, "{cell}");
        self.cells.push(Cell { row, kind, start, end: self.text.len() });
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| self.text(cell))
    }

    pub fn retain(&mut self, is_kept: impl Fn(Kind, &str) -> bool) {
        self.cells.retain(|cell| is_kept(cell.kind, &self.text[cell.start..cell.end]));
    }

    pub(super) fn without_nulls(&mut self, options: &ReadOptions) {
        if !options.null_values.is_empty() {
            self.retain(|_, text| !options.is_null(text));
        }
    }

    /// These rows, counted from 0.
    pub(super) fn slice(&self, rows: Range<u32>) -> Self {
        let (mut part, first) = (Self::default(), self.cells.partition_point(|cell| cell.row < rows.start));
        for cell in self.cells[first..].iter().take_while(|cell| cell.row < rows.end) {
            part.push(cell.row - rows.start, cell.kind, self.text(cell));
        }
        part
    }

    /// Stores the cells by the CSV reader's quick path, if they are all plain numbers, dates or booleans.
    pub(super) fn store_if_plain(&mut self, rows: u32, blocks: &mut Blocks) -> Option<(Evidence, Reading)> {
        let mut spans = vec![Span::default(); rows as usize];
        for cell in &self.cells {
            spans[cell.row as usize] = Span { start: cell.start.try_into().ok()?, end: cell.end.try_into().ok()? };
        }
        self.text.push_str(ColumnCells::PADDING);
        ColumnCells { text: self.text.as_bytes(), spans: &spans }.store_if_plain(blocks)
    }

    pub(super) fn store(&self, rows: Range<u32>, reading: &Reading, blocks: &mut Blocks) {
        if reading.dtype != DataType::Text {
            return blocks.push_cells(&self.stored(rows, reading), reading.dtype);
        }
        let [first, end] = [rows.start, rows.end].map(|row| self.cells.partition_point(|cell| cell.row < row));
        let (mut lengths, mut validity) = (vec![0; rows.len()], MutableBitmap::from_len_zeroed(rows.len()));
        for cell in &self.cells[first..end] {
            lengths[(cell.row - rows.start) as usize] = (cell.end - cell.start) as i64;
            validity.set((cell.row - rows.start) as usize, true);
        }
        let validity = (end - first < rows.len()).then(|| validity.freeze());
        blocks.push_text(&lengths, validity.as_ref(), |out| self.copy(&self.cells[first..end], out));
    }

    fn copy(&self, cells: &[Cell], out: &mut Vec<u8>) {
        for run in cells.chunk_by(|one, next| one.end == next.start) {
            out.extend_from_slice(&self.text.as_bytes()[run[0].start..run[run.len() - 1].end]);
        }
    }

    /// Two blocks, from which [`Self::unspilled`] makes the same cells.
    pub(super) fn spill(&self, blocks: &mut Blocks) {
        let places = Vec::from_iter(self.cells.iter().map(|cell| i64::from(cell.row) << 2 | cell.kind as i64));
        blocks.push_ints(&places, 0, None);
        let lengths = Vec::from_iter(self.cells.iter().map(|cell| (cell.end - cell.start) as i64));
        blocks.push_text(&lengths, None, |out| self.copy(&self.cells, out));
    }

    pub(super) fn unspilled(places: &Cells, texts: &Cells) -> Self {
        let mut column = Self::default();
        for (place, text) in places.values().map(|place| place.units()).zip(texts.values()) {
            column.push(
                (place >> 2) as u32,
                [Kind::Text, Kind::Number, Kind::Other, Kind::Padded][place as usize & 3],
                text.as_str(),
            );
        }
        column
    }
}
