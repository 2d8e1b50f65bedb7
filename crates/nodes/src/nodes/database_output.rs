use rowloom_plan::cell::Conventions;
use rowloom_plan::{OpId, Result, TableWrite, Target};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::merge::{Merge, Mode};
use crate::node::{Node, missing};
use crate::{Configured, Context, Example, Ports, Sink};

/// Writes a table to PostgreSQL, MySQL or MariaDB.
///
/// All the tables of one connection are written in one transaction, which is committed when the whole run has succeeded. A value that its column would change fails the run. See [Databases](databases.md).
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["connection", "table"]))]
pub struct DatabaseOutput {
    /// The name of a connection, which is kept outside the workflow.
    #[schemars(extend("x-widget" = "connection", "x-kinds" = ["postgres", "mysql"]))]
    connection: String,
    /// The table, as `name` or `schema.name`. It is made if it does not exist.
    #[schemars(extend("x-widget" = "offered"))]
    table: String,
    /// What becomes of the rows that the table already holds.
    #[schemars(title = "If it exists", extend("x-widget" = "table-mode"))]
    mode: TableMode,
    /// The columns that identify a row. They may not be null or repeat.
    #[schemars(extend("x-column" = "in", "x-when" = {"setting": "mode", "is": ["upsert", "sync"]}))]
    key: Vec<String>,
    /// Lets `sync` delete every row when the input has none.
    #[schemars(title = "Allow an empty input", extend("x-when" = {"setting": "mode", "is": ["sync"]}))]
    allow_empty: bool,
    /// Lets `replace` make the table anew, with the input's columns and types. Its indexes, constraints and grants are lost.
    #[schemars(title = "Recreate the table", extend("x-when" = {"setting": "mode", "is": ["replace"]}))]
    recreate: bool,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum TableMode {
    /// A run makes the table if it is new, and otherwise stops and changes nothing.
    #[schemars(title = "Not chosen yet")]
    Ask,
    #[default]
    #[schemars(title = "Replace it")]
    Replace,
    #[schemars(title = "Add rows at the end")]
    Append,
    #[schemars(title = "Add or update by key")]
    Upsert,
    #[schemars(title = "Add, update and delete by key")]
    Sync,
}

impl Node for DatabaseOutput {
    const NAME: &str = "database_output";
    const TITLE: &str = "Database Output";
    const CATEGORY: &str = "In and out";
    const EXAMPLES: &[Example] = &[Example {
        title: "Make a table match the input, touching only the rows that differ",
        config: r#"{"connection": "shop", "table": "stock", "mode": "sync", "key": ["sku"]}"#,
        given: &[("shop: stock", "sku,units\nA1,5\nB2,7"), ("in", "sku,units\nA1,4\nC3,1")],
        gives: &[("shop: stock", "sku,units\nA1,4\nC3,1")],
    }];
}

impl Configured for DatabaseOutput {
    fn ports(&self) -> Ports {
        Ports::new(&["in"], &[])
    }

    fn summary(&self) -> String {
        self.table.clone()
    }

    fn validate(&self) -> Result<()> {
        if self.connection.is_empty() {
            return Err(missing("connection", "Choose a connection."));
        }
        if self.table.is_empty() { Err(missing("table", "Name the table to write.")) } else { Ok(()) }
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let input = context.with_overrides(context.input(0), &Conventions::default())?;
        let mode = match self.mode {
            TableMode::Ask | TableMode::Replace => Mode::Replace,
            TableMode::Append => Mode::Append,
            TableMode::Upsert => Mode::Upsert,
            TableMode::Sync => Mode::Sync,
        };
        let merge = Merge { mode, key: &self.key, allow_empty: self.allow_empty };
        let table = TableWrite {
            recreates: self.recreate && self.mode == TableMode::Replace,
            must_be_new: self.mode == TableMode::Ask,
            ..merge.table(&self.table)
        };
        let target = Target::Server { connection: self.connection.clone(), table };
        context.data.claim(&target, context.node)?;
        let shown = merge.checked_input(context, input)?;
        context.planned.sink = Some(Sink { shown, written: shown, target });
        Ok(Vec::new())
    }
}
