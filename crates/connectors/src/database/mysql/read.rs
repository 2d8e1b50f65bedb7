//! Reading a query's rows.

use std::collections::HashMap;

use mysql_async::consts::ColumnFlags;
use mysql_async::consts::ColumnType::*;
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Value as Cell};
use rowloom_plan::{DataType, Loaded, MAX_DIGITS, Notice, ReadOptions, Result, names, quoted};

use super::{Mysql, failed, parameters};
use crate::arrow::import::hexadecimal;
use crate::database::column::IN_UTC;
use crate::database::query::{self, Template};
use crate::database::{Session, refused};
use crate::loose::{self, Kind, RowSink, Typing};
use crate::network::{wait, wait_or_stop};
use crate::table::{Chunk, TableWriter};
use crate::{Monitor, layout};

/// The warnings which say that a value was cut or is out of range, that `GROUP_CONCAT` or another result was too long,
/// or that a recursive query was stopped.
const CUT_SHORT: [u32; 6] = [1264, 1265, 1406, 1260, 1301, 1931];

pub fn read(server: &Mysql, query: &Template, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    server.execute(
        "SET SESSION group_concat_max_len = @@max_allowed_packet; \
         SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY",
    )?;
    // Otherwise many small warnings could crowd out a grave one.
    server.set_if_allowed("max_error_count = 65535")?;
    let statement = wait(server.session().prep(query.with(|_| "?".into()))).map_err(failed)?;
    // SELECT … INTO OUTFILE has none.
    if statement.num_columns() == 0 {
        return Err(query::not_a_select());
    } else if usize::from(statement.num_params()) != query.values.len() {
        return Err(query::refused("it has a placeholder such as ?. A parameter is written ${name}"));
    }
    let in_utc = are_in_utc(server, &statement.columns())?;
    let (sql, values) = parameters::bind(server, query, &statement)?;

    let mut session = server.session();
    let mut result = wait_or_stop(monitor, async { session.exec_iter(sql, values).await.map_err(failed) })?;
    let columns = result.columns().ok_or_else(query::not_a_select)?;
    let names = names::make_distinct(
        names::of_header(&Vec::from_iter(columns.iter().map(|column| column.name_str().into_owned()))),
        "",
    );
    let typing = |(column, in_utc)| Typing::Declared(if in_utc { DataType::Timestamp } else { type_of(column) });
    let typed = names.iter().cloned().zip(columns.iter().zip(in_utc).map(typing)).collect();
    let (mut loaded, chunks) = loose::store_rows(typed, &ReadOptions::default(), table, monitor, |sink| {
        wait_or_stop(monitor, async {
            while let Some(row) = result.next().await.map_err(failed)? {
                columns
                    .iter()
                    .enumerate()
                    .try_for_each(|(place, column)| add_cell(sink, place, column, &row[place]))?;
                sink.end_row()?;
            }
            Ok(())
        })
    })?;
    let as_bytes = names.iter().zip(columns.iter()).filter(|(_, column)| is_bytes(column));
    loaded.notices.extend(as_bytes.map(|(name, _)| layout::read_as_hexadecimal(name)));
    drop(result);
    drop(session);
    loaded.notices.extend(judge_warnings(server, query)?);
    Ok((loaded, chunks))
}

/// A server gives what it has, or a null, or a zero, with only a warning.
fn judge_warnings(server: &Mysql, query: &Template) -> Result<Option<Notice>> {
    let mut warnings = server.warnings()?;
    warnings.retain(|warning| warning.level != "Note" && !warning.message.contains("deprecated"));
    let is_misread = |message: &str| query.values.iter().any(|value| message.contains(&format!("value: '{value}'")));
    if let Some(warning) =
        warnings.iter().find(|warning| CUT_SHORT.contains(&warning.code) || is_misread(&warning.message))
    {
        let message = format!("The rows would be wrong or cut short. The database says: {}.", warning.said());
        return Err(Notice::error("source.query", message)
            .setting("query")
            .hint("Check the query and its parameters, or have the server's limit raised."));
    }
    Ok(warnings.first().map(|warning| {
        *Notice::warning("database.warning", format!("The database warns: {}.", warning.said()))
            .hint("Check the query. Where the database could not work a value out, it gives a null or a zero.")
    }))
}

/// Which columns come straight from a `DATETIME` that is marked as holding timestamps.
fn are_in_utc(server: &Mysql, columns: &[Column]) -> Result<Vec<bool>> {
    let sql = "SELECT column_name FROM information_schema.columns \
               WHERE table_schema = ? AND table_name = ? AND column_comment = ?";
    let (mut marked, mut answers) = (HashMap::new(), Vec::new());
    for column in columns {
        let table = (column.schema_str(), column.org_table_str());
        let is_datetime = column.column_type() == MYSQL_TYPE_DATETIME;
        if is_datetime && !marked.contains_key(&table) {
            marked.insert(table.clone(), server.rows(sql, &[&table.0, &table.1, IN_UTC])?.concat());
        }
        answers.push(is_datetime && marked[&table].iter().any(|name| *name == column.org_name_str()));
    }
    Ok(answers)
}

/// A whole number that the server shows with leading zeros, as a postal code is.
fn is_padded(column: &Column) -> bool {
    column.flags().contains(ColumnFlags::ZEROFILL_FLAG)
        && matches!(
            column.column_type(),
            MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG | MYSQL_TYPE_LONGLONG
        )
}

fn is_bytes(column: &Column) -> bool {
    const BINARY: u16 = 63;
    let is_text = column.column_type() == MYSQL_TYPE_JSON || is_padded(column);
    type_of(column) == DataType::Text && column.character_set() == BINARY && !is_text
}

pub fn type_of(column: &Column) -> DataType {
    match column.column_type() {
        _ if is_padded(column) => DataType::Text,
        MYSQL_TYPE_TINY | MYSQL_TYPE_BIT if column.column_length() == 1 => DataType::Boolean,
        MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG | MYSQL_TYPE_LONGLONG
        | MYSQL_TYPE_YEAR | MYSQL_TYPE_BIT => DataType::Integer,
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => DataType::Decimal { scale: column.decimals().min(MAX_DIGITS) },
        MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => DataType::Float,
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => DataType::Date,
        MYSQL_TYPE_TIME => DataType::Time,
        MYSQL_TYPE_DATETIME => DataType::Datetime,
        MYSQL_TYPE_TIMESTAMP => DataType::Timestamp,
        MYSQL_TYPE_NULL => DataType::Empty,
        _ => DataType::Text,
    }
}

fn add_cell(sink: &mut RowSink, place: usize, column: &Column, cell: &Cell) -> Result<()> {
    let row = sink.row;
    let mut show = |shown: std::fmt::Arguments| sink.columns[place].push_shown(row, Kind::Text, shown);
    let fraction = |micros: &u32| if *micros == 0 { String::new() } else { format!(".{micros:06}") };
    match cell {
        Cell::NULL => {}
        Cell::Int(number) if is_padded(column) => show(format_args!("{number:00$}", column.column_length() as usize)),
        Cell::UInt(number) if is_padded(column) => show(format_args!("{number:00$}", column.column_length() as usize)),
        Cell::Int(number) => sink.push(place, Kind::Text, itoa::Buffer::new().format(*number)),
        Cell::UInt(number) => show(format_args!("{number}")),
        Cell::Float(number) => show(format_args!("{number:e}")),
        Cell::Double(number) => show(format_args!("{number:e}")),
        Cell::Date(year, month, day, ..) if type_of(column) == DataType::Date => {
            show(format_args!("{year:04}-{month:02}-{day:02}"))
        }
        Cell::Date(year, month, day, hour, minute, second, micros) => {
            show(format_args!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{}", fraction(micros)));
        }
        Cell::Time(is_negative, days, hours, minute, second, micros) => {
            let (sign, hours) = (if *is_negative { "-" } else { "" }, days * 24 + u32::from(*hours));
            show(format_args!("{sign}{hours:02}:{minute:02}:{second:02}{}", fraction(micros)));
        }
        Cell::Bytes(bits) if column.column_type() == MYSQL_TYPE_BIT => {
            show(format_args!("{}", bits.iter().fold(0_u64, |number, byte| number << 8 | u64::from(*byte))));
        }
        Cell::Bytes(bytes) if is_bytes(column) => sink.push(place, Kind::Text, &hexadecimal(bytes)),
        Cell::Bytes(bytes) => {
            let not_text = |_| refused(&format!("column {} is not valid UTF-8", quoted(&column.name_str())));
            sink.push(place, Kind::Text, str::from_utf8(bytes).map_err(not_text)?);
        }
    }
    Ok(())
}
