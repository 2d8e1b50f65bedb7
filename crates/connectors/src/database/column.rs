//! A column of a table on a server. Servers round, trim and convert what they are given, often in silence, so each
//! value is checked first: here if its type is a plain one, and otherwise by asking the server what it would store.

use rowloom_plan::cell::number::Number;
use rowloom_plan::cell::temporal::MICROS_PER_DAY;
use rowloom_plan::cell::text_form;
use rowloom_plan::{DataType, Value};

use super::{Flavour, delimited, query};

pub struct TargetColumn {
    pub name: String,
    /// Its type as the server spells it.
    pub declared: String,
    pub holds: Holds,
    pub takes_null: bool,
    /// PostgreSQL reads money in the way of its locale.
    decimal_mark: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Text {
        longest: Option<usize>,
        drops_end_spaces: bool,
    },
    /// With `None`, any number of places.
    Exact {
        places: Option<u8>,
    },
    Float {
        is_single: bool,
    },
    Boolean,
    /// A date or time, with this many digits of a second.
    Moment {
        dtype: DataType,
        digits: u32,
    },
    /// One of the texts that its declaration lists.
    Choice,
    Bytes,
    /// A type such as `uuid`, which the server reads from text and spells in its own way.
    Parsed,
    /// An interval or a range of moments. It is parsed too, but only to the microsecond or the day.
    Period {
        is_of_days: bool,
    },
    Other,
}

/// The comment on a MySQL `DATETIME` that holds timestamps, which its `TIMESTAMP` can only from 1970 to 2038.
pub const IN_UTC: &str = "A moment in UTC";

impl TargetColumn {
    /// `row` holds a name, the declared type, the plain type, and then the length, the places, the digits of a second,
    /// whether it takes null, and any decimal mark of its own.
    pub fn new(flavour: Flavour, row: &[String]) -> Self {
        let moment = |dtype| Holds::Moment { dtype, digits: row[5].parse().unwrap_or(0) };
        let text = |drops_end_spaces| Holds::Text { longest: row[3].parse().ok(), drops_end_spaces };
        let is_mysql = flavour == Flavour::Mysql;
        let holds = match &*row[2] {
            "text" | "varchar" | "bpchar" | "tinytext" | "mediumtext" | "longtext" => text(false),
            "char" if is_mysql => text(true),
            "json" if !is_mysql => text(false),
            "int2" | "int4" | "int8" | "tinyint" | "smallint" | "mediumint" | "int" | "bigint" => {
                Holds::Exact { places: Some(0) }
            }
            "numeric" if row[4].is_empty() => Holds::Exact { places: None },
            "numeric" | "decimal" | "money" => {
                row[4].parse().map_or(Holds::Other, |places| Holds::Exact { places: Some(places) })
            }
            "float" | "double" if !row[4].is_empty() => Holds::Other,
            "float4" | "float" => Holds::Float { is_single: true },
            "float8" | "double" => Holds::Float { is_single: false },
            "bool" => Holds::Boolean,
            "date" => moment(DataType::Date),
            "time" => moment(DataType::Time),
            "timestamp" if is_mysql => moment(DataType::Timestamp),
            "timestamp" | "datetime" => moment(DataType::Datetime),
            "timestamptz" => moment(DataType::Timestamp),
            "enum" if is_mysql => Holds::Choice,
            "bit" if is_mysql => Holds::Bytes,
            plain if plain == "bytea" || plain.ends_with("blob") || plain.ends_with("binary") => Holds::Bytes,
            "uuid" | "inet" | "inet6" | "cidr" | "macaddr" | "macaddr8" | "range" | "tsvector" | "geometry"
            | "geography" => Holds::Parsed,
            "interval" | "tsrange" | "tstzrange" | "tsmultirange" | "tstzmultirange" => {
                Holds::Period { is_of_days: false }
            }
            "daterange" | "datemultirange" => Holds::Period { is_of_days: true },
            _ => Holds::Other,
        };
        let decimal_mark = row[7].bytes().next().unwrap_or(b'.');
        Self { name: row[0].clone(), declared: row[1].clone(), holds, takes_null: row[6] == "YES", decimal_mark }
    }

    /// Whether only the server can tell what becomes of values of this type.
    pub fn needs_round_trip(&self, dtype: DataType) -> bool {
        self.holds == Holds::Other
            || matches!(self.holds, Holds::Parsed | Holds::Period { .. }) && dtype != DataType::Text
    }

    /// Whether two values that the server calls equal may still be written differently.
    pub fn compares_loosely(&self) -> bool {
        matches!(self.holds, Holds::Text { .. } | Holds::Choice | Holds::Parsed | Holds::Period { .. } | Holds::Other)
    }

    /// Writes a value for bulk loading. `None` if the column would hold something else.
    #[inline]
    pub fn write(&self, value: &Value, dtype: DataType, flavour: Flavour, out: &mut Vec<u8>) -> Option<()> {
        match (self.holds, value) {
            (_, Value::Null) => out.extend_from_slice(self.takes_null.then_some(delimited::NULL.as_bytes())?),
            (Holds::Bytes, _) => return None,
            (Holds::Text { .. } | Holds::Choice | Holds::Parsed | Holds::Period { .. } | Holds::Other, _) => {
                let text = value.text(dtype)?;
                let fits = match self.holds {
                    Holds::Text { drops_end_spaces: true, .. } if text.ends_with(' ') => false,
                    Holds::Text { longest: Some(longest), .. } => {
                        text.len() <= longest || text.chars().count() <= longest
                    }
                    Holds::Choice => self.declared.contains(&format!("'{}'", text.replace('\'', "''"))),
                    Holds::Period { is_of_days: true } => !has_time_of_day(&text),
                    Holds::Period { .. } => !has_seventh_decimal(&text),
                    _ => true,
                };
                fits.then(|| delimited::write_text(&text, out))?;
            }
            (_, Value::Text(text)) => {
                let (typed, dtype) = query::typed(text);
                let is_same = dtype != DataType::Text && typed.text(dtype).as_ref() == Some(text);
                is_same.then(|| self.write(&typed, dtype, flavour, out))??;
            }
            (Holds::Exact { .. } | Holds::Boolean, Value::Bool(truth)) => out.push(b'0' + u8::from(*truth)),
            (Holds::Boolean, Value::Int(truth @ (0 | 1))) if dtype == DataType::Integer => {
                out.push(b'0' + *truth as u8)
            }
            (Holds::Exact { places }, _) => {
                let number = number(value, dtype)?;
                let scale = u8::try_from(number.scale.max(0)).ok()?.min(places.unwrap_or(u8::MAX));
                text_form::write_decimal(number.units_at(scale)?, Some(scale).filter(|scale| *scale <= 38)?, out);
                if scale > 0 {
                    let point = out.len() - usize::from(scale) - 1;
                    out[point] = self.decimal_mark;
                }
            }
            (Holds::Float { is_single }, _) => {
                let float =
                    if let Value::Float(float) = value { *float } else { number(value, dtype)?.exact_float()? };
                let fits = !is_single || float.is_nan() || (float as f32).to_string().parse() == Ok(float);
                fits.then(|| text_form::write_float(float, out))?;
            }
            (Holds::Moment { dtype: held, digits }, Value::Int(units)) => {
                let units = match (dtype, held) {
                    _ if dtype == held => *units,
                    (DataType::Date, DataType::Datetime) => units * MICROS_PER_DAY,
                    (DataType::Datetime, DataType::Date) if units % MICROS_PER_DAY == 0 => units / MICROS_PER_DAY,
                    _ => return None,
                };
                // MySQL takes no zone, and its session is in UTC.
                let shown =
                    if (flavour, held) == (Flavour::Mysql, DataType::Timestamp) { DataType::Datetime } else { held };
                let fits = held == DataType::Date || units % 10_i64.pow(6 - digits.min(6)) == 0;
                fits.then(|| text_form::write_int(units, shown, out))?;
            }
            _ => return None,
        }
        Some(())
    }
}

/// Midnight is none.
fn has_time_of_day(text: &str) -> bool {
    let mut runs = text.split(|letter: char| !letter.is_ascii_digit() && !":.".contains(letter));
    runs.any(|run| run.contains(':') && run.contains(|letter| matches!(letter, '1'..='9')))
}

fn has_seventh_decimal(text: &str) -> bool {
    text.split('.').skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_digit).skip(6).any(|digit| digit != b'0'))
}

#[inline]
fn number(value: &Value, dtype: DataType) -> Option<Number> {
    match value {
        Value::Float(float) => Number::from_float(*float),
        _ => Some(Number::new(value.units(), dtype.scale()?)),
    }
}

/// The type of a new table's column. `keys` is the size of the primary key, if the column is in it.
pub fn declaration(flavour: Flavour, dtype: DataType, keys: Option<usize>) -> String {
    let [postgres, mysql] = match dtype {
        // MySQL's index holds 768 characters.
        DataType::Text | DataType::Empty => [
            "text",
            &keys.map_or("LONGTEXT".into(), |keys| format!("VARCHAR({}) COLLATE utf8mb4_bin", (750 / keys).min(255))),
        ]
        .map(String::from),
        DataType::Decimal { scale } => ["numeric".into(), format!("DECIMAL(38, {})", scale.min(30))],
        DataType::Integer => ["bigint", "BIGINT"].map(String::from),
        DataType::Float => ["double precision", "DOUBLE"].map(String::from),
        DataType::Boolean => ["boolean", "BOOLEAN"].map(String::from),
        DataType::Date => ["date", "DATE"].map(String::from),
        DataType::Time => ["time", "TIME(6)"].map(String::from),
        DataType::Datetime => ["timestamp", "DATETIME(6)"].map(String::from),
        DataType::Timestamp => ["timestamptz".into(), format!("DATETIME(6) COMMENT '{IN_UTC}'")],
    };
    if flavour == Flavour::Mysql { mysql } else { postgres }
}
