//! Fetching a range of rows from a result that has been computed, touching only the chunks that hold them.

use std::ops::Range;

use polars::prelude::Column;
use rowloom_plan::{OpId, OpKind, Result};

use super::{Query, reshape};
use crate::batch::Batch;
use crate::eval::Alerts;

impl Query<'_> {
    /// Every column of those of `rows` that exist. A [`super::Goal::Pages`] must have been reached for the operator.
    pub fn page(&self, op: OpId, rows: Range<u64>) -> Result<Vec<Column>> {
        self.session.control.checkpoint()?;
        let columns = Vec::from_iter(0..self.plan[op].fields.len());
        Ok(self.range(op, &columns, rows.start.min(self.rows(op))..rows.end.min(self.rows(op)))?.select(&columns))
    }

    fn range(&self, id: OpId, columns: &[usize], rows: Range<u64>) -> Result<Batch> {
        let op = &self.plan[id];
        // The part of `rows` that lies in `held`, counted from its start.
        let within = |held: Range<u64>| {
            rows.start.clamp(held.start, held.end) - held.start..rows.end.clamp(held.start, held.end) - held.start
        };
        if rows.is_empty() {
            return Batch::stacked(&op.fields, columns, &[]);
        }
        if let Some(stored) = self.stored.get(&id).filter(|stored| stored.has(columns)) {
            let part = |chunk| {
                let wanted = within(stored.table.chunk_rows(chunk));
                Ok(stored
                    .read(chunk, columns, op.fields.len())?
                    .slice(wanted.start as usize, (wanted.end - wanted.start) as usize))
            };
            let chunks = stored.table.chunk_holding(rows.start)..=stored.table.chunk_holding(rows.end - 1);
            return Batch::stacked(&op.fields, columns, &chunks.map(part).collect::<Result<Vec<_>>>()?);
        }
        let wanted = self.input_columns(id, columns, true);
        let input = |place: usize, rows| self.range(op.inputs[place], &wanted[place], rows);
        match &op.kind {
            OpKind::Values { rows: all } => {
                Ok(reshape::values(&op.fields, &all[rows.start as usize..rows.end as usize], columns))
            }
            OpKind::Number => Ok(reshape::numbered(Batch { position: rows.start, ..input(0, rows)? })),
            OpKind::Union => {
                let (mut parts, mut start) = (Vec::new(), 0);
                for (place, count) in op.inputs.iter().map(|input| self.rows(*input)).enumerate() {
                    let wanted = within(start..start + count);
                    parts.extend((!wanted.is_empty()).then(|| input(place, wanted)).transpose()?);
                    start += count;
                }
                Batch::stacked(&op.fields, columns, &parts)
            }
            OpKind::Zip => {
                let mut both = input(0, rows.clone())?;
                both.columns.extend(input(1, rows)?.columns);
                Ok(both)
            }
            _ => self.row_work(id, columns, true)(input(0, rows)?, &Alerts::default()),
        }
    }
}
