//! Whether what a server gives back is the value that it was sent, though spelled in its own way.

use rowloom_plan::cell::DecimalMark;
use rowloom_plan::cell::number::{self, Number};

/// Spacing, quoting, the order of an object's keys and the way a number is written may differ, and nothing else.
pub fn is_same(sent: &str, stored: &str) -> bool {
    // ZEROFILL pads a number.
    let unpadded = stored.trim_start_matches('0');
    let is_padded =
        || exact(sent).is_some_and(|sent| [unpadded, &format!("0{unpadded}")].map(exact).contains(&Some(sent)));
    let is_compound = stored.len() > 1 && sent.contains(['{', '[', '(', ',', '"', '>']);
    sent == stored || is_padded() || is_compound && words(sent) == words(stored)
}

/// A leading zero makes a code, which is no number.
fn exact(word: &str) -> Option<Number> {
    let is_code = matches!(word.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]);
    let is_plain = word.bytes().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte));
    number::parse_forced(Some(word).filter(|_| is_plain && !is_code)?, DecimalMark::Point).map(Number::reduced)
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
        unquoted.extend([&rest[..quote], " ", &string, " "]);
        rest = &rest[quote + length..];
    }
    unquoted += rest;
    let plain = |word: &str| match (word, exact(word)) {
        (_, Some(Number { units, scale })) => format!("{units}e{}", -scale),
        ("true" | "false", _) => word[..1].into(),
        _ => word.into(),
    };
    let parts = unquoted.split(|letter: char| letter.is_whitespace() || "{}[](),:=>".contains(letter));
    let mut words = Vec::from_iter(parts.filter(|word| !word.is_empty()).map(plain));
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
        ] {
            assert!(is_same(sent, stored), "{sent}");
        }
        for (sent, stored) in [
            ("1234", "1200"),
            ("26", "2026"),
            ("007", "7"),
            ("abc", "a"),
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
