//! Spreadsheets: xlsx, xlsm, xlsb, xls and ods are read, and xlsx is written.

mod book;
mod cell;
mod range;
mod read;
mod write;

pub use book::sheet_names;
pub use read::read;
pub use write::{NewWorkbook, ensure_no_sheet_is_lost};
