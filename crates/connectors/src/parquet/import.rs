//! From the many types of Parquet and Arrow to Rowloom's, losing nothing.

use polars::prelude::{self as pl, AnyValue, Column, IntoColumn, PolarsResult, TimeUnit};
use rowloom_plan::{DataType, Notice, Value, quoted};
use serde_json::Value as Json;

use crate::{Cells, held_as};

/// Each field of a struct becomes a column, named with dots.
pub fn flattened(columns: Vec<Column>) -> PolarsResult<Vec<Column>> {
    let mut flat = Vec::new();
    for column in columns {
        match column.dtype() {
            pl::DataType::Struct(_) => {
                let fields = column.struct_()?.fields_as_series().into_iter();
                flat.extend(flattened(
                    fields
                        .map(|field| {
                            field.clone().with_name(format!("{}.{}", column.name(), field.name()).into()).into()
                        })
                        .collect(),
                )?);
            }
            _ => flat.push(column),
        }
    }
    Ok(flat)
}

pub struct Import {
    pub dtype: DataType,
    way: Way,
    /// How values are held that have no type of their own here.
    stand_in: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Way {
    /// Polars' cast of the physical values is exact, or fails.
    Cast,
    /// A count of time units: multiplied by the first number, then divided exactly by the second.
    Scale(i64, i64),
    /// Through its shortest text, so that the 32-bit 0.1 stays 0.1.
    ShortFloat,
    Utf8,
    Describe,
}

impl Import {
    /// `roomy` asks for the type that holds any value, once one did not fit the usual type.
    pub fn new(from: &pl::DataType, roomy: bool) -> Self {
        use pl::DataType as From;
        let micros = |unit: &TimeUnit| match unit {
            TimeUnit::Milliseconds => Way::Scale(1000, 1),
            TimeUnit::Microseconds => Way::Cast,
            TimeUnit::Nanoseconds => Way::Scale(1, 1000),
        };
        let (dtype, way, stand_in) = match from {
            From::Null => (DataType::Empty, Way::Cast, None),
            From::Boolean => (DataType::Boolean, Way::Cast, None),
            From::String | From::Categorical(..) | From::Enum(..) => (DataType::Text, Way::Cast, None),
            From::Float64 => (DataType::Float, Way::Cast, None),
            From::Float32 | From::Float16 => (DataType::Float, Way::ShortFloat, None),
            From::Decimal(_, scale) => (DataType::Decimal { scale: *scale as u8 }, Way::Cast, None),
            From::Date => (DataType::Date, Way::Cast, None),
            From::Duration(unit) => {
                let scale = [(TimeUnit::Milliseconds, 3), (TimeUnit::Microseconds, 6)]
                    .iter()
                    .find(|known| known.0 == *unit)
                    .map_or(9, |known| known.1);
                (DataType::Decimal { scale }, Way::Cast, Some("holds durations, which are read as seconds"))
            }
            From::UInt64 if roomy => (DataType::Decimal { scale: 0 }, Way::Cast, None),
            _ if from.is_integer() && roomy => {
                (DataType::Text, Way::Cast, Some("holds very large numbers, which are read as text"))
            }
            _ if from.is_integer() => (DataType::Integer, Way::Cast, None),
            From::Time | From::Datetime(..) if roomy => {
                (DataType::Text, Way::Describe, Some("has times finer than a microsecond, so it is read as text"))
            }
            From::Time => (DataType::Time, Way::Scale(1, 1000), None),
            From::Datetime(unit, None) => (DataType::Datetime, micros(unit), None),
            From::Datetime(unit, Some(_)) => (DataType::Timestamp, micros(unit), None),
            From::Binary if roomy => {
                (DataType::Text, Way::Describe, Some("holds bytes, which are read as hexadecimal text"))
            }
            From::Binary => (DataType::Text, Way::Utf8, None),
            _ => (DataType::Text, Way::Describe, Some("holds lists, which are read as JSON text")),
        };
        Self { dtype, way, stand_in }
    }

    pub fn notice(&self, column: &str) -> Option<Notice> {
        self.stand_in
            .map(|how| *Notice::info("source.as_text", format!("Column {} {how}.", quoted(column))).column(column))
    }

    /// `None` if a value needs the roomy type.
    pub fn convert(&self, column: &Column) -> PolarsResult<Option<Column>> {
        let physical = if self.dtype == DataType::Text { column.clone() } else { column.to_physical_repr() };
        Ok(match self.way {
            Way::Cast => physical.strict_cast(&held_as(self.dtype)).ok(),
            Way::Scale(times, by) => {
                let scaled =
                    |count: i64| count.checked_mul(times).filter(|count| count % by == 0).map(|count| count / by);
                let counts =
                    physical.i64()?.iter().map(|count| count.map_or(Some(None), |count| scaled(count).map(Some)));
                counts.collect::<Option<pl::Int64Chunked>>().map(IntoColumn::into_column)
            }
            Way::ShortFloat => Some(column.strict_cast(&pl::DataType::String)?.strict_cast(&pl::DataType::Float64)?),
            Way::Utf8 => column.strict_cast(&pl::DataType::String).ok(),
            Way::Describe => {
                let series = column.as_materialized_series().rechunk();
                let text = |value| match as_json(value) {
                    Json::Null => Value::Null,
                    Json::String(text) => Value::Text(text.into()),
                    other => Value::Text(other.to_string().into()),
                };
                Some(Cells::collect(DataType::Text, series.iter().map(text)).into_column())
            }
        })
    }
}

fn as_json(value: AnyValue) -> Json {
    match value.into_static() {
        AnyValue::Null => Json::Null,
        AnyValue::Boolean(truth) => truth.into(),
        AnyValue::List(items) | AnyValue::Array(items, _) => items.rechunk().iter().map(as_json).collect(),
        AnyValue::StructOwned(parts) => {
            parts.1.iter().map(|field| field.name().to_string()).zip(parts.0.into_iter().map(as_json)).collect()
        }
        AnyValue::BinaryOwned(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
        AnyValue::Float32(float) => {
            serde_json::from_str(&float.to_string()).unwrap_or_else(|_| float.to_string().into())
        }
        AnyValue::Float64(float) => {
            serde_json::Number::from_f64(float).map_or_else(|| float.to_string().into(), Json::Number)
        }
        whole if whole.dtype().is_integer() && whole.extract::<i64>().is_some() => whole.extract::<i64>().into(),
        other => other.str_value().into(),
    }
}
