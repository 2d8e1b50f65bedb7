//! Sending up the tables that only this computer can read.

use std::sync::Arc;

use rowloom_connectors::Cells;
use rowloom_connectors::table::Table;
use rowloom_plan::{Hash, OpId, Plan, Result, Value};
use rowloom_printer::{Source, Sources};

use super::{Cluster, unsupported};
use crate::session::Session;

/// Spark Connect takes messages of 128 MB.
const MOST_SENT: u64 = 100_000_000;

pub fn every_row(table: &Table, mut take: impl FnMut(Vec<Value>) -> Result<()>) -> Result<()> {
    for chunk in 0..table.chunk_count() {
        let columns = Vec::from_iter(table.read(chunk, 0..table.about.fields.len())?.iter().map(Cells::of));
        (0..table.chunk_rows(chunk).count())
            .try_for_each(|row| take(columns.iter().map(|cells| cells.get(row)).collect()))?;
    }
    Ok(())
}

impl Cluster {
    fn send(&self, key: Hash, table: &Table) -> Result<(Arc<Source>, u64)> {
        let (fields, view) = (&table.about.fields, format!("sent_{key}"));
        let (mut columns, mut size) = (vec![Vec::new(); fields.len() + 1], 0);
        every_row(table, |row| {
            let number = Some(columns[0].len().to_string());
            let texts = row.iter().zip(fields).map(|(value, field)| value.text(field.dtype).map(String::from));
            for (column, text) in columns.iter_mut().zip(texts.chain([number])) {
                size += text.as_ref().map_or(0, String::len) as u64 + 5;
                column.push(text);
            }
            if size <= MOST_SENT {
                return Ok(());
            }
            Err(unsupported(format!(
                "The cluster cannot read this by itself, and it is more than the {} MB that can be sent up.",
                MOST_SENT / 1_000_000
            ))
            .hint("Write it as Parquet or as UTF-8 CSV to a place that the cluster reaches, and read it from there."))
        })?;
        self.spark()?.send(&view, &columns, &self.watch())?;
        Ok((Arc::new(Source::Sent { view }), size))
    }
}

impl Sources for Session {
    fn source(&self, table: Hash) -> Result<Arc<Source>> {
        let cluster = self.require_cluster()?;
        if let Some(source) = cluster.own_source(table).or_else(|| Some(cluster.sent.lock().get(&table)?.0.clone())) {
            return Ok(source);
        }
        let sent = cluster.send(table, &*self.scanned(table)?)?;
        Ok(cluster.sent.lock().entry(table).or_insert(sent).0.clone())
    }

    fn is_small(&self, plan: &Plan, op: OpId) -> bool {
        self.cluster.as_ref().is_some_and(|cluster| cluster.small_size(plan, op).is_some())
    }
}
