//! Typed expressions over one row. Columns are named by position, and every cast is explicit.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::{Conversion, DataType, Sql, Value};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub dtype: DataType,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum ExprKind {
    Column(usize),
    Literal(Value<'static>),
    Cast(Box<Cast>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cast {
    pub value: Expr,
    pub conversion: Conversion,
    pub misfit: Misfit,
    pub reason: Reason,
}

/// What becomes of a value that does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Misfit {
    Fail,
    /// It becomes null, and is counted in a warning.
    Blank,
    /// It becomes null. For hidden columns, whose values nobody sees.
    Ignore,
}

/// Why a value is converted, which decides what the user is told to do about one that does not fit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Reason {
    CommonType,
    Override { column: String, setting: &'static str },
    Formula,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Function {
    Not,
    /// Like `Or`, `Case` and `Coalesce`, it looks at an argument only in the rows that the earlier ones left open.
    And,
    Or,
    /// Each condition and then its value, and last the value for the other rows.
    Case,
    Coalesce,
    IsNull,
    /// Of two values of one type.
    Compare(Comparison),
    /// Of two numbers of any types. Exact unless the result is a float.
    Arithmetic(Arithmetic),
    /// Text with a leading `'` if a spreadsheet would run it. Such cells are counted in a warning.
    GuardFormula,
    /// Its argument, with nulls where that would fail or warn.
    Try,
    Scalar(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Never null: a null differs from any value, and not from another null.
    Differs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// Why a function has no value for a row. Each holds the end of a sentence that starts with the call.
pub enum Trouble {
    Fail(&'static str),
    /// The value is null, and the row is counted in a warning.
    Blank(&'static str),
}

pub type Kernel = dyn for<'a> Fn(&'a [Value<'a>]) -> Result<Value<'a>, Trouble> + Send + Sync;

/// A function that works on one row at a time. Its name and its arguments must decide all that it does.
#[derive(Clone, Serialize)]
pub struct Scalar {
    pub name: &'static str,
    /// Otherwise a null argument gives null without a call.
    pub takes_nulls: bool,
    pub can_raise: bool,
    #[serde(skip)]
    pub kernel: Arc<Kernel>,
    #[serde(skip)]
    pub sql: Sql,
}

impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Expr {
    pub fn column(index: usize, dtype: DataType) -> Self {
        Self { kind: ExprKind::Column(index), dtype }
    }

    pub fn literal(value: Value<'static>, dtype: DataType) -> Self {
        Self { kind: ExprKind::Literal(value), dtype }
    }

    pub fn null(dtype: DataType) -> Self {
        Self::literal(Value::Null, dtype)
    }

    pub fn text(text: &str) -> Self {
        Self::literal(Value::Text(text.to_owned().into()), DataType::Text)
    }

    pub fn integer(value: i64) -> Self {
        Self::literal(Value::Int(value), DataType::Integer)
    }

    pub fn boolean(truth: bool) -> Self {
        Self::literal(Value::Bool(truth), DataType::Boolean)
    }

    pub fn call(function: Function, arguments: Vec<Self>, dtype: DataType) -> Self {
        Self { kind: ExprKind::Call(function, arguments), dtype }
    }

    pub fn constant(&self) -> Option<&Value<'static>> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    pub fn negated(self) -> Self {
        Self::call(Function::Not, vec![self], DataType::Boolean)
    }

    pub fn and(self, other: Self) -> Self {
        Self::all([self, other])
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::connected(Function::And, conditions.into_iter().collect(), true)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::connected(Function::Or, conditions.into_iter().collect(), false)
    }

    fn connected(function: Function, mut conditions: Vec<Self>, of_none: bool) -> Self {
        if conditions.len() > 1 {
            Self::call(function, conditions, DataType::Boolean)
        } else {
            conditions.pop().unwrap_or(Self::boolean(of_none))
        }
    }

    pub fn null_test(self) -> Self {
        Self::call(Function::IsNull, vec![self], DataType::Boolean)
    }

    /// A condition that is false where this one is null.
    pub fn holds(self) -> Self {
        self.or_else(Self::boolean(false))
    }

    pub fn or_else(self, other: Self) -> Self {
        let dtype = self.dtype;
        Self::call(Function::Coalesce, vec![self, other], dtype)
    }

    pub fn when(condition: Self, value: Self, otherwise: Self) -> Self {
        let dtype = value.dtype;
        Self::call(Function::Case, vec![condition, value, otherwise], dtype)
    }

    /// This value where the condition is true, and otherwise null.
    pub fn only_if(self, condition: Self) -> Self {
        let otherwise = Self::null(self.dtype);
        Self::when(condition, self, otherwise)
    }

    /// This value, or null where working it out would fail or warn.
    pub fn tried(self) -> Self {
        let dtype = self.dtype;
        if self.can_raise() { Self::call(Function::Try, vec![self], dtype) } else { self }
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        Self::call(Function::Compare(comparison), vec![self, other], DataType::Boolean)
    }

    pub fn cast(self, conversion: Conversion, misfit: Misfit, reason: Reason) -> Self {
        let dtype = conversion.to;
        match self.constant().and_then(|value| conversion.apply(value.clone(), self.dtype)) {
            _ if self.dtype == dtype => self,
            Some(value) => Self::literal(value, dtype),
            None => Self { kind: ExprKind::Cast(Box::new(Cast { value: self, conversion, misfit, reason })), dtype },
        }
    }

    /// Converts to a common type. A value that would change is an error.
    pub fn promoted(self, to: DataType) -> Self {
        self.cast(Conversion::to(to), Misfit::Fail, Reason::CommonType)
    }

    pub fn children(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) => &[],
            ExprKind::Cast(cast) => std::slice::from_ref(&cast.value),
            ExprKind::Call(_, arguments) => arguments,
        }
    }

    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    pub fn columns(&self) -> Vec<usize> {
        let mut columns = match self.kind {
            ExprKind::Column(index) => vec![index],
            _ => self.children().iter().flat_map(Self::columns).collect(),
        };
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// The same expression over columns at other positions.
    pub fn renumbered(self, place: &impl Fn(usize) -> usize) -> Self {
        self.substituted(&|index, dtype| Self::column(place(index), dtype))
    }

    /// The same expression with a `value` of the same type in place of each column.
    pub fn substituted(mut self, value: &impl Fn(usize, DataType) -> Self) -> Self {
        self.kind = match self.kind {
            ExprKind::Column(index) => value(index, self.dtype).kind,
            ExprKind::Cast(cast) => ExprKind::Cast(Box::new(Cast { value: cast.value.substituted(value), ..*cast })),
            ExprKind::Call(function, arguments) => {
                ExprKind::Call(function, arguments.into_iter().map(|argument| argument.substituted(value)).collect())
            }
            literal => literal,
        };
        self
    }

    /// Whether some data could make this fail or warn. If so, it runs even when nothing reads its result,
    /// so that a workflow's notices do not depend on what comes later.
    pub fn can_raise(&self) -> bool {
        let itself = match &self.kind {
            ExprKind::Cast(cast) => cast.misfit != Misfit::Ignore && !cast.conversion.always_fits(cast.value.dtype),
            ExprKind::Call(Function::Try, _) => return false,
            ExprKind::Call(Function::Scalar(scalar), _) => scalar.can_raise,
            ExprKind::Call(function, _) => matches!(function, Function::Arithmetic(_) | Function::GuardFormula),
            _ => false,
        };
        itself || self.children().iter().any(Self::can_raise)
    }
}
