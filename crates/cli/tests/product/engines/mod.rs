//! DuckDB and Spark, which `tests/engines/run` provides. The tests that need them are ignored unless asked for.

mod awkward;
mod cases;
mod cluster;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use rowloom_plan::{DataType, TypeName};
use serde_json::{Value as Json, json};

use crate::desk::{Desk, repository};

fn provided(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set: use tests/engines/run"))
}

/// The address of the cluster.
pub fn spark() -> String {
    provided("ROWLOOM_TEST_SPARK")
}

/// Runs exported queries.
pub struct Runner {
    pub dialect: &'static str,
    process: Mutex<(Child, BufReader<ChildStdout>)>,
}

impl Runner {
    pub fn start(dialect: &'static str) -> Self {
        let mut command = Command::new(provided("ROWLOOM_TEST_PYTHON"));
        command.arg(repository().join("tests/engines/ask.py"));
        if dialect == "spark" {
            command.arg(spark());
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self { dialect, process: Mutex::new((child, answers)) }
    }

    /// In the shape of `show`'s JSON.
    pub fn rows(&self, desk: &Desk, sql: &str) -> Result<Json, String> {
        let (mut line, (child, answers)) = (String::new(), &mut *self.process.lock().unwrap());
        writeln!(child.stdin.as_ref().unwrap(), "{}", json!([desk.path(""), sql])).unwrap();
        answers.read_line(&mut line).unwrap();
        let columns =
            serde_json::from_str::<Result<Vec<(String, Json, Vec<Option<String>>)>, String>>(&line).unwrap()?;
        let (mut heads, mut rows) = (Vec::new(), vec![Vec::new(); columns[0].2.len()]);
        for (name, kind, cells) in columns {
            let named = serde_json::from_value::<TypeName>(kind.clone()).map(|name| name.with_scale(0));
            let dtype: DataType =
                named.or(serde_json::from_value(kind.clone())).map_err(|_| format!("{name} is {kind}"))?;
            heads.push(json!({"name": name, "type": dtype.name()}));
            for (row, cell) in rows.iter_mut().zip(&cells) {
                row.push(rowloom_printer::received(cell.as_deref(), dtype).unwrap().text(dtype).map(String::from));
            }
        }
        Ok(json!({"columns": heads, "rows": rows}))
    }

    /// `shown` in the types that this dialect has.
    pub fn expected(&self, mut shown: Json) -> Json {
        let lacking = if self.dialect == "spark" { "time" } else { "empty" };
        let columns = shown["columns"].as_array_mut().unwrap();
        columns.iter_mut().filter(|column| column["type"] == lacking).for_each(|column| column["type"] = json!("text"));
        shown
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let (child, _) = self.process.get_mut().unwrap();
        drop(child.stdin.take());
        _ = child.wait();
    }
}
