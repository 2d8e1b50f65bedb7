//! The usual spellings of dates and times.

use chrono::{Datelike, NaiveDate};

use super::DateOrder;
use crate::DataType;

pub const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_DAY: i64 = 86_400 * MICROS_PER_SECOND;
/// The days since 1970 that a date can be: the years 0 to 9999.
pub const DAYS: std::ops::RangeInclusive<i64> = -719_528..=2_932_896;
const DAYS_BEFORE_1970: i64 = 719_163;

#[inline]
pub fn days_of(date: NaiveDate) -> i64 {
    i64::from(date.num_days_from_ce()) - DAYS_BEFORE_1970
}

#[inline]
pub fn date_of(days: i64) -> Option<NaiveDate> {
    NaiveDate::from_num_days_from_ce_opt(days.checked_add(DAYS_BEFORE_1970)?.try_into().ok()?)
}

/// A date, perhaps with a time of day and a zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub days: i64,
    pub time: Option<i64>,
    /// Microseconds ahead of UTC.
    pub offset: Option<i64>,
    /// The year had two digits, and was taken to lie in 1969 to 2068.
    pub short_year: bool,
    /// Written `04.03.2026`, which by custom is day first.
    pub dotted: bool,
}

impl Moment {
    pub fn dtype(self) -> DataType {
        match (self.time, self.offset) {
            (None, _) => DataType::Date,
            (_, None) => DataType::Datetime,
            _ => DataType::Timestamp,
        }
    }

    /// The value as `dtype` holds it, unless that would lose a time of day. A type with no zone takes the local time.
    #[inline]
    pub fn held_as(self, dtype: DataType) -> Option<i64> {
        let (time, offset) = (self.time.unwrap_or(0), self.offset.unwrap_or(0));
        match dtype {
            DataType::Date if time == 0 => Some(self.days),
            DataType::Datetime => Some(self.days * MICROS_PER_DAY + time),
            DataType::Timestamp => Some(self.days * MICROS_PER_DAY + time - offset),
            _ => None,
        }
    }
}

/// Reads exactly `2026-03-04` or `2026-03-04 13:05:00`: the spellings that most files use, read without searching.
#[inline(always)]
pub fn parse_plain(cell: &[u8]) -> Option<Moment> {
    let pair = |tens: u8, ones: u8| {
        let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
        (tens < 10 && ones < 10).then(|| u32::from(tens * 10 + ones))
    };
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, ref rest @ ..] = cell else { return None };
    let days = day_number(pair(y1, y2)? * 100 + pair(y3, y4)?, pair(m1, m2)?, pair(d1, d2)?)?;
    let time = match *rest {
        [] => None,
        [b' ' | b'T', h1, h2, b':', m1, m2, b':', s1, s2] => {
            Some(time_of_day(pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?)?)
        }
        _ => return None,
    };
    Some(Moment { days, time, ..Moment::default() })
}

/// Reads a date in any usual spelling. `order` matters only to those like `03/04/2026`.
pub fn parse_moment(cell: &str, order: DateOrder) -> Option<Moment> {
    let mut text = Cursor(cell.as_bytes());
    let mut moment = text.date(order)?;
    if !text.0.is_empty() {
        text.skip(b",");
        if !(text.skip(b"T") || text.spaces()) {
            return None;
        }
        moment.time = Some(text.time()?);
        if !text.0.is_empty() {
            moment.offset = Some(text.zone()?);
        }
    }
    text.0.is_empty().then_some(moment)
}

/// A cell such as `26/03/04`, read with its year first. `None` for any other spelling, or if there is no such date.
pub fn parse_year_first(cell: &str) -> Option<Moment> {
    let [b'0'..=b'9', b'0'..=b'9', b'/' | b'-', b'0'..=b'9', ..] = cell.as_bytes() else { return None };
    parse_moment(&format!("20{cell}"), DateOrder::Dmy)
}

pub fn parse_time(cell: &str) -> Option<i64> {
    let mut text = Cursor(cell.as_bytes());
    text.time().filter(|_| text.0.is_empty())
}

/// Counting from March of the year -400 puts leap days last and keeps every number positive. This arithmetic is here
/// because calling a calendar library for each cell took an eighth of a whole run.
const DAYS_FROM_MARCH_TO_1970: i64 = 865_565;

/// The days since 1970 of a date in the years 0 to 9999, if there is such a date.
#[inline]
pub fn day_number(year: u32, month: u32, day: u32) -> Option<i64> {
    if year > 9999
        || !(1..=12).contains(&month)
        || day == 0
        || (day > 28 && NaiveDate::from_ymd_opt(year as i32, month, day).is_none())
    {
        return None;
    }
    let (years, months) = if month > 2 { (year + 400, month - 3) } else { (year + 399, month + 9) };
    let days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1;
    Some(i64::from(days) - DAYS_FROM_MARCH_TO_1970)
}

/// The year, month and day of a date within [`DAYS`].
#[inline]
pub fn year_month_day(days: i64) -> [u32; 3] {
    let quarter_days = 4 * (days + DAYS_FROM_MARCH_TO_1970) as u32 + 3;
    let (centuries, in_century) = (quarter_days / 146_097, (quarter_days % 146_097) | 3);
    let (years, in_year) = (100 * centuries + in_century / 1461, in_century % 1461 / 4);
    let (months, day) = ((5 * in_year + 2) / 153, (5 * in_year + 2) % 153 / 5 + 1);
    if months < 10 { [years - 400, months + 3, day] } else { [years - 399, months - 9, day] }
}

#[inline]
fn time_of_day(hour: u32, minute: u32, second: u32) -> Option<i64> {
    (hour < 24 && minute < 60 && second < 60).then(|| i64::from(hour * 3600 + minute * 60 + second) * MICROS_PER_SECOND)
}

#[derive(Clone, Copy)]
enum Part {
    Digits { value: u32, count: usize },
    Month(u32),
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, word: &[u8]) -> bool {
        let found = self.0.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word));
        found.map(|(_, rest)| self.0 = rest).is_some()
    }

    fn spaces(&mut self) -> bool {
        !self.take_while(|byte| *byte == b' ').is_empty() || self.skip("\u{202f}".as_bytes())
    }

    fn digits(&mut self, counts: std::ops::RangeInclusive<usize>) -> Option<(u32, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        counts.contains(&digits.len()).then(|| (value(), digits.len()))
    }

    fn part(&mut self) -> Option<Part> {
        if self.0.first()?.is_ascii_digit() {
            let (value, count) = self.digits(1..=4)?;
            let _ordinal = count <= 2 && [b"st", b"nd", b"rd", b"th"].iter().any(|suffix| self.skip(*suffix));
            return Some(Part::Digits { value, count });
        }
        let word = str::from_utf8(self.take_while(u8::is_ascii_alphabetic)).ok()?;
        let month = if word.eq_ignore_ascii_case("sept") { chrono::Month::September } else { word.parse().ok()? };
        Some(Part::Month(month.number_from_month()))
    }

    fn separator(&mut self) -> &'a [u8] {
        self.take_while(|byte| b"-/., ".contains(byte))
    }

    fn date(&mut self, order: DateOrder) -> Option<Moment> {
        use Part::{Digits, Month};
        let (first, gap, second, second_gap, third) =
            (self.part()?, self.separator(), self.part()?, self.separator(), self.part()?);
        let numeric = gap == second_gap && matches!(gap, b"-" | b"/" | b".");
        let mut dotted = false;
        let (year, month, day) = match (first, second, third) {
            (year @ Digits { count: 4, .. }, Digits { value, count: 1..=2 }, day) if numeric => (year, value, day),
            (year @ Digits { count: 4, .. }, Month(month), day)
            | (day, Month(month), year)
            | (Month(month), day, year) => (year, month, day),
            (Digits { value: a, count: a_count @ 1..=2 }, Digits { value: b, count: b_count @ 1..=2 }, year)
                if numeric =>
            {
                // `1.2.10` is a version and `1-2-10` a code.
                if gap != b"/" && a_count + b_count < 4 && !matches!(year, Digits { count: 4, .. }) {
                    return None;
                }
                dotted = gap == b".";
                let (month, value) = if order == DateOrder::Dmy { (b, a) } else { (a, b) };
                (year, month, Digits { value, count: 2 })
            }
            _ => return None,
        };
        let (Digits { value: year, count: year_digits @ (2 | 4) }, Digits { value: day, count: 1..=2 }) = (year, day)
        else {
            return None;
        };
        let short_year = year_digits == 2;
        // Outside ISO's spelling, a year such as 0123 is more likely part of a code.
        if gap.is_empty()
            || second_gap.is_empty()
            || (!short_year && year < 1000 && !matches!(first, Digits { count: 4, .. }))
        {
            return None;
        }
        let century = if !short_year {
            0
        } else if year < 69 {
            2000
        } else {
            1900
        };
        Some(Moment { days: day_number(century + year, month, day)?, short_year, dotted, ..Moment::default() })
    }

    fn time(&mut self) -> Option<i64> {
        let (mut hour, _) = self.digits(1..=2)?;
        let (minute, _) = self.skip(b":").then(|| self.digits(2..=2))??;
        let (mut second, mut micros) = (0, 0);
        if self.skip(b":") {
            second = self.digits(2..=2)?.0;
            if self.skip(b".") {
                let (fraction, count) = self.digits(1..=9)?;
                let nanos = fraction * 10_u32.pow(9 - count as u32);
                micros = nanos.is_multiple_of(1000).then_some(nanos / 1000)?;
            }
        }
        let mut ahead = *self;
        ahead.spaces();
        let afternoon = ahead.skip(b"pm");
        if afternoon || ahead.skip(b"am") {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + if afternoon { 12 } else { 0 })?;
            *self = ahead;
        }
        Some(time_of_day(hour, minute, second)? + i64::from(micros))
    }

    fn zone(&mut self) -> Option<i64> {
        self.spaces();
        if self.skip(b"Z") || self.skip(b"UTC") || self.skip(b"GMT") {
            return Some(0);
        }
        let sign = if self.skip(b"+") { 1 } else { self.skip(b"-").then_some(-1)? };
        let (hours, minutes) = match self.digits(2..=4)? {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) if self.skip(b":") => (hours, self.digits(2..=2)?.0),
            (hours, 2) => (hours, 0),
            _ => return None,
        };
        (hours <= 14).then_some(sign * time_of_day(hours, minutes, 0)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    fn read(cell: &str) -> Option<String> {
        let moment = parse_moment(cell, DateOrder::Dmy)?;
        assert!(parse_plain(cell.as_bytes()).is_none_or(|plain| plain == moment));
        Value::Int(moment.held_as(moment.dtype())?).text(moment.dtype()).map(String::from)
    }

    #[test]
    fn dates_in_the_usual_spellings() {
        for cell in [
            "2026-03-04",
            "2026/3/4",
            "4 Mar 2026",
            "04-MAR-2026",
            "March 4th, 2026",
            "Mar. 4, 2026",
            "04.03.2026",
            "4/3/26",
        ] {
            assert_eq!(read(cell).as_deref(), Some("2026-03-04"), "{cell}");
        }
        for cell in
            ["2026-02-30", "2026-03", "1.2.10", "12-10-0042", "4 Marx 2026", "2026-03/04", "2026-03-04x", "0000-00-00"]
        {
            assert_eq!(read(cell), None, "{cell}");
        }
    }

    #[test]
    fn the_calendar_agrees_with_chrono_on_every_day() {
        for days in DAYS {
            let date = date_of(days).unwrap();
            assert_eq!(year_month_day(days), [date.year() as u32, date.month(), date.day()]);
            assert_eq!(day_number(date.year() as u32, date.month(), date.day()), Some(days));
        }
    }

    #[test]
    fn times_and_zones() {
        assert_eq!(read("2026-03-04 13:05:00").as_deref(), Some("2026-03-04 13:05:00"));
        assert_eq!(read("4/3/2026 12:05 AM").as_deref(), Some("2026-03-04 00:05:00"));
        assert_eq!(read("1969-12-31T23:59:59.250").as_deref(), Some("1969-12-31 23:59:59.250"));
        assert_eq!(read("2026-03-04T00:05:00+01:00").as_deref(), Some("2026-03-03T23:05:00Z"));
        assert_eq!(read("2026-03-04 13:05:00.1234567"), None, "a digit past microseconds would be lost");
        assert_eq!(parse_time("24:00"), None);
    }
}
