//! Reading a delimited file in one pass, on all cores.
//!
//! Each piece is split, checked, typed and stored by itself. When all are done, their evidence decides each column's
//! type, and only the pieces that were stored in another reading are parsed again.

use std::collections::BTreeMap;
use std::path::Path;

use rowloom_plan::cell::{Conventions, Evidence, Reading, Spellings};
use rowloom_plan::{DataType, Field, Format, Loaded, Notice, Quote, ReadOptions, Result};

use super::header::Header;
use super::pieces::{Piece, Scratch, Splitter, first_lines, row_notices, tally};
use super::quotes::Quoting;
use super::text::{Fault, Text};
use crate::files::changed_while_read;
use crate::table::{Chunk, TableWriter};
use crate::totals::{self, Rows};
use crate::{Monitor, layout};

pub fn read(
    path: &Path,
    format: Format,
    options: &ReadOptions,
    table: &TableWriter,
    monitor: Monitor,
) -> Result<(Loaded, Vec<Chunk>)> {
    let (text, header) = Header::open(path, format, options)?;
    let splitter = Splitter { header: &header, options };
    let reopen = || Ok(Header::open(path, format, options)?.0);
    let reader = Reader { splitter, as_text: wanted_as_text(&header, options), table, reopen: &reopen, monitor };
    let mut pieces = splitter.each_piece(text, |_, text, scratch| {
        monitor(text.len() as u64)?;
        reader.parse(text, &[], scratch)
    })?;

    let quoting = Quoting {
        suspects: tally(&pieces, &header, |piece| piece.quoting.suspects),
        may_be_real: header.is_quoted || pieces.iter().any(|piece| piece.quoting.may_be_real),
    };
    let mut notices = Vec::from_iter(quoting.notice().filter(|_| options.detects_quote()));
    if options.detects_quote() && quoting.are_all_stray() {
        let options = ReadOptions { quote: Some(Quote::None), ..options.clone() };
        let (mut loaded, chunks) = read(path, format, &options, table, &|_| monitor(0))?;
        loaded.notices.extend(notices);
        return Ok((loaded, chunks));
    }
    let skipped_lines = reader.skip_totals(&mut pieces, &mut notices)?;

    let mut evidence = vec![Evidence::default(); header.names.len()];
    for piece in &mut pieces {
        evidence.iter_mut().zip(piece.evidence.drain(..)).for_each(|(whole, part)| whole.merge(part));
    }
    let (mut loaded, readings, kept) =
        decided(&header, options, &evidence, [row_notices(&pieces, &header), notices].concat());
    loaded.notices.extend(reader.numbers_spelled_twice(&pieces, &evidence, &readings)?);

    let misread = |piece: &Piece| {
        Vec::from_iter((0..readings.len()).filter(|column| !piece.readings[*column].serves(&readings[*column])))
    };
    if pieces.iter().any(|piece| !misread(piece).is_empty()) {
        pieces = reader.revisit(&pieces, |piece, text, scratch| {
            reader.reparse(piece.clone(), &misread(piece), &readings, text, scratch)
        })?;
    }

    let chunk = |piece: &Piece| Chunk {
        rows: piece.chunk.rows,
        blocks: kept.iter().map(|column| piece.chunk.blocks[*column]).collect(),
    };
    Ok((Loaded { skipped_lines, ..loaded }, pieces.iter().map(chunk).collect()))
}

fn wanted_as_text(header: &Header, options: &ReadOptions) -> Vec<bool> {
    header.names.iter().map(|name| options.all_text || options.text_columns.contains(name)).collect()
}

/// The table that the evidence makes, each column's reading, and the columns that the table keeps.
pub(super) fn decided(
    header: &Header,
    options: &ReadOptions,
    evidence: &[Evidence],
    row_notices: Vec<Notice>,
) -> (Loaded, Vec<Reading>, Vec<usize>) {
    let conventions = Conventions::settle(options, Some(header.syntax.delimiter), evidence);
    let (as_text, mut notices) = (wanted_as_text(header, options), [header.notices.clone(), row_notices].concat());
    let mut decide = |column: usize| match evidence[column].decide(&header.names[column], &conventions) {
        _ if as_text[column] => Reading::TEXT,
        (reading, doubt) => {
            notices.extend(doubt.map(|doubt| *doubt));
            reading
        }
    };
    let readings: Vec<Reading> = (0..header.names.len()).map(&mut decide).collect();
    let is_padding = |column: usize| header.unnamed[column] && readings[column].dtype == DataType::Empty;
    let kept: Vec<usize> = (0..readings.len()).filter(|column| !is_padding(*column)).collect();
    let loaded = Loaded {
        fields: kept.iter().map(|column| Field::new(&header.names[*column], readings[*column].dtype)).collect(),
        notices,
        conventions,
        detected: detected(header, &conventions),
        style: header.style,
        rewriting_loses: header.rewriting_loses.clone(),
        ..Loaded::default()
    };
    (loaded, readings, kept)
}

/// The line, from 1, on which each row of the `loaded` table starts.
pub fn lines_of_rows(path: &Path, format: Format, options: &ReadOptions, loaded: &Loaded) -> Result<Vec<u64>> {
    let options = &loaded.settled(options);
    let (text, header) = Header::open(path, format, options)?;
    let splitter = Splitter { header: &header, options };
    let (pieces, lines) = splitter.each_piece_with(text, |_, mut text, scratch| {
        let mut lines = Vec::new();
        Ok((splitter.split_rows(&mut text, &mut scratch.cells, &[], |line| lines.push(line))?, lines))
    })?;
    let all = first_lines(&pieces, &header)
        .zip(lines)
        .flat_map(|(start, lines)| lines.into_iter().map(move |line| start + line));
    Ok(all.filter(|line| loaded.skipped_lines.binary_search(line).is_err()).collect())
}

struct Reader<'a> {
    splitter: Splitter<'a>,
    as_text: Vec<bool>,
    table: &'a TableWriter,
    /// Gives the file again, from its first row.
    reopen: &'a (dyn Fn() -> Result<Text> + Sync),
    monitor: Monitor<'a>,
}

impl Reader<'_> {
    /// Goes through the file again, with what is known of each piece.
    fn revisit(
        &self,
        pieces: &[Piece],
        work: impl Fn(&Piece, Vec<u8>, &mut Scratch) -> std::result::Result<Piece, Fault> + Sync,
    ) -> Result<Vec<Piece>> {
        self.splitter.each_piece((self.reopen)()?, |index, text, scratch| {
            (self.monitor)(0)?;
            work(pieces.get(index).ok_or_else(changed_while_read)?, text, scratch)
        })
    }

    /// Adds up the file if it may have totals, and parses the pieces that do again without them. Gives their lines.
    fn skip_totals(&self, pieces: &mut Vec<Piece>, notices: &mut Vec<Notice>) -> Result<Vec<u64>> {
        let splitter = self.splitter;
        // The last piece may hold nothing but a footer.
        let may_end_in_one = pieces.iter().rev().take(2).any(|piece| piece.may_end_in_a_total);
        if !may_end_in_one && !pieces.iter().any(|piece| piece.has_total_label) {
            return Ok(Vec::new());
        }
        let starts = Vec::from_iter(first_lines(pieces, splitter.header));
        let (_, runs) = splitter.each_piece_with((self.reopen)()?, |index, mut text, scratch| {
            (self.monitor)(0)?;
            let (start, mut lines) = (starts.get(index).ok_or_else(changed_while_read)?, Vec::new());
            let piece = splitter.split_rows(&mut text, &mut scratch.cells, &[], |line| lines.push(start + line))?;
            Ok((piece, totals::runs(&splitter.rows(&text, &scratch.cells), |row| lines[row])))
        })?;
        let (skipped, more) = totals::settle(&Vec::from_iter(runs.into_iter().flatten()), "line");
        notices.extend(more);
        for line in &skipped {
            let index = starts.partition_point(|start| start <= line) - 1;
            pieces[index].skipped.push(line - starts[index]);
        }
        if !skipped.is_empty() {
            *pieces = self.revisit(pieces, |piece, text, scratch| {
                if piece.skipped.is_empty() { Ok(piece.clone()) } else { self.parse(text, &piece.skipped, scratch) }
            })?;
        }
        Ok(skipped)
    }

    /// A warning for each column in which two spellings become one number. It reads on only until all are found.
    fn numbers_spelled_twice(
        &self,
        pieces: &[Piece],
        evidence: &[Evidence],
        readings: &[Reading],
    ) -> Result<Vec<Notice>> {
        let (splitter, mut notices, mut cells) = (self.splitter, Vec::new(), Vec::new());
        let suspects =
            (0..readings.len()).filter(|column| evidence[*column].may_spell_a_number_twice(&readings[*column]));
        let mut open = Vec::from_iter(
            suspects.map(|column| (column, Spellings::new(&splitter.header.names[column], readings[column]))),
        );
        let Some(mut file) = (!open.is_empty()).then(self.reopen).transpose()? else { return Ok(notices) };
        for piece in pieces {
            (self.monitor)(0)?;
            let mut text = splitter.next_piece(&mut file).ok().flatten().ok_or_else(changed_while_read)?;
            splitter.split_rows(&mut text, &mut cells, &piece.skipped, drop).map_err(|_| changed_while_read())?;
            let rows = splitter.rows(&text, &cells);
            open.retain_mut(|(column, spellings)| {
                let values = (0..rows.count()).map(|row| rows.cell(row, *column));
                let found = values.filter(|cell| !splitter.options.is_null(cell)).find_map(|cell| spellings.add(cell));
                found.map(|notice| notices.push(notice)).is_none()
            });
            if open.is_empty() {
                break;
            }
        }
        Ok(notices)
    }

    fn parse(
        &self,
        mut text: Vec<u8>,
        skipped: &[u64],
        Scratch { cells, column, blocks }: &mut Scratch,
    ) -> std::result::Result<Piece, Fault> {
        let mut piece = self.splitter.split_rows(&mut text, cells, skipped, drop)?;
        if self.splitter.options.skips_totals() {
            let rows = self.splitter.rows(&text, cells);
            piece.has_total_label = rows.labelled().next().is_some();
            piece.may_end_in_a_total = rows.may_end_in_a_total();
        }
        blocks.clear();
        for (index, as_text) in self.as_text.iter().enumerate() {
            let column = self.splitter.column(index, &text, cells, column);
            let (evidence, reading) = if *as_text {
                // Its evidence still counts, so that forcing one column's type never changes how another is read.
                column.store(&Reading::TEXT, blocks);
                (column.survey(), Reading::TEXT)
            } else {
                column.survey_and_store(self.splitter.options, blocks)
            };
            piece.evidence.push(evidence);
            piece.readings.push(reading);
        }
        piece.chunk.blocks = self.table.append(blocks)?;
        Ok(piece)
    }

    fn reparse(
        &self,
        mut piece: Piece,
        columns: &[usize],
        readings: &[Reading],
        mut text: Vec<u8>,
        scratch: &mut Scratch,
    ) -> std::result::Result<Piece, Fault> {
        if columns.is_empty() {
            return Ok(piece);
        }
        self.splitter.split_rows(&mut text, &mut scratch.cells, &piece.skipped, drop)?;
        scratch.blocks.clear();
        for index in columns {
            self.splitter
                .column(*index, &text, &scratch.cells, &mut scratch.column)
                .store(&readings[*index], &mut scratch.blocks);
        }
        for (index, block) in columns.iter().zip(self.table.append(&scratch.blocks)?) {
            piece.chunk.blocks[*index] = block;
        }
        Ok(piece)
    }
}

fn detected(header: &Header, conventions: &Conventions) -> BTreeMap<String, String> {
    let found = [
        ("delimiter".into(), char::from(header.syntax.delimiter).into()),
        ("quote".into(), if header.syntax.has_quotes { "double" } else { "none" }.into()),
        ("skip_rows".into(), header.skipped.to_string()),
    ];
    layout::detected(conventions).chain(found).collect()
}
