//! Expressions. Everything that has a [`Spelling`] is filled in and guarded here, in one way.

mod arithmetic;
mod moments;
mod numbers;
mod values;

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rowloom_plan::cell::formula_patterns;
use rowloom_plan::template::{SPACE, trimmed, type_of, with};
use rowloom_plan::{
    Cast, Comparison, Conversion, DataType, Dialect, Expr, ExprKind, Function, Misfit, Notice, Result, Scalar, Spelled,
    Spelling, Sql, SqlCall, quoted,
};

pub use arithmetic::units;
pub use values::{carried, literal, received, uncarried};

/// SQL, and the type of its value.
pub type Argument = (String, DataType);

/// A call that may fail or warn.
pub struct Hazard {
    /// True in the rows where it does.
    pub condition: String,
    pub call: Expr,
    pub arguments: Vec<String>,
}

/// The rows that an expression is over.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub dialect: Dialect,
    pub columns: &'a [String],
    /// The node that a failure names. With none, what would fail is null.
    pub fails_at: Option<&'a str>,
}

pub fn unsupported(dialect: Dialect, what: &str, why: &str) -> Box<Notice> {
    Notice::error("sql.unsupported", format!("{what} has no exact form in {}, because {why}.", dialect.title()))
        .hint("Do this step with the local engine, and give its output to the rest.")
}

/// Fails a query with `[node] message`, and then any example, which is SQL for a text.
pub fn failure(dialect: Dialect, node: &str, message: &str, example: Option<&str>) -> String {
    let example = example.map(|example| format!(" || left({example}, 100)")).unwrap_or_default();
    format!("{}{}{example})", dialect.translated("error("), dialect.text(&format!("[{node}] {message}")))
}

/// A template, with its arguments and texts put in.
pub fn filled(dialect: Dialect, template: &str, arguments: &[Argument], texts: &[String]) -> String {
    static CONVERTED: LazyLock<Regex> = LazyLock::new(|| Regex::new("#([A-Z])([0-9]+)").expect("a pattern"));
    static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new("#([0-9]+|[a-z*])").expect("a pattern"));
    /// Repeating longer arguments would make nested calls grow without bound.
    const LONGEST_REPEATED: usize = 120;

    let mut template = template.to_owned();
    while CONVERTED.is_match(&template) {
        let converted = |found: &Captures| {
            let place: usize = found[2].parse().unwrap_or_default();
            values::converted(dialect, &found[1], place, arguments[place].1)
        };
        template = CONVERTED.replace_all(&template, converted).into_owned();
    }
    for (place, (sql, dtype)) in arguments.iter().enumerate() {
        let (own, variable) = (format!("#{place}"), format!("_a{place}"));
        let uses = PLACE.find_iter(&template).filter(|found| found.as_str() == own).count();
        if uses > 1 && sql.len() > LONGEST_REPEATED && *dtype != DataType::Empty && !is_name(sql) {
            let body = PLACE.replace_all(&template, |found: &Captures| {
                if found[0] == own { &variable } else { &found[0] }.to_owned()
            });
            template = with(&variable, &own, &body);
        }
    }
    let value = |found: &Captures| match (found[1].parse::<usize>(), found[1].as_bytes()[0]) {
        (Ok(place), _) => arguments[place].0.clone(),
        (_, b'*') => Vec::from_iter(arguments.iter().map(|(sql, _)| sql.as_str())).join(", "),
        (_, letter) => dialect.text(&texts[usize::from(letter - b'a')]),
    };
    PLACE.replace_all(&dialect.translated(&template), value).into_owned()
}

fn is_name(sql: &str) -> bool {
    sql.starts_with(['"', '`'])
}

/// `#0` as another type, or null if it does not fit.
pub fn conversion(
    dialect: Dialect,
    conversion: &Conversion,
    from: DataType,
) -> std::result::Result<String, &'static str> {
    let to = conversion.to;
    let (text, format) = match from {
        DataType::Text => (trimmed("#0"), conversion.format.as_deref()),
        _ => ("#T0".into(), conversion.format.as_deref().filter(|_| from.is_number())),
    };
    Ok(match (from, to) {
        (DataType::Empty, _) | (_, DataType::Empty) => format!("CAST(NULL AS {})", type_of(to)),
        (_, DataType::Text) if from.is_number() && conversion.mark.symbol() == b',' => "replace(#T0, '.', ',')".into(),
        (_, DataType::Text) => "#T0".into(),
        (DataType::Date, DataType::Datetime | DataType::Timestamp) => "#D0".into(),
        (DataType::Boolean, _) if to.is_number() => format!("TRY_CAST(CAST(#0 AS INT) AS {})", type_of(to)),
        _ if from.is_number() && to.is_number() => numbers::of_number(from, to),
        _ if to.is_number() => numbers::of_text(&text, conversion),
        (_, DataType::Boolean) => {
            let is_among = |words| format!("lower({text}) IN ({words})");
            let [yes, no] = ["'true', 'yes', 'y', 't', '1'", "'false', 'no', 'n', 'f', '0'"].map(is_among);
            format!("CASE WHEN {yes} THEN true WHEN {no} THEN false END")
        }
        _ => moments::of_text(dialect, &text, conversion, format)?,
    })
}

/// Text with nothing but spaces becomes null, and that is no misfit.
pub fn is_filled(from: DataType) -> String {
    if from == DataType::Text { format!(r"NOT regexp_matches(#0, '^{SPACE}*\z')") } else { Spelling::ALWAYS.into() }
}

fn cast(dialect: Dialect, cast: &Cast) -> Spelled {
    let from = cast.value.dtype;
    let is_misfit = (!cast.conversion.always_fits(from)).then(|| is_filled(from));
    Ok(Spelling {
        fails: is_misfit.clone().filter(|_| cast.misfit == Misfit::Fail),
        blanks: is_misfit.filter(|_| cast.misfit == Misfit::Blank),
        ..Spelling::of(conversion(dialect, &cast.conversion, from)?)
    })
}

fn scalar(scalar: &Scalar, call: &SqlCall) -> Spelled {
    match &scalar.sql {
        Sql::Unspelled(why) => Err(why),
        Sql::Both(template) => Ok(Spelling::of(*template)),
        Sql::By(spell) => spell(call),
        Sql::Among(_) => Ok(Spelling::of("#0")),
    }
}

pub fn is_spelled(dialect: Dialect, expr: &Expr) -> bool {
    let columns = vec![String::new(); expr.columns().last().map_or(0, |last| last + 1)];
    Scope { dialect, columns: &columns, fails_at: None }.value(expr, "").is_ok()
}

impl Scope<'_> {
    /// `column` is what a failure says that it is in.
    pub fn value(&self, expr: &Expr, column: &str) -> Result<String> {
        let (function, children) = match &expr.kind {
            ExprKind::Column(index) => return Ok(self.columns[*index].clone()),
            ExprKind::Literal(value) => return Ok(literal(self.dialect, value, expr.dtype)),
            ExprKind::Cast(_) => return self.spelled(expr, column),
            ExprKind::Call(function, children) => (function, children),
        };
        let all = |parts: &[Expr]| parts.iter().map(|part| self.value(part, column)).collect::<Result<Vec<_>>>();
        Ok(match function {
            Function::Not => format!("(NOT {})", all(children)?[0]),
            Function::IsNull => format!("({} IS NULL)", all(children)?[0]),
            Function::Coalesce => format!("coalesce({})", all(children)?.join(", ")),
            Function::Compare(comparison) => format!("({})", all(children)?.join(sign_of(*comparison))),
            Function::Case => {
                let branch = |parts: &[String]| match parts {
                    [condition, value] => format!(" WHEN {condition} THEN {value}"),
                    other => format!(" ELSE {}", other[0]),
                };
                match &all(children)?[..] {
                    [only] => only.clone(),
                    parts => format!("CASE{} END", String::from_iter(parts.chunks(2).map(branch))),
                }
            }
            Function::And | Function::Or => self.connected(children, *function == Function::Or, column)?,
            Function::Try => Self { fails_at: None, ..*self }.value(&children[0], column)?,
            Function::Scalar(Scalar { sql: Sql::Among(list), .. }) => {
                format!("({} IN ({}))", self.value(&children[0], column)?, all(list)?.join(", "))
            }
            Function::GuardFormula | Function::Arithmetic(_) | Function::Scalar(_) => self.spelled(expr, column)?,
        })
    }

    fn connected(&self, conditions: &[Expr], is_or: bool, column: &str) -> Result<String> {
        let (word, mut parts) = (if is_or { " OR " } else { " AND " }, Vec::new());
        for condition in conditions {
            let mut value = self.value(condition, column)?;
            // Either dialect may look at conditions in any order, and at one that the others have made needless.
            if self.fails_at.is_some() && condition.can_raise() && !parts.is_empty() {
                let earlier = Self { fails_at: None, ..*self }.connected(&conditions[..parts.len()], is_or, column)?;
                value = format!("CASE WHEN {earlier} IS DISTINCT FROM {is_or} THEN {value} END");
            }
            parts.push(value);
        }
        Ok(format!("({})", parts.join(word)))
    }

    fn spelling(&self, expr: &Expr) -> Result<Spelling> {
        let call = SqlCall { dialect: self.dialect, arguments: expr.children(), dtype: expr.dtype };
        let (spelled, what) = match &expr.kind {
            ExprKind::Cast(own) => (cast(self.dialect, own), format!("Converting to {}", expr.dtype)),
            ExprKind::Call(Function::Scalar(own), _) => (scalar(own, &call), format!("This use of {}", own.name)),
            ExprKind::Call(Function::Arithmetic(operator), _) => return Ok(arithmetic::spelling(*operator, &call)),
            _ => return Ok(Spelling::of(format!("CASE WHEN {} THEN chr(39) || #0 ELSE #0 END", runs_as_formula()))),
        };
        spelled.map_err(|why| unsupported(self.dialect, &what, why))
    }

    fn arguments(&self, expr: &Expr, column: &str) -> Result<Vec<Argument>> {
        expr.children().iter().map(|child| Ok((self.value(child, column)?, child.dtype))).collect()
    }

    fn spelled(&self, expr: &Expr, column: &str) -> Result<String> {
        let (spelling, mut arguments) = (self.spelling(expr)?, self.arguments(expr, column)?);
        let template = match (self.fails_at, spelling.strict, spelling.fails) {
            (Some(_), Some(strict), _) => strict,
            (Some(node), None, Some(fails)) => {
                let place =
                    if column.is_empty() { "In a condition".into() } else { format!("In column {}", quoted(column)) };
                let message = match &expr.kind {
                    ExprKind::Cast(_) => format!("{place}, a value is not {}: ", expr.dtype.name().noun()),
                    _ => format!("{place}, the formula cannot be worked out for "),
                };
                let shown = expr.children().iter().position(|child| child.constant().is_none()).unwrap_or(0);
                let failure = format!("error(#{} || CAST(#{shown} AS STRING))", arguments.len());
                arguments.push((self.dialect.text(&format!("[{node}] {message}")), DataType::Empty));
                format!("coalesce({}, CASE WHEN {} THEN {failure} END)", spelling.value, troubled(expr, &fails))
            }
            _ => spelling.value,
        };
        Ok(filled(self.dialect, &template, &arguments, &spelling.texts))
    }

    /// `guards` are the conditions under which the expression is looked at. Inner calls come first.
    pub fn hazards(&self, expr: &Expr, guards: &[String]) -> Result<Vec<Hazard>> {
        let function = if let ExprKind::Call(function, _) = &expr.kind { Some(function) } else { None };
        if expr.children().is_empty() || function == Some(&Function::Try) {
            return Ok(Vec::new());
        }
        let (mut found, mut open) = (Vec::new(), guards.to_vec());
        for (place, child) in expr.children().iter().enumerate() {
            found.extend(self.hazards(child, &open)?);
            let value = || self.value(child, "");
            match function {
                Some(Function::And) => open.push(format!("({} IS DISTINCT FROM false)", value()?)),
                Some(Function::Or) => open.push(format!("({} IS DISTINCT FROM true)", value()?)),
                Some(Function::Coalesce) => open.push(format!("({} IS NULL)", value()?)),
                Some(Function::Case) if place % 2 == 0 => open.push(value()?),
                Some(Function::Case) => {
                    let taken = open.pop().unwrap_or_default();
                    open.push(format!("({taken} IS DISTINCT FROM true)"));
                }
                _ => {}
            }
        }
        let (conditions, texts) = match function {
            Some(Function::GuardFormula) => (vec![runs_as_formula()], Vec::new()),
            None | Some(Function::Arithmetic(_) | Function::Scalar(_)) => {
                let Spelling { value, fails, blanks, texts, .. } = self.spelling(expr)?;
                let is_null = |condition: String| format!("({value}) IS NULL AND {}", troubled(expr, &condition));
                (fails.into_iter().chain(blanks).map(is_null).collect(), texts)
            }
            _ => return Ok(found),
        };
        for condition in conditions {
            let arguments = self.arguments(expr, "")?;
            let condition = [guards, &[filled(self.dialect, &condition, &arguments, &texts)]].concat().join(" AND ");
            found.push(Hazard {
                condition,
                call: expr.clone(),
                arguments: arguments.into_iter().map(|one| one.0).collect(),
            });
        }
        Ok(found)
    }
}

/// The condition, where no argument is null.
fn troubled(call: &Expr, condition: &str) -> String {
    let may_be_null = |(_, child): &(usize, &Expr)| child.constant().is_none_or(|value| value.is_null());
    let given =
        call.children().iter().enumerate().filter(may_be_null).map(|(place, _)| format!("#{place} IS NOT NULL"));
    let parts = Vec::from_iter(given.chain((condition != Spelling::ALWAYS).then(|| format!("({condition})"))));
    if parts.is_empty() { Spelling::ALWAYS.into() } else { parts.join(" AND ") }
}

fn sign_of(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => " = ",
        Comparison::NotEqual => " <> ",
        Comparison::Less => " < ",
        Comparison::LessOrEqual => " <= ",
        Comparison::Greater => " > ",
        Comparison::GreaterOrEqual => " >= ",
        Comparison::Differs => " IS DISTINCT FROM ",
    }
}

/// [`rowloom_plan::cell::runs_as_formula`] of `#0`. Comparing first spares most text the pattern.
fn runs_as_formula() -> String {
    let [reference, arithmetic, no_phone] =
        formula_patterns().map(|pattern| format!("regexp_matches(#0, '{pattern}')"));
    let may_run = "CASE WHEN #0 < 'A' THEN #0 < '0' OR #0 >= '=' ELSE #0 > '~' END";
    format!("{may_run} AND ({reference} OR {arithmetic} AND {no_phone})")
}
