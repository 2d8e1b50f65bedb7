//! One version of a workflow, planned a node at a time, with the identities of its columns.

use std::collections::{HashMap, HashSet};

use rowloom_nodes::Data;
use rowloom_plan::{Identities, Notice, OpId, Result, TableIdentity};
use rowloom_sql::NewName;

use super::Remap;
use super::pairing::{Columns, Names};
use crate::compile::plan_node;
use crate::{Compiled, Graph, Workflow, WorkflowNode};

pub struct Version<'a> {
    pub graph: Graph,
    pub compiled: Compiled,
    pub identities: Identities,
    /// For each node, the operator that it was given at each input.
    pub inputs: Vec<Vec<Option<OpId>>>,
    by_id: HashMap<String, usize>,
    with_stand_in: HashSet<usize>,
    data: &'a dyn Data,
}

impl<'a> Version<'a> {
    pub fn new(workflow: &Workflow, data: &'a dyn Data) -> Result<Self> {
        let graph = Graph::new(workflow)?;
        Ok(Self {
            compiled: Compiled::empty(&graph),
            identities: Identities::default(),
            inputs: vec![Vec::new(); graph.nodes.len()],
            by_id: graph.nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), index)).collect(),
            with_stand_in: HashSet::new(),
            graph,
            data,
        })
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub fn columns(&self, op: OpId) -> Columns<'_> {
        let TableIdentity { rows, columns } = &self.identities[op];
        Columns { op, rows: *rows, fields: &self.compiled.plan[op].fields, identities: columns }
    }

    pub fn output(&self, node: usize, port: usize) -> Option<Columns<'_>> {
        self.compiled.feed(Some((node, port))).map(|op| self.columns(op))
    }

    pub fn is_planned(&self, node: usize) -> bool {
        self.compiled.nodes[node].outputs.is_some()
    }

    /// Gives the error, if the node has its inputs and yet cannot be planned.
    pub fn plan(&mut self, node: usize) -> Result<Option<Notice>> {
        let mut inputs = self.compiled.feeds(&self.graph.nodes[node]);
        // Two inputs may be one operator, and a query's mentions must tell them apart.
        let (plan, mut seen) = (&mut self.compiled.plan, HashSet::new());
        for op in inputs.iter_mut().flatten().filter(|op| !seen.insert(**op)) {
            plan.enter_node(&plan[*op].node.clone());
            let twin = plan.again(*op, plan[*op].inputs.clone());
            self.identities.extend(plan);
            self.identities[twin] = self.identities[*op].clone();
            *op = twin;
        }
        self.plan_over(node, inputs)
    }

    /// Plans a node with other settings than its graph has.
    pub fn plan_as(&mut self, node: usize, settings: &WorkflowNode) -> Result<Option<Notice>> {
        self.graph.nodes[node].reconfigure(settings, &self.graph.parameters);
        self.plan(node)
    }

    fn plan_over(&mut self, node: usize, inputs: Vec<Option<OpId>>) -> Result<Option<Notice>> {
        let Compiled { plan, nodes } = &mut self.compiled;
        // An output passes no columns on, and planning one reads what it would write to.
        if !self.graph.nodes[node].ports.outputs.is_empty() {
            nodes[node] = plan_node(&self.graph, &self.graph.nodes[node], &inputs, plan, self.data)?;
        }
        self.identities.extend(plan);
        self.inputs[node] = inputs;
        Ok(nodes[node].planned.notices.iter().find(|notice| notice.is_error()).cloned())
    }

    pub fn reached_by(&self, remap: Option<&Remap>) -> Result<HashSet<usize>> {
        Ok(HashSet::from_iter(match remap.map(|remap| &remap.after) {
            None => Vec::new(),
            Some(None) => self.graph.all(),
            Some(Some(node)) => self.graph.downstream(self.graph.find(node)?),
        }))
    }

    /// Where the remapped column is missed, a copy of its replacement stands in for it. That gives the plan that the
    /// workflow had while the column was there, with the names that were made from it.
    pub fn plan_with_stand_in(&mut self, node: usize, remap: Option<&Remap>) -> Result<()> {
        self.plan(node)?;
        let Some(Remap { from, to, .. }) = remap else { return Ok(()) };
        // In a query, a missing column in double quotes is read as text, with only a warning.
        let is_missed = |notice: &Notice| {
            let name = match notice.code.as_str() {
                "column.unknown" => notice.column.as_ref(),
                "sql.quoted_text" => notice.example.as_ref(),
                _ => None,
            };
            name.is_some_and(|name| name.to_lowercase() == from.to_lowercase())
        };
        if self.compiled.nodes[node].planned.notices.iter().any(is_missed) {
            let (plan, mut inputs) = (&mut self.compiled.plan, self.inputs[node].clone());
            for op in inputs.iter_mut().flatten() {
                let position = |name: &String| plan[*op].fields.iter().position(|field| field.name == *name);
                if let (None, Some(index)) = (position(from), position(to)) {
                    *op = plan.extend(*op, [(from.clone(), plan.column(*op, index))]);
                }
            }
            self.with_stand_in.insert(node);
            self.plan_over(node, inputs)?;
        }
        Ok(())
    }

    pub fn has_stand_in(&self, node: usize) -> bool {
        self.with_stand_in.contains(&node)
    }

    /// A name in the query follows a rename if it stands for that input's column, unchanged and under its own name.
    pub fn renamed_query(&self, node: usize, query: &str, names: &[Names]) -> Option<String> {
        let (plan, planned) = (&self.compiled.plan, &self.compiled.nodes[node]);
        planned.outputs.as_ref().filter(|_| !self.graph.nodes[node].is_bypassed && !query.is_empty())?;
        let inputs: Vec<OpId> = self.inputs[node].iter().copied().collect::<Option<_>>()?;
        Some(rowloom_sql::with_mentions_renamed(query, &planned.planned.mentions, |mention| {
            let (port, column) = plan.source_of(mention.op, &mention.value, &inputs)?;
            let old = Some(&plan[inputs[port]].fields[column].name).filter(|old| **old == mention.name)?;
            let name = names.get(port)?.0.get(old)?;
            let is_new_namesake = |(other_old, other): (&String, &String)| {
                other.to_lowercase() == name.to_lowercase() && other_old.to_lowercase() != old.to_lowercase()
            };
            let mut others = names.iter().enumerate().filter(|(other, _)| *other != port);
            Some(NewName { name, is_ambiguous: others.any(|(_, other)| other.0.iter().any(is_new_namesake)) })
        }))
    }
}
