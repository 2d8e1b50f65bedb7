//! The names that a workbook gives to ranges of a sheet that is written.

use std::io;

use quick_xml::escape::{partial_escape, unescape};

use super::amend::Amendment;
use super::book::same_sheet;
use super::package::{Element, Part};

/// A sheet's print area and filter go with its cells when it is replaced, and follow its table when it is added to.
pub fn fit_areas(workbook: &mut Part, sheet: &str, amendment: Option<&Amendment>) -> io::Result<()> {
    let sheets = workbook.find(&["sheets", "sheet"])?;
    let place = sheets.iter().position(|known| same_sheet(known.get("name"), sheet));
    let is_area = |name: &Element| {
        name.get("localSheetId").parse::<usize>().ok() == place
            && ["_xlnm.Print_Area", "_xlnm._FilterDatabase"].contains(&name.get("name"))
    };
    let Some(amendment) = amendment else { return workbook.remove("definedName", is_area) };
    let [old, new] = amendment.areas(rust_xlsxwriter::utility::cell_range_absolute).map(|area| format!("!{area}<"));
    for name in workbook.find(&["definedName"])?.into_iter().rev().filter(is_area) {
        let fitted = workbook.text(&name).replace(&old, &new);
        workbook.xml.replace_range(name.range, &fitted);
    }
    Ok(())
}

/// Gives a workbook's only sheet a name that needs no quotes. Its defined names go on referring to it.
pub fn rename_only_sheet(workbook: &mut Part, name: &str) -> io::Result<()> {
    let sheet = workbook.first(&["sheets", "sheet"])?;
    let old = sheet.get("name");
    let spellings = [format!("'{}'!", old.replace('\'', "''")), format!("{old}!")];
    workbook.set(&sheet, "name", name)?;
    for defined in workbook.find(&["definedName"])?.into_iter().rev() {
        let Some(inner) = workbook.inner(&defined)? else { continue };
        let mut formula = unescape(&workbook.xml[inner.clone()]).map_err(io::Error::other)?.into_owned();
        for spelling in &spellings {
            for start in Vec::from_iter(formula.rmatch_indices(spelling.as_str()).map(|(start, _)| start)) {
                // Otherwise it is a sheet of another workbook, or the error #REF!.
                if !formula[..start].ends_with(|c: char| c.is_alphanumeric() || "]_.#".contains(c)) {
                    formula.replace_range(start..start + spelling.len(), &format!("{name}!"));
                }
            }
        }
        workbook.xml.replace_range(inner, &partial_escape(formula.as_str()));
    }
    Ok(())
}
