//! From Arrow's many types to Rowloom's, losing nothing.

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType, Int64Type};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::DataType as Arrow;
use polars_arrow::array::PrimitiveArray;
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::ArrowDataType;
use polars_buffer::Buffer;
use rowloom_plan::cell::number::fits_decimal;
use rowloom_plan::cell::temporal::{DAYS, MICROS_PER_DAY};
use rowloom_plan::{DataType, MAX_DIGITS, Notice, Value, quoted};
use serde_json::Value as Json;

use super::Decoded;
use super::calendar::DAY;
use super::describe::describer;
use super::layout::bytes;
use super::logical::{Logical, Unit};
use super::numbers::{Counts, Scaling, counts, floats};
use crate::Cells;
use crate::table::{Blocks, append_word};

/// One way to read a column.
#[derive(Clone, Copy)]
pub struct Import {
    pub dtype: DataType,
    /// How values are held that have no type of their own here.
    stand_in: Option<&'static str>,
    described: bool,
}

/// Some rows of a column, with no dictionary or runs.
pub struct Leaf {
    pub array: ArrayRef,
    /// Also those of the structs that it is in.
    pub nulls: Option<NullBuffer>,
}

impl Import {
    /// The usual way first. The last holds any value.
    pub fn choices(logical: &Logical) -> Vec<Self> {
        let usual = |dtype| Self { dtype, stand_in: None, described: false };
        let text = |how| Self { dtype: DataType::Text, stand_in: Some(how), described: true };
        let plain_text = Self { stand_in: None, ..text("") };
        let hexadecimal = text("holds bytes, which are read as hexadecimal text");
        let digits = text("holds numbers of more than 38 digits, so it is read as text");
        match logical {
            Logical::Null => vec![usual(DataType::Empty)],
            Logical::Boolean | Logical::Count(Unit::Truth, _) => vec![usual(DataType::Boolean)],
            Logical::Float => vec![usual(DataType::Float)],
            Logical::Text => vec![usual(DataType::Text)],
            Logical::Bytes => vec![usual(DataType::Text), hexadecimal],
            Logical::Opaque => vec![hexadecimal],
            Logical::Uuid => vec![plain_text],
            Logical::Count(Unit::One, _) => {
                vec![usual(DataType::Integer), usual(DataType::Decimal { scale: 0 }), digits]
            }
            Logical::Count(Unit::Decimal { scale, .. }, _) => match (*scale).max(0) as u8 {
                scale @ ..=MAX_DIGITS => vec![usual(DataType::Decimal { scale }), digits],
                _ => vec![digits],
            },
            Logical::Count(Unit::Duration { places }, _) => vec![Self {
                stand_in: Some("holds durations, which are read as seconds"),
                ..usual(DataType::Decimal { scale: *places })
            }],
            Logical::Count(Unit::Tick { dtype: DataType::Date, .. }, _) => vec![
                usual(DataType::Date),
                text("has dates beyond the calendar or with a time of day, so it is read as text"),
            ],
            Logical::Count(Unit::Tick { dtype, .. }, _) => vec![
                usual(*dtype),
                text("has values finer than a microsecond or beyond the calendar, so it is read as text"),
            ],
            Logical::Count(Unit::Period(_), _) => vec![text("holds periods, which are read as text")],
            Logical::List(_) => vec![text("holds lists, which are read as JSON text")],
            Logical::Struct(_) => vec![text("holds structs with no fields, which are read as JSON text")],
            Logical::Union(_) => vec![text("holds values of several types, which are read as text")],
            Logical::Variant(_) => vec![text("holds variants, which are read as JSON text")],
        }
    }

    pub fn notice(&self, column: &str) -> Option<Notice> {
        self.stand_in
            .map(|how| *Notice::info("source.stand_in", format!("Column {} {how}.", quoted(column))).column(column))
    }

    /// Adds the leaf's block. False if a value needs a later choice.
    pub fn push(&self, logical: &Logical, leaf: &Leaf, blocks: &mut Blocks) -> Decoded<bool> {
        let Leaf { array, nulls } = leaf;
        let validity = nulls.as_ref().map(|nulls| Bitmap::from_u8_slice(nulls.inner().sliced(), nulls.len()));
        match *logical {
            _ if self.dtype == DataType::Empty || nulls.iter().any(|nulls| nulls.null_count() == nulls.len()) => {
                blocks.push_nulls()
            }
            _ if self.described => blocks.push_cells(&leaf.described(logical)?, DataType::Text),
            Logical::Boolean => blocks.push_ints(
                &Vec::from_iter(array.as_boolean().values().iter().map(i64::from)),
                0,
                validity.as_ref(),
            ),
            Logical::Float => {
                let floats = PrimitiveArray::new(ArrowDataType::Float64, Buffer::from_owner(floats(array)), validity);
                blocks.push_cells(&Cells::Float(floats), self.dtype);
            }
            Logical::Count(Unit::One, _) if *array.data_type() == Arrow::Int64 => {
                blocks.push_ints(array.as_primitive::<Int64Type>().values(), 0, validity.as_ref())
            }
            Logical::Count(unit, stored) => {
                let counts = counts(array, stored);
                let scaled = scaling(unit).and_then(|scaling| counts.scaled(array.len(), nulls.as_ref(), &scaling));
                let Some(mut scaled) = scaled else {
                    let is_decimal = matches!(self.dtype, DataType::Decimal { .. });
                    let wide = is_decimal.then(|| leaf.wide_decimals(&*counts, unit, self.dtype)).flatten();
                    return Ok(wide.map(|cells| blocks.push_cells(&cells, self.dtype)).is_some());
                };
                if unit == Unit::Truth {
                    scaled.iter_mut().for_each(|count| *count = (*count != 0).into());
                }
                blocks.push_ints(&scaled, self.dtype.scale().unwrap_or(0), validity.as_ref());
            }
            _ => return Ok(leaf.push_text(*logical == Logical::Text, validity.as_ref(), blocks)),
        }
        Ok(true)
    }
}

/// `None` if the factor itself is past 64 bits.
fn scaling(unit: Unit) -> Option<Scaling> {
    Some(match unit {
        Unit::Tick { dtype, nanos } => {
            let (own, range) = match dtype {
                DataType::Date => (DAY, DAYS),
                DataType::Time => (1000, 0..=MICROS_PER_DAY - 1),
                _ => (1000, DAYS.start() * MICROS_PER_DAY..=(DAYS.end() + 1) * MICROS_PER_DAY - 1),
            };
            Scaling { times: (nanos / own).max(1), over: (own / nanos).max(1), range }
        }
        _ => Scaling { times: 10_i64.checked_pow(zeros(unit))?, ..Scaling::NONE },
    })
}

/// A decimal with a negative scale leaves out the zeros at its end.
fn zeros(unit: Unit) -> u32 {
    if let Unit::Decimal { scale, .. } = unit { scale.min(0).unsigned_abs().into() } else { 0 }
}

impl Leaf {
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    fn described(&self, logical: &Logical) -> Decoded<Cells> {
        let value = describer(logical, &self.array)?;
        let text = |row| {
            Ok(match if self.is_null(row) { Json::Null } else { value(row)? } {
                Json::Null => Value::Null,
                Json::String(text) if !matches!(logical, Logical::Variant(_)) => Value::Text(text.into()),
                other => Value::Text(other.to_string().into()),
            })
        };
        Ok(Cells::collect(DataType::Text, (0..self.array.len()).map(text).collect::<Decoded<Vec<_>>>()?))
    }

    fn wide_decimals(&self, counts: &dyn Counts, unit: Unit, dtype: DataType) -> Option<Cells> {
        let factor = 10_i128.checked_pow(zeros(unit))?;
        let value = |row| match self.is_null(row) {
            true => Some(Value::Null),
            false => counts.get(row)?.checked_mul(factor).filter(|units| fits_decimal(*units)).map(Value::Wide),
        };
        Some(Cells::collect(dtype, (0..self.array.len()).map(value).collect::<Option<Vec<_>>>()?))
    }

    /// False if bytes are not UTF-8.
    fn push_text(&self, is_text: bool, validity: Option<&Bitmap>, blocks: &mut Blocks) -> bool {
        let array = &self.array;
        let is_utf8 = |row| self.is_null(row) || str::from_utf8(bytes(array, row)).is_ok();
        if !is_text && !(0..array.len()).all(is_utf8) {
            return false;
        }
        match array.data_type() {
            Arrow::Utf8 => self.push_joined(array.as_string::<i32>(), validity, blocks),
            Arrow::LargeUtf8 => self.push_joined(array.as_string::<i64>(), validity, blocks),
            Arrow::Binary => self.push_joined(array.as_binary::<i32>(), validity, blocks),
            Arrow::LargeBinary => self.push_joined(array.as_binary::<i64>(), validity, blocks),
            Arrow::Utf8View => self.push_views(array.as_string_view(), validity, blocks),
            _ => self.push_views(array.as_binary_view(), validity, blocks),
        }
        true
    }

    /// What lies under a null is left out, as it may be anything.
    fn lengths(&self, all: impl Iterator<Item = usize>) -> Vec<i64> {
        all.enumerate().map(|(row, length)| if self.is_null(row) { 0 } else { length as i64 }).collect()
    }

    fn push_joined<T: ByteArrayType>(
        &self,
        array: &GenericByteArray<T>,
        validity: Option<&Bitmap>,
        blocks: &mut Blocks,
    ) {
        let offsets = array.offsets();
        blocks.push_text(&self.lengths(offsets.lengths()), validity, |out| {
            let mut copy = |(first, end): (usize, usize)| {
                out.extend_from_slice(&array.value_data()[offsets[first].as_usize()..offsets[end].as_usize()])
            };
            match &self.nulls {
                Some(nulls) => nulls.valid_slices().for_each(copy),
                None => copy((0, array.len())),
            }
        });
    }

    fn push_views<T: ByteViewType>(
        &self,
        array: &GenericByteViewArray<T>,
        validity: Option<&Bitmap>,
        blocks: &mut Blocks,
    ) {
        const LONGEST_INLINE: i64 = 12;
        let lengths = self.lengths(array.views().iter().map(|view| *view as u32 as usize));
        blocks.push_text(&lengths, validity, |out| {
            for (row, (view, length)) in array.views().iter().zip(&lengths).enumerate() {
                if *length <= LONGEST_INLINE {
                    append_word(out, view >> 32, *length as usize);
                } else {
                    out.extend_from_slice(array.value(row).as_ref());
                }
            }
        });
    }
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
