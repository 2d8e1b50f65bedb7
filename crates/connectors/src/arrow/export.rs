//! From Rowloom's types to Arrow's.

use polars::prelude::{self as pl, Column, DataFrame, IntoColumn, PolarsResult, TimeUnit, TimeZone};
use rowloom_plan::{DataType, Field, MAX_DIGITS, Notice, Result};

use crate::held_as;

pub fn no_rows(fields: &[Field]) -> Result<DataFrame> {
    exported(
        fields.iter().map(|field| Column::new_empty(pl::PlSmallStr::EMPTY, &held_as(field.dtype))).collect(),
        fields,
    )
}

/// The columns with the names and logical types that other programs expect.
pub fn exported(columns: Vec<Column>, fields: &[Field]) -> Result<DataFrame> {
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
    let columns: PolarsResult<_> = columns.into_iter().zip(fields).map(export).collect();
    columns.and_then(DataFrame::new_infer_height).map_err(Notice::internal)
}
