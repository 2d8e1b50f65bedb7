//! One job's view of the data: the files that it has read, and the outputs that it has claimed.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rowloom_connectors::Cells;
use rowloom_connectors::files::{
    Found, FoundFile, SafePath, Scope, Selection, Staged, Stamp, cannot, changed_while_read,
};
use rowloom_connectors::table::Table;
use rowloom_nodes::Data;
use rowloom_plan::{
    ConversionSurvey, Format, Hash, Notice, OpId, Plan, ReadOptions, ReadRequest, Result, SourceFile, SourceFiles,
    TypeName, Value, WriteRequest, quoted,
};
use rowloom_workflow::Workflow;

use crate::query::{Goal, Query};
use crate::{Cache, Control};

pub struct Session {
    pub cache: Arc<Cache>,
    pub control: Arc<Control>,
    pub scope: Scope,
    /// Whether cancelling stops the reading of a file. A stale preview lets it finish, for the next one to use.
    interrupts_reading: bool,
    /// What the workflow's nodes read, by node.
    reads: Vec<(String, ReadRequest)>,
    listings: Mutex<HashMap<Hash, Result<Arc<Listing>>>>,
    tables: Mutex<HashMap<Hash, Result<Arc<Table>>>>,
    claims: Mutex<Vec<(SafePath, String, WriteRequest)>>,
}

/// The files that a path meant at one moment.
pub struct Listing {
    pub files: Vec<ListedFile>,
    partitions: Vec<IndexMap<String, String>>,
    notices: Vec<Notice>,
}

pub struct ListedFile {
    found: FoundFile,
    options: ReadOptions,
    pub stamp: Stamp,
    /// Changes whenever the table read from it might.
    pub key: Hash,
}

impl Session {
    pub fn new(
        cache: Arc<Cache>,
        control: Arc<Control>,
        scope: Scope,
        reads: Vec<(String, ReadRequest)>,
        interrupts_reading: bool,
    ) -> Self {
        Self {
            cache,
            control,
            scope,
            interrupts_reading,
            reads,
            listings: Mutex::default(),
            tables: Mutex::default(),
            claims: Mutex::default(),
        }
    }

    /// Every node that names a path sees the same files, even if the folder changes meanwhile.
    pub fn listing(&self, request: &ReadRequest) -> Result<Arc<Listing>> {
        self.listings.lock().entry(Hash::of(request)).or_insert_with(|| self.list(request).map(Arc::new)).clone()
    }

    pub fn list(&self, request: &ReadRequest) -> Result<Listing> {
        let Found { files: found, partitions, notices } = Selection::new(&self.scope, request)?.find(&self.scope)?;
        let mut files = Vec::new();
        for found in found {
            let log = (found.format == Format::Sqlite).then(|| rowloom_connectors::settle_database(&found.path));
            let stamp = Stamp::of(&found.path).map_err(cannot("read", &found.name))?;
            let file = Hash::of(&(found.path.as_os_str().as_encoded_bytes(), &stamp, log, found.format));
            for sheet in self.sheets(&found, file, &request.sheets)? {
                let options = ReadOptions { sheet, ..request.options.clone() };
                let key = Hash::of(&(file, (!found.format.is_typed()).then_some(&options)));
                files.push(ListedFile { found: found.clone(), options, stamp: stamp.clone(), key });
            }
        }
        Ok(Listing { files, partitions, notices })
    }

    /// One entry for each table to be read from a file.
    fn sheets(&self, found: &FoundFile, file: Hash, wanted: &[String]) -> Result<Vec<Option<String>>> {
        if found.format != Format::Xlsx || wanted.is_empty() {
            return Ok(vec![None]);
        } else if !wanted.iter().any(|sheet| sheet == "*") {
            return Ok(wanted.iter().cloned().map(Some).collect());
        }
        let key = Hash::of(&("sheets", file));
        let listed = || rowloom_connectors::sheet_names(&found.path).inspect(|names| self.cache.keep_note(key, names));
        let names: Vec<String> =
            self.cache.note(key).map_or_else(listed, Ok).map_err(|fault| fault.in_file(&found.name))?;
        Ok(names.into_iter().map(Some).collect())
    }

    pub fn load(&self, listing: &Listing, index: usize) -> Result<Arc<Table>> {
        let ListedFile { found, options, stamp, key } = &listing.files[index];
        if let Some(loaded) = self.tables.lock().get(key) {
            return loaded.clone();
        }
        let monitor = |bytes| {
            self.control.advance(bytes);
            if self.interrupts_reading { self.control.checkpoint() } else { Ok(()) }
        };
        let mut was_cached = true;
        let table = self.cache.table_or(*key, |writer| {
            was_cached = false;
            stamp.wait_until_distinct();
            let read = rowloom_connectors::read(&found.path, found.format, options, writer, &monitor);
            // Whatever else went wrong, a file in the middle of being saved explains it.
            if Stamp::of(&found.path).ok().as_ref() == Some(stamp) { read } else { Err(changed_while_read()) }
        });
        self.control.advance(if was_cached { stamp.size } else { 0 });
        let table = table.map_err(|fault| {
            if fault.code.starts_with("source.") || fault.code.starts_with("file.") {
                fault.in_file(&found.name)
            } else {
                fault
            }
        });
        self.tables.lock().insert(*key, table.clone());
        table
    }

    /// The table of a file that planning has read.
    pub fn scanned(&self, key: Hash) -> Result<Arc<Table>> {
        self.tables
            .lock()
            .get(&key)
            .cloned()
            .unwrap_or_else(|| Err(Notice::internal("a plan scans a file that was never read")))
    }
}

impl Data for Session {
    fn read(&self, request: &ReadRequest) -> Result<SourceFiles> {
        self.control.checkpoint()?;
        let listing = self.listing(request)?;
        let file = |(index, ListedFile { found, key, .. }): (usize, &ListedFile)| {
            Ok(SourceFile {
                name: found.name.clone(),
                partition: found.partition.clone(),
                format: found.format,
                table: *key,
                loaded: self.load(&listing, index)?.about.clone(),
            })
        };
        Ok(SourceFiles {
            files: listing.files.iter().enumerate().map(file).collect::<Result<_>>()?,
            partitions: listing.partitions.clone(),
            notices: listing.notices.clone(),
        })
    }

    fn claim(&self, request: &WriteRequest, node: &str) -> Result<()> {
        let (target, name) = (self.scope.resolve(&request.path)?, quoted(&request.path));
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
        let mut claims = self.claims.lock();
        let shares = |path: &SafePath, other| **path == *target && request.can_share_file_with(other);
        if let Some((_, other, _)) = claims.iter().find(|(path, _, other)| overlaps(path) && !shares(path, other)) {
            let message = format!("Node {} also writes {name}.", quoted(other));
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
            Selection::new(&self.scope, read)
                .is_ok_and(|selection| selection.would_include(&sample) && !selection.lies_within(&target))
        };
        if let Some((source, read)) = self.reads.iter().find(|(_, read)| reads_it_back(read)) {
            let message = format!(
                "{name} is among the files that node {} reads from {}, so the next run would read these rows again.",
                quoted(source),
                quoted(&read.path)
            );
            return Err(Notice::error("output.read_back", message)
                .setting("path")
                .hint("Write to another folder, or narrow the Source's pattern."));
        }
        claims.push((target, node.to_owned(), request.clone()));
        Ok(())
    }

    fn count(&self, plan: &Plan, op: OpId) -> Result<u64> {
        let mut query = Query::new(plan, self);
        query.reach(vec![Goal::Count(op)]).map(|()| query.rows(op))
    }

    fn first_values(&self, plan: &Plan, op: OpId, limit: u64) -> Result<Vec<Value<'static>>> {
        let mut query = Query::new(plan, self);
        query.reach(vec![Goal::Pages(op)])?;
        Ok(Cells::of(&query.page(op, 0..limit)?[0]).values().map(Value::into_owned).collect())
    }

    fn survey(&self, plan: &Plan, op: OpId, column: usize, to: TypeName) -> Result<ConversionSurvey> {
        let key = Hash::of(&("survey", plan[op].hash, column, to.with_scale(0).is_number()));
        if let Some(survey) = self.cache.note(key) {
            return Ok(survey);
        }
        let (whole, dtype) = (Arc::new(Mutex::new(ConversionSurvey::default())), plan[op].fields[column].dtype);
        let shared = whole.clone();
        let goal = Goal::stream(
            op,
            vec![column],
            format!("Checking column {}", quoted(&plan[op].fields[column].name)),
            move |columns| {
                let (mut part, whole) = (ConversionSurvey::default(), shared.clone());
                for value in Cells::of(&columns[0]).values() {
                    value.text(dtype).inspect(|cell| part.observe(cell, to));
                }
                Ok(Box::new(move || {
                    whole.lock().merge(part);
                    Ok(())
                }))
            },
        );
        Query::new(plan, self).reach(vec![goal])?;
        let survey = whole.lock().clone();
        self.cache.keep_note(key, &survey);
        Ok(survey)
    }
}
