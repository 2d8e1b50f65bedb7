//! The points of a chart, summed up over all the rows so that few have to travel.

mod buckets;

use rowloom_nodes::Data;
use rowloom_plan::{Column, DataType, Expr, Notice, grouped, names, quoted};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use self::buckets::{Bucket, Buckets, is_moment};
use super::{View, Work};
use crate::{Outcome, PortName};

const MOST_BARS: u64 = 30;
/// Enough for two months of days, or five years of months.
const MOST_BARS_IN_ORDER: u64 = 62;
const MOST_LINE_POINTS: u64 = 1000;
/// A scatter plot has at most this many cells each way, and a point for each that holds any row.
const SCATTER_CELLS: u64 = 90;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChartSpec {
    pub kind: ChartKind,
    pub x: String,
    /// Without it, rows are counted.
    #[schema(nullable = false)]
    pub y: Option<String>,
    /// A function of Summarize, for bars and lines: `sum` if not given.
    #[schema(nullable = false)]
    pub function: Option<String>,
    /// Puts bars in the order of `x`, rather than the largest first.
    #[schema(nullable = false)]
    pub in_order: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Bar,
    Line,
    Scatter,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Chart {
    /// x, y, and the number of rows behind each point.
    pub columns: Vec<Column>,
    pub points: Vec<Vec<Option<String>>>,
    /// What each point stands for, if that is a range of x. Otherwise there are none.
    pub buckets: Vec<Bucket>,
    /// The length of those ranges, such as `week`, if they are the calendar's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub period: Option<String>,
    /// What has been left out or merged.
    pub notes: Vec<String>,
}

pub fn chart(work: &mut Work, port: &PortName, view: &View, spec: &ChartSpec) -> Outcome<Chart> {
    let op = work.viewed(port, &View { sort: None, ..view.clone() })?;
    let plan = &mut work.compiled.plan;
    let column = |name: &String| names::find(&plan[op].fields, name).map(|index| plan.column(op, index));
    let (x, y) = (column(&spec.x)?, spec.y.as_ref().map_or(Ok(Expr::integer(1)), column)?);
    let refuse = |name: &str, what: &str| {
        Notice::error("chart.type", format!("This chart needs {what}, and {} holds none.", quoted(name)))
    };
    if spec.kind != ChartKind::Bar && matches!(x.dtype, DataType::Text | DataType::Boolean) {
        return Err(refuse(&spec.x, "numbers or dates across").hint("Choose another column, or bars.").into());
    } else if spec.kind == ChartKind::Scatter && (spec.y.is_none() || !y.dtype.is_number()) {
        return Err(refuse(spec.y.as_deref().unwrap_or("the row count"), "numbers up the side")
            .hint("Choose another column.")
            .into());
    }
    let is_on_a_scale = x.dtype.is_number() || is_moment(x.dtype);
    let all = plan.project(op, vec![("x".into(), x), ("y".into(), y)]);
    let needed =
        [0, 1].into_iter().take(spec.kind as usize).map(|column| plan.column(all, column).null_test().negated());
    let rows = plan.filter(all, Expr::all(Vec::from_iter(needed)));

    let left_out = work.session.count(&work.compiled.plan, all)? - work.session.count(&work.compiled.plan, rows)?;
    let mut notes = Vec::from_iter((left_out > 0).then(|| format!("Rows left out for a null: {}.", grouped(left_out))));
    let function = spec.y.as_ref().and(spec.function.as_deref()).unwrap_or("sum");
    let measures = |function: &str| {
        vec![json!({"name": "y", "function": function, "column": "y"}), json!({"name": "rows", "function": "count"})]
    };
    let (mut buckets, mut most) = (None, u64::MAX);
    let mut points;
    let is_in_order = spec.kind == ChartKind::Line || spec.in_order == Some(true);
    if spec.kind == ChartKind::Scatter {
        notes.push("Points that would overlap are drawn as one, larger.".into());
        // Both values are those of the cell's first row, so that each point is a pair that some row has.
        let pair = [vec![json!({"name": "x", "function": "first", "column": "x"})], measures("first")].concat();
        let cells = work.in_cells(rows, 2, SCATTER_CELLS)?;
        let summed = work.through(cells, "summarize", json!({"group_by": ["0", "1"], "measures": pair}))?;
        points = work.compiled.plan.select(summed, 2..5);
    } else {
        let room = match spec.kind {
            ChartKind::Bar if is_in_order => MOST_BARS_IN_ORDER,
            ChartKind::Bar => MOST_BARS,
            _ => MOST_LINE_POINTS,
        };
        points = work.through(rows, "summarize", json!({"group_by": ["x"], "measures": measures(function)}))?;
        if !is_in_order || (spec.kind == ChartKind::Bar && !is_on_a_scale) {
            most = room;
        } else {
            let is_placed = work.compiled.plan.column(points, 0).null_test().negated();
            let placed = work.compiled.plan.filter(points, is_placed);
            let values = work.session.count(&work.compiled.plan, placed)?;
            if values > room {
                let (summed, ranges) = Buckets::sum_up(work, rows, values, room, measures(function))?;
                (points, buckets) = (summed, Some(ranges));
            }
        }
        let by = if is_in_order { json!({"column": "x"}) } else { json!({"column": "y", "descending": true}) };
        points = work.through(points, "sort", json!({"by": [by]}))?;
    }
    let columns = work.compiled.plan[points].fields.iter().take(3).map(Column::from).collect();
    let (mut points, total) = work.first_rows(points, most)?;
    let which = if is_in_order { "first" } else { "largest" };
    notes.extend((total > most).then(|| format!("These are the {which} {most} of {}.", grouped(total))));

    let period = buckets.as_ref().and_then(Buckets::period).map(String::from);
    let buckets = buckets.map(|buckets| buckets.named(&points)).unwrap_or_default();
    points.iter_mut().for_each(|point| point.truncate(3));
    if !buckets.is_empty() {
        let mark = if spec.kind == ChartKind::Bar { "bar" } else { "point" };
        let span = period.clone().unwrap_or_else(|| format!("range of {}", spec.x));
        notes.push(format!("Each {mark} stands for one {span}."));
        let is_any_partial = buckets.iter().any(|bucket| bucket.is_partial);
        notes.extend(is_any_partial.then(|| format!("A hollow {mark} covers only part of one.")));
    }
    Ok(Chart { columns, points, buckets, period, notes })
}
