//! The labels of total rows.

use std::sync::LazyLock;

use regex::Regex;

/// Every label that is all ASCII holds one of these, in some letter case.
pub const STEMS: [&str; 4] = ["tota", "sum", "gesamt", "ergebnis"];
/// And its word then ends with one of these, which "Consumer" and "Summer" do not.
pub const ENDINGS: [&str; 14] =
    ["", "l", "ls", "le", "les", "lt", "al", "ux", "is", "me", "ma", "summe", "betrag", "ergebnis"];
/// The labels in other scripts.
pub const OTHER_WORDS: [&str; 8] = ["Итого", "ИТОГО", "合計", "合计", "総計", "总计", "小計", "小计"];

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    /// Such as `Grand Total:`.
    Bare,
    /// Such as `North Total` or `Total for March`, but also `Total Care`, a product.
    Qualified,
}

/// For a bare label, and for a qualified one. SQL uses them too.
pub fn patterns() -> [String; 2] {
    let word = format!(
        "(?:grand|sub|sous|zwischen|end|eind)?[- ]?(?:total(?:es?|s|t)?|tota(?:al|ux|is)|sum(?:me|ma)?|\
         (?:ins)?gesamt(?:summe|betrag|ergebnis)?|ergebnis|{})(?: g[eé]n[eé]ral| geral)?",
        OTHER_WORDS.join("|")
    );
    let marks = r"[^\p{L}\p{N}]*";
    let end = format!(r"(?:{marks}|[ :]\P{{L}}*)\z");
    [format!(r"(?i)^{marks}{word}{end}"), format!(r"(?i)^(?:{marks}{word}[ :].{{0,40}}\z|.{{0,40}} {word}{end})")]
}

/// The cell that calls a row a total. A qualified label counts only in the first column, or in a row with a blank cell.
pub fn label_of<'a>(row: impl Iterator<Item = &'a str> + Clone) -> Option<(&'a str, Label)> {
    static PATTERNS: LazyLock<[Regex; 2]> =
        LazyLock::new(|| patterns().map(|pattern| Regex::new(&pattern).expect("a pattern")));
    let [bare, qualified] = &*PATTERNS;
    let places = if row.clone().any(str::is_empty) { usize::MAX } else { 1 };
    let found = row.clone().find(|cell| bare.is_match(cell)).map(|cell| (cell, Label::Bare));
    found.or_else(|| row.take(places).find(|cell| qualified.is_match(cell)).map(|cell| (cell, Label::Qualified)))
}
