//! Runs: starting, following and stopping them.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use rowloom_engine::Failure;
use rowloom_engine::history::{RunSummary, Trigger};
use rowloom_plan::{Hash, Notice};
use rowloom_workflow::Workflow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::workflows::path_of;
use crate::refusal::{Body, Refusal, Reply, Valid};
use crate::runs::{LiveRun, RunEvent, Subject, Ticket};
use crate::state::App;
use crate::watches::WatchStatus;

/// A workflow with no file goes by `unsaved:` and a UUID of its client's choosing. No file's name has a colon.
pub fn subject_of(app: &App, name: &str) -> Reply<Subject> {
    match name.strip_prefix("unsaved:").and_then(|id| Uuid::try_parse(id).ok()) {
        Some(id) => Ok(Subject::Unsaved(app.scope.base().join(format!(".unsaved-{id}")))),
        None => Ok(Subject::Saved(path_of(app, name)?.to_path_buf())),
    }
}

pub fn no_such_run(hint: &str) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, Notice::error("run.not_found", "There is no such run.").hint(hint))
}

fn present_event(app: &App, id: Uuid) -> Reply<RunEvent> {
    app.runs.event(id).ok_or_else(|| no_such_run("Runs are forgotten when the server stops, except in History."))
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IfRunning {
    Wait,
    Refuse,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RunRequest {
    #[schema(value_type = Workflow)]
    workflow: serde_json::Value,
    /// The workflow whose run it is: its file's name, or for one with no file, `unsaved:` and a UUID. Without it, the
    /// run goes in no history, and takes turns with runs of the very same document.
    #[schema(nullable = false)]
    name: Option<String>,
    /// What to list the run as, if its workflow has no file.
    #[schema(nullable = false)]
    title: Option<String>,
    /// What to do if a run of the workflow is under way. It waits, unless told otherwise.
    #[schema(nullable = false)]
    if_running: Option<IfRunning>,
}

#[derive(Serialize, ToSchema)]
pub struct StartedRun {
    id: Uuid,
}

/// Starts a run, which writes every output or none. Runs of one workflow take turns.
#[utoipa::path(post, path = "/api/runs", request_body = RunRequest, responses(
    (status = ACCEPTED, description = "It has started, or waits for its turn. Its events say how it ends.", body = StartedRun),
    (status = "4XX", description = "The document cannot be read, or it was not to wait (409).", body = Failure)))]
pub async fn start_run(
    State(app): State<Arc<App>>,
    Body(request): Body<RunRequest>,
) -> Reply<(StatusCode, Json<StartedRun>)> {
    let workflow = Workflow::from_json(request.workflow)?;
    let _saving = app.saving.lock();
    let subject = match request.name {
        Some(name) => subject_of(&app, &name)?,
        None => Subject::Nameless(Hash::of(&workflow.to_bytes())),
    };
    if request.if_running == Some(IfRunning::Refuse) && !app.runs.live(Some(&subject)).is_empty() {
        let notice = Notice::error("run.under_way", "Another run of this workflow is under way.");
        return Err(Refusal::new(StatusCode::CONFLICT, notice.hint("Wait for it, or stop it.")));
    }
    let ticket = Ticket::take(&app, subject, Trigger::Canvas, request.title.or_else(|| workflow.name.clone()));
    let id = ticket.id;
    tokio::spawn(async move {
        ticket.turn().await;
        ticket.run(Ok(workflow), |_| {}).await;
    });
    Ok((StatusCode::ACCEPTED, Json(StartedRun { id })))
}

/// Lists the runs that are under way or waiting, however they were started.
#[utoipa::path(get, path = "/api/runs", responses(
    (status = OK, description = "The runs, in the order that they came.", body = Vec<LiveRun>)))]
pub async fn list_runs(State(app): State<Arc<App>>) -> Json<Vec<LiveRun>> {
    Json(app.runs.live(None))
}

#[derive(Serialize, ToSchema)]
pub struct Activity {
    /// The run under way, and then those that wait for it.
    runs: Vec<LiveRun>,
    /// The run that ended last.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    latest: Option<RunSummary>,
    /// Absent unless it is being watched.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    watch: Option<WatchStatus>,
}

/// Says what one workflow is doing. It answers at once, and is cheap enough to ask often.
#[utoipa::path(get, path = "/api/workflows/{name}/activity", params(("name" = String, Path)), responses(
    (status = OK, description = "Its runs and its watch.", body = Activity)))]
pub async fn activity(State(app): State<Arc<App>>, Valid(Path(name)): Valid<Path<String>>) -> Reply<Json<Activity>> {
    let subject = subject_of(&app, &name)?;
    let look = move |app: &App| {
        // In this order, so that a run which ends meanwhile is in one or the other.
        let (runs, latest) = (app.runs.live(Some(&subject)), app.runs.latest(&subject));
        let watch = subject.file().map(|file| app.watches.state(file).status).filter(|status| status.watching);
        Activity { runs, latest: latest.map(|run| run.summary()), watch }
    };
    Ok(Json(app.blocking(look).await?))
}

/// Follows a run as server-sent events: its present state, then each change, up to `finished`.
#[utoipa::path(get, path = "/api/runs/{id}/events", params(("id" = Uuid, Path)), responses(
    (status = OK, description = "Each event's data is one of these.", body = RunEvent, content_type = "text/event-stream"),
    (status = "4XX", description = "There is no such run.", body = Failure)))]
pub async fn follow_run(State(app): State<Arc<App>>, Valid(Path(id)): Valid<Path<Uuid>>) -> Reply<impl IntoResponse> {
    let first = present_event(&app, id)?;
    let later = stream::unfold((app, first.clone()), move |(app, told)| async move {
        let RunEvent::Progress(progress) = told else { return None };
        let event = app.runs.event_after(id, &progress).await?;
        Some((event.clone(), (app, event)))
    });
    let events = stream::iter([first]).chain(later).map(|event| sse::Event::default().json_data(event));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

/// Stops a run, leaving every output as it was. It does nothing to one that is already replacing its outputs.
#[utoipa::path(post, path = "/api/runs/{id}/cancel", params(("id" = Uuid, Path)), responses(
    (status = NO_CONTENT, description = "It has been told to stop. Its events say how it ends."),
    (status = "4XX", description = "There is no such run.", body = Failure)))]
pub async fn cancel_run(State(app): State<Arc<App>>, Valid(Path(id)): Valid<Path<Uuid>>) -> Reply<StatusCode> {
    present_event(&app, id)?;
    app.runs.stop(id);
    Ok(StatusCode::NO_CONTENT)
}
