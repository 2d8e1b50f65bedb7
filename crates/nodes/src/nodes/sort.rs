use rowloom_plan::{OpId, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::Node;
use crate::ordering::{self, OrderBy};
use crate::{Configured, Context, Example};

/// Puts rows in order.
///
/// Rows that tie keep their input order, and nulls come last. Text is compared by its characters' Unicode numbers, so
/// capitals come before small letters. All the rows are held in memory.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["by"]))]
pub struct Sort {
    /// The columns to order by. Each decides only where the ones before it tie.
    #[schemars(title = "Sort by")]
    by: Vec<OrderBy>,
}

impl Node for Sort {
    const NAME: &str = "sort";
    const TITLE: &str = "Sort";
    const CATEGORY: &str = "Prepare";
    const EXAMPLES: &[Example] = &[Example {
        title: "Largest first",
        config: r#"{"by": [{"column": "amount", "descending": true}]}"#,
        given: &[("in", "id,amount\n1,\n2,5\n3,9\n4,5")],
        gives: &[("out", "id,amount\n3,9\n2,5\n4,5\n1,")],
    }];
}

impl Configured for Sort {
    fn summary(&self) -> String {
        ordering::summary(&self.by)
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let keys = context.sort_keys(context.input(0), &self.by, true)?;
        Ok(vec![context.plan.sort(context.input(0), keys)])
    }
}
