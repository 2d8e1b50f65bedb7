//! Cutting a delimited file into pieces, and each piece into rows, on all cores.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rowloom_plan::cell::{Evidence, Reading};
use rowloom_plan::{Notice, ReadOptions, Result, counted};

use super::column::ColumnCells;
use super::header::Header;
use super::quotes::Quoting;
use super::split::{OpenQuote, Span, last_row_end, split};
use super::text::{Fault, FaultKind, Text};
use crate::layout;
use crate::table::{Blocks, Chunk};
use crate::totals::{Rows, label_hints};

/// Small enough that a piece and its cells stay in a core's own cache.
const PIECE_BYTES: usize = 512 << 10;
const PIECE_BYTES_PER_COLUMN: usize = 4 << 10;

/// How many rows are of some kind, and the line of the first, counted from its piece's start.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub first_line: u64,
}

impl Tally {
    pub fn add(&mut self, count: u64, line: u64) {
        self.first_line = if self.count == 0 { line } else { self.first_line };
        self.count += count;
    }
}

#[derive(Clone, Default)]
pub struct Piece {
    lines: u64,
    blank: Tally,
    short: Tally,
    pub quoting: Quoting,
    pub has_total_label: bool,
    pub may_end_in_a_total: bool,
    /// The lines of its totals and footers, in order.
    pub skipped: Vec<u64>,
    pub chunk: Chunk,
    pub evidence: Vec<Evidence>,
    pub readings: Vec<Reading>,
}

/// Buffers that a thread reuses from piece to piece.
#[derive(Default)]
pub struct Scratch {
    /// Row by row.
    pub cells: Vec<Span>,
    pub column: Vec<Span>,
    pub blocks: Blocks,
}

#[derive(Clone, Copy)]
pub struct Splitter<'a> {
    pub header: &'a Header,
    pub options: &'a ReadOptions,
}

impl Splitter<'_> {
    fn piece_bytes(&self) -> usize {
        PIECE_BYTES.max(self.header.names.len() * PIECE_BYTES_PER_COLUMN)
    }

    /// A file is cut at the same places every time.
    pub fn next_piece(&self, text: &mut Text) -> std::result::Result<Option<Vec<u8>>, Fault> {
        text.take_piece(self.piece_bytes(), |text| last_row_end(text, self.header.syntax))
    }

    /// Gives the pieces in order, or the fault that comes first in the file.
    pub fn each_piece(
        &self,
        text: Text,
        work: impl Fn(usize, Vec<u8>, &mut Scratch) -> std::result::Result<Piece, Fault> + Sync,
    ) -> Result<Vec<Piece>> {
        Ok(self.each_piece_with(text, |index, text, scratch| Ok((work(index, text, scratch)?, ())))?.0)
    }

    /// The same, with something more from each.
    pub fn each_piece_with<T: Send>(
        &self,
        mut text: Text,
        work: impl Fn(usize, Vec<u8>, &mut Scratch) -> std::result::Result<(Piece, T), Fault> + Sync,
    ) -> Result<(Vec<Piece>, Vec<T>)> {
        let is_whole = text.peek(self.piece_bytes()).map_err(|fault| fault.after(self.header.lines))?.1;
        let is_small = is_whole || self.options.only_start;
        let failed = AtomicBool::new(false);
        let note_failure = |_: &Fault| failed.store(true, Ordering::Relaxed);
        let next = || {
            if failed.load(Ordering::Relaxed) {
                None
            } else {
                self.next_piece(&mut text).inspect_err(note_failure).transpose()
            }
        };
        let texts = std::iter::from_fn(next).take(if self.options.only_start { 1 } else { usize::MAX }).enumerate();
        let work = |scratch: &mut Scratch, (index, text): (usize, std::result::Result<_, _>)| {
            (index, text.and_then(|text| work(index, text, scratch)).inspect_err(note_failure))
        };
        // A small file does not queue for the thread pool behind a large one.
        let done: BTreeMap<_, _> = if is_small {
            texts.map(|text| work(&mut Scratch::default(), text)).collect()
        } else {
            texts.par_bridge().map_init(Scratch::default, work).collect()
        };
        let mut lines = self.header.lines;
        done.into_values()
            .map(|piece| piece.map_err(|fault| fault.after(lines)).inspect(|(piece, _)| lines += piece.lines))
            .collect()
    }

    /// Leaves exactly one cell for each column of each row in `cells`, and tells `on_line` where each starts.
    /// The rows on the `skipped` lines are left out.
    pub fn split_rows(
        &self,
        text: &mut Vec<u8>,
        cells: &mut Vec<Span>,
        skipped: &[u64],
        mut on_line: impl FnMut(u64),
    ) -> std::result::Result<Piece, Fault> {
        let Header { syntax, trailing_separator, .. } = *self.header;
        let width = self.header.names.len();
        let (mut piece, mut too_wide) = (Piece { skipped: skipped.to_vec(), ..Piece::default() }, None);
        cells.clear();
        let lines = split(text, syntax, cells, |row, cells, text| {
            let count = cells.len() - row.first_cell;
            let is_blank = row.is_blank(cells, text);
            if is_blank || (!skipped.is_empty() && skipped.binary_search(&row.line).is_ok()) {
                piece.blank.add(is_blank.into(), row.line);
                cells.truncate(row.first_cell);
                return ControlFlow::Continue(());
            }
            if row.has_quotes && (row.next_line > row.line + 1 || count < width) {
                piece.quoting.observe(&cells[row.first_cell..], text, row.line, (syntax.delimiter, width));
            } else {
                piece.quoting.may_be_real |= row.has_quotes;
            }
            on_line(row.line);
            if count < width {
                piece.short.add(1, row.line);
                cells.resize(row.first_cell + width, Span::default());
            } else if count == width + 1 && trailing_separator && cells[cells.len() - 1].text(text).trim().is_empty() {
                cells.pop();
            } else if count > width {
                let cells = Vec::from_iter(cells[row.first_cell..].iter().map(|cell| cell.text(text)));
                too_wide = Some(Fault {
                    line: row.line,
                    kind: FaultKind::TooWide {
                        cells: count,
                        width,
                        row: cells.join(&char::from(syntax.delimiter).to_string()),
                    },
                });
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
        piece.lines = lines.map_err(|OpenQuote(line)| Fault { line, kind: FaultKind::OpenQuote })?;
        piece.chunk.rows = cells.len() / width;
        too_wide.map_or(Ok(piece), Err)
    }

    pub fn rows<'a>(&self, text: &'a [u8], cells: &'a [Span]) -> SplitRows<'a> {
        SplitRows { text, cells, width: self.header.names.len() }
    }

    pub fn column<'a>(
        &self,
        index: usize,
        text: &'a [u8],
        cells: &[Span],
        spans: &'a mut Vec<Span>,
    ) -> ColumnCells<'a> {
        spans.clear();
        spans.extend(cells.chunks_exact(self.header.names.len()).map(|row| row[index]));
        if !self.options.null_values.is_empty() {
            let is_null = |span: &&mut Span| self.options.is_null(span.text(text));
            spans.iter_mut().filter(is_null).for_each(|span| *span = Span::default());
        }
        ColumnCells { text, spans }
    }
}

/// The rows of a piece that has been split.
pub struct SplitRows<'a> {
    pub text: &'a [u8],
    pub cells: &'a [Span],
    pub width: usize,
}

impl Rows for SplitRows<'_> {
    fn count(&self) -> usize {
        self.cells.len() / self.width
    }

    fn width(&self) -> usize {
        self.width
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        self.cells[row * self.width + column].text(self.text)
    }

    fn hinted(&self) -> impl Iterator<Item = usize> {
        let (mut next, start) = (0, |row: usize| self.cells[row * self.width].start as usize);
        label_hints(self.text).filter_map(move |at| {
            let passed = (next..self.count()).take_while(|row| start(*row) <= at).count();
            next += passed;
            (passed > 0).then(|| next - 1)
        })
    }
}

/// The line, from 1, on which each piece starts.
pub fn first_lines(pieces: &[Piece], header: &Header) -> impl Iterator<Item = u64> {
    pieces.iter().scan(header.lines + 1, |next, piece| Some(std::mem::replace(next, *next + piece.lines)))
}

/// One kind of row over the whole file.
pub fn tally(pieces: &[Piece], header: &Header, kind: impl Fn(&Piece) -> Tally) -> Tally {
    let mut whole = Tally::default();
    for (start, piece) in first_lines(pieces, header).zip(pieces) {
        whole.add(kind(piece).count, start + kind(piece).first_line);
    }
    whole
}

pub fn row_notices(pieces: &[Piece], header: &Header) -> Vec<Notice> {
    let (blank, short) = (tally(pieces, header, |piece| piece.blank), tally(pieces, header, |piece| piece.short));
    let blank = layout::skipped_blanks(blank.count, "line", blank.first_line);
    let short = (short.count > 0).then(|| {
        let message =
            format!("Padded {} with nulls, the first on line {}.", counted(short.count, "short row"), short.first_line);
        Notice::warning("source.short_rows", message)
            .hint("Check that no cell is missing from the middle of a row, and that the file is complete.")
    });
    blank.into_iter().chain(short.map(|notice| *notice)).collect()
}
