use std::cmp::Ordering;

use rowloom_plan::DataType::{self, Float, Integer};
use rowloom_plan::cell::number::Number;
use rowloom_plan::{Dialect, Expr, Result, Spelling, Trouble, Value};

use super::numbers_sql::{NO_LOGARITHM, extreme_sql, floating_sql, rounding_sql, shuffle_sql, without_noise_sql};
use super::signature::{Kind, Parameter};
use super::{Call, Entry, Outcome, scalar};
use crate::fraction::divided_last;
use crate::operators::{Operand, comparable};

const NUMBER: Parameter = Kind::Number.named("number");
const PLACES: Parameter = Kind::Whole.named("places").constant().optional();
const TOO_LARGE: Trouble = Trouble::Fail("is too large for its type");

pub const FUNCTIONS: &[Entry] = &[
    scalar(
        "round",
        &[NUMBER, PLACES],
        "Rounded to so many places, or to none. A half goes away from zero. Negative places round to tens, hundreds and so on.",
        ("round(1.005, 2)", "1.01"),
        |call| rounding(call, |twice_cut, step, _| twice_cut >= step),
    )
    .sql_by(|call| rounding_sql(call, "round")),
    scalar("floor", &[NUMBER], "Rounded down.", ("floor(-2.1)", "-3"), |call| {
        rounding(call, |_, _, negative| negative)
    })
    .sql_by(|call| rounding_sql(call, "floor")),
    scalar("ceil", &[NUMBER], "Rounded up.", ("ceil(2.1)", "3"), |call| rounding(call, |_, _, negative| !negative))
    .sql_by(|call| rounding_sql(call, "ceil"))
        .also(&["ceiling"]),
    scalar("trunc", &[NUMBER, PLACES], "Cut to so many places, towards zero.", ("trunc(-2.79, 1)", "-2.7"), |call| {
        rounding(call, |_, _, _| false)
    })
    .sql_by(|call| rounding_sql(call, "trunc"))
    .also(&["truncate"]),
    scalar("abs", &[NUMBER], "Without its sign.", ("abs(-4.50)", "4.50"), |call| {
        call.tries(call.dtype(0), |a| match a[0] {
            Value::Int(whole) => whole.checked_abs().map(Value::Int).ok_or(TOO_LARGE),
            Value::Float(float) => Ok(Value::Float(float.abs())),
            _ => Ok(Value::Wide(a[0].units().abs())),
        })
    })
    .sql_by(|call| {
        Ok(match call.dtype {
            Integer => Spelling::failing(format!("CASE WHEN #0 >= -{} THEN abs(#0) END", i64::MAX)),
            _ => Spelling::of("abs(#0)"),
        })
    }),
    scalar("sign", &[NUMBER], "-1, 0 or 1.", ("sign(-0.2)", "-1"), |call| {
        let dtype = call.dtype(0);
        call.gives(Integer, move |a| {
            a[0].float(dtype).partial_cmp(&0.0).map_or(Value::Null, |sign| Value::Int(sign as i64))
        })
    })
    .sql("CASE WHEN NOT isnan(CAST(#0 AS DOUBLE)) THEN CAST(sign(#0) AS BIGINT) END"),
    scalar(
        "mod",
        &[NUMBER, Kind::Number.named("divisor")],
        "The remainder of a division, with the first number's sign. It is also written `a % b`.",
        ("mod(7.5, 2)", "1.5"),
        |call| {
            call.arguments = comparable(call.arguments.clone())?.into_iter().map(Operand::from).collect();
            call.tries(call.dtype(0), |a| match *a {
                [Value::Int(a), Value::Int(b)] if b != 0 => Ok(Value::Int(a.wrapping_rem(b))),
                [Value::Wide(a), Value::Wide(b)] if b != 0 => Ok(Value::Wide(a % b)),
                [Value::Float(a), Value::Float(b)] if b != 0.0 => Ok(Value::Float(a % b)),
                _ => Err(Trouble::Blank("divides by zero")),
            })
        },
    )
    .sql_by(|call| {
        let remainder = match (call.dialect, call.dtype) {
            // DuckDB fails on the least whole number and -1.
            (Dialect::Duckdb, Integer) => "CAST(CAST(#0 AS HUGEINT) % #1 AS BIGINT)",
            _ => "#0 % #1",
        };
        Ok(Spelling::blanking(format!("CASE WHEN #1 <> 0 THEN {remainder} END")))
    }),
    scalar(
        "power",
        &[NUMBER, Kind::Number.named("exponent")],
        "Raised to a power, as a float.",
        ("power(2, 10)", "1024"),
        |call| {
            floating(call, |base, exponent| {
                if base == 0.0 && exponent < Some(0.0) { f64::NAN } else { base.powf(exponent.unwrap_or(1.0)) }
            })
        },
    )
    .sql_by(|_| Ok(floating_sql("#F0 = 0 AND #F1 < 0 OR isnan(power(#F0, #F1))", "power(#F0, #F1)")))
    .also(&["pow"]),
    scalar("sqrt", &[NUMBER], "The square root.", ("sqrt(2.25)", "1.5"), |call| {
        floating(call, |number, _| number.sqrt())
    })
    .sql_by(|_| Ok(floating_sql("#F0 < 0 OR isnan(#F0)", "sqrt(#F0)"))),
    scalar("exp", &[NUMBER], "e raised to a power.", ("round(exp(1), 3)", "2.718"), |call| {
        floating(call, |number, _| number.exp())
    })
    .sql_by(|_| Ok(floating_sql("isnan(#F0)", "exp(#F0)"))),
    scalar("ln", &[NUMBER], "The natural logarithm.", ("ln(1)", "0"), |call| {
        floating(call, |number, _| positive(number).ln())
    })
    .sql_by(|_| Ok(floating_sql(NO_LOGARITHM, "ln(#F0)"))),
    scalar(
        "log",
        &[Kind::Number.named("base").optional(), NUMBER],
        "The logarithm, to base 10 unless a base is given first.",
        ("log(2, 8)", "3"),
        |call| {
            floating(call, |first, second| match (first, second) {
                (number, None) | (10.0, Some(number)) => positive(number).log10(),
                (1.0, _) => f64::NAN,
                (base, Some(number)) => positive(number).log2() / positive(base).log2(),
            })
        },
    )
    .sql_by(|call| {
        let by_base = "CASE WHEN #F0 = 10 THEN log10(#F1) ELSE log2(#F1) / log2(#F0) END";
        Ok(match call.arguments.len() {
            1 => floating_sql(NO_LOGARITHM, "log10(#F0)"),
            _ => floating_sql(&format!("{NO_LOGARITHM} OR #F0 = 1 OR #F1 <= 0 OR isnan(#F1)"), by_base),
        })
    }),
    scalar("log10", &[NUMBER], "The logarithm to base 10.", ("log10(1000)", "3"), |call| {
        floating(call, |number, _| positive(number).log10())
    })
    .sql_by(|_| Ok(floating_sql(NO_LOGARITHM, "log10(#F0)"))),
    // For a float on its way to an exact type.
    scalar("without noise", &[NUMBER], "", ("", ""), |call| {
        call.gives(Float, |a| by_digits(&a[0], |number| number.without_noise(0)))
    })
    .sql_by(|call| Ok(Spelling::of(format!("CAST({} AS DOUBLE)", without_noise_sql(call.dialect, 0))))),
    // For CAST to a decimal of a given size.
    scalar(
        "with at most so many digits",
        &[NUMBER, Kind::Whole.named("digits"), Kind::Boolean.named("blanks")],
        "",
        ("", ""),
        |call| {
            let (blanks, digits) =
                (call.constant(2) == Some(&Value::Bool(true)), call.constant(1).map_or(0, Value::units));
            call.tries(call.dtype(0), move |a| match i128::from(Number::new(a[0].units(), 0).digits()) <= digits {
                true => Ok(a[0].clone()),
                false => {
                    Err(if blanks { Trouble::Blank } else { Trouble::Fail }("has more digits than the decimal's size"))
                }
            })
        },
    )
    .sql_by(|call| {
        let value = "CASE WHEN length(regexp_replace(#T0, '^[-0.]+|[.]', '', 'g')) <= #1 THEN #0 END";
        Ok(if call.constant(2) == Some(&Value::Bool(true)) { Spelling::blanking } else { Spelling::failing }(value))
    }),
    // For Sample: SplitMix64, which gives the same well-mixed number for a row and a seed in every release.
    scalar("shuffle key", &[Kind::Whole.named("row"), Kind::Whole.named("seed")], "", ("", ""), |call| {
        call.gives(Integer, |a| {
            let start = mixed(a[1].units() as u64).wrapping_add((a[0].units() as u64).wrapping_mul(STRIDE));
            Value::Int(mixed(start) as i64)
        })
    })
    .sql_by(shuffle_sql),
    scalar(
        "greatest",
        &[Kind::Any.named("value").repeated()],
        "The greatest of several numbers, dates or texts, skipping nulls.",
        ("greatest(2, NULL, 7.5)", "7.5"),
        |call| extreme(call, Ordering::Greater),
    )
    .sql_by(|call| Ok(extreme_sql(call, "greatest"))),
    scalar(
        "least",
        &[Kind::Any.named("value").repeated()],
        "The least of several numbers, dates or texts, skipping nulls.",
        ("least(2, NULL, 7.5)", "2.0"),
        |call| extreme(call, Ordering::Less),
    )
    .sql_by(|call| Ok(extreme_sql(call, "least"))),
];

/// `away` is told twice what is cut off, one step, and whether the number is negative.
fn rounding(call: &mut Call, away: fn(u128, u128, bool) -> bool) -> Result<Expr> {
    call.arguments[0] = divided_last(call.expr(0)).into();
    let (from, places) = (call.dtype(0), call.constant(1).map_or(0, Value::units).clamp(-400, 400) as i32);
    let rounded =
        move |number: Number| number.rounded(places, |twice_cut, step| away(twice_cut, step, number.units < 0));
    match from {
        Float => call.gives(Float, move |a| by_digits(&a[0], |number| rounded(number.without_noise(places)))),
        DataType::Decimal { scale: old } => {
            let scale = places.clamp(0, old.into()) as u8;
            call.tries(DataType::Decimal { scale }, move |a| {
                rounded(Number::new(a[0].units(), old)).units_at(scale).map(Value::Wide).ok_or(TOO_LARGE)
            })
        }
        _ => call
            .tries(Integer, move |a| rounded(Number::new(a[0].units(), 0)).integer().map(Value::Int).ok_or(TOO_LARGE)),
    }
}

/// Works on a float as the number that it is written as. NaN and the infinities stay as they are.
#[inline]
fn by_digits(float: &Value, work: impl Fn(Number) -> Number) -> Value<'static> {
    let float = float.float(Float);
    Value::Float(Number::from_float(float).map_or(float, |number| work(number).nearest_float()))
}

fn positive(number: f64) -> f64 {
    if number > 0.0 { number } else { f64::NAN }
}

/// A function of one or two numbers as floats. Where it has no value, the result is null.
fn floating(call: &Call, work: fn(f64, Option<f64>) -> f64) -> Result<Expr> {
    let types: Vec<DataType> = call.arguments.iter().map(Operand::dtype).collect();
    call.tries(Float, move |a| -> Outcome {
        match work(a[0].float(types[0]), a.get(1).map(|second| second.float(types[1]))) {
            result if result.is_nan() => Err(Trouble::Blank("has no value")),
            result if result.is_infinite() => Err(TOO_LARGE),
            result => Ok(Value::Float(result)),
        }
    })
}

fn extreme(call: &mut Call, wanted: Ordering) -> Result<Expr> {
    comparable(call.arguments.clone())?;
    call.arguments = call.unified(0).into_iter().map(Operand::from).collect();
    call.gives_with_nulls(call.dtype(0), move |a| {
        a.iter()
            .filter(|value| !value.is_null())
            .reduce(|best, next| if next.order(best) == wanted { next } else { best })
            .map_or(Value::Null, Value::borrowed)
    })
}

pub const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;
/// Each is a shift and a factor.
pub const MIXINGS: [(u32, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

pub fn mixed(bits: u64) -> u64 {
    MIXINGS.iter().fold(bits, |bits, (shift, factor)| (bits ^ bits >> shift).wrapping_mul(*factor))
}
