//! Writing tables in one transaction, which is committed only when the whole run has succeeded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use polars::prelude::Column;
use rowloom_plan::{DataType, Field, Notice, Result, TableWrite, WriteRequest, counted, phrase, quoted};
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use super::column::Declared;
use super::{columns_of, identifier, open, recover};
use crate::database::merge::{Merge, MergedColumn, count_rows, require_empty, rows_skipped};
use crate::database::{Flavour, Session};
use crate::{Cells, Step, Writer};

/// Dropping it undoes all that was not committed.
pub struct Database {
    path: PathBuf,
    name: String,
    /// Or why the transaction has ended.
    connection: Mutex<Result<Connection>>,
    /// Rows whose foreign keys were broken already.
    orphans_before: Orphans,
}

/// For each table whose foreign keys can be checked, the rows that refer to nothing.
type Orphans = HashMap<String, Option<i64>>;

struct TableFiller {
    database: Arc<Database>,
    request: TableWrite,
    fields: Vec<Field>,
    declared: Vec<Declared>,
    /// Where the rows go: the table itself, or a temporary one if they are to be matched by key.
    receiver: String,
    /// A view's triggers take its rows, and SQLite does not count them.
    is_view: bool,
    /// The rows that replacing the table took away.
    deleted: u64,
    received: AtomicU64,
}

fn failure(name: &str, fault: &rusqlite::Error) -> Box<Notice> {
    let check = match fault.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "that the disk has room",
        _ => "the table's constraints, and that no other program is holding the database",
    };
    Notice::error("output.sqlite", format!("Cannot write {}: {fault}.", quoted(name)))
        .hint(format!("Nothing was changed. Check {check}."))
}

fn count_orphans(connection: &Connection) -> rusqlite::Result<Orphans> {
    let count = |table: String| {
        let sql = "SELECT count(*) FROM pragma_foreign_key_check(?1, 'main')";
        match connection.query_row(sql, [&table], |row| row.get(0)) {
            // A key names no unique column, so SQLite cannot enforce it either.
            Err(fault) if fault.sqlite_error_code() == Some(ErrorCode::Unknown) => Ok((table, None)),
            counted => Ok((table, Some(counted?))),
        }
    };
    let sql = "SELECT DISTINCT name FROM sqlite_schema, pragma_foreign_key_list(name, 'main') WHERE type = 'table'";
    connection.prepare(sql)?.query_map([], |row| count(row.get(0)?))?.collect()
}

impl Database {
    pub fn begin(path: &Path, name: &str) -> Result<Arc<Self>> {
        // Foreign keys are checked at the end instead, so that replacing rows never deletes those of other tables.
        let begun = open(path, OpenFlags::SQLITE_OPEN_READ_WRITE).and_then(|connection| {
            connection.execute_batch("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")?;
            Ok((count_orphans(&connection)?, connection))
        });
        let (orphans_before, connection) = begun.map_err(|fault| failure(name, &fault))?;
        Ok(Arc::new(Self {
            path: path.into(),
            name: name.into(),
            orphans_before,
            connection: Mutex::new(Ok(connection)),
        }))
    }

    /// A fault ends the transaction at once. SQLite may have ended it already, and would then commit each later statement.
    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.lock();
        let done = work(connection.as_ref().map_err(Clone::clone)?);
        done.map_err(|fault| {
            let notice = failure(&self.name, &fault);
            *connection = Err(notice.clone());
            match recover(&self.path) {
                // Another program holds the file, and has recovered it first.
                Err(fault) if fault.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => notice.hint(format!(
                    "The old rows come back when it is next opened. Until then, keep {} beside it.",
                    quoted(&format!("{}-journal", self.name))
                )),
                _ => notice,
            }
        })
    }

    pub fn check(&self) -> Result<()> {
        let mut orphans = 0;
        for (table, now) in self.with(count_orphans)? {
            match (self.orphans_before.get(&table).copied().unwrap_or(Some(0)), now) {
                (Some(before), Some(now)) => orphans += (now - before).max(0),
                (Some(_), None) => {
                    let message = format!(
                        "In {}, a table would be made anew, without the key that {} refers to.",
                        quoted(&self.name),
                        quoted(&table)
                    );
                    return Err(Notice::error("output.foreign_key", message).hint(phrase!(
                        "Nothing was changed. Give the input that table's columns, or use [mode=sync]."
                    )));
                }
                (None, _) => {}
            }
        }
        if orphans > 0 {
            let message = format!(
                "In {}, the foreign keys of {} would refer to nothing.",
                quoted(&self.name),
                counted(orphans as u64, "row")
            );
            return Err(Notice::error("output.foreign_key", message)
                .hint("Nothing was changed. Write the rows that they refer to as well."));
        }
        Ok(())
    }

    pub fn commit(&self) -> Result<()> {
        self.with(|connection| connection.execute_batch("COMMIT"))?;
        *self.connection.lock() = Err(Notice::internal("a database was used after its commit"));
        Ok(())
    }

    pub fn add_table(self: &Arc<Self>, request: &WriteRequest, fields: &[Field]) -> Result<Arc<dyn Writer>> {
        let request = request.table.clone().ok_or_else(|| Notice::internal("an Output to a database has no table"))?;
        let is_kept = request.keeps_rows || self.with(|connection| columns_of(connection, &request.name))?.is_empty();
        let deleted = if is_kept { 0 } else { count_rows(&**self, &target(&request))? };
        if let Some(deleted) = self.with(|connection| make_ready(connection, &request, fields))? {
            require_empty(&**self, &target(&request), &request.name, deleted as u64)?;
        }
        let mut existing = self.with(|connection| columns_of(connection, &request.name))?;
        let declared = |field: &Field| {
            let place = existing.iter().position(|(name, _)| name.eq_ignore_ascii_case(&field.name));
            place.map(|place| existing.swap_remove(place).1).ok_or_else(|| {
                Notice::error(
                    "output.columns_differ",
                    format!("Table {} has no column {}.", quoted(&request.name), quoted(&field.name)),
                )
                .setting("mode")
                .column(&field.name)
                .hint("Rename or drop the column with Manage Columns, or replace the table.")
            })
        };
        let declared = fields.iter().map(declared).collect::<Result<_>>()?;
        let mut receiver = target(&request);
        if !request.key.is_empty() {
            // It takes the table's own column types, so that keys compare as they will be stored.
            let incoming = format!("temp.incoming_{}", uuid::Uuid::new_v4().simple());
            let create =
                format!("CREATE TABLE {incoming} AS SELECT {} FROM {receiver} WHERE false", field_list(fields));
            self.with(|connection| connection.execute(&create, []))?;
            receiver = incoming;
        }
        let view = "SELECT name FROM sqlite_schema WHERE type = 'view' AND name = ?1 COLLATE NOCASE";
        Ok(Arc::new(TableFiller {
            database: self.clone(),
            is_view: !self.rows(view, &[&request.name])?.is_empty(),
            request,
            fields: fields.to_vec(),
            declared,
            receiver,
            deleted,
            received: AtomicU64::new(0),
        }))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        // Closing it rolls back, which a full disk can cut short.
        if std::mem::replace(self.connection.get_mut(), Err(Notice::cancelled())).is_ok() {
            _ = recover(&self.path);
        }
    }
}

impl Session for Database {
    fn flavour(&self) -> Flavour {
        Flavour::Sqlite
    }

    fn attempt(&self, sql: &str) -> Result<Result<u64>> {
        self.with(|connection| match connection.execute(sql, []) {
            Err(fault)
                if fault.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) && !connection.is_autocommit() =>
            {
                Ok(Err(failure(&self.name, &fault)))
            }
            done => Ok(Ok(done? as u64)),
        })
    }

    fn rows(&self, sql: &str, values: &[&str]) -> Result<Vec<Vec<String>>> {
        self.with(|connection| {
            let mut query = connection.prepare(sql)?;
            let width = query.column_count();
            query.query_map(params_from_iter(values), |row| (0..width).map(|place| row.get(place)).collect())?.collect()
        })
    }
}

fn target(request: &TableWrite) -> String {
    format!("main.{}", identifier(&request.name))
}

fn listed(items: impl IntoIterator<Item = String>, between: &str) -> String {
    Vec::from_iter(items).join(between)
}

fn field_list(fields: &[Field]) -> String {
    listed(fields.iter().map(|field| identifier(&field.name)), ", ")
}

/// A table that is replaced keeps its indexes and constraints, if its columns still suit the rows. Then this gives
/// the number of rows that it deleted.
fn make_ready(connection: &Connection, request: &TableWrite, fields: &[Field]) -> rusqlite::Result<Option<usize>> {
    let (table, existing) = (target(request), columns_of(connection, &request.name)?);
    let suits = |field: &Field| {
        let takes = |declared: &Declared| match field.dtype {
            DataType::Text => declared.holds_text(),
            dtype => !dtype.is_number() || !declared.holds_text(),
        };
        existing.iter().any(|(name, declared)| *name == field.name && takes(declared))
    };
    if request.keeps_rows && !existing.is_empty() {
        return Ok(None);
    } else if existing.len() == fields.len() && fields.iter().all(suits) {
        return connection.execute(&format!("DELETE FROM {table}"), []).map(Some);
    }
    let columns =
        fields.iter().map(|field| format!("{} {}", identifier(&field.name), Declared::of(field.dtype).as_str()));
    connection.execute(&format!("DROP TABLE IF EXISTS {table}"), [])?;
    connection.execute(&format!("CREATE TABLE {table} ({})", listed(columns, ", ")), []).map(|_| None)
}

impl TableFiller {
    fn insert(&self, columns: &[Cells]) -> Result<()> {
        let binders = Vec::from_iter(
            self.declared.iter().zip(&self.fields).map(|(declared, field)| declared.binder(field.dtype)),
        );
        // "OR ABORT" overrules a table that would ignore or replace rows in silence.
        let marks = vec!["?"; columns.len()].join(", ");
        let sql = format!("INSERT OR ABORT INTO {} ({}) VALUES ({marks})", self.receiver, field_list(&self.fields));
        self.database.with(|connection| {
            let mut insert = connection.prepare(&sql)?;
            let (sent, mut taken) = (columns[0].rows() as u64, 0);
            for row in 0..columns[0].rows() {
                for (place, (cells, bind)) in columns.iter().zip(&binders).enumerate() {
                    let value = cells.get(row);
                    let Some(bound) = bind(&value) else {
                        return Ok(Err(self.misfit(place, &value.text(self.fields[place].dtype).unwrap_or_default())));
                    };
                    insert.raw_bind_parameter(place + 1, bound)?;
                }
                taken += insert.raw_execute()? as u64;
            }
            self.received.fetch_add(sent, Ordering::Relaxed);
            Ok(if taken == sent || self.is_view {
                Ok(())
            } else {
                Err(rows_skipped(&self.request.name, "took", taken, sent))
            })
        })?
    }

    fn misfit(&self, place: usize, value: &str) -> Box<Notice> {
        let (column, declared) = (&self.fields[place].name, self.declared[place].as_str());
        Notice::error(
            "output.type_differs",
            format!("SQLite would change {} in the {declared} column {}.", quoted(value), quoted(column)),
        )
        .column(column)
        .example(value)
        .hint("Give the column the type Text, here and in the table, or round its values.")
    }

    fn merge(&self) -> Result<Vec<Notice>> {
        let collations: Vec<Option<String>> = self.database.with(|connection| {
            // SQLite does not tell those of a view.
            let collation = |field: &Field| {
                let (_, collation, ..) =
                    connection.column_metadata(Some("main"), &*self.request.name, &*field.name).ok()?;
                Some(collation?.to_string_lossy().into_owned()).filter(|name| !name.eq_ignore_ascii_case("BINARY"))
            };
            Ok(self.fields.iter().map(collation).collect())
        })?;
        let columns = self.fields.iter().zip(&collations).map(|(field, collation)| MergedColumn {
            name: &field.name,
            is_key: self.request.key.contains(&field.name),
            compares_loosely: collation.is_some(),
            collation: collation.as_deref(),
        });
        let merge = Merge {
            session: &*self.database,
            request: &self.request,
            table: &target(&self.request),
            incoming: &self.receiver,
            incoming_rows: self.received.load(Ordering::Relaxed),
            columns: columns.collect(),
            cascades_to: &[],
            may_cascade_unseen: false,
        };
        merge.run()
    }
}

impl Writer for TableFiller {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let columns: Vec<Cells> = columns.iter().map(Cells::of).collect();
        Ok(Box::new(move || self.insert(&columns)))
    }

    fn finish(&self) -> Result<Vec<Notice>> {
        if self.request.key.is_empty() {
            Ok(Vec::from_iter(self.request.emptied(Some(self.deleted))))
        } else {
            self.merge()
        }
    }
}
