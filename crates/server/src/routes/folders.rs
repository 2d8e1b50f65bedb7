//! Uploads of whole folders. A Source reads every file in its folder, so one that came in part would give wrong rows.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Query, Request, State};
use axum::http::{StatusCode, header};
use multer::Multipart;
use rowloom_connectors::files::{SafePath, Staged, cannot};
use rowloom_engine::Failure;
use rowloom_plan::Notice;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::files::{UPLOAD_FOLDER, cut_short, numbered, receive, stored_name};
use crate::refusal::{Refusal, Reply, Valid};
use crate::state::App;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FolderUpload {
    /// The folder's own name.
    name: String,
    /// Puts the files in the folder of that name, over any of the same names, instead of taking a new name.
    #[serde(default)]
    replace: bool,
}

#[derive(Serialize, ToSchema)]
pub struct WorkspaceFolder {
    /// Relative to the workspace, with forward slashes.
    path: String,
}

/// Stores a folder in the workspace's `data` folder, once all of it has arrived.
///
/// Each part of the form is a file, whose `filename` is its path within the folder.
#[utoipa::path(post, path = "/api/folders", params(FolderUpload), request_body(content = String, content_type = "multipart/form-data"), responses(
    (status = OK, description = "Where it was stored.", body = WorkspaceFolder),
    (status = "4XX", description = "It cannot be stored.", body = Failure)))]
pub async fn upload_folder(
    State(app): State<Arc<App>>,
    Valid(Query(upload)): Valid<Query<FolderUpload>>,
    request: Request,
) -> Reply<Json<WorkspaceFolder>> {
    let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let boundary = multer::parse_boundary(content_type.unwrap_or_default())
        .map_err(|_| Refusal::request(StatusCode::BAD_REQUEST, "the body is not multipart/form-data."))?;
    let mut form = Multipart::new(request.into_body().into_data_stream(), boundary);
    let stored = store(&app, upload, &mut form).await;
    // A browser that is still sending takes a refusal for a lost connection.
    while let Ok(Some(_)) = form.next_field().await {}
    Ok(Json(WorkspaceFolder { path: stored? }))
}

async fn store(app: &Arc<App>, upload: FolderUpload, form: &mut Multipart<'_>) -> Reply<String> {
    let wanted = format!("{UPLOAD_FOLDER}/{}", stored_name(&upload.name)?);
    let mut staged = Staged::new(free_place(app, &wanted)?.1, &wanted, true)?;
    let members = receive_members(form, staged.path()).await?;
    app.in_turn(move |app| -> Reply<String> {
        if upload.replace && app.scope.resolve(&wanted)?.is_dir() {
            return move_members(app, &members, staged.path(), &wanted).map(|()| wanted);
        }
        let (path, target) = free_place(app, &wanted)?;
        staged.retarget(target);
        staged.commit()?;
        Ok(path)
    })
    .await?
}

fn free_place(app: &App, wanted: &str) -> Reply<(String, SafePath)> {
    for path in numbered(wanted) {
        let target = app.scope.resolve(&path)?;
        if !target.exists() {
            return Ok((path, target));
        }
    }
    Err(Notice::internal("every name is taken").into())
}

/// Writes the form's files into a folder, and gives their paths within it.
async fn receive_members(form: &mut Multipart<'_>, folder: &Path) -> Reply<Vec<String>> {
    let (mut members, mut size) = (Vec::new(), 0);
    while let Some(part) = form.next_field().await.map_err(|_| cut_short())? {
        let names = part.file_name().unwrap_or_default().split('/').map(stored_name);
        let member = names.collect::<Reply<Vec<_>>>()?.join("/");
        let path = folder.join(&member);
        let file = make_parent(&path).and_then(|()| File::create_new(&path)).map_err(cannot("write", &member))?;
        receive(part, file, &member, &mut size).await?;
        members.push(member);
    }
    if members.is_empty() {
        return Err(Refusal::request(StatusCode::BAD_REQUEST, "the folder has no files."));
    }
    Ok(members)
}

/// Nothing moves until every file is known to have a place.
fn move_members(app: &App, members: &[String], from: &Path, to: &str) -> Reply<()> {
    let mut moves = Vec::new();
    for member in members {
        let (new, name) = (from.join(member), format!("{to}/{member}"));
        let target = app.scope.resolve(&name)?;
        Staged::check(&target, &name, false)?;
        make_parent(&target).map_err(cannot("write", &name))?;
        // A private file stays private.
        if let Ok(old) = target.metadata() {
            fs::set_permissions(&new, old.permissions()).map_err(cannot("write", &name))?;
        }
        moves.push((new, target, name));
    }
    for (new, target, name) in &moves {
        fs::rename(new, target).map_err(cannot("write", name))?;
    }
    Ok(())
}

fn make_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
