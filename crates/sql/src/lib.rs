//! One language for formulas and queries: SQL, parsed by sqlparser and type-checked into the plan.

mod bind;
mod fraction;
mod functions;
mod operators;
mod parse;
mod query;
mod rename;
mod scope;

use rowloom_plan::{Conversion, Expr, Notice, OpId, Plan, Result, TypeRule};

pub use functions::{FunctionInfo, FunctionKind, aggregate, call, catalogue};
pub use operators::{Operand, compare, in_list};
pub use query::MOST_CROSSED_ROWS;
pub use rename::{Mention, NewName, spelled, with_mentions_renamed, with_names_renamed, with_parameter_renamed};

use bind::Binder;
use parse::Source;
use scope::Relation;

/// What binding needs from the node that it works for.
pub trait Host {
    fn plan(&mut self) -> &mut Plan;

    fn parameter(&self, name: &str) -> Result<String>;

    fn notify(&mut self, notice: Box<Notice>);

    /// Settles what a rule leaves open, such as a decimal's places, from the values of an operator's only column.
    fn conversion(&mut self, values: OpId, rule: &TypeRule) -> Result<Conversion>;

    fn count(&mut self, op: OpId) -> Result<u64>;

    /// Is told of each place where the text names a column, so that a rename can be followed.
    fn mention(&mut self, mention: Mention);
}

/// Some text in the language, and where it stands among a node's settings.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub path: &'a str,
}

/// Binds a formula over the first `width` columns of `input`. Window functions add hidden columns after those, so it
/// gives the operator that the expression is over. `name` is what the result will be called.
pub fn formula(host: &mut dyn Host, text: Text, name: &str, input: OpId, width: usize) -> Result<(OpId, Expr)> {
    over_table(host, text, input, width, |binder, syntax| {
        binder.name = name.to_owned();
        binder.value(syntax)
    })
}

/// Binds a formula that must be true or false.
pub fn condition(host: &mut dyn Host, text: Text, input: OpId, width: usize) -> Result<(OpId, Expr)> {
    over_table(host, text, input, width, |binder, syntax| binder.condition(syntax))
}

fn over_table(
    host: &mut dyn Host,
    text: Text,
    input: OpId,
    width: usize,
    bind: impl FnOnce(&mut Binder, &sqlparser::ast::Expr) -> Result<Expr>,
) -> Result<(OpId, Expr)> {
    let source = Source::new(text);
    let syntax = source.parse(|parser| parser.parse_expr())?;
    let mut relation = Relation::of(host.plan(), input, None);
    relation.columns.truncate(width);
    let mut binder = Binder::new(host, &source, relation, None);
    let expr = bind(&mut binder, &syntax)?;
    Ok((binder.relation.op, expr))
}

/// Binds one query over the named tables, which are all that it can reach.
pub fn query(host: &mut dyn Host, text: Text, tables: Vec<(String, OpId)>) -> Result<OpId> {
    let source = Source::new(text);
    query::Queries { host, source: &source, tables }.statement(&source.parse(|parser| parser.parse_statement())?)
}
