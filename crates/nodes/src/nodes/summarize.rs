use rowloom_plan::{DataType, Expr, OpId, Result, Value, counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::measures::Function;
use crate::node::{Node, missing};
use crate::stack::ensure_distinct;
use crate::{Configured, Context, Example};

/// Sums, counts or averages each group of rows.
///
/// There is one row for each group, in the order first seen, and null is a group like any other. With no groups there
/// is one row for the whole table.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Summarize {
    /// The columns whose values make a group.
    #[schemars(extend("x-column" = "in"))]
    group_by: Vec<String>,
    /// What to work out for each group.
    measures: Vec<Measure>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Measure {
    /// The new column's name. Left empty, it is made up, as in `sum_amount`.
    #[serde(default)]
    #[schemars(extend("x-name" = true))]
    name: String,
    /// The aggregate. All but `first` and `last` skip nulls.
    function: Function,
    /// The column that it is of. `count` with none counts rows.
    #[serde(default)]
    #[schemars(extend("x-column" = "in"))]
    column: String,
    /// What stands between joined values: `, ` unless set.
    #[schemars(extend("x-when" = {"setting": "function", "is": ["string_agg"]}))]
    separator: Option<String>,
    /// Which percentile, from 0 to 1.
    #[schemars(range(min = 0, max = 1), extend("x-when" = {"setting": "function", "is": ["percentile"]}))]
    fraction: Option<f64>,
}

impl Node for Summarize {
    const NAME: &str = "summarize";
    const TITLE: &str = "Summarize";
    const CATEGORY: &str = "Calculate";
    const EXAMPLES: &[Example] = &[Example {
        title: "Each city's total and number of orders",
        config: r#"{"group_by": ["city"],
 "measures": [{"name": "total", "function": "sum", "column": "amount"}, {"name": "orders", "function": "count"}]}"#,
        given: &[("in", "city,amount\nLyon,0.10\nGraz,\nLyon,0.20")],
        gives: &[("out", "city,total,orders\nLyon,0.30,2\nGraz,,1")],
    }];
}

impl Configured for Summarize {
    fn summary(&self) -> String {
        let measures = counted(self.measures.len() as u64, "measure");
        if self.group_by.is_empty() { measures } else { format!("by {}", self.group_by.join(", ")) }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        if self.group_by.is_empty() && self.measures.is_empty() {
            return Err(missing("measures", "Choose what to group by, or what to work out."));
        }
        let input = context.input(0);
        let keys = context.find_each(input, &self.group_by, "group_by")?;
        let measures = self.measures.iter().map(|measure| {
            Ok((
                measure.name(),
                context.measure(input, measure.function, &measure.column, measure.option()?, "measures")?,
            ))
        });
        let measures = measures.collect::<Result<_>>()?;
        let groups = context.grouped(input, &keys, measures);
        ensure_distinct(context.fields(groups).iter().map(|field| field.name.as_str()), "measures")?;
        Ok(vec![groups])
    }
}

impl Measure {
    fn name(&self) -> String {
        match (self.name.as_str(), self.column.as_str()) {
            ("", "") => self.function.name(),
            ("", column) => format!("{}_{column}", self.function.name()),
            (name, _) => name.to_owned(),
        }
    }

    fn option(&self) -> Result<Option<Expr>> {
        Ok(match (self.function, self.fraction) {
            (Function::StringAgg, _) => self.separator.as_deref().map(Expr::text),
            (Function::Percentile, Some(fraction)) => Some(Expr::literal(Value::Float(fraction), DataType::Float)),
            (Function::Percentile, None) => {
                return Err(missing("measures", "Give the percentile's fraction, such as 0.9."));
            }
            _ => None,
        })
    }
}
