//! One `SELECT`: its filter, groups, items and order.

use std::ops::ControlFlow;

use rowloom_plan::{Expr, Measure, Notice, OpId, Result, counted};
use sqlparser::ast::{
    self, Expr as Sql, GroupByExpr, Ident, ObjectNamePart, SelectItem, SelectItemQualifiedWildcardKind, Spanned, Visit,
    Visitor,
};
use sqlparser::tokenizer::Span;

use super::Queries;
use crate::Mention;
use crate::bind::{Binder, Grouping, aggregate_of};
use crate::parse::{refuse, unsupported};
use crate::scope::{Relation, named};

/// A select item, with `*` spelled out.
struct Item {
    name: String,
    syntax: Sql,
    /// A column that `*` stands for, which needs no looking up and may share its name with another.
    column: Option<Expr>,
    /// Where its name stands after `AS`.
    alias: Span,
}

impl Queries<'_> {
    pub(super) fn select(&mut self, select: &ast::Select, order: &[ast::OrderByExpr]) -> Result<OpId> {
        refuse([
            (matches!(select.distinct, Some(ast::Distinct::On(_))), "DISTINCT ON"),
            (select.top.is_some(), "TOP (use LIMIT)"),
            (select.into.is_some(), "SELECT INTO"),
            (!select.lateral_views.is_empty(), "LATERAL VIEW"),
            (!select.connect_by.is_empty(), "CONNECT BY"),
            (
                !(select.cluster_by.is_empty() && select.distribute_by.is_empty() && select.sort_by.is_empty()),
                "CLUSTER BY, DISTRIBUTE BY or SORT BY",
            ),
            (
                select.prewhere.is_some() || select.exclude.is_some() || select.value_table_mode.is_some(),
                "This form of SELECT",
            ),
        ])?;
        let relation = self.from(&select.from, select.selection.as_ref())?;
        let mut binder = self.binder(relation);
        keep_where(&mut binder, select.selection.as_ref()).map_err(|fault| {
            let is_alias = |item: &SelectItem| matches!(item, SelectItem::ExprWithAlias { alias, .. } if Some(&alias.value) == fault.column.as_ref());
            let named_later = fault.code == "column.unknown" && select.projection.iter().any(is_alias);
            if named_later { fault.hint("WHERE comes before the select's own names. Repeat the expression, or use a subquery.") } else { fault }
        })?;
        binder.windows = &select.named_window;
        let items = items(&mut binder, &select.projection)?;

        let mut found = Aggregates::default();
        let later = select.having.iter().chain(&select.qualify).chain(order.iter().map(|key| &key.expr));
        items.iter().map(|item| &item.syntax).chain(later).for_each(|syntax| _ = syntax.visit(&mut found));
        _ = select.named_window.visit(&mut found);
        let keys = group_keys(&binder, &select.group_by, &items)?;
        if !keys.is_empty() || !found.calls.is_empty() || select.having.is_some() {
            group(&mut binder, keys, found.calls, &items)?;
        }
        if select.having.is_some() {
            // HAVING comes before windows, but may use the names of the other items.
            binder.aliases = items
                .iter()
                .filter(|item| !contents(&item.syntax).has_window)
                .map(|item| bind_item(&mut binder, item))
                .collect::<Result<_>>()?;
            keep_where(&mut binder, select.having.as_ref())?;
            binder.aliases.clear();
        }
        for item in &items {
            let bound = bind_item(&mut binder, item)?;
            binder.aliases.push(bound);
        }
        binder.name.clear();
        let bound = binder.aliases.clone();
        let keys = order.iter().map(|key| sort_value(&mut binder, &key.expr, &bound)).collect::<Result<_>>()?;
        keep_where(&mut binder, select.qualify.as_ref())?;
        let op = binder.relation.op;
        self.finished(op, bound, keys, order, select.distinct == Some(ast::Distinct::Distinct))
    }
}

fn keep_where(binder: &mut Binder, condition: Option<&Sql>) -> Result<()> {
    if let Some(condition) = condition {
        binder.name.clear();
        let condition = binder.condition(condition)?;
        binder.relation.op = binder.host.plan().filter(binder.relation.op, condition);
    }
    Ok(())
}

fn bind_item(binder: &mut Binder, item: &Item) -> Result<(String, Expr)> {
    binder.name.clone_from(&item.name);
    let value =
        item.column.clone().filter(|_| binder.grouping.is_none()).map_or_else(|| binder.value(&item.syntax), Ok)?;
    binder.host.mention(Mention::new(item.alias, &item.name, binder.relation.op, value.clone()));
    Ok((item.name.clone(), value))
}

fn items(binder: &mut Binder, projection: &[SelectItem]) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for item in projection {
        let (table, options) = match item {
            SelectItem::UnnamedExpr(syntax) | SelectItem::ExprWithAlias { expr: syntax, .. } => {
                let column_name = |parts: &[Ident]| {
                    binder
                        .relation
                        .find(parts)
                        .map_or_else(|_| parts[parts.len() - 1].value.clone(), |column| column.name.clone())
                };
                let name = match (item, syntax) {
                    (SelectItem::ExprWithAlias { alias, .. }, _) => alias.value.clone(),
                    (_, Sql::Identifier(name)) => column_name(std::slice::from_ref(name)),
                    (_, Sql::CompoundIdentifier(parts)) => column_name(parts),
                    _ => syntax.to_string(),
                };
                let alias = if let SelectItem::ExprWithAlias { alias, .. } = item { alias.span } else { Span::empty() };
                items.push(Item { name, syntax: syntax.clone(), column: None, alias });
                continue;
            }
            SelectItem::Wildcard(options) => (None, options),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), options)
                if name.0.len() == 1 =>
            {
                (name.0[0].as_ident(), options)
            }
            other => return Err(binder.source.at(other, unsupported(other))),
        };
        refuse([(
            options.opt_ilike.is_some() || options.opt_replace.is_some() || options.opt_rename.is_some(),
            "ILIKE, REPLACE or RENAME after *",
        )])?;
        let excluded: Vec<&Ident> = match (&options.opt_exclude, &options.opt_except) {
            (Some(ast::ExcludeSelectItem::Single(name)), _) => {
                name.0.iter().filter_map(ObjectNamePart::as_ident).collect()
            }
            (Some(ast::ExcludeSelectItem::Multiple(names)), _) => {
                names.iter().flat_map(|name| name.0.last()?.as_ident()).collect()
            }
            (_, except) => except
                .iter()
                .flat_map(|except| [&except.first_element].into_iter().chain(&except.additional_elements))
                .collect(),
        };
        let mut columns = binder.relation.within(table).map_err(|fault| binder.source.at(item, fault))?;
        for name in excluded {
            let parts = Vec::from_iter(table.into_iter().chain([name]).cloned());
            let unwanted = binder.relation.find(&parts).map_err(|fault| binder.source.point(name.span, fault))?;
            binder.host.mention(Mention { table: None, ..unwanted.mentioned_as(&parts) });
            columns.retain(|column| column.name != unwanted.name);
        }
        for column in columns {
            let parts = column.table.iter().chain([&column.name]).map(|part| Ident::with_quote('`', part)).collect();
            items.push(Item {
                name: column.name.clone(),
                syntax: Sql::CompoundIdentifier(parts),
                column: Some(column.value.clone()),
                alias: Span::empty(),
            });
        }
    }
    if items.is_empty() {
        return Err(Notice::error("sql.columns", "The select has no columns.")
            .hint("Name a table after FROM, and keep at least one of its columns."));
    }
    Ok(items)
}

/// The item that a number such as the 2 in `ORDER BY 2` stands for.
fn numbered<'i, T>(binder: &Binder, syntax: &Sql, items: &'i [T]) -> Result<Option<&'i T>> {
    let Sql::Value(ast::ValueWithSpan { value: ast::Value::Number(digits, _), .. }) = syntax else { return Ok(None) };
    digits.parse::<usize>().ok().and_then(|number| items.get(number.checked_sub(1)?)).map(Some).ok_or_else(|| {
        let message = format!("There is no column {digits}: the select has {}.", counted(items.len() as u64, "column"));
        binder.source.at(syntax, Notice::error("column.unknown", message).hint("Columns are counted from 1."))
    })
}

pub(super) fn sort_value(binder: &mut Binder, syntax: &Sql, items: &[(String, Expr)]) -> Result<Expr> {
    let by_name =
        if let Sql::Identifier(name) = syntax { named(items.iter(), |item| &item.0, &name.value) } else { Vec::new() };
    match (numbered(binder, syntax, items)?, &by_name[..]) {
        (Some(item), _) => Ok(item.1.clone()),
        (None, &[(name, value)]) => {
            binder.host.mention(Mention::new(syntax.span(), name, binder.relation.op, value.clone()));
            Ok(value.clone())
        }
        _ => binder.value(syntax).and_then(|key| {
            let notice = Notice::error("sql.order", "ORDER BY is given a value that is the same in every row.")
                .hint("A column's name goes in [square brackets], not in single quotes.");
            if key.constant().is_some() && matches!(syntax, Sql::Value(_) | Sql::UnaryOp { .. }) {
                Err(binder.source.at(syntax, notice))
            } else {
                Ok(key)
            }
        }),
    }
}

fn group_keys(binder: &Binder, group_by: &GroupByExpr, items: &[Item]) -> Result<Vec<Sql>> {
    let key = |syntax: &Sql| {
        // A column of the input comes before an item of the same name.
        let alias = match syntax {
            Sql::Identifier(name) if binder.relation.find(std::slice::from_ref(name)).is_err() => {
                named(items.iter(), |item| &item.name, &name.value).pop()
            }
            _ => None,
        };
        Ok(numbered(binder, syntax, items)?.or(alias).map_or(syntax, |item| &item.syntax).clone())
    };
    let is_plain =
        |syntax: &&Sql| matches!(contents(syntax), Aggregates { calls, has_window: false, .. } if calls.is_empty());
    match group_by {
        GroupByExpr::Expressions(keys, modifiers) if modifiers.is_empty() => keys.iter().map(key).collect(),
        GroupByExpr::All(modifiers) if modifiers.is_empty() => {
            Ok(items.iter().map(|item| &item.syntax).filter(is_plain).cloned().collect())
        }
        other => Err(unsupported(other)),
    }
}

fn group(binder: &mut Binder, keys: Vec<Sql>, aggregates: Vec<Sql>, items: &[Item]) -> Result<()> {
    let name_of = |syntax: &Sql| {
        items.iter().find(|item| item.syntax == *syntax).map_or_else(|| syntax.to_string(), |item| item.name.clone())
    };
    let (mut columns, mut measures) = (Vec::new(), Vec::new());
    for key in &keys {
        binder.name = name_of(key);
        columns.push((name_of(key), binder.value(key)?));
    }
    for (syntax, function) in aggregates.iter().filter_map(|syntax| Some((syntax, aggregate_of(syntax)?))) {
        binder.name = name_of(syntax);
        let (aggregate, value) = binder.measure(function).map_err(|fault| binder.source.at(syntax, fault))?;
        measures.push((name_of(syntax), Measure { aggregate, column: columns.len() }));
        columns.push((name_of(syntax), value));
    }
    let keys: Vec<(Sql, Expr)> = keys.into_iter().zip(columns.iter().map(|(_, value)| value.clone())).collect();
    if columns.is_empty() {
        return Err(unsupported("HAVING with no aggregate and no GROUP BY").hint("Use WHERE."));
    }
    let plan = binder.host.plan();
    let inputs = plan.project(binder.relation.op, columns);
    let grouped = Relation { op: plan.aggregate(inputs, (0..keys.len()).collect(), measures), columns: Vec::new() };
    binder.grouping = Some(Grouping { rows: std::mem::replace(&mut binder.relation, grouped), keys, aggregates });
    Ok(())
}

/// The aggregates and windows in some syntax, apart from those in subqueries.
#[derive(Default)]
struct Aggregates {
    calls: Vec<Sql>,
    has_window: bool,
    subqueries: usize,
}

fn contents(syntax: &Sql) -> Aggregates {
    let mut found = Aggregates::default();
    _ = syntax.visit(&mut found);
    found
}

impl Visitor for Aggregates {
    type Break = ();

    fn pre_visit_query(&mut self, _: &ast::Query) -> ControlFlow<()> {
        self.subqueries += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &ast::Query) -> ControlFlow<()> {
        self.subqueries -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, syntax: &Sql) -> ControlFlow<()> {
        if let (Sql::Function(function), 0) = (syntax, self.subqueries) {
            self.has_window |= function.over.is_some();
            if aggregate_of(syntax).is_some() && !self.calls.contains(syntax) {
                self.calls.push(syntax.clone());
            }
        }
        ControlFlow::Continue(())
    }
}
