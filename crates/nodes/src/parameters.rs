//! `${name}` in settings.

use indexmap::IndexMap;
use rowloom_plan::{Notice, Result, names, quoted};
use serde_json::Value as Json;

/// In formulas a parameter is a bound value and never pasted text, and a typed-in table is data.
const LEFT_AS_WRITTEN: [&str; 4] = ["condition", "expression", "query", "rows"];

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
            _ if LEFT_AS_WRITTEN.contains(&name) => setting.clone(),
            Json::String(text) => self.fill_text(text)?.into(),
            Json::Array(items) => Json::Array(items.iter().map(|item| self.fill(name, item)).collect::<Result<_>>()?),
            Json::Object(entries) => Json::Object(
                entries.iter().map(|(key, value)| Ok((key.clone(), self.fill(key, value)?))).collect::<Result<_>>()?,
            ),
            other => other.clone(),
        })
    }

    fn fill_text(&self, mut rest: &str) -> Result<String> {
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
