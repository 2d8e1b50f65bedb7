//! The sources that a cluster reads by itself: addresses, its catalogue, and large files that it sees as we do.

use std::sync::Arc;

use chrono::{SecondsFormat, Utc};
use rayon::prelude::*;
use rowloom_connectors::files::{Found, FoundFile, Selection, Stamp, changed_while_read};
use rowloom_connectors::needs_arrow_schema;
use rowloom_plan::{
    Address, DataType, Dialect, Fetch, Field, Format, Hash, Held, Loaded, Notice, ReadRequest, Result, SourceFile,
    SourceFiles, TypedColumn, limits, names, quoted,
};
use rowloom_printer::{Files, Source};

use super::listing::Remote;
use super::{Cluster, local_address, require_in_scope, unsupported};
use crate::session::{Listing, Session};

/// Fewer bytes than this are sent up sooner than the cluster could look at them.
const WORTH_READING_THERE: u64 = 8_000_000;
/// A preview of fewer is quicker on this computer.
const WORTH_PREVIEWING_THERE: u64 = 2_000_000_000;
const FILES_AT_ONCE: usize = 8;

impl Cluster {
    /// `None` for what is to be read here.
    pub fn read(&self, session: &Session, request: &ReadRequest) -> Result<Option<SourceFiles>> {
        let key = Hash::of(request);
        if let Some(read) = self.reads.lock().get(&key) {
            return read.clone();
        }
        let read = match Address::of(&request.path) {
            Some(address) => self.read_address(session, request, address).map(Some),
            None => self.read_shared(session, request),
        };
        self.reads.lock().entry(key).or_insert(read).clone()
    }

    fn read_address(&self, session: &Session, request: &ReadRequest, address: Address) -> Result<SourceFiles> {
        require_in_scope(address, &session.scope)?;
        if request.is_target {
            return Err(unsupported("An address can only be replaced, and not added to."));
        }
        let now = || Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true);
        let dated = |mut read: SourceFiles, fetched: String| {
            read.files.iter_mut().for_each(|file| _ = file.loaded.detected.insert("fetched".into(), fetched.clone()));
            read
        };
        let Some(name) = address.table() else {
            let subject = ("files", &request.path, &request.partitions, request.options.format);
            let (found, fetched) = self.as_last_seen(session, &subject, || Ok((self.find(request)?, now())))?;
            // A link may lead out of a folder that is in scope.
            found
                .files
                .iter()
                .filter_map(|file| file.path.address.strip_prefix("file:"))
                .try_for_each(|path| session.scope.resolve(path).map(drop))?;
            return Ok(dated(self.read_files(session, request, found)?, fetched));
        };
        let sql = format!("SELECT * FROM {}", Dialect::Spark.dotted(&name));
        // A table does not say when it changed, so each look at it is of new rows.
        let look = || Ok((self.spark()?.columns(&sql)?, now()));
        let (columns, fetched): (Vec<TypedColumn>, _) = self.as_last_seen(session, &("table", &name), look)?;
        let (table, loaded) = (self.key(&(&name, &fetched)), typed(&columns)?);
        self.own.lock().insert(table, (Arc::new(Source::Table { name, columns }), None));
        let file = SourceFile {
            name: address.rest.into(),
            partition: Default::default(),
            format: Format::Parquet,
            table,
            loaded,
        };
        Ok(dated(SourceFiles { files: vec![file], partitions: Vec::new(), notices: Vec::new() }, fetched))
    }

    /// As with a database, the canvas asks nothing until it is told to, and then keeps to the files that it found.
    fn as_last_seen<T>(
        &self,
        session: &Session,
        subject: &impl serde::Serialize,
        look: impl FnOnce() -> Result<T>,
    ) -> Result<T>
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        let key = self.key(subject);
        let kept = matches!(session.fetch, Fetch::Never | Fetch::Missing).then(|| session.cache.note(key)).flatten();
        if kept.is_none() && session.fetch == Fetch::Never {
            return Err(Notice::error("remote.not_fetched", "The cluster has not been asked for these rows yet.")
                .hint("Nothing is sent to a cluster until you fetch its rows or run the workflow."));
        }
        kept.map_or_else(|| look().inspect(|seen| session.cache.keep_note(key, seen)), Ok)
    }

    fn read_shared(&self, session: &Session, request: &ReadRequest) -> Result<Option<SourceFiles>> {
        // Listed now, to tell later whether a file has changed.
        session.listing(request)?.files.iter().for_each(|file| file.stamp.wait_until_distinct());
        let Found { files, partitions, notices } = Selection::new(&session.scope, request)?.find(&session.scope)?;
        let remote = |FoundFile { path, name, format, partition }: FoundFile| {
            let is_hidden = path.file_name()?.as_encoded_bytes().starts_with(b"_") || name.starts_with('.');
            let is_misread = format == Format::Parquet && needs_arrow_schema(&path);
            let stamp = Stamp::of(&path).ok().filter(|_| !is_hidden && !is_misread && is_read_by_spark(format))?;
            let path =
                Remote { address: local_address(&path), size: stamp.size, version: Hash::of(&stamp).to_string() };
            Some(FoundFile { path, name, format, partition })
        };
        let Some(files) = files.into_iter().map(remote).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let least = if self.control.is_preview { WORTH_PREVIEWING_THERE } else { WORTH_READING_THERE };
        if files.iter().map(|file| file.path.size).sum::<u64>() < least {
            return Ok(None);
        }
        let first = &files[0].path;
        let folder = first.address.rsplit_once('/').unwrap_or_default().0;
        let look = || self.as_last_seen(session, &("sees", folder), || self.sees(first));
        if !self.shared_folders.lock().entry(folder.to_owned()).or_insert_with(look).clone()? {
            return Ok(None);
        }
        match self.read_files(session, request, Found { files, partitions, notices }) {
            Err(fault) if fault.code == "spark.unsupported" => Ok(None),
            read => read.inspect(|_| self.shared_reads.lock().push(request.clone())).map(Some),
        }
    }

    /// Whether the cluster has this computer's file at the same path.
    fn sees(&self, file: &Remote) -> Result<bool> {
        let modified = std::fs::metadata(&file.address["file://".len()..]).and_then(|about| about.modified()).ok();
        let seconds =
            modified.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).map(|time| time.as_secs());
        let is_same = |seen: &Remote| {
            seen.size == file.size && seen.version.parse::<u64>().ok().map(|millis| millis / 1000) == seconds
        };
        Ok(self.list_exactly(&file.address)?.iter().any(is_same))
    }

    fn read_files(&self, session: &Session, request: &ReadRequest, found: Found<Remote>) -> Result<SourceFiles> {
        let read = |file: &FoundFile<Remote>| {
            let FoundFile { path, name, format, partition } = file.clone();
            let options = rowloom_connectors::options_for(request, &name);
            let table = self.key(&(&path, format, (!format.is_typed()).then_some(&options)));
            let (source, loaded) = match format {
                Format::Parquet => {
                    self.parquet_columns(session, &Files::one(&path.address), self.key(&path)).and_then(|columns| {
                        let loaded = typed(&columns)?;
                        Ok((Source::Parquet { files: Files::one(&path.address), columns }, loaded))
                    })
                }
                _ if format.is_delimited() => self.read_delimited(session, file, &options, table),
                _ => Err(unsupported("Spark reads only CSV and Parquet by itself.")
                    .setting("path")
                    .hint("Copy the file to this computer, which sends its rows up.")),
            }
            .map_err(|fault| if fault.is_cancellation() { fault } else { fault.in_file(&name) })?;
            self.own.lock().insert(table, (Arc::new(source), Some(unpacked_size(file))));
            Ok(SourceFile { name, partition, format, table, loaded })
        };
        let one_by_one = || {
            // These threads mostly wait for the cluster, so they are not the pool's.
            let waiting = rayon::ThreadPoolBuilder::new().num_threads(FILES_AT_ONCE.min(found.files.len()));
            let each: Vec<Result<_>> =
                waiting.build().map_err(Notice::internal)?.install(|| found.files.par_iter().map(read).collect());
            let each: Vec<SourceFile> = each.into_iter().collect::<Result<_>>()?;
            Ok(self.delimited_together(request, &found, &each).map_or(each, |one| vec![one]))
        };
        let files =
            self.parquet_together(session, request, &found)?.map_or_else(one_by_one, |one| Result::Ok(vec![one]))?;
        Ok(SourceFiles { files, partitions: found.partitions, notices: found.notices })
    }

    /// `version` changes whenever the files do.
    pub(super) fn parquet_columns(&self, session: &Session, files: &Files, version: Hash) -> Result<Vec<TypedColumn>> {
        let key = Hash::of(&("columns", version));
        if let Some(columns) = session.cache.note(key) {
            return Ok(columns);
        }
        match self.spark()?.columns(&format!("SELECT * FROM {}", files.table("parquet"))) {
            Err(fault) if fault.code == "spark.failed" => Err(unsupported(fault.message).setting("path")),
            columns => columns.inspect(|columns| session.cache.keep_note(key, columns)),
        }
    }

    /// The cluster reads this computer's files more than once, and would not notice a change in between.
    pub fn require_unchanged(&self, session: &Session) -> Result<()> {
        let keys = |listing: &Listing| Vec::from_iter(listing.files.iter().map(|file| file.key));
        for request in &*self.shared_reads.lock() {
            if keys(&*session.listing(request)?) != keys(&session.list(request)?) {
                return Err(changed_while_read().in_file(&request.path));
            }
        }
        Ok(())
    }
}

/// Parquet and gzip hold several times their size.
pub(super) fn unpacked_size(file: &FoundFile<Remote>) -> u64 {
    file.path.size * if file.format == Format::Parquet || Format::is_gzip(&file.name) { 8 } else { 1 }
}

fn is_read_by_spark(format: Format) -> bool {
    format == Format::Parquet || format.is_delimited()
}

pub(super) fn typed(columns: &[TypedColumn]) -> Result<Loaded> {
    limits::check_columns(columns.len())?;
    let mut loaded = Loaded::default();
    let names = names::make_distinct(columns.iter().map(|column| column.path.join(".")).collect(), "");
    for (name, column) in names.into_iter().zip(columns) {
        let (dtype, stand_in) = match column.held {
            Held::As(dtype) => (dtype, None),
            Held::Json => (DataType::Text, Some("holds lists, which are read as JSON text")),
            Held::Hexadecimal => (DataType::Text, Some("holds bytes, which are read as hexadecimal text")),
        };
        let note = |how| *Notice::info("source.stand_in", format!("Column {} {how}.", quoted(&name))).column(&name);
        loaded.notices.extend(stand_in.map(note));
        loaded.fields.push(Field::new(name, dtype));
    }
    Ok(loaded)
}
