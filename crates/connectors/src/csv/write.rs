//! Writing CSV. Batches are formatted on all cores, and written in order.

use std::io::Write;
use std::sync::Arc;

use polars::prelude::Column;
use polars_arrow::array::Utf8ViewArray;
use rowloom_plan::cell::text_form;
use rowloom_plan::{DataType, Field, Format, Result, TextStyle, Value, WriteRequest};
use wide::u8x16;

use crate::files::{DurableFile, cannot};
use crate::table::append_word;
use crate::{Cells, Step, Writer};

/// Turns batches of rows into CSV text.
pub struct CsvFormatter {
    fields: Vec<Field>,
    delimiter: u8,
    style: TextStyle,
}

impl CsvFormatter {
    pub fn new(fields: &[Field], delimiter: u8, style: TextStyle) -> Self {
        Self { fields: fields.to_vec(), delimiter, style }
    }

    pub fn header(&self) -> Vec<u8> {
        let mut out = Vec::from(if self.style.byte_order_mark { "\u{feff}" } else { "" });
        for field in &self.fields {
            // Unquoted, another usual separator in a lone name could be taken for this file's.
            self.write_text(
                &field.name,
                self.fields.len() == 1 && field.name.contains([',', ';', '|', '\t']),
                &mut out,
            );
            out.push(self.delimiter);
        }
        out.pop();
        self.end_line(&mut out);
        out
    }

    #[inline]
    fn end_line(&self, out: &mut Vec<u8>) {
        if self.style.crlf {
            out.push(b'\r');
        }
        out.push(b'\n');
    }

    pub fn rows(&self, columns: &[Column]) -> Vec<u8> {
        let cells: Vec<Cells> = columns.iter().map(Cells::of).collect();
        let lanes: Vec<_> =
            cells.iter().zip(&self.fields).map(|(cells, field)| (cells, cells.validity(), field.dtype)).collect();
        let rows = cells.first().map_or(0, Cells::rows);
        let mut out = Vec::with_capacity(rows * cells.len() * 12 + 64);
        // Numbers and dates need quotes only under a separator that they can hold, such as a space.
        let odd_delimiter = self.delimiter.is_ascii_alphanumeric() || b" -+.:".contains(&self.delimiter);
        for row in 0..rows {
            let start = out.len();
            for &(cells, validity, dtype) in &lanes {
                match cells {
                    _ if validity.is_some_and(|validity| !validity.get_bit(row)) => {}
                    Cells::Text(array) => self.write_text_cell(array, row, &mut out),
                    _ if odd_delimiter => self.write_odd(&cells.get(row), dtype, &mut out),
                    Cells::Int(array) => text_form::write_int(array.values()[row], dtype, &mut out),
                    Cells::Wide(array) => {
                        text_form::write_decimal(array.values()[row], dtype.scale().unwrap_or(0), &mut out)
                    }
                    Cells::Float(array) => text_form::write_float(array.values()[row], &mut out),
                    Cells::Bool(array) => text_form::write_boolean(array.value(row), &mut out),
                }
                out.push(self.delimiter);
            }
            out.pop();
            if out.len() - start < lanes.len() {
                // Nothing but separators would be read back as a blank line, not as a row of nulls.
                out.splice(start..start, *b"\"\"");
            }
            self.end_line(&mut out);
        }
        out
    }

    #[inline]
    fn special_bytes(&self, word: [u8; 16]) -> bool {
        let word = u8x16::from_array(word);
        let is = |byte| word.simd_eq(u8x16::splat(byte));
        (is(self.delimiter) | is(b'"') | is(b'\n') | is(b'\r')).any()
    }

    #[inline]
    fn write_text_cell(&self, array: &Utf8ViewArray, row: usize, out: &mut Vec<u8>) {
        let view = array.views()[row];
        let word = view.as_u128() >> 32;
        // Text that starts with a space or is empty may be nothing else, and then needs quotes.
        if view.is_inline() && word as u8 > b' ' && !self.special_bytes(word.to_le_bytes()) {
            append_word(out, word, view.length as usize);
        } else {
            self.write_text(array.value(row), false, out);
        }
    }

    #[inline]
    fn needs_quotes(&self, text: &[u8]) -> bool {
        match text.last_chunk() {
            Some(last) => self.special_bytes(*last) || text.as_chunks().0.iter().any(|word| self.special_bytes(*word)),
            None => text
                .iter()
                .fold(false, |found, byte| found | (*byte == self.delimiter) | matches!(byte, b'"' | b'\n' | b'\r')),
        }
    }

    #[inline]
    fn write_text(&self, text: &str, force_quotes: bool, out: &mut Vec<u8>) {
        if !force_quotes && !self.needs_quotes(text.as_bytes()) && !text.trim_ascii_start().is_empty() {
            return out.extend_from_slice(text.as_bytes());
        }
        out.push(b'"');
        let mut start = 0;
        for quote in memchr::memchr_iter(b'"', text.as_bytes()) {
            // Starting the next run at the quote writes it twice.
            out.extend_from_slice(&text.as_bytes()[std::mem::replace(&mut start, quote)..=quote]);
        }
        out.extend_from_slice(&text.as_bytes()[start..]);
        out.push(b'"');
    }

    fn write_odd(&self, value: &Value, dtype: DataType, out: &mut Vec<u8>) {
        let start = out.len();
        value.write(dtype, out);
        if out[start..].contains(&self.delimiter) {
            out.insert(start, b'"');
            out.push(b'"');
        }
    }
}

pub struct CsvWriter {
    formatter: CsvFormatter,
    file: DurableFile,
    name: String,
}

impl CsvWriter {
    pub fn new(file: DurableFile, request: &WriteRequest, fields: &[Field]) -> Result<Self> {
        let delimiter = request.delimiter.unwrap_or(if request.format == Format::Tsv { b'\t' } else { b',' });
        let writer =
            Self { formatter: CsvFormatter::new(fields, delimiter, request.style), file, name: request.path.clone() };
        writer.write(&writer.formatter.header())?;
        Ok(writer)
    }

    fn write(&self, text: &[u8]) -> Result<()> {
        self.file.clone().write_all(text).map_err(cannot("write", &self.name))
    }
}

impl Writer for CsvWriter {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let text = self.formatter.rows(&columns);
        Ok(Box::new(move || self.write(&text)))
    }

    fn finish(&self) -> Result<()> {
        self.file.finish().map_err(cannot("write", &self.name))
    }
}
