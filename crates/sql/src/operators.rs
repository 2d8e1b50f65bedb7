//! The type rules of operators, and of values that must share a type.

use std::collections::HashSet;
use std::sync::Arc;

use rowloom_plan::cell::Reading;
use rowloom_plan::{
    Arithmetic, Comparison, DataType, Expr, Function, MAX_DIGITS, Notice, Result, Scalar, Sql, Value, quoted,
};

use crate::fraction::divided_last;
use crate::functions::call;

/// A bound value. One that was written as text, or came from a parameter, can still take the type that it meets.
#[derive(Clone)]
pub struct Operand {
    pub expr: Expr,
    pub written: Option<String>,
}

impl From<Expr> for Operand {
    fn from(expr: Expr) -> Self {
        Self { expr, written: None }
    }
}

impl Operand {
    pub fn text(text: &str) -> Self {
        Self { expr: Expr::text(text), written: Some(text.to_owned()) }
    }

    /// Typed as a file's cell would be.
    pub fn cell(text: &str) -> Self {
        let reading = Reading::of(&[text]);
        Self { expr: Expr::literal(reading.read(text).into_owned(), reading.dtype), written: Some(text.to_owned()) }
    }

    pub fn dtype(&self) -> DataType {
        self.expr.dtype
    }

    /// Itself, or else what was written read in a type that `suits`.
    pub fn suited(self, suits: impl Fn(DataType) -> bool) -> Self {
        let Some(written) = self.written.as_deref().filter(|_| !suits(self.dtype())) else { return self };
        [Self::cell(written), Self::text(written)]
            .into_iter()
            .find(|other| other.dtype() != DataType::Empty && suits(other.dtype()))
            .unwrap_or(self)
    }
}

pub fn mismatch(message: String) -> Box<Notice> {
    Notice::error("formula.type", message)
        .hint("Convert with CAST(value AS type), or set the column's type in the node before.")
}

/// Gives written values the type of the first value that has one of its own.
fn adapted(operands: Vec<Operand>) -> Vec<Operand> {
    let is_typed = |operand: &&Operand| operand.written.is_none() && operand.dtype() != DataType::Empty;
    let Some(own) = operands
        .iter()
        .find(is_typed)
        .or(operands.iter().find(|operand| operand.dtype() != DataType::Text))
        .map(Operand::dtype)
    else {
        return operands;
    };
    operands.into_iter().map(|operand| operand.suited(|dtype| dtype.common(own).is_some())).collect()
}

/// The values in their common type. If only text holds them all, the second part says what clashed.
pub fn unified(operands: Vec<Operand>) -> (Vec<Expr>, Option<String>) {
    let adapted = adapted(operands.clone());
    let common = DataType::common_of(adapted.iter().map(Operand::dtype));
    let clash = common.is_none().then(|| {
        let mut types: Vec<String> = operands
            .iter()
            .filter(|operand| operand.dtype() != DataType::Empty)
            .map(|operand| operand.dtype().to_string())
            .collect();
        let mut seen = HashSet::new();
        types.retain(|name| seen.insert(name.clone()));
        types.join(" and ")
    });
    let operands = if common.is_some() { adapted } else { operands };
    (operands.into_iter().map(|operand| operand.expr.promoted(common.unwrap_or(DataType::Text))).collect(), clash)
}

/// The values in one type, in which they can be compared.
pub fn comparable(operands: Vec<Operand>) -> Result<Vec<Expr>> {
    let operands = adapted(operands);
    // Comparing with '' asks whether something is blank, which any type can answer.
    let has_blank =
        operands.iter().any(|operand| operand.written.as_deref() == Some("") && operand.dtype() == DataType::Text);
    let common = DataType::common_of(operands.iter().map(Operand::dtype))
        .or(has_blank.then_some(DataType::Text).filter(|_| operands.len() == 2));
    let Some(common) = common else {
        let first = operands.iter().find(|operand| operand.dtype() != DataType::Empty).unwrap_or(&operands[0]);
        let odd = operands.iter().find(|operand| operand.dtype().common(first.dtype()).is_none()).unwrap_or(first);
        let described = |operand: &Operand| {
            operand
                .written
                .as_ref()
                .map_or(operand.dtype().name().noun().into(), |text| format!("the text {}", quoted(text)))
        };
        let notice = mismatch(format!("Cannot compare {} with {}.", described(first), described(odd)));
        return Err(match [first, odd].map(|operand| (operand.written.is_some(), operand.expr.constant().is_some())) {
            [(true, _), _] | [_, (true, _)] => {
                notice.hint("Write a number like 12.50, a date like '2026-03-25', and a time like '13:05'.")
            }
            [_, (_, true)] if first.dtype() == DataType::Text => notice.hint(
                "Give the column a type such as Decimal first. To compare as text, write the value in 'single quotes'.",
            ),
            _ => notice,
        });
    };
    Ok(operands
        .into_iter()
        .map(|operand| if common == DataType::Float { as_float(operand.expr) } else { operand.expr.promoted(common) })
        .collect())
}

pub fn compare(mut left: Operand, comparison: Comparison, mut right: Operand) -> Result<Expr> {
    // A parameter such as 9 may equal the text "9", but as text it would be greater than "100".
    if !matches!(comparison, Comparison::Equal | Comparison::NotEqual | Comparison::Differs) {
        [&mut left, &mut right]
            .into_iter()
            .filter(|side| side.dtype() != DataType::Text)
            .for_each(|side| side.written = None);
    }
    Ok(Expr::call(Function::Compare(comparison), comparable(vec![left, right])?, DataType::Boolean))
}

pub fn in_list(value: Operand, list: Vec<Operand>) -> Result<Expr> {
    let all = comparable([vec![value], list].concat())?;
    let Some(set) = all[1..].iter().map(|item| item.constant().cloned()).collect::<Option<HashSet<Value<'static>>>>()
    else {
        return Ok(Expr::any(all[1..].iter().map(|item| all[0].clone().compare(Comparison::Equal, item.clone()))));
    };
    let absent = if set.contains(&Value::Null) { Value::Null } else { Value::Bool(false) };
    let kernel = Arc::new(kernel(move |values| {
        let set: &HashSet<Value> = &set;
        Ok(if set.contains(&values[0]) { Value::Bool(true) } else { absent.clone() })
    }));
    // The list is in the kernel, and its hash stands in for it as an argument.
    let arguments = vec![all[0].clone(), Expr::text(&rowloom_plan::Hash::of(&&all[1..]).to_string())];
    Ok(Expr::call(
        Function::Scalar(Scalar {
            name: "in",
            takes_nulls: false,
            can_raise: false,
            kernel,
            sql: Sql::Among(all[1..].into()),
        }),
        arguments,
        DataType::Boolean,
    ))
}

/// Helps the compiler see that a closure's result may borrow from its arguments.
pub fn kernel<K: for<'a> Fn(&'a [Value<'a>]) -> std::result::Result<Value<'a>, rowloom_plan::Trouble>>(kernel: K) -> K {
    kernel
}

/// A float to 15 significant digits, as it is taken before it becomes exact. Any other value stays as it is.
pub fn without_noise(value: Expr) -> Result<Expr> {
    if value.dtype == DataType::Float { call("without noise", vec![divided_last(value)]) } else { Ok(value) }
}

/// The nearest float, for results that are floats anyway.
pub fn as_float(number: Expr) -> Expr {
    match (number.dtype, number.constant()) {
        (DataType::Float, _) => number,
        (DataType::Empty, _) | (_, Some(Value::Null)) => Expr::null(DataType::Float),
        (dtype, Some(value)) => Expr::literal(Value::Float(value.float(dtype)), DataType::Float),
        (dtype, None) => {
            let kernel = Arc::new(kernel(move |values| Ok(Value::Float(values[0].float(dtype)))));
            Expr::call(
                Function::Scalar(Scalar {
                    name: "float",
                    takes_nulls: false,
                    can_raise: false,
                    kernel,
                    sql: Sql::Both("#F0"),
                }),
                vec![number],
                DataType::Float,
            )
        }
    }
}

pub fn arithmetic(left: Operand, operator: Arithmetic, right: Operand) -> Result<Expr> {
    use DataType::{Date, Datetime, Empty, Float, Integer, Timestamp};
    let suits = |dtype: DataType| dtype.is_number() || matches!(dtype, Date | Datetime | Timestamp);
    let (left, right) = (left.suited(suits).expr, right.suited(suits).expr);
    let days = |count: Expr, date: Expr| call("date_add", vec![Expr::text("day"), count, date]);
    let dtype = match (left.dtype, operator, right.dtype) {
        (Date | Datetime | Timestamp, Arithmetic::Add, Integer) => return days(right, left),
        (Integer, Arithmetic::Add, Date | Datetime | Timestamp) => return days(left, right),
        (Date | Datetime | Timestamp, Arithmetic::Subtract, Integer) => {
            return days(arithmetic(Expr::integer(0).into(), operator, right.into())?, left);
        }
        (Date, Arithmetic::Subtract, Date) => return call("date_diff", vec![Expr::text("day"), right, left]),
        (Empty, _, other) | (other, _, Empty) if !other.is_number() && (other == Empty || suits(other)) => {
            return Ok(Expr::null(Empty));
        }
        (Empty, _, other) | (other, _, Empty) if other.is_number() => {
            return Ok(Expr::null(if operator == Arithmetic::Divide { Float } else { other }));
        }
        (a, _, b) if !a.is_number() || !b.is_number() => {
            let verb = ["add", "subtract", "multiply", "divide"][operator as usize];
            let notice = mismatch(format!("Cannot {verb} {} and {}.", a.name().noun(), b.name().noun()));
            return Err(match (a, operator) {
                (DataType::Text, Arithmetic::Add) => {
                    notice.hint("Join text with concat(a, b) or a || b. To add numbers held as text, CAST them.")
                }
                (Date | Datetime | Timestamp, _) if b != DataType::Text => {
                    notice.hint("Use date_add and date_diff, or an interval such as INTERVAL 3 DAY.")
                }
                _ => notice,
            });
        }
        (_, Arithmetic::Divide, _) | (Float, ..) | (.., Float) => Float,
        (Integer, _, Integer) => Integer,
        (a, _, b) => {
            let [a, b] = [a, b].map(|dtype| dtype.scale().unwrap_or(0));
            let scale = if operator == Arithmetic::Multiply { a + b } else { a.max(b) };
            if scale > MAX_DIGITS {
                return Err(mismatch(format!(
                    "The product would have {scale} decimal places, and a decimal holds {MAX_DIGITS}."
                ))
                .hint("Round a factor first."));
            }
            DataType::Decimal { scale }
        }
    };
    Ok(Expr::call(Function::Arithmetic(operator), vec![left, right], dtype))
}
