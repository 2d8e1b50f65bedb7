//! Writing CSV. Batches are formatted on all cores, and written in order.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use polars::prelude::Column;
use polars_arrow::array::Utf8ViewArray;
use rowloom_plan::cell::{runs_as_formula, text_form};
use rowloom_plan::{DataType, Field, Format, Notice, Result, Value, WriteRequest, counted, quoted};
use wide::u8x16;

use crate::files::cannot;
use crate::table::append_word;
use crate::{Cells, Step, Writer};

/// Turns batches of rows into CSV text.
pub struct CsvFormatter {
    fields: Vec<Field>,
    delimiter: u8,
    guards_formulas: bool,
}

/// The cells that got a leading `'`: how many, and the column and text of the first.
#[derive(Default)]
pub struct Guarded {
    count: u64,
    first: Option<(usize, String)>,
}

impl Guarded {
    pub fn add(&mut self, later: Self) {
        *self = Self { count: self.count + later.count, first: self.first.take().or(later.first) };
    }
}

impl CsvFormatter {
    pub fn new(fields: &[Field], delimiter: u8, verbatim: bool) -> Self {
        Self { fields: fields.to_vec(), delimiter, guards_formulas: !verbatim }
    }

    pub fn header(&self) -> (Vec<u8>, Guarded) {
        let (mut out, mut guarded) = (Vec::new(), Guarded::default());
        for (column, field) in self.fields.iter().enumerate() {
            // Unquoted, another usual separator in a lone name could be taken for this file's.
            let confusing = self.fields.len() == 1 && field.name.contains([',', ';', '|', '\t']);
            self.write_text(&field.name, confusing, column, &mut out, &mut guarded);
            out.push(self.delimiter);
        }
        out.pop();
        out.push(b'\n');
        (out, guarded)
    }

    pub fn rows(&self, columns: &[Column]) -> (Vec<u8>, Guarded) {
        let cells: Vec<Cells> = columns.iter().map(Cells::of).collect();
        let lanes: Vec<_> =
            cells.iter().zip(&self.fields).map(|(cells, field)| (cells, cells.validity(), field.dtype)).collect();
        let rows = cells.first().map_or(0, Cells::rows);
        let size =
            |cells: &Cells| if let Cells::Text(text) = cells { text.total_bytes_len() + rows * 2 } else { rows * 12 };
        let (mut out, mut guarded) =
            (Vec::with_capacity(cells.iter().map(size).sum::<usize>() + 64), Guarded::default());
        // Numbers and dates need quotes only under a separator that they can hold, such as a space.
        let odd_delimiter = self.delimiter.is_ascii_alphanumeric() || b" -+.:".contains(&self.delimiter);
        for row in 0..rows {
            let start = out.len();
            for (column, &(cells, validity, dtype)) in lanes.iter().enumerate() {
                match cells {
                    _ if validity.is_some_and(|validity| !validity.get_bit(row)) => {}
                    Cells::Text(array) => self.write_text_cell(array, row, column, &mut out, &mut guarded),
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
            out.push(b'\n');
        }
        (out, guarded)
    }

    pub fn warning(&self, guarded: &Guarded) -> Option<Notice> {
        let (column, example) = guarded.first.as_ref()?;
        let (cells, column) = (counted(guarded.count, "cell"), &self.fields[*column].name);
        let message = format!(
            "Put a ' before {cells} that a spreadsheet would run as a formula, such as {} in column {}.",
            quoted(example),
            quoted(column)
        );
        let notice =
            Notice::warning("output.formula_guard", message).setting("verbatim").column(column).example(example);
        Some(*notice.hint("Turn on verbatim to write such text as it is."))
    }

    #[inline]
    fn special_bytes(&self, word: [u8; 16]) -> bool {
        let word = u8x16::from_array(word);
        let is = |byte| word.simd_eq(u8x16::splat(byte));
        (is(self.delimiter) | is(b'"') | is(b'\n') | is(b'\r')).any()
    }

    #[inline]
    fn write_text_cell(
        &self,
        array: &Utf8ViewArray,
        row: usize,
        column: usize,
        out: &mut Vec<u8>,
        guarded: &mut Guarded,
    ) {
        let view = array.views()[row];
        let first = view.prefix as u8;
        // No formula starts with a letter or a digit.
        if first.is_ascii_alphanumeric() {
            if view.is_inline() {
                let word = view.as_u128() >> 32;
                if !self.special_bytes(word.to_le_bytes()) {
                    return append_word(out, word, view.length as usize);
                }
            } else if !self.needs_quotes(array.value(row).as_bytes()) {
                return out.extend_from_slice(array.value(row).as_bytes());
            }
        }
        self.write_text(array.value(row), false, column, out, guarded);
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

    fn write_text(&self, text: &str, force_quotes: bool, column: usize, out: &mut Vec<u8>, guarded: &mut Guarded) {
        let guard = self.guards_formulas && runs_as_formula(text);
        if guard {
            guarded.count += 1;
            guarded.first.get_or_insert_with(|| (column, text.to_owned()));
        }
        let in_quotes = force_quotes || self.needs_quotes(text.as_bytes()) || text.trim_ascii().is_empty();
        out.extend(in_quotes.then_some(b'"').into_iter().chain(guard.then_some(b'\'')));
        for part in text.split_inclusive('"') {
            out.extend_from_slice(part.as_bytes());
            out.extend(part.ends_with('"').then_some(b'"'));
        }
        out.extend(in_quotes.then_some(b'"'));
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
    file: File,
    name: String,
    guarded: Mutex<Guarded>,
}

impl CsvWriter {
    pub fn new(file: File, request: &WriteRequest, fields: &[Field]) -> Result<Self> {
        let delimiter = request.delimiter.unwrap_or(if request.format == Format::Tsv { b'\t' } else { b',' });
        let formatter = CsvFormatter::new(fields, delimiter, request.verbatim);
        let writer = Self { formatter, file, name: request.path.clone(), guarded: Mutex::default() };
        writer.write(writer.formatter.header())?;
        Ok(writer)
    }

    fn write(&self, (text, more): (Vec<u8>, Guarded)) -> Result<()> {
        self.guarded.lock().add(more);
        (&self.file).write_all(&text).map_err(cannot("write", &self.name))
    }
}

impl Writer for CsvWriter {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let formatted = self.formatter.rows(&columns);
        Ok(Box::new(move || self.write(formatted)))
    }

    fn finish(&self) -> Result<Vec<Notice>> {
        self.file.sync_data().map_err(cannot("write", &self.name))?;
        Ok(Vec::from_iter(self.formatter.warning(&self.guarded.lock())))
    }
}
