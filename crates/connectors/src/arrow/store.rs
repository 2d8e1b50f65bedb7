//! Storing batches of Arrow arrays as a table.

use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use rayon::prelude::*;
use rowloom_plan::{Field, Loaded, Notice, Result, names, quoted};

use super::Decoded;
use super::import::{Import, Leaf};
use super::layout::{expanded, member};
use super::logical::{Logical, Root};
use crate::table::{Blocks, CHUNK_ROWS, Chunk, TableWriter};

/// A file in parts that can be read side by side.
pub trait Parts: Sync {
    fn count(&self) -> usize;

    /// Each batch has an array for every root.
    fn batches(&self, part: usize) -> Result<impl Iterator<Item = Result<Vec<ArrayRef>>>>;

    fn unreadable(fault: impl std::fmt::Display) -> Box<Notice>;
}

/// Each field of a struct is a column of its own, named with dots.
struct Column<'a> {
    logical: &'a Logical,
    /// The first is the one being tried.
    choices: Vec<Import>,
}

type Attempt<T> = std::result::Result<T, Stop>;

enum Stop {
    Failed(Box<Notice>),
    /// A value in each of these columns needs a roomier type.
    Misfits(Vec<usize>),
}

impl From<Box<Notice>> for Stop {
    fn from(fault: Box<Notice>) -> Self {
        Self::Failed(fault)
    }
}

pub fn store<P: Parts>(roots: &[Root], parts: &P, table: &TableWriter) -> Result<(Loaded, Vec<Chunk>)> {
    let (names, mut columns): (Vec<_>, Vec<_>) =
        roots.iter().flat_map(|root| columns_of(root.name.clone(), &root.logical)).unzip();
    if names.is_empty() {
        return Err(Notice::error("source.empty", "it has no columns.").setting("path").hint("Check the file."));
    }
    let names = names::make_distinct(names, "");

    // Rarely, a value needs a roomier type than its column usually gets, and the file is read again.
    let chunks = loop {
        let stored = (0..parts.count()).into_par_iter().map(|part| store_part(roots, &columns, parts, part, table));
        match stored.collect::<Attempt<Vec<_>>>() {
            Ok(chunks) => break chunks.into_iter().flatten().collect(),
            Err(Stop::Failed(fault)) => return Err(fault),
            Err(Stop::Misfits(misfits)) => misfits.into_iter().for_each(|place| _ = columns[place].choices.remove(0)),
        }
    };
    let chosen = || names.iter().zip(&columns).map(|(name, column)| (name, column.choices[0]));
    let fields = chosen().map(|(name, import)| Field::new(name, import.dtype)).collect();
    let stand_ins = chosen().filter_map(|(name, import)| import.notice(name));
    let notices = Vec::from_iter(stand_ins.chain(roots.iter().filter_map(unknown_extension)));
    let unusual = roots.iter().find(|root| !root.logical.is_ordinary()).map(|root| root.name.as_str());
    let lost = unusual.or_else(|| notices.first()?.column.as_deref());
    let rewriting_loses = lost.map(|column| format!("the type of column {}", quoted(column)));
    Ok((Loaded { fields, notices, rewriting_loses, ..Loaded::default() }, chunks))
}

fn unknown_extension(root: &Root) -> Option<Notice> {
    let (column, extension) = (quoted(&root.name), quoted(root.unknown_extension.as_ref()?));
    let message = format!("Column {column} has the unknown extension type {extension}, so it is read as it is stored.");
    let warning = Notice::warning("source.extension", message).column(&root.name);
    Some(*warning.hint("Check what its values mean to the program that wrote it."))
}

fn store_part<P: Parts>(
    roots: &[Root],
    columns: &[Column],
    parts: &P,
    part: usize,
    table: &TableWriter,
) -> Attempt<Vec<Chunk>> {
    let mut chunks = Vec::new();
    for arrays in parts.batches(part)? {
        let arrays = arrays?;
        let length = arrays[0].len();
        let store = |offset: usize| {
            let (rows, mut leaves) = (CHUNK_ROWS.min(length - offset), Vec::new());
            for (root, array) in roots.iter().zip(&arrays) {
                flatten(&root.logical, &array.slice(offset, rows), None, &mut leaves).map_err(P::unreadable)?;
            }
            let (mut blocks, mut misfits) = (Blocks::default(), Vec::new());
            for (place, (column, leaf)) in columns.iter().zip(&leaves).enumerate() {
                if !column.choices[0].push(column.logical, leaf, &mut blocks).map_err(P::unreadable)? {
                    misfits.push(place);
                }
            }
            if misfits.is_empty() {
                Ok(Chunk { rows, blocks: table.append(&blocks)? })
            } else {
                Err(Stop::Misfits(misfits))
            }
        };
        chunks.extend((0..length).into_par_iter().step_by(CHUNK_ROWS).map(store).collect::<Attempt<Vec<_>>>()?);
    }
    Ok(chunks)
}

fn members(logical: &Logical) -> &[(String, Logical)] {
    if let Logical::Struct(members) = logical { members } else { &[] }
}

fn columns_of(name: String, logical: &Logical) -> Vec<(String, Column<'_>)> {
    match members(logical) {
        [] => vec![(name, Column { logical, choices: Import::choices(logical) })],
        members => {
            members.iter().flat_map(|(member, logical)| columns_of(format!("{name}.{member}"), logical)).collect()
        }
    }
}

/// Adds a leaf for each of the columns that [`columns_of`] gives.
fn flatten(logical: &Logical, array: &ArrayRef, outer: Option<&NullBuffer>, leaves: &mut Vec<Leaf>) -> Decoded<()> {
    let array = expanded(array)?;
    let nulls = NullBuffer::union(outer, array.nulls()).filter(|nulls| nulls.null_count() > 0);
    if members(logical).is_empty() {
        leaves.push(Leaf { array, nulls });
        return Ok(());
    }
    let mut members = members(logical).iter().enumerate();
    members.try_for_each(|(place, (_, logical))| flatten(logical, member(&array, place), nulls.as_ref(), leaves))
}
