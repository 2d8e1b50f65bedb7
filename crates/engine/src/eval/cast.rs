use polars::prelude::{Column, PlSmallStr};
use rowloom_connectors::{Cells, CellsBuilder, held_as};
use rowloom_plan::{Cast, Check, Conversion, DataType, Misfit, Notice, Result, Value, quoted};

use super::Alerts;

pub fn apply(cast: &Cast, column: &Column, position: u64, alerts: &Alerts) -> Result<Column> {
    let (from, to) = (cast.value.dtype, cast.conversion.to);
    if column.null_count() == column.len() {
        return Ok(Column::full_null(PlSmallStr::EMPTY, column.len(), &held_as(to)));
    }
    let cells = Cells::of(column);
    let mut converted = CellsBuilder::new(to, cells.rows());
    let (mut misfits, mut first) = (0, None);
    for row in 0..cells.rows() {
        converted.push(cast.conversion.apply(cells.get(row), from).unwrap_or_else(|| {
            (misfits, first) = (misfits + 1, first.or(Some(row)));
            Value::Null
        }));
    }
    if let Some(example) = first.and_then(|row| cells.get(row).text(from).map(String::from)) {
        match cast.misfit {
            Misfit::Fail => return Err(misfit(cast, &example)),
            Misfit::Blank => alerts.raise(blanked(cast), misfits, position, Some(example)),
            Misfit::Ignore => {}
        }
    }
    Ok(converted.finish().into_column())
}

fn misfit(cast: &Cast, value: &str) -> Box<Notice> {
    let (column, to) = (quoted(&cast.column), cast.conversion.to);
    let Some(setting) = cast.setting else {
        let message = format!(
            "In column {column}, {value} cannot be held exactly as {}, the type common to the inputs.",
            to.name().noun()
        );
        return Notice::error("type.inexact", message)
            .column(&cast.column)
            .example(value)
            .hint("Give the column one type in every input, such as Decimal or Text.");
    };
    let format = cast.conversion.format.as_ref().map(|format| format!(" in the format {format}")).unwrap_or_default();
    let with_time = Conversion { to: DataType::Timestamp, ..cast.conversion.clone() };
    let cure = match to {
        DataType::Date | DataType::Datetime if with_time.apply(Value::Text(value.into()), DataType::Text).is_some() => {
            "choose a type that keeps its time and zone"
        }
        _ if to.is_number() && value.contains(',') => "set the type's decimal_mark if the comma is a decimal mark",
        DataType::Date | DataType::Time | DataType::Datetime | DataType::Timestamp => {
            "give the type a format such as %d/%m/%Y %H:%M"
        }
        _ => "choose another type",
    };
    Notice::error("type.misfit", format!("In column {column}, {} is not {}{format}.", quoted(value), exactly(to)))
        .setting(setting)
        .column(&cast.column)
        .example(value)
        .hint(format!("Correct the value, {cure}, or have such values blanked (on_error: null)."))
}

fn blanked(cast: &Cast) -> Box<Notice> {
    let message = format!(
        "Blanked column {} in {}, where the value was not {}, such as {}.",
        quoted(&cast.column),
        Check::ROWS,
        exactly(cast.conversion.to),
        Check::EXAMPLE
    );
    let mut notice = Notice::warning("type.blanked", message)
        .column(&cast.column)
        .hint("To keep those values, correct them or choose another type.");
    notice.setting = cast.setting.map(String::from);
    notice
}

fn exactly(dtype: DataType) -> &'static str {
    if dtype == DataType::Float { "a number that floating point holds exactly" } else { dtype.name().noun() }
}
