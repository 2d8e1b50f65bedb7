//! The XML of a sheet, row by row. What is not changed is written out as it came.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};
use rust_xlsxwriter::utility::column_number_to_name;

use super::package::{Part, attribute, unexpected};
use super::range::{CellRange, column_of};

pub struct Rows<R> {
    reader: Reader<BufReader<R>>,
    buffer: Vec<u8>,
    /// All that stands before the rows, with the root element left open.
    pub head: Part,
    /// The namespace prefix of its elements, with the colon.
    pub prefix: String,
    next_number: u32,
    is_past_rows: bool,
}

pub struct Row {
    /// From 0.
    pub number: u32,
    attributes: String,
    pub cells: Vec<Cell>,
}

#[derive(Default)]
pub struct Cell {
    pub column: u32,
    pub style: usize,
    /// All the others. They say how its value is held.
    attributes: String,
    formula: String,
    /// The cells that hold the results of its formula, if that is an array formula or a data table.
    pub results: Option<CellRange>,
    value: String,
}

impl Row {
    pub fn empty(number: u32) -> Self {
        Self { number, attributes: String::new(), cells: Vec::new() }
    }

    pub fn unhide(&mut self) {
        for hiding in [r#" hidden="1""#, r#" hidden="true""#, r#" ht="0""#] {
            self.attributes = self.attributes.replace(hiding, "");
        }
    }
}

impl Cell {
    pub fn has_formula(&self) -> bool {
        !self.formula.is_empty()
    }

    pub fn has_value(&self) -> bool {
        !self.value.is_empty()
    }

    /// Dates are numbers too.
    pub fn is_number(&self) -> bool {
        self.has_value() && (!self.attributes.contains(" t=") || self.attributes.contains(r#" t="n""#))
    }

    /// The first text within its value, still escaped.
    pub fn stored(&self) -> Option<&str> {
        let mut texts = self.value.split('<').filter_map(|rest| Some(rest.split_once('>')?.1));
        texts.find(|text| !text.trim().is_empty())
    }

    /// The number of its text in the workbook's list.
    pub fn shared_string(&self) -> Option<usize> {
        self.attributes.contains(r#" t="s""#).then(|| self.stored()?.trim().parse().ok())?
    }

    pub fn is_inline_text(&self) -> bool {
        self.attributes.contains(r#" t="inlineStr""#)
    }

    pub fn set_number(&mut self, number: i64) {
        (self.attributes, self.value) = (String::new(), format!("<v>{number}</v>"));
    }

    /// `cm` stays, because it marks a formula that spills.
    pub fn drop_value(&mut self) {
        let kept = self.attributes.split_whitespace().find(|attribute| attribute.starts_with("cm="));
        (self.attributes, self.value) = (kept.map(|kept| format!(" {kept}")).unwrap_or_default(), String::new());
    }
}

fn next_event<'a>(reader: &mut Reader<impl BufRead>, buffer: &'a mut Vec<u8>) -> io::Result<Event<'a>> {
    buffer.clear();
    match reader.read_event_into(buffer).map_err(io::Error::other)? {
        Event::Eof => Err(unexpected("one of its sheets is cut short")),
        event => Ok(event),
    }
}

fn attributes_but(tag: &BytesStart, left_out: [&str; 2]) -> String {
    let mut text = String::new();
    for attribute in tag.attributes().with_checks(false).flatten() {
        if !left_out.contains(&attribute.key.into_inner()) {
            text.extend([" ", attribute.key.into_inner(), "=\"", &attribute.value, "\""]);
        }
    }
    text
}

fn text_of(xml: Writer<Vec<u8>>) -> io::Result<String> {
    String::from_utf8(xml.into_inner()).map_err(io::Error::other)
}

impl<R: Read> Rows<R> {
    pub fn open(sheet: R) -> io::Result<Self> {
        let (mut reader, mut buffer) = (Reader::from_reader(BufReader::new(sheet)), Vec::new());
        let mut head = Writer::new(Vec::new());
        let (prefix, is_past_rows) = loop {
            let event = next_event(&mut reader, &mut buffer)?;
            if let Event::Start(tag) | Event::Empty(tag) = &event
                && let Some(prefix) = tag.name().into_inner().strip_suffix("sheetData")
            {
                break (prefix.to_owned(), matches!(event, Event::Empty(_)));
            }
            head.write_event(event)?;
        };
        let head = Part { path: "a sheet".into(), xml: text_of(head)? };
        Ok(Self { reader, buffer, head, prefix, next_number: 0, is_past_rows })
    }

    pub fn next_row(&mut self) -> io::Result<Option<Row>> {
        while !self.is_past_rows {
            let event = next_event(&mut self.reader, &mut self.buffer)?;
            self.is_past_rows = matches!(event, Event::End(_));
            let (Event::Start(tag) | Event::Empty(tag)) = &event else { continue };
            let written = attribute(tag, "r").and_then(|number| number.parse::<u32>().ok()?.checked_sub(1));
            let number = written.unwrap_or(self.next_number);
            // `spans` only hints at where the cells are.
            let mut row = Row { number, attributes: attributes_but(tag, ["r", "spans"]), cells: Vec::new() };
            self.next_number = number + 1;
            if matches!(event, Event::Start(_)) {
                self.read_cells(&mut row.cells)?;
            }
            return Ok(Some(row));
        }
        Ok(None)
    }

    fn read_cells(&mut self, cells: &mut Vec<Cell>) -> io::Result<()> {
        loop {
            let event = next_event(&mut self.reader, &mut self.buffer)?;
            let tag = match &event {
                Event::Start(tag) | Event::Empty(tag) => tag,
                Event::End(_) => return Ok(()),
                _ => continue,
            };
            let written = attribute(tag, "r").and_then(|name| column_of(&name));
            let mut cell = Cell {
                column: written.unwrap_or_else(|| cells.last().map_or(0, |last| last.column + 1)),
                style: attribute(tag, "s").and_then(|style| style.parse().ok()).unwrap_or(0),
                attributes: attributes_but(tag, ["r", "s"]),
                ..Cell::default()
            };
            let is_cell = tag.local_name().into_inner() == "c";
            if matches!(event, Event::Start(_)) {
                self.read_content(&mut cell)?;
            }
            cells.extend(is_cell.then_some(cell));
        }
    }

    fn read_content(&mut self, cell: &mut Cell) -> io::Result<()> {
        let (mut formula, mut value) = (Writer::new(Vec::new()), Writer::new(Vec::new()));
        let (mut depth, mut is_formula) = (0, false);
        loop {
            let event = next_event(&mut self.reader, &mut self.buffer)?;
            match &event {
                Event::End(_) if depth == 0 => break,
                Event::Start(tag) | Event::Empty(tag) if depth == 0 => {
                    is_formula = tag.local_name().into_inner() == "f";
                    if is_formula && matches!(attribute(tag, "t").as_deref(), Some("array" | "dataTable")) {
                        cell.results = attribute(tag, "ref").and_then(|area| CellRange::area(&area));
                    }
                }
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            if is_formula { &mut formula } else { &mut value }.write_event(event)?;
        }
        (cell.formula, cell.value) = (text_of(formula)?, text_of(value)?);
        Ok(())
    }

    /// All that follows the rows, with the end of the root element.
    pub fn tail(&mut self) -> io::Result<String> {
        let mut depth = i32::from(!std::mem::replace(&mut self.is_past_rows, true));
        while depth > 0 {
            match next_event(&mut self.reader, &mut self.buffer)? {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
        }
        io::read_to_string(self.reader.get_mut())
    }
}

/// Writes a sheet: its head, then rows in order, then its tail.
pub struct RowWriter<W: Write> {
    out: io::BufWriter<W>,
    prefix: String,
    strings: HashSet<usize>,
}

impl<W: Write> RowWriter<W> {
    pub fn start(out: W, head: &str, prefix: &str) -> io::Result<Self> {
        let mut out = io::BufWriter::new(out);
        write!(out, "{head}<{prefix}sheetData>")?;
        Ok(Self { out, prefix: prefix.to_owned(), strings: HashSet::new() })
    }

    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        let (Self { out, prefix, strings }, number) = (self, (row.number + 1).to_string());
        strings.extend(row.cells.iter().filter_map(Cell::shared_string));
        write!(out, r#"<{prefix}row r="{number}"{}>"#, row.attributes)?;
        for Cell { column, style, attributes, formula, value, .. } in &row.cells {
            write!(out, r#"<{prefix}c r="{}{number}""#, column_number_to_name(*column as u16))?;
            if *style != 0 {
                write!(out, r#" s="{style}""#)?;
            }
            write!(out, "{attributes}>{formula}{value}</{prefix}c>")?;
        }
        write!(out, "</{prefix}row>")
    }

    /// Gives the shared strings that its cells refer to.
    pub fn finish(mut self, tail: &str) -> io::Result<HashSet<usize>> {
        write!(self.out, "</{}sheetData>{tail}", self.prefix)?;
        self.out.flush().map(|()| self.strings)
    }
}
