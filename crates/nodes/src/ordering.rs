//! The settings by which several nodes order and group rows.

use rowloom_plan::{Expr, OpId, Result, SortKey, Window, WindowFunction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::node::missing;

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["column"]))]
pub(crate) struct OrderBy {
    /// The column to compare.
    #[schemars(extend("x-column" = "in"))]
    pub column: String,
    /// Puts the greatest first. Nulls come last either way.
    pub descending: bool,
}

pub(crate) fn summary(by: &[OrderBy]) -> String {
    by.iter()
        .map(|key| format!("{} {}", key.column, if key.descending { '↓' } else { '↑' }))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Context<'_> {
    pub(crate) fn sort_keys(&self, op: OpId, by: &[OrderBy], is_required: bool) -> Result<Vec<SortKey>> {
        if (is_required && by.is_empty()) || by.iter().any(|key| key.column.is_empty()) {
            return Err(missing("by", "Choose the columns to order by."));
        }
        by.iter()
            .map(|key| {
                Ok(SortKey {
                    column: self.find(op, &key.column, "by")?,
                    descending: key.descending,
                    nulls_first: false,
                })
            })
            .collect()
    }

    pub(crate) fn window_over(
        &self,
        op: OpId,
        function: WindowFunction,
        group_by: &[String],
        keys: &[SortKey],
    ) -> Result<Window<Expr>> {
        let partition =
            self.find_each(op, group_by, "group_by")?.into_iter().map(|index| self.plan.column(op, index)).collect();
        let order =
            keys.iter().map(|key| (self.plan.column(op, key.column), key.descending, key.nulls_first)).collect();
        Ok(Window { partition, order, ..Window::of(function) })
    }
}
