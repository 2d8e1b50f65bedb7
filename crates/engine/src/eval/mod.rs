//! Evaluating expressions on a batch. These are Rowloom's own rules, because Polars' casts and sums round and wrap
//! silently, and its conditionals work out both branches for every row.

mod alerts;
mod arithmetic;
mod cast;
mod guard;
mod scalar;

use polars::prelude::{
    BooleanChunked, ChunkCompareEq, ChunkCompareIneq, ChunkFillNullValue, Column, IntoColumn, PlSmallStr,
};
use rowloom_connectors::{Cells, held_as};
use rowloom_plan::{Check, Comparison, Expr, ExprKind, Function, Notice, Result, Trouble, Value, quoted};

pub use alerts::{Alerts, filled};

use crate::batch::{Batch, internal};

/// Where an expression stands, for its notices.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    alerts: &'a Alerts,
    /// Empty for a condition or a hidden column.
    column: &'a str,
    /// Whether a value that cannot be worked out is simply null.
    is_lenient: bool,
}

impl<'a> Site<'a> {
    pub fn new(alerts: &'a Alerts, column: &'a str) -> Self {
        Self { alerts, column, is_lenient: false }
    }

    pub fn evaluate(&self, expr: &Expr, batch: &Batch) -> Result<Column> {
        let (function, arguments) = match &expr.kind {
            ExprKind::Column(index) => return Ok(batch.column(*index).clone()),
            ExprKind::Literal(Value::Null) => return Ok(nulls(expr, batch)),
            ExprKind::Literal(value) => {
                return Ok(Cells::collect(expr.dtype, [value.clone()]).into_column().new_from_index(0, batch.rows));
            }
            ExprKind::Cast(cast) => {
                return cast::apply(cast, &self.evaluate(&cast.value, batch)?, batch.position, self);
            }
            ExprKind::Call(function, arguments) => (function, arguments),
        };
        let argument = |place: usize| self.evaluate(&arguments[place], batch);
        match function {
            Function::Not => Ok((!self.condition(&arguments[0], batch)?).into_column()),
            Function::IsNull => Ok(argument(0)?.is_null().into_column()),
            Function::And | Function::Or => self.connected(arguments, *function == Function::Or, batch),
            Function::Case => self.case(expr, arguments, batch),
            Function::Coalesce => arguments[1..]
                .iter()
                .try_fold(argument(0)?, |found, next| self.filled_in(found.is_null(), next, &found, batch)),
            Function::Compare(comparison) => compare(&argument(0)?, *comparison, &argument(1)?),
            Function::Arithmetic(operator) => {
                arithmetic::apply(*operator, expr, [&argument(0)?, &argument(1)?], batch.position, self)
            }
            Function::GuardFormula => guard::apply(argument(0)?, batch.position, self),
            Function::Try => Self { is_lenient: true, ..*self }.evaluate(&arguments[0], batch),
            Function::Scalar(function) => scalar::apply(function, expr, batch, self),
        }
    }

    pub fn condition(&self, expr: &Expr, batch: &Batch) -> Result<BooleanChunked> {
        self.evaluate(expr, batch)?.bool().cloned().map_err(internal)
    }

    /// The expression's values in the `open` rows, which are the only ones where it can fail or warn.
    /// What the other rows hold is not defined.
    fn only_in(&self, open: &BooleanChunked, expr: &Expr, batch: &Batch) -> Result<Column> {
        match open.num_trues() {
            0 => Ok(nulls(expr, batch)),
            rows if rows == batch.rows || !expr.can_raise() => self.evaluate(expr, batch),
            _ => Ok(self
                .evaluate(expr, &batch.filter(open, &expr.columns())?)?
                .deposit(open.rechunk().downcast_as_array().values())),
        }
    }

    /// `others`, with the expression's values in the `open` rows.
    fn filled_in(&self, open: BooleanChunked, expr: &Expr, others: &Column, batch: &Batch) -> Result<Column> {
        self.only_in(&open, expr, batch)?.zip_with_same_type(&open, others).map_err(internal)
    }

    fn connected(&self, conditions: &[Expr], is_or: bool, batch: &Batch) -> Result<Column> {
        let mut so_far = self.condition(&conditions[0], batch)?;
        for condition in &conditions[1..] {
            let decided = definitely(if is_or { so_far.clone() } else { !&so_far })?;
            let next = self.only_in(&!decided, condition, batch)?;
            let next = next.bool().map_err(internal)?;
            so_far = if is_or { &so_far | next } else { &so_far & next };
        }
        Ok(so_far.into_column())
    }

    fn case(&self, whole: &Expr, parts: &[Expr], batch: &Batch) -> Result<Column> {
        let (mut result, mut open) = (nulls(whole, batch), self.condition(&Expr::boolean(true), batch)?);
        for branch in parts.chunks(2) {
            let mut taken = open.clone();
            if let [condition, _] = branch {
                taken = &open & &definitely(self.only_in(&open, condition, batch)?.bool().map_err(internal)?.clone())?;
            }
            open = &open & &!&taken;
            result = self.filled_in(taken, &branch[branch.len() - 1], &result, batch)?;
        }
        Ok(result)
    }

    /// The start of a message.
    fn place(&self) -> String {
        if self.column.is_empty() {
            "In a condition or key".into()
        } else {
            format!("In column {}", quoted(self.column))
        }
    }

    fn about(&self, notice: Box<Notice>) -> Box<Notice> {
        if self.column.is_empty() { notice } else { notice.column(self.column) }
    }

    /// Fails, or counts in a warning, the rows in which a call had no value. `example` is the first, written out.
    fn report(&self, trouble: &Trouble, example: String, rows: u64, position: u64) -> Result<()> {
        match trouble {
            _ if self.is_lenient => {}
            Trouble::Fail(why) => {
                let notice =
                    Notice::error("formula.failed", format!("{}, {example} {why}.", self.place())).example(&example);
                let cure = if why.contains("too large") {
                    "CAST a value to decimal or float first"
                } else {
                    "Correct the values"
                };
                return Err(self.about(notice.hint(format!("{cure}, or leave such rows out with if() or CASE."))));
            }
            Trouble::Blank(why) => {
                let message = format!(
                    "{}, the formula gives null in {} where it {why}, such as {}.",
                    self.place(),
                    Check::ROWS,
                    Check::EXAMPLE
                );
                let notice = Notice::warning("formula.no_value", message)
                    .hint("If that is expected, say so with if(), CASE or nullif().");
                self.alerts.raise(self.about(notice), rows, position, Some(example));
            }
        }
        Ok(())
    }
}

fn nulls(expr: &Expr, batch: &Batch) -> Column {
    Column::full_null(PlSmallStr::EMPTY, batch.rows, &held_as(expr.dtype))
}

/// False where it is null.
fn definitely(condition: BooleanChunked) -> Result<BooleanChunked> {
    if condition.has_nulls() { condition.fill_null_with_values(false).map_err(internal) } else { Ok(condition) }
}

fn compare(left: &Column, comparison: Comparison, right: &Column) -> Result<Column> {
    let truths = match comparison {
        Comparison::Equal => left.equal(right),
        Comparison::NotEqual => left.not_equal(right),
        Comparison::Less => left.lt(right),
        Comparison::LessOrEqual => left.lt_eq(right),
        Comparison::Greater => left.gt(right),
        Comparison::GreaterOrEqual => left.gt_eq(right),
        Comparison::Differs => left.not_equal_missing(right),
    };
    truths.map(IntoColumn::into_column).map_err(internal)
}
