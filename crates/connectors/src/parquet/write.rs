use std::io::BufWriter;
use std::sync::Arc;

use parking_lot::Mutex;
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{
    self as pl, Column, DataFrame, IntoColumn, ParquetWriter, PolarsError, PolarsResult, TimeUnit, TimeZone,
};
use rowloom_plan::{DataType, Field, MAX_DIGITS, Notice, Result, WriteRequest};

use crate::files::{DurableFile, cannot};
use crate::{Step, Writer, held_as};

const GROUP_ROWS: usize = 256 << 10;
const GROUP_BYTES: usize = 128 << 20;

pub struct ParquetFile {
    name: String,
    fields: Vec<Field>,
    file: DurableFile,
    /// The writer, and the rows that wait for a full row group.
    state: Mutex<(BatchedWriter<BufWriter<DurableFile>>, DataFrame, usize)>,
}

impl ParquetFile {
    pub fn new(file: DurableFile, request: &WriteRequest, fields: &[Field]) -> Result<Self> {
        let empty = fields.iter().map(|field| Column::new_empty(pl::PlSmallStr::EMPTY, &held_as(field.dtype)));
        let waiting = exported(empty.collect(), fields).map_err(Notice::internal)?;
        let out = BufWriter::new(file.clone());
        let writer = ParquetWriter::new(out).batched(waiting.schema()).map_err(Notice::internal)?;
        Ok(Self { name: request.path.clone(), fields: fields.to_vec(), file, state: Mutex::new((writer, waiting, 0)) })
    }

    fn add(&self, rows: Option<DataFrame>) -> PolarsResult<()> {
        let (writer, waiting, bytes) = &mut *self.state.lock();
        let is_last = rows.is_none();
        if let Some(rows) = rows {
            *bytes += rows.estimated_size();
            waiting.vstack_mut_owned(rows)?;
        }
        if waiting.height() >= GROUP_ROWS || *bytes >= GROUP_BYTES || (is_last && waiting.height() > 0) {
            writer.write_batch(waiting.rechunk_mut_par())?;
            (*waiting, *bytes) = (waiting.clear(), 0);
        }
        if is_last {
            writer.finish()?;
            self.file.finish()?;
        }
        Ok(())
    }

    fn failed(&self, fault: PolarsError) -> Box<Notice> {
        cannot("write", &self.name)(std::io::Error::other(fault))
    }
}

impl Writer for ParquetFile {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let rows = exported(columns, &self.fields).map_err(Notice::internal)?;
        Ok(Box::new(move || self.add(Some(rows)).map_err(|fault| self.failed(fault))))
    }

    fn finish(&self) -> Result<()> {
        self.add(None).map_err(|fault| self.failed(fault))
    }
}

/// The columns with the names and logical types that other programs expect.
fn exported(columns: Vec<Column>, fields: &[Field]) -> PolarsResult<DataFrame> {
    let export = |(column, field): (Column, &Field)| {
        let column = match field.dtype {
            DataType::Text | DataType::Integer | DataType::Float | DataType::Boolean => column,
            DataType::Empty => Column::full_null(pl::PlSmallStr::EMPTY, column.len(), &pl::DataType::Null),
            DataType::Decimal { scale } => {
                column.i128()?.clone().into_decimal(MAX_DIGITS.into(), scale.into())?.into_column()
            }
            DataType::Date => column.strict_cast(&pl::DataType::Int32)?.i32()?.clone().into_date().into_column(),
            DataType::Time => (column.i64()? * 1000).into_time().into_column(),
            DataType::Datetime => column.i64()?.clone().into_datetime(TimeUnit::Microseconds, None).into_column(),
            DataType::Timestamp => {
                column.i64()?.clone().into_datetime(TimeUnit::Microseconds, Some(TimeZone::UTC)).into_column()
            }
        };
        Ok(column.with_name(field.name.as_str().into()))
    };
    DataFrame::new_infer_height(columns.into_iter().zip(fields).map(export).collect::<PolarsResult<_>>()?)
}
