//! The function table. An entry is all there is of a function: its parameters, its help, an example that runs as a
//! test, its type rule, its work and its spelling in SQL.

mod aggregates;
mod calendar;
mod calendar_sql;
mod conditions;
mod date_format_sql;
mod dates;
mod json;
mod numbers;
mod numbers_sql;
mod patterns;
mod regex_sql;
mod signature;
mod text;
mod text_sql;
mod zones;

use std::sync::Arc;

use rowloom_plan::{
    Aggregate, DataType, Expr, Frame, Function, Notice, Result, Scalar, Spelled, Sql, SqlCall, Trouble, Value,
    WindowFunction, names, quoted,
};
use serde::Serialize;
use utoipa::ToSchema;

pub use signature::Kind;

use crate::operators::{Operand, mismatch, unified};
use signature::Parameter;

const TABLE: &[(&str, &[Entry])] = &[
    ("Conditions and nulls", conditions::FUNCTIONS),
    ("Text", text::FUNCTIONS),
    ("Patterns", patterns::FUNCTIONS),
    ("Numbers", numbers::FUNCTIONS),
    ("Dates and times", dates::FUNCTIONS),
    ("JSON", json::FUNCTIONS),
    ("Aggregates", aggregates::AGGREGATES),
    ("Windows", aggregates::WINDOWS),
];

pub struct Entry {
    pub name: &'static str,
    /// What other tools call it.
    aliases: &'static [&'static str],
    parameters: &'static [Parameter],
    /// Empty for the functions behind operators, which are not listed.
    help: &'static str,
    /// A formula and the text of its value. For aggregates and windows, the values over a column `x` of 3, 1, null, 3.
    example: (&'static str, &'static str),
    pub definition: Definition,
    /// Needed by a function that has a kernel, and not by one that is built from others.
    sql: Sql,
}

pub enum Definition {
    Scalar(fn(&mut Call) -> Result<Expr>),
    Aggregate(fn(&Call) -> Result<Aggregate>),
    Window(fn(&Call, Frame) -> Result<WindowFunction>),
}

const fn entry(
    name: &'static str,
    parameters: &'static [Parameter],
    help: &'static str,
    example: (&'static str, &'static str),
    definition: Definition,
) -> Entry {
    Entry { name, aliases: &[], parameters, help, example, definition, sql: Sql::Unspelled("it has no spelling") }
}

const fn scalar(
    name: &'static str,
    parameters: &'static [Parameter],
    help: &'static str,
    example: (&'static str, &'static str),
    bind: fn(&mut Call) -> Result<Expr>,
) -> Entry {
    entry(name, parameters, help, example, Definition::Scalar(bind))
}

/// A call whose arguments fit the function's parameters.
pub struct Call {
    name: &'static str,
    arguments: Vec<Operand>,
    remarks: Remarks,
    sql: Sql,
}

/// What binding a call has found that its writer should know.
#[derive(Default)]
pub struct Remarks {
    /// What made its arguments fall back to text.
    pub clash: Option<String>,
    /// It reads a timestamp's calendar or clock, which another zone would read differently.
    pub works_in_utc: bool,
}

type Outcome<'a> = std::result::Result<Value<'a>, Trouble>;

impl Call {
    fn dtype(&self, place: usize) -> DataType {
        self.arguments[place].dtype()
    }

    fn expr(&self, place: usize) -> Expr {
        self.arguments[place].expr.clone()
    }

    /// The value of an argument whose parameter is constant, if it was given.
    fn constant(&self, place: usize) -> Option<&Value<'static>> {
        self.arguments.get(place)?.expr.constant()
    }

    /// The arguments from `start` on, in their common type.
    fn unified(&mut self, start: usize) -> Vec<Expr> {
        let (values, clash) = unified(self.arguments[start..].to_vec());
        self.remarks.clash = clash;
        values
    }

    fn build(
        &self,
        dtype: DataType,
        takes_nulls: bool,
        can_raise: bool,
        kernel: Arc<rowloom_plan::Kernel>,
    ) -> Result<Expr> {
        let arguments = self.arguments.iter().map(|argument| argument.expr.clone()).collect();
        let scalar = Scalar { name: self.name, takes_nulls, can_raise, kernel, sql: self.sql.clone() };
        Ok(Expr::call(Function::Scalar(scalar), arguments, dtype))
    }

    /// A function that has a value for any arguments, and is null if one of them is.
    fn gives(
        &self,
        dtype: DataType,
        work: impl for<'a> Fn(&'a [Value<'a>]) -> Value<'a> + Send + Sync + 'static,
    ) -> Result<Expr> {
        self.build(dtype, false, false, Arc::new(crate::operators::kernel(move |values| Ok(work(values)))))
    }

    /// One that is also called with nulls.
    fn gives_with_nulls(
        &self,
        dtype: DataType,
        work: impl for<'a> Fn(&'a [Value<'a>]) -> Value<'a> + Send + Sync + 'static,
    ) -> Result<Expr> {
        self.build(dtype, true, false, Arc::new(crate::operators::kernel(move |values| Ok(work(values)))))
    }

    /// One that has no value for some arguments.
    fn tries(
        &self,
        dtype: DataType,
        work: impl for<'a> Fn(&'a [Value<'a>]) -> Outcome<'a> + Send + Sync + 'static,
    ) -> Result<Expr> {
        self.build(dtype, false, true, Arc::new(work))
    }

    fn wrong(&self, message: impl std::fmt::Display, hint: &str) -> Box<Notice> {
        Notice::error("formula.argument", format!("In {}, {message}.", self.name)).hint(hint)
    }
}

impl Entry {
    const fn also(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    const fn spelled(mut self, sql: Sql) -> Self {
        // A constant function may not drop the old value, which holds nothing.
        std::mem::forget(std::mem::replace(&mut self.sql, sql));
        self
    }

    const fn sql(self, template: &'static str) -> Self {
        self.spelled(Sql::Both(template))
    }

    const fn sql_by(self, spell: fn(&SqlCall) -> Spelled) -> Self {
        self.spelled(Sql::By(spell))
    }

    pub fn scalar(&self, arguments: Vec<Operand>) -> Result<(Expr, Remarks)> {
        let (Definition::Scalar(bind), mut call) = (&self.definition, self.call(arguments)?) else {
            return Err(wrong_kind());
        };
        Ok((bind(&mut call)?, call.remarks))
    }

    pub fn aggregate(&self, arguments: Vec<Operand>) -> Result<(Aggregate, Expr)> {
        let (Definition::Aggregate(bind), call) = (&self.definition, self.call(arguments)?) else {
            return Err(wrong_kind());
        };
        Ok((bind(&call)?, call.expr(0)))
    }

    /// Gives too the arguments that are values: what the function is of, and perhaps a default.
    pub fn window(&self, arguments: Vec<Operand>, frame: Frame) -> Result<(WindowFunction, Vec<Operand>)> {
        let (Definition::Window(bind), call) = (&self.definition, self.call(arguments)?) else {
            return Err(wrong_kind());
        };
        let function = bind(&call, frame)?;
        Ok((
            function,
            call.arguments
                .into_iter()
                .zip(self.parameters)
                .filter(|(_, parameter)| !parameter.is_constant)
                .map(|(argument, _)| argument)
                .collect(),
        ))
    }
}

fn wrong_kind() -> Box<Notice> {
    mismatch("The function cannot be used in this way.".into())
}

fn entries() -> impl Iterator<Item = &'static Entry> + Clone {
    TABLE.iter().flat_map(|(_, entries)| *entries)
}

pub fn find(name: &str) -> Result<&'static Entry> {
    let wanted = name.to_lowercase();
    entries().find(|entry| entry.name == wanted || entry.aliases.contains(&wanted.as_str())).ok_or_else(|| {
        let nearest = names::nearest(name, entries().filter(|entry| !entry.help.is_empty()).map(|entry| entry.name));
        let hint = nearest.map_or("The editor's function list, and the manual, have them all.".into(), |nearest| {
            format!("Did you mean {}?", quoted(nearest))
        });
        Notice::error("formula.unknown_function", format!("There is no function {}.", quoted(name))).hint(hint)
    })
}

/// Calls a function that works on one row, for nodes that are built from them.
pub fn call(name: &str, arguments: Vec<Expr>) -> Result<Expr> {
    Ok(find(name)?.scalar(arguments.into_iter().map(Operand::from).collect())?.0)
}

/// An aggregate by its name, with its arguments checked. Gives too the value that it is of.
pub fn aggregate(name: &str, arguments: Vec<Expr>) -> Result<(Aggregate, Expr)> {
    find(name)?.aggregate(arguments.into_iter().map(Operand::from).collect())
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FunctionKind {
    Scalar,
    Aggregate,
    Window,
}

#[derive(Serialize, ToSchema)]
pub struct FunctionInfo {
    pub name: &'static str,
    /// Other names that it answers to.
    pub aliases: Vec<&'static str>,
    pub signature: String,
    pub category: &'static str,
    pub kind: FunctionKind,
    pub help: &'static str,
    /// A formula. Those of aggregates and windows are over a column `x` that holds 3, 1, null, 3.
    pub example: &'static str,
    /// The example's value, or its values in turn.
    pub result: &'static str,
}

pub fn catalogue() -> Vec<FunctionInfo> {
    let info = |category, entry: &Entry| FunctionInfo {
        name: entry.name,
        aliases: entry.aliases.to_vec(),
        signature: entry.signature(),
        category,
        kind: match entry.definition {
            Definition::Scalar(_) => FunctionKind::Scalar,
            Definition::Aggregate(_) => FunctionKind::Aggregate,
            Definition::Window(_) => FunctionKind::Window,
        },
        help: entry.help,
        example: entry.example.0,
        result: entry.example.1,
    };
    TABLE
        .iter()
        .flat_map(|(category, entries)| {
            entries.iter().filter(|entry| !entry.help.is_empty()).map(|entry| info(*category, entry))
        })
        .collect()
}
