//! Prints a plan as SQL: one named step for each operator that does something.
//!
//! SQL has no row order, so each step carries hidden columns that give it (see [`order`]).

mod delimited;
mod expr;
mod files;
mod order;
mod output;
mod plain;
mod sight;
mod source;
mod steps;
mod survey;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rowloom_plan::{Dialect, Field, Hash, OpId, Plan, Result};

pub use delimited::{LONE_RETURNS, OPEN_QUOTE, STRAY_QUOTE, TOTAL_ROW};
pub use expr::{Hazard, carried, is_spelled, received};
pub use files::{Files, path_pattern};
use order::Key;
pub use order::ROW_IN_TASK;
pub use output::Shape;
pub use plain::{is_checked_as_read, is_read_alike};
pub use source::Source;
pub use survey::{representatives, unusual_cells};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A query that stands alone, and so fails by itself wherever a run would.
    Export,
    /// Steps that a run watches. A value that cannot be worked out is null, and is found through its [`Hazard`].
    Run,
}

/// What a plan's scans read.
pub trait Sources {
    fn source(&self, table: Hash) -> Result<Arc<Source>>;

    /// Whether all of an operator's rows surely fit in the memory of each worker.
    fn is_small(&self, _: &Plan, _: OpId) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepId(usize);

struct Step {
    name: String,
    sql: String,
    reads: Vec<StepId>,
}

/// An operator's rows, as a step gives them.
#[derive(Clone)]
pub struct Relation {
    pub step: StepId,
    /// As it stands after `FROM`.
    pub name: String,
    /// As they stand in an expression.
    pub columns: Vec<String>,
    /// Empty where nothing needs the order.
    order: Vec<Key>,
}

/// A query, and the steps that it reads without defining them.
pub struct Statement {
    pub sql: String,
    pub lacks: Vec<StepId>,
}

pub struct Printer<'a> {
    plan: &'a Plan,
    dialect: Dialect,
    purpose: Purpose,
    sources: &'a dyn Sources,
    /// What to call the steps of ports.
    titles: HashMap<OpId, String>,
    /// In small letters, since both dialects ignore case.
    taken: HashSet<String>,
    steps: Vec<Step>,
    relations: HashMap<OpId, Relation>,
    /// The operators whose order nothing needs.
    unordered: HashSet<OpId>,
    /// For a scan of delimited text on Spark, the step that still has its blank rows.
    unfiltered: HashMap<OpId, Relation>,
}

impl<'a> Printer<'a> {
    /// It can print the `wanted` operators and all that lead to them.
    pub fn new(
        plan: &'a Plan,
        wanted: &[OpId],
        (dialect, purpose): (Dialect, Purpose),
        sources: &'a dyn Sources,
        titles: HashMap<OpId, String>,
    ) -> Result<Self> {
        let involved = plan.upstream(wanted.iter().copied());
        let mut printer = Self {
            plan,
            dialect,
            purpose,
            sources,
            titles,
            taken: HashSet::new(),
            steps: Vec::new(),
            relations: HashMap::new(),
            unordered: if purpose == Purpose::Export {
                order::unneeded(plan, &involved, wanted)
            } else {
                HashSet::new()
            },
            unfiltered: HashMap::new(),
        };
        printer.reserve_table_names(&involved)?;
        Ok(printer)
    }

    pub fn relation(&mut self, id: OpId) -> Result<Relation> {
        if let Some(relation) = self.relations.get(&id) {
            return Ok(relation.clone());
        }
        let relation = self.print(id).map_err(|fault| fault.at(&self.plan[id].node))?;
        self.relations.insert(id, relation.clone());
        Ok(relation)
    }

    /// `select`, after the steps that lead to `reads`. Those that `is_given` are left for the caller to define.
    pub fn statement(&self, select: &str, reads: &[StepId], is_given: impl Fn(StepId) -> bool) -> Statement {
        let (mut needed, mut waiting) = (HashSet::new(), reads.to_vec());
        while let Some(step) = waiting.pop() {
            if needed.insert(step) && !is_given(step) {
                waiting.extend(&self.steps[step.0].reads);
            }
        }
        let mut needed = Vec::from_iter(needed);
        needed.sort();
        let (lacks, defined): (Vec<_>, Vec<_>) = needed.into_iter().partition(|step| is_given(*step));
        let definition = |step: &StepId| {
            let Step { name, sql, .. } = &self.steps[step.0];
            format!("{} AS (\n  {}\n)", self.dialect.name(name), sql.replace('\n', "\n  "))
        };
        let with = Vec::from_iter(defined.iter().map(definition)).join(",\n");
        Statement { sql: if with.is_empty() { select.to_owned() } else { format!("WITH {with}\n{select}") }, lacks }
    }

    /// The query of one step.
    pub fn definition(&self, step: StepId, is_given: impl Fn(StepId) -> bool) -> Statement {
        self.statement(&self.steps[step.0].sql, &self.steps[step.0].reads, is_given)
    }

    /// If the operator has been printed.
    pub fn step_of(&self, id: OpId) -> Option<StepId> {
        self.relations.get(&id).map(|relation| relation.step)
    }

    pub fn name_of(&self, step: StepId) -> &str {
        &self.steps[step.0].name
    }

    /// Adds a step on the way to an operator's rows. The last one, which gives them, has no `part`.
    fn step(&mut self, id: OpId, part: &str, sql: String, reads: &[&Relation], shape: Columns) -> Relation {
        let node = self.plan[id].node.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let name = match self.titles.get(&id).filter(|_| part.is_empty()) {
            Some(title) => title.clone(),
            None => format!("{node}_{}", if part.is_empty() { steps::word_for(&self.plan[id].kind) } else { part }),
        };
        let name = free_name(&name, &mut self.taken);
        let relation = Relation {
            step: StepId(self.steps.len()),
            name: self.dialect.name(&name),
            columns: shape.names,
            order: shape.order,
        };
        self.steps.push(Step { name, sql, reads: reads.iter().map(|input| input.step).collect() });
        relation
    }

    /// Names for columns that differ whatever their case, and from the hidden ones, which start with `_`.
    fn column_names(&self, fields: &[Field]) -> Vec<String> {
        let mut taken = HashSet::new();
        let name = |field: &Field| {
            let own = field.name.replace("${", "$ {").replace(char::is_control, " ");
            let own = if own.is_empty() || own.starts_with('_') { format!("value{own}") } else { own };
            self.dialect.name(&free_name(&own, &mut taken))
        };
        fields.iter().map(name).collect()
    }
}

/// What a step gives.
#[derive(Clone, Default)]
struct Columns {
    names: Vec<String>,
    order: Vec<Key>,
}

impl Columns {
    /// A select list, from a value for each column and then for each key.
    fn select(&self, values: impl IntoIterator<Item = String>) -> String {
        let names = self.names.iter().cloned().chain(order::names(&self.order));
        listed(values.into_iter().zip(names).map(|(value, name)| aliased(value, &name)))
    }
}

impl Relation {
    fn shape(&self) -> Columns {
        Columns { names: self.columns.clone(), order: self.order.clone() }
    }

    /// Unlike `*`, it leaves out any column that a run has added to watch the step.
    fn select_all(&self, table: &str) -> String {
        listed(self.columns.iter().chain(&self.keys()).map(|name| format!("{table}{name}")))
    }

    fn keys(&self) -> Vec<String> {
        order::names(&self.order).collect()
    }
}

/// Takes the name, with a number after it if it is already taken in any case.
fn free_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}_{number}")));
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

fn aliased(value: String, name: &str) -> String {
    if value == name || ["l.", "r.", "_file."].iter().any(|table| value.strip_prefix(table) == Some(name)) {
        value
    } else {
        format!("{value} AS {name}")
    }
}

/// `SELECT` and its items, on one line if they are short.
fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items = Vec::from_iter(items);
    match items.iter().map(|item| item.len() + 2).sum() {
        0 => "SELECT true AS _row".into(),
        1..100 => format!("SELECT {}", items.join(", ")),
        _ => format!("SELECT\n  {}", items.join(",\n  ")),
    }
}
