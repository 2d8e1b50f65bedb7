use rowloom_plan::{Notice, OpId, Result, counted, names, phrase, quoted_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid};
use crate::{Account, Configured, Context, Example, Ports};

/// Sets two tables side by side, row by row.
///
/// Both must have the same number of rows. To match rows by a key, use Join.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MergeColumns {
    /// The columns to take from the left. With none chosen, all of them.
    #[schemars(extend("x-column" = "left"))]
    left_columns: Vec<String>,
    /// The columns to take from the right. With none chosen, all of them.
    #[schemars(extend("x-column" = "right"))]
    right_columns: Vec<String>,
    /// Gives a repeated name a number: `x`, `x_2`. It wins over `output_names`.
    #[schemars(title = "Rename clashes automatically")]
    auto_rename: bool,
    /// A new name for every column, in order.
    #[schemars(extend("x-name" = true, "x-when" = {"setting": "auto_rename", "is": [false]}))]
    output_names: Vec<String>,
}

impl Node for MergeColumns {
    const NAME: &str = "merge_columns";
    const TITLE: &str = "Merge Columns";
    const CATEGORY: &str = "Combine";
    const EXAMPLES: &[Example] = &[Example {
        title: "Set a forecast beside the actual figures",
        config: r#"{"right_columns": ["units"], "auto_rename": true}"#,
        given: &[("left", "month,units\nJan,40\nFeb,55"), ("right", "month,units\nJan,42\nFeb,50")],
        gives: &[("out", "month,units,units_2\nJan,40,42\nFeb,55,50")],
    }];
}

impl Configured for MergeColumns {
    fn ports(&self) -> Ports {
        Ports::new(&["left", "right"], &["out"])
    }

    fn summary(&self) -> String {
        "side by side".into()
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let mut side = |port, names: &[String], setting| -> Result<OpId> {
            let chosen = context.find_or_all(context.input(port), names, setting)?;
            Ok(context.plan.select(context.input(port), chosen))
        };
        let (left, right) =
            (side(0, &self.left_columns, "left_columns")?, side(1, &self.right_columns, "right_columns")?);
        context.planned.accounts = [0, 1].map(Account::of_side).into();
        let both = context.plan.zip(left, right);
        let (names, values): (Vec<_>, Vec<_>) = context.plan.columns(both).into_iter().unzip();
        context.planned.choices.insert("output_names".into(), names.clone());
        Ok(vec![context.plan.project(both, self.final_names(names)?.into_iter().zip(values).collect())])
    }
}

impl MergeColumns {
    fn final_names(&self, names: Vec<String>) -> Result<Vec<String>> {
        if self.auto_rename {
            return Ok(names::make_distinct(names, ""));
        }
        let given = self.output_names.iter().filter(|name| !name.is_empty()).count();
        if !self.output_names.is_empty() && (given != names.len() || given != self.output_names.len()) {
            let message = phrase!(
                "[output_names] has {} for {}.",
                counted(given as u64, "name"),
                counted(names.len() as u64, "column")
            );
            return Err(
                invalid("output_names", message).hint(format!("Give one name for each of {}.", quoted_list(&names)))
            );
        }
        let (names, setting) =
            if given == 0 { (names, "auto_rename") } else { (self.output_names.clone(), "output_names") };
        let clashes = names::repeated(names.iter().map(String::as_str));
        if let Some(first) = clashes.first() {
            let message = phrase!(
                "More than one column would be named {}. Turn on [auto_rename], or give every column its own name in [output_names].",
                quoted_list(&clashes)
            );
            return Err(Notice::error("column.clash", message)
                .setting(setting)
                .column(first)
                .hint("Or take the column from one side only."));
        }
        Ok(names)
    }
}
