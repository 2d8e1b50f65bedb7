//! Binding queries. Without `ORDER BY`, rows come in the order that the matching nodes would give.

mod from;
mod select;

use rowloom_plan::{DataType, Expr, Keep, Notice, OpId, Result, SortKey, Value, counted, quoted};
use sqlparser::ast::{self, LimitClause, SetExpr, SetOperator, SetQuantifier};

pub use from::MOST_CROSSED_ROWS;

use crate::bind::{Binder, direction, text_fallback};
use crate::parse::{Source, refuse, unsupported};
use crate::scope::Relation;
use crate::{Host, Mention};

const MOST_SET_OPERATIONS: usize = 500;

pub struct Queries<'a> {
    pub host: &'a mut dyn Host,
    pub source: &'a Source<'a>,
    /// The inputs, and then what `WITH` has defined. A later name hides an earlier one.
    pub tables: Vec<(String, OpId)>,
}

impl Queries<'_> {
    pub fn statement(&mut self, statement: &ast::Statement) -> Result<OpId> {
        let verb = || statement.to_string().split_whitespace().next().unwrap_or_default().to_owned();
        let bound = match statement {
            ast::Statement::Query(query) => self.query(query),
            _ => Err(unsupported(verb()).hint("The SQL node runs one SELECT over its own inputs.")),
        };
        bound.map_err(|fault| self.source.point(sqlparser::tokenizer::Span::empty(), fault))
    }

    fn binder(&mut self, relation: Relation) -> Binder<'_> {
        Binder::new(self.host, self.source, relation, Some(&self.tables))
    }

    pub fn query(&mut self, query: &ast::Query) -> Result<OpId> {
        refuse([
            (query.with.as_ref().is_some_and(|with| with.recursive), "WITH RECURSIVE"),
            (!query.locks.is_empty() || query.for_clause.is_some(), "FOR"),
            (
                query.settings.is_some() || query.format_clause.is_some() || !query.pipe_operators.is_empty(),
                "A clause after the query",
            ),
            (query.fetch.as_ref().is_some_and(|fetch| fetch.with_ties || fetch.percent), "FETCH with TIES or PERCENT"),
        ])?;
        let outer = self.tables.len();
        for table in query.with.iter().flat_map(|with| &with.cte_tables) {
            let op = self.query(&table.query)?;
            let op = self.renamed(op, &table.alias)?;
            self.tables.push((table.alias.name.value.clone(), op));
        }
        let order = match query.order_by.as_ref().map(|order| &order.kind) {
            None => &[][..],
            Some(ast::OrderByKind::Expressions(keys)) => keys,
            Some(ast::OrderByKind::All(_)) => return Err(unsupported("ORDER BY ALL")),
        };
        let rows = match &*query.body {
            SetExpr::Select(select) => self.select(select, order)?,
            body => self.set(body).and_then(|rows| self.ordered(rows, order))?,
        };
        self.tables.truncate(outer);
        let (count, offset) = match &query.limit_clause {
            None => (None, None),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) if limit_by.is_empty() => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(other) => return Err(unsupported(other.to_string().trim())),
        };
        let one = ast::Expr::value(ast::Value::Number("1".into(), false));
        self.limited(rows, offset, count.or(query.fetch.as_ref().map(|fetch| fetch.quantity.as_ref().unwrap_or(&one))))
    }

    fn limited(&mut self, rows: OpId, offset: Option<&ast::Expr>, count: Option<&ast::Expr>) -> Result<OpId> {
        let mut whole =
            |syntax: &ast::Expr| match self.binder(Relation { op: rows, columns: Vec::new() }).value(syntax)? {
                Expr { kind: rowloom_plan::ExprKind::Literal(Value::Int(count @ 0..)), dtype: DataType::Integer } => {
                    Ok(count)
                }
                _ => Err(self.source.at(
                    syntax,
                    Notice::error("sql.limit", "LIMIT and OFFSET take a whole number, from 0.")
                        .hint("Write the number, or a parameter."),
                )),
            };
        Ok(match (offset.map(&mut whole).transpose()?, count.map(&mut whole).transpose()?) {
            (None, None) => rows,
            (offset, count) => self.host.plan().limit(rows, offset.unwrap_or(0), count),
        })
    }

    /// Gives columns the names in `AS t(a, b)`.
    fn renamed(&mut self, op: OpId, alias: &ast::TableAlias) -> Result<OpId> {
        let mut columns = self.host.plan().columns(op);
        if alias.columns.len() > columns.len() {
            let message = format!("{} names more columns than it has.", quoted(&alias.name.value));
            return Err(self.source.point(
                alias.name.span,
                Notice::error("sql.columns", message).hint("Give at most one name for each column."),
            ));
        }
        for ((name, value), alias) in columns.iter_mut().zip(&alias.columns) {
            name.clone_from(&alias.name.value);
            self.host.mention(Mention::new(alias.name.span, name, op, value.clone()));
        }
        Ok(self.host.plan().project(op, columns))
    }

    /// Sorts the result of a set operation.
    fn ordered(&mut self, rows: OpId, order: &[ast::OrderByExpr]) -> Result<OpId> {
        let (relation, items) = (Relation::of(self.host.plan(), rows, None), self.host.plan().columns(rows));
        let mut binder = self.binder(relation);
        let keys = order.iter().map(|key| select::sort_value(&mut binder, &key.expr, &items)).collect::<Result<_>>()?;
        let op = binder.relation.op;
        self.finished(op, items, keys, order, false)
    }

    /// The items, without repeats if `distinct`, in the order of `keys`.
    fn finished(
        &mut self,
        op: OpId,
        mut items: Vec<(String, Expr)>,
        keys: Vec<Expr>,
        order: &[ast::OrderByExpr],
        distinct: bool,
    ) -> Result<OpId> {
        let width = items.len();
        let mut sort = Vec::new();
        for (value, key) in keys.into_iter().zip(order) {
            let column = items.iter().position(|(_, item)| *item == value).unwrap_or(items.len());
            items.extend((column == items.len()).then(|| (String::new(), value)));
            let (descending, nulls_first) = direction(key)?;
            sort.push(SortKey { column, descending, nulls_first });
        }
        let plan = self.host.plan();
        let mut rows = plan.project(op, items);
        if distinct {
            rows = plan.split_repeats(rows, (0..width).collect(), Keep::First)[0];
        }
        if !sort.is_empty() {
            rows = plan.sort(rows, sort);
        }
        Ok(plan.select(rows, 0..width))
    }

    fn set(&mut self, body: &SetExpr) -> Result<OpId> {
        match body {
            SetExpr::Select(select) => self.select(select, &[]),
            SetExpr::Query(query) => self.query(query),
            SetExpr::SetOperation { op, set_quantifier, .. } => {
                let keeps_repeats = *set_quantifier == SetQuantifier::All;
                let is_plain = matches!(set_quantifier, SetQuantifier::None | SetQuantifier::Distinct)
                    || (keeps_repeats && *op == SetOperator::Union);
                refuse([(!is_plain, &format!("{op} {set_quantifier}"))])?;
                // A run of one operation is taken at once, so that each column gets the common type of all its parts.
                let (mut parts, mut first) = (Vec::new(), body);
                while let SetExpr::SetOperation { left, op: same, set_quantifier: alike, right } = first
                    && (same, alike) == (op, set_quantifier)
                {
                    parts.push(&**right);
                    first = left;
                }
                refuse([(
                    parts.len() > MOST_SET_OPERATIONS,
                    &format!("{op} of more than {MOST_SET_OPERATIONS} selects"),
                )])?;
                let parts: Vec<&SetExpr> = [first].into_iter().chain(parts.into_iter().rev()).collect();
                let tables = self.aligned(&parts, op)?;
                Ok(self.combined(tables, op, keeps_repeats))
            }
            other => Err(unsupported(other.to_string().split_whitespace().next().unwrap_or_default())
                .hint("Use SELECT. To type rows in, use a Table node.")),
        }
    }

    /// The parts of a set operation, with the first one's names and the common types.
    fn aligned(&mut self, parts: &[&SetExpr], operation: &SetOperator) -> Result<Vec<OpId>> {
        let tables: Vec<OpId> = parts.iter().map(|part| self.set(part)).collect::<Result<_>>()?;
        let all: Vec<_> = tables.iter().map(|table| self.host.plan().columns(*table)).collect();
        for (number, (columns, part)) in all.iter().zip(parts).enumerate().skip(1) {
            if columns.len() != all[0].len() {
                let message = format!(
                    "Select {} of the {operation} has {}, but the first has {}.",
                    number + 1,
                    counted(columns.len() as u64, "column"),
                    all[0].len()
                );
                return Err(self.source.at(
                    *part,
                    Notice::error("sql.columns", message)
                        .hint("Give every select the same columns, in the same order."),
                ));
            }
            let differing = all[0]
                .iter()
                .zip(columns)
                .filter(|(first, own)| first.0.to_lowercase() != own.0.to_lowercase() && has_own_name(part, &own.0));
            let differing: Vec<String> =
                differing.map(|(first, own)| format!("{} under {}", quoted(&own.0), quoted(&first.0))).collect();
            if !differing.is_empty() && *operation == SetOperator::Union {
                let message = format!(
                    "Select {} of the UNION puts {}, since columns are matched by position.",
                    number + 1,
                    differing.join(", ")
                );
                self.host.notify(
                    self.source.at(
                        *part,
                        Notice::warning("sql.names_differ", message)
                            .hint("If that is meant, give them the same names with AS."),
                    ),
                );
            }
        }
        let mut lanes = Vec::new();
        for (index, (name, _)) in all[0].iter().enumerate() {
            let (values, clash) =
                crate::operators::unified(all.iter().map(|columns| columns[index].1.clone().into()).collect());
            clash.iter().for_each(|clash| self.host.notify(text_fallback(name, clash)));
            lanes.push((name, values));
        }
        let columns =
            |place: usize| lanes.iter().map(|(name, values)| ((*name).clone(), values[place].clone())).collect();
        Ok(tables.iter().enumerate().map(|(place, table)| self.host.plan().project(*table, columns(place))).collect())
    }

    fn combined(&mut self, tables: Vec<OpId>, operation: &SetOperator, keeps_repeats: bool) -> OpId {
        let plan = self.host.plan();
        let width = plan[tables[0]].fields.len();
        let once = |plan: &mut rowloom_plan::Plan, rows| plan.split_repeats(rows, (0..width).collect(), Keep::First)[0];
        if *operation == SetOperator::Union {
            let all = plan.union(tables);
            return if keeps_repeats { all } else { once(plan, all) };
        }
        let mut rows = once(plan, tables[0]);
        for other in &tables[1..] {
            let other = once(plan, *other);
            let keys = [rows, other].map(|side| plan.columns(side).into_iter().map(|(_, value)| value).collect());
            let lookup = plan.matching([rows, other], keys, true);
            rows = plan.split_by(lookup.join, width, plan.marker(lookup.join))
                [usize::from(*operation != SetOperator::Intersect)];
        }
        rows
    }
}

/// Whether a column's name was written, rather than made up from an expression such as `'total'`.
fn has_own_name(part: &SetExpr, name: &str) -> bool {
    let SetExpr::Select(select) = part else { return true };
    !select.projection.iter().any(|item| match item {
        ast::SelectItem::UnnamedExpr(ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_)) => false,
        ast::SelectItem::UnnamedExpr(value) => value.to_string() == name,
        _ => false,
    })
}
