//! Adding to a sheet where it stands. Only the cells that change are written, and all else on it stays as it is.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Write};

use rowloom_plan::{KeptTable, Notice, phrase, quoted};
use rust_xlsxwriter::utility::cell_range;

use super::cell::unpadded;
use super::columns::{make_room, span};
use super::package::{Part, unexpected};
use super::sheet_xml::{Cell, Row, RowWriter, Rows};
use super::styles::Styles;

/// A spreadsheet's numbers have 15 digits.
const LONGEST_NUMBER: u64 = 999_999_999_999_999;

/// How a new sheet, which has only the cells that change, fits onto the old one.
pub struct Amendment {
    pub old: KeptTable,
    /// The old rows that are not deleted, in order. The header is row 0.
    pub staying: Vec<u32>,
    /// Where the table now ends.
    pub last_row: u32,
    pub last_column: u16,
    /// The names of the key's columns, by their places.
    pub key: HashMap<u32, String>,
}

impl Amendment {
    /// The cells of the old table and of the new, as `spell` writes a range.
    pub fn areas(&self, spell: fn(u32, u16, u32, u16) -> String) -> [String; 2] {
        let old = (self.old.rows as u32, self.old.columns.saturating_sub(1) as u16);
        [old, (self.last_row, self.last_column)].map(|(row, column)| spell(0, 0, row, column))
    }
}

/// Gives the shared strings that the sheet still refers to.
pub fn amend(
    mut old: Rows<impl Read>,
    mut new: Rows<impl Read>,
    amendment: &Amendment,
    styles: &mut Styles,
    out: impl Write,
) -> io::Result<HashSet<usize>> {
    let ([old_area, area], width) = (amendment.areas(cell_range), u32::from(amendment.last_column) + 1);
    if let Some(dimension) = old.head.find(&["dimension"])?.pop() {
        old.head.set(&dimension, "ref", &area)?;
    }
    make_room(&mut old.head, &new.head, amendment.old.columns as u32 + 1..=width, &old.prefix)?;
    let mut of_columns = HashMap::new();
    for columns in old.head.find(&["cols", "col"])? {
        let style = columns.get("style").parse().unwrap_or(0);
        of_columns.extend(span(&columns).take_while(|number| *number <= width).map(|number| (number, style)));
    }
    let mut looks =
        Looks { styles, of_columns, counts: HashMap::new(), key: &amendment.key, plain_keys: HashSet::new() };
    let mut out = RowWriter::start(out, &old.head.xml, &old.prefix)?;

    let (mut change, mut deleted, mut last) = (new.next_row()?, 0, None);
    while let Some(mut row) = old.next_row()? {
        if last.replace(row.number) >= Some(row.number) {
            return Err(unexpected("the rows of a sheet are out of order"));
        } else if (1..=amendment.old.rows).contains(&row.number.into()) {
            looks.count(&row);
            if amendment.staying.binary_search(&row.number).is_err() {
                deleted += 1;
                continue;
            }
        }
        row.number -= deleted;
        // Rows below the table hold only formatting and spaces.
        if (amendment.staying.len() as u32 + 1..=amendment.last_row).contains(&row.number) {
            row.cells.iter_mut().for_each(Cell::drop_value);
            row.unhide();
        }
        while let Some(changed) = change.take_if(|change| change.number <= row.number) {
            if changed.number == row.number {
                looks.put(changed, &mut row)?;
            } else {
                out.write(&looks.added(changed)?)?;
            }
            change = new.next_row()?;
        }
        out.write(&row)?;
    }
    while let Some(changed) = change {
        out.write(&looks.added(changed)?)?;
        change = new.next_row()?;
    }
    let tail = old.tail()?;
    let mut frame = Part { xml: format!("{}{tail}", old.head.xml), path: old.head.path };
    for filter in frame.find(&["autoFilter"])?.iter().rev().filter(|filter| filter.get("ref") == old_area) {
        frame.set(filter, "ref", &area)?;
    }
    out.finish(&frame.xml[old.head.xml.len()..])
}

/// Makes new cells look like those around them.
struct Looks<'a> {
    styles: &'a mut Styles,
    /// The style of each whole column, counted from 1.
    of_columns: HashMap<u32, usize>,
    key: &'a HashMap<u32, String>,
    /// The column and value of each number in the key that is not padded.
    plain_keys: HashSet<(u32, i64)>,
    /// For each column, how many of its values have each style.
    counts: HashMap<u32, HashMap<usize, u32>>,
}

impl Looks<'_> {
    fn count(&mut self, row: &Row) {
        for cell in row.cells.iter().filter(|cell| cell.has_value()) {
            *self.counts.entry(cell.column).or_default().entry(cell.style).or_default() += 1;
            if self.key.contains_key(&cell.column) && cell.is_number() && self.styles.padding(cell.style).is_none() {
                self.plain_keys.extend(cell.stored().and_then(|number| Some((cell.column, number.parse().ok()?))));
            }
        }
    }

    fn usual(&self, column: u32) -> usize {
        let commonest = self.counts.get(&column).and_then(|counts| counts.iter().max_by_key(|(id, n)| (**n, **id)));
        commonest.map(|(style, _)| style).or(self.of_columns.get(&(column + 1))).copied().unwrap_or(0)
    }

    /// Text such as `00003` becomes a number if a style of its column shows one so. Gives the style for the cell.
    fn as_padded(&self, cell: &mut Cell, had: usize) -> io::Result<usize> {
        let others = self.counts.get(&cell.column).into_iter().flat_map(|counts| counts.keys().copied());
        let mut styles = Vec::from_iter(others.chain([had]).filter(|style| self.styles.padding(*style).is_some()));
        styles.sort_by_key(|style| (*style != had, *style));
        let Some(text) = cell.stored().filter(|_| !styles.is_empty()) else { return Ok(had) };
        let Some(number) = unpadded(text).parse().ok().filter(|number: &i64| number.unsigned_abs() <= LONGEST_NUMBER)
        else {
            return Ok(had);
        };
        let key = self.key.get(&cell.column);
        if let Some(name) = key.filter(|_| self.plain_keys.contains(&(cell.column, number)))
            && text != number.to_string()
            && text.bytes().all(|digit| digit.is_ascii_digit())
        {
            return Err(io::Error::other(*key_shown_otherwise(name, text, &number.to_string())));
        }
        let shown = |style: usize| self.styles.padding(style)?.padded(number as f64);
        if let Some(style) = styles.iter().find(|style| shown(**style).as_deref() == Some(text)) {
            cell.set_number(number);
            return Ok(*style);
        }
        match key.zip(shown(styles[0])) {
            Some((name, shown)) if text.parse::<i64>() == Ok(number) => {
                Err(io::Error::other(*key_shown_otherwise(name, text, &shown)))
            }
            _ => Ok(had),
        }
    }

    fn added(&mut self, changed: Row) -> io::Result<Row> {
        let mut row = Row::empty(changed.number);
        self.put(changed, &mut row).map(|()| row)
    }

    fn put(&mut self, changed: Row, row: &mut Row) -> io::Result<()> {
        row.cells.sort_by_key(|cell| cell.column);
        for mut cell in changed.cells {
            let place = row.cells.binary_search_by_key(&cell.column, |cell| cell.column);
            let had = match place {
                Ok(place) => row.cells[place].style,
                Err(place @ 1..) if row.number == 0 => row.cells[place - 1].style,
                Err(_) => self.usual(cell.column),
            };
            cell.style = if cell.is_number() {
                // A format that pads would round a fraction.
                let is_whole = || cell.stored().is_some_and(|number| !number.contains('.'));
                let is_rounded = self.styles.padding(had).is_some() && !is_whole();
                if is_rounded {
                    self.styles.reformatted(had, cell.style)?
                } else {
                    self.styles.id(Some(had), cell.style)?
                }
            } else if cell.is_inline_text() && row.number > 0 {
                self.as_padded(&mut cell, had)?
            } else {
                had
            };
            match place {
                Ok(place) => row.cells[place] = cell,
                Err(place) => row.cells.insert(place, cell),
            }
        }
        Ok(())
    }
}

/// As text, `2494` does not match the cell that shows `02494`, and its row would be added beside that one.
fn key_shown_otherwise(column: &str, key: &str, shown: &str) -> Box<Notice> {
    let message = format!(
        "The key {} in column {} is text, and the sheet shows that number as {}.",
        quoted(key),
        quoted(column),
        quoted(shown)
    );
    Notice::error("output.type_differs", message)
        .setting("key")
        .column(column)
        .hint(phrase!("Write such keys as the sheet shows them, or set the column's type to [Integer|Whole number]."))
}
