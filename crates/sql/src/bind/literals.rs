use rowloom_plan::cell::DecimalMark;
use rowloom_plan::cell::number::parse_forced;
use rowloom_plan::{DataType, Expr, MAX_DIGITS, Notice, Result, Value, quoted};
use sqlparser::ast::{self, Expr as Sql};

use super::Binder;
use crate::operators::Operand;
use crate::parse::unsupported;

impl Binder<'_> {
    pub(super) fn literal(&mut self, value: &ast::Value) -> Result<Operand> {
        match value {
            ast::Value::Number(digits, _) => number(digits).map(Operand::from),
            ast::Value::SingleQuotedString(text) | ast::Value::NationalStringLiteral(text) => Ok(Operand::text(text)),
            ast::Value::Boolean(truth) => Ok(Expr::boolean(*truth).into()),
            ast::Value::Null => Ok(Expr::null(DataType::Empty).into()),
            // The Filter's builder leaves this where a value is still to come.
            ast::Value::Placeholder(written) if written == "?" => {
                Err(Notice::error("config.missing", "Fill in the missing value."))
            }
            ast::Value::Placeholder(written) => {
                match written.strip_prefix("${").and_then(|name| name.strip_suffix('}')) {
                    Some(name) => Ok(Operand::cell(&self.host.parameter(name)?)),
                    None => Err(unsupported(quoted(written)).hint("A parameter is written ${name}.")),
                }
            }
            other => Err(unsupported(format!("The value {other}"))),
        }
    }

    pub(super) fn warn_of_quoted_parameter(&mut self, value: &ast::ValueWithSpan) {
        let ast::Value::SingleQuotedString(text) = &value.value else { return };
        let mut names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        if let Some(name) = names.find(|name| self.host.parameter(name).is_ok()) {
            let notice = Notice::warning(
                "formula.quoted_parameter",
                format!("Inside quotes, ${{{name}}} is plain text and not the parameter's value."),
            );
            self.host.notify(
                self.source
                    .point(value.span, notice.hint(format!("Write it outside them, as in '%' || ${{{name}}} || '%'."))),
            );
        }
    }

    /// The counts and units of `INTERVAL 3 DAY`, `INTERVAL '3' DAY` or `INTERVAL '1 month 3 days'`.
    pub(super) fn interval(&mut self, interval: &ast::Interval) -> Result<Vec<(Operand, String)>> {
        let (count, words): (Operand, _) = (self.operand(&interval.value)?, &interval.leading_field);
        match (words, &interval.last_field, &count.written) {
            (Some(unit), None, _) => Ok(vec![(count, unit.to_string())]),
            (None, None, Some(text))
                if text.split_whitespace().count().is_multiple_of(2) && !text.trim().is_empty() =>
            {
                let words: Vec<&str> = text.split_whitespace().collect();
                Ok(words.chunks(2).map(|pair| (Operand::cell(pair[0]), pair[1].to_owned())).collect())
            }
            _ => Err(unsupported(Sql::Interval(interval.clone()))
                .hint("Write it like INTERVAL 3 DAY or INTERVAL '1 month 3 days'.")),
        }
    }
}

/// A number with a point is an exact decimal, and only one with an exponent is a float.
pub fn number(digits: &str) -> Result<Expr> {
    let too_large = || {
        Notice::error("formula.number", format!("The number {digits} is too large or too long."))
            .hint("A decimal holds 38 digits.")
    };
    if digits.contains(['e', 'E']) {
        let float = digits.parse::<f64>().ok().filter(|float| float.is_finite()).ok_or_else(too_large)?;
        return Ok(Expr::literal(Value::Float(float), DataType::Float));
    }
    let number = parse_forced(digits, DecimalMark::Point)
        .filter(|number| number.scale <= MAX_DIGITS.into())
        .ok_or_else(too_large)?;
    Ok(match number.integer().filter(|_| !digits.contains('.')) {
        Some(whole) => Expr::integer(whole),
        None => Expr::literal(Value::Wide(number.units), DataType::Decimal { scale: number.scale as u8 }),
    })
}
