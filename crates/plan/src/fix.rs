//! What a notice offers to do about its node, as data that the canvas can apply.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use utoipa::ToSchema;

use crate::TypeName;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Fix {
    pub label: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    /// Turns these settings on.
    TurnOn { settings: Vec<String> },
    /// Gives a setting a value.
    Set {
        setting: String,
        #[schema(value_type = Value)]
        value: Json,
    },
    /// Puts a new node into the wire to an input.
    Insert {
        input: String,
        node_type: String,
        #[schema(value_type = HashMap<String, Value>)]
        config: Json,
    },
    /// Forces a column's type in the node that feeds an input.
    Retype { input: String, column: String, to: TypeName, blanks_misfits: bool },
    /// Shows the rows arriving at an input that meet a condition. It changes nothing.
    Show { input: String, condition: String },
}

impl Fix {
    pub fn new(label: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), action }
    }
}
