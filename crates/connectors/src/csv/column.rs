//! Typing and storing one column of one piece of a file.

use polars_arrow::bitmap::Bitmap;
use rowloom_plan::cell::number::{self, FLOAT_DIGITS, POWERS_OF_TEN};
use rowloom_plan::cell::{DecimalMark, Evidence, Reading, parse_boolean, temporal};
use rowloom_plan::{DataType, ReadOptions};

use super::split::Span;
use crate::Cells;
use crate::table::{Blocks, append_word, word_at};

/// The cells of one column. `text` is padded, so a whole word can be read at any cell.
pub struct ColumnCells<'a> {
    pub text: &'a [u8],
    pub spans: &'a [Span],
}

/// A cell in one of the few spellings that fill most files.
struct Plain {
    value: i64,
    scale: u8,
    /// Cells of one shape are the same as evidence, so only the first of each is examined in full.
    shape: usize,
}

const SHAPES: usize = 1024;
/// The shape of a number so long that its digits decide whether a float can hold it.
const LONG_NUMBER: usize = SHAPES - 1;

impl ColumnCells<'_> {
    pub const PADDING: &'static str = "                ";

    /// Stores the cells in their likeliest reading, and says what they show about the whole column.
    pub fn survey_and_store(&self, options: &ReadOptions, blocks: &mut Blocks) -> (Evidence, Reading) {
        self.store_if_plain(blocks).unwrap_or_else(|| {
            let evidence = self.survey();
            let reading = evidence.provisional(options);
            self.store(&reading, blocks);
            (evidence, reading)
        })
    }

    pub fn store_if_plain(&self, blocks: &mut Blocks) -> Option<(Evidence, Reading)> {
        let first = self.spans.iter().find(|span| span.len() > 0).map_or(&[][..], |span| span.bytes(self.text));
        match temporal::parse_plain(first).map(temporal::Moment::dtype) {
            Some(dtype) => self.store_plain(blocks, |span| {
                let moment = temporal::parse_plain(span.bytes(self.text)).filter(|moment| moment.dtype() == dtype)?;
                Some(Plain { value: moment.held_as(dtype)?, scale: 0, shape: 0 })
            }),
            None if parse_boolean(first).is_some() => self.store_plain(blocks, |span| {
                Some(Plain { value: parse_boolean(span.bytes(self.text))?.into(), scale: 0, shape: 0 })
            }),
            None => self.store_plain(blocks, |span| plain_number(self.text, span)),
        }
    }

    pub fn survey(&self) -> Evidence {
        Evidence::of(self.spans.iter().map(|span| span.text(self.text)))
    }

    pub fn store(&self, reading: &Reading, blocks: &mut Blocks) {
        if reading.dtype != DataType::Text {
            let cells = Cells::collect(reading.dtype, self.spans.iter().map(|span| reading.read(span.text(self.text))));
            return blocks.push_cells(&cells, reading.dtype);
        }
        let lengths: Vec<i64> = self.spans.iter().map(|span| span.len() as i64).collect();
        blocks.push_text(&lengths, self.validity(lengths.contains(&0)).as_ref(), |out| {
            for span in self.spans {
                if span.len() <= size_of::<u128>() {
                    append_word(out, word_at(self.text, span.start as usize), span.len());
                } else {
                    out.extend_from_slice(span.bytes(self.text));
                }
            }
        });
    }

    fn validity(&self, has_nulls: bool) -> Option<Bitmap> {
        has_nulls.then(|| Bitmap::from_trusted_len_iter(self.spans.iter().map(|span| span.len() > 0)))
    }

    /// Checks and converts in one pass. `None`, with nothing stored, as soon as a cell is not plain.
    #[inline]
    fn store_plain(&self, blocks: &mut Blocks, parse: impl Fn(Span) -> Option<Plain>) -> Option<(Evidence, Reading)> {
        let (mut evidence, mut seen) = (Evidence::default(), [false; SHAPES]);
        let (mut values, mut scales) = (vec![0; self.spans.len()], vec![0; self.spans.len()]);
        let (mut has_nulls, mut scales_seen) = (false, 0_u32);
        for ((span, value), scale) in self.spans.iter().zip(&mut values).zip(&mut scales) {
            if span.len() == 0 {
                has_nulls = true;
                continue;
            }
            let cell = parse(*span)?;
            (*value, *scale) = (cell.value, cell.scale);
            scales_seen |= 1 << cell.scale;
            if !seen[cell.shape % SHAPES] {
                evidence.observe(span.text(self.text));
                seen[cell.shape % SHAPES] = cell.shape != LONG_NUMBER;
            }
        }
        let reading = evidence.provisional(&ReadOptions::default());
        let most_places = reading.dtype.scale().unwrap_or(0);
        match reading.dtype {
            DataType::Float | DataType::Text => return None,
            DataType::Empty => blocks.push_nulls(),
            _ => {
                if scales_seen.count_ones() > 1 {
                    for (value, scale) in values.iter_mut().zip(scales) {
                        *value = value.checked_mul(POWERS_OF_TEN[usize::from(most_places - scale)] as i64)?;
                    }
                }
                blocks.push_ints(&values, most_places, self.validity(has_nulls).as_ref());
            }
        }
        Some((evidence, reading))
    }
}

/// Digits with perhaps a minus and a point, and no leading zero.
#[inline]
fn plain_number(text: &[u8], span: Span) -> Option<Plain> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let negative = text[span.start as usize] == b'-';
    let (start, length) = (span.start as usize + usize::from(negative), span.len() - usize::from(negative));
    if !(1..=8).contains(&length) {
        return long_plain_number(span.text(text), length);
    }
    // Up to eight bytes are handled at once, as one word with the last byte highest and zeros before the first.
    let word = (word_at(text, start) as u64 ^ (ONES * u64::from(b'0'))) << (8 * (8 - length));
    let not_digits = (word.wrapping_add(ONES * 0x76) | word) & (ONES * 0x80);
    let (mut digits, mut scale) = (word, 0);
    if not_digits != 0 {
        let point = not_digits.trailing_zeros() / 8;
        scale = 7 - point as usize;
        if !not_digits.is_power_of_two()
            || (word >> (8 * point)) as u8 != b'.' ^ b'0'
            || scale == 0
            || scale + 1 == length
        {
            return None;
        }
        let below = (1 << (8 * point)) - 1;
        digits = (word & (!below << 8)) | (word & below) << 8;
    }
    let leading_zero = text[start] == b'0';
    if leading_zero && length > 1 && text[start + 1] != b'.' {
        return None;
    }
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let value = ((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff) as i64;
    Some(Plain {
        value: if negative { -value } else { value },
        scale: scale as u8,
        shape: shape(length, scale, [leading_zero, text[start + length - 1] == b'0']),
    })
}

fn long_plain_number(cell: &str, length: usize) -> Option<Plain> {
    let digits =
        cell.as_bytes().get(cell.len() - length..).filter(|digits| digits.first().is_some_and(u8::is_ascii_digit))?;
    digits.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.').then_some(())?;
    let (number, _) = number::parse(cell, DecimalMark::Point)?;
    let scale = usize::try_from(number.scale).ok().filter(|scale| *scale <= 18)?;
    let shape = if length > FLOAT_DIGITS.into() {
        LONG_NUMBER
    } else {
        shape(length, scale, [digits[0] == b'0', cell.ends_with('0')])
    };
    Some(Plain { value: number.units.try_into().ok()?, scale: scale as u8, shape })
}

#[inline]
fn shape(length: usize, scale: usize, [leading_zero, trailing_zero]: [bool; 2]) -> usize {
    usize::from(trailing_zero) << 9 | length << 5 | scale << 1 | usize::from(leading_zero)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_quick_path_agrees_with_the_full_parser(cell in "-?[0-9]{1,9}(\\.[0-9]{1,9})?|[-0-9./:eé ]{1,9}") {
            let text = [cell.as_bytes(), &[b'7'; 16]].concat();
            let quick = plain_number(&text, Span { start: 0, end: cell.len() as u32 }).map(|plain| number::Number::new(plain.value, plain.scale));
            let full = number::parse(&cell, DecimalMark::Point).map(|(number, _)| number);
            let must_be_quick = cell.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) && !cell.contains(['e', ' ']);
            prop_assert_eq!(quick, full.filter(|_| quick.is_some() || must_be_quick));
        }
    }
}
