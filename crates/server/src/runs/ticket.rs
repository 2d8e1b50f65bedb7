//! One run's way through the registry: wait, work, and be recorded.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rowloom_engine::history::{History, Recording, Trigger};
use rowloom_engine::{Answer, Job, Outcome, Progress, Report, Task};
use rowloom_plan::{Fetch, Notice, Result};
use rowloom_workflow::Workflow;
use uuid::Uuid;

use super::{Board, Phase, Run, Subject, starting, supervisor};
use crate::state::App;

/// A place in a workflow's line of runs. Dropping it before [`Self::end`] gives the place up, and leaves no trace.
pub struct Ticket {
    app: Arc<App>,
    pub id: Uuid,
    trigger: Trigger,
}

impl Ticket {
    /// The caller holds `app.saving`, so that the workflow is not renamed meanwhile.
    pub fn take(app: &Arc<App>, subject: Subject, trigger: Trigger, title: Option<String>) -> Self {
        let mut id = Uuid::nil();
        app.runs.0.send_modify(|board| id = board.add(subject, trigger, title));
        Self { app: app.clone(), id, trigger }
    }

    /// Where its workflow is now.
    pub fn file(&self) -> Option<PathBuf> {
        Some(self.app.runs.0.borrow().find(self.id)?.subject.file()?.to_owned())
    }

    fn change(&self, change: impl FnMut(&mut Run)) {
        self.app.runs.change(|run| run.id == self.id, change);
    }

    fn is_stopping(&self, board: &Board) -> bool {
        board.find(self.id).is_none_or(|run| run.is_stopping)
    }

    /// Waits until the runs before it have ended, or it is stopped.
    pub async fn turn(&self) {
        let is_first = |board: &Board| {
            let subject = board.find(self.id).map(|run| &run.subject);
            board.live().find(|run| Some(&run.subject) == subject).is_some_and(|first| first.id == self.id)
        };
        self.app.runs.until(|board| self.is_stopping(board) || is_first(board)).await;
        self.change(|run| {
            if !run.is_stopping {
                (run.phase, run.since) = (Phase::Running(starting()), Instant::now());
            }
        });
    }

    /// One that was stopped while it waited goes in no history, where it would stand above the run that did write.
    pub fn begin(&self, workflow: Option<&Workflow>) -> Recording {
        let _saving = self.app.saving.lock();
        let begun =
            self.app.runs.0.borrow().find(self.id).filter(|run| !run.is_waiting()).map(|run| run.subject.clone());
        begun.map_or(History::NONE, |subject| subject.history()).begin(self.trigger, workflow)
    }

    /// Does a job in a process of its own, until it ends or the run is stopped.
    pub async fn perform(&self, job: Job) -> Outcome<Answer> {
        if self.is_stopping(&self.app.runs.0.borrow()) {
            return Err(Notice::cancelled().into());
        }
        let tell = |progress: Progress| self.change(|run| run.phase = Phase::Running(progress.clone()));
        supervisor::perform(&self.app.program, job, tell, self.app.runs.until(|board| self.is_stopping(board))).await
    }

    pub async fn end(&self, recording: Recording, report: &Report) {
        let report = report.clone();
        if let Ok(past) = self.app.blocking(move |app| recording.finish(&report, &app.scope)).await {
            self.change(|run| run.phase = Phase::Ended(Box::new(past.clone())));
        }
    }

    /// All of a plain run, once its turn has come. `note` comes before the end, which is all that a closing server
    /// waits for.
    pub async fn run(&self, workflow: Result<Workflow>, note: impl FnOnce(&Report)) {
        let recording = self.begin(workflow.as_ref().ok());
        let outcome = async { self.perform(self.app.job(workflow?, Task::Run, Fetch::Always)).await };
        let report = outcome.await.into();
        note(&report);
        self.end(recording, &report).await;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.app.runs.0.send_modify(|board| board.runs.retain(|run| run.id != self.id || run.past().is_some()));
    }
}
