//! Outputs at a cluster's addresses. A table is written aside and swapped in, which can be undone. Spark can only
//! overwrite a folder, so that is done as late as possible.

use std::collections::BTreeSet;

use rowloom_connectors::files::Scope;
use rowloom_connectors::files::partitions::is_part;
use rowloom_plan::{Address, Dialect, Field, Notice, OpId, Result, WriteRequest, phrase, quoted, quoted_list};
use rowloom_printer::Printer;
use rowloom_spark::{Place, Watch, Write};

use super::delivery::{files_of, why_not_written};
use super::listing::{Remote, below};
use super::{Cluster, require_in_scope, unsupported};

const TO_THE_END: Watch = &|_, _| Ok(());

/// What is known to be wrong with an Output's address before anything runs.
pub fn check_address(request: &WriteRequest, address: Address, scope: &Scope) -> Result<()> {
    require_in_scope(address, scope)?;
    if request.lifecycle_days.is_some() {
        return Err(unsupported("Rowloom deletes nothing at an address.")
            .setting("lifecycle_days")
            .hint("Leave it empty."));
    }
    Ok(())
}

/// The addresses of one run. Dropping them drops the tables that were set aside.
pub struct Addresses<'a> {
    cluster: &'a Cluster,
    tables: Vec<StagedTable<'a>>,
    folders: Vec<PendingFolder<'a>>,
}

struct StagedTable<'a> {
    node: &'a str,
    name: String,
    /// Where the new rows wait, and where the old ones go.
    new: String,
    old: String,
}

struct PendingFolder<'a> {
    node: &'a str,
    request: &'a WriteRequest,
    before: &'a [Remote],
    sql: String,
    write: Write,
    has_rows: bool,
}

impl<'a> Addresses<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, tables: Vec::new(), folders: Vec::new() }
    }

    /// Does all that can be done without changing the address. `before` is what [`Cluster::inspect_address`] gave.
    pub fn stage(
        &mut self,
        printer: &mut Printer,
        (node, op, rows): (&'a str, OpId, u64),
        request: &'a WriteRequest,
        before: &'a [Remote],
    ) -> Result<()> {
        let (select, step, mut write) = files_of(printer, op, request, request.path.clone(), false)?;
        let sql = printer.statement(&select, &[step], |_| false).sql;
        let Some(name) = Address::of(&request.path).and_then(Address::table) else {
            write.overwrites = !before.is_empty();
            self.folders.push(PendingFolder { node, request, before, sql, write, has_rows: rows > 0 });
            return Ok(());
        };
        let [new, old] = ["new", "old"].map(|mark| {
            let own = format!("rowloom_{mark}_{}", uuid::Uuid::new_v4().simple());
            Dialect::Spark.dotted(&[&name[..name.len() - 1], &[own]].concat())
        });
        write.place = Place::Table(new.clone());
        self.tables.push(StagedTable { node, name: Dialect::Spark.dotted(&name), new, old });
        self.cluster.begin_writing(node, request);
        self.cluster.spark()?.write(&sql.into(), &write, &self.cluster.watch()).map(drop)
    }

    /// Replaces every address, and then does the `last` step. If any of that fails, the tables are put back.
    pub fn commit_before(&self, last: &dyn Fn() -> Result<()>) -> Result<()> {
        let mut renames: Vec<[&str; 2]> = Vec::new();
        let swapped = self.tables.iter().try_for_each(|StagedTable { node, name, new, old }| {
            let exists = self.cluster.kind_of_table(name).map_err(|fault| fault.at(node))?.is_some();
            let mut steps = exists.then_some([&**name, old]).into_iter().chain([[&**new, name]]);
            steps.try_for_each(|step| self.rename(step).map(|()| renames.push(step))).map_err(|fault| fault.at(node))
        });
        let outcome = swapped.and_then(|()| self.replace_folders_before(last));
        outcome.inspect(|()| self.tables.iter().for_each(|table| self.drop_table(&table.old))).map_err(|mut fault| {
            for [from, to] in renames.into_iter().rev().filter(|[from, to]| self.rename([to, from]).is_err()) {
                fault.reword(|message| phrase!("{} The table {} could not be renamed back to {}.", message, to, from));
            }
            fault
        })
    }

    fn replace_folders_before(&self, last: &dyn Fn() -> Result<()>) -> Result<()> {
        let (stoppable, mut replaced) = (self.cluster.watch(), Vec::new());
        let outcome = self.folders.iter().try_for_each(|folder| {
            // Once one folder is new, stopping would leave the outputs mixed.
            let watch = if replaced.is_empty() { &stoppable } else { TO_THE_END };
            self.cluster.begin_writing(folder.node, folder.request);
            self.cluster.write_folder(folder, watch).map_err(|fault| fault.at(folder.node))?;
            replaced.push(&folder.request.path);
            self.cluster.empty_stale_partitions(folder).map_err(|fault| fault.at(folder.node))
        });
        outcome.and_then(|()| last()).map_err(|mut fault| {
            if !replaced.is_empty() {
                let replaced = quoted_list(replaced);
                fault.reword(|message| {
                    phrase!("{} Spark had already replaced {}, and cannot undo that.", message, replaced)
                });
            }
            fault
        })
    }

    fn rename(&self, [from, to]: [&str; 2]) -> Result<()> {
        self.cluster.settle(format!("ALTER TABLE {from} RENAME TO {to}"))
    }

    fn drop_table(&self, table: &str) {
        _ = self.cluster.settle(format!("DROP TABLE IF EXISTS {table}"));
    }
}

impl Drop for Addresses<'_> {
    fn drop(&mut self) {
        self.tables.iter().for_each(|table| self.drop_table(&table.new));
    }
}

impl Cluster {
    /// Fails unless the address may be replaced. Gives the files that are there.
    pub fn inspect_address(&self, request: &WriteRequest, fields: &[Field]) -> Result<Vec<Remote>> {
        if let Some(why) = why_not_written(request, fields) {
            return Err(unsupported(why).setting("path").hint("Write another format, or to a path on this computer."));
        }
        let occupied = |why: String| {
            Notice::error("output.occupied", format!("{} {why}.", quoted(&request.path)))
                .setting("path")
                .hint("Choose another path.")
        };
        if let Some(name) = Address::of(&request.path).and_then(Address::table) {
            return match self.kind_of_table(&Dialect::Spark.dotted(&name))?.as_deref() {
                None | Some("MANAGED parquet") => Ok(Vec::new()),
                Some(_) => Err(occupied("is no managed Parquet table, and Rowloom replaces no other kind".into())),
            };
        }
        let there = self.list_exactly(&request.path)?;
        if there.iter().any(|file| !below(&request.path, &file.address).is_empty()) {
            self.require_plain_folder(&request.path)?;
        }
        let is_foreign = |name: &&str| {
            let parts = Vec::from_iter(name.split('/'));
            let keys = parts[..parts.len() - 1].iter().map(|folder| folder.split_once('=').map(|(key, _)| key));
            let is_empty_table = parts.len() == 1 && there.len() == 1;
            !is_part(parts[parts.len() - 1])
                || !(is_empty_table || keys.eq(request.partition_by.iter().map(|key| Some(&**key))))
        };
        match there.iter().map(|file| below(&request.path, &file.address)).find(is_foreign) {
            Some("") => Err(occupied("is a file, and Spark writes a folder".into())),
            Some(name) => {
                Err(occupied(format!("holds {}, which is no part of such an output and would be lost", quoted(name))))
            }
            None => Ok(there),
        }
    }

    /// Such as `MANAGED parquet`, if there is such a table.
    fn kind_of_table(&self, table: &str) -> Result<Option<String>> {
        let rows = match self.rows(format!("DESCRIBE TABLE EXTENDED {table}")) {
            Err(fault) if fault.message.contains("[TABLE_OR_VIEW_NOT_FOUND]") => return Ok(None),
            rows => rows?,
        };
        let detail = |name| rows.iter().rfind(|row| row[0].as_deref() == Some(name)).and_then(|row| row[1].clone());
        Ok(Some(["Type", "Provider"].map(|name| detail(name).unwrap_or_default()).join(" ")))
    }

    fn begin_writing(&self, node: &str, request: &WriteRequest) {
        self.control.begin(format!("Writing {} on Spark", request.path), Some(node), 0);
    }

    fn write_folder(&self, folder: &PendingFolder, watch: Watch) -> Result<()> {
        let PendingFolder { request, sql, write, .. } = folder;
        let run = |sql: String| self.spark()?.write(&sql.into(), write, watch).map(drop);
        match (write.overwrites && request.partition_by.is_empty(), folder.has_rows) {
            (true, true) => self.replace_folder(&request.path, sql, write, watch),
            // With no rows, no partition would be replaced.
            (true, false) => run(format!("SELECT * FROM ({sql}) LIMIT 0")),
            (false, _) => run(sql.clone()),
        }
    }

    /// A statement that is not stopped with the job.
    fn settle(&self, sql: String) -> Result<()> {
        self.spark()?.rows(sql, TO_THE_END).map(drop)
    }

    /// Overwriting a folder empties it first, but overwriting a table's partition waits for the last row. So the folder
    /// is made the one partition of a table that exists for this moment.
    fn replace_folder(&self, folder: &str, sql: &str, write: &Write, watch: Watch) -> Result<()> {
        let (text, id) = (|text: &str| Dialect::Spark.text(text), uuid::Uuid::new_v4().simple());
        let (table, parent) =
            (format!("rowloom_staging_{id}"), folder.trim_end_matches('/').rsplit_once('/').unwrap_or_default().0);
        let options =
            Vec::from_iter(write.options.iter().map(|(key, value)| format!("{} = {}", text(key), text(value))))
                .join(", ");
        let (rows, staging) =
            (format!("SELECT *, 1 AS _part FROM ({sql})"), text(&format!("{parent}/.rowloom-staging")));
        let described = self.spark()?.rows(format!("DESCRIBE QUERY {rows}"), watch)?;
        let column = |row: &Vec<Option<String>>| {
            let [name, kind] = [0, 1].map(|place| row[place].clone().unwrap_or_default());
            format!("{} {kind}", Dialect::Spark.name(&name))
        };
        let columns = Vec::from_iter(described.iter().map(column)).join(", ");
        self.settle(format!(
            "CREATE TABLE {table} ({columns}) USING {} OPTIONS ({options}) PARTITIONED BY (_part) LOCATION {staging}",
            write.format
        ))?;
        let outcome = self
            .settle(format!("ALTER TABLE {table} ADD PARTITION (_part = 1) LOCATION {}", text(folder)))
            .and_then(|()| self.spark()?.rows(format!("INSERT OVERWRITE TABLE {table} {rows}"), watch));
        _ = self.settle(format!("DROP TABLE {table}"));
        outcome?;
        Ok(())
    }

    /// Spark replaces only the partitions that have new rows, and can delete no others. They get a file with no rows.
    fn empty_stale_partitions(&self, PendingFolder { request, before, sql, write, .. }: &PendingFolder) -> Result<()> {
        if before.is_empty() || request.partition_by.is_empty() {
            return Ok(());
        }
        let mut write = write.clone();
        let now = BTreeSet::from_iter(self.list_exactly(&request.path)?.into_iter().map(|file| file.address));
        let stale = before
            .iter()
            .filter(|file| now.contains(&file.address) && below(&request.path, &file.address).contains('/'));
        let keys = Vec::from_iter(std::mem::take(&mut write.partition_by).iter().map(|key| Dialect::Spark.name(key)))
            .join(", ");
        let nothing = format!("SELECT * EXCEPT ({keys}) FROM ({sql}) LIMIT 0").into();
        for folder in BTreeSet::from_iter(stale.filter_map(|file| Some(file.address.rsplit_once('/')?.0))) {
            write.place = Place::Folder(folder.into());
            self.spark()?.write(&nothing, &write, TO_THE_END)?;
        }
        Ok(())
    }
}
