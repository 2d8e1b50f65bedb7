use rowloom_plan::{Check, Expr, Keep, Notice, OpId, Result, names, phrase, quoted};
use rowloom_sql::Text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid, missing};
use crate::{Configured, Context, Example, Ports};

const MOST_INPUTS: usize = 16;

/// Runs one SQL query over its inputs.
///
/// It can reach nothing but those. See [Formulas and SQL](formulas.md) for what a query may hold.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["query"]))]
pub struct Sql {
    /// From 1 to 16 table names, each of which is an input port.
    #[schemars(title = "Tables", length(min = 1, max = MOST_INPUTS), extend("x-widget" = "table-names"))]
    inputs: Vec<String>,
    /// A `SELECT` over the tables, such as `SELECT city, sum(amount) FROM input GROUP BY city`.
    #[schemars(extend("x-widget" = "sql"))]
    query: String,
    /// Columns of the result that identify a row. The first row of each key goes to `out`, and the others to `duplicates` with a warning. A null key is an error.
    #[schemars(extend("x-column" = "out", "x-advanced" = true))]
    primary_key: Vec<String>,
}

impl Default for Sql {
    fn default() -> Self {
        Self { inputs: vec!["input".into()], query: String::new(), primary_key: Vec::new() }
    }
}

impl Node for Sql {
    const NAME: &str = "sql";
    const TITLE: &str = "SQL";
    const CATEGORY: &str = "Calculate";
    const EXAMPLES: &[Example] = &[Example {
        title: "What each customer has spent",
        config: r#"{"inputs": ["orders", "customers"],
 "query": "SELECT company, sum(amount) AS spent FROM customers LEFT JOIN orders USING (id) GROUP BY company"}"#,
        given: &[("orders", "id,amount\n2,4.50\n2,0.25"), ("customers", "id,company\n1,Gable Books\n2,Ember Bakery")],
        gives: &[("out", "company,spent\nGable Books,\nEmber Bakery,4.75")],
    }];
}

impl Configured for Sql {
    fn ports(&self) -> Ports {
        Ports::new(&self.inputs[..self.inputs.len().min(MOST_INPUTS)], &["out", "duplicates"])
    }

    fn summary(&self) -> String {
        self.query.split_whitespace().take(12).collect::<Vec<_>>().join(" ")
    }

    fn validate(&self) -> Result<()> {
        if !(1..=MOST_INPUTS).contains(&self.inputs.len()) || self.inputs.iter().any(String::is_empty) {
            return Err(invalid(
                "inputs",
                phrase!("[inputs] takes 1 to {} table names, none of them empty.", MOST_INPUTS.to_string()),
            )
            .hint("Give a name for each input."));
        }
        match names::repeated(self.inputs.iter().map(String::as_str)).first() {
            Some(name) => {
                Err(invalid("inputs", format!("Two tables are named {}.", quoted(name)))
                    .hint("Give each its own name."))
            }
            None => Ok(()),
        }
    }

    fn why_rows_leave_by(&self, port: Option<&str>) -> Option<String> {
        match port {
            None => Some("A WHERE, join, DISTINCT, HAVING or LIMIT of the query leaves them out.".into()),
            Some("duplicates") => Some(format!("An earlier row has the same {}.", self.primary_key.join(" and "))),
            Some(_) => None,
        }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        if self.query.trim().is_empty() {
            return Err(missing("query", "Write a query."));
        }
        let tables = self.inputs.iter().cloned().zip(context.inputs.iter().map(|input| input.op)).collect();
        let result = rowloom_sql::query(context, Text { text: &self.query, path: "query" }, tables)?;
        let (written, values): (Vec<_>, Vec<_>) = context.plan.columns(result).into_iter().unzip();
        let mut rows =
            context.plan.project(result, names::make_distinct(written, "").into_iter().zip(values).collect());
        let fields = context.fields(rows).to_vec();
        if self.primary_key.is_empty() {
            return Ok(vec![rows, context.plan.values(fields, Vec::new())]);
        }

        let key = context.find_each(rows, &self.primary_key, "primary_key")?;
        rows = context.without_null_keys(rows, &key, "sql.null_key", "primary_key");
        let marked = context.plan.distinct(rows, key.clone(), Keep::First);
        let message = format!(
            "The primary key repeats in {}, such as {}. Each key's first row is in out, and the others are in duplicates.",
            Check::ROWS,
            Check::EXAMPLE
        );
        let notice = Notice::warning("sql.repeated_key", message)
            .setting("primary_key")
            .hint("Add columns to the key, or order the query so that the row to keep comes first.");
        let is_first: Expr = context.plan.marker(marked);
        let checked = context.plan.check(marked, Check::rows(is_first.clone().negated(), key, notice));
        Ok(context.plan.split_by(checked, fields.len(), is_first).into())
    }
}
