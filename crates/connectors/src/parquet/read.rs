use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use polars::prelude::{self as pl, ParquetReader, SchemaExt, SerReader};
use rayon::prelude::*;
use rowloom_plan::{Field, Loaded, Notice, Result, names};

use super::import::{Import, flattened};
use crate::Monitor;
use crate::files::cannot;
use crate::table::{Chunk, TableWriter};

const CHUNK_ROWS: usize = 16_384;

pub fn read(path: &Path, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let open = || File::open(path).map(ParquetReader::new).map_err(cannot("read", "the file"));
    let mut reader = open()?;
    let metadata = reader.get_metadata().map_err(unreadable)?.clone();
    let schema = pl::Schema::from_arrow_schema(&*reader.schema().map_err(unreadable)?);
    let columns = flattened(pl::DataFrame::empty_with_schema(&schema).into_columns()).map_err(unreadable)?;
    if columns.is_empty() {
        return Err(Notice::error("source.empty", "there is no table in it.").setting("path").hint("Check the file."));
    }
    let names = names::make_distinct(columns.iter().map(|column| column.name().to_string()).collect(), "");

    // Rarely, a value needs a roomier type than its column usually gets, and the file is read again.
    let mut roomy = HashSet::new();
    'attempt: loop {
        let imports: Vec<Import> = columns
            .iter()
            .enumerate()
            .map(|(index, column)| Import::new(column.dtype(), roomy.contains(&index)))
            .collect();
        let fields: Vec<Field> =
            names.iter().zip(&imports).map(|(name, import)| Field::new(name, import.dtype)).collect();
        let (mut chunks, mut start) = (Vec::new(), 0);
        for group in metadata.row_groups.iter().filter(|group| group.num_rows() > 0) {
            let mut reader = open()?.with_slice(Some((start, group.num_rows())));
            reader.set_metadata(metadata.clone());
            let columns = flattened(reader.finish().map_err(unreadable)?.into_columns()).map_err(unreadable)?;
            start += group.num_rows();
            let store = |offset: usize| {
                let rows = CHUNK_ROWS.min(group.num_rows() - offset);
                let mut held = Vec::new();
                for (index, (column, import)) in columns.iter().zip(&imports).enumerate() {
                    match import.convert(&column.slice(offset as i64, rows)).map_err(unreadable)? {
                        Some(column) => held.push(column),
                        None => return Ok(Err(index)),
                    }
                }
                table.append_columns(rows, &held, &fields).map(Ok)
            };
            for stored in
                (0..group.num_rows()).into_par_iter().step_by(CHUNK_ROWS).map(store).collect::<Result<Vec<_>>>()?
            {
                match stored {
                    Ok(chunk) => chunks.push(chunk),
                    Err(column) if roomy.insert(column) => continue 'attempt,
                    Err(column) => return Err(Notice::internal(format!("column {} fits no type", names[column]))),
                }
            }
            monitor(group.compressed_size() as u64)?;
        }
        let notices = names.iter().zip(&imports).filter_map(|(name, import)| import.notice(name)).collect();
        return Ok((Loaded { fields, notices, ..Loaded::default() }, chunks));
    }
}

fn unreadable(fault: pl::PolarsError) -> Box<Notice> {
    Notice::error("source.parquet", format!("it cannot be read as Parquet: {fault}"))
        .setting("path")
        .hint("Check that the file is complete, or set format.")
}
