//! Whether a type belongs on the node where it is chosen, or at the source that reads the column.

use rowloom_engine::{Answer, ColumnSources, PortName, Question, SourceColumn, Task};
use rowloom_plan::{Fetch, TypeName, TypeOverride, TypeRule};
use rowloom_workflow::Workflow;

use super::probe::Probe;
use crate::refusal::Reply;
use crate::routes::inspect::wrong_answer;
use crate::state::App;

pub async fn sources_of(
    app: &App,
    workflow: &Workflow,
    at: &PortName,
    columns: Vec<String>,
) -> Reply<Vec<ColumnSources>> {
    match app.inspect(workflow.clone(), Task::Ask(at.clone(), Question::Sources(columns)), Fetch::Never).await? {
        // A source's own columns come from no other node.
        Answer::Sources(all) => Ok(all.into_iter().filter(|found| found.sources[0].node != at.node).collect()),
        _ => Err(wrong_answer()),
    }
}

/// Whether a rule is about how cells are written, which a source that gives this type has already done away with.
fn comes_too_late(rule: &TypeRule, read_as: TypeName) -> bool {
    match rule.type_name {
        TypeName::Text => read_as != TypeName::Text && read_as != TypeName::Empty,
        _ => rule.has_idle_option(read_as),
    }
}

/// Whether a rule gives other values at the sources than after them.
pub async fn needs_source(app: &App, workflow: &Workflow, found: &ColumnSources, rule: &TypeRule) -> Reply<bool> {
    for SourceColumn { node, column, type_name } in
        found.sources.iter().filter(|source| comes_too_late(rule, source.type_name))
    {
        if (rule.type_name, *type_name) != (TypeName::Text, TypeName::Integer) {
            return Ok(true);
        }
        // Most whole numbers are written just as they would be made text.
        let (at, whole) = (PortName { node: node.clone(), port: None }, TypeOverride::Name(TypeName::Integer).rule());
        let probe = Probe::new(app, workflow.clone(), &at, column, &whole)?;
        if probe.values("respelled", 0).await.map_or(true, |(_, respelled)| respelled > 0) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The column's sources, if the type is better set there. `workflow` has none for the column on the node itself.
pub async fn better_at_source(
    app: &App,
    workflow: &Workflow,
    at: &PortName,
    column: &str,
    forced: &TypeOverride,
) -> Reply<Option<ColumnSources>> {
    let own = |all: Vec<ColumnSources>| all.into_iter().find(|found| found.column == column);
    let Some(found) = own(sources_of(app, workflow, at, vec![column.to_owned()]).await?) else { return Ok(None) };
    let rule = forced.rule();
    let is_forced = |source: &SourceColumn| {
        workflow.nodes.iter().any(|node| node.id == source.node && node.types.contains_key(&source.column))
    };
    // Forcing a date on what was found to be one is the step before giving it a format.
    let awaits_format = rule.type_name.is_date_or_time()
        && found.shared_with.is_empty()
        && found.sources.iter().all(|source| source.type_name == rule.type_name && !is_forced(source));
    if !awaits_format && !needs_source(app, workflow, &found, &rule).await? {
        return Ok(None);
    }
    // A node on the way may force the very type that the column has now, which shows only once it has another.
    let mut changed = workflow.clone();
    for source in &found.sources {
        let nodes = changed.nodes.iter_mut().filter(|node| node.id == source.node);
        nodes.for_each(|node| _ = node.types.insert(source.column.clone(), forced.clone()));
    }
    let is_undone = sources_of(app, &changed, at, Vec::new()).await.is_ok_and(|all| own(all).is_none());
    Ok((!is_undone).then_some(found))
}
