//! The operators that only move values about.

use polars::prelude::{Column, IdxCa, IdxSize, PlSmallStr};
use rowloom_connectors::{Cells, CellsBuilder};
use rowloom_plan::{DataType, Field, Result, Value};

use super::aggregate::Groups;
use crate::batch::{Batch, internal};

pub fn numbers(rows: impl IntoIterator<Item = usize>) -> IdxCa {
    IdxCa::from_vec(PlSmallStr::EMPTY, rows.into_iter().map(|row| row as IdxSize).collect())
}

pub fn values(fields: &[Field], rows: &[Vec<Value>], columns: &[usize]) -> Batch {
    let column = |index: &usize| {
        (*index, Cells::collect(fields[*index].dtype, rows.iter().map(|row| row[*index].borrowed())).into_column())
    };
    Batch::new(rows.len(), 0, fields.len(), columns.iter().map(column))
}

/// The batch's position must be its first row's number.
pub fn numbered(mut batch: Batch) -> Batch {
    let first = batch.position as i64 + 1;
    batch.columns.push(Some(Column::new(PlSmallStr::EMPTY, Vec::from_iter(first..first + batch.rows as i64))));
    batch
}

pub fn unpivot(wide: &Batch, kept: usize, names: &Column, columns: &[usize]) -> Result<Batch> {
    let each_cell = |number: fn(usize, usize, usize) -> usize| {
        numbers((0..wide.rows).flat_map(|row| (0..names.len()).map(move |turn| number(row, turn, wide.rows))))
    };
    let mut long =
        wide.take(&each_cell(|row, _, _| row), &Vec::from_iter(columns.iter().copied().filter(|index| *index < kept)))?;
    long.columns.truncate(kept);
    long.columns.push(
        columns.contains(&kept).then(|| names.take(&each_cell(|_, turn, _| turn))).transpose().map_err(internal)?,
    );
    let stacked = || {
        let mut all = wide.column(kept).clone();
        (kept + 1..wide.columns.len()).try_for_each(|index| all.append(wide.column(index)).map(drop))?;
        all.rechunk().take(&each_cell(|row, turn, rows| turn * rows + row))
    };
    long.columns.push(columns.contains(&(kept + 1)).then(stacked).transpose().map_err(internal)?);
    Ok(long)
}

pub fn pivot(long: &Batch, keys: usize, width: usize) -> Result<Batch> {
    let (groups, rows) = Groups::of(long, &Vec::from_iter(0..keys))?;
    let (_, slots) = Groups::of(long, &[keys])?;
    let mut cells: Vec<Vec<(IdxSize, IdxSize)>> = vec![Vec::new(); width - keys];
    for (source, (row, slot)) in rows.into_iter().zip(slots).enumerate() {
        cells[slot as usize].push((row, source as IdxSize));
    }
    let mut columns = groups.keys();
    for cells in cells {
        let mut sources = vec![None; groups.count()];
        cells.into_iter().for_each(|(row, source)| sources[row as usize] = Some(source));
        columns.push(long.column(keys + 1).take(&IdxCa::from_iter(sources)).map_err(internal)?);
    }
    Ok(Batch::new(groups.count(), 0, width, columns.into_iter().enumerate()))
}

/// An empty part is null, as an empty cell is.
pub fn split(batch: &Batch, column: usize, separator: &str, columns: &[usize]) -> Result<Batch> {
    let (mut parts, mut sources) = (CellsBuilder::new(DataType::Text, batch.rows * 2), Vec::new());
    Cells::of(batch.column(column)).for_each(|row, whole| {
        for part in rowloom_plan::cell::parts(whole.as_str(), separator) {
            parts.push(if part.is_empty() { Value::Null } else { Value::Text(part.into()) });
            sources.push(row);
        }
    });
    let mut split =
        batch.take(&numbers(sources), &Vec::from_iter(columns.iter().copied().filter(|index| *index != column)))?;
    split.columns[column] = Some(parts.finish().into_column());
    Ok(split)
}
