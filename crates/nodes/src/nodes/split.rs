use rowloom_plan::{DataType, Expr, OpId, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid, missing};
use crate::stack::ensure_distinct;
use crate::{Configured, Context, Example};

/// Splits a column at a separator, into columns or into rows.
///
/// The parts are text, and an empty or missing part is null. The last column keeps whatever remains, so nothing is lost.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["column", "separator"]))]
pub struct Split {
    /// The column to split.
    #[schemars(extend("x-column" = "in"))]
    column: String,
    /// The text between the parts.
    #[schemars(extend("x-suggestions" = [
        {"value": ",", "label": "Comma"}, {"value": ", ", "label": "Comma and space"}, {"value": ";", "label": "Semicolon"},
        {"value": " ", "label": "Space"}, {"value": "-", "label": "Hyphen"}, {"value": "\n", "label": "Line break"}]))]
    separator: String,
    /// Makes a row for each part.
    #[schemars(title = "Into rows")]
    to_rows: bool,
    /// The names of the columns that take the column's place.
    #[schemars(title = "Into columns", extend("x-name" = true, "x-when" = {"setting": "to_rows", "is": [false]}))]
    into: Vec<String>,
}

impl Node for Split {
    const NAME: &str = "split";
    const TITLE: &str = "Split";
    const CATEGORY: &str = "Reshape";
    const EXAMPLES: &[Example] = &[
        Example {
            title: "Into columns",
            config: r#"{"column": "sku", "separator": "-", "into": ["line", "model"]}"#,
            given: &[("in", "sku,units\nTEA-007,4\nCUP-12-B,1\nGIFT,2")],
            gives: &[("out", "line,model,units\nTEA,007,4\nCUP,12-B,1\nGIFT,,2")],
        },
        Example {
            title: "Into rows",
            config: r#"{"column": "tags", "separator": "|", "to_rows": true}"#,
            given: &[("in", "id,tags\n1,new|rush\n2,")],
            gives: &[("out", "id,tags\n1,new\n1,rush\n2,")],
        },
    ];
}

impl Configured for Split {
    fn summary(&self) -> String {
        if self.column.is_empty() {
            String::new()
        } else {
            format!("{} into {}", self.column, if self.to_rows { "rows" } else { "columns" })
        }
    }

    fn validate(&self) -> Result<()> {
        match self {
            _ if self.column.is_empty() => Err(missing("column", "Choose the column to split.")),
            _ if self.separator.is_empty() => Err(missing("separator", "Give the text that separates the parts.")),
            _ if !self.to_rows && self.into.is_empty() => {
                Err(missing("into", "Name the new columns, or split into rows."))
            }
            _ if !self.to_rows && self.into.iter().any(String::is_empty) => {
                Err(invalid("into", "A new column has no name.").hint("Name each of them."))
            }
            _ => Ok(()),
        }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let (input, mut columns) = (context.input(0), context.plan.columns(context.input(0)));
        let place = context.find(input, &self.column, "column")?;
        let whole = columns[place].1.clone().promoted(DataType::Text);
        if self.to_rows {
            columns[place].1 = whole;
            let as_text = context.plan.project(input, columns);
            return Ok(vec![context.plan.split(as_text, place, &self.separator)]);
        }
        let part = |(number, name): (i64, &String)| {
            let arguments = vec![
                whole.clone(),
                Expr::text(&self.separator),
                Expr::integer(number),
                Expr::integer(self.into.len() as i64),
            ];
            Ok((name.clone(), rowloom_sql::call("split into", arguments)?))
        };
        columns.splice(place..=place, (1..).zip(&self.into).map(part).collect::<Result<Vec<_>>>()?);
        ensure_distinct(columns.iter().map(|(name, _)| name.as_str()), "into")?;
        Ok(vec![context.plan.project(input, columns)])
    }
}
