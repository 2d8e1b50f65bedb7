//! Groups of operators that several nodes need.

use crate::cell::runs_as_formula;
use crate::{Check, DataType, Expr, ExprKind, JoinKey, Keep, Notice, OpId, Plan, quoted};

/// A join on computed keys. Its columns are the left's from 0, and the right's from `right_start`.
pub struct Matching {
    pub join: OpId,
    pub right_start: usize,
    widths: [usize; 2],
}

impl Plan {
    /// The rows to keep, and their repeats.
    pub fn split_repeats(&mut self, input: OpId, keys: Vec<usize>, keep: Keep) -> [OpId; 2] {
        let marked = self.distinct(input, keys, keep);
        let kept = self.marker(marked);
        [kept.clone(), kept.negated()].map(|condition| {
            let rows = self.filter(marked, condition);
            self.select(rows, 0..self[input].fields.len())
        })
    }

    /// Every row, with a notice if keys repeat. `quote` lists the columns that make its example.
    pub fn check_unique(
        &mut self,
        input: OpId,
        keys: Vec<Expr>,
        nulls_repeat: bool,
        quote: Vec<usize>,
        notice: Box<Notice>,
    ) -> OpId {
        let (keyed, keys) = self.with_keys(input, keys);
        let marked = self.distinct(keyed, keys.clone(), Keep::First);
        let mut condition = self.marker(marked).negated();
        if !nulls_repeat {
            condition =
                condition.and(Expr::any(keys.iter().map(|key| self.column(marked, *key).null_test())).negated());
        }
        let checked = self.check(marked, Check::rows(condition, quote, notice));
        self.select(checked, 0..self[input].fields.len())
    }

    pub fn matching(
        &mut self,
        [left, right]: [OpId; 2],
        [left_keys, right_keys]: [Vec<Expr>; 2],
        match_nulls: bool,
    ) -> Matching {
        let widths = [left, right].map(|side| self[side].fields.len());
        let ((left, left_keys), (right, right_keys)) =
            (self.with_keys(left, left_keys), self.with_keys(right, right_keys));
        let keys = left_keys.into_iter().zip(right_keys).map(|(left, right)| JoinKey { left, right }).collect();
        Matching { join: self.join(left, right, keys, match_nulls), right_start: self[left].fields.len(), widths }
    }

    pub fn left_orphans(&mut self, matching: &Matching) -> OpId {
        let rows = self.filter(matching.join, self.marker(matching.join).negated());
        self.select(rows, 0..matching.widths[0])
    }

    pub fn right_orphans(&mut self, matching: &Matching) -> OpId {
        let rows = self.unmatched(matching.join);
        self.select(rows, 0..matching.widths[1])
    }

    /// Makes a table safe to open in a spreadsheet, apart from the columns in `except`. Gives a warning for each
    /// name that had to change; cells are counted when it runs.
    pub fn guard_formulas(&mut self, input: OpId, except: &[String]) -> (OpId, Vec<Notice>) {
        let (mut columns, mut notices) = (self.columns(input), Vec::new());
        for (name, value) in columns.iter_mut().filter(|(name, _)| !except.contains(name)) {
            if value.dtype == DataType::Text {
                value.kind = ExprKind::Guarded(Box::new(value.clone()), name.clone());
            }
            if runs_as_formula(name) {
                notices.push(*formula_warning(name, &format!("the name of column {}", quoted(name))));
                name.insert(0, '\'');
            }
        }
        (self.project(input, columns), notices)
    }

    /// The position of each key, adding those that are computed or repeated as last columns.
    pub fn with_keys(&mut self, input: OpId, keys: Vec<Expr>) -> (OpId, Vec<usize>) {
        let mut columns = self.columns(input);
        let mut taken = std::collections::HashSet::new();
        let mut place = |key: Expr| match key.kind {
            ExprKind::Column(index) if taken.insert(index) => index,
            _ => {
                columns.push((String::new(), key));
                columns.len() - 1
            }
        };
        let positions = keys.into_iter().map(&mut place).collect();
        (self.project(input, columns), positions)
    }
}

pub fn formula_warning(column: &str, what: &str) -> Box<Notice> {
    Notice::warning(
        "output.formula_guard",
        format!("A ' goes before {what}, which a spreadsheet would run as a formula."),
    )
    .setting("verbatim")
    .column(column)
    .hint("Turn on verbatim to write such text as it is.")
}
