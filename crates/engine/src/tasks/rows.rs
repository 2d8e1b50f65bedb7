//! The rows of one port, for `show` and previews.

use std::ops::Range;

use rowloom_connectors::{Cells, CsvFormatter};
use rowloom_plan::{Column, Field, Level, Notice, OpId, Result, phrase};

use super::{View, Work};
use crate::query::{Goal, Query};
use crate::{Outcome, PortName};

type Texts = Vec<Vec<Option<String>>>;

/// A port that has been computed over all the data. Any of its rows can now be had without computing it again.
pub struct Rows<'a> {
    query: Query<'a>,
    op: OpId,
    pub fields: &'a [Field],
    pub notices: Vec<Notice>,
}

impl<'a> Rows<'a> {
    /// `for_spreadsheet` guards text that would run as a formula, as an Output to CSV does.
    pub(crate) fn of(work: &'a mut Work, name: &PortName, view: &View, for_spreadsheet: bool) -> Outcome<Self> {
        let mut op = work.viewed(name, view)?;
        if for_spreadsheet {
            work.compiled.plan.enter_node(&name.node);
            let notices;
            (op, notices) = work.compiled.plan.guard_formulas(op, &[]);
            work.compiled.nodes[work.graph.find(&name.node)?].planned.notices.extend(notices);
        }
        Self::at(work, op)
    }

    pub(super) fn at(work: &'a Work, op: OpId) -> Outcome<Self> {
        let mut query = work.query();
        query.reach(work.to_show(op)).map_err(|fault| work.failure(fault))?;
        let found = query.notices(work.diagnostics().chain([op]));
        let mut notices = work.notices(work.ledger.with_repeats(found, work.graph, &|op| query.facts(op)));
        for notice in notices.iter_mut().filter(|notice| notice.is_error()) {
            notice.level = Level::Warning;
            notice.reword(|message| phrase!("{} This stops a run.", message));
        }
        Ok(Self { query, op, fields: &work.compiled.plan[op].fields, notices })
    }

    /// With no notices, and none of the work that they take.
    pub(super) fn plain(work: &'a Work, op: OpId) -> Result<Self> {
        let mut query = work.query();
        query.reach(vec![Goal::Pages(op)])?;
        Ok(Self { query, op, fields: &work.compiled.plan[op].fields, notices: Vec::new() })
    }

    pub fn total(&self) -> u64 {
        self.query.rows(self.op)
    }

    pub fn columns(&self) -> Vec<Column> {
        self.fields.iter().map(Column::from).collect()
    }

    /// Each cell in its text form.
    pub fn texts(&self, rows: Range<u64>) -> Result<Texts> {
        let cells: Vec<Cells> = self.query.page(self.op, rows)?.iter().map(Cells::of).collect();
        let row = |row| {
            cells
                .iter()
                .zip(self.fields)
                .map(|(cells, field)| cells.get(row).text(field.dtype).map(String::from))
                .collect()
        };
        Ok((0..cells.first().map_or(0, Cells::rows)).map(row).collect())
    }

    pub fn csv(&self, rows: Range<u64>, formatter: &CsvFormatter) -> Result<Vec<u8>> {
        Ok(formatter.rows(&self.query.page(self.op, rows)?))
    }
}

impl Work<'_> {
    pub(super) fn to_show(&self, op: OpId) -> Vec<Goal> {
        self.diagnostics().chain(self.ledger.ops_of_joins()).map(Goal::Count).chain([Goal::Pages(op)]).collect()
    }

    /// The start of an operator's rows, and how many it has.
    pub(super) fn first_rows(&self, op: OpId, most: u64) -> Result<(Texts, u64)> {
        let rows = Rows::plain(self, op)?;
        Ok((rows.texts(0..most)?, rows.total()))
    }
}
