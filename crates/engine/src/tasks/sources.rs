//! Where a node's columns are read, if they come unchanged from there. Only a source still has a cell as it is written.

use std::collections::BTreeSet;

use rowloom_plan::{Expr, ExprKind, Function, OpId, OpKind, Plan, Reason, TypeName};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{View, Work};
use crate::{Outcome, PortName};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ColumnSources {
    pub column: String,
    /// There are several after a Union.
    pub sources: Vec<SourceColumn>,
    /// The nodes that another type at the sources could change too: those that use the column on its way, and the
    /// first of each other branch that gets it.
    pub shared_with: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SourceColumn {
    pub node: String,
    pub column: String,
    #[serde(rename = "type")]
    pub type_name: TypeName,
}

/// A column of an operator.
type Slot = (OpId, usize);
/// The sources at which a path starts, each with its column.
type Starts = BTreeSet<(usize, Slot)>;

/// Of the `wanted` columns, and of those whose type is forced at a source. One that is changed on its way is left out.
pub fn column_sources(work: &mut Work, port: &PortName, wanted: &[String]) -> Outcome<Vec<ColumnSources>> {
    let (shown, node) = (work.viewed(port, &View::default())?, work.graph.find(&port.node)?);
    let work = &*work;
    let plan = &work.compiled.plan;
    // A type that is forced on a node applies to all of its ports.
    let ports = BTreeSet::from_iter(work.compiled.nodes[node].outputs.iter().flatten().copied().chain([shown]));
    let names = indexmap::IndexSet::<&String>::from_iter(
        ports.iter().flat_map(|op| &plan[*op].fields).map(|field| &field.name),
    );
    let described = |name: &String| {
        let slot = |op: &OpId| Some((*op, plan[*op].fields.iter().position(|field| field.name == *name)?));
        let (path, starts) = work.path_to(ports.iter().filter_map(slot).collect())?;
        let field = |(op, column): Slot| &plan[op].fields[column];
        let is_forced =
            starts.iter().any(|(source, slot)| work.graph.nodes[*source].types.contains_key(&field(*slot).name));
        let source = |(source, slot): &(usize, Slot)| SourceColumn {
            node: work.graph.nodes[*source].id.clone(),
            column: field(*slot).name.clone(),
            type_name: field(*slot).dtype.name(),
        };
        (!starts.is_empty() && (is_forced || wanted.contains(name))).then(|| ColumnSources {
            column: name.clone(),
            sources: starts.iter().map(source).collect(),
            shared_with: work.sharing(&path, node, &ports),
        })
    };
    Ok(names.into_iter().filter_map(described).collect())
}

impl Work<'_> {
    /// The way that values come to these slots. `None` if any is worked out.
    fn path_to(&self, mut open: Vec<Slot>) -> Option<(BTreeSet<Slot>, Starts)> {
        let (mut path, mut starts) = (BTreeSet::new(), BTreeSet::new());
        while let Some(slot) = open.pop() {
            if !path.insert(slot) {
                continue;
            }
            let node = self.graph.find(&self.compiled.plan[slot.0].node).ok()?;
            if self.graph.nodes[node].ports.inputs.is_empty() {
                starts.insert((node, slot));
            } else {
                open.extend(copied_from(&self.compiled.plan, slot)?);
            }
        }
        Some((path, starts))
    }

    /// The nodes that get a path's values for anything but passing them on to `node`, whose ports are given.
    fn sharing(&self, path: &BTreeSet<Slot>, node: usize, ports: &BTreeSet<OpId>) -> Vec<String> {
        let plan = &self.compiled.plan;
        let uses = |id: &OpId| {
            let slots = (0..plan[*id].fields.len()).map(|column| (*id, column));
            let copies = slots.filter(|slot| !path.contains(slot)).filter_map(|slot| copied_from(plan, slot)).flatten();
            copies.chain(examined(plan, *id)).any(|slot| path.contains(&slot))
        };
        let users =
            BTreeSet::from_iter(plan.upstream(ports.iter().copied()).into_iter().filter(uses).map(|id| &plan[id].node));

        let on_the_way = self.graph.upstream(node);
        // A node's other ports are not on the path, but may have the column all the same.
        let gives_it = |feed: &(usize, usize)| {
            feed.0 != node && self.compiled.feed(Some(*feed)).is_some_and(|op| carries(plan, op, path))
        };
        let shares = |other: &usize| {
            users.contains(&self.graph.nodes[*other].id)
                || (!on_the_way.contains(other) && self.graph.nodes[*other].feeds.iter().flatten().any(gives_it))
        };
        self.graph.all().into_iter().filter(shares).map(|other| self.graph.nodes[other].id.clone()).collect()
    }
}

/// Whether any of an operator's columns is a copy of one on the path.
fn carries(plan: &Plan, op: OpId, path: &BTreeSet<Slot>) -> bool {
    let (mut open, mut seen) = (Vec::from_iter((0..plan[op].fields.len()).map(|column| (op, column))), BTreeSet::new());
    while let Some(slot) = open.pop() {
        if path.contains(&slot) {
            return true;
        } else if seen.insert(slot) {
            open.extend(copied_from(plan, slot).unwrap_or_default());
        }
    }
    false
}

/// The column that an expression gives unchanged, but for a type in common with others or an Output's guard.
fn copied_column(expr: &Expr) -> Option<usize> {
    match &expr.kind {
        ExprKind::Column(column) => Some(*column),
        ExprKind::Cast(cast) if cast.reason == Reason::CommonType => copied_column(&cast.value),
        ExprKind::Call(Function::GuardFormula, text) => copied_column(&text[0]),
        _ => None,
    }
}

/// The slots whose values this one holds, or `None` if they are made here.
fn copied_from(plan: &Plan, (id, column): Slot) -> Option<Vec<Slot>> {
    let op = &plan[id];
    if matches!(&op.kind, OpKind::Values { rows } if rows.is_empty()) {
        return Some(Vec::new());
    }
    let first = *op.inputs.first()?;
    let of_first = |width: usize| (column < width).then(|| vec![(first, column)]);
    let width = plan[first].fields.len();
    match &op.kind {
        OpKind::Project { columns } if columns[column].constant().is_some_and(|value| value.is_null()) => {
            Some(Vec::new())
        }
        OpKind::Project { columns } => Some(vec![(first, copied_column(&columns[column])?)]),
        OpKind::Union => Some(op.inputs.iter().map(|input| (*input, column)).collect()),
        OpKind::Zip | OpKind::Join { .. } if column >= width => {
            (column - width < plan[op.inputs[1]].fields.len()).then(|| vec![(op.inputs[1], column - width)])
        }
        OpKind::Unmatched => Some(vec![(plan[first].inputs[1], column)]),
        OpKind::Aggregate { keys, .. } => Some(vec![(first, *keys.get(column)?)]),
        OpKind::Unpivot { kept, .. } | OpKind::Pivot { keys: kept, .. } => of_first(*kept),
        OpKind::Split { column: split, .. } if *split == column => None,
        OpKind::Window(_) => None,
        _ => of_first(width),
    }
}

/// The slots whose values decide what an operator does.
fn examined(plan: &Plan, id: OpId) -> Vec<Slot> {
    let op = &plan[id];
    let columns = match &op.kind {
        OpKind::Scan { .. }
        | OpKind::Values { .. }
        | OpKind::Union
        | OpKind::Zip
        | OpKind::Unmatched
        | OpKind::Number => Vec::new(),
        OpKind::Join { keys, .. } => {
            return keys.iter().flat_map(|key| [(op.inputs[0], key.left), (op.inputs[1], key.right)]).collect();
        }
        OpKind::Project { columns } => {
            columns.iter().filter(|expr| copied_column(expr).is_none()).flat_map(Expr::columns).collect()
        }
        OpKind::Filter { condition } => condition.columns(),
        OpKind::Check(check) => check.condition.columns(),
        OpKind::Total { column } | OpKind::Split { column, .. } => vec![*column],
        OpKind::Distinct { keys, .. } => keys.clone(),
        OpKind::Sort { keys } => keys.iter().map(|key| key.column).collect(),
        OpKind::Aggregate { keys, measures } => {
            keys.iter().copied().chain(measures.iter().map(|measure| measure.column)).collect()
        }
        OpKind::Window(window) => window.inputs().copied().collect(),
        OpKind::Unpivot { kept, .. } => (*kept..plan[op.inputs[0]].fields.len()).collect(),
        OpKind::Pivot { .. } => (0..plan[op.inputs[0]].fields.len()).collect(),
    };
    columns.into_iter().map(|column| (op.inputs[0], column)).collect()
}
