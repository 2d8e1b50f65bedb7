//! The columns that names can refer to.

use rowloom_plan::{Expr, Notice, OpId, Plan, Result, names, quoted, quoted_list};
use sqlparser::ast::Ident;
use sqlparser::tokenizer::Span;

use crate::Mention;

#[derive(Clone)]
pub struct ScopeColumn {
    pub table: Option<String>,
    pub name: String,
    pub value: Expr,
    /// A column of `USING`, which stands once in its own right and otherwise needs its table's name.
    pub only_qualified: bool,
    /// The operator whose column it is, and its value there.
    pub origin: (OpId, Expr),
}

impl ScopeColumn {
    /// `parts` are the words that were found to mean this column.
    pub fn mentioned_as(&self, parts: &[Ident]) -> Mention {
        let (op, value) = self.origin.clone();
        let is_qualified = matches!(parts, [_, name] if name.value.to_lowercase() == self.name.to_lowercase());
        let words = &parts[usize::from(is_qualified)..];
        let mention = Mention::new(Span::union_iter(words.iter().map(|word| word.span)), &self.name, op, value);
        Mention { table: self.table.clone().filter(|_| parts.len() == 1), ..mention }
    }
}

#[derive(Clone)]
pub struct Relation {
    pub op: OpId,
    pub columns: Vec<ScopeColumn>,
}

/// The items with this name, or if there are none, those that have it in another letter case.
pub fn named<'a, T>(items: impl Iterator<Item = &'a T> + Clone, name: impl Fn(&T) -> &str, wanted: &str) -> Vec<&'a T> {
    let exact: Vec<&T> = items.clone().filter(|item| name(item) == wanted).collect();
    if exact.is_empty() {
        items.filter(|item| name(item).to_lowercase() == wanted.to_lowercase()).collect()
    } else {
        exact
    }
}

impl Relation {
    pub fn of(plan: &Plan, op: OpId, table: Option<&str>) -> Self {
        let column = |(name, value): (String, Expr)| ScopeColumn {
            table: table.map(String::from),
            name,
            origin: (op, value.clone()),
            value,
            only_qualified: false,
        };
        Self { op, columns: plan.columns(op).into_iter().map(column).collect() }
    }

    /// The columns of one table, or all that need no table's name.
    pub fn within(&self, table: Option<&Ident>) -> Result<Vec<&ScopeColumn>> {
        let Some(table) = table else {
            return Ok(self.columns.iter().filter(|column| !column.only_qualified).collect());
        };
        let columns = named(
            self.columns.iter().filter(|column| column.table.is_some()),
            |column| column.table.as_deref().unwrap_or_default(),
            &table.value,
        );
        if columns.is_empty() {
            let mut tables: Vec<&str> = self.columns.iter().filter_map(|column| column.table.as_deref()).collect();
            tables.dedup();
            return Err(Notice::error(
                "sql.unknown_table",
                format!("There is no table {} here.", quoted(&table.value)),
            )
            .example(&table.value)
            .hint(if tables.is_empty() {
                "A column name with a dot goes in [square brackets].".into()
            } else {
                names::suggestion(&table.value, tables.into_iter(), "tables")
            }));
        }
        Ok(columns)
    }

    pub fn find(&self, parts: &[Ident]) -> Result<&ScopeColumn> {
        let whole = parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".");
        let (table, name) = match parts {
            // Nested data has columns such as `address.city`.
            [table, name]
                if self.columns.iter().any(|column| column.table.is_some()) && self.within(Some(table)).is_ok() =>
            {
                (Some(table), &name.value)
            }
            [table, _] if !self.columns.iter().any(|column| column.name.contains('.')) => {
                return self.within(Some(table)).map(|columns| columns[0]);
            }
            _ => (None, &whole),
        };
        let candidates = self.within(table)?;
        match named(candidates.iter().copied(), |column| &column.name, name)[..] {
            [only] => Ok(only),
            [] => Err(Notice::error("column.unknown", format!("There is no column {}.", quoted(&whole)))
                .column(name)
                .hint(names::suggestion(name, candidates.iter().map(|column| column.name.as_str()), "columns"))),
            ref several => {
                let full = several.iter().map(|column| {
                    column.table.as_ref().map_or(column.name.clone(), |table| format!("{table}.{}", column.name))
                });
                Err(Notice::error(
                    "column.ambiguous",
                    format!("{} could be any of {}.", quoted(name), quoted_list(full)),
                )
                .column(name)
                .hint("Write the one that you mean with its table, or give them different names with AS."))
            }
        }
    }
}
