//! Typing the columns of workbooks, JSON and SQLite, where each cell has a kind of its own.

use rayon::prelude::*;
use rowloom_plan::cell::{Conventions, DecimalMark, Evidence, Reading, number};
use rowloom_plan::{DataType, Field, Loaded, Notice, ReadOptions, Result, Value, quoted};

use crate::table::{Blocks, CHUNK_ROWS, Chunk, TableWriter};
use crate::{Cells, layout};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// Digits with a point, whatever the file's text cells use.
    Number,
    /// A boolean, date or time, in its text form.
    Other,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub row: u32,
    pub kind: Kind,
    start: usize,
    end: usize,
}

/// The cells that are not null, in row order.
#[derive(Default)]
pub struct LooseColumn {
    text: String,
    pub cells: Vec<Cell>,
}

impl LooseColumn {
    pub fn push(&mut self, row: u32, kind: Kind, text: &str) {
        self.cells.push(Cell { row, kind, start: self.text.len(), end: self.text.len() + text.len() });
        self.text.push_str(text);
    }

    /// Each part comes with the number of its first row, and is freed as soon as it is copied.
    pub fn concat(parts: Vec<(u32, Self)>) -> Self {
        let mut whole = Self {
            text: String::with_capacity(parts.iter().map(|(_, part)| part.text.len()).sum()),
            cells: Vec::with_capacity(parts.iter().map(|(_, part)| part.cells.len()).sum()),
        };
        for (first_row, part) in parts {
            let shift = whole.text.len();
            whole.text.push_str(&part.text);
            let moved = |cell: &Cell| Cell {
                row: first_row + cell.row,
                start: shift + cell.start,
                end: shift + cell.end,
                ..*cell
            };
            whole.cells.extend(part.cells.iter().map(moved));
        }
        whole
    }

    pub fn text(&self, cell: &Cell) -> &str {
        &self.text[cell.start..cell.end]
    }

    pub fn at(&self, row: u32) -> &str {
        self.cells.binary_search_by_key(&row, |cell| cell.row).map_or("", |place| self.text(&self.cells[place]))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| cell.kind == Kind::Text).map(|cell| self.text(cell))
    }

    fn respelled(&self, kind: Kind, respell: impl Fn(&str) -> String) -> Self {
        let mut column = Self::default();
        for cell in &self.cells {
            let text = self.text(cell);
            if cell.kind == kind {
                column.push(cell.row, kind, &respell(text))
            } else {
                column.push(cell.row, cell.kind, text)
            }
        }
        column
    }

    fn stored(&self, rows: std::ops::Range<u32>, reading: &Reading) -> Cells {
        let mut cells = self.cells[self.cells.partition_point(|cell| cell.row < rows.start)..].iter().peekable();
        let value = |row| match cells.next_if(|cell| cell.row == row) {
            Some(cell) if reading.dtype == DataType::Text => Value::Text(self.text(cell).into()),
            Some(cell) => reading.read(self.text(cell)),
            None => Value::Null,
        };
        Cells::collect(reading.dtype, rows.map(value))
    }
}

/// The fewest digits that give this number back. One past 64 bits gets an exponent, or it would pass for a code.
pub fn float_digits(number: f64) -> String {
    if number.abs() < i64::MAX as f64 || !number.is_finite() {
        ryu_js::Buffer::new().format(number).to_owned()
    } else {
        format!("{number:e}").replace('e', "e+")
    }
}

/// What a text cell may turn out to be.
#[derive(Clone, Copy, PartialEq)]
pub enum TextCells {
    /// Anything, as in CSV: spreadsheets are full of numbers stored as text.
    Any,
    /// Only a date or time, which the format has no other way to write.
    Dates,
}

struct Typed {
    column: LooseColumn,
    reading: Reading,
    doubt: Option<Box<Notice>>,
    /// Whether writing the column out again would give the same cells. It is only sure if that is intended.
    round_trips: bool,
}

pub fn store(
    mut columns: Vec<(String, LooseColumn)>,
    rows: u32,
    text_cells: TextCells,
    options: &ReadOptions,
    table: &TableWriter,
) -> Result<(Loaded, Vec<Chunk>)> {
    let survey = |(_, column): &mut (String, LooseColumn)| {
        let LooseColumn { text, cells } = column;
        cells.retain(|cell| !options.is_null(&text[cell.start..cell.end]));
        Evidence::of(column.texts())
    };
    let evidence: Vec<Evidence> = columns.par_iter_mut().map(survey).collect();
    let conventions = Conventions::settle(options, None, &evidence);
    let decide = |((name, column), evidence): ((String, LooseColumn), Evidence)| {
        let typed = if options.text_columns.contains(&name) {
            as_written(&name, column, options, &conventions)
        } else {
            let texts = evidence.decide(&name, &conventions);
            let texts = if text_cells == TextCells::Dates { only_dates(&name, &column, texts) } else { texts };
            decide(&name, column, texts, options.for_rewriting)
        };
        (Field::new(&name, typed.reading.dtype), typed)
    };
    let (fields, typed): (Vec<Field>, Vec<Typed>) = columns.into_par_iter().zip(evidence).map(decide).unzip();

    let chunk = |first: u32| {
        let (rows, mut blocks) = (first..rows.min(first.saturating_add(CHUNK_ROWS as u32)), Blocks::default());
        for Typed { column, reading, .. } in &typed {
            blocks.push_cells(&column.stored(rows.clone(), reading), reading.dtype);
        }
        Ok(Chunk { rows: rows.len(), blocks: table.append(&blocks)? })
    };
    let chunks = (0..rows).into_par_iter().step_by(CHUNK_ROWS).map(chunk).collect::<Result<_>>()?;
    let altered = fields.iter().zip(&typed).find(|(_, typed)| !typed.round_trips);
    let loaded = Loaded {
        rewriting_loses: altered.map(|(field, _)| format!("the way that column {} is written", quoted(&field.name))),
        notices: typed.into_iter().filter_map(|typed| Some(*typed.doubt?)).collect(),
        detected: layout::detected(&conventions).collect(),
        fields,
        conventions,
        ..Loaded::default()
    };
    Ok((loaded, chunks))
}

/// A reading, and any doubt about it.
type Verdict = (Reading, Option<Box<Notice>>);

fn only_dates(name: &str, column: &LooseColumn, (reading, doubt): Verdict) -> Verdict {
    let Some(example) = column.texts().next() else { return (reading, None) };
    match reading.dtype {
        DataType::Date | DataType::Datetime | DataType::Timestamp => (reading, doubt),
        // "12:30" may as well be a score or a ratio.
        DataType::Time if column.texts().all(|text| text.matches(':').count() == 2) => (reading, doubt),
        DataType::Integer | DataType::Decimal { .. } | DataType::Float => {
            let message =
                format!("Column {} is text, because the file holds {} as text.", quoted(name), quoted(example));
            let notice = Notice::info("source.kept_as_text", message).column(name).example(example);
            (Reading::TEXT, Some(notice.hint("If they are numbers, set the column's type.")))
        }
        _ => (Reading::TEXT, doubt.filter(|doubt| doubt.setting.as_deref() != Some("decimal_mark"))),
    }
}

/// The cells for a type override to read. Where it may take a comma for the decimal mark, real numbers are spelled
/// with no mark at all: 1.234 as `1234e-3`.
fn as_written(name: &str, mut column: LooseColumn, options: &ReadOptions, conventions: &Conventions) -> Typed {
    let may_use_comma = |mark: &Option<DecimalMark>| {
        [*mark, conventions.mark].contains(&Some(DecimalMark::Comma)) || column.texts().any(|text| text.contains(','))
    };
    if options.number_columns.get(name).is_some_and(may_use_comma) {
        let without_mark = |digits: &str| match number::parse(digits, DecimalMark::Point) {
            Some((number, _)) if digits.contains('.') => format!("{}e{:+}", number.units, -number.scale),
            _ => digits.to_owned(),
        };
        column = column.respelled(Kind::Number, without_mark);
    }
    Typed { column, reading: Reading::TEXT, doubt: None, round_trips: false }
}

/// Text cells are judged by themselves first, so that the number 1.5 never settles what the text `1,234` means.
fn decide(name: &str, column: LooseColumn, (texts, doubt): Verdict, for_rewriting: bool) -> Typed {
    let has_spaces_only = column.texts().all(|text| text.trim().is_empty());
    let canonical = |text: &str| texts.read(text).text(texts.dtype).unwrap_or_default().into_owned();
    let keeps_texts = || column.texts().all(|text| !text.trim().is_empty() && canonical(text) == text);
    if column.cells.iter().all(|cell| cell.kind == Kind::Text) {
        let round_trips = !for_rewriting || texts.dtype == DataType::Text || keeps_texts();
        return Typed { column, reading: texts, doubt, round_trips };
    }
    if texts.dtype != DataType::Text || has_spaces_only {
        let round_trips = keeps_texts();
        let respelled = (!round_trips).then(|| column.respelled(Kind::Text, canonical));
        let all = respelled.as_ref().unwrap_or(&column);
        let with_points = Conventions { mark: Some(DecimalMark::Point), ..Conventions::default() };
        let reading = Evidence::of(all.cells.iter().map(|cell| all.text(cell))).decide(name, &with_points).0;
        if reading.dtype != DataType::Text {
            return Typed { column: respelled.unwrap_or(column), reading, doubt, round_trips };
        }
    }
    let untyped = |text: &&str| Reading::of(&[text]).dtype == DataType::Text;
    let odd_kind = || column.cells.iter().find(|cell| cell.kind != column.cells[0].kind).map(|cell| column.text(cell));
    let example = column.texts().find(untyped).or(column.texts().next()).or_else(odd_kind);
    let doubt = doubt.or_else(|| example.map(|example| Evidence::kept_as_text(name, example)));
    Typed { column, reading: Reading::TEXT, doubt, round_trips: false }
}
