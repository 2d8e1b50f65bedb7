//! One value, held as its column's type says (see [`DataType`]).

use std::borrow::Cow;

use serde::Serialize;

use crate::DataType;
use crate::cell::text_form;

#[derive(Clone, Debug, PartialEq, Serialize)]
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
