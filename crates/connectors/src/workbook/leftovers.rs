//! What a workbook no longer shows must not stay inside its file: deleted rows' text, or a replaced sheet's comments.

use std::collections::{HashMap, HashSet};
use std::io;

use percent_encoding::percent_decode_str;

use super::package::{Package, Part, prefixed, relations_of};
use super::sheet_xml::{Cell, Rows};

/// Part names are URIs, and match in any letter case.
fn normalized(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_lowercase()
}

/// Takes the parts that no chain of links leads to out of `types`, and gives their paths. The lists of links among
/// `edited` stand in for those in the file.
pub fn unlinked_parts(book: &mut Package, types: &mut Part, edited: &[Part]) -> io::Result<Vec<String>> {
    let mut unlinked = HashMap::new();
    for index in 0..book.archive.len() {
        let path = book.archive.by_index_raw(index)?.name()?.into_owned();
        unlinked.insert(normalized(&path), path);
    }
    unlinked.remove(&normalized(&types.path));
    let mut waiting = vec![String::new()];
    while let Some(from) = waiting.pop() {
        let Some(list) = unlinked.remove(&normalized(&relations_of(&from))) else { continue };
        let changed = edited.iter().chain([&book.relations]).find(|part| part.path == list);
        let links = match changed {
            Some(part) => part.links(&from)?,
            None => book.part(&list)?.links(&from)?,
        };
        waiting.extend(links.iter().filter_map(|link| unlinked.remove(&normalized(&link.path))));
    }
    types.remove("Override", |entry| unlinked.contains_key(&normalized(entry.get("PartName"))))?;
    Ok(unlinked.into_values().collect())
}

/// The shared strings, with those that no cell refers to left blank, so that the others keep their numbers. `used` has
/// those of the sheets that are `written`.
pub fn strings_in_use(book: &mut Package, written: &[String], mut used: HashSet<usize>) -> io::Result<Option<Part>> {
    let links = book.relations.links(&book.workbook.path)?;
    let is_there = |path: &str| book.archive.index_for_name(path).is_some();
    let Some(list) = links.iter().find(|link| link.is("sharedStrings") && is_there(&link.path)) else {
        return Ok(None);
    };
    for link in links.iter().filter(|link| !written.contains(&link.path)) {
        if ["worksheet", "xlMacrosheet", "xlIntlMacrosheet"].iter().any(|kind| link.is(kind)) {
            let mut rows = Rows::open(book.archive.by_name(&link.path)?)?;
            while let Some(row) = rows.next_row()? {
                used.extend(row.cells.iter().filter_map(Cell::shared_string));
            }
        }
    }
    let (strings, mut xml, mut copied) = (book.part(&list.path)?, String::new(), 0);
    for (_, entry) in strings.find(&["si"])?.iter().enumerate().filter(|(number, _)| !used.contains(number)) {
        xml += &strings.xml[copied..entry.range.start];
        xml += &prefixed("<@si><@t></@t></@si>", &entry.prefix);
        copied = entry.range.end;
    }
    xml += &strings.xml[copied..];
    Ok(Some(Part { path: strings.path, xml }))
}
