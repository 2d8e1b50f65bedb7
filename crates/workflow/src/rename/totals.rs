//! The names of the control totals, after a rename.

use indexmap::IndexSet;
use rowloom_plan::OpId;

use super::Remap;
use super::pairing::Names;
use super::version::Version;

/// A total follows its column through later renames by itself. So it keeps its name while some port has that, and gains
/// the new name of a column that never passes such a port. `names` has those at each node's outputs.
pub fn renamed_totals(totals: &[String], new: &Version, names: &[Vec<Names>], remap: Option<&Remap>) -> Vec<String> {
    let Version { graph, compiled, .. } = new;
    let mut renamed = IndexSet::new();
    for old in totals {
        let has_it = |op: &OpId| compiled.plan[*op].fields.iter().any(|field| field.name == *old);
        let (mut is_after_it, mut new_names) = (vec![false; graph.nodes.len()], Vec::new());
        for node in graph.all() {
            let is_fed_it = graph.nodes[node].feeds.iter().flatten().any(|(feeder, _)| is_after_it[*feeder]);
            is_after_it[node] = is_fed_it || compiled.nodes[node].outputs.iter().flatten().any(has_it);
            new_names.extend(names[node].iter().filter_map(|port| port.new_name(old)).filter(|_| !is_fed_it));
        }
        let is_still_there = is_after_it.contains(&true);
        new_names.extend(remap.filter(|remap| remap.from == *old && !is_still_there).map(|remap| &*remap.to));
        renamed.extend((is_still_there || new_names.is_empty()).then(|| old.clone()));
        renamed.extend(new_names.into_iter().map(String::from));
    }
    renamed.into_iter().collect()
}
