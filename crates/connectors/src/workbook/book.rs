//! Opening a workbook, and walking over the cells of a sheet.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use calamine::{Reader, Sheet, SheetType, SheetVisible, Sheets};
use rowloom_plan::{Notice, Result, limits, names, phrase, quoted};

use super::cell::{Content, content};
use super::formats::{ods, xls, xlsb};
use super::xlsx_cells;
use crate::files::cannot;

pub struct Book {
    reader: Sheets<Cursor<Arc<[u8]>>>,
    /// Those that hold cells, unlike charts.
    pub sheets: Vec<Sheet>,
    pub bytes: Arc<[u8]>,
}

pub fn sheet_names(path: &Path) -> Result<Vec<String>> {
    Ok(Book::open(path)?.names())
}

impl Book {
    /// The kind of workbook is told from its bytes, since exports often have the wrong extension.
    pub fn open(path: &Path) -> Result<Self> {
        let bytes: Arc<[u8]> = std::fs::read(path).map_err(cannot("read", "the file"))?.into();
        let unpacked = zip::ZipArchive::new(Cursor::new(&bytes[..])).ok().and_then(|parts| parts.decompressed_size());
        if unpacked > Some(limits::most_unpacked(bytes.len() as u64).into()) {
            return Err(limits::unpacks_too_far());
        }
        let reader = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.clone())).map_err(|_| {
            Notice::error("source.workbook", "it is not a workbook, or is damaged, or has a password.")
                .setting("path")
                .hint(
                    phrase!("Open it in a spreadsheet, and save it as xlsx with no password. If it is text, set [format] to [format=csv]."),
                )
        })?;
        let sheets =
            reader.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
        Ok(Self { reader, sheets, bytes })
    }

    pub fn names(&self) -> Vec<String> {
        self.sheets.iter().map(|sheet| sheet.name.clone()).collect()
    }

    /// Charts too.
    pub fn all_names(&self) -> Vec<String> {
        self.reader.sheet_names()
    }

    /// The sheet of that name in any letter case, failing which spaces around it are ignored too. With no name, the
    /// first that is not hidden.
    pub fn sheet(&self, wanted: Option<&str>) -> Result<Sheet> {
        let find = |test: &dyn Fn(&Sheet) -> bool| self.sheets.iter().find(|sheet| test(sheet));
        let found = match wanted {
            Some(name) => find(&|sheet| sheet.name == name)
                .or_else(|| find(&|sheet| same_sheet(&sheet.name, name)))
                .or_else(|| find(&|sheet| same_sheet(sheet.name.trim(), name.trim()))),
            None => find(&|sheet| sheet.visible == SheetVisible::Visible).or(self.sheets.first()),
        };
        found.cloned().ok_or_else(|| {
            let name = wanted.unwrap_or_default();
            Notice::error("source.sheet", format!("it has no sheet {}.", quoted(name)))
                .setting("sheet")
                .choices(&self.names())
                .hint(names::suggestion(name, self.sheets.iter().map(|sheet| sheet.name.as_str()), "sheets"))
        })
    }

    /// Visits cells by row and column.
    pub fn each_cell(&mut self, sheet: &str, mut visit: impl FnMut(u32, u32, Content) -> Result<()>) -> Result<()> {
        let place = self.all_names().iter().position(|name| name == sheet).unwrap_or_default();
        let formats = match &mut self.reader {
            Sheets::Xlsx(book) => return xlsx_cells::each_cell(book, &self.bytes, sheet, visit),
            Sheets::Xls(_) => xls::formats(&self.bytes, place),
            Sheets::Xlsb(_) => xlsb::formats(&self.bytes, sheet),
            Sheets::Ods(_) => ods::formats(&self.bytes, sheet),
        };
        let (formats, cells) = (formats.map_err(damaged)?, self.reader.worksheet_range(sheet).map_err(damaged)?);
        let (top, left) = cells.start().unwrap_or_default();
        cells.used_cells().try_for_each(|(row, column, data)| {
            let (row, column) = (top + row as u32, left + column as u32);
            visit(row, column, content(data, formats.get(&(row, column)).map(AsRef::as_ref)))
        })
    }
}

/// As a spreadsheet tells them apart: `Data` and `Data ` are two sheets.
pub fn same_sheet(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

pub fn damaged(fault: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("source.workbook", format!("it cannot be read as a workbook: {fault}."))
        .setting("path")
        .hint("Open it in a spreadsheet and save it again.")
}
