//! The number formats that change how a cell is read. calamine gives formats only for xlsx, so those of the other
//! kinds of workbook are looked up here.

mod code;
pub mod ods;
pub mod xls;
pub mod xlsb;

use std::collections::HashMap;
use std::rc::Rc;

pub use code::{NumberFormat, suits};

/// By row and column, for the cells that have one.
pub type CellFormats = HashMap<(u32, u32), Rc<NumberFormat>>;

/// The formats of a binary workbook, which lists its codes by id, and then each cell style's id.
#[derive(Default)]
struct Palette {
    codes: HashMap<u16, Rc<NumberFormat>>,
    styles: Vec<Option<Rc<NumberFormat>>>,
}

impl Palette {
    fn add_code(&mut self, id: u16, code: &str) {
        self.codes.extend(NumberFormat::of(code).map(|format| (id, Rc::new(format))));
    }

    fn add_style(&mut self, code: u16) {
        self.styles.push(self.codes.get(&code).cloned());
    }

    fn is_plain(&self) -> bool {
        self.styles.iter().all(Option::is_none)
    }

    fn format(&self, style: u16) -> Option<Rc<NumberFormat>> {
        self.styles.get(usize::from(style))?.clone()
    }
}

fn u16_at(record: &[u8], at: usize) -> Option<u16> {
    record.get(at..)?.first_chunk().copied().map(u16::from_le_bytes)
}

fn u32_at(record: &[u8], at: usize) -> Option<u32> {
    record.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn utf16(bytes: &[u8]) -> String {
    encoding_rs::UTF_16LE.decode_without_bom_handling(bytes).0.into_owned()
}
