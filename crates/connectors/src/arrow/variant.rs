//! Parquet's variants: <https://parquet.apache.org/docs/file-format/types/variantshredding/>. Each value, and each part
//! of one, is either encoded in `value` or "shredded" into the ordinary column `typed_value`.

use arrow_array::{Array, ArrayRef};
use arrow_buffer::i256;
use chrono::{DateTime, NaiveTime, Utc};
use parquet_variant::{Variant, VariantMetadata};
use rowloom_plan::DataType;
use serde_json::{Map, Value as Json};

use super::Decoded;
use super::calendar::{DAY, SECOND, moment};
use super::describe::{self, Describer, float, with_point};
use super::import::hexadecimal;
use super::layout::{bytes, expanded, items, member};
use super::logical::{Logical, Members};
use super::numbers::widened;

/// Gives the value of a row, or `None` where an object lacks this field.
type Part = Box<dyn Fn(&VariantMetadata, usize) -> Decoded<Option<Json>>>;

const MALFORMED: &str = "a variant in it is malformed";

pub fn describer(members: &Members, array: &ArrayRef) -> Decoded<Describer> {
    let (_, metadata) = named("metadata", members, array)?.ok_or(MALFORMED)?;
    let whole = part(members, array)?;
    Ok(Box::new(move |row| Ok(whole(&VariantMetadata::try_new(bytes(&metadata, row))?, row)?.unwrap_or_default())))
}

fn named<'a>(name: &str, members: &'a Members, array: &ArrayRef) -> Decoded<Option<(&'a Logical, ArrayRef)>> {
    let place = members.iter().position(|(other, _)| other == name);
    place.map(|place| Ok((&members[place].1, expanded(member(array, place))?))).transpose()
}

fn part(members: &Members, array: &ArrayRef) -> Decoded<Part> {
    let encoded = named("value", members, array)?.map(|(_, array)| array);
    let shredded = match named("typed_value", members, array)? {
        Some((logical, array)) => Some((typed(logical, &array)?, array)),
        None => None,
    };
    let array = array.clone();
    Ok(Box::new(move |metadata, row| {
        if array.is_null(row) {
            return Ok(None);
        }
        let encoded = match encoded.as_ref().filter(|values| values.is_valid(row)) {
            Some(values) => Some(json(Variant::try_new_with_metadata(metadata.clone(), bytes(values, row))?)),
            None => None,
        };
        let shredded = match shredded.as_ref().filter(|(_, values)| values.is_valid(row)) {
            Some((value, _)) => value(metadata, row)?,
            None => None,
        };
        match (encoded, shredded) {
            (Some(Json::Object(mut fields)), Some(Json::Object(more))) => {
                fields.extend(more);
                fields.sort_keys();
                Ok(Some(fields.into()))
            }
            (Some(_), Some(_)) => Err(MALFORMED.into()),
            (encoded, shredded) => Ok(encoded.or(shredded)),
        }
    }))
}

fn typed(logical: &Logical, array: &ArrayRef) -> Decoded<Part> {
    let inner = |logical: &Logical, array: &ArrayRef| match logical {
        Logical::Struct(members) => part(members, &expanded(array)?),
        _ => Err(MALFORMED.into()),
    };
    Ok(match logical {
        Logical::List(item) => {
            let (items, spans) = items(array);
            let item = inner(item, &items)?;
            Box::new(move |metadata, row| {
                let items = spans[row].clone().map(|place| Ok(item(metadata, place)?.unwrap_or_default()));
                items.collect::<Decoded<Json>>().map(Some)
            })
        }
        Logical::Struct(fields) => {
            let fields = fields.iter().enumerate();
            let fields = fields
                .map(|(place, (name, logical))| Ok((name.clone(), inner(logical, member(array, place))?)))
                .collect::<Decoded<Vec<_>>>()?;
            Box::new(move |metadata, row| {
                let mut object = Map::new();
                for (name, field) in &fields {
                    object.extend(field(metadata, row)?.map(|value| (name.clone(), value)));
                }
                object.sort_keys();
                Ok(Some(object.into()))
            })
        }
        _ => {
            let value = describe::describer(logical, array)?;
            Box::new(move |_, row| value(row).map(Some))
        }
    })
}

/// In the same words as a value of the same type in any other nested column.
fn json(variant: Variant) -> Json {
    let nanos =
        |at: DateTime<Utc>| i128::from(at.timestamp()) * i128::from(SECOND) + i128::from(at.timestamp_subsec_nanos());
    let ticks = |at, tick: i64, dtype| moment(nanos(at) / i128::from(tick), tick, dtype).into();
    match variant {
        Variant::Null => Json::Null,
        Variant::BooleanTrue => true.into(),
        Variant::BooleanFalse => false.into(),
        Variant::Int8(number) => number.into(),
        Variant::Int16(number) => number.into(),
        Variant::Int32(number) => number.into(),
        Variant::Int64(number) => number.into(),
        Variant::Float(number) => float(widened(number)),
        Variant::Double(number) => float(number),
        Variant::Decimal4(number) => with_point(number.integer().into(), number.scale() as i8).into(),
        Variant::Decimal8(number) => with_point(number.integer().into(), number.scale() as i8).into(),
        Variant::Decimal16(number) => with_point(i256::from_i128(number.integer()), number.scale() as i8).into(),
        Variant::Date(day) => ticks(day.and_time(NaiveTime::MIN).and_utc(), DAY, DataType::Date),
        Variant::Time(time) => ticks(DateTime::UNIX_EPOCH + (time - NaiveTime::MIN), 1000, DataType::Time),
        Variant::TimestampMicros(at) => ticks(at, 1000, DataType::Timestamp),
        Variant::TimestampNanos(at) => ticks(at, 1, DataType::Timestamp),
        Variant::TimestampNtzMicros(at) => ticks(at.and_utc(), 1000, DataType::Datetime),
        Variant::TimestampNtzNanos(at) => ticks(at.and_utc(), 1, DataType::Datetime),
        Variant::Binary(bytes) => hexadecimal(bytes).into(),
        Variant::String(text) => text.into(),
        Variant::ShortString(text) => text.as_str().into(),
        Variant::Uuid(id) => id.to_string().into(),
        Variant::Object(fields) => fields.iter().map(|(name, value)| (name, json(value))).collect(),
        Variant::List(items) => items.iter().map(json).collect(),
    }
}
