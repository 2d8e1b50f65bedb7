//! Named connections. A secret goes in, and never comes out.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use rowloom_connectors::connection::{self, ConnectionDraft, ConnectionEntry, ConnectionKind, Offer};
use rowloom_engine::{Failure, connections};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::refusal::{Body, Reply, Valid};
use crate::state::App;

#[derive(Serialize, ToSchema)]
pub struct Tested {
    /// What answered.
    message: String,
}

/// Lists the kinds of connection, with their settings.
#[utoipa::path(get, path = "/api/connection-kinds", responses((status = OK, description = "The kinds.", body = Vec<ConnectionKind>)))]
pub async fn list_connection_kinds() -> Json<Vec<ConnectionKind>> {
    Json(connection::kinds())
}

/// Lists the connections, without their secrets.
#[utoipa::path(get, path = "/api/connections", responses(
    (status = OK, description = "The connections.", body = Vec<ConnectionEntry>),
    (status = "4XX", description = "They cannot be read.", body = Failure)))]
pub async fn list_connections(State(app): State<Arc<App>>) -> Reply<Json<Vec<ConnectionEntry>>> {
    Ok(Json(app.blocking(|_| connections().list()).await??))
}

/// Saves a connection. A secret that is left out is kept, unless the address has changed.
#[utoipa::path(put, path = "/api/connections/{name}", params(("name" = String, Path)), request_body = ConnectionDraft, responses(
    (status = NO_CONTENT, description = "It is saved."),
    (status = "4XX", description = "It is wrong, or an environment variable sets it.", body = Failure)))]
pub async fn save_connection(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Body(draft): Body<ConnectionDraft>,
) -> Reply<StatusCode> {
    app.blocking(move |_| connections().set(&name, &connections().completed(&name, draft)?)).await??;
    Ok(StatusCode::NO_CONTENT)
}

/// Deletes a connection.
#[utoipa::path(delete, path = "/api/connections/{name}", params(("name" = String, Path)), responses(
    (status = NO_CONTENT, description = "It is deleted."),
    (status = "4XX", description = "There is none, or an environment variable sets it.", body = Failure)))]
pub async fn delete_connection(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
) -> Reply<StatusCode> {
    app.blocking(move |_| connections().remove(&name)).await??;
    Ok(StatusCode::NO_CONTENT)
}

/// Connects as this connection would if it were saved with these settings. Nothing is saved.
#[utoipa::path(post, path = "/api/connections/{name}/test", params(("name" = String, Path)), request_body = ConnectionDraft, responses(
    (status = OK, description = "It works.", body = Tested),
    (status = "4XX", description = "It does not.", body = Failure)))]
pub async fn test_connection(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Body(draft): Body<ConnectionDraft>,
) -> Reply<Json<Tested>> {
    let message = app.blocking(move |_| connections().completed(&name, draft)?.test()).await??;
    Ok(Json(Tested { message }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// Gives only the table that this name means, if there is one, and counts its rows.
    table: Option<String>,
}

/// Asks a connection what there is to choose from: a database's tables, or a service's ad accounts.
#[utoipa::path(get, path = "/api/connections/{name}/offers", params(("name" = String, Path), Wanted), responses(
    (status = OK, description = "The choices.", body = Vec<Offer>),
    (status = "4XX", description = "It cannot be reached.", body = Failure)))]
pub async fn list_offers(
    State(app): State<Arc<App>>,
    Valid(Path(name)): Valid<Path<String>>,
    Valid(Query(Wanted { table })): Valid<Query<Wanted>>,
) -> Reply<Json<Vec<Offer>>> {
    let offers = move |_: &App| {
        let connection = connections().get(&name)?;
        table.map_or_else(|| connection.offers(), |table| connection.offer_table(&table).map(Vec::from_iter))
    };
    Ok(Json(app.blocking(offers).await??))
}
