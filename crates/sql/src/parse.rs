//! From text to syntax, and from a place in the syntax back to the text.

use rowloom_plan::{Notice, Result, quoted};
use sqlparser::ast::Spanned;
use sqlparser::dialect::Dialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};

use crate::Text;

/// It bounds how deep a chain such as `a + a + …` can make the syntax.
const MOST_TOKENS: usize = 50_000;

#[derive(Debug)]
struct Rowloom;

macro_rules! supports {
    ($($feature:ident),*) => { $(fn $feature(&self) -> bool { true })* };
}

impl Dialect for Rowloom {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        matches!(c, '"' | '`' | '[')
    }

    supports!(
        allow_extract_custom,
        allow_extract_single_quotes,
        supports_comma_separated_trim,
        supports_filter_during_aggregation,
        supports_group_by_expr,
        supports_group_by_with_modifier,
        supports_limit_comma,
        supports_select_wildcard_replace,
        supports_window_function_null_treatment_arg,
        supports_projection_trailing_commas,
        supports_select_wildcard_except,
        supports_select_wildcard_exclude
    );
}

pub struct Source<'a> {
    text: Text<'a>,
    /// How many characters come before each line.
    lines: Vec<usize>,
    length: usize,
}

impl<'a> Source<'a> {
    pub fn new(text: Text<'a>) -> Self {
        let breaks = text.text.chars().enumerate().filter(|(_, c)| *c == '\n').map(|(at, _)| at + 1);
        Self { text, lines: [0].into_iter().chain(breaks).collect(), length: text.text.chars().count() }
    }

    /// Parses the whole text as one thing.
    pub fn parse<T>(&self, one: impl FnOnce(&mut Parser) -> std::result::Result<T, ParserError>) -> Result<T> {
        let tokens = Tokenizer::new(&Rowloom, self.text.text).tokenize_with_location().map_err(|fault| {
            let message = if fault.message.contains("nterminated") || fault.message.contains("close delimiter") {
                "This quote is never closed"
            } else {
                &fault.message
            };
            self.point(Span::new(fault.location, Location::new(u64::MAX, 1)), syntax_error(&format!("{message}.")))
        })?;
        if tokens.iter().filter(|token| !matches!(token.token, Token::Whitespace(_))).count() > MOST_TOKENS {
            let notice =
                Notice::error("formula.too_large", format!("The text has more than {MOST_TOKENS} words and signs."));
            return Err(
                self.point(Span::empty(), notice.hint("Put a long list of values in a Table node, and join to that."))
            );
        }
        let tokens = self.with_parameters(tokens)?;
        let mut parser = Parser::new(&Rowloom).with_tokens_with_locations(tokens.clone());
        let parsed = one(&mut parser).map_err(|fault| self.explain(fault, &tokens))?;
        while parser.consume_token(&Token::SemiColon) {}
        match parser.peek_token() {
            TokenWithSpan { token: Token::EOF, .. } => Ok(parsed),
            extra => Err(self.point(
                extra.span,
                syntax_error(&format!("{} was not expected here.", quoted(&self.excerpt(extra.span)))),
            )),
        }
    }

    /// Makes each `${name}` one token. It is a value from then on, whatever the parameter holds.
    fn with_parameters(&self, tokens: Vec<TokenWithSpan>) -> Result<Vec<TokenWithSpan>> {
        let (mut merged, mut tokens) = (Vec::new(), tokens.into_iter().peekable());
        while let Some(mut token) = tokens.next() {
            if token.token == Token::Placeholder("$".into())
                && tokens.peek().is_some_and(|next| next.token == Token::LBrace)
            {
                let close = tokens
                    .find(|later| later.token == Token::RBrace)
                    .ok_or_else(|| self.point(token.span, syntax_error("This ${ is never closed.")))?;
                token.span = token.span.union(&close.span);
                token.token = Token::Placeholder(self.excerpt(token.span));
            }
            merged.push(token);
        }
        Ok(merged)
    }

    fn explain(&self, fault: ParserError, tokens: &[TokenWithSpan]) -> Box<Notice> {
        let ParserError::ParserError(message) = fault else { return self.point(Span::empty(), too_deep()) };
        // sqlparser gives the place only as the end of its message.
        let (message, place) = message.rsplit_once(" at Line: ").unwrap_or((&message, ""));
        let place = place
            .split_once(", Column: ")
            .and_then(|(line, column)| Some(Location::new(line.parse().ok()?, column.parse().ok()?)));
        let mut words = tokens.iter().filter(|token| !matches!(token.token, Token::Whitespace(_)));
        let span = words
            .clone()
            .find(|token| Some(token.span.start) == place)
            .or(words.next_back())
            .map_or(Span::empty(), |token| token.span);
        if !message.starts_with("Expected") || message.contains("APPLY") {
            return self.point(span, syntax_error(&format!("{} was not expected here.", quoted(&self.excerpt(span)))));
        }
        let message = message
            .replace("Expected: ", "Expected ")
            .replace(", found: EOF", ", but the text ends")
            .replace(", found: ", ", but found ");
        self.point(span, syntax_error(&format!("{message}.")))
    }

    /// The tokens that are not spaces or comments. Text with a quote left open has none.
    pub fn words(&self) -> Vec<TokenWithSpan> {
        let tokens = Tokenizer::new(&Rowloom, self.text.text).tokenize_with_location().unwrap_or_default();
        let mut tokens = self.with_parameters(tokens).unwrap_or_default();
        tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
        tokens
    }

    pub fn range(&self, span: Span) -> std::ops::Range<usize> {
        let length = self.length;
        let offset = |place: Location| {
            self.lines
                .get(place.line as usize - 1)
                .map_or(length, |start| (start + place.column as usize - 1).min(length))
        };
        if span == Span::empty() { 0..length } else { offset(span.start)..offset(span.end) }
    }

    fn excerpt(&self, span: Span) -> String {
        self.text.text.chars().take(self.range(span).end).skip(self.range(span).start).collect()
    }

    /// Points a notice at a place, unless it already points at a narrower one.
    pub fn point(&self, span: Span, mut notice: Box<Notice>) -> Box<Notice> {
        let Text { text, path } = self.text;
        if notice.span.is_none() && notice.node.is_none() {
            let mut range = self.range(span);
            // sqlparser's spans leave out closing brackets.
            let excerpt = self.excerpt(span);
            let open = excerpt.matches('(').count().saturating_sub(excerpt.matches(')').count());
            range.end += text.chars().skip(range.end).take(open).take_while(|c| *c == ')').count();
            notice.setting = path.split('.').next().map(String::from);
            notice.span =
                Some(rowloom_plan::Span { path: path.into(), text: text.into(), start: range.start, end: range.end });
        }
        notice
    }

    pub fn at(&self, syntax: &impl Spanned, notice: Box<Notice>) -> Box<Notice> {
        if notice.span.is_some() { notice } else { self.point(syntax.span(), notice) }
    }
}

fn syntax_error(message: &str) -> Box<Notice> {
    Notice::error("formula.syntax", message)
        .hint("Text goes in 'single quotes', and a column name with spaces in [square brackets].")
}

pub fn too_deep() -> Box<Notice> {
    Notice::error("formula.too_large", "The formula is nested too deeply, or has too many operators in a row.")
        .hint("Work it out in steps, as several columns.")
}

pub fn unsupported(what: impl std::fmt::Display) -> Box<Notice> {
    Notice::error("formula.unsupported", format!("{what} is not supported."))
        .hint("The manual's page on formulas and SQL lists what is.")
}

/// Refuses the first of these constructs that is present.
pub fn refuse<const N: usize>(constructs: [(bool, &str); N]) -> Result<()> {
    constructs.into_iter().find(|(present, _)| *present).map_or(Ok(()), |(_, name)| Err(unsupported(name)))
}
