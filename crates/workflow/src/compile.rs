//! Has each node plan itself. A node that fails stops only the nodes after it.

use rowloom_nodes::{Context, Data, Input, Planned};
use rowloom_plan::{Notice, OpId, Plan, Result};

use crate::{Graph, GraphNode};

#[derive(Clone, Default)]
pub struct CompiledNode {
    /// One operator for each output port. `None` if the node, or one before it, could not be planned.
    pub outputs: Option<Vec<OpId>>,
    pub planned: Planned,
}

pub struct Compiled {
    pub plan: Plan,
    /// In the order of the graph's nodes.
    pub nodes: Vec<CompiledNode>,
}

impl Compiled {
    /// With no node planned yet.
    pub(crate) fn empty(graph: &Graph) -> Self {
        Self { plan: Plan::default(), nodes: vec![CompiledNode::default(); graph.nodes.len()] }
    }

    /// The operator that feeds an input port.
    pub fn feed(&self, feed: Option<(usize, usize)>) -> Option<OpId> {
        feed.and_then(|(node, port)| Some(self.nodes[node].outputs.as_ref()?[port]))
    }

    /// The operator at each of a node's inputs, where it is known.
    pub(crate) fn feeds(&self, node: &GraphNode) -> Vec<Option<OpId>> {
        node.feeds.iter().map(|feed| self.feed(*feed)).collect()
    }

    pub fn notices(&self) -> impl Iterator<Item = &Notice> {
        self.nodes.iter().flat_map(|node| &node.planned.notices)
    }
}

/// Plans the `wanted` nodes, which come in an order that [`Graph`] gave. Only cancelling makes it fail.
pub fn compile(graph: &Graph, wanted: &[usize], data: &dyn Data) -> Result<Compiled> {
    let mut compiled = Compiled::empty(graph);
    for &place in wanted {
        let feeds = compiled.feeds(&graph.nodes[place]);
        compiled.nodes[place] = plan_node(graph, &graph.nodes[place], &feeds, &mut compiled.plan, data)?;
    }
    warn_of_used_gaps(graph, &mut compiled);
    Ok(compiled)
}

/// `feeds` has the operator at each input, where it is known.
pub(crate) fn plan_node(
    graph: &Graph,
    node: &GraphNode,
    feeds: &[Option<OpId>],
    plan: &mut Plan,
    data: &dyn Data,
) -> Result<CompiledNode> {
    let mut planned = Planned { notices: node.faults.clone(), ..Planned::default() };
    let input = |index: usize| {
        let feeder = &graph.nodes[node.feeds[index]?.0];
        let settings = feeder.settings.as_ref().filter(|_| !feeder.is_bypassed);
        Some(Input {
            op: feeds[index]?,
            label: feeder.label.clone(),
            port: Some(node.ports.inputs[index].clone()),
            node: Some(feeder.id.clone()),
            source_column: settings.and_then(|settings| settings.source_column()).map(str::to_owned),
        })
    };
    let inputs: Option<Vec<Input>> =
        (0..feeds.len()).take(if node.is_bypassed { 1 } else { usize::MAX }).map(input).collect();
    let mut outputs = None;
    if let (true, Some([input]), []) = (node.is_bypassed, inputs.as_deref(), &node.faults[..]) {
        plan.enter_node(&node.id);
        let none = plan.values(plan[input.op].fields.clone(), Vec::new());
        outputs = Some((0..node.ports.outputs.len()).map(|port| if port == 0 { input.op } else { none }).collect());
        planned.notices.push(*bypassed(node));
    } else if let (Some(settings), Some(inputs), []) = (&node.settings, inputs, &node.faults[..]) {
        let context = Context {
            node: &node.id,
            plan,
            data,
            inputs,
            types: &node.types,
            parameters: &graph.parameters,
            planned: &mut planned,
        };
        match context.plan_node(settings.as_ref()) {
            Ok(ops) => outputs = Some(ops),
            Err(fault) if fault.is_cancellation() => return Err(fault),
            Err(fault) => {
                planned = Planned {
                    notices: [planned.notices, vec![*fault]].concat(),
                    detected: planned.detected,
                    choices: planned.choices,
                    ..Planned::default()
                }
            }
        }
    }
    for notice in &mut planned.notices {
        notice.node.get_or_insert_with(|| node.id.clone());
    }
    Ok(CompiledNode { outputs, planned })
}

/// Only the whole plan shows what becomes of a column that some of a Union's inputs lack.
fn warn_of_used_gaps(graph: &Graph, Compiled { plan, nodes }: &mut Compiled) {
    if nodes.iter().all(|node| node.planned.gaps.is_empty()) {
        return;
    }
    let uses = plan.uses(nodes.iter().flat_map(|node| node.outputs.iter().flatten().copied()), &graph.totals);
    for (node, CompiledNode { planned, .. }) in graph.nodes.iter().zip(nodes) {
        for gap in &planned.gaps {
            let notice = uses.get(&(gap.op, gap.column)).map(|(role, user)| gap.notice(*role, &plan[*user].node));
            planned.notices.extend(notice.map(|notice| *notice.at(&node.id)));
        }
    }
}

fn bypassed(node: &GraphNode) -> Box<Notice> {
    let (code, hint) = ("node.bypassed", "Turn bypass off to use it again.");
    match (node.ports.inputs.len(), node.ports.outputs.len()) {
        (_, 0) => Notice::info(code, "This node is bypassed, so it writes nothing."),
        (1, _) => Notice::info(code, "This node is bypassed, so its rows pass unchanged."),
        _ => Notice::warning(code, "This node is bypassed, so only the rows of its first input go on."),
    }
    .hint(hint)
}
