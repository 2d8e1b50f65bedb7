//! Outputs that the cluster writes. Whatever was there before stays until all the new rows have been written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rowloom_connectors::files::{SafePath, Scope, Staged, cannot};
use rowloom_connectors::parts::{assemble, delimiter_of};
use rowloom_plan::{Address, DataType, Dialect, Field, Format, Notice, OpId, Result, WriteRequest, quoted};
use rowloom_printer::{Printer, Shape, StepId};
use rowloom_spark::{Place, Write};

use super::listing::{Remote, below};
use super::{Cluster, local_address, require_in_scope, unsupported};

/// An output on this computer's own paths. The cluster writes it in parts to a hidden folder beside it.
pub struct Delivery {
    parts: Staged,
    output: PathBuf,
}

impl Delivery {
    /// `None` unless the cluster can write such a file, and sees the folder. `output` is the staged file or folder.
    pub fn prepare(
        cluster: &Cluster,
        scope: &Scope,
        output: &Path,
        request: &WriteRequest,
        fields: &[Field],
    ) -> Result<Option<Self>> {
        if why_not_written(request, fields).is_some() {
            return Ok(None);
        }
        let beside: SafePath = scope.resolve(output.with_extension("parts"))?;
        let parts = Staged::new(beside, &request.path, true)?;
        let sign = parts.path().join("sign");
        std::fs::write(&sign, "?").map_err(cannot("write", &request.path))?;
        let is_seen = !cluster.list_exactly(&local_address(&sign))?.is_empty();
        Ok(is_seen.then(|| Self { parts, output: output.to_owned() }))
    }

    pub fn temporary(&self) -> &Path {
        self.parts.path()
    }

    pub fn address(&self) -> String {
        local_address(&self.parts.path().join("rows"))
    }

    pub fn finish(&self, request: &WriteRequest, fields: &[Field]) -> Result<()> {
        assemble(&self.parts.path().join("rows"), &self.output, request, fields)
    }
}

fn why_not_written(request: &WriteRequest, fields: &[Field]) -> Option<String> {
    let time = fields.iter().find(|field| field.dtype == DataType::Time && !request.partition_by.contains(&field.name));
    match (request.format, time) {
        (Format::Parquet, Some(field)) => {
            Some(format!("Spark has no type for the times of day in column {}.", quoted(&field.name)))
        }
        (Format::Parquet, None) => None,
        (format, _) if format.is_delimited() && !Format::is_gzip(&request.path) => None,
        _ => Some("Spark writes only Parquet, and CSV that is not compressed.".into()),
    }
}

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

/// The query that gives an output's rows, the step that it reads, and how to write them to a folder. `is_whole` asks
/// for parts that make one file.
pub fn files_of(
    printer: &mut Printer,
    op: OpId,
    request: &WriteRequest,
    folder: String,
    is_whole: bool,
) -> Result<(String, StepId, Write)> {
    let (delimiter, as_text) = (delimiter_of(request), request.format.is_delimited());
    let mut write = Write {
        place: Place::Folder(folder),
        format: "parquet",
        options: vec![("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false".into())],
        partition_by: request.partition_by.clone(),
        overwrites: false,
    };
    let ending = ("lineSep", if request.style.crlf { "\r\n" } else { "\n" }.to_owned());
    let shape = match (is_whole && request.partition_by.is_empty(), as_text) {
        (true, false) => Shape::OneFile,
        (true, true) => {
            write.format = "text";
            write.options.push(ending);
            write.partition_by.extend(printer.has_runs(op)?.then(|| "_run".into()));
            Shape::Lines { delimiter }
        }
        (false, _) => {
            if as_text {
                write.format = "csv";
                let fixed = [
                    ("header", "true"),
                    ("escape", "\""),
                    ("ignoreLeadingWhiteSpace", "false"),
                    ("ignoreTrailingWhiteSpace", "false"),
                ];
                write.options.extend(fixed.map(|(key, value)| (key, value.to_owned())));
                write.options.extend([
                    ending,
                    ("sep", char::from(delimiter).into()),
                    ("extension", request.format.extension().into()),
                ]);
            }
            Shape::Files { as_text, partition_by: &request.partition_by }
        }
    };
    let (select, step) = printer.select(op, &shape)?;
    Ok((select, step, write))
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
            !parts[parts.len() - 1].starts_with("part-")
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

    /// `before` is what [`Self::inspect_address`] gave.
    pub fn write_address(
        &self,
        printer: &mut Printer,
        (op, rows): (OpId, u64),
        request: &WriteRequest,
        before: &[Remote],
    ) -> Result<()> {
        let (select, step, mut write) = files_of(printer, op, request, request.path.clone(), false)?;
        let sql = printer.statement(&select, &[step], |_| false).sql;
        let run =
            |sql: &str, write: &Write| self.spark()?.write(&sql.to_owned().into(), write, &self.watch()).map(drop);
        if let Some(name) = Address::of(&request.path).and_then(Address::table) {
            let [new, old] = ["new", "old"].map(|mark| {
                let own = format!("rowloom_{mark}_{}", uuid::Uuid::new_v4().simple());
                Dialect::Spark.dotted(&[&name[..name.len() - 1], &[own]].concat())
            });
            write.place = Place::Table(new.clone());
            let outcome = run(&sql, &write).and_then(|()| self.swap_table(&Dialect::Spark.dotted(&name), &new, &old));
            _ = self.settle(format!("DROP TABLE IF EXISTS {new}"));
            return outcome;
        }
        write.overwrites = !before.is_empty();
        match (before, &request.partition_by[..]) {
            ([], _) => run(&sql, &write),
            // With no rows, no partition would be replaced.
            (_, []) if rows == 0 => run(&format!("SELECT * FROM ({sql}) LIMIT 0"), &write),
            (_, []) => self.replace_folder(&request.path, &sql, &write),
            _ => run(&sql, &write).and_then(|()| self.empty_stale_folders(request, before, &sql, write)),
        }
    }

    /// A statement that is not stopped with the job.
    fn settle(&self, sql: String) -> Result<()> {
        self.spark()?.rows(sql, &|_, _| Ok(())).map(drop)
    }

    fn swap_table(&self, table: &str, new: &str, old: &str) -> Result<()> {
        let rename = |from: &str, to: &str| self.settle(format!("ALTER TABLE {from} RENAME TO {to}"));
        if self.kind_of_table(table)?.is_none() {
            return rename(new, table);
        }
        rename(table, old)?;
        rename(new, table).inspect_err(|_| _ = rename(old, table))?;
        self.settle(format!("DROP TABLE {old}"))
    }

    /// Overwriting a folder empties it first, but overwriting a table's partition waits for the last row. So the folder
    /// is made the one partition of a table that exists for this moment.
    fn replace_folder(&self, folder: &str, sql: &str, write: &Write) -> Result<()> {
        let (text, id) = (|text: &str| Dialect::Spark.text(text), uuid::Uuid::new_v4().simple());
        let (table, parent) =
            (format!("rowloom_staging_{id}"), folder.trim_end_matches('/').rsplit_once('/').unwrap_or_default().0);
        let options =
            Vec::from_iter(write.options.iter().map(|(key, value)| format!("{} = {}", text(key), text(value))))
                .join(", ");
        let (rows, staging) =
            (format!("SELECT *, 1 AS _part FROM ({sql})"), text(&format!("{parent}/.rowloom-staging")));
        let described = self.rows(format!("DESCRIBE QUERY {rows}"))?;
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
            .and_then(|()| self.rows(format!("INSERT OVERWRITE TABLE {table} {rows}")));
        _ = self.settle(format!("DROP TABLE {table}"));
        outcome?;
        Ok(())
    }

    /// Spark replaces only the partitions that have new rows, and can delete no others. They get a file with no rows.
    fn empty_stale_folders(
        &self,
        request: &WriteRequest,
        before: &[Remote],
        sql: &str,
        mut write: Write,
    ) -> Result<()> {
        let now = BTreeSet::from_iter(self.list_exactly(&request.path)?.into_iter().map(|file| file.address));
        let stale = before
            .iter()
            .filter(|file| now.contains(&file.address) && below(&request.path, &file.address).contains('/'));
        let keys = Vec::from_iter(std::mem::take(&mut write.partition_by).iter().map(|key| Dialect::Spark.name(key)))
            .join(", ");
        let nothing = format!("SELECT * EXCEPT ({keys}) FROM ({sql}) LIMIT 0").into();
        for folder in BTreeSet::from_iter(stale.filter_map(|file| Some(file.address.rsplit_once('/')?.0))) {
            write.place = Place::Folder(folder.into());
            self.spark()?.write(&nothing, &write, &|_, _| Ok(()))?;
        }
        Ok(())
    }
}
