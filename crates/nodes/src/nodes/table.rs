use rowloom_plan::cell::{Conventions, Evidence, Reading};
use rowloom_plan::{Field, OpId, ReadOptions, Result, counted, names};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid, missing};
use crate::{Configured, Context, Example, Ports};

/// A small table that is typed in, or pasted from a spreadsheet.
///
/// It is kept in the workflow itself. Its cells are typed as a file's are.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    /// The columns' names.
    #[schemars(extend("x-name" = true))]
    columns: Vec<String>,
    /// Each row's cells, as text. An empty or missing cell is null.
    #[schemars(extend("x-widget" = "table"))]
    rows: Vec<Vec<String>>,
}

impl Node for Table {
    const NAME: &str = "table";
    const TITLE: &str = "Table";
    const CATEGORY: &str = "In and out";
    const EXAMPLES: &[Example] = &[Example {
        title: "A list of tax rates",
        config: r#"{"columns": ["zone", "rate"], "rows": [["01", "0.2"], ["02", "0.055"]]}"#,
        given: &[],
        gives: &[("out", "zone,rate\n01,0.200\n02,0.055")],
    }];
}

impl Configured for Table {
    fn ports(&self) -> Ports {
        Ports::new(&[""; 0], &["out"])
    }

    fn summary(&self) -> String {
        self.columns.join(", ")
    }

    fn validate(&self) -> Result<()> {
        match self.rows.iter().position(|row| row.len() > self.columns.len()) {
            _ if self.columns.is_empty() => Err(missing("rows", "Type or paste a table.")),
            Some(row) => {
                let message = format!(
                    "Row {} has {}, but the table is {} wide.",
                    row + 1,
                    counted(self.rows[row].len() as u64, "cell"),
                    self.columns.len()
                );
                Err(invalid("rows", message).hint("Add a column, or take the cell out."))
            }
            None => Ok(()),
        }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let cells = |column: usize| self.rows.iter().map(move |row| row.get(column).map_or("", String::as_str));
        let evidence: Vec<Evidence> = (0..self.columns.len()).map(|column| Evidence::of(cells(column))).collect();
        let conventions = Conventions::settle(&ReadOptions::default(), Some(b'\t'), &evidence);
        let (mut fields, mut rows) = (Vec::new(), vec![Vec::new(); self.rows.len()]);
        for (column, name) in names::make_distinct(names::of_header(&self.columns), "").into_iter().enumerate() {
            let (reading, doubt) = if context.types.contains_key(&name) {
                (Reading::TEXT, None)
            } else {
                evidence[column].decide(&name, &conventions)
            };
            if let Some(mut doubt) = doubt {
                // A Source's settings are not to be had here, but the column's type is.
                if let Some(setting) = doubt.setting.take() {
                    doubt.reword(|message| message.replace_setting(&setting, "its type"));
                }
                context.notify(doubt.hint("Set the column's type, with a format or a decimal mark if it needs one."));
            }
            rows.iter_mut().zip(cells(column)).for_each(|(row, cell)| row.push(reading.read(cell).into_owned()));
            fields.push(Field::new(name, reading.dtype));
        }
        let table = context.plan.values(fields, rows);
        Ok(vec![context.with_overrides(table, &conventions)?])
    }
}
