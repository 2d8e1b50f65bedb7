//! The list of a workspace's workflows, with whatever is wrong with each.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rowloom_connectors::files::cannot;
use rowloom_engine::history::{History, RunSummary};
use rowloom_plan::Notice;
use rowloom_workflow::Workflow;
use serde::Serialize;
use utoipa::ToSchema;

use super::files::modified;
use super::workflows::path_of;
use crate::refusal::Reply;
use crate::runs::Subject;
use crate::schedules::{Schedule, ScheduleState};
use crate::standing::{StandingOrder, is_ordered, ordered_files};
use crate::state::App;

/// A JSON file larger than this is data, and is not opened just to list the workflows.
const LARGEST_WORKFLOW: u64 = crate::LARGEST_REQUEST as u64;

#[derive(Serialize, ToSchema)]
pub struct WorkflowEntry {
    /// The file's name, without `.json`.
    name: String,
    /// The name inside the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    title: Option<String>,
    /// Absent while the file is away. It is then listed for the sake of its schedule or its watch.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    modified: Option<String>,
    nodes: usize,
    /// Why it cannot be opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    fault: Option<String>,
    watching: bool,
    /// Why the latest round left the outputs behind the inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    watch_fault: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    schedule: Option<ScheduleState>,
    /// The run that ended last.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    latest: Option<RunSummary>,
}

/// What a file holds, unless that is data. One that is not even JSON counts if it has been run, or looks like a workflow.
fn read_if_meant(file: &Path) -> Option<rowloom_plan::Result<Workflow>> {
    file.metadata().ok().filter(|about| about.is_file() && about.len() <= LARGEST_WORKFLOW)?;
    let bytes = std::fs::read(file).map_err(cannot("read", "the workflow"));
    let has_key =
        |key: &str| bytes.as_ref().is_ok_and(|bytes| bytes.windows(key.len()).any(|part| part == key.as_bytes()));
    let json = bytes.as_ref().map_err(Clone::clone).and_then(|bytes| Workflow::json(bytes));
    let is_meant = match &json {
        Ok(json) => Workflow::is_meant(json),
        Err(_) => History::of(file).runs().next().is_some() || has_key("\"version\"") && has_key("\"nodes\""),
    };
    (is_meant || is_ordered(file)).then(|| json.and_then(Workflow::from_json))
}

/// Sound or damaged.
pub fn holds_workflow(file: &Path) -> bool {
    read_if_meant(file).is_some()
}

fn entry(app: &App, name: String) -> Option<WorkflowEntry> {
    let file = path_of(app, &name).ok()?;
    let away = || Notice::error("workflow.not_found", "Its file is not there, so it cannot run until that is back.");
    let workflow = if !file.exists() && is_ordered(&file) { Err(away()) } else { read_if_meant(&file)? };
    let watch = app.watches.state(&file).status;
    Some(WorkflowEntry {
        name,
        modified: file.metadata().ok().as_ref().map(modified),
        title: workflow.as_ref().ok().and_then(|workflow| workflow.name.clone()),
        nodes: workflow.as_ref().map_or(0, |workflow| workflow.nodes.len()),
        fault: workflow.err().map(|fault| fault.message),
        watching: watch.watching,
        watch_fault: watch.fault,
        schedule: Schedule::of(&file).and_then(|schedule| schedule.state().ok()),
        latest: app.runs.latest(&Subject::Saved(file.to_path_buf())).map(|run| run.summary()),
    })
}

/// Lists the workspace's workflows, the last changed first.
#[utoipa::path(get, path = "/api/workflows", responses((status = OK, description = "The workflows.", body = Vec<WorkflowEntry>)))]
pub async fn list_workflows(State(app): State<Arc<App>>) -> Reply<Json<Vec<WorkflowEntry>>> {
    let list = |app: &App| {
        let present = app.scope.base().read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let name_of = |file: std::path::PathBuf| Some(file.file_name()?.to_str()?.strip_suffix(".json")?.to_owned());
        let names = BTreeSet::from_iter(present.chain(ordered_files(&app.scope)).filter_map(name_of));
        let mut entries = Vec::from_iter(names.into_iter().filter_map(|name| entry(app, name)));
        entries.sort_by(|a, b| b.modified.cmp(&a.modified));
        entries
    };
    Ok(Json(app.blocking(list).await?))
}
