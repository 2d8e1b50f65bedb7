//! What a column's cells say about its type. Evidence from parts of a column merges, so parts are read in parallel.

use super::number::{self, Number, Spelling};
use super::temporal::{self, Moment};
use super::{DateOrder, DecimalMark, Reading, parse_boolean};
use crate::{DataType, MAX_DIGITS};

/// More places than this mark a column as the output of floating-point arithmetic.
const MOST_DECIMAL_PLACES: i32 = 12;

/// Each way of reading the column stays possible until a cell rules it out.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub(super) has_values: bool,
    /// Some cell holds only spaces: null among numbers or dates, but kept in text.
    pub(super) has_spaces: bool,
    pub(super) boolean: bool,
    pub(super) time: bool,
    /// By [`DecimalMark`].
    pub(super) numbers: [Option<Numbers>; 2],
    /// By [`DateOrder`].
    pub(super) moments: [Option<Moments>; 2],
    /// The first cell whose value depends on the decimal mark or the date order.
    pub(super) two_way: Option<Box<str>>,
    /// The first cell with a two-digit year.
    pub(super) short_year: Option<Box<str>>,
    /// The cell that made the column text, if the cells around it have a type or it is an amount such as `$5`.
    pub(super) spoiler: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Numbers {
    places: i32,
    whole_digits: i32,
    fraction: bool,
    exponent: bool,
    pub(super) spaced: bool,
    not_a_float: bool,
    /// The fewest places of a cell that has some.
    fewest_places: Option<i32>,
    /// The most places of a cell that ends with a zero.
    most_padded_places: i32,
}

impl Numbers {
    fn of(number: Number, spelling: Spelling, already_not_a_float: bool) -> Self {
        Self {
            places: number.scale.max(0),
            whole_digits: number.digits() - number.scale,
            fraction: spelling.fraction,
            exponent: spelling.exponent,
            spaced: spelling.spaced,
            not_a_float: already_not_a_float || number.exact_float().is_none(),
            fewest_places: spelling.fraction.then_some(number.scale),
            most_padded_places: if spelling.ends_with_zero { number.scale } else { 0 },
        }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            places: self.places.max(other.places),
            whole_digits: self.whole_digits.max(other.whole_digits),
            fraction: self.fraction || other.fraction,
            exponent: self.exponent || other.exponent,
            spaced: self.spaced || other.spaced,
            not_a_float: self.not_a_float || other.not_a_float,
            fewest_places: self.fewest_places.into_iter().chain(other.fewest_places).min(),
            most_padded_places: self.most_padded_places.max(other.most_padded_places),
        }
    }

    pub(super) fn dtype(self) -> Option<DataType> {
        if (self.exponent || self.places > MOST_DECIMAL_PLACES) && !self.not_a_float {
            Some(DataType::Float)
        } else if self.fraction || self.exponent {
            (self.whole_digits + self.places <= MAX_DIGITS.into())
                .then_some(DataType::Decimal { scale: self.places as u8 })
        } else {
            // With no fraction anywhere, `612 345 678` is as likely a phone number.
            (!self.spaced).then_some(DataType::Integer)
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub(super) dtype: DataType,
    /// No cell that can be read two ways is written other than with dots.
    pub(super) dotted: bool,
}

impl Moments {
    fn merge(self, other: Self) -> Option<Self> {
        Some(Self { dtype: self.dtype.common(other.dtype)?, dotted: self.dotted && other.dotted })
    }
}

impl Default for Evidence {
    fn default() -> Self {
        Self {
            has_values: false,
            has_spaces: false,
            boolean: true,
            time: true,
            numbers: [Some(Numbers::default()); 2],
            moments: [Some(Moments { dtype: DataType::Empty, dotted: true }); 2],
            two_way: None,
            short_year: None,
            spoiler: None,
        }
    }
}

impl Evidence {
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut evidence, mut cells) = (Self::default(), cells.into_iter());
        let mut follows_values = false;
        while let Some(cell) = cells.next() {
            evidence.observe(cell);
            if evidence.is_only_text() {
                let mut next = Self::default();
                cells.take(8).for_each(|cell| next.observe(cell));
                let neighbours_have_a_type = (follows_values || next.has_values) && !next.is_only_text();
                // An identifier such as 007 is text for a plain reason, and needs no remark.
                let is_code = cell.trim().bytes().all(|byte| byte.is_ascii_digit() || b"+eE".contains(&byte));
                let is_amount = DecimalMark::BOTH.iter().any(|mark| number::parse_forced(cell.trim(), *mark).is_some());
                evidence.spoiler = (!is_code && (neighbours_have_a_type || is_amount)).then(|| cell.into());
                break;
            }
            follows_values = evidence.has_values;
        }
        evidence
    }

    pub fn observe(&mut self, raw: &str) {
        let cell = raw.trim();
        if cell.is_empty() {
            self.has_spaces |= !raw.is_empty();
            return;
        }
        self.has_values = true;
        self.boolean = self.boolean && parse_boolean(cell).is_some();
        self.time = self.time && temporal::parse_time(cell).is_some();
        if self.numbers.iter().any(Option::is_some) {
            self.observe_number(cell);
        }
        if self.moments.iter().any(Option::is_some) {
            self.observe_moment(cell);
        }
    }

    fn observe_number(&mut self, cell: &str) {
        let read = DecimalMark::BOTH.map(|mark| self.numbers[mark as usize].and_then(|_| number::parse(cell, mark)));
        match read {
            [Some((point, _)), Some((comma, _))] if point != comma => {
                _ = self.two_way.get_or_insert_with(|| cell.into())
            }
            // `192.168.100.200` is an address before it is a number.
            [None, Some(_)] if cell.parse::<std::net::Ipv4Addr>().is_ok() => return self.numbers = [None; 2],
            _ => {}
        }
        for (numbers, read) in self.numbers.iter_mut().zip(read) {
            *numbers = numbers
                .zip(read)
                .map(|(so_far, (number, spelling))| so_far.merge(Numbers::of(number, spelling, so_far.not_a_float)));
        }
    }

    fn observe_moment(&mut self, cell: &str) {
        let read =
            DateOrder::BOTH.map(|order| self.moments[order as usize].and_then(|_| temporal::parse_moment(cell, order)));
        let two_way = matches!(read, [Some(day_first), Some(month_first)] if day_first != month_first);
        if two_way {
            self.two_way.get_or_insert_with(|| cell.into());
        }
        if read.iter().flatten().any(|moment| moment.short_year) {
            self.short_year.get_or_insert_with(|| cell.into());
        }
        let shape = |moment: Moment| Moments { dtype: moment.dtype(), dotted: moment.dotted || !two_way };
        for (moments, read) in self.moments.iter_mut().zip(read) {
            *moments = moments.zip(read).and_then(|(so_far, moment)| so_far.merge(shape(moment)));
        }
    }

    /// Adds the evidence of later cells.
    pub fn merge(&mut self, later: Self) {
        if !self.is_only_text() {
            self.spoiler = later.spoiler;
        }
        self.has_values |= later.has_values;
        self.has_spaces |= later.has_spaces;
        self.boolean &= later.boolean;
        self.time &= later.time;
        for way in 0..2 {
            self.numbers[way] = self.numbers[way].zip(later.numbers[way]).map(|(a, b)| a.merge(b));
            self.moments[way] = self.moments[way].zip(later.moments[way]).and_then(|(a, b)| a.merge(b));
        }
        self.two_way = self.two_way.take().or(later.two_way);
        self.short_year = self.short_year.take().or(later.short_year);
    }

    /// Whether the column is worth a look by [`super::Spellings`]. One whose numbers are all written alike is not.
    pub fn may_spell_a_number_twice(&self, reading: &Reading) -> bool {
        let numbers = self.numbers[reading.conversion().mark as usize].unwrap_or_default();
        matches!(reading.dtype, DataType::Decimal { .. })
            && numbers.fewest_places.is_some_and(|fewest| fewest < numbers.most_padded_places)
    }

    /// Nothing that follows can change the outcome.
    pub fn is_only_text(&self) -> bool {
        !self.boolean
            && !self.time
            && self.numbers.iter().all(Option::is_none)
            && self.moments.iter().all(Option::is_none)
    }
}
