//! Following a rename. The workflow is planned as it was and as it is, a node at a time. Each column is found again by
//! its identity, and the later nodes' settings take its new name. Whatever else would change is reported.

mod effects;
mod pairing;
mod settings;
mod version;

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use rowloom_nodes::{Data, node_type, with_parameter_renamed};
use rowloom_plan::{Notice, OpId, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use utoipa::ToSchema;

use self::effects::PortChange;
use self::pairing::{Names, pair};
use self::settings::{Rewriter, renamed_types};
use self::version::Version;
use crate::{Workflow, WorkflowNode};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    /// The workflow with new names for some columns, or for a parameter.
    Rename(Workflow),
    Remap(Remap),
}

/// Points the nodes that miss a column at another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remap {
    pub from: String,
    pub to: String,
    /// Only the nodes after this one, if it is given.
    pub after: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Followed {
    /// With the new names in the later nodes, the type overrides and the control totals.
    pub workflow: Workflow,
    /// What would change besides names. An error is of a node that was edited, and can then not be planned.
    pub effects: Vec<Notice>,
    /// The first node that lines its inputs up by name and no longer can. These renames would mend it.
    pub namesakes: Vec<Namesake>,
}

/// A column at one of a node's inputs that has the old name of a renamed column at another.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Namesake {
    pub node: String,
    pub port: String,
    pub from: String,
    pub to: String,
}

pub fn follow(before: &Workflow, edit: &Edit, data: &dyn Data) -> Result<Followed> {
    let (edited, remap) = match edit {
        Edit::Rename(edited) => (edited, None),
        Edit::Remap(remap) => (before, Some(remap)),
    };
    let mut followed = Followed { workflow: edited.clone(), effects: Vec::new(), namesakes: Vec::new() };
    let only_in = |one: &Workflow, other: &Workflow| {
        Vec::from_iter(one.parameters.keys().filter(|name| !other.parameters.contains_key(*name)).cloned())
    };
    if let ([from], [to]) = (&only_in(before, edited)[..], &only_in(edited, before)[..]) {
        for (name, setting) in followed.workflow.nodes.iter_mut().flat_map(|node| &mut node.config) {
            *setting = with_parameter_renamed(name, setting, [from, to]);
        }
        return Ok(followed);
    }

    let mut old = Version::new(before, data)?;
    let remapped = old.reached_by(remap)?;
    for node in old.graph.all() {
        old.plan_with_stand_in(node, remap.filter(|_| remapped.contains(&node)))?;
    }
    let new = Version::new(edited, data)?;
    let names = vec![Vec::new(); edited.nodes.len()];
    let mut follower = Follower { before, old, new, names, remap, remapped, followed };
    for node in follower.new.graph.all() {
        follower.follow_node(node)?;
    }
    follower.follow_totals();
    Ok(follower.followed)
}

struct Follower<'a> {
    before: &'a Workflow,
    old: Version<'a>,
    new: Version<'a>,
    /// For each node of the new version, the names at each output.
    names: Vec<Vec<Names>>,
    remap: Option<&'a Remap>,
    remapped: HashSet<usize>,
    followed: Followed,
}

impl Follower<'_> {
    fn follow_node(&mut self, node: usize) -> Result<()> {
        let edited = self.followed.workflow.nodes[node].clone();
        let (Some(was), Ok(kind)) = (self.old.find(&edited.id), node_type(&edited.type_name)) else {
            self.followed.effects.extend(self.new.plan(node)?);
            self.names[node] = vec![Names::default(); self.new.graph.nodes[node].ports.outputs.len()];
            return Ok(());
        };
        let (schema, old_config) = (kind.info().schema, Json::Object(self.before.nodes[was].config.clone()));
        let (ports, inputs) = (self.new.graph.nodes[node].ports.clone(), self.input_names(was, node));
        let query = self.old.renamed_query(was, old_config["query"].as_str().unwrap_or_default(), &inputs);
        let rewritten = |outputs: &[Names]| {
            let names = ports.inputs.iter().zip(&inputs).chain(ports.outputs.iter().zip(outputs));
            let mut rewriter = Rewriter {
                ports: names.map(|(port, names)| (port.as_str(), names)).collect(),
                scope: Names::agreed(&inputs),
                query: query.clone(),
                made: Names::default(),
            };
            let mut config = Json::Object(edited.config.clone());
            rewriter.rewrite(&old_config, &mut config, &schema);
            (kind.after_rename)(&old_config, &mut config);
            let types = renamed_types(&edited.types, if ports.outputs.is_empty() { &inputs } else { outputs });
            let config = config.as_object().cloned().unwrap_or_default();
            (WorkflowNode { config, types, ..edited.clone() }, rewriter.made)
        };

        // Overrides and some settings name the node's own results, whose names are known only once it is planned.
        let (mut settled, made) = rewritten(&[]);
        if self.new.plan_as(node, &settled)?.is_some() {
            self.new.plan_as(node, &without_results_named(settled.clone(), &schema))?;
        }
        self.names[node] = self.output_names(was, node, &inputs, made);
        settled = rewritten(&self.names[node]).0;
        let error = self.new.plan_as(node, &settled)?.filter(|_| self.old.compiled.nodes[was].outputs.is_some());
        let is_edited = edited.config != self.before.nodes[was].config;
        self.report(was, node, &inputs, error, is_edited);
        self.followed.workflow.nodes[node] = settled;
        Ok(())
    }

    fn input_names(&self, was: usize, node: usize) -> Vec<Names> {
        let (old_node, new_node) = (&self.old.graph.nodes[was], &self.new.graph.nodes[node]);
        let names_at = |index: usize| {
            let (old_feed, (feeder, port)) = ((*old_node.feeds.get(index)?)?, new_node.feeds[index]?);
            let is_same_wire = self.old.find(&self.new.graph.nodes[feeder].id).zip(Some(port)) == Some(old_feed);
            if is_same_wire && !self.old.has_stand_in(was) {
                return Some(self.names[feeder][port].clone());
            }
            let old = self.old.columns(self.old.inputs[was][index]?);
            let new = self.new.columns(self.new.compiled.feed(new_node.feeds[index])?);
            Some(Names::of(old, new, &pair(old, new)))
        };
        (0..new_node.feeds.len()).map(|index| names_at(index).unwrap_or_default()).collect()
    }

    /// `made` has the renames that the node's own settings show.
    fn output_names(&self, was: usize, node: usize, inputs: &[Names], made: Names) -> Vec<Names> {
        let mut expected = Names::agreed(inputs);
        expected.0.extend(made.0);
        let names_at = |port: usize| {
            let new = self.new.compiled.feed(Some((node, port))).map(|op| self.new.columns(op));
            let has = |name: &String| new.map(|new| new.fields.iter().any(|field| field.name == *name));
            let mut names = match self.old.compiled.feed(Some((was, port))).map(|op| self.old.columns(op)).zip(new) {
                Some((old, new)) => Names::of(old, new, &pair(old, new)),
                None => {
                    let is_borne_out =
                        |(old, new): &(&String, &String)| has(old) != Some(true) && has(new) != Some(false);
                    Names(
                        expected.renames().filter(is_borne_out).map(|(old, new)| (old.clone(), new.clone())).collect(),
                    )
                }
            };
            // An override for a missing column only warns, so no stand-in has carried the remap to it.
            if let Some(Remap { from, to, .. }) = self.remap.filter(|_| self.remapped.contains(&was))
                && (has(from), has(to)) == (Some(false), Some(true))
                && self.before.nodes[was].types.contains_key(from)
            {
                names.0.insert(from.clone(), to.clone());
            }
            names
        };
        (0..self.new.graph.nodes[node].ports.outputs.len()).map(names_at).collect()
    }

    /// Notes what changes at a node. Its columns then take their old identities, so that a change is reported once.
    fn report(&mut self, was: usize, node: usize, inputs: &[Names], error: Option<Notice>, is_edited: bool) {
        let (id, arriving) = (self.new.graph.nodes[node].id.clone(), Names::agreed(inputs));
        let (mut effects, mut is_changed) = (Vec::new(), error.is_some());
        for port in 0..self.new.graph.nodes[node].ports.outputs.len() {
            let ops = self.old.compiled.feed(Some((was, port))).zip(self.new.compiled.feed(Some((node, port))));
            let Some((old_op, new_op)) = ops else { continue };
            let (old, new) = (self.old.columns(old_op), self.new.columns(new_op));
            let (pairs, old_table) = (pair(old, new), &self.old.identities[old_op]);
            let has_other_rows = old_table.rows != self.new.identities[new_op].rows;
            let change = PortChange { old, new, pairs: &pairs, has_other_rows };
            let (losses, differences) = (change.losses(&arriving), change.differences());
            is_changed |= !losses.is_empty() || !differences.is_empty();
            // Values that go nowhere yet are no reason to hold up a rename.
            let is_wired = self.new.graph.nodes.iter().any(|later| later.feeds.contains(&Some((node, port))));
            effects.extend(losses.into_iter().chain(differences.into_iter().filter(|_| is_wired)));
            let new_table = &mut self.new.identities[new_op];
            new_table.rows = old_table.rows;
            for (identity, twin) in old_table.columns.iter().zip(pairs).rev() {
                twin.into_iter().for_each(|twin| new_table.columns[twin] = identity.clone());
            }
        }
        // What an edit does to its own node is what the user asked for.
        if is_edited {
            self.followed.effects.extend(error);
            return;
        }
        effects
            .extend(error.map(|error| *Notice::warning("rename.fails", format!("It would fail: {}", error.message))));
        let once: IndexMap<_, _> = effects.into_iter().map(|effect| (effect.message.clone(), effect)).collect();
        self.followed.effects.extend(once.into_values().map(|effect| Notice { node: Some(id.clone()), ..effect }));
        if is_changed && self.followed.namesakes.is_empty() {
            self.followed.namesakes = namesakes(&id, &self.new.graph.nodes[node].ports.inputs, inputs);
        }
    }

    /// A total follows its column through later renames by itself. So it keeps its name while some port has that, and
    /// gains the new name of a column that never passes such a port.
    fn follow_totals(&mut self) {
        let Version { graph, compiled, .. } = &self.new;
        let mut totals = IndexSet::new();
        for old in &self.followed.workflow.totals {
            let has_it = |op: &OpId| compiled.plan[*op].fields.iter().any(|field| field.name == *old);
            let (mut is_after_it, mut new_names) = (vec![false; graph.nodes.len()], Vec::new());
            for node in graph.all() {
                let is_fed_it = graph.nodes[node].feeds.iter().flatten().any(|(feeder, _)| is_after_it[*feeder]);
                is_after_it[node] = is_fed_it || compiled.nodes[node].outputs.iter().flatten().any(has_it);
                new_names.extend(self.names[node].iter().filter_map(|port| port.new_name(old)).filter(|_| !is_fed_it));
            }
            let is_still_there = is_after_it.contains(&true);
            new_names.extend(self.remap.filter(|remap| remap.from == *old && !is_still_there).map(|remap| &*remap.to));
            totals.extend((is_still_there || new_names.is_empty()).then(|| old.clone()));
            totals.extend(new_names.into_iter().map(String::from));
        }
        self.followed.workflow.totals = totals.into_iter().collect();
    }
}

fn namesakes(node: &str, ports: &[String], inputs: &[Names]) -> Vec<Namesake> {
    let renames: IndexMap<&String, &String> = inputs.iter().flat_map(Names::renames).collect();
    let mut namesakes = Vec::new();
    for (port, names) in ports.iter().zip(inputs) {
        for (old, to) in &renames {
            let unchanged = names.find(old).filter(|(own, now)| own == now && now != to);
            namesakes.extend(unchanged.map(|(from, _)| Namesake {
                node: node.into(),
                port: port.clone(),
                from: from.clone(),
                to: (*to).clone(),
            }));
        }
    }
    namesakes
}

fn without_results_named(mut node: WorkflowNode, schema: &Json) -> WorkflowNode {
    node.types.clear();
    node.config.retain(|setting, _| schema["properties"][setting]["x-column"] != "out");
    node
}
