use rowloom_plan::{Arithmetic, DataType, Expr, Function, OpId, Result, WindowFunction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, missing};
use crate::ordering::OrderBy;
use crate::stack::ensure_free;
use crate::{Configured, Context, Example};

/// Numbers or ranks the rows, in a new last column.
///
/// The rows themselves keep their order.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RowNumber {
    /// The new column's name.
    #[schemars(extend("x-name" = true))]
    name: String,
    /// What rows that tie are given.
    #[schemars(title = "Numbering")]
    method: Method,
    /// The order to count in. With none, it is the input's.
    #[schemars(title = "Order by")]
    by: Vec<OrderBy>,
    /// Counts each group of these columns' values by itself.
    #[schemars(title = "In each group of", extend("x-column" = "in"))]
    group_by: Vec<String>,
    /// The first number.
    #[schemars(title = "Start at", extend("x-advanced" = true))]
    start: i64,
}

#[derive(Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Method {
    #[schemars(title = "Row number: 1, 2, 3")]
    RowNumber,
    #[schemars(title = "Rank: 1, 1, 3")]
    Rank,
    #[schemars(title = "Dense rank: 1, 1, 2")]
    DenseRank,
}

impl Default for RowNumber {
    fn default() -> Self {
        Self { name: "row".into(), method: Method::RowNumber, by: Vec::new(), group_by: Vec::new(), start: 1 }
    }
}

impl Node for RowNumber {
    const NAME: &str = "row_number";
    const TITLE: &str = "Row Number";
    const CATEGORY: &str = "Calculate";
    const EXAMPLES: &[Example] = &[Example {
        title: "Rank shops by their sales",
        config: r#"{"name": "place", "method": "rank", "by": [{"column": "sales", "descending": true}]}"#,
        given: &[("in", "shop,sales\nWest,7\nEast,9\nNorth,9")],
        gives: &[("out", "shop,sales,place\nWest,7,3\nEast,9,1\nNorth,9,1")],
    }];
}

impl Configured for RowNumber {
    fn summary(&self) -> String {
        if self.group_by.is_empty() {
            self.name.clone()
        } else {
            format!("{} per {}", self.name, self.group_by.join(", "))
        }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        if self.name.is_empty() {
            return Err(missing("name", "Name the new column."));
        }
        let (input, mut columns) = (context.input(0), context.plan.columns(context.input(0)));
        ensure_free(&self.name, columns.iter().map(|(name, _)| name.as_str()), "name")?;
        let function = match self.method {
            Method::RowNumber => WindowFunction::RowNumber,
            Method::Rank => WindowFunction::Rank,
            Method::DenseRank => WindowFunction::DenseRank,
        };
        let keys = context.sort_keys(input, &self.by, self.method != Method::RowNumber)?;
        let window = context.window_over(input, function, &self.group_by, &keys)?;
        let numbered = context.plan.window(input, &self.name, window);
        let mut number = context.plan.marker(numbered);
        if self.start != 1 {
            number = Expr::call(
                Function::Arithmetic(Arithmetic::Add),
                vec![number, Expr::integer(self.start.saturating_sub(1))],
                DataType::Integer,
            );
        }
        columns.push((self.name.clone(), number));
        Ok(vec![context.plan.project(numbered, columns)])
    }
}
