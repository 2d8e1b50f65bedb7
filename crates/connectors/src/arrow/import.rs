//! From Arrow's many types to Rowloom's, losing nothing.

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, BooleanArray, FixedSizeBinaryArray, FixedSizeListArray, ListArray, MapArray,
    PrimitiveArray, StructArray, Utf8Array, Utf8ViewArray,
};
use polars_arrow::compute::utils::combine_validities_and;
use polars_arrow::datatypes::{ArrowDataType as Arrow, ExtensionType, PhysicalType, PrimitiveType, TimeUnit};
use polars_arrow::types::{NativeType, i256};
use rowloom_plan::cell::number::fits_decimal;
use rowloom_plan::cell::temporal::{DAYS, MICROS_PER_DAY, MICROS_PER_SECOND};
use rowloom_plan::{DataType, MAX_DIGITS, Notice, Value, quoted};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::Cells;

/// Each field of a struct becomes a column, named with dots.
pub fn flattened(name: String, array: Box<dyn Array>) -> Vec<(String, Box<dyn Array>)> {
    let Some(parent) = array.as_any().downcast_ref::<StructArray>() else { return vec![(name, array)] };
    let child = |(field, values): (&polars_arrow::datatypes::Field, &dyn Array)| {
        let values = if *values.dtype() == Arrow::Null {
            values.to_boxed()
        } else {
            values.with_validity(combine_validities_and(parent.validity(), values.validity()))
        };
        flattened(format!("{name}.{}", field.name), values)
    };
    parent.fields().iter().zip(parent.values().iter().map(AsRef::as_ref)).flat_map(child).collect()
}

const TOO_MANY_DIGITS: &str = "holds numbers of more than 38 digits, so it is read as text";

pub struct Import {
    pub dtype: DataType,
    /// How values are held that have no type of their own here.
    stand_in: Option<&'static str>,
    described: bool,
}

impl Import {
    /// `roomy` asks for a type that holds any value, once one did not fit the usual type.
    pub fn new(from: &Arrow, roomy: bool) -> Self {
        let usual = |dtype| Self { dtype, stand_in: None, described: false };
        let text = |how| Self { dtype: DataType::Text, stand_in: Some(how), described: true };
        let is_number = matches!(from.to_physical_type(), PhysicalType::Primitive(_));
        match from {
            Arrow::Null => usual(DataType::Empty),
            Arrow::Boolean => usual(DataType::Boolean),
            Arrow::Float16 | Arrow::Float32 | Arrow::Float64 => usual(DataType::Float),
            Arrow::Utf8View | Arrow::BinaryView if !roomy => usual(DataType::Text),
            Arrow::BinaryView | Arrow::FixedSizeBinary(_) => text("holds bytes, which are read as hexadecimal text"),
            Arrow::Extension(_) => match Meaning::of(from) {
                Some(Meaning::WideDecimal { scale }) if !roomy && scale <= MAX_DIGITS.into() => {
                    usual(DataType::Decimal { scale: scale as u8 })
                }
                Some(Meaning::WideDecimal { .. }) => text(TOO_MANY_DIGITS),
                _ => Self { stand_in: None, ..text("") },
            },
            Arrow::Duration(unit) => Self {
                stand_in: Some("holds durations, which are read as seconds"),
                ..usual(DataType::Decimal { scale: places(*unit) })
            },
            Arrow::Date32 | Arrow::Time32(_) | Arrow::Time64(_) | Arrow::Timestamp(..) if roomy => {
                text("has values finer than a microsecond or beyond the calendar, so it is read as text")
            }
            Arrow::Date32 => usual(DataType::Date),
            Arrow::Time32(_) | Arrow::Time64(_) => usual(DataType::Time),
            Arrow::Timestamp(_, zone) => usual(if zone.is_some() { DataType::Timestamp } else { DataType::Datetime }),
            Arrow::UInt64 if roomy => usual(DataType::Decimal { scale: 0 }),
            Arrow::Decimal(_, scale) if !roomy && *scale <= MAX_DIGITS.into() => {
                usual(DataType::Decimal { scale: *scale as u8 })
            }
            _ if is_number && !roomy && !matches!(from, Arrow::Decimal(..)) => usual(DataType::Integer),
            _ if is_number => text(TOO_MANY_DIGITS),
            _ => text("holds lists, which are read as JSON text"),
        }
    }

    pub fn notice(&self, column: &str) -> Option<Notice> {
        self.stand_in
            .map(|how| *Notice::info("source.stand_in", format!("Column {} {how}.", quoted(column))).column(column))
    }

    /// `None` if a value needs the roomy type.
    pub fn convert(&self, array: &dyn Array) -> Option<Cells> {
        let rows = 0..array.len();
        if self.described {
            let text = |row| match described(array, row) {
                Json::Null => Value::Null,
                Json::String(text) => Value::Text(text.into()),
                other => Value::Text(other.to_string().into()),
            };
            return Some(Cells::collect(DataType::Text, rows.map(text)));
        }
        let micros = |count: i128, unit: &TimeUnit| {
            let nanos = count * 10_i128.pow(9 - u32::from(places(*unit)));
            i64::try_from(nanos / 1000).ok().filter(|_| nanos % 1000 == 0)
        };
        let fitted = |count: i128| match (array.dtype(), self.dtype) {
            (_, DataType::Decimal { .. }) => fits_decimal(count).then_some(Value::Wide(count)),
            (Arrow::Timestamp(unit, _), _) => {
                micros(count, unit).filter(|micros| DAYS.contains(&micros.div_euclid(MICROS_PER_DAY))).map(Value::Int)
            }
            (Arrow::Time32(unit) | Arrow::Time64(unit), _) => {
                micros(count, unit).filter(|micros| (0..MICROS_PER_DAY).contains(micros)).map(Value::Int)
            }
            (from, _) => {
                i64::try_from(count).ok().filter(|days| *from != Arrow::Date32 || DAYS.contains(days)).map(Value::Int)
            }
        };
        Some(match array.dtype() {
            Arrow::Null => Cells::collect(DataType::Empty, rows.map(|_| Value::Null)),
            Arrow::Boolean => Cells::Bool(concrete::<BooleanArray>(array).clone()),
            Arrow::Utf8View => Cells::Text(concrete::<Utf8ViewArray>(array).clone()),
            Arrow::BinaryView => Cells::Text(concrete::<BinaryViewArray>(array).to_utf8view().ok()?),
            Arrow::Int64 => Cells::Int(concrete::<PrimitiveArray<i64>>(array).clone()),
            Arrow::Float64 => Cells::Float(concrete::<PrimitiveArray<f64>>(array).clone()),
            Arrow::Float16 | Arrow::Float32 => Cells::collect(
                self.dtype,
                rows.map(|row| if array.is_null(row) { Value::Null } else { Value::Float(float(array, row)) }),
            ),
            _ => {
                let (count, mut fits) = (whole_numbers(array), true);
                let value = |row| if array.is_null(row) { Some(Value::Null) } else { count(row).and_then(fitted) };
                let cells = Cells::collect(
                    self.dtype,
                    rows.map(value).inspect(|value| fits &= value.is_some()).map(|value| value.unwrap_or(Value::Null)),
                );
                fits.then_some(cells)?
            }
        })
    }
}

/// What fixed-size bytes stand for, where polars-arrow has no working type for it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Meaning {
    Uuid,
    /// Up to 256 bits, the highest byte first.
    WideDecimal {
        scale: usize,
    },
}

impl Meaning {
    pub fn dtype(self, bytes: &Arrow) -> Arrow {
        Arrow::Extension(Box::new(ExtensionType {
            name: serde_json::to_string(&self).unwrap_or_default().into(),
            inner: bytes.clone(),
            metadata: None,
        }))
    }

    fn of(dtype: &Arrow) -> Option<Self> {
        if let Arrow::Extension(extension) = dtype { serde_json::from_str(&extension.name).ok() } else { None }
    }
}

fn wide_decimal(array: &dyn Array, row: usize) -> i256 {
    let bytes = concrete::<FixedSizeBinaryArray>(array).value(row);
    let mut whole = [if bytes[0] < 0x80 { 0 } else { 0xff }; 32];
    whole[32 - bytes.len()..].copy_from_slice(bytes);
    i256::from_be_bytes(whole)
}

pub fn concrete<A: Array>(array: &dyn Array) -> &A {
    array.as_any().downcast_ref().expect("an array is of the kind that its type says")
}

fn at<T: NativeType>(array: &dyn Array, row: usize) -> T {
    concrete::<PrimitiveArray<T>>(array).value(row)
}

fn places(unit: TimeUnit) -> u8 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

/// A short float goes through its shortest text, so that the 32-bit 0.1 stays 0.1.
fn float(array: &dyn Array, row: usize) -> f64 {
    let widened = |short: f32| ryu_js::Buffer::new().format(short).parse().unwrap_or(short.into());
    match array.dtype() {
        Arrow::Float16 => widened(at::<polars::prelude::pf16>(array, row).into()),
        Arrow::Float32 => widened(at(array, row)),
        _ => at(array, row),
    }
}

/// Reads any array of whole numbers. A value gives `None` if it needs more than 128 bits.
fn whole_numbers(array: &dyn Array) -> Box<dyn Fn(usize) -> Option<i128> + '_> {
    fn of<T: NativeType + TryInto<i128>>(array: &dyn Array) -> Box<dyn Fn(usize) -> Option<i128> + '_> {
        let values = concrete::<PrimitiveArray<T>>(array).values();
        Box::new(|row| values[row].try_into().ok())
    }
    match array.dtype().to_physical_type() {
        PhysicalType::Primitive(PrimitiveType::Int8) => of::<i8>(array),
        PhysicalType::Primitive(PrimitiveType::Int16) => of::<i16>(array),
        PhysicalType::Primitive(PrimitiveType::Int32) => of::<i32>(array),
        PhysicalType::Primitive(PrimitiveType::Int64) => of::<i64>(array),
        PhysicalType::Primitive(PrimitiveType::Int128) => of::<i128>(array),
        PhysicalType::Primitive(PrimitiveType::UInt8) => of::<u8>(array),
        PhysicalType::Primitive(PrimitiveType::UInt16) => of::<u16>(array),
        PhysicalType::Primitive(PrimitiveType::UInt32) => of::<u32>(array),
        PhysicalType::Primitive(PrimitiveType::UInt64) => of::<u64>(array),
        PhysicalType::Primitive(PrimitiveType::UInt128) => of::<u128>(array),
        _ => Box::new(|row| wide_decimal(array, row).0.try_into().ok()),
    }
}

/// Any value, in full.
fn described(array: &dyn Array, row: usize) -> Json {
    let all = |items: Box<dyn Array>| (0..items.len()).map(|item| described(&*items, item)).collect();
    let hex = |bytes: &[u8]| hexadecimal(bytes).into();
    let count = || whole_numbers(array)(row).unwrap_or_default();
    match array.dtype() {
        _ if array.is_null(row) => Json::Null,
        Arrow::Boolean => concrete::<BooleanArray>(array).value(row).into(),
        Arrow::Utf8View => concrete::<Utf8ViewArray>(array).value(row).into(),
        Arrow::Utf8 => concrete::<Utf8Array<i32>>(array).value(row).into(),
        Arrow::LargeUtf8 => concrete::<Utf8Array<i64>>(array).value(row).into(),
        Arrow::Binary => hex(concrete::<BinaryArray<i32>>(array).value(row)),
        Arrow::LargeBinary => hex(concrete::<BinaryArray<i64>>(array).value(row)),
        Arrow::BinaryView => hex(concrete::<BinaryViewArray>(array).value(row)),
        Arrow::FixedSizeBinary(_) => hex(concrete::<FixedSizeBinaryArray>(array).value(row)),
        Arrow::Extension(_) => match Meaning::of(array.dtype()) {
            Some(Meaning::WideDecimal { scale }) => with_point(&wide_decimal(array, row).0.to_string(), scale).into(),
            _ => uuid::Uuid::from_slice(concrete::<FixedSizeBinaryArray>(array).value(row))
                .unwrap_or_default()
                .to_string()
                .into(),
        },
        Arrow::Float16 | Arrow::Float32 | Arrow::Float64 => serde_json::Number::from_f64(float(array, row))
            .map_or_else(|| float(array, row).to_string().into(), Json::Number),
        Arrow::List(_) => all(concrete::<ListArray<i32>>(array).value(row)),
        Arrow::LargeList(_) => all(concrete::<ListArray<i64>>(array).value(row)),
        Arrow::FixedSizeList(..) => all(concrete::<FixedSizeListArray>(array).value(row)),
        Arrow::Map(..) => all(concrete::<MapArray>(array).value(row)),
        Arrow::Struct(fields) => {
            let values = concrete::<StructArray>(array).values().iter().map(|values| described(&**values, row));
            fields.iter().map(|field| field.name.to_string()).zip(values).collect()
        }
        Arrow::Decimal(_, scale) => with_point(&count().to_string(), *scale).into(),
        Arrow::Duration(unit) => with_point(&count().to_string(), places(*unit).into()).into(),
        Arrow::Date64 => moment(count(), TimeUnit::Millisecond, DataType::Date).into(),
        Arrow::Date32 => moment(count() * 86_400, TimeUnit::Second, DataType::Date).into(),
        Arrow::Time32(unit) | Arrow::Time64(unit) => moment(count(), *unit, DataType::Time).into(),
        Arrow::Timestamp(unit, zone) => {
            (moment(count(), *unit, DataType::Datetime) + if zone.is_some() { "Z" } else { "" }).into()
        }
        Arrow::UInt128 => at::<u128>(array, row).to_string().into(),
        _ => serde_json::Number::from_i128(count()).map_or_else(|| count().to_string().into(), Json::Number),
    }
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn with_point(units: &str, scale: usize) -> String {
    let (sign, digits) = units.strip_prefix('-').map_or(("", units), |digits| ("-", digits));
    let digits = format!("{digits:0>width$}", width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    format!("{sign}{whole}{}{fraction}", if scale > 0 { "." } else { "" })
}

/// A date or time to its last digit. Databases write the ends of time as the largest numbers.
fn moment(count: i128, unit: TimeUnit, dtype: DataType) -> String {
    let per_second = 10_i128.pow(places(unit).into());
    let (seconds, fraction) = (count.div_euclid(per_second), count.rem_euclid(per_second));
    let days = i64::try_from(seconds.div_euclid(86_400))
        .ok()
        .filter(|days| rowloom_plan::cell::temporal::date_of(*days).is_some());
    let Some(days) = days else { return if count < 0 { "-infinity" } else { "infinity" }.into() };
    let held = if dtype == DataType::Date { days } else { seconds as i64 * MICROS_PER_SECOND };
    let text = Value::Int(held).text(dtype).unwrap_or_default().into_owned();
    if fraction == 0 { text } else { format!("{text}.{fraction:0width$}", width = places(unit).into()) }
}
