//! Finding the table on a sheet, by the same rules as in a text file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use calamine::{Sheet, SheetVisible};
use rowloom_plan::{DataType, Loaded, Notice, ReadOptions, Result, counted, phrase, quoted, quoted_list};
use rust_xlsxwriter::utility::row_col_to_cell;

use super::book::{Book, same_sheet};
use super::cell::{Content, unpadded};
use super::existing::more_than_values;
use super::range::CellRange;
use crate::csv::Sample;
use crate::loose::{self, Kind, LooseColumn, Typing};
use crate::table::{Chunk, TableWriter};
use crate::totals::{self, Rows};
use crate::{Monitor, layout};

/// The cells within the range.
#[derive(Default)]
struct Grid {
    columns: BTreeMap<u32, LooseColumn>,
    /// The rows that are not blank, in order.
    rows: Vec<u32>,
    /// The column and row of each error cell. Its text stands in the column.
    errors: BTreeSet<(u32, u32)>,
    /// The row and column of each formula whose 0 may be a placeholder.
    doubtful: Vec<(u32, u32)>,
}

/// A sheet with no cells gives a table with no columns.
pub fn read(path: &Path, options: &ReadOptions, table: &TableWriter, monitor: Monitor) -> Result<(Loaded, Vec<Chunk>)> {
    let range = CellRange::parse(options.range.as_deref())?;
    let mut book = Book::open(path)?;
    // A sheet that is to be added to need not exist yet, and one with a similar name is not it.
    let is_absent = |name: &String| !book.sheets.iter().any(|sheet| same_sheet(&sheet.name, name));
    if options.for_rewriting && options.sheet.as_ref().map_or(book.sheets.is_empty(), is_absent) {
        return Ok(Default::default());
    }
    let sheet = book.sheet(options.sheet.as_deref())?;
    let mut grid = Grid::read(&mut book, &sheet.name, &range, monitor)?;
    monitor(book.bytes.len() as u64)?;

    let mut notices = Vec::from_iter(sheet_notice(&book, &sheet, options));
    notices.extend(doubtful_zeros(&grid.doubtful));
    let skipped = grid.skip_title(&range, options, &mut notices);
    let layout = grid.lost_in_rewriting(skipped);
    notices.extend(grid.blank_rows());
    if options.skips_totals() {
        grid.skip_totals(options, &mut notices);
    }
    let body = grid.rows.get(usize::from(!options.no_header)..).unwrap_or_default();
    let jumps =
        (0..).zip(body.iter().copied()).filter(|(place, row)| *place == 0 || body[*place as usize - 1] + 1 != *row);
    let sheet_rows = jumps.collect();
    let (columns, rows) = grid.into_table(options, &mut notices);
    let typing = |column: &LooseColumn| {
        if column.has(Kind::Padded) {
            Typing::Declared(DataType::Text)
        } else if options.for_rewriting && column.cells.iter().all(|cell| cell.kind == Kind::Text) {
            // Digits that are stored as text must be written back as text.
            Typing::Dates
        } else {
            Typing::Any
        }
    };
    let (mut loaded, chunks) = loose::store_columns(columns, rows, typing, options, table)?;
    if options.for_rewriting {
        let more = more_than_values(path, &sheet.name).unwrap_or(Some("its format, which is not ordinary xlsx"));
        loaded.rewriting_loses = layout.or(more).map(String::from).or(loaded.rewriting_loses);
    }
    loaded.sheet_rows = sheet_rows;
    loaded.notices.splice(..0, notices);
    loaded.detected.extend([("sheet".into(), sheet.name), ("skip_rows".into(), skipped.to_string())]);
    loaded.choices.insert("sheet".into(), book.names());
    Ok((loaded, chunks))
}

fn sheet_notice(book: &Book, sheet: &Sheet, options: &ReadOptions) -> Option<Notice> {
    let others = quoted_list(book.names().iter().filter(|name| **name != sheet.name));
    let notice = if sheet.visible != SheetVisible::Visible {
        Notice::info("source.hidden_sheet", format!("Sheet {} is hidden, and is read too.", quoted(&sheet.name)))
    } else if options.sheet.is_none() && !others.is_empty() {
        Notice::info("source.other_sheets", format!("Sheet {} is read, and not {others}.", quoted(&sheet.name)))
            .hint(phrase!("Set [sheet] to another name, to several, or to * for all."))
    } else {
        return None;
    };
    Some(*notice.setting("sheet"))
}

impl Grid {
    fn read(book: &mut Book, sheet: &str, range: &CellRange, monitor: Monitor) -> Result<Self> {
        let mut grid = Self::default();
        book.each_cell(sheet, |row, column, content| {
            if !range.contains(row, column) {
                return Ok(());
            }
            let (kind, text) = match content {
                Content::Empty => return Ok(()),
                Content::Value(kind, text) => (kind, text),
                Content::Doubtful(kind, text) => {
                    grid.doubtful.push((row, column));
                    (kind, text)
                }
                Content::Error(text) => {
                    grid.errors.insert((column, row));
                    (Kind::Text, text.into())
                }
            };
            grid.columns.entry(column).or_default().push(row, kind, &text);
            if grid.rows.last() != Some(&row) && !text.trim().is_empty() {
                grid.rows.push(row);
                return if grid.rows.len() % 1024 == 0 { monitor(0) } else { Ok(()) };
            }
            Ok(())
        })?;
        // The format does not oblige a program to write its cells in order.
        grid.columns.values_mut().for_each(|column| column.cells.sort_by_key(|cell| cell.row));
        grid.rows.sort_unstable();
        grid.rows.dedup();
        Ok(grid)
    }

    fn lost_in_rewriting(&self, skipped: u64) -> Option<&'static str> {
        let is_whole = self.rows.last().is_none_or(|last| *last as usize + 1 == self.rows.len())
            && self.columns.keys().next_back().is_none_or(|last| *last as usize + 1 == self.columns.len());
        let header = self.row(0);
        let losses = [
            (skipped > 0, "its title"),
            (!is_whole, "its blank rows or columns"),
            (!self.errors.is_empty(), "its formulas or error cells"),
            (layout::column_names(&header).0 != header, "the way that its header is written"),
        ];
        losses.into_iter().find(|(is_lost, _)| *is_lost).map(|(_, what)| what)
    }

    fn row(&self, row: u32) -> Vec<String> {
        self.columns.values().map(|column| column.at(row).to_owned()).collect()
    }

    /// Gives the number of rows above the table, as `skip_rows` counts them.
    fn skip_title(&mut self, range: &CellRange, options: &ReadOptions, notices: &mut Vec<Notice>) -> u64 {
        let top = u64::from(*range.rows.start());
        let (count, certain) = match options.skip_rows {
            Some(count) => (count, true),
            None if options.no_header || range.names_first_row => (0, true),
            None => Sample::of_rows(self.rows.iter().map(|row| (u64::from(*row), self.row(*row))))
                .title()
                .map_or((0, true), |title| (title.lines, title.certain)),
        };
        let titles = self.rows.partition_point(|row| u64::from(*row) < top.saturating_add(count));
        if titles > 0 {
            notices.push(layout::skipped_title(count, "row", self.row(self.rows[0]).join(" ").trim(), certain));
        }
        self.rows.drain(..titles);
        count
    }

    fn blank_rows(&self) -> Option<Notice> {
        let gap = self.rows.windows(2).find(|pair| pair[1] > pair[0] + 1)?[0] + 2;
        let count = u64::from(self.rows.last()? - self.rows.first()?) + 1 - self.rows.len() as u64;
        layout::skipped_blanks(count, "row", gap.into())
    }

    fn skip_totals(&mut self, options: &ReadOptions, notices: &mut Vec<Notice>) {
        let rows = self.rows.get(usize::from(!options.no_header)..).unwrap_or_default();
        let is_in_body =
            |column: &&LooseColumn| column.cells.last().is_some_and(|cell| rows.first() <= Some(&cell.row));
        let body = Body { columns: self.columns.values().filter(is_in_body).collect(), rows };
        if body.labelled().next().is_none() && !body.may_end_in_a_total() {
            return;
        }
        let (skipped, more) = totals::settle(&totals::runs(&body, |row| u64::from(rows[row]) + 1), "row");
        notices.extend(more);
        self.rows.retain(|row| skipped.binary_search(&(u64::from(*row) + 1)).is_err());
    }

    fn into_table(self, options: &ReadOptions, notices: &mut Vec<Notice>) -> (Vec<(String, LooseColumn)>, u32) {
        let Some(&first) = self.rows.first() else { return (Vec::new(), 0) };
        let body = &self.rows[usize::from(!options.no_header)..];
        let mut columns = Vec::from_iter(self.columns);
        columns.retain(|(_, column)| {
            column.cells.iter().any(|cell| cell.row >= first && !column.text(cell).trim().is_empty())
        });
        // Unnamed columns are numbered as they stand in the table, gaps included.
        let left = columns.first().map_or(0, |(place, _)| *place);
        let mut header = vec![String::new(); columns.last().map_or(0, |(place, _)| (place - left) as usize + 1)];
        for (place, column) in columns.iter().filter(|_| !options.no_header) {
            header[(place - left) as usize] = column.at(first).to_owned();
        }
        let (names, repeats) = layout::column_names(&header);
        notices.extend(repeats);

        let finish = |(place, mut column): (u32, LooseColumn)| {
            let name = names[(place - left) as usize].clone();
            let errors = self.errors.range((place, 0)..=(place, u32::MAX)).map(|(_, row)| *row);
            let blanked: Vec<u32> = errors
                .filter(|row| body.binary_search(row).is_ok() && !options.text_columns.contains(&name))
                .filter(|row| !options.is_null(column.at(*row)))
                .collect();
            notices
                .extend(blanked.first().map(|row| error_cells(&name, blanked.len(), (*row, place), column.at(*row))));
            let mut next = 0;
            column.cells.retain_mut(|cell| {
                next += body[next..].iter().take_while(|row| **row < cell.row).count();
                let is_kept = body.get(next) == Some(&cell.row) && blanked.binary_search(&cell.row).is_err();
                cell.row = next as u32;
                is_kept
            });
            column.cells.dedup_by_key(|cell| cell.row);
            let column = settle_padding(column, &name, options);
            notices.extend(padded_as_text(&column, &name).filter(|_| !options.text_columns.contains(&name)));
            (name, column)
        };
        (columns.into_iter().map(finish).collect(), body.len() as u32)
    }
}

/// The rows below the header.
struct Body<'a> {
    columns: Vec<&'a LooseColumn>,
    rows: &'a [u32],
}

impl Rows for Body<'_> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn width(&self) -> usize {
        self.columns.len()
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        self.columns[column].at(self.rows[row])
    }

    fn hinted(&self) -> impl Iterator<Item = usize> {
        let hinted = self.columns.iter().flat_map(|column| {
            let texts = column.cells.iter().filter(|cell| cell.kind == Kind::Text);
            texts.filter(|cell| totals::may_be_label(column.text(cell)))
        });
        BTreeSet::from_iter(hinted.filter_map(|cell| self.rows.binary_search(&cell.row).ok())).into_iter()
    }
}

/// Padded cells are numbers where those are wanted. Among real numbers or dates, they are judged like any text, unless
/// the sheet is added to. A null marker matches one as it is shown or as it is stored.
fn settle_padding(mut column: LooseColumn, name: &str, options: &ReadOptions) -> LooseColumn {
    if !options.null_values.is_empty() {
        let is_null = |shown: &str| options.is_null(shown) || options.is_null(&unpadded(shown));
        column.retain(|kind, text| kind != Kind::Padded || !is_null(text));
    }
    if !column.has(Kind::Padded) {
        column
    } else if options.number_columns.contains_key(name) {
        column.recast(Kind::Padded, Kind::Number, unpadded)
    } else if !options.for_rewriting && (column.has(Kind::Number) || column.has(Kind::Other)) {
        column.recast(Kind::Padded, Kind::Text, str::to_owned)
    } else {
        column
    }
}

fn padded_as_text(column: &LooseColumn, name: &str) -> Option<Notice> {
    let mut padded = column.cells.iter().filter(|cell| cell.kind == Kind::Padded).map(|cell| column.text(cell));
    let example = padded.clone().find(|shown| unpadded(shown) != *shown).or_else(|| padded.next())?;
    let message = format!(
        "Column {} is text, because its format pads numbers with zeros, as for a code such as {}.",
        quoted(name),
        quoted(example)
    );
    let hint = phrase!("For the numbers that are stored, set the column's type to [Integer|Whole number].");
    Some(*Notice::info("source.kept_as_text", message).column(name).example(example).hint(hint))
}

fn doubtful_zeros(cells: &[(u32, u32)]) -> Option<Notice> {
    let (row, column) = cells.first()?;
    let message = format!(
        "{} may never have been worked out: the program that made the workbook saves 0 for those. The first is in {}.",
        counted(cells.len() as u64, "formula"),
        row_col_to_cell(*row, *column as u16)
    );
    let hint = "They are read as 0. To be sure, have a spreadsheet recalculate the workbook, and save it.";
    Some(*Notice::warning("source.doubtful_results", message).hint(hint))
}

fn error_cells(column: &str, count: usize, (row, place): (u32, u32), example: &str) -> Notice {
    let (count, cell) = (counted(count as u64, "error cell"), row_col_to_cell(row, place as u16));
    let (cause, hint) = if example.starts_with('=') {
        (", a formula with no saved result", "Have a spreadsheet recalculate the workbook, and save it.".into())
    } else {
        ("", phrase!("Mend the workbook, add the error to [null_values], or set the column's type to Text to keep it."))
    };
    let (name, first) = (quoted(column), quoted(example));
    let message = format!("Column {name} has {count}, read as null. The first is {first} in {cell}{cause}.");
    *Notice::warning("source.error_cells", message).column(column).example(example).hint(hint)
}
