//! Walking over the cells of an xlsx sheet, where a formula need not have a result.

use std::collections::HashSet;
use std::io::{self, Cursor};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use calamine::{Data, Reader, Style, Xlsx};
use rowloom_plan::Result;

use super::book::damaged;
use super::cell::{Content, content, stored_number};
use super::formats::NumberFormat;
use super::package::{Package, Part};

const STYLES_AT_ONCE: usize = 4096;

/// A formula that was never worked out is an error cell.
pub fn each_cell(
    book: &mut Xlsx<Cursor<Arc<[u8]>>>,
    file: &[u8],
    sheet: &str,
    mut visit: impl FnMut(u32, u32, Content) -> Result<()>,
) -> Result<()> {
    let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
    let format = |style: &Style| NumberFormat::of(&style.number_format.as_ref()?.format_code);
    let formats = Vec::from_iter(cells.styles().iter().map(format));
    let needs_styles = formats.iter().any(Option::is_some);
    if needs_styles && !may_have_formulas(file, sheet).unwrap_or(true) {
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let ((row, column), data) = (cell.get_position(), Data::from(cell.get_value().clone()));
            visit(row, column, content(&data, formats.get(style).and_then(Option::as_ref)))?;
        }
        return Ok(());
    }
    let package = Package::open(Cursor::new(file));
    let doubts_zeros = package.and_then(|package| may_hold_placeholders(&package.workbook)).unwrap_or(false);
    let (mut zeros, mut columns_with_results) = (Vec::new(), HashSet::new());
    std::thread::scope(|scope| -> Result<()> {
        // calamine gives a cell's formula or its style, not both, so a second reader runs beside the first.
        let (sender, styles) = sync_channel(4);
        let needed = needs_styles.then_some(sender);
        let styling = needed.map(|sender| scope.spawn(move || send_styles(file, sheet, &sender)));
        let mut styles = styles.into_iter().flatten();
        while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
            let format = styling.as_ref().and_then(|_| formats.get(styles.next()?)?.as_ref());
            let ((row, column), data) = (cell.pos, Data::from(cell.value));
            match cell.formula {
                Some(formula) if data == Data::Empty => visit(row, column, Content::Error(format!("={formula}")))?,
                Some(formula) if doubts_zeros && stored_number(&data) == Some(0.0) => {
                    zeros.push((row, column, formula, data, format));
                }
                formula => {
                    columns_with_results.extend(formula.filter(|_| doubts_zeros).map(|_| column));
                    visit(row, column, content(&data, format))?;
                }
            }
        }
        styling.map_or(Ok(()), |thread| thread.join().map_err(|_| damaged("its styles are damaged"))?)
    })?;
    // A program that supplied other results in a column most likely meant its zeros too.
    zeros.into_iter().try_for_each(|(row, column, formula, data, format)| match content(&data, format) {
        Content::Value(kind, text) if columns_with_results.contains(&column) => {
            visit(row, column, Content::Doubtful(kind, text))
        }
        _ => visit(row, column, Content::Error(format!("={formula}"))),
    })
}

/// The style of each cell in turn, for as long as they are wanted.
fn send_styles(file: &[u8], sheet: &str, sender: &SyncSender<Vec<usize>>) -> Result<()> {
    let mut book = Xlsx::new(Cursor::new(file)).map_err(damaged)?;
    let (mut cells, mut batch) = (book.worksheet_cells_reader(sheet).map_err(damaged)?, Vec::new());
    while let Some((_, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        batch.push(style);
        if batch.len() == STYLES_AT_ONCE && sender.send(std::mem::take(&mut batch)).is_err() {
            break;
        }
    }
    _ = sender.send(batch);
    Ok(())
}

fn may_have_formulas(file: &[u8], sheet: &str) -> io::Result<bool> {
    let mut package = Package::open(Cursor::new(file))?;
    package.mentions(&package.sheet_path(sheet)?.unwrap_or_default(), &["/f>", ":f>"])
}

/// Libraries that cannot calculate save 0 for each formula, and leave the work to the spreadsheet that opens the file.
/// A workbook that was calculated may ask for the same, as it does once a sheet has been put into it.
pub fn may_hold_placeholders(workbook: &Part) -> io::Result<bool> {
    let Some(calculation) = workbook.find(&["calcPr"])?.pop() else { return Ok(false) };
    let is_put_off = calculation.is_on("fullCalcOnLoad") || matches!(calculation.get("calcOnSave"), "0" | "false");
    // Libraries pass for Excel 2007, which is version 4, or for nothing.
    let is_from_spreadsheet = workbook.find(&["fileVersion"])?.iter().any(|version| {
        version.get("appName") == "Calc" || version.get("lastEdited").parse::<u32>().is_ok_and(|version| version > 4)
    });
    Ok(is_put_off && !is_from_spreadsheet && !calculation.is_on("calcCompleted"))
}
