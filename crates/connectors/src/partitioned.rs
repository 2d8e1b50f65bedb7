//! Writing a folder with a subfolder such as `year=2026` for each value of some columns.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use polars::prelude::{Column, IdxCa, IdxSize, PlSmallStr};
use rowloom_plan::{Field, Notice, Result, WriteRequest};

use crate::destination::file_writer;
use crate::files::cannot;
use crate::files::partitions::{NULL_PARTITION, PartitionFolders, escaped};
use crate::{Cells, Step, Writer};

/// Rows are held until they take this much memory, so that no file stays open however many partitions there are.
const MOST_HELD_BYTES: usize = 256 << 20;

pub struct PartitionedWriter {
    root: PathBuf,
    request: WriteRequest,
    fields: Vec<Field>,
    keys: Vec<usize>,
    others: Vec<usize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    held: IndexMap<String, Vec<Vec<Column>>>,
    held_bytes: usize,
    folders: PartitionFolders,
    /// Numbers the files, which keeps each folder's rows in order.
    flushes: usize,
}

impl PartitionedWriter {
    pub fn new(root: &Path, request: &WriteRequest, fields: &[Field]) -> Self {
        let keys: Vec<usize> = request
            .partition_by
            .iter()
            .filter_map(|name| fields.iter().position(|field| field.name == *name))
            .collect();
        let others = (0..fields.len()).filter(|index| !keys.contains(index)).collect();
        Self {
            root: root.to_owned(),
            request: request.clone(),
            fields: fields.to_vec(),
            keys,
            others,
            state: Mutex::default(),
        }
    }

    fn flush(&self, state: &mut State) -> Result<()> {
        let fields: Vec<Field> = self.others.iter().map(|index| self.fields[*index].clone()).collect();
        for (folder, batches) in std::mem::take(&mut state.held) {
            self.write_file(&state.folders.of(&folder), state.flushes, &fields, batches)?;
        }
        (state.held_bytes, state.flushes) = (0, state.flushes + 1);
        Ok(())
    }

    fn write_file(&self, folder: &str, number: usize, fields: &[Field], batches: Vec<Vec<Column>>) -> Result<()> {
        let folder = self.root.join(folder);
        std::fs::create_dir_all(&folder).map_err(cannot("write", &self.request.path))?;
        let writer = file_writer(
            &folder.join(format!("part-{number}.{}", self.request.format.extension())),
            &self.request,
            fields,
        )?;
        for batch in batches {
            writer.clone().prepare(batch)?()?;
        }
        writer.finish().map(drop)
    }
}

impl Writer for PartitionedWriter {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let keys: Vec<(Cells, &Field)> =
            self.keys.iter().map(|index| (Cells::of(&columns[*index]), &self.fields[*index])).collect();
        let mut groups: IndexMap<String, Vec<IdxSize>> = IndexMap::new();
        for row in 0..columns[0].len() {
            let folder = |(cells, field): &(Cells, &Field)| {
                let value = cells.get(row).text(field.dtype).map_or(NULL_PARTITION.to_owned(), |value| escaped(&value));
                format!("{}={value}", escaped(&field.name))
            };
            groups.entry(keys.iter().map(folder).collect::<Vec<_>>().join("/")).or_default().push(row as IdxSize);
        }
        let mut parts = Vec::new();
        for (folder, rows) in groups {
            let rows = IdxCa::from_vec(PlSmallStr::EMPTY, rows);
            let taken = self.others.iter().map(|index| columns[*index].take(&rows).map_err(Notice::internal));
            parts.push((folder, taken.collect::<Result<Vec<_>>>()?));
        }
        Ok(Box::new(move || {
            let mut state = self.state.lock();
            for (folder, part) in parts {
                state.held_bytes +=
                    part.iter().map(|column| column.as_materialized_series().estimated_size() + 256).sum::<usize>();
                state.held.entry(folder).or_default().push(part);
            }
            if state.held_bytes > MOST_HELD_BYTES { self.flush(&mut state) } else { Ok(()) }
        }))
    }

    fn finish(&self) -> Result<Vec<Notice>> {
        let mut state = self.state.lock();
        if state.flushes == 0 && state.held.is_empty() {
            // With no rows there are no folders, so one empty file keeps the columns.
            self.write_file("", 0, &self.fields, Vec::new())?;
        } else {
            self.flush(&mut state)?;
        }
        Ok(Vec::new())
    }
}
