//! Typing a delimited file over all its rows, on the cluster.
//!
//! The start of the file gives its layout and a first guess. The cluster then sends back a few cells of each kind that
//! the guess does not cover, and the rules that type any file decide. A run skips that pass where it can: reading fails
//! on the first cell that would change a type, and only then does it start again without guessing.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use rowloom_connectors::Outline;
use rowloom_connectors::files::FoundFile;
use rowloom_plan::{Dialect, Hash, Loaded, Notice, Plan, ReadOptions, Result, TextLayout, phrase};
use rowloom_printer::{
    Files, LONE_RETURNS, OPEN_QUOTE, Printer, Purpose, STRAY_QUOTE, Source, Sources, TOTAL_ROW, is_checked_as_read,
    representatives, unusual_cells,
};
use serde::{Deserialize, Serialize};

use super::listing::Remote;
use super::{Cluster, unsupported};
use crate::Cache;
use crate::session::Session;

const START_LINES: usize = 2000;
/// More kinds of cell than this, in columns that still look like numbers or dates, are not brought down.
const MOST_KINDS: usize = 200_000;

/// What the whole file has that its start lacks.
#[derive(Default, Serialize, Deserialize)]
struct Findings {
    has_breaks: bool,
    cells: Vec<(usize, Vec<String>)>,
}

fn findings_key(table: Hash) -> Hash {
    Hash::of(&("findings", table))
}

fn not_utf8() -> Box<Notice> {
    unsupported("Spark reads only UTF-8.").setting("encoding").hint("Convert the file to UTF-8.")
}

impl Cluster {
    pub(super) fn read_delimited(
        &self,
        session: &Session,
        file: &FoundFile<Remote>,
        options: &ReadOptions,
        table: Hash,
    ) -> Result<(Source, Loaded)> {
        let mut outline = self.outline_of_start(session, file, options, table)?;
        if !outline.is_utf8 {
            return Err(not_utf8());
        }
        let layout = outline.conclude().1;
        let is_checked =
            |column: usize| layout.columns[column].is_settled && is_checked_as_read(&layout.columns[column]);
        let findings = match session.cache.note(findings_key(table)) {
            Some(findings) => findings,
            None if self.guesses && outline.open_columns().into_iter().all(is_checked) => {
                self.unconfirmed.lock().insert(table, vec![table]);
                Findings::default()
            }
            None => {
                self.control.begin(format!("Typing {} on Spark", file.name), None, 0);
                let findings = self.survey(&file.path.address, layout, outline.open_columns())?;
                session.cache.keep_note(findings_key(table), &findings);
                findings
            }
        };
        outline.has_breaks |= findings.has_breaks;
        findings.cells.iter().for_each(|(column, cells)| outline.add(*column, cells));
        let (loaded, layout) = outline.conclude();
        Ok((Source::Delimited { files: Files::one(&file.path.address), layout }, loaded))
    }

    /// All the rows of a table have been read, so any guess at its types was right.
    pub fn confirm(&self, cache: &Cache, table: Hash) {
        for file in self.unconfirmed.lock().remove(&table).unwrap_or_default() {
            cache.keep_note(findings_key(file), &Findings::default());
        }
    }

    fn outline_of_start(
        &self,
        session: &Session,
        file: &FoundFile<Remote>,
        options: &ReadOptions,
        table: Hash,
    ) -> Result<Outline> {
        let options = ReadOptions { only_start: true, ..options.clone() };
        // Only a file on this computer has an address with two slashes: the cluster writes one.
        if let Some(path) = file.path.address.strip_prefix("file://") {
            return Outline::of(Path::new(path), file.format, &options);
        }
        let key = Hash::of(&("start", table));
        let start: String = match session.cache.note(key) {
            Some(start) => start,
            None => self.start_of(&file.path.address, &options).inspect(|start| session.cache.keep_note(key, start))?,
        };
        let mut copy = tempfile::NamedTempFile::new().map_err(Notice::internal)?;
        copy.write_all(start.as_bytes()).map_err(Notice::internal)?;
        Outline::of(copy.path(), file.format, &options)
    }

    fn start_of(&self, address: &str, options: &ReadOptions) -> Result<String> {
        let (file, most) =
            (Files::one(address).table("text"), START_LINES + options.skip_rows.unwrap_or(0).min(1 << 20) as usize);
        let sql =
            format!("SELECT try_validate_utf8(value) FROM {file} WHERE _metadata.file_block_start = 0 LIMIT {most}");
        let lines: Option<Vec<String>> = self.rows(sql)?.concat().into_iter().collect();
        let mut lines = lines.ok_or_else(not_utf8)?;
        if lines.len() == most {
            // It must not end inside a quoted cell.
            let open = lines.iter().scan(false, |is_open, line| {
                *is_open ^= line.matches('"').count() % 2 == 1;
                Some(*is_open)
            });
            let whole = Vec::from_iter(open).iter().rposition(|is_open| !is_open);
            lines.truncate(whole.map_or(most, |last| last + 1));
        }
        Ok(lines.join("\n") + "\n")
    }

    fn survey(&self, path: &str, mut layout: TextLayout, mut wanted: Vec<usize>) -> Result<Findings> {
        let mut findings = Findings::default();
        loop {
            let cells = match self.unusual(path, &layout, &wanted) {
                Err(fault) if fault.message.contains(OPEN_QUOTE) && !layout.has_breaks => {
                    (layout.has_breaks, findings.has_breaks) = (true, true);
                    continue;
                }
                Err(fault) if fault.message == LONE_RETURNS => {
                    return Err(unsupported(LONE_RETURNS).hint("Save it with other line endings."));
                }
                Err(fault) if fault.message.contains(TOTAL_ROW) => {
                    let hint = phrase!("Turn on [keep_totals], and take any totals out with a Filter.");
                    return Err(unsupported(fault.phrase()).setting("keep_totals").hint(hint));
                }
                Err(fault) if fault.message.contains(STRAY_QUOTE) => {
                    let hint = phrase!(
                        "Set [quote] to [quote=double] if the file's quotes enclose cells, or else to [quote=none]."
                    );
                    return Err(unsupported(fault.phrase()).setting("quote").hint(hint));
                }
                cells => cells.map_err(|fault| Box::new(Notice { node: None, ..*fault }))?,
            };
            // Where the guess fails, the cells that it covered matter too.
            wanted = Vec::from_iter(cells.iter().map(|(column, _)| *column));
            wanted.retain(|column| {
                is_checked_as_read(&layout.columns[*column]) && std::mem::take(&mut layout.columns[*column].is_settled)
            });
            findings.cells.extend(cells);
            if wanted.is_empty() {
                return Ok(findings);
            }
        }
    }

    fn unusual(&self, path: &str, layout: &TextLayout, wanted: &[usize]) -> Result<Vec<(usize, Vec<String>)>> {
        struct NoSources;
        impl Sources for NoSources {
            fn source(&self, _: Hash) -> Result<Arc<Source>> {
                Err(Notice::internal("a survey scans a table"))
            }
        }
        let mut plan = Plan::default();
        plan.enter_node("source");
        let id = plan.one_row();
        let mut printer = Printer::new(&plan, &[], (Dialect::Spark, Purpose::Run), &NoSources, Default::default())?;
        let mut columns: indexmap::IndexMap<usize, Vec<String>> = Default::default();
        for kind in self.kinds_of(&unusual_cells(&mut printer, id, (path, layout), wanted))? {
            columns.entry(kind.column).or_default().extend(kind.cells);
        }
        Ok(columns.into_iter().collect())
    }

    /// Takes a query that gives a `_column` and a `_cell`.
    pub fn kinds_of(&self, cells: &str) -> Result<Vec<Kind>> {
        let rows = self.rows(format!("{} ORDER BY 1, 3 LIMIT {MOST_KINDS}", representatives(cells)))?;
        if rows.len() == MOST_KINDS {
            return Err(unsupported("its cells are too varied to be typed on Spark.")
                .hint("Set the type of its text columns to Text."));
        }
        let kind = |row: Vec<Option<String>>| {
            let [column, rows, least, greatest] = <[_; 4]>::try_from(row).ok()?;
            Some(Kind { column: column?.parse().ok()?, rows: rows?.parse().ok()?, cells: [least?, greatest?] })
        };
        Ok(rows.into_iter().filter_map(kind).collect())
    }
}

/// Cells that Rowloom reads alike.
pub struct Kind {
    pub column: usize,
    pub rows: u64,
    /// The least and the greatest.
    pub cells: [String; 2],
}
