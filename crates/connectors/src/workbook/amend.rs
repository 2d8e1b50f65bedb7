//! Adding to a sheet where it stands. Only the cells that change are written, and all else on it stays as it is.

use std::collections::HashMap;
use std::io::{self, Read, Write};

use rowloom_plan::KeptTable;
use rust_xlsxwriter::utility::cell_range;

use super::package::{Element, Part, prefixed, unexpected};
use super::sheet_xml::{Cell, Row, RowWriter, Rows};
use super::styles::Styles;

/// That of a column that names none.
const USUAL_WIDTH: f64 = 9.140625;

/// How a new sheet, which has only the cells that change, fits onto the old one.
pub struct Amendment {
    pub old: KeptTable,
    /// The old rows that are not deleted, in order. The header is row 0.
    pub staying: Vec<u32>,
    /// Where the table now ends.
    pub last_row: u32,
    pub last_column: u16,
}

pub fn amend(
    mut old: Rows<impl Read>,
    mut new: Rows<impl Read>,
    amendment: &Amendment,
    styles: &mut Styles,
    out: impl Write,
) -> io::Result<()> {
    if let Some(dimension) = old.head.find(&["dimension"])?.pop() {
        old.head.set(&dimension, "ref", &cell_range(0, 0, amendment.last_row, amendment.last_column))?;
    }
    widen(&mut old.head, &new.head, &old.prefix)?;
    let mut looks = Looks { styles, columns: old.head.find(&["cols", "col"])?, counts: HashMap::new() };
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
    out.finish(&old.tail()?)
}

/// Makes new cells look like those around them.
struct Looks<'a> {
    styles: &'a mut Styles,
    columns: Vec<Element>,
    /// For each column, how many of its values have each style.
    counts: HashMap<u32, HashMap<usize, u32>>,
}

impl Looks<'_> {
    fn count(&mut self, row: &Row) {
        for cell in row.cells.iter().filter(|cell| cell.has_value()) {
            *self.counts.entry(cell.column).or_default().entry(cell.style).or_default() += 1;
        }
    }

    fn usual(&self, column: u32) -> usize {
        let commonest = self.counts.get(&column).and_then(|counts| counts.iter().max_by_key(|(id, n)| (**n, **id)));
        let of_column = || self.columns.iter().find(|known| covers(known, column + 1))?.get("style").parse().ok();
        commonest.map(|(style, _)| *style).or_else(of_column).unwrap_or(0)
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
            cell.style = if cell.is_number() { self.styles.id(Some(had), cell.style)? } else { had };
            match place {
                Ok(place) => row.cells[place] = cell,
                Err(place) => row.cells.insert(place, cell),
            }
        }
        Ok(())
    }
}

/// The first and last column of a `col` element, from 1.
pub fn span(columns: &Element) -> [u32; 2] {
    ["min", "max"].map(|end| columns.get(end).parse().unwrap_or(0))
}

fn covers(columns: &Element, number: u32) -> bool {
    let [first, last] = span(columns);
    (first..=last).contains(&number)
}

/// Makes room for what is new, since a number that is too wide shows as ###. Columns that share a width keep it.
fn widen(head: &mut Part, new: &Part, prefix: &str) -> io::Result<()> {
    let width = |element: &Element, name| element.get(name).parse::<f64>().ok();
    let usual = head.find(&["sheetFormatPr"])?.first().and_then(|format| width(format, "defaultColWidth"));
    for wanted in new.find(&["cols", "col"])? {
        let ([first, last], text) = (span(&wanted), wanted.get("width"));
        let is_wider = |had: Option<f64>| width(&wanted, "width") > had.or(usual).or(Some(USUAL_WIDTH));
        for number in first..=last {
            let known = head.find(&["cols", "col"])?;
            let entry = format!(r#"<@col min="{number}" max="{number}" width="{text}" customWidth="1"/>"#);
            match known.iter().find(|known| span(known)[1] >= number) {
                Some(own) if span(own) == [number; 2] && !own.is_on("hidden") && is_wider(width(own, "width")) => {
                    head.set(own, "width", text)?;
                }
                Some(shared) if covers(shared, number) => {}
                _ if !is_wider(None) => {}
                Some(later) => head.xml.insert_str(later.range.start, &prefixed(&entry, prefix)),
                None if head.find(&["cols"])?.is_empty() => {
                    head.xml += &prefixed(&format!("<@cols>{entry}</@cols>"), prefix);
                }
                None => head.append("cols", &entry)?,
            }
        }
    }
    Ok(())
}
