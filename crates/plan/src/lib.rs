//! What a workflow means, apart from how it runs: types, values, expressions, operators and notices.

pub mod cell;
mod convert;
mod expr;
mod io;
pub mod names;
mod notice;
mod operator;
mod patterns;
mod plan;
mod types;
mod value;

pub use convert::{Conversion, ConversionSurvey, OnError, TypeOverride, TypeRule};
pub use expr::{Cast, Expr, ExprKind, Function, Misfit};
pub use io::{Format, Loaded, ReadOptions, ReadRequest, SourceFile, SourceFiles, TextStyle, WriteRequest};
pub use notice::{Level, Notice, Result, counted, grouped, quoted, quoted_list};
pub use operator::{Check, Hash, JoinKey, Keep, Op, OpId, OpKind};
pub use patterns::{Matching, formula_warning};
pub use plan::Plan;
pub use types::{Column, DataType, Field, MAX_DIGITS, TypeName};
pub use value::Value;
