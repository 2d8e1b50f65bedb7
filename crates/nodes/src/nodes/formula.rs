use rowloom_plan::{OpId, Result};
use rowloom_sql::Text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, missing};
use crate::{Configured, Context, Example};

/// Adds or replaces columns with formulas.
///
/// Each formula sees the columns made before it. A new column comes last, and an existing one is replaced in place.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["columns"]))]
pub struct Formula {
    /// The columns to work out, in turn.
    columns: Vec<Computed>,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["name", "expression"]))]
struct Computed {
    /// A new name, or the name of the column to replace.
    #[schemars(extend("x-name" = true, "x-replaces" = "in"))]
    name: String,
    /// A formula, such as `round(price * units, 2)`.
    #[schemars(title = "Formula", extend("x-widget" = "formula"))]
    expression: String,
}

impl Node for Formula {
    const NAME: &str = "formula";
    const TITLE: &str = "Formula";
    const CATEGORY: &str = "Calculate";
    const EXAMPLES: &[Example] = &[Example {
        title: "Work out a line total, and a running total of that",
        config: r#"{"columns": [{"name": "total", "expression": "price * units"},
             {"name": "so far", "expression": "sum(total) OVER (ROWS UNBOUNDED PRECEDING)"}]}"#,
        given: &[("in", "price,units\n0.10,3\n19.99,2")],
        gives: &[("out", "price,units,total,so far\n0.10,3,0.30,0.30\n19.99,2,39.98,40.28")],
    }];
}

impl Configured for Formula {
    fn summary(&self) -> String {
        self.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let mut table = context.input(0);
        for (place, Computed { name, expression }) in self.columns.iter().enumerate() {
            if expression.trim().is_empty() {
                return Err(missing("columns", "Write a formula for each column."));
            }
            let (mut columns, path) = (context.plan.columns(table), format!("columns.{place}.expression"));
            let (rows, value) =
                rowloom_sql::formula(context, Text { text: expression, path: &path }, name, table, columns.len())?;
            match columns.iter_mut().find(|(existing, _)| existing == name) {
                _ if name.is_empty() => return Err(missing("columns", "Give each formula's column a name.")),
                Some((_, replaced)) => *replaced = value,
                None => columns.push((name.clone(), value)),
            }
            table = context.plan.project(rows, columns);
        }
        Ok(vec![table])
    }
}
