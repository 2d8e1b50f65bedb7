//! Arrow IPC files, also known as Feather, and the conversions that Parquet shares with them.

mod calendar;
mod describe;
pub mod export;
pub mod import;
mod layout;
pub mod logical;
pub mod numbers;
mod read;
pub mod schema;
pub mod store;
mod variant;
mod write;

pub use read::read;
pub use write::ArrowFile;

/// Why a file cannot be decoded, which its reader puts in a notice.
pub type Decoded<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
