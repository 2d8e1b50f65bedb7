//! `${name}` in settings.

use indexmap::IndexMap;
use rowloom_plan::{Notice, Result, names, quoted};
use serde_json::Value as Json;

/// In these settings a parameter is a bound value, and never pasted text.
const FORMULAS: [&str; 3] = ["condition", "expression", "query"];
/// These are data, and hold no parameters.
const TYPED_IN_ROWS: &str = "rows";

#[derive(Clone, Debug, Default)]
pub struct Parameters(pub IndexMap<String, String>);

impl Parameters {
    pub fn get(&self, name: &str) -> Result<&str> {
        self.0.get(name).map(String::as_str).ok_or_else(|| {
            let known = names::suggestion(name, self.0.keys().map(String::as_str), "parameters");
            Notice::error("parameter.unknown", format!("There is no parameter {}.", quoted(name)))
                .hint(format!("{known} Add it to the workflow's parameters, or write $${{ for a plain ${{."))
        })
    }

    /// Fills in every text within a setting. What a parameter holds is never searched for more.
    pub(crate) fn fill(&self, name: &str, setting: &Json) -> Result<Json> {
        Ok(match setting {
            _ if FORMULAS.contains(&name) || name == TYPED_IN_ROWS => setting.clone(),
            Json::String(text) => self.fill_text(text)?.into(),
            Json::Array(items) => Json::Array(items.iter().map(|item| self.fill(name, item)).collect::<Result<_>>()?),
            Json::Object(entries) => Json::Object(
                entries.iter().map(|(key, value)| Ok((key.clone(), self.fill(key, value)?))).collect::<Result<_>>()?,
            ),
            other => other.clone(),
        })
    }

    pub fn fill_text(&self, mut rest: &str) -> Result<String> {
        let mut filled = String::new();
        while let Some((before, after)) = rest.split_once("${") {
            filled += before;
            rest = match after.split_once('}') {
                Some((name, rest)) if !before.ends_with('$') => {
                    filled += self.get(name)?;
                    rest
                }
                _ => {
                    filled += if before.ends_with('$') { "{" } else { "${" };
                    after
                }
            };
        }
        Ok(filled + rest)
    }
}

/// Text as it is written in a setting, so that nothing in it is taken for a parameter.
pub fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

/// A setting in which each use of the parameter `from` is one of `to`.
pub fn with_parameter_renamed(name: &str, setting: &Json, [from, to]: [&str; 2]) -> Json {
    match setting {
        _ if name == TYPED_IN_ROWS => setting.clone(),
        Json::String(text) if FORMULAS.contains(&name) => rowloom_sql::with_parameter_renamed(text, from, to).into(),
        Json::String(text) => {
            let [old, new] = [from, to].map(|name| format!("${{{name}}}"));
            Vec::from_iter(text.split("$${").map(|part| part.replace(&old, &new))).join("$${").into()
        }
        Json::Array(items) => items.iter().map(|item| with_parameter_renamed(name, item, [from, to])).collect(),
        Json::Object(entries) => {
            entries.iter().map(|(key, value)| (key.clone(), with_parameter_renamed(key, value, [from, to]))).collect()
        }
        other => other.clone(),
    }
}

pub fn mentions_parameter(setting: &Json, name: &str) -> bool {
    setting.to_string().contains(&format!("${{{name}}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_pasted_once_and_can_be_escaped() {
        let parameters = Parameters([("a".into(), "${b}".into()), ("b".into(), "2".into())].into());
        assert_eq!(parameters.fill_text("${a}/${b} $${b} ${open").unwrap(), "${b}/2 ${b} ${open");
        assert_eq!(parameters.fill_text("${c}").unwrap_err().code, "parameter.unknown");
    }
}
