//! The ledger: each port's rows and control totals, and each node's balance of them.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use rowloom_nodes::Account;
use rowloom_plan::{
    Amount, Carriers, Column, DataType, Followed, Level, Notice, OpId, Plan, counted, phrase, quoted, quoted_list,
};
use rowloom_workflow::{Compiled, Graph};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::query::{Facts, MANY_TO_MANY};

/// What the operators that add up totals give as their node. No real node can have this id.
const LEDGER: &str = "(ledger)";
pub const REPEATS: &str = "join.repeats";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NodeCounts {
    /// By the name of the output port.
    pub ports: IndexMap<String, Figure>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub balances: Vec<Balance>,
    /// In a run, those that a source gives or an output is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Figure {
    pub rows: i64,
    /// By their names in the workflow's `totals`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub totals: IndexMap<String, String>,
}

/// in = out + aside − added.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Balance {
    pub inputs: Vec<String>,
    #[serde(rename = "in")]
    pub arrived: Figure,
    pub out: Figure,
    /// What left by the other ports.
    pub aside: Figure,
    pub aside_ports: Vec<String>,
    /// Negative where rows were merged or left out.
    pub added: Figure,
    /// Whether what was added comes from keys that repeat.
    pub by_repeats: bool,
}

/// Some rows, and for each total that they carry, the operators that add it up.
#[derive(Clone)]
struct Term {
    op: OpId,
    sums: Vec<Option<(DataType, Vec<OpId>)>>,
}

/// Terms to be added, or taken away.
type Terms = Vec<(i128, Term)>;

struct Entry {
    node: usize,
    account: Account,
    arrived: Terms,
    out: Terms,
    aside: Terms,
}

/// What is known of an operator, if it has been computed.
pub type Known<'a> = &'a dyn Fn(OpId) -> Option<&'a Facts>;

#[derive(Default)]
pub struct Ledger {
    names: Vec<String>,
    ports: HashMap<OpId, Term>,
    entries: Vec<Entry>,
}

impl Term {
    /// Of several columns that carry a total, the one of its own name counts, or else the first.
    fn plan(plan: &mut Plan, op: OpId, names: &[String], carriers: &[Carriers]) -> Self {
        let column = |(name, carriers): (&String, &Carriers)| {
            let numbers = carriers.get(&op)?.iter().copied().filter(|column| adds_up(plan[op].fields[*column].dtype));
            numbers.min_by_key(|column| plan[op].fields[*column].name != *name)
        };
        let columns = Vec::from_iter(names.iter().zip(carriers).map(column));
        let sums =
            columns.into_iter().map(|column| Some((plan[op].fields[column?].dtype, plan.totals_of(op, column?))));
        Self { op, sums: sums.collect() }
    }

    fn ops(&self) -> impl Iterator<Item = OpId> {
        self.sums.iter().flatten().flat_map(|(_, parts)| parts.iter().copied()).chain([self.op])
    }
}

fn adds_up(dtype: DataType) -> bool {
    dtype.is_number() || dtype == DataType::Empty
}

impl Entry {
    fn added(&self) -> Terms {
        let taken = self.arrived.iter().map(|(_, term)| (-1, term.clone()));
        self.out.iter().chain(&self.aside).cloned().chain(taken).collect()
    }

    /// Whether a total both arrives and can be seen at every port that rows leave by.
    fn keeps(&self, total: usize) -> bool {
        let has = |(_, term): &(i128, Term)| term.sums[total].is_some();
        self.arrived.iter().any(has) && self.out.iter().chain(&self.aside).filter(|(sign, _)| *sign > 0).all(has)
    }
}

impl Ledger {
    pub fn plan(graph: &Graph, compiled: &mut Compiled) -> Self {
        let Compiled { plan, nodes } = compiled;
        let (names, ports) =
            (&graph.totals, BTreeSet::from_iter(nodes.iter().flat_map(|node| node.outputs.iter().flatten().copied())));
        let follow = |name: &String| {
            let named =
                |op: &OpId| Some((*op, [plan[*op].fields.iter().position(|field| field.name == *name)?].into()));
            let mut carriers = ports.iter().filter_map(named).collect();
            plan.follow_back(&mut carriers, Followed::Amount { side: None });
            plan.follow_on(&mut carriers, plan.ids(), Followed::Amount { side: None });
            carriers
        };
        let carriers: Vec<Carriers> = names.iter().map(follow).collect();
        plan.enter_node(LEDGER);
        let ports: HashMap<OpId, Term> =
            ports.iter().map(|op| (*op, Term::plan(plan, *op, names, &carriers))).collect();

        let mut entries = Vec::new();
        for (node, compiled) in nodes.iter().enumerate() {
            let Some(outputs) = compiled.outputs.as_ref().filter(|outputs| !outputs.is_empty()) else { continue };
            let feeds = &graph.nodes[node].feeds;
            let input =
                |place: &usize| feeds[*place].and_then(|(node, port)| Some(nodes[node].outputs.as_ref()?[port]));
            let usual = (!feeds.is_empty() && compiled.planned.accounts.is_empty())
                .then(|| Account::usual(feeds.len(), outputs.len()));
            for account in compiled.planned.accounts.iter().cloned().chain(usual) {
                let inputs = Vec::from_iter(account.inputs.iter().filter_map(input));
                // Both sides of a join may have the column, so each account follows its own.
                let within = |all: &Carriers| {
                    let mut own = inputs.iter().filter_map(|op| Some((*op, all.get(op)?.clone()))).collect();
                    let ops = plan.ids().filter(|op| plan[*op].node == graph.nodes[node].id);
                    plan.follow_on(&mut own, ops, Followed::Amount { side: account.side });
                    own
                };
                let own: Option<Vec<Carriers>> = account.side.map(|_| carriers.iter().map(within).collect());
                let mut terms = |places: &[usize]| -> Terms {
                    places
                        .iter()
                        .map(|place| (1, Term::plan(plan, outputs[*place], names, own.as_ref().unwrap_or(&carriers))))
                        .collect()
                };
                let (mut out, aside) = (terms(&account.out), terms(&account.aside));
                out.extend(
                    account.strangers.map(|place| (-1, Term { op: outputs[place], sums: vec![None; names.len()] })),
                );
                let arrived = inputs.iter().map(|op| (1, ports[op].clone())).collect();
                entries.push(Entry { node, account, arrived, out, aside });
            }
        }
        Self { names: names.clone(), ports, entries }
    }

    /// What has to be computed for the whole ledger.
    pub fn ops(&self) -> impl Iterator<Item = OpId> {
        let entries = self.entries.iter().flat_map(|entry| entry.out.iter().chain(&entry.aside));
        self.ports.values().chain(entries.map(|(_, term)| term)).flat_map(Term::ops)
    }

    /// What has to be computed for [`Self::with_repeats`].
    pub fn ops_of_joins(&self) -> impl Iterator<Item = OpId> {
        let joins = self.entries.iter().filter(|entry| entry.account.repeats.is_some());
        joins
            .flat_map(|entry| entry.arrived.iter().chain(&entry.out).chain(&entry.aside))
            .flat_map(|(_, term)| term.ops())
    }

    fn amount(terms: &Terms, total: usize, known: Known) -> Option<Amount> {
        let mut sums = terms.iter().filter_map(|(sign, term)| Some((*sign, term.sums[total].as_ref()?)));
        sums.try_fold(Amount::default(), |whole, (sign, (dtype, parts))| {
            parts
                .iter()
                .try_fold(whole.plus(1, Amount::new(0, *dtype))?, |whole, part| whole.plus(sign, known(*part)?.total?))
        })
    }

    fn figure(&self, terms: &Terms, shows: impl Fn(usize) -> bool, known: Known) -> Option<Figure> {
        let rows =
            terms.iter().map(|(sign, term)| Some(*sign as i64 * known(term.op)?.rows as i64)).sum::<Option<_>>()?;
        let shown = self.names.iter().enumerate().filter(|(total, _)| shows(*total));
        let totals = shown.filter_map(|(total, name)| Some((name.clone(), Self::amount(terms, total, known)?.text())));
        Some(Figure { rows, totals: totals.collect() })
    }

    pub fn counts(&self, graph: &Graph, compiled: &Compiled, known: Known) -> IndexMap<String, NodeCounts> {
        let port = |(name, op): (&String, &OpId)| {
            let term = &self.ports[op];
            Some((name.clone(), self.figure(&vec![(1, term.clone())], |total| term.sums[total].is_some(), known)?))
        };
        let mut all: IndexMap<usize, NodeCounts> = IndexMap::new();
        for (place, (node, compiled)) in graph.nodes.iter().zip(&compiled.nodes).enumerate() {
            let ports =
                compiled.outputs.as_ref().map(|ops| node.ports.outputs.iter().zip(ops).filter_map(port).collect());
            all.extend(ports.map(|ports| (place, NodeCounts { ports, balances: Vec::new(), columns: Vec::new() })));
        }
        for entry in &self.entries {
            let (ports, account) = (&graph.nodes[entry.node].ports, &entry.account);
            let figure = |terms: &Terms| self.figure(terms, |total| entry.keeps(total), known);
            let named = |names: &[String], places: &[usize]| places.iter().map(|place| names[*place].clone()).collect();
            let balance = || {
                Some(Balance {
                    inputs: named(&ports.inputs, &account.inputs),
                    arrived: figure(&entry.arrived)?,
                    out: figure(&entry.out)?,
                    aside: figure(&entry.aside)?,
                    aside_ports: named(&ports.outputs, &account.aside),
                    added: figure(&entry.added())?,
                    by_repeats: account.repeats.is_some(),
                })
            };
            all[&entry.node].balances.extend(balance());
        }
        all.into_iter().map(|(place, counts)| (graph.nodes[place].id.clone(), counts)).collect()
    }

    /// Adds a warning for each join that multiplies a total, and a note for each other one that repeats its left rows.
    /// Where `notices` already warns that keys repeat on both sides, that warning tells of it instead.
    pub fn with_repeats(&self, mut notices: Vec<Notice>, graph: &Graph, known: Known) -> Vec<Notice> {
        let of_both = Vec::from_iter((0..notices.len()).filter(|place| notices[*place].code == MANY_TO_MANY));
        for entry in &self.entries {
            let Some((notice, moved)) = self.repeats(entry, graph, known) else { continue };
            let Some(&place) = of_both.iter().find(|place| notices[**place].node == notice.node) else {
                notices.push(notice);
                continue;
            };
            let both = &mut notices[place];
            if !moved.is_empty() {
                let cause = if entry.account.side == Some(0) { "That adds" } else { "Repeats on the left add" };
                both.reword(|message| phrase!("{} {} {}.", message, cause, moved.join(", and ")));
                // A script knows a multiplied total by this code.
                both.code = notice.code;
            }
            both.fixes.extend(notice.fixes);
        }
        notices
    }

    /// What repeated keys do to one side of a join, and how much they add to each total.
    fn repeats(&self, entry: &Entry, graph: &Graph, known: Known) -> Option<(Notice, Vec<String>)> {
        let (repeats, node, added) = (entry.account.repeats.as_ref()?, &graph.nodes[entry.node], entry.added());
        let rows = self.figure(&added, |_| false, known).filter(|figure| figure.rows > 0)?.rows;
        let moved = |(total, name): (usize, &String)| {
            let amount = Self::amount(&added, total, known).filter(|amount| entry.keeps(total) && !amount.is_zero())?;
            Some(format!("{} to {}", amount.text(), quoted(name)))
        };
        let moved = Vec::from_iter(self.names.iter().enumerate().filter_map(moved));
        let adds = moved.iter().fold(counted(rows as u64, "row"), |adds, amount| adds + ", and " + amount);
        let message = match (entry.account.side, &known(repeats.join)?.repeats) {
            (Some(0), Some(keys)) => format!(
                "The right input repeats {}, such as {}. That adds {adds}.",
                counted(keys.count, "matched key"),
                quoted_list(&keys.examples),
            ),
            _ if moved.is_empty() => return None,
            _ => format!("Right rows that match several left rows are counted again for each. That adds {adds}."),
        };
        let level = if moved.is_empty() { Level::Info } else { Level::Warning };
        Some((*Notice::new(level, REPEATS, message).at(&node.id).setting("on").fixes(repeats.fixes.clone()), moved))
    }

    /// A warning for each total that cannot be given.
    pub fn gaps(&self, known: Known) -> Vec<Notice> {
        let gap = |(total, name): (usize, &String)| {
            let mut parts = self.ports.values().filter_map(|term| term.sums[total].as_ref()).peekable();
            let message = if parts.peek().is_none() {
                format!("No table has a column of numbers named {}, so it has no total.", quoted(name))
            } else if parts
                .flat_map(|(_, parts)| parts)
                .filter_map(|part| known(*part))
                .any(|facts| facts.total.is_none())
            {
                format!("At some ports, {} is too large to add up.", quoted(name))
            } else {
                return None;
            };
            Some(
                *Notice::warning("totals.missing", message)
                    .column(name)
                    .hint(phrase!("Check the column's name and type, or take it out of [totals|the control totals].")),
            )
        };
        self.names.iter().enumerate().filter_map(gap).collect()
    }
}
