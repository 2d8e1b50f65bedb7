//! Sorting. Polars orders the keys, and the other columns are gathered a chunk at a time as they are read.

use polars::prelude::sort::arg_sort;
use polars::prelude::{IdxCa, SortMultipleOptions};
use rowloom_plan::{Result, SortKey};

use super::stream::Stream;
use crate::batch::{Batch, internal};

/// The rows' numbers in sorted order. Ties keep theirs.
pub fn order(rows: &Batch, keys: &[SortKey]) -> Result<IdxCa> {
    let options = SortMultipleOptions::default()
        .with_order_descending_multi(keys.iter().map(|key| key.descending))
        .with_nulls_last_multi(keys.iter().map(|key| !key.nulls_first))
        .with_maintain_order(true);
    arg_sort(&Vec::from_iter(keys.iter().map(|key| rows.column(key.column).clone())), options).map_err(internal)
}

pub fn sorted(rows: Batch, keys: &[SortKey], columns: &[usize]) -> Result<Stream> {
    let (order, columns) = (order(&rows, keys)?, columns.to_vec());
    Ok(Stream::fetched(rows.rows, move |start, count| {
        Ok(Batch { position: start as u64, ..rows.take(&order.slice(start as i64, count), &columns)? })
    }))
}
