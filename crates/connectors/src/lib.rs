//! Reading and writing files, databases and services. Readers fill a [`table`]; writers take batches of columns.

mod ads;
mod arrow;
mod cells;
pub mod connection;
mod csv;
mod database;
mod destination;
mod encoding;
pub mod files;
mod json;
mod layout;
mod loose;
mod network;
mod parquet;
mod partitioned;
pub mod parts;
mod replacing;
mod sqlite;
pub mod table;
mod text_file;
mod totals;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use polars::prelude::Column;
use rowloom_plan::{Format, Loaded, Notice, ReadOptions, Result, phrase};

pub use cells::{Cells, CellsBuilder, held_as};
pub use csv::{CsvFormatter, Outline};
pub use destination::{Destination, Destinations};
pub use encoding::options_for;
pub use parquet::{needs_arrow_schema, plain_columns};
pub use replacing::require_same_kind;
pub use sqlite::settle_database;

use files::SafePath;
use table::{Chunk, TableWriter};

/// Told how many more bytes have been read. An error stops the reading.
pub type Monitor<'a> = &'a (dyn Fn(u64) -> Result<()> + Sync);

/// Reads a whole file into `table`.
pub fn read(
    path: &SafePath,
    format: Format,
    options: &ReadOptions,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let doubt = if format.is_text() { encoding::check(path, options)? } else { None };
    let (mut loaded, chunks) = match format {
        Format::Csv | Format::Tsv | Format::Txt => csv::read(path, format, options, table, monitor),
        Format::Json | Format::Jsonl => json::read(path, format, options, table, monitor),
        Format::Sqlite => sqlite::read(path, options, table, monitor),
        Format::Xlsx => decoding(format, || workbook::read(path, options, table, monitor)),
        Format::Parquet => decoding(format, || parquet::read(path, table, monitor)),
        Format::Arrow => decoding(format, || arrow::read(path, table, monitor)),
    }?;
    loaded.notices.extend(doubt);
    Ok((loaded, chunks))
}

/// The line of the file, or the row of the sheet, at which each of a table's rows starts. `None` if it has no such thing.
pub fn lines_of_rows(
    path: &SafePath,
    format: Format,
    options: &ReadOptions,
    table: &table::Table,
) -> Result<Option<Vec<u64>>> {
    let lines = match format {
        _ if format.is_delimited() => csv::lines_of_rows(path, format, options, &table.about)?,
        Format::Jsonl => json::filled_lines(path, options)?,
        Format::Xlsx => {
            let jumps = &table.about.sheet_rows;
            let ends = jumps.iter().skip(1).map(|(place, _)| u64::from(*place)).chain([table.rows()]);
            jumps
                .iter()
                .zip(ends)
                .flat_map(|((place, row), end)| (u64::from(*row) + 1..).take((end - u64::from(*place)) as usize))
                .collect()
        }
        _ => return Ok(None),
    };
    Ok((lines.len() as u64 == table.rows()).then_some(lines))
}

pub fn sheet_names(path: &SafePath) -> Result<Vec<String>> {
    decoding(Format::Xlsx, || workbook::sheet_names(path))
}

/// The decoders of binary formats trust their input, and panic on some damaged files.
fn decoding<T>(format: Format, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| {
        Err(Notice::error(
            &format!("source.{}", format.extension()),
            "it is damaged, or uses a feature that is not supported.",
        )
        .setting("path")
        .hint(phrase!("Check that the file is complete, or set [format].")))
    })
}

/// The part of handling a batch that must happen in row order.
pub type Step = Box<dyn FnOnce() -> Result<()> + Send>;

pub trait Writer: Send + Sync {
    /// Does the work that can run on any thread, in any order.
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step>;

    /// Puts everything on disk, after the last step, and says what only the writing could tell.
    fn finish(&self) -> Result<Vec<Notice>>;
}
