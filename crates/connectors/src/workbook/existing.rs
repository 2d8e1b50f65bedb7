//! What is kept of the workbook that an Output finds at its path.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use rowloom_plan::{Notice, Result, WriteRequest, phrase, quoted};

use super::book::{Book, same_sheet};
use super::cell::Content;
use super::columns::span;
use super::package::{Element, Package, each_event};
use super::sheet_xml::Rows;

/// A workbook that the new sheets are put into.
pub struct Existing {
    pub path: PathBuf,
    pub counts_from_1904: bool,
    /// The name of its one sheet, which an Output that names none replaces with one of the usual name.
    pub only_sheet: Option<String>,
}

impl Existing {
    /// `None` if the file is made anew.
    pub fn find(target: &Path, requests: &[&WriteRequest]) -> Result<Option<Self>> {
        let drops_others = requests.iter().any(|request| request.drop_other_sheets);
        let is_added_to = requests.iter().any(|request| request.kept_table.is_some());
        if (drops_others && !is_added_to) || target.metadata().map_or(true, |about| about.len() == 0) {
            return Ok(None);
        }
        let name = &requests[0].path;
        let sheets = Book::open(target).map_err(|_| cannot_keep(name, "it cannot be opened"))?.all_names();
        let only_sheet = match (&sheets[..], requests) {
            ([sheet], [request]) if request.sheet.is_none() => Some(sheet.clone()),
            _ => None,
        };
        let is_written = |sheet: &String| requests.iter().any(|request| same_sheet(sheet, request.sheet_name()));
        let is_kept = if only_sheet.is_some() || sheets.iter().all(is_written) {
            is_added_to || has_settings_to_keep(target, &sheets).unwrap_or(false)
        } else {
            !drops_others
        };
        let open = || {
            let about = Package::open(File::open(target)?)?.workbook.find(&["workbookPr"])?;
            let counts_from_1904 = about.iter().any(|about| about.is_on("date1904"));
            io::Result::Ok(Self { path: target.to_owned(), counts_from_1904, only_sheet })
        };
        is_kept.then(open).transpose().map_err(|fault| cannot_keep(name, fault))
    }

    /// The names at the top of a sheet's hidden columns.
    pub fn hidden_columns(&self, sheet: &str, name: &str) -> Result<Vec<String>> {
        let find = || {
            let mut book = Package::open(File::open(&self.path)?)?;
            book.sheet_path(sheet)?.map_or(Ok(Vec::new()), |path| hidden_spans(&mut book, &path))
        };
        let hidden = find().map_err(|fault| cannot_keep(name, fault))?;
        let mut names = BTreeMap::new();
        if !hidden.is_empty() {
            let mut book = Book::open(&self.path)?;
            book.each_cell(&book.sheet(Some(sheet))?.name, |_, column, content| {
                if let Content::Value(_, text) = content
                    && hidden.iter().any(|span| span.contains(&(column + 1)))
                {
                    names.entry(column).or_insert_with(|| text.trim().to_owned());
                }
                Ok(())
            })?;
        }
        Ok(names.into_values().collect())
    }
}

pub fn cannot_keep(name: &str, reason: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("output.other_sheets", format!("The other sheets of {} cannot be kept: {reason}.", quoted(name)))
        .setting("drop_other_sheets")
        .hint(phrase!("Write to another sheet or file, or turn on [drop_other_sheets] to replace the whole workbook."))
}

fn hidden_spans(book: &mut Package, sheet: &str) -> io::Result<Vec<RangeInclusive<u32>>> {
    let columns = Rows::open(book.archive.by_name(sheet)?)?.head.find(&["cols", "col"])?;
    Ok(columns.iter().filter(|columns| columns.is_on("hidden")).map(span).collect())
}

/// Whether a workbook whose sheets are all replaced has anything that outlasts their cells, and can be kept.
fn has_settings_to_keep(path: &Path, sheets: &[String]) -> io::Result<bool> {
    let mut book = Package::open(File::open(path)?)?;
    book.styles()?;
    let locks = |lock: &Element| lock.is_on("lockStructure") || lock.is_on("lockWindows");
    let mut found = book.workbook.find(&["workbookProtection"])?.iter().any(locks)
        || !book.workbook.find(&["definedName"])?.is_empty()
        || !book.workbook.find(&["fileSharing"])?.is_empty()
        || book.workbook.find(&["sheets", "sheet"])?.iter().any(|sheet| !matches!(sheet.get("state"), "" | "visible"))
        // Sensitivity labels are among these.
        || book.links("")?.iter().any(|link| link.is("custom-properties") || link.is("classificationlabels"));
    for sheet in sheets {
        let path = book.sheet_path(sheet)?.unwrap_or_default();
        if book.holds_table(&path)? {
            return Ok(false);
        }
        found = found
            || !hidden_spans(&mut book, &path)?.is_empty()
            || book.mentions(&path, &["sheetProtection", "pageSetup", "headerFooter", "tabColor"])?;
    }
    Ok(found)
}

/// What a sheet holds besides its values, and which may depend on where its rows are.
pub fn more_than_values(path: &Path, sheet: &str) -> io::Result<Option<&'static str>> {
    let mut book = Package::open(File::open(path)?)?;
    let styles = book.styles()?.find(&["cellXfs", "xf"])?;
    let is_coloured =
        |style: usize| styles.get(style).is_some_and(|style| !matches!(style.get("fillId"), "" | "0" | "1"));
    let (path, mut rows, mut found) = (book.sheet_path(sheet)?.unwrap_or_default(), 0, None);
    each_event(BufReader::new(book.archive.by_name(&path)?), |event| {
        let (Event::Start(tag) | Event::Empty(tag)) = event else { return Ok(()) };
        let style = || tag.try_get_attribute("s").ok()??.value.parse().ok();
        rows += u32::from(tag.local_name().into_inner() == "row");
        found = found.or(match tag.local_name().into_inner() {
            "f" => Some("its formulas"),
            "c" if rows > 1 && style().is_some_and(is_coloured) => Some("its coloured cells"),
            "mergeCell" => Some("its merged cells"),
            "conditionalFormatting" | "dataValidation" => Some("its rules"),
            "hyperlink" => Some("its links"),
            "drawing" | "legacyDrawing" => Some("its charts, pictures or comments"),
            "tablePart" => Some("its table"),
            _ => None,
        });
        Ok(())
    })?;
    Ok(found)
}
