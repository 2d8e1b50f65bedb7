use polars::prelude::Column;
use rowloom_connectors::Cells;
use rowloom_plan::cell::runs_as_formula;
use rowloom_plan::{Check, DataType, Result, Value, formula_warning, quoted};

use super::Site;

pub fn apply(column: Column, position: u64, site: &Site) -> Result<Column> {
    let (name, alerts) = (site.column, site.alerts);
    let Cells::Text(texts) = Cells::of(&column) else { return Ok(column) };
    // A view holds its text's first bytes, so nearly every batch is cleared without looking at the text itself.
    let is_plain = |first: u8| first.is_ascii_alphanumeric() | (first == 0);
    if texts.views().iter().fold(true, |plain, view| plain & is_plain(view.prefix as u8)) {
        return Ok(column);
    }
    let mut formulas = texts.non_null_values_iter().filter(|text| runs_as_formula(text));
    let Some(first) = formulas.next() else { return Ok(column) };
    let what = format!("text such as {} in {} of column {}", Check::EXAMPLE, Check::ROWS, quoted(name));
    alerts.raise(formula_warning(name, &what), 1 + formulas.count() as u64, position, Some(first.to_owned()));
    let guarded = |text| Value::Text(if runs_as_formula(text) { format!("'{text}").into() } else { text.into() });
    Ok(Cells::collect(DataType::Text, texts.iter().map(|text| text.map_or(Value::Null, guarded))).into_column())
}
