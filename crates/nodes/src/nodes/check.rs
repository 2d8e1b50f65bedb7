use rowloom_plan::{Comparison, Expr, Keep, Level, Notice, OpId, Result, counted, phrase};
use rowloom_sql::{Operand, Text, call, compare, in_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid, missing};
use crate::stack::ensure_free;
use crate::{Configured, Context, Example, Ports};

const REASONS: &str = "failed_checks";

/// Tests the rows against rules, and warns or stops the run when one is broken.
///
/// Rows that keep every rule go to `passed`. The others go to `failed`, with a last column `failed_checks` that names
/// the rules. Only `not_null` and `condition` fail a null.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["rules"]))]
pub struct Check {
    /// Every row is tested against each rule.
    rules: Vec<Rule>,
    /// What a broken rule does. Previews only ever warn, so that the failed rows can be looked at.
    #[schemars(title = "When a rule is broken")]
    on_fail: OnFail,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Rule {
    /// The kind of rule. Under `unique`, every row of a repeated key fails.
    test: Test,
    /// The columns to test: each by itself, or for `unique` all together.
    #[schemars(extend("x-column" = "in", "x-when" = {"setting": "test", "is": ["not_null", "unique", "range", "allowed_values"]}))]
    columns: Vec<String>,
    /// The least value, or number of rows, that passes.
    #[serde(deserialize_with = "crate::node::as_text")]
    #[schemars(title = "At least", with = "Option<String>", extend("x-when" = {"setting": "test", "is": ["range", "row_count"]}))]
    min: Option<String>,
    /// The greatest that passes.
    #[serde(deserialize_with = "crate::node::as_text")]
    #[schemars(title = "At most", with = "Option<String>", extend("x-when" = {"setting": "test", "is": ["range", "row_count"]}))]
    max: Option<String>,
    /// The values that pass.
    #[schemars(extend("x-when" = {"setting": "test", "is": ["allowed_values"]}))]
    values: Vec<String>,
    /// A formula that must be true.
    #[schemars(extend("x-widget" = "formula", "x-when" = {"setting": "test", "is": ["condition"]}))]
    condition: String,
}

#[derive(Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Test {
    #[default]
    #[schemars(title = "Not null")]
    NotNull,
    #[schemars(title = "Unique")]
    Unique,
    #[schemars(title = "In a range")]
    Range,
    #[schemars(title = "One of some values")]
    AllowedValues,
    #[schemars(title = "Number of rows")]
    RowCount,
    #[schemars(title = "A formula")]
    Condition,
}

#[derive(Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum OnFail {
    #[default]
    #[schemars(title = "Warn")]
    Warn,
    #[schemars(title = "Stop the run")]
    Stop,
}

impl Node for Check {
    const NAME: &str = "check";
    const TITLE: &str = "Check";
    const CATEGORY: &str = "Verify";
    const EXAMPLES: &[Example] = &[Example {
        title: "Set bad rows apart",
        config: r#"{"rules": [{"test": "not_null", "columns": ["id"]}, {"test": "range", "columns": ["units"], "min": "1"}]}"#,
        given: &[("in", "id,units\n1,4\n2,0\n,3")],
        gives: &[
            ("passed", "id,units\n1,4"),
            ("failed", "id,units,failed_checks\n2,0,units is below 1\n,3,id is null"),
        ],
    }];
}

/// One way in which a row can break a rule.
struct Breach {
    what: String,
    condition: Expr,
    quote: Vec<usize>,
}

impl Configured for Check {
    fn ports(&self) -> Ports {
        Ports::new(&["in"], &["passed", "failed"])
    }

    fn summary(&self) -> String {
        counted(self.rules.len() as u64, "rule") + if self.on_fail == OnFail::Stop { ", stops the run" } else { "" }
    }

    fn why_rows_leave_by(&self, port: Option<&str>) -> Option<String> {
        Some(if port? == "failed" { "They break a rule." } else { "They meet every rule." }.into())
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        if self.rules.is_empty() {
            return Err(missing("rules", "Add a rule."));
        }
        let (mut rows, mut columns) = (context.input(0), context.plan.columns(context.input(0)));
        ensure_free(REASONS, columns.iter().map(|(name, _)| name.as_str()), "rules")
            .map_err(|fault| fault.hint("Rename or drop that column first."))?;
        let notice = |message: String| {
            let hint = phrase!("The rows are in the [.failed] port.");
            Notice::new(
                if self.on_fail == OnFail::Stop { Level::Error } else { Level::Warning },
                rowloom_plan::Check::STOPS_RUN_ONLY,
                message,
            )
            .setting("rules")
            .hint(hint)
        };
        let mut breaches = Vec::new();
        for (place, rule) in self.rules.iter().enumerate() {
            if rule.test == Test::RowCount {
                let allowed = rule.row_counts()?;
                let expected = [("at least", &rule.min), ("at most", &rule.max)]
                    .map(|(bound, count)| count.as_ref().map(|count| format!("{bound} {count}")));
                let message = format!(
                    "The table has {}, and should have {}.",
                    rowloom_plan::Check::ROWS,
                    expected.into_iter().flatten().collect::<Vec<_>>().join(" and ")
                );
                rows = context.plan.check(
                    rows,
                    rowloom_plan::Check {
                        allowed,
                        ..rowloom_plan::Check::rows(
                            Expr::boolean(true),
                            Vec::new(),
                            notice(message).hint("Check the input."),
                        )
                    },
                );
            } else {
                breaches.extend(
                    rule.breaches(context, &mut rows, columns.len(), place).map_err(|fault| fault.setting("rules"))?,
                );
            }
        }
        // Each condition is worked out once, as a hidden column.
        let start = context.fields(rows).len();
        rows =
            context.plan.extend(rows, breaches.iter().map(|breach| (String::new(), breach.condition.clone().holds())));
        let flags: Vec<Expr> = (start..start + breaches.len()).map(|index| context.plan.column(rows, index)).collect();
        for (Breach { what, quote, .. }, flag) in breaches.iter().zip(&flags) {
            let example =
                if quote.is_empty() { String::new() } else { format!(", such as {}", rowloom_plan::Check::EXAMPLE) };
            let notice = notice(format!("In {}, {what}{example}.", rowloom_plan::Check::ROWS));
            rows = context.plan.check(rows, rowloom_plan::Check::rows(flag.clone(), quote.clone(), notice));
        }
        let reasons = breaches.iter().zip(&flags).map(|(breach, flag)| Expr::text(&breach.what).only_if(flag.clone()));
        columns.push((
            REASONS.into(),
            call(
                "concat_ws",
                [Expr::text("; "), Expr::null(rowloom_plan::DataType::Text)].into_iter().chain(reasons).collect(),
            )?,
        ));
        let failed = context.plan.filter(rows, Expr::any(flags.clone()));
        Ok(vec![
            context.plan.split_by(rows, columns.len() - 1, Expr::any(flags).negated())[0],
            context.plan.project(failed, columns),
        ])
    }
}

impl Rule {
    fn row_counts(&self) -> Result<std::ops::RangeInclusive<u64>> {
        let bound =
            |bound: &Option<String>, otherwise| bound.as_deref().map_or(Ok(otherwise), |bound| bound.trim().parse());
        match (bound(&self.min, 0), bound(&self.max, u64::MAX)) {
            _ if self.min.is_none() && self.max.is_none() => Err(missing("rules", "Give the least or the most rows.")),
            (Ok(least), Ok(most)) => Ok(least..=most),
            _ => Err(invalid("rules", "A number of rows must be a whole number.").hint("Write it in plain digits.")),
        }
    }

    /// `rows` may gain hidden columns.
    fn breaches(&self, context: &mut Context, rows: &mut OpId, width: usize, place: usize) -> Result<Vec<Breach>> {
        let is_unfinished = match self.test {
            Test::Condition => self.condition.trim().is_empty(),
            Test::Range => self.columns.is_empty() || (self.min.is_none() && self.max.is_none()),
            _ => self.columns.is_empty() || (self.test == Test::AllowedValues && self.values.is_empty()),
        };
        if is_unfinished {
            return Err(missing("rules", &format!("Finish rule {}.", place + 1)));
        }
        if self.test == Test::Condition {
            let condition;
            (*rows, condition) = rowloom_sql::condition(
                context,
                Text { text: &self.condition, path: &format!("rules.{place}.condition") },
                *rows,
                width,
            )?;
            let quote = condition.columns().into_iter().filter(|index| *index < width).collect();
            return Ok(vec![Breach {
                what: format!("{} is not true", self.condition.trim()),
                condition: condition.holds().negated(),
                quote,
            }]);
        }
        let chosen = context.find_each(context.input(0), &self.columns, "rules")?;
        if self.test == Test::Unique {
            *rows = context.plan.distinct(*rows, chosen.clone(), Keep::None);
            let has_null = Expr::any(chosen.iter().map(|index| context.plan.column(*rows, *index).null_test()));
            let condition = context.plan.marker(*rows).negated().and(has_null.negated());
            return Ok(vec![Breach {
                what: format!("{} repeats", self.columns.join(" and ")),
                condition,
                quote: chosen,
            }]);
        }
        let mut breaches = Vec::new();
        for index in chosen {
            let (name, value) = (&context.fields(*rows)[index].name, context.plan.column(*rows, index));
            let mut add = |what: String, condition: Result<Expr>, quote| {
                condition
                    .map(|condition| breaches.push(Breach { what: format!("{name} {what}"), condition, quote }))
                    .map_err(|fault| fault.column(name))
            };
            match self.test {
                Test::Range => {
                    for (side, comparison, bound) in
                        [("below", Comparison::Less, &self.min), ("above", Comparison::Greater, &self.max)]
                    {
                        bound.iter().try_for_each(|bound| {
                            add(
                                format!("is {side} {bound}"),
                                compare(value.clone().into(), comparison, Operand::cell(bound)),
                                vec![index],
                            )
                        })?;
                    }
                }
                Test::AllowedValues => {
                    let allowed = self
                        .values
                        .iter()
                        .filter(|allowed| !allowed.is_empty())
                        .map(|allowed| Operand::cell(allowed))
                        .collect();
                    add(
                        "is not an allowed value".into(),
                        in_list(value.into(), allowed).map(Expr::negated),
                        vec![index],
                    )?;
                }
                _ => add("is null".into(), Ok(value.null_test()), Vec::new())?,
            }
        }
        Ok(breaches)
    }
}
