//! The routes. Each is described where it is written, and the OpenAPI document is made from those descriptions.

mod assist;
mod connections;
mod explore;
mod files;
mod folders;
mod history;
mod inspect;
mod library;
mod listing;
mod runs;
mod schedules;
mod sql;
mod trace;
mod types;
mod watches;
mod workflows;

use std::sync::Arc;

use axum::{Json, Router};
use rowloom_nodes::{CATALOGUE, NodeInfo, NodeType};
use rowloom_sql::FunctionInfo;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Info, OpenApi, OpenApiBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use explore::Exports;

use crate::state::App;

fn described() -> OpenApiRouter<Arc<App>> {
    let about = OpenApiBuilder::new()
        .info(Info::new("Rowloom", env!("CARGO_PKG_VERSION")))
        .security(Some([SecurityRequirement::new("token", [""; 0])]));
    OpenApiRouter::with_openapi(about.build())
        .routes(routes!(health))
        .routes(routes!(describe_api))
        .routes(routes!(list_nodes))
        .routes(routes!(list_functions))
        .routes(routes!(inspect::outline))
        .routes(routes!(inspect::check))
        .routes(routes!(inspect::counts))
        .routes(routes!(inspect::preview))
        .routes(routes!(explore::profile))
        .routes(routes!(explore::chart))
        .routes(routes!(explore::export))
        .routes(routes!(explore::download_export))
        .routes(routes!(sql::printed))
        .routes(routes!(trace::origins))
        .routes(routes!(trace::missing))
        .routes(routes!(assist::join_keys))
        .routes(routes!(assist::follow_rename))
        .routes(routes!(assist::follow_column))
        .routes(routes!(types::try_type))
        .routes(routes!(types::forced_columns))
        .routes(routes!(library::workspace))
        .routes(routes!(library::copy_example))
        .routes(routes!(library::rename_workflow))
        .routes(routes!(library::restore_workflow))
        .routes(routes!(history::past_runs))
        .routes(routes!(history::past_run))
        .routes(routes!(history::download_output))
        .routes(routes!(history::adopt_runs))
        .routes(routes!(listing::list_workflows))
        .routes(routes!(workflows::open_workflow, workflows::save_workflow, library::delete_workflow))
        .routes(routes!(workflows::from_pai))
        .routes(routes!(watches::watch_state, watches::start_watch, watches::end_watch))
        .routes(routes!(schedules::set_schedule, schedules::end_schedule))
        .routes(routes!(files::list_files, files::upload_file))
        .routes(routes!(files::download_file))
        .routes(routes!(folders::upload_folder))
        .routes(routes!(connections::list_connection_kinds))
        .routes(routes!(connections::list_connections))
        .routes(routes!(connections::save_connection, connections::delete_connection))
        .routes(routes!(connections::test_connection))
        .routes(routes!(connections::list_offers))
        .routes(routes!(runs::list_runs, runs::start_run))
        .routes(routes!(runs::activity))
        .routes(routes!(runs::follow_run))
        .routes(routes!(runs::cancel_run))
}

pub fn api() -> Router<Arc<App>> {
    described().into()
}

pub fn openapi() -> OpenApi {
    let mut document = described().into_openapi();
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    document
}

#[derive(Serialize, ToSchema)]
struct Health {
    version: &'static str,
}

/// Says that the server is up. It needs no token.
#[utoipa::path(get, path = "/api/health", security(()), responses((status = OK, description = "It is up.", body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { version: env!("CARGO_PKG_VERSION") })
}

/// Gives this document.
#[utoipa::path(get, path = "/api/openapi.json", responses((status = OK, description = "An OpenAPI document.", body = Object)))]
async fn describe_api() -> Json<OpenApi> {
    Json(openapi())
}

/// Lists the node types, with their ports and settings.
#[utoipa::path(get, path = "/api/nodes", responses((status = OK, description = "The catalogue.", body = Vec<NodeInfo>)))]
async fn list_nodes() -> Json<Vec<NodeInfo>> {
    Json(CATALOGUE.iter().map(NodeType::info).collect())
}

/// Lists the functions of formulas and SQL.
#[utoipa::path(get, path = "/api/functions", responses((status = OK, description = "The functions.", body = Vec<FunctionInfo>)))]
async fn list_functions() -> Json<Vec<FunctionInfo>> {
    Json(rowloom_sql::catalogue())
}
