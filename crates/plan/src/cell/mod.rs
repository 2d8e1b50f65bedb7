//! Single cells: the spellings that are read, the text form that is written, and how a column gets its type.

mod evidence;
pub mod number;
pub mod temporal;
pub mod text_form;
mod typing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use evidence::Evidence;
pub use typing::{Conventions, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub enum DecimalMark {
    #[serde(rename = ".")]
    #[schemars(title = "Point: 1,234.50")]
    Point,
    #[serde(rename = ",")]
    #[schemars(title = "Comma: 1.234,50")]
    Comma,
}

impl DecimalMark {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub fn symbol(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    #[schemars(title = "Day first: 25/03/2026")]
    Dmy,
    #[schemars(title = "Month first: 03/25/2026")]
    Mdy,
}

impl DateOrder {
    pub const BOTH: [Self; 2] = [Self::Dmy, Self::Mdy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
        }
    }
}

#[inline]
pub fn parse_boolean(cell: impl AsRef<[u8]>) -> Option<bool> {
    let cell = cell.as_ref();
    if cell.eq_ignore_ascii_case(b"true") { Some(true) } else { cell.eq_ignore_ascii_case(b"false").then_some(false) }
}

/// The parts of a text between separators. The usual separator is one character, which needs no searcher set up.
#[inline]
pub fn parts<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let whole = rest?;
        let found = match separator.as_bytes() {
            [] => None,
            [only] => whole.bytes().position(|byte| byte == *only),
            _ => whole.find(separator),
        };
        rest = found.map(|at| &whole[at + separator.len()..]);
        Some(&whole[..found.unwrap_or(whole.len())])
    })
}

/// Whether a spreadsheet would run this text as a formula. Phone numbers, `@handle` and `- item` are harmless:
/// without a call, a reference to another sheet or program, or a reference to a cell, there is nothing to run.
pub fn runs_as_formula(text: &str) -> bool {
    let text = text.trim_start();
    let Some(rest) = text.strip_prefix(['+', '-', '@']) else {
        return text.len() > 1 && text.starts_with('=');
    };
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    let calls = rest.match_indices('(').any(|(at, _)| {
        let before = &rest[..at];
        before[before.trim_end_matches(is_name).len()..].contains(char::is_alphabetic)
    });
    let is_cell = |word: &str| {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        (1..=3).contains(&(word.len() - digits.len()))
            && !digits.is_empty()
            && digits.bytes().all(|b| b.is_ascii_digit())
    };
    let first_word = rest.replace('$', "");
    let first_word = first_word.split(|c| !is_name(c)).next().unwrap_or_default();
    let other_sheet =
        rest.match_indices('!').any(|(at, _)| rest[at + 1..].starts_with(|c: char| is_name(c) || c == '$'));
    calls
        || other_sheet
        || rest.contains('|')
        || rest.starts_with('=')
        || (!text.starts_with('@') && is_cell(first_word))
}

#[cfg(test)]
mod tests {
    use super::runs_as_formula;

    #[test]
    fn formulas_are_told_from_ordinary_text() {
        for formula in
            ["=A1", "\t=1+1", " =x", "@SUM(1)", "-2+cmd|x", "+HYPERLINK(\"x\")", "-A1", "+$B$2*2", "-Sheet1!A1"]
        {
            assert!(runs_as_formula(formula), "{formula}");
        }
        for text in [
            "+1 (408) 555-0100",
            "+44(0)20 7946 0000",
            "+1 408 555 0100 x12",
            "@handle",
            "@bo1",
            "- item",
            "- milk (2 l)",
            "-",
            "=",
            "-5",
            "- wow!",
            "a=b",
        ] {
            assert!(!runs_as_formula(text), "{text}");
        }
    }
}
