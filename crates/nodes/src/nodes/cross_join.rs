use rowloom_plan::{JoinKind, Notice, OpId, Result, names, phrase};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::Node;
use crate::{Account, Configured, Context, Example, Ports};

/// Pairs every row of one table with every row of another.
///
/// It has the left columns and then the right, in left order and then right order. A name clash takes `_right`.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CrossJoin {
    /// A result with more rows than this is refused before any is made.
    #[schemars(title = "Most rows")]
    max_rows: u64,
}

impl Default for CrossJoin {
    fn default() -> Self {
        Self { max_rows: rowloom_sql::MOST_CROSSED_ROWS }
    }
}

impl Node for CrossJoin {
    const NAME: &str = "cross_join";
    const TITLE: &str = "Cross Join";
    const CATEGORY: &str = "Combine";
    const EXAMPLES: &[Example] = &[Example {
        title: "Every size in every colour",
        config: "{}",
        given: &[("left", "size\nS\nL"), ("right", "colour\nred\nblue")],
        gives: &[("out", "size,colour\nS,red\nS,blue\nL,red\nL,blue")],
    }];
}

impl Configured for CrossJoin {
    fn ports(&self) -> Ports {
        Ports::new(&["left", "right"], &["out"])
    }

    fn summary(&self) -> String {
        "every pair".into()
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let sides = [context.input(0), context.input(1)];
        let [left, right] = [context.data.count(context.plan, sides[0])?, context.data.count(context.plan, sides[1])?];
        let pairs = u128::from(left) * u128::from(right);
        if pairs > self.max_rows.into() {
            let size = format!("{left} rows by {right} would make {pairs}");
            let message = phrase!("{}, and [max_rows] is {}.", size, self.max_rows.to_string());
            return Err(Notice::error("join.too_large", message)
                .setting("max_rows")
                .hint(phrase!("Raise [max_rows] if that is meant. To match rows by a key, use a Join.")));
        }
        if pairs == 0 && left + right > 0 {
            let message = format!("One input has no rows, so none of the other's {} is in the result.", left + right);
            context.notify(Notice::warning("join.empty_side", message).hint("Check the empty input."));
        }
        context.planned.accounts = [0, 1].map(Account::of_side).into();
        let crossed = context.plan.crossed(sides);
        let rows = context.plan.joined(&crossed, JoinKind::default());
        let (written, values): (Vec<_>, Vec<_>) = context.plan.columns(rows).into_iter().unzip();
        Ok(vec![context.plan.project(rows, names::make_distinct(written, "_right").into_iter().zip(values).collect())])
    }
}
