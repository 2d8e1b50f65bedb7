//! The catalogue of nodes. A node turns its settings and inputs into operators of the plan.

mod account;
mod ads;
mod context;
mod encoding;
mod gaps;
mod measures;
mod merge;
mod node;
mod nodes;
mod ordering;
mod parameters;
mod retype;
mod stack;

pub use account::Account;
pub use context::{Context, Data, Input, Overrides, Planned, Sink};
pub use gaps::Gap;
pub use node::{Configured, Example, NodeInfo, NodeType, Ports};
pub use nodes::{CATALOGUE, node_type};
pub use parameters::{Parameters, escaped, mentions_parameter, with_parameter_renamed};
pub use stack::partition_columns;
