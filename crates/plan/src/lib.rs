//! What a workflow means, apart from how it runs: types, values, expressions, operators and notices.

pub mod ads;
mod aggregate;
mod amount;
pub mod cell;
mod convert;
mod dialect;
mod expr;
mod fix;
mod identity;
mod io;
pub mod limits;
mod lineage;
mod mismatch;
pub mod names;
mod notice;
mod operator;
mod patterns;
mod phrase;
mod plan;
mod remote;
pub mod schema;
mod spelling;
mod target;
mod types;
mod value;
mod window;

pub use aggregate::{Accumulator, Aggregate, LARGE_UNIT, Overflow};
pub use amount::Amount;
pub use convert::{Conversion, ConversionSurvey, OnError, TypeOverride, TypeRule};
pub use dialect::{Dialect, template};
pub use expr::{Arithmetic, Cast, Comparison, Expr, ExprKind, Function, Kernel, Misfit, Reason, Scalar, Trouble};
pub use fix::{Action, Fix};
pub use identity::{Identities, Identity, TableIdentity};
pub use io::{
    Format, Loaded, Quote, ReadOptions, ReadRequest, SourceFile, SourceFiles, TextColumn, TextLayout, TextStyle,
};
pub use lineage::{Carriers, Followed, Role};
pub use mismatch::mismatch;
pub use notice::{Level, Notice, Result, Span, counted, grouped, quoted, quoted_list};
pub use operator::{Check, Hash, JoinKey, Keep, Measure, Op, OpId, OpKind};
pub use patterns::{JoinKind, Matching, formula_warning};
pub use phrase::{Phrase, PhrasePart, Term};
pub use plan::Plan;
pub use remote::{Address, Fetch, Held, Pull, Pulled, SqlText, Subject, TypedColumn};
pub use spelling::{Spelled, Spelling, Sql, SqlCall};
pub use target::{KeptColumns, KeptTable, RowChange, TableWrite, Target, WriteRequest};
pub use types::{Column, DataType, Field, MAX_DIGITS, TypeName};
pub use value::Value;
pub use window::{Frame, SortKey, Window, WindowFunction};
