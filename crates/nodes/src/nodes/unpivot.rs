use rowloom_plan::{DataType, Notice, OpId, Result, quoted, quoted_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid};
use crate::stack::ensure_distinct;
use crate::{Configured, Context, Example};

/// Turns columns into rows of names and values.
///
/// It goes row by row, and keeps nulls. The values take the common type of their columns.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Unpivot {
    /// The columns to repeat on each new row. With none chosen, all that are not turned.
    #[schemars(extend("x-column" = "in"))]
    keep: Vec<String>,
    /// The columns to turn into rows. With none chosen, all that are not kept, so next month's new ones are too.
    #[schemars(title = "Turn into rows", extend("x-column" = "in"))]
    columns: Vec<String>,
    /// The name of the column of names.
    #[schemars(extend("x-name" = true))]
    name_column: String,
    /// The name of the column of values.
    #[schemars(extend("x-name" = true))]
    value_column: String,
}

impl Default for Unpivot {
    fn default() -> Self {
        Self { keep: Vec::new(), columns: Vec::new(), name_column: "name".into(), value_column: "value".into() }
    }
}

impl Node for Unpivot {
    const NAME: &str = "unpivot";
    const TITLE: &str = "Unpivot";
    const CATEGORY: &str = "Reshape";
    const EXAMPLES: &[Example] = &[Example {
        title: "A row for each shop and quarter",
        config: r#"{"keep": ["shop"], "name_column": "quarter", "value_column": "units"}"#,
        given: &[("in", "shop,Q1,Q2\nWest,3,4\nEast,,5")],
        gives: &[("out", "shop,quarter,units\nWest,Q1,3\nWest,Q2,4\nEast,Q1,\nEast,Q2,5")],
    }];
}

impl Configured for Unpivot {
    fn summary(&self) -> String {
        if self.keep.is_empty() { self.columns.join(", ") } else { format!("all but {}", self.keep.join(", ")) }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let (input, all) = (context.input(0), context.plan.columns(context.input(0)));
        let (mut kept, mut turned) =
            (context.find_each(input, &self.keep, "keep")?, context.find_each(input, &self.columns, "columns")?);
        let unlisted: Vec<usize> =
            (0..all.len()).filter(|index| !kept.contains(index) && !turned.contains(index)).collect();
        if turned.is_empty() {
            turned = unlisted;
        } else if kept.is_empty() {
            kept = unlisted;
        } else if !unlisted.is_empty() {
            let message = format!(
                "Left out, because they are neither kept nor turned: {}.",
                quoted_list(unlisted.iter().map(|index| &all[*index].0))
            );
            context.notify(Notice::info("unpivot.columns_dropped", message).setting("keep"));
        }
        if turned.is_empty() || self.name_column.is_empty() || self.value_column.is_empty() {
            return Err(invalid("columns", "There is no column to turn into rows, or no name for the result.")
                .hint("Keep fewer columns, and name both new ones."));
        }
        ensure_distinct(
            kept.iter().map(|index| all[*index].0.as_str()).chain([&*self.name_column, &self.value_column]),
            "name_column",
        )?;

        let common = DataType::common_of(turned.iter().map(|index| all[*index].1.dtype)).unwrap_or_else(|| {
            let mut kinds: indexmap::IndexMap<String, &String> = indexmap::IndexMap::new();
            turned.iter().for_each(|index| _ = kinds.entry(all[*index].1.dtype.to_string()).or_insert(&all[*index].0));
            let kinds: Vec<String> =
                kinds.into_iter().map(|(dtype, name)| format!("{} is {dtype}", quoted(name))).collect();
            let message =
                format!("Column {} became text, because {}.", quoted(&self.value_column), kinds.join(" and "));
            context.notify(
                Notice::warning("unpivot.text_fallback", message)
                    .column(&self.value_column)
                    .hint("Keep the columns that are of another kind."),
            );
            DataType::Text
        });
        let values = turned.iter().map(|index| (all[*index].0.clone(), all[*index].1.clone().promoted(common)));
        let wide = context.plan.project(input, kept.iter().map(|index| all[*index].clone()).chain(values).collect());
        Ok(vec![context.plan.unpivot(wide, kept.len(), [&self.name_column, &self.value_column])])
    }
}
