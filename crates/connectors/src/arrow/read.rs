//! A file lists its messages in a footer, and a stream has them one after another. The messages are the same.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{self as ipc, Block, MessageHeader, MetadataVersion};
use arrow_schema::SchemaRef;
use rowloom_plan::{Loaded, Notice, Result, phrase};

use super::Decoded;
use super::logical::Root;
use super::schema::{CONTINUATION, converted, message};
use super::store::{Parts, store};
use crate::Monitor;
use crate::table::{Chunk, TableWriter};

const CUT_SHORT: &str = "it ends too soon";

struct Messages<'a> {
    path: &'a Path,
    monitor: Monitor<'a>,
    schema: SchemaRef,
    /// Each has every dictionary that it needs, ahead of the batches that need it.
    parts: Vec<Vec<Block>>,
}

pub fn read(path: &Path, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let (schema, parts) = outline(path).map_err(Messages::unreadable)?;
    let roots: Decoded<Vec<_>> = schema.fields().iter().map(|field| Root::of(field)).collect();
    store(&roots.map_err(Messages::unreadable)?, &Messages { path, monitor, schema, parts }, table)
}

fn outline(path: &Path) -> Decoded<(SchemaRef, Vec<Vec<Block>>)> {
    let mut file = Input::open(path)?;
    match &file.bytes(0, 6)?[..] {
        b"ARROW1" => from_footer(&mut file),
        [b'F', b'E', b'A', b'1', ..] => Err("it is in version 1 of Feather, which is older than Arrow's format".into()),
        _ => from_stream(&mut file),
    }
}

fn from_footer(file: &mut Input) -> Decoded<(SchemaRef, Vec<Vec<Block>>)> {
    let length = read_footer_length(file.bytes(file.size - 10, 10)?[..].try_into()?)? as i64;
    let footer = file.bytes(file.size - 10 - length, length)?;
    let footer = ipc::root_as_footer(&footer).map_err(|_| "its footer is damaged")?;
    let dictionaries = Vec::from_iter(footer.dictionaries().into_iter().flatten().copied());
    let batches = Vec::from_iter(footer.recordBatches().into_iter().flatten().copied());
    let parts = batches.chunks(batches.len().div_ceil(rayon::current_num_threads()).max(1));
    Ok((schema(footer.schema())?, parts.map(|batches| [&dictionaries, batches].concat()).collect()))
}

/// A stream is one part, as it may replace a dictionary anywhere.
fn from_stream(file: &mut Input) -> Decoded<(SchemaRef, Vec<Vec<Block>>)> {
    let (mut first, mut blocks, mut start) = (None, Vec::new(), 0);
    while start < file.size {
        let prefix = if file.bytes(start, 4)?[..] == CONTINUATION { 8 } else { 4 };
        let length = u32::from_le_bytes(file.bytes(start + prefix - 4, 4)?[..].try_into()?);
        if length == 0 && start + prefix < file.size {
            return Err("there is more after the end of its stream".into());
        } else if length == 0 {
            break;
        }
        let framed = file.bytes(start, prefix + i64::from(length))?;
        let message = message(&framed)?;
        let block = Block::new(start, framed.len().try_into()?, message.bodyLength());
        match first {
            None => first = Some(schema(message.header_as_schema())?),
            Some(_) => blocks.push(block),
        }
        start = start.saturating_add(size_of_block(&block).max(1));
    }
    Ok((first.ok_or(CUT_SHORT)?, vec![blocks]))
}

fn schema(schema: Option<ipc::Schema>) -> Decoded<SchemaRef> {
    let schema = schema.ok_or("it has no schema")?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err("it was written on a computer with another byte order".into());
    }
    converted(schema).map(Arc::new)
}

fn size_of_block(block: &Block) -> i64 {
    block.bodyLength().saturating_add(block.metaDataLength().into())
}

struct Input {
    file: File,
    size: i64,
}

impl Input {
    fn open(path: &Path) -> Decoded<Self> {
        let file = File::open(path)?;
        Ok(Self { size: file.metadata()?.len().try_into()?, file })
    }

    /// A damaged length is refused before any memory is taken for it.
    fn bytes(&mut self, start: i64, length: i64) -> Decoded<Buffer> {
        if start < 0 || !(0..=self.size - start).contains(&length) {
            return Err(CUT_SHORT.into());
        }
        let mut bytes = Vec::with_capacity(length as usize);
        self.file.seek(SeekFrom::Start(start as u64))?;
        (&self.file).take(length as u64).read_to_end(&mut bytes)?;
        if bytes.len() as i64 == length { Ok(bytes.into()) } else { Err(CUT_SHORT.into()) }
    }

    /// `None` for a dictionary, which the decoder keeps.
    fn decode(&mut self, block: &Block, decoder: &mut FileDecoder) -> Decoded<Option<Vec<ArrayRef>>> {
        let bytes = self.bytes(block.offset(), size_of_block(block))?;
        if message(&bytes)?.header_type() == MessageHeader::DictionaryBatch {
            decoder.read_dictionary(block, &bytes)?;
            return Ok(None);
        }
        Ok(Some(decoder.read_record_batch(block, &bytes)?.ok_or("a batch in it is damaged")?.columns().to_vec()))
    }
}

impl Parts for Messages<'_> {
    fn count(&self) -> usize {
        self.parts.len()
    }

    fn batches(&self, part: usize) -> Result<impl Iterator<Item = Result<Vec<ArrayRef>>>> {
        let mut file = Input::open(self.path).map_err(Self::unreadable)?;
        // With version 1, the decoder goes by each message's own.
        let mut decoder = FileDecoder::new(self.schema.clone(), MetadataVersion::V1);
        Ok(self.parts[part].iter().filter_map(move |block| {
            let told = (self.monitor)(size_of_block(block).clamp(0, file.size) as u64);
            told.and_then(|()| file.decode(block, &mut decoder).map_err(Self::unreadable)).transpose()
        }))
    }

    fn unreadable(fault: impl std::fmt::Display) -> Box<Notice> {
        Notice::error("source.arrow", format!("it cannot be read as an Arrow file: {fault}"))
            .setting("path")
            .hint(phrase!("Check that the file is complete, or set [format]."))
    }
}
