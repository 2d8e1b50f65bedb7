//! Any value in full, as JSON.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::i256;
use serde_json::{Number, Value as Json};

use super::calendar::moment;
use super::import::hexadecimal;
use super::layout::{bytes, expanded, items, member};
use super::logical::{Logical, Unit};
use super::numbers::{counts, floats};
use super::{Decoded, variant};

/// Gives the value of a row.
pub type Describer = Box<dyn Fn(usize) -> Decoded<Json>>;

pub fn describer(logical: &Logical, array: &ArrayRef) -> Decoded<Describer> {
    let array = expanded(array)?;
    let nulls = array.nulls().cloned();
    let value: Describer = match logical {
        Logical::Null => Box::new(|_| Ok(Json::Null)),
        Logical::Boolean => Box::new(move |row| Ok(array.as_boolean().value(row).into())),
        Logical::Text => Box::new(move |row| Ok(str::from_utf8(bytes(&array, row))?.into())),
        Logical::Bytes | Logical::Opaque => Box::new(move |row| Ok(hexadecimal(bytes(&array, row)).into())),
        Logical::Uuid => Box::new(move |row| Ok(uuid::Uuid::from_slice(bytes(&array, row))?.to_string().into())),
        Logical::Float => {
            let floats = floats(&array);
            Box::new(move |row| Ok(float(floats[row])))
        }
        &Logical::Count(unit, stored) => {
            let counts = counts(&array, stored);
            Box::new(move |row| Ok(counted(counts.wide(row), unit)))
        }
        Logical::List(item) => {
            let (items, spans) = items(&array);
            let item = describer(item, &items)?;
            Box::new(move |row| spans[row].clone().map(&item).collect())
        }
        Logical::Struct(members) => {
            let members = members.iter().enumerate();
            let members = members
                .map(|(place, (name, logical))| Ok((name.clone(), describer(logical, member(&array, place))?)))
                .collect::<Decoded<Vec<_>>>()?;
            Box::new(move |row| members.iter().map(|(name, value)| Ok((name.clone(), value(row)?))).collect())
        }
        Logical::Union(choices) => {
            let union = array.as_union().clone();
            let choices = choices.iter().map(|(id, logical)| Ok((*id, describer(logical, union.child(*id))?)));
            let choices = choices.collect::<Decoded<HashMap<_, _>>>()?;
            Box::new(move |row| choices[&union.type_id(row)](union.value_offset(row)))
        }
        Logical::Variant(members) => variant::describer(members, &array)?,
    };
    Ok(match nulls {
        Some(nulls) => Box::new(move |row| if nulls.is_null(row) { Ok(Json::Null) } else { value(row) }),
        None => value,
    })
}

pub fn float(number: f64) -> Json {
    Number::from_f64(number).map_or_else(|| number.to_string().into(), Json::Number)
}

fn counted(count: i256, unit: Unit) -> Json {
    match unit {
        Unit::One => count.to_i128().and_then(Number::from_i128).map_or_else(|| count.to_string().into(), Json::Number),
        Unit::Truth => (count != i256::ZERO).into(),
        Unit::Decimal { scale, .. } => with_point(count, scale).into(),
        Unit::Duration { places } => with_point(count, places as i8).into(),
        Unit::Tick { dtype, nanos } => moment(count.as_i128(), nanos, dtype).into(),
        Unit::Period(period) => period.text(count.as_i128()).into(),
    }
}

pub fn with_point(units: i256, scale: i8) -> String {
    let (text, places) = (units.to_string(), usize::from(scale.unsigned_abs()));
    if scale <= 0 {
        return if units == i256::ZERO { text } else { text + &"0".repeat(places) };
    }
    let (sign, digits) = text.strip_prefix('-').map_or(("", &*text), |digits| ("-", digits));
    let digits = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}.{fraction}")
}
