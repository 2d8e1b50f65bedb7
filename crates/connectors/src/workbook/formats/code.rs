//! Format codes, such as `00000-0000` or `#,##0.00 USD`.

use std::cmp::Ordering;

/// A format under which a number is not read as calamine gives it.
pub enum NumberFormat {
    /// It has letters, which may be taken for the parts of a date.
    WithUnit,
    /// It only pads a whole number with zeros, and may set its digits apart. One mask for each section.
    Padded(Vec<Mask>),
}

pub struct Mask {
    /// The numbers that it is for: those that compare so with a bound.
    condition: Option<(&'static [Ordering], f64)>,
    /// `0` and `#` stand for digits.
    pattern: String,
}

/// One of the parts that semicolons divide a code into.
#[derive(Default)]
struct Section {
    /// In lower case, what is neither quoted nor escaped.
    symbols: String,
    /// All that it shows, or nothing if that has more than digits and what may stand between those of a code.
    pattern: Option<String>,
    condition: Option<(&'static [Ordering], f64)>,
}

const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<>", &[Ordering::Less, Ordering::Greater]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
    ("=", &[Ordering::Equal]),
];

/// There is always one.
fn sections(code: &str) -> Vec<Section> {
    let start = || Section { pattern: Some(String::new()), ..Section::default() };
    let (mut done, mut section, mut rest) = (Vec::new(), start(), code.chars());
    while let Some(next) = rest.next() {
        match next {
            ';' => done.push(std::mem::replace(&mut section, start())),
            '"' => rest.by_ref().take_while(|c| *c != '"').for_each(|c| section.add_literal(c)),
            '\\' => rest.next().into_iter().for_each(|c| section.add_literal(c)),
            // A gap as wide as the next character, and a filling made of it.
            '_' | '*' => _ = rest.next(),
            '[' => section.add_bracket(&String::from_iter(rest.by_ref().take_while(|c| *c != ']')).to_lowercase()),
            symbol => {
                section.symbols.push(symbol.to_ascii_lowercase());
                section.show(symbol, "0#-+(): ");
            }
        }
    }
    done.push(section);
    done
}

impl Section {
    fn show(&mut self, shown: char, allowed: &str) {
        self.pattern = self.pattern.take().filter(|_| allowed.contains(shown));
        self.pattern.iter_mut().for_each(|pattern| pattern.push(shown));
    }

    fn add_literal(&mut self, literal: char) {
        self.show(literal, "-+(): ./");
    }

    /// A condition, elapsed time, a currency, or else a colour or a language.
    fn add_bracket(&mut self, text: &str) {
        let condition = |(sign, orders): &(&str, _)| Some((*orders, text.strip_prefix(*sign)?.trim().parse().ok()?));
        if let Some(condition) = COMPARISONS.iter().find_map(condition) {
            self.condition = Some(condition);
        } else if text.chars().all(|c| "hms".contains(c)) {
            self.symbols += "hh";
            self.pattern = None;
        } else if text.starts_with('$') && !text.starts_with("$-") {
            self.pattern = None;
        }
    }

    fn is_general(&self) -> bool {
        self.symbols.contains("general") || self.symbols.contains("standard")
    }

    /// A date may have zeros too, as in `ss.000` or `yyyy-mm-dd 00:00`.
    fn shows_number(&self) -> bool {
        let symbols = self.symbols.as_str();
        let starts_with_digits = symbols.starts_with('0') && !symbols.trim_start_matches('0').starts_with(':');
        let has_date_part = symbols.starts_with("s.0")
            || ["yy", "mmm", "dd", "hh", "h:", ":m", ":s", "ss"].iter().any(|part| symbols.contains(part));
        self.is_general() || symbols.contains('#') || starts_with_digits || (symbols.contains('0') && !has_date_part)
    }

    fn has_unit(&self) -> bool {
        let words = ["general", "e+", "e-"];
        words.iter().fold(self.symbols.clone(), |rest, word| rest.replace(word, "")).contains(char::is_alphabetic)
    }

    fn mask(&self) -> Option<Mask> {
        let pattern = self.pattern.as_deref()?.trim();
        let is_code = pattern.starts_with(['0', '#', '(', '+']) && pattern.ends_with(['0', '#']);
        is_code.then(|| Mask { condition: self.condition, pattern: pattern.to_owned() })
    }
}

impl Mask {
    fn pads(&self) -> bool {
        self.pattern[..self.pattern.len() - 1].contains('0')
    }

    /// Digits fill it from the right, and its first place takes all that are left.
    fn filled(&self, mut digits: String) -> String {
        let (first, mut backwards) = (self.pattern.find(['0', '#']), Vec::new());
        for (place, symbol) in self.pattern.char_indices().rev() {
            match symbol {
                '0' => backwards.push(digits.pop().unwrap_or('0')),
                '#' => backwards.extend(digits.pop()),
                separator => backwards.push(separator),
            }
            if Some(place) == first {
                backwards.extend(digits.chars().rev());
            }
        }
        backwards.into_iter().rev().collect()
    }
}

impl NumberFormat {
    pub fn of(code: &str) -> Option<Self> {
        let sections = sections(code);
        // Without conditions, the later sections are for negative numbers, zero and text.
        let chosen = sections.iter().take_while(|section| section.condition.is_some()).count() + 1;
        let masks = Vec::from_iter(sections.iter().take(chosen).map_while(Section::mask));
        if masks.iter().any(Mask::pads) {
            Some(Self::Padded(masks))
        } else {
            (sections[0].shows_number() && sections[0].has_unit()).then_some(Self::WithUnit)
        }
    }

    /// The number as it is shown, if it is padded. A fraction is not, since it would be rounded.
    pub fn padded(&self, number: f64) -> Option<String> {
        let Self::Padded(masks) = self else { return None };
        let applies =
            |mask: &&Mask| mask.condition.is_none_or(|(orders, bound)| orders.contains(&number.total_cmp(&bound)));
        let mask = masks.iter().find(applies).filter(|_| number.fract() == 0.0 && number.abs() < u64::MAX as f64)?;
        let digits = mask.filled((number.abs() as u64).to_string());
        Some(if number < 0.0 { format!("-{digits}") } else { digits })
    }
}

/// Whether a cell's own format shows a value that Rowloom would give the format `ours`, and reads back as its kind.
pub fn suits(own: &str, ours: &str) -> bool {
    let (own, ours) = (&sections(own)[0], &sections(ours)[0]);
    if ours.shows_number() {
        let has_fewer_places = ours.symbols.starts_with(&own.symbols) && ours.symbols != own.symbols;
        own.shows_number() && !has_fewer_places && !(own.is_general() && ours.symbols == "0")
    } else {
        let keeps = |parts: &[char]| !ours.symbols.contains(parts) || own.symbols.contains(parts);
        !own.shows_number() && keeps(&['y', 'd']) && keeps(&['h'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_format_that_pads_makes_text() {
        let zip = r"[<=99999]00000;00000\-0000";
        for (code, number, shown) in [
            ("00000", 2494.0, Some("02494")),
            ("00000", 1234567.0, Some("1234567")),
            ("00000", 0.0, Some("00000")),
            ("000", -5.0, Some("-005")),
            ("00000", 12.5, None),
            ("[$-409]00000_);@", 501.0, Some("00501")),
            ("000-00-0000", 12345678.0, Some("012-34-5678")),
            (r###"0#" "##" "##" "##" "##"###, 612345678.0, Some("06 12 34 56 78")),
            (r"000\.000\.000\-00", 1234567890.0, Some("012.345.678-90")),
            ("(000) 000-0000", 4085550100.0, Some("(408) 555-0100")),
            (zip, 2494.0, Some("02494")),
            (zip, 24940001.0, Some("02494-0001")),
            ("[>=0]000;-000", 5.0, Some("005")),
            ("0", 5.0, None),
            ("00.00", 5.0, None),
            ("0,000", 5.0, None),
            ("00%", 5.0, None),
            ("00/00", 5.0, None),
            (r"#\ ##0", 1234.0, None),
            (r#"00 "kg""#, 5.0, None),
            ("[$€-407]00", 5.0, None),
        ] {
            assert_eq!(NumberFormat::of(code).and_then(|format| format.padded(number)).as_deref(), shown, "{code}");
        }
    }

    #[test]
    fn a_unit_is_told_from_the_parts_of_a_date() {
        let has_unit = |code| matches!(NumberFormat::of(code), Some(NumberFormat::WithUnit));
        for code in ["#,##0.00 USD", "0.00 EUR", "CHF 0.00", "Rs.0.00", "0.0 mm", "0 classes", "General h", "Standard"]
        {
            assert!(has_unit(code), "{code}");
        }
        for code in ["General", "0.00E+00", "d/m/yy", "mm:ss.0", "[s].00", "yyyy-mm-dd 00:00", "00:mm:ss", "h:00"] {
            assert!(!has_unit(code), "{code}");
        }
    }

    #[test]
    fn a_cell_keeps_a_format_that_shows_its_new_value() {
        for (own, ours, is_kept) in [
            ("#,##0.00 USD", "0.0", true),
            ("General", "0.00", true),
            ("General", "0", false),
            ("0.0", "0.00", false),
            ("@", "General", false),
            ("d/m/yy", "General", false),
            ("d/m/yy", "yyyy-mm-dd", true),
            ("d/m/yy", "yyyy-mm-dd hh:mm:ss", false),
            ("[h]:mm", "yyyy-mm-dd", false),
            ("General", "hh:mm:ss.000", false),
        ] {
            assert_eq!(suits(own, ours), is_kept, "{own} for {ours}");
        }
    }
}
