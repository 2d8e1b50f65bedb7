//! The catalogue of nodes. A node turns its settings and inputs into operators of the plan.

mod context;
mod merge;
mod node;
mod nodes;
mod parameters;
mod retype;
mod schema;
mod stack;

pub use context::{Context, Data, Input, Overrides, Planned, Sink};
pub use node::{Configured, Example, NodeInfo, NodeType, Ports};
pub use nodes::{CATALOGUE, node_type};
pub use parameters::{Parameters, mentions_parameter};
