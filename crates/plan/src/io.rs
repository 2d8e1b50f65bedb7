//! What nodes ask to have read, and what they are told in return.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cell::{Conventions, DateOrder, DecimalMark, Reading};
use crate::{Address, Field, Hash, Notice, Result, SqlText, phrase, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[schemars(title = "CSV")]
    Csv,
    #[schemars(title = "Tab-separated")]
    Tsv,
    #[schemars(title = "Text")]
    Txt,
    #[schemars(title = "Parquet")]
    Parquet,
    #[schemars(title = "Workbook")]
    #[serde(alias = "xlsm", alias = "xlsb", alias = "xls", alias = "ods")]
    Xlsx,
    #[schemars(title = "JSON")]
    Json,
    #[schemars(title = "JSON Lines")]
    Jsonl,
    #[schemars(title = "Arrow")]
    Arrow,
    #[schemars(title = "SQLite")]
    Sqlite,
}

impl Format {
    pub fn by_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "txt" => Some(Self::Txt),
            "parquet" | "pq" => Some(Self::Parquet),
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Some(Self::Xlsx),
            "json" => Some(Self::Json),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "arrow" | "arrows" | "feather" | "ipc" => Some(Self::Arrow),
            "sqlite" | "sqlite3" | "db" => Some(Self::Sqlite),
            "gz" => Self::by_extension(Path::new(path.file_stem()?)).filter(|inner| inner.is_text()),
            _ => None,
        }
    }

    pub fn is_gzip(path: &str) -> bool {
        path.to_ascii_lowercase().ends_with(".gz")
    }

    /// The format that was set, or else the one that the extension names.
    pub fn choose(set: Option<Self>, path: &str) -> Result<Self> {
        let of_table = || (Address::of(path)?.table().is_some()).then_some(Self::Parquet);
        set.or_else(of_table).or_else(|| Self::by_extension(Path::new(path))).ok_or_else(|| {
            Notice::error("format.unknown", format!("The format of {} cannot be told from its name.", quoted(path)))
                .setting("format")
                .hint(phrase!("Use a name that ends in .csv, .xlsx, .json, .parquet or the like, or set [format]."))
        })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Txt => "txt",
            Self::Parquet => "parquet",
            Self::Xlsx => "xlsx",
            Self::Json => "json",
            Self::Jsonl => "jsonl",
            Self::Arrow => "arrow",
            Self::Sqlite => "sqlite",
        }
    }

    pub fn is_text(self) -> bool {
        self.is_delimited() || matches!(self, Self::Json | Self::Jsonl)
    }

    /// Whether the file says each column's type, so that no setting changes how it is read.
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }

    pub fn is_delimited(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Txt)
    }

    /// Whether they are the same, or differ only in their usual separator.
    pub fn is_like(self, other: Self) -> bool {
        self == other || (self.is_delimited() && other.is_delimited())
    }
}

/// What a double quote means in delimited text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Quote {
    #[schemars(title = "They enclose cells")]
    Double,
    #[schemars(title = "They are ordinary characters")]
    None,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ReadRequest {
    /// A file, a folder or a pattern, relative to the workflow.
    pub path: String,
    pub partitions: Vec<String>,
    /// The sheets of each workbook, where `*` means all. With none, the first is read.
    pub sheets: Vec<String>,
    pub options: ReadOptions,
    /// By the name or pattern of the files. Each file's own goes in its options.
    pub encodings: IndexMap<String, String>,
    /// The path is an Output's, so it is never a pattern and need not exist.
    pub is_target: bool,
    /// It matters which file each row came from.
    pub names_files: bool,
}

/// Everything but a file's bytes that decides the table read from it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ReadOptions {
    pub format: Option<Format>,
    pub delimiter: Option<u8>,
    pub quote: Option<Quote>,
    pub no_header: bool,
    pub skip_rows: Option<u64>,
    pub keep_totals: bool,
    pub encoding: Option<String>,
    /// The encoding was set for this very file, and so holds even if the file could be UTF-8.
    pub is_own_encoding: bool,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    pub null_values: Vec<String>,
    pub sheet: Option<String>,
    pub range: Option<String>,
    pub table: Option<String>,
    pub query: Option<SqlText>,
    /// Columns whose cells are wanted as they stand in the file.
    pub text_columns: Vec<String>,
    /// Those of them that will become numbers, or booleans as 1 and 0 do, each with any decimal mark of its own.
    pub number_columns: BTreeMap<String, Option<DecimalMark>>,
    /// The rows will be written back over the file, so it matters what that would lose.
    pub for_rewriting: bool,
    /// Wants every cell as it stands, and every column, even one with no name and no values.
    pub all_text: bool,
    /// Wants only the first rows of a delimited file, typed as if there were no others.
    pub only_start: bool,
}

impl ReadOptions {
    pub fn skips_totals(&self) -> bool {
        !self.keep_totals && !self.for_rewriting
    }

    pub fn detects_quote(&self) -> bool {
        self.quote.is_none() && !self.for_rewriting
    }

    #[inline]
    pub fn is_null(&self, cell: &str) -> bool {
        self.null_values.iter().any(|null| null.trim() == cell.trim())
    }
}

/// How a text file is laid out, beyond its separator. A file that is added to keeps its style.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TextStyle {
    pub byte_order_mark: bool,
    pub crlf: bool,
}

/// What another engine needs in order to read a delimited file as Rowloom does.
#[derive(Clone, Debug)]
pub struct TextLayout {
    pub delimiter: u8,
    pub has_quotes: bool,
    /// The engine must fail on a row that only Rowloom could judge: one whose quote may be a stray one, or that is
    /// labelled as a total.
    pub refuses_stray_quotes: bool,
    pub refuses_totals: bool,
    /// Those before the first row.
    pub lines: u64,
    /// The cells of the last of those lines, if that is the whole header.
    pub header: Option<Vec<String>>,
    pub trailing_separator: bool,
    /// Whether a quoted cell holds a line break.
    pub has_breaks: bool,
    pub null_values: Vec<String>,
    pub columns: Vec<TextColumn>,
}

#[derive(Clone, Debug)]
pub struct TextColumn {
    pub name: String,
    pub reading: Reading,
    /// It has no name and no values, so the table leaves it out.
    pub is_padding: bool,
    /// More cells of the same shapes would change nothing, here or in other columns.
    pub is_settled: bool,
    /// Its cells with every digit made a 1, if they have few shapes.
    pub shapes: Option<BTreeSet<String>>,
}

/// A file that has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loaded {
    pub fields: Vec<Field>,
    pub notices: Vec<Notice>,
    pub conventions: Conventions,
    /// What would be lost if these rows were written back over the file, such as its title lines.
    pub rewriting_loses: Option<String>,
    pub style: TextStyle,
    /// For a sheet, each row that does not directly follow the one before: its place in the table, and on the sheet.
    pub sheet_rows: Vec<(u32, u32)>,
    /// For delimited text, the lines, from 1, of the totals and footers that were skipped.
    pub skipped_lines: Vec<u64>,
    /// The values found for settings that were left open.
    pub detected: BTreeMap<String, String>,
    /// The values that the file offers for a setting, such as its sheets.
    pub choices: BTreeMap<String, Vec<String>>,
}

impl Loaded {
    /// The options with what only reading the whole file could settle.
    pub fn settled(&self, options: &ReadOptions) -> ReadOptions {
        let has_no_quotes = self.detected.get("quote").is_some_and(|quote| quote == "none");
        ReadOptions { quote: has_no_quotes.then_some(Quote::None).or(options.quote), ..options.clone() }
    }
}

/// The files that a path means.
#[derive(Clone, Debug)]
pub struct SourceFiles {
    pub files: Vec<SourceFile>,
    /// The partition of every file there, chosen or not, so that choosing some does not change a column's type.
    pub partitions: Vec<IndexMap<String, String>>,
    /// They name the files that were passed over.
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path below the folder that was read, or else the file's name.
    pub name: String,
    /// The `key=value` folders on that path. An empty value is null.
    pub partition: IndexMap<String, String>,
    pub format: Format,
    pub table: Hash,
    pub loaded: Loaded,
}

impl SourceFile {
    pub fn sheet(&self) -> Option<&str> {
        self.loaded.detected.get("sheet").map(String::as_str)
    }
}
