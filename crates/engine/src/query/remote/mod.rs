//! Reaching goals on a cluster. What the local engine notices as rows pass, [`probes`] ask of Spark as aggregates, and
//! [`findings`] turns the answers into the same facts and notices.

mod download;
mod findings;
mod probes;

use std::collections::HashMap;

use rowloom_nodes::Data;
use rowloom_plan::{ConversionSurvey, DataType, Dialect, Expr, Notice, OpId, OpKind, Overflow, Plan, Result, TypeName};
use rowloom_printer::{Printer, Purpose, is_spelled};

use self::probes::Probes;
use super::{Goal, Query};
use crate::cluster::{Cluster, files_of};
use crate::session::Session;

fn printer<'a>(plan: &'a Plan, session: &'a Session, wanted: &[OpId]) -> Result<Printer<'a>> {
    Printer::new(plan, wanted, (Dialect::Spark, Purpose::Run), session, HashMap::new())
}

/// Whether a `Check` has a condition that Spark can work out.
pub fn can_print(plan: &Plan, op: OpId) -> bool {
    plan[op].essential_expressions().into_iter().all(|condition| is_spelled(Dialect::Spark, condition))
}

impl Session {
    /// The cluster that works these operators out. A preview stays here, where it is quicker, if it can.
    pub fn cluster_for(&self, plan: &Plan, ops: impl IntoIterator<Item = OpId>) -> Option<&Cluster> {
        let cluster = self.cluster.as_ref()?;
        let is_there =
            |id: &OpId| matches!(plan[*id].kind, OpKind::Scan { table } if cluster.own_source(table).is_some());
        (!self.control.is_preview || plan.upstream(ops).iter().any(is_there)).then_some(cluster)
    }

    pub fn survey_on(
        &self,
        cluster: &Cluster,
        plan: &Plan,
        op: OpId,
        column: usize,
        to: TypeName,
    ) -> Result<ConversionSurvey> {
        self.count(plan, op)?;
        let mut printer = printer(plan, self, &[op])?;
        let seen = printer.sight(op)?;
        let (rows, text) = (&seen.rows, seen.value(&plan.column(op, column).promoted(DataType::Text))?);
        let cells = format!(
            "SELECT 0 AS _column, {text} AS _cell FROM {} WHERE {}",
            rows.name,
            seen.meeting(&Expr::boolean(true))?
        );
        let mut whole = ConversionSurvey::default();
        for kind in cluster.kinds_of(&printer.statement(&cells, &[rows.step], |_| false).sql)? {
            let mut part = ConversionSurvey::default();
            part.observe(&kind.cells[0], to);
            let (fits, fits_year_first) = (part.fits.map(|fits| fits * kind.rows), part.fits_year_first * kind.rows);
            whole.merge(ConversionSurvey { fits, fits_year_first, ..part });
        }
        Ok(whole)
    }
}

impl<'a> Query<'a> {
    pub(super) fn reach_on(&mut self, cluster: &'a Cluster, goals: Vec<Goal>) -> Result<()> {
        self.try_on(cluster, goals).map_err(|fault| {
            // A sum that is too large fails the query itself, with only the message of its notice.
            let sums =
                self.involved.iter().map(|id| &self.plan[*id]).filter(|op| fault.node.as_ref() == Some(&op.node));
            let whole =
                sums.flat_map(|op| &op.fields).map(Overflow::notice).find(|notice| notice.message == fault.message);
            whole.map_or(fault.clone(), |whole| Box::new(Notice { node: fault.node, ..*whole }))
        })
    }

    fn try_on(&mut self, cluster: &'a Cluster, goals: Vec<Goal>) -> Result<()> {
        self.cluster = Some(cluster);
        self.involved = self.plan.upstream(goals.iter().map(Goal::op));
        for id in &self.involved {
            let kept = (!self.facts.contains_key(id)).then(|| self.session.cache.note(self.facts_key(*id))).flatten();
            self.facts.extend(kept.map(|facts| (*id, facts)));
        }
        let unknown = Vec::from_iter(self.involved.iter().copied().filter(|id| !self.facts.contains_key(id)));
        let lacks_rows = |goal: &&Goal| match goal {
            Goal::Count(_) => false,
            Goal::Write { .. } => true,
            _ => self.downloaded(goal.op(), 0).is_none(),
        };
        let driving = Vec::from_iter(goals.iter().filter(lacks_rows));
        if !unknown.is_empty() || !driving.is_empty() {
            // Everything is printed before anything runs, so what Spark cannot do is refused at once.
            let mut printer = printer(self.plan, self.session, &self.involved)?;
            driving.iter().try_for_each(|goal| printer.relation(goal.op()).map(drop))?;
            let mut probes = Probes::plan(self.plan, self.session, &mut printer, &self.involved, &unknown)?;
            cluster.fit_partitions(self.plan, &self.involved)?;
            for goal in driving {
                self.drive(cluster, goal, &mut printer, &mut probes)?;
            }
            self.session.control.begin("Counting rows on Spark".into(), None, 0);
            probes.ask_for_the_rest(cluster, &printer)?;
            cluster.require_unchanged(self.session)?;
            self.record_findings(cluster, &mut printer, &probes, &unknown)?;
        }
        goals.into_iter().try_for_each(|goal| self.stream_down(goal))
    }

    /// Does what a goal needs done anyway, and watches the rows that this takes as they pass.
    fn drive(&self, cluster: &Cluster, goal: &Goal, printer: &mut Printer, probes: &mut Probes) -> Result<()> {
        let (control, own) = (&self.session.control, &self.plan[goal.op()].node);
        let summaries = if let Goal::Write { op, node, request, folder } = goal {
            control.begin(format!("Writing {} on Spark", request.path), Some(node), 0);
            let (select, step, write) = files_of(printer, *op, request, folder.clone(), true)?;
            let written = cluster.spark()?.write(&probes.watching(printer, &select, &[step]), &write, &cluster.watch());
            written.map_err(|fault| blamed(fault, node))?
        } else {
            control.begin(format!("Working on {own} on Spark"), Some(own), 0);
            self.download_start(goal.op(), printer, probes).map_err(|fault| blamed(fault, own))?
        };
        probes.take(printer, summaries);
        Ok(())
    }
}

fn blamed(fault: Box<Notice>, node: &str) -> Box<Notice> {
    if fault.is_cancellation() { fault } else { fault.at(node) }
}
