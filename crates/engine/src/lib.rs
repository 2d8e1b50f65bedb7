//! Runs workflows: the scheduler, the cache, plans on Polars' streaming engine, and the worker process.

mod batch;
mod cache;
mod claims;
mod cluster;
mod control;
mod eval;
mod folders;
pub mod history;
mod job;
pub mod lifecycle;
mod pulls;
mod query;
mod scheduler;
mod session;
mod tasks;
pub mod watch;
pub mod worker;

pub use cache::Cache;
pub use control::{Control, Event, Progress};
pub use folders::{cache_folder, scratch_folder, state_folder};
pub use job::{
    Answer, Checked, CheckedNode, Failure, Haste, Job, Outcome, Placement, PortColumns, PortName, Preview, Question,
    Report, Status, Task, Written,
};
pub use pulls::connections;
pub use scheduler::Engine;
pub use tasks::{
    Balance, Chart, ChartSpec, ColumnProfile, ColumnSources, Departure, Figure, KeySuggestion, Missing, NodeCounts,
    Origin, Origins, Printed, Rows, SourceColumn, View,
};
