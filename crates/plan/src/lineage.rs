//! Following a column through a plan, whatever it is called on the way.

use std::collections::{BTreeSet, HashMap};

use crate::{Aggregate, Expr, ExprKind, Function, OpId, OpKind, Plan};

/// For each operator, the columns that carry what is being followed.
pub type Carriers = HashMap<OpId, BTreeSet<usize>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Followed {
    /// An amount, which a sum carries on. With a side, only through that input of a join.
    Amount { side: Option<usize> },
    /// A column's nulls, which reach whatever is worked out from it.
    Nulls,
    /// A column's own values, which no measure carries on.
    Values,
}

/// What a column is used for, such that its nulls change a result.
#[derive(Clone, Copy)]
pub enum Role {
    Key,
    Measure,
    Total,
}

impl Expr {
    /// The columns whose values this gives, perhaps as another type.
    fn passed(&self) -> Vec<usize> {
        match &self.kind {
            ExprKind::Column(index) => vec![*index],
            ExprKind::Cast(_) | ExprKind::Call(Function::Coalesce, _) => {
                self.children().iter().flat_map(Self::passed).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The columns whose nulls this does nothing about.
    fn unguarded(&self) -> Vec<usize> {
        let tested = |expr: &Self| matches!(expr.kind, ExprKind::Call(Function::IsNull, _));
        match &self.kind {
            ExprKind::Column(index) => vec![*index],
            ExprKind::Call(Function::Coalesce | Function::IsNull, _) => Vec::new(),
            ExprKind::Call(Function::Scalar(scalar), _) if scalar.takes_nulls => Vec::new(),
            ExprKind::Call(Function::Case, parts) if parts.iter().any(tested) => Vec::new(),
            _ => self.children().iter().flat_map(Self::unguarded).collect(),
        }
    }
}

impl Plan {
    /// The columns of earlier operators that this one continues.
    fn continued(&self, id: OpId, column: usize, what: Followed) -> Vec<(OpId, usize)> {
        let op = &self[id];
        let width = op.inputs.first().map_or(0, |first| self[*first].fields.len());
        let of_first = |columns: Vec<usize>| columns.into_iter().map(|column| (op.inputs[0], column)).collect();
        let is_open = |side: usize| !matches!(what, Followed::Amount { side: Some(only) } if only != side);
        match &op.kind {
            OpKind::Project { columns } if what == Followed::Nulls => of_first(columns[column].unguarded()),
            OpKind::Project { columns } => {
                let passed = columns[column].passed();
                // A key that is filled in from both sides is neither side's amount.
                let is_shared = passed.len() > 1 && matches!(what, Followed::Amount { side: Some(_) });
                of_first(if is_shared { Vec::new() } else { passed })
            }
            OpKind::Union => op.inputs.iter().map(|input| (*input, column)).collect(),
            OpKind::Zip | OpKind::Join { .. } => {
                let (side, own) = column.checked_sub(width).map_or((0, column), |own| (1, own));
                Vec::from_iter(
                    (is_open(side) && own < self[op.inputs[side]].fields.len()).then_some((op.inputs[side], own)),
                )
            }
            OpKind::Unmatched => Vec::from_iter(is_open(1).then(|| (self[op.inputs[0]].inputs[1], column))),
            OpKind::Aggregate { keys, measures } => {
                of_first(match column.checked_sub(keys.len()).map(|place| &measures[place]) {
                    None => vec![keys[column]],
                    Some(measure) if measure.aggregate == Aggregate::Sum && what != Followed::Values => {
                        vec![measure.column]
                    }
                    Some(_) => Vec::new(),
                })
            }
            OpKind::Unpivot { kept: width, .. } | OpKind::Pivot { keys: width, .. } => {
                of_first(Vec::from_iter((column < *width).then_some(column)))
            }
            OpKind::Window(_) => Vec::new(),
            _ => of_first(Vec::from_iter((column < width).then_some(column))),
        }
    }

    /// Which of the `sources` an expression over `op` takes its values from unchanged, and from which column.
    /// Where it has several, it is the first.
    pub fn source_of(&self, op: OpId, value: &Expr, sources: &[OpId]) -> Option<(usize, usize)> {
        let (mut op, mut column) = (op, *value.passed().first()?);
        loop {
            if let Some(source) = sources.iter().position(|source| *source == op) {
                return Some((source, column));
            }
            (op, column) = *self.continued(op, column, Followed::Values).first()?;
        }
    }

    /// Adds the columns that these come from.
    pub fn follow_back(&self, carriers: &mut Carriers, what: Followed) {
        for id in self.ids().rev() {
            for column in carriers.get(&id).cloned().unwrap_or_default() {
                self.continued(id, column, what)
                    .into_iter()
                    .for_each(|(op, column)| _ = carriers.entry(op).or_default().insert(column));
            }
        }
    }

    /// Adds the columns of these operators, which are in order, that come from those carried.
    pub fn follow_on(&self, carriers: &mut Carriers, through: impl Iterator<Item = OpId>, what: Followed) {
        for id in through {
            let is_carried =
                |(op, column): (OpId, usize)| carriers.get(&op).is_some_and(|columns| columns.contains(&column));
            let found = Vec::from_iter(
                (0..self[id].fields.len())
                    .filter(|column| self.continued(id, *column, what).into_iter().any(is_carried)),
            );
            carriers.entry(id).or_default().extend(found);
        }
    }

    /// The columns of these ports, and of all that leads to them, whose nulls reach a key, a measure or one of the
    /// control `totals`. Each comes with the operator that uses it so.
    pub fn uses(&self, ports: impl Iterator<Item = OpId>, totals: &[String]) -> HashMap<(OpId, usize), (Role, OpId)> {
        let (ports, mut uses) = (BTreeSet::from_iter(ports), HashMap::new());
        for id in self.upstream(ports.iter().copied()).into_iter().rev() {
            for (column, field) in self[id].fields.iter().enumerate() {
                if ports.contains(&id) && totals.contains(&field.name) {
                    uses.entry((id, column)).or_insert((Role::Total, id));
                }
                if let Some(used) = uses.get(&(id, column)).copied() {
                    uses.extend(self.continued(id, column, Followed::Nulls).into_iter().map(|earlier| (earlier, used)));
                }
            }
            uses.extend(
                self.roles(id).into_iter().map(|(side, column, role)| ((self[id].inputs[side], column), (role, id))),
            );
        }
        uses
    }

    /// The input, the column and the role of each of an operator's keys and measures.
    fn roles(&self, id: OpId) -> Vec<(usize, usize, Role)> {
        let first_keys = |keys: &[usize]| Vec::from_iter(keys.iter().map(|key| (0, *key, Role::Key)));
        match &self[id].kind {
            OpKind::Join { keys, .. } => {
                keys.iter().flat_map(|key| [(0, key.left, Role::Key), (1, key.right, Role::Key)]).collect()
            }
            // Comparing whole rows makes no column a key.
            OpKind::Distinct { keys, .. } if keys.len() < self[self[id].inputs[0]].fields.len() => first_keys(keys),
            OpKind::Aggregate { keys, measures } => {
                let measured = measures.iter().map(|measure| (0, measure.column, Role::Measure));
                first_keys(keys).into_iter().chain(measured).collect()
            }
            OpKind::Window(window) => {
                let role = |column: usize| if window.value == Some(column) { Role::Measure } else { Role::Key };
                window.inputs().map(|column| (0, *column, role(*column))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `Total` operators whose sums add up to a column's. They stand as early as the column is unchanged, so that ports
    /// share them and they ride along on passes that are made anyway.
    pub fn totals_of(&mut self, id: OpId, column: usize) -> Vec<OpId> {
        let is_unchanged = match &self[id].kind {
            OpKind::Project { columns } => match &columns[column].kind {
                ExprKind::Literal(value) if value.is_null() => return Vec::new(),
                ExprKind::Cast(cast) => {
                    matches!(cast.value.kind, ExprKind::Column(_)) && cast.conversion.always_fits(cast.value.dtype)
                }
                kind => matches!(kind, ExprKind::Column(_)),
            },
            OpKind::Union
            | OpKind::Zip
            | OpKind::Check(_)
            | OpKind::Sort { .. }
            | OpKind::Number
            | OpKind::Distinct { .. } => true,
            _ => false,
        };
        let earlier = self.continued(id, column, Followed::Amount { side: None });
        if !is_unchanged || earlier.is_empty() {
            return vec![self.total(id, column)];
        }
        earlier.into_iter().flat_map(|(op, column)| self.totals_of(op, column)).collect()
    }
}
