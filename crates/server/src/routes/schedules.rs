//! Switching a saved workflow's schedule on and off.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rowloom_engine::Failure;
use rowloom_engine::history::Trigger;

use super::listing::holds_workflow;
use super::workflows::{not_found, path_of};
use crate::refusal::{Body, Reply, Valid};
use crate::runs::Subject;
use crate::schedules::{Schedule, ScheduleState, Timing};
use crate::standing::StandingOrder;
use crate::state::App;

/// Runs the saved workflow at set times from now on, and forgets its missed and failed runs.
#[utoipa::path(put, path = "/api/workflows/{name}/schedule", params(("name" = String, Path)), request_body = Timing, responses(
    (status = OK, description = "It is on.", body = ScheduleState),
    (status = "4XX", description = "It is not saved, or the timing is wrong.", body = Failure)))]
pub async fn set_schedule(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Body(timing): Body<Timing>,
) -> Reply<Json<ScheduleState>> {
    let (_turn, file) = (app.saving.lock(), path_of(&app, &name)?);
    if !holds_workflow(&file) && Schedule::of(&file).is_none() {
        return Err(not_found(&name));
    }
    let schedule = Schedule::new(&file, timing);
    let state = schedule.state()?;
    schedule.save()?;
    Ok(Json(state))
}

/// Switches the schedule off. A run that is under way goes on.
#[utoipa::path(delete, path = "/api/workflows/{name}/schedule", params(("name" = String, Path)), responses(
    (status = NO_CONTENT, description = "It is off.")))]
pub async fn end_schedule(State(app): State<Arc<App>>, Valid(Path(name)): Valid<Path<String>>) -> Reply<StatusCode> {
    let (_turn, file) = (app.saving.lock(), path_of(&app, &name)?);
    Schedule::remove(&file);
    app.runs.stop_waiting(&Subject::Saved(file.to_path_buf()), Trigger::Schedule);
    Ok(StatusCode::NO_CONTENT)
}
