//! Columns as Polars holds them, seen one value at a time.
//!
//! Polars only ever gets five physical types. What they mean (a date, a decimal's places) stays in the plan, so none
//! of Polars' own rules for casting or rounding can touch a value.

use polars::prelude::{self as pl, Column, IntoColumn};
use polars_arrow::array::{
    Array, BooleanArray, MutableBinaryViewArray, MutableBooleanArray, MutablePrimitiveArray, PrimitiveArray,
    Utf8ViewArray,
};
use polars_arrow::bitmap::Bitmap;
use rowloom_plan::{DataType, Value};

pub fn held_as(dtype: DataType) -> pl::DataType {
    match dtype {
        DataType::Text => pl::DataType::String,
        DataType::Decimal { .. } => pl::DataType::Int128,
        DataType::Float => pl::DataType::Float64,
        DataType::Boolean | DataType::Empty => pl::DataType::Boolean,
        DataType::Integer | DataType::Date | DataType::Time | DataType::Datetime | DataType::Timestamp => {
            pl::DataType::Int64
        }
    }
}

/// An integer or decimal as a float, if it has at most the 15 digits that any float gives back.
pub(crate) fn exact_float(value: &Value, dtype: DataType) -> Option<f64> {
    const TOO_PRECISE: u128 = 10_u128.pow(15);
    let (mut digits, mut places) = (value.units().unsigned_abs(), dtype.scale().unwrap_or(0));
    while digits >= TOO_PRECISE && places > 0 && digits % 10 == 0 {
        (digits, places) = (digits / 10, places - 1);
    }
    (digits < TOO_PRECISE).then(|| value.float(dtype))
}

#[derive(Clone)]
pub enum Cells {
    Int(PrimitiveArray<i64>),
    Wide(PrimitiveArray<i128>),
    Float(PrimitiveArray<f64>),
    Bool(BooleanArray),
    Text(Utf8ViewArray),
}

impl Cells {
    /// # Panics
    /// If the column is not of a type that [`held_as`] gives.
    pub fn of(column: &Column) -> Self {
        fn whole<A: Array + Clone>(column: &Column) -> A {
            let series = column.as_materialized_series().rechunk();
            series.chunks()[0].as_any().downcast_ref::<A>().expect("columns hold only physical types").clone()
        }
        match column.dtype() {
            pl::DataType::Int64 => Self::Int(whole(column)),
            pl::DataType::Int128 => Self::Wide(whole(column)),
            pl::DataType::Float64 => Self::Float(whole(column)),
            pl::DataType::Boolean => Self::Bool(whole(column)),
            _ => Self::Text(whole(column)),
        }
    }

    pub fn collect<'a>(dtype: DataType, values: impl IntoIterator<Item = Value<'a>>) -> Self {
        let values = values.into_iter();
        let mut builder = CellsBuilder::new(dtype, values.size_hint().0);
        values.for_each(|value| builder.push(value));
        builder.finish()
    }

    pub fn into_column(self) -> Column {
        let name = pl::PlSmallStr::EMPTY;
        match self {
            Self::Int(array) => pl::Int64Chunked::with_chunk(name, array).into_column(),
            Self::Wide(array) => pl::Int128Chunked::with_chunk(name, array).into_column(),
            Self::Float(array) => pl::Float64Chunked::with_chunk(name, array).into_column(),
            Self::Bool(array) => pl::BooleanChunked::with_chunk(name, array).into_column(),
            Self::Text(array) => pl::StringChunked::with_chunk(name, array).into_column(),
        }
    }

    fn array(&self) -> &dyn Array {
        match self {
            Self::Int(array) => array,
            Self::Wide(array) => array,
            Self::Float(array) => array,
            Self::Bool(array) => array,
            Self::Text(array) => array,
        }
    }

    pub fn rows(&self) -> usize {
        self.array().len()
    }

    /// Which rows hold a value, unless all do.
    pub fn validity(&self) -> Option<&Bitmap> {
        self.array().validity().filter(|validity| validity.unset_bits() > 0)
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Value<'_> {
        use polars_arrow::array::StaticArray;
        let value = match self {
            Self::Int(array) => array.get(row).map(Value::Int),
            Self::Wide(array) => array.get(row).map(Value::Wide),
            Self::Float(array) => array.get(row).map(Value::Float),
            Self::Bool(array) => array.get(row).map(Value::Bool),
            Self::Text(array) => array.get(row).map(|text| Value::Text(text.into())),
        };
        value.unwrap_or(Value::Null)
    }

    /// Visits each row's value. The type is looked at once, not for every row.
    #[inline]
    pub fn for_each<'a>(&'a self, mut visit: impl FnMut(usize, Value<'a>)) {
        match self {
            Self::Int(array) if self.validity().is_none() => {
                array.values_iter().enumerate().for_each(|(row, value)| visit(row, Value::Int(*value)))
            }
            Self::Wide(array) if self.validity().is_none() => {
                array.values_iter().enumerate().for_each(|(row, value)| visit(row, Value::Wide(*value)))
            }
            _ => (0..self.rows()).for_each(|row| visit(row, self.get(row))),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        (0..self.rows()).map(|row| self.get(row))
    }
}

pub enum CellsBuilder {
    Int(MutablePrimitiveArray<i64>),
    Wide(MutablePrimitiveArray<i128>),
    Float(MutablePrimitiveArray<f64>),
    Bool(MutableBooleanArray),
    Text(MutableBinaryViewArray<str>),
}

impl CellsBuilder {
    pub fn new(dtype: DataType, rows: usize) -> Self {
        match held_as(dtype) {
            pl::DataType::Int64 => Self::Int(MutablePrimitiveArray::with_capacity(rows)),
            pl::DataType::Int128 => Self::Wide(MutablePrimitiveArray::with_capacity(rows)),
            pl::DataType::Float64 => Self::Float(MutablePrimitiveArray::with_capacity(rows)),
            pl::DataType::Boolean => Self::Bool(MutableBooleanArray::with_capacity(rows)),
            _ => Self::Text(MutableBinaryViewArray::with_capacity(rows)),
        }
    }

    /// # Panics
    /// If the value is not of the builder's type.
    #[inline(always)]
    pub fn push(&mut self, value: Value) {
        match (self, value) {
            (Self::Int(array), Value::Int(value)) => array.push(Some(value)),
            (Self::Wide(array), Value::Wide(value)) => array.push(Some(value)),
            (Self::Float(array), Value::Float(value)) => array.push(Some(value)),
            (Self::Bool(array), Value::Bool(value)) => array.push(Some(value)),
            (Self::Text(array), Value::Text(value)) => array.push_value(&*value),
            (Self::Int(array), Value::Null) => array.push(None),
            (Self::Wide(array), Value::Null) => array.push(None),
            (Self::Float(array), Value::Null) => array.push(None),
            (Self::Bool(array), Value::Null) => array.push(None),
            (Self::Text(array), Value::Null) => array.push_null(),
            (_, value) => panic!("{value:?} is not of its column's type"),
        }
    }

    pub fn finish(self) -> Cells {
        match self {
            Self::Int(array) => Cells::Int(array.freeze()),
            Self::Wide(array) => Cells::Wide(array.freeze()),
            Self::Float(array) => Cells::Float(array.freeze()),
            Self::Bool(array) => Cells::Bool(array.freeze()),
            Self::Text(array) => Cells::Text(array.freeze()),
        }
    }
}
