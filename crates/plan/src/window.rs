//! Sorting, and functions that see other rows than their own.

use serde::Serialize;

use crate::{Aggregate, DataType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum WindowFunction {
    RowNumber,
    Rank,
    DenseRank,
    /// Numbers this many groups of nearly equal size.
    Tile(u64),
    /// The value this many rows later, or earlier if negative.
    Offset(i64),
    /// The last value so far that is not null.
    FillDown,
    Aggregate(Aggregate, Frame),
}

impl WindowFunction {
    /// `None` if it does not take values of this type.
    pub fn result_type(&self, of: DataType) -> Option<DataType> {
        match self {
            Self::RowNumber | Self::Rank | Self::DenseRank | Self::Tile(_) => Some(DataType::Integer),
            Self::Offset(_) | Self::FillDown => Some(of),
            Self::Aggregate(aggregate, _) => aggregate.result_type(of),
        }
    }
}

/// The rows that an aggregate sees, counted from the present one. `None` is the partition's end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Frame {
    pub start: Option<i64>,
    pub end: Option<i64>,
    /// Whether the present row stands for all that tie with it in the order.
    pub with_ties: bool,
}

/// A window function as nodes ask for it. `C` is an expression there, and a column's position in the plan.
#[derive(Clone, Debug, Serialize)]
pub struct Window<C> {
    pub function: WindowFunction,
    pub value: Option<C>,
    pub partition: Vec<C>,
    /// Each with whether it descends, and whether nulls come first. Ties, and all rows if it is empty, keep input order.
    pub order: Vec<(C, bool, bool)>,
}

impl<C> Window<C> {
    pub fn of(function: WindowFunction) -> Self {
        Self { function, value: None, partition: Vec::new(), order: Vec::new() }
    }

    pub fn inputs(&self) -> impl Iterator<Item = &C> {
        self.value.iter().chain(&self.partition).chain(self.order.iter().map(|(key, ..)| key))
    }

    pub fn map<D>(self, mut change: impl FnMut(C) -> D) -> Window<D> {
        Window {
            function: self.function,
            value: self.value.map(&mut change),
            partition: self.partition.into_iter().map(&mut change).collect(),
            order: self
                .order
                .into_iter()
                .map(|(key, descending, nulls_first)| (change(key), descending, nulls_first))
                .collect(),
        }
    }
}
