use rowloom_plan::cell::{DateOrder, DecimalMark};
use rowloom_plan::{
    DataType, Expr, Format, Notice, OpId, Quote, ReadOptions, ReadRequest, Result, SourceFile, SourceFiles, Value,
    names, phrase, quoted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::encoding::Encoding;
use crate::node::{Node, as_text, invalid, missing, table_or_query};
use crate::stack::{ensure_free, partition_columns};
use crate::{Configured, Context, Example, Input, Overrides, Parameters, Ports};

/// Reads a file, or stacks all the files of a folder or pattern.
///
/// It reads CSV, workbooks, JSON, Parquet, Arrow and SQLite. Each column gets the type that fits every value in the file. Several files are stacked by column name, in natural
/// order, and folders named like `year=2026` become columns.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["path"]))]
pub struct Source {
    /// A file, a folder, or a pattern such as `data/orders_*.csv`, relative to the workflow. On Spark, it may be an address.
    #[schemars(title = "File", extend("x-widget" = "input-path"))]
    path: String,
    /// The sheet to read, or several to stack, or `*` for all. The first one is read when left empty.
    #[serde(deserialize_with = "name_or_names")]
    #[schemars(schema_with = "one_or_more_names", extend("x-widget" = "sheets", "x-when" = {"setting": "format", "is": ["xlsx"]}))]
    sheet: Vec<String>,
    /// The cells to read, such as `B3:F20`, or `B3:F` for all the rows from 3.
    #[schemars(extend("x-when" = {"setting": "format", "is": ["xlsx"]}))]
    range: Option<String>,
    /// The table of a database, or in JSON the key of the list of rows, such as `data.items`. It is needed if there are several.
    #[schemars(extend("x-when" = {"setting": "format", "is": ["json", "sqlite"]}))]
    table: Option<String>,
    /// A `SELECT` over a SQLite database, in place of a table. It can change nothing, and `${name}` is a bound value.
    #[schemars(extend("x-widget" = "database-sql", "x-when" = {"setting": "format", "is": ["sqlite"]}))]
    query: String,
    /// The character between cells. It is detected when left empty.
    #[schemars(title = "Separator", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt"]}, "x-suggestions" = [
        {"value": ",", "label": "Comma"}, {"value": ";", "label": "Semicolon"},
        {"value": "\t", "label": "Tab"}, {"value": "|", "label": "Pipe"}]))]
    delimiter: Option<String>,
    /// Whether the first row holds the column names. If not, they are `column_1`, `column_2` and so on.
    #[schemars(title = "First row is a header", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt", "xlsx"]}))]
    header: bool,
    /// How many lines stand above the table. Title lines are detected when this is left empty.
    #[schemars(title = "Lines to skip", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt", "xlsx"]}, "x-advanced" = true))]
    skip_rows: Option<u64>,
    /// Whether double quotes enclose cells. They do, unless the file shows that they are inch or ditto marks.
    #[schemars(title = "Quotes", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt"]}, "x-advanced" = true))]
    quote: Option<Quote>,
    /// Reads total rows like any others. Otherwise one that adds up the rows above it is skipped, with the footer after it.
    #[schemars(title = "Keep total rows", extend("x-when" = {"setting": "format", "is": ["csv", "tsv", "txt", "xlsx"]}, "x-advanced" = true))]
    keep_totals: bool,
    /// How the bytes spell text: UTF-8 unless set, for all the files or for each by its name. A byte-order mark wins.
    #[schemars(schema_with = "Encoding::schema", extend("x-widget" = "by-file", "x-when" = {"setting": "format", "is": ["csv", "tsv", "txt", "json", "jsonl"]}, "x-advanced" = true))]
    encoding: Encoding,
    /// Settles dates such as `03/04/2026`, when nothing in the file does.
    #[schemars(extend("x-advanced" = true))]
    date_order: Option<DateOrder>,
    /// Settles numbers such as `1,234`, when nothing in the file does.
    #[schemars(extend("x-advanced" = true))]
    decimal_mark: Option<DecimalMark>,
    /// Cells to read as null, such as `NA`. An empty cell is always null. Parquet and Arrow files are not affected.
    #[schemars(extend("x-advanced" = true))]
    null_values: Vec<String>,
    /// The name of a last column that says which file each row came from.
    #[schemars(extend("x-advanced" = true))]
    #[schemars(extend("x-name" = true))]
    file_column: Option<String>,
    /// The name of a last column that says which sheet each row came from.
    #[schemars(extend("x-advanced" = true, "x-when" = {"setting": "format", "is": ["xlsx"]}))]
    #[schemars(extend("x-name" = true))]
    sheet_column: Option<String>,
    /// Reads only these partition folders, such as `region=eu/year=2026`.
    #[schemars(extend("x-advanced" = true))]
    partitions: Vec<String>,
    /// The kind of file. It is told from the extension when left empty.
    #[schemars(extend("x-advanced" = true))]
    format: Option<Format>,
}

fn name_or_names<'de, D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<String>, D::Error> {
    let items = match Json::deserialize(deserializer)? {
        Json::Array(items) => items,
        one => vec![one],
    };
    items.into_iter().filter_map(|item| as_text(item).map_err(serde::de::Error::custom).transpose()).collect()
}

fn one_or_more_names(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": ["string", "array"], "items": {"type": "string"}})
}

impl Default for Source {
    fn default() -> Self {
        Self {
            path: String::new(),
            sheet: Vec::new(),
            range: None,
            table: None,
            query: String::new(),
            sheet_column: None,
            delimiter: None,
            header: true,
            skip_rows: None,
            quote: None,
            keep_totals: false,
            encoding: Encoding::default(),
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

    fn reads(&self, types: &Overrides, parameters: &Parameters) -> Option<ReadRequest> {
        self.request(types, parameters).ok()
    }

    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>> {
        let named = Format::choose(self.format, &self.path).ok();
        context.planned.detected.extend(named.map(|format| ("format".into(), format.extension().into())));
        let with_fixes = |notice| self.encoding.with_fixes(notice, |file| file == file_name(&self.path));
        let SourceFiles { mut files, partitions, notices } =
            context.data.read(&self.request(context.types, context.parameters)?).map_err(with_fixes)?;
        context.planned.notices.extend(notices);
        if !self.query.trim().is_empty() && files.iter().any(|file| file.format != Format::Sqlite) {
            return Err(invalid("query", "Only a SQLite database takes a query.").hint("Clear it, and add a SQL node."));
        }
        let labels = Vec::from_iter(files.iter().filter(|file| file.sheet().is_some()).map(|file| self.label(file)));
        if let Some(twice) = names::repeated(labels.iter().map(String::as_str)).first() {
            return Err(invalid("sheet", format!("{twice} is named twice.")).hint("Name each sheet once."));
        }
        self.offer_settings(context, &files);
        self.drop_empty_sheets(context, &mut files)?;
        let mut inputs = Vec::new();
        for file in &files {
            let label = self.label(file);
            context
                .planned
                .notices
                .extend(file.loaded.notices.iter().map(|notice| *with_fixes(Box::new(notice.clone()).in_file(&label))));
            let scan = context.plan.scan(file.table, file.loaded.fields.clone());
            inputs.push(Input::new(context.with_overrides(scan, &file.loaded.conventions)?, label));
        }

        let lanes = context.lanes_by_name(&inputs, str::to_owned);
        context.warn_of_differing_files(&inputs, &lanes);
        let mut added =
            partition_columns(&Vec::from_iter(files.iter().map(|file| &file.partition)), &partitions, |name| {
                context.types.contains_key(name)
            });
        added.retain(|(name, _)| {
            let inside = lanes.iter().any(|lane| lane.name == *name);
            if inside {
                let message = format!(
                    "Column {} is both in the files and in their folders' names. The files' values are used.",
                    quoted(name)
                );
                context.notify(Notice::info("source.partition_in_file", message).column(name));
            }
            !inside
        });
        let file_names = Vec::from_iter(files.iter().map(|file| Some(file.name.as_str())));
        let sheet_names = files.iter().map(SourceFile::sheet).collect();
        for (setting, name, origins) in
            [("file_column", &self.file_column, file_names), ("sheet_column", &self.sheet_column, sheet_names)]
        {
            let Some(name) = name.as_ref().filter(|name| !name.is_empty()) else { continue };
            let taken = lanes.iter().map(|lane| lane.name.as_str()).chain(added.iter().map(|(name, _)| name.as_str()));
            ensure_free(name, taken, setting)?;
            let value =
                |origin: Option<&str>| origin.map_or_else(|| Expr::literal(Value::Null, DataType::Text), Expr::text);
            added.push((name.clone(), origins.into_iter().map(value).collect()));
        }
        let more = |place: usize| added.iter().map(|(name, values)| (name.clone(), values[place].clone())).collect();
        Ok(vec![context.stack(&inputs, &lanes, more)])
    }
}

impl Source {
    /// What the files agree on, for the form to show.
    fn offer_settings(&self, context: &mut Context, files: &[SourceFile]) {
        let Some(first) = files.first() else { return };
        let planned = &mut *context.planned;
        planned.detected = first.loaded.detected.clone();
        planned
            .detected
            .retain(|setting, value| files.iter().all(|file| file.loaded.detected.get(setting) == Some(value)));
        if files.iter().all(|file| file.format == first.format) {
            planned.detected.insert("format".into(), first.format.extension().into());
        }
        planned.choices = first.loaded.choices.clone();
    }

    fn label(&self, file: &SourceFile) -> String {
        match file.sheet().filter(|_| !self.sheet.is_empty()) {
            Some(sheet) => format!("{}, sheet {sheet}", file.name),
            None => file.name.clone(),
        }
    }

    fn drop_empty_sheets(&self, context: &mut Context, files: &mut Vec<SourceFile>) -> Result<()> {
        let empty: Vec<SourceFile> = files.extract_if(.., |file| file.loaded.fields.is_empty()).collect();
        let hint = phrase!("Check [sheet], [range] and [skip_rows].");
        for file in &empty {
            let message =
                format!("{}: there is no table on sheet {}.", file.name, quoted(file.sheet().unwrap_or_default()));
            if files.is_empty() {
                return Err(Notice::error("source.empty", message).setting("sheet").hint(hint));
            }
            let notice = if self.sheet == ["*"] {
                Notice::info("source.empty", message)
            } else {
                Notice::warning("source.empty", message)
            };
            context.notify(notice.setting("sheet").hint(hint.clone()));
        }
        if files.is_empty() {
            Err(Notice::error("source.empty", "The workbook has only charts.")
                .setting("path")
                .hint("Choose another file."))
        } else {
            Ok(())
        }
    }

    fn request(&self, types: &Overrides, parameters: &Parameters) -> Result<ReadRequest> {
        if self.path.is_empty() {
            return Err(missing("path", "Choose a file to read."));
        }
        let mut text_columns: Vec<String> = types.keys().cloned().collect();
        text_columns.sort();
        let rules = types.iter().map(|(name, forced)| (name, forced.rule()));
        let reads_numbers = |dtype: DataType| dtype.is_number() || dtype == DataType::Boolean;
        let numbers = rules.filter(|(_, rule)| reads_numbers(rule.type_name.with_scale(0)));
        let options = ReadOptions {
            number_columns: numbers.map(|(name, rule)| (name.clone(), rule.decimal_mark)).collect(),
            format: self.format,
            delimiter: delimiter_byte(self.delimiter.as_deref())?,
            no_header: !self.header,
            skip_rows: self.skip_rows,
            quote: self.quote,
            keep_totals: self.keep_totals,
            date_order: self.date_order,
            decimal_mark: self.decimal_mark,
            null_values: self.null_values.clone(),
            range: self.range.clone().filter(|range| !range.is_empty()),
            table: self.table.clone().filter(|table| !table.is_empty()),
            query: table_or_query(self.table.as_deref().unwrap_or_default(), &self.query, parameters)?,
            text_columns,
            ..ReadOptions::default()
        };
        Ok(ReadRequest {
            path: self.path.clone(),
            partitions: self.partitions.clone(),
            sheets: self.sheet.clone(),
            options,
            encodings: self.encoding.by_file(),
            is_target: false,
            names_files: self.file_column.as_ref().is_some_and(|name| !name.is_empty()),
        })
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
        _ => Err(invalid(
            "delimiter",
            phrase!("{} cannot be the [delimiter|separator].", quoted(setting.unwrap_or_default())),
        )
        .hint("Use one ASCII character other than a quote, such as , or ; or a tab.")),
    }
}
