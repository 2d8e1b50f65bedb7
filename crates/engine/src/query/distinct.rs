//! Marking repeats. Polars sees only the keys and gives back one bit a row, so the wide rows are never held or copied.

use std::sync::Arc;

use polars::prelude::{Expr, as_struct};
use rowloom_plan::{DataType, Field, Keep, OpId, Result};

use super::Query;
use super::stream::{Layout, Stream, column_name};

impl Query<'_> {
    pub(super) fn distinct(&mut self, id: OpId, keys: &[usize], keep: Keep, columns: &[usize]) -> Result<Stream> {
        let input = self.plan[id].inputs[0];
        let fields = &self.plan[input].fields;
        let mut sorted_keys = keys.to_vec();
        sorted_keys.sort_unstable();

        let key = match keys {
            [only] => Expr::Column(column_name(*only)),
            _ => as_struct(keys.iter().map(|index| Expr::Column(column_name(*index))).collect()),
        };
        let kept = match keep {
            Keep::First => key.is_first_distinct(),
            Keep::Last => key.is_last_distinct(),
            Keep::None => key.is_unique(),
        };
        let layout = [Layout::new(fields, &sorted_keys, 0)];
        let marks = Stream::through(
            vec![self.lower(input, &sorted_keys)?],
            &layout,
            &self.session.control,
            1,
            |mut frames| Ok(frames.swap_remove(0).select([kept.alias(column_name(0))])),
        )?;
        let marks = self.collect(marks, &[Field::new("", DataType::Boolean)], &[0], id)?;

        // An input that is read twice comes straight from tables, so each batch's position is its first row's number.
        let rows = self.lower(input, &Vec::from_iter(columns.iter().copied().filter(|index| *index < fields.len())))?;
        Ok(rows.then(Arc::new(move |mut batch| {
            batch.columns.push(Some(marks.column(0).slice(batch.position as i64, batch.rows)));
            Ok(batch)
        })))
    }
}
