use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use polars::prelude::PolarsResult;
use polars_arrow::array::builder::{ShareStrategy, make_builder};
use polars_arrow::array::{Array, DictionaryArray, new_empty_array};
use polars_arrow::datatypes::{ArrowDataType as Arrow, Field, IntegerType};
use polars_arrow::io::ipc::read::{FileReader, read_file_metadata};
use polars_compute::cast::cast_default;
use rowloom_plan::{Loaded, Notice, Result};

use super::import::{concrete, flattened};
use super::store::{Named, store};
use crate::Monitor;
use crate::table::{Chunk, TableWriter};

pub fn read(path: &Path, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let open = || File::open(path).map(BufReader::new).map_err(unreadable);
    let metadata = read_file_metadata(&mut open()?).map_err(unreadable)?;
    let fields: Vec<&Field> = metadata.schema.iter_values().collect();
    let named = |arrays: Vec<Box<dyn Array>>| -> PolarsResult<Named> {
        let leaves = fields.iter().zip(arrays).flat_map(|(field, array)| flattened(field.name.to_string(), array));
        leaves.map(|(name, array)| Ok((name, in_plain_layout(array)?))).collect()
    };
    let empty = fields.iter().map(|field| new_empty_array(field.dtype.clone())).collect();
    let batches = || {
        let batch = |batch: PolarsResult<_>| {
            monitor(0)?;
            batch
                .and_then(|batch| named(polars_arrow::record_batch::RecordBatchT::into_arrays(batch)))
                .map_err(unreadable)
        };
        Ok(FileReader::new(open()?, metadata.clone(), None, None).map(batch))
    };
    let nested = fields.iter().find(|field| matches!(field.dtype, Arrow::Struct(_))).map(|field| field.name.as_str());
    let stored = store(named(empty).map_err(unreadable)?, nested, batches, table)?;
    monitor(metadata.size).map(|()| stored)
}

fn in_plain_layout(array: Box<dyn Array>) -> PolarsResult<Box<dyn Array>> {
    let dtype = plainer(array.dtype());
    if !matches!(array.dtype(), Arrow::Dictionary(..)) {
        return if dtype == *array.dtype() { Ok(array) } else { cast_default(&*array, &dtype) };
    }
    // No cast leads out of a dictionary.
    let array = cast_default(&*array, &Arrow::Dictionary(IntegerType::Int64, Box::new(dtype.clone()), false))?;
    let (dictionary, mut values) = (concrete::<DictionaryArray<i64>>(&*array), make_builder(&dtype));
    for key in dictionary.keys_iter() {
        match key {
            Some(key) => values.subslice_extend(&**dictionary.values(), key, 1, ShareStrategy::Always),
            None => values.extend_nulls(1),
        }
    }
    Ok(values.freeze_reset())
}

/// Arrow has several layouts for the same values. This is the one that Parquet is read in.
fn plainer(dtype: &Arrow) -> Arrow {
    match dtype {
        Arrow::Utf8 | Arrow::LargeUtf8 => Arrow::Utf8View,
        Arrow::Binary | Arrow::LargeBinary => Arrow::BinaryView,
        Arrow::Date64 => Arrow::Date32,
        Arrow::Dictionary(_, values, _) => plainer(values),
        other => other.clone(),
    }
}

fn unreadable(fault: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("source.arrow", format!("it cannot be read as an Arrow file: {fault}"))
        .setting("path")
        .hint("Check that the file is complete, or set format.")
}
