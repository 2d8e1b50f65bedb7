//! Calling one of the function table's kernels for each row.

use polars::prelude::Column;
use rowloom_connectors::{Cells, CellsBuilder};
use rowloom_plan::{DataType, Expr, Result, Scalar, Trouble, Value};

use super::Site;
use crate::batch::Batch;

pub fn apply(function: &Scalar, call: &Expr, batch: &Batch, site: &Site) -> Result<Column> {
    let arguments = call.children();
    let mut varying = Vec::new();
    for (place, argument) in arguments.iter().enumerate().filter(|(_, argument)| argument.constant().is_none()) {
        varying.push((place, Cells::of(&site.evaluate(argument, batch)?)));
    }
    let mut values: Vec<Value> =
        arguments.iter().map(|argument| argument.constant().map_or(Value::Null, Value::borrowed)).collect();
    let mut results = CellsBuilder::new(call.dtype, batch.rows);
    let (mut first, mut troubled) = (None, 0);
    for row in 0..batch.rows {
        for (place, cells) in &varying {
            values[*place] = cells.get(row);
        }
        if !function.takes_nulls && values.iter().any(Value::is_null) {
            results.push(Value::Null);
            continue;
        }
        results.push((function.kernel)(&values).unwrap_or_else(|trouble| {
            troubled += 1;
            // A failure outranks any warning before it.
            if !matches!((&first, &trouble), (Some((Trouble::Fail(_), _)), _) | (Some(_), Trouble::Blank(_))) {
                first = Some((trouble, written(function.name, arguments, &values)));
            }
            Value::Null
        }));
    }
    first.map(|(trouble, example)| site.report(&trouble, example, troubled, batch.position)).transpose()?;
    Ok(results.finish().into_column())
}

fn written(name: &str, arguments: &[Expr], values: &[Value]) -> String {
    let shown = |(argument, value): (&Expr, &Value)| match value.text(argument.dtype) {
        Some(text) if argument.dtype == DataType::Text => format!("'{}'", text.chars().take(60).collect::<String>()),
        text => text.map_or("null".into(), String::from),
    };
    // The functions behind casts and nodes have spaces in their names, and mean nothing to a user.
    if name.contains(' ') {
        return shown((&arguments[0], &values[0]));
    }
    format!("{name}({})", arguments.iter().zip(values).map(shown).collect::<Vec<_>>().join(", "))
}
