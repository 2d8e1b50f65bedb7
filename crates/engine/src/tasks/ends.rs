//! What goes into a workflow and what comes out, which History compares between runs.

use indexmap::IndexMap;
use rowloom_plan::{Column, OpId};

use super::{NodeCounts, Work};
use crate::query::Goal;

impl Work<'_> {
    /// Gives each source the columns that it reads, and each output those that it is given.
    pub(super) fn add_end_columns(&self, nodes: &mut IndexMap<String, NodeCounts>) {
        for (node, planned) in self.graph.nodes.iter().zip(&self.compiled.nodes) {
            let read = planned.outputs.iter().flatten().copied().find(|_| node.feeds.is_empty());
            let end = read.or(planned.planned.sink.as_ref().map(|sink| sink.shown));
            if let Some((op, counts)) = end.zip(nodes.get_mut(&node.id)) {
                counts.columns.extend(self.compiled.plan[op].fields.iter().map(Column::from));
            }
        }
    }
}

/// What is cheap to know after a run has failed: the columns at its ends, and its sources' rows, which are read by now.
pub fn survey(work: &Work) -> IndexMap<String, NodeCounts> {
    let nodes = work.graph.nodes.iter().zip(&work.compiled.nodes);
    let read =
        nodes.filter(|(node, _)| node.feeds.is_empty()).flat_map(|(_, planned)| planned.outputs.iter().flatten());
    let sources: Vec<OpId> = read.copied().filter(|_| work.session.cluster.is_none()).collect();
    let mut query = work.query();
    let is_counted = query.reach(sources.iter().copied().map(Goal::Count).collect()).is_ok();
    let known = |op| query.facts(op).filter(|_| is_counted && sources.contains(&op));
    let mut nodes = work.ledger.counts(work.graph, &work.compiled, &known);
    work.add_end_columns(&mut nodes);
    nodes.retain(|_, counts| !counts.ports.is_empty() || !counts.columns.is_empty());
    nodes
}
