//! `+`, `-`, `*` and `/`. A result that does not fit is an error, and never wraps or rounds.

use std::borrow::Cow;

use polars::prelude::Column;
use polars_arrow::array::PrimitiveArray;
use polars_arrow::bitmap::{Bitmap, MutableBitmap};
use polars_arrow::compute::utils::combine_validities_and;
use polars_arrow::types::NativeType;
use rowloom_connectors::Cells;
use rowloom_plan::cell::number::{Number, POWERS_OF_TEN, fits_decimal};
use rowloom_plan::{Arithmetic, DataType, Expr, Result, Trouble};

use super::Site;

pub fn apply(operator: Arithmetic, call: &Expr, sides: [&Column; 2], position: u64, site: &Site) -> Result<Column> {
    let ([left, right], types) = (sides.map(Cells::of), [0, 1].map(|side| call.children()[side].dtype));
    let mut rows =
        Rows { validity: combine_validities_and(left.validity(), right.validity()), without_value: Vec::new() };
    let scales = types.map(DataType::scale);
    let result =
        match (&left, &right, operator, scales) {
            (Cells::Int(a), Cells::Int(b), Arithmetic::Add, _) => {
                Cells::Int(rows.each(a.values(), b.values(), i64::checked_add))
            }
            (Cells::Int(a), Cells::Int(b), Arithmetic::Subtract, _) => {
                Cells::Int(rows.each(a.values(), b.values(), i64::checked_sub))
            }
            (Cells::Int(a), Cells::Int(b), Arithmetic::Multiply, _) => {
                Cells::Int(rows.each(a.values(), b.values(), i64::checked_mul))
            }
            (.., [Some(left_scale), Some(right_scale)]) => {
                let (a, b) = (&units(&left)[..], &units(&right)[..]);
                let factors =
                    [left_scale, right_scale].map(|own| POWERS_OF_TEN[usize::from(left_scale.max(right_scale) - own)]);
                let exact = |result: Option<i128>| result.filter(|units| fits_decimal(*units));
                match operator {
                    Arithmetic::Add => Cells::Wide(
                        rows.each(a, b, |a, b| exact(times(a, factors[0])?.checked_add(times(b, factors[1])?))),
                    ),
                    Arithmetic::Subtract => Cells::Wide(
                        rows.each(a, b, |a, b| exact(times(a, factors[0])?.checked_sub(times(b, factors[1])?))),
                    ),
                    Arithmetic::Multiply => Cells::Wide(rows.each(a, b, |a, b| exact(times(a, b)))),
                    // Dividing whole numbers of the same unit makes 0.3 / 0.1 exactly 3.
                    Arithmetic::Divide => {
                        let factors = factors.map(as_float);
                        Cells::Float(rows.each(a, b, |a, b| {
                            (b != 0).then(|| (as_float(a) * factors[0]) / (as_float(b) * factors[1]))
                        }))
                    }
                }
            }
            _ => {
                let work = |a: f64, b: f64| [a + b, a - b, a * b, a / b][operator as usize];
                let has_value = |a: f64, b: f64| work(a, b).is_finite() || !(a.is_finite() && b.is_finite());
                Cells::Float(rows.each(&floats(&left, types[0]), &floats(&right, types[1]), |a, b| {
                    has_value(a, b).then(|| work(a, b))
                }))
            }
        };
    let by_zero = |row: &usize| operator == Arithmetic::Divide && right.get(*row).float(types[1]) == 0.0;
    if let Some(row) = rows.without_value.iter().find(|row| !by_zero(row)).or(rows.without_value.first()) {
        let [a, b] = [(&left, types[0]), (&right, types[1])]
            .map(|(cells, dtype)| cells.get(*row).text(dtype).unwrap_or_default().into_owned());
        let trouble =
            if by_zero(row) { Trouble::Blank("divides by zero") } else { Trouble::Fail("is too large for its type") };
        site.report(
            &trouble,
            format!("{a} {} {b}", ['+', '-', '*', '/'][operator as usize]),
            rows.without_value.len() as u64,
            position,
        )?;
    }
    Ok(result.into_column())
}

struct Rows {
    validity: Option<Bitmap>,
    without_value: Vec<usize>,
}

impl Rows {
    /// What lies under a null is worked on too, which keeps the loop plain. Only if some row has no value are they told apart.
    #[inline]
    fn each<A: Copy, T: NativeType>(
        &mut self,
        left: &[A],
        right: &[A],
        work: impl Fn(A, A) -> Option<T>,
    ) -> PrimitiveArray<T> {
        let mut complete = true;
        let results: Vec<T> = left
            .iter()
            .zip(right)
            .map(|(a, b)| work(*a, *b))
            .inspect(|result| complete &= result.is_some())
            .map(Option::unwrap_or_default)
            .collect();
        if !complete {
            let mut validity = self.validity.take().map_or(MutableBitmap::from_len_set(left.len()), Bitmap::make_mut);
            self.without_value =
                (0..left.len()).filter(|row| validity.get(*row) && work(left[*row], right[*row]).is_none()).collect();
            self.without_value.iter().for_each(|row| validity.set(*row, false));
            self.validity = Some(validity.freeze());
        }
        PrimitiveArray::from_vec(results).with_validity(self.validity.clone())
    }
}

#[inline]
fn times(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// Converting 64 bits is one instruction, and converting 128 is a call.
#[inline]
fn as_float(units: i128) -> f64 {
    #[cold]
    fn wide(units: i128) -> f64 {
        units as f64
    }
    i64::try_from(units).map_or_else(|_| wide(units), |units| units as f64)
}

fn units(cells: &Cells) -> Cow<'_, [i128]> {
    match cells {
        Cells::Wide(array) => array.values().as_slice().into(),
        Cells::Int(array) => array.values_iter().map(|whole| i128::from(*whole)).collect(),
        _ => Cow::Borrowed(&[]),
    }
}

fn floats(cells: &Cells, dtype: DataType) -> Cow<'_, [f64]> {
    match cells {
        Cells::Float(array) => array.values().as_slice().into(),
        _ => units(cells).iter().map(|units| Number::new(*units, dtype.scale().unwrap_or(0)).nearest_float()).collect(),
    }
}
