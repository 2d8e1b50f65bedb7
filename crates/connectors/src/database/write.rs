//! Writing a server's tables in one transaction, which is committed only when the whole run has succeeded.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use indexmap::IndexSet;
use parking_lot::Mutex;
use polars::prelude::Column;
use rowloom_plan::{Field, Notice, Phrase, Result, RowChange, TableWrite, Value, phrase, quoted, quoted_list};

use super::column::{Holds, TargetColumn, declaration};
use super::merge::{Merge, MergedColumn, require_empty, rows_skipped};
use super::{Flavour, Handling, LOST, Server, count_rows, respelling};
use crate::connection::Connection;
use crate::{Cells, Step, Writer};

/// Dropping it undoes all that was not committed.
pub struct Transaction {
    server: Box<dyn Server>,
}

struct TableFiller {
    transaction: Arc<Transaction>,
    request: TableWrite,
    fields: Vec<Field>,
    /// One for each field.
    columns: Vec<TargetColumn>,
    /// The table's other columns.
    unfilled: Vec<String>,
    /// Quoted, as is `incoming`.
    table: String,
    /// The temporary table where rows wait, as to be matched by key.
    incoming: Option<String>,
    handling: Handling,
    /// Emptying waits until every table has been made, because in MySQL making one commits.
    must_empty: AtomicBool,
    /// The rows that replacing the table took away, if they could be counted.
    deleted: Mutex<Option<u64>>,
    loaded: AtomicU64,
}

fn or_recreate(cure: &str) -> Phrase {
    phrase!("{}, or replace the table with [recreate] turned on.", cure)
}

impl Transaction {
    pub fn begin(connection: &Connection) -> Result<Arc<Self>> {
        let server = connection.server()?;
        server.begin()?;
        Ok(Arc::new(Self { server }))
    }

    pub fn check(&self) -> Result<()> {
        self.server.check()
    }

    pub fn commit(&self) -> Result<()> {
        self.server.commit().map_err(|fault| match fault.code == LOST {
            true => fault
                .hint("It was lost while committing, so each table is either wholly old or wholly new. Check which."),
            false => fault,
        })
    }

    pub fn add_table(self: &Arc<Self>, request: &TableWrite, fields: &[Field]) -> Result<Arc<dyn Writer>> {
        let (server, flavour) = (&*self.server, self.server.flavour());
        let catalogue = server.catalogue()?;
        let existing = catalogue.find(&request.name);
        let deleted = match &existing {
            Some(table) if request.must_be_new => return Err(request.not_new(count_rows(server, table)?)),
            Some(table) if request.recreates => count_rows(server, table)?,
            _ => Some(0),
        };
        let is_new = existing.is_none() || request.recreates;
        let mut table = existing.clone().map_or_else(|| catalogue.place(&request.name), Ok)?;
        let handling = if is_new {
            let definition = definition(flavour, &table.name, request, fields)?;
            table = server.create(&table, existing.is_some(), &definition, !request.key.is_empty())?;
            Handling::default()
        } else {
            server.take(&table, request)?
        };

        let mut others = server.columns(&table)?;
        let take_column = |field: &Field| {
            let exact = others.iter().position(|column| column.name == field.name);
            let place =
                exact.or_else(|| others.iter().position(|column| column.name.eq_ignore_ascii_case(&field.name)));
            place.map(|place| others.remove(place)).ok_or_else(|| {
                let message = format!("Table {} has no column {}.", quoted(&request.name), quoted(&field.name));
                Notice::error("output.columns_differ", message)
                    .setting("recreate")
                    .column(&field.name)
                    .hint(or_recreate("Rename or drop the column with Manage Columns"))
            })
        };
        let columns = fields.iter().map(take_column).collect::<Result<_>>()?;
        let waits = !is_new && !request.key.is_empty() || handling.refuses_loading;
        let filler = TableFiller {
            transaction: self.clone(),
            request: request.clone(),
            fields: fields.to_vec(),
            columns,
            unfilled: others.into_iter().map(|column| column.name).collect(),
            table: table.quoted(flavour),
            incoming: waits.then(|| format!("rowloom_incoming_{}", uuid::Uuid::new_v4().simple())),
            handling,
            must_empty: AtomicBool::new(true),
            deleted: Mutex::new(deleted),
            loaded: AtomicU64::new(0),
        };
        if let Some(incoming) = &filler.incoming {
            server.create_incoming(incoming, &filler.table, &filler.columns, &filler.key())?;
        }
        Ok(Arc::new(filler))
    }
}

fn definition(flavour: Flavour, table: &str, request: &TableWrite, fields: &[Field]) -> Result<String> {
    // PostgreSQL would cut a longer name short, and MySQL refuses one.
    let is_long = |name: &&str| if flavour == Flavour::Mysql { name.chars().count() > 64 } else { name.len() > 63 };
    if let Some(name) = fields.iter().map(|field| &*field.name).chain([table]).find(is_long) {
        return Err(Notice::error(
            "output.long_name",
            format!("The name {} is too long for the database.", quoted(name)),
        )
        .hint("Shorten it to 63 bytes. Manage Columns renames a column."));
    }
    let column = |field: &Field| {
        let keys = request.key.contains(&field.name).then_some(request.key.len());
        format!("{} {}", flavour.name(&field.name), declaration(flavour, field.dtype, keys))
    };
    let key = (!request.key.is_empty()).then(|| format!("PRIMARY KEY ({})", flavour.list(&request.key)));
    Ok(Vec::from_iter(fields.iter().map(column).chain(key)).join(", "))
}

impl TableFiller {
    fn server(&self) -> &dyn Server {
        &*self.transaction.server
    }

    fn key(&self) -> Vec<&TargetColumn> {
        let columns = self.fields.iter().zip(&self.columns);
        columns.filter(|(field, _)| self.request.key.contains(&field.name)).map(|(_, column)| column).collect()
    }

    fn empty(&self) -> Result<()> {
        let Handling { emptying, may_keep_rows, .. } = &self.handling;
        let Some(emptying) = emptying.as_ref().filter(|_| self.must_empty.swap(false, Ordering::SeqCst)) else {
            return Ok(());
        };
        let deleted = self.server().execute(emptying)?;
        *self.deleted.lock() = Some(deleted);
        if *may_keep_rows { require_empty(self.server(), &self.table, &self.request.name, deleted) } else { Ok(()) }
    }

    fn require_taken(&self, taken: u64, sent: u64) -> Result<()> {
        if taken == sent { Ok(()) } else { Err(rows_skipped(&self.request.name, "took", taken, sent)) }
    }

    /// Compares each value with what the server would store for it.
    fn require_unchanged(&self, place: usize, cells: &Cells) -> Result<()> {
        let dtype = self.fields[place].dtype;
        let texts: IndexSet<String> =
            (0..cells.rows()).filter_map(|row| cells.get(row).text(dtype).map(String::from)).collect();
        if texts.is_empty() {
            return Ok(());
        }
        let sent = Vec::from_iter(texts.iter().map(String::as_str));
        let stored = self.server().round_trip(&self.columns[place], &sent)?;
        match sent.iter().zip(&stored).find(|(sent, stored)| !respelling::is_same(sent, stored)) {
            Some((sent, stored)) => Err(self.changed(place, sent, &format!("become {}", quoted(stored)))),
            None => Ok(()),
        }
    }

    fn described(&self, place: usize) -> String {
        let (name, declared) = (&self.fields[place].name, &self.columns[place].declared);
        format!("the {declared} column {} of table {}", quoted(name), quoted(&self.request.name))
    }

    fn misfit(&self, place: usize, value: &Value) -> Box<Notice> {
        let (Field { name, dtype }, column) = (&self.fields[place], self.described(place));
        let notice = match value.text(*dtype) {
            None => Notice::error("output.null", format!("A null cannot go in {column}.")).hint("Fill the nulls in."),
            Some(_) if self.columns[place].holds == Holds::Bytes => {
                Notice::error("output.type_differs", format!("Rowloom cannot write {column}."))
                    .hint("Drop the column with Manage Columns.")
            }
            Some(text) => self.changed(place, &text, "not stay as it is"),
        };
        notice.column(name)
    }

    fn changed(&self, place: usize, text: &str, fate: &str) -> Box<Notice> {
        let Field { name, dtype } = &self.fields[place];
        let message = phrase!("The {} {} would {} in {}.", *dtype, quoted(text), fate, self.described(place));
        Notice::error("output.type_differs", message)
            .column(name)
            .example(text)
            .hint(or_recreate("Round or convert the values, change the column's type in the database"))
    }

    fn merge(&self, incoming: &str, incoming_rows: u64) -> Result<Vec<Notice>> {
        let (server, key) = (self.server(), self.key());
        if server.flavour() == Flavour::Postgres {
            // It never gathers a temporary table's statistics by itself.
            let key = server.flavour().list(key.iter().map(|column| &column.name));
            server.execute(&format!("ANALYZE {incoming} ({key})"))?;
        }
        let columns = self.columns.iter().map(|column| MergedColumn {
            name: &column.name,
            is_key: key.iter().any(|key| key.name == column.name),
            compares_loosely: column.compares_loosely(),
            collation: None,
        });
        let merge = Merge {
            session: server,
            request: &self.request,
            table: &self.table,
            incoming,
            incoming_rows,
            columns: columns.collect(),
            cascades_to: &self.handling.cascades_to,
            may_cascade_unseen: self.handling.may_cascade_unseen,
        };
        merge.run()
    }

    fn add_all(&self, incoming: &str, incoming_rows: u64) -> Result<()> {
        let all = self.server().flavour().list(self.columns.iter().map(|column| &column.name));
        let add = format!("INSERT INTO {} ({all}) OVERRIDING SYSTEM VALUE SELECT {all} FROM {incoming}", self.table);
        self.require_taken(self.server().execute(&add)?, incoming_rows)
    }
}

impl Writer for TableFiller {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let (cells, flavour) = (Vec::from_iter(columns.iter().map(Cells::of)), self.server().flavour());
        let count = cells[0].rows();
        let mut rows = Vec::with_capacity(count * cells.len() * 12);
        for row in 0..count {
            for (place, (cells, column)) in cells.iter().zip(&self.columns).enumerate() {
                let value = cells.get(row);
                column
                    .write(&value, self.fields[place].dtype, flavour, &mut rows)
                    .ok_or_else(|| self.misfit(place, &value))?;
                rows.push(if place + 1 == self.columns.len() { b'\n' } else { b'\t' });
            }
        }
        Ok(Box::new(move || {
            for (place, cells) in cells.iter().enumerate() {
                if self.columns[place].needs_round_trip(self.fields[place].dtype) {
                    self.require_unchanged(place, cells)?;
                }
            }
            self.empty()?;
            let receiver = self.incoming.as_ref().unwrap_or(&self.table);
            let taken = if count == 0 { 0 } else { self.server().load(receiver, &self.columns, rows)? };
            self.loaded.fetch_add(taken, Ordering::Relaxed);
            self.require_taken(taken, count as u64)
        }))
    }

    fn finish(&self) -> Result<Vec<Notice>> {
        self.empty()?;
        let loaded = self.loaded.load(Ordering::Relaxed);
        let mut notices = match &self.incoming {
            Some(incoming) if !self.request.key.is_empty() => self.merge(incoming, loaded)?,
            incoming => {
                incoming.iter().try_for_each(|incoming| self.add_all(incoming, loaded))?;
                Vec::from_iter(RowChange::Added.counted(loaded).filter(|_| self.request.keeps_rows))
            }
        };
        notices.extend(self.request.emptied(*self.deleted.lock()));
        notices.extend(self.server().advance_sequences(&self.table, &self.columns)?);
        if !self.unfilled.is_empty() {
            let message = format!(
                "The input has no {}, so new rows take the table's defaults there.",
                quoted_list(&self.unfilled)
            );
            notices.push(*Notice::info("output.columns_differ", message));
        }
        Ok(notices)
    }
}
