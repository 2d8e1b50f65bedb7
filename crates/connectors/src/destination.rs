//! Where one or more Outputs write, until the run is committed.

use std::path::Path;
use std::sync::Arc;

use rowloom_plan::{Field, Format, Notice, Result, WriteRequest};

use crate::files::{DurableFile, SafePath, Staged, Staging, cannot};
use crate::partitioned::PartitionedWriter;
use crate::sqlite::Database;
use crate::text_file::TextFile;
use crate::workbook::{NewWorkbook, ensure_no_sheet_is_lost};
use crate::{Writer, arrow, csv, json, parquet};

pub struct Destination {
    shared: Shared,
    /// Absent for a database that exists, which is changed where it is.
    staged: Option<Staged>,
}

/// What the Outputs of one file have in common.
enum Shared {
    Nothing,
    Workbook(Arc<NewWorkbook>),
    Database(Arc<Database>),
}

impl Destination {
    /// Only a workbook or a database takes more than one request.
    pub fn new(target: SafePath, requests: &[&WriteRequest]) -> Result<Self> {
        let (first, is_folder) = (requests[0], !requests[0].partition_by.is_empty());
        if first.format == Format::Sqlite && target.exists() {
            return Ok(Self { shared: Shared::Database(Database::begin(&target, &first.path)?), staged: None });
        }
        let staged = Staged::new(target, &first.path, is_folder)?;
        let shared = match first.format {
            Format::Sqlite => Shared::Database(Database::begin(staged.path(), &first.path)?),
            Format::Xlsx if !is_folder => {
                ensure_no_sheet_is_lost(staged.target(), requests)?;
                Shared::Workbook(NewWorkbook::new(open(staged.path(), first)?, &first.path))
            }
            _ => Shared::Nothing,
        };
        Ok(Self { shared, staged: Some(staged) })
    }

    /// What a killed run would leave behind.
    pub fn temporary(&self) -> Option<&Path> {
        self.staged.as_ref().map(Staged::path)
    }

    pub fn writer(&self, request: &WriteRequest, fields: &[Field]) -> Result<Arc<dyn Writer>> {
        match (&self.shared, self.temporary()) {
            (Shared::Workbook(workbook), _) => workbook.add_sheet(request, fields),
            (Shared::Database(database), _) => database.add_table(request, fields),
            (_, Some(path)) if request.partition_by.is_empty() => file_writer(path, request, fields),
            (_, Some(path)) => Ok(Arc::new(PartitionedWriter::new(path, request, fields))),
            (_, None) => Err(Notice::internal("a file has no temporary place")),
        }
    }
}

/// The destinations of one run.
#[derive(Default)]
pub struct Destinations(pub Vec<Destination>);

impl Destinations {
    /// Databases come last, because files can be put back if one refuses, and a commit cannot.
    pub fn commit(mut self) -> Result<()> {
        let (mut staging, mut databases) = (Staging::default(), Vec::new());
        for Destination { shared, staged } in std::mem::take(&mut self.0) {
            let is_new = staged.is_some();
            staging.0.extend(staged);
            if let Shared::Database(database) = shared {
                databases.push((is_new, database));
            }
        }
        let commit = |new: bool| {
            databases.iter().filter(|(is_new, _)| *is_new == new).try_for_each(|(_, database)| database.commit())
        };
        commit(true)?;
        let has_more = databases.iter().any(|(is_new, _)| !is_new);
        staging.commit_before(has_more.then_some(&|| commit(false)))
    }
}

impl Drop for Destinations {
    fn drop(&mut self) {
        // Last first, so that a folder made for one output is empty of the others by its turn.
        while self.0.pop().is_some() {}
    }
}

fn open(path: &Path, request: &WriteRequest) -> Result<DurableFile> {
    DurableFile::open(path).map_err(cannot("write", &request.path))
}

pub(crate) fn file_writer(path: &Path, request: &WriteRequest, fields: &[Field]) -> Result<Arc<dyn Writer>> {
    let file = open(path, request)?;
    Ok(match request.format {
        Format::Csv | Format::Tsv | Format::Txt => {
            Arc::new(csv::CsvWriter::new(TextFile::new(file, request), request, fields)?)
        }
        Format::Json | Format::Jsonl => Arc::new(json::JsonWriter::new(TextFile::new(file, request), request, fields)),
        Format::Xlsx => NewWorkbook::new(file, &request.path).add_sheet(request, fields)?,
        Format::Parquet => Arc::new(parquet::ParquetFile::new(file, request, fields)?),
        Format::Arrow => Arc::new(arrow::ArrowFile::new(file, request, fields)?),
        Format::Sqlite => return Err(Notice::internal("a database cannot be partitioned")),
    })
}
