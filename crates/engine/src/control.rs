//! Steering one job from outside: cancelling, progress and the memory budget.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use bytesize::ByteSize;
use indexmap::IndexMap;
use parking_lot::Mutex;
use rowloom_plan::{Notice, Result};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::NodeCounts;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub node: Option<String>,
    pub done: u64,
    /// Zero when unknown.
    pub total: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    Progress(Progress),
    /// A temporary file was made, which whoever kills the job should remove.
    Staged(PathBuf),
    /// The outputs are taking their places. It is too late to stop.
    Committing,
}

/// What a failed run has to tell besides its faults.
#[derive(Default)]
pub(crate) struct Aftermath {
    pub nodes: IndexMap<String, NodeCounts>,
    pub was_committing: bool,
    /// How many databases and addresses it had to commit, each by itself.
    pub commits: usize,
}

pub struct Control {
    /// The work was asked for in passing, so a join may not grow without bound.
    pub(crate) is_preview: bool,
    pub(crate) aftermath: Mutex<Aftermath>,
    cancelled: AtomicBool,
    progress: Mutex<Progress>,
    /// The node that most recently began to hold rows or keys in memory.
    holder: Mutex<Option<String>>,
    memory_budget: Option<ByteSize>,
    listener: Box<dyn Fn(Event) + Send + Sync>,
}

impl Control {
    pub fn new(memory_budget: Option<ByteSize>, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self {
            is_preview: false,
            aftermath: Mutex::default(),
            cancelled: AtomicBool::new(false),
            progress: Mutex::default(),
            holder: Mutex::default(),
            memory_budget,
            listener: Box::new(listener),
        }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
    }

    /// Called for every batch. An error stops the job.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        if self.cancelled.load(Ordering::SeqCst) {
            return Err(Notice::cancelled());
        }
        let is_exceeded = |budget: &ByteSize| {
            memory_stats::memory_stats().is_some_and(|used| used.physical_mem as u64 > budget.as_u64())
        };
        let Some(budget) = self.memory_budget.filter(is_exceeded) else { return Ok(()) };
        let notice = Notice::error(
            "memory.budget",
            format!("The work needs more memory than its budget of {}.", budget.display().si()),
        );
        Err(match &*self.holder.lock() {
            Some(node) => notice.at(node).hint(
                "Raise --memory, or give this node less to hold: a Join holds its right input, a Sort all its rows, and Unique and Summarize their keys.",
            ),
            None => notice.hint("Raise --memory, or lower --threads."),
        })
    }

    pub(crate) fn holds_memory(&self, node: &str) {
        *self.holder.lock() = Some(node.to_owned());
    }

    pub(crate) fn begin(&self, message: String, node: Option<&str>, total: u64) {
        *self.progress.lock() = Progress { message, node: node.map(String::from), done: 0, total };
    }

    pub(crate) fn advance(&self, amount: u64) {
        let mut progress = self.progress.lock();
        progress.done = (progress.done + amount).min(progress.total);
    }

    /// For work that counts by itself.
    pub(crate) fn reach(&self, done: u64, total: u64) {
        let mut progress = self.progress.lock();
        (progress.done, progress.total) = (done, total);
    }

    pub(crate) fn report_progress(&self) {
        let mut progress = self.progress.lock().clone();
        // All the input has been read, but a join may make many rows of it, and how many is not known.
        if progress.done == progress.total {
            (progress.done, progress.total) = (0, 0);
        }
        if !progress.message.is_empty() {
            self.announce(Event::Progress(progress));
        }
    }

    pub(crate) fn announce(&self, event: Event) {
        self.aftermath.lock().was_committing |= matches!(event, Event::Committing);
        (self.listener)(event);
    }
}
