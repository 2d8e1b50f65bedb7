//! Looking after a workspace's workflows: renaming, the bin and examples.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rowloom_connectors::files::cannot;
use rowloom_engine::Failure;
use rowloom_plan::{Notice, quoted};
use rowloom_workflow::Workflow;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::files::plain_name;
use super::listing::holds_workflow;
use super::workflows::{not_found, path_of, write};
use crate::refusal::{Body, Refusal, Reply, Valid};
use crate::runs::Subject;
use crate::schedules::Schedule;
use crate::standing::{StandingOrder, is_ordered};
use crate::state::App;
use crate::watches::{StoredWatch, follow_orders};

/// Hidden, so that no Source reads it along with a folder.
const BIN: &str = ".rowloom-bin";
/// Examples keep to this folder, so that they never touch a user's own data.
const EXAMPLE_FOLDER: &str = "examples";

#[derive(rust_embed::Embed)]
#[folder = "../../workflows"]
#[include = "data/*"]
#[include = "*.json"]
#[exclude = "out/*"]
#[exclude = "examples/*"]
#[exclude = ".*"]
struct Examples;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    /// A workflow's file name, without `.json`.
    name: String,
}

#[derive(Serialize, ToSchema)]
pub struct Workspace {
    folder: String,
    examples: Vec<Example>,
    /// Deleted workflows, the latest first.
    bin: Vec<Binned>,
}

#[derive(Serialize, ToSchema)]
pub struct Example {
    name: String,
    title: String,
}

#[derive(Serialize, ToSchema)]
pub struct Binned {
    id: String,
    name: String,
    deleted: String,
}

impl Binned {
    /// An id is the moment, in milliseconds, and then the name.
    fn of(id: &str) -> Option<Self> {
        let (moment, name) = id.split_once('-')?;
        let deleted = chrono::DateTime::from_timestamp_millis(moment.parse().ok()?)?.to_rfc3339();
        Some(Self { id: id.into(), name: name.into(), deleted })
    }
}

fn example(name: &str) -> Option<Workflow> {
    Workflow::parse(&Examples::get(&format!("{}.json", plain_name(name).ok()?))?.data).ok()
}

/// The name, or else the first of `name-2`, `name-3` and so on that neither a file nor a standing order has.
fn free_name(app: &App, wanted: &str) -> Reply<String> {
    let mut name = wanted.to_owned();
    for number in 2.. {
        let file = path_of(app, &name)?;
        if !file.exists() && !is_ordered(&file) {
            break;
        }
        name = format!("{wanted}-{number}");
    }
    Ok(name)
}

/// Moves a workflow's file, and with it its runs, its schedule and its watch.
fn relocate(app: &App, from: &std::path::Path, to: &std::path::Path, name: &str) -> Reply<()> {
    if !holds_workflow(from) {
        return Err(not_found(name));
    }
    let (old, new) = (Subject::Saved(from.to_owned()), Subject::Saved(to.to_owned()));
    let history = old.history();
    std::fs::create_dir_all(to.parent().unwrap_or(to))
        .and_then(|()| std::fs::rename(from, to))
        .map_err(cannot("write", name))?;
    // A name that has a standing order is still a workflow's, whose file was only away.
    match is_ordered(to) {
        true => history.add_to(&new.history()),
        false => history.move_to(&new.history()),
    }
    app.runs.transfer(&old, &new);
    app.watches.transfer(from, to);
    Ok(Schedule::relocate(from, to).and(StoredWatch::relocate(from, to))?)
}

/// Says where the workspace is, and lists the examples and the bin.
#[utoipa::path(get, path = "/api/workspace", responses((status = OK, description = "The workspace.", body = Workspace)))]
pub async fn workspace(State(app): State<Arc<App>>) -> Json<Workspace> {
    let listed = |file: std::borrow::Cow<str>| {
        let name = file.strip_suffix(".json")?;
        Some(Example { name: name.into(), title: example(name)?.name? })
    };
    let files = app.scope.resolve_own(BIN).ok().and_then(|bin| bin.read_dir().ok()).into_iter().flatten().flatten();
    let mut bin =
        Vec::from_iter(files.filter_map(|file| Binned::of(file.file_name().to_str()?.strip_suffix(".json")?)));
    bin.sort_by(|a, b| b.id.cmp(&a.id));
    Json(Workspace {
        folder: app.scope.base().to_string_lossy().into(),
        examples: Examples::iter().filter_map(listed).collect(),
        bin,
    })
}

/// Copies an example into the workspace, with its data below `examples`. No file is replaced.
#[utoipa::path(post, path = "/api/examples/{name}", params(("name" = String, Path)), responses(
    (status = OK, description = "The new workflow.", body = Named),
    (status = "4XX", description = "There is no such example.", body = Failure)))]
pub async fn copy_example(State(app): State<Arc<App>>, Valid(Path(name)): Valid<Path<String>>) -> Reply<Json<Named>> {
    let mut workflow = example(&name).ok_or_else(|| not_found(&name))?;
    for path in workflow.nodes.iter_mut().filter_map(|node| node.config.get_mut("path")) {
        *path = format!("{EXAMPLE_FOLDER}/{}", path.as_str().unwrap_or_default()).into();
    }
    let copy = move |app: &App| {
        for (file, content) in Examples::iter()
            .filter(|file| file.starts_with("data/"))
            .filter_map(|file| Some((file.clone(), Examples::get(&file)?)))
        {
            let path = app.scope.resolve(format!("{EXAMPLE_FOLDER}/{file}"))?;
            (!path.exists()).then(|| write(path, &file, &content.data)).transpose()?;
        }
        let name = free_name(app, &name)?;
        write(path_of(app, &name)?, &name, &workflow.to_bytes()).map(|()| Json(Named { name }))
    };
    app.in_turn(copy).await?
}

/// Renames a workflow's file. Its runs, its schedule and its watch follow it.
#[utoipa::path(post, path = "/api/workflows/{name}/rename", params(("name" = String, Path)), request_body = Named, responses(
    (status = NO_CONTENT, description = "It has its new name."),
    (status = "4XX", description = "It does not exist (404), or the name is taken (409).", body = Failure)))]
pub async fn rename_workflow(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Body(to): Body<Named>,
) -> Reply<StatusCode> {
    app.in_turn(move |app| rename(app, &name, &to)).await?
}

fn rename(app: &App, name: &str, to: &Named) -> Reply<StatusCode> {
    let (from, target) = (path_of(app, name)?, path_of(app, &to.name)?);
    if target.exists() && target != from {
        let notice = Notice::error(
            "workflow.exists",
            format!("There is a file {} already.", quoted(&format!("{}.json", to.name))),
        );
        return Err(Refusal::new(StatusCode::CONFLICT, notice.hint("Choose another name.")));
    }
    let renamed = target.with_file_name(format!("{}.json", to.name));
    relocate(app, &from, &renamed, name)?;
    Ok(StatusCode::NO_CONTENT)
}

/// Moves a workflow to the bin, a hidden folder of the workspace. Its runs are stopped, and its schedule and its
/// watch rest until it is restored.
#[utoipa::path(delete, path = "/api/workflows/{name}", params(("name" = String, Path)), responses(
    (status = OK, description = "It is in the bin.", body = Binned),
    (status = "4XX", description = "It does not exist.", body = Failure)))]
pub async fn delete_workflow(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
) -> Reply<Json<Binned>> {
    let shared = app.clone();
    let delete = move |app: &App| {
        let id = format!("{}-{name}", chrono::Utc::now().timestamp_millis());
        let binned = app.scope.resolve_own(format!("{BIN}/{id}.json"))?;
        relocate(app, &path_of(app, &name)?, &binned, &name)?;
        app.runs.stop_all_of(&Subject::Saved(binned.to_path_buf()), None);
        follow_orders(&shared);
        Binned::of(&id).map(Json).ok_or_else(|| not_found(&name))
    };
    app.in_turn(delete).await?
}

/// Takes a workflow out of the bin, under another name if its own is taken.
#[utoipa::path(post, path = "/api/bin/{id}/restore", params(("id" = String, Path)), responses(
    (status = OK, description = "It is back.", body = Named),
    (status = "4XX", description = "It is not in the bin.", body = Failure)))]
pub async fn restore_workflow(State(app): State<Arc<App>>, Valid(Path(id)): Valid<Path<String>>) -> Reply<Json<Named>> {
    let restore = move |app: &App| {
        let name = free_name(app, &Binned::of(plain_name(&id)?).ok_or_else(|| not_found(&id))?.name)?;
        relocate(app, &app.scope.resolve_own(format!("{BIN}/{id}.json"))?, &path_of(app, &name)?, &id)?;
        Ok(Json(Named { name }))
    };
    app.in_turn(restore).await?
}
