//! Delimited text: CSV, TSV and their kin.

mod column;
mod dialect;
mod header;
mod outline;
mod pieces;
mod quotes;
mod read;
mod split;
mod text;
mod write;

pub use column::ColumnCells;
pub use dialect::Sample;
pub use outline::Outline;
pub use read::{lines_of_rows, read};
pub use split::{Span, Syntax};
pub use text::Text;
pub use write::{CsvFormatter, CsvWriter};
