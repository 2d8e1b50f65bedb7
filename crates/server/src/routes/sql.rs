//! A port as SQL.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rowloom_engine::{Answer, Failure, Printed, Question, View};
use rowloom_plan::Dialect;
use serde::Deserialize;
use utoipa::ToSchema;

use super::explore::Place;
use super::inspect::wrong_answer;
use crate::refusal::{Body, Reply};
use crate::state::App;

#[derive(Deserialize, ToSchema)]
pub struct SqlRequest {
    #[serde(flatten)]
    place: Place,
    #[schema(nullable = false)]
    view: Option<View>,
    to: Dialect,
}

/// Gives one query that gives a port's rows.
#[utoipa::path(post, path = "/api/sql", request_body = SqlRequest, responses(
    (status = OK, description = "The query.", body = Printed),
    (status = "4XX", description = "A node fails, or has no exact form in the dialect.", body = Failure)))]
pub async fn printed(State(app): State<Arc<App>>, Body(request): Body<SqlRequest>) -> Reply<Json<Printed>> {
    match request.place.ask(&app, Question::Sql(request.view.unwrap_or_default(), request.to)).await? {
        Answer::Sql(printed) => Ok(Json(printed)),
        _ => Err(wrong_answer()),
    }
}
