//! Formats in xls, by the records that [MS-XLS] describes.

use std::io::{self, Cursor, Read};

use super::{CellFormats, Palette, u16_at, u32_at, utf16};

const BOF: u16 = 0x0809;
const EOF: u16 = 0x000A;
const BOUND_SHEET: u16 = 0x0085;
const FORMAT: u16 = 0x041E;
const XF: u16 = 0x00E0;
const FORMULA: u16 = 0x0006;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027E;
const MUL_RK: u16 = 0x00BD;
const BIFF8: u16 = 0x0600;

/// `sheet` is its place among all the sheets.
pub fn formats(file: &[u8], sheet: usize) -> io::Result<CellFormats> {
    let (mut file, mut stream) = (cfb::CompoundFile::open(Cursor::new(file))?, Vec::new());
    file.open_stream(if file.exists("Workbook") { "Workbook" } else { "Book" })?.read_to_end(&mut stream)?;
    Ok(in_stream(&stream, sheet).unwrap_or_default())
}

fn in_stream(stream: &[u8], sheet: usize) -> Option<CellFormats> {
    let (is_biff8, mut palette, mut starts) = (u16_at(stream, 4)? == BIFF8, Palette::default(), Vec::new());
    for (kind, record) in records(stream) {
        match kind {
            FORMAT => palette.add_code(u16_at(record, 0)?, &code(record, is_biff8).unwrap_or_default()),
            XF => palette.add_style(u16_at(record, 2)?),
            BOUND_SHEET => starts.push(u32_at(record, 0)? as usize),
            _ => {}
        }
    }
    let mut formats = CellFormats::new();
    for (kind, record) in records(stream.get(*starts.get(sheet).filter(|_| !palette.is_plain())?..)?) {
        // Each cell of a run takes six bytes, of which the first two are its style.
        let cells = match kind {
            FORMULA | NUMBER | RK => 1,
            MUL_RK => record.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for cell in 0..cells {
            let place = (u16_at(record, 0)?.into(), u32::from(u16_at(record, 2)?) + cell as u32);
            formats.extend(palette.format(u16_at(record, 4 + 6 * cell)?).map(|format| (place, format)));
        }
    }
    Some(formats)
}

/// Those after a BOF, up to its end or to the charts that follow a sheet's cells.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let next = move || {
        let (kind, length) = (u16_at(stream, 0)?, u16_at(stream, 2)?);
        let (record, rest) = stream[4..].split_at_checked(length.into())?;
        stream = rest;
        Some((kind, record))
    };
    std::iter::from_fn(next).skip(1).take_while(|(kind, _)| !matches!(*kind, BOF | EOF))
}

/// Only the ASCII of a code matters, so the file's code page does not.
fn code(record: &[u8], is_biff8: bool) -> Option<String> {
    let text = record.get(if is_biff8 { 5 } else { 3 }..)?;
    Some(if is_biff8 && record[4] & 1 == 1 { utf16(text) } else { text.iter().copied().map(char::from).collect() })
}
