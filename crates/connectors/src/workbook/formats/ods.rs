//! Formats in ods. Each number style is spelled as a format code, as far as padding depends on it.

use std::collections::HashMap;
use std::io::{self, BufReader, Cursor};
use std::ops::Range;
use std::rc::Rc;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{CellFormats, NumberFormat};
use crate::workbook::package::attribute;

/// The size of the largest sheet, past which calamine cuts repeats short.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;
const MOST_DIGITS: u32 = 64;

pub fn formats(file: &[u8], sheet: &str) -> io::Result<CellFormats> {
    let (mut archive, mut styles, mut cells) =
        (ZipArchive::new(Cursor::new(file))?, Styles::default(), Cells::default());
    for name in ["styles.xml", "content.xml"] {
        let Ok(part) = archive.by_name(name) else { continue };
        let (mut reader, mut buffer, mut is_in_sheet) = (Reader::from_reader(BufReader::new(part)), Vec::new(), false);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event_into(&mut buffer).map_err(io::Error::other)? {
                Event::Eof => break,
                Event::End(tag) if is_in_sheet && tag.local_name().into_inner() == "table" => break,
                Event::Start(tag) if is_in_sheet => cells.add(&tag, &styles),
                Event::Start(tag) => match tag.local_name().into_inner() {
                    "body" if styles.formats.is_empty() => break,
                    "table" => is_in_sheet = attribute(&tag, "name").is_some_and(|name| name == sheet),
                    _ => styles.start(&tag),
                },
                Event::Text(text) => styles.add_text(&text),
                Event::End(tag) => styles.end(tag.local_name().into_inner()),
                _ => {}
            }
            buffer.clear();
        }
    }
    Ok(cells.formats)
}

fn count(tag: &BytesStart, name: &str) -> Option<u32> {
    attribute(tag, name)?.parse().ok()
}

#[derive(Default)]
struct Styles {
    /// Of number styles, by name.
    codes: HashMap<String, String>,
    formats: HashMap<String, Rc<NumberFormat>>,
    /// The number style and the parent of each cell style.
    cell_styles: HashMap<String, [Option<String>; 2]>,
    open: Option<NumberStyle>,
}

#[derive(Default)]
struct NumberStyle {
    name: String,
    /// The sections that other styles supply under a condition.
    mapped: String,
    /// One for each digit or piece of text.
    pieces: Vec<String>,
    /// Those of them that are the number's digits.
    digits: Range<usize>,
    /// The piece that the text being read follows.
    text_place: Option<usize>,
}

impl Styles {
    fn start(&mut self, tag: &BytesStart) {
        let get = |name| attribute(tag, name).map(String::from);
        match (tag.local_name().into_inner(), &mut self.open) {
            ("number-style", _) => self.open = get("name").map(|name| NumberStyle { name, ..NumberStyle::default() }),
            ("style", _) => {
                let sources = [get("data-style-name"), get("parent-style-name")];
                self.cell_styles.extend(get("name").map(|name| (name, sources)));
            }
            ("number", Some(style)) => {
                let start = style.pieces.len();
                let zeros = count(tag, "min-integer-digits").unwrap_or(0).min(MOST_DIGITS) as usize;
                style.pieces.extend(vec!["0".to_owned(); zeros]);
                style.digits = start..start + zeros;
                let is_grouped = get("grouping").is_some_and(|grouping| grouping == "true");
                if is_grouped || count(tag, "decimal-places").is_some_and(|places| places > 0) {
                    style.pieces.push(".#".into());
                }
            }
            ("embedded-text", Some(style)) => {
                let position = count(tag, "position").unwrap_or(0).min(MOST_DIGITS) as usize;
                while style.digits.len() <= position {
                    style.pieces.insert(style.digits.start, "#".into());
                    style.digits.end += 1;
                }
                style.text_place = Some(style.digits.end - position - 1);
            }
            ("text", Some(style)) => {
                style.text_place = Some(style.pieces.len());
                style.pieces.push(String::new());
            }
            ("fraction" | "scientific-number", Some(style)) => style.pieces.push(".#".into()),
            ("map", Some(style)) => {
                let code = get("apply-style-name").and_then(|name| self.codes.get(&name));
                let condition = get("condition").unwrap_or_default().replace("value()", "");
                style.mapped += &format!("[{condition}]{};", code.map_or("", String::as_str));
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        if let Some(NumberStyle { pieces, text_place: Some(place), .. }) = &mut self.open {
            text.chars().for_each(|literal| pieces[*place].extend(['\\', literal]));
        }
    }

    fn end(&mut self, name: &str) {
        self.open.iter_mut().for_each(|style| style.text_place = None);
        if let Some(NumberStyle { name, mapped, pieces, .. }) = self.open.take_if(|_| name == "number-style") {
            let code = pieces.concat();
            self.formats.extend(NumberFormat::of(&(mapped + &code)).map(|format| (name.clone(), Rc::new(format))));
            self.codes.insert(name, code);
        }
    }

    fn format(&self, cell_style: &str) -> Option<Rc<NumberFormat>> {
        let ancestors = std::iter::successors(self.cell_styles.get(cell_style), |[_, parent]| {
            self.cell_styles.get(parent.as_ref()?)
        });
        self.formats.get(ancestors.take(self.cell_styles.len()).find_map(|[number, _]| number.as_ref())?).cloned()
    }
}

#[derive(Default)]
struct Cells {
    formats: CellFormats,
    /// For the cells that name no style.
    column_formats: Vec<Option<Rc<NumberFormat>>>,
    rows: Range<u32>,
    columns: Range<u32>,
}

impl Cells {
    fn add(&mut self, tag: &BytesStart, styles: &Styles) {
        let next = |last: &Range<u32>, repeats, most: u32| {
            last.end..last.end.saturating_add(count(tag, repeats).unwrap_or(1)).min(most)
        };
        match tag.local_name().into_inner() {
            "table-column" => {
                self.columns = next(&self.columns, "number-columns-repeated", MOST_COLUMNS);
                let format = attribute(tag, "default-cell-style-name").and_then(|style| styles.format(&style));
                self.column_formats.resize(self.columns.end as usize, format);
            }
            "table-row" => (self.rows, self.columns) = (next(&self.rows, "number-rows-repeated", MOST_ROWS), 0..0),
            "table-cell" | "covered-table-cell" => {
                self.columns = next(&self.columns, "number-columns-repeated", MOST_COLUMNS);
                if attribute(tag, "value").is_none() {
                    return;
                }
                let own = attribute(tag, "style-name").map(|style| styles.format(&style));
                for column in self.columns.clone() {
                    if let Some(Some(format)) = own.as_ref().or(self.column_formats.get(column as usize)) {
                        self.formats.extend(self.rows.clone().map(|row| ((row, column), format.clone())));
                    }
                }
            }
            _ => {}
        }
    }
}
