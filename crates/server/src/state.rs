//! What all requests share.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rowloom_connectors::files::{Scope, Turn};
use rowloom_engine::worker::Worker;
use rowloom_engine::{Answer, Job, Outcome, Task};
use rowloom_plan::{Fetch, Notice, Result};
use rowloom_workflow::Workflow;

use crate::routes::Exports;
use crate::runs::Runs;
use crate::watches::Watches;

pub struct App {
    pub scope: Scope,
    pub token: String,
    /// The names that it answers to, besides addresses and `localhost`.
    pub hosts: Vec<String>,
    pub program: PathBuf,
    pub runs: Runs,
    pub exports: Exports,
    pub watches: Watches,
    /// Held while a file or a standing order is compared and replaced, or a workflow's path must stay as it is.
    pub saving: Mutex<()>,
    /// The long-lived worker for previews. Each run has its own, so a preview never waits behind one.
    previewer: Mutex<Option<Arc<Worker>>>,
}

impl App {
    pub fn new(scope: Scope, token: String, hosts: Vec<String>, program: PathBuf) -> Self {
        // Started now, so that the first preview does not wait for it.
        let previewer = Mutex::new(Worker::start(&program).ok().map(Arc::new));
        Self {
            scope,
            token,
            hosts,
            program,
            runs: Runs::default(),
            exports: Exports::default(),
            watches: Watches::default(),
            saving: Mutex::default(),
            previewer,
        }
    }

    pub fn job(&self, workflow: Workflow, task: Task, fetch: Fetch) -> Job {
        Job { workflow, scope: self.scope.clone(), task, fetch, placement: Default::default() }
    }

    /// Does a task that writes nothing. If the client goes away, the future is dropped and the work is cancelled.
    pub async fn inspect(&self, workflow: Workflow, task: Task, fetch: Fetch) -> Outcome<Answer> {
        let worker = {
            let mut current = self.previewer.lock();
            match current.as_ref().filter(|worker| worker.is_alive()) {
                Some(worker) => worker.clone(),
                None => current.insert(Arc::new(Worker::start(&self.program)?)).clone(),
            }
        };
        worker.submit(self.job(workflow, task, fetch)).outcome().await
    }

    /// Runs work that looks at the workspace's files and then changes them, in turn with every other such change, by
    /// this server or another. So of two saves only one can win.
    pub async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        change: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let in_turn = |app: &Self| {
            let _turn = Turn::take([app.scope.base()], || Ok(()))?;
            let _saving = app.saving.lock();
            Ok(change(app))
        };
        self.blocking(in_turn).await?
    }

    /// Runs work on files away from the threads that answer requests.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let app = self.clone();
        tokio::task::spawn_blocking(move || work(&app)).await.map_err(Notice::internal)
    }
}
