//! Asking a condition of every port on the way to another.
//!
//! It is bound at the latest ports that have its columns. From there it is rewritten for the input of each operator in
//! turn, so it follows renames, changes of type and computed columns.

use std::collections::{HashMap, HashSet};

use rowloom_plan::{
    Conversion, DataType, Expr, ExprKind, Function, Misfit, Notice, OpId, OpKind, Plan, Reason, Result,
};

use super::links::Numbers;
use crate::query::Goal;
use crate::tasks::Work;

/// A port that several branches read gets a version from each. More than this, or larger, cannot be searched.
const MOST_VERSIONS: usize = 16;
const LARGEST_PART: usize = 20_000;

/// The condition, as far as one operator's rows can answer it.
#[derive(Clone, PartialEq)]
struct Version {
    /// They must all hold.
    parts: Vec<Expr>,
    /// Whether no part has been left out.
    is_whole: bool,
}

impl Version {
    const UNKNOWN: Self = Self { parts: Vec::new(), is_whole: false };

    fn of(condition: Expr) -> Self {
        match condition.kind {
            ExprKind::Call(Function::And, parts) => Self { parts, is_whole: true },
            _ => Self { parts: vec![condition], is_whole: true },
        }
    }

    /// With a `value` for each column. A part that needs a column with none is left out.
    fn rewritten(&self, value: impl Fn(usize) -> Option<Expr>) -> Self {
        let rewrite = |part: &Expr| {
            let values: HashMap<_, _> =
                part.columns().into_iter().map(|column| Some((column, value(column)?))).collect::<Option<_>>()?;
            Some(part.clone().substituted(&|column, _| values[&column].clone()))
                .filter(|part| part.size() <= LARGEST_PART)
        };
        let parts = Vec::from_iter(self.parts.iter().filter_map(rewrite));
        Self { is_whole: self.is_whole && parts.len() == self.parts.len(), parts }
    }

    /// The versions for an operator's inputs. The side of a join that the condition says nothing of gets none.
    fn for_inputs(&self, plan: &Plan, id: OpId) -> Vec<(OpId, Self)> {
        let op = &plan[id];
        let Some(&first) = op.inputs.first() else { return Vec::new() };
        let of_first = |earlier: &dyn Fn(usize) -> Option<usize>| {
            vec![(first, self.rewritten(|column| Some(plan.column(first, earlier(column)?))))]
        };
        let width = plan[first].fields.len();
        match &op.kind {
            OpKind::Project { columns } => {
                // A column that a formula replaces is looked for by its earlier value too.
                let before = |column: usize| {
                    let is_computed = matches!(columns[column].kind, ExprKind::Call(..));
                    let earlier =
                        plan[first].fields.iter().position(|field| is_computed && *field == op.fields[column]);
                    Some(earlier.map_or_else(|| columns[column].clone(), |earlier| plan.column(first, earlier)))
                };
                vec![(first, self.rewritten(|column| Some(columns[column].clone()))), (first, self.rewritten(before))]
            }
            OpKind::Union => op.inputs.iter().map(|input| (*input, self.clone())).collect(),
            OpKind::Unmatched => vec![(plan[first].inputs[1], self.clone())],
            OpKind::Zip if matches!(plan[op.inputs[1]].kind, OpKind::Window(_)) => {
                of_first(&|column| (column < width).then_some(column))
            }
            OpKind::Zip | OpKind::Join { .. } => {
                let keys = if let OpKind::Join { keys, .. } = &op.kind { &keys[..] } else { &[] };
                let for_side = |side: usize| {
                    let (input, start) = (op.inputs[side], side * width);
                    let value = |column: usize| {
                        let own = column.checked_sub(start).filter(|own| *own < plan[input].fields.len());
                        let key = keys.iter().find(|key| [width + key.right, key.left][side] == column);
                        Some(plan.column(input, own.or(key.map(|key| [key.left, key.right][side]))?))
                    };
                    let is_concerned = self.parts.iter().flat_map(Expr::columns).any(|column| value(column).is_some());
                    (is_concerned || self.parts.is_empty()).then(|| (input, self.rewritten(value)))
                };
                (0..2).filter_map(for_side).collect()
            }
            OpKind::Aggregate { keys, .. } => of_first(&|column| keys.get(column).copied()),
            OpKind::Unpivot { kept, .. } | OpKind::Pivot { keys: kept, .. } => {
                of_first(&|column| (column < *kept).then_some(column))
            }
            OpKind::Split { column: split, .. } => of_first(&|column| (column != *split).then_some(column)),
            _ => of_first(&|column| (column < width).then_some(column)),
        }
    }
}

#[derive(Default)]
pub struct Search {
    /// The rows of each port that meet the condition.
    pub meeting: Vec<(OpId, Numbers)>,
    /// At each port that cannot answer all of it: the rows that meet the rest, and why it cannot.
    pub undecided: Vec<(OpId, Numbers, String)>,
}

impl Work<'_> {
    /// `ports` are in the plan's order. It fails if none of them can answer the condition.
    pub(super) fn search(&mut self, condition: &str, ports: &[OpId], goals: &mut Vec<Goal>) -> Result<Search> {
        let (mut search, mut first_fault) = (Search::default(), None);
        let (mut versions, mut passed) = (HashMap::<OpId, Vec<Version>>::new(), HashSet::<OpId>::new());
        for op in self.compiled.plan.upstream(ports.iter().copied()).into_iter().rev() {
            let mut here = versions.remove(&op).unwrap_or_default();
            let is_unconcerned = here.is_empty() && passed.contains(&op);
            if ports.binary_search(&op).is_ok() && !is_unconcerned {
                let mut wanted = |work: &mut Self, rows: OpId, versions: &[Version]| {
                    let plan = &mut work.compiled.plan;
                    let holds = Expr::any(versions.iter().map(|version| Expr::all(version.parts.clone()).tried()));
                    let numbered = plan.numbered(rows);
                    let rows = plan.filter(numbered, holds);
                    Numbers::wanted(rows, vec![plan[rows].fields.len() - 1], goals).remove(0)
                };
                if !here.iter().any(|version| version.is_whole) {
                    match self.bound(condition, op, ports) {
                        Ok((rows, condition)) if rows == op => here.push(Version::of(condition)),
                        // It has a window function, whose values stand beside the port's rows.
                        Ok((rows, condition)) => {
                            search.meeting.push((op, wanted(self, rows, &[Version::of(condition)])));
                            here = vec![Version::UNKNOWN];
                        }
                        Err(fault) => {
                            let has_other_types = here.is_empty() && fault.code == "formula.type";
                            if !here.is_empty() || has_other_types {
                                let partial = if has_other_types { &[Version::UNKNOWN] } else { &here[..] };
                                search.undecided.push((op, wanted(self, op, partial), fault.message.clone()));
                            }
                            first_fault.get_or_insert(fault);
                        }
                    }
                }
                if here.iter().any(|version| version.is_whole) {
                    here.retain(|version| version.is_whole);
                    search.meeting.push((op, wanted(self, op, &here)));
                }
            }
            let plan = &self.compiled.plan;
            if !here.is_empty() || passed.contains(&op) {
                passed.extend(&plan[op].inputs);
            }
            for (input, version) in here.iter().flat_map(|version| version.for_inputs(plan, op)) {
                let known = versions.entry(input).or_default();
                if !known.contains(&version) && known.len() < MOST_VERSIONS {
                    known.push(version);
                }
            }
        }
        match first_fault {
            Some(fault) if search.meeting.is_empty() => Err(Box::new(Notice { node: None, setting: None, ..*fault })),
            _ => Ok(search),
        }
    }

    /// The condition over a port, and the operator that it is over. If it does not suit the port's text columns, they are
    /// read in the types that they have at other ports, as an id may be a number in one file and text in another.
    fn bound(&mut self, condition: &str, port: OpId, ports: &[OpId]) -> Result<(OpId, Expr)> {
        self.condition(port, condition).or_else(|fault| {
            let plan = &mut self.compiled.plan;
            let elsewhere = ports.iter().flat_map(|port| &plan[*port].fields);
            let typed = elsewhere.filter(|field| !matches!(field.dtype, DataType::Text | DataType::Empty));
            let types: HashMap<&String, DataType> = typed.map(|field| (&field.name, field.dtype)).collect();
            let mut columns = plan.columns(port);
            for (name, value) in columns.iter_mut().filter(|(_, value)| value.dtype == DataType::Text) {
                if let Some(dtype) = types.get(name) {
                    *value = value.clone().cast(Conversion::to(*dtype), Misfit::Ignore, Reason::Formula);
                }
            }
            let retyped = plan.project(port, columns.clone());
            match self.condition(retyped, condition) {
                Ok((rows, bound)) if rows == retyped => {
                    Ok((port, bound.substituted(&|column, _| columns[column].1.clone())))
                }
                bound => bound.map_err(|_| fault),
            }
        })
    }
}
