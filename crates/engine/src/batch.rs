//! Some rows of an operator, with only the columns that something reads.

use polars::prelude::{BooleanChunked, Column, DataFrame, IdxCa, PlSmallStr, PolarsError};
use rowloom_connectors::held_as;
use rowloom_plan::{Field, Notice, Result};

#[derive(Clone)]
pub struct Batch {
    pub rows: usize,
    /// Grows from batch to batch in row order. Where no row has been filtered or joined, it is the first row's number.
    pub position: u64,
    /// By the operator's column positions.
    pub columns: Vec<Option<Column>>,
}

impl Batch {
    pub fn new(rows: usize, position: u64, width: usize, columns: impl IntoIterator<Item = (usize, Column)>) -> Self {
        let mut batch = Self { rows, position, columns: vec![None; width] };
        for (index, column) in columns {
            batch.columns[index] = Some(column);
        }
        batch
    }

    /// All the parts' rows, in turn.
    pub fn stacked(fields: &[Field], columns: &[usize], parts: &[Self]) -> Result<Self> {
        let stack = |index: &usize| {
            let mut whole = polars::prelude::Series::new_empty(PlSmallStr::EMPTY, &held_as(fields[*index].dtype));
            for part in parts {
                whole.append(part.column(*index).as_materialized_series()).map_err(internal)?;
            }
            Ok((*index, whole.rechunk().into()))
        };
        let columns: Vec<_> = columns.iter().map(stack).collect::<Result<_>>()?;
        Ok(Self::new(parts.iter().map(|part| part.rows).sum(), 0, fields.len(), columns))
    }

    /// # Panics
    /// If the column was not asked for.
    pub fn column(&self, index: usize) -> &Column {
        self.columns[index].as_ref().expect("every column that is read was asked for")
    }

    pub fn select(&self, columns: &[usize]) -> Vec<Column> {
        columns.iter().map(|index| self.column(*index).clone()).collect()
    }

    /// Some columns as a frame, named by their places in it.
    pub fn frame(&self, columns: &[usize]) -> Result<DataFrame> {
        let named = self
            .select(columns)
            .into_iter()
            .enumerate()
            .map(|(place, column)| column.with_name(place.to_string().into()));
        DataFrame::new(self.rows, named.collect()).map_err(internal)
    }

    /// The rows where `mask` is true, with only `columns`.
    pub fn filter(&self, mask: &BooleanChunked, columns: &[usize]) -> Result<Self> {
        let rows = mask.num_trues();
        let keep = |index: &usize| {
            Ok((
                *index,
                if rows == self.rows {
                    self.column(*index).clone()
                } else {
                    self.column(*index).filter(mask).map_err(internal)?
                },
            ))
        };
        Ok(Self::new(rows, self.position, self.columns.len(), columns.iter().map(keep).collect::<Result<Vec<_>>>()?))
    }

    /// The rows with these numbers, with only `columns`. A null number gives a row of nulls.
    pub fn take(&self, rows: &IdxCa, columns: &[usize]) -> Result<Self> {
        let taken = columns.iter().map(|index| Ok((*index, self.column(*index).take(rows).map_err(internal)?)));
        Ok(Self::new(rows.len(), self.position, self.columns.len(), taken.collect::<Result<Vec<_>>>()?))
    }

    pub fn slice(&self, offset: usize, rows: usize) -> Self {
        let columns =
            self.columns.iter().map(|column| column.as_ref().map(|column| column.slice(offset as i64, rows))).collect();
        Self { rows, position: self.position + offset as u64, columns }
    }
}

/// Polars is only given work that cannot fail on any data, so its errors are Rowloom's own faults.
pub fn internal(fault: PolarsError) -> Box<Notice> {
    Notice::internal(fault)
}
