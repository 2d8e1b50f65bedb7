//! Rewriting the names of columns in a node's settings. Its schema says which settings hold them.

use rowloom_nodes::Overrides;
use serde_json::Value as Json;

use super::pairing::Names;

/// Goes through a node's settings beside those that it had before the edit. What the edit itself changed is left alone.
pub struct Rewriter<'a> {
    /// The names at each port that is known so far.
    pub ports: Vec<(&'a str, &'a Names)>,
    /// The names that a formula can use.
    pub scope: Names,
    /// The node's query with its columns renamed, if it could be bound.
    pub query: Option<String>,
    /// The columns that the settings name, and have renamed.
    pub made: Names,
}

impl Rewriter<'_> {
    pub fn rewrite(&mut self, old: &Json, value: &mut Json, schema: &Json) {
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
                if let Some(rewritten) = self.rewritten(text, schema) {
                    *text = rewritten;
                }
            }
            _ => {}
        }
    }

    fn rewritten(&self, text: &str, schema: &Json) -> Option<String> {
        let by_words = |is_query| {
            rowloom_sql::with_names_renamed(text, is_query, |written| {
                self.scope.find(written).filter(|(old, new)| old != new).map(|(_, new)| new.as_str())
            })
        };
        match schema["x-widget"].as_str() {
            Some("formula" | "condition") => Some(by_words(false)),
            Some("sql") => Some(self.query.clone().unwrap_or_else(|| by_words(true))),
            _ => {
                let port = schema["x-column"].as_str().or(schema["x-replaces"].as_str())?;
                let (_, names) = self.ports.iter().find(|(name, _)| *name == port)?;
                let names = if schema["x-replaces"].is_string() { &self.scope } else { names };
                names.new_name(&unescaped(text)).map(|name| name.replace("${", "$${"))
            }
        }
    }

    /// Takes in the columns that an object's settings name. The formulas after it can use those.
    fn note_made(&mut self, old: &Json, now: &Json, schema: &Json) {
        for (setting, part) in schema["properties"].as_object().into_iter().flatten() {
            let Some(hint) = part.get("x-name") else { continue };
            let names = |object: &Json| -> Vec<String> {
                let written = object.get(setting).or_else(|| object.get(hint.as_str()?)).unwrap_or(&part["default"]);
                let items = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
                items.iter().filter_map(Json::as_str).map(unescaped).collect()
            };
            let (old_names, new_names) = (names(old), names(now));
            if old_names.len() == new_names.len() {
                let pairs =
                    old_names.into_iter().zip(new_names).filter(|(old, new)| !old.is_empty() && !new.is_empty());
                for (old, new) in pairs {
                    if part["x-replaces"].is_string() {
                        self.scope.0.insert(old.clone(), new.clone());
                    }
                    self.made.0.insert(old, new);
                }
            }
        }
    }
}

fn unescaped(setting: &str) -> String {
    setting.replace("$${", "${")
}

/// An override applies to its column at every port. It moves to each name that the column has now.
pub fn renamed_types(types: &Overrides, ports: &[Names]) -> Overrides {
    let mut renamed = Overrides::new();
    for (old, forced) in types {
        let names = Vec::from_iter(ports.iter().filter_map(|port| port.0.get(old)));
        for name in if names.is_empty() { vec![old] } else { names } {
            if name == old || !renamed.contains_key(name) {
                renamed.insert(name.clone(), forced.clone());
            }
        }
    }
    renamed
}
