//! What a node is: a settings struct that knows its ports and can plan itself.

use rowloom_plan::{Notice, OpId, Phrase, Pull, ReadRequest, Result, SqlText, mismatch, names, phrase, quoted, schema};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value as Json};
use serde_path_to_error::Segment;
use utoipa::ToSchema;

use crate::{Context, Overrides, Parameters};

/// A node's settings. Its doc comments are its help, and its schema makes its form.
/// Every setting has a default, so that a half-filled node still has ports.
pub(crate) trait Node: Configured + DeserializeOwned + JsonSchema + Default + 'static {
    const NAME: &'static str;
    const TITLE: &'static str;
    const CATEGORY: &'static str;
    const EXAMPLES: &'static [Example];

    /// For a node that does something else when two of its settings name the same column. Once a rename has changed
    /// its settings, it changes more of them so as to do what it did `before`.
    fn after_rename(_before: &Json, _config: &mut Json) {}
}

/// A node with its settings filled in.
pub trait Configured: Send + Sync {
    fn ports(&self) -> Ports {
        Ports::new(&["in"], &["out"])
    }

    /// A few words for the node's card.
    fn summary(&self) -> String;

    /// Finds the faults that show in the settings alone.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// What it will read, so that all reading can start at once.
    fn reads(&self, _types: &Overrides, _parameters: &Parameters) -> Option<ReadRequest> {
        None
    }

    /// What it will fetch through a connection, likewise.
    fn pulls(&self, _parameters: &Parameters) -> Option<Pull> {
        None
    }

    /// For a trace: why rows go to a port, or with `None` why they go to none.
    fn why_rows_leave_by(&self, _port: Option<&str>) -> Option<String> {
        None
    }

    /// For a node that can label its rows by their inputs: the name of that column, its last, or "" if it has none.
    fn source_column(&self) -> Option<&str> {
        None
    }

    /// Gives one operator for each output port.
    fn plan(&self, context: &mut Context) -> Result<Vec<OpId>>;
}

#[derive(Clone, Debug, Default)]
pub struct Ports {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl Ports {
    pub fn new(inputs: &[impl ToString], outputs: &[&str]) -> Self {
        Self {
            inputs: inputs.iter().map(ToString::to_string).collect(),
            outputs: outputs.iter().map(ToString::to_string).collect(),
        }
    }
}

/// Shown in the reference and run as a test. Each table is CSV, under the name of a port, of a file (with a dot), or of
/// what a connection holds (with a colon).
pub struct Example {
    pub title: &'static str,
    pub config: &'static str,
    pub given: &'static [(&'static str, &'static str)],
    pub gives: &'static [(&'static str, &'static str)],
}

/// An entry of the catalogue.
pub struct NodeType {
    pub name: &'static str,
    pub title: &'static str,
    pub category: &'static str,
    pub examples: &'static [Example],
    pub after_rename: fn(&Json, &mut Json),
    schema: fn() -> Json,
    blank: fn() -> Box<dyn Configured>,
    parse: fn(Json) -> Parsed,
}

type Parsed = std::result::Result<Box<dyn Configured>, serde_path_to_error::Error<serde_json::Error>>;

#[derive(Serialize, ToSchema)]
pub struct NodeInfo {
    #[serde(rename = "type")]
    pub name: String,
    pub title: String,
    pub category: String,
    pub summary: String,
    /// The ports under default settings.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// A JSON Schema of the settings.
    #[schema(value_type = HashMap<String, Value>)]
    pub schema: Json,
}

impl NodeType {
    pub(crate) const fn of<N: Node>() -> Self {
        Self {
            name: N::NAME,
            title: N::TITLE,
            category: N::CATEGORY,
            examples: N::EXAMPLES,
            after_rename: N::after_rename,
            schema: schema::of::<N>,
            blank: || Box::new(N::default()),
            parse: |config| Ok(Box::new(serde_path_to_error::deserialize::<_, N>(config)?)),
        }
    }

    pub fn info(&self) -> NodeInfo {
        let (schema, Ports { inputs, outputs }) = ((self.schema)(), (self.blank)().ports());
        let summary =
            schema["description"].as_str().and_then(|help| help.split("\n\n").next()).unwrap_or_default().to_owned();
        NodeInfo {
            name: self.name.into(),
            title: self.title.into(),
            category: self.category.into(),
            summary,
            inputs,
            outputs,
            schema,
        }
    }

    /// Reads the settings, with parameters filled in. Settings that are wrong are reported and left at their
    /// defaults, so that the node keeps its ports and wires while the user mends them.
    pub fn configure(&self, config: &Map<String, Json>, parameters: &Parameters) -> (Box<dyn Configured>, Vec<Notice>) {
        let (mut sound, mut faults) = (Map::new(), Vec::new());
        for (setting, value) in config.iter().filter(|(_, value)| !value.is_null()) {
            match parameters.fill(setting, value).and_then(|value| self.check_setting(setting, value)) {
                Ok(value) => _ = sound.insert(setting.clone(), value),
                Err(fault) => faults.push(*fault.setting(setting)),
            }
        }
        let node = (self.parse)(sound.into()).unwrap_or_else(|_| (self.blank)());
        if faults.is_empty() {
            faults.extend(node.validate().err().map(|fault| *fault));
        }
        (node, faults)
    }

    /// Settings that Rowloom made itself, with no parameters to fill in.
    pub fn exactly(&self, config: Json) -> Result<Box<dyn Configured>> {
        let node = (self.parse)(config).map_err(|fault| {
            Notice::error("config.invalid", format!("The request is wrong: {}.", mismatch(&fault.to_string(), "")))
        })?;
        node.validate().map(|()| node)
    }

    fn check_setting(&self, setting: &str, value: Json) -> Result<Json> {
        let Err(fault) = (self.parse)(Map::from_iter([(setting.to_owned(), value.clone())]).into()) else {
            return Ok(value);
        };
        let schema = (self.schema)();
        let known: Vec<&str> =
            schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
        Err(if known.contains(&setting) {
            let help = schema["properties"][setting]["description"].as_str().unwrap_or_default();
            Notice::error("config.invalid", wrong_setting(setting, &fault)).example(&value.to_string()).hint(help)
        } else {
            Notice::error("config.unknown", format!("{} has no setting {}.", self.title, quoted(setting)))
                .hint(names::suggestion(setting, known.into_iter(), "settings"))
        })
    }
}

fn wrong_setting(setting: &str, fault: &serde_path_to_error::Error<serde_json::Error>) -> Phrase {
    let (mut entry, mut innermost) = (String::new(), setting);
    for segment in fault.path() {
        match segment {
            Segment::Seq { index } if entry.is_empty() => entry = format!(", in entry {},", index + 1),
            Segment::Map { key } => innermost = key,
            _ => {}
        }
    }
    let within = Phrase::labelled(fault.path().to_string().strip_prefix(setting).unwrap_or_default(), &entry);
    let reason = mismatch(&fault.inner().to_string(), innermost);
    phrase!("The setting {}{} is wrong: {}.", Phrase::setting(setting), within, reason)
}

/// The error of a node that is not finished yet.
pub(crate) fn missing(setting: &str, what_to_do: &str) -> Box<Notice> {
    Notice::error("config.missing", what_to_do).setting(setting)
}

pub(crate) fn invalid(setting: &str, message: impl Into<Phrase>) -> Box<Notice> {
    Notice::error("config.invalid", message).setting(setting)
}

/// The query of a source that reads either a table or a query.
pub(crate) fn table_or_query(table: &str, query: &str, parameters: &Parameters) -> Result<Option<SqlText>> {
    if query.trim().is_empty() {
        return Ok(None);
    } else if !table.is_empty() {
        return Err(invalid("query", "Both a table and a query are set.").hint("Clear one of them."));
    }
    let mentioned = parameters.0.clone().into_iter().filter(|(name, _)| query.contains(&format!("${{{name}}}")));
    Ok(Some(SqlText { text: query.to_owned(), parameters: mentioned.collect() }))
}

/// Reads a setting that is text, but that people also write as a JSON number. Empty text is no value.
pub(crate) fn as_text<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<String>, D::Error> {
    match serde::Deserialize::deserialize(deserializer)? {
        Json::Number(number) => Ok(Some(number.to_string())),
        other => serde_json::from_value::<Option<String>>(other)
            .map(|text| text.filter(|text| !text.is_empty()))
            .map_err(serde::de::Error::custom),
    }
}
