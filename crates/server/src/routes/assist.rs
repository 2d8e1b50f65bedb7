//! Help with editing a workflow. Each gives advice or a new document, and changes nothing itself.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rowloom_engine::{Answer, Failure, KeySuggestion, PortColumns, Question, Task};
use rowloom_plan::Fetch;
use rowloom_workflow::{Graph, PortNames, Rename, Workflow};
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
    workflow: serde_json::Value,
    /// Only the nodes after this one are changed, if it is given.
    #[schema(nullable = false)]
    after: Option<String>,
    from: String,
    to: String,
}

/// Changes each mention of a column that no longer arrives at a node to one that does, in formulas too.
#[utoipa::path(post, path = "/api/follow-column", request_body = RenameRequest, responses(
    (status = OK, description = "The workflow, with those changes.", body = Workflow),
    (status = "4XX", description = "The document is not a graph.", body = Failure)))]
pub async fn follow_column(State(app): State<Arc<App>>, Body(request): Body<RenameRequest>) -> Reply<Json<Workflow>> {
    fn names(ports: &[PortColumns]) -> PortNames<'_> {
        ports
            .iter()
            .map(|port| {
                (&*port.name, port.columns.as_ref().map(|columns| columns.iter().map(|column| &*column.name).collect()))
            })
            .collect()
    }
    let (mut workflow, rename) =
        (Workflow::from_json(request.workflow)?, Rename { from: &request.from, to: &request.to });
    let graph = Graph::new(&workflow)?;
    let reached = request.after.map_or(Ok(graph.all()), |node| graph.find(&node).map(|node| graph.downstream(node)))?;
    // Mending a node shows the columns of those after it.
    for _ in 0..=2 * reached.len() {
        let Answer::Checked(checked) = app.inspect(workflow.clone(), Task::Check, Fetch::Never).await? else {
            return Err(wrong_answer());
        };
        let mut is_changed = false;
        for place in &reached {
            let ports = &checked.nodes[*place];
            is_changed |= rename.apply(&mut workflow.nodes[*place], &names(&ports.inputs), &names(&ports.outputs));
        }
        if !is_changed {
            break;
        }
    }
    Ok(Json(workflow))
}
