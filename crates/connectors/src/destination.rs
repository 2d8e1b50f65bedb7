//! Where one or more Outputs write, until the run is committed.

use std::path::Path;
use std::sync::Arc;

use rowloom_plan::{Field, Format, Notice, Result, Target, WriteRequest};

use crate::connection::Connection;
use crate::database::Transaction;
use crate::files::{DurableFile, SafePath, Staged, Staging, cannot};
use crate::partitioned::PartitionedWriter;
use crate::sqlite::Database;
use crate::text_file::TextFile;
use crate::workbook::{Existing, NewWorkbook};
use crate::{Writer, arrow, csv, json, parquet};

/// One file, folder or connection. Only a workbook or a database takes more than one Output.
pub struct Destination {
    shared: Shared,
    /// Absent for a database that exists, which is changed where it is.
    temporary: Option<std::path::PathBuf>,
}

/// What the Outputs of one destination have in common.
#[derive(Clone)]
enum Shared {
    Nothing,
    Workbook(Arc<NewWorkbook>),
    Database(Arc<Database>),
    Server(Arc<Transaction>),
}

impl Destination {
    /// What a killed run would leave behind.
    pub fn temporary(&self) -> Option<&Path> {
        self.temporary.as_deref()
    }

    pub fn writer(&self, target: &Target, fields: &[Field]) -> Result<Arc<dyn Writer>> {
        match (&self.shared, target, self.temporary()) {
            (Shared::Server(transaction), Target::Server { table, .. }, _) => transaction.add_table(table, fields),
            (Shared::Workbook(workbook), Target::File(request), _) => workbook.add_sheet(request, fields),
            (Shared::Database(database), Target::File(request), _) => database.add_table(request, fields),
            (_, Target::File(request), Some(path)) if request.partition_by.is_empty() => {
                file_writer(path, request, fields)
            }
            (_, Target::File(request), Some(path)) => Ok(Arc::new(PartitionedWriter::new(path, request, fields))),
            _ => Err(Notice::internal("an Output was given another's destination")),
        }
    }
}

/// Puts some outputs in place, and then does the step that it is given.
type CommitBefore<'a> = &'a dyn Fn(&dyn Fn() -> Result<()>) -> Result<()>;

/// The destinations of one run. Dropping them undoes all that was written.
#[derive(Default)]
pub struct Destinations {
    /// Those that are committed where they are, each with whether that is a temporary file.
    transactions: Vec<(Shared, bool)>,
    staging: Staging,
}

impl Destinations {
    pub fn add_file(&mut self, target: SafePath, requests: &[&WriteRequest]) -> Result<Destination> {
        let (first, is_folder) = (requests[0], !requests[0].partition_by.is_empty());
        if first.format == Format::Sqlite && target.exists() {
            return Ok(self.add(Shared::Database(Database::begin(&target, &first.path)?), None));
        }
        let staged = Staged::new(target, &first.path, is_folder)?;
        let shared = match first.format {
            Format::Sqlite => Shared::Database(Database::begin(staged.path(), &first.path)?),
            Format::Xlsx if !is_folder => {
                let existing = Existing::find(staged.target(), requests)?;
                Shared::Workbook(NewWorkbook::new(open(staged.path(), first)?, &first.path, existing))
            }
            _ => Shared::Nothing,
        };
        Ok(self.add(shared, Some(staged)))
    }

    pub fn add_server(&mut self, connection: &Connection) -> Result<Destination> {
        Ok(self.add(Shared::Server(Transaction::begin(connection)?), None))
    }

    fn add(&mut self, shared: Shared, staged: Option<Staged>) -> Destination {
        if matches!(shared, Shared::Database(_) | Shared::Server(_)) {
            self.transactions.push((shared.clone(), staged.is_some()));
        }
        let temporary = staged.as_ref().map(|staged| staged.path().to_owned());
        self.staging.0.extend(staged);
        Destination { shared, temporary }
    }

    /// Databases come last, because files can be put back if one refuses, and a commit cannot. Each is checked before
    /// any is committed. Outputs `elsewhere` take their turn between the files and the databases.
    pub fn commit(self, elsewhere: Option<CommitBefore>) -> Result<()> {
        let Self { transactions, staging } = self;
        transactions.iter().try_for_each(|(shared, _)| match shared {
            Shared::Database(database) => database.check(),
            Shared::Server(transaction) => transaction.check(),
            _ => Ok(()),
        })?;
        let commit = |staged: bool| {
            transactions.iter().filter(|(_, is_staged)| *is_staged == staged).try_for_each(|(shared, _)| match shared {
                Shared::Database(database) => database.commit(),
                Shared::Server(transaction) => transaction.commit(),
                _ => Ok(()),
            })
        };
        commit(true)?;
        let has_more = transactions.iter().any(|(_, is_staged)| !is_staged);
        match elsewhere {
            Some(commit_before) => staging.commit_before(Some(&|| commit_before(&|| commit(false)))),
            None => staging.commit_before(has_more.then_some(&|| commit(false))),
        }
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
        Format::Xlsx => NewWorkbook::new(file, &request.path, None).add_sheet(request, fields)?,
        Format::Parquet => Arc::new(parquet::ParquetFile::new(file, request, fields)?),
        Format::Arrow => Arc::new(arrow::ArrowFile::new(file, request, fields)?),
        Format::Sqlite => return Err(Notice::internal("a database cannot be partitioned")),
    })
}
