//! Runs a job in stages: load the sources side by side, then plan and query, and for a run commit the outputs.
//! All of that blocks, so it happens on tokio's blocking threads while this task reports progress.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use rowloom_connectors::table::Table;
use rowloom_nodes::Data;
use rowloom_plan::{Hash, Notice, Result, counted};
use rowloom_workflow::Graph;

use crate::cluster::Cluster;
use crate::history::interrupted;
use crate::session::{Reading, Session, no_glance};
use crate::tasks::{self, Rows, Work};
use crate::{Answer, Cache, Control, Failure, Haste, Job, Outcome, PortName, Preview, Report, Task};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);
const PULLS_AT_ONCE: usize = 4;

#[derive(Clone)]
pub struct Engine {
    cache: Arc<Cache>,
}

impl Engine {
    pub fn new(cache: Cache) -> Self {
        Self { cache: Arc::new(cache) }
    }

    /// As [`Self::perform`], except that a run which fails still answers with a report of what it found.
    pub async fn perform_and_report(&self, job: &Job, control: &Arc<Control>) -> Outcome<Answer> {
        let outcome = self.perform(job, control).await;
        let aftermath = std::mem::take(&mut *control.aftermath.lock());
        match outcome {
            Err(mut failure) if matches!(job.task, Task::Run | Task::Round(_)) => {
                // Files are put back after a fault, but a server may have committed, unless the only one said no.
                let is_undone = |notice: &Notice| {
                    ["file.", "output."].iter().any(|kind| notice.code.starts_with(kind))
                        || (notice.code == "database.refused" && aftermath.commits == 1)
                };
                if aftermath.was_committing && !failure.notices.iter().filter(|notice| notice.is_error()).all(is_undone)
                {
                    failure.notices.push(*interrupted("It failed while its outputs were taking their places."));
                }
                Ok(Answer::Report(Report { nodes: aftermath.nodes, ..failure.into() }))
            }
            outcome => outcome,
        }
    }

    pub async fn perform(&self, job: &Job, control: &Arc<Control>) -> Outcome<Answer> {
        let (node, reading) = match &job.task {
            Task::Preview { port, .. } | Task::Ask(port, _) => (Some(port.node.as_str()), Reading::ToTheEnd),
            Task::Run | Task::Round(_) => (None, Reading::UntilCancelled),
            _ => (None, Reading::ToTheEnd),
        };
        let (task, workflow) = (job.task.clone(), Arc::new(job.workflow.clone()));
        let told = control.clone();
        let ran = move |work: &Work, outcome: Outcome<Report>| {
            if outcome.is_err() && told.checkpoint().is_ok() {
                let nodes = tasks::survey(work);
                told.aftermath.lock().nodes = nodes;
            }
            outcome.map(Answer::Report)
        };
        let finish = move |work: &mut Work| match &task {
            Task::Check => Ok(Answer::Checked(tasks::check(work))),
            Task::Count => tasks::count(work).map(Answer::Report),
            Task::Preview { port, view, offset, limit, haste } => {
                tasks::preview(work, port, view, *offset..offset.saturating_add(*limit), *haste).map(Answer::Preview)
            }
            Task::Ask(port, question) => tasks::answer(work, port, question),
            Task::Follow(edit) => tasks::follow(work, &workflow, edit),
            Task::Run => ran(work, tasks::run(work)),
            Task::Round(files) => ran(work, tasks::round(work, *files)),
            Task::Fetch => tasks::fetched(work).map(Answer::Fetched),
        };
        if let Task::Preview { view, offset: 0, haste: Some(Haste::Provisional), .. } = &job.task
            && *view == Default::default()
            && let Ok(Answer::Preview(start)) = self.schedule(job, node, Reading::Glance, control, finish.clone()).await
        {
            return Ok(Answer::Preview(Preview { total_rows: None, provisional: true, notices: Vec::new(), ..start }));
        }
        self.schedule(job, node, reading, control, finish).await
    }

    /// Computes a port, and hands it to `read`, which may take any number of its rows. If `read` fails with
    /// [`Table::DAMAGED`], it is called again.
    pub async fn with_rows<T: Send + 'static>(
        &self,
        job: &Job,
        port: &PortName,
        for_spreadsheet: bool,
        control: &Arc<Control>,
        read: impl Fn(&Rows) -> Result<T> + Clone + Send + 'static,
    ) -> Outcome<T> {
        let named = port.clone();
        let finish = move |work: &mut Work| Ok(read(&Rows::of(work, &named, &Default::default(), for_spreadsheet)?)?);
        self.schedule(job, Some(&port.node), Reading::UntilCancelled, control, finish).await
    }

    /// Plans `node` and what leads to it, or else every node, and then calls `finish`.
    async fn schedule<T: Send + 'static>(
        &self,
        job @ Job { workflow, scope, fetch, task, .. }: &Job,
        node: Option<&str>,
        reading: Reading,
        control: &Arc<Control>,
        finish: impl Fn(&mut Work) -> Outcome<T> + Clone + Send + 'static,
    ) -> Outcome<T> {
        let graph = Arc::new(Graph::new(workflow)?);
        let wanted = node.map_or(Ok(graph.all()), |node| graph.find(node).map(|node| graph.upstream(node)))?;
        if reading == Reading::Glance && (wanted.len(), graph.reads(&wanted).len()) != (1, 1) {
            return Err(no_glance().into());
        }
        let once = async |guesses| {
            let (cache, reads) = (self.cache.clone(), graph.reads(&wanted));
            let cluster = Cluster::chosen(job, guesses, control)?.filter(|_| reading != Reading::Glance);
            let session =
                Arc::new(Session::new(cache, control.clone(), scope.clone(), reads, reading, *fetch, cluster));
            load_sources(&session, &graph, &wanted).await?;
            let (graph, wanted, finish) = (graph.clone(), wanted.clone(), finish.clone());
            blocking(move || {
                let outcome =
                    Work::plan(&graph, &wanted, &session).map_err(Failure::from).and_then(|mut work| finish(&mut work));
                (outcome, session.cluster.as_ref().is_some_and(Cluster::has_doubts))
            })
            .await
        };
        let is_final = |notice: &Notice| {
            notice.is_cancellation() || ["spark.failed", "spark.unreachable"].contains(&&*notice.code)
        };
        let attempt = async || match once(matches!(task, Task::Run | Task::Round(_))).await? {
            // A cluster may have guessed a file's types wrong.
            (Err(failure), true) if !failure.notices.iter().any(is_final) => once(false).await?.0,
            (outcome, _) => outcome,
        };
        let stages = async {
            // A damaged table is deleted when it is found, so each further attempt has one fewer to meet.
            let mut outcome = attempt().await;
            for _ in 0..100 {
                if !outcome
                    .as_ref()
                    .is_err_and(|failure| failure.notices.iter().any(|notice| notice.code == Table::DAMAGED))
                {
                    break;
                }
                outcome = attempt().await;
            }
            outcome
        };
        let reporting = async {
            loop {
                tokio::time::sleep(PROGRESS_EVERY).await;
                control.report_progress();
            }
        };
        let outcome = tokio::select! { outcome = stages => outcome, never = reporting => never };
        let cache = self.cache.clone();
        blocking(move || cache.trim()).await?;
        outcome
    }
}

/// Fills the session with every file that planning will ask for. Faults are kept there, for their nodes to report.
async fn load_sources(session: &Arc<Session>, graph: &Graph, wanted: &[usize]) -> Result<()> {
    let (lister, requests) = (session.clone(), graph.reads(wanted).into_iter().map(|(_, request)| request));
    let is_read_here = |request| {
        let session = session.clone();
        blocking(move || {
            session
                .cluster
                .as_ref()
                .is_none_or(|cluster| matches!(cluster.read(&session, &request), Ok(None)))
                .then_some(request)
        })
    };
    let requests: Vec<_> = match session.cluster {
        Some(_) => stream::iter(Vec::from_iter(requests.map(is_read_here))).buffered(PULLS_AT_ONCE).collect().await,
        None => requests.map(|request| Ok(Some(request))).collect(),
    };
    let requests = requests.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let listings: Vec<_> =
        blocking(move || requests.filter_map(|request| lister.listing(&request).ok()).collect()).await?;
    let files: Vec<_> =
        listings.iter().flat_map(|listing| (0..listing.files.len()).map(|index| (listing.clone(), index))).collect();
    let bytes = files.iter().map(|(listing, index)| listing.files[*index].stamp.size).sum();
    let pulls: HashMap<Hash, _> = graph.pulls(wanted).into_iter().map(|pull| (Hash::of(&pull), pull)).collect();
    let doing = if pulls.is_empty() {
        format!("Reading {}", counted(files.len() as u64, "file"))
    } else {
        "Fetching rows".into()
    };
    session.control.begin(doing, None, if pulls.is_empty() { bytes } else { 0 });
    let fetching = Vec::from_iter(pulls.into_values().map(|pull| {
        let session = session.clone();
        blocking(move || drop(session.pull(&pull)))
    }));
    let mut loads = Vec::new();
    for (listing, index) in files {
        let session = session.clone();
        loads.push(blocking(move || session.control.checkpoint().map(|()| drop(session.load(&listing, index)))));
    }
    let (loaded, fetched): (Vec<_>, Vec<_>) = tokio::join!(
        stream::iter(loads).buffer_unordered(rayon::current_num_threads()).collect(),
        stream::iter(fetching).buffer_unordered(PULLS_AT_ONCE).collect(),
    );
    loaded.into_iter().map(Result::flatten).chain(fetched).collect()
}

/// Runs blocking work, turning a panic into a notice.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Notice::internal)
}
