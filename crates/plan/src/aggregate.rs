//! Aggregates: what each takes and gives, and how it is worked out. Groups and windows share this.

use std::collections::HashSet;

use serde::Serialize;

use crate::cell::number::{Number, POWERS_OF_TEN, fits_decimal};
use crate::{DataType, Field, Notice, Value, quoted};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Aggregate {
    /// Of the values that are not null.
    Count,
    Sum,
    Average,
    Min,
    Max,
    /// Between the two nearest values, at this fraction of the way from the least to the greatest.
    Percentile(f64),
    /// Of a sample.
    Variance,
    StandardDeviation,
    /// The first row's value, even if that is null.
    First,
    Last,
    /// The values as text, with this between them.
    Joined(String),
    /// The same, over each value once.
    Distinct(Box<Aggregate>),
}

impl Aggregate {
    /// `None` if it does not take values of this type.
    pub fn result_type(&self, of: DataType) -> Option<DataType> {
        let is_number = of.is_number() || of == DataType::Empty;
        match self {
            Self::Count => Some(DataType::Integer),
            Self::Sum => is_number.then_some(of),
            Self::Average | Self::Percentile(_) | Self::Variance | Self::StandardDeviation => {
                is_number.then_some(DataType::Float)
            }
            Self::Min | Self::Max | Self::First | Self::Last => Some(of),
            Self::Joined(_) => Some(DataType::Text),
            Self::Distinct(inner) => inner.result_type(of),
        }
    }
}

/// The sum does not fit its type.
pub struct Overflow;

/// Floats whose sum has grown too large are added in this unit, 2^64, since their average still fits.
pub const LARGE_UNIT: f64 = 18_446_744_073_709_551_616.0;

impl Overflow {
    pub fn notice(Field { name, dtype }: &Field) -> Box<Notice> {
        Notice::error(
            "formula.failed",
            format!("In column {}, a sum is too large for {}.", quoted(name), dtype.name().noun()),
        )
        .column(name)
        .hint(if *dtype == DataType::Float {
            "Divide the values by a large number first."
        } else {
            "Give the column that is summed the type Decimal or Floating point."
        })
    }
}

/// The state of one aggregate over the values so far. Every call must pass the same aggregate and type.
#[derive(Clone, Default)]
pub enum Accumulator {
    #[default]
    Nothing,
    Count(u64),
    /// `wraps` counts the times that the sum has passed 128 bits, since later values may bring it back.
    Exact {
        sum: i128,
        wraps: i32,
        count: u64,
    },
    /// `lost` holds what rounding has taken from the sum.
    Float {
        sum: f64,
        lost: f64,
        count: u64,
        in_large_units: bool,
    },
    Spread {
        mean: f64,
        squares: f64,
        count: u64,
        all_finite: bool,
    },
    Chosen(Value<'static>),
    Numbers(Vec<f64>),
    Text(Vec<u8>),
    Distinct(Box<(HashSet<Value<'static>>, Accumulator)>),
}

impl Accumulator {
    #[inline]
    pub fn add(&mut self, aggregate: &Aggregate, value: &Value, dtype: DataType) {
        match (&mut *self, value) {
            (Self::Exact { sum, wraps, count }, Value::Int(_) | Value::Wide(_)) => {
                let (total, wrapped) = sum.overflowing_add(value.units());
                (*sum, *count) = (total, *count + 1);
                *wraps += if wrapped { value.units().signum() as i32 } else { 0 };
            }
            (Self::Count(count), _) => *count += u64::from(!value.is_null()),
            _ => self.add_any(aggregate, value, dtype),
        }
    }

    fn add_any(&mut self, aggregate: &Aggregate, value: &Value, dtype: DataType) {
        match (aggregate, &mut *self) {
            (Aggregate::First, Self::Chosen(_)) => {}
            (Aggregate::First | Aggregate::Last, _) => *self = Self::Chosen(value.clone().into_owned()),
            _ if value.is_null() => {}
            (_, Self::Nothing) => {
                *self = match aggregate {
                    Aggregate::Count => Self::Count(0),
                    Aggregate::Sum | Aggregate::Average if dtype == DataType::Float => {
                        Self::Float { sum: 0.0, lost: 0.0, count: 0, in_large_units: false }
                    }
                    Aggregate::Sum | Aggregate::Average => Self::Exact { sum: 0, wraps: 0, count: 0 },
                    Aggregate::Variance | Aggregate::StandardDeviation => {
                        Self::Spread { mean: 0.0, squares: 0.0, count: 0, all_finite: true }
                    }
                    Aggregate::Percentile(_) => Self::Numbers(Vec::new()),
                    Aggregate::Distinct(_) => Self::Distinct(Box::default()),
                    Aggregate::Joined(_) => {
                        return *self = Self::Text(value.text(dtype).unwrap_or_default().into_owned().into());
                    }
                    _ => return *self = Self::Chosen(value.clone().into_owned()),
                };
                self.add(aggregate, value, dtype);
            }
            (_, Self::Float { sum, lost, count, in_large_units }) => {
                let value = value.float(dtype);
                if !*in_large_units && (*sum + value).is_infinite() && sum.is_finite() && value.is_finite() {
                    (*sum, *lost, *in_large_units) = (*sum / LARGE_UNIT, *lost / LARGE_UNIT, true);
                }
                let (value, before) = (if *in_large_units { value / LARGE_UNIT } else { value }, *sum);
                (*sum, *count) = (before + value, *count + 1);
                *lost += if before.abs() >= value.abs() { (before - *sum) + value } else { (value - *sum) + before };
            }
            (_, Self::Spread { mean, squares, count, all_finite }) => {
                *all_finite &= value.float(dtype).is_finite();
                let step = value.float(dtype) - *mean;
                *count += 1;
                *mean += step / *count as f64;
                *squares += step * (value.float(dtype) - *mean);
            }
            // In units, so that the middle of 0.1 and 0.2 is 0.15.
            (_, Self::Numbers(numbers)) => {
                numbers.push(if dtype == DataType::Float { value.float(dtype) } else { value.units() as f64 })
            }
            (Aggregate::Joined(separator), Self::Text(text)) => {
                text.extend_from_slice(separator.as_bytes());
                value.write(dtype, text);
            }
            (Aggregate::Distinct(inner), Self::Distinct(state)) => {
                let is_new = state.0.insert(value.clone().into_owned());
                is_new.then(|| state.1.add(inner, value, dtype));
            }
            (Aggregate::Min, Self::Chosen(least)) if value.order(least).is_lt() => *least = value.clone().into_owned(),
            (Aggregate::Max, Self::Chosen(greatest)) if value.order(greatest).is_gt() => {
                *greatest = value.clone().into_owned()
            }
            _ => {}
        }
    }

    /// Takes back a value that was added, if that can be done exactly.
    pub fn remove(&mut self, value: &Value) -> bool {
        match self {
            Self::Nothing | Self::Count(_) | Self::Exact { .. } if value.is_null() => {}
            Self::Count(count) => *count -= 1,
            Self::Exact { count: 1, .. } => *self = Self::Nothing,
            Self::Exact { sum, wraps: 0, count } if sum.checked_sub(value.units()).is_some() => {
                (*sum, *count) = (*sum - value.units(), *count - 1)
            }
            _ => return false,
        }
        true
    }

    pub fn result(&mut self, aggregate: &Aggregate, dtype: DataType) -> Result<Value<'_>, Overflow> {
        let unit = POWERS_OF_TEN[usize::from(dtype.scale().unwrap_or(0))] as f64;
        Ok(match (aggregate, self) {
            (Aggregate::Distinct(inner), Self::Distinct(state)) => return state.1.result(inner, dtype),
            (Aggregate::Distinct(inner), nothing) => return nothing.result(inner, dtype),
            (Aggregate::Count, Self::Nothing) => Value::Int(0),
            (_, Self::Count(count)) => Value::Int(*count as i64),
            (Aggregate::Average, &mut Self::Exact { sum, wraps, count }) => {
                Value::Float((sum as f64 + f64::from(wraps) * 2_f64.powi(128)) / (count as f64 * unit))
            }
            (_, &mut Self::Exact { sum, wraps: 0, .. }) if dtype == DataType::Integer => {
                Value::Int(Number::new(sum, 0).integer().ok_or(Overflow)?)
            }
            (_, &mut Self::Exact { sum, wraps: 0, .. }) if fits_decimal(sum) => Value::Wide(sum),
            (_, Self::Exact { .. }) => return Err(Overflow),
            (_, &mut Self::Float { sum, .. }) if !sum.is_finite() => Value::Float(sum),
            (_, &mut Self::Float { sum, lost, count, in_large_units }) => {
                let divisor = if *aggregate == Aggregate::Average { count as f64 } else { 1.0 };
                let result = (sum + lost) / divisor * if in_large_units { LARGE_UNIT } else { 1.0 };
                Value::Float(Some(result).filter(|result| result.is_finite()).ok_or(Overflow)?)
            }
            (_, Self::Spread { squares, all_finite: true, .. }) if !squares.is_finite() => return Err(Overflow),
            (Aggregate::Variance, &mut Self::Spread { squares, count: count @ 2.., .. }) => {
                Value::Float(squares / (count - 1) as f64)
            }
            (_, &mut Self::Spread { squares, count: count @ 2.., .. }) => {
                Value::Float((squares / (count - 1) as f64).sqrt())
            }
            (Aggregate::Percentile(fraction), Self::Numbers(numbers)) => {
                let place = fraction * (numbers.len() - 1) as f64;
                let (_, below, higher) = numbers.select_nth_unstable_by(place as usize, f64::total_cmp);
                let above = higher.iter().copied().min_by(f64::total_cmp).filter(|_| place.fract() > 0.0);
                // The distance between two floats may be too large for a third, but that between their halves is not.
                let between = |above: f64| (*below / 2.0 + (above / 2.0 - *below / 2.0) * place.fract()) * 2.0;
                Value::Float(above.map_or(*below, between) / unit)
            }
            (_, Self::Chosen(value)) => value.borrowed(),
            (_, Self::Text(text)) => Value::Text(String::from_utf8_lossy(text)),
            _ => Value::Null,
        })
    }
}
