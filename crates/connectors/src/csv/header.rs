//! Everything above a file's first row of data: a `sep=` line, title lines and the header.

use std::ops::ControlFlow;
use std::path::Path;

use rowloom_plan::{Format, Notice, Quote, ReadOptions, Result, TextStyle, counted, limits, phrase};

use super::dialect::Sample;
use super::split::{OpenQuote, Syntax, split};
use super::text::{Fault, FaultKind, Text};
use crate::layout;

const SAMPLE_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Header {
    pub syntax: Syntax,
    /// Whether a name is in quotes.
    pub is_quoted: bool,
    pub names: Vec<String>,
    /// The cells that the names come from, if the file has a header.
    pub written: Option<Vec<String>>,
    /// For each column, whether the header left its name blank.
    pub unnamed: Vec<bool>,
    /// Whether each row ends with a separator that the header lacks.
    pub trailing_separator: bool,
    /// The lines above the table, as `skip_rows` counts them.
    pub skipped: u64,
    /// All the lines before the first row of data.
    pub lines: u64,
    pub is_utf8: bool,
    pub style: TextStyle,
    pub rewriting_loses: Option<String>,
    pub notices: Vec<Notice>,
}

impl Header {
    /// Gives too the file's text, from its first row of data.
    pub fn open(path: &Path, format: Format, options: &ReadOptions) -> Result<(Text, Self)> {
        let mut text = Text::open(path, options.encoding.as_deref())?;
        let mut header = Self { is_utf8: text.is_utf8(), ..Self::default() };
        header.read(&mut text, format, options).map_err(|fault| fault.after(header.lines))?;
        Ok((text, header))
    }

    fn read(&mut self, text: &mut Text, format: Format, options: &ReadOptions) -> std::result::Result<(), Fault> {
        let start = text.peek(16)?.0;
        if start.iter().take(16).any(|byte| *byte == 0) {
            let hint = phrase!("If it is UTF-16, set [encoding] to utf-16le. If it is not a text file, set [format].");
            return Err(Notice::error("source.encoding", "it is not text in this encoding.")
                .setting("encoding")
                .hint(hint)
                .into());
        }
        let mut delimiter = options.delimiter;
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', declared @ ..0x80, b'\r' | b'\n', ..] = *start {
            delimiter = delimiter.or(Some(declared));
            text.take_line()?;
            self.lines = 1;
        }
        if let Some(count) = options.skip_rows {
            self.skip(text, count, true)?;
        }

        let usual = if format == Format::Tsv { b'\t' } else { b',' };
        let syntax = Syntax { delimiter: delimiter.unwrap_or(usual), has_quotes: options.quote != Some(Quote::None) };
        let length = text.whole_rows(SAMPLE_BYTES, syntax)?;
        let head = &text.peek(0)?.0[..length];
        let crlf = memchr::memchr(b'\n', head).is_some_and(|end| head[..end].ends_with(b"\r"));
        let sample = if delimiter.is_some() {
            Sample::new(head, syntax)
        } else {
            Sample::detect(head, syntax, !options.no_header)
        };
        self.syntax = sample.syntax;
        self.style = TextStyle { byte_order_mark: text.marked.is_some(), crlf };
        let sample_start = self.lines;
        if let Some(title) = sample.title().filter(|_| options.skip_rows.is_none() && !options.no_header) {
            self.skip(text, title.lines, title.certain)?;
        }

        let other_encoding = text
            .marked
            .filter(|encoding| *encoding != encoding_rs::UTF_8)
            .map(|encoding| format!("its encoding, {}", encoding.name()));
        self.rewriting_loses = (self.lines > 0).then(|| "the lines above its header".to_owned()).or(other_encoding);
        let (cells, line) = self.first_row(text, !options.no_header)?;
        limits::check_columns(cells.len())?;
        self.trailing_separator = sample.has_trailing_separator(line - sample_start, cells.len());
        if options.no_header {
            self.name_columns(vec![String::new(); cells.len()]);
            self.unnamed.fill(false);
        } else {
            self.written = Some(cells.clone());
            self.name_columns(cells);
        }
        Ok(())
    }

    fn skip(&mut self, text: &mut Text, count: u64, certain: bool) -> std::result::Result<(), Fault> {
        let mut first = None;
        while self.skipped < count {
            let Some(line) = text.take_line()? else { break };
            first = first.or(Some(line).filter(|line| !line.trim().is_empty()));
            (self.skipped, self.lines) = (self.skipped + 1, self.lines + 1);
        }
        if self.skipped > 0 {
            self.notices.push(layout::skipped_title(self.skipped, "line", &first.unwrap_or_default(), certain));
        }
        Ok(())
    }

    /// The first row that is not blank, and its line. It is left in `text` unless it is the header.
    fn first_row(&mut self, text: &mut Text, is_header: bool) -> std::result::Result<(Vec<String>, u64), Fault> {
        let start = self.lines;
        loop {
            let length = text.whole_rows(SAMPLE_BYTES, self.syntax)?;
            if length == 0 {
                let hint = phrase!("A table needs at least a header row. Check the file, and [skip_rows].");
                return Err(layout::no_table(hint).into());
            }
            let (mut found, mut passed) = (None, (0, 0));
            split(&mut text.peek(0)?.0[..length].to_vec(), self.syntax, &mut Vec::new(), |row, cells, text| {
                if !row.is_blank(cells, text) {
                    self.is_quoted = is_header && row.has_quotes;
                    found =
                        Some((cells.iter().map(|cell| cell.text(text).to_owned()).collect(), self.lines + row.line));
                }
                if found.is_none() || is_header {
                    passed = (row.end, row.next_line);
                }
                cells.clear();
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
            .map_err(|OpenQuote(line)| Fault { line, kind: FaultKind::OpenQuote })?;
            text.skip_bytes(passed.0);
            self.lines += passed.1;
            if let Some((cells, line)) = found {
                if line > start {
                    self.notices.push(*Notice::info(
                        "source.blank_rows",
                        format!("Skipped {} above the table.", counted(line - start, "blank row")),
                    ));
                }
                return Ok((cells, line));
            }
        }
    }

    fn name_columns(&mut self, cells: Vec<String>) {
        self.unnamed = cells.iter().map(|cell| cell.trim().is_empty()).collect();
        let repeats;
        (self.names, repeats) = layout::column_names(&cells);
        self.notices.extend(repeats);
        // A header of nothing but quoted blanks still makes a table.
        if self.unnamed.iter().all(|unnamed| *unnamed) {
            self.unnamed.fill(false);
        }
    }
}
