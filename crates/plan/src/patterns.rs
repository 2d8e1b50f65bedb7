//! Groups of operators that several nodes need.

use crate::cell::runs_as_formula;
use crate::{
    Check, Comparison, DataType, Expr, ExprKind, Field, Function, JoinKey, Keep, Notice, OpId, OpKind, Plan, Value,
    Window, WindowFunction, phrase, quoted,
};

/// A join on computed keys. Its columns are the left's from 0, and the right's from `right_start`.
pub struct Matching {
    pub join: OpId,
    pub right_start: usize,
    widths: [usize; 2],
}

/// Whose unmatched rows a join keeps.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct JoinKind {
    pub keeps_left: bool,
    pub keeps_right: bool,
}

impl Plan {
    /// The first `width` columns of the rows where a condition is true, and of all the others.
    pub fn split_by(&mut self, input: OpId, width: usize, condition: Expr) -> [OpId; 2] {
        // A condition that can warn is worked out once, so that it warns once.
        let (input, condition) = if condition.can_raise() {
            let tested = self.extend(input, [(String::new(), condition)]);
            (tested, self.marker(tested))
        } else {
            (input, condition)
        };
        [condition.clone(), condition.holds().negated()].map(|condition| {
            let rows = self.filter(input, condition);
            self.select(rows, 0..width)
        })
    }

    /// Adds a last column that holds a window function's values.
    pub fn window(&mut self, input: OpId, name: &str, window: Window<Expr>) -> OpId {
        if window.function == WindowFunction::RowNumber && window.inputs().next().is_none() {
            return self.numbered(input);
        }
        let used: Vec<usize> = window.inputs().flat_map(Expr::columns).collect();
        let (source, places) = self.earliest_with(input, used.clone());
        let moved = |index| places[used.iter().position(|used| *used == index).unwrap_or_default()];
        let mut columns = Vec::new();
        let window = window.map(|expr| {
            columns.push((name.to_owned(), expr.renumbered(&moved)));
            columns.len() - 1
        });
        let narrow = self.project(source, columns);
        let values = self.window_column(narrow, name, window);
        self.zip(input, values)
    }

    /// The earliest operator that has these columns of these rows, and their positions there. A window that reads
    /// from it spares the operators in between from having two readers, and so from being stored.
    fn earliest_with(&self, op: OpId, columns: Vec<usize>) -> (OpId, Vec<usize>) {
        let below: Option<Vec<usize>> = match &self[op].kind {
            OpKind::Project { columns: all } => columns
                .iter()
                .map(|index| if let ExprKind::Column(below) = all[*index].kind { Some(below) } else { None })
                .collect(),
            OpKind::Zip => {
                columns.iter().all(|index| *index < self[self[op].inputs[0]].fields.len()).then(|| columns.clone())
            }
            _ => None,
        };
        below.map_or((op, columns), |below| self.earliest_with(self[op].inputs[0], below))
    }

    /// A table of one row, to compute constants over.
    pub fn one_row(&mut self) -> OpId {
        self.values(vec![Field::new("", DataType::Boolean)], vec![vec![Value::Bool(true)]])
    }

    pub fn limit(&mut self, input: OpId, offset: i64, count: Option<i64>) -> OpId {
        let numbered = self.numbered(input);
        let last = count.map(|count| {
            self.marker(numbered).compare(Comparison::LessOrEqual, Expr::integer(offset.saturating_add(count)))
        });
        let condition = Expr::all(
            [self.marker(numbered).compare(Comparison::Greater, Expr::integer(offset))].into_iter().chain(last),
        );
        self.split_by(numbered, self[input].fields.len(), condition)[0]
    }

    /// Every left row with every right row.
    pub fn crossed(&mut self, sides: [OpId; 2]) -> Matching {
        self.matching_as(sides, [vec![Expr::integer(0)], vec![Expr::integer(0)]], false, false)
    }

    /// All the left columns and then all the right, in left order and then right order. Unmatched right rows come last.
    pub fn joined(&mut self, matching: &Matching, kind: JoinKind) -> OpId {
        let [left, right] = matching.widths;
        let rows = if kind.keeps_left { matching.join } else { self.filter(matching.join, self.marker(matching.join)) };
        let mut parts = vec![self.select(rows, (0..left).chain(matching.right_start..matching.right_start + right))];
        if kind.keeps_right {
            let orphans = self.right_orphans(matching);
            parts.push(self.padded(orphans, parts[0], left));
        }
        self.union(parts)
    }

    /// Rows with the columns of `like`: their own from `start` on, and nulls in the others.
    pub fn padded(&mut self, rows: OpId, like: OpId, start: usize) -> OpId {
        let mut columns = self.columns(like);
        for (index, (_, value)) in columns.iter_mut().enumerate() {
            let own = index.checked_sub(start).filter(|own| *own < self[rows].fields.len());
            *value = own.map_or(Expr::null(value.dtype), |own| self.column(rows, own));
        }
        self.project(rows, columns)
    }

    /// The rows to keep, and their repeats.
    pub fn split_repeats(&mut self, input: OpId, keys: Vec<usize>, keep: Keep) -> [OpId; 2] {
        let marked = self.distinct(input, keys, keep);
        self.split_by(marked, self[input].fields.len(), self.marker(marked))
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

    pub fn matching(&mut self, sides: [OpId; 2], keys: [Vec<Expr>; 2], match_nulls: bool) -> Matching {
        self.matching_as(sides, keys, match_nulls, true)
    }

    fn matching_as(
        &mut self,
        [left, right]: [OpId; 2],
        [left_keys, right_keys]: [Vec<Expr>; 2],
        match_nulls: bool,
        warns_of_repeats: bool,
    ) -> Matching {
        let widths = [left, right].map(|side| self[side].fields.len());
        let ((left, left_keys), (right, right_keys)) =
            (self.with_keys(left, left_keys), self.with_keys(right, right_keys));
        let keys = left_keys.into_iter().zip(right_keys).map(|(left, right)| JoinKey { left, right }).collect();
        Matching {
            join: self.join(left, right, keys, match_nulls, warns_of_repeats),
            right_start: self[left].fields.len(),
            widths,
        }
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
                *value = Expr::call(Function::GuardFormula, vec![value.clone()], DataType::Text);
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
    .hint(phrase!("Turn on [verbatim] to write such text as it is."))
}
