//! Evaluating expressions on a batch. These are Rowloom's own rules, because Polars' casts round and wrap silently.

mod alerts;
mod cast;
mod guard;

use polars::prelude::{BooleanChunked, Column, IntoColumn, PlSmallStr};
use rowloom_connectors::{Cells, held_as};
use rowloom_plan::{DataType, Expr, ExprKind, Function, Result, Value};

pub use alerts::{Alerts, filled};

use crate::batch::{Batch, internal};

pub fn evaluate(expr: &Expr, batch: &Batch, alerts: &Alerts) -> Result<Column> {
    match &expr.kind {
        ExprKind::Column(index) => Ok(batch.column(*index).clone()),
        ExprKind::Literal(Value::Null) => Ok(Column::full_null(PlSmallStr::EMPTY, batch.rows, &held_as(expr.dtype))),
        ExprKind::Literal(value) => {
            Ok(Cells::collect(expr.dtype, [value.clone()]).into_column().new_from_index(0, batch.rows))
        }
        ExprKind::Cast(cast) => cast::apply(cast, &evaluate(&cast.value, batch, alerts)?, batch.position, alerts),
        ExprKind::Guarded(text, column) => guard::apply(evaluate(text, batch, alerts)?, column, batch.position, alerts),
        ExprKind::Call(function, arguments) => call(
            *function,
            &arguments.iter().map(|argument| evaluate(argument, batch, alerts)).collect::<Result<Vec<_>>>()?,
        ),
    }
}

pub fn condition(expr: &Expr, batch: &Batch, alerts: &Alerts) -> Result<BooleanChunked> {
    evaluate(expr, batch, alerts)?.bool().cloned().map_err(internal)
}

fn call(function: Function, arguments: &[Column]) -> Result<Column> {
    let truth = |index: usize| arguments[index].bool().map_err(internal);
    let each_text = |change: fn(&str) -> std::borrow::Cow<str>| {
        let texts = arguments[0].str().map_err(internal)?.iter();
        Ok(Cells::collect(DataType::Text, texts.map(|text| text.map_or(Value::Null, |text| Value::Text(change(text)))))
            .into_column())
    };
    match function {
        Function::Not => Ok((!truth(0)?).into_column()),
        Function::And => Ok((truth(0)? & truth(1)?).into_column()),
        Function::Or => Ok((truth(0)? | truth(1)?).into_column()),
        Function::IsNull => Ok(arguments[0].is_null().into_column()),
        Function::If => arguments[1].zip_with_same_type(truth(0)?, &arguments[2]).map_err(internal),
        Function::Trim => each_text(|text| text.trim().into()),
        Function::Lower => each_text(|text| text.to_lowercase().into()),
    }
}
