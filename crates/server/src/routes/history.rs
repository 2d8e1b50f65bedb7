//! A workflow's past runs, and the files that they wrote.

use std::fs::File;
use std::io;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use rowloom_connectors::files::{SafePath, cannot, slashed};
use rowloom_engine::Failure;
use rowloom_engine::history::PastRun;
use rowloom_plan::{Notice, quoted};
use serde::Deserialize;
use tempfile::TempDir;
use utoipa::ToSchema;
use walkdir::WalkDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::files::attachment;
use super::runs::{no_such_run, subject_of};
use super::workflows::path_of;
use crate::refusal::{Body, Refusal, Reply, Valid};
use crate::runs::Subject;
use crate::state::App;

const SHOWN_RUNS: usize = 50;

fn find(app: &App, name: &str, id: &str) -> Reply<PastRun> {
    let run = app.runs.past(&subject_of(app, name)?, id);
    let mut run = run.ok_or_else(|| no_such_run("Only a workflow's latest runs are kept."))?;
    run.check_outputs(&app.scope);
    Ok(run)
}

/// Lists a workflow's latest runs, wherever they were started, the latest first.
#[utoipa::path(get, path = "/api/workflows/{name}/runs", params(("name" = String, Path)), responses(
    (status = OK, description = "The runs that have ended.", body = Vec<PastRun>)))]
pub async fn past_runs(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
) -> Reply<Json<Vec<PastRun>>> {
    let history = subject_of(&app, &name)?.history();
    Ok(Json(app.blocking(move |app| history.compared(SHOWN_RUNS, &app.scope)).await?))
}

/// Gives one past run, without its changes.
#[utoipa::path(get, path = "/api/workflows/{name}/runs/{id}", params(("name" = String, Path), ("id" = String, Path)), responses(
    (status = OK, description = "The run.", body = PastRun),
    (status = "4XX", description = "There is no such run.", body = Failure)))]
pub async fn past_run(
    State(app): State<Arc<App>>,
    Valid(Path((name, id))): Valid<Path<(String, String)>>,
) -> Reply<Json<PastRun>> {
    app.blocking(move |app| find(app, &name, &id).map(Json)).await?
}

/// Downloads what a node wrote in a run, for as long as that is still there. A folder comes as a zip file.
#[utoipa::path(get, path = "/api/workflows/{name}/runs/{id}/outputs/{node}",
    params(("name" = String, Path), ("id" = String, Path), ("node" = String, Path)), responses(
    (status = OK, description = "The file's bytes.", body = String, content_type = "application/octet-stream"),
    (status = "4XX", description = "There is no such run, or the output has changed since (410).", body = Failure)))]
pub async fn download_output(
    State(app): State<Arc<App>>,
    Valid(Path((name, id, node))): Valid<Path<(String, String, String)>>,
    request: Request,
) -> Reply<impl IntoResponse> {
    let prepare = move |app: &App| -> Reply<_> {
        let output = intact_output(app, &name, &id, &node)?;
        if !output.is_dir() {
            return Ok((output.to_path_buf(), None));
        }
        let folder_name = output.file_name().unwrap_or_default().to_string_lossy();
        let (archive, scratch) = zipped(&output, &folder_name).map_err(cannot("read", &folder_name))?;
        // Packing takes time, in which another run may have replaced some of it.
        intact_output(app, &name, &id, &node)?;
        Ok((archive, Some(scratch)))
    };
    // The file is open by the time its scratch folder goes.
    let (file, _scratch) = app.blocking(prepare).await??;
    attachment(&file, request).await
}

fn intact_output(app: &App, name: &str, id: &str, node: &str) -> Reply<SafePath> {
    let run = find(app, name, id)?;
    let written = run.record.report.outputs.iter().find(|output| output.node == node && output.connection.is_none());
    let Some(output) = written else {
        let notice = Notice::error("file.not_found", format!("{} wrote no file in that run.", quoted(node)));
        return Err(Refusal::new(StatusCode::NOT_FOUND, notice.hint("The run's report lists its outputs.")));
    };
    let path = app.scope.resolve(&output.path)?;
    if run.intact.get(&output.path) != Some(&true) {
        let message = format!("{} is no longer as that run left it.", quoted(&output.path));
        let notice =
            Notice::error("run.output_changed", message).hint("/api/files/content gives the file as it is now.");
        return Err(Refusal::new(StatusCode::GONE, notice));
    }
    Ok(path)
}

/// Packs a folder's visible files, without following links, into a scratch folder.
fn zipped(folder: &std::path::Path, name: &str) -> io::Result<(std::path::PathBuf, TempDir)> {
    let scratch = rowloom_engine::scratch_folder()?;
    let archive = scratch.path().join(format!("{name}.zip"));
    let mut zip = ZipWriter::new(File::create(&archive)?);
    let is_visible = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let below = slashed(entry.path().strip_prefix(folder).map_err(io::Error::other)?);
            let options = SimpleFileOptions::default().large_file(entry.metadata()?.len() > u64::from(u32::MAX / 2));
            zip.start_file(format!("{name}/{below}"), options)?;
            io::copy(&mut File::open(entry.path())?, &mut zip)?;
        }
    }
    zip.finish()?;
    Ok((archive, scratch))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Adoption {
    /// The name that it had until it was saved: `unsaved:` and a UUID.
    from: String,
}

/// Gives a saved workflow the runs that it had before it was first saved, even those still under way.
#[utoipa::path(post, path = "/api/workflows/{name}/adopt", params(("name" = String, Path)), request_body = Adoption, responses(
    (status = NO_CONTENT, description = "They are now its runs."),
    (status = "4XX", description = "A name is wrong.", body = Failure)))]
pub async fn adopt_runs(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Body(Adoption { from }): Body<Adoption>,
) -> Reply<StatusCode> {
    let (from @ Subject::Unsaved(_), file) = (subject_of(&app, &from)?, path_of(&app, &name)?) else {
        return Err(Refusal::request(StatusCode::BAD_REQUEST, "only an unsaved workflow's runs can be adopted."));
    };
    let adopt = move |app: &App| {
        let (_saving, to) = (app.saving.lock(), Subject::Saved(file.to_path_buf()));
        from.history().add_to(&to.history());
        app.runs.transfer(&from, &to);
    };
    app.blocking(adopt).await?;
    Ok(StatusCode::NO_CONTENT)
}
