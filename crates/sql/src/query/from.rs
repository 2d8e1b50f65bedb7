//! `FROM`: tables, subqueries and joins.

use rowloom_plan::{
    Comparison, DataType, Expr, ExprKind, Function, JoinKind, Matching, Notice, OpId, Result, SortKey, names, quoted,
};
use sqlparser::ast::{self, BinaryOperator, Expr as Sql, JoinConstraint, JoinOperator, TableFactor};

use super::Queries;
use crate::Mention;
use crate::bind::{Binder, chain};
use crate::operators::{comparable, unified};
use crate::parse::{refuse, unsupported};
use crate::scope::{Relation, ScopeColumn, named};

/// The most pairs of rows that a join with no keys may try, unless told otherwise.
pub const MOST_CROSSED_ROWS: u64 = 100_000_000;

impl Queries<'_> {
    /// `filter` is the select's WHERE, which may hold the keys for tables that are listed with commas.
    pub(super) fn from(&mut self, tables: &[ast::TableWithJoins], filter: Option<&Sql>) -> Result<Relation> {
        let Some((first, others)) = tables.split_first() else {
            return Ok(Relation { op: self.host.plan().one_row(), columns: Vec::new() });
        };
        let mut left = self.joins(first)?;
        for table in others {
            let right = self.joins(table)?;
            let both = self.side_by_side(&left, &right);
            let is_name = |side: &Sql| matches!(side, Sql::Identifier(_) | Sql::CompoundIdentifier(_));
            let is_key = |part: &&Sql| matches!(part, Sql::BinaryOp { left, op: BinaryOperator::Eq, right } if is_name(left) && is_name(right));
            let equalities = filter.iter().flat_map(|filter| chain(filter, &BinaryOperator::And)).filter(is_key);
            let keys = equalities
                .filter_map(|part| Binder::new(self.host, self.source, both.clone(), None).condition(part).ok())
                .collect();
            left = Relation {
                op: self
                    .join([left.op, right.op], keys, JoinKind::default())
                    .map_err(|fault| self.source.at(table, fault))?,
                ..both
            };
        }
        Ok(left)
    }

    fn joins(&mut self, table: &ast::TableWithJoins) -> Result<Relation> {
        let mut left = self.table(&table.relation).map_err(|fault| self.source.at(&table.relation, fault))?;
        for join in &table.joins {
            let right = self.table(&join.relation).map_err(|fault| self.source.at(&join.relation, fault))?;
            left = self.joined(&left, &right, join).map_err(|fault| self.source.at(join, fault))?;
        }
        Ok(left)
    }

    fn table(&mut self, factor: &TableFactor) -> Result<Relation> {
        let (op, own_name, alias) = match factor {
            TableFactor::Table { name, args: Some(_), .. } | TableFactor::Function { name, .. } => {
                return Err(unsupported(format!("The table function {name}"))
                    .hint("A query reads only the node's inputs. Read files with a Source."));
            }
            TableFactor::Table { name, alias, sample: None, version: None, with_hints, partitions, .. }
                if with_hints.is_empty() && partitions.is_empty() =>
            {
                let name = name
                    .0
                    .iter()
                    .filter_map(|part| Some(part.as_ident()?.value.as_str()))
                    .collect::<Vec<_>>()
                    .join(".");
                let (name, op) =
                    named(self.tables.iter(), |table| &table.0, &name).pop().cloned().ok_or_else(|| {
                        let hint = names::suggestion(&name, self.tables.iter().map(|table| table.0.as_str()), "tables");
                        Notice::error("sql.unknown_table", format!("There is no table {}.", quoted(&name))).hint(hint)
                    })?;
                (op, Some(name), alias)
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                (self.query(subquery)?, None, alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => return self.joins(table_with_joins),
            other => return Err(unsupported(quoted(&other.to_string()))),
        };
        let op = alias.as_ref().map_or(Ok(op), |alias| self.renamed(op, alias))?;
        Ok(Relation::of(
            self.host.plan(),
            op,
            alias.as_ref().map(|alias| alias.name.value.as_str()).or(own_name.as_deref()),
        ))
    }

    /// The columns of both, over an operator that has their types but no rows.
    fn side_by_side(&mut self, left: &Relation, right: &Relation) -> Relation {
        let plan = self.host.plan();
        let start = plan[left.op].fields.len();
        let moved = right.columns.iter().map(|column| ScopeColumn {
            value: column.value.clone().renumbered(&|index| start + index),
            ..column.clone()
        });
        let fields = [&plan[left.op].fields[..], &plan[right.op].fields].concat();
        Relation { op: plan.values(fields, Vec::new()), columns: left.columns.iter().cloned().chain(moved).collect() }
    }

    fn joined(&mut self, left: &Relation, right: &Relation, join: &ast::Join) -> Result<Relation> {
        use JoinOperator::{CrossJoin, FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
        let (constraint, keeps_left, keeps_right) = match &join.join_operator {
            Join(on) | Inner(on) | CrossJoin(on) => (on, false, false),
            Left(on) | LeftOuter(on) => (on, true, false),
            Right(on) | RightOuter(on) => (on, false, true),
            FullOuter(on) => (on, true, true),
            _ => return Err(unsupported(join.to_string().split_inclusive("JOIN").next().unwrap_or_default().trim())),
        };
        let mut both = self.side_by_side(left, right);
        let mut conditions = Vec::new();
        match constraint {
            JoinConstraint::On(condition) => {
                let mut binder = self.binder(both.clone());
                binder.sides = Some([left.op, right.op]);
                conditions = chain(condition, &BinaryOperator::And)
                    .into_iter()
                    .map(|part| binder.condition(part))
                    .collect::<Result<_>>()?;
                refuse([(binder.relation.op != both.op, "A window or subquery after ON")])?;
            }
            JoinConstraint::Using(shared) => {
                let mut merged = Vec::new();
                for name in shared.iter().filter_map(|name| name.0.last()?.as_ident()) {
                    let place = |side: &Relation| {
                        side.find(std::slice::from_ref(name)).map(|found| {
                            side.columns.iter().position(|column| std::ptr::eq(column, found)).unwrap_or_default()
                        })
                    };
                    let places = [place(left)?, left.columns.len() + place(right)?];
                    let pair = Vec::from(places.map(|place| both.columns[place].value.clone().into()));
                    conditions.push(Expr::call(
                        Function::Compare(Comparison::Equal),
                        comparable(pair.clone())?,
                        DataType::Boolean,
                    ));
                    let value = if keeps_right { unified(pair).0.into_iter().reduce(Expr::or_else) } else { None };
                    let own = both.columns[places[0]].clone();
                    self.host.mention(Mention { table: None, ..own.mentioned_as(std::slice::from_ref(name)) });
                    merged.push((
                        places[0],
                        ScopeColumn { table: None, value: value.unwrap_or(own.value.clone()), ..own },
                    ));
                    places.iter().for_each(|place| both.columns[*place].only_qualified = true);
                }
                // Each stands just before the left table's own, so that both `*` and `t.*` keep their order.
                merged.sort_by_key(|(place, _)| std::cmp::Reverse(*place));
                merged.into_iter().for_each(|(place, column)| both.columns.insert(place, column));
            }
            JoinConstraint::None if matches!(join.join_operator, CrossJoin(_)) => {}
            JoinConstraint::None => {
                return Err(Notice::error("sql.join", "The join does not say which rows match.")
                    .hint("Add ON, or write CROSS JOIN to pair them all."));
            }
            _ => return Err(unsupported("NATURAL JOIN").hint("Name the keys with USING (…) or ON.")),
        }
        Ok(Relation { op: self.join([left.op, right.op], conditions, JoinKind { keeps_left, keeps_right })?, ..both })
    }

    /// Joins on conditions over the columns of both sides. Equalities between the sides become keys.
    fn join(&mut self, sides: [OpId; 2], conditions: Vec<Expr>, kind: JoinKind) -> Result<OpId> {
        let start = self.host.plan()[sides[0]].fields.len();
        let side_of = |value: &Expr| match (value.columns().first(), value.columns().last()) {
            (_, Some(last)) if *last < start => Some(0),
            (Some(first), _) if *first >= start => Some(1),
            _ => None,
        };
        let (mut keys, mut others) = ([Vec::new(), Vec::new()], Vec::new());
        for condition in conditions {
            let Some((pair, nulls_match)) = equality(&condition)
                .filter(|(pair, _)| side_of(&pair[0]).zip(side_of(&pair[1])).is_some_and(|(a, b)| a != b))
            else {
                others.push(condition);
                continue;
            };
            for (mut value, side) in pair.iter().filter_map(|value| Some((value.clone(), side_of(value)?))) {
                // A key is worked out before the join, so the conditions written before it must guard it there.
                if value.can_raise() {
                    value =
                        value.only_if(Expr::all(others.iter().filter(|other| side_of(other) == Some(side)).cloned()));
                }
                let value = value.renumbered(&|index| index - side * start);
                if nulls_match {
                    keys[side]
                        .extend([value.clone().null_test(), value.promoted(DataType::Text).or_else(Expr::text(""))]);
                } else {
                    keys[side].push(value);
                }
            }
        }
        if keys[0].is_empty() {
            let [left, right] = [self.host.count(sides[0])?, self.host.count(sides[1])?];
            if left.saturating_mul(right) > MOST_CROSSED_ROWS {
                let message = format!(
                    "With no equal keys, the join would try {left} × {right} pairs of rows, which is more than {MOST_CROSSED_ROWS}."
                );
                return Err(Notice::error("join.too_large", message)
                    .hint("Add an equality between the two sides, or use a Cross Join node and raise its limit."));
            }
        }
        let plan = self.host.plan();
        let matching = |plan: &mut rowloom_plan::Plan, sides| -> Matching {
            if keys[0].is_empty() { plan.crossed(sides) } else { plan.matching(sides, keys.clone(), false) }
        };
        if others.is_empty() || kind == JoinKind::default() {
            let pairs = matching(plan, sides);
            let rows = plan.joined(&pairs, kind);
            return Ok(if others.is_empty() { rows } else { plan.filter(rows, Expr::all(others)) });
        }

        // A row is an orphan only if none of its pairs meets the other conditions, so rows are numbered to find those.
        let numbered = sides.map(|side| plan.numbered(side));
        let pairs = matching(plan, numbered);
        let pairs = plan.joined(&pairs, JoinKind::default());
        let pairs =
            plan.filter(pairs, Expr::all(others).renumbered(&|index| if index < start { index } else { index + 1 }));
        let last = plan[pairs].fields.len() - 1;
        let mut orphans = |side: usize, number: usize| {
            let met = plan.aggregate(pairs, vec![number], Vec::new());
            let lookup = plan.matching(
                [numbered[side], met],
                [vec![plan.marker(numbered[side])], vec![plan.column(met, 0)]],
                false,
            );
            let rows = plan.left_orphans(&lookup);
            plan.padded(rows, pairs, side * (start + 1))
        };
        let (left, right) = (kind.keeps_left.then(|| orphans(0, start)), kind.keeps_right.then(|| orphans(1, last)));
        let mut rows = pairs;
        if let Some(left) = left {
            rows = plan.union(vec![rows, left]);
            rows = plan.sort(rows, vec![SortKey { column: start, descending: false, nulls_first: false }]);
        }
        let rows = plan.union([rows].into_iter().chain(right).collect());
        Ok(plan.select(rows, (0..last).filter(|index| *index != start)))
    }
}

/// The two sides of `=` or of `IS NOT DISTINCT FROM`, and whether nulls match.
fn equality(condition: &Expr) -> Option<(&[Expr], bool)> {
    match &condition.kind {
        ExprKind::Call(Function::Compare(Comparison::Equal), pair) => Some((pair, false)),
        ExprKind::Call(Function::Not, inner) => match &inner[0].kind {
            ExprKind::Call(Function::Compare(Comparison::Differs), pair) => Some((pair, true)),
            _ => None,
        },
        _ => None,
    }
}
