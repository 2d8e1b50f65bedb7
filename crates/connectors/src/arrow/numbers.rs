//! The numbers in an array, of any width.

use std::ops::RangeInclusive;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, FixedSizeBinaryArray};
use arrow_buffer::{ArrowNativeType, IntervalDayTime, IntervalMonthDayNano, NullBuffer, ScalarBuffer, i256};
use arrow_schema::{DataType as Arrow, IntervalUnit};
use rowloom_plan::cell::temporal::MICROS_PER_DAY;

/// Where a value holds its whole number.
#[derive(Clone, Copy, PartialEq)]
pub enum Stored {
    Natively,
    /// In sixteen bytes, the lowest first.
    Int128 {
        signed: bool,
    },
    /// Hive's timestamp: the nanoseconds of a Julian day, and that day.
    Int96,
    /// The parts of an interval.
    Months,
    Days,
    Nanos {
        signed: bool,
    },
}

/// How to make a count one of Rowloom's units.
pub struct Scaling {
    pub times: i64,
    pub over: i64,
    pub range: RangeInclusive<i64>,
}

impl Scaling {
    pub const NONE: Self = Self { times: 1, over: 1, range: i64::MIN..=i64::MAX };

    #[inline]
    fn apply(&self, count: i128) -> Option<i64> {
        let whole = match self.over.into() {
            1 => count,
            over => (count % over == 0).then_some(count / over)?,
        };
        i64::try_from(whole).ok()?.checked_mul(self.times).filter(|scaled| self.range.contains(scaled))
    }
}

pub trait Counts {
    fn wide(&self, row: usize) -> i256;

    /// `None` if it needs more than 128 bits.
    fn get(&self, row: usize) -> Option<i128> {
        self.wide(row).to_i128()
    }

    /// Every row, with zero for a null. `None` if one does not fit.
    fn scaled(&self, rows: usize, nulls: Option<&NullBuffer>, scaling: &Scaling) -> Option<Vec<i64>> {
        let mut scaled = vec![0; rows];
        let mut fill = |row: usize| self.get(row).and_then(|count| scaling.apply(count)).map(|fit| scaled[row] = fit);
        match nulls {
            Some(nulls) => nulls.valid_indices().try_for_each(&mut fill)?,
            None => (0..rows).try_for_each(&mut fill)?,
        }
        Some(scaled)
    }
}

impl<T: ArrowNativeType + Into<i128>> Counts for ScalarBuffer<T> {
    fn wide(&self, row: usize) -> i256 {
        i256::from_i128(self[row].into())
    }

    #[inline]
    fn get(&self, row: usize) -> Option<i128> {
        Some(self[row].into())
    }
}

struct Computed<F>(F);

impl<F: Fn(usize) -> i256> Counts for Computed<F> {
    fn wide(&self, row: usize) -> i256 {
        self.0(row)
    }
}

fn computed(count: impl Fn(usize) -> i256 + 'static) -> Box<dyn Counts> {
    Box::new(Computed(count))
}

fn natives<T: ArrowNativeType>(array: &dyn Array) -> ScalarBuffer<T> {
    let data = array.to_data();
    ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
}

fn bytes_at<const LENGTH: usize>(array: &FixedSizeBinaryArray, row: usize, start: usize) -> [u8; LENGTH] {
    std::array::from_fn(|place| array.value(row)[start + place])
}

pub fn counts(array: &dyn Array, stored: Stored) -> Box<dyn Counts> {
    match stored {
        Stored::Natively => native_counts(array),
        Stored::Int128 { signed } => {
            let array = array.as_fixed_size_binary().clone();
            computed(move |row| match i128::from_le_bytes(bytes_at(&array, row, 0)) {
                bits if signed => i256::from_i128(bits),
                bits => i256::from_parts(bits as u128, 0),
            })
        }
        Stored::Int96 => {
            let array = array.as_fixed_size_binary().clone();
            computed(move |row| i256::from_i128(int96(&array, row)))
        }
        Stored::Months | Stored::Days | Stored::Nanos { .. } => {
            let parts = intervals(array, stored != Stored::Nanos { signed: false });
            computed(move |row| match (stored, parts(row)) {
                (Stored::Months, parts) => parts.months.into(),
                (Stored::Days, parts) => parts.days.into(),
                (_, parts) => parts.nanoseconds.into(),
            })
        }
    }
}

fn native_counts(array: &dyn Array) -> Box<dyn Counts> {
    match (array.data_type().primitive_width(), array.data_type().is_unsigned_integer()) {
        (Some(1), false) => Box::new(natives::<i8>(array)),
        (Some(2), false) => Box::new(natives::<i16>(array)),
        (Some(4), false) => Box::new(natives::<i32>(array)),
        (Some(8), false) => Box::new(natives::<i64>(array)),
        (Some(1), true) => Box::new(natives::<u8>(array)),
        (Some(2), true) => Box::new(natives::<u16>(array)),
        (Some(4), true) => Box::new(natives::<u32>(array)),
        (Some(8), true) => Box::new(natives::<u64>(array)),
        (Some(16), _) => Box::new(natives::<i128>(array)),
        _ => {
            let wide = natives::<i256>(array);
            computed(move |row| wide[row])
        }
    }
}

/// Nanoseconds since 1970. Spark lets its microseconds wrap round when it writes the furthest years, so these do too.
fn int96(array: &FixedSizeBinaryArray, row: usize) -> i128 {
    const JULIAN_1970: i64 = 2_440_588;
    let (nanos, day) = (i64::from_le_bytes(bytes_at(array, row, 0)), i32::from_le_bytes(bytes_at(array, row, 8)));
    let micros = (i64::from(day) - JULIAN_1970).wrapping_mul(MICROS_PER_DAY).wrapping_add(nanos / 1000);
    i128::from(micros) * 1000 + i128::from(nanos % 1000)
}

/// Parquet's intervals are twelve bytes, whose milliseconds have a sign only if they came from Arrow's.
fn intervals(array: &dyn Array, signed: bool) -> Box<dyn Fn(usize) -> IntervalMonthDayNano> {
    let of = |months, days, millis: i64| IntervalMonthDayNano::new(months, days, millis * 1_000_000);
    match array.data_type() {
        Arrow::Interval(IntervalUnit::YearMonth) => {
            let months = natives::<i32>(array);
            Box::new(move |row| of(months[row], 0, 0))
        }
        Arrow::Interval(IntervalUnit::DayTime) => {
            let parts = natives::<IntervalDayTime>(array);
            Box::new(move |row| of(0, parts[row].days, parts[row].milliseconds.into()))
        }
        Arrow::Interval(IntervalUnit::MonthDayNano) => {
            let parts = natives::<IntervalMonthDayNano>(array);
            Box::new(move |row| parts[row])
        }
        _ => {
            let array = array.as_fixed_size_binary().clone();
            Box::new(move |row| {
                let [months, days, millis] = [0, 4, 8].map(|start| i32::from_le_bytes(bytes_at(&array, row, start)));
                of(months, days, if signed { millis.into() } else { (millis as u32).into() })
            })
        }
    }
}

pub fn floats(array: &dyn Array) -> ScalarBuffer<f64> {
    match array.data_type() {
        Arrow::Float16 => {
            array.as_primitive::<Float16Type>().values().iter().map(|half| widened(half.to_f32())).collect()
        }
        Arrow::Float32 => array.as_primitive::<Float32Type>().values().iter().map(|short| widened(*short)).collect(),
        _ => array.as_primitive::<Float64Type>().values().clone(),
    }
}

/// A short float goes through its shortest text, so that the 32-bit 0.1 stays 0.1.
pub fn widened(short: f32) -> f64 {
    ryu_js::Buffer::new().format(short).parse().unwrap_or(short.into())
}
