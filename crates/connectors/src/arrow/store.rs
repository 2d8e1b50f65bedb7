//! Storing batches of Arrow arrays as a table.

use std::collections::HashSet;

use polars_arrow::array::Array;
use rayon::prelude::*;
use rowloom_plan::{Field, Loaded, Notice, Result, names, quoted};

use super::import::Import;
use crate::table::{Blocks, CHUNK_ROWS, Chunk, TableWriter};

pub type Named = Vec<(String, Box<dyn Array>)>;

/// `nested` names a column whose shape was lost in flattening. `batches` starts from the first each time.
pub fn store<Batches: Iterator<Item = Result<Named>>>(
    empty: Named,
    nested: Option<&str>,
    batches: impl Fn() -> Result<Batches>,
    table: &TableWriter,
) -> Result<(Loaded, Vec<Chunk>)> {
    let (names, empties): (Vec<_>, Vec<_>) = empty.into_iter().unzip();
    if names.is_empty() {
        return Err(Notice::error("source.empty", "it has no columns.").setting("path").hint("Check the file."));
    }
    let names = names::make_distinct(names, "");

    // Rarely, a value needs a roomier type than its column usually gets, and the file is read again.
    let mut roomy = HashSet::new();
    'attempt: loop {
        let imports: Vec<Import> = empties
            .iter()
            .enumerate()
            .map(|(index, array)| Import::new(array.dtype(), roomy.contains(&index)))
            .collect();
        let mut chunks = Vec::new();
        for columns in batches()? {
            let columns = columns?;
            let length = columns.first().map_or(0, |(_, array)| array.len());
            let store = |offset: usize| {
                let (rows, mut blocks) = (CHUNK_ROWS.min(length - offset), Blocks::default());
                for (index, ((_, array), import)) in columns.iter().zip(&imports).enumerate() {
                    let Some(cells) = import.convert(&*array.sliced(offset, rows)) else { return Ok(Err(index)) };
                    blocks.push_cells(&cells, import.dtype);
                }
                Ok(Ok(Chunk { rows, blocks: table.append(&blocks)? }))
            };
            for stored in (0..length).into_par_iter().step_by(CHUNK_ROWS).map(store).collect::<Result<Vec<_>>>()? {
                match stored {
                    Ok(chunk) => chunks.push(chunk),
                    Err(column) if roomy.insert(column) => continue 'attempt,
                    Err(column) => return Err(Notice::internal(format!("column {} fits no type", names[column]))),
                }
            }
        }
        let fields = names.iter().zip(&imports).map(|(name, import)| Field::new(name, import.dtype)).collect();
        let notices: Vec<Notice> =
            names.iter().zip(&imports).filter_map(|(name, import)| import.notice(name)).collect();
        let lost = nested.or_else(|| notices.first()?.column.as_deref());
        let rewriting_loses = lost.map(|column| format!("the type of column {}", quoted(column)));
        return Ok((Loaded { fields, notices, rewriting_loses, ..Loaded::default() }, chunks));
    }
}
