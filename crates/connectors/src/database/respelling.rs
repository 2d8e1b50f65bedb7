//! Whether what a server gives back is the value that it was sent, though spelled in its own way.

use rowloom_plan::cell::temporal::MICROS_PER_DAY;
use rowloom_plan::{DataType, Value};
use uuid::Uuid;

use super::query;

/// Spacing, quoting, the order of an object's keys and the way that a number, a moment, a boolean, a null or a UUID is
/// written may differ, and nothing else.
pub fn is_same(sent: &str, stored: &str) -> bool {
    // ZEROFILL pads a number.
    let unpadded = stored.trim_start_matches('0');
    let is_padded =
        || exact(sent).is_some_and(|sent| [unpadded, &format!("0{unpadded}")].map(exact).contains(&Some(sent)));
    let is_compound = stored.len() > 1 && sent.contains(['{', '[', '(', ',', '"', '>']);
    let is_same_moment = || moment(sent).is_some_and(|sent| Some(sent) == moment(stored));
    sent == stored || is_padded() || is_same_moment() || is_compound && words(sent) == words(stored)
}

/// One spelling for a number of any length. A leading zero makes a code, which is no number.
fn exact(word: &str) -> Option<String> {
    let (sign, unsigned) = word.split_at(usize::from(word.starts_with('-')));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let is_code = whole.len() > 1 && whole.starts_with('0');
    if is_code || digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let end_zeros = digits.len() - digits.trim_end_matches('0').len();
    let exponent = i64::from(exponent.parse::<i32>().ok()?) + end_zeros as i64 - fraction.len() as i64;
    Some(match digits.trim_matches('0') {
        "" => "0".into(),
        digits => format!("{sign}{digits}e{exponent}"),
    })
}

/// One spelling for a date, a time or both. One that has a zone never equals one that has none.
fn moment(text: &str) -> Option<String> {
    if !text.starts_with(|letter: char| letter.is_ascii_digit()) || !text.contains(['-', ':']) {
        return None;
    }
    let is_time = text.bytes().take(3).any(|byte| byte == b':');
    let dated = if is_time { format!("2000-01-01 {text}") } else { text.into() };
    let (micros, dtype) = match query::typed(&dated) {
        (Value::Int(days), DataType::Date) => (days * MICROS_PER_DAY, DataType::Datetime),
        (Value::Int(micros), dtype @ (DataType::Datetime | DataType::Timestamp)) => (micros, dtype),
        _ => return None,
    };
    Some(format!("{dtype} {micros} {is_time}"))
}

fn plain(word: &str) -> String {
    match &*word.to_ascii_lowercase() {
        "t" | "true" | "yes" | "on" => "t".into(),
        "f" | "false" | "no" | "off" => "f".into(),
        "null" => "null".into(),
        _ => Uuid::try_parse(word).map(String::from).ok().or_else(|| exact(word)).unwrap_or_else(|| word.into()),
    }
}

/// The words and numbers of a list, a row or a document, sorted.
fn words(text: &str) -> Vec<String> {
    let (mut unquoted, mut rest) = (String::new(), text);
    while let Some(quote) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[quote..]).into_iter::<String>();
        let (string, length) = match strings.next() {
            Some(Ok(string)) => (string, strings.byte_offset()),
            _ => (String::new(), 1),
        };
        unquoted.extend([&rest[..quote], ",", &string, ","]);
        rest = &rest[quote + length..];
    }
    unquoted += rest;
    let mut words = Vec::new();
    for item in unquoted.split(|letter| "{}[](),=>".contains(letter)).map(str::trim) {
        let parts = item.split(|letter: char| letter.is_whitespace() || letter == ':').filter(|word| !word.is_empty());
        match moment(item) {
            Some(moment) => words.push(moment),
            None => words.extend(parts.map(plain)),
        }
    }
    words.sort_unstable();
    words
}

#[cfg(test)]
mod tests {
    use super::is_same;

    #[test]
    fn another_spelling_is_the_same_and_another_value_is_not() {
        for (sent, stored) in [
            ("1200.0", "1200"),
            ("2101", "02101"),
            ("0.5", "000.50"),
            ("0", "0000"),
            ("{1.5, -2}", "{1.50,-2.00}"),
            ("{true,a b}", r#"{t,"a b"}"#),
            (r#"{"b":1e2,"a":"\u00e9\"", "c":0.0}"#, r#"{"a": "é\"", "b": 100.0, "c": 0}"#),
            ("b,a", "a,b"),
            ("10:00:00+02:00", "10:00:00+02"),
        ] {
            assert!(is_same(sent, stored), "{sent}");
        }
        for (sent, stored) in [
            ("1234", "1200"),
            ("26", "2026"),
            ("007", "7"),
            ("abc", "a"),
            ("10:00:00", "10:00:00+00"),
            ("a ", "a"),
            ("[]", "["),
            ("{007}", "{7}"),
            ("{1.005}", "{1.01}"),
            ("[0.12345678901234567890]", "[0.12345678901234568]"),
            ("[1.00000000000000000000000000000000000000000001]", "[1.0]"),
            (r#"{"a":1,"a":1}"#, r#"{"a": 1}"#),
            (r#"{"2026-03-04 13:05:00"}"#, "{2026-03-04}"),
        ] {
            assert!(!is_same(sent, stored), "{sent}");
        }
    }
}
