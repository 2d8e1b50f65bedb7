//! What a workflow's Outputs will write, so that none writes over another, or over what the workflow reads.

use parking_lot::Mutex;
use rowloom_connectors::files::{SafePath, Scope, Selection, Staged};
use rowloom_plan::{Address, Notice, Phrase, ReadRequest, Result, Target, WriteRequest, phrase, quoted};
use rowloom_workflow::Workflow;

use crate::connections;

pub struct Claims {
    /// What the workflow's nodes read, by node.
    reads: Vec<(String, ReadRequest)>,
    files: Mutex<Vec<(SafePath, String, WriteRequest)>>,
    /// Each connection and table, and the node that writes it.
    tables: Mutex<Vec<([String; 2], String)>>,
}

impl Claims {
    pub fn new(reads: Vec<(String, ReadRequest)>) -> Self {
        Self { reads, files: Mutex::default(), tables: Mutex::default() }
    }

    pub fn add(&self, scope: &Scope, target: &Target, node: &str) -> Result<()> {
        match target {
            Target::File(request) if Address::of(&request.path).is_some() => self.add_address(&request.path, node),
            Target::File(request) => self.add_file(scope, request, node),
            Target::Server { connection, table } => self.add_table(connection, &table.name, node),
        }
    }

    fn add_table(&self, connection: &str, table: &str, node: &str) -> Result<()> {
        connections().get(connection)?.login()?;
        self.add_place(connection, table, node, "table")
    }

    fn add_address(&self, address: &str, node: &str) -> Result<()> {
        // Up to any wildcard, and with a slash so that `a` is not taken to hold `ab`.
        let folder = |path: &str| {
            path.find(['*', '?', '[', '{']).map_or(format!("{}/", path.trim_end_matches('/')), |at| path[..at].into())
        };
        let overlaps = |read: &ReadRequest| {
            folder(&read.path).starts_with(&folder(address)) || folder(address).starts_with(&folder(&read.path))
        };
        if let Some((source, _)) =
            self.reads.iter().find(|(_, read)| Address::of(&read.path).is_some() && overlaps(read))
        {
            return Err(Notice::error(
                "output.read_back",
                phrase!("Node {} reads from {} too.", Phrase::node(source), quoted(address)),
            )
            .setting("path")
            .hint("Write to another address."));
        }
        self.add_place("", address.trim_end_matches('/'), node, "path")
    }

    fn add_place(&self, connection: &str, table: &str, node: &str, setting: &str) -> Result<()> {
        let (mut tables, place) = (self.tables.lock(), [connection, table].map(str::to_lowercase));
        if let Some((_, other)) = tables.iter().find(|(taken, _)| *taken == place) {
            return Err(Notice::error(
                "output.same_path",
                phrase!("Node {} also writes {}.", Phrase::node(other), quoted(table)),
            )
            .setting(setting)
            .hint(phrase!(
                "Give each Output its own {}, or stack the tables with a Union.",
                Phrase::setting(setting)
            )));
        }
        tables.push((place, node.to_owned()));
        Ok(())
    }

    fn add_file(&self, scope: &Scope, request: &WriteRequest, node: &str) -> Result<()> {
        let (target, name) = (scope.resolve(&request.path)?, quoted(&request.path));
        Staged::check(&target, &request.path, !request.partition_by.is_empty())?;
        if Workflow::is_at(&target) {
            return Err(Notice::error("output.occupied", format!("{name} is a workflow."))
                .setting("path")
                .hint("Choose another path."));
        }
        // Letter case is ignored, as it is by the disks of most analysts.
        let folded = |path: &SafePath| std::path::PathBuf::from(path.to_string_lossy().to_lowercase());
        let overlaps =
            |other: &SafePath| folded(other).starts_with(folded(&target)) || folded(&target).starts_with(folded(other));
        let mut claims = self.files.lock();
        let shares = |path: &SafePath, other| **path == *target && request.can_share_file_with(other);
        if let Some((_, other, _)) = claims.iter().find(|(path, _, other)| overlaps(path) && !shares(path, other)) {
            let message = phrase!("Node {} also writes {}.", Phrase::node(other), name);
            return Err(Notice::error("output.same_path", message)
                .setting("path")
                .hint("Give each Output its own path, sheet or table, or stack the tables with a Union."));
        }
        let sample = if request.partition_by.is_empty() {
            target.to_path_buf()
        } else {
            target.join(format!("a=b/part-0.{}", request.format.extension()))
        };
        let reads_it_back = |read: &ReadRequest| {
            Selection::new(scope, read)
                .is_ok_and(|selection| selection.would_include(&sample) && !selection.lies_within(&target))
        };
        if let Some((source, read)) = self.reads.iter().find(|(_, read)| reads_it_back(read)) {
            let message = phrase!(
                "{} is among the files that node {} reads from {}, so the next run would read these rows again.",
                name,
                Phrase::node(source),
                quoted(&read.path)
            );
            return Err(Notice::error("output.read_back", message)
                .setting("path")
                .hint("Write to another folder, or narrow the Source's pattern."));
        }
        claims.push((target, node.to_owned(), request.clone()));
        Ok(())
    }
}
