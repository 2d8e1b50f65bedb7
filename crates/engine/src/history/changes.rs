//! What differs between two runs of a workflow.

use rowloom_plan::quoted;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{NodeCounts, Report};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Change {
    pub node: String,
    pub what: String,
}

/// Changes of columns come first, as the likelier causes of the others.
pub fn between(before: &Report, now: &Report) -> Vec<Change> {
    let mut changes = Vec::new();
    for compare in [columns, figures] {
        for (node, counts) in &now.nodes {
            let found = before.nodes.get(node).map(|earlier| compare(earlier, counts)).unwrap_or_default();
            changes.extend(found.into_iter().map(|what| Change { node: node.clone(), what }));
        }
    }
    changes
}

fn columns(before: &NodeCounts, now: &NodeCounts) -> Vec<String> {
    if before.columns.is_empty() || now.columns.is_empty() {
        return Vec::new();
    }
    let gone = before.columns.iter().filter(|old| now.columns.iter().all(|column| column.name != old.name));
    let others =
        now.columns.iter().filter_map(|column| match before.columns.iter().find(|old| old.name == column.name) {
            None => Some(format!("Column {} is new.", quoted(&column.name))),
            Some(old) => (old.type_name != column.type_name).then(|| {
                format!(
                    "Column {} was {} and is now {}.",
                    quoted(&column.name),
                    old.type_name.noun(),
                    column.type_name.noun()
                )
            }),
        });
    gone.map(|old| format!("Column {} has gone.", quoted(&old.name))).chain(others).collect()
}

fn figures(before: &NodeCounts, now: &NodeCounts) -> Vec<String> {
    let mut moved = Vec::new();
    for (port, figure, old) in
        now.ports.iter().filter_map(|(port, figure)| Some((port, figure, before.ports.get(port)?)))
    {
        let place = if now.ports.len() > 1 { format!(" in {}", port.replace('_', " ")) } else { String::new() };
        moved.extend(
            (old.rows != figure.rows).then(|| format!("Rows{place} went from {} to {}.", old.rows, figure.rows)),
        );
        for (name, total) in &figure.totals {
            let was = old.totals.get(name).filter(|was| significant(was) != significant(total));
            moved.extend(was.map(|was| format!("The total of {}{place} went from {was} to {total}.", quoted(name))));
        }
    }
    moved
}

/// A number without the zeros that end its fraction, which come and go with the column's places.
fn significant(number: &str) -> &str {
    let has_fraction = number.contains('.') && !number.contains(['e', 'E']);
    if has_fraction { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::significant;

    #[test]
    fn only_the_zeros_of_a_fraction_are_dropped() {
        assert_eq!(["35.750", "100.00", "100", "1.5e10"].map(significant), ["35.75", "100", "100", "1.5e10"]);
    }
}
