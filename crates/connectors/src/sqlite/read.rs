use std::path::Path;

use rowloom_plan::{Loaded, Notice, ReadOptions, Result, names, quoted, quoted_list};
use rusqlite::{Connection, OpenFlags, types::ValueRef};

use super::column::Declared;
use super::{identifier, open};
use crate::loose::{self, LooseColumn, TextCells};
use crate::table::{Chunk, TableWriter};
use crate::{Monitor, layout};

pub fn read(path: &Path, options: &ReadOptions, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let connection = open(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let tables = table_names(&connection).map_err(unreadable)?;
    let name = choose(&tables, options.table.as_deref())?;
    let mut query = connection.prepare(&format!("SELECT * FROM {}", identifier(&name))).map_err(unreadable)?;
    let describe = |column: rusqlite::Column| {
        (column.name().to_owned(), Declared::new(column.decl_type().unwrap_or_default()).reader())
    };
    let (written, readers): (Vec<String>, Vec<_>) = query.columns().map(describe).unzip();
    let names = names::make_distinct(written, "");

    let (mut columns, mut has_bytes) =
        (Vec::from_iter(names.iter().map(|_| LooseColumn::default())), vec![false; names.len()]);
    let (mut rows, mut count) = (query.raw_query(), 0);
    while let Some(row) = rows.next().map_err(unreadable)? {
        for (place, (column, read)) in columns.iter_mut().zip(&readers).enumerate() {
            let value = row.get_ref(place).map_err(unreadable)?;
            has_bytes[place] |= matches!(value, ValueRef::Blob(_));
            read(column, count, value).map_err(|_| {
                unreadable(format!("row {} of column {} is not valid UTF-8", count + 1, quoted(&names[place])))
            })?;
        }
        count += 1;
        if count % 4096 == 0 {
            monitor(0)?;
        }
    }
    let as_bytes = |name: &String| {
        *Notice::info(
            "source.stand_in",
            format!("Column {} holds bytes, which are read as hexadecimal text.", quoted(name)),
        )
        .column(name)
    };
    let notices: Vec<Notice> =
        names.iter().zip(has_bytes).filter(|(_, has_bytes)| *has_bytes).map(|(name, _)| as_bytes(name)).collect();
    let (mut loaded, chunks) =
        loose::store(names.into_iter().zip(columns).collect(), count, TextCells::Dates, options, table)?;
    loaded.notices.extend(notices);
    loaded.detected.insert("table".into(), name);
    loaded.choices.insert("table".into(), tables);
    Ok((loaded, chunks))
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
        (None, _) => {
            Err(refusal(format!("it holds several tables: {}.", quoted_list(tables)))
                .hint("Set table to the one to read."))
        }
    }
}

fn unreadable(fault: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("source.sqlite", format!("it cannot be read as a SQLite database: {fault}."))
        .setting("path")
        .hint("Check the file, and that no other program is holding it.")
}
