//! Recording a run from its start, so that one whose process is killed is not lost.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::time::Instant;

use chrono::{SecondsFormat, Utc};
use rowloom_connectors::files::{Scope, create_private_folder};
use rowloom_workflow::{Workflow, WorkflowNode};

use super::record::{NodeName, RunRecord, output_stamp};
use super::{History, PastRun, Trigger, interrupted};
use crate::{Failure, Report};

/// Until it is finished, its file says that the run was interrupted, and is locked so that nobody believes it yet. A
/// run is no less done for not being recorded, so failures to write are let pass.
pub struct Recording {
    history: History,
    id: String,
    start: Instant,
    record: RunRecord,
    /// Written through its handle, which follows it if the workflow is renamed meanwhile.
    file: Option<File>,
}

impl History {
    /// Keeps nothing, for a workflow that has no name.
    pub const NONE: Self = Self(None);

    pub fn begin(&self, trigger: Trigger, workflow: Option<&Workflow>) -> Recording {
        let (started, start) = (Utc::now(), Instant::now());
        let name = |node: &WorkflowNode| NodeName {
            id: node.id.clone(),
            type_name: node.type_name.clone(),
            label: node.label.clone(),
        };
        let record = RunRecord {
            version: 1,
            started: started.to_rfc3339_opts(SecondsFormat::Millis, true),
            seconds: 0.0,
            trigger,
            parameters: workflow.map(|workflow| workflow.parameters.clone()).unwrap_or_default(),
            report: Failure::from(interrupted("Rowloom was shut down by force before the run had ended.")).into(),
            names: workflow.iter().flat_map(|workflow| &workflow.nodes).map(name).collect(),
            stamps: Default::default(),
        };
        let id = started.format("%Y%m%d-%H%M%S-%9f").to_string();
        let create = || -> io::Result<File> {
            let folder = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
            create_private_folder(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            _ = file.as_file().try_lock();
            file.write_all(&serde_json::to_vec(&record)?)?;
            Ok(file.persist(folder.join(format!("{id}.json")))?)
        };
        Recording { history: self.clone(), file: create().ok(), id, start, record }
    }
}

impl Recording {
    pub fn finish(self, report: &Report, scope: &Scope) -> PastRun {
        let files = report.outputs.iter().filter(|output| output.connection.is_none());
        let record = RunRecord {
            seconds: self.start.elapsed().as_secs_f64(),
            report: report.clone(),
            stamps: files.filter_map(|file| Some((file.path.clone(), output_stamp(scope, &file.path)?))).collect(),
            ..self.record
        };
        _ = self.file.map(|file| replace_content(file, &serde_json::to_vec(&record)?));
        self.history.trim();
        PastRun::new(self.id, record)
    }

    /// For work that turned out to be no run.
    pub fn discard(self) {
        _ = self.history.0.map(|folder| fs::remove_file(folder.join(format!("{}.json", self.id))));
        // If it has been moved, it is at least made unreadable.
        _ = self.file.map(|file| replace_content(file, b""));
    }
}

fn replace_content(mut file: File, content: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    // Closing is not enough while a worker process that is being started still shares the handle.
    file.unlock()
}
