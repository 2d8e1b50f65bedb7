//! Making an output from the files that a cluster has written for it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::percent_decode_str;
use rowloom_plan::{Field, Format, Result, WriteRequest};
use walkdir::WalkDir;

use crate::files::cannot;
use crate::files::partitions::{NULL_PARTITION, PartitionFolders, escaped};
use crate::partitioned::PartitionedWriter;
use crate::{CsvFormatter, Writer};

pub fn delimiter_of(request: &WriteRequest) -> u8 {
    request.delimiter.unwrap_or(if request.format == Format::Tsv { b'\t' } else { b',' })
}

/// Fills `output`, a file or a folder that exists. In the natural order of their paths, the `parts` have the rows in order.
pub fn assemble(parts: &Path, output: &Path, request: &WriteRequest, fields: &[Field]) -> Result<()> {
    let natural = |a: &walkdir::DirEntry, b: &walkdir::DirEntry| {
        natord::compare(&a.file_name().to_string_lossy(), &b.file_name().to_string_lossy())
    };
    let entries: Vec<_> = WalkDir::new(parts)
        .sort_by(natural)
        .into_iter()
        .collect::<walkdir::Result<_>>()
        .map_err(|fault| cannot("write", &request.path)(fault.into()))?;
    let is_part = |entry: &&walkdir::DirEntry| {
        entry.file_type().is_file() && entry.file_name().as_encoded_bytes().starts_with(b"part-")
    };
    let files = Vec::from_iter(entries.iter().filter(is_part).map(walkdir::DirEntry::path));
    if request.partition_by.is_empty() {
        let header = CsvFormatter::new(fields, delimiter_of(request), request.style).header();
        let header = if request.format.is_delimited() { &header[..] } else { &[] };
        return joined(header, &files, File::options().write(true).open(output))
            .map_err(cannot("write", &request.path));
    } else if files.is_empty() {
        return PartitionedWriter::new(output, request, fields).finish().map(drop);
    }
    let mut folders = PartitionFolders::default();
    for together in files.chunk_by(|one, other| one.parent() == other.parent()) {
        let below = together[0].parent().and_then(|folder| folder.strip_prefix(parts).ok()).unwrap_or(parts);
        let names = Vec::from_iter(below.iter().map(|name| named_our_way(&name.to_string_lossy())));
        let folder = output.join(folders.of(&names.join("/")));
        for (number, file) in together.iter().enumerate() {
            let name = folder.join(format!("part-{number}.{}", request.format.extension()));
            let moved = fs::create_dir_all(&folder)
                .and_then(|()| File::open(file)?.sync_all())
                .and_then(|()| fs::rename(file, name));
            moved.map_err(cannot("write", &request.path))?;
        }
    }
    Ok(())
}

/// The system copies the bytes, where it can, without their passing through this process.
fn joined(header: &[u8], files: &[&Path], output: io::Result<File>) -> io::Result<()> {
    let mut output = output?;
    output.write_all(header)?;
    for file in files {
        io::copy(&mut File::open(file)?, &mut output)?;
    }
    output.sync_all()
}

fn named_our_way(folder: &str) -> String {
    let ours = |part: &str| {
        if part == NULL_PARTITION { part.into() } else { escaped(&percent_decode_str(part).decode_utf8_lossy()) }
    };
    Vec::from_iter(folder.split('=').map(ours)).join("=")
}
