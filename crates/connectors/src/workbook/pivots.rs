//! Pivot tables, and the caches in which they keep a copy of the rows that they read.

use std::io;

use super::package::{MAIN, Package, Part};
use super::range::CellRange;

pub struct Cache {
    pub definition: Part,
    /// The sheets that it reads a range of.
    pub sheets: Vec<String>,
    /// The defined names and tables that it reads.
    pub names: Vec<String>,
}

pub struct Pivot {
    /// The path of its definition.
    pub cache: String,
    pub cells: CellRange,
}

pub fn caches(book: &mut Package) -> io::Result<Vec<Cache>> {
    let mut caches = Vec::new();
    for link in book.links(&book.workbook.path.clone())?.iter().filter(|link| link.is("pivotCacheDefinition")) {
        let definition = book.part(&link.path)?;
        let mut sources = [definition.find(&["worksheetSource"])?, definition.find(&["rangeSet"])?].concat();
        // One with a link is in another workbook.
        sources.retain(|source| source.get("id").is_empty());
        let [sheets, names] = ["sheet", "name"].map(|kind| {
            sources.iter().map(|source| source.get(kind).to_owned()).filter(|name| !name.is_empty()).collect()
        });
        caches.push(Cache { definition, sheets, names });
    }
    Ok(caches)
}

pub fn on_sheet(book: &mut Package, sheet: &str) -> io::Result<Vec<Pivot>> {
    let mut pivots = Vec::new();
    for link in book.links(sheet)?.iter().filter(|link| link.is("pivotTable")) {
        let cells = CellRange::area(book.part(&link.path)?.first(&["location"])?.get("ref"));
        let cache = book.links(&link.path)?.into_iter().find(|link| link.is("pivotCacheDefinition"));
        pivots.extend(cache.zip(cells).map(|(cache, cells)| Pivot { cache: cache.path, cells }));
    }
    Ok(pivots)
}

impl Cache {
    /// Its parts with no rows, to be filled again when the workbook is opened.
    pub fn emptied(self, book: &mut Package) -> io::Result<Vec<Part>> {
        let (mut definition, mut parts) = (self.definition, Vec::new());
        for (attribute, value) in [("refreshOnLoad", "1"), ("recordCount", "0")] {
            definition.set(&definition.root()?, attribute, value)?;
        }
        for link in book.links(&definition.path)?.iter().filter(|link| link.is("pivotCacheRecords")) {
            let xml = format!(r#"<pivotCacheRecords xmlns="{MAIN}" count="0"/>"#);
            parts.push(Part { path: link.path.clone(), xml });
        }
        parts.push(definition);
        Ok(parts)
    }
}
