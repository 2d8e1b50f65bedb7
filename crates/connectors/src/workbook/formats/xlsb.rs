//! Formats in xlsb, by the records that [MS-XLSB] describes.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use zip::ZipArchive;

use super::{CellFormats, Palette, u16_at, u32_at, utf16};
use crate::workbook::package::{links, unexpected};

const WORKBOOK: &str = "xl/workbook.bin";
const ROW: u32 = 0;
const FORMAT: u32 = 44;
const XF: u32 = 47;
const SHEET: u32 = 156;
const BEGIN_CELL_XFS: u32 = 617;

pub fn formats(file: &[u8], sheet: &str) -> io::Result<CellFormats> {
    let mut archive = ZipArchive::new(Cursor::new(file))?;
    let (mut palette, mut formats) = (Palette::default(), CellFormats::new());
    let Ok(styles) = archive.by_name("xl/styles.bin") else { return Ok(formats) };
    // Named styles come first, in records of the same kind.
    let mut is_for_cells = false;
    each_record(styles, |kind, record| {
        match kind {
            FORMAT => palette.add_code(u16_at(record, 0)?, &text(record.get(2..)?)?.0),
            BEGIN_CELL_XFS => is_for_cells = true,
            XF if is_for_cells => palette.add_style(u16_at(record, 2)?),
            _ => {}
        }
        Some(())
    })?;
    if palette.is_plain() {
        return Ok(formats);
    }

    let mut id = None;
    each_record(archive.by_name(WORKBOOK)?, |kind, record| {
        let (link, rest) = text(record.get(8..).filter(|_| kind == SHEET)?)?;
        (text(rest)?.0 == sheet).then(|| id = Some(link))
    })?;
    let link = links(&mut archive, WORKBOOK)?.into_iter().find(|link| Some(&link.id) == id.as_ref());
    let (mut row, mut next_column) = (0, 0u32);
    each_record(archive.by_name(&link.ok_or_else(|| unexpected("a sheet is missing"))?.path)?, |kind, record| {
        let (column, style) = match kind {
            ROW => return u32_at(record, 0).map(|number| (row, next_column) = (number, 0)),
            1..=11 => (u32_at(record, 0)?, u16_at(record, 4)?),
            // The short form of a cell leaves its column out.
            12..=18 => (next_column, u16_at(record, 0)?),
            _ => return None,
        };
        next_column = column.saturating_add(1);
        formats.insert((row, column), palette.format(style)?).map(drop)
    })?;
    Ok(formats)
}

/// `visit` gives nothing for a record that it passes over.
fn each_record(part: impl Read, mut visit: impl FnMut(u32, &[u8]) -> Option<()>) -> io::Result<()> {
    let (mut part, mut record) = (BufReader::new(part), Vec::new());
    while !part.fill_buf()?.is_empty() {
        let (kind, length) = (varint(&mut part)?, varint(&mut part)?);
        record.clear();
        part.by_ref().take(length.into()).read_to_end(&mut record)?;
        visit(kind, &record);
    }
    Ok(())
}

fn varint(part: &mut impl Read) -> io::Result<u32> {
    let (mut number, mut byte) = (0, [0]);
    for shift in [0, 7, 14, 21] {
        part.read_exact(&mut byte)?;
        number |= u32::from(byte[0] & 0x7F) << shift;
        if byte[0] < 0x80 {
            break;
        }
    }
    Ok(number)
}

/// A counted text, and what follows it.
fn text(bytes: &[u8]) -> Option<(String, &[u8])> {
    let (text, rest) = bytes.get(4..)?.split_at_checked((u32_at(bytes, 0)? as usize).checked_mul(2)?)?;
    Some((utf16(text), rest))
}
