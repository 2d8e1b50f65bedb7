//! Cutting an axis that has too many values into ranges: the calendar's for dates, and even ones for numbers.

use std::sync::Arc;

use rowloom_plan::cell::temporal::{MICROS_PER_DAY, MICROS_PER_SECOND, year_month_day};
use rowloom_plan::{DataType, Expr, Function, Kernel, OpId, Result, Scalar, Sql, Value};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use utoipa::ToSchema;

use crate::tasks::Work;
use crate::tasks::profile::place_of;

const MINUTE: i64 = 60 * MICROS_PER_SECOND;
const HOUR: i64 = 60 * MINUTE;
/// A bucket at an end is whole if it holds just as many different values as each of this many next to it.
const NEIGHBOURS: usize = 3;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Bucket {
    name: String,
    /// The rows start or end inside it, so its sum is not to be compared with the others.
    pub is_partial: bool,
}

pub fn is_moment(dtype: DataType) -> bool {
    matches!(dtype, DataType::Date | DataType::Datetime | DataType::Timestamp)
}

/// A unit of `date_trunc`.
#[derive(Clone, Copy)]
struct Period {
    name: &'static str,
    /// In microseconds, and at its shortest.
    length: i64,
    /// Rows that reach the first and the last step of this length cover it.
    step: i64,
}

const PERIODS: [Period; 8] = [
    Period { name: "second", length: MICROS_PER_SECOND, step: MICROS_PER_SECOND / 10 },
    Period { name: "minute", length: MINUTE, step: MICROS_PER_SECOND },
    Period { name: "hour", length: HOUR, step: MINUTE },
    Period { name: "day", length: MICROS_PER_DAY, step: HOUR },
    Period { name: "week", length: 7 * MICROS_PER_DAY, step: MICROS_PER_DAY },
    Period { name: "month", length: 28 * MICROS_PER_DAY, step: MICROS_PER_DAY },
    Period { name: "quarter", length: 90 * MICROS_PER_DAY, step: MICROS_PER_DAY },
    Period { name: "year", length: 365 * MICROS_PER_DAY, step: MICROS_PER_DAY },
];

impl Period {
    /// Whether a moment lies in the first step of one.
    fn starts_at(self, moment: i64) -> bool {
        let days = moment.div_euclid(MICROS_PER_DAY);
        let [_, month, day] = year_month_day(days);
        match self.name {
            // 1970 began on a Thursday.
            "week" => (days + 3).rem_euclid(7) == 0,
            "month" => day == 1,
            "quarter" => day == 1 && month % 3 == 1,
            "year" => day == 1 && month == 1,
            _ => moment.rem_euclid(self.length) < self.step,
        }
    }

    /// The name of the one that starts at a moment, which is in its text form.
    fn name_of(self, start: &str) -> String {
        let up_to = |length: usize| start.get(..length).unwrap_or(start);
        let month = || start.get(5..7).and_then(|month| month.parse::<u8>().ok()).unwrap_or(1);
        match self.name {
            "year" => up_to(4).to_owned(),
            "quarter" => format!("{} Q{}", up_to(4), month().div_ceil(3)),
            "month" => up_to(7).to_owned(),
            "week" => format!("Week of {}", up_to(10)),
            "day" => up_to(10).to_owned(),
            _ => start.to_owned(),
        }
    }
}

/// Cells of one width. They span whole steps between values, so that no cell has room for more values than another.
struct Cells {
    start: f64,
    width: f64,
    is_last_short: bool,
}

impl Cells {
    /// `values` is how many different ones there are. They may come in longer steps than their type's, as in 0, 5, 10.
    fn new([start, end]: [f64; 2], dtype: DataType, most: u64, values: Option<u64>) -> Self {
        let gaps = values.filter(|_| end > start).map(|values| (values - 1) as f64);
        let unit = 10_f64.powi(-i32::from(dtype.scale().unwrap_or(0)));
        let step = match gaps {
            Some(gaps) if dtype == DataType::Float || ((end - start) / unit).round() % gaps == 0.0 => {
                (end - start) / gaps
            }
            None if dtype == DataType::Float => {
                // A little wider, or the greatest value would have a cell to itself.
                return Self { start, width: (end - start) / (most as f64 - 1e-6), is_last_short: false };
            }
            _ => unit,
        };
        let steps = ((end - start) / step).round() + 1.0;
        let each = (steps / most as f64).ceil();
        // Edges lie between values, where rounding cannot move a value across one.
        Self { start: start - step / 2.0, width: each * step, is_last_short: steps % each > 0.0 }
    }

    fn number_of(&self, value: Expr) -> Expr {
        let dtype = value.dtype;
        let kernel: Arc<Kernel> = Arc::new(move |arguments| {
            let [start, width] = [1, 2].map(|place| arguments[place].float(DataType::Float));
            Ok(place_of(&arguments[0], dtype).map_or(Value::Null, |place| Value::Int(((place - start) / width) as i64)))
        });
        let float = |number| Expr::literal(Value::Float(number), DataType::Float);
        let sql = Sql::Both(match dtype {
            DataType::Date => "floor((#M0 / 864e8 - #1) / #2)",
            _ if dtype.is_number() => "CASE WHEN NOT isnan(#F0 - #F0) THEN floor((#F0 - #1) / #2) END",
            _ => "floor((#M0 - #1) / #2)",
        });
        let scalar = Scalar { name: "chart.cell", takes_nulls: false, can_raise: false, kernel, sql };
        Expr::call(Function::Scalar(scalar), vec![value, float(self.start), float(self.width)], DataType::Integer)
    }
}

impl Work<'_> {
    /// Cuts the range of each of the first columns into cells, and adds their numbers as the columns `0`, `1` and so on.
    pub(super) fn in_cells(&mut self, rows: OpId, axes: usize, most: u64) -> Result<OpId> {
        let extents = self.extents(rows, &Vec::from_iter(0..axes))?.0;
        let numbers = Vec::from_iter(extents.iter().enumerate().map(|(axis, extent)| {
            let value = self.compiled.plan.column(rows, axis);
            (axis.to_string(), Cells::new(extent.places, value.dtype, most, None).number_of(value))
        }));
        Ok(self.compiled.plan.extend(rows, numbers))
    }
}

/// How `x` was cut.
pub struct Buckets {
    period: Option<Period>,
    /// Whether the rows start inside the first, and end inside the last.
    are_partial: [bool; 2],
}

impl Buckets {
    /// Gives a row for each bucket: where it starts, the two measures, and the least, the greatest and the number of
    /// different `x` in it. There are `values` of those in all.
    pub fn sum_up(work: &mut Work, rows: OpId, values: u64, most: u64, measures: Vec<Json>) -> Result<(OpId, Self)> {
        let (x, places) = (work.compiled.plan.column(rows, 0), work.extents(rows, &[0])?.0[0].places);
        let (key, buckets) = if is_moment(x.dtype) {
            let unit = if x.dtype == DataType::Date { MICROS_PER_DAY } else { 1 };
            let [first, last] = places.map(|place| place as i64 * unit);
            let fits = |period: &Period| period.length > unit && (last - first) / period.length + 2 <= most as i64;
            let period = PERIODS.into_iter().find(fits).unwrap_or(PERIODS[PERIODS.len() - 1]);
            let are_partial = [first, last + period.step].map(|edge| !period.starts_at(edge));
            (
                rowloom_sql::call("date_trunc", vec![Expr::text(period.name), x])?,
                Self { period: Some(period), are_partial },
            )
        } else {
            let cells = Cells::new(places, x.dtype, most, Some(values));
            (cells.number_of(x), Self { period: None, are_partial: [false, cells.is_last_short] })
        };
        let keyed = work.compiled.plan.extend(rows, [("bucket".to_owned(), key)]);
        let of_x = ["min", "max", "count_distinct"].map(|name| json!({"name": name, "function": name, "column": "x"}));
        let measures = [measures, of_x.into()].concat();
        let summed = work.through(keyed, "summarize", json!({"group_by": ["bucket"], "measures": measures}))?;
        let mut columns = work.compiled.plan.columns(summed);
        columns[0] = ("x".into(), columns[if buckets.period.is_some() { 0 } else { 3 }].1.clone());
        Ok((work.compiled.plan.project(summed, columns), buckets))
    }

    pub fn period(&self) -> Option<&'static str> {
        self.period.map(|period| period.name)
    }

    /// One for each of the rows that [`Self::sum_up`] gave, once they are in order.
    pub fn named(&self, points: &[Vec<Option<String>>]) -> Vec<Bucket> {
        let counts = Vec::from_iter(points.iter().filter(|point| point[0].is_some()).map(|point| &point[5]));
        // Monthly figures stop short of a quarter's end, and weekdays of a week's, with nothing missing.
        let is_like_next =
            |end: Option<&[&Option<String>; NEIGHBOURS + 1]>| end.is_some_and(|end| end.iter().all(|n| *n == end[0]));
        let is_first_partial = self.are_partial[0] && !is_like_next(counts.first_chunk());
        let is_last_partial = self.are_partial[1] && !is_like_next(counts.last_chunk());
        let bucket = |(place, point): (usize, &Vec<Option<String>>)| {
            let is_partial = (is_first_partial && place == 0) || (is_last_partial && place + 1 == counts.len());
            let [start, least, greatest] = [0, 3, 4].map(|column| point[column].as_deref().unwrap_or("null"));
            let held = if least == greatest { least.to_owned() } else { format!("{least} to {greatest}") };
            let name = match self.period.filter(|_| point[0].is_some()) {
                Some(period) if is_partial => format!("{} (only {held})", period.name_of(start)),
                Some(period) => period.name_of(start),
                None => held,
            };
            Bucket { name, is_partial }
        };
        points.iter().enumerate().map(bucket).collect()
    }
}
