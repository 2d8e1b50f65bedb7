//! Past runs of each workflow, kept among Rowloom's own files: one JSON file for each run.

mod changes;
mod record;
mod recording;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::path::{Path, PathBuf};

use rowloom_connectors::files::{Scope, create_private_folder};
use rowloom_plan::Hash;

pub use record::{Ending, MISSED, PastRun, RunSummary, Trigger, interrupted};
pub use recording::Recording;

use self::record::output_stamp;
use crate::{Status, state_folder};

const KEPT: usize = 200;

#[derive(Clone)]
pub struct History(Option<PathBuf>);

impl History {
    pub fn of(workflow_file: &Path) -> Self {
        let file = dunce::canonicalize(workflow_file).unwrap_or_else(|_| workflow_file.to_owned());
        Self(
            state_folder()
                .map(|folder| folder.join("history").join(&Hash::of(&file.to_string_lossy()).to_string()[..32])),
        )
    }

    /// The oldest first.
    fn files(&self) -> Vec<PathBuf> {
        let entries = self.0.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let mut files = Vec::from_iter(
            entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "json")),
        );
        files.sort();
        files
    }

    /// The runs that have ended, the latest first.
    pub fn runs(&self) -> impl Iterator<Item = PastRun> + use<> {
        self.files().into_iter().rev().filter_map(|file| read(&file))
    }

    /// The latest runs, each compared with the one before it, and its outputs with the files as they are now.
    pub fn compared(&self, most: usize, scope: &Scope) -> Vec<PastRun> {
        let mut earlier = self.runs();
        let mut runs = Vec::from_iter(earlier.by_ref().take(most));
        let is_ok = |run: &PastRun| run.record.report.status == Status::Ok;
        runs.extend(earlier.find(is_ok));
        let mut stamps = HashMap::new();
        for place in 0..runs.len().min(most) {
            let before = runs[place + 1..].iter().find(|run| is_ok(run));
            let changes = before.map(|before| changes::between(&before.record.report, &runs[place].record.report));
            runs[place].changes = changes.unwrap_or_default();
            runs[place].check_outputs_by(scope, |path| {
                stamps.entry(path.to_owned()).or_insert_with(|| output_stamp(scope, path)).clone()
            });
        }
        runs.truncate(most);
        runs
    }

    /// For a workflow whose file has been renamed. Runs of an earlier file of that name are forgotten.
    pub fn move_to(&self, other: &Self) {
        if self.0 != other.0 {
            _ = other.0.as_ref().map(fs::remove_dir_all);
            self.add_to(other);
        }
    }

    /// Moves every run, even one that is under way.
    pub fn add_to(&self, other: &Self) {
        let Some((from, to)) = self.0.as_ref().zip(other.0.as_ref()).filter(|(from, to)| from != to) else { return };
        for file in self.files() {
            _ = create_private_folder(to)
                .and_then(|()| fs::rename(&file, to.join(file.file_name().unwrap_or_default())));
        }
        _ = fs::remove_dir(from);
    }

    fn trim(&self) {
        self.files().iter().rev().skip(KEPT).for_each(|file| _ = fs::remove_file(file));
    }
}

/// Gives nothing for a run that is still under way.
fn read(path: &Path) -> Option<PastRun> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    if matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
        return None;
    }
    file.read_to_end(&mut bytes).ok()?;
    Some(PastRun::new(path.file_stem()?.to_str()?.to_owned(), serde_json::from_slice(&bytes).ok()?))
}
