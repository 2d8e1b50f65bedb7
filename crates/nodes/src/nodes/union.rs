use rowloom_plan::{DataType, Expr, Notice, OpId, Phrase, Result, names, phrase, quoted, quoted_list};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid};
use crate::stack::{Lane, ensure_free};
use crate::{Configured, Context, Example, Input, Ports};

const FEWEST_INPUTS: u32 = 2;
const MOST_INPUTS: u32 = 16;

/// Stacks the rows of several tables into one.
///
/// Every row is kept: all of input 1, then all of input 2. Columns stand in the order first seen, and each takes the
/// common type of its inputs. A column that only some inputs have gets a warning if its name is a near miss of another,
/// or if it is later a key, a measure or a control total.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Union {
    /// How many tables to stack, from 2 to 16.
    #[schemars(range(min = FEWEST_INPUTS, max = MOST_INPUTS), extend("x-widget" = "input-count"))]
    inputs: u32,
    /// How columns are lined up. By position, the first input names them.
    #[serde(rename = "match")]
    #[schemars(title = "Match columns")]
    matching: Matching,
    /// What to do with a column that only some inputs have.
    #[schemars(title = "When columns differ")]
    when_fields_differ: WhenFieldsDiffer,
    /// Treats `ID` and `id` as one column. The first spelling wins.
    #[schemars(title = "Ignore case in names", extend("x-when" = {"setting": "match", "is": ["name"]}))]
    ignore_case: bool,
    /// The name of a last column that holds the label of the node each row came from. Rows from another Union keep
    /// the labels that it gave them under the same name.
    #[schemars(extend("x-name" = true))]
    source_column: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Matching {
    #[schemars(title = "By name")]
    Name,
    #[schemars(title = "By position")]
    Position,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WhenFieldsDiffer {
    #[schemars(title = "Keep all, with nulls in the gaps")]
    KeepAll,
    #[schemars(title = "Keep only those in every input")]
    KeepCommon,
    #[schemars(title = "Stop with an error")]
    Error,
}

impl Default for Union {
    fn default() -> Self {
        Self {
            inputs: FEWEST_INPUTS,
            matching: Matching::Name,
            when_fields_differ: WhenFieldsDiffer::KeepAll,
            ignore_case: false,
            source_column: None,
        }
    }
}

impl Node for Union {
    const NAME: &str = "union";
    const TITLE: &str = "Union";
    const CATEGORY: &str = "Combine";
    const EXAMPLES: &[Example] = &[
        Example {
            title: "Stack two exports whose columns differ in order, case and type",
            config: r#"{"ignore_case": true}"#,
            given: &[("1", "id,amount\n1,20"), ("2", "Amount,ID,coupon\n7.50,2,SPRING")],
            gives: &[("out", "id,amount,coupon\n1,20.00,\n2,7.50,SPRING")],
        },
        Example {
            title: "Stack by position, keeping only the columns that both have",
            config: r#"{"match": "position", "when_fields_differ": "keep_common"}"#,
            given: &[("1", "id,city\n1,Lyon"), ("2", "nr,ort,land\n2,Graz,AT")],
            gives: &[("out", "id,city\n1,Lyon\n2,Graz")],
        },
    ];
}

impl Configured for Union {
    fn ports(&self) -> Ports {
        Ports::new(&Vec::from_iter(1..=self.inputs.clamp(FEWEST_INPUTS, MOST_INPUTS)), &["out"])
    }

    fn summary(&self) -> String {
        let by = if self.matching == Matching::Name { "name" } else { "position" };
        format!("{} inputs, by {by}", self.inputs)
    }

    fn source_column(&self) -> Option<&str> {
        Some(self.source_column.as_deref().unwrap_or_default())
    }

    fn validate(&self) -> Result<()> {
        if !(FEWEST_INPUTS..=MOST_INPUTS).contains(&self.inputs) {
            return Err(invalid(
                "inputs",
                format!("A Union takes {FEWEST_INPUTS} to {MOST_INPUTS} inputs, not {}.", self.inputs),
            )
            .hint("For more, feed one Union into another, or read a whole folder with one Source."));
        }
        Ok(())
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let inputs = std::mem::take(&mut context.inputs);
        let source_column = self.source_column().filter(|name| !name.is_empty());
        let has_labels = |input: &Input| source_column.is_some() && input.source_column.as_deref() == source_column;
        // A column of labels is always the last, so the others keep their places without it.
        let widths =
            Vec::from_iter(inputs.iter().map(|input| context.fields(input.op).len() - usize::from(has_labels(input))));
        let unlabelled =
            |(input, width): (&Input, &usize)| Input { op: context.plan.select(input.op, 0..*width), ..input.clone() };
        let unlabelled = Vec::from_iter(inputs.iter().zip(&widths).map(unlabelled));
        let mut lanes = self.lanes(context, &unlabelled)?;
        context.warn_of_near_misses(&inputs, &lanes);
        let uneven: Vec<&Lane> = lanes.iter().filter(|lane| !lane.is_everywhere()).collect();
        let uneven_names = quoted_list(uneven.iter().map(|lane| &lane.name));
        match self.when_fields_differ {
            _ if uneven.is_empty() => {}
            WhenFieldsDiffer::KeepAll => {}
            WhenFieldsDiffer::KeepCommon if uneven.len() < lanes.len() => {
                let message = format!("Left out, because not every input has them: {uneven_names}.");
                context.notify(Notice::info("union.columns_dropped", message).setting("when_fields_differ"));
                lanes.retain(Lane::is_everywhere);
            }
            WhenFieldsDiffer::KeepCommon => {
                return Err(Notice::error(
                    "union.nothing_in_common",
                    phrase!("No column is in every input, so [when_fields_differ=keep_common] would keep nothing."),
                )
                .setting("when_fields_differ")
                .hint("Rename columns to match with Manage Columns, match by position, or keep all columns."));
            }
            WhenFieldsDiffer::Error => {
                let lacks = inputs.iter().enumerate().filter_map(|(place, input)| {
                    let names =
                        quoted_list(uneven.iter().filter(|lane| lane.from[place].is_none()).map(|lane| &lane.name));
                    (!names.is_empty()).then(|| phrase!("{} lacks {}", input.mention(), names))
                });
                return Err(Notice::error(
                    "union.fields_differ",
                    phrase!("The inputs' columns differ: {}.", Phrase::join(lacks, "; ")),
                )
                .setting("when_fields_differ")
                .column(&uneven[0].name)
                .hint(phrase!("Rename columns to match with Manage Columns, or choose [when_fields_differ=keep_all] or [when_fields_differ=keep_common].")));
            }
        }
        if let Some(name) = source_column {
            ensure_free(name, lanes.iter().map(|lane| lane.name.as_str()), "source_column")?;
            note_unlabelled_unions(context, &inputs, name);
        }
        let label = |(input, width): (&Input, usize)| match has_labels(input) {
            true => context.plan.column(input.op, width).promoted(DataType::Text),
            false => Expr::text(&input.label),
        };
        let labels = Vec::from_iter(inputs.iter().zip(widths).map(label));
        let origin = |place: usize| Vec::from_iter(source_column.map(|name| (name.to_owned(), labels[place].clone())));
        let stacked = context.stack(&inputs, &lanes, origin);
        context.note_gaps(&inputs, &lanes, stacked);
        Ok(vec![stacked])
    }
}

impl Union {
    fn lanes(&self, context: &mut Context, inputs: &[Input]) -> Result<Vec<Lane>> {
        if self.matching == Matching::Position {
            return Ok(context.lanes_by_position(inputs));
        }
        if self.ignore_case {
            for input in inputs {
                if let Some(twins) = case_twins(context.fields(input.op).iter().map(|field| field.name.as_str())) {
                    let message = phrase!("{} has columns that differ only in case: {}.", input.mention(), twins);
                    return Err(Notice::error("union.case_clash", message)
                        .setting("ignore_case")
                        .hint(phrase!("Rename one of them first, or turn [ignore_case] off.")));
                }
            }
            return Ok(context.lanes_by_name(inputs, str::to_lowercase));
        }
        Ok(context.lanes_by_name(inputs, str::to_owned))
    }
}

fn note_unlabelled_unions(context: &mut Context, inputs: &[Input], name: &str) {
    for input in inputs.iter().filter(|input| input.source_column.as_deref() == Some("")) {
        let message = phrase!("All the rows of {} have one label in column {}.", input.mention(), quoted(name));
        let hint = phrase!("To tell its inputs apart, give that Union the same [source_column].");
        context.notify(Notice::info("union.one_label", message).setting("source_column").hint(hint));
    }
}

fn case_twins<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let folded: Vec<String> = names.clone().map(str::to_lowercase).collect();
    let repeated = names::repeated(folded.iter().map(String::as_str));
    let spellings = |twin: &&str| {
        names.clone().zip(&folded).filter(|(_, folded)| folded == twin).map(|(name, _)| name).collect::<Vec<_>>()
    };
    (!repeated.is_empty()).then(|| quoted_list(repeated.iter().flat_map(spellings)))
}
