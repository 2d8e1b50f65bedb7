//! One job's use of a Spark cluster: its session, the files that it reads there, and the tables sent to it.

mod addresses;
mod delivery;
mod listing;
mod reading;
mod sending;
mod sizes;
mod together;
mod typing;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rowloom_connectors::files::Scope;
use rowloom_plan::{Address, Hash, Notice, Phrase, ReadRequest, Result, SourceFiles, quoted};
use rowloom_printer::Source;
use rowloom_spark::{Row, Spark};

pub use addresses::{Addresses, check_address};
pub use delivery::{Delivery, files_of};
pub use sending::every_row;

use crate::{Control, Job, Placement, Question, Task, connections};

/// The session's settings that results, or their speed, depend on.
const SETTINGS: &[(&str, &str)] = &[
    ("spark.sql.ansi.enabled", "true"),
    ("spark.sql.session.timeZone", "UTC"),
    ("spark.sql.caseSensitive", "true"),
    ("spark.sql.parser.escapedStringLiterals", "false"),
    ("spark.sql.files.ignoreCorruptFiles", "false"),
    ("spark.sql.files.ignoreMissingFiles", "false"),
    ("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"),
    ("spark.sql.execution.arrow.useLargeVarTypes", "false"),
    // A task then reads one block of one file, and the same one however many executors there are. That is what gives
    // a line its position.
    ("spark.sql.files.maxPartitionBytes", "128MB"),
    ("spark.sql.files.openCostInBytes", "128MB"),
    ("spark.sql.files.maxPartitionNum", "2147483647"),
    // Either would let Spark leave out rows that are being counted.
    ("spark.sql.sources.bucketing.enabled", "false"),
    ("spark.sql.adaptive.optimizer.excludedRules", "org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation"),
    // Under it an overwrite replaces nothing until all is written.
    ("spark.sql.sources.partitionOverwriteMode", "dynamic"),
    // Java never compiles a longer method, and a few dozen columns would make one.
    ("spark.sql.codegen.hugeMethodLimit", "8000"),
];

/// With its size in bytes, if that is known.
type Measured = (Arc<Source>, Option<u64>);

pub struct Cluster {
    /// An address, or the name of a connection.
    remote: String,
    /// Whether a file's types may be taken from its start, and checked by the pass that reads it.
    guesses: bool,
    is_for_export: bool,
    control: Arc<Control>,
    spark: OnceLock<Result<Box<dyn Spark>>>,
    reads: Mutex<HashMap<Hash, Result<Option<SourceFiles>>>>,
    /// What the cluster reads by itself.
    own: Mutex<HashMap<Hash, Measured>>,
    sent: Mutex<HashMap<Hash, (Arc<Source>, u64)>>,
    /// Each table whose types are a guess, and the files in it.
    unconfirmed: Mutex<HashMap<Hash, Vec<Hash>>>,
    shared_reads: Mutex<Vec<ReadRequest>>,
    /// Whether it sees a folder of this computer's.
    shared_folders: Mutex<HashMap<String, Result<bool>>>,
}

impl Cluster {
    pub fn chosen(job: &Job, guesses: bool, control: &Arc<Control>) -> Result<Option<Self>> {
        let remote = match (&job.placement, job.workflow.cluster.as_deref()) {
            (Placement::Spark(remote), _) => remote,
            // Whoever opens a workflow must not have their rows sent to an address that its author chose.
            (Placement::AsSaved, Some(name)) if Address::of(name).is_some() => {
                return Err(Notice::error("workflow.invalid", "The workflow's cluster is an address.")
                    .hint("Save the address as a connection, and give that connection's name."));
            }
            (Placement::AsSaved, Some(name)) => name,
            _ => return Ok(None),
        };
        Ok(Some(Self {
            remote: remote.to_owned(),
            guesses,
            is_for_export: matches!(job.task, Task::Ask(_, Question::Sql(..))),
            control: control.clone(),
            spark: OnceLock::new(),
            reads: Mutex::default(),
            own: Mutex::default(),
            sent: Mutex::default(),
            unconfirmed: Mutex::default(),
            shared_reads: Mutex::default(),
            shared_folders: Mutex::default(),
        }))
    }

    pub fn spark(&self) -> Result<&dyn Spark> {
        let connect = || {
            let named = || connections().get(&self.remote)?.cluster_address();
            let spark =
                rowloom_spark::connect(&Address::of(&self.remote).map_or_else(named, |_| Ok(self.remote.clone()))?)?;
            spark.configure(SETTINGS).map(|()| spark)
        };
        self.spark.get_or_init(connect).as_deref().map_err(Clone::clone)
    }

    /// Shows the cluster's progress, and stops its work when the job is stopped.
    pub fn watch(&self) -> impl Fn(u64, u64) -> Result<()> {
        |done, total| {
            self.control.reach(done, total);
            self.control.checkpoint()
        }
    }

    pub fn rows(&self, sql: String) -> Result<Vec<Row>> {
        self.spark()?.rows(sql, &self.watch())
    }

    pub fn own_source(&self, table: Hash) -> Option<Arc<Source>> {
        self.own.lock().get(&table).map(|(source, _)| source.clone())
    }

    /// Whether a failure may come from a type that was guessed wrong.
    pub fn has_doubts(&self) -> bool {
        !self.unconfirmed.lock().is_empty()
    }

    /// Tells what is cached for one cluster from what is cached for another.
    pub fn key(&self, content: &impl serde::Serialize) -> Hash {
        Hash::of(&("spark", &self.remote, content))
    }
}

/// For a path that only a cluster can reach.
pub fn needs_cluster(path: &str) -> Box<Notice> {
    Notice::error("spark.needed", format!("{} is an address, which only a cluster can reach.", quoted(path)))
        .setting("path")
        .hint("Choose Spark as the engine, or give a path on this computer.")
}

pub fn unsupported(message: impl Into<Phrase>) -> Box<Notice> {
    Notice::error("spark.unsupported", message)
}

/// An address of this computer's own files is no way round the scope.
fn require_in_scope(address: Address, scope: &Scope) -> Result<()> {
    if address.scheme.eq_ignore_ascii_case("file") && scope.is_confined() {
        let is_pattern_of_folders = address.rest.contains(['{', '\\', '%']) || address.rest.contains("..");
        let is_absolute = address.rest.starts_with('/') && !is_pattern_of_folders;
        scope.resolve(if is_absolute { address.rest } else { "/" })?;
    }
    Ok(())
}

fn local_address(path: &std::path::Path) -> String {
    format!("file://{}", path.display())
}
