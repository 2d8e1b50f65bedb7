//! Splitting text into rows and cells.
//!
//! A quote opens a quoted cell only as the cell's first byte; anywhere else it is an ordinary character.

use std::ops::ControlFlow;

use memchr::{memchr, memchr3, memrchr, memrchr2};
use wide::u8x16;

const BLOCK: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct Syntax {
    pub delimiter: u8,
    /// Otherwise every quote is an ordinary character.
    pub has_quotes: bool,
}

/// Where a cell's text lies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub fn bytes(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }

    #[inline]
    pub fn text(self, text: &[u8]) -> &str {
        str::from_utf8(self.bytes(text)).expect("decoded text is cut only at ASCII bytes")
    }
}

pub struct Row {
    /// The index of its first cell. The rest of the cells so far are its too.
    pub first_cell: usize,
    /// The line on which it starts, from 0.
    pub line: u64,
    /// The line and the byte at which the next row starts.
    pub next_line: u64,
    pub end: usize,
    pub has_quotes: bool,
}

impl Row {
    /// A row that holds nothing. `""` is how a row of nulls is written on purpose, so it is not blank.
    #[inline]
    pub fn is_blank(&self, cells: &[Span], text: &[u8]) -> bool {
        !self.has_quotes
            && cells[self.first_cell..]
                .iter()
                .all(|cell| cell.bytes(text).iter().all(|byte| matches!(byte, b' ' | b'\t')))
    }
}

/// A quote that opens on this line, from 0, is never properly closed.
pub struct OpenQuote(pub u64);

/// Adds each row's cells to `cells` and then calls `on_row`, which may remove them again. Doubled quotes are undone
/// in place, and `text` is left with padding at its end. Gives the number of lines.
#[inline]
pub fn split(
    text: &mut Vec<u8>,
    syntax @ Syntax { delimiter, .. }: Syntax,
    cells: &mut Vec<Span>,
    mut on_row: impl FnMut(&Row, &mut Vec<Span>, &[u8]) -> ControlFlow<()>,
) -> Result<u64, OpenQuote> {
    if text.last().is_some_and(|last| !is_break(*last)) {
        text.push(b'\n');
    }
    let length = text.len();
    text.extend_from_slice(&[0xff; BLOCK]);
    let text = text.as_mut_slice();
    let mut row = Row { first_cell: cells.len(), line: 0, next_line: 0, end: 0, has_quotes: false };
    let (mut start, mut next_block) = (0, 0);
    while next_block < length {
        let block = next_block;
        next_block += BLOCK;
        let [mut delimiters, mut others] = special_bytes(&text[block..block + BLOCK], syntax);
        loop {
            let before_next = others.wrapping_sub(1) & !others;
            start = add_cells(cells, start, block, delimiters & before_next);
            if others == 0 {
                break;
            }
            let mut at = block + others.trailing_zeros() as usize;
            (delimiters, others) = (delimiters & !before_next, others & (others - 1));
            let mut cell = Span::new(start, at);
            if at < start || (text[at] == b'"' && at > start) {
                continue;
            }
            if text[at] == b'"' {
                row.has_quotes = true;
                let close = others.trailing_zeros() as usize;
                if close + 1 < BLOCK && text[block + close..][..2] == [b'"', delimiter] {
                    // The usual quoted cell, with no quote or break inside, needs no search.
                    (cell, at) = (Span::new(at + 1, block + close), block + close + 1);
                    (delimiters, others) = (delimiters & (!1 << (close + 1)), others & (others - 1));
                } else {
                    let breaks;
                    (cell, at, breaks) =
                        quoted_cell(&mut text[..length], start, delimiter).ok_or(OpenQuote(row.next_line))?;
                    row.next_line += breaks;
                    (delimiters, others, next_block) = (0, 0, at + 1);
                }
            }
            cells.push(cell);
            start = at + 1;
            if text[at] != delimiter {
                start += usize::from(text[at] == b'\r' && text[start] == b'\n');
                (row.next_line, row.end) = (row.next_line + 1, start);
                if on_row(&row, cells, text).is_break() {
                    return Ok(row.next_line);
                }
                row = Row { first_cell: cells.len(), line: row.next_line, has_quotes: false, ..row };
            }
        }
    }
    Ok(row.next_line)
}

#[inline]
fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Among 64 bytes, one bit for each delimiter, and one for each quote or line break.
#[inline]
fn special_bytes(block: &[u8], Syntax { delimiter, has_quotes }: Syntax) -> [u64; 2] {
    let [a, b, c, d] = [delimiter, if has_quotes { b'"' } else { b'\n' }, b'\n', b'\r'].map(u8x16::splat);
    block.as_chunks::<16>().0.iter().enumerate().fold([0; 2], |[delimiters, others], (place, bytes)| {
        let bytes = u8x16::from_array(*bytes);
        let bits = |found: u8x16| u64::from(found.to_bitmask()) << (16 * place);
        [delimiters | bits(bytes.simd_eq(a)), others | bits(bytes.simd_eq(b) | bytes.simd_eq(c) | bytes.simd_eq(d))]
    })
}

/// Adds the cells that end at these bits of a block, and gives the next one's start. Adding a fixed number and cutting
/// back is quicker than a loop whose length the processor cannot guess.
#[inline(always)]
fn add_cells(cells: &mut Vec<Span>, mut start: usize, block: usize, mut ends: u64) -> usize {
    const AT_ONCE: usize = 8;
    while ends != 0 {
        let (length, mut next) = (cells.len() + AT_ONCE.min(ends.count_ones() as usize), start);
        cells.extend((0..AT_ONCE).map(|_| {
            let end = block + ends.trailing_zeros() as usize;
            ends &= ends.wrapping_sub(1);
            Span::new(std::mem::replace(&mut next, end + 1), end)
        }));
        cells.truncate(length);
        start = cells[length - 1].end as usize + 1;
    }
    start
}

/// The quote that closes the one at `open`, and whether doubled quotes lie between.
#[inline]
fn closing_quote(text: &[u8], open: usize) -> Option<(usize, bool)> {
    let (mut at, mut doubled) = (open + 1, false);
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some((at, doubled));
        }
        (at, doubled) = (at + 2, true);
    }
}

/// The cell that opens with the quote at `open`, the delimiter or break that ends it, and the breaks inside it.
fn quoted_cell(text: &mut [u8], open: usize, delimiter: u8) -> Option<(Span, usize, u64)> {
    let (close, doubled) = closing_quote(text, open)?;
    let breaks = count_breaks(&text[open..close]);
    let after = close + 1;
    let end = if text[after] == delimiter { after } else { after + memchr3(delimiter, b'\n', b'\r', &text[after..])? };
    if text[after..end].iter().any(|byte| *byte != b' ') {
        // Such as "Big" Joe: the quotes are part of the text. Over several lines, a stray quote has swallowed rows.
        return (breaks == 0).then_some((Span::new(open, end), end, 0));
    }
    let mut kept = close;
    if doubled {
        let mut from = open + 1;
        kept = from;
        while from < close {
            let run = memchr(b'"', &text[from..close]).map_or(close - from, |quote| quote + 1);
            text.copy_within(from..from + run, kept);
            (from, kept) = (from + run + 1, kept + run);
        }
    }
    Some((Span::new(open + 1, kept), end, breaks))
}

pub fn count_breaks(text: &[u8]) -> u64 {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|at| text[*at] == b'\n' || text.get(at + 1) != Some(&b'\n')).count()
        as u64
}

/// The end of the last whole row, in text that starts at a row's start. This is what lets one file be cut into pieces
/// for many threads, although quoted cells may hold line breaks. It usually looks at only the last few rows.
pub fn last_row_end(text: &[u8], Syntax { delimiter, has_quotes }: Syntax) -> Option<usize> {
    let opens_cell = |at: usize| at == 0 || text[at - 1] == delimiter || is_break(text[at - 1]);
    // A last \r may be half of \r\n.
    let mut limit = memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text))? + 1;
    if !has_quotes {
        return Some(limit);
    }
    loop {
        // A lone quote that cannot open a cell either closes one or is plain text. After it, no quote is open.
        let mut anchor = limit;
        let from = loop {
            let Some(quote) = memrchr(b'"', &text[..anchor]) else { break 0 };
            anchor = quote;
            if !opens_cell(quote) && text[quote - 1] != b'"' && text[quote + 1] != b'"' {
                break quote + 1;
            }
        };
        let (mut at, mut found) = (from, None);
        while at < limit {
            let quote = memchr(b'"', &text[at..limit]).map_or(limit, |offset| at + offset);
            found = memrchr2(b'\n', b'\r', &text[at..quote]).map(|offset| at + offset + 1).or(found);
            at = if quote < limit && opens_cell(quote) {
                closing_quote(&text[..limit], quote).map_or(limit, |(close, _)| close)
            } else {
                quote
            } + 1;
        }
        if found.is_some() || from == 0 {
            return found;
        }
        limit = from - 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CSV: Syntax = Syntax { delimiter: b',', has_quotes: true };

    fn row_ends(text: &[u8]) -> (Vec<usize>, bool) {
        let mut ends = Vec::new();
        let outcome = split(&mut text.to_vec(), CSV, &mut Vec::new(), |row, _, _| {
            ends.push(row.end);
            ControlFlow::Continue(())
        });
        (ends, outcome.is_ok())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn cells_come_back_as_they_were_written(rows in prop::collection::vec(prop::collection::vec(("[a,\"\r\n]{0,2}a{0,9}", any::<bool>()), 1..20), 1..6)) {
            let written = |(cell, is_quoted): &(String, bool)| match *is_quoted || cell.contains([',', '"', '\r', '\n']) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.clone(),
            };
            let line = |row: &Vec<(String, bool)>| Vec::from_iter(row.iter().map(written)).join(",") + "\r\n";
            let mut read = Vec::new();
            _ = split(&mut String::from_iter(rows.iter().map(line)).into(), CSV, &mut Vec::new(), |row, cells, text| {
                read.push(Vec::from_iter(cells[row.first_cell..].iter().map(|cell| cell.text(text).to_owned())));
                ControlFlow::Continue(())
            });
            prop_assert_eq!(read, Vec::from_iter(rows.into_iter().map(|row| Vec::from_iter(row.into_iter().map(|cell| cell.0)))));
        }

        #[test]
        fn a_cut_falls_on_the_last_row_end_before_it(text in "([a,\n\r]|\"|\"[a,\n]{0,3}\",){0,60}", cut in 0..120_usize) {
            let (text, cut) = (text.as_bytes(), cut.min(text.len()));
            let (ends, well_formed) = row_ends(text);
            let cut = if well_formed { cut } else { cut.min(ends.last().copied().unwrap_or(0)) };
            let is_certain = |end: &&usize| **end < cut || (**end == cut && text[cut - 1] != b'\r');
            prop_assert_eq!(last_row_end(&text[..cut], CSV), ends.iter().rfind(is_certain).copied());
        }
    }
}
