//! Parquet files, which Apache's crate reads and Polars writes.

mod read;
mod schema;
mod write;

pub use read::read;
pub use schema::{needs_arrow_schema, plain_columns};
pub use write::ParquetFile;
