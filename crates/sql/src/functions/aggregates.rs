use rowloom_plan::{Aggregate, Frame, Result, Value, WindowFunction};

use super::signature::{Kind, Parameter};
use super::{Call, Definition, Entry, entry};

const VALUE: Parameter = Kind::Any.named("value");
const NUMBER: Parameter = Kind::Number.named("number");
const SHIFTED: &[Parameter] =
    &[VALUE, Kind::Whole.named("rows").constant().optional(), Kind::Any.named("default").optional()];

type Example = (&'static str, &'static str);

const fn aggregate(
    name: &'static str,
    parameters: &'static [Parameter],
    help: &'static str,
    example: Example,
    bind: fn(&Call) -> Result<Aggregate>,
) -> Entry {
    entry(name, parameters, help, example, Definition::Aggregate(bind))
}

const fn window(
    name: &'static str,
    parameters: &'static [Parameter],
    help: &'static str,
    example: Example,
    bind: fn(&Call, Frame) -> Result<WindowFunction>,
) -> Entry {
    entry(name, parameters, help, example, Definition::Window(bind))
}

pub const AGGREGATES: &[Entry] = &[
    aggregate("count", &[VALUE], "How many values are not null. `count(*)` counts rows.", ("count(x)", "3"), |_| {
        Ok(Aggregate::Count)
    }),
    aggregate(
        "count_distinct",
        &[VALUE],
        "How many different values there are, nulls aside. It is also written `count(DISTINCT x)`.",
        ("count_distinct(x)", "2"),
        |_| Ok(Aggregate::Distinct(Box::new(Aggregate::Count))),
    ),
    aggregate(
        "sum",
        &[NUMBER],
        "The total: exact for whole numbers and decimals, and null if there are no values.",
        ("sum(x)", "7"),
        |_| Ok(Aggregate::Sum),
    ),
    aggregate("avg", &[NUMBER], "The mean, as a float.", ("round(avg(x), 2)", "2.33"), |_| Ok(Aggregate::Average))
        .also(&["average", "mean"]),
    aggregate("min", &[VALUE], "The least value.", ("min(x)", "1"), |_| Ok(Aggregate::Min)),
    aggregate("max", &[VALUE], "The greatest value.", ("max(x)", "3"), |_| Ok(Aggregate::Max)),
    aggregate(
        "median",
        &[NUMBER],
        "The middle value, or the mean of the middle two, as a float.",
        ("median(x)", "3"),
        |_| Ok(Aggregate::Percentile(0.5)),
    ),
    aggregate(
        "percentile",
        &[NUMBER, Kind::Number.named("fraction").constant()],
        "The value at a fraction from 0 to 1 of the way through the sorted values, between the two nearest.",
        ("percentile(x, 0.25)", "2"),
        |call| {
            let fraction = call
                .constant(1)
                .map(|fraction| fraction.float(call.dtype(1)))
                .filter(|fraction| (0.0..=1.0).contains(fraction));
            fraction
                .map(Aggregate::Percentile)
                .ok_or_else(|| call.wrong("fraction must be from 0 to 1", "For the 90th percentile, write 0.9."))
        },
    )
    .also(&["quantile_cont"]),
    aggregate(
        "stddev",
        &[NUMBER],
        "The standard deviation of a sample. Null for fewer than two values.",
        ("round(stddev(x), 3)", "1.155"),
        |_| Ok(Aggregate::StandardDeviation),
    )
    .also(&["stddev_samp", "stdev"]),
    aggregate(
        "variance",
        &[NUMBER],
        "The variance of a sample. Null for fewer than two values.",
        ("round(variance(x), 3)", "1.333"),
        |_| Ok(Aggregate::Variance),
    )
    .also(&["var_samp"]),
    aggregate("first", &[VALUE], "The first row's value, even if it is null.", ("first(x)", "3"), |_| {
        Ok(Aggregate::First)
    }),
    aggregate("last", &[VALUE], "The last row's value, even if it is null.", ("last(x + 1)", "4"), |_| {
        Ok(Aggregate::Last)
    }),
    aggregate(
        "string_agg",
        &[VALUE, Kind::Text.named("separator").constant().optional()],
        "The values as one text, in row order, with a separator or else `, `.",
        ("string_agg(x, '-')", "3-1-3"),
        |call| Ok(Aggregate::Joined(call.constant(1).map_or(", ", Value::as_str).to_owned())),
    )
    .also(&["group_concat", "listagg"]),
];

pub const WINDOWS: &[Entry] = &[
    window(
        "row_number",
        &[],
        "Numbers the rows from 1.",
        ("row_number() OVER (PARTITION BY x)", "1, 1, 1, 2"),
        |_, _| Ok(WindowFunction::RowNumber),
    ),
    window(
        "rank",
        &[],
        "The row's place in the order. Ties share a place, and leave a gap after it.",
        ("rank() OVER (ORDER BY x DESC)", "1, 3, 4, 1"),
        |_, _| Ok(WindowFunction::Rank),
    ),
    window(
        "dense_rank",
        &[],
        "The row's place in the order, with no gaps after ties.",
        ("dense_rank() OVER (ORDER BY x DESC)", "1, 2, 3, 1"),
        |_, _| Ok(WindowFunction::DenseRank),
    ),
    window(
        "ntile",
        &[Kind::Whole.named("groups").constant()],
        "Deals the rows in order into groups of nearly equal size, numbered from 1.",
        ("ntile(2) OVER (ORDER BY x)", "1, 1, 2, 2"),
        |call, _| {
            let groups =
                call.constant(0).and_then(|groups| u64::try_from(groups.units()).ok()).filter(|groups| *groups > 0);
            groups
                .map(WindowFunction::Tile)
                .ok_or_else(|| call.wrong("groups must be 1 or more", "For quartiles, write ntile(4)."))
        },
    ),
    window(
        "lag",
        SHIFTED,
        "The value one row, or so many rows, before. Past the start it is the default, or null.",
        ("lag(x) OVER ()", "null, 3, 1, null"),
        |call, _| Ok(WindowFunction::Offset(distance(call).saturating_neg())),
    ),
    window(
        "lead",
        SHIFTED,
        "The value one row, or so many rows, after. Past the end it is the default, or null.",
        ("lead(x, 1, 0) OVER ()", "1, null, 3, 0"),
        |call, _| Ok(WindowFunction::Offset(distance(call))),
    ),
    window(
        "first_value",
        &[VALUE],
        "The value in the frame's first row.",
        ("first_value(x) OVER (ORDER BY x)", "1, 1, 1, 1"),
        |_, frame| Ok(WindowFunction::Aggregate(Aggregate::First, frame)),
    ),
    window(
        "last_value",
        &[VALUE],
        "The value in the frame's last row.",
        ("last_value(x) OVER (ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)", "1, null, 3, 3"),
        |_, frame| Ok(WindowFunction::Aggregate(Aggregate::Last, frame)),
    ),
    window(
        "fill_down",
        &[VALUE],
        "The value, or where it is null the last one before it that is not.",
        ("fill_down(x) OVER ()", "3, 1, 1, 3"),
        |_, _| Ok(WindowFunction::FillDown),
    ),
];

fn distance(call: &Call) -> i64 {
    call.constant(1).map_or(1, |rows| rows.units() as i64)
}
