use rowloom_plan::cell::Conventions;
use rowloom_plan::{Format, OpId, Phrase, Result, Target, TextStyle, WriteRequest, phrase};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source::{delimiter_byte, file_name};
use crate::merge::{Merge, Mode};
use crate::node::{Node, invalid, missing};
use crate::{Configured, Context, Example, Ports, Sink};

/// Writes a table to a file.
///
/// Nothing is replaced until the whole run has succeeded. It writes CSV, xlsx, JSON, Parquet, Arrow and SQLite.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct Output {
    /// The file to write, relative to the workflow. Missing folders are made.
    #[schemars(title = "File", extend("x-widget" = "output-path"))]
    path: String,
    /// The name of the sheet. Outputs with the same path and different sheets make one workbook.
    #[serde(deserialize_with = "crate::node::as_text")]
    #[schemars(with = "Option<String>", extend("x-when" = {"setting": "format", "is": ["xlsx"]}))]
    sheet: Option<String>,
    /// The table of the database. Outputs with the same path and different tables are written in one transaction.
    #[schemars(extend("x-when" = {"setting": "format", "is": ["sqlite"]}))]
    table: String,
    /// Replaces the whole workbook. Otherwise the sheets that this workflow does not write are kept as they are.
    #[schemars(extend("x-advanced" = true, "x-when" = {"setting": "format", "is": ["xlsx"]}))]
    drop_other_sheets: bool,
    /// What becomes of the rows that the file already holds.
    #[schemars(title = "If it exists")]
    mode: Mode,
    /// The columns that identify a row. They may not be null or repeat.
    #[schemars(extend("x-column" = "in", "x-when" = {"setting": "mode", "is": ["upsert", "sync"]}))]
    key: Vec<String>,
    /// Lets `sync` delete every row when the input has none.
    #[schemars(title = "Allow an empty input", extend("x-when" = {"setting": "mode", "is": ["sync"]}))]
    allow_empty: bool,
    /// The character between cells: a comma, or a tab in TSV, unless set or the file being added to has another.
    #[schemars(title = "Separator", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt"]}, "x-advanced" = true, "x-suggestions" = [
        {"value": ",", "label": "Comma"}, {"value": ";", "label": "Semicolon"},
        {"value": "\t", "label": "Tab"}, {"value": "|", "label": "Pipe"}]))]
    delimiter: Option<String>,
    /// Writes text such as `=A1` to CSV as it is. Otherwise it gets a leading `'`, so that a spreadsheet does not run it.
    #[schemars(title = "Leave formula-like text as it is", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt"]}, "x-advanced" = true))]
    verbatim: bool,
    /// Makes the path a folder, with a subfolder such as `year=2026` for each value of these columns.
    #[schemars(extend("x-column" = "in", "x-advanced" = true))]
    partition_by: Vec<String>,
    /// The days after which `rowloom clean` may delete the output, if it is unchanged.
    #[schemars(title = "Keep for (days)", range(min = 1), extend("x-advanced" = true))]
    lifecycle_days: Option<u32>,
    /// The kind of file. It is told from the extension when left empty, and a partitioned folder with none is Parquet.
    #[schemars(extend("x-advanced" = true))]
    format: Option<Format>,
}

impl Node for Output {
    const NAME: &str = "output";
    const TITLE: &str = "Output";
    const CATEGORY: &str = "In and out";
    const EXAMPLES: &[Example] = &[
        Example {
            title: "Write a CSV file that is safe to open in a spreadsheet",
            config: r#"{"path": "out/notes.csv"}"#,
            given: &[("in", "id,note\n1,=A1\n2,+1 408 555 0100")],
            gives: &[("out/notes.csv", "id,note\n1,'=A1\n2,+1 408 555 0100")],
        },
        Example {
            title: "Update a file by key",
            config: r#"{"path": "stock.csv", "mode": "upsert", "key": ["sku"]}"#,
            given: &[("stock.csv", "sku,units\nA1,5\nB2,7"), ("in", "sku,units\nC3,1\nA1,4")],
            gives: &[("stock.csv", "sku,units\nA1,4\nB2,7\nC3,1")],
        },
    ];
}

impl Configured for Output {
    fn ports(&self) -> Ports {
        Ports::new(&["in"], &[])
    }

    fn summary(&self) -> String {
        file_name(&self.path).to_owned()
    }

    fn validate(&self) -> Result<()> {
        if self.path.is_empty() {
            return Err(missing("path", "Choose a file to write."));
        }
        if self.lifecycle_days == Some(0) {
            return Err(invalid("lifecycle_days", phrase!("[lifecycle_days] must be 1 or more."))
                .hint("Leave it empty to keep the output for good."));
        }
        Ok(())
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let mut shown = context.with_overrides(context.input(0), &Conventions::default())?;
        let chosen = Format::choose(self.format, &self.path);
        let format = if self.partition_by.is_empty() { chosen? } else { chosen.unwrap_or(Format::Parquet) };
        context.planned.detected.insert("format".into(), format.extension().into());
        if format == Format::Xlsx {
            self.check_workbook()?;
        }
        let partition_by = context.find_each(shown, &self.partition_by, "partition_by")?;
        if partition_by.len() == context.fields(shown).len() {
            return Err(invalid("partition_by", "Every column is a partition, which leaves nothing for the files.")
                .hint("Partition by fewer columns."));
        }
        let merge = Merge { mode: self.mode, key: &self.key, allow_empty: self.allow_empty };
        let mut request = WriteRequest {
            path: self.path.clone(),
            format,
            delimiter: delimiter_byte(self.delimiter.as_deref())?,
            style: TextStyle::default(),
            sheet: self.sheet.clone(),
            drop_other_sheets: self.drop_other_sheets,
            table: (format == Format::Sqlite)
                .then(|| self.check_database().map(|()| merge.table(&self.table)))
                .transpose()?,
            partition_by: partition_by.iter().map(|index| context.fields(shown)[*index].name.clone()).collect(),
            lifecycle_days: self.lifecycle_days,
            merged_with: None,
            key: Vec::new(),
            kept_table: None,
        };
        context.data.claim(&Target::File(request.clone().into()), context.node)?;
        if format.is_delimited() && !self.verbatim {
            let notices;
            (shown, notices) = context.plan.guard_formulas(shown, &request.partition_by);
            context.planned.notices.extend(notices);
        }
        let (shown, written) = merge.plan(context, shown, &mut request)?;
        context.planned.sink = Some(Sink { shown, written, target: Target::File(request.into()) });
        Ok(Vec::new())
    }
}

impl Output {
    fn check_database(&self) -> Result<()> {
        if self.table.is_empty() {
            return Err(missing("table", "Name the table to write."));
        }
        for (setting, is_set) in
            [("partition_by", !self.partition_by.is_empty()), ("lifecycle_days", self.lifecycle_days.is_some())]
        {
            if is_set {
                return Err(invalid(setting, phrase!("{} does not apply to a database.", Phrase::setting(setting)))
                    .hint("Leave it empty."));
            }
        }
        Ok(())
    }

    fn check_workbook(&self) -> Result<()> {
        if Format::choose(None, &self.path).ok() == Some(Format::Xlsx)
            && !self.path.to_ascii_lowercase().ends_with(".xlsx")
        {
            return Err(invalid("path", "Workbooks are written only as xlsx.").hint("Use a name that ends in .xlsx."));
        }
        Ok(())
    }
}
