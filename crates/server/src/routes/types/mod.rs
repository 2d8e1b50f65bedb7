//! Trying a type on a column before it is set, and finding the node to set it on.

mod formats;
mod placing;
mod probe;

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rowloom_engine::{Answer, ColumnSources, Failure, PortName, Task};
use rowloom_plan::{Fetch, Notice, TypeName, TypeOverride, TypeRule};
use rowloom_workflow::{Graph, Workflow};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::formats::{FormatOffer, formats_for};
use self::placing::{better_at_source, needs_source, sources_of};
use self::probe::Probe;
use super::explore::Place;
use super::inspect::wrong_answer;
use crate::refusal::{Body, Reply};
use crate::state::App;

const EXAMPLES: usize = 5;
const SAMPLE: u64 = 500;

#[derive(Deserialize, ToSchema)]
pub struct TrialRequest {
    #[serde(flatten)]
    place: Place,
    column: String,
    #[serde(rename = "override")]
    forced: TypeOverride,
    /// Tries it at the column's sources instead, if it is better set there.
    #[schema(nullable = false)]
    prefer_source: Option<bool>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Trial {
    /// Where it was tried, if not on the node itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    at_source: Option<ColumnSources>,
    /// The values that would not fit, on all of the node's ports.
    misfits: u64,
    /// The ports that have them, if the node has several.
    ports: Vec<String>,
    examples: Vec<String>,
    /// Why the type cannot be set as it is, such as dates that can be read two ways.
    problem: Option<Notice>,
    /// The ways that the column's dates or times could be written, the best fitting first.
    formats: Vec<FormatOffer>,
}

/// Says what a type override would do to a column, before it is set.
#[utoipa::path(post, path = "/api/try-type", request_body = TrialRequest, responses(
    (status = OK, description = "What would not fit.", body = Trial),
    (status = "4XX", description = "The node, or one before it, fails.", body = Failure)))]
pub async fn try_type(State(app): State<Arc<App>>, Body(request): Body<TrialRequest>) -> Reply<Json<Trial>> {
    let TrialRequest { place: Place { workflow, node, port }, column, forced, prefer_source } = request;
    let (mut workflow, at) = (Workflow::from_json(workflow)?, PortName { node, port });
    let graph = Graph::new(&workflow)?;
    let place = graph.find(&at.node)?;
    workflow.nodes[place].types.shift_remove(&column);
    let ports = &graph.nodes[place].ports;
    let at_source = match prefer_source {
        Some(true) if !ports.inputs.is_empty() => better_at_source(&app, &workflow, &at, &column, &forced).await?,
        _ => None,
    };
    let on =
        |node: &String, port: Option<String>, column: &String| (PortName { node: node.clone(), port }, column.clone());
    let tried = match &at_source {
        _ if forced.rule().type_name == TypeName::Text => Vec::new(),
        Some(found) => found.sources.iter().map(|source| on(&source.node, None, &source.column)).collect(),
        None if ports.outputs.len() > 1 => {
            let ports = ports_with(&app, &workflow, &at.node, &column).await?;
            ports.into_iter().map(|port| on(&at.node, Some(port), &column)).collect()
        }
        None => vec![on(&at.node, None, &column)],
    };
    Ok(Json(Trial { at_source, ..trial(&app, &workflow, tried, &forced.rule()).await? }))
}

/// A node's outputs, less those that are known to lack a column.
async fn ports_with(app: &App, workflow: &Workflow, node: &str, column: &str) -> Reply<Vec<String>> {
    let Answer::Checked(checked) = app.inspect(workflow.clone(), Task::Check, Fetch::Never).await? else {
        return Err(wrong_answer());
    };
    let ports = checked.nodes[node].outputs.iter();
    let having =
        ports.filter(|port| port.columns.as_ref().is_none_or(|all| all.iter().any(|each| each.name == column)));
    Ok(having.map(|port| port.name.clone()).collect())
}

async fn trial(app: &App, workflow: &Workflow, tried: Vec<(PortName, String)>, rule: &TypeRule) -> Reply<Trial> {
    let (mut trial, mut probes) = (Trial::default(), Vec::new());
    for (at, column) in tried {
        let probe = Probe::new(app, workflow.clone(), &at, &column, rule)?;
        match probe.misfits().await? {
            Ok(0) => {}
            Ok(misfits) => {
                trial.misfits += misfits;
                trial.ports.extend(at.port);
                let mut examples = probe.values("examples", EXAMPLES as u64).await?.0;
                examples.retain(|example| !trial.examples.contains(example));
                trial.examples.extend(examples);
            }
            Err(problem) => _ = trial.problem.get_or_insert(*problem),
        }
        probes.push(probe);
    }
    trial.examples.truncate(EXAMPLES);
    if trial.misfits > 0 || trial.problem.is_some() {
        let mut sample = Vec::new();
        for probe in &probes {
            sample.extend(probe.values("sample", SAMPLE).await?.0);
        }
        trial.formats = formats_for(rule.type_name, &sample);
    }
    Ok(trial)
}

#[derive(Serialize, ToSchema)]
pub struct ForcedColumn {
    #[serde(flatten)]
    origin: ColumnSources,
    /// The type that the node itself forces on it cannot have its full effect after the sources.
    needs_source: bool,
}

/// Lists a node's columns that come unchanged from sources, and have a type forced either here or there.
#[utoipa::path(post, path = "/api/forced-columns", request_body = Place, responses(
    (status = OK, description = "The columns.", body = Vec<ForcedColumn>),
    (status = "4XX", description = "The node, or one before it, fails.", body = Failure)))]
pub async fn forced_columns(State(app): State<Arc<App>>, Body(place): Body<Place>) -> Reply<Json<Vec<ForcedColumn>>> {
    let (mut workflow, at) = (Workflow::from_json(place.workflow)?, PortName { node: place.node, port: place.port });
    let node = Graph::new(&workflow)?.find(&at.node)?;
    let (types, mut columns) = (std::mem::take(&mut workflow.nodes[node].types), Vec::new());
    for origin in sources_of(&app, &workflow, &at, types.keys().cloned().collect()).await? {
        let needs_source = match types.get(&origin.column) {
            Some(forced) => needs_source(&app, &workflow, &origin, &forced.rule()).await?,
            None => false,
        };
        columns.push(ForcedColumn { origin, needs_source });
    }
    Ok(Json(columns))
}
