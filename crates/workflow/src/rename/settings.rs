//! Rewriting the names of columns in a node's settings. Its schema says which settings hold them.

use indexmap::IndexMap;
use rowloom_nodes::{NodeType, Overrides, Parameters, escaped};
use rowloom_plan::TypeOverride;
use serde_json::Value as Json;

use super::pairing::Names;
use crate::WorkflowNode;

pub struct Rewritten {
    pub node: WorkflowNode,
    /// The columns that the settings make, by their old names.
    pub made: Names,
    /// The columns that one of those would now replace.
    pub overwritten: Vec<String>,
    /// The renamed columns that a setting names through a parameter.
    pub through_parameters: Vec<String>,
}

/// Goes through a node's settings beside those that it had before the edit. What the edit itself changed is left alone.
pub struct Rewriter<'a> {
    /// The node's query with its columns renamed, if it could be bound.
    pub query: Option<String>,
    /// A remapped column that does not arrive, so that a formula of that name replaces nothing.
    pub missing: Option<&'a str>,
    /// The names at each port that is known so far.
    ports: Vec<(&'a String, &'a Names)>,
    /// The names that a formula can use.
    scope: Names,
    parameters: &'a Parameters,
    result: Rewritten,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        node: &WorkflowNode,
        ports: Vec<(&'a String, &'a Names)>,
        scope: Names,
        parameters: &'a Parameters,
    ) -> Self {
        let result =
            Rewritten { node: node.clone(), made: Names::default(), overwritten: vec![], through_parameters: vec![] };
        Self { query: None, missing: None, ports, scope, parameters, result }
    }

    pub fn finish(mut self, kind: &NodeType, old_config: &Json, schema: &Json) -> Rewritten {
        let mut config = Json::Object(std::mem::take(&mut self.result.node.config));
        self.rewrite(old_config, &mut config, schema);
        (kind.after_rename)(old_config, &mut config);
        self.result.node.config = config.as_object_mut().map(std::mem::take).unwrap_or_default();
        self.result
    }

    fn rewrite(&mut self, old: &Json, value: &mut Json, schema: &Json) {
        match value {
            Json::Object(settings) => {
                for (name, value) in settings.iter_mut() {
                    self.rewrite(&old[name], value, &schema["properties"][name]);
                }
                self.note_made(old, value, schema);
            }
            // In a list that has grown or shrunk, the items cannot be told from each other.
            Json::Array(items) if old.as_array().map(Vec::len) == Some(items.len()) => {
                let item_schema = if schema["x-column"].is_string() { schema } else { &schema["items"] };
                items.iter_mut().enumerate().for_each(|(index, item)| self.rewrite(&old[index], item, item_schema));
            }
            Json::String(text) if old == text => {
                let rewritten = match schema["x-widget"].as_str() {
                    Some("formula" | "condition") => Some(self.by_words(text, false)),
                    Some("sql") => Some(self.query.clone().unwrap_or_else(|| self.by_words(text, true))),
                    _ => self.renamed_column(text, schema),
                };
                rewritten.into_iter().for_each(|rewritten| *text = rewritten);
            }
            _ => {}
        }
    }

    fn by_words(&self, text: &str, is_query: bool) -> String {
        rowloom_sql::with_names_renamed(text, is_query, |written| {
            self.scope.find(written).filter(|(old, new)| old != new).map(|(_, new)| new.as_str())
        })
    }

    fn renamed_column(&mut self, text: &str, schema: &Json) -> Option<String> {
        let names = match schema["x-column"].as_str() {
            Some(port) => self.ports.iter().find(|(name, _)| *name == port)?.1,
            None => Some(&self.scope).filter(|_| schema["x-replaces"].is_string() && self.missing != Some(text))?,
        };
        let old = self.parameters.fill_text(text).ok()?;
        let new = escaped(names.new_name(&old)?);
        let is_spelled_out = escaped(&old) == text || old == text;
        self.result.through_parameters.extend((!is_spelled_out).then_some(old));
        is_spelled_out.then_some(new)
    }

    /// Takes in the columns that an object's settings name. The formulas after it can use those.
    fn note_made(&mut self, old: &Json, now: &Json, schema: &Json) {
        for (setting, part) in schema["properties"].as_object().into_iter().flatten() {
            let Some(hint) = part.get("x-name") else { continue };
            let names = |object: &Json| -> Vec<String> {
                let written = object.get(setting).or_else(|| object.get(hint.as_str()?)).unwrap_or(&part["default"]);
                let items = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
                items
                    .iter()
                    .map(|item| item.as_str().and_then(|text| self.parameters.fill_text(text).ok()).unwrap_or_default())
                    .collect()
            };
            let (old_names, new_names) = (names(old), names(now));
            if old_names.len() != new_names.len() {
                continue;
            }
            for (old, new) in
                old_names.into_iter().zip(new_names).filter(|(old, new)| !old.is_empty() && !new.is_empty())
            {
                if part["x-replaces"].is_string() {
                    let replaces_another = self.scope.0.iter().any(|(other, now)| *now == new && *other != old);
                    self.result.overwritten.extend(replaces_another.then(|| new.clone()));
                    self.scope.0.insert(old.clone(), new.clone());
                }
                self.result.made.0.insert(old, new);
            }
        }
    }
}

/// The settings less the names that they give to columns.
pub fn without_names(config: &Json, schema: &Json) -> Json {
    match config {
        Json::Object(settings) => {
            let others = settings.iter().filter(|(name, _)| schema["properties"][name].get("x-name").is_none());
            others.map(|(name, value)| (name.clone(), without_names(value, &schema["properties"][name]))).collect()
        }
        Json::Array(items) => items.iter().map(|item| without_names(item, &schema["items"])).collect(),
        other => other.clone(),
    }
}

/// The node less the overrides and settings that name its own results.
pub fn without_results_named(mut node: WorkflowNode, schema: &Json) -> WorkflowNode {
    node.types.clear();
    node.config.retain(|setting, _| schema["properties"][setting]["x-column"] != "out");
    node
}

/// An override goes by name, and applies at every port. So where ports disagree on a name, the first one's column has it.
pub fn renamed_types<'a>(types: &Overrides, ports: impl Iterator<Item = &'a Names>) -> Overrides {
    let (mut by_new_name, mut unplaced): (IndexMap<&String, Option<&TypeOverride>>, _) =
        (IndexMap::new(), types.clone());
    for port in ports.filter(|_| !types.is_empty()) {
        // Of two columns that become one, the one with an override comes first.
        let (forced, others): (Vec<_>, Vec<_>) = port.0.iter().partition(|(old, _)| types.contains_key(*old));
        for (old, new) in forced.into_iter().chain(others) {
            by_new_name.entry(new).or_insert(types.get(old));
            unplaced.shift_remove(old);
        }
    }
    unplaced.extend(by_new_name.into_iter().filter_map(|(name, forced)| Some((name.clone(), forced?.clone()))));
    unplaced
}
