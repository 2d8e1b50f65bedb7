//! Typed expressions over one row. Columns are named by position, and every cast is explicit.

use serde::Serialize;

use crate::{Conversion, DataType, Value};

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
    /// Text with a leading `'` if a spreadsheet would run it. Such cells are counted in a warning that names the column.
    Guarded(Box<Expr>, String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cast {
    pub value: Expr,
    pub conversion: Conversion,
    pub misfit: Misfit,
    /// The column and the setting that notices name.
    pub column: String,
    pub setting: Option<&'static str>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Function {
    Not,
    And,
    Or,
    IsNull,
    /// The second argument where the first is true, and otherwise the third.
    If,
    Trim,
    Lower,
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

    pub fn boolean(truth: bool) -> Self {
        Self::literal(Value::Bool(truth), DataType::Boolean)
    }

    pub fn call(function: Function, arguments: Vec<Self>, dtype: DataType) -> Self {
        Self { kind: ExprKind::Call(function, arguments), dtype }
    }

    pub fn negated(self) -> Self {
        Self::call(Function::Not, vec![self], DataType::Boolean)
    }

    pub fn and(self, other: Self) -> Self {
        Self::call(Function::And, vec![self, other], DataType::Boolean)
    }

    pub fn null_test(self) -> Self {
        Self::call(Function::IsNull, vec![self], DataType::Boolean)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions
            .into_iter()
            .reduce(|a, b| Self::call(Function::Or, vec![a, b], DataType::Boolean))
            .unwrap_or(Self::boolean(false))
    }

    pub fn cast(self, conversion: Conversion, misfit: Misfit, column: &str, setting: Option<&'static str>) -> Self {
        let dtype = conversion.to;
        if self.dtype == dtype {
            return self;
        }
        Self {
            kind: ExprKind::Cast(Box::new(Cast {
                value: self,
                conversion,
                misfit,
                column: column.to_owned(),
                setting,
            })),
            dtype,
        }
    }

    /// Converts to a common type. A value that would change is an error.
    pub fn promoted(self, to: DataType, column: &str) -> Self {
        self.cast(Conversion::to(to), Misfit::Fail, column, None)
    }

    pub fn children(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Column(_) | ExprKind::Literal(_) => &[],
            ExprKind::Cast(cast) => std::slice::from_ref(&cast.value),
            ExprKind::Call(_, arguments) => arguments,
            ExprKind::Guarded(text, _) => std::slice::from_ref(text),
        }
    }

    pub fn for_each_column(&self, visit: &mut impl FnMut(usize)) {
        match self.kind {
            ExprKind::Column(index) => visit(index),
            _ => self.children().iter().for_each(|child| child.for_each_column(visit)),
        }
    }

    /// Whether some data could make this fail or warn. If so, it runs even when nothing reads its result,
    /// so that a workflow's notices do not depend on what comes later.
    pub fn can_raise(&self) -> bool {
        let itself = match &self.kind {
            ExprKind::Cast(cast) => cast.misfit != Misfit::Ignore && !cast.conversion.always_fits(cast.value.dtype),
            ExprKind::Guarded(..) => true,
            _ => false,
        };
        itself || self.children().iter().any(Self::can_raise)
    }
}
