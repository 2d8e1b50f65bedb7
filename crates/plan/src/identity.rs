//! What each column of a plan is, apart from its name. In two plans of one workflow, before and after a rename, a column
//! with the same identity is worked out in the same way from the same columns, apart from any change of type.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::{Expr, ExprKind, Hash, Op, OpId, OpKind, Plan};

/// Stands for the node that made a column, and what it made it from. A column that stacks several has the parts of each,
/// and `None` for the rows that are padded with nulls. Changing a column's type keeps its identity.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Identity(BTreeSet<Option<Hash>>);

impl Identity {
    fn of(content: impl Serialize) -> Self {
        Self([Some(Hash::of(&content))].into())
    }

    /// Whether some rows of both come from one column.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.intersection(&other.0).any(Option::is_some)
    }
}

#[derive(Clone, Debug)]
pub struct TableIdentity {
    /// Stands for which rows there are, and their order.
    pub rows: Hash,
    pub columns: Vec<Identity>,
}

/// For each operator of a plan.
#[derive(Default)]
pub struct Identities(Vec<TableIdentity>);

impl std::ops::Index<OpId> for Identities {
    type Output = TableIdentity;

    fn index(&self, op: OpId) -> &TableIdentity {
        &self.0[op.0]
    }
}

impl std::ops::IndexMut<OpId> for Identities {
    fn index_mut(&mut self, op: OpId) -> &mut TableIdentity {
        &mut self.0[op.0]
    }
}

impl Identities {
    /// Takes in the operators that the plan has gained.
    pub fn extend(&mut self, plan: &Plan) {
        for id in plan.ids().skip(self.0.len()) {
            let table = self.identify(plan, &plan[id]);
            self.0.push(table);
        }
    }

    fn identify(&self, plan: &Plan, op: &Op) -> TableIdentity {
        let inputs = Vec::from_iter(op.inputs.iter().map(|input| &self[*input]));
        let (node, given) = (&op.node, inputs.first().map_or(&[][..], |first| &first.columns));
        let input_rows = Vec::from_iter(inputs.iter().map(|input| input.rows));
        let pick = |columns: &[usize]| Vec::from_iter(columns.iter().map(|column| given[*column].clone()));
        let and_last = |last: Identity| [given, &[last]].concat();
        // A table may be joined to itself, so each side's columns are told apart.
        let side_by_side = || {
            let sides = inputs.iter().enumerate();
            sides.flat_map(|(side, input)| input.columns.iter().map(move |column| Identity::of((side, column))))
        };
        let (rows, columns) = match &op.kind {
            OpKind::Scan { .. } => {
                (Hash::of(node), op.fields.iter().map(|field| Identity::of((node, &field.name))).collect())
            }
            OpKind::Values { .. } => {
                (Hash::of(node), (0..op.fields.len()).map(|index| Identity::of((node, index))).collect())
            }
            OpKind::Project { columns } => {
                (input_rows[0], columns.iter().map(|expr| value(expr, given, node)).collect())
            }
            OpKind::Filter { condition } => (Hash::of(&(input_rows, value(condition, given, node))), given.to_vec()),
            OpKind::Check(_) | OpKind::Total { .. } => (input_rows[0], given.to_vec()),
            OpKind::Union => {
                let stacked =
                    |index: usize| inputs.iter().flat_map(move |input| input.columns[index].0.iter().copied());
                (Hash::of(&input_rows), (0..op.fields.len()).map(|index| Identity(stacked(index).collect())).collect())
            }
            OpKind::Zip => (Hash::of(&input_rows), side_by_side().collect()),
            OpKind::Distinct { keys, keep } => {
                (input_rows[0], and_last(Identity::of((node, BTreeSet::from_iter(pick(keys)), keep))))
            }
            OpKind::Join { keys, match_nulls, .. } => {
                let keys = Vec::from_iter(keys.iter().map(|key| (&given[key.left], &inputs[1].columns[key.right])));
                let rows = Hash::of(&(&input_rows, keys, match_nulls));
                (rows, side_by_side().chain([Identity::of(rows)]).collect())
            }
            OpKind::Unmatched => (Hash::of(&input_rows), self[plan[op.inputs[0]].inputs[1]].columns.clone()),
            OpKind::Number => (input_rows[0], and_last(Identity::of((node, input_rows[0])))),
            OpKind::Sort { keys } => {
                let keys = keys.iter().map(|key| (&given[key.column], key.descending, key.nulls_first));
                (Hash::of(&(input_rows, Vec::from_iter(keys))), given.to_vec())
            }
            OpKind::Aggregate { keys, measures } => {
                let measured =
                    measures.iter().map(|measure| Identity::of((node, &measure.aggregate, &given[measure.column])));
                (Hash::of(&(input_rows, pick(keys))), pick(keys).into_iter().chain(measured).collect())
            }
            OpKind::Window(window) => {
                (input_rows[0], vec![Identity::of((node, window.clone().map(|column| &given[column])))])
            }
            OpKind::Unpivot { kept, names } => {
                let (stay, turned) = given.split_at(*kept);
                let made = [Identity::of((node, names)), Identity::of((node, turned))];
                (Hash::of(&(input_rows, turned)), [stay, &made].concat())
            }
            OpKind::Pivot { keys, names } => {
                let (stay, turned) = given.split_at(*keys);
                let made = names.iter().map(|name| Identity::of((name, turned)));
                (Hash::of(&input_rows), stay.iter().cloned().chain(made).collect())
            }
            OpKind::Split { column, separator } => {
                (Hash::of(&(input_rows, &given[*column], separator)), given.to_vec())
            }
        };
        TableIdentity { rows, columns }
    }
}

fn value(expr: &Expr, columns: &[Identity], node: &str) -> Identity {
    match &expr.kind {
        ExprKind::Column(index) => columns[*index].clone(),
        ExprKind::Cast(cast) => value(&cast.value, columns, node),
        ExprKind::Literal(literal) if literal.is_null() => Identity([None].into()),
        ExprKind::Literal(literal) => Identity::of((node, literal)),
        ExprKind::Call(function, arguments) => {
            Identity::of((node, function, Vec::from_iter(arguments.iter().map(|part| value(part, columns, node)))))
        }
    }
}
