//! Running a plan. [`demand`] decides what has to run and what to keep, [`lower`] turns operators into streams, and
//! [`stream`] runs those on Polars.

mod aggregate;
mod demand;
mod distinct;
mod facts;
mod growth;
mod join;
mod lookup;
mod lower;
mod page;
mod remote;
mod reshape;
mod sort;
mod stream;
mod window;

use std::collections::HashMap;
use std::sync::Arc;

use polars::prelude::Column;
use rowloom_connectors::Step;
use rowloom_plan::{Notice, OpId, Plan, Result, WriteRequest};

use demand::{Need, Role};
pub use facts::Facts;
pub use join::MANY_TO_MANY;
pub use remote::can_print;
use stream::{Stored, Stream};

use crate::cluster::Cluster;
use crate::session::Session;

type Consumer = Arc<dyn Fn(Vec<Column>) -> Result<Step> + Send + Sync>;

/// What is wanted of an operator. Every goal also settles the counts and notices of all that leads to it.
pub enum Goal {
    Count(OpId),
    /// Any range of its rows, through [`Query::page`].
    Pages(OpId),
    /// Some columns of all its rows, batch by batch.
    Stream {
        op: OpId,
        columns: Vec<usize>,
        message: String,
        node: Option<String>,
        consumer: Consumer,
    },
    /// All its rows, written to a folder by a cluster as the parts of an output.
    Write {
        op: OpId,
        node: String,
        request: Box<WriteRequest>,
        folder: String,
    },
}

impl Goal {
    pub fn stream(
        op: OpId,
        columns: Vec<usize>,
        message: String,
        consumer: impl Fn(Vec<Column>) -> Result<Step> + Send + Sync + 'static,
    ) -> Self {
        Self::Stream { op, columns, message, node: None, consumer: Arc::new(consumer) }
    }

    /// Credits the consumer's faults to a node.
    pub fn for_node(mut self, id: &str) -> Self {
        if let Self::Stream { node, .. } = &mut self {
            *node = Some(id.to_owned());
        }
        self
    }

    fn op(&self) -> OpId {
        match self {
            Self::Count(op) | Self::Pages(op) | Self::Stream { op, .. } | Self::Write { op, .. } => *op,
        }
    }
}

pub struct Query<'a> {
    plan: &'a Plan,
    session: &'a Session,
    /// Set once goals have been reached there.
    cluster: Option<&'a Cluster>,
    facts: HashMap<OpId, Facts>,
    stored: HashMap<OpId, Stored>,
    /// The operators that lead to the present goals, inputs first, and what is needed of each.
    involved: Vec<OpId>,
    needs: HashMap<OpId, Need>,
}

impl<'a> Query<'a> {
    pub fn new(plan: &'a Plan, session: &'a Session) -> Self {
        Self {
            plan,
            session,
            cluster: None,
            facts: HashMap::new(),
            stored: HashMap::new(),
            involved: Vec::new(),
            needs: HashMap::new(),
        }
    }

    fn prepare(&mut self, goals: &[Goal]) -> Result<()> {
        self.involved = self.plan.upstream(goals.iter().map(Goal::op));
        self.recall_facts()?;
        self.assign_roles(goals)
    }

    /// About how many stored rows would have to be read to reach these goals.
    pub fn effort(mut self, goals: &[Goal]) -> Result<u64> {
        // A cluster takes as long over the start of the rows as over all of them.
        if self.session.cluster_for(self.plan, goals.iter().map(Goal::op)).is_some() {
            return Ok(0);
        }
        self.prepare(goals)?;
        Ok(self.stored.iter().map(|(id, stored)| stored.table.rows() * self.needs[id].passes()).sum())
    }

    pub fn reach(&mut self, goals: Vec<Goal>) -> Result<()> {
        if let Some(cluster) = self.cluster.or_else(|| self.session.cluster_for(self.plan, goals.iter().map(Goal::op)))
        {
            return self.reach_on(cluster, goals);
        }
        self.prepare(&goals)?;

        // Passes that only count can wait, and run as one.
        let mut counting = Vec::new();
        for id in self.involved.clone() {
            let Need { role, fills_tables, .. } = self.needs[&id];
            if role == Role::OwnPass && fills_tables {
                let stream = self.own_pass(id)?;
                self.run(stream, self.working_on(id), None)?;
            } else if role == Role::OwnPass {
                counting.push(id);
            }
        }
        for goal in goals {
            if let Goal::Stream { op, columns, message, node, consumer } = goal {
                let stream = self.lower(op, &columns)?;
                let consumer = move |batch: crate::batch::Batch| consumer(batch.select(&columns));
                self.run(stream, (message, node), Some(Arc::new(consumer)))?;
            }
        }
        let counting: Vec<Stream> = counting.into_iter().map(|id| self.own_pass(id)).collect::<Result<_>>()?;
        self.run(Stream::concatenated(counting), ("Counting rows".into(), None), None)
    }

    fn working_on(&self, id: OpId) -> (String, Option<String>) {
        (format!("Working on {}", self.plan[id].node), Some(self.plan[id].node.clone()))
    }

    /// Runs a stream to its end, and records what its operators found.
    fn run(
        &mut self,
        stream: Stream,
        (message, node): (String, Option<String>),
        consumer: Option<stream::Consumer>,
    ) -> Result<()> {
        self.session.control.begin(message, node.as_deref(), stream.rows_to_read());
        let blame = |fault: Box<Notice>| match &node {
            Some(node) if !fault.is_cancellation() => fault.at(node),
            _ => fault,
        };
        let finished = stream.run(&self.session.control, consumer).map_err(blame)?;
        self.settle(finished)
    }

    /// # Panics
    /// If no goal led through the operator.
    pub fn rows(&self, op: OpId) -> u64 {
        self.facts[&op].rows
    }

    pub fn facts(&self, op: OpId) -> Option<&Facts> {
        self.facts.get(&op)
    }

    /// The notices of these operators and of all that leads to them.
    pub fn notices(&self, ops: impl IntoIterator<Item = OpId>) -> Vec<Notice> {
        let of = |id: OpId| {
            self.facts[&id].notices.iter().map(move |notice| *Box::new(notice.clone()).at(&self.plan[id].node))
        };
        self.plan.upstream(ops).into_iter().flat_map(of).collect()
    }
}
