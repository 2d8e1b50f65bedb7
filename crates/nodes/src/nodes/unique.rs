use rowloom_plan::{Keep, OpId, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::Node;
use crate::{Configured, Context, Example, Ports};

/// Sets repeated rows apart.
///
/// One row of each key goes to `unique` and the others to `duplicates`, both in input order. Nulls equal each other.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Unique {
    /// The columns that make two rows the same. With none chosen, all of them.
    #[schemars(title = "Compare by", extend("x-column" = "in"))]
    columns: Vec<String>,
    /// Which of the rows that share a key goes to `unique`.
    keep: Keep,
}

impl Node for Unique {
    const NAME: &str = "unique";
    const TITLE: &str = "Unique";
    const CATEGORY: &str = "Prepare";
    const EXAMPLES: &[Example] = &[Example {
        title: "Keep each order's latest state",
        config: r#"{"columns": ["order"], "keep": "last"}"#,
        given: &[("in", "order,state\n1,placed\n2,placed\n1,shipped")],
        gives: &[("unique", "order,state\n2,placed\n1,shipped"), ("duplicates", "order,state\n1,placed")],
    }];
}

impl Configured for Unique {
    fn ports(&self) -> Ports {
        Ports::new(&["in"], &["unique", "duplicates"])
    }

    fn summary(&self) -> String {
        if self.columns.is_empty() { "by all columns".into() } else { format!("by {}", self.columns.join(", ")) }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let input = context.input(0);
        let keys = context.find_or_all(input, &self.columns, "columns")?;
        Ok(context.plan.split_repeats(input, keys, self.keep).into())
    }
}
