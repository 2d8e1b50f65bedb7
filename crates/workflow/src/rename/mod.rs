//! Following a rename. The workflow is planned as it was and as it is, a node at a time. Each column is found again by
//! its identity, and the later nodes' settings take its new name. Whatever else would change is reported.

mod effects;
mod follower;
mod pairing;
mod settings;
mod totals;
mod version;

use rowloom_nodes::{Data, with_parameter_renamed};
use rowloom_plan::{Notice, Result, phrase, quoted};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::follower::Follower;
use crate::{Compiled, Workflow};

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

/// `compiled` is the plan of the workflow `before` the edit.
pub fn follow(before: &Workflow, compiled: &Compiled, edit: &Edit, data: &dyn Data) -> Result<Followed> {
    let (edited, remap) = match edit {
        Edit::Rename(edited) => (edited, None),
        Edit::Remap(remap) => (before, Some(remap)),
    };
    let only_in = |one: &Workflow, other: &Workflow| {
        Vec::from_iter(one.parameters.keys().filter(|name| !other.parameters.contains_key(*name)).cloned())
    };
    if let ([from], [to]) = (&only_in(before, edited)[..], &only_in(edited, before)[..]) {
        return Ok(follow_parameter(edited.clone(), from, to));
    }

    let as_it_runs = Follower::run(before, compiled, edited, remap, data)?;
    if edited.nodes.iter().all(|node| node.bypass != Some(true)) {
        return Ok(as_it_runs.followed);
    }
    // A bypassed node is to work as it did when it is switched on again.
    let [all_before, all_edited] = [before, edited].map(|workflow| {
        let mut workflow = workflow.clone();
        workflow.nodes.iter_mut().for_each(|node| node.bypass = None);
        workflow
    });
    let switched_on = Follower::run(&all_before, compiled, &all_edited, remap, data)?.followed;
    let Follower { mut followed, idle, .. } = as_it_runs;
    for node in idle {
        let (ours, theirs) = (&mut followed.workflow.nodes[node], &switched_on.workflow.nodes[node]);
        (ours.config, ours.types) = (theirs.config.clone(), theirs.types.clone());
    }
    for mut effect in switched_on.effects {
        if !followed.effects.iter().any(|known| (&known.node, &known.message) == (&effect.node, &effect.message)) {
            effect.reword(|message| phrase!("With bypass off: {}", message));
            followed.effects.push(effect);
        }
    }
    if followed.namesakes.is_empty() {
        followed.namesakes = switched_on.namesakes;
    }
    Ok(followed)
}

fn follow_parameter(mut workflow: Workflow, from: &str, to: &str) -> Followed {
    for (name, setting) in workflow.nodes.iter_mut().flat_map(|node| &mut node.config) {
        *setting = with_parameter_renamed(name, setting, [from, to]);
    }
    let is_readable = rowloom_sql::with_parameter_renamed(&format!("${{{to}}}"), to, "") == "${}";
    let message =
        format!("A formula cannot use a parameter named {}. Leave out its quotes or other signs.", quoted(to));
    let effects = Vec::from_iter((!is_readable).then(|| *Notice::error("parameter.name", message)));
    Followed { workflow, effects, namesakes: Vec::new() }
}
