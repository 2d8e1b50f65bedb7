//! Saved workflows: `{name}.json` in the workspace.

use std::io::{ErrorKind, Write};
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use rowloom_connectors::files::{SafePath, Staged, cannot};
use rowloom_engine::Failure;
use rowloom_plan::{Notice, quoted};
use rowloom_workflow::{Graph, PaiCommand, Workflow};
use serde::Deserialize;
use utoipa::ToSchema;

use super::files::plain_name;
use crate::refusal::{Body, Refusal, Reply, Valid};
use crate::state::App;

type Tagged = [(HeaderName, String); 1];

fn tag(bytes: &[u8]) -> String {
    format!("\"{}\"", &blake3::hash(bytes).to_hex()[..32])
}

pub fn path_of(app: &App, name: &str) -> Reply<SafePath> {
    Ok(app.scope.resolve(format!("{}.json", plain_name(name)?))?)
}

pub fn not_found(name: &str) -> Refusal {
    let notice = Notice::error("workflow.not_found", format!("There is no workflow {}.", quoted(name)));
    Refusal::new(StatusCode::NOT_FOUND, notice.hint("/api/workflows lists them."))
}

/// Writes a whole file, or nothing.
pub fn write(path: SafePath, name: &str, bytes: &[u8]) -> Reply<()> {
    let staged = Staged::new(path, name, false)?;
    staged
        .open()
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_data()))
        .map_err(cannot("write", name))?;
    Ok(staged.commit()?)
}

/// Where a workflow lives, and what is there now.
fn stored(app: &App, name: &str) -> Reply<(SafePath, Option<Vec<u8>>)> {
    let path = path_of(app, name)?;
    match std::fs::read(&path) {
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok((path, None)),
        read => Ok((path, Some(read.map_err(cannot("read", &format!("{name}.json")))?))),
    }
}

/// Gives a saved workflow.
#[utoipa::path(get, path = "/api/workflows/{name}", params(("name" = String, Path, description = "The file's name, without .json.")), responses(
    (status = OK, description = "The workflow.", body = Workflow, headers(("ETag" = String, description = "What If-Match must say to replace it."))),
    (status = "4XX", description = "It does not exist (404), or cannot be read.", body = Failure)))]
pub async fn open_workflow(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
) -> Reply<(Tagged, Json<Workflow>)> {
    let absent = not_found(&name);
    let bytes = app.blocking(move |app| stored(app, &name)).await??.1.ok_or(absent)?;
    Ok(([(header::ETAG, tag(&bytes))], Json(Workflow::parse(&bytes)?)))
}

/// Saves a workflow, finished or not. Replacing one needs the ETag that it was opened with.
#[utoipa::path(put, path = "/api/workflows/{name}", request_body = Workflow,
    params(
        ("name" = String, Path, description = "The file's name, without .json."),
        ("If-Match" = Option<String>, Header, nullable = false, description = "The ETag of the version to replace.")),
    responses(
        (status = OK, description = "It was replaced.", headers(("ETag" = String))),
        (status = CREATED, description = "It was created.", headers(("ETag" = String))),
        (status = "4XX", description = "It has changed since (412), exists and If-Match is missing (428), or is not a graph.", body = Failure)))]
pub async fn save_workflow(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    headers: HeaderMap,
    Body(json): Body<serde_json::Value>,
) -> Reply<(StatusCode, Tagged)> {
    let workflow = Workflow::from_json(json)?;
    Graph::new(&workflow)?;
    let save = move |app: &App| {
        let (path, old) = stored(app, &name)?;
        require_match(
            headers.get(header::IF_MATCH).map(|value| value.to_str().unwrap_or_default()),
            old.as_deref(),
            &name,
        )?;
        let bytes = workflow.to_bytes();
        write(path, &name, &bytes)?;
        Ok((if old.is_some() { StatusCode::OK } else { StatusCode::CREATED }, [(header::ETAG, tag(&bytes))]))
    };
    app.in_turn(save).await?
}

fn require_match(expected: Option<&str>, old: Option<&[u8]>, name: &str) -> Reply<()> {
    let (status, code, what) = match (expected, old.map(tag)) {
        (None, None) => return Ok(()),
        (Some(tags), Some(current)) if tags.split(',').any(|tag| [current.as_str(), "*"].contains(&tag.trim())) => {
            return Ok(());
        }
        (None, Some(_)) => (StatusCode::PRECONDITION_REQUIRED, "workflow.exists", "already exists"),
        (Some(_), Some(_)) => (StatusCode::PRECONDITION_FAILED, "workflow.stale", "has changed since it was opened"),
        (Some(_), None) => (StatusCode::PRECONDITION_FAILED, "workflow.stale", "has been deleted since it was opened"),
    };
    let hint = "Save under another name, or open it again and send its ETag as If-Match.";
    Err(Refusal::new(status, Notice::error(code, format!("The workflow {} {what}.", quoted(name))).hint(hint)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PaiRequest {
    command: String,
}

/// Gives the workflow that a PAI `appendColumns` command means, on the tables in the workspace. Nothing is run.
#[utoipa::path(post, path = "/api/pai", request_body = PaiRequest, responses(
    (status = OK, description = "The workflow.", body = Workflow),
    (status = "4XX", description = "The command is wrong.", body = Failure)))]
pub async fn from_pai(State(app): State<Arc<App>>, Body(request): Body<PaiRequest>) -> Reply<Json<Workflow>> {
    let exists = |name: &str| app.scope.resolve(name).is_ok_and(|path| path.exists());
    Ok(Json(PaiCommand::from_text(&request.command)?.workflow(exists, "".as_ref())?))
}
