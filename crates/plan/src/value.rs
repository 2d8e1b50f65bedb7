//! One value, held as its column's type says (see [`DataType`]).

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use serde::{Serialize, Serializer};

use crate::DataType;
use crate::cell::number::Number;
use crate::cell::text_form;

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    /// An integer, a date, a time, a datetime or a timestamp.
    Int(i64),
    /// A decimal.
    Wide(i128),
    Float(f64),
    Bool(bool),
    Text(Cow<'a, str>),
}

impl Value<'_> {
    /// Appends the text form. A null appends nothing.
    pub fn write(&self, dtype: DataType, out: &mut Vec<u8>) {
        match self {
            Self::Null => {}
            Self::Int(value) => text_form::write_int(*value, dtype, out),
            Self::Wide(units) => text_form::write_decimal(*units, dtype.scale().unwrap_or(0), out),
            Self::Float(value) => text_form::write_float(*value, out),
            Self::Bool(value) => text_form::write_boolean(*value, out),
            Self::Text(text) => out.extend_from_slice(text.as_bytes()),
        }
    }

    pub fn text(&self, dtype: DataType) -> Option<Cow<'_, str>> {
        match self {
            Self::Null => None,
            Self::Text(text) => Some(Cow::Borrowed(text)),
            _ => {
                let mut out = Vec::with_capacity(32);
                self.write(dtype, &mut out);
                String::from_utf8(out).ok().map(Cow::Owned)
            }
        }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// What an integer, a decimal, a date or a time is held as.
    #[inline]
    pub fn units(&self) -> i128 {
        match *self {
            Self::Int(units) => units.into(),
            Self::Wide(units) => units,
            _ => 0,
        }
    }

    /// The float nearest to a number.
    #[inline]
    pub fn float(&self, dtype: DataType) -> f64 {
        if let Self::Float(float) = *self {
            float
        } else {
            Number::new(self.units(), dtype.scale().unwrap_or(0)).nearest_float()
        }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    /// Compares two values of one type. As in sorting, NaN is the greatest number and null is greater still.
    #[inline]
    pub fn order(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Self::Null, _) | (_, Value::Null) => self.is_null().cmp(&other.is_null()),
            (Self::Text(a), Value::Text(b)) => a.as_ref().cmp(b.as_ref()),
            (Self::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Self::Float(a), Value::Float(b)) => a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())),
            _ => self.units().cmp(&other.units()),
        }
    }

    #[inline]
    pub fn borrowed(&self) -> Value<'_> {
        if let Self::Text(text) = self { Value::Text(Cow::Borrowed(text)) } else { self.clone() }
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Int(value) => Value::Int(value),
            Self::Wide(value) => Value::Wide(value),
            Self::Float(value) => Value::Float(value),
            Self::Bool(value) => Value::Bool(value),
            Self::Text(text) => Value::Text(Cow::Owned(text.into_owned())),
        }
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.order(other).is_eq()
    }
}

impl Eq for Value<'_> {}

impl Hash for Value<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Text(text) => text.hash(state),
            // Adding zero makes -0 the same as 0.
            Self::Float(float) => (!float.is_nan()).then(|| (float + 0.0).to_bits()).hash(state),
            Self::Bool(truth) => truth.hash(state),
            _ => self.units().hash(state),
        }
    }
}

// For plan hashes. JSON's own numbers would make NaN and the infinities alike.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{self:?}"))
    }
}
