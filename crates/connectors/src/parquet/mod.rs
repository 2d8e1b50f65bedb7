//! Parquet files, through Polars.

mod import;
mod read;
mod write;

pub use read::read;
pub use write::ParquetFile;
