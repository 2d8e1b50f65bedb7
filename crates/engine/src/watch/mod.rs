//! Running a workflow again whenever its file, or anything that it reads, has changed.

mod inputs;
mod waker;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rowloom_connectors::files::{Scope, cannot};
use rowloom_plan::{Fetch, Hash, Notice, Result, phrase};
use rowloom_workflow::{Graph, Workflow};

pub use inputs::Inputs;
use waker::Waker;

use crate::{Answer, Failure, Job, Outcome, Report, Status, Task};

/// How long files must stay as they are before they are read, unless set.
pub const USUAL_SETTLE: Duration = Duration::from_millis(250);
/// The system does not tell of changes on a network drive, so the files are also looked at this often.
const LOOK_EVERY: Duration = Duration::from_secs(2);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(600);
/// Faults that may pass with no input changing.
const PASSING: [&str; 8] =
    ["connection.", "database.", "remote.busy", "file.", "output.sqlite", "output.changed", "worker.", "cache."];

#[derive(Clone)]
pub struct Watch {
    pub file: PathBuf,
    pub scope: Scope,
    pub parameters: Vec<(String, String)>,
    /// How often connections are asked for their rows.
    pub every: Option<Duration>,
    pub settle: Duration,
}

/// A watch at work: wait for the [`Self::next`] round, [`Self::play`] it, and so on.
pub struct Rounds {
    watch: Watch,
    waker: Waker,
    last: Option<Last>,
    fetch_at: Option<Instant>,
    retry_at: Option<Instant>,
    retry_after: Duration,
}

/// A reason to run, or to ask the connections whether there is one.
pub struct DueRound {
    pub workflow: Result<Workflow>,
    inputs: Inputs,
    is_changed: bool,
}

/// What the last round was made from.
struct Last {
    inputs: Inputs,
    pulls: Option<Hash>,
}

impl Watch {
    pub fn workflow(&self) -> Result<Workflow> {
        let mut workflow =
            Workflow::parse(&std::fs::read(&self.file).map_err(cannot("read", &self.file.to_string_lossy()))?)?;
        self.parameters.iter().try_for_each(|(name, value)| workflow.set_parameter(name, value))?;
        let appends =
            |node: &&rowloom_workflow::WorkflowNode| node.config.get("mode").is_some_and(|mode| mode == "append");
        match workflow.nodes.iter().find(appends) {
            Some(node) => {
                Err(Notice::error("watch.append", "Appending would add the same rows again at every change.")
                    .at(&node.id)
                    .setting("mode")
                    .hint(phrase!("To watch this workflow, use [mode=upsert] or [mode=sync].")))
            }
            None => Ok(workflow),
        }
    }

    async fn look(&self) -> (Result<Workflow>, Inputs) {
        let watch = self.clone();
        let look = move || {
            let stamp = rowloom_connectors::files::Stamp::of(&watch.file).ok();
            let workflow = watch.workflow();
            let graph = workflow.as_ref().ok().and_then(|workflow| Graph::new(workflow).ok());
            let mut inputs = graph.map(|graph| Inputs::of(&graph, &watch.scope)).unwrap_or_default();
            inputs.add_workflow(&watch.file, stamp);
            (workflow, inputs)
        };
        tokio::task::spawn_blocking(look)
            .await
            .unwrap_or_else(|fault| (Err(Notice::internal(fault)), Inputs::default()))
    }
}

fn is_due(at: Option<Instant>) -> bool {
    at.is_some_and(|at| at <= Instant::now())
}

impl Rounds {
    pub fn new(watch: Watch) -> Self {
        let fetch_at = Some(Instant::now());
        Self { watch, waker: Waker::new(), last: None, fetch_at, retry_at: None, retry_after: FIRST_RETRY }
    }

    /// Goes on with another file name or interval. That is no reason to run.
    pub fn adjust(&mut self, watch: Watch) {
        if watch.every != self.watch.every && self.last.is_some() {
            self.fetch_at = watch.every.map(|every| Instant::now() + every);
        }
        self.watch = watch;
    }

    /// `waiting_for` is told of a file that another program still has open for writing. Dropping this loses nothing.
    pub async fn next(&mut self, waiting_for: impl Fn(String)) -> DueRound {
        loop {
            let (workflow, inputs) = self.watch.look().await;
            self.waker.follow(&inputs.folders);
            let is_changed = self.last.as_ref().is_none_or(|last| last.inputs != inputs);
            if !is_changed && !is_due(self.fetch_at) && !is_due(self.retry_at) {
                let soonest = [self.fetch_at, self.retry_at].into_iter().flatten().min();
                let left = soonest.map_or(LOOK_EVERY, |at| at.saturating_duration_since(Instant::now()));
                self.waker.wait(left.min(LOOK_EVERY)).await;
                continue;
            }
            if is_changed {
                tokio::time::sleep(self.watch.settle).await;
                if let Some(name) = self.waker.still_open(&inputs) {
                    waiting_for(name);
                    continue;
                } else if self.watch.look().await.1 != inputs {
                    continue;
                }
            }
            return DueRound { workflow, inputs, is_changed };
        }
    }

    /// Gives no report if there turns out to be nothing to do yet. A failing round changes nothing.
    pub async fn play<Performed: Future<Output = Outcome<Answer>>>(
        &mut self,
        DueRound { workflow, mut inputs, is_changed }: DueRound,
        perform: impl Fn(Job) -> Performed,
    ) -> Option<Report> {
        // It may have waited long for its turn.
        if self.watch.look().await.1 != inputs {
            return None;
        }
        let (is_polled, is_wanted) = (is_due(self.fetch_at), is_changed || is_due(self.retry_at));
        let (scope, every, last_pulls) =
            (&self.watch.scope, self.watch.every, self.last.as_ref().map(|last| last.pulls));
        let job = |task, fetch| {
            let job = |workflow| Job { workflow, scope: scope.clone(), task, fetch, placement: Default::default() };
            workflow.clone().map(job)
        };
        let mut pulls = None;
        let round = async {
            let first = job(Task::Fetch, if is_polled { Fetch::Always } else { Fetch::Unmetered })?;
            if inputs.has_pulls
                && let Answer::Fetched(fetched) = perform(first).await?
            {
                pulls = Some(fetched);
            }
            if !is_wanted && last_pulls == Some(pulls) {
                return Ok(None);
            }
            Ok::<_, Failure>(Some(Report::from(perform(job(Task::Round(inputs.data()), Fetch::Missing)?).await)))
        };
        let report = round.await.unwrap_or_else(|failure| Some(failure.into()));
        let next_fetch = every.filter(|_| inputs.has_pulls).map(|every| Instant::now() + every);
        self.fetch_at = if is_polled { next_fetch } else { self.fetch_at.or(next_fetch) };
        let mut report = report?;
        let has = |codes: &[&str]| {
            let mut errors = report.notices.iter().filter(|notice| notice.is_error());
            errors.any(|notice| codes.iter().any(|code| notice.code.starts_with(code)))
        };
        if has(&["source.changed"]) {
            self.last = None;
            return None;
        }
        (self.retry_at, self.retry_after) = match has(&PASSING) {
            true => (Some(Instant::now() + self.retry_after), LONGEST_RETRY.min(self.retry_after * 2)),
            false => (None, FIRST_RETRY),
        };
        if self.last.is_none() && inputs.has_pulls && every.is_none() {
            let notice = Notice::info("watch.not_polled", "Changes behind a connection are not being looked for.");
            report.notices.push(*notice.hint("Say how often to look, as with --every 5m."));
        }
        if report.status == Status::Ok {
            let files = report.outputs.iter().filter(|output| output.connection.is_none());
            let written = Vec::from_iter(files.filter_map(|output| scope.resolve(&output.path).ok()));
            inputs.accept(&written, self.watch.look().await.1);
        }
        self.last = Some(Last { inputs, pulls });
        Some(report)
    }
}
