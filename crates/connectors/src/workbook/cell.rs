//! What one cell of a sheet holds.

use std::borrow::Cow;

use calamine::{Data, ExcelDateTime};
use chrono::{Datelike, TimeDelta};

use super::formats::NumberFormat;
use crate::loose::{Kind, float_digits};

pub enum Content<'a> {
    Empty,
    Value(Kind, Cow<'a, str>),
    /// A formula's result that may be only a placeholder.
    Doubtful(Kind, Cow<'a, str>),
    /// Such as `#N/A`.
    Error(String),
}

/// That of a date too.
pub fn stored_number(data: &Data) -> Option<f64> {
    match data {
        Data::Int(number) => Some(*number as f64),
        Data::Float(number) => Some(*number),
        Data::DateTime(serial) => Some(serial.as_f64()),
        _ => None,
    }
}

pub fn content<'a>(data: &'a Data, format: Option<&NumberFormat>) -> Content<'a> {
    if let Some(format) = format
        && let Some(number) = stored_number(data)
    {
        return match format.padded(number) {
            Some(shown) => Content::Value(Kind::Padded, shown.into()),
            None => Content::Value(Kind::Number, digits(number).into()),
        };
    }
    match data {
        Data::Empty => Content::Empty,
        Data::String(text) if text.is_empty() => Content::Empty,
        Data::String(text) => Content::Value(Kind::Text, text.into()),
        Data::Int(number) => Content::Value(Kind::Number, number.to_string().into()),
        Data::Float(number) => Content::Value(Kind::Number, digits(*number).into()),
        Data::Bool(truth) => Content::Value(Kind::Other, if *truth { "true" } else { "false" }.into()),
        Data::DateTime(serial) => moment(serial),
        Data::DateTimeIso(text) => Content::Value(Kind::Other, without_midnight(text).into()),
        Data::DurationIso(text) => Content::Value(Kind::Other, iso_duration(text).map_or(text.into(), Cow::from)),
        Data::Error(error) => Content::Error(error.to_string()),
    }
}

/// A spreadsheet shows 15 digits, so the analyst's 29.02 may be stored as 29.020000000000003. Only such noise is dropped.
pub fn digits(number: f64) -> String {
    let exact = float_digits(number);
    if exact.len() < 17 || number.fract() == 0.0 {
        return exact;
    }
    let shown = format!("{number:.14e}");
    shown.parse().ok().filter(|_| shown.contains("000e")).map_or(exact, float_digits)
}

/// The number that a padded cell shows.
pub fn unpadded(shown: &str) -> String {
    let number: u64 = shown.replace(|c: char| !c.is_ascii_digit(), "").parse().unwrap_or_default();
    format!("{}{number}", if shown.starts_with('-') { "-" } else { "" })
}

fn without_midnight(moment: &str) -> String {
    moment.strip_suffix("T00:00:00").unwrap_or(moment).replace('T', " ")
}

fn moment(serial: &ExcelDateTime) -> Content<'static> {
    let days = serial.as_f64();
    if serial.is_duration() || (0.0..1.0).contains(&days) {
        return Content::Value(Kind::Other, clock(days * 86_400.0).into());
    }
    let text = match serial.as_datetime().filter(|moment| (0..=9999).contains(&moment.year())) {
        // Excel counts a leap day that 1900 did not have.
        Some(moment) if moment.year() == 1900 && (60.0..61.0).contains(&days) => {
            return Content::Error("1900-02-29".into());
        }
        // Programs that write dates before 1900 do not, but calamine allows for it there too.
        Some(moment) if moment.year() < 1900 && days < 0.0 => format!("{:?}", moment - TimeDelta::days(1)),
        Some(moment) => format!("{moment:?}"),
        None => return Content::Value(Kind::Number, digits(days).into()),
    };
    Content::Value(Kind::Other, without_midnight(&text).into())
}

/// Hours, minutes and seconds to the millisecond, as a spreadsheet shows them. The hours may pass 24.
fn clock(seconds: f64) -> String {
    let (sign, millis) = (if seconds < 0.0 { "-" } else { "" }, (seconds.abs() * 1000.0).round() as u64);
    let text = format!("{sign}{:02}:{:02}:{:02}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
    if millis % 1000 == 0 { text } else { format!("{text}.{:03}", millis % 1000) }
}

/// `PT10H05M30.5S` gives `10:05:30.5`.
fn iso_duration(text: &str) -> Option<String> {
    let (hours, rest) = text.strip_prefix("PT")?.strip_suffix('S')?.split_once('H')?;
    let (minutes, seconds) = rest.split_once('M')?;
    Some(format!("{hours:0>2}:{minutes:0>2}:{seconds:0>2}"))
}
