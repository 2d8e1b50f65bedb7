//! Text that a spreadsheet would run as a formula.

use std::sync::LazyLock;

use regex::Regex;

use crate::template::SPACE;

/// Text runs if it matches the first pattern, or both of the others. SQL uses them too.
///
/// Phone numbers, `@handle` and `- item` are harmless. The first pattern finds what is not: an `=`, a call, or a
/// reference to a cell, a sheet or a program. The second finds text that is all arithmetic, and the third tells that
/// from a phone number or a code, which have no cells and no signs but `-` and `/`.
pub fn formula_patterns() -> [String; 3] {
    let name = r"\p{L}\p{N}_.";
    let cell = r"[$]*(?:[A-Za-z][$]*){1,3}(?:[0-9][$]*)+";
    let reference =
        format!(r"(?s)^{SPACE}*(?:=.|[-+]{cell}(?:[^{name}$]|\z)|[-+@](?:=|.*(?:\p{{L}}[{name}]*[(]|![{name}$]|[|])))");
    let (number, open, close) = (r"[0-9.][0-9.,]*(?:[eE][-+]?[0-9]+)?", "[-+( ]*", "[)% ]*");
    let word = r"[A-Za-z_$][0-9A-Za-z_.$]*(?:\[[^\]]*\])?";
    let first = format!("(?:{word}|{open}(?:{cell}|{number}))");
    let later = format!(r#"{open}(?:{number}|{word}|"[^"]*")"#);
    let arithmetic = format!(r"^{SPACE}*[-+]{first}(?:{close}[-+*/^&=<>:]+{later})*{close}\z");
    let no_phone = format!(r"[*^&=<>]|[0-9)%] *[+]|[^ ] *[-+/(:] *{cell}(?:[^{name}$]|\z)");
    [reference, arithmetic, no_phone]
}

pub fn runs_as_formula(text: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> =
        LazyLock::new(|| formula_patterns().map(|pattern| Regex::new(&pattern).expect("a pattern")));
    let matches = |place: usize| PATTERNS[place].is_match(text);
    text.trim_start().starts_with(['=', '+', '-', '@']) && (matches(0) || (matches(1) && matches(2)))
}

#[cfg(test)]
mod tests {
    use super::runs_as_formula;

    #[test]
    fn formulas_are_told_from_ordinary_text() {
        for formula in
            ["=A1", "\t=1+1", " =x", "@SUM(1)", "-2+cmd|x", "+HYPERLINK(\"x\")", "-A1", "+$B$2*2", "-Sheet1!A1"]
                .into_iter()
                .chain([
                    "-1+A1",
                    "+1*B2",
                    "-(A1)",
                    "-rate*2",
                    "-1+Table1[x]",
                    "- A1*2",
                    "--a1",
                    "-1-$C$3",
                    "+1/B2:B9",
                    "-2^3",
                    "-1+2",
                    "+5*rate",
                    "-1 & \"x\"",
                ])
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
            "+1-408-555-0100",
            "+49 30/1234",
            "+1 408 555 0100 +1 408 555 0101",
            "+1-800-FLOWERS",
            "-10/day",
            "-1.5e+3",
            "- A4 paper",
            "- R&D",
            "-n/a",
            "- Q1 - sales",
        ] {
            assert!(!runs_as_formula(text), "{text}");
        }
    }
}
