//! A user's query: one statement that only reads, with `${name}` as a bound value.

use rowloom_plan::cell::Reading;
use rowloom_plan::{DataType, Notice, Result, SqlText, Value, quoted};
use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::tokenizer::{Token, Tokenizer};

use super::operand::Use;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Sqlite,
    Postgres,
    Mysql,
}

impl Flavour {
    pub fn name(self, name: &str) -> String {
        let quote = if self == Self::Mysql { "`" } else { "\"" };
        format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)))
    }

    pub fn list(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        Vec::from_iter(names.into_iter().map(|name| self.name(name.as_ref()))).join(", ")
    }

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Sqlite => &SQLiteDialect {},
            Self::Postgres => &PostgreSqlDialect {},
            Self::Mysql => &MySqlDialect {},
        }
    }
}

pub struct Template {
    /// The text around the values.
    parts: Vec<String>,
    pub values: Vec<String>,
    /// One for each value.
    pub uses: Vec<Use>,
}

/// A word that stands in for a parameter while the text is split into tokens.
fn marker(place: usize) -> String {
    format!("rowloom_parameter_{place}_")
}

impl Template {
    pub fn plain(sql: String) -> Self {
        Self { parts: vec![sql], values: Vec::new(), uses: Vec::new() }
    }

    pub fn new(query: &SqlText, flavour: Flavour) -> Result<Self> {
        let mut pieces = query.text.split("${");
        let (mut marked, mut names) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
        for piece in pieces {
            match piece.split_once('}').filter(|(name, _)| !name.contains(['\'', '"', '`', '\n'])) {
                Some((name, rest)) => {
                    marked += &format!(" {} {rest}", marker(names.len()));
                    names.push(name);
                }
                None => marked += &format!("${{{piece}"),
            }
        }
        let tokens = Tokenizer::new(flavour.dialect(), &marked).tokenize_with_location().map_err(refused)?;
        let mut words = Vec::from_iter(tokens.iter().filter(|token| !matches!(token.token, Token::Whitespace(_))));
        while words.pop_if(|last| last.token == Token::SemiColon).is_some() {}
        let first = words.iter().find(|word| word.token != Token::LParen).map(|word| word.to_string().to_uppercase());
        // MySQL runs what stands in such comments.
        let hides_code = flavour == Flavour::Mysql && (marked.contains("/*!") || marked.contains("/*M!"));
        if !matches!(first.as_deref(), Some("SELECT" | "WITH" | "VALUES" | "TABLE"))
            || words.iter().any(|word| word.token == Token::SemiColon)
            || hides_code
        {
            return Err(not_a_select());
        }
        let end = words[words.len() - 1].span.end;
        let before: usize = marked.split_inclusive('\n').take(end.line as usize - 1).map(str::len).sum();
        let length =
            marked[before..].char_indices().nth(end.column as usize - 1).map_or(marked.len(), |(at, _)| before + at);

        let words = Vec::from_iter(words.iter().map(ToString::to_string));
        let (mut template, mut rest) = (Self::plain(String::new()), &marked[..length]);
        for (place, name) in names.into_iter().enumerate() {
            let word = marker(place);
            let Some((before, after)) = rest.split_once(&word) else { break };
            let holder = words.iter().position(|token| token.contains(&word));
            let last = template.parts.len() - 1;
            template.parts[last] += &before[..before.len() - 1];
            rest = after.get(1..).unwrap_or_default();
            match (holder, query.parameters.get(name)) {
                (Some(at), Some(value)) if words[at] == word => {
                    template.uses.push(Use::of(&words, at));
                    template.values.push(value.clone());
                    template.parts.push(String::new());
                }
                (Some(at), None) if words[at] == word => {
                    return Err(Notice::error("parameter.unknown", format!("There is no parameter {}.", quoted(name)))
                        .setting("query")
                        .hint("Add it to the workflow's parameters."));
                }
                (Some(_), Some(_)) => {
                    return Err(Notice::error(
                        "source.query",
                        format!("Inside quotes, ${{{name}}} would be plain text."),
                    )
                    .setting("query")
                    .hint("Write it outside them. It is sent as a value, and needs none."));
                }
                _ => template.parts[last] += &format!("${{{name}}}"),
            }
        }
        let last = template.parts.len() - 1;
        template.parts[last] += rest;
        Ok(template)
    }

    /// The SQL, with a placeholder for each value.
    pub fn with(&self, placeholder: impl Fn(usize) -> String) -> String {
        let rest = self.parts[1..].iter().enumerate().map(|(place, part)| placeholder(place) + part);
        self.parts[0].clone() + &String::from_iter(rest)
    }

    /// Whether a value stands right beside an operator that takes text.
    pub fn is_text_operand(&self, place: usize) -> bool {
        let (before, after) = (self.parts[place].trim_end(), self.parts[place + 1].trim_start());
        ["=", "<>", "!=", "||"].iter().any(|sign| before.ends_with(sign) || after.starts_with(sign))
    }
}

/// A parameter, typed as a file's cell would be.
pub fn typed(text: &str) -> (Value<'_>, DataType) {
    let reading = Reading::of(&[text]);
    (reading.read(text), reading.dtype)
}

pub fn refused(fault: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("source.query", format!("The query is wrong: {fault}.")).setting("query").hint("Check the query.")
}

pub fn not_a_select() -> Box<Notice> {
    Notice::error("source.query", "The query must be one SELECT, because a source may only read.")
        .setting("query")
        .hint("To change a table, use an Output.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_become_placeholders_only_where_they_are_values() {
        let parameters = [("a".to_owned(), "1".to_owned())].into();
        let query = SqlText { text: "select 'é${b};', /* ${a} */ ${a},\n\t${a}; ; -- ${a}".into(), parameters };
        for flavour in [Flavour::Sqlite, Flavour::Postgres, Flavour::Mysql] {
            let template = Template::new(&query, flavour).unwrap();
            assert_eq!(template.with(|place| format!("?{place}")), "select 'é${b};', /* ${a} */ ?0,\n\t?1");
            for text in
                ["select '${a}'", "select ${b}", "select 1; select 2", "delete from t", "", ";", "-- x", "select '"]
            {
                assert!(Template::new(&SqlText { text: text.into(), ..query.clone() }, flavour).is_err(), "{text}");
            }
        }
    }
}
