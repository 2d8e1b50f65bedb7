//! Writing xlsx. A value that a spreadsheet's numbers or dates would change is written as text.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use polars::prelude::Column;
use rowloom_plan::cell::temporal::{MICROS_PER_DAY, MICROS_PER_SECOND};
use rowloom_plan::{DataType, Field, KeptTable, Notice, Phrase, Result, Value, WriteRequest, quoted, quoted_list};
use rust_xlsxwriter::utility::cell_autofit_width;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::amend::Amendment;
use super::cell::digits;
use super::existing::{Existing, cannot_keep};
use super::graft::graft;
use crate::cells::exact_float;
use crate::files::{DurableFile, cannot};
use crate::{Cells, Step, Writer};

const MOST_ROWS: u32 = 1_048_576;
const MOST_COLUMNS: usize = 16_384;
/// Before 1 March 1900 programs disagree, and day 0 is taken for a time.
const FROM_1900: Calendar = Calendar { unix_epoch: 25_569, first_sound_day: 61 };
const FROM_1904: Calendar = Calendar { unix_epoch: 24_107, first_sound_day: 1 };
const ROWS_FITTED: u32 = 1000;
const WIDEST_PIXELS: u32 = 420;

/// How a workbook counts days.
#[derive(Clone, Copy)]
struct Calendar {
    unix_epoch: i64,
    first_sound_day: i64,
}

/// It is saved when its last sheet is finished.
pub struct NewWorkbook {
    file: DurableFile,
    name: String,
    existing: Option<Existing>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    workbook: Workbook,
    sheets: Vec<Filling>,
    finished: usize,
}

/// How far a sheet has got.
struct Filling {
    next_row: u32,
    pixels: Vec<u32>,
    amendment: Option<Amendment>,
}

struct SheetWriter {
    book: Arc<NewWorkbook>,
    index: usize,
    fields: Vec<Field>,
    /// Whether each is part of the key.
    is_key: Vec<bool>,
    calendar: Calendar,
    /// For each column: the usual one, and the one for long numbers or fractions of a second.
    formats: Vec<[Format; 2]>,
}

impl NewWorkbook {
    pub fn new(file: DurableFile, name: &str, existing: Option<Existing>) -> Arc<Self> {
        Arc::new(Self { file, name: name.to_owned(), existing, state: Mutex::default() })
    }

    pub fn add_sheet(self: &Arc<Self>, request: &WriteRequest, fields: &[Field]) -> Result<Arc<dyn Writer>> {
        let fields = if request.kept_table.is_some() { KeptTable::split(fields).new } else { fields };
        if fields.len() > MOST_COLUMNS {
            return Err(too_large("A sheet holds 16,384 columns, and this table has more."));
        }
        let State { workbook, sheets, .. } = &mut *self.state.lock();
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(|fault| self.failed(fault))?;
        let existing = self.existing.as_ref();
        let name = request.sheet_name();
        sheet.set_name(name).map_err(|_| {
            Notice::error("output.sheet", format!("{} cannot be a sheet's name.", quoted(name)))
                .setting("sheet")
                .hint(r"Use up to 31 characters, none of [ ] : * ? / \, and no ' at either end.")
        })?;
        let kept = request.kept_table.filter(|_| existing.is_some());
        let hidden = match existing {
            Some(book) if kept.is_none() => {
                book.hidden_columns(book.only_sheet.as_deref().unwrap_or(name), &self.name)?
            }
            _ => Vec::new(),
        };
        let (bold, mut pixels) = (Format::new().set_bold(), vec![0; fields.len()]);
        for (column, Field { name, .. }) in fields.iter().enumerate().skip(kept.map_or(0, |kept| kept.columns)) {
            sheet.write_with_format(0, column as u16, name, &bold).map_err(|fault| self.failed(fault))?;
            if hidden.contains(name) {
                sheet.set_column_hidden(column as u16).map_err(Notice::internal)?;
            }
            pixels[column] = cell_autofit_width(name) * 11 / 10;
        }
        sheet.set_freeze_panes(1, 0).map_err(Notice::internal)?;
        let last_column = fields.len().saturating_sub(1) as u16;
        let names = (0..).zip(fields.iter().map(|field| field.name.clone()));
        let key = names.filter(|(_, name)| request.key.contains(name)).collect();
        let amendment = kept.map(|old| Amendment { old, staying: Vec::new(), last_row: 0, last_column, key });
        sheets.push(Filling { next_row: 1, pixels, amendment });
        Ok(Arc::new(SheetWriter {
            book: self.clone(),
            index: sheets.len() - 1,
            fields: fields.to_vec(),
            is_key: fields.iter().map(|field| request.key.contains(&field.name)).collect(),
            calendar: if existing.is_some_and(|book| book.counts_from_1904) { FROM_1904 } else { FROM_1900 },
            formats: fields.iter().map(|field| formats(field.dtype)).collect(),
        }))
    }

    fn save(&self, workbook: &mut Workbook, amendments: &[Option<Amendment>]) -> Result<Option<Notice>> {
        let (mut out, cannot_write) = (BufWriter::new(self.file.clone()), cannot("write", &self.name));
        let with_pivots = match &self.existing {
            None => workbook.save_to_writer(&mut out).map(|()| Vec::new()).map_err(|fault| self.failed(fault))?,
            Some(old) => {
                let new = tempfile::tempfile().map_err(&cannot_write)?;
                workbook.save_to_writer(BufWriter::new(&new)).map_err(|fault| self.failed(fault))?;
                let takes_only_sheet = old.only_sheet.is_some();
                let grafted =
                    File::open(&old.path).and_then(|old| graft(old, new, amendments, takes_only_sheet, &mut out));
                grafted.map_err(|fault| match fault.downcast::<Notice>() {
                    Ok(notice) => Box::new(notice),
                    Err(fault) if fault.raw_os_error().is_some() => cannot_write(fault),
                    Err(fault) => cannot_keep(&self.name, fault),
                })?
            }
        };
        out.flush().and_then(|()| self.file.finish()).map_err(cannot_write)?;
        Ok((!with_pivots.is_empty()).then(|| {
            let (name, sheets) = (quoted(&self.name), quoted_list(&with_pivots));
            let message =
                format!("The pivot tables on {sheets} in {name} are blank until a spreadsheet refreshes them.");
            *Notice::info("output.pivot_tables", message)
                .hint("It does so on opening the file. Check that their source range takes in all the rows.")
        }))
    }

    fn failed(&self, fault: XlsxError) -> Box<Notice> {
        cannot("write", &self.name)(if let XlsxError::IoError(fault) = fault {
            fault
        } else {
            std::io::Error::other(fault)
        })
    }
}

fn too_large(message: impl Into<Phrase>) -> Box<Notice> {
    Notice::error("output.too_large", message).setting("path").hint("Write CSV or Parquet instead.")
}

fn formats(dtype: DataType) -> [Format; 2] {
    let with_fraction = |format: &str| [format.to_owned(), format!("{format}.000")];
    let codes = match dtype {
        DataType::Decimal { scale: scale @ 1.. } => [(); 2].map(|()| format!("0.{}", "0".repeat(scale.min(30).into()))),
        DataType::Date => ["yyyy-mm-dd"; 2].map(String::from),
        DataType::Time => with_fraction("hh:mm:ss"),
        DataType::Datetime => with_fraction("yyyy-mm-dd hh:mm:ss"),
        // "General" would show a long whole number with an exponent.
        _ => ["General", "0"].map(String::from),
    };
    codes.map(|code| Format::new().set_num_format(code))
}

/// The number that stands for a value exactly, and whether it needs its column's second format.
fn as_number(value: &Value, dtype: DataType, calendar: Calendar) -> Option<(f64, bool)> {
    let moment = |micros: i64, epoch: i64| {
        let since = micros + epoch * MICROS_PER_DAY;
        let is_sound = micros % 1000 == 0 && (epoch == 0 || since >= calendar.first_sound_day * MICROS_PER_DAY);
        is_sound.then(|| ((since / 1000) as f64 / 86_400_000.0, micros % MICROS_PER_SECOND != 0))
    };
    match (value, dtype) {
        (Value::Float(number), _) => number.is_finite().then_some((*number, false)),
        (Value::Int(days), DataType::Date) => moment(days * MICROS_PER_DAY, calendar.unix_epoch),
        (Value::Int(micros), DataType::Datetime) => moment(*micros, calendar.unix_epoch),
        (Value::Int(micros), DataType::Time) => moment(*micros, 0),
        (_, DataType::Integer | DataType::Decimal { .. }) => {
            exact_float(value, dtype).map(|number| (number, number.abs() >= 1e11))
        }
        _ => None,
    }
}

/// A key that would not read back as it is would never be found again.
fn check_key(value: &Value, Field { name, dtype }: &Field) -> Result<()> {
    let hint = match value {
        // The plan itself refuses empty text.
        Value::Text(text) if !text.is_empty() && text.trim().is_empty() => "Fill those keys in, or choose another key.",
        Value::Float(number) if digits(*number).parse().is_ok_and(|read: f64| read != *number && !read.is_nan()) => {
            "Round it, or set the column's type to Text."
        }
        _ => return Ok(()),
    };
    let key = quoted(&value.text(*dtype).unwrap_or_default());
    let message = format!("The key {key} in column {} would not read back from a workbook as it is.", quoted(name));
    Err(Notice::error("output.unstable_key", message).setting("key").column(name).hint(hint))
}

impl SheetWriter {
    fn write_cell(&self, sheet: &mut Worksheet, row: u32, column: usize, value: &Value) -> Result<()> {
        let (Field { name, dtype }, place) = (&self.fields[column], column as u16);
        if self.is_key[column] {
            check_key(value, &self.fields[column])?;
        }
        let written = match value {
            Value::Null => return Ok(()),
            Value::Bool(truth) => sheet.write_boolean(row, place, *truth),
            _ => match as_number(value, *dtype, self.calendar) {
                Some((number, false)) if matches!(dtype, DataType::Integer | DataType::Float) => {
                    sheet.write_number(row, place, number)
                }
                Some((number, second)) => {
                    sheet.write_number_with_format(row, place, number, &self.formats[column][usize::from(second)])
                }
                None => sheet.write_string(row, place, value.text(*dtype).unwrap_or_default()),
            },
        };
        written.map(drop).map_err(|fault| match fault {
            XlsxError::MaxStringLengthExceeded => {
                too_large(format!("A cell holds 32,767 characters, and row {row} of column {} has more.", quoted(name)))
                    .column(name)
            }
            fault => self.book.failed(fault),
        })
    }

    fn add(&self, columns: &[Cells]) -> Result<()> {
        let State { workbook, sheets, .. } = &mut *self.book.state.lock();
        let sheet = workbook.worksheet_from_index(self.index).map_err(Notice::internal)?;
        let Filling { next_row, pixels, amendment } = &mut sheets[self.index];
        if *next_row as usize + columns[0].rows() > MOST_ROWS as usize {
            return Err(too_large("A sheet holds 1,048,575 rows under its header, and this table has more."));
        }
        let kept = amendment.is_some().then(|| KeptTable::split(columns));
        let columns = &columns[..self.fields.len()];
        let (kept_rows, kept_columns) = amendment.as_ref().map_or((0, 0), |it| (it.old.rows, it.old.columns));
        for row in 0..columns[0].rows() {
            if let Some((amendment, kept)) = amendment.as_mut().zip(kept.as_ref()) {
                amendment.last_row = *next_row;
                if let Value::Int(number) = kept.old_row.get(row) {
                    amendment.staying.push(number as u32);
                }
            }
            for (column, cells) in columns.iter().enumerate() {
                let (value, dtype) = (cells.get(row), self.fields[column].dtype);
                if let Some(kept) = &kept {
                    if value == kept.old[column].get(row) {
                        continue;
                    }
                    // It empties the old cell if no value follows. One with no format would be left out.
                    sheet.write_blank(*next_row, column as u16, &self.formats[column][1]).map_err(Notice::internal)?;
                }
                self.write_cell(sheet, *next_row, column, &value)?;
                // A number that is too wide for its column shows as ###, wherever it is.
                let is_fitted = column >= kept_columns && u64::from(*next_row) <= u64::from(ROWS_FITTED) + kept_rows;
                if is_fitted || (dtype.is_number() && value.float(dtype).abs() >= 1000.0) {
                    pixels[column] = pixels[column].max(cell_autofit_width(&value.text(dtype).unwrap_or_default()));
                }
            }
            *next_row += 1;
        }
        Ok(())
    }
}

impl Writer for SheetWriter {
    fn prepare(self: Arc<Self>, columns: Vec<Column>) -> Result<Step> {
        let columns: Vec<Cells> = columns.iter().map(Cells::of).collect();
        Ok(Box::new(move || self.add(&columns)))
    }

    fn finish(&self) -> Result<Vec<Notice>> {
        let State { workbook, sheets, finished } = &mut *self.book.state.lock();
        let sheet = workbook.worksheet_from_index(self.index).map_err(Notice::internal)?;
        for (column, pixels) in sheets[self.index].pixels.iter().enumerate().filter(|(_, pixels)| **pixels > 0) {
            sheet.set_column_width_pixels(column as u16, (pixels + 8).min(WIDEST_PIXELS)).map_err(Notice::internal)?;
        }
        *finished += 1;
        if *finished < sheets.len() {
            return Ok(Vec::new());
        }
        let amendments = Vec::from_iter(sheets.iter_mut().map(|sheet| sheet.amendment.take()));
        self.book.save(workbook, &amendments).map(Vec::from_iter)
    }
}
