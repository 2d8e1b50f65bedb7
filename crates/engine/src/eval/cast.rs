use polars::prelude::{Column, PlSmallStr};
use rowloom_connectors::{Cells, CellsBuilder, held_as};
use rowloom_plan::{Cast, Check, Conversion, DataType, Misfit, Notice, Reason, Result, Value, phrase, quoted};

use super::Site;

pub fn apply(cast: &Cast, column: &Column, position: u64, site: &Site) -> Result<Column> {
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
    if let Some(example) =
        first.filter(|_| !site.is_lenient).and_then(|row| cells.get(row).text(from).map(String::from))
    {
        let (site, setting) = match &cast.reason {
            Reason::Override { column, setting } => (Site { column, ..*site }, Some((*setting).to_owned())),
            _ => (*site, None),
        };
        let placed = |notice: Box<Notice>| site.about(Box::new(Notice { setting, ..*notice }));
        match cast.misfit {
            Misfit::Fail => return Err(placed(misfit(cast, &example, &site.place()))),
            Misfit::Blank => site.alerts.raise(placed(blanked(to, &site.place())), misfits, position, Some(example)),
            Misfit::Ignore => {}
        }
    }
    Ok(converted.finish().into_column())
}

fn misfit(cast: &Cast, value: &str, place: &str) -> Box<Notice> {
    let to = cast.conversion.to;
    if cast.reason == Reason::CommonType {
        let message =
            format!("{place}, {value} cannot be held exactly as {}, the common type of the values.", to.name().noun());
        return Notice::error("type.inexact", message)
            .example(value)
            .hint("Give them all one type first, such as Decimal or Text.");
    }
    let with_time = Conversion { to: DataType::Timestamp, ..cast.conversion.clone() };
    let is_formula = cast.reason == Reason::Formula;
    let cure = match to {
        DataType::Date if with_time.apply(Value::Text(value.into()), DataType::Text).is_some() => {
            "choose a type that keeps its time".into()
        }
        DataType::Integer if is_formula && cast.value.dtype.is_number() => "round it first".into(),
        DataType::Date | DataType::Datetime if is_formula => "give its format to parse_date or parse_datetime".into(),
        _ if is_formula => "leave it out with if() or CASE".into(),
        _ if to.is_number() && value.contains(',') => {
            phrase!("set the type's [decimal_mark] if the comma is a decimal mark")
        }
        DataType::Date | DataType::Time | DataType::Datetime | DataType::Timestamp => {
            "give the type a format such as %d/%m/%Y %H:%M".into()
        }
        _ => "choose another type".into(),
    };
    let format = cast.conversion.format.as_ref().map(|format| format!(" in the format {format}")).unwrap_or_default();
    let blanking = if !is_formula {
        phrase!("[ (on_error: null)|]")
    } else if format.is_empty() {
        " (with TRY_CAST)".into()
    } else {
        " (with try_parse_date)".into()
    };
    let is_number = rowloom_plan::cell::number::parse_forced(value.trim(), cast.conversion.mark).is_some();
    let format = if let (DataType::Decimal { scale }, true) = (to, is_number) {
        format!(" of at most {scale} places and 38 digits")
    } else {
        format
    };
    Notice::error("type.misfit", format!("{place}, {} is not {}{format}.", quoted(value), exactly(to)))
        .example(value)
        .hint(phrase!("Correct the value, {}, or have such values blanked{}.", cure, blanking))
}

fn blanked(to: DataType, place: &str) -> Box<Notice> {
    let message = format!(
        "{place}, a value that is not {} was blanked in {}, such as {}.",
        exactly(to),
        Check::ROWS,
        Check::EXAMPLE
    );
    Notice::warning("type.blanked", message).hint("To keep those values, correct them or choose another type.")
}

fn exactly(dtype: DataType) -> &'static str {
    if dtype == DataType::Float { "a number that floating point holds exactly" } else { dtype.name().noun() }
}
