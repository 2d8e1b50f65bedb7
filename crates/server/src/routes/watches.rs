//! Switching a saved workflow's watch on and off.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rowloom_engine::Failure;
use serde::Deserialize;
use utoipa::ToSchema;

use super::workflows::path_of;
use crate::refusal::{Body, Reply, Valid};
use crate::standing::StandingOrder;
use crate::state::App;
use crate::watches::{StoredWatch, WatchState, follow_orders};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WatchRequest {
    /// The seconds between looks at connections. Without it, only files are watched.
    #[schema(nullable = false, minimum = 1)]
    every: Option<u32>,
}

/// Says whether a workflow is being watched, and how its latest round ended.
#[utoipa::path(get, path = "/api/workflows/{name}/watch", params(("name" = String, Path)), responses(
    (status = OK, description = "The state.", body = WatchState)))]
pub async fn watch_state(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
) -> Reply<Json<WatchState>> {
    Ok(Json(app.watches.state(&path_of(&app, &name)?)))
}

/// Runs the saved workflow now, and again whenever it or its inputs change. For one that is being watched, it only
/// sets the interval.
#[utoipa::path(put, path = "/api/workflows/{name}/watch", params(("name" = String, Path)), request_body = WatchRequest, responses(
    (status = NO_CONTENT, description = "It is being watched."),
    (status = "4XX", description = "It is not saved, or cannot be watched.", body = Failure)))]
pub async fn start_watch(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Body(WatchRequest { every }): Body<WatchRequest>,
) -> Reply<StatusCode> {
    let (_saving, file) = (app.saving.lock(), path_of(&app, &name)?);
    let mut order = StoredWatch::of(&file).unwrap_or_else(|| StoredWatch::new(&app.scope, &file));
    order.every = every;
    order.settings(&app.scope).workflow()?;
    order.save()?;
    follow_orders(&app);
    Ok(StatusCode::NO_CONTENT)
}

/// Stops watching. A round that is under way is stopped too.
#[utoipa::path(delete, path = "/api/workflows/{name}/watch", params(("name" = String, Path)), responses(
    (status = NO_CONTENT, description = "It is not being watched.")))]
pub async fn end_watch(State(app): State<Arc<App>>, Valid(Path(name)): Valid<Path<String>>) -> Reply<StatusCode> {
    let _saving = app.saving.lock();
    StoredWatch::remove(&path_of(&app, &name)?);
    follow_orders(&app);
    Ok(StatusCode::NO_CONTENT)
}
