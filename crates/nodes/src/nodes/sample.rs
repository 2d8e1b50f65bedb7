use rowloom_plan::{Comparison, Expr, OpId, Result, WindowFunction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::Node;
use crate::ordering::OrderBy;
use crate::{Configured, Context, Example, Ports};

/// Takes some rows: the first, the last, a random few, or the top ones of each group.
///
/// Those go to `sampled` and all the others to `rest`, both in input order.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sample {
    /// Which rows to take.
    take: Take,
    /// How many to take, from each group.
    rows: u32,
    /// The order in which `top` takes rows: descending for the largest, and ascending for the smallest. Of rows that
    /// tie, it takes the earlier.
    #[schemars(
        title = "Top by",
        extend("x-when" = {"setting": "take", "is": ["top"]}, "x-new-entry" = {"descending": true})
    )]
    by: Vec<OrderBy>,
    /// The same seed takes the same rows of the same table on every run.
    #[schemars(extend("x-when" = {"setting": "take", "is": ["random"]}))]
    seed: u32,
    /// The columns whose values make a group. With none, the whole table is one.
    #[schemars(title = "In each group of", extend("x-column" = "in"))]
    group_by: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Take {
    #[schemars(title = "The first")]
    First,
    #[schemars(title = "The last")]
    Last,
    #[schemars(title = "At random")]
    Random,
    #[schemars(title = "The top")]
    Top,
}

impl Default for Sample {
    fn default() -> Self {
        Self { take: Take::First, rows: 10, by: Vec::new(), seed: 1, group_by: Vec::new() }
    }
}

impl Node for Sample {
    const NAME: &str = "sample";
    const TITLE: &str = "Sample";
    const CATEGORY: &str = "Prepare";
    const EXAMPLES: &[Example] = &[Example {
        title: "Each city's largest order",
        config: r#"{"take": "top", "rows": 1, "by": [{"column": "amount", "descending": true}], "group_by": ["city"]}"#,
        given: &[("in", "city,amount\nLyon,5\nGraz,2\nLyon,9")],
        gives: &[("sampled", "city,amount\nGraz,2\nLyon,9"), ("rest", "city,amount\nLyon,5")],
    }];
}

impl Configured for Sample {
    fn ports(&self) -> Ports {
        Ports::new(&["in"], &["sampled", "rest"])
    }

    fn summary(&self) -> String {
        let each = if self.group_by.is_empty() { String::new() } else { format!(" per {}", self.group_by.join(", ")) };
        match self.by.first().filter(|_| self.take == Take::Top) {
            Some(OrderBy { column, descending }) => {
                format!("{} {} by {column}{each}", if *descending { "largest" } else { "smallest" }, self.rows)
            }
            None => format!("{} {}{each}", ["first", "last", "random", "top"][self.take as usize], self.rows),
        }
    }

    fn why_rows_leave_by(&self, port: Option<&str>) -> Option<String> {
        Some(format!("They are {}among the {}.", if port? == "rest" { "not " } else { "" }, self.summary()))
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let (mut rows, width) = (context.input(0), context.fields(context.input(0)).len());
        let keys = if self.take == Take::Top { context.sort_keys(rows, &self.by, true)? } else { Vec::new() };
        let mut window = context.window_over(rows, WindowFunction::RowNumber, &self.group_by, &keys)?;
        if matches!(self.take, Take::Last | Take::Random) {
            rows = context.plan.numbered(rows);
            let number = context.plan.marker(rows);
            let key = if self.take == Take::Last {
                number
            } else {
                rowloom_sql::call("shuffle key", vec![number, Expr::integer(self.seed.into())])?
            };
            window.order.push((key, true, false));
        }
        let ranked = context.plan.window(rows, "", window);
        let is_taken = context.plan.marker(ranked).compare(Comparison::LessOrEqual, Expr::integer(self.rows.into()));
        Ok(context.plan.split_by(ranked, width, is_taken).into())
    }
}
