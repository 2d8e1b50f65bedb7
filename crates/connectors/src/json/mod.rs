//! JSON and JSON Lines.

mod flatten;
mod read;
mod write;

pub use read::read;
pub use write::JsonWriter;
