//! What the readers share: a header, and notices about what stands around the table.

use rowloom_plan::cell::Conventions;
use rowloom_plan::{Notice, Phrase, counted, names, phrase, quoted, quoted_list};

/// Distinct names for a header's cells.
pub fn column_names(cells: &[String]) -> (Vec<String>, Option<Notice>) {
    let written = names::of_header(cells);
    let names = names::make_distinct(written.clone(), "");
    let renamed = quoted_list(names.iter().zip(&written).filter(|(now, was)| now != was).map(|(now, _)| now));
    let notice = (!renamed.is_empty())
        .then(|| *Notice::info("source.repeated_header", format!("Repeated column names became {renamed}.")));
    (names, notice)
}

pub fn no_table(hint: impl Into<Phrase>) -> Box<Notice> {
    Notice::error("source.empty", "there is no table in it.").setting("path").hint(hint)
}

/// `unit` is what the file is made of: a line or a row.
pub fn skipped_title(count: u64, unit: &str, first: &str, certain: bool) -> Notice {
    let message = format!("Skipped {} above the table, starting with {}.", counted(count, unit), quoted(first));
    let notice = if certain { Notice::info("source.title", message) } else { Notice::warning("source.title", message) };
    *notice.setting("skip_rows").example(first).hint(phrase!("If the table starts elsewhere, set [skip_rows]."))
}

pub fn skipped_blanks(count: u64, unit: &str, first: u64) -> Option<Notice> {
    let message = format!("Skipped {}, the first on {unit} {first}.", counted(count, "blank row"));
    (count > 0).then(|| *Notice::info("source.blank_rows", message))
}

/// The settings that these conventions amount to.
pub fn detected(conventions: &Conventions) -> impl Iterator<Item = (String, String)> + use<> {
    let mark = conventions.mark.map(|mark| ("decimal_mark".into(), char::from(mark.symbol()).into()));
    mark.into_iter().chain(conventions.order.map(|order| ("date_order".into(), order.name().into())))
}

pub fn read_as_hexadecimal(column: &str) -> Notice {
    let message = format!("Column {} holds bytes, which are read as hexadecimal text.", quoted(column));
    *Notice::info("source.stand_in", message).column(column)
}
