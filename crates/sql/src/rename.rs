//! Giving a column or a parameter another name inside a formula or query, and leaving all else as it was typed.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

use rowloom_plan::{Expr, OpId};
use sqlparser::ast::{Expr as Sql, Ident, Visit, visit_expressions};
use sqlparser::keywords::ALL_KEYWORDS;
use sqlparser::tokenizer::{Span, Token};

use crate::Text;
use crate::bind::bare_units;
use crate::parse::Source;

/// A column's name as it is written in a formula.
pub fn spelled(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    match () {
        () if is_word && ALL_KEYWORDS.binary_search(&name.to_uppercase().as_str()).is_err() => name.to_owned(),
        () if name.contains(']') => format!("\"{}\"", name.replace('"', "\"\"")),
        () => format!("[{name}]"),
    }
}

/// A place where a query uses a column, or gives it a name, and the column that binding found there.
#[derive(Clone, Debug)]
pub struct Mention {
    pub(crate) span: Span,
    pub name: String,
    pub op: OpId,
    /// The column, as an expression over `op`.
    pub value: Expr,
    /// The table that could be written before the name, and is not.
    pub(crate) table: Option<String>,
}

impl Mention {
    pub(crate) fn new(span: Span, name: &str, op: OpId, value: Expr) -> Self {
        Self { span, name: name.to_owned(), op, value, table: None }
    }
}

pub struct NewName<'a> {
    pub name: &'a str,
    /// Another table has a column of this name too.
    pub is_ambiguous: bool,
}

/// Rewrites a query that has been bound, so that each name changes only where it meant that column.
pub fn with_mentions_renamed<'a>(
    text: &str,
    mentions: &[Mention],
    new_name: impl Fn(&Mention) -> Option<NewName<'a>>,
) -> String {
    let change = |mention: &Mention| {
        let NewName { name, is_ambiguous } = new_name(mention)?;
        match mention.table.as_ref().filter(|_| is_ambiguous) {
            Some(table) => Some((mention.span, format!("{}.{}", spelled(table), spelled(name)))),
            None => (name != mention.name).then(|| (mention.span, spelled(name))),
        }
    };
    // The names that `*` stands for are not in the text.
    replaced(text, mentions.iter().filter(|mention| mention.span != Span::empty()).filter_map(change))
}

/// Rewrites text by its words alone. That is exact for a formula, which has one table. Text that cannot be parsed is
/// left as it is.
pub fn with_names_renamed<'a>(text: &str, is_query: bool, new_name: impl Fn(&str) -> Option<&'a str>) -> String {
    let source = Source::new(Text { text, path: "" });
    let names = match is_query {
        true => source.parse(|parser| parser.parse_statement()).map(|query| names_in(&query)),
        false => source.parse(|parser| parser.parse_expr()).map(|formula| names_in(&formula)),
    };
    let change = |parts: &Vec<Ident>| {
        // In a formula, a dot is part of the name, as in `address.city`.
        let parts = if is_query { &parts[parts.len() - 1..] } else { parts };
        let name = new_name(&Vec::from_iter(parts.iter().map(|part| part.value.as_str())).join("."))?;
        Some((Span::union_iter(parts.iter().map(|part| part.span)), spelled(name)))
    };
    replaced(text, names.unwrap_or_default().iter().filter_map(change))
}

/// Inside quotes and comments, `${from}` is no parameter, so it stays.
pub fn with_parameter_renamed(text: &str, from: &str, to: &str) -> String {
    let old = Token::Placeholder(format!("${{{from}}}"));
    let uses = Source::new(Text { text, path: "" }).words().into_iter().filter(|word| word.token == old);
    replaced(text, uses.map(|word| (word.span, format!("${{{to}}}"))))
}

/// Each name that stands for a column, in its parts.
pub(crate) fn names_in(syntax: &impl Visit) -> Vec<Vec<Ident>> {
    let (mut names, mut units) = (Vec::new(), HashSet::new());
    _ = visit_expressions(syntax, |expr| {
        match expr {
            Sql::Function(call) => units.extend(bare_units(call).map(|unit| unit.span)),
            Sql::Identifier(name) if !units.contains(&name.span) => names.push(vec![name.clone()]),
            Sql::CompoundIdentifier(parts) => names.push(parts.clone()),
            _ => {}
        }
        ControlFlow::<()>::Continue(())
    });
    names
}

/// Of several changes to one place, the last is made.
fn replaced(text: &str, changes: impl Iterator<Item = (Span, String)>) -> String {
    let (source, mut characters) = (Source::new(Text { text, path: "" }), Vec::from_iter(text.chars()));
    for (span, words) in BTreeMap::from_iter(changes).into_iter().rev() {
        characters.splice(source.range(span), words.chars());
    }
    String::from_iter(characters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_column_changes() {
        let new_name = |name: &str| ["date", "a.date"].contains(&&*name.to_lowercase()).then_some("é d");
        let formula = "year(date) + [Date] /* date */ || 'date' || CAST(`date` AS date) || ${date} || a.date";
        assert_eq!(
            with_names_renamed(formula, false, new_name),
            "year([é d]) + [é d] /* date */ || 'date' || CAST([é d] AS date) || ${date} || [é d]"
        );
        assert_eq!(with_names_renamed("SELECT date.date\nFROM date", true, new_name), "SELECT date.[é d]\nFROM date");
        assert_eq!(with_names_renamed("date_add(day, 1, day)", false, |_| Some("d")), "date_add(day, 1, d)");
        assert_eq!(with_names_renamed("date +", false, new_name), "date +");
    }

    #[test]
    fn only_the_parameter_changes() {
        assert_eq!(
            with_parameter_renamed("a > ${a} || '${a}' || ${ab} + -- ${a}", "a", "b"),
            "a > ${b} || '${a}' || ${ab} + -- ${a}"
        );
    }
}
