//! What an array's values mean, whatever their layout.

use arrow_schema::{DataType as Arrow, Field, TimeUnit};
use rowloom_plan::{DataType, MAX_DIGITS, names, quoted};

use super::Decoded;
use super::calendar::{DAY, Period, SECOND};
use super::numbers::Stored;
use super::schema::{INT128, UINT128};

#[derive(Clone, PartialEq)]
pub enum Logical {
    Null,
    Boolean,
    Float,
    Text,
    /// Bytes, which some writers use for text.
    Bytes,
    /// Bytes that are never text.
    Opaque,
    Uuid,
    /// A whole number of some unit.
    Count(Unit, Stored),
    /// A map is a list of structs.
    List(Box<Logical>),
    Struct(Members),
    /// By their type ids.
    Union(Vec<(i8, Logical)>),
    /// The members of the struct that holds it.
    Variant(Members),
}

pub type Members = Vec<(String, Logical)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    One,
    /// Anything but zero is true.
    Truth,
    Decimal {
        precision: u8,
        scale: i8,
    },
    /// So many nanoseconds, counted from midnight or from 1970.
    Tick {
        dtype: DataType,
        nanos: i64,
    },
    Duration {
        places: u8,
    },
    Period(Period),
}

/// Extension types whose stored values say all that there is to say.
const SELF_EVIDENT: [&str; 6] = [
    "arrow.json",
    "arrow.fixed_shape_tensor",
    "arrow.variable_shape_tensor",
    "arrow.timestamp_with_offset",
    "pandas.interval",
    "geoarrow.wkt",
];

/// A column at the top of a file's schema.
pub struct Root {
    pub name: String,
    pub logical: Logical,
    /// An extension type in it that is read as it is stored, for want of knowing better.
    pub unknown_extension: Option<String>,
}

impl Root {
    pub fn of(field: &Field) -> Decoded<Self> {
        let mut unknown_extension = None;
        let logical = Logical::of(field, &mut unknown_extension)?;
        Ok(Self { name: field.name().clone(), logical, unknown_extension })
    }
}

impl Logical {
    fn of(field: &Field, unknown: &mut Option<String>) -> Decoded<Self> {
        Self::stored_as(field.data_type(), unknown)?.extended(field, unknown)
    }

    pub fn stored_as(dtype: &Arrow, unknown: &mut Option<String>) -> Decoded<Self> {
        let count = |unit| Self::Count(unit, Stored::Natively);
        let ticks = |dtype, nanos| count(Unit::Tick { dtype, nanos });
        let nanos = |unit| SECOND / 10_i64.pow(places(unit).into());
        Ok(match dtype {
            Arrow::Null => Self::Null,
            Arrow::Boolean => Self::Boolean,
            Arrow::Int8 | Arrow::Int16 | Arrow::Int32 | Arrow::Int64 => count(Unit::One),
            Arrow::UInt8 | Arrow::UInt16 | Arrow::UInt32 | Arrow::UInt64 => count(Unit::One),
            Arrow::Float16 | Arrow::Float32 | Arrow::Float64 => Self::Float,
            &(Arrow::Decimal32(precision, scale)
            | Arrow::Decimal64(precision, scale)
            | Arrow::Decimal128(precision, scale)
            | Arrow::Decimal256(precision, scale)) => count(Unit::Decimal { precision, scale }),
            Arrow::Date32 => ticks(DataType::Date, DAY),
            Arrow::Date64 => ticks(DataType::Date, nanos(&TimeUnit::Millisecond)),
            Arrow::Time32(unit) | Arrow::Time64(unit) => ticks(DataType::Time, nanos(unit)),
            Arrow::Timestamp(unit, Some(zone)) if !zone.is_empty() => ticks(DataType::Timestamp, nanos(unit)),
            Arrow::Timestamp(unit, _) => ticks(DataType::Datetime, nanos(unit)),
            Arrow::Duration(unit) => count(Unit::Duration { places: places(unit) }),
            Arrow::Interval(_) => Self::interval(true),
            Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => Self::Text,
            Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView => Self::Bytes,
            Arrow::FixedSizeBinary(_) => Self::Opaque,
            Arrow::List(item)
            | Arrow::LargeList(item)
            | Arrow::ListView(item)
            | Arrow::LargeListView(item)
            | Arrow::FixedSizeList(item, _)
            | Arrow::Map(item, _) => Self::List(Box::new(Self::of(item, unknown)?)),
            Arrow::Struct(fields) => {
                let members = fields.iter().map(|field| Ok((field.name().clone(), Self::of(field, unknown)?)));
                Self::structure(members.collect::<Decoded<_>>()?)
            }
            Arrow::Union(fields, _) => {
                let choices = fields.iter().map(|(id, field)| Ok((id, Self::of(field, unknown)?)));
                Self::Union(choices.collect::<Decoded<_>>()?)
            }
            Arrow::Dictionary(_, values) => Self::stored_as(values, unknown)?,
            Arrow::RunEndEncoded(_, values) => Self::of(values, unknown)?,
        })
    }

    /// Names that repeat are made distinct, or one member would hide another.
    pub fn structure(members: Members) -> Self {
        let (names, logicals): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        Self::Struct(names::make_distinct(names, "").into_iter().zip(logicals).collect())
    }

    /// Its parts stay apart, as months and days have no fixed length.
    pub fn interval(signed: bool) -> Self {
        Self::Struct(vec![
            ("months".into(), Self::Count(Unit::One, Stored::Months)),
            ("days".into(), Self::Count(Unit::One, Stored::Days)),
            ("seconds".into(), Self::Count(Unit::Duration { places: 9 }, Stored::Nanos { signed })),
        ])
    }

    /// What the stored values mean under the field's extension type, if it has one.
    pub fn extended(self, field: &Field, unknown: &mut Option<String>) -> Decoded<Self> {
        let Some(name) = field.extension_type_name() else { return Ok(self) };
        Ok(match (name, self) {
            ("arrow.uuid", Self::Opaque | Self::Uuid) => Self::Uuid,
            ("arrow.bool8", Self::Count(Unit::One, stored)) => Self::Count(Unit::Truth, stored),
            ("arrow.parquet.variant", Self::Struct(members) | Self::Variant(members)) => Self::Variant(members),
            ("geoarrow.wkb", Self::Bytes | Self::Opaque) => Self::Opaque,
            ("pandas.period", Self::Count(Unit::One, stored)) => Self::Count(period(field)?, stored),
            (INT128 | UINT128, Self::Opaque) => Self::Count(Unit::One, Stored::Int128 { signed: name == INT128 }),
            (_, stored) => {
                if !SELF_EVIDENT.contains(&name) {
                    unknown.get_or_insert_with(|| name.to_owned());
                }
                stored
            }
        })
    }

    /// Whether it is one of Rowloom's own types, but for its width.
    pub fn is_ordinary(&self) -> bool {
        match self {
            Self::Null | Self::Boolean | Self::Float | Self::Text | Self::Bytes => true,
            Self::Count(Unit::One | Unit::Tick { .. }, Stored::Natively | Stored::Int96) => true,
            Self::Count(Unit::Decimal { precision, .. }, _) => *precision <= MAX_DIGITS,
            _ => false,
        }
    }
}

fn places(unit: &TimeUnit) -> u8 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

/// pandas counts a period from 1970, in the unit of a frequency such as `M`, `15min` or `W-SUN`.
fn period(field: &Field) -> Decoded<Unit> {
    let about: serde_json::Value = serde_json::from_str(field.extension_type_metadata().unwrap_or_default())?;
    let frequency = about["freq"].as_str().unwrap_or_default();
    let unit = frequency.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (unit, anchor) = unit.split_once('-').unwrap_or((unit, "SUN"));
    let weekday = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"].iter().position(|day| *day == anchor);
    let clock = |nanos| Unit::Tick { dtype: DataType::Datetime, nanos };
    Ok(match (unit, weekday) {
        ("Y" | "A", _) => Unit::Period(Period::Year),
        ("Q", _) => Unit::Period(Period::Quarter),
        ("M", _) => Unit::Period(Period::Month),
        ("W", Some(last_day)) => Unit::Period(Period::Week { last_day: last_day as u8 }),
        ("B", _) => Unit::Period(Period::WorkingDay),
        ("D", _) => Unit::Tick { dtype: DataType::Date, nanos: DAY },
        ("h" | "H", _) => clock(3600 * SECOND),
        ("min" | "T", _) => clock(60 * SECOND),
        ("s" | "S", _) => clock(SECOND),
        ("ms" | "L", _) => clock(1_000_000),
        ("us" | "U", _) => clock(1000),
        ("ns" | "N", _) => clock(1),
        _ => Err(format!("{} holds periods of the unknown frequency {}", quoted(field.name()), quoted(frequency)))?,
    })
}
