//! Help with editing a workflow. Each gives advice or a new document, and changes nothing itself.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rowloom_engine::{Answer, Failure, KeySuggestion, Question, Task};
use rowloom_plan::Fetch;
use rowloom_workflow::{Edit, Followed, Remap, Workflow};
use serde::Deserialize;
use utoipa::ToSchema;

use super::explore::Place;
use super::inspect::wrong_answer;
use crate::refusal::{Body, Reply};
use crate::state::App;

/// Suggests keys for a node with two inputs, the likeliest first.
#[utoipa::path(post, path = "/api/join-keys", request_body = Place, responses(
    (status = OK, description = "The suggestions.", body = Vec<KeySuggestion>),
    (status = "4XX", description = "An input is missing or fails.", body = Failure)))]
pub async fn join_keys(State(app): State<Arc<App>>, Body(place): Body<Place>) -> Reply<Json<Vec<KeySuggestion>>> {
    match place.ask(&app, Question::Keys).await? {
        Answer::Keys(keys) => Ok(Json(keys)),
        _ => Err(wrong_answer()),
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameRequest {
    #[schema(value_type = Workflow)]
    before: serde_json::Value,
    /// The same workflow, with new names for some columns or for a parameter.
    #[schema(value_type = Workflow)]
    after: serde_json::Value,
}

/// Carries a rename on to the later nodes, formulas included, and says what else it would change.
#[utoipa::path(post, path = "/api/follow-rename", request_body = RenameRequest, responses(
    (status = OK, description = "The workflow, with those changes.", body = Followed),
    (status = "4XX", description = "A document is not a graph.", body = Failure)))]
pub async fn follow_rename(State(app): State<Arc<App>>, Body(request): Body<RenameRequest>) -> Reply<Json<Followed>> {
    follow(&app, request.before, Edit::Rename(Workflow::from_json(request.after)?)).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RemapRequest {
    #[schema(value_type = Workflow)]
    workflow: serde_json::Value,
    /// Only the nodes after this one are changed, if it is given.
    #[schema(nullable = false)]
    after: Option<String>,
    from: String,
    to: String,
}

/// Changes each mention of a column that no longer arrives at a node to one that does, in formulas too.
#[utoipa::path(post, path = "/api/follow-column", request_body = RemapRequest, responses(
    (status = OK, description = "The workflow, with those changes.", body = Workflow),
    (status = "4XX", description = "The document is not a graph.", body = Failure)))]
pub async fn follow_column(State(app): State<Arc<App>>, Body(request): Body<RemapRequest>) -> Reply<Json<Workflow>> {
    let RemapRequest { workflow, after, from, to } = request;
    Ok(Json(follow(&app, workflow, Edit::Remap(Remap { from, to, after })).await?.workflow))
}

async fn follow(app: &App, before: serde_json::Value, edit: Edit) -> Reply<Followed> {
    match app.inspect(Workflow::from_json(before)?, Task::Follow(Box::new(edit)), Fetch::Never).await? {
        Answer::Followed(followed) => Ok(*followed),
        _ => Err(wrong_answer()),
    }
}
