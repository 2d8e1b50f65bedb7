//! A workflow as a checked graph. It reads no data.

use std::collections::HashMap;

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};
use rowloom_nodes::{Configured, Overrides, Parameters, Ports, node_type};
use rowloom_plan::{Notice, Phrase, Pull, ReadRequest, Result, names, phrase, quoted};

use crate::{Edge, Workflow, WorkflowNode};

const MOST_NODES: usize = 5000;

pub struct GraphNode {
    pub id: String,
    /// Its label, or else its id.
    pub label: String,
    pub types: Overrides,
    /// `None` if its type is unknown.
    pub settings: Option<Box<dyn Configured>>,
    pub ports: Ports,
    pub is_bypassed: bool,
    /// For each input port, the node and the output port that feed it.
    pub feeds: Vec<Option<(usize, usize)>>,
    /// What keeps this node from being planned.
    pub faults: Vec<Notice>,
}

pub struct Graph {
    /// In the order of the file.
    pub nodes: Vec<GraphNode>,
    pub parameters: Parameters,
    pub totals: Vec<String>,
    wiring: DiGraph<(), ()>,
    /// Each node comes after those that feed it.
    order: Vec<usize>,
}

impl Graph {
    /// Fails only where the document is no graph at all. Faults of single nodes are kept on those nodes.
    pub fn new(workflow: &Workflow) -> Result<Self> {
        if workflow.nodes.len() > MOST_NODES {
            let message = format!("The workflow has {} nodes, and the most is {MOST_NODES}.", workflow.nodes.len());
            return Err(Notice::error("limit.nodes", message).hint("Split it. One Source can read a whole folder."));
        }
        let parameters = Parameters(workflow.parameters.clone());
        let mut places = HashMap::new();
        let mut wiring = DiGraph::new();
        for node in &workflow.nodes {
            check_id(&node.id)?;
            if places.insert(node.id.as_str(), wiring.add_node(())).is_some() {
                let message = format!("Two nodes have the id {}.", quoted(&node.id));
                return Err(Notice::error("workflow.repeated_id", message)
                    .at(&node.id)
                    .hint("Give each node its own id."));
            }
        }
        let nodes = workflow.nodes.iter().map(|node| GraphNode::new(node, &parameters)).collect();
        let mut graph = Self { nodes, parameters, totals: workflow.totals.clone(), wiring, order: Vec::new() };
        for edge in &workflow.edges {
            let place = |end: &str| places.get(split(end).0).copied().ok_or_else(|| graph.unknown_node(split(end).0));
            let (from, to) = (place(&edge.from)?, place(&edge.to)?);
            graph.wiring.add_edge(from, to, ());
            if let Err(fault) = graph.connect(edge, from.index(), to.index()) {
                graph.nodes[to.index()].faults.push(*fault);
            }
        }
        graph.order = toposort(&graph.wiring, None)
            .map_err(|cycle| graph.cycle(cycle.node_id()))?
            .into_iter()
            .map(NodeIndex::index)
            .collect();
        // Nearest the sources first, and otherwise as in the file: the order in which people read a workflow.
        let mut depths = vec![0; graph.nodes.len()];
        for node in &graph.order {
            let before = graph.wiring.neighbors_directed(NodeIndex::new(*node), petgraph::Incoming);
            depths[*node] = before.map(|before| depths[before.index()] + 1).max().unwrap_or(0);
        }
        graph.order.sort_by_key(|node| (depths[*node], *node));
        graph.nodes.iter_mut().for_each(GraphNode::finish);
        Ok(graph)
    }

    fn connect(&mut self, edge: &Edge, from: usize, to: usize) -> Result<()> {
        if self.nodes[from].settings.is_none() || self.nodes[to].settings.is_none() {
            return Ok(());
        }
        let output = self.nodes[from].output_port(split(&edge.from).1)?;
        let target = &mut self.nodes[to];
        let input = find_port(&target.id, &target.ports.inputs, split(&edge.to).1, "input")?;
        if target.feeds[input].replace((from, output)).is_some() {
            let message =
                phrase!("Input {} has more than one [edge|wire].", Phrase::port(&quoted(&target.ports.inputs[input])));
            return Err(Notice::error("edge.doubled", message)
                .hint(phrase!("An input takes one [edge|wire]. To stack tables, use a Union.")));
        }
        Ok(())
    }

    fn cycle(&self, member: NodeIndex) -> Box<Notice> {
        let is_cycle = |group: &Vec<NodeIndex>| group.len() > 1 || self.wiring.contains_edge(group[0], group[0]);
        let mut members = kosaraju_scc(&self.wiring).into_iter().find(is_cycle).unwrap_or(vec![member]);
        members.sort();
        let ids = Phrase::list(members.iter().map(|member| Phrase::node(&self.nodes[member.index()].id)));
        Notice::error("workflow.cycle", phrase!("The [edges|wires] form a cycle through {}.", ids))
            .at(&self.nodes[members[0].index()].id)
            .hint(phrase!("Remove one of its [edges|wires]."))
    }

    fn unknown_node(&self, id: &str) -> Box<Notice> {
        Notice::error("node.unknown", format!("There is no node {}.", quoted(id))).hint(names::suggestion(
            id,
            self.nodes.iter().map(|node| node.id.as_str()),
            "nodes",
        ))
    }

    pub fn find(&self, id: &str) -> Result<usize> {
        self.nodes.iter().position(|node| node.id == id).ok_or_else(|| self.unknown_node(id))
    }

    /// Every node, each after those that feed it.
    pub fn all(&self) -> Vec<usize> {
        self.order.clone()
    }

    /// A node and all that lead to it, each after those that feed it.
    pub fn upstream(&self, node: usize) -> Vec<usize> {
        let mut search = Dfs::new(Reversed(&self.wiring), NodeIndex::new(node));
        while search.next(Reversed(&self.wiring)).is_some() {}
        self.order.iter().copied().filter(|node| search.discovered.contains(*node)).collect()
    }

    /// All that a node leads to, each after those that feed it.
    pub fn downstream(&self, node: usize) -> Vec<usize> {
        let mut search = Dfs::new(&self.wiring, NodeIndex::new(node));
        while search.next(&self.wiring).is_some() {}
        self.order.iter().copied().filter(|other| *other != node && search.discovered.contains(*other)).collect()
    }

    /// The nodes that feed no other.
    pub fn ends(&self) -> Vec<usize> {
        self.wiring.externals(petgraph::Outgoing).map(NodeIndex::index).collect()
    }

    /// What these nodes read, with the id of each.
    pub fn reads(&self, nodes: &[usize]) -> Vec<(String, ReadRequest)> {
        self.sound(nodes)
            .filter_map(|(node, settings)| Some((node.id.clone(), settings.reads(&node.types, &self.parameters)?)))
            .collect()
    }

    /// What these nodes fetch through connections.
    pub fn pulls(&self, nodes: &[usize]) -> Vec<Pull> {
        self.sound(nodes).filter_map(|(_, settings)| settings.pulls(&self.parameters)).collect()
    }

    fn sound(&self, nodes: &[usize]) -> impl Iterator<Item = (&GraphNode, &dyn Configured)> {
        let sound = nodes.iter().map(|node| &self.nodes[*node]).filter(|node| node.faults.is_empty());
        sound.filter_map(|node| Some((node, node.settings.as_deref()?)))
    }
}

impl GraphNode {
    /// The node by itself, with nothing connected.
    pub fn new(node: &WorkflowNode, parameters: &Parameters) -> Self {
        let (settings, faults) = match node_type(&node.type_name) {
            Ok(kind) => {
                let (settings, faults) = kind.configure(&node.config, parameters);
                (Some(settings), faults)
            }
            Err(fault) => (None, vec![*fault]),
        };
        let ports = settings.as_ref().map(|settings| settings.ports()).unwrap_or_default();
        let is_bypassed = node.bypass == Some(true) && settings.is_some();
        let faults = match (is_bypassed, ports.inputs.is_empty()) {
            (false, _) => faults,
            (true, false) => Vec::new(),
            (true, true) => {
                vec![*Notice::error("node.bypass", "A node with no input cannot be bypassed.").hint("Turn bypass off.")]
            }
        };
        let label = node.label.clone().filter(|label| !label.is_empty()).unwrap_or_else(|| node.id.clone());
        Self {
            id: node.id.clone(),
            label,
            types: node.types.clone(),
            settings,
            feeds: vec![None; ports.inputs.len()],
            ports,
            is_bypassed,
            faults,
        }
    }

    /// Takes other settings and types, which leave its ports as they are.
    pub(crate) fn reconfigure(&mut self, node: &WorkflowNode, parameters: &Parameters) {
        let Self { settings, types, .. } = Self::new(node, parameters);
        (self.settings, self.types) = (settings, types);
    }

    fn finish(&mut self) {
        let open: Vec<_> = self
            .ports
            .inputs
            .iter()
            .zip(&self.feeds)
            .take(if self.is_bypassed { 1 } else { usize::MAX })
            .filter(|(_, feed)| feed.is_none())
            .map(|(port, _)| Phrase::port(&quoted(port)))
            .collect();
        let message = match &open[..] {
            [] => None,
            [_] if self.feeds.len() == 1 => Some("The input is not connected.".into()),
            [port] => Some(phrase!("Input {} is not connected.", port.clone())),
            _ => Some(phrase!("Inputs {} are not connected.", Phrase::list(open))),
        };
        self.faults.extend(message.map(|message| {
            *Notice::error("node.unconnected", message).hint("Draw a wire to it from another node's output.")
        }));
        for fault in &mut self.faults {
            fault.node = Some(self.id.clone());
        }
    }

    /// The place of an output port, or of the first if none is named.
    pub fn output_port(&self, port: Option<&str>) -> Result<usize> {
        find_port(&self.id, &self.ports.outputs, port, "output")
    }
}

fn split(end: &str) -> (&str, Option<&str>) {
    end.split_once('.').map_or((end, None), |(node, port)| (node, Some(port)))
}

fn find_port(node: &str, ports: &[String], wanted: Option<&str>, side: &str) -> Result<usize> {
    ports.iter().position(|port| wanted.is_none_or(|wanted| wanted == port)).ok_or_else(|| {
        let port = wanted.map(|port| format!(" {}", quoted(port))).unwrap_or_default();
        let hint = match ports {
            [] => "Remove the wire.".to_string(),
            _ => names::suggestion(wanted.unwrap_or_default(), ports.iter().map(String::as_str), &format!("{side}s")),
        };
        Notice::error("port.unknown", phrase!("Node {} has no {}{}.", Phrase::node(node), side, port)).hint(hint)
    })
}

fn check_id(id: &str) -> Result<()> {
    if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-') {
        let hint = "An id has only the letters A to Z, digits, _ and -. Any text can go in the node's label.";
        return Err(Notice::error("workflow.invalid_id", format!("{} cannot be a node's id.", quoted(id))).hint(hint));
    }
    Ok(())
}
