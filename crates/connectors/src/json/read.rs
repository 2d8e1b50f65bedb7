//! Finding the rows of a JSON file, which are then flattened on all cores.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;
use rayon::prelude::*;
use rowloom_plan::{Format, Loaded, Notice, ReadOptions, Result, names, phrase, quoted, quoted_list};
use serde_json::value::RawValue;

use super::flatten::{Key, MOST_COLUMNS, Members, Rows, too_wide};
use crate::csv::Text;
use crate::loose::{Part, Pieced, Store, Typing};
use crate::table::{Chunk, TableWriter};
use crate::{Monitor, layout};

const PIECE_ROWS: usize = 8192;
const PIECE_BYTES: usize = 1 << 20;
/// How far inside a wrapping object its list of rows is looked for.
const DEEPEST_LIST: usize = 4;

/// Some rows that have been stored.
struct Piece {
    rows: u32,
    columns: Vec<(String, Part)>,
    is_nested: bool,
}

impl Piece {
    fn stored(Rows { columns, count, is_nested, .. }: Rows, store: &Store) -> Result<Self> {
        let (keys, cells): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let parts = store.add(count, cells.into_iter().map(|cells| (Typing::Dates, cells)))?;
        Ok(Self { rows: count, columns: keys.into_iter().zip(parts).collect(), is_nested })
    }
}

pub fn read(
    path: &Path,
    format: Format,
    options: &ReadOptions,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let (open, store) = (|| Text::open(path, options.encoding.as_deref()), Store::new(options, table)?);
    let streamed = if format == Format::Jsonl { stream(open()?, &store, monitor)? } else { None };
    let (pieces, place) = match streamed {
        Some(pieces) => (pieces, Place::default()),
        None => {
            let text = open()?.whole(path.metadata().map_or(0, |about| about.len() as usize))?;
            let (rows, place) = find_rows(&text, format, options.table.as_deref())?;
            let pieces = rows.par_chunks(PIECE_ROWS).map(|rows| flatten(&text, rows, &store, monitor));
            (pieces.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?, place)
        }
    };
    let is_nested = place.list.is_some() || pieces.iter().any(|piece| piece.is_nested);
    let rows = Vec::from_iter(pieces.iter().map(|piece| piece.rows));
    let (mut loaded, chunks) = store.finish(&rows, joined(pieces)?)?;
    if is_nested {
        loaded.rewriting_loses = Some("its nesting".into());
    }
    loaded.notices.extend(place.notice);
    loaded.detected.extend(place.list.map(|list| ("table".into(), list)));
    loaded.choices.insert("table".into(), place.lists);
    Ok((loaded, chunks))
}

/// The lines, from 1, that are not blank.
pub fn filled_lines(path: &Path, options: &ReadOptions) -> Result<Vec<u64>> {
    let (mut text, mut filled, mut number) = (Text::open(path, options.encoding.as_deref())?, Vec::new(), 0);
    while let Some(line) = text.take_line().map_err(|fault| fault.after(number))? {
        number += 1;
        filled.extend((!line.trim().is_empty()).then_some(number));
    }
    Ok(filled)
}

fn flatten(text: &str, values: &[&RawValue], store: &Store, monitor: Monitor) -> Result<Piece> {
    monitor(values.iter().map(|row| row.get().len() as u64).sum())?;
    let mut rows = Rows::default();
    for row in values {
        rows.add(row).map_err(|fault| {
            let before = &text[..row.get().as_ptr().addr() - text.as_ptr().addr()];
            unreadable(format!("{fault}, in the row that starts on line {}", before.matches('\n').count() + 1))
        })?;
    }
    Piece::stored(rows, store)
}

/// Reads a run of objects without holding the file. `None` if it is anything else: reading it whole then copes with
/// that, or gives a fault its true line.
fn stream(mut text: Text, store: &Store, monitor: Monitor) -> Result<Option<Vec<Piece>>> {
    let gave_up = AtomicBool::new(false);
    // In valid JSON, a line break between `}` and `{` is always between two values.
    let between_rows = |text: &[u8]| {
        memchr::memmem::rfind_iter(text, b"\n{").find(|place| text[..*place].trim_ascii_end().ends_with(b"}"))
    };
    let next = || (!gave_up.load(Ordering::Relaxed)).then(|| text.take_piece(PIECE_BYTES, between_rows).transpose())?;
    let store_piece = |text: Option<Vec<u8>>| {
        let Some(text) = text.and_then(|text| String::from_utf8(text).ok()) else { return Ok(None) };
        monitor(text.len() as u64)?;
        let mut rows = Rows::default();
        let added = serde_json::Deserializer::from_str(&text).into_iter().try_for_each(|row| rows.add_object(row?));
        added.ok().map(|()| Piece::stored(rows, store)).transpose()
    };
    let work = |(index, text): (usize, std::result::Result<Vec<u8>, _>)| {
        let piece = store_piece(text.ok());
        gave_up.fetch_or(!matches!(piece, Ok(Some(_))), Ordering::Relaxed);
        (index, piece)
    };
    let pieces: BTreeMap<usize, _> = std::iter::from_fn(next).enumerate().par_bridge().map(work).collect();
    pieces.into_values().collect()
}

/// The columns of all the pieces, in the order first seen.
fn joined(pieces: Vec<Piece>) -> Result<Vec<Pieced>> {
    let mut parts: IndexMap<String, Vec<(usize, Part)>> = IndexMap::new();
    for (place, piece) in pieces.into_iter().enumerate() {
        for (name, part) in piece.columns {
            parts.entry(name).or_default().push((place, part));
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
    parts.retain(|name, parts| parts.iter().any(|(_, part)| part.cells > 0) || !is_object(name));
    let (keys, parts): (Vec<String>, Vec<_>) = parts.into_iter().unzip();
    let columns = layout::column_names(&keys).0.into_iter().zip(parts);
    Ok(columns.map(|(name, parts)| Pieced { name, typing: Typing::Dates, parts }).collect())
}

/// Where the rows lie inside a wrapping object.
#[derive(Default)]
struct Place {
    list: Option<String>,
    /// Every list that could have been read.
    lists: Vec<String>,
    notice: Option<Notice>,
}

fn find_rows<'a>(text: &'a str, format: Format, wanted: Option<&str>) -> Result<(Vec<&'a RawValue>, Place)> {
    let items = |list: &'a str| serde_json::from_str::<Vec<&RawValue>>(list).map_err(unreadable);
    if format == Format::Json && text.trim_start().starts_with('[') {
        return Ok((items(text)?, Place::default()));
    }
    let values = serde_json::Deserializer::from_str(text).into_iter();
    let rows = values.collect::<serde_json::Result<Vec<&RawValue>>>().map_err(unreadable)?;
    if let [only] = rows[..]
        && only.get().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
    {
        return Ok((items(only.get())?, Place::default()));
    }
    let mut members = Vec::new();
    if let (Format::Json, [only]) = (format, &rows[..]) {
        add_members(only.get(), "", DEEPEST_LIST, &mut members).map_err(unreadable)?;
    }
    let holds_rows =
        |value: &str| value.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
    let lists: Vec<String> =
        members.iter().filter(|(_, value)| holds_rows(value)).map(|(name, _)| name.clone()).collect();
    let name = match (wanted, &lists[..]) {
        (None, []) => return Ok((rows, Place::default())),
        (Some(wanted), _) => wanted,
        (None, [only]) => only,
        (None, _) => {
            let message = format!("it holds several lists of rows: {}.", quoted_list(&lists));
            return Err(Notice::error("source.table", message)
                .setting("table")
                .choices(&lists)
                .hint(phrase!("Set [table] to the one to read.")));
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
        .hint(phrase!("Set [table] to confirm it. To read the whole file as one row, set [format] to [format=jsonl]."))
    });
    Ok((items(list)?, Place { list: Some(name.to_owned()), notice, lists }))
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
        .hint(phrase!("Mend the file there, or set [format] if it is not JSON or JSON Lines."))
}
