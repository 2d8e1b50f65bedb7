//! What the engine is asked, and what it answers. The command line and the HTTP API print these same shapes.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rowloom_connectors::files::Scope;
use rowloom_plan::{Column, Dialect, Fetch, Hash, Notice};
use rowloom_workflow::{Edit, Followed, Workflow};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Chart, ChartSpec, ColumnProfile, ColumnSources, KeySuggestion, Missing, NodeCounts, Origins, Printed, View,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub workflow: Workflow,
    pub scope: Scope,
    pub task: Task,
    pub fetch: Fetch,
    pub placement: Placement,
}

/// Which engine does the work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Placement {
    /// The workflow's cluster, if it has one.
    #[default]
    AsSaved,
    Local,
    /// By its address, or the name of its connection.
    Spark(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Task {
    /// Finds each port's columns.
    Check,
    /// Counts each port's rows, and finds every fault that a run would.
    Count,
    Preview {
        port: PortName,
        view: View,
        offset: u64,
        limit: u64,
        haste: Option<Haste>,
    },
    Ask(PortName, Question),
    /// Carries an edit of the job's workflow on to the later nodes.
    Follow(Box<Edit>),
    Run,
    /// A run that fails with `source.changed` unless the files that it reads are still these.
    Round(Hash),
    /// Fetches through every connection, and says what came.
    Fetch,
}

/// How soon a preview of much data may answer. A hasty answer has no `total_rows`, and lacks the notices that only the
/// other rows would show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Haste {
    /// Once all the rows have been computed.
    None,
    /// As soon as the first rows are certain.
    FirstRows,
    /// Likewise, and for a Source that is yet to be read, from the start of its file.
    Provisional,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Question {
    Profile {
        columns: Vec<String>,
        has_details: bool,
    },
    Chart(View, ChartSpec),
    Export(View, std::path::PathBuf),
    /// About the node's inputs.
    Keys,
    /// `page` is of the rows of each source.
    Origins {
        view: View,
        row: u64,
        page: std::ops::Range<u64>,
    },
    /// Takes a condition.
    Missing(String),
    Sql(View, Dialect),
    /// Where these columns are read, and any others whose type is forced there.
    Sources(Vec<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PortName {
    pub node: String,
    /// The node's first output, if not named.
    pub port: Option<String>,
}

impl PortName {
    /// From `node` or `node.port`.
    pub fn parse(name: &str) -> Self {
        let (node, port) = name.split_once('.').map_or((name, None), |(node, port)| (node, Some(port.into())));
        Self { node: node.into(), port }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    Checked(Checked),
    Preview(Preview),
    Report(Report),
    Fetched(Hash),
    Followed(Box<Followed>),
    Profiles(Vec<ColumnProfile>),
    Sources(Vec<ColumnSources>),
    Chart(Chart),
    Exported(Vec<Notice>),
    Keys(Vec<KeySuggestion>),
    Origins(Origins),
    Missing(Missing),
    Sql(Printed),
}

pub type Outcome<T> = Result<T, Failure>;

/// Why there is no answer. At least one of the notices is an error.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub notices: Vec<Notice>,
}

impl From<Box<Notice>> for Failure {
    fn from(notice: Box<Notice>) -> Self {
        Self { notices: vec![*notice] }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Checked {
    /// By id.
    pub nodes: IndexMap<String, CheckedNode>,
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct CheckedNode {
    pub inputs: Vec<PortColumns>,
    pub outputs: Vec<PortColumns>,
    /// The values found for settings that were left open.
    pub detected: BTreeMap<String, String>,
    /// The values that the data offers for a setting, such as the sheets of a workbook.
    pub choices: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PortColumns {
    pub name: String,
    /// Absent when a problem here or upstream leaves them unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub columns: Option<Vec<Column>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub columns: Vec<Column>,
    /// Each cell in its text form, or null.
    pub rows: Vec<Vec<Option<String>>>,
    /// Null while the rows are still being counted.
    #[schema(required)]
    pub total_rows: Option<u64>,
    /// The types come from only the start of the file, and may yet change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Report {
    pub status: Status,
    /// By id.
    pub nodes: IndexMap<String, NodeCounts>,
    pub outputs: Vec<Written>,
    pub notices: Vec<Notice>,
}

/// An output that a run wrote.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Written {
    pub node: String,
    /// The file, or the table of a connection.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub connection: Option<String>,
    /// All the rows that a file now holds, or those that were sent to a database.
    pub rows: u64,
}

impl From<Outcome<Answer>> for Report {
    fn from(outcome: Outcome<Answer>) -> Self {
        match outcome {
            Ok(Answer::Report(report)) => report,
            Ok(_) => Failure::from(Notice::internal("the engine answered another question")).into(),
            Err(failure) => failure.into(),
        }
    }
}

impl From<Failure> for Report {
    fn from(Failure { notices }: Failure) -> Self {
        let status = if notices.iter().any(Notice::is_cancellation) { Status::Cancelled } else { Status::Failed };
        Self { status, nodes: IndexMap::new(), outputs: Vec::new(), notices }
    }
}
