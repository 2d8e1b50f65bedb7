//! Telling an earlier version of an output from a file of another kind that has its name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rowloom_plan::{Field, Format, Notice, Result, WriteRequest, quoted};

use crate::csv::{Sample, Syntax, Text};
use crate::files::SafePath;

const START_BYTES: usize = 64 << 10;

/// Fails if there is a file at the path, and neither its name nor its start says that it is what `request` writes.
pub fn require_same_kind(path: &SafePath, request: &WriteRequest, fields: &[Field]) -> Result<()> {
    let format = request.format;
    let is_named_so = Format::by_extension(path).is_some_and(|named| named.is_like(format));
    let has_content = path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0);
    if is_named_so || !has_content || starts_alike(path, request, fields).unwrap_or(false) {
        return Ok(());
    }
    let message = format!("{} holds something other than this output, and would be lost.", quoted(&request.path));
    Err(Notice::error("output.occupied", message)
        .setting("path")
        .hint(format!("Use a name that ends in .{}, or remove that file first.", format.extension())))
}

fn starts_alike(path: &SafePath, request: &WriteRequest, fields: &[Field]) -> Option<bool> {
    let mut names = fields.iter().map(|field| &field.name);
    Some(match request.format {
        Format::Parquet => starts_with(path, b"PAR1"),
        Format::Arrow => starts_with(path, b"ARROW1"),
        Format::Sqlite => starts_with(path, b"SQLite format 3"),
        Format::Xlsx => crate::sheet_names(path).is_ok(),
        Format::Json | Format::Jsonl => {
            let start = start_of(path)?;
            let first_row = start.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
            let is_first_key =
                |name: &String| first_row.starts_with(&format!("{{{}:", serde_json::Value::from(name.as_str())));
            first_row.trim_end() == "]" || names.any(is_first_key)
        }
        Format::Csv | Format::Tsv | Format::Txt => {
            let usual = Syntax { delimiter: crate::parts::delimiter_of(request), has_quotes: true };
            let sample = Sample::detect(start_of(path)?.as_bytes(), usual, true);
            names.any(|name| sample.first_row().contains(name))
        }
    })
}

fn starts_with(path: &Path, mark: &[u8]) -> bool {
    let mut start = vec![0; mark.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == mark
}

fn start_of(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(Text::open(path, None).ok()?.peek(START_BYTES).ok()?.0).into_owned())
}
