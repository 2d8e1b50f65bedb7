//! Tracing rows: where one came from, and where others went.

mod links;
mod missing;
mod origins;
mod search;

use rowloom_workflow::Graph;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use missing::{Departure, Missing, missing};
pub use origins::{Origin, Origins, origins};

/// A wire that some of the traced rows went along. Its ends are written `node.port`.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Passage {
    pub from: String,
    pub to: String,
    pub rows: u64,
}

impl Passage {
    fn new(graph: &Graph, (from, output): (usize, usize), (to, input): (usize, usize), rows: usize) -> Self {
        let [from, to] = [from, to].map(|node| &graph.nodes[node]);
        Self {
            from: format!("{}.{}", from.id, from.ports.outputs[output]),
            to: format!("{}.{}", to.id, to.ports.inputs[input]),
            rows: rows as u64,
        }
    }
}

impl super::Work<'_> {
    /// Each connected input of a node: its place, the port that feeds it, and that port's operator.
    fn feeds(&self, node: usize) -> impl Iterator<Item = (usize, (usize, usize), rowloom_plan::OpId)> {
        self.graph.nodes[node]
            .feeds
            .iter()
            .enumerate()
            .filter_map(|(input, feed)| Some((input, (*feed)?, self.compiled.feed(*feed)?)))
    }
}
