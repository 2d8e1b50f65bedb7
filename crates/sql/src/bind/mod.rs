//! Binding expressions: from syntax to typed expressions over a relation.

mod calls;
mod casts;
mod literals;
mod windows;

use rowloom_plan::{Arithmetic, Comparison, DataType, Expr, ExprKind, Function, Notice, OpId, Result, quoted};
use sqlparser::ast::{self, BinaryOperator as Binary, Expr as Sql, Ident, InTarget, UnaryOperator};

pub use calls::{aggregate_of, bare_units};
pub use windows::direction;

use crate::operators::{Operand, arithmetic, comparable, compare, in_list, mismatch, unified};
use crate::parse::{Source, too_deep, unsupported};
use crate::query::Queries;
use crate::rename::names_in;
use crate::scope::Relation;
use crate::{Host, Mention};

const DEEPEST: usize = 200;
/// `BETWEEN` and others repeat an operand, so nesting them makes an expression far larger than its text.
const LARGEST: usize = 100_000;

/// What is left to refer to once rows are grouped.
pub struct Grouping {
    /// The relation before grouping.
    pub rows: Relation,
    /// The grouped relation's columns are the keys and then the aggregates.
    pub keys: Vec<(Sql, Expr)>,
    pub aggregates: Vec<Sql>,
}

pub struct Binder<'a> {
    pub host: &'a mut dyn Host,
    pub source: &'a Source<'a>,
    /// Windows and subqueries replace its operator with one that has more columns at the end.
    pub relation: Relation,
    /// What the value being bound will be called.
    pub name: String,
    pub grouping: Option<Grouping>,
    /// The select's items that have names, which its later clauses may use.
    pub aliases: Vec<(String, Expr)>,
    pub windows: &'a [ast::NamedWindowDefinition],
    /// While a join's condition is bound, the two inputs that its columns come from.
    pub sides: Option<[OpId; 2]>,
    /// The tables of a query. A formula has none.
    tables: Option<&'a [(String, OpId)]>,
    depth: usize,
}

impl<'a> Binder<'a> {
    pub fn new(
        host: &'a mut dyn Host,
        source: &'a Source<'a>,
        relation: Relation,
        tables: Option<&'a [(String, OpId)]>,
    ) -> Self {
        Self {
            host,
            source,
            relation,
            name: String::new(),
            grouping: None,
            aliases: Vec::new(),
            windows: &[],
            sides: None,
            tables,
            depth: 0,
        }
    }

    pub fn value(&mut self, syntax: &Sql) -> Result<Expr> {
        self.operand(syntax).map(|operand| operand.expr)
    }

    pub fn condition(&mut self, syntax: &Sql) -> Result<Expr> {
        let value = self.operand(syntax)?.suited(|dtype| dtype == DataType::Boolean).expr;
        if !matches!(value.dtype, DataType::Boolean | DataType::Empty) {
            let notice =
                mismatch(format!("A condition must be true or false, but this is {}.", value.dtype.name().noun()));
            return Err(self.source.at(syntax, notice.hint("Compare it with something, as in amount > 0.")));
        }
        Ok(value.promoted(DataType::Boolean))
    }

    pub fn operand(&mut self, syntax: &Sql) -> Result<Operand> {
        if self.depth == DEEPEST {
            return Err(self.source.point(sqlparser::tokenizer::Span::empty(), too_deep()));
        }
        self.depth += 1;
        let bound = self.grouped(syntax).map_or_else(|| self.bind(syntax), |column| Ok(column.into()));
        self.depth -= 1;
        bound
            .and_then(|bound| if bound.expr.size() > LARGEST { Err(too_deep()) } else { Ok(bound) })
            .map_err(|fault| self.source.at(syntax, fault))
    }

    /// The column that holds a key or an aggregate.
    fn grouped(&mut self, syntax: &Sql) -> Option<Expr> {
        let Grouping { rows, keys, aggregates } = self.grouping.as_ref()?;
        let place =
            keys.iter().map(|(key, _)| key).chain(aggregates).position(|known| known == syntax).or_else(|| {
                // The same key may be spelled another way, such as with its table's name.
                let is_name = matches!(syntax, Sql::Identifier(_) | Sql::CompoundIdentifier(_));
                let is_computed = matches!(syntax, Sql::Function(_) | Sql::BinaryOp { .. })
                    && keys.iter().any(|(_, key)| !matches!(key.kind, ExprKind::Column(_)));
                let value = (is_name || is_computed)
                    .then(|| Binder::new(self.host, self.source, rows.clone(), None).value(syntax).ok())??;
                keys.iter().position(|(_, key)| *key == value)
            })?;
        for name in names_in(syntax) {
            rows.find(&name).into_iter().for_each(|column| self.host.mention(column.mentioned_as(&name)));
        }
        Some(self.host.plan().column(self.relation.op, place))
    }

    fn bind(&mut self, syntax: &Sql) -> Result<Operand> {
        let unless = |negated: bool, condition: Expr| if negated { condition.negated() } else { condition };
        Ok(match syntax {
            Sql::Identifier(name) => return self.column(std::slice::from_ref(name)),
            Sql::CompoundIdentifier(parts) => return self.column(parts),
            Sql::Value(value) => {
                self.warn_of_quoted_parameter(value);
                return self.literal(&value.value);
            }
            Sql::Nested(inner) => return self.operand(inner),
            Sql::UnaryOp { op, expr } => self.unary(*op, expr)?,
            Sql::BinaryOp { left, op, right } => self.binary(syntax, left, op, right)?,
            Sql::IsNull(value) | Sql::IsUnknown(value) => self.value(value)?.null_test(),
            Sql::IsNotNull(value) | Sql::IsNotUnknown(value) => self.value(value)?.null_test().negated(),
            Sql::IsTrue(value) | Sql::IsNotTrue(value) => {
                unless(matches!(syntax, Sql::IsNotTrue(_)), self.condition(value)?.holds())
            }
            Sql::IsFalse(value) | Sql::IsNotFalse(value) => {
                unless(matches!(syntax, Sql::IsNotFalse(_)), self.condition(value)?.negated().holds())
            }
            Sql::IsDistinctFrom(a, b) => compare(self.operand(a)?, Comparison::Differs, self.operand(b)?)?,
            Sql::IsNotDistinctFrom(a, b) => compare(self.operand(a)?, Comparison::Differs, self.operand(b)?)?.negated(),
            Sql::Between { expr, negated, low, high } => {
                let value = self.operand(expr)?;
                let above = compare(value.clone(), Comparison::GreaterOrEqual, self.operand(low)?)?;
                unless(*negated, above.and(compare(value, Comparison::LessOrEqual, self.operand(high)?)?))
            }
            Sql::In { expr, target: InTarget::List(list), negated, .. } => {
                self.warn_of_null(list);
                unless(*negated, in_list(self.operand(expr)?, self.operands(list)?)?)
            }
            Sql::In { expr, target: InTarget::Subquery(query), negated, .. } => {
                unless(*negated, self.in_query(expr, query)?)
            }
            Sql::Like { negated, any: false, expr, pattern, escape_char }
            | Sql::ILike { negated, any: false, expr, pattern, escape_char } => {
                let mut arguments = self.operands([&**expr, &**pattern].into_iter().chain(escape_char.as_deref()))?;
                if matches!(syntax, Sql::ILike { .. }) {
                    arguments = arguments
                        .into_iter()
                        .map(|argument| self.apply("lower", vec![argument]).map(Operand::from))
                        .collect::<Result<_>>()?;
                }
                unless(*negated, self.apply("like", arguments)?)
            }
            Sql::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())?
            }
            Sql::Cast { kind, expr, data_type, format: None } => {
                let value = self.operand(expr)?;
                self.cast(value, data_type, matches!(kind, ast::CastKind::TryCast | ast::CastKind::SafeCast))?
            }
            Sql::TypedString(typed) => {
                let value = self.literal(&typed.value.value)?;
                // In SQL, TIMESTAMP '…' with no zone is what Rowloom calls a datetime.
                let plain = value
                    .written
                    .as_deref()
                    .map(Operand::cell)
                    .filter(|cell| matches!(cell.dtype(), DataType::Date | DataType::Datetime));
                match plain.filter(|_| typed.data_type == ast::DataType::Timestamp(None, ast::TimezoneInfo::None)) {
                    Some(moment) => moment.expr.promoted(DataType::Datetime),
                    None => self.cast(value, &typed.data_type, false)?,
                }
            }
            _ => self.function(syntax)?,
        }
        .into())
    }

    fn operands<'s>(&mut self, all: impl IntoIterator<Item = &'s Sql>) -> Result<Vec<Operand>> {
        all.into_iter().map(|syntax| self.operand(syntax)).collect()
    }

    fn column(&mut self, parts: &[Ident]) -> Result<Operand> {
        let rows = self.grouping.as_ref().map_or(&self.relation, |grouping| &grouping.rows);
        let alias = self
            .aliases
            .iter()
            .find(|(name, _)| matches!(parts, [only] if only.value.to_lowercase() == name.to_lowercase()));
        match (rows.find(parts), alias, parts) {
            (Ok(column), ..) if self.grouping.is_none() => {
                self.host.mention(column.mentioned_as(parts));
                Ok(column.value.clone().into())
            }
            (_, Some((name, value)), _) => {
                self.host.mention(Mention::new(parts[0].span, name, self.relation.op, value.clone()));
                Ok(value.clone().into())
            }
            (Ok(column), ..) => Err(not_grouped(&column.name)),
            (Err(fault), _, [Ident { value, quote_style: Some('"'), span }])
                if fault.code == "column.unknown" && self.tables.is_some() =>
            {
                let message = format!("{} names no column, so it is read as text.", quoted(value));
                let nearest = fault
                    .hint
                    .filter(|hint| hint.starts_with("Did") && !value.is_empty())
                    .map(|hint| hint + " ")
                    .unwrap_or_default();
                let notice = Notice::warning("sql.quoted_text", message)
                    .example(value)
                    .hint(nearest + "Text is surer in 'single quotes'.");
                self.host.notify(self.source.point(*span, notice));
                Ok(Operand::text(value))
            }
            (Err(fault), _, [Ident { quote_style: Some('"'), .. }]) => {
                let hint = format!("Text goes in 'single quotes'. {}", fault.hint.as_deref().unwrap_or_default());
                Err(fault.hint(hint))
            }
            (Err(fault), ..) => Err(fault),
        }
    }

    fn unary(&mut self, operator: UnaryOperator, value: &Sql) -> Result<Expr> {
        match (operator, value) {
            (UnaryOperator::Not, _) => Ok(self.condition(value)?.negated()),
            (UnaryOperator::Minus, Sql::Value(ast::ValueWithSpan { value: ast::Value::Number(digits, _), .. })) => {
                literals::number(&format!("-{digits}"))
            }
            (UnaryOperator::Minus, _) => {
                arithmetic(Expr::integer(0).into(), Arithmetic::Subtract, self.operand(value)?)
            }
            (UnaryOperator::Plus, _) => arithmetic(Expr::integer(1).into(), Arithmetic::Multiply, self.operand(value)?),
            _ => Err(unsupported(format!("The operator {operator}"))),
        }
    }

    fn binary(&mut self, whole: &Sql, left: &Sql, operator: &Binary, right: &Sql) -> Result<Expr> {
        let mut compared = |comparison| {
            self.warn_of_null([left, right]);
            compare(self.operand(left)?, comparison, self.operand(right)?)
        };
        let operator = match operator {
            Binary::Eq => return compared(Comparison::Equal),
            Binary::NotEq => return compared(Comparison::NotEqual),
            Binary::Lt => return compared(Comparison::Less),
            Binary::LtEq => return compared(Comparison::LessOrEqual),
            Binary::Gt => return compared(Comparison::Greater),
            Binary::GtEq => return compared(Comparison::GreaterOrEqual),
            Binary::And | Binary::Or => {
                let conditions: Vec<Expr> =
                    chain(whole, operator).into_iter().map(|part| self.condition(part)).collect::<Result<_>>()?;
                return Ok(if *operator == Binary::And { Expr::all(conditions) } else { Expr::any(conditions) });
            }
            Binary::StringConcat => return self.operands([left, right]).and_then(|parts| self.apply("||", parts)),
            Binary::Modulo => return self.operands([left, right]).and_then(|parts| self.apply("mod", parts)),
            Binary::Plus => Arithmetic::Add,
            Binary::Minus => Arithmetic::Subtract,
            Binary::Multiply => Arithmetic::Multiply,
            Binary::Divide => Arithmetic::Divide,
            Binary::BitwiseAnd => {
                return Err(unsupported("The operator &").hint("Join text with a || b, and conditions with AND."));
            }
            Binary::BitwiseXor => return Err(unsupported("The operator ^").hint("Use power(a, b).")),
            _ => return Err(unsupported(format!("The operator {operator}"))),
        };
        match (left, operator, right) {
            (moment, Arithmetic::Add | Arithmetic::Subtract, Sql::Interval(interval))
            | (Sql::Interval(interval), Arithmetic::Add, moment) => {
                let mut moment = self.operand(moment)?;
                for (count, unit) in self.interval(interval)? {
                    let count = if operator == Arithmetic::Add {
                        count
                    } else {
                        arithmetic(Expr::integer(0).into(), operator, count)?.into()
                    };
                    moment = self.apply("date_add", vec![Operand::text(&unit), count, moment])?.into();
                }
                Ok(moment.expr)
            }
            _ => arithmetic(self.operand(left)?, operator, self.operand(right)?),
        }
    }

    fn case(&mut self, subject: Option<&Sql>, branches: &[ast::CaseWhen], otherwise: Option<&Sql>) -> Result<Expr> {
        let subject = subject.map(|subject| self.operand(subject)).transpose()?;
        self.warn_of_null(branches.iter().map(|branch| &branch.condition).filter(|_| subject.is_some()));
        let (mut conditions, mut values) = (Vec::new(), Vec::new());
        for ast::CaseWhen { condition, result } in branches {
            conditions.push(match &subject {
                Some(subject) => compare(subject.clone(), Comparison::Equal, self.operand(condition)?)
                    .map_err(|fault| self.source.at(condition, fault))?,
                None => self.condition(condition)?,
            });
            values.push(self.operand(result)?);
        }
        values.push(otherwise.map_or(Ok(Expr::null(DataType::Empty).into()), |otherwise| self.operand(otherwise))?);
        let (mut values, clash) = unified(values);
        self.warn_of(clash);
        let (dtype, otherwise) = (values[0].dtype, values.pop());
        Ok(Expr::call(
            Function::Case,
            conditions.into_iter().zip(values).flat_map(<[Expr; 2]>::from).chain(otherwise).collect(),
            dtype,
        ))
    }

    fn warn_of(&mut self, clash: Option<String>) {
        if let Some(clash) = clash {
            self.host.notify(text_fallback(&self.name, &clash));
        }
    }

    fn warn_of_null<'s>(&mut self, compared: impl IntoIterator<Item = &'s Sql>) {
        let is_null = |syntax: &&Sql| matches!(syntax, Sql::Value(literal) if literal.value == ast::Value::Null);
        if let Some(null) = compared.into_iter().find(is_null) {
            let notice = Notice::warning(
                "formula.null_comparison",
                "A comparison with NULL is never true. Only IS NULL finds a null.",
            )
            .hint("Write x IS NULL, or x IS NOT NULL.");
            self.host.notify(self.source.at(null, notice));
        }
    }

    /// Looks each value up among the query's. As in all SQL, one that is not found gives null if the query has a null.
    fn in_query(&mut self, value: &Sql, query: &ast::Query) -> Result<Expr> {
        let tables = self.tables.ok_or_else(|| unsupported("A subquery outside the SQL node"))?.to_vec();
        let value = self.operand(value)?;
        let list = Queries { host: self.host, source: self.source, tables }.query(query).map_err(|fault| {
            let name = fault
                .column
                .as_ref()
                .or(fault.example.as_ref())
                .filter(|_| ["column.unknown", "sql.unknown_table"].contains(&fault.code.as_str()));
            let is_outer = |name: &String| {
                self.relation.columns.iter().any(|column| column.name == *name || column.table.as_ref() == Some(name))
            };
            let correlated = || {
                Box::new(Notice {
                    span: fault.span.clone(),
                    ..*unsupported("A subquery that uses the outer query's columns").hint("Use a join.")
                })
            };
            if name.is_some_and(is_outer) { correlated() } else { fault }
        })?;
        let plan = self.host.plan();
        if plan[list].fields.len() != 1 {
            return Err(Notice::error("sql.columns", "The query after IN must give one column.")
                .hint("Select only the column to look in."));
        }
        let keys = comparable(vec![value, plan.column(list, 0).into()])?;
        let list = plan.project(list, vec![(String::new(), keys[1].clone())]);
        let list = plan.aggregate(list, vec![0], Vec::new());
        // Only a value that is found is true, and a null is never found.
        let lookup =
            plan.matching([self.relation.op, list], [vec![keys[0].clone().tried()], vec![plan.column(list, 0)]], false);
        let (found, nulls) = (plan.marker(lookup.join), plan.filter(list, plan.column(list, 0).null_test()));
        self.relation.op = lookup.join;
        let unknown = Expr::null(DataType::Boolean);
        let of_value = if self.host.count(nulls)? > 0 { Expr::any([found, unknown.clone()]) } else { found };
        let of_null = if self.host.count(list)? > 0 { unknown } else { Expr::boolean(false) };
        // The lookup cannot fail. The value is worked out again here, where a CASE around it can guard it.
        Ok(Expr::when(keys[0].clone().null_test(), of_null, of_value))
    }
}

/// The operands of a run of one operator, such as `a AND b AND c`, however long.
pub fn chain<'s>(whole: &'s Sql, operator: &Binary) -> Vec<&'s Sql> {
    let (mut parts, mut pending) = (Vec::new(), vec![whole]);
    while let Some(part) = pending.pop() {
        match part {
            Sql::BinaryOp { left, op, right } if op == operator => pending.extend([&**right, &**left]),
            Sql::Nested(inner) => pending.push(inner),
            _ => parts.push(part),
        }
    }
    parts
}

pub fn not_grouped(column: &str) -> Box<Notice> {
    Notice::error("sql.not_grouped", format!("Column {} has many values in a group.", quoted(column)))
        .column(column)
        .hint("Add it to GROUP BY, or put it in an aggregate such as max() or first().")
}

pub fn text_fallback(column: &str, clash: &str) -> Box<Notice> {
    let what = if column.is_empty() { "A value".into() } else { format!("Column {}", quoted(column)) };
    let notice = Notice::warning("formula.text_fallback", format!("{what} became text, because it mixes {clash}."))
        .hint("Give its parts one type with CAST.");
    if column.is_empty() { notice } else { notice.column(column) }
}
