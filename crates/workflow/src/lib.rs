//! The workflow document, its graph, and compiling it to a plan.

mod compile;
mod document;
mod graph;

pub use compile::{Compiled, CompiledNode, compile};
pub use document::{Edge, Position, Workflow, WorkflowNode};
pub use graph::{Graph, GraphNode};
