//! Single cells: the spellings that are read, the text form that is written, and how a column gets its type.

mod evidence;
mod formula;
pub mod number;
mod spellings;
pub mod temporal;
pub mod text_form;
pub mod total;
mod typing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use evidence::Evidence;
pub use formula::{formula_patterns, runs_as_formula};
pub use spellings::Spellings;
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
