//! One job's view of the data: the files that it has read, and the outputs that it has claimed.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rowloom_connectors::files::{Found, FoundFile, Scope, Selection, Stamp, cannot, changed_while_read};
use rowloom_connectors::table::Table;
use rowloom_connectors::{Cells, options_for};
use rowloom_nodes::Data;
use rowloom_plan::{
    Address, ConversionSurvey, Fetch, Format, Hash, Notice, OpId, Plan, Pull, Pulled, ReadOptions, ReadRequest, Result,
    SourceFile, SourceFiles, Target, TypeName, Value, quoted,
};

use crate::claims::Claims;
use crate::cluster::{Cluster, check_address, needs_cluster};
use crate::query::{Goal, Query};
use crate::{Cache, Control, pulls};

/// Files of this size in all take long enough to read that a glance is worth having.
const SLOW_TO_READ: u64 = 32_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    UntilCancelled,
    /// A stale preview lets a file be finished, for the next one to use.
    ToTheEnd,
    /// Only the start of the first file. It fails if reading them all would be as quick.
    Glance,
}

pub struct Session {
    pub cache: Arc<Cache>,
    pub control: Arc<Control>,
    pub scope: Scope,
    pub cluster: Option<Cluster>,
    pub fetch: Fetch,
    reading: Reading,
    listings: Mutex<HashMap<Hash, Result<Arc<Listing>>>>,
    tables: Mutex<HashMap<Hash, Result<Arc<Table>>>>,
    pulls: Mutex<HashMap<Hash, Result<Pulled>>>,
    claims: Claims,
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

#[derive(Default)]
pub struct Place {
    pub file: Option<String>,
    pub sheet: Option<String>,
    pub lines: Option<Vec<u64>>,
}

impl Session {
    pub fn new(
        cache: Arc<Cache>,
        control: Arc<Control>,
        scope: Scope,
        reads: Vec<(String, ReadRequest)>,
        reading: Reading,
        fetch: Fetch,
        cluster: Option<Cluster>,
    ) -> Self {
        Self {
            cluster,
            cache,
            control,
            scope,
            reading,
            fetch,
            listings: Mutex::default(),
            tables: Mutex::default(),
            pulls: Mutex::default(),
            claims: Claims::new(reads),
        }
    }

    pub fn require_cluster(&self) -> Result<&Cluster> {
        self.cluster.as_ref().ok_or_else(|| Notice::internal("there is no cluster"))
    }

    /// Every node that names a path sees the same files, even if the folder changes meanwhile.
    pub fn listing(&self, request: &ReadRequest) -> Result<Arc<Listing>> {
        self.listings.lock().entry(Hash::of(request)).or_insert_with(|| self.list(request).map(Arc::new)).clone()
    }

    pub fn list(&self, request: &ReadRequest) -> Result<Listing> {
        if Address::of(&request.path).is_some() {
            return Err(needs_cluster(&request.path));
        }
        let Found { files: found, partitions, notices } = Selection::new(&self.scope, request)?.find(&self.scope)?;
        let mut files = Vec::new();
        for found in found {
            let log = (found.format == Format::Sqlite).then(|| rowloom_connectors::settle_database(&found.path));
            let stamp = Stamp::of(&found.path).map_err(cannot("read", &found.name))?;
            let file = Hash::of(&(found.path.as_os_str().as_encoded_bytes(), &stamp, log, found.format));
            for sheet in self.sheets(&found, file, &request.sheets)? {
                let options = ReadOptions { sheet, ..options_for(request, &found.name) };
                let key = Hash::of(&(file, (!found.format.is_typed()).then_some(&options)));
                files.push(ListedFile { found: found.clone(), options, stamp: stamp.clone(), key });
            }
        }
        let files = if self.reading == Reading::Glance { vec![self.glance_at(files)?] } else { files };
        Ok(Listing { files, partitions, notices })
    }

    fn glance_at(&self, files: Vec<ListedFile>) -> Result<ListedFile> {
        let unread: u64 = files.iter().filter(|file| !self.cache.has_table(file.key)).map(|file| file.stamp.size).sum();
        let first =
            files.into_iter().next().filter(|first| unread >= SLOW_TO_READ && first.found.format.is_delimited());
        let first = first.ok_or_else(no_glance)?;
        let options = ReadOptions { only_start: true, ..first.options };
        Ok(ListedFile { key: Hash::of(&("start", first.key)), options, ..first })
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
            if self.reading == Reading::UntilCancelled { self.control.checkpoint() } else { Ok(()) }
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

    /// The file that a table was read from, and how.
    pub fn file_of(&self, key: Hash) -> Option<(FoundFile, ReadOptions)> {
        let listings = self.listings.lock();
        let file = listings.values().flatten().flat_map(|listing| &listing.files).find(|file| file.key == key)?;
        Some((file.found.clone(), file.options.clone()))
    }

    /// Where these rows of a table stand in the file that it was read from.
    pub fn place_in_file(&self, key: Hash, rows: &[u64]) -> Result<Place> {
        let listings = Vec::from_iter(self.listings.lock().values().flatten().cloned());
        let Some(ListedFile { found, options, stamp, .. }) =
            listings.iter().flat_map(|listing| &listing.files).find(|file| file.key == key)
        else {
            return Ok(Place::default());
        };
        let table = self.scanned(key)?;
        let lines = rowloom_connectors::lines_of_rows(&found.path, found.format, options, &table);
        if Stamp::of(&found.path).ok().as_ref() != Some(stamp) {
            return Err(changed_while_read().in_file(&found.name));
        }
        let lines = lines?.map(|lines| rows.iter().map(|row| lines[*row as usize]).collect());
        Ok(Place { file: Some(found.name.clone()), sheet: table.about.detected.get("sheet").cloned(), lines })
    }

    /// Lets a plan scan a table that no file was read for.
    pub fn offer(&self, key: Hash, table: Arc<Table>) {
        self.tables.lock().insert(key, Ok(table));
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

pub fn no_glance() -> Box<Notice> {
    Notice::internal("there is nothing to glance at")
}

impl Data for Session {
    fn read(&self, request: &ReadRequest) -> Result<SourceFiles> {
        self.control.checkpoint()?;
        if let Some(files) = self.cluster.as_ref().map(|cluster| cluster.read(self, request)).transpose()?.flatten() {
            return Ok(files);
        }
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

    fn pull(&self, pull: &Pull) -> Result<Pulled> {
        let key = Hash::of(pull);
        if let Some(pulled) = self.pulls.lock().get(&key) {
            return pulled.clone();
        }
        let pulled = pulls::pull(pull, self.fetch, &self.cache, &self.control).map(|(pulled, table)| {
            self.offer(pulled.table, table);
            pulled
        });
        self.pulls.lock().entry(key).or_insert(pulled).clone()
    }

    fn claim(&self, target: &Target, node: &str) -> Result<()> {
        if let Some(request) = target.file()
            && let Some(address) = Address::of(&request.path)
        {
            self.cluster.as_ref().ok_or_else(|| needs_cluster(&request.path))?;
            check_address(request, address, &self.scope)?;
        }
        self.claims.add(&self.scope, target, node)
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
        if let Some(cluster) = self.cluster_for(plan, [op]) {
            let survey = self.survey_on(cluster, plan, op, column, to)?;
            self.cache.keep_note(key, &survey);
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
