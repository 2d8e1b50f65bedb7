//! Reading and writing files. Readers fill a [`table`]; writers take batches of columns.

mod cells;
mod csv;
pub mod files;
mod import;
mod parquet;
mod partitioned;
pub mod table;

use std::path::Path;
use std::sync::Arc;

use polars::prelude::Column;
use rowloom_plan::{Field, Format, Loaded, ReadOptions, Result, WriteRequest};

pub use cells::{Cells, CellsBuilder, held_as};
pub use csv::CsvFormatter;

use files::{DurableFile, SafePath, Staged};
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
    match format {
        Format::Csv | Format::Tsv | Format::Txt => csv::read(path, format, options, table, monitor),
        Format::Parquet => parquet::read(path, table, monitor),
    }
}

/// The part of handling a batch that must happen in row order.
pub type Step = Box<dyn FnOnce() -> Result<()> + Send>;

pub trait Writer: Send + Sync {
    /// Does the work that can run on any thread, in any order.
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step>;

    /// Puts everything on disk, after the last step.
    fn finish(&self) -> Result<()>;
}

/// A writer into the temporary place of a staged output.
pub fn writer(staged: &Staged, request: &WriteRequest, fields: &[Field]) -> Result<Arc<dyn Writer>> {
    if request.partition_by.is_empty() {
        file_writer(staged.path(), request, fields)
    } else {
        Ok(Arc::new(partitioned::PartitionedWriter::new(staged.path(), request, fields)))
    }
}

fn file_writer(path: &Path, request: &WriteRequest, fields: &[Field]) -> Result<Arc<dyn Writer>> {
    let file = DurableFile::open(path).map_err(files::cannot("write", &request.path))?;
    Ok(match request.format {
        Format::Csv | Format::Tsv | Format::Txt => Arc::new(csv::CsvWriter::new(file, request, fields)?),
        Format::Parquet => Arc::new(parquet::ParquetFile::new(file, request, fields)?),
    })
}
