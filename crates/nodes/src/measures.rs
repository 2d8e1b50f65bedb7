//! The aggregates that Summarize and Pivot offer. They are the function table's own.

use rowloom_plan::{Aggregate, Expr, Measure, OpId, Phrase, Result, phrase};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Context;

const NUMBERS: [&str; 4] = ["integer", "decimal", "float", "empty"];

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Function {
    #[default]
    #[schemars(title = "Sum", extend("x-types" = NUMBERS))]
    Sum,
    #[schemars(title = "Count")]
    Count,
    #[schemars(title = "Count distinct")]
    CountDistinct,
    #[schemars(title = "Average", extend("x-types" = NUMBERS))]
    Avg,
    #[schemars(title = "Minimum")]
    Min,
    #[schemars(title = "Maximum")]
    Max,
    #[schemars(title = "Median", extend("x-types" = NUMBERS))]
    Median,
    #[schemars(title = "Percentile", extend("x-types" = NUMBERS))]
    Percentile,
    #[schemars(title = "Standard deviation", extend("x-types" = NUMBERS))]
    Stddev,
    #[schemars(title = "First")]
    First,
    #[schemars(title = "Last")]
    Last,
    #[schemars(title = "Join as text")]
    StringAgg,
}

impl Function {
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(String::from)).unwrap_or_default()
    }
}

impl Context<'_> {
    /// An aggregate of a column, or for `count` with none, of the rows. `option` is a separator or a fraction.
    pub(crate) fn measure(
        &self,
        input: OpId,
        function: Function,
        column: &str,
        option: Option<Expr>,
        setting: &str,
    ) -> Result<(Aggregate, Expr)> {
        let value = match column {
            "" if function == Function::Count => Expr::integer(1),
            "" => return Err(crate::node::missing(setting, &format!("Choose a column for {}.", function.name()))),
            name => self.plan.column(input, self.find(input, name, setting)?),
        };
        let noun = value.dtype.name().noun();
        rowloom_sql::aggregate(&function.name(), [value].into_iter().chain(option).collect()).map_err(|mut fault| {
            if fault.code == "formula.type" {
                let function = Phrase::choice("function", &function.name());
                fault.reword(|_| {
                    phrase!("{} needs numbers, but column {} is {}.", function, rowloom_plan::quoted(column), noun)
                });
                fault = fault.hint("Set the column's type in the node before, or choose another function.");
            }
            fault.setting(setting).column(column)
        })
    }

    pub(crate) fn grouped(&mut self, input: OpId, keys: &[usize], measures: Vec<(String, (Aggregate, Expr))>) -> OpId {
        let mut columns: Vec<_> =
            keys.iter().map(|key| (self.fields(input)[*key].name.clone(), self.plan.column(input, *key))).collect();
        let mut measured = Vec::new();
        for (name, (aggregate, value)) in measures {
            measured.push((name.clone(), Measure { aggregate, column: columns.len() }));
            columns.push((name, value));
        }
        let narrow = self.plan.project(input, columns);
        self.plan.aggregate(narrow, (0..keys.len()).collect(), measured)
    }
}
