use rowloom_plan::{
    Comparison, Conversion, DataType, Expr, Notice, OpId, Result, Window, WindowFunction, quoted, quoted_list,
};
use rowloom_sql::{Operand, call};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid, missing};
use crate::{Configured, Context, Example};

/// Tidies many columns at once: spaces, letter case, find and replace, and nulls.
///
/// The steps run in the order of the settings. Trimming, case and replacing apply to text columns only, and text that
/// they leave empty becomes null.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clean {
    /// The columns to tidy. With none chosen, all of them.
    #[schemars(extend("x-column" = "in"))]
    columns: Vec<String>,
    /// Takes off the spaces at both ends.
    #[schemars(title = "Trim spaces")]
    trim: bool,
    /// Changes the letter case.
    #[schemars(title = "Letter case")]
    case: Case,
    /// What to find and replace, in turn. Letter case counts.
    #[schemars(title = "Find and replace")]
    replace: Vec<Replacement>,
    /// Gives a null the last value above it.
    fill_down: bool,
    /// The value for the nulls that remain. With no columns chosen, it goes in those whose type it fits.
    #[schemars(title = "Replace nulls with")]
    replace_nulls: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Case {
    #[default]
    #[schemars(title = "As it is")]
    Keep,
    #[schemars(title = "UPPER")]
    Upper,
    #[schemars(title = "lower")]
    Lower,
    #[schemars(title = "Title Case")]
    Title,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["find"]))]
struct Replacement {
    /// The text to look for.
    find: String,
    /// What to put in its place.
    with: String,
    /// Where it counts as found.
    #[serde(rename = "match")]
    matching: Matching,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Matching {
    #[default]
    #[schemars(title = "Anywhere")]
    Anywhere,
    #[schemars(title = "Whole cell")]
    WholeCell,
    #[schemars(title = "Regular expression")]
    Regex,
}

impl Node for Clean {
    const NAME: &str = "clean";
    const TITLE: &str = "Clean";
    const CATEGORY: &str = "Prepare";
    const EXAMPLES: &[Example] = &[Example {
        title: "Tidy a report that names each region once",
        config: r#"{"columns": ["region"], "trim": true, "case": "title", "fill_down": true}"#,
        given: &[("in", "region,units\nNORTH ,4\n,2\n south,7")],
        gives: &[("out", "region,units\nNorth,4\nNorth,2\nSouth,7")],
    }];
}

impl Configured for Clean {
    fn summary(&self) -> String {
        let steps = [
            (self.trim, "trim"),
            (self.case.function().is_some(), "case"),
            (!self.replace.is_empty(), "replace"),
            (self.fill_down, "fill down"),
            (self.replace_nulls.is_some(), "nulls"),
        ];
        steps.iter().filter(|(on, _)| *on).map(|(_, step)| *step).collect::<Vec<_>>().join(", ")
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let (mut rows, mut columns) = (context.input(0), context.plan.columns(context.input(0)));
        let chosen = context.find_or_all(rows, &self.columns, "columns")?;
        let changes_text = self.trim || self.case.function().is_some() || !self.replace.is_empty();
        let (text, not_text): (Vec<usize>, Vec<usize>) = chosen
            .iter()
            .filter(|index| changes_text && columns[**index].1.dtype != DataType::Empty)
            .partition(|index| columns[**index].1.dtype == DataType::Text);
        for index in &text {
            columns[*index].1 = self.tidied(columns[*index].1.clone())?;
        }
        rows = context.plan.project(rows, columns);
        columns = context.plan.columns(rows);
        for index in &chosen {
            let (name, value) = &mut columns[*index];
            if text.contains(index) {
                *value = value.clone().only_if(value.clone().compare(Comparison::NotEqual, Expr::text("")));
            }
            if self.fill_down {
                rows = context.plan.window(
                    rows,
                    name,
                    Window { value: Some(value.clone()), ..Window::of(WindowFunction::FillDown) },
                );
                *value = context.plan.marker(rows);
            }
        }
        if !not_text.is_empty() && !self.columns.is_empty() && !self.replace.is_empty() {
            let message = format!(
                "Nothing is replaced in columns that are not text: {}.",
                quoted_list(not_text.iter().map(|index| &columns[*index].0))
            );
            context.notify(
                Notice::warning("clean.not_text", message)
                    .setting("columns")
                    .hint("Set their type to Text in the node before, or use a Formula."),
            );
        }
        if let Some(filler) = self.replace_nulls.as_deref().filter(|filler| !filler.is_empty()) {
            self.fill_nulls(context, filler, &mut columns, &chosen)?;
        }
        Ok(vec![context.plan.project(rows, columns)])
    }
}

impl Case {
    fn function(self) -> Option<&'static str> {
        [None, Some("upper"), Some("lower"), Some("title")][self as usize]
    }
}

impl Clean {
    fn tidied(&self, mut text: Expr) -> Result<Expr> {
        for function in self.trim.then_some("trim").into_iter().chain(self.case.function()) {
            text = call(function, vec![text])?;
        }
        for Replacement { find, with, matching } in &self.replace {
            if find.is_empty() {
                return Err(missing("replace", "Give the text to find."));
            }
            let function = match matching {
                Matching::Anywhere => "replace",
                Matching::WholeCell => "replace whole",
                Matching::Regex => "regexp_replace",
            };
            text = call(function, vec![text, Expr::text(find), Expr::text(with)])
                .map_err(|fault| fault.setting("replace"))?;
        }
        Ok(text)
    }

    fn fill_nulls(
        &self,
        context: &mut Context,
        filler: &str,
        columns: &mut [(String, Expr)],
        chosen: &[usize],
    ) -> Result<()> {
        let mut unfit = Vec::new();
        for index in chosen {
            let (name, value) = &mut columns[*index];
            let typed = Operand::cell(filler).suited(|dtype| dtype.common(value.dtype).is_some()).expr;
            let typed = typed
                .constant()
                .and_then(|filler| Conversion::to(value.dtype).apply(filler.clone(), typed.dtype))
                .filter(|_| typed.dtype.common(value.dtype).is_some())
                .map_or(typed.clone(), |fitted| Expr::literal(fitted, value.dtype));
            // Only a column that was chosen may be widened for the value.
            let may_become =
                |common: &DataType| [*common, DataType::Empty].contains(&value.dtype) || !self.columns.is_empty();
            match typed.dtype.common(value.dtype).filter(may_become) {
                Some(common) => *value = value.clone().promoted(common).or_else(typed.promoted(common)),
                None if self.columns.is_empty() => unfit.push(name.clone()),
                None => {
                    let message = format!(
                        "{} is not {}, so it cannot go in column {}.",
                        quoted(filler),
                        value.dtype.name().noun(),
                        quoted(name)
                    );
                    return Err(invalid("replace_nulls", message)
                        .column(name)
                        .hint("Choose another value, or set the column's type to Text first."));
                }
            }
        }
        if !unfit.is_empty() {
            let message = format!(
                "These keep their nulls, because {} does not fit their type: {}.",
                quoted(filler),
                quoted_list(unfit)
            );
            context.notify(Notice::info("clean.nulls_kept", message).setting("replace_nulls"));
        }
        Ok(())
    }
}
