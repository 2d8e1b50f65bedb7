//! The workflow document, its graph, and compiling it to a plan.

mod compile;
mod document;
mod graph;
mod pai;
mod rename;

pub use compile::{Compiled, CompiledNode, compile};
pub use document::{Edge, Position, Workflow, WorkflowNode};
pub use graph::{Graph, GraphNode};
pub use pai::PaiCommand;
pub use rename::{Edit, Followed, Remap, follow};
