//! Numbers, read exactly from their digits.

use super::DecimalMark;
use crate::MAX_DIGITS;

pub const POWERS_OF_TEN: [i128; MAX_DIGITS as usize + 1] = {
    let mut powers = [1; MAX_DIGITS as usize + 1];
    let mut i = 1;
    while i < powers.len() {
        powers[i] = powers[i - 1] * 10;
        i += 1;
    }
    powers
};

/// Any number of up to this many digits reads back from a float unchanged.
pub const FLOAT_DIGITS: u8 = 15;

#[inline]
pub fn fits_decimal(units: i128) -> bool {
    units.unsigned_abs() < POWERS_OF_TEN[MAX_DIGITS as usize] as u128
}

/// The number `units × 10^-scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub units: i128,
    pub scale: i32,
}

impl Number {
    pub fn new(units: impl Into<i128>, scale: u8) -> Self {
        Self { units: units.into(), scale: scale.into() }
    }

    /// The number that a float's text form spells.
    pub fn from_float(value: f64) -> Option<Self> {
        let mut buffer = ryu_js::Buffer::new();
        scan(buffer.format(value), DecimalMark::Point).map(|(number, _)| number)
    }

    /// A float as a spreadsheet takes it before keeping so many `places`: to 15 significant digits, which drops the noise
    /// of binary arithmetic. If the places lie beyond those digits, none is dropped.
    #[inline]
    pub fn without_noise(self, places: i32) -> Self {
        let last_significant = self.scale - self.digits() + i32::from(FLOAT_DIGITS);
        if places > last_significant {
            self
        } else {
            self.rounded(last_significant, |twice_cut, step| twice_cut >= step)
        }
    }

    /// The same number in units of `10^-scale`, if no digit is lost and it fits a decimal.
    #[inline]
    pub fn units_at(self, scale: u8) -> Option<i128> {
        let shift = i32::from(scale) - self.scale;
        if shift == 0 || self.units == 0 {
            return Some(self.units);
        }
        let factor = *POWERS_OF_TEN.get(shift.unsigned_abs() as usize)?;
        if shift > 0 {
            self.units.checked_mul(factor).filter(|units| fits_decimal(*units))
        } else {
            (self.units % factor == 0).then(|| self.units / factor)
        }
    }

    /// Rounded to at most `places`, which may be negative. `away` is given twice the size of what is cut off, and one
    /// whole step, and says whether to take a step away from zero.
    #[inline]
    pub fn rounded(self, places: i32, away: impl Fn(u128, u128) -> bool) -> Self {
        if places >= self.scale {
            return self;
        }
        let step = POWERS_OF_TEN.get((self.scale - places) as usize).copied();
        let (kept, cut): (i128, i128) =
            match (step, i64::try_from(self.units), step.and_then(|step| i64::try_from(step).ok())) {
                // Dividing 64 bits is many times quicker than dividing 128.
                (_, Ok(units), Some(step)) => ((units / step).into(), (units % step).into()),
                (Some(step), ..) => (self.units / step, self.units % step),
                (None, ..) => (0, self.units.signum()),
            };
        let is_away = cut != 0 && away(cut.unsigned_abs() * 2, step.map_or(u128::MAX, i128::unsigned_abs));
        Self { units: kept + if is_away { cut.signum() } else { 0 }, scale: places }
    }

    pub fn integer(self) -> Option<i64> {
        self.units_at(0)?.try_into().ok()
    }

    #[inline]
    pub fn nearest_float(self) -> f64 {
        // Both operands are exact as floats, so the one division rounds correctly.
        if self.units.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS && (0..=18).contains(&self.scale) {
            return self.units as i64 as f64 / POWERS_OF_TEN[self.scale as usize] as i64 as f64;
        }
        format!("{}e{}", self.units, -self.scale).parse().unwrap_or(f64::NAN)
    }

    /// The float that reads back as this same number.
    pub fn exact_float(self) -> Option<f64> {
        let float = self.nearest_float();
        let surely = self.digits() <= FLOAT_DIGITS.into() && self.scale.abs() < 250;
        (surely || Self::from_float(float)?.reduced() == self.reduced()).then_some(float)
    }

    #[inline]
    pub fn digits(self) -> i32 {
        let magnitude = self.units.unsigned_abs();
        let log = u64::try_from(magnitude).map_or_else(|_| magnitude.checked_ilog10(), u64::checked_ilog10);
        log.map_or(0, |log| log as i32 + 1)
    }

    /// Without trailing zeros, so that equal numbers are equal.
    pub fn reduced(mut self) -> Self {
        if self.units == 0 {
            return Self::new(0, 0);
        }
        while self.units % 10 == 0 {
            (self.units, self.scale) = (self.units / 10, self.scale - 1);
        }
        self
    }
}

/// How a number was written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spelling {
    pub fraction: bool,
    pub exponent: bool,
    pub ends_with_zero: bool,
    /// Its thousands are set apart by ordinary spaces, as a phone number's digits may be.
    pub spaced: bool,
    /// It is written like an identifier: `007`, `+1408`, `12E3`, `1.`.
    code: bool,
}

/// Reads a cell that is plainly a number. Identifiers that only look like one give `None`.
#[inline]
pub fn parse(cell: &str, mark: DecimalMark) -> Option<(Number, Spelling)> {
    scan(cell, mark).filter(|(number, spelling)| {
        !spelling.code && (spelling.fraction || spelling.exponent || i64::try_from(number.units).is_ok())
    })
}

/// Reads a cell that the user says is a number: `$1,200`, `(12.00)`, `12%`, `007`, `5-`.
pub fn parse_forced(cell: &str, mark: DecimalMark) -> Option<Number> {
    if let Some((number, _)) = scan(cell, mark) {
        return Some(number);
    }
    let is_currency = |c: char| matches!(c, '$' | '¢' | '£' | '¤' | '¥' | '฿' | '\u{20a0}'..='\u{20bf}');
    let unwrap = |text| str::trim_matches(text, |c: char| c.is_whitespace() || is_currency(c));
    let text = unwrap(cell);
    let (text, percent) = text.strip_suffix('%').map_or((text, false), |rest| (rest, true));
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed.or_else(|| text.strip_prefix(['-', '−'])).or_else(|| text.strip_suffix('-'));
    let text = unwrap(negated.or_else(|| text.strip_prefix('+')).unwrap_or(text));
    let (text, percent) = text.strip_suffix('%').filter(|_| !percent).map_or((text, percent), |rest| (rest, true));
    if text.starts_with(['-', '+']) {
        return None;
    }
    let (Number { units, scale }, _) = scan(text.trim_end(), mark)?;
    Some(Number { units: if negated.is_some() { -units } else { units }, scale: scale + if percent { 2 } else { 0 } })
}

struct Digits<'a> {
    rest: &'a [u8],
    units: i128,
    significant: u32,
}

impl Digits<'_> {
    /// Takes a run of digits and gives its length.
    #[inline]
    fn take(&mut self) -> Option<usize> {
        let mut count = 0;
        while let Some(digit @ 0..=9) = self.rest.get(count).map(|byte| byte.wrapping_sub(b'0')) {
            self.significant += u32::from(self.significant > 0 || digit > 0);
            if self.significant > MAX_DIGITS.into() {
                return None;
            }
            self.units = self.units * 10 + i128::from(digit);
            count += 1;
        }
        self.rest = &self.rest[count..];
        Some(count)
    }

    #[inline]
    fn skip(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}

fn scan(cell: &str, mark: DecimalMark) -> Option<(Number, Spelling)> {
    let mut digits = Digits { rest: cell.as_bytes(), units: 0, significant: 0 };
    let negative = digits.skip(b"-") || digits.skip("−".as_bytes());
    let mut spelling = Spelling { code: !negative && digits.skip(b"+"), ..Spelling::default() };
    spelling.ends_with_zero = cell.ends_with('0');
    let leading_zero = digits.rest.first() == Some(&b'0');
    let whole = digits.take()?;
    spelling.code |= leading_zero && whole > 1;

    if (1..=3).contains(&whole) && !leading_zero && digits.rest.len() >= 4 && digits.rest[0] != mark.symbol() {
        let other_mark = if mark == DecimalMark::Point { "," } else { "." };
        let separators = [other_mark, "'", "’", " ", "\u{a0}", "\u{202f}"];
        if let Some(separator) = separators.into_iter().find(|s| digits.rest.starts_with(s.as_bytes())) {
            spelling.spaced = separator == " ";
            while digits.skip(separator.as_bytes()) {
                digits.take().filter(|count| *count == 3)?;
            }
        }
    }

    let mut scale = 0;
    if digits.skip(&[mark.symbol()]) {
        scale = i32::try_from(digits.take()?).ok().filter(|places| *places < 1000)?;
        spelling.fraction = true;
        spelling.code |= scale == 0;
    }
    if whole == 0 && scale == 0 {
        return None;
    }
    if let [b'e' | b'E', exponent @ ..] = digits.rest {
        spelling.exponent = true;
        spelling.code |= !spelling.fraction && exponent.first().is_some_and(u8::is_ascii_digit);
        scale -= i32::from(str::from_utf8(exponent).ok()?.parse::<i16>().ok()?);
    } else if !digits.rest.is_empty() {
        return None;
    }
    Some((Number { units: if negative { -digits.units } else { digits.units }, scale }, spelling))
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn identifiers_are_not_numbers() {
        for code in [
            "007",
            "+1408",
            "12E3",
            "1.",
            "9223372036854775808",
            "1,23",
            "1,2345",
            "0,123",
            "-",
            ".",
            "1e",
            "00.5",
            "1-2",
        ] {
            assert!(parse(code, Point).is_none(), "{code}");
        }
    }

    #[test]
    fn the_usual_spellings_are_exact() {
        let read = |cell, mark| parse(cell, mark).map(|(number, _)| (number.units, number.scale));
        assert_eq!(read("-9223372036854775808", Point), Some((i64::MIN.into(), 0)));
        assert_eq!(read(".25", Point), Some((25, 2)));
        assert_eq!(read("1,234.50", Point), Some((123_450, 2)));
        assert_eq!(read("1.234,50", Comma), Some((123_450, 2)));
        assert_eq!(read("1\u{202f}234,5", Comma), Some((12_345, 1)));
        assert_eq!(read("1E+05", Point), Some((1, -5)));
    }

    #[test]
    fn a_forced_number_takes_accounting_spellings() {
        let read = |cell| parse_forced(cell, Point).map(|number| (number.units, number.scale));
        assert_eq!(read("($1,200.50)"), Some((-120_050, 2)));
        assert_eq!(read("$ (12.00)"), Some((-1200, 2)));
        assert_eq!(read("-€3"), Some((-3, 0)));
        assert_eq!(read("$-3"), Some((-3, 0)));
        assert_eq!(read("12.5 %"), Some((125, 3)));
        assert_eq!(read("(5%)"), Some((-5, 2)));
        assert_eq!(read("007"), Some((7, 0)));
        for misfit in ["1,5", "(-1)", "--1", "1%%", "$", "tbc", "1$2"] {
            assert_eq!(read(misfit), None, "{misfit}");
        }
    }

    #[test]
    fn a_float_must_read_back() {
        assert_eq!(Number::new(9_007_199_254_740_992_i64, 0).exact_float(), Some(9_007_199_254_740_992.0));
        assert_eq!(Number::new(9_007_199_254_740_993_i64, 0).exact_float(), None);
        assert_eq!(Number::new(30_000_000_000_000_004_i64, 17).exact_float(), Some(0.1 + 0.2));
        assert_eq!(Number { units: 1, scale: -400 }.exact_float(), None);
        assert_eq!(Number { units: 1, scale: 400 }.exact_float(), None);
    }
}
