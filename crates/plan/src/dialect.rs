//! The two dialects of SQL that plans are printed in, and what differs between them wherever it stands.
//!
//! In SQL a time is held as a datetime on the first day of 1970, and a timestamp as a datetime in UTC, so that no
//! result depends on the time zone of a session.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DataType, MAX_DIGITS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    Duckdb,
    Spark,
}

/// DuckDB's words, and Spark's for the same.
const WORDS: &[(&str, &str)] = &[
    ("regexp_matches(", "regexp_like("),
    ("list_transform(", "transform("),
    ("list_filter(", "filter("),
    ("list_value(", "array("),
    ("list_extract(", "try_element_at("),
    ("list_sort(", "array_sort("),
    ("array_to_string(", "array_join("),
    ("array_length(", "cardinality("),
    ("starts_with(", "startswith("),
    ("ends_with(", "endswith("),
    ("error(", "raise_error("),
    ("DATETIME", "TIMESTAMP_NTZ"),
    (" // ", " DIV "),
    (", 'g')", ")"),
    (r"\", r"\\"),
];

impl Dialect {
    pub fn title(self) -> &'static str {
        self.pick("DuckDB", "Spark")
    }

    pub fn pick<T>(self, duckdb: T, spark: T) -> T {
        if self == Self::Duckdb { duckdb } else { spark }
    }

    /// Our own SQL, written for DuckDB, in this dialect. It must hold none of the user's text.
    pub fn translated(self, sql: &str) -> String {
        if self == Self::Duckdb {
            return sql.to_owned();
        }
        let mut parts = sql.split("lambda ");
        let start = parts.next().unwrap_or_default().to_owned();
        let sql = parts.fold(start, |sql, part| sql + &part.replacen(':', " ->", 1));
        WORDS.iter().fold(sql, |sql, (duckdb, spark)| sql.replace(duckdb, spark))
    }

    /// A literal that holds exactly this text.
    pub fn text(self, text: &str) -> String {
        if self == Self::Duckdb {
            let (quoted, is_control) = (text.replace('\'', "''"), |c: char| c.is_ascii_control());
            let spelled = |c: char| if is_control(c) { format!("' || chr({}) || '", c as u8) } else { c.into() };
            let inner = String::from_iter(quoted.chars().map(spelled));
            return if text.contains(is_control) { format!("('{inner}')") } else { format!("'{inner}'") };
        }
        let spelled = |c: char| match c {
            '\\' | '\'' => format!("\\{c}"),
            _ if c.is_ascii_control() => format!("\\u{:04x}", c as u8),
            _ => c.into(),
        };
        // Spark replaces ${…} with a setting's value before it parses.
        format!("'{}'", String::from_iter(text.chars().map(spelled)).replace("${", "\\u0024{"))
    }

    /// An identifier that is exactly this name.
    pub fn name(self, name: &str) -> String {
        match self {
            Self::Duckdb => format!("\"{}\"", name.replace('"', "\"\"")),
            Self::Spark if name.contains("${") => {
                format!("IDENTIFIER({})", self.text(&format!("`{}`", name.replace('`', "``"))))
            }
            Self::Spark => format!("`{}`", name.replace('`', "``")),
        }
    }

    /// The name of a table in a schema, or of a field in a struct.
    pub fn dotted(self, parts: &[String]) -> String {
        Vec::from_iter(parts.iter().map(|part| self.name(part))).join(".")
    }

    /// A datetime's microseconds since 1970.
    pub fn micros(self, datetime: &str) -> String {
        // Spark's timestampdiff would look at the session's zone.
        let by_interval = format!("CAST(CAST({datetime} - {EPOCH} AS DECIMAL(18, 6)) * 1000000 AS BIGINT)");
        self.pick(format!("epoch_us({datetime})"), by_interval)
    }

    /// The datetime so many microseconds after 1970.
    pub fn datetime(self, micros: &str) -> String {
        self.pick(format!("make_timestamp({micros})"), format!("timestampadd(MICROSECOND, {micros}, {EPOCH})"))
    }
}

const EPOCH: &str = "TIMESTAMP_NTZ '1970-01-01'";

/// Pieces of templates, which [`Dialect::translated`] makes right for either dialect.
pub mod template {
    use super::{DataType, Dialect, MAX_DIGITS};

    /// What Rust's `trim` takes for a space.
    pub const SPACE: &str = r"[\t-\r\x85\p{Z}]";
    /// A float is finite if its size is no more than this. Both dialects take NaN to be greater.
    pub const GREATEST_FLOAT: &str = "1.7976931348623157e308";

    pub fn type_of(dtype: DataType) -> String {
        match dtype {
            DataType::Text | DataType::Empty => "STRING".into(),
            DataType::Integer => "BIGINT".into(),
            DataType::Decimal { scale } => format!("DECIMAL({MAX_DIGITS}, {scale})"),
            DataType::Float => "DOUBLE".into(),
            DataType::Boolean => "BOOLEAN".into(),
            DataType::Date => "DATE".into(),
            DataType::Time | DataType::Datetime | DataType::Timestamp => "DATETIME".into(),
        }
    }

    /// `body`, in which `variable` stands for a value that is written and worked out only once.
    pub fn with(variable: &str, value: &str, body: &str) -> String {
        format!("list_extract(list_transform(list_value({value}), lambda {variable}: {body}), 1)")
    }

    pub fn trimmed(text: &str) -> String {
        format!(r"regexp_replace({text}, '^{SPACE}+|{SPACE}+\z', '', 'g')")
    }

    /// The list of a text's parts between separators. An empty separator separates nothing.
    pub fn parts(dialect: Dialect, text: &str, separator: &str) -> String {
        // Spark splits by a regular expression, in which \Q and \E enclose plain text.
        let plain = format!(r"'\Q' || replace({separator}, '\E', '\E\\E\Q') || '\E'");
        let parts = dialect.pick(format!("string_split({text}, {separator})"), format!("split({text}, {plain})"));
        format!("CASE WHEN {separator} = '' THEN list_value({text}) ELSE {parts} END")
    }

    /// The remainder that is never negative.
    pub fn remainder(number: &str, divisor: impl std::fmt::Display) -> String {
        format!("((({number}) % {divisor} + {divisor}) % {divisor})")
    }

    /// The date of a year, a month and a day, or null if there is none in the years 0 to 9999.
    pub fn date(year: &str, month: &str, day: &str) -> String {
        let first = format!("make_date(CAST({year} AS INT), CAST({month} AS INT), 1)");
        format!(
            "CASE WHEN {year} BETWEEN 0 AND 9999 AND {month} BETWEEN 1 AND 12 THEN \
             CASE WHEN {day} BETWEEN 1 AND day(last_day({first})) THEN {first} + CAST({day} - 1 AS INT) END END"
        )
    }
}
