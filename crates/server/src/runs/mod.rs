//! Every run of this server, however it was started. Runs of one workflow take turns, in the order that they came.

mod supervisor;
mod ticket;

use std::path::{Path, PathBuf};
use std::time::Instant;

use rowloom_engine::history::{History, PastRun, Trigger};
use rowloom_engine::{Progress, Report};
use rowloom_plan::Hash;
use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;
use uuid::Uuid;

pub use ticket::Ticket;

/// For each trigger, so that a busy schedule cannot push out a run that a script has yet to ask about.
const REMEMBERED: usize = 100;

/// Which workflow a run is of.
#[derive(Clone, PartialEq, Eq)]
pub enum Subject {
    Saved(PathBuf),
    /// One that has no file yet. The path is where no file can be, and serves to find its history.
    Unsaved(PathBuf),
    /// One that was sent with no name is known by its content, and has no history.
    Nameless(Hash),
}

impl Subject {
    pub fn history(&self) -> History {
        match self {
            Self::Saved(path) | Self::Unsaved(path) => History::of(path),
            Self::Nameless(_) => History::NONE,
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::Saved(file) = self { Some(file) } else { None }
    }
}

enum Phase {
    Waiting,
    Running(Progress),
    Ended(Box<PastRun>),
}

struct Run {
    id: Uuid,
    subject: Subject,
    title: Option<String>,
    trigger: Trigger,
    phase: Phase,
    /// When it began to wait, or to run.
    since: Instant,
    is_stopping: bool,
}

/// A run that has not ended.
#[derive(Serialize, ToSchema)]
pub struct LiveRun {
    id: Uuid,
    /// Its workflow's file name, without `.json`. Absent if that has no file.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    name: Option<String>,
    /// What its starter called it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    title: Option<String>,
    trigger: Trigger,
    /// Absent while it waits for another run of its workflow.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    progress: Option<Progress>,
    /// How long it has been running, or waiting.
    seconds: u64,
    stopping: bool,
}

#[derive(Clone, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    Progress(Progress),
    Finished { report: Report },
}

impl Run {
    fn past(&self) -> Option<&PastRun> {
        if let Phase::Ended(past) = &self.phase { Some(past) } else { None }
    }

    fn is_waiting(&self) -> bool {
        matches!(self.phase, Phase::Waiting)
    }

    fn shown(&self) -> LiveRun {
        LiveRun {
            id: self.id,
            name: self.subject.file().and_then(Path::file_stem).map(|name| name.to_string_lossy().into()),
            title: self.title.clone(),
            trigger: self.trigger,
            progress: if let Phase::Running(progress) = &self.phase { Some(progress.clone()) } else { None },
            seconds: self.since.elapsed().as_secs(),
            stopping: self.is_stopping,
        }
    }

    fn event(&self) -> RunEvent {
        match &self.phase {
            Phase::Waiting => {
                RunEvent::Progress(Progress { message: "Waiting for the run before".into(), ..Progress::default() })
            }
            Phase::Running(progress) => RunEvent::Progress(progress.clone()),
            Phase::Ended(past) => RunEvent::Finished { report: past.record.report.clone() },
        }
    }
}

#[derive(Default)]
struct Board {
    /// In the order that they came.
    runs: Vec<Run>,
    /// The server is ending, so any further run is stopped as it comes.
    is_closed: bool,
}

impl Board {
    fn find(&self, id: Uuid) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    fn live(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.past().is_none())
    }

    fn past_of(&self, subject: &Subject) -> impl Iterator<Item = &PastRun> {
        self.runs.iter().filter(move |run| run.subject == *subject).filter_map(Run::past)
    }

    fn add(&mut self, subject: Subject, trigger: Trigger, title: Option<String>) -> Uuid {
        let is_alike = |run: &Run| run.trigger == trigger && run.past().is_some();
        if self.runs.iter().filter(|run| is_alike(run)).count() >= REMEMBERED
            && let Some(oldest) = self.runs.iter().position(is_alike)
        {
            self.runs.remove(oldest);
        }
        let (id, since, is_stopping) = (Uuid::new_v4(), Instant::now(), self.is_closed);
        let is_first = self.live().all(|run| run.subject != subject);
        let phase = if is_first { Phase::Running(starting()) } else { Phase::Waiting };
        self.runs.push(Run { id, subject, title, trigger, phase, since, is_stopping });
        id
    }
}

fn starting() -> Progress {
    Progress { message: "Starting".into(), ..Progress::default() }
}

/// The runs under way, and the latest that have ended. Every change wakes all who wait for one.
#[derive(Default)]
pub struct Runs(watch::Sender<Board>);

impl Runs {
    fn change(&self, is_meant: impl Fn(&Run) -> bool, change: impl FnMut(&mut Run)) {
        self.0.send_modify(|board| board.runs.iter_mut().filter(|run| is_meant(run)).for_each(change));
    }

    async fn until(&self, holds: impl FnMut(&Board) -> bool) {
        _ = self.0.subscribe().wait_for(holds).await;
    }

    /// Of one workflow, or of all.
    pub fn live(&self, subject: Option<&Subject>) -> Vec<LiveRun> {
        let board = self.0.borrow();
        board.live().filter(|run| subject.is_none_or(|subject| run.subject == *subject)).map(Run::shown).collect()
    }

    /// The run that ended last, here or in another process. One that could not be stored is still remembered.
    pub fn latest(&self, subject: &Subject) -> Option<PastRun> {
        let remembered = self.0.borrow().past_of(subject).max_by_key(|past| past.ended()).cloned();
        subject.history().runs().take(1).chain(remembered).max_by_key(PastRun::ended)
    }

    /// By its id in the history.
    pub fn past(&self, subject: &Subject, id: &str) -> Option<PastRun> {
        let remembered = self.0.borrow().past_of(subject).find(|past| past.id == id).cloned();
        remembered.or_else(|| subject.history().runs().find(|past| past.id == id))
    }

    pub fn event(&self, id: Uuid) -> Option<RunEvent> {
        self.0.borrow().find(id).map(Run::event)
    }

    /// Waits until there is more to tell of a run than this.
    pub async fn event_after(&self, id: Uuid, told: &Progress) -> Option<RunEvent> {
        let is_told = |run: &Run| matches!(run.event(), RunEvent::Progress(progress) if progress == *told);
        self.until(|board| !board.find(id).is_some_and(is_told)).await;
        self.event(id)
    }

    pub fn stop(&self, id: Uuid) {
        self.change(|run| run.id == id, |run| run.is_stopping = true);
    }

    /// Those of one trigger, or of any.
    pub fn stop_all_of(&self, subject: &Subject, trigger: Option<Trigger>) {
        let is_meant = |run: &Run| run.subject == *subject && trigger.is_none_or(|trigger| run.trigger == trigger);
        self.change(is_meant, |run| run.is_stopping = true);
    }

    /// Those that have yet to begin.
    pub fn stop_waiting(&self, subject: &Subject, trigger: Trigger) {
        let is_meant = |run: &Run| run.subject == *subject && run.trigger == trigger && run.is_waiting();
        self.change(is_meant, |run| run.is_stopping = true);
    }

    /// For a workflow that has been renamed, or saved for the first time.
    pub fn transfer(&self, from: &Subject, to: &Subject) {
        self.change(|run| run.subject == *from, |run| run.subject = to.clone());
    }

    pub fn is_closed(&self) -> bool {
        self.0.borrow().is_closed
    }

    /// Stops every run, and waits for them. One whose outputs are already taking their places finishes.
    pub async fn close(&self) {
        self.0.send_modify(|board| board.is_closed = true);
        self.change(|_| true, |run| run.is_stopping = true);
        self.until(|board| board.live().next().is_none()).await;
    }
}
