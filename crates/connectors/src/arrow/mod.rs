//! Arrow IPC files, also known as Feather, and the conversions that Parquet shares with them.

pub mod export;
pub mod import;
mod read;
pub mod store;
mod write;

pub use read::read;
pub use write::ArrowFile;
