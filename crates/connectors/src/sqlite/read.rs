use std::path::Path;

use rowloom_plan::{Loaded, Notice, ReadOptions, Result, SqlText, names, phrase, quoted, quoted_list};
use rusqlite::{Connection, OpenFlags, Statement, types::ValueRef};

use super::column::Declared;
use super::{identifier, open};
use crate::database::query::{self, Flavour, Template};
use crate::loose::{self, Typing};
use crate::table::{Chunk, TableWriter};
use crate::{Monitor, layout};

pub fn read(path: &Path, options: &ReadOptions, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let connection = open(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let tables = table_names(&connection).map_err(unreadable)?;
    let (name, mut statement) = match &options.query {
        Some(query) => (None, prepare(&connection, query)?),
        None => {
            let name = choose(&tables, options.table.as_deref())?;
            let statement = connection.prepare(&format!("SELECT * FROM {}", identifier(&name))).map_err(unreadable)?;
            (Some(name), statement)
        }
    };
    let describe = |column: rusqlite::Column| {
        (column.name().to_owned(), Declared::new(column.decl_type().unwrap_or_default()).reader())
    };
    let (written, readers): (Vec<String>, Vec<_>) = statement.columns().map(describe).unzip();
    let names = names::make_distinct(written, "");

    let mut has_bytes = vec![false; names.len()];
    let columns = names.iter().map(|name| (name.clone(), Typing::Dates)).collect();
    let (mut loaded, chunks) = loose::store_rows(columns, options, table, monitor, |sink| {
        let (mut rows, mut count) = (statement.raw_query(), 0_u64);
        while let Some(row) = rows.next().map_err(unreadable)? {
            count += 1;
            for (place, (column, read)) in sink.columns.iter_mut().zip(&readers).enumerate() {
                let value = row.get_ref(place).map_err(unreadable)?;
                has_bytes[place] |= matches!(value, ValueRef::Blob(_));
                read(column, sink.row, value).map_err(|_| {
                    unreadable(format!("row {count} of column {} is not valid UTF-8", quoted(&names[place])))
                })?;
            }
            sink.end_row()?;
        }
        Ok(())
    })?;
    let as_bytes = names.iter().zip(has_bytes).filter(|(_, has_bytes)| *has_bytes);
    loaded.notices.extend(as_bytes.map(|(name, _)| layout::read_as_hexadecimal(name)));
    loaded.detected.extend(name.map(|name| ("table".into(), name)));
    loaded.choices.insert("table".into(), tables);
    Ok((loaded, chunks))
}

/// Only a `SELECT` is taken, because even a read-only connection can attach another file or vacuum into one.
fn prepare<'a>(connection: &'a Connection, query: &SqlText) -> Result<Statement<'a>> {
    let template = Template::new(query, Flavour::Sqlite)?;
    let mut statement =
        connection.prepare(&template.with(|place| format!("?{}", place + 1))).map_err(query::refused)?;
    if !statement.readonly() {
        return Err(query::not_a_select());
    }
    for (place, text) in template.values.iter().enumerate() {
        let (value, dtype) = query::typed(text);
        let is_empty_text = text.is_empty() && template.is_text_operand(place);
        let bound =
            Declared::of(dtype).binder(dtype)(&value).filter(|_| !is_empty_text).unwrap_or_else(|| text.clone().into());
        statement.raw_bind_parameter(place + 1, bound).map_err(query::refused)?;
    }
    Ok(statement)
}

fn table_names(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let sql = r"SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name";
    connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
}

fn choose(tables: &[String], wanted: Option<&str>) -> Result<String> {
    let refusal = |message: String| Notice::error("source.table", message).setting("table").choices(tables);
    match (wanted, tables) {
        (Some(wanted), _) => tables.iter().find(|table| table.eq_ignore_ascii_case(wanted)).cloned().ok_or_else(|| {
            refusal(format!("it has no table {}.", quoted(wanted))).hint(names::suggestion(
                wanted,
                tables.iter().map(String::as_str),
                "tables",
            ))
        }),
        (None, [only]) => Ok(only.clone()),
        (None, []) => Err(layout::no_table("Check the file.")),
        (None, _) => Err(refusal(format!("it holds several tables: {}.", quoted_list(tables)))
            .hint(phrase!("Set [table] to the one to read."))),
    }
}

fn unreadable(fault: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("source.sqlite", format!("it cannot be read as a SQLite database: {fault}."))
        .setting("path")
        .hint("Check the file, and that no other program is holding it.")
}
