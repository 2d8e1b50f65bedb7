//! Putting new sheets into a workbook that exists. Its other sheets are copied, formulas, charts and all.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Write};

use quick_xml::escape::escape;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::amend::{Amendment, amend};
use super::defined_names::{fit_areas, rename_only_sheet};
use super::leftovers::{strings_in_use, unlinked_parts};
use super::package::{MAIN, Package, Part, prefixed, relations_of, unexpected};
use super::sheet_xml::{RowWriter, Rows};
use super::stale::{self, Outdated};
use super::styles::Styles;
use super::xlsx_cells::may_hold_placeholders;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SHEET_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml";
/// What follows a sheet's rows and is not about any of its cells, in the order that the format asks for.
const SHEET_SETTINGS: [&str; 5] = ["sheetProtection", "printOptions", "pageMargins", "pageSetup", "headerFooter"];

/// Writes `old` with the sheets of `new`, each in place of its namesake or else at the end. `amendments` has an entry
/// for each. With `takes_only_sheet`, the one new sheet replaces the one old sheet, whatever its name. Gives the sheets
/// whose pivot tables were emptied.
pub fn graft(
    old: File,
    new: File,
    amendments: &[Option<Amendment>],
    takes_only_sheet: bool,
    out: impl Write,
) -> io::Result<Vec<String>> {
    let (mut old, mut new) = (Package::open(old)?, Package::open(new)?);
    let names =
        Vec::from_iter(new.workbook.find(&["sheets", "sheet"])?.iter().map(|sheet| sheet.get("name").to_owned()));
    if takes_only_sheet {
        rename_only_sheet(&mut old.workbook, &names[0])?;
    }
    let Outdated { sheets: outdated, parts: mut edited } = stale::outdated_by(&mut old, &names)?;
    let (mut types, mut styles) = (old.part("[Content_Types].xml")?, Styles::new(old.styles()?, new.styles()?)?);
    let (mut zip, options) = (ZipWriter::new_stream(out), SimpleFileOptions::default());

    let mut places = Vec::new();
    for name in &names {
        places.push(match old.sheet_path(name)? {
            Some(path) if old.holds_table(&path)? => {
                return Err(unexpected(format!(
                    "its sheet \"{name}\" holds a table or pivot table, which others may refer to"
                )));
            }
            Some(path) => path,
            None => add_sheet(&mut old, &mut types, name)?,
        });
    }
    for ((name, path), amendment) in names.iter().zip(&places).zip(amendments) {
        fit_areas(&mut old.workbook, name, amendment.as_ref())?;
        if let (None, Ok(mut links)) = (amendment, old.part(&relations_of(path))) {
            links.remove("Relationship", |link| !link.get("Type").ends_with("/printerSettings"))?;
            edited.push(links);
        }
    }
    recalculate_on_opening(&mut old)?;
    let (mut left_out, mut strings) = (unlinked_parts(&mut old, &mut types, &edited)?, HashSet::new());
    // Programs tell the kind of file from its first parts.
    for part in [&types, &old.workbook, &old.relations] {
        zip.start_file(&part.path, options)?;
        zip.write_all(part.xml.as_bytes())?;
        left_out.push(part.path.clone());
    }

    for ((name, path), amendment) in names.iter().zip(places).zip(amendments) {
        let source = new.sheet_path(name)?.unwrap_or_default();
        let rows = Rows::open(new.archive.by_name(&source)?)?;
        let before = old.archive.by_name(&path).ok().map(|sheet| Rows::open(sheet).and_then(with_usual_namespace));
        zip.start_file(&path, options)?;
        strings.extend(match (before.transpose()?, amendment) {
            (Some(before), Some(amendment)) => amend(before, rows, amendment, &mut styles, &mut zip)?,
            (before, _) => replace(before, rows, &mut styles, &mut zip)?,
        });
        left_out.push(path);
    }
    for sheet in &outdated {
        zip.start_file(&sheet.path, options)?;
        strings.extend(sheet.copy_without_results(Rows::open(old.archive.by_name(&sheet.path)?)?, &mut zip)?);
        left_out.push(sheet.path.clone());
    }
    edited.extend(strings_in_use(&mut old, &left_out, strings)?);
    for part in edited.into_iter().chain([styles.part]) {
        zip.start_file(&part.path, options)?;
        zip.write_all(part.xml.as_bytes())?;
        left_out.push(part.path);
    }
    for index in 0..old.archive.len() {
        let file = old.archive.by_index_raw(index)?;
        if !left_out.contains(&file.name()?.into_owned()) {
            zip.raw_copy_file(file)?;
        }
    }
    zip.finish()?.flush()?;
    Ok(outdated.into_iter().filter(|sheet| !sheet.pivots.is_empty()).map(|sheet| sheet.name).collect())
}

/// Our elements have no prefix, which a sheet that gives its own one must allow for.
fn with_usual_namespace<R>(mut sheet: Rows<R>) -> io::Result<Rows<R>> {
    if !sheet.prefix.is_empty() {
        let root = sheet.head.root()?;
        sheet.head.set(&root, "xmlns", MAIN)?;
    }
    Ok(sheet)
}

/// Writes the new sheet, with the settings of the old one that are not about its cells.
fn replace(
    old: Option<Rows<impl Read>>,
    mut new: Rows<impl Read>,
    styles: &mut Styles,
    out: impl Write,
) -> io::Result<HashSet<usize>> {
    // Two selected sheets are a group, and typing in one would change both.
    new.head.set(&new.head.first(&["sheetView"])?, "tabSelected", "0")?;
    let (mut head, mut tail) = (new.head.xml.clone(), None);
    if let Some(mut old) = old {
        let mut frame = Part { xml: old.tail()?, path: String::new() };
        frame.xml.insert_str(0, &old.head.xml);
        frame.remove("customSheetViews", |_| true)?;
        let text = |name: &&str| Ok(frame.find(&[name])?.first().map_or("", |found| frame.text(found)));
        let start = format!("{}{}", &frame.xml[..frame.root()?.range.end], text(&"sheetPr")?);
        head.replace_range(..new.head.root()?.range.end, &start);
        let settings = SHEET_SETTINGS.iter().map(text).collect::<io::Result<String>>()?;
        tail = Some(format!("{settings}</{}worksheet>", old.prefix));
    }
    let mut out = RowWriter::start(out, &head, "")?;
    while let Some(mut row) = new.next_row()? {
        for cell in row.cells.iter_mut().filter(|cell| cell.style != 0) {
            cell.style = styles.id(None, cell.style)?;
        }
        out.write(&row)?;
    }
    out.finish(&tail.map_or_else(|| new.tail(), Ok)?)
}

fn add_sheet(book: &mut Package, types: &mut Part, name: &str) -> io::Result<String> {
    let ids = book.workbook.find(&["sheets", "sheet"])?;
    let id = ids.iter().filter_map(|sheet| sheet.get("sheetId").parse::<u32>().ok()).max().unwrap_or(0) + 1;
    let link = format!("sheet{}", uuid::Uuid::new_v4().simple());
    let target = format!("worksheets/{link}.xml");
    let path = book.path_of(&target);
    let sheet = format!(r#"<@sheet xmlns:r="{RELATIONSHIPS}" name="{}" sheetId="{id}" r:id="{link}"/>"#, escape(name));
    book.workbook.append("sheets", &sheet)?;
    book.relations.append(
        "Relationships",
        &format!(r#"<@Relationship Id="{link}" Type="{RELATIONSHIPS}/worksheet" Target="{target}"/>"#),
    )?;
    types.append("Types", &format!(r#"<@Override PartName="/{path}" ContentType="{SHEET_TYPE}"/>"#))?;
    Ok(path)
}

/// Formulas on other sheets may read the new cells. The part that lists every formula is now wrong.
fn recalculate_on_opening(book: &mut Package) -> io::Result<()> {
    let was_calculated = !may_hold_placeholders(&book.workbook)?;
    if book.workbook.find(&["calcPr"])?.is_empty() {
        let before =
            ["sheets", "functionGroups", "externalReferences", "definedNames"].map(|name| book.workbook.first(&[name]));
        let last = before.into_iter().flatten().next_back().ok_or_else(|| unexpected("it has no sheets"))?;
        book.workbook.xml.insert_str(last.range.end, &prefixed("<@calcPr/>", &last.prefix));
    }
    book.workbook.set(&book.workbook.first(&["calcPr"])?, "fullCalcOnLoad", "1")?;
    if was_calculated {
        // Or the zeros among the results that stay would be taken for placeholders.
        book.workbook.set(&book.workbook.first(&["calcPr"])?, "calcCompleted", "1")?;
    }
    book.relations.remove("Relationship", |link| link.get("Type").ends_with("/calcChain"))
}
