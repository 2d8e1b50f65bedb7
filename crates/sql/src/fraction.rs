//! Arithmetic on exact numbers as one fraction, for a result that is about to be rounded.
//!
//! Taking a float to 15 digits removes the noise of a few products. A subtraction can cancel the leading digits and
//! leave noise far above that, as in `81.35 - 81.35 * (90 / 100)`. With one division at the end, nothing cancels.

use rowloom_plan::{Arithmetic, DataType, Expr, ExprKind, Function};

use crate::functions::call;
use crate::operators::arithmetic;

/// A fraction repeats its operands, so a longer formula is left as it is.
const LARGEST: usize = 60;

struct Fraction {
    above: Expr,
    /// `None` for 1. It is null where the formula divides by zero.
    below: Option<Expr>,
}

fn apply(left: Expr, operator: Arithmetic, right: Expr) -> Option<Expr> {
    arithmetic(left.into(), operator, right.into()).ok()
}

fn times(value: Expr, factor: &Option<Expr>) -> Option<Expr> {
    factor.clone().map_or(Some(value.clone()), |factor| apply(value, Arithmetic::Multiply, factor))
}

impl Fraction {
    /// `None` unless the value is made from exact numbers by `+`, `-`, `*` and `/` alone.
    fn of(value: &Expr) -> Option<Self> {
        if value.dtype.scale().is_some() {
            return Some(Self { above: value.clone(), below: None });
        }
        let ExprKind::Call(Function::Arithmetic(operator), sides) = &value.kind else { return None };
        let (left, right) = (Self::of(&sides[0])?, Self::of(&sides[1])?);
        let (above, divisor) = match operator {
            Arithmetic::Multiply => (apply(left.above, *operator, right.above)?, right.below),
            Arithmetic::Divide => {
                (times(left.above, &right.below)?, Some(call("nullif", vec![right.above, Expr::integer(0)]).ok()?))
            }
            _ => (apply(times(left.above, &right.below)?, *operator, times(right.above, &left.below)?)?, right.below),
        };
        let below = match divisor {
            Some(divisor) => Some(times(divisor, &left.below)?),
            None => left.below,
        };
        Some(Self { above, below })
    }
}

fn can_cancel(value: &Expr) -> bool {
    let ExprKind::Call(Function::Arithmetic(operator), sides) = &value.kind else { return false };
    value.dtype == DataType::Float
        && (matches!(operator, Arithmetic::Add | Arithmetic::Subtract) || sides.iter().any(can_cancel))
}

/// The same float, but nearer to the true result. Rows whose fraction overflows or has no value are worked out as written.
pub fn divided_last(value: Expr) -> Expr {
    let fraction = (can_cancel(&value) && value.size() <= LARGEST).then(|| Fraction::of(&value)).flatten();
    match fraction.and_then(|Fraction { above, below }| apply(above, Arithmetic::Divide, below?)) {
        Some(quotient) => quotient.tried().or_else(value),
        None => value,
    }
}
