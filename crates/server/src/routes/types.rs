//! Trying a type on a column before it is set.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use rowloom_engine::{Answer, Failure, Haste, PortName, Preview, Task};
use rowloom_plan::{Conversion, DataType, Fetch, Notice, OnError, TypeName, TypeOverride, TypeRule, Value};
use rowloom_workflow::{Edge, Graph, Workflow, WorkflowNode};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::explore::Place;
use crate::refusal::{Body, Reply};
use crate::state::App;

const EXAMPLES: u64 = 5;
const SAMPLE: u64 = 500;

#[derive(Deserialize, ToSchema)]
pub struct TrialRequest {
    #[serde(flatten)]
    place: Place,
    column: String,
    #[serde(rename = "override")]
    forced: TypeOverride,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Trial {
    /// The values that would not fit.
    misfits: u64,
    examples: Vec<String>,
    /// Why the type cannot be set as it is, such as dates that can be read two ways.
    problem: Option<Notice>,
    /// The ways that the column's dates or times could be written, the best fitting first.
    formats: Vec<FormatOffer>,
}

#[derive(Serialize, ToSchema)]
pub struct FormatOffer {
    format: String,
    /// A value of the column, and what the format makes of it.
    written: String,
    read: String,
}

/// Says what a type override would do to a column, before it is set.
#[utoipa::path(post, path = "/api/try-type", request_body = TrialRequest, responses(
    (status = OK, description = "What would not fit.", body = Trial),
    (status = "4XX", description = "The node, or one before it, fails.", body = Failure)))]
pub async fn try_type(State(app): State<Arc<App>>, Body(request): Body<TrialRequest>) -> Reply<Json<Trial>> {
    let rule = TypeRule { on_error: Some(OnError::Null), ..request.forced.rule() };
    let (workflow, id) = trial_workflow(request.place, &request.column, &rule)?;
    let rows = async |node: &str, limit| {
        let task = Task::Preview {
            port: PortName { node: id(node), port: None },
            view: Default::default(),
            offset: 0,
            limit,
            haste: Some(Haste::None),
        };
        app.inspect(workflow.clone(), task, Fetch::Never)
            .await
            .map(|answer| if let Answer::Preview(preview) = answer { Some(preview) } else { None })
    };
    let firsts = |preview: Option<Preview>| {
        Vec::from_iter(preview.into_iter().flat_map(|preview| preview.rows).filter_map(|row| row.into_iter().next()?))
    };
    let mut trial = Trial::default();
    match rows("misfits", 0).await {
        Ok(misfits) => trial.misfits = misfits.and_then(|misfits| misfits.total_rows).unwrap_or(0),
        Err(failure) => {
            let own = failure.notices.iter().find(|notice| notice.is_error() && notice.node == Some(id("typed")));
            trial.problem = Some(Notice { node: None, ..own.cloned().ok_or(failure)? });
        }
    }
    if trial.misfits > 0 {
        trial.examples = firsts(rows("examples", EXAMPLES).await?);
    }
    if trial.misfits > 0 || trial.problem.is_some() {
        trial.formats = formats_for(rule.type_name, &firsts(rows("sample", SAMPLE).await?));
    }
    Ok(Json(trial))
}

/// The workflow with more nodes, which set the column's values as text beside what the rule makes of them.
fn trial_workflow(place: Place, column: &str, rule: &TypeRule) -> Reply<(Workflow, impl Fn(&str) -> String + use<>)> {
    let mut workflow = Workflow::from_json(place.workflow)?;
    let (graph, prefix) = (Graph::new(&workflow)?, uuid::Uuid::nil().simple().to_string());
    let (index, id) = (graph.find(&place.node)?, move |name: &str| format!("{prefix}-{name}"));
    let (ports, original) = (&graph.nodes[index].ports, &mut workflow.nodes[index]);
    original.types.shift_remove(column);
    let original = original.clone();
    let feed = match graph.nodes[index].feeds.first().copied().flatten().filter(|_| ports.outputs.is_empty()) {
        Some((node, port)) => format!("{}.{}", graph.nodes[node].id, graph.nodes[node].ports.outputs[port]),
        None => place.port.map_or(place.node.clone(), |port| format!("{}.{port}", place.node)),
    };
    let named = [column.replace("${", "$${")];
    let merge = json!({"left_columns": named, "right_columns": named, "output_names": ["written", "made"]});
    let steps = [
        ("both", "merge_columns", merge, vec![("text", "left"), ("typed", "right")]),
        ("misfits", "filter", json!({"condition": "made IS NULL AND trim(written) <> ''"}), vec![("both", "in")]),
        ("examples", "unique", json!({}), vec![("misfits", "in")]),
        ("sample", "manage_columns", json!({"columns": [{"name": named[0]}], "others": "drop"}), vec![("text", "in")]),
    ];
    for (name, forced) in [("text", TypeOverride::Name(TypeName::Text)), ("typed", TypeOverride::Rule(rule.clone()))] {
        // On a source, an override applies to the cell as it stands in the file.
        let mut node = if ports.inputs.is_empty() {
            WorkflowNode { id: id(name), ..original.clone() }
        } else {
            WorkflowNode::new(id(name), "manage_columns", json!({}))
        };
        node.types.insert(column.to_owned(), forced);
        workflow.edges.extend((!ports.inputs.is_empty()).then(|| Edge { from: feed.clone(), to: id(name) }));
        workflow.nodes.push(node);
    }
    for (name, kind, config, feeds) in steps {
        workflow.nodes.push(WorkflowNode::new(id(name), kind, config));
        workflow
            .edges
            .extend(feeds.into_iter().map(|(from, port)| Edge { from: id(from), to: format!("{}.{port}", id(name)) }));
    }
    Ok((workflow, id))
}

/// The usual formats that read most of a sample, less those that read it just as an earlier one does.
fn formats_for(type_name: TypeName, sample: &[String]) -> Vec<FormatOffer> {
    let orders = [
        ["%d", "%m", "%y"],
        ["%m", "%d", "%y"],
        ["%y", "%m", "%d"],
        ["%d", "%m", "%Y"],
        ["%m", "%d", "%Y"],
        ["%Y", "%m", "%d"],
        ["%d", "%b", "%y"],
        ["%d", "%b", "%Y"],
    ];
    let dates = orders
        .iter()
        .flat_map(|order| ["/", "-", ".", " ", ""].map(|between| order.join(between)))
        .chain(["%b %d, %Y".into(), "%B %d, %Y".into()]);
    let times = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%H.%M", "%H%M", "%H%M%S"];
    let formats: Vec<String> = match type_name {
        TypeName::Date => dates.collect(),
        TypeName::Time => times.map(String::from).into(),
        TypeName::Datetime | TypeName::Timestamp => {
            dates.flat_map(|date| times.map(|time| format!("{date} {time}"))).collect()
        }
        _ => Vec::new(),
    };
    let to = type_name.with_scale(0);
    let reads = |format: String| {
        let conversion = Conversion { format: Some(format.clone()), ..Conversion::to(to) };
        let read =
            |text: &String| Some(conversion.apply(Value::Text(text.into()), DataType::Text)?.text(to)?.into_owned());
        (
            format,
            Vec::from_iter(
                sample.iter().map(|text| read(text).filter(|read| !read.starts_with("00") || to == DataType::Time)),
            ),
        )
    };
    let mut tried = Vec::from_iter(formats.into_iter().map(reads));
    let fitting = |read: &[Option<String>]| read.iter().flatten().count();
    tried.sort_by_key(|(_, read)| std::cmp::Reverse(fitting(read)));
    let best = tried.first().map_or(0, |(_, read)| fitting(read));
    let mut seen = std::collections::HashSet::new();
    tried.retain(|(_, read)| fitting(read) == best && seen.insert(read.clone()));
    // The example is one that the formats disagree on, if there is one.
    let telling = (0..sample.len()).find(|place| tried.iter().any(|(_, read)| read[*place] != tried[0].1[*place]));
    let offer = |(format, read): (String, Vec<Option<String>>)| {
        let place = telling.filter(|place| read[*place].is_some()).or_else(|| read.iter().position(Option::is_some))?;
        Some(FormatOffer { format, written: sample[place].clone(), read: read[place].clone()? })
    };
    tried.into_iter().take(4).filter_map(offer).collect()
}
