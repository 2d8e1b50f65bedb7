//! Formulas and pivot tables that read a written sheet. Their saved results are dropped, or a reader would show them as
//! if still true.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};

use quick_xml::events::Event;

use super::book::same_sheet;
use super::package::{Package, Part, each_event};
use super::pivots::{self, Cache, Pivot};
use super::range::CellRange;
use super::sheet_xml::{RowWriter, Rows};

pub struct Outdated {
    pub sheets: Vec<OtherSheet>,
    /// Those of pivot caches, as they are to be written.
    pub parts: Vec<Part>,
}

/// A sheet that is not written.
pub struct OtherSheet {
    pub name: String,
    pub path: String,
    /// Once it is outdated, only those that are too.
    pub pivots: Vec<Pivot>,
    formulas: String,
    has_table: bool,
}

/// The sheets and defined names whose values may have changed.
#[derive(Default)]
struct Changed {
    sheets: Vec<String>,
    /// What a formula that reads one of them has in it.
    words: Vec<String>,
}

impl Changed {
    /// A name is looked for by its longest word, which is spelled the same however the name is quoted or escaped.
    fn add_name(&mut self, name: &str) {
        let word = name.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len()).unwrap_or_default();
        self.words.push(word.to_lowercase());
    }

    fn add_sheet(&mut self, name: &str, has_table: bool) {
        self.add_name(name);
        self.sheets.push(name.to_owned());
        // A formula reads a table by the table's name, as in Sales[amount].
        self.words.extend(has_table.then(|| "[".to_owned()));
    }

    /// `formulas` is in lower case.
    fn reaches(&self, formulas: &str) -> bool {
        // These can reach a sheet without naming it: a computed address, and a range of sheets as in Jan:Dec!A1.
        let spans_sheets = |before: &str| before.rsplit(['(', ',']).next().is_some_and(|name| name.contains(':'));
        formulas.contains("indirect(")
            || formulas.split('!').rev().skip(1).any(spans_sheets)
            || (!formulas.is_empty() && self.words.iter().any(|word| formulas.contains(word)))
    }

    fn reaches_cache(&self, cache: &Cache) -> bool {
        cache.sheets.iter().any(|source| self.sheets.iter().any(|sheet| same_sheet(sheet, source)))
            || cache.names.iter().any(|name| self.reaches(&format!("{}[]", name.to_lowercase())))
    }

    fn reaches_pivot(&self, pivot: &Pivot, caches: &[Cache]) -> bool {
        caches.iter().any(|cache| cache.definition.path == pivot.cache && self.reaches_cache(cache))
    }
}

/// All that may depend on the `written` sheets, by way of anything else.
pub fn outdated_by(book: &mut Package, written: &[String]) -> io::Result<Outdated> {
    let defined = book.workbook.find(&["definedName"])?;
    let mut names =
        Vec::from_iter(defined.iter().map(|name| (name.get("name"), book.workbook.text(name).to_lowercase())));
    let (caches, mut others) = (pivots::caches(book)?, other_sheets(book, written)?);
    let (mut changed, mut sheets) = (Changed::default(), Vec::new());
    written.iter().for_each(|name| changed.add_sheet(name, false));
    loop {
        let is_reached = |sheet: &OtherSheet| {
            changed.reaches(&sheet.formulas) || sheet.pivots.iter().any(|pivot| changed.reaches_pivot(pivot, &caches))
        };
        if let Some(place) = names.iter().position(|(_, formula)| changed.reaches(formula)) {
            changed.add_name(names.swap_remove(place).0);
        } else if let Some(place) = others.iter().position(is_reached) {
            let sheet = others.remove(place);
            changed.add_sheet(&sheet.name, sheet.has_table);
            sheets.push(sheet);
        } else {
            break;
        }
    }
    sheets.iter_mut().for_each(|sheet| sheet.pivots.retain(|pivot| changed.reaches_pivot(pivot, &caches)));
    let mut parts = Vec::new();
    for cache in caches.into_iter().filter(|cache| changed.reaches_cache(cache)) {
        parts.extend(cache.emptied(book)?);
    }
    Ok(Outdated { sheets, parts })
}

fn other_sheets(book: &mut Package, written: &[String]) -> io::Result<Vec<OtherSheet>> {
    let mut sheets = Vec::new();
    for sheet in book.workbook.find(&["sheets", "sheet"])? {
        let name = sheet.get("name").to_owned();
        let Ok(Some(path)) = book.sheet_path(&name) else { continue };
        if !written.iter().any(|other| same_sheet(other, &name)) {
            let (formulas, has_table) = formulas_in(BufReader::new(book.archive.by_name(&path)?))?;
            sheets.push(OtherSheet { name, pivots: pivots::on_sheet(book, &path)?, path, formulas, has_table });
        }
    }
    Ok(sheets)
}

/// The text of a sheet's formulas in lower case, and whether it has a table.
fn formulas_in(sheet: impl BufRead) -> io::Result<(String, bool)> {
    let (mut text, mut is_inside, mut has_table) = (String::new(), false, false);
    each_event(sheet, |event| {
        match event {
            Event::Start(tag) => is_inside = tag.local_name().into_inner() == "f",
            Event::End(_) if std::mem::take(&mut is_inside) => text.push(','),
            Event::Empty(tag) => has_table |= tag.local_name().into_inner() == "tablePart",
            Event::Text(part) if is_inside => text += &part,
            Event::CData(part) if is_inside => text += &part,
            Event::GeneralRef(letter) if is_inside => text.extend(letter.resolve_char_ref().ok().flatten()),
            _ => {}
        }
        Ok(())
    })?;
    Ok((text.to_lowercase(), has_table))
}

impl OtherSheet {
    /// Gives the shared strings that it still refers to.
    pub fn copy_without_results(&self, mut rows: Rows<impl Read>, out: impl Write) -> io::Result<HashSet<usize>> {
        let mut out = RowWriter::start(out, &rows.head.xml, &rows.prefix)?;
        // Results that stand in cells with no formula of their own.
        let mut areas: Vec<CellRange> = self.pivots.iter().map(|pivot| pivot.cells.clone()).collect();
        while let Some(mut row) = rows.next_row()? {
            areas.retain(|area| *area.rows.end() >= row.number);
            for cell in &mut row.cells {
                areas.extend(cell.results.take());
                if cell.has_formula() || areas.iter().any(|area| area.contains(row.number, cell.column)) {
                    cell.drop_value();
                }
            }
            out.write(&row)?;
        }
        out.finish(&rows.tail()?)
    }
}
