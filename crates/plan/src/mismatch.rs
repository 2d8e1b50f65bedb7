//! Why some JSON does not fit, in a user's words. serde's own name Rust's types.

use std::sync::LazyLock;

use regex::Regex;

use crate::{Phrase, grouped, phrase};

/// What was found may hold anything, so the last "expected" is serde's.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "invalid type:|invalid value:|invalid length|unknown variant|unknown field";
    Regex::new(&format!(r"(?s)^(.*?)({kinds}) (.*), expected (.*?)( at line \d+ column \d+)?$")).expect("it is valid")
});

/// `setting` is the one that was being read, or else empty.
pub fn mismatch(complaint: &str, setting: &str) -> Phrase {
    let Some(parts) = COMPLAINT.captures(complaint) else { return complaint.into() };
    let [before, kind, found, expected, place] = [1, 2, 3, 4, 5].map(|n| parts.get(n).map_or("", |part| part.as_str()));
    let names = expected.split('`').skip(1).step_by(2).map(|name| format!("\"{name}\""));
    let name = || format!("\"{}\"", found.trim_matches('`'));
    let reason = match kind {
        "unknown variant" => {
            phrase!("{} is not one of {}", name(), Phrase::join(names.map(|name| Phrase::choice(setting, &name)), ", "))
        }
        "unknown field" => phrase!("the key {} is not one of {}", name(), Vec::from_iter(names).join(", ")),
        "invalid length" => phrase!("it takes {}, not a list of {}", wanted(expected, ""), found),
        _ => phrase!("it takes {}, not {}", wanted(expected, found), given(found)),
    };
    phrase!("{}{}{}", before, reason, place)
}

fn wanted(expected: &str, found: &str) -> String {
    let is_too_large = found.starts_with("integer") && !found.contains('-');
    let up_to = |most: u64| format!("a whole number up to {}", grouped(most));
    match expected {
        "u8" if is_too_large => up_to(u8::MAX.into()),
        "u16" if is_too_large => up_to(u16::MAX.into()),
        "u32" if is_too_large => up_to(u32::MAX.into()),
        "i64" if is_too_large => up_to(i64::MAX.unsigned_abs()),
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number of 0 or more".into(),
        "i8" | "i16" | "i32" | "i64" | "isize" => "a whole number".into(),
        "f32" | "f64" | "a JSON number" => "a number".into(),
        "a boolean" => "true or false".into(),
        "a string" => "text".into(),
        "a character" => "one character".into(),
        "a sequence" => "a list".into(),
        "a map" | "map with a single key" => "an object".into(),
        "string or map" | "variant identifier" | "unit" => "the name of a choice".into(),
        _ if expected.starts_with("a nonzero") => "a whole number of 1 or more".into(),
        _ if expected.starts_with("struct ") || expected.contains("tagged enum ") => "an object".into(),
        _ if expected.starts_with("enum ") => "the name of a choice".into(),
        _ => expected.into(),
    }
}

fn given(found: &str) -> String {
    match found {
        "sequence" => "a list".into(),
        "map" => "an object".into(),
        "unit value" => "null".into(),
        _ => match (found.strip_prefix("string "), found.split('`').nth(1)) {
            (Some(text), _) => format!("the text {text}"),
            (None, value) => value.unwrap_or(found).into(),
        },
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::mismatch;
    use crate::{TypeName, TypeRule};

    fn reason<T: DeserializeOwned>(json: &str) -> String {
        let fault = serde_json::from_value::<T>(serde_json::from_str(json).unwrap()).err().unwrap();
        mismatch(&fault.to_string(), "").to_string()
    }

    #[test]
    fn no_type_of_rust_is_named() {
        assert_eq!(reason::<u32>("-1"), "it takes a whole number of 0 or more, not -1");
        assert_eq!(reason::<u16>("70000"), "it takes a whole number up to 65,535, not 70000");
        assert_eq!(reason::<i64>("1.5"), "it takes a whole number, not 1.5");
        assert_eq!(reason::<Vec<String>>("{}"), "it takes a list, not an object");
        assert_eq!(reason::<TypeRule>("true"), "it takes an object, not true");
        assert_eq!(reason::<TypeName>("3"), "it takes the name of a choice, not 3");
    }

    #[test]
    fn what_was_given_is_quoted_as_it_is() {
        assert_eq!(
            reason::<f64>(r#""a map, expected u32""#),
            r#"it takes a number, not the text "a map, expected u32""#
        );
        assert!(reason::<TypeName>(r#""variant""#).starts_with(r#""variant" is not one of "text", "integer""#));
    }
}
