use rowloom_plan::{Aggregate, Check, Comparison, DataType, Expr, Notice, OpId, Result, Value, names, phrase, quoted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::measures::Function;
use crate::node::{Node, missing};
use crate::{Configured, Context, Example};

const MOST_COLUMNS: usize = 10_000;

/// Turns the values of one column into columns of their own.
///
/// Groups and new columns stand in the order first seen. Rows with no name go to a column named `null`. A cell with no
/// rows is null, or 0 for a count. Cells in which `first` or `last` hides another value are counted in a warning. It
/// makes at most 10,000 columns.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["name_column"]))]
pub struct Pivot {
    /// The columns whose values make a row.
    #[schemars(title = "Rows", extend("x-column" = "in"))]
    group_by: Vec<String>,
    /// The column whose values name the new columns.
    #[schemars(title = "Columns", extend("x-column" = "in"))]
    name_column: String,
    /// The column that fills the cells. `count` with none counts rows.
    #[schemars(title = "Values", extend("x-column" = "in"))]
    value_column: String,
    /// How the values of one cell are combined.
    function: Function,
    /// Which percentile, from 0 to 1.
    #[schemars(range(min = 0, max = 1), extend("x-when" = {"setting": "function", "is": ["percentile"]}))]
    fraction: Option<f64>,
}

impl Node for Pivot {
    const NAME: &str = "pivot";
    const TITLE: &str = "Pivot";
    const CATEGORY: &str = "Reshape";
    const EXAMPLES: &[Example] = &[Example {
        title: "A column for each quarter",
        config: r#"{"group_by": ["shop"], "name_column": "quarter", "value_column": "units", "function": "sum"}"#,
        given: &[("in", "shop,quarter,units\nWest,Q1,1\nEast,Q2,5\nWest,Q1,2\nWest,Q2,4")],
        gives: &[("out", "shop,Q1,Q2\nWest,3,4\nEast,,5")],
    }];
}

impl Configured for Pivot {
    fn summary(&self) -> String {
        if self.name_column.is_empty() { String::new() } else { format!("a column per {}", self.name_column) }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        if self.name_column.is_empty() {
            return Err(missing("name_column", "Choose the column whose values become columns."));
        }
        let input = context.input(0);
        let mut keys = context.find_each(input, &self.group_by, "group_by")?;
        let groups = keys.len();
        keys.push(context.find(input, &self.name_column, "name_column")?);
        let fraction = (self.function == Function::Percentile)
            .then(|| self.fraction.ok_or_else(|| missing("fraction", "Give the percentile's fraction, such as 0.9.")));
        let fraction = fraction.transpose()?.map(|fraction| Expr::literal(Value::Float(fraction), DataType::Float));
        let measure = context.measure(input, self.function, &self.value_column, fraction, "value_column")?;

        let long = self.cells(context, input, &keys, measure);
        // Asking for its rows stores them, so finding the names and making the cells share one pass over the input.
        context.data.first_values(context.plan, long, 0)?;
        let named = context.grouped(long, &[groups], Vec::new());
        let values = context.data.first_values(context.plan, named, MOST_COLUMNS as u64 + 1)?;
        let dtype = context.fields(named)[0].dtype;
        if groups + values.len() == 0 {
            return Err(Notice::error(
                "pivot.columns",
                phrase!("The input has no rows and there is no [group_by|column for the rows], so the result has no columns."),
            )
            .setting("group_by")
            .hint("Check the input, or choose a column for the rows."));
        }
        if values.len() > MOST_COLUMNS {
            let (column, count) = (quoted(&self.name_column), context.data.count(context.plan, named)?);
            return Err(Notice::error(
                "pivot.columns",
                format!("Column {column} has {count} different values, and a Pivot makes at most 10,000 columns."),
            )
            .setting("name_column")
            .column(&self.name_column)
            .hint("Choose a column with fewer values, or filter or group them first."));
        }
        let made = values
            .iter()
            .map(|value| value.text(dtype).filter(|name| !name.is_empty()).map_or("null".into(), String::from));
        let all = names::make_distinct(
            keys[..groups].iter().map(|key| context.fields(input)[*key].name.clone()).chain(made).collect(),
            "",
        );

        let wide = context.plan.pivot(long, &all[groups..], values);
        let mut columns = context.plan.columns(wide);
        if matches!(self.function, Function::Count | Function::CountDistinct) {
            columns[groups..].iter_mut().for_each(|(_, count)| *count = count.clone().or_else(Expr::integer(0)));
        }
        Ok(vec![context.plan.project(wide, columns)])
    }
}

impl Pivot {
    /// A row for each cell: its keys, and then its value.
    fn cells(&self, context: &mut Context, input: OpId, keys: &[usize], (aggregate, value): (Aggregate, Expr)) -> OpId {
        let measure = |aggregate| (self.value_column.clone(), (aggregate, value.clone()));
        if !matches!(aggregate, Aggregate::First | Aggregate::Last) {
            return context.grouped(input, keys, vec![measure(aggregate)]);
        }
        let cells = context.grouped(input, keys, [aggregate, Aggregate::Min, Aggregate::Max].map(measure).into());
        let [chosen, least, greatest] = [0, 1, 2].map(|place| context.plan.column(cells, keys.len() + place));
        let hides_values = Expr::any([least, greatest].map(|other| chosen.clone().compare(Comparison::Differs, other)));
        let message = format!(
            "Only the {} is shown where a cell has differing values of {}. Such cells: {}, the first for {}.",
            self.function.name(),
            quoted(&self.value_column),
            Check::COUNT,
            Check::EXAMPLE
        );
        let notice = Notice::warning("pivot.hidden_values", message)
            .setting("function")
            .column(&self.value_column)
            .hint(phrase!("Add a column to [group_by] that tells them apart, or use a function that takes them all, such as [function=sum] or [function=string_agg]."));
        let checked = context.plan.check(cells, Check::rows(hides_values, (0..keys.len()).collect(), notice));
        context.plan.select(checked, 0..=keys.len())
    }
}
