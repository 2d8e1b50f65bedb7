//! What each kind of job does once its workflow is planned.

mod chart;
mod ends;
mod export;
mod keys;
mod ledger;
mod preview;
mod profile;
mod rows;
mod run;
mod sources;
mod sql;
mod trace;
mod view;

use std::collections::{HashMap, HashSet};

use rowloom_nodes::Data;
use rowloom_plan::{Column, Hash, Notice, OpId, Result};
use rowloom_workflow::{Compiled, Edit, Graph, Workflow, compile};

pub use chart::{Chart, ChartSpec};
pub use ends::survey;
pub use keys::KeySuggestion;
pub use ledger::{Balance, Figure, NodeCounts};
pub use preview::preview;
pub use profile::ColumnProfile;
pub use rows::Rows;
pub use run::{round, run};
pub use sources::{ColumnSources, SourceColumn};
pub use sql::Printed;
pub use trace::{Departure, Missing, Origin, Origins};
pub use view::View;

use self::ledger::Ledger;
use crate::query::{Goal, Query, can_print};
use crate::session::Session;
use crate::{Answer, Checked, CheckedNode, Failure, Outcome, PortColumns, PortName, Question, Report, Status};

/// A planned workflow.
pub struct Work<'a> {
    graph: &'a Graph,
    compiled: Compiled,
    ledger: Ledger,
    session: &'a Session,
}

impl<'a> Work<'a> {
    pub fn plan(graph: &'a Graph, wanted: &[usize], session: &'a Session) -> Result<Self> {
        let mut compiled = compile(graph, wanted, session)?;
        if let Some(notice) = compiled.notices().find(|notice| ends_the_job(notice)) {
            return Err(Box::new(notice.clone()));
        }
        Ok(Self { graph, ledger: Ledger::plan(graph, &mut compiled), compiled, session })
    }

    fn query(&self) -> Query<'_> {
        Query::new(&self.compiled.plan, self.session)
    }

    /// Every output port's operator and totals, and every table that would be written.
    fn results(&self) -> Vec<OpId> {
        let sinks = self.compiled.nodes.iter().flat_map(|node| &node.planned.sink);
        self.ledger.ops().chain(sinks.flat_map(|sink| [sink.shown, sink.written])).collect()
    }

    fn diagnostics(&self) -> impl Iterator<Item = OpId> {
        let Self { compiled: Compiled { plan, nodes }, session, .. } = self;
        // On a cluster, a diagnosis that Spark has no words for is gone without.
        let is_possible = |op: &OpId| session.cluster_for(plan, [*op]).is_none() || can_print(plan, *op);
        nodes.iter().flat_map(|node| node.planned.diagnostics.iter().copied()).filter(is_possible)
    }

    /// The notices of planning and then `more`, each once, in the order of their nodes.
    fn notices(&self, more: impl IntoIterator<Item = Notice>) -> Vec<Notice> {
        let mut seen = HashSet::new();
        let mut all: Vec<Notice> = self.compiled.notices().cloned().chain(more).collect();
        all.retain(|notice| seen.insert((notice.node.clone(), notice.message.clone())));
        let rank: HashMap<&String, usize> =
            self.graph.all().into_iter().enumerate().map(|(rank, node)| (&self.graph.nodes[node].id, rank)).collect();
        all.sort_by_key(|notice| notice.node.as_ref().and_then(|node| rank.get(node)));
        all
    }

    fn require_sound(&self) -> Outcome<()> {
        if self.compiled.notices().any(Notice::is_error) { Err(Failure { notices: self.notices([]) }) } else { Ok(()) }
    }

    fn failure(&self, fault: Box<Notice>) -> Failure {
        Failure { notices: self.notices([*fault]) }
    }
}

/// Whether a fault is the job's rather than one node's.
fn ends_the_job(notice: &Notice) -> bool {
    notice.is_cancellation() || notice.code.starts_with("cache.")
}

pub fn check(work: &Work) -> Checked {
    let Work { graph, compiled, .. } = work;
    let port = |name: &String, op: Option<OpId>| PortColumns {
        name: name.clone(),
        columns: op.map(|op| compiled.plan[op].fields.iter().map(Column::from).collect()),
    };
    let nodes = graph.nodes.iter().zip(&compiled.nodes).enumerate().map(|(place, (node, planned))| {
        let inputs =
            node.ports.inputs.iter().zip(&node.feeds).map(|(name, feed)| port(name, compiled.feed(*feed))).collect();
        let outputs = node
            .ports
            .outputs
            .iter()
            .enumerate()
            .map(|(index, name)| port(name, compiled.feed(Some((place, index)))))
            .collect();
        (
            node.id.clone(),
            CheckedNode {
                inputs,
                outputs,
                detected: planned.planned.detected.clone(),
                choices: planned.planned.choices.clone(),
            },
        )
    });
    Checked { nodes: nodes.collect(), notices: work.notices([]) }
}

/// Counts all that can be counted: when a node fails, the nodes that do not depend on it go on.
pub fn count(work: &Work) -> Outcome<Report> {
    let plan = &work.compiled.plan;
    let (mut query, mut faults) = (work.query(), Vec::new());
    let mut wanted: Vec<OpId> = work.results().into_iter().chain(work.diagnostics()).collect();
    while let Err(fault) = query.reach(wanted.iter().copied().map(Goal::Count).collect()) {
        let mut tainted = HashSet::new();
        for id in plan.ids() {
            if fault.node.as_ref() == Some(&plan[id].node)
                || plan[id].inputs.iter().any(|input| tainted.contains(input))
            {
                tainted.insert(id);
            }
        }
        if ends_the_job(&fault) || !wanted.iter().any(|op| tainted.contains(op)) {
            return Err(work.failure(fault));
        }
        wanted.retain(|op| !tainted.contains(op));
        faults.push(*fault);
    }
    let counted: HashSet<OpId> = plan.upstream(wanted.iter().copied()).into_iter().collect();
    let known = |op| query.facts(op).filter(|_| counted.contains(&op));
    let mut notices = [work.ledger.with_repeats(query.notices(wanted), work.graph, &known), faults].concat();
    notices.extend(work.ledger.gaps(&known).into_iter().filter(|_| work.require_sound().is_ok()));
    let notices = work.notices(notices);
    let status = if notices.iter().any(Notice::is_error) { Status::Failed } else { Status::Ok };
    Ok(Report { status, nodes: work.ledger.counts(work.graph, &work.compiled, &known), outputs: Vec::new(), notices })
}

/// The same for as long as every connection gives the same rows.
pub fn fetched(work: &Work) -> Outcome<Hash> {
    work.require_sound()?;
    let tables = work.graph.pulls(&work.graph.all()).into_iter().map(|pull| Ok(work.session.pull(&pull)?.table));
    Ok(Hash::of(&tables.collect::<Result<Vec<_>>>()?))
}

pub fn follow(work: &Work, before: &Workflow, edit: &Edit) -> Outcome<Answer> {
    Ok(Answer::Followed(Box::new(rowloom_workflow::follow(before, &work.compiled, edit, work.session)?)))
}

pub fn answer(work: &mut Work, port: &PortName, question: &Question) -> Outcome<Answer> {
    match question {
        Question::Profile { columns, has_details } => {
            profile::profile(work, port, columns, *has_details).map(Answer::Profiles)
        }
        Question::Chart(view, spec) => chart::chart(work, port, view, spec).map(Answer::Chart),
        Question::Export(view, file) => export::export(work, port, view, file).map(Answer::Exported),
        Question::Origins { view, row, page } => {
            trace::origins(work, port, view, *row, page.clone()).map(Answer::Origins)
        }
        Question::Missing(condition) => trace::missing(work, port, condition).map(Answer::Missing),
        Question::Sql(view, dialect) => sql::printed(work, port, view, *dialect).map(Answer::Sql),
        Question::Sources(columns) => sources::column_sources(work, port, columns).map(Answer::Sources),
        Question::Keys => keys::suggest_keys(work, &port.node).map(Answer::Keys),
    }
}
