//! Storing a table piece by piece. Each piece is stored in its likeliest reading, and its cells are set aside on disk,
//! so that one that guessed wrong can be stored again without holding the table or reading its source twice.

use rayon::prelude::*;
use rowloom_plan::cell::{Conventions, Evidence, Reading, Spellings};
use rowloom_plan::{DataType, Field, Loaded, Notice, ReadOptions, Result, quoted};

use super::decide::{self, Typed, Verdict};
use super::{Kind, LooseColumn, Typing, declared};
use crate::layout;
use crate::table::{Blocks, CHUNK_ROWS, Chunk, Extent, TableWriter};

pub struct Store<'a> {
    options: &'a ReadOptions,
    table: &'a TableWriter,
    spill: TableWriter,
}

/// One column of one piece.
pub struct Part {
    survey: Survey,
    stored: Extent,
    /// How many are not null.
    pub cells: usize,
    spilled: [Extent; 2],
}

/// What a part shows about its column.
struct Survey {
    reading: Reading,
    texts: Evidence,
    /// Of the cells that are not text, if the part has any.
    others: Option<Evidence>,
    /// The few text cells that a verdict may need to see.
    sample: LooseColumn,
    fit: declared::Fit,
}

/// A column, and its part of each piece that has one.
pub struct Pieced {
    pub name: String,
    pub typing: Typing,
    pub parts: Vec<(usize, Part)>,
}

struct Settled {
    field: Field,
    doubts: Vec<Notice>,
    round_trips: bool,
    blocks: Vec<Extent>,
}

impl<'a> Store<'a> {
    pub fn new(options: &'a ReadOptions, table: &'a TableWriter) -> Result<Self> {
        Ok(Self { options, table, spill: table.scratch()? })
    }

    /// Takes one piece, on any thread.
    pub fn add(&self, rows: u32, columns: impl Iterator<Item = (Typing, LooseColumn)>) -> Result<Vec<Part>> {
        let (mut blocks, mut raw, mut surveys) = (Blocks::default(), Blocks::default(), Vec::new());
        for (typing, mut column) in columns {
            column.without_nulls(self.options);
            column.spill(&mut raw);
            surveys.push((self.survey(&mut column, rows, typing, &mut blocks), column.cells.len()));
        }
        let (stored, spilled) = (self.table.append(&blocks)?, self.spill.append(&raw)?);
        let parts = surveys.into_iter().zip(stored).zip(spilled.as_chunks().0);
        Ok(parts
            .map(|(((survey, cells), stored), spilled)| Part { survey, stored, cells, spilled: *spilled })
            .collect())
    }

    fn survey(&self, column: &mut LooseColumn, rows: u32, typing: Typing, blocks: &mut Blocks) -> Survey {
        let mut survey = Survey {
            reading: Reading::TEXT,
            texts: Evidence::default(),
            others: None,
            sample: LooseColumn::default(),
            fit: declared::Fit::default(),
        };
        if let Typing::Declared(dtype) = typing {
            (survey.reading, survey.fit) = declared::store(column, rows, dtype, blocks);
            return survey;
        }
        let has = |is_text: bool| column.cells.iter().any(|cell| (cell.kind == Kind::Text) == is_text);
        let (has_text, has_other) = (has(true), has(false));
        if has_text && has_other {
            (survey.texts, survey.others) = (Evidence::of(column.texts()), Some(Evidence::default()));
            column.store(0..rows, &Reading::TEXT, blocks);
        } else {
            let (evidence, reading) = column.store_if_plain(rows, blocks).unwrap_or_else(|| {
                let evidence = Evidence::of(column.all());
                let reading =
                    if has_other { decide::with_points(&evidence) } else { evidence.provisional(self.options) };
                column.store(0..rows, &reading, blocks);
                (evidence, reading)
            });
            survey.reading = reading;
            if has_other { survey.others = Some(evidence) } else { survey.texts = evidence }
        }
        let is_time = survey.reading.dtype == DataType::Time;
        let without_seconds = is_time.then(|| column.texts().find(|text| text.matches(':').count() != 2)).flatten();
        column.texts().take(1).chain(without_seconds).for_each(|text| survey.sample.push(0, Kind::Text, text));
        survey
    }

    /// `rows` gives the length of each piece.
    pub fn finish(self, rows: &[u32], columns: Vec<Pieced>) -> Result<(Loaded, Vec<Chunk>)> {
        let evidence = Vec::from_iter(columns.iter().map(|column| merged(column, |survey| Some(&survey.texts))));
        let conventions = Conventions::settle(self.options, None, &evidence);
        let mut nulls = Blocks::default();
        nulls.push_nulls();
        let nulls = self.table.append(&nulls)?[0];
        let settle = |(column, texts): (Pieced, Evidence)| self.settle(column, &texts, &conventions, rows, nulls);
        let settled: Vec<Settled> = columns.into_par_iter().zip(evidence).map(settle).collect::<Result<_>>()?;

        let chunk = |(piece, rows): (usize, &u32)| Chunk {
            rows: *rows as usize,
            blocks: settled.iter().map(|column| column.blocks[piece]).collect(),
        };
        let chunks = rows.iter().enumerate().map(chunk).collect();
        let altered = settled.iter().find(|column| !column.round_trips);
        let loaded = Loaded {
            rewriting_loses: altered
                .map(|column| format!("the way that column {} is written", quoted(&column.field.name))),
            notices: settled.iter().flat_map(|column| column.doubts.clone()).collect(),
            detected: layout::detected(&conventions).collect(),
            fields: settled.into_iter().map(|column| column.field).collect(),
            conventions,
            ..Loaded::default()
        };
        Ok((loaded, chunks))
    }

    fn settle(
        &self,
        column: Pieced,
        texts: &Evidence,
        conventions: &Conventions,
        rows: &[u32],
        nulls: Extent,
    ) -> Result<Settled> {
        let (name, options) = (&column.name, self.options);
        let surveys = || column.parts.iter().map(|(_, part)| &part.survey);
        let judge = |cells: &LooseColumn| {
            let verdict = texts.decide(name, conventions);
            if column.typing == Typing::Dates { decide::only_dates(name, cells, verdict) } else { verdict }
        };
        let mut sample = LooseColumn::default();
        surveys().flat_map(|survey| survey.sample.texts()).for_each(|text| sample.push(0, Kind::Text, text));
        let wants_text = options.text_columns.contains(name);
        let is_forced = wants_text && !options.for_rewriting;
        let mixes_dates =
            is_forced && surveys().any(|survey| survey.others.is_some()) && judge(&sample).0.knows_order();
        let verdict: Option<Verdict> = match column.typing {
            Typing::Declared(dtype) => {
                Some(declared::settle(name, dtype, surveys().map(|survey| (survey.reading.dtype, &survey.fit))))
            }
            // Text that is added to stays text, even if it looks like dates.
            _ if wants_text && options.for_rewriting && surveys().all(|survey| survey.others.is_none()) => {
                Some((Reading::TEXT, None))
            }
            _ if options.for_rewriting || options.number_columns.contains_key(name) => None,
            _ if is_forced && !mixes_dates => Some((Reading::TEXT, None)),
            _ if surveys().all(|survey| survey.others.is_none()) => Some(judge(&sample)),
            _ if sample.cells.is_empty() => {
                Some(decide::with_points(&merged(&column, |survey| survey.others.as_ref())))
                    .filter(|reading| reading.dtype != DataType::Text)
                    .map(|reading| (reading, None))
            }
            _ => None,
        };

        let mut blocks = vec![nulls; rows.len()];
        let store = |cells: &LooseColumn, rows, reading: &Reading| {
            let mut block = Blocks::default();
            cells.store(rows, reading, &mut block);
            self.table.append(&block).map(|extents| extents[0])
        };
        if let Some((reading, doubt)) = verdict {
            for (piece, part) in &column.parts {
                // Empty text is null among numbers, but a value among texts.
                let has_empty_text = part.survey.reading.dtype == DataType::Empty && part.cells > 0;
                let serves = part.survey.reading.serves(&reading) && !has_empty_text;
                blocks[*piece] =
                    if serves { part.stored } else { store(&self.cells(part)?, 0..rows[*piece], &reading)? };
            }
            let twice = self.number_spelled_twice(&column, reading)?;
            let doubts = doubt.map(|doubt| *doubt).into_iter().chain(twice).collect();
            return Ok(Settled { field: Field::new(name, reading.dtype), doubts, round_trips: !is_forced, blocks });
        }

        // The rare column whose cells must be seen together.
        let starts = Vec::from_iter(rows.iter().scan(0, |start, rows| Some(std::mem::replace(start, *start + rows))));
        let parts = column.parts.iter().map(|(piece, part)| Ok((starts[*piece], self.cells(part)?)));
        let whole = LooseColumn::concat(parts.collect::<Result<_>>()?);
        let verdict = judge(&whole);
        let swapped = decide::swapped_dates(name, &whole, &verdict.0);
        let Typed { column: cells, reading, doubt, round_trips } = if is_forced {
            decide::as_written(name, whole, options, conventions)
        } else {
            decide::decide(name, whole, verdict, options.for_rewriting)
        };
        for (piece, _) in &column.parts {
            blocks[*piece] = store(&cells, starts[*piece]..starts[*piece] + rows[*piece], &reading)?;
        }
        let twice = matches!(reading.dtype, DataType::Decimal { .. }).then(|| {
            let mut spellings = Spellings::new(name, reading);
            cells.all().find_map(|cell| spellings.add(cell))
        });
        let doubts = [doubt, swapped].into_iter().flatten().map(|doubt| *doubt).chain(twice.flatten()).collect();
        Ok(Settled { field: Field::new(name, reading.dtype), doubts, round_trips, blocks })
    }

    fn number_spelled_twice(&self, column: &Pieced, reading: Reading) -> Result<Option<Notice>> {
        if merged(column, |survey| survey.others.as_ref().or(Some(&survey.texts))).may_spell_a_number_twice(&reading) {
            let mut spellings = Spellings::new(&column.name, reading);
            for (_, part) in &column.parts {
                if let Some(notice) = self.cells(part)?.all().find_map(|cell| spellings.add(cell)) {
                    return Ok(Some(notice));
                }
            }
        }
        Ok(None)
    }

    fn cells(&self, Part { cells, spilled: [places, texts], .. }: &Part) -> Result<LooseColumn> {
        let places = self.spill.read_back(*places, *cells, DataType::Integer)?;
        Ok(LooseColumn::unspilled(&places, &self.spill.read_back(*texts, *cells, DataType::Text)?))
    }
}

fn merged(column: &Pieced, which: impl Fn(&Survey) -> Option<&Evidence>) -> Evidence {
    let mut whole = Evidence::default();
    column.parts.iter().filter_map(|(_, part)| which(&part.survey)).for_each(|part| whole.merge(part.clone()));
    whole
}

impl Pieced {
    /// The columns of pieces that each have them all.
    pub fn all(columns: impl Iterator<Item = (String, Typing)>, pieces: Vec<Vec<Part>>) -> Vec<Self> {
        let mut columns = Vec::from_iter(columns.map(|(name, typing)| Self { name, typing, parts: Vec::new() }));
        for (piece, parts) in pieces.into_iter().enumerate() {
            columns.iter_mut().zip(parts).for_each(|(column, part)| column.parts.push((piece, part)));
        }
        columns
    }
}

/// Stores a table that is already whole.
pub fn store_columns(
    columns: Vec<(String, LooseColumn)>,
    rows: u32,
    typing: impl Fn(&LooseColumn) -> Typing,
    options: &ReadOptions,
    table: &TableWriter,
) -> Result<(Loaded, Vec<Chunk>)> {
    let (store, typings) =
        (Store::new(options, table)?, Vec::from_iter(columns.iter().map(|(_, column)| typing(column))));
    let ranges = Vec::from_iter((0..rows).step_by(CHUNK_ROWS).map(|first| first..rows.min(first + CHUNK_ROWS as u32)));
    let add = |rows: &std::ops::Range<u32>| {
        store.add(
            rows.len() as u32,
            typings.iter().copied().zip(columns.iter().map(|(_, column)| column.slice(rows.clone()))),
        )
    };
    let pieces = ranges.par_iter().map(add).collect::<Result<_>>()?;
    let columns = Pieced::all(columns.into_iter().map(|(name, _)| name).zip(typings), pieces);
    store.finish(&Vec::from_iter(ranges.iter().map(|rows| rows.len() as u32)), columns)
}
