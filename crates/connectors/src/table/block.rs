//! One column of one chunk as bytes: a header, a null bitmap, then the values in the fewest bytes that hold their range.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use polars::prelude::{Column, PlSmallStr};
use polars_arrow::array::{BooleanArray, PrimitiveArray, Utf8ViewArray, View};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::ArrowDataType;
use polars_buffer::Buffer;
use rowloom_plan::DataType;
use rowloom_plan::cell::number::POWERS_OF_TEN;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Cells, held_as};

const NULLS: u8 = 0;
const INTS: u8 = 1;
const RAW: u8 = 2;
const TEXT: u8 = 3;

/// Text is followed by this much padding, so that a short value is always read as one whole word.
const WORD: usize = size_of::<u128>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Of everything in the block after it.
    hash: u64,
    /// What was taken off each packed number.
    base: i64,
    kind: u8,
    /// The bytes of each packed number.
    width: u8,
    scale: u8,
    has_nulls: u8,
    unused: [u8; 4],
}

/// The blocks of one chunk, being built.
#[derive(Default)]
pub struct Blocks {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Blocks {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.ends).zip(&self.ends).map(|(start, end)| *start..*end)
    }

    fn push(
        &mut self,
        kind: u8,
        scale: u8,
        validity: Option<&Bitmap>,
        packed: &[i64],
        rest: impl FnOnce(&mut Vec<u8>),
    ) {
        let (base, top) =
            packed.iter().fold((i64::MAX, i64::MIN), |(low, high), value| (low.min(*value), high.max(*value)));
        let range = top.wrapping_sub(base) as u64;
        let width = [1, 2, 4].into_iter().find(|width| range >> (8 * width) == 0).unwrap_or(8);
        let header = Header { hash: 0, base, kind, width, scale, has_nulls: validity.is_some().into(), unused: [0; 4] };
        let (start, out) = (self.bytes.len(), &mut self.bytes);
        out.extend_from_slice(bytemuck::bytes_of(&header));
        if let Some(validity) = validity {
            let mut words = validity.chunks::<u64>();
            words.by_ref().for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
            out.extend_from_slice(&words.remainder().to_le_bytes());
        }
        match width {
            1 => pack::<1>(packed, base, out),
            2 => pack::<2>(packed, base, out),
            4 => pack::<4>(packed, base, out),
            _ => pack::<8>(packed, base, out),
        }
        rest(out);
        let (hash, hashed) = out[start..].split_at_mut(size_of::<u64>());
        hash.copy_from_slice(&xxh3_64(hashed).to_ne_bytes());
        self.ends.push(out.len());
    }

    pub fn push_nulls(&mut self) {
        self.push(NULLS, 0, None, &[], |_| {});
    }

    /// Whole numbers, booleans, dates and times, or decimals in units of `10^-scale`.
    pub fn push_ints(&mut self, values: &[i64], scale: u8, validity: Option<&Bitmap>) {
        self.push(INTS, scale, validity, values, |_| {});
    }

    /// `copy` must append each value's bytes in turn, and they must be UTF-8.
    pub(crate) fn push_text(&mut self, lengths: &[i64], validity: Option<&Bitmap>, copy: impl FnOnce(&mut Vec<u8>)) {
        self.push(TEXT, 0, validity, lengths, |out| {
            copy(out);
            out.extend_from_slice(&[0; WORD]);
        });
    }

    pub fn push_cells(&mut self, cells: &Cells, dtype: DataType) {
        let (validity, scale) = (cells.validity(), dtype.scale().unwrap_or(0));
        match cells {
            _ if validity.is_some_and(|validity| validity.set_bits() == 0) => self.push_nulls(),
            Cells::Int(array) => self.push_ints(array.values(), 0, validity),
            Cells::Bool(array) => self.push_ints(&Vec::from_iter(array.values_iter().map(i64::from)), 0, validity),
            Cells::Wide(array) if array.values_iter().all(|units| i64::try_from(*units).is_ok()) => {
                self.push_ints(&Vec::from_iter(array.values_iter().map(|units| *units as i64)), scale, validity);
            }
            Cells::Wide(array) => {
                self.push(RAW, scale, validity, &[], |out| out.extend_from_slice(bytemuck::cast_slice(array.values())))
            }
            Cells::Float(array) => {
                self.push(RAW, 0, validity, &[], |out| out.extend_from_slice(bytemuck::cast_slice(array.values())))
            }
            Cells::Text(array) => {
                let lengths = Vec::from_iter(array.views().iter().map(|view| i64::from(view.length)));
                self.push_text(&lengths, validity, |out| {
                    for (row, view) in array.views().iter().enumerate() {
                        if view.is_inline() {
                            append_word(out, view.as_u128() >> 32, view.length as usize);
                        } else {
                            out.extend_from_slice(array.value(row).as_bytes());
                        }
                    }
                });
            }
        }
    }
}

/// Appends the first bytes of a word. Copying all of it and cutting back is quicker than copying a varying number.
#[inline]
pub(crate) fn append_word(out: &mut Vec<u8>, word: u128, length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(&word.to_le_bytes());
    out.truncate(end);
}

#[inline]
pub(crate) fn word_at(bytes: &[u8], start: usize) -> u128 {
    bytemuck::pod_read_unaligned(&bytes[start..start + WORD])
}

fn pack<const WIDTH: usize>(values: &[i64], base: i64, out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + values.len() * WIDTH, 0);
    for (slot, value) in out[start..].as_chunks_mut::<WIDTH>().0.iter_mut().zip(values) {
        slot.copy_from_slice(&value.wrapping_sub(base).to_le_bytes()[..WIDTH]);
    }
}

fn unpack<T>(header: &Header, bytes: &[u8], rows: usize, finish: impl FnMut(i64) -> T) -> Vec<T> {
    fn of_width<const WIDTH: usize, T>(
        base: i64,
        bytes: &[u8],
        rows: usize,
        mut finish: impl FnMut(i64) -> T,
    ) -> Vec<T> {
        let widen = |packed: &[u8; WIDTH]| {
            let mut whole = [0; 8];
            whole[..WIDTH].copy_from_slice(packed);
            finish(i64::from_le_bytes(whole).wrapping_add(base))
        };
        bytes.as_chunks().0[..rows].iter().map(widen).collect()
    }
    match header.width {
        1 => of_width::<1, T>(header.base, bytes, rows, finish),
        2 => of_width::<2, T>(header.base, bytes, rows, finish),
        4 => of_width::<4, T>(header.base, bytes, rows, finish),
        _ => of_width::<8, T>(header.base, bytes, rows, finish),
    }
}

/// `None` if the block is damaged.
pub fn decode(block: Vec<u8>, rows: usize, dtype: DataType) -> Option<Column> {
    let (header, mut body) = block.split_at_checked(size_of::<Header>())?;
    let header: Header = bytemuck::pod_read_unaligned(header);
    if xxh3_64(&block[size_of::<u64>()..]) != header.hash {
        return None;
    }
    let mut validity = None;
    if header.has_nulls != 0 {
        validity = Some(Bitmap::from_u8_slice(body.split_off(..(rows / 64 + 1) * 8)?, rows));
    }
    let cells = match (header.kind, dtype) {
        (NULLS, _) => return Some(Column::full_null(PlSmallStr::EMPTY, rows, &held_as(dtype))),
        (TEXT, _) => {
            let start = block.len() - body.len();
            Cells::Text(decode_text(&header, block, start, rows).with_validity(validity))
        }
        (_, DataType::Decimal { scale }) => {
            // A chunk is written before the most places in its column are known. What lies under a null may wrap.
            let factor = POWERS_OF_TEN[usize::from(scale.checked_sub(header.scale)?)];
            let units = match header.kind {
                RAW => {
                    body.as_chunks().0.iter().map(|bytes| i128::from_ne_bytes(*bytes).wrapping_mul(factor)).collect()
                }
                _ if factor == 1 => unpack(&header, body, rows, i128::from),
                _ => unpack(&header, body, rows, |units| i128::from(units).wrapping_mul(factor)),
            };
            Cells::Wide(PrimitiveArray::from_vec(units).with_validity(validity))
        }
        (RAW, _) => Cells::Float(
            PrimitiveArray::from_vec(body.as_chunks().0.iter().map(|bytes| f64::from_ne_bytes(*bytes)).collect())
                .with_validity(validity),
        ),
        (_, DataType::Boolean) => Cells::Bool(
            BooleanArray::from_slice(unpack(&header, body, rows, |value| value != 0)).with_validity(validity),
        ),
        _ => Cells::Int(PrimitiveArray::from_vec(unpack(&header, body, rows, |value| value)).with_validity(validity)),
    };
    Some(cells.into_column())
}

#[expect(unsafe_code, reason = "checking every value as UTF-8 a second time would double the cost of reading text")]
fn decode_text(header: &Header, block: Vec<u8>, start: usize, rows: usize) -> Utf8ViewArray {
    const MASKS: [u128; View::MAX_INLINE_SIZE as usize + 1] = {
        let mut masks = [0; View::MAX_INLINE_SIZE as usize + 1];
        let mut length = 0;
        while length < masks.len() {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    let first = start + rows * usize::from(header.width);
    let (mut offset, mut any_long) = (first, false);
    let views = unpack(header, &block[start..], rows, |length| {
        let (length, word) = (length as usize, word_at(&block, offset));
        // Arrow's layout: the length, then either the bytes or a prefix, a buffer number and an offset.
        let rest = MASKS.get(length).map_or((word & MASKS[4]) | (offset as u128) << 64, |mask| word & mask);
        any_long |= length >= MASKS.len();
        offset += length;
        View::from(rest << 32 | length as u128)
    });
    assert!(offset + WORD == block.len() && u32::try_from(offset).is_ok(), "a text block's lengths add up to its size");
    let (held, buffers) = if any_long { (block.len(), vec![Buffer::from(block)]) } else { (0, Vec::new()) };
    // SAFETY: every view lies inside the block, as just asserted. Only whole UTF-8 values are ever written to a block,
    // and its hash shows that it is as it was written.
    unsafe {
        Utf8ViewArray::new_unchecked(
            ArrowDataType::Utf8View,
            views.into(),
            buffers.into(),
            None,
            Some(offset - first),
            held,
        )
    }
}
