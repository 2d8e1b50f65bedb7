//! Setting a column's values, as text, beside what a type makes of them.

use rowloom_engine::{Answer, Haste, Outcome, PortName, Task};
use rowloom_plan::{Fetch, Notice, OnError, TypeName, TypeOverride, TypeRule};
use rowloom_workflow::{Edge, Graph, Workflow, WorkflowNode};
use serde_json::json;

use crate::refusal::Reply;
use crate::state::App;

/// The workflow with more nodes, which can be asked for by these names:
///
/// - `misfits`: the values that the type cannot hold, and `examples`: each of them once;
/// - `respelled`: those that it would write otherwise;
/// - `sample`: all of them.
pub struct Probe<'a> {
    app: &'a App,
    workflow: Workflow,
}

/// An id that no user's node has.
fn id(name: &str) -> String {
    format!("{}-{name}", uuid::Uuid::nil().simple())
}

impl<'a> Probe<'a> {
    pub fn new(app: &'a App, mut workflow: Workflow, at: &PortName, column: &str, rule: &TypeRule) -> Reply<Self> {
        let graph = Graph::new(&workflow)?;
        let index = graph.find(&at.node)?;
        let (ports, original) = (&graph.nodes[index].ports, workflow.nodes[index].clone());
        let feed = match graph.nodes[index].feeds.first().copied().flatten().filter(|_| ports.outputs.is_empty()) {
            Some((node, port)) => format!("{}.{}", graph.nodes[node].id, graph.nodes[node].ports.outputs[port]),
            None => at.port.as_ref().map_or(at.node.clone(), |port| format!("{}.{port}", at.node)),
        };
        let named = [rowloom_nodes::escaped(column)];
        let merge = json!({"left_columns": named, "right_columns": named, "output_names": ["written", "made"]});
        let steps = [
            ("both", "merge_columns", merge, vec![("text", "left"), ("typed", "right")]),
            ("misfits", "filter", json!({"condition": "made IS NULL AND trim(written) <> ''"}), vec![("both", "in")]),
            ("examples", "unique", json!({}), vec![("misfits", "in")]),
            ("respelled", "filter", json!({"condition": "written <> CAST(made AS text)"}), vec![("both", "in")]),
            (
                "sample",
                "manage_columns",
                json!({"columns": [{"name": named[0]}], "others": "drop"}),
                vec![("text", "in")],
            ),
        ];
        let lenient = TypeRule { on_error: Some(OnError::Null), ..rule.clone() };
        for (name, forced) in [("text", TypeOverride::Name(TypeName::Text)), ("typed", TypeOverride::Rule(lenient))] {
            // On a source, an override applies to the cell as it stands in the file.
            let mut node = if ports.inputs.is_empty() {
                WorkflowNode { id: id(name), ..original.clone() }
            } else {
                WorkflowNode::new(id(name), "manage_columns", json!({}))
            };
            node.types.insert(column.to_owned(), forced);
            workflow.edges.extend((!ports.inputs.is_empty()).then(|| Edge { from: feed.clone(), to: id(name) }));
            workflow.nodes.push(node);
        }
        for (name, kind, config, feeds) in steps {
            workflow.nodes.push(WorkflowNode::new(id(name), kind, config));
            let edge = |(from, port): (&str, &str)| Edge { from: id(from), to: format!("{}.{port}", id(name)) };
            workflow.edges.extend(feeds.into_iter().map(edge));
        }
        Ok(Self { app, workflow })
    }

    /// The first values that one of the nodes has, and how many it has in all.
    pub async fn values(&self, name: &str, limit: u64) -> Outcome<(Vec<String>, u64)> {
        let port = PortName { node: id(name), port: None };
        let task = Task::Preview { port, view: Default::default(), offset: 0, limit, haste: Some(Haste::None) };
        let Answer::Preview(preview) = self.app.inspect(self.workflow.clone(), task, Fetch::Never).await? else {
            return Err(Notice::internal("the engine answered another question").into());
        };
        let firsts = preview.rows.into_iter().filter_map(|row| row.into_iter().next()?);
        Ok((firsts.collect(), preview.total_rows.unwrap_or(0)))
    }

    /// How many values do not fit, or else why the type cannot be set at all.
    pub async fn misfits(&self) -> Reply<Result<u64, Box<Notice>>> {
        match self.values("misfits", 0).await {
            Ok((_, misfits)) => Ok(Ok(misfits)),
            Err(failure) => {
                let own = failure.notices.iter().find(|notice| notice.is_error() && notice.node == Some(id("typed")));
                Ok(Err(Box::new(Notice { node: None, ..own.cloned().ok_or(failure)? })))
            }
        }
    }
}
