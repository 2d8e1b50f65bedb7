use rowloom_plan::cell::Conventions;
use rowloom_plan::{OpId, Result, TypeOverride};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid};
use crate::stack::ensure_distinct;
use crate::{Configured, Context, Example};

/// Renames, reorders, drops and retypes columns.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ManageColumns {
    /// The columns to change, in output order.
    columns: Vec<Change>,
    /// What becomes of the columns that are not listed.
    #[schemars(title = "Other columns")]
    others: Others,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Change {
    /// The column's name in the input.
    #[schemars(extend("x-column" = "in"))]
    name: String,
    /// Its new name.
    #[schemars(extend("x-name" = "name"))]
    rename: Option<String>,
    /// Its new type, written as in a type override.
    #[serde(rename = "type")]
    #[schemars(extend("x-widget" = "type-override"))]
    retype: Option<TypeOverride>,
    /// Leaves it out.
    #[serde(default)]
    drop: bool,
    /// Leaves it where it stands among the other columns, so that those before it need not be listed.
    #[serde(default)]
    in_place: bool,
}

#[derive(Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Others {
    #[default]
    #[schemars(title = "Keep, after the listed ones")]
    Keep,
    #[schemars(title = "Drop")]
    Drop,
}

impl Node for ManageColumns {
    const NAME: &str = "manage_columns";
    const TITLE: &str = "Manage Columns";
    const CATEGORY: &str = "Prepare";
    const EXAMPLES: &[Example] = &[Example {
        title: "Move a column to the front as a number, and drop another",
        config: r#"{"columns": [{"name": "amt", "rename": "amount", "type": "decimal"}, {"name": "note", "drop": true}]}"#,
        given: &[("in", "id,note,amt\n1,rush,$12.50\n2,,(3.00)")],
        gives: &[("out", "amount,id\n12.50,1\n-3.00,2")],
    }];
}

impl Change {
    fn new_name(&self) -> &String {
        self.rename.as_ref().filter(|name| !name.is_empty()).unwrap_or(&self.name)
    }
}

impl Configured for ManageColumns {
    fn summary(&self) -> String {
        let count = |verb: &str, applies: fn(&Change) -> bool| match self
            .columns
            .iter()
            .filter(|change| applies(change))
            .count()
        {
            0 => None,
            count => Some(format!("{count} {verb}")),
        };
        let changes = [
            if self.others == Others::Drop {
                count("kept", |change| !change.drop)
            } else {
                count("dropped", |change| change.drop)
            },
            count("renamed", |change| !change.drop && *change.new_name() != change.name),
            count("retyped", |change| !change.drop && change.retype.is_some()),
        ];
        match changes.into_iter().flatten().collect::<Vec<_>>().join(", ") {
            summary if !summary.is_empty() => summary,
            _ if self.columns.is_empty() => "no changes".into(),
            _ => "reordered".into(),
        }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let input = context.input(0);
        let mut others: Vec<_> = context.plan.columns(input).into_iter().map(Some).collect();
        let (mut columns, mut in_place) = (Vec::new(), Vec::new());
        for change in &self.columns {
            let index = context.find(input, &change.name, "columns")?;
            others[index] = None;
            let value = match &change.retype {
                _ if change.drop => continue,
                Some(forced) => context.retyped(input, index, &forced.rule(), &Conventions::default(), "columns")?,
                None => context.plan.column(input, index),
            };
            match (change.new_name().clone(), value) {
                column if change.in_place => in_place.push((index, column)),
                column => columns.push(column),
            }
        }
        if self.others == Others::Keep {
            in_place.extend(others.into_iter().enumerate().filter_map(|(index, other)| Some((index, other?))));
        }
        in_place.sort_by_key(|(index, _)| *index);
        columns.extend(in_place.into_iter().map(|(_, column)| column));
        ensure_distinct(columns.iter().map(|(name, _)| name.as_str()), "columns")?;
        if columns.is_empty() {
            return Err(invalid("columns", "Every column is dropped.").hint("Keep at least one column."));
        }
        Ok(vec![context.plan.project(input, columns)])
    }
}
