//! Numbers such as the sections `1.1` and `1.10`, which are written differently and become one value.

use std::collections::HashMap;

use super::Reading;
use super::number::{self, Number};
use crate::{Notice, quoted};

/// Looks through one column of decimals.
pub struct Spellings<'a> {
    column: &'a str,
    reading: Reading,
    /// The places that each number was first written with.
    places: HashMap<Number, i32>,
}

impl<'a> Spellings<'a> {
    pub fn new(column: &'a str, reading: Reading) -> Self {
        Self { column, reading, places: HashMap::new() }
    }

    /// A warning, if an earlier cell had this number with other places. `5` beside `5.00` is too usual to remark on.
    pub fn add(&mut self, cell: &str) -> Option<Notice> {
        let cell = cell.trim();
        let (number, spelling) = number::parse(cell, self.reading.conversion().mark)?;
        if !spelling.fraction || spelling.exponent {
            return None;
        }
        let earlier = match *self.places.entry(number.reduced()).or_insert(number.scale) - number.scale {
            0 => return None,
            more @ 1.. => format!("{cell}{}", "0".repeat(more as usize)),
            fewer => cell[..cell.len() - fewer.unsigned_abs() as usize].to_owned(),
        };
        let message = format!(
            "Column {} is read as numbers, so {} and {} become one value.",
            quoted(self.column),
            quoted(&earlier),
            quoted(cell)
        );
        let hint = "If they are codes, such as section numbers, set the column's type to Text. If they are numbers, set it to Decimal.";
        Some(*Notice::warning("source.same_number", message).column(self.column).example(cell).hint(hint))
    }
}
