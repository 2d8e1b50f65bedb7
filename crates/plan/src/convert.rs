//! Turning a value of one type into another, without ever changing what it says.

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{NaiveTime, Timelike};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use utoipa::ToSchema;

use crate::cell::number::{self, Number};
use crate::cell::temporal::{self, MICROS_PER_DAY, MICROS_PER_SECOND, Moment};
use crate::cell::{DateOrder, DecimalMark, parse_boolean};
use crate::{DataType, MAX_DIGITS, Notice, Result, TypeName, Value, quoted};

/// A type forced on a column: a name, or a name with options.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema, ToSchema)]
#[serde(untagged)]
pub enum TypeOverride {
    Name(TypeName),
    Rule(TypeRule),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TypeRule {
    #[serde(rename = "type")]
    pub type_name: TypeName,
    /// How dates and times are written, such as `%d/%m/%Y`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub format: Option<String>,
    /// What a value that does not fit does: fail the run, or become null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub on_error: Option<OnError>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub decimal_mark: Option<DecimalMark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnError {
    Fail,
    Null,
}

// Not derived, because an untagged enum cannot say which part is wrong.
impl<'de> Deserialize<'de> for TypeOverride {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let json = serde_json::Value::deserialize(deserializer)?;
        let read = if json.is_string() {
            TypeName::deserialize(json).map(Self::Name)
        } else {
            TypeRule::deserialize(json).map(Self::Rule)
        };
        read.map_err(D::Error::custom)
    }
}

impl TypeRule {
    /// Whether it says how cells are written, when values of this type have already been read from them.
    pub fn has_idle_option(&self, from: TypeName) -> bool {
        (self.format.is_some() && from.is_date_or_time())
            || (self.decimal_mark.is_some() && from.with_scale(0).is_number())
    }
}

impl TypeOverride {
    pub fn rule(&self) -> TypeRule {
        match self {
            Self::Name(name) => TypeRule { type_name: *name, format: None, on_error: None, decimal_mark: None },
            Self::Rule(rule) => rule.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conversion {
    pub to: DataType,
    pub mark: DecimalMark,
    pub order: DateOrder,
    pub format: Option<String>,
}

impl Conversion {
    pub fn to(to: DataType) -> Self {
        Self { to, mark: DecimalMark::Point, order: DateOrder::Dmy, format: None }
    }

    pub fn check_format(format: &str) -> Result<()> {
        if StrftimeItems::new(format).any(|item| item == Item::Error) || !format.contains('%') {
            let hint = "Write it with %Y for the year, %m the month, %d the day and %H:%M:%S the time, as in %d/%m/%Y.";
            return Err(Notice::error("type.format", format!("{} is not a date format.", quoted(format))).hint(hint));
        }
        Ok(())
    }

    /// Whether every value of type `from` fits.
    pub fn always_fits(&self, from: DataType) -> bool {
        const INTEGER_DIGITS: u8 = 19;
        match (from, self.to) {
            (DataType::Empty, _) | (_, DataType::Text) | (DataType::Date, DataType::Datetime) => true,
            (DataType::Integer, DataType::Decimal { scale }) => scale <= MAX_DIGITS - INTEGER_DIGITS,
            (from, to) => from == to,
        }
    }

    /// The same value as the other type, or `None` if it does not fit.
    #[inline]
    pub fn apply<'a>(&self, value: Value<'a>, from: DataType) -> Option<Value<'a>> {
        let to_number = self.to.is_number();
        match (&value, from.scale()) {
            (Value::Null, _) => Some(value),
            _ if from == self.to => Some(value),
            (Value::Int(units), Some(scale)) if to_number => self.number(Number::new(*units, scale)),
            (Value::Wide(units), Some(scale)) if to_number => self.number(Number::new(*units, scale)),
            (Value::Float(float), _) if to_number => self.number(Number::from_float(*float)?),
            (Value::Bool(truth), _) if to_number => self.number(Number::new(*truth, 0)),
            (Value::Int(days), _) if from == DataType::Date && self.to == DataType::Datetime => {
                Some(Value::Int(days.saturating_mul(MICROS_PER_DAY)))
            }
            _ if self.to == DataType::Text && from.is_number() && self.mark == DecimalMark::Comma => {
                Some(Value::Text(value.text(from)?.replace('.', ",").into()))
            }
            _ if self.to == DataType::Text => Some(Value::Text(value.text(from)?.into_owned().into())),
            // A format describes text, or digits such as 20260304, but not a value that is already a date.
            _ => self.parse(
                value.text(from)?.trim(),
                self.format.as_deref().filter(|_| from == DataType::Text || from.is_number()),
            ),
        }
    }

    #[inline]
    fn number(&self, number: Number) -> Option<Value<'static>> {
        match self.to {
            DataType::Decimal { scale } => number.units_at(scale).map(Value::Wide),
            DataType::Float => number.exact_float().map(Value::Float),
            _ => number.integer().map(Value::Int),
        }
    }

    fn parse(&self, cell: &str, format: Option<&str>) -> Option<Value<'static>> {
        match (self.to, format) {
            _ if cell.is_empty() => Some(Value::Null),
            (DataType::Text | DataType::Empty, _) => None,
            (DataType::Float, _) if matches!(cell, "NaN" | "Infinity" | "-Infinity" | "inf" | "-inf") => {
                cell.parse().ok().map(Value::Float)
            }
            (DataType::Integer | DataType::Decimal { .. } | DataType::Float, _) => {
                self.number(number::parse_forced(cell, self.mark)?)
            }
            (DataType::Boolean, _) => match cell.to_ascii_lowercase().as_str() {
                "yes" | "y" | "t" | "1" => Some(Value::Bool(true)),
                "no" | "n" | "f" | "0" => Some(Value::Bool(false)),
                other => parse_boolean(other).map(Value::Bool),
            },
            (DataType::Time, None) => temporal::parse_time(cell).map(Value::Int),
            (DataType::Time, Some(format)) => micros_of(NaiveTime::parse_from_str(cell, format).ok()?).map(Value::Int),
            (_, None) => temporal::parse_moment(cell, self.order)?.held_as(self.to).map(Value::Int),
            (_, Some(format)) => parse_formatted(cell, format)?.held_as(self.to).map(Value::Int),
        }
    }
}

fn micros_of(time: NaiveTime) -> Option<i64> {
    let nanos = time.nanosecond();
    let whole = nanos.is_multiple_of(1000) && nanos < 1_000_000_000;
    whole.then(|| i64::from(time.num_seconds_from_midnight()) * MICROS_PER_SECOND + i64::from(nanos / 1000))
}

fn parse_formatted(cell: &str, format: &str) -> Option<Moment> {
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, cell, StrftimeItems::new(format)).ok()?;
    // chrono reads "26" under %Y as the year 26, which nobody means.
    if parsed.year().is_some_and(|year| year < 100 && !cell.contains(&format!("{year:04}"))) {
        return None;
    }
    if parsed.month().is_some() && parsed.day().is_none() {
        parsed.set_day(1).ok()?;
    }
    let offset = parsed.offset();
    let (date, time) = if parsed.hour_mod_12().is_some() || parsed.timestamp().is_some() {
        let both = parsed.to_naive_datetime_with_offset(offset.unwrap_or(0)).ok()?;
        (both.date(), Some(micros_of(both.time())?))
    } else {
        (parsed.to_naive_date().ok()?, None)
    };
    let offset = offset.map(|seconds| i64::from(seconds) * MICROS_PER_SECOND);
    Some(Moment {
        days: Some(temporal::days_of(date)).filter(|days| temporal::DAYS.contains(days))?,
        time,
        offset,
        ..Moment::default()
    })
}

/// What a whole column says about converting it: how many places it needs, and which mark or date order it uses.
/// The arrays are indexed by [`DecimalMark`] or [`DateOrder`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ConversionSurvey {
    pub fits: [u64; 2],
    pub places: [u8; 2],
    /// The first cell that can be read two ways, not counting dates written with dots.
    pub two_way: Option<String>,
    /// Whether a number has both marks, as in `1.234,50`.
    pub has_both_marks: bool,
    /// How many cells are dates that may start with their year.
    pub fits_year_first: u64,
    /// The first cell, such as `26/03/04`, that is then another date.
    pub year_first: Option<String>,
}

impl ConversionSurvey {
    pub fn observe(&mut self, cell: &str, to: TypeName) {
        let cell = cell.trim();
        if to.with_scale(0).is_number() {
            let read = DecimalMark::BOTH
                .map(|mark| number::parse_forced(cell, mark).filter(|number| number.scale <= MAX_DIGITS.into()));
            for (way, number) in read.iter().enumerate().filter_map(|(way, number)| Some((way, (*number)?))) {
                self.fits[way] += 1;
                self.places[way] = self.places[way].max(number.scale.max(0) as u8);
                self.has_both_marks |= cell.contains(',') && cell.contains('.');
            }
            if matches!(read, [Some(a), Some(b)] if a != b) {
                self.two_way.get_or_insert_with(|| cell.to_owned());
            }
        } else {
            let read = DateOrder::BOTH.map(|order| temporal::parse_moment(cell, order));
            for (fits, read) in self.fits.iter_mut().zip(read) {
                *fits += u64::from(read.is_some());
            }
            if matches!(read, [Some(a), Some(b)] if a != b && !a.dotted) {
                self.two_way.get_or_insert_with(|| cell.to_owned());
            }
            let year_first = temporal::parse_year_first(cell);
            let starts_with_year = read[0].is_some() && cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
            self.fits_year_first += u64::from(year_first.is_some() || starts_with_year);
            if year_first.is_some_and(|own| read[0].is_none_or(|day_first| day_first.days != own.days)) {
                self.year_first.get_or_insert_with(|| cell.to_owned());
            }
        }
    }

    pub fn merge(&mut self, later: Self) {
        for way in 0..2 {
            self.fits[way] += later.fits[way];
            self.places[way] = self.places[way].max(later.places[way]);
        }
        self.has_both_marks |= later.has_both_marks;
        self.two_way = self.two_way.take().or(later.two_way);
        self.fits_year_first += later.fits_year_first;
        self.year_first = self.year_first.take().or(later.year_first);
    }

    /// A cell whose year may be first, unless more of the column fits with the year last.
    pub fn may_start_with_year(&self) -> Option<&str> {
        self.year_first.as_deref().filter(|_| self.fits.iter().all(|fits| *fits <= self.fits_year_first))
    }

    /// Of two ways to read the column, the one under which more values fit.
    pub fn favours<T: Copy>(&self, ways: [T; 2]) -> Option<T> {
        (self.fits[0] != self.fits[1]).then(|| ways[usize::from(self.fits[1] > self.fits[0])])
    }
}
