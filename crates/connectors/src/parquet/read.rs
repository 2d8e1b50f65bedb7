use std::fs::File;
use std::ops::Range;
use std::path::Path;

use arrow_array::ArrayRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;
use rowloom_plan::{Loaded, Notice, Result, phrase};

use super::schema::Outline;
use crate::Monitor;
use crate::arrow::Decoded;
use crate::arrow::store::{Parts, store};
use crate::table::{CHUNK_ROWS, Chunk, TableWriter};

struct RowGroups<'a> {
    path: &'a Path,
    monitor: Monitor<'a>,
    metadata: ArrowReaderMetadata,
    /// The roots that each thread decodes. With enough row groups to share out, one has them all.
    bands: Vec<Range<usize>>,
}

pub fn read(path: &Path, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let Outline { metadata, roots, .. } = Outline::of(path).map_err(RowGroups::unreadable)?;
    let wanted = (2 * rayon::current_num_threads()).div_ceil(metadata.metadata().num_row_groups().max(1));
    let width = roots.len().div_ceil(wanted).max(1);
    let bands = (0..roots.len()).step_by(width).map(|start| start..roots.len().min(start + width)).collect();
    store(&roots, &RowGroups { path, monitor, metadata, bands }, table)
}

impl RowGroups<'_> {
    fn reader(&self, group: usize, band: &Range<usize>) -> Decoded<ParquetRecordBatchReader> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(File::open(self.path)?, self.metadata.clone());
        let builder = builder.with_projection(ProjectionMask::roots(self.metadata.parquet_schema(), band.clone()));
        Ok(builder.with_row_groups(vec![group]).with_batch_size(self.batch_rows()).build()?)
    }

    /// A chunk for each thread that decoded them to store.
    fn batch_rows(&self) -> usize {
        CHUNK_ROWS * self.bands.len()
    }
}

/// The decoder takes a column that runs out for the end of its rows, so they are counted.
fn next_batch(readers: &mut [ParquetRecordBatchReader], rows: usize) -> Decoded<Vec<ArrayRef>> {
    let next = |reader: &mut ParquetRecordBatchReader| {
        let batch = reader.next().transpose()?;
        if batch.as_ref().map_or(0, |batch| batch.num_rows()) != rows {
            return Err("a column does not have the number of rows that the footer gives".into());
        }
        Ok(batch.map_or(Vec::new(), |batch| batch.columns().to_vec()))
    };
    Ok(readers.par_iter_mut().map(next).collect::<Decoded<Vec<_>>>()?.concat())
}

impl Parts for RowGroups<'_> {
    fn count(&self) -> usize {
        self.metadata.metadata().num_row_groups()
    }

    fn batches(&self, part: usize) -> Result<impl Iterator<Item = Result<Vec<ArrayRef>>>> {
        let group = self.metadata.metadata().row_group(part);
        (self.monitor)(group.compressed_size() as u64)?;
        let mut left = usize::try_from(group.num_rows()).map_err(Self::unreadable)?;
        let bands = if left > 0 { &self.bands[..] } else { &[] };
        let readers: Decoded<Vec<_>> = bands.iter().map(|band| self.reader(part, band)).collect();
        let mut readers = readers.map_err(Self::unreadable)?;
        Ok(std::iter::from_fn(move || {
            let rows = left.min(self.batch_rows());
            left -= rows;
            let batch = (self.monitor)(0).and_then(|()| next_batch(&mut readers, rows).map_err(Self::unreadable));
            (rows > 0 || batch.is_err()).then_some(batch)
        }))
    }

    fn unreadable(fault: impl std::fmt::Display) -> Box<Notice> {
        Notice::error("source.parquet", format!("it cannot be read as Parquet: {fault}"))
            .setting("path")
            .hint(phrase!("Check that the file is complete, or set [format]."))
    }
}
