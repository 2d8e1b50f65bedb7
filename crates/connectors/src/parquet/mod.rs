//! Parquet files, through Polars.

mod read;
mod write;

pub use read::read;
pub use write::ParquetFile;
