//! Calls of functions, also those that SQL spells with words, such as `SUBSTRING(a FROM 2)`.

use rowloom_plan::{Aggregate, Expr, Notice, Result, quoted};
use sqlparser::ast::{
    self, CeilFloorKind, DateTimeField, Expr as Sql, FunctionArg, FunctionArgExpr, FunctionArguments, TrimWhereField,
};

use super::Binder;
use crate::functions::{self, Definition, Entry, Kind};
use crate::operators::Operand;
use crate::parse::{refuse, unsupported};

/// The function, if this is an aggregate of a group rather than of a window.
pub fn aggregate_of(syntax: &Sql) -> Option<&ast::Function> {
    let Sql::Function(function) = syntax else { return None };
    let entry = functions::find(&function.name.to_string()).ok()?;
    (function.over.is_none() && matches!(entry.definition, Definition::Aggregate(_))).then_some(function)
}

pub(super) fn works_in_utc(what: &str) -> Box<Notice> {
    Notice::warning(
        "formula.utc",
        format!(
            "{what} works in UTC on a timestamp, where the day may not be the local one. to_zone gives local time."
        ),
    )
    .hint("Wrap the timestamp, as in to_zone(paid, 'America/New_York'). If UTC is meant, write to_zone(paid, 'UTC').")
}

impl Binder<'_> {
    pub(super) fn apply(&mut self, name: &str, arguments: Vec<Operand>) -> Result<Expr> {
        let (value, remarks) = functions::find(name)?.scalar(arguments)?;
        self.warn_of(remarks.clash);
        if remarks.works_in_utc {
            self.host.notify(works_in_utc(name));
        }
        Ok(value)
    }

    pub(super) fn function(&mut self, syntax: &Sql) -> Result<Expr> {
        let one = Sql::value(ast::Value::Number("1".into(), false));
        let plain = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        let (name, arguments): (&str, Vec<&Sql>) = match syntax {
            Sql::Function(function) => return self.named_function(function),
            Sql::Extract { field, expr, .. } => {
                let arguments = vec![Operand::text(field.to_string().trim_matches('\'')), self.operand(expr)?];
                return self.apply("date_part", arguments);
            }
            Sql::Ceil { expr, field } if *field == plain => ("ceil", vec![expr]),
            Sql::Floor { expr, field } if *field == plain => ("floor", vec![expr]),
            Sql::Position { expr, r#in } => ("position", vec![expr, r#in]),
            Sql::Substring { expr, substring_from, substring_for, .. } => (
                "substring",
                [expr, substring_from.as_deref().unwrap_or(&one)].into_iter().chain(substring_for.as_deref()).collect(),
            ),
            Sql::Trim { trim_where, trim_what, expr, trim_characters } => {
                let name = match trim_where {
                    Some(TrimWhereField::Leading) => "ltrim",
                    Some(TrimWhereField::Trailing) => "rtrim",
                    _ => "trim",
                };
                (
                    name,
                    [&**expr].into_iter().chain(trim_what.as_deref()).chain(trim_characters.iter().flatten()).collect(),
                )
            }
            Sql::Subquery(_) => {
                return Err(unsupported("A subquery as a value")
                    .hint("Join to it in FROM, or use a window such as max(x) OVER ()."));
            }
            Sql::Exists { .. } => return Err(unsupported("EXISTS").hint("Use key IN (SELECT …), or a join.")),
            Sql::Interval(_) => {
                return Err(unsupported("An interval by itself").hint("Add it to a date, or subtract it from one."));
            }
            other => return Err(unsupported(quoted(&other.to_string()))),
        };
        let arguments = self.operands(arguments)?;
        self.apply(name, arguments)
    }

    fn named_function(&mut self, function: &ast::Function) -> Result<Expr> {
        let entry =
            functions::find(&function.name.to_string()).map_err(|fault| self.source.at(&function.name, fault))?;
        match (&entry.definition, &function.over) {
            (Definition::Scalar(_), None) => {
                refuse([(
                    function.filter.is_some() || is_distinct(function),
                    &format!("DISTINCT or FILTER in {}", entry.name),
                )])?;
                let arguments = self.arguments(entry, function)?;
                self.apply(entry.name, arguments)
            }
            (Definition::Scalar(_), Some(_)) => Err(unsupported(format!("OVER after {}", entry.name))
                .hint("Only aggregates and window functions take OVER.")),
            (Definition::Aggregate(_), None) => {
                let hint = if self.tables.is_some() {
                    "An aggregate can stand in SELECT, HAVING or ORDER BY, and not inside another."
                } else {
                    "Add OVER () to use all rows, or OVER (PARTITION BY column) for each group. To get one row for each group, use Summarize."
                };
                Err(Notice::error(
                    "formula.aggregate",
                    format!("{} sums up many rows, and cannot stand here.", entry.name),
                )
                .hint(hint))
            }
            _ => self.window(entry, function),
        }
    }

    pub(super) fn arguments(&mut self, entry: &Entry, function: &ast::Function) -> Result<Vec<Operand>> {
        let (list, has_clauses) = match &function.args {
            FunctionArguments::None => (&[][..], false),
            FunctionArguments::List(list) => (&list.args[..], !list.clauses.is_empty()),
            FunctionArguments::Subquery(_) => return Err(unsupported("A subquery as an argument")),
        };
        if has_clauses {
            let hint = "Aggregates follow the order of their rows, so order those in a subquery first. To skip nulls in a window, use fill_down.";
            return Err(unsupported("ORDER BY or IGNORE NULLS inside a function's brackets").hint(hint));
        }
        refuse([
            (!function.within_group.is_empty(), "WITHIN GROUP"),
            (function.null_treatment.is_some(), "IGNORE NULLS or RESPECT NULLS"),
            (function.parameters != FunctionArguments::None, "A second pair of brackets after a function"),
        ])?;
        let bind = |(place, argument): (usize, &FunctionArg)| match argument {
            _ if let Some(unit) = bare_unit(entry, place, argument) => Ok(Operand::text(&unit.value)),
            FunctionArg::Unnamed(FunctionArgExpr::Expr(syntax)) => self.operand(syntax),
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard) if entry.name == "count" => Ok(Expr::boolean(true).into()),
            other => Err(unsupported(format!("The argument {other}"))),
        };
        list.iter().enumerate().map(bind).collect()
    }

    /// An aggregate, and the value that it is of.
    pub fn measure(&mut self, function: &ast::Function) -> Result<(Aggregate, Expr)> {
        let entry = functions::find(&function.name.to_string())?;
        let arguments = self.arguments(entry, function)?;
        let (mut aggregate, mut value) = entry.aggregate(arguments)?;
        if let Some(filter) = &function.filter {
            refuse([(
                matches!(aggregate, Aggregate::First | Aggregate::Last),
                &format!("FILTER after {}", entry.name),
            )])?;
            value = value.only_if(self.condition(filter)?);
        }
        if is_distinct(function) {
            aggregate = Aggregate::Distinct(Box::new(aggregate));
        }
        Ok((aggregate, value))
    }
}

pub(super) fn is_distinct(function: &ast::Function) -> bool {
    matches!(&function.args, FunctionArguments::List(list) if list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct))
}

/// A unit needs no quotes: `date_add(month, 1, day)`.
fn bare_unit<'a>(entry: &Entry, place: usize, argument: &'a FunctionArg) -> Option<&'a ast::Ident> {
    let FunctionArg::Unnamed(FunctionArgExpr::Expr(Sql::Identifier(unit))) = argument else { return None };
    entry.parameter(place).filter(|wanted| wanted.kind == Kind::Unit).map(|_| unit)
}

/// The words among a call's arguments that are units, and so no columns.
pub fn bare_units(call: &ast::Function) -> impl Iterator<Item = &ast::Ident> {
    let entry = functions::find(&call.name.to_string()).ok();
    let arguments = if let FunctionArguments::List(list) = &call.args { &list.args[..] } else { &[] };
    arguments.iter().enumerate().filter_map(move |(place, argument)| bare_unit(entry?, place, argument))
}
