//! Spreadsheets: xlsx, xlsm, xlsb, xls and ods are read, and xlsx is written.

mod amend;
mod book;
mod cell;
mod columns;
mod defined_names;
mod existing;
mod formats;
mod graft;
mod leftovers;
mod package;
mod pivots;
mod range;
mod read;
mod sheet_xml;
mod stale;
mod styles;
mod write;
mod xlsx_cells;

pub use book::sheet_names;
pub use existing::Existing;
pub use read::read;
pub use write::NewWorkbook;
