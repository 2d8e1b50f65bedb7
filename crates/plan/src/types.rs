//! Column types, and the rule that finds the common type of several.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The most digits that a decimal holds.
pub const MAX_DIGITS: u8 = 38;

/// A type as users name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TypeName {
    Text,
    Integer,
    Decimal,
    Float,
    Boolean,
    Date,
    Time,
    Datetime,
    Timestamp,
    Empty,
}

impl TypeName {
    pub fn is_date_or_time(self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::Datetime | Self::Timestamp)
    }

    /// What one value of this type is called in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "a whole number",
            Self::Decimal => "a decimal",
            Self::Float => "a floating-point number",
            Self::Boolean => "true or false",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::Datetime => "a date and time",
            Self::Timestamp => "a timestamp",
            Self::Empty => "empty",
        }
    }

    pub fn with_scale(self, scale: u8) -> DataType {
        match self {
            Self::Text => DataType::Text,
            Self::Integer => DataType::Integer,
            Self::Decimal => DataType::Decimal { scale },
            Self::Float => DataType::Float,
            Self::Boolean => DataType::Boolean,
            Self::Date => DataType::Date,
            Self::Time => DataType::Time,
            Self::Datetime => DataType::Datetime,
            Self::Timestamp => DataType::Timestamp,
            Self::Empty => DataType::Empty,
        }
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataType {
    Text,
    Integer,
    /// Held as a whole number of units of `10^-scale`.
    Decimal {
        scale: u8,
    },
    Float,
    Boolean,
    /// Held as days since 1970.
    Date,
    /// Held as microseconds since midnight.
    Time,
    /// Held as microseconds since 1970.
    Datetime,
    /// Held as microseconds since 1970, in UTC.
    Timestamp,
    Empty,
}

impl DataType {
    pub fn name(self) -> TypeName {
        match self {
            Self::Text => TypeName::Text,
            Self::Integer => TypeName::Integer,
            Self::Decimal { .. } => TypeName::Decimal,
            Self::Float => TypeName::Float,
            Self::Boolean => TypeName::Boolean,
            Self::Date => TypeName::Date,
            Self::Time => TypeName::Time,
            Self::Datetime => TypeName::Datetime,
            Self::Timestamp => TypeName::Timestamp,
            Self::Empty => TypeName::Empty,
        }
    }

    /// The decimal places of an exact number type.
    pub fn scale(self) -> Option<u8> {
        match self {
            Self::Integer => Some(0),
            Self::Decimal { scale } => Some(scale),
            _ => None,
        }
    }

    pub fn is_number(self) -> bool {
        self == Self::Float || self.scale().is_some()
    }

    /// The type that holds the values of both, or `None` where only text does.
    pub fn common(self, other: Self) -> Option<Self> {
        match (self, other) {
            (a, b) if a == b => Some(a),
            (Self::Empty, only) | (only, Self::Empty) => Some(only),
            (Self::Float, number) | (number, Self::Float) => number.is_number().then_some(Self::Float),
            (Self::Date, Self::Datetime) | (Self::Datetime, Self::Date) => Some(Self::Datetime),
            (a, b) => Some(Self::Decimal { scale: a.scale()?.max(b.scale()?) }),
        }
    }

    pub fn common_of(types: impl IntoIterator<Item = Self>) -> Option<Self> {
        types.into_iter().try_fold(Self::Empty, Self::common)
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub dtype: DataType,
}

impl Field {
    pub fn new(name: impl Into<String>, dtype: DataType) -> Self {
        Self { name: name.into(), dtype }
    }
}

/// A column as users see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: TypeName,
}

impl From<&Field> for Column {
    fn from(field: &Field) -> Self {
        Self { name: field.name.clone(), type_name: field.dtype.name() }
    }
}

#[cfg(test)]
mod tests {
    use super::DataType::{self, *};

    #[test]
    fn the_common_type_is_the_same_in_any_order() {
        let all = [
            Text,
            Integer,
            Decimal { scale: 2 },
            Decimal { scale: 6 },
            Float,
            Boolean,
            Date,
            Time,
            Datetime,
            Timestamp,
            Empty,
        ];
        for a in all {
            for b in all {
                for c in all {
                    let expected = DataType::common_of([a, b, c]);
                    assert_eq!(DataType::common_of([c, a, b]), expected);
                    assert_eq!(DataType::common_of([b, a, c]), expected);
                }
            }
        }
        assert_eq!(Integer.common(Decimal { scale: 2 }), Some(Decimal { scale: 2 }));
        assert_eq!(Boolean.common(Integer), None);
        assert_eq!(Datetime.common(Timestamp), None);
    }
}
