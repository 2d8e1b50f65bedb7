//! What functions take, and checking a call against that.

use rowloom_plan::{Conversion, DataType, Misfit, Notice, Reason, Result};

use super::{Call, Entry, Remarks};
use crate::operators::{Operand, mismatch, without_noise};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Any,
    /// Any value, as its text form.
    Text,
    Number,
    /// A number that must have no fraction.
    Whole,
    Boolean,
    /// A date, a datetime, a timestamp or a time.
    Moment,
    /// A word such as `month`.
    Unit,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    name: &'static str,
    pub kind: Kind,
    is_optional: bool,
    is_repeated: bool,
    /// It must be the same in every row.
    pub is_constant: bool,
}

impl Kind {
    pub const fn named(self, name: &'static str) -> Parameter {
        Parameter { name, kind: self, is_optional: false, is_repeated: false, is_constant: matches!(self, Self::Unit) }
    }

    fn takes(self, dtype: DataType) -> bool {
        match self {
            Self::Any => true,
            Self::Text | Self::Unit => dtype == DataType::Text,
            Self::Number | Self::Whole => dtype.is_number(),
            Self::Boolean => dtype == DataType::Boolean,
            Self::Moment => matches!(dtype, DataType::Date | DataType::Datetime | DataType::Timestamp | DataType::Time),
        }
    }

    /// What it is called in a sentence, and the type that a null is given to stand for it.
    fn usual(self) -> (&'static str, DataType) {
        match self {
            Self::Any => ("a value", DataType::Empty),
            Self::Text | Self::Unit => ("text", DataType::Text),
            Self::Number => ("a number", DataType::Integer),
            Self::Whole => ("a whole number", DataType::Integer),
            Self::Boolean => ("true or false", DataType::Boolean),
            Self::Moment => ("a date or time", DataType::Datetime),
        }
    }
}

impl Parameter {
    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub const fn repeated(self) -> Self {
        Self { is_repeated: true, ..self }
    }

    pub const fn constant(self) -> Self {
        Self { is_constant: true, ..self }
    }

    fn fitted(&self, function: &str, argument: Operand) -> Result<Operand> {
        let ((noun, usual), name) = (self.kind.usual(), self.name);
        if self.kind == Kind::Any {
            return Ok(argument);
        }
        let mut value = argument.suited(|dtype| self.kind.takes(dtype)).expr;
        if self.kind == Kind::Whole && value.constant().is_none() {
            value = without_noise(value)?;
        }
        if value.dtype == DataType::Empty
            || self.kind == Kind::Text
            || (self.kind == Kind::Whole && value.dtype.is_number())
        {
            value = value.cast(Conversion::to(usual), Misfit::Fail, Reason::Formula);
        }
        if !self.kind.takes(value.dtype) {
            return Err(mismatch(format!(
                "In {function}, {name} must be {noun}, but this is {}.",
                value.dtype.name().noun()
            )));
        }
        if self.is_constant && value.constant().is_none_or(|value| value.is_null()) {
            return Err(Notice::error(
                "formula.argument",
                format!("In {function}, {name} must be {noun} that is the same in every row."),
            )
            .hint("Write it out, or use a parameter."));
        }
        Ok(value.into())
    }
}

impl Entry {
    pub fn parameter(&self, place: usize) -> Option<&Parameter> {
        self.parameters.get(place).or(self.parameters.last().filter(|last| last.is_repeated))
    }

    pub(super) fn signature(&self) -> String {
        let shown = |parameter: &Parameter| match parameter {
            Parameter { is_repeated: true, name, .. } => format!("{name}, …"),
            Parameter { is_optional: true, name, .. } => format!("[{name}]"),
            Parameter { name, .. } => (*name).to_owned(),
        };
        format!("{}({})", self.name, self.parameters.iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    pub(super) fn call(&self, arguments: Vec<Operand>) -> Result<Call> {
        let given = arguments.len();
        let miscounted = |which: &str| {
            Notice::error("formula.argument", format!("{} has too {which} arguments.", self.name)).hint(format!(
                "Write {}, as in {}.",
                self.signature(),
                self.example.0
            ))
        };
        if given < self.parameters.iter().filter(|parameter| !parameter.is_optional).count() {
            return Err(miscounted("few"));
        }
        let fitted =
            |(place, argument)| self.parameter(place).ok_or_else(|| miscounted("many"))?.fitted(self.name, argument);
        Ok(Call {
            name: self.name,
            arguments: arguments.into_iter().enumerate().map(fitted).collect::<Result<_>>()?,
            remarks: Remarks::default(),
            sql: self.sql.clone(),
        })
    }
}
