//! What the number functions' spellings in SQL share.

use rowloom_plan::cell::number::FLOAT_DIGITS;
use rowloom_plan::template::{GREATEST_FLOAT, remainder, type_of, with};
use rowloom_plan::{DataType, Dialect, Spelled, Spelling, SqlCall, Value};

use super::numbers::{MIXINGS, STRIDE, mixed};

pub const NO_LOGARITHM: &str = "#F0 <= 0 OR isnan(#F0)";

pub fn floating_sql(has_no_value: &str, value: &str) -> Spelling {
    let finite = format!("CASE WHEN abs({value}) <= {GREATEST_FLOAT} THEN {value} END");
    Spelling::blanking_where(has_no_value, format!("CASE WHEN NOT ({has_no_value}) THEN {finite} END"))
}

pub fn extreme_sql(call: &SqlCall, function: &str) -> Spelling {
    Spelling::of(if call.arguments.len() == 1 { "#0".into() } else { format!("{function}(#*)") })
}

/// The digits of the float `#0`, as [`rowloom_plan::cell::number::Number::without_noise`] leaves them.
pub fn without_noise_sql(dialect: Dialect, places: i128) -> String {
    // Java rounds a float's shortest digits, as we do. DuckDB rounds its binary value, which may lie just below a half.
    let is_half = "printf('%.15e', #0) LIKE '%5e%' AND CAST(printf('%.15e', #0) AS DOUBLE) = #0";
    let digits = dialect.pick(
        format!("printf('%.14e', CASE WHEN {is_half} THEN nextafter(#0, #0 * 2) ELSE #0 END)"),
        "format_string('%.14e', #0)".into(),
    );
    format!("CASE WHEN abs(#0) < 1e{} THEN {digits} ELSE #S0 END", i128::from(FLOAT_DIGITS) - places)
}

/// `way` is DuckDB's function.
pub fn rounding_sql(call: &SqlCall, way: &str) -> Spelled {
    let (from, places) = (call.arguments[0].dtype, call.constant(1).map_or(0, Value::units));
    let rounded = |exact: &str| match (way, call.dialect) {
        ("floor" | "ceil", _) => format!("{way}({exact})"),
        ("trunc", Dialect::Spark) => {
            format!("CASE WHEN {exact} < 0 THEN ceil({exact}, {places}) ELSE floor({exact}, {places}) END")
        }
        _ => format!("{way}({exact}, {places})"),
    };
    match from.scale() {
        Some(scale) if places >= scale.into() => Ok(Spelling::of("#0")),
        Some(_) if places >= -37 => {
            let exact = if from == DataType::Integer { "CAST(#0 AS DECIMAL(38, 0))" } else { "#0" };
            Ok(Spelling::failing(format!("TRY_CAST({} AS {})", rounded(exact), type_of(call.dtype))))
        }
        // A float of 17 whole digits has no fraction.
        None if matches!(way, "floor" | "ceil") => {
            let whole = rounded(&format!("CAST({} AS DOUBLE)", without_noise_sql(call.dialect, 0)));
            Ok(Spelling::of(format!("CASE WHEN abs(#0) < 1e17 THEN CAST({whole} AS DOUBLE) ELSE #0 END")))
        }
        None if (-18..=18).contains(&places) => {
            let digits = without_noise_sql(call.dialect, places);
            let written = rounded(&format!("CAST({digits} AS DECIMAL(38, {}))", places + 20));
            let float = format!("CAST(CAST({written} AS STRING) AS DOUBLE)");
            Ok(Spelling::of(format!("CASE WHEN abs(#0) < 1e{} THEN {float} ELSE #0 END", 17 - places)))
        }
        _ => Err("it cannot round to so many places"),
    }
}

/// Neither dialect lets a product wrap, so each is made of halves, in a wider type.
pub fn shuffle_sql(call: &SqlCall) -> Spelled {
    let (wide, half) = (call.dialect.pick("HUGEINT", "DECIMAL(38, 0)"), 1_u64 << 32);
    let wrapped = |value: &str, factor: u64, plus: u64| {
        let (value, middle) = (format!("CAST({value} AS {wide})"), 1_u128 << 63);
        let (low, high, shift) = (factor % half, factor / half, middle + u128::from(plus));
        let product = format!("{value} * {low} + {value} * {high} % {half} * {half} + {shift}");
        format!("CAST({} - {middle} AS BIGINT)", remainder(&product, 2 * middle))
    };
    let start = wrapped("#0", STRIDE, mixed(call.constant(1).map_or(0, Value::units) as u64));
    Ok(Spelling::of(MIXINGS.iter().fold(start, |bits, (shift, factor)| {
        let by_mask = format!("xor(_v, (_v >> {shift}) & {})", u64::MAX >> shift);
        let stirred = call.dialect.pick(by_mask, format!("(_v ^ shiftrightunsigned(_v, {shift}))"));
        with("_v", &bits, &wrapped(&stirred, *factor, 0))
    })))
}
