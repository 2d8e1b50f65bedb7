//! A port as one SQL query.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rowloom_connectors::files::{FoundFile, slashed};
use rowloom_connectors::{Outline, plain_columns};
use rowloom_plan::{
    DataType, Dialect, Format, Hash, Held, Notice, OpKind, ReadOptions, Result, Value, counted, grouped,
};
use rowloom_printer::{Files, Printer, Purpose, Shape, Source, Sources};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{View, Work};
use crate::cluster::every_row;
use crate::session::Session;
use crate::{Outcome, PortName};

/// The most rows that are written out in a query.
const MOST_WRITTEN: u64 = 10_000;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Printed {
    pub sql: String,
    pub notices: Vec<Notice>,
}

pub fn printed(work: &mut Work, port: &PortName, view: &View, dialect: Dialect) -> Outcome<Printed> {
    let op = work.viewed(port, view)?;
    let Work { graph, compiled, session, .. } = &*work;
    let mut titles = HashMap::new();
    for (node, planned) in graph.nodes.iter().zip(&compiled.nodes) {
        for (place, (name, op)) in node.ports.outputs.iter().zip(planned.outputs.iter().flatten()).enumerate() {
            let title = if place == 0 { node.id.clone() } else { format!("{}_{name}", node.id) };
            titles.extend((compiled.plan[*op].node == node.id).then_some((*op, title)));
        }
    }
    let files = Exported { session, dialect, known: Mutex::default() };
    let print = || {
        let mut printer = Printer::new(&compiled.plan, &[op], (dialect, Purpose::Export), &files, titles)?;
        let (select, step) = printer.select(op, &Shape::Table)?;
        Ok(printer.statement(&select, &[step], |_| false).sql)
    };
    let sql = print().map_err(|fault| work.failure(fault))?;
    let frozen = compiled.plan.upstream([op]).into_iter().filter_map(|id| {
        let OpKind::Scan { table } = compiled.plan[id].kind else { return None };
        let Source::Rows(rows) = &*files.source(table).ok()? else { return None };
        let message = format!(
            "{} cannot read this as Rowloom does, so the query holds its {}.",
            dialect.title(),
            counted(rows.len() as u64, "row")
        );
        Some(
            *Notice::warning("sql.rows_written_out", message)
                .at(&compiled.plan[id].node)
                .hint("Export again when they change."),
        )
    });
    Ok(Printed { sql, notices: work.notices(frozen) })
}

struct Exported<'a> {
    session: &'a Session,
    dialect: Dialect,
    known: Mutex<HashMap<Hash, Arc<Source>>>,
}

impl Sources for Exported<'_> {
    fn source(&self, table: Hash) -> Result<Arc<Source>> {
        let on_cluster = || self.session.cluster.as_ref()?.own_source(table);
        let known = self.known.lock().get(&table).cloned();
        if let Some(source) = known {
            return Ok(source);
        } else if let Some(source) = on_cluster() {
            return self.dialect.pick(Err(only_spark()), Ok(source));
        }
        let file =
            self.session.file_of(table).map(|(file, options)| self.file(&file, &options, table)).transpose()?.flatten();
        let source = Arc::new(file.map_or_else(|| self.written_out(table), Ok)?);
        Ok(self.known.lock().entry(table).or_insert(source).clone())
    }
}

fn only_spark() -> Box<Notice> {
    Notice::error("sql.unsupported", "This is read on a cluster, so only Spark's SQL can reach it.")
        .hint("Export to Spark, or choose the local engine and a path on this computer.")
}

impl Exported<'_> {
    /// `None` if the dialect would not read the same rows from it.
    fn file(&self, file: &FoundFile, options: &ReadOptions, table: Hash) -> Result<Option<Source>> {
        let is_hidden = file.path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]));
        let path = match (self.dialect, file.path.strip_prefix(self.session.scope.base())) {
            (Dialect::Spark, _) if is_hidden => return Ok(None),
            (Dialect::Spark, _) => format!("file://{}", file.path.display()),
            (Dialect::Duckdb, Ok(relative)) => slashed(relative),
            (Dialect::Duckdb, Err(_)) => file.path.display().to_string(),
        };
        if file.format.is_delimited() {
            let loaded = &self.session.scanned(table)?.about;
            let outline = Outline::of(&file.path, file.format, &loaded.settled(options))?;
            let is_same = outline.is_utf8
                && loaded.skipped_lines.is_empty()
                && self.dialect.pick(outline.is_regular, outline.is_read_by_lines());
            return Ok(is_same.then(|| Source::Delimited { files: Files::one(path), layout: outline.conclude().1 }));
        }
        let columns = (file.format == Format::Parquet).then(|| plain_columns(&file.path)).flatten();
        // A value that its column's usual type cannot hold has changed the type.
        let read = Vec::from_iter(self.session.scanned(table)?.about.fields.iter().map(|field| Held::As(field.dtype)));
        let columns = columns.filter(|columns| columns.iter().map(|column| column.held).eq(read));
        let has_time = columns.iter().flatten().any(|column| column.held == Held::As(DataType::Time));
        Ok(columns
            .filter(|_| !(has_time && self.dialect == Dialect::Spark))
            .map(|columns| Source::Parquet { files: Files::one(path), columns }))
    }

    fn written_out(&self, table: Hash) -> Result<Source> {
        let (table, mut rows) = (self.session.scanned(table)?, Vec::new());
        if table.rows() > MOST_WRITTEN {
            let (dialect, most) = (self.dialect.title(), grouped(MOST_WRITTEN));
            let message = format!(
                "{dialect} cannot read this as Rowloom does, and it has more than the {most} rows that a query can hold."
            );
            return Err(
                Notice::error("sql.unsupported", message).hint("Write it to a Parquet file first, and read that.")
            );
        }
        every_row(&table, |row| {
            rows.push(row.into_iter().map(Value::into_owned).collect());
            Ok(())
        })?;
        Ok(Source::Rows(rows))
    }
}
