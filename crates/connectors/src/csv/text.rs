//! A file's text, handed out in pieces that each hold whole rows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_rw::{DecodingReader, MalformedError};
use flate2::bufread::MultiGzDecoder;
use rowloom_plan::{Notice, Result, limits, phrase, quoted};

use super::split::{Syntax, count_breaks, last_row_end};

/// No row is longer. It also bounds what a quote that is never closed can make the reader hold.
const LONGEST_ROW: usize = 64 << 20;

/// What is wrong, and on which line of a piece, from 0.
pub struct Fault {
    pub line: u64,
    pub kind: FaultKind,
}

pub enum FaultKind {
    Encoding(&'static str),
    OpenQuote,
    LongRow,
    TooWide { cells: usize, width: usize, row: String },
    Other(Box<Notice>),
}

impl From<Box<Notice>> for Fault {
    fn from(notice: Box<Notice>) -> Self {
        Self { line: 0, kind: FaultKind::Other(notice) }
    }
}

impl Fault {
    pub fn after(self, lines_before: u64) -> Box<Notice> {
        let line = lines_before + self.line + 1;
        let quotes = phrase!(
            "Close it, or write a quote that is part of the text as two, inside a quoted cell. If the file's quotes are all ordinary characters, set [quote] to [quote=none]."
        );
        match self.kind {
            FaultKind::Encoding(name) => Notice::error(
                "source.encoding",
                format!("line {line} is not valid {name}, so the file has another encoding."),
            )
            .setting("encoding")
            .hint(phrase!("Set [encoding]. Excel on Windows often saves windows-1252.")),
            FaultKind::OpenQuote => {
                Notice::error("source.open_quote", format!("the quote that opens on line {line} is never closed."))
                    .hint(quotes)
                    .fixes([super::quotes::ordinary_quotes()])
            }
            FaultKind::LongRow => {
                let message = format!(
                    "the row on line {line} is longer than {} MB, or has a quote that is never closed.",
                    LONGEST_ROW >> 20
                );
                Notice::error("source.open_quote", message).hint(quotes)
            }
            FaultKind::TooWide { cells, width, row } => {
                let cure = match width {
                    1 => {
                        phrase!(
                            "If the file has just one column, set [delimiter] to a character that it does not hold, such as |."
                        )
                    }
                    _ if row.contains(['\n', '\r']) => {
                        phrase!("If a stray quote has joined two rows, set [quote] to [quote=none].")
                    }
                    _ if row.contains(" \"") => {
                        "A quote only opens a cell right after the separator, with no space between.".into()
                    }
                    _ => "Put quotes around a cell that holds the separator.".into(),
                };
                Notice::error(
                    "source.row_too_wide",
                    format!("line {line} has {cells} cells, but the table is {width} wide."),
                )
                .example(&row)
                .hint(phrase!(
                    "{} If the table starts lower down or has another separator, set [skip_rows] or [delimiter].",
                    cure
                ))
            }
            FaultKind::Other(notice) => notice,
        }
    }
}

pub struct Text {
    reader: DecodingReader<Box<dyn BufRead + Send>>,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    ended: bool,
    /// How many more bytes a compressed file may give.
    allowance: u64,
    /// The encoding that a byte-order mark names.
    pub marked: Option<&'static Encoding>,
}

impl Text {
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let encoding = encoding.map_or(Ok(UTF_8), |label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let hint = "Use a name such as utf-8, windows-1252, iso-8859-2, shift_jis or utf-16le.";
                Notice::error("source.encoding", format!("there is no encoding {}.", quoted(label)))
                    .setting("encoding")
                    .hint(hint)
            })
        })?;
        let mut file = BufReader::with_capacity(64 << 10, File::open(path).map_err(unreadable)?);
        let size = file.get_ref().metadata().map_err(unreadable)?.len();
        let is_gzip = file.fill_buf().map_err(unreadable)?.starts_with(&[0x1f, 0x8b]);
        let mut file: Box<dyn BufRead + Send> = if is_gzip {
            Box::new(BufReader::with_capacity(64 << 10, MultiGzDecoder::new(file)))
        } else {
            Box::new(file)
        };
        let marked = Encoding::for_bom(file.fill_buf().map_err(unreadable)?).map(|(encoding, _)| encoding);
        Ok(Self {
            reader: DecodingReader::new(file, encoding.new_decoder()),
            pending: Vec::new(),
            ended: false,
            allowance: if is_gzip { limits::most_unpacked(size) } else { u64::MAX },
            marked,
        })
    }

    /// Asked before anything is read.
    pub fn is_utf8(&self) -> bool {
        self.marked.or(self.reader.decoder_ref().map(|decoder| decoder.encoding())) == Some(UTF_8)
    }

    /// The text ahead: at least `size` bytes of it, unless the file ends sooner. Says too whether that is all of it.
    pub fn peek(&mut self, size: usize) -> std::result::Result<(&[u8], bool), Fault> {
        let wanted = size.saturating_sub(self.pending.len());
        if !self.ended && wanted > 0 {
            self.pending.reserve(wanted + 128);
            match self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.pending) {
                Ok(read) => {
                    self.allowance = self.allowance.checked_sub(read as u64).ok_or_else(limits::unpacks_too_far)?;
                    self.ended = read < wanted;
                }
                Err(fault) if MalformedError::wrapped_in(&fault).is_some() => {
                    let name = self.reader.decoder_ref().map_or("text", |decoder| decoder.encoding().name());
                    return Err(Fault { line: count_breaks(&self.pending), kind: FaultKind::Encoding(name) });
                }
                Err(fault) => return Err(unreadable(fault).into()),
            }
        }
        Ok((&self.pending, self.ended))
    }

    /// All the text, which is likely to be about `size` bytes.
    pub fn whole(mut self, size: usize) -> Result<String> {
        while !self.ended {
            self.peek(size.max(self.pending.len() * 2) + 1).map_err(|fault| fault.after(0))?;
        }
        String::from_utf8(self.pending).map_err(Notice::internal)
    }

    pub fn skip_bytes(&mut self, count: usize) {
        self.pending.drain(..count.min(self.pending.len()));
    }

    /// Takes one line as it stands, whatever quotes it has. `None` at the end.
    pub fn take_line(&mut self) -> std::result::Result<Option<String>, Fault> {
        let mut size = 256;
        loop {
            let (text, ended) = self.peek(size)?;
            if let Some(end) = memchr::memchr2(b'\n', b'\r', text)
                .filter(|end| ended || end + 1 < text.len())
                .or(ended.then_some(text.len()))
            {
                let line = (!text.is_empty()).then(|| String::from_utf8_lossy(&text[..end]).into_owned());
                let after = end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
                self.skip_bytes(after);
                return Ok(line);
            }
            size = text.len() * 2;
        }
    }

    /// The length of the whole rows within about `size` bytes, or within as many more as one row needs.
    pub fn whole_rows(&mut self, size: usize, syntax: Syntax) -> std::result::Result<usize, Fault> {
        self.length_up_to(size, |text| last_row_end(text, syntax))
    }

    fn length_up_to(
        &mut self,
        mut size: usize,
        last_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> std::result::Result<usize, Fault> {
        loop {
            let (text, ended) = self.peek(size)?;
            if let Some(end) = if ended { Some(text.len()) } else { last_end(text) } {
                return Ok(end);
            }
            if size >= LONGEST_ROW {
                return Err(Fault { line: 0, kind: FaultKind::LongRow });
            }
            size *= 2;
        }
    }

    /// `last_end` finds where the last whole row of some text ends.
    pub fn take_piece(
        &mut self,
        size: usize,
        last_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> std::result::Result<Option<Vec<u8>>, Fault> {
        let end = self.length_up_to(size, last_end)?;
        let rest = self.pending.split_off(end);
        Ok(Some(std::mem::replace(&mut self.pending, rest)).filter(|piece| !piece.is_empty()))
    }
}

fn unreadable(fault: std::io::Error) -> Box<Notice> {
    crate::files::cannot("read", "the file")(fault)
}
