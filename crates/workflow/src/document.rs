//! The JSON file that users save.

use indexmap::IndexMap;
use rowloom_nodes::{Overrides, escaped, mentions_parameter};
use rowloom_plan::{Notice, Result, TypeOverride, mismatch, names, quoted};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value as Json};
use utoipa::ToSchema;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    /// For editors, which complete a file by the schema that it names.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub schema: Option<String>,
    pub version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub name: Option<String>,
    /// Default values for `${name}` in settings.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, String>,
    /// Columns that are added up at every port, as control totals.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<String>,
    /// The name of a Spark connection to run on. With none, it runs on this computer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub cluster: Option<String>,
    pub nodes: Vec<WorkflowNode>,
    #[serde(default)]
    #[schema(required)]
    pub edges: Vec<Edge>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
}

/// Text on the canvas. It changes no data.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub text: String,
    pub position: Position,
}

/// A titled frame round some nodes. It changes no data.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub title: String,
    pub nodes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowNode {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub label: Option<String>,
    /// The settings, as the node type's schema describes them.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[schema(value_type = HashMap<String, Value>)]
    pub config: Map<String, Json>,
    /// Types forced on columns of the node's outputs.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = HashMap<String, TypeOverride>)]
    pub types: Overrides,
    /// The node does nothing: its first input goes to its first output, and an Output writes nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub bypass: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub position: Option<Position>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Position {
    // Not floats, so that 40 is not saved as 40.0.
    #[schema(value_type = f64)]
    pub x: Number,
    #[schema(value_type = f64)]
    pub y: Number,
}

/// Each end is `node`, for its first port, or `node.port`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    pub from: String,
    pub to: String,
}

/// A larger JSON file is taken for data without being opened.
const LARGEST: u64 = 64 << 20;

/// Notepad saves UTF-8 with a byte-order mark.
fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

impl WorkflowNode {
    pub fn new(id: String, type_name: &str, config: Json) -> Self {
        let config = if let Json::Object(config) = config { config } else { Map::new() };
        Self {
            id,
            type_name: type_name.into(),
            label: None,
            config,
            types: Overrides::new(),
            bypass: None,
            position: None,
        }
    }
}

impl Workflow {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Self::from_json(Self::json(bytes)?)
    }

    /// A file's JSON, before it is known to be a workflow.
    pub fn json(bytes: &[u8]) -> Result<Json> {
        serde_json::from_slice(without_mark(bytes)).map_err(|fault| {
            Notice::error("workflow.not_json", format!("The workflow is not valid JSON: {fault}."))
                .hint("Mend the file at that place.")
        })
    }

    pub fn from_json(json: Json) -> Result<Self> {
        // The version comes first: a newer file's other differences are only symptoms.
        if let Some(version) = json.get("version").filter(|version| **version != VERSION) {
            return Err(Notice::error(
                "workflow.version",
                format!("The workflow has version {version}, and this Rowloom reads version {VERSION}."),
            )
            .hint("If a newer Rowloom saved it, upgrade."));
        }
        serde_path_to_error::deserialize(&json).map_err(|fault| {
            let place = if fault.path().iter().len() == 0 { String::new() } else { format!(" at {}", fault.path()) };
            let reason = mismatch(&fault.inner().to_string(), "");
            let mut notice = Notice::error("workflow.invalid", format!("The workflow is wrong{place}: {reason}."))
                .hint("Mend the file at that place.");
            if let [_, serde_path_to_error::Segment::Seq { index }, ..] = fault.path().iter().collect::<Vec<_>>()[..]
                && place.starts_with(" at nodes")
            {
                notice.node = json["nodes"][index]["id"].as_str().map(String::from);
            }
            notice
        })
    }

    /// Whether some JSON is meant as a workflow rather than as data.
    pub fn is_meant(json: &Json) -> bool {
        json.get("version").is_some() && json.get("nodes").is_some()
    }

    /// Whether this is a workflow's file, as against JSON data. Only its top level is looked into.
    pub fn is_at(path: &std::path::Path) -> bool {
        let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let is_meant = |bytes: Vec<u8>| {
            serde_json::from_slice::<IndexMap<String, serde::de::IgnoredAny>>(without_mark(&bytes))
                .is_ok_and(|keys| keys.contains_key("version") && keys.contains_key("nodes"))
        };
        is_json
            && path.metadata().is_ok_and(|about| about.is_file() && about.len() <= LARGEST)
            && std::fs::read(path).is_ok_and(is_meant)
    }

    /// A workflow that only reads one file.
    pub fn reading(path: &str) -> Self {
        let source = WorkflowNode::new("source".into(), "source", serde_json::json!({"path": escaped(path)}));
        Self {
            schema: None,
            version: VERSION,
            name: None,
            parameters: IndexMap::new(),
            totals: Vec::new(),
            cluster: None,
            nodes: vec![source],
            edges: Vec::new(),
            notes: Vec::new(),
            groups: Vec::new(),
        }
    }

    /// The same workflow always gives the same bytes, in whatever order its keys arrived.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut sorted = self.clone();
        sorted.parameters.sort_keys();
        for node in &mut sorted.nodes {
            node.types.sort_keys();
            node.config.sort_keys();
            node.config.values_mut().for_each(Json::sort_all_objects);
        }
        let mut bytes = serde_json::to_vec_pretty(&sorted).expect("a workflow holds only JSON");
        bytes.push(b'\n');
        bytes
    }

    /// Gives a parameter its value for one run. A name that the workflow never uses is surely a slip.
    pub fn set_parameter(&mut self, name: &str, value: &str) -> Result<()> {
        let is_used =
            || self.nodes.iter().flat_map(|node| node.config.values()).any(|setting| mentions_parameter(setting, name));
        if !self.parameters.contains_key(name) && !is_used() {
            return Err(Notice::error("parameter.unknown", format!("The workflow has no parameter {}.", quoted(name)))
                .hint(names::suggestion(name, self.parameters.keys().map(String::as_str), "parameters")));
        }
        self.parameters.insert(name.to_owned(), value.to_owned());
        Ok(())
    }
}
