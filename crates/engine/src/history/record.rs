//! What is known of one past run.

use chrono::{DateTime, TimeDelta, Utc};
use indexmap::IndexMap;
use rowloom_connectors::files::{Scope, Stamp};
use rowloom_plan::{Hash, Notice};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::changes::Change;
use crate::{Report, Status};

/// The code of the notice that stands for scheduled runs which never started.
pub const MISSED: &str = "schedule.missed";
const INTERRUPTED: &str = "run.interrupted";

/// For a run that ended where nobody can vouch that its outputs are untouched.
pub fn interrupted(message: &str) -> Box<Notice> {
    Notice::error(INTERRUPTED, message)
        .hint("Each output is wholly old or wholly new. Check which before running again.")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Canvas,
    Command,
    Watch,
    Schedule,
}

/// Only a finished run has written, and only an interrupted one may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    Failed,
    Stopped,
    Missed,
    Interrupted,
}

impl Ending {
    pub fn of(report: &Report) -> Self {
        let has = |code| report.notices.iter().any(|notice| notice.code == code);
        match report.status {
            Status::Ok => Self::Finished,
            _ if has(INTERRUPTED) => Self::Interrupted,
            _ if has(MISSED) => Self::Missed,
            Status::Cancelled => Self::Stopped,
            Status::Failed => Self::Failed,
        }
    }
}

/// A run as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RunRecord {
    pub version: u32,
    pub started: String,
    pub seconds: f64,
    pub trigger: Trigger,
    pub parameters: IndexMap<String, String>,
    pub report: Report,
    /// The nodes, as they were then named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<NodeName>,
    /// What each file that it wrote was like when it ended, by path.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub stamps: IndexMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NodeName {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub label: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PastRun {
    pub id: String,
    pub ending: Ending,
    #[serde(flatten)]
    pub record: RunRecord,
    /// Since the finished run before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Whether each file that it wrote is still as it left it, by path. One of which that is unknown is left out.
    pub intact: IndexMap<String, bool>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunSummary {
    id: String,
    ending: Ending,
    trigger: Trigger,
}

impl PastRun {
    pub(super) fn new(id: String, record: RunRecord) -> Self {
        Self { id, ending: Ending::of(&record.report), record, changes: Vec::new(), intact: IndexMap::new() }
    }

    pub fn summary(&self) -> RunSummary {
        RunSummary { id: self.id.clone(), ending: self.ending, trigger: self.record.trigger }
    }

    pub fn ended(&self) -> DateTime<Utc> {
        let started = DateTime::parse_from_rfc3339(&self.record.started).unwrap_or_default().to_utc();
        let took = TimeDelta::microseconds((self.record.seconds * 1e6) as i64);
        started.checked_add_signed(took).unwrap_or(started)
    }

    /// Fills in `intact`.
    pub fn check_outputs(&mut self, scope: &Scope) {
        self.check_outputs_by(scope, |path| output_stamp(scope, path));
    }

    pub(super) fn check_outputs_by(&mut self, scope: &Scope, mut stamp_now: impl FnMut(&str) -> Option<String>) {
        // The command line can write where a server may not look.
        let stamps = self.record.stamps.iter().filter(|(path, _)| scope.resolve(path).is_ok());
        self.intact = stamps.map(|(path, then)| (path.clone(), stamp_now(path).as_ref() == Some(then))).collect();
    }
}

/// Changes whenever the file does, or any file below it if it is a folder.
pub(super) fn output_stamp(scope: &Scope, path: &str) -> Option<String> {
    let entries = walkdir::WalkDir::new(&*scope.resolve(path).ok()?).sort_by_file_name().into_iter();
    let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
    let stamps: Option<Vec<Stamp>> = files.map(|file| Stamp::of(file.ok()?.path()).ok()).collect();
    Some(Hash::of(&stamps?).to_string()[..32].to_owned())
}
