//! The `range` setting.

use std::ops::RangeInclusive;

use rowloom_plan::{Notice, Result, quoted};
use rust_xlsxwriter::utility::column_name_to_number;

/// Counted from 0.
#[derive(Clone)]
pub struct CellRange {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
    /// Whether it says where the table starts, so that there is no title to look for.
    pub names_first_row: bool,
}

impl CellRange {
    /// Takes `B3:F20`, or leaves an end open as in `B3`, `B3:F`, `B:F` and `3:20`.
    pub fn parse(setting: Option<&str>) -> Result<Self> {
        let text = setting.unwrap_or_default().replace(['$', ' '], "").to_ascii_uppercase();
        let (from, to) = text.split_once(':').unwrap_or((&text, ""));
        let range = corner(from).zip(corner(to)).map(|([left, top], [right, bottom])| Self {
            rows: top.unwrap_or(0)..=bottom.unwrap_or(u32::MAX),
            columns: left.unwrap_or(0)..=right.unwrap_or(u32::MAX),
            names_first_row: top.is_some(),
        });
        range.filter(|range| !range.rows.is_empty() && !range.columns.is_empty()).ok_or_else(|| {
            Notice::error("source.range", format!("{} is not a range of cells.", quoted(setting.unwrap_or_default())))
                .setting("range")
                .hint("Write it like B3:F20, or like B3:F to read to the last row.")
        })
    }

    /// As a workbook writes it, where `B3` is only that cell.
    pub fn area(text: &str) -> Option<Self> {
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        Self::parse(Some(&format!("{from}:{to}"))).ok()
    }

    pub fn contains(&self, row: u32, column: u32) -> bool {
        self.rows.contains(&row) && self.columns.contains(&column)
    }
}

pub fn column_of(cell: &str) -> Option<u32> {
    corner(cell)?[0]
}

/// Its column and row.
fn corner(text: &str) -> Option<[Option<u32>; 2]> {
    let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_uppercase()).unwrap_or(text.len()));
    let column = match letters.len() {
        0 => None,
        1..=3 => Some(column_name_to_number(letters).into()),
        _ => return None,
    };
    let row = if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    Some([column, row])
}
