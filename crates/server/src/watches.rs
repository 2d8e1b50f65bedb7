//! Saved workflows that run again whenever their inputs change. The stored orders say which; the tasks follow them.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rowloom_connectors::files::Scope;
use rowloom_engine::history::Trigger;
use rowloom_engine::watch::{Rounds, USUAL_SETTLE, Watch};
use rowloom_engine::{Report, Status};
use serde::{Deserialize, Serialize};
use tokio::sync::watch as channel;
use utoipa::ToSchema;

use crate::runs::{Subject, Ticket};
use crate::standing::StandingOrder;
use crate::state::App;

#[derive(Serialize, Deserialize)]
pub struct StoredWatch {
    version: u32,
    workspace: PathBuf,
    file: PathBuf,
    pub every: Option<u32>,
    /// Why the latest round left the outputs behind the inputs.
    fault: Option<String>,
}

impl StandingOrder for StoredWatch {
    const FOLDER: &str = "watches";
    const NOUN: &str = "the watch";

    fn file(&self) -> &Path {
        &self.file
    }

    fn moved_to(self, file: &Path) -> Self {
        Self { file: file.to_owned(), ..self }
    }

    fn is_for(&self, scope: &Scope) -> bool {
        self.workspace == scope.base() && scope.resolve(&self.file).is_ok()
    }
}

impl StoredWatch {
    pub fn new(scope: &Scope, file: &Path) -> Self {
        Self { version: 1, workspace: scope.base().to_owned(), file: file.to_owned(), every: None, fault: None }
    }

    pub fn settings(&self, scope: &Scope) -> Watch {
        Watch {
            file: self.file.clone(),
            scope: scope.clone(),
            parameters: Vec::new(),
            every: self.every.map(|seconds| Duration::from_secs(seconds.max(1).into())),
            settle: USUAL_SETTLE,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct WatchStatus {
    pub watching: bool,
    /// The seconds between looks at connections.
    every: Option<u32>,
    /// A file that is still being written.
    waiting_for: Option<String>,
    /// Why the latest round left the outputs behind the inputs.
    pub fault: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct WatchState {
    #[serde(flatten)]
    pub status: WatchStatus,
    /// How many have finished since this server began to watch.
    rounds: u64,
    latest: Option<Round>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Round {
    finished: String,
    report: Report,
}

/// What a task has met so far.
#[derive(Clone, Default)]
struct Seen {
    waiting_for: Option<String>,
    rounds: u64,
    latest: Option<Round>,
}

/// The hold on a task, which ends when this is dropped.
struct Watcher {
    settings: channel::Sender<Watch>,
    seen: Arc<Mutex<Seen>>,
    lock: File,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.lock.unlock();
    }
}

/// The tasks of this server, by file. Whoever changes them holds `App::saving`.
#[derive(Default)]
pub struct Watches(Mutex<HashMap<PathBuf, Watcher>>);

impl Watches {
    pub fn state(&self, file: &Path) -> WatchState {
        let seen = self.0.lock().get(file).map(|watcher| watcher.seen.lock().clone());
        let (Seen { waiting_for, rounds, latest }, stored) = (seen.unwrap_or_default(), StoredWatch::of(file));
        let (watching, every) = (stored.is_some(), stored.as_ref().and_then(|stored| stored.every));
        let status = WatchStatus { watching, every, waiting_for, fault: stored.and_then(|stored| stored.fault) };
        WatchState { status, rounds, latest }
    }

    /// Lets a task go on with a renamed file, so that a round under way is not lost.
    pub fn transfer(&self, from: &Path, to: &Path) {
        let mut watchers = self.0.lock();
        if from != to
            && let Some(mut watcher) = watchers.remove(from)
            && let Some(lock) = StoredWatch::lock(to)
        {
            watcher.lock = lock;
            watcher.settings.send_modify(|settings| settings.file = to.to_owned());
            watchers.insert(to.to_owned(), watcher);
        }
    }
}

/// Starts, adjusts and ends tasks to match the stored orders. The caller holds `app.saving`.
pub fn follow_orders(app: &Arc<App>) {
    let (orders, mut watchers) = (StoredWatch::all_for(&app.scope), app.watches.0.lock());
    let ended = Vec::from_iter(watchers.keys().filter(|file| orders.iter().all(|order| order.file != **file)).cloned());
    for file in ended {
        watchers.remove(&file);
        app.runs.stop_all_of(&Subject::Saved(file), Some(Trigger::Watch));
    }
    for order in orders {
        let wanted = order.settings(&app.scope);
        if let Some(watcher) = watchers.get(&order.file) {
            watcher.settings.send_if_modified(|now| std::mem::replace(&mut now.every, wanted.every) != wanted.every);
        } else if let Some(lock) = StoredWatch::lock(&order.file) {
            let ((settings, told), seen) = (channel::channel(wanted), Arc::<Mutex<Seen>>::default());
            tokio::spawn(keep_watch(app.clone(), told, seen.clone()));
            watchers.insert(order.file, Watcher { settings, seen, lock });
        }
    }
}

async fn keep_watch(app: Arc<App>, mut settings: channel::Receiver<Watch>, seen: Arc<Mutex<Seen>>) {
    let mut rounds = Rounds::new(settings.borrow().clone());
    while settings.has_changed().is_ok() {
        rounds.adjust(settings.borrow_and_update().clone());
        let round = tokio::select! {
            round = rounds.next(|name| seen.lock().waiting_for = Some(name)) => round,
            _ = settings.changed() => continue,
        };
        seen.lock().waiting_for = None;
        let ticket = {
            let _saving = app.saving.lock();
            let Ok(false) = settings.has_changed() else { continue };
            Ticket::take(&app, Subject::Saved(settings.borrow().file.clone()), Trigger::Watch, None)
        };
        ticket.turn().await;
        let recording = ticket.begin(round.workflow.as_ref().ok());
        let Some(report) = rounds.play(round, |job| ticket.perform(job)).await else {
            recording.discard();
            continue;
        };
        if settings.has_changed().is_ok() {
            note_fault(&app, &ticket, &report);
        }
        ticket.end(recording, &report).await;
        let (finished, mut seen) = (chrono::Utc::now().to_rfc3339(), seen.lock());
        (seen.rounds, seen.latest) = (seen.rounds + 1, Some(Round { finished, report }));
    }
}

fn note_fault(app: &App, ticket: &Ticket, report: &Report) {
    let fault = match report.status {
        Status::Ok => None,
        Status::Cancelled => Some("The last round was stopped. The next change starts another.".to_owned()),
        Status::Failed => report.notices.iter().find(|notice| notice.is_error()).map(|notice| notice.message.clone()),
    };
    let _saving = app.saving.lock();
    if let Some(stored) = ticket.file().and_then(|file| StoredWatch::of(&file)).filter(|stored| stored.fault != fault) {
        _ = StoredWatch { fault, ..stored }.save();
    }
}
