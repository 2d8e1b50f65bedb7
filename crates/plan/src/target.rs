//! What nodes ask to have written.

use crate::{Format, Notice, ReadRequest, Result, TextStyle, counted, phrase, quoted};

const DELETED: &str = "output.deleted";

#[derive(Clone, Debug)]
pub enum Target {
    File(Box<WriteRequest>),
    Server { connection: String, table: TableWrite },
}

impl Target {
    /// The path or the table, as the user wrote it.
    pub fn name(&self) -> &str {
        match self {
            Self::File(request) => &request.path,
            Self::Server { table, .. } => &table.name,
        }
    }

    pub fn file(&self) -> Option<&WriteRequest> {
        if let Self::File(request) = self { Some(request) } else { None }
    }

    pub fn connection(&self) -> Option<&str> {
        if let Self::Server { connection, .. } = self { Some(connection) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct WriteRequest {
    pub path: String,
    pub format: Format,
    pub delimiter: Option<u8>,
    pub style: TextStyle,
    pub sheet: Option<String>,
    pub drop_other_sheets: bool,
    pub table: Option<TableWrite>,
    /// The columns that become folders.
    pub partition_by: Vec<String>,
    pub lifecycle_days: Option<u32>,
    /// How the target was read to be added to. It must not change before it is replaced.
    pub merged_with: Option<ReadRequest>,
    /// The columns by which a later run must find these rows again.
    pub key: Vec<String>,
    pub kept_table: Option<KeptTable>,
}

/// The table on a sheet that is added to. So that only cells that change are written, its writer gets [`KeptColumns`].
#[derive(Clone, Copy, Debug)]
pub struct KeptTable {
    pub rows: u64,
    pub columns: usize,
}

/// The columns for a [`KeptTable`], in the order in which they come. A new row has nulls in all but `new`.
pub struct KeptColumns<'a, T> {
    /// Those to write.
    pub new: &'a [T],
    /// The same, as they were.
    pub old: &'a [T],
    /// The number from 1 that each row had.
    pub old_row: &'a T,
}

impl KeptTable {
    pub fn split<T>(columns: &[T]) -> KeptColumns<'_, T> {
        let width = columns.len() / 2;
        KeptColumns { new: &columns[..width], old: &columns[width..2 * width], old_row: &columns[2 * width] }
    }
}

/// A table of a database, which matches rows by itself.
#[derive(Clone, Debug)]
pub struct TableWrite {
    pub name: String,
    pub keeps_rows: bool,
    /// With none, rows are only added.
    pub key: Vec<String>,
    pub deletes_missing: bool,
    /// A table on a server is made anew, rather than only emptied.
    pub recreates: bool,
    /// Nobody has said what becomes of a table that exists.
    pub must_be_new: bool,
}

impl WriteRequest {
    pub fn sheet_name(&self) -> &str {
        self.sheet.as_deref().unwrap_or("Sheet1")
    }

    /// Whether they write different sheets of a workbook, or different tables of a database.
    pub fn can_share_file_with(&self, other: &Self) -> bool {
        let part = |request: &Self| match &request.table {
            Some(table) => Some(table.name.to_lowercase()),
            None => (request.format == Format::Xlsx && request.partition_by.is_empty())
                .then(|| request.sheet_name().to_lowercase()),
        };
        self.format == other.format && part(self).zip(part(other)).is_some_and(|(mine, theirs)| mine != theirs)
    }
}

impl TableWrite {
    pub fn repeated_key(&self, example: &str) -> Box<Notice> {
        let message = format!(
            "The key {} repeats in table {}, as the database compares keys, so it does not identify one row there.",
            quoted(example),
            quoted(&self.name)
        );
        Notice::error("output.repeated_key", message)
            .setting("key")
            .hint("Add columns to the key, or replace the table once.")
    }

    /// `rows` is unknown if the user may not read them.
    pub fn not_new(&self, rows: Option<u64>) -> Box<Notice> {
        let holding = rows.map(|rows| format!(", with {}", counted(rows, "row"))).unwrap_or_default();
        let message = phrase!("Table {} exists{}, and [mode] is not chosen yet.", quoted(&self.name), holding);
        Notice::error("output.mode", message)
            .setting("mode")
            .hint(phrase!("Choose [mode=replace] to delete its rows, or [mode=append] or [mode=upsert] to keep them."))
    }

    /// What replacing it deleted.
    pub fn emptied(&self, rows: Option<u64>) -> Option<Notice> {
        let held = rows.map_or("rows".into(), |rows| counted(rows, "row"));
        let message = format!("Deleted the {held} that table {} held.", quoted(&self.name));
        (rows != Some(0)).then(|| *Notice::info(DELETED, message))
    }

    /// `followers` lists the tables whose rows would be deleted or changed along with this one's.
    pub fn refuse_cascade(&self, followers: &str) -> Result<()> {
        if followers.is_empty() {
            return Ok(());
        }
        let message =
            format!("Replacing the rows of {} would delete or change those of {followers} too.", quoted(&self.name));
        Err(Notice::error("output.foreign_key", message)
            .setting("mode")
            .hint(phrase!("Use [mode=upsert] or [mode=sync], which keep the rows that stay.")))
    }
}

/// What adding to a table did to some of its rows.
#[derive(Clone, Copy)]
pub enum RowChange {
    Added,
    Updated,
    Deleted,
}

impl RowChange {
    pub fn note(self, rows: &str) -> Box<Notice> {
        let (code, doing) = match self {
            Self::Added => ("output.added", "Adding"),
            Self::Updated => ("output.updated", "Updating"),
            Self::Deleted => (DELETED, "Deleting"),
        };
        Notice::info(code, format!("{doing} {rows}."))
    }

    pub fn counted(self, rows: u64) -> Option<Notice> {
        (rows > 0).then(|| *self.note(&counted(rows, "row")))
    }
}
