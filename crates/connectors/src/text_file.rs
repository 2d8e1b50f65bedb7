//! A text file that is being written, compressed if its name says so.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use rowloom_plan::{Format, Result, WriteRequest};

use crate::files::{DurableFile, cannot};

pub struct TextFile {
    file: DurableFile,
    name: String,
    gzip: bool,
}

/// Bytes as they will stand in the file.
pub struct Packed(Vec<u8>);

impl TextFile {
    pub fn new(file: DurableFile, request: &WriteRequest) -> Self {
        Self {
            file,
            name: request.path.clone(),
            gzip: request.partition_by.is_empty() && Format::is_gzip(&request.path),
        }
    }

    /// Gzip members can follow one another, so each batch is compressed by itself, on any thread.
    pub fn pack(&self, text: Vec<u8>) -> Result<Packed> {
        if !self.gzip {
            return Ok(Packed(text));
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
        encoder.write_all(&text).and_then(|()| encoder.finish()).map(Packed).map_err(cannot("write", &self.name))
    }

    pub fn write(&self, Packed(bytes): Packed) -> Result<()> {
        self.file.clone().write_all(&bytes).map_err(cannot("write", &self.name))
    }

    pub fn write_text(&self, text: impl Into<Vec<u8>>) -> Result<()> {
        self.write(self.pack(text.into())?)
    }

    pub fn finish(&self) -> Result<()> {
        self.file.finish().map_err(cannot("write", &self.name))
    }
}
