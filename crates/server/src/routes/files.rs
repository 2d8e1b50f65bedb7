//! The workspace's data files.

use std::fs::{File, Metadata};
use std::path::Path;
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, Request, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use chrono::{DateTime, SecondsFormat, Utc};
use futures_util::{Stream, TryStreamExt};
use rowloom_connectors::files::{Staged, cannot, slashed};
use rowloom_engine::Failure;
use rowloom_plan::{Format, Notice, quoted};
use rowloom_workflow::Workflow;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tower_http::services::ServeFile;
use utoipa::{IntoParams, ToSchema};
use walkdir::WalkDir;

use crate::refusal::{Refusal, Reply, Valid};
use crate::state::App;

pub const UPLOAD_FOLDER: &str = "data";
const LARGEST_UPLOAD: u64 = 50_000_000_000;
/// A workspace may be a whole home folder, so the listing looks at no more entries than this.
const MOST_ENTRIES: usize = 50_000;

#[derive(Serialize, ToSchema)]
pub struct WorkspaceFile {
    /// Relative to the workspace, with forward slashes.
    path: String,
    size: u64,
    modified: String,
}

impl WorkspaceFile {
    fn new(path: String, about: &Metadata) -> Self {
        Self { path, size: about.len(), modified: modified(about) }
    }
}

pub fn modified(about: &Metadata) -> String {
    DateTime::<Utc>::from(about.modified().unwrap_or(std::time::UNIX_EPOCH))
        .to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// Accepts a name that is one visible file's on every system.
pub fn plain_name(name: &str) -> Reply<&str> {
    let is_odd = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    if name.trim().is_empty() || name.len() > 200 || name.starts_with('.') || name.contains(is_odd) {
        let hint = r#"Use up to 200 characters, with no leading dot and none of / \ : * ? " < > |."#;
        return Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            Notice::error("request.name", format!("{} cannot be a file's name.", quoted(name))).hint(hint),
        ));
    }
    Ok(name)
}

/// Lists the files in the workspace that a Source can read.
#[utoipa::path(get, path = "/api/files", responses((status = OK, description = "The files, in natural order.", body = Vec<WorkspaceFile>)))]
pub async fn list_files(State(app): State<Arc<App>>) -> Reply<Json<Vec<WorkspaceFile>>> {
    let list = |app: &App| {
        let is_visible = |entry: &walkdir::DirEntry| {
            !entry.file_name().to_string_lossy().starts_with(['.', '~']) && entry.file_name() != "node_modules"
        };
        let entries = WalkDir::new(app.scope.base())
            .min_depth(1)
            .into_iter()
            .filter_entry(is_visible)
            .flatten()
            .take(MOST_ENTRIES);
        let file = |entry: walkdir::DirEntry| {
            Format::by_extension(entry.path()).filter(|_| !Workflow::is_at(entry.path()))?;
            let about = app.scope.resolve(entry.path()).ok()?.metadata().ok().filter(Metadata::is_file)?;
            Some(WorkspaceFile::new(slashed(entry.path().strip_prefix(app.scope.base()).ok()?), &about))
        };
        let mut files: Vec<_> = entries.filter_map(file).collect();
        files.sort_by(|a, b| natord::compare_ignore_case(&a.path, &b.path));
        files
    };
    Ok(Json(app.blocking(list).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Upload {
    /// The file's name, with no folder.
    name: String,
    /// Replaces a different file of that name, instead of taking a new name.
    #[serde(default)]
    replace: bool,
    /// Answers 409 if a different file has that name, instead of taking a new name.
    #[serde(default)]
    keep_name: bool,
}

/// Stores a file in the workspace's `data` folder. Unless told to, it never replaces one.
#[utoipa::path(post, path = "/api/files", params(Upload), request_body(content = String, content_type = "application/octet-stream"), responses(
    (status = OK, description = "Where it was stored.", body = WorkspaceFile),
    (status = "4XX", description = "It cannot be stored under that name.", body = Failure)))]
pub async fn upload_file(
    State(app): State<Arc<App>>,
    Valid(Query(upload)): Valid<Query<Upload>>,
    request: Request,
) -> Reply<Json<WorkspaceFile>> {
    let wanted = format!("{UPLOAD_FOLDER}/{}", stored_name(&upload.name)?);
    within_limit(axum::body::HttpBody::size_hint(request.body()).lower())?;
    let staged = Staged::new(app.scope.resolve(&wanted)?, &wanted, false)?;
    let file = staged.open().map_err(cannot("write", &wanted))?;
    receive(request.into_body().into_data_stream(), file, &wanted, &mut 0).await?;
    Ok(Json(app.in_turn(move |app| place(app, staged, &wanted, &upload)).await??))
}

/// The name that an uploaded file or folder takes.
pub fn stored_name(name: &str) -> Reply<String> {
    // In a Source's path, "${" would start a parameter.
    Ok(plain_name(name)?.replace("${", "$_{"))
}

fn within_limit(size: u64) -> Reply<u64> {
    let notice = || {
        Notice::error("limit.upload", "An upload may be at most 50 GB.")
            .hint("Copy the file into the workspace instead.")
    };
    if size > LARGEST_UPLOAD { Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, notice())) } else { Ok(size) }
}

pub fn cut_short() -> Refusal {
    Refusal::request(StatusCode::BAD_REQUEST, "the upload was cut short.")
}

/// Writes a body to a file, and adds its length to `size`, which is that of the whole upload.
pub async fn receive<E>(
    mut body: impl Stream<Item = Result<Bytes, E>> + Unpin,
    file: File,
    name: &str,
    size: &mut u64,
) -> Reply<()> {
    let mut file = tokio::fs::File::from_std(file);
    while let Some(bytes) = body.try_next().await.map_err(|_| cut_short())? {
        *size = within_limit(*size + bytes.len() as u64)?;
        file.write_all(&bytes).await.map_err(cannot("write", name))?;
    }
    Ok(file.flush().await.and(file.sync_data().await).map_err(cannot("write", name))?)
}

/// `sales`, `sales_2`, `sales_3` and so on.
pub fn numbered(stem: &str) -> impl Iterator<Item = String> {
    (1..).map(move |number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") })
}

/// Gives the upload the first name that is free, or that already holds the same bytes.
fn place(app: &App, mut staged: Staged, wanted: &str, upload: &Upload) -> Reply<WorkspaceFile> {
    let (stem, extension) = split_extension(wanted);
    let hash =
        |path: &Path| File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize())).ok();
    let size = |path: &Path| path.metadata().map(|about| about.len()).ok();
    for path in numbered(stem).map(|stem| stem + extension) {
        let target = app.scope.resolve(&path)?;
        if upload.replace || !target.exists() {
            staged.retarget(target.clone());
            staged.commit()?;
        } else if size(&target) != size(staged.path()) || hash(&target) != hash(staged.path()) {
            if upload.keep_name {
                let notice = Notice::error("file.exists", format!("A different file is at {}.", quoted(&path)));
                return Err(Refusal::new(StatusCode::CONFLICT, notice.hint("Replace it, or choose another name.")));
            }
            continue;
        }
        let about = target.metadata().map_err(cannot("read", &path))?;
        return Ok(WorkspaceFile::new(path, &about));
    }
    Err(Notice::internal("every name is taken").into())
}

/// The extension is all that tells the format, as in `.csv.gz`.
fn split_extension(path: &str) -> (&str, &str) {
    let stem_of = |path: &str| path.rfind('.').unwrap_or(path.len());
    let is_double = Format::is_gzip(path) && Format::by_extension(Path::new(path)).is_some();
    path.split_at(if is_double { stem_of(&path[..stem_of(path)]) } else { stem_of(path) })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Download {
    /// Relative to the workspace.
    path: String,
}

/// Downloads a file, such as a run's output.
#[utoipa::path(get, path = "/api/files/content", params(Download), responses(
    (status = OK, description = "The file's bytes.", body = String, content_type = "application/octet-stream"),
    (status = "4XX", description = "It is not a file in the workspace.", body = Failure)))]
pub async fn download_file(
    State(app): State<Arc<App>>,
    Valid(Query(Download { path })): Valid<Query<Download>>,
    request: Request,
) -> Reply<impl IntoResponse> {
    let file = app.scope.resolve(&path)?;
    if !file.is_file() {
        let notice = Notice::error("file.not_found", format!("There is no file {}.", quoted(&path)))
            .hint("/api/files lists them.");
        return Err(Refusal::new(StatusCode::NOT_FOUND, notice));
    }
    attachment(&file, request).await
}

pub async fn attachment(file: &Path, request: Request) -> Reply<impl IntoResponse + use<>> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let response = ServeFile::new(file).try_call(request).await.map_err(cannot("read", &name))?;
    let name = crate::access::encoded(&name);
    // Always saved and never shown, so that a page among the data cannot run as Rowloom's own.
    Ok((
        [
            (header::CONTENT_TYPE, "application/octet-stream".into()),
            (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
        ],
        response,
    ))
}
