use rowloom_plan::{
    Conversion, DataType, Expr, MAX_DIGITS, Misfit, Notice, Reason, Result, TypeName, TypeOverride, names, quoted,
};
use sqlparser::ast;

use super::Binder;
use super::calls::works_in_utc;
use crate::functions::call;
use crate::operators::{Operand, without_noise};
use crate::parse::unsupported;

const NAMES: &[(TypeName, &[&str])] = &[
    (TypeName::Text, &["text", "varchar", "string", "char", "character", "character varying", "nvarchar"]),
    (TypeName::Integer, &["integer", "int", "bigint", "smallint", "tinyint", "int4", "int8", "int64"]),
    (TypeName::Decimal, &["decimal", "numeric", "number", "dec"]),
    (TypeName::Float, &["float", "double", "double precision", "real", "float8", "float64"]),
    (TypeName::Boolean, &["boolean", "bool"]),
    (TypeName::Date, &["date"]),
    (TypeName::Time, &["time"]),
    (TypeName::Datetime, &["datetime", "timestamp without time zone"]),
    (TypeName::Timestamp, &["timestamp", "timestamptz", "timestamp with time zone"]),
];

impl Binder<'_> {
    /// Converts as a type override does. Naming a decimal's places asks for rounding, and a date or a time is that part
    /// of a datetime, as in all SQL.
    pub(super) fn cast(&mut self, value: Operand, target: &ast::DataType, blanks_misfits: bool) -> Result<Expr> {
        let written = target.to_string().to_lowercase();
        let (name, sizes) = written.split_once('(').unwrap_or((&written, ""));
        let to = NAMES.iter().find(|(_, spellings)| spellings.contains(&name.trim())).map(|(to, _)| *to).ok_or_else(
            || {
                let hint = names::suggestion(name, NAMES.iter().map(|(_, spellings)| spellings[0]), "types");
                Notice::error("formula.unknown_type", format!("There is no type {}.", quoted(name))).hint(hint)
            },
        )?;
        // A parameter is converted from what was written, so that 1.10 as text keeps its zero.
        let mut value =
            value.written.as_deref().filter(|written| !written.is_empty()).map_or(value.expr.clone(), Expr::text);
        if matches!(value.dtype, DataType::Datetime | DataType::Timestamp)
            && matches!(to, TypeName::Date | TypeName::Time)
        {
            return self.apply(&to.to_string(), vec![value.into()]);
        }
        if value.dtype == DataType::Timestamp && to == TypeName::Datetime {
            self.host.notify(works_in_utc("A cast to datetime"));
        }
        let places = (to == TypeName::Decimal && !sizes.is_empty())
            .then(|| sizes.trim_end_matches(')').split_once(',').map_or(Ok(0), |(_, places)| places.trim().parse()));
        let conversion = match places {
            Some(Ok(scale @ 0..=MAX_DIGITS)) => {
                if value.dtype.is_number() {
                    value = call("round", vec![value, Expr::integer(scale.into())])?;
                }
                Conversion::to(DataType::Decimal { scale })
            }
            Some(_) => {
                return Err(Notice::error("formula.unknown_type", format!("A decimal has 0 to {MAX_DIGITS} places."))
                    .hint("Write it like decimal(18, 2)."));
            }
            None => {
                if matches!(to, TypeName::Integer | TypeName::Decimal) {
                    value = without_noise(value)?;
                }
                let plan = self.host.plan();
                let start = self.sides.map_or(0, |[left, _]| plan[left].fields.len());
                let (rows, skipped) = match (&value.columns()[..], self.sides) {
                    ([], _) => (plan.one_row(), 0),
                    (_, None) => (self.relation.op, 0),
                    ([.., last], Some([left, _])) if *last < start => (left, 0),
                    ([first, ..], Some([_, right])) if *first >= start => (right, start),
                    _ if matches!(to, TypeName::Text | TypeName::Integer | TypeName::Float) => (self.relation.op, 0),
                    _ => return Err(unsupported(format!("After ON, a cast to {to} of both sides at once"))),
                };
                // The values are looked at in every row, also those where a CASE keeps this cast from running.
                let values = plan.project(
                    rows,
                    vec![(self.name.clone(), value.clone().tried().renumbered(&|index| index - skipped))],
                );
                self.host.conversion(values, &TypeOverride::Name(to).rule()).map_err(|fault| {
                    match fault.code.as_str() {
                        "type.ambiguous_date" => {
                            fault.hint("Use parse_date with a format such as '%d/%m/%Y', '%m/%d/%Y' or '%y/%m/%d'.")
                        }
                        _ => fault,
                    }
                })?
            }
        };
        let converted =
            value.cast(conversion, if blanks_misfits { Misfit::Blank } else { Misfit::Fail }, Reason::Formula);
        match sizes
            .split([',', ')'])
            .next()
            .and_then(|digits| digits.trim().parse().ok())
            .filter(|_| to == TypeName::Decimal)
        {
            Some(digits @ ..38) => call(
                "with at most so many digits",
                vec![converted, Expr::integer(digits), Expr::boolean(blanks_misfits)],
            ),
            _ => Ok(converted),
        }
    }
}
