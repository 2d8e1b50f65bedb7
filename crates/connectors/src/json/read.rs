//! Finding the rows of a JSON file, which are then flattened on all cores.

use std::path::Path;

use indexmap::IndexMap;
use rayon::prelude::*;
use rowloom_plan::{Format, Loaded, Notice, ReadOptions, Result, names, quoted, quoted_list};
use serde_json::value::RawValue;

use super::flatten::{Key, MOST_COLUMNS, Members, Rows, too_wide};
use crate::csv::Text;
use crate::loose::{self, LooseColumn, TextCells};
use crate::table::{Chunk, TableWriter};
use crate::{Monitor, layout};

const PIECE_ROWS: usize = 4096;
const PART_BYTES: usize = 256 << 10;
/// How far inside a wrapping object its list of rows is looked for.
const DEEPEST_LIST: usize = 4;

pub fn read(
    path: &Path,
    format: Format,
    options: &ReadOptions,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let size = path.metadata().map_or(0, |about| about.len() as usize);
    let text = Text::open(path, options.encoding.as_deref())?.whole(size)?;
    let Found { rows, list, lists, notice } = find_rows(&text, format, options.table.as_deref())?;
    let flatten = |piece: &[&RawValue]| {
        monitor(piece.iter().map(|row| row.get().len() as u64).sum())?;
        let mut rows = Rows::default();
        for row in piece {
            rows.add(row).map_err(|fault| {
                let before = &text[..row.get().as_ptr().addr() - text.as_ptr().addr()];
                unreadable(format!("{fault}, in the row that starts on line {}", before.matches('\n').count() + 1))
            })?;
        }
        Ok(rows)
    };
    let pieces: Vec<Result<Rows>> = rows.par_chunks(PIECE_ROWS).map(flatten).collect();
    let (pieces, count) = (pieces.into_iter().collect::<Result<Vec<Rows>>>()?, rows.len() as u32);
    drop(rows);
    drop(text);
    let is_nested = list.is_some() || pieces.iter().any(|piece| piece.is_nested);

    let (mut loaded, chunks) = loose::store(joined(pieces)?, count, TextCells::Dates, options, table)?;
    if is_nested {
        loaded.rewriting_loses = Some("its nesting".into());
    }
    loaded.notices.extend(notice);
    loaded.detected.extend(list.map(|list| ("table".into(), list)));
    loaded.choices.insert("table".into(), lists);
    Ok((loaded, chunks))
}

/// The columns of all the pieces, in the order first seen.
fn joined(pieces: Vec<Rows>) -> Result<Vec<(String, LooseColumn)>> {
    let mut parts: IndexMap<String, Vec<(u32, LooseColumn)>> = IndexMap::new();
    for (place, piece) in pieces.into_iter().enumerate() {
        for (name, column) in piece.columns {
            parts.entry(name).or_default().push(((place * PIECE_ROWS) as u32, column));
        }
    }
    if parts.is_empty() {
        return Err(layout::no_table("It needs at least one row with a value."));
    } else if parts.len() > MOST_COLUMNS {
        return Err(unreadable(too_wide()));
    }
    // An object that is null in some rows is no column of its own.
    let all: Vec<String> = parts.keys().cloned().collect();
    let is_object =
        |name: &str| all.iter().any(|other| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')));
    parts.retain(|name, parts| parts.iter().any(|(_, part)| !part.cells.is_empty()) || !is_object(name));
    let (keys, parts): (Vec<String>, Vec<_>) = parts.into_iter().unzip();
    Ok(layout::column_names(&keys).0.into_par_iter().zip(parts.into_par_iter().map(LooseColumn::concat)).collect())
}

/// The values that follow one another in a text. In valid JSON, a line break between `}` and `{` is always between two.
fn values(text: &str) -> serde_json::Result<Vec<&RawValue>> {
    let parse =
        |part| serde_json::Deserializer::from_str(part).into_iter().collect::<serde_json::Result<Vec<&RawValue>>>();
    let (mut parts, mut start) = (Vec::new(), 0);
    for place in memchr::memmem::find_iter(text.as_bytes(), b"\n{") {
        if place - start >= PART_BYTES && text[..place].trim_end().ends_with('}') {
            parts.push(&text[std::mem::replace(&mut start, place)..place]);
        }
    }
    parts.push(&text[start..]);
    let parsed: serde_json::Result<Vec<_>> = parts.into_par_iter().map(parse).collect();
    // Parsing it whole gives a fault its true line.
    parsed.map(|parts| parts.concat()).or_else(|_| parse(text))
}

#[derive(Default)]
struct Found<'a> {
    rows: Vec<&'a RawValue>,
    /// Where they lie inside a wrapping object.
    list: Option<String>,
    /// Every list that could have been read.
    lists: Vec<String>,
    notice: Option<Notice>,
}

fn find_rows<'a>(text: &'a str, format: Format, wanted: Option<&str>) -> Result<Found<'a>> {
    let items = |list: &'a str| serde_json::from_str::<Vec<&RawValue>>(list).map_err(unreadable);
    if format == Format::Json && text.trim_start().starts_with('[') {
        return Ok(Found { rows: items(text)?, ..Found::default() });
    }
    let rows = values(text).map_err(unreadable)?;
    let mut members = Vec::new();
    if let (Format::Json, [only]) = (format, &rows[..]) {
        add_members(only.get(), "", DEEPEST_LIST, &mut members).map_err(unreadable)?;
    }
    let holds_rows =
        |value: &str| value.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
    let lists: Vec<String> =
        members.iter().filter(|(_, value)| holds_rows(value)).map(|(name, _)| name.clone()).collect();
    let name = match (wanted, &lists[..]) {
        (None, []) => return Ok(Found { rows, ..Found::default() }),
        (Some(wanted), _) => wanted,
        (None, [only]) => only,
        (None, _) => {
            let message = format!("it holds several lists of rows: {}.", quoted_list(&lists));
            return Err(Notice::error("source.table", message)
                .setting("table")
                .choices(&lists)
                .hint("Set table to the one to read."));
        }
    };
    let Some((_, list)) = members.iter().find(|(key, value)| key == name && value.starts_with('[')) else {
        let hint = names::suggestion(name, lists.iter().map(String::as_str), "lists");
        return Err(Notice::error("source.table", format!("it has no list {}.", quoted(name)))
            .setting("table")
            .choices(&lists)
            .hint(hint));
    };
    let others = quoted_list(members.iter().filter(|(_, value)| !std::ptr::eq(*value, *list)).map(|(key, _)| key));
    let notice = (wanted.is_none() && !others.is_empty()).then(|| {
        *Notice::warning(
            "source.table",
            format!("The rows are those of the list {}. Not read: {others}.", quoted(name)),
        )
        .setting("table")
        .hint("Set table to confirm it. To read the whole file as one row, set format to jsonl.")
    });
    Ok(Found { rows: items(list)?, list: Some(name.to_owned()), notice, lists })
}

/// The values inside an object and the objects in it, by their dotted names.
fn add_members<'a>(
    value: &'a str,
    name: &str,
    depth: usize,
    all: &mut Vec<(String, &'a str)>,
) -> serde_json::Result<()> {
    if depth == 0 || !value.starts_with('{') {
        all.push((name.to_owned(), value));
        return Ok(());
    }
    serde_json::from_str::<Members>(value)?.0.into_iter().try_for_each(|(Key(key), value)| {
        let dot = if name.is_empty() { "" } else { "." };
        add_members(value.get(), &format!("{name}{dot}{key}"), depth - 1, all)
    })
}

fn unreadable(fault: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("source.json", format!("it cannot be read as JSON: {fault}."))
        .setting("path")
        .hint("Mend the file there, or set format if it is not JSON or JSON Lines.")
}
