//! The queries by which Spark finds out what a column's cells are like, without sending them all.

use rowloom_plan::cell::{DateOrder, DecimalMark};
use rowloom_plan::template::{date, trimmed, with};
use rowloom_plan::{Conversion, DataType, Dialect, OpId, TextLayout};

use crate::expr::{conversion, filled};
use crate::plain::plain;
use crate::{Files, Printer};

/// Spark's query for the `_cell`s of each `_column` that is `wanted`, apart from those that are plain.
pub fn unusual_cells(printer: &mut Printer, id: OpId, (path, layout): (&str, &TextLayout), wanted: &[usize]) -> String {
    let texts = printer.cells(id, &Files::one(path), layout);
    let cell = |column: &usize| {
        let own = &texts.columns[*column];
        let usual = plain(Dialect::Spark, &layout.columns[*column]).filter(|_| layout.columns[*column].is_settled);
        let template = usual.map_or("#0".into(), |value| format!("CASE WHEN {value} IS NULL THEN #0 END"));
        format!(
            "named_struct('_column', {column}, '_cell', {})",
            filled(Dialect::Spark, &template, &[(own.clone(), DataType::Text)], &[])
        )
    };
    // With no column wanted, the rows are still checked.
    let none = "named_struct('_column', 0, '_cell', CAST(NULL AS STRING))".to_owned();
    let pairs = Vec::from_iter(wanted.iter().map(cell).chain([none]));
    let select = format!(
        "SELECT inline(array({})) FROM {} WHERE NOT _is_blank AND _is_short IS NOT NULL",
        pairs.join(", "),
        texts.name
    );
    printer.statement(&select, &[texts.step], |_| false).sql
}

/// Spark's query for a few cells that say all about their type that the many do. It sorts the `_cell`s of `cells` into
/// kinds that Rowloom reads alike, and gives each kind's `_column`, count, least and greatest cell.
pub fn representatives(cells: &str) -> String {
    let read = |to, mark, order| {
        conversion(Dialect::Spark, &Conversion { mark, order, ..Conversion::to(to) }, DataType::Text)
            .unwrap_or_default()
    };
    let floats = DecimalMark::BOTH.map(|mark| format!("{} IS NULL", read(DataType::Float, mark, DateOrder::Dmy)));
    let [day_first, month_first] = DateOrder::BOTH.map(|order| read(DataType::Timestamp, DecimalMark::Point, order));
    let time = read(DataType::Time, DecimalMark::Point, DateOrder::Dmy);
    let moments = with(
        "_m",
        &format!("list_value({day_first}, {month_first}, {time})"),
        "list_value(_m[0] IS NULL, _m[1] IS NULL, _m[0] = _m[1], _m[2] IS NULL)",
    );
    let short = r"'^\s*([0-9]{2})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?![0-9])'";
    let [year, month, day] = [1, 2, 3].map(|part| format!("TRY_CAST(regexp_extract(#0, {short}, {part}) AS INT)"));
    let year_first = format!("list_value({} IS NULL, {year} = {day})", date(&format!("(2000 + {year})"), &month, &day));
    let byte = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    let traits = [
        r"regexp_replace(regexp_replace(#0, '[0-9]', '9'), '\p{L}+', 'a')".into(),
        r"regexp_extract(#0, '(?<=[0-9.,])[eE][-+]?[0-9]+', 0)".into(),
        "regexp_matches(#0, '^[^0-9]*0')".into(),
        format!("lower({}) IN ('true', 'false')", trimmed("#0")),
        format!(r"regexp_matches(#0, '^\s*{byte}(?:[.]{byte}){{3}}\s*\z')"),
        format!("CASE WHEN length(#0) > 15 OR regexp_matches(#0, '[eE]') THEN list_value({}) END", floats.join(", ")),
        format!("CASE WHEN regexp_matches(#0, '[0-9]:|[-/., ][^-/., ]+[-/., ]') THEN {moments} END"),
        format!("CASE WHEN regexp_matches(#0, {short}) THEN {year_first} END"),
    ];
    let traits = filled(Dialect::Spark, &traits.join(", "), &[("_cell".into(), DataType::Text)], &[]);
    let distinct = format!(
        "SELECT _column, _cell, count(*) AS _rows FROM ({cells}) WHERE _cell IS NOT NULL GROUP BY _column, _cell"
    );
    format!(
        "SELECT CAST(_column AS STRING), CAST(sum(_rows) AS STRING), min(_cell), max(_cell) \
         FROM (SELECT *, struct({traits}) AS _kind FROM ({distinct})) GROUP BY _column, _kind"
    )
}
