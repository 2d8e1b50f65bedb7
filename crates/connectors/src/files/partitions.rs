//! The names in a partitioned folder, such as `year=2026/part-0.parquet`.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode_byte, utf8_percent_encode};
use rowloom_plan::Format;
use walkdir::WalkDir;

use super::slashed;

/// Hive's name for the folder of nulls.
pub const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// Text as one part of a folder's name, on any system, whatever it holds.
pub fn escaped(text: &str) -> String {
    const UNSAFE: &AsciiSet = &CONTROLS
        .add(b'"')
        .add(b'#')
        .add(b'%')
        .add(b'*')
        .add(b'/')
        .add(b':')
        .add(b'<')
        .add(b'=')
        .add(b'>')
        .add(b'?')
        .add(b'\\')
        .add(b'|');
    let mut name = utf8_percent_encode(text, UNSAFE).to_string();
    // A leading dot hides a folder, Windows drops a last dot or space, and the name for nulls is taken.
    if name.ends_with(['.', ' ']) || name.eq_ignore_ascii_case(NULL_PARTITION) {
        let last = name.pop().unwrap_or_default();
        name += percent_encode_byte(last as u8);
    }
    if name.starts_with('.') { name.replacen('.', "%2E", 1) } else { name }
}

/// Gives each partition a folder of its own, also on a disk that ignores letter case.
#[derive(Default)]
pub struct PartitionFolders {
    /// By the path that was asked for.
    given: HashMap<String, String>,
    /// The first spelling of each path, by its lower case. Escaping leaves only ASCII.
    first: HashMap<String, String>,
}

impl PartitionFolders {
    /// `wanted` is a path of escaped names. After `city=Oslo`, `city=OSLO` gets `city=O%53%4C%4F`, which reads the same.
    pub fn of(&mut self, wanted: &str) -> String {
        if let Some(given) = self.given.get(wanted) {
            return given.clone();
        }
        let (parent, name) =
            wanted.rsplit_once('/').map_or((String::new(), wanted), |(up, name)| (self.of(up) + "/", name));
        let plain = format!("{parent}{name}");
        let first = self.first.entry(plain.to_ascii_lowercase()).or_insert_with(|| plain.clone());
        let spelled = |(own, first): (u8, u8)| {
            if own == first { char::from(own).into() } else { percent_encode_byte(own).to_owned() }
        };
        let path = String::from_iter(plain.bytes().zip(first.bytes()).map(spelled));
        self.given.insert(wanted.to_owned(), path.clone());
        path
    }
}

/// Whether a file is named as Rowloom names a part, or as Spark does: `part-00000-`, a UUID, and more.
pub fn is_part(name: &str) -> bool {
    let Some(numbered) = name.strip_prefix("part-") else { return false };
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_ours = rest.strip_prefix('.').is_some_and(|extension| !extension.contains('.'));
    let is_sparks = rest.get(1..37).is_some_and(|id| uuid::Uuid::try_parse(id).is_ok());
    rest.len() < numbered.len() && (is_ours || is_sparks) && Format::by_extension(Path::new(name)).is_some()
}

/// The first thing in a folder that a partitioned Output would not have put there, or that cannot be looked at.
pub fn first_stranger(folder: &Path) -> Option<String> {
    let is_litter = |name: &std::ffi::OsStr| name == ".DS_Store" || name == "Thumbs.db";
    let top = folder.read_dir().into_iter().flatten().flatten().filter(|entry| !is_litter(&entry.file_name())).count();
    let belongs = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_dir() {
            return name.split_once('=').is_some_and(|(key, _)| !key.is_empty());
        }
        // An output with no rows is one file, outside any partition.
        let is_placed = entry.depth() > 1 || (top == 1 && name.starts_with("part-0."));
        entry.file_type().is_file() && (is_litter(entry.file_name()) || (is_part(&name) && is_placed))
    };
    let stranger = WalkDir::new(folder).min_depth(1).into_iter().find_map(|entry| match entry {
        Ok(entry) => (!belongs(&entry)).then(|| entry.into_path()),
        Err(fault) => Some(fault.path().unwrap_or(folder).to_owned()),
    })?;
    Some(slashed(stranger.strip_prefix(folder).unwrap_or(&stranger)))
}
