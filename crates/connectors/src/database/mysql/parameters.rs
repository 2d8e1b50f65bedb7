//! Binding a query's parameters. MySQL compares text with a number as numbers, so that 2101 would match `02101`. A
//! parameter is therefore sent as it was written where it meets text, which only the server can tell. But as text, 9
//! would be greater than `10`, so one that is compared by order keeps its type.

use mysql_async::consts::ColumnType::*;
use mysql_async::prelude::Queryable;
use mysql_async::{Error, Statement, Value as Cell};
use rowloom_plan::{DataType, Result, Value};

use super::read::type_of;
use super::{Mysql, failed};
use crate::database::Session;
use crate::database::query::{self, Template};
use crate::network::wait;

/// `statement` is the query with a `?` for each value. Gives the SQL to run, and its values.
pub fn bind(server: &Mysql, query: &Template, statement: &Statement) -> Result<(String, Vec<Cell>)> {
    let (mut placeholders, mut values) = (Vec::new(), Vec::new());
    for (place, text) in query.values.iter().enumerate() {
        let (value, dtype) = query::typed(text);
        let keeps_type = if text.is_empty() { query.uses[place].expects_null } else { query.uses[place].is_ordered };
        let is_text = dtype == DataType::Text || !keeps_type && meets_text(server, query, statement, place)?;
        placeholders.push(match dtype {
            // As text, it would be a float in any sum.
            DataType::Decimal { scale } if !is_text => format!("CAST(? AS DECIMAL(65, {scale}))"),
            _ => "?".into(),
        });
        values.push(match (value, dtype) {
            _ if is_text => Cell::from(text),
            (Value::Int(number), DataType::Integer) => number.into(),
            (Value::Float(number), _) => number.into(),
            (Value::Bool(truth), _) => truth.into(),
            (value, DataType::Timestamp) => Cell::from(value.text(DataType::Datetime).as_deref()),
            (value, dtype) => Cell::from(value.text(dtype).as_deref()),
        });
    }
    Ok((query.with(|place| placeholders[place].clone()), values))
}

fn meets_text(server: &Mysql, query: &Template, statement: &Statement, place: usize) -> Result<bool> {
    if server.session().server_version() >= (8, 0, 22) && !server.is_mariadb()? {
        is_typed_as_text(server, query, statement, place)
    } else {
        clashes_with_text(server, query, place)
    }
}

/// MySQL works out each placeholder's type, but takes one that meets nothing for text too. So the other numbers are
/// written out, and this one is no text if writing it out as well changes the type of a result.
fn is_typed_as_text(server: &Mysql, query: &Template, statement: &Statement, place: usize) -> Result<bool> {
    let is_number = |other: usize| query::typed(&query.values[other]).1.is_number();
    let prepare = |this: &str| {
        let others = |other| if is_number(other) { "1" } else { "?" };
        match wait(server.session().prep(query.with(|at| if at == place { this } else { others(at) }.into()))) {
            Err(Error::Server(_)) => Ok(None),
            prepared => prepared.map(Some).map_err(failed),
        }
    };
    let results = |trial: &Statement| Vec::from_iter(trial.columns().iter().map(type_of));
    let wanted = match (prepare("?")?, prepare("1")?) {
        (Some(open), Some(written)) if results(&open) != results(&written) => return Ok(false),
        (Some(open), _) => open.params()[(0..place).filter(|other| !is_number(*other)).count()].column_type(),
        (None, _) => statement.params()[place].column_type(),
    };
    let texts = [MYSQL_TYPE_VARCHAR, MYSQL_TYPE_VAR_STRING, MYSQL_TYPE_STRING, MYSQL_TYPE_ENUM, MYSQL_TYPE_SET];
    let long_texts = [MYSQL_TYPE_TINY_BLOB, MYSQL_TYPE_BLOB, MYSQL_TYPE_MEDIUM_BLOB, MYSQL_TYPE_LONG_BLOB];
    Ok(texts.contains(&wanted) || long_texts.contains(&wanted))
}

/// MariaDB does not, but it refuses to prepare a query that compares text with a mix of two collations.
fn clashes_with_text(server: &Mysql, query: &Template, place: usize) -> Result<bool> {
    const CLASH_OF_TWO: u16 = 1267;
    const CLASH_OF_MORE: [u16; 2] = [1270, 1271];
    server.execute("SET @one = '' COLLATE utf8mb4_danish_ci, @other = '' COLLATE utf8mb4_turkish_ci")?;
    let trial = query.with(|other| if other == place { "concat(@one, @other)" } else { "?" }.into());
    match wait(server.session().prep(trial)) {
        Ok(_) => Ok(false),
        // Another placeholder's collation is ignorable.
        Err(Error::Server(said)) if said.code == CLASH_OF_TWO => Ok(!said.message.contains("IGNORABLE")),
        Err(Error::Server(said)) => Ok(CLASH_OF_MORE.contains(&said.code)),
        Err(fault) => Err(failed(fault)),
    }
}
