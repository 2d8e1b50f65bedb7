//! Choosing among the files of a folder or a pattern, whether this computer or a cluster has listed them.

use std::cmp::Ordering;
use std::path::Path;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use rowloom_plan::{Format, Notice, ReadRequest, Result, counted, names, phrase, quoted, quoted_list};
use serde::{Deserialize, Serialize};

use super::partitions::NULL_PARTITION;
use super::{SafePath, slashed};

#[derive(Clone, Serialize, Deserialize)]
pub struct FoundFile<P = SafePath> {
    pub path: P,
    /// The path below the folder, or else the file's name.
    pub name: String,
    pub format: Format,
    pub partition: IndexMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Found<P = SafePath> {
    /// In natural order.
    pub files: Vec<FoundFile<P>>,
    /// Of every file there, chosen or not.
    pub partitions: Vec<IndexMap<String, String>>,
    pub notices: Vec<Notice>,
}

impl<P> FoundFile<P> {
    pub fn below(path: P, name: String, request: &ReadRequest) -> Result<Self> {
        let partition = partition_of(name.rsplit_once('/').unwrap_or_default().0);
        Ok(Self { path, format: Format::choose(request.options.format, &name)?, name, partition })
    }
}

impl<P> Found<P> {
    pub fn only(file: Option<FoundFile<P>>) -> Self {
        Self { files: Vec::from_iter(file), partitions: Vec::new(), notices: Vec::new() }
    }

    /// `None` if there is nothing to read.
    pub fn among(
        mut files: Vec<FoundFile<P>>,
        mut passed_over: Vec<String>,
        request: &ReadRequest,
        is_pattern: bool,
        is_empty: impl Fn(&FoundFile<P>) -> bool,
    ) -> Result<Option<Self>> {
        let written = &request.path;
        // Among other data, a .txt file is most likely a note, and a .json file a description.
        for aside in [Format::Txt, Format::Json] {
            if !is_pattern && files.iter().any(|file| file.format != aside) {
                passed_over.extend(files.extract_if(.., |file| file.format == aside).map(|file| file.name));
            }
        }
        let empty: Vec<String> = files.extract_if(.., |file| is_empty(file)).map(|file| file.name).collect();
        if files.is_empty() && !request.is_target {
            return Ok(None);
        }
        let partitions = files.iter().map(|file| file.partition.clone()).collect();
        keep_partitions(&mut files, request)?;
        let message = |names: &[String], kind| {
            format!("Passed over {} in {}: {}.", counted(names.len() as u64, kind), quoted(written), quoted_list(names))
        };
        let notices = [
            (!passed_over.is_empty()).then(|| {
                Notice::info("source.passed_over", message(&passed_over, "item"))
                    .hint(phrase!("To read files with another extension, set [format]."))
            }),
            (!empty.is_empty()).then(|| {
                Notice::warning("source.empty", message(&empty, "empty file"))
                    .hint("Check that their export did not fail.")
            }),
        ];
        Ok(Some(Self { files, partitions, notices: notices.into_iter().flatten().map(|notice| *notice).collect() }))
    }
}

/// Whether a file in a folder is one that a Source reads.
pub fn is_of_format(below: &Path, request: &ReadRequest) -> bool {
    match (request.options.format, Format::by_extension(below)) {
        (Some(set), Some(named)) => set.is_like(named),
        (Some(_), None) => !slashed(below).rsplit('/').next().is_some_and(|name| name.starts_with('_')),
        // Windows leaves a Thumbs.db in many folders.
        (None, named) => named.is_some_and(|format| format != Format::Sqlite),
    }
}

/// Of paths with forward slashes, folder by folder.
pub fn natural_order(one: &str, other: &str) -> Ordering {
    let mut names = one.split('/').zip(other.split('/'));
    let differing = names.find(|(one, other)| one != other).unwrap_or((one, other));
    natord::compare_ignore_case(differing.0, differing.1).then_with(|| differing.0.cmp(differing.1))
}

fn keep_partitions<P>(files: &mut Vec<FoundFile<P>>, request: &ReadRequest) -> Result<()> {
    let is_in = |file: &FoundFile<P>, partition: &str| {
        let wanted = partition_of(partition);
        !wanted.is_empty() && wanted.iter().all(|(key, value)| file.partition.get(key) == Some(value))
    };
    let wanted = &request.partitions;
    if let Some(absent) = wanted.iter().find(|partition| !files.iter().any(|file| is_in(file, partition))) {
        let known: indexmap::IndexSet<&str> =
            files.iter().filter_map(|file| Some(file.name.rsplit_once('/')?.0)).collect();
        return Err(Notice::error(
            "source.no_partition",
            format!("{} has no partition {}.", quoted(&request.path), quoted(absent)),
        )
        .setting("partitions")
        .hint(names::suggestion(absent, known.iter().copied(), "partitions")));
    }
    files.retain(|file| wanted.is_empty() || wanted.iter().any(|partition| is_in(file, partition)));
    Ok(())
}

fn partition_of(folders: &str) -> IndexMap<String, String> {
    let decoded = |text| percent_decode_str(text).decode_utf8().map_or_else(|_| String::from(text), String::from);
    let pairs = folders.split('/').filter_map(|folder| folder.split_once('=')).filter(|(key, _)| !key.is_empty());
    pairs
        .map(|(key, value)| (decoded(key), if value == NULL_PARTITION { String::new() } else { decoded(value) }))
        .collect()
}
