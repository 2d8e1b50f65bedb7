//! Goes through the edited workflow from its sources on, and gives each node the names that now arrive at it.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use rowloom_nodes::{Data, NodeType, node_type};
use rowloom_plan::{Notice, Phrase, Result, phrase};
use serde_json::Value as Json;

use super::effects::{self, PortChange};
use super::pairing::{Names, pair};
use super::settings::{Rewriter, Rewritten, renamed_types, without_names, without_results_named};
use super::totals::renamed_totals;
use super::version::Version;
use super::{Followed, Namesake, Remap};
use crate::{Compiled, Workflow, WorkflowNode};

pub struct Follower<'a> {
    pub followed: Followed,
    /// The nodes that were doing nothing, being bypassed or short of a column.
    pub idle: Vec<usize>,
    before: &'a Workflow,
    /// The plan that says what each output wrote to.
    compiled: &'a Compiled,
    old: Version<'a>,
    new: Version<'a>,
    /// For each node of the new version, the names at each output.
    names: Vec<Vec<Names>>,
    wired: HashSet<(usize, usize)>,
    remap: Option<&'a Remap>,
    remapped: HashSet<usize>,
    schemas: HashMap<&'static str, Json>,
    data: &'a dyn Data,
}

/// One node, in both versions.
struct Step {
    was: usize,
    node: usize,
    kind: &'static NodeType,
    /// As the edit left it.
    edited: WorkflowNode,
    old_config: Json,
    inputs: Vec<Names>,
}

impl<'a> Follower<'a> {
    pub fn run(
        before: &'a Workflow,
        compiled: &'a Compiled,
        edited: &Workflow,
        remap: Option<&'a Remap>,
        data: &'a dyn Data,
    ) -> Result<Self> {
        let (mut old, new) = (Version::new(before, data)?, Version::new(edited, data)?);
        let remapped = old.reached_by(remap)?;
        for node in old.graph.all() {
            old.plan_with_stand_in(node, remap.filter(|_| remapped.contains(&node)))?;
        }
        let mut follower = Self {
            followed: Followed { workflow: edited.clone(), effects: Vec::new(), namesakes: Vec::new() },
            idle: Vec::new(),
            names: vec![Vec::new(); edited.nodes.len()],
            wired: new.graph.nodes.iter().flat_map(|node| node.feeds.iter().flatten().copied()).collect(),
            schemas: HashMap::new(),
            before,
            compiled,
            old,
            new,
            remap,
            remapped,
            data,
        };
        for node in follower.new.graph.all() {
            follower.follow_node(node)?;
        }
        follower.followed.workflow.totals = renamed_totals(&edited.totals, &follower.new, &follower.names, remap);
        Ok(follower)
    }

    fn follow_node(&mut self, node: usize) -> Result<()> {
        let edited = self.followed.workflow.nodes[node].clone();
        let (Some(was), Ok(kind)) = (self.old.find(&edited.id), node_type(&edited.type_name)) else {
            self.followed.effects.extend(self.new.plan(node)?);
            self.names[node] = vec![Names::default(); self.new.graph.nodes[node].ports.outputs.len()];
            return Ok(());
        };
        self.schemas.entry(kind.name).or_insert_with(|| kind.info().schema);
        let old_config = Json::Object(self.before.nodes[was].config.clone());
        let step = Step { inputs: self.input_names(was, node), was, node, kind, edited, old_config };

        // Overrides and some settings name the node's own results, whose names are known only once it is planned.
        let first = self.rewritten(&step, &[]);
        let mut error = self.new.plan_as(node, &first.node)?;
        if error.is_some() {
            self.new.plan_as(node, &without_results_named(first.node.clone(), &self.schemas[kind.name]))?;
        }
        self.names[node] = self.output_names(&step, &first.made);
        let last = self.rewritten(&step, &self.names[node]);
        if error.is_some() || (&last.node.config, &last.node.types) != (&first.node.config, &first.node.types) {
            error = self.new.plan_as(node, &last.node)?;
        }

        self.report(&step, &last, error.filter(|_| self.old.is_planned(was)));
        self.restore_identities(&step);
        let is_stopped = !self.old.is_planned(was) && last.node.config == step.edited.config;
        self.idle.extend((is_stopped || self.new.graph.nodes[node].is_bypassed).then_some(node));
        self.followed.workflow.nodes[node] = last.node;
        Ok(())
    }

    fn remap_at(&self, was: usize) -> Option<&'a Remap> {
        self.remap.filter(|_| self.remapped.contains(&was))
    }

    fn input_names(&self, was: usize, node: usize) -> Vec<Names> {
        let (old_node, new_node) = (&self.old.graph.nodes[was], &self.new.graph.nodes[node]);
        let names_at = |index: usize| {
            let (old_feed, (feeder, port)) = ((*old_node.feeds.get(index)?)?, new_node.feeds[index]?);
            let is_same_wire = self.old.find(&self.new.graph.nodes[feeder].id).zip(Some(port)) == Some(old_feed);
            let mut names = if is_same_wire {
                self.names[feeder][port].clone()
            } else {
                let old = self.old.columns(self.old.inputs[was][index]?);
                let new = self.new.columns(self.new.compiled.feed(new_node.feeds[index])?);
                Names::of(old, new, &pair(old, new))
            };
            if let Some(Remap { from, to, .. }) = self.remap_at(was).filter(|remap| names.0.contains_key(&remap.to)) {
                names.0.entry(from.clone()).or_insert_with(|| to.clone());
            }
            Some(names)
        };
        (0..new_node.feeds.len()).map(|index| names_at(index).unwrap_or_default()).collect()
    }

    /// The node with the names at its inputs, and at those of its `outputs` that are known.
    fn rewritten(&self, step @ Step { was, node, edited, inputs, .. }: &Step, outputs: &[Names]) -> Rewritten {
        let ports = &self.new.graph.nodes[*node].ports;
        let names = ports.inputs.iter().zip(inputs).chain(ports.outputs.iter().zip(outputs));
        let mut rewriter = Rewriter::new(edited, names.collect(), Names::agreed(inputs), &self.new.graph.parameters);
        rewriter.query = self.old.renamed_query(*was, step.old_config["query"].as_str().unwrap_or_default(), inputs);
        rewriter.missing = self.remap.filter(|_| !self.old.has_stand_in(*was)).map(|remap| remap.from.as_str());
        let mut rewritten = rewriter.finish(step.kind, &step.old_config, &self.schemas[step.kind.name]);

        let mut typed = Vec::from_iter(if ports.outputs.is_empty() { inputs } else { outputs }.iter().enumerate());
        typed.sort_by_key(|(port, _)| !self.wired.contains(&(*node, *port)));
        rewritten.node.types = renamed_types(&edited.types, typed.into_iter().map(|(_, names)| names));
        rewritten
    }

    /// `made` has the renames that the node's own settings show.
    fn output_names(&self, Step { was, node, inputs, edited, .. }: &Step, made: &Names) -> Vec<Names> {
        let mut expected = Names::agreed(inputs);
        expected.0.extend(made.0.clone());
        let names_at = |port: usize| {
            let (old, new) = (self.old.output(*was, port), self.new.output(*node, port));
            let has = |name: &String| new.map(|new| new.fields.iter().any(|field| field.name == *name));
            let mut names = match old.zip(new) {
                Some((old, new)) => Names::of(old, new, &pair(old, new)),
                None => expected.renames_where(|old, new| has(old) != Some(true) && has(new) != Some(false)),
            };
            // An override for a missing column only warns, so no stand-in has carried the remap to it.
            if let Some(Remap { from, to, .. }) = self.remap_at(*was)
                && edited.types.contains_key(from)
                && (has(from), has(to)) == (Some(false), Some(true))
            {
                names.0.insert(from.clone(), to.clone());
            }
            names
        };
        (0..self.new.graph.nodes[*node].ports.outputs.len()).map(names_at).collect()
    }

    /// `error` is one that the node did not have before.
    fn report(
        &mut self,
        step @ Step { was, node, inputs, edited, .. }: &Step,
        last: &Rewritten,
        error: Option<Notice>,
    ) {
        let (config, schema) = (Json::Object(edited.config.clone()), &self.schemas[step.kind.name]);
        let is_edited = config != step.old_config;
        // Whatever else an edit does to its own node is what the user asked for.
        if is_edited && (error.is_some() || without_names(&config, schema) != without_names(&step.old_config, schema)) {
            self.followed.effects.extend(error);
            return;
        }
        let (ports, arriving) = (&self.new.graph.nodes[*node].ports, Names::agreed(inputs));
        let is_wired = |port: usize| self.wired.contains(&(*node, port));
        let mut is_parted = error.as_ref().is_some_and(|error| error.code != "column.clash");
        let mut found =
            IndexSet::<String>::from_iter(last.through_parameters.iter().map(|name| effects::named_by_parameter(name)));
        for port in 0..ports.outputs.len() {
            let Some(change) = self.change_at(step, port) else { continue };
            is_parted |= change.has_other_values();
            found.extend(change.losses(&arriving));
            // Values that go nowhere yet are no reason to hold up a rename.
            if is_wired(port) {
                found.extend(change.differences([&edited.types, &last.node.types]));
                found.extend(change.gains().filter(|_| !is_edited && !self.gains_at_an_input(step)));
            }
        }
        if let Some(sink) = &self.compiled.nodes[*was].planned.sink {
            found.extend(effects::at_target(&sink.target, &arriving, self.data));
        } else if !self.old.is_planned(*was) {
            found.extend(last.overwritten.iter().map(|name| effects::overwritten(name)));
            let is_reached = inputs.iter().any(|names| names.renames().next().is_some());
            let is_doubtful = is_reached && inputs.len() > 1 && (0..ports.outputs.len()).any(is_wired);
            found.extend(is_doubtful.then(|| effects::UNCHECKED.into()));
        }
        let failure = error.map(|error| phrase!("It would fail: {}", error.phrase()));
        let messages = failure.into_iter().chain(found.into_iter().map(Phrase::from));
        self.followed.effects.extend(messages.map(|message| *Notice::warning("rename.effect", message).at(&edited.id)));
        if is_parted && self.followed.namesakes.is_empty() {
            self.followed.namesakes = namesakes(&edited.id, &ports.inputs, inputs);
        }
    }

    fn change_at(&self, step: &Step, port: usize) -> Option<PortChange<'_>> {
        let (old, new) = self.old.output(step.was, port).zip(self.new.output(step.node, port))?;
        Some(PortChange { old, new, pairs: pair(old, new) })
    }

    fn gains_at_an_input(&self, Step { was, node, .. }: &Step) -> bool {
        let mut inputs = self.old.inputs[*was].iter().flatten().zip(self.new.inputs[*node].iter().flatten());
        inputs.any(|(old, new)| self.new.columns(*new).fields.len() > self.old.columns(*old).fields.len())
    }

    /// Gives a node's columns and rows their old identities, so that a change is reported only where it starts.
    fn restore_identities(&mut self, step: &Step) {
        for port in 0..self.names[step.node].len() {
            let Some(PortChange { old, new, pairs }) = self.change_at(step, port) else { continue };
            let (old_op, new_op) = (old.op, new.op);
            let (old, new) = (&self.old.identities[old_op], &mut self.new.identities[new_op]);
            new.rows = old.rows;
            for (identity, twin) in old.columns.iter().zip(pairs).rev() {
                twin.into_iter().for_each(|twin| new.columns[twin] = identity.clone());
            }
        }
    }
}

fn namesakes(node: &str, ports: &[String], inputs: &[Names]) -> Vec<Namesake> {
    let renames: IndexMap<&String, &String> = inputs.iter().flat_map(Names::renames).collect();
    let mut namesakes = Vec::new();
    for (port, names) in ports.iter().zip(inputs) {
        for (old, to) in &renames {
            if let Some((from, _)) = names.find(old).filter(|(own, now)| own == now && now != to) {
                namesakes.push(Namesake {
                    node: node.into(),
                    port: port.clone(),
                    from: from.clone(),
                    to: (*to).clone(),
                });
            }
        }
    }
    namesakes
}
