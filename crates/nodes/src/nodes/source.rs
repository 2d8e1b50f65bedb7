use rowloom_plan::cell::{DateOrder, DecimalMark};
use rowloom_plan::{Expr, Format, Notice, OpId, ReadOptions, ReadRequest, Result, SourceFiles, quoted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::node::{Node, invalid, missing};
use crate::stack::{ensure_free, partition_columns};
use crate::{Configured, Context, Example, Input, Overrides, Ports};

/// Reads a file, or stacks all the files of a folder or pattern.
///
/// Each column gets the type that fits every value in the file. Several files are stacked by column name, in natural
/// order, and folders named like `year=2026` become columns.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct Source {
    /// A file, a folder, or a pattern such as `data/orders_*.csv`, relative to the workflow.
    #[schemars(title = "File", extend("x-widget" = "input-path"))]
    path: String,
    /// The character between cells. It is detected when left empty.
    #[schemars(title = "Separator", extend("x-suggestions" = [
        {"value": ",", "label": "Comma"}, {"value": ";", "label": "Semicolon"},
        {"value": "\t", "label": "Tab"}, {"value": "|", "label": "Pipe"}]))]
    delimiter: Option<String>,
    /// Whether the first row holds the column names. If not, they are `column_1`, `column_2` and so on.
    #[schemars(title = "First row is a header")]
    header: bool,
    /// How many lines stand above the table. Title lines are detected when this is left empty.
    #[schemars(title = "Lines to skip", extend("x-advanced" = true))]
    skip_rows: Option<u64>,
    /// How the file's bytes spell text: UTF-8 unless set. A byte-order mark wins.
    #[schemars(extend("x-advanced" = true, "x-suggestions" = [
        {"value": "utf-8", "label": "UTF-8"}, {"value": "windows-1252", "label": "Western European (Windows)"},
        {"value": "windows-1250", "label": "Central European (Windows)"}, {"value": "utf-16le", "label": "UTF-16"},
        {"value": "macintosh", "label": "Western (Mac)"}, {"value": "shift_jis", "label": "Japanese"},
        {"value": "gb18030", "label": "Chinese"}]))]
    encoding: Option<String>,
    /// Settles dates such as `03/04/2026`, when nothing in the file does.
    #[schemars(extend("x-advanced" = true))]
    date_order: Option<DateOrder>,
    /// Settles numbers such as `1,234`, when nothing in the file does.
    #[schemars(extend("x-advanced" = true))]
    decimal_mark: Option<DecimalMark>,
    /// Cells of a text file to read as null, such as `NA`. An empty cell is always null.
    #[schemars(extend("x-advanced" = true))]
    null_values: Vec<String>,
    /// The name of a last column that says which file each row came from.
    #[schemars(extend("x-advanced" = true))]
    file_column: Option<String>,
    /// Reads only these partition folders, such as `region=eu/year=2026`.
    #[schemars(extend("x-advanced" = true))]
    partitions: Vec<String>,
    /// The kind of file. It is told from the extension when left empty.
    #[schemars(extend("x-advanced" = true))]
    format: Option<Format>,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            path: String::new(),
            delimiter: None,
            header: true,
            skip_rows: None,
            encoding: None,
            date_order: None,
            decimal_mark: None,
            null_values: Vec::new(),
            file_column: None,
            partitions: Vec::new(),
            format: None,
        }
    }
}

impl Node for Source {
    const NAME: &str = "source";
    const TITLE: &str = "Source";
    const CATEGORY: &str = "In and out";
    const EXAMPLES: &[Example] = &[
        Example {
            title: "Read a file with a title, semicolons and decimal commas",
            config: r#"{"path": "prices.csv"}"#,
            given: &[("prices.csv", "Price list\n\nzip;price;since\n02101;1.234,50;25.03.2026\n90210;0,25;04.03.2026")],
            gives: &[("out", "zip,price,since\n02101,1234.50,2026-03-25\n90210,0.25,2026-03-04")],
        },
        Example {
            title: "Stack a folder of monthly files",
            config: r#"{"path": "months/*.csv", "file_column": "file"}"#,
            given: &[("months/m2.csv", "id,units\n1,4"), ("months/m10.csv", "units,id\n9,2")],
            gives: &[("out", "id,units,file\n1,4,m2.csv\n2,9,m10.csv")],
        },
    ];
}

impl Configured for Source {
    fn ports(&self) -> Ports {
        Ports::new(&[""; 0], &["out"])
    }

    fn summary(&self) -> String {
        file_name(&self.path).to_owned()
    }

    fn reads(&self, types: &Overrides) -> Option<ReadRequest> {
        self.request(types).ok()
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let SourceFiles { files, partitions, notices } = context.data.read(&self.request(context.types)?)?;
        context.planned.notices.extend(notices);
        let mut inputs = Vec::new();
        for file in &files {
            context.planned.notices.extend(file.loaded.notices.iter().map(|notice| *Box::new(notice.clone()).in_file(&file.name)));
            let scan = context.plan.scan(file.table, file.loaded.fields.clone());
            inputs.push(Input { op: context.with_overrides(scan, &file.loaded.conventions)?, label: file.name.clone() });
        }
        context.planned.detected = files[0].loaded.detected.clone();
        context.planned.detected.retain(|setting, value| files.iter().all(|file| file.loaded.detected.get(setting) == Some(value)));

        let lanes = context.lanes_by_name(&inputs, str::to_owned);
        for (place, file) in files.iter().enumerate().skip(1) {
            if !lanes.iter().any(|lane| lane.from[0].is_some() && lane.from[place].is_some()) {
                let message = format!("{} has no column in common with {}.", quoted(&file.name), quoted(&files[0].name));
                context.notify(Notice::warning("source.stray_file", message).setting("path").hint("If it does not belong, use a pattern that leaves it out."));
            }
        }
        let mut added = partition_columns(&files, &partitions, |name| context.types.contains_key(name));
        added.retain(|(name, _)| {
            let inside = lanes.iter().any(|lane| lane.name == *name);
            if inside {
                let message = format!("Column {} is both in the files and in their folders' names. The files' values are used.", quoted(name));
                context.notify(Notice::info("source.partition_in_file", message).column(name));
            }
            !inside
        });
        if let Some(name) = self.file_column.as_ref().filter(|name| !name.is_empty()) {
            let taken = lanes.iter().map(|lane| lane.name.as_str()).chain(added.iter().map(|(name, _)| name.as_str()));
            ensure_free(name, taken, "file_column")?;
            added.push((name.clone(), files.iter().map(|file| Expr::text(&file.name)).collect()));
        }
        let more = |place: usize| added.iter().map(|(name, values)| (name.clone(), values[place].clone())).collect();
        Ok(vec![context.stack(&inputs, &lanes, more)])
    }
}

impl Source {
    fn request(&self, types: &Overrides) -> Result<ReadRequest> {
        if self.path.is_empty() {
            return Err(missing("path", "Choose a file to read."));
        }
        let mut text_columns: Vec<String> = types.keys().cloned().collect();
        text_columns.sort();
        let options = ReadOptions {
            format: self.format,
            delimiter: delimiter_byte(self.delimiter.as_deref())?,
            no_header: !self.header,
            skip_rows: self.skip_rows,
            encoding: self.encoding.clone().filter(|label| !label.is_empty()),
            date_order: self.date_order,
            decimal_mark: self.decimal_mark,
            null_values: self.null_values.clone(),
            text_columns,
            all_text: false,
        };
        Ok(ReadRequest { path: self.path.clone(), partitions: self.partitions.clone(), options, is_target: false })
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default()
}

pub(super) fn delimiter_byte(setting: Option<&str>) -> Result<Option<u8>> {
    match setting.unwrap_or_default().as_bytes() {
        [] => Ok(None),
        b"\\t" | b"tab" => Ok(Some(b'\t')),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(Some(byte)),
        _ => Err(invalid("delimiter", format!("{} cannot be the delimiter.", quoted(setting.unwrap_or_default())))
            .hint("Use one ASCII character other than a quote, such as , or ; or a tab.")),
    }
}
