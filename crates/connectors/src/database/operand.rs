//! What a query does with a parameter. It is judged from the tokens, since no parser knows all of each server's SQL.

use std::ops::Range;

#[derive(Default)]
pub struct Use {
    /// It is tested for null, or passed to a function such as `coalesce`.
    pub expects_null: bool,
    /// It is compared by order, as with `<` or `BETWEEN`.
    pub is_ordered: bool,
}

const ORDER_SIGNS: &str = "< > <= >= BETWEEN";
const NULL_FUNCTIONS: &str = "COALESCE IFNULL NULLIF NVL ISNULL";
/// These, too, give back an argument's value.
const PASSING_FUNCTIONS: &str = "CAST IF GREATEST LEAST TRIM LOWER UPPER";
/// A bracket after one of these is no call.
const CLAUSE_WORDS: &str = "SELECT WHERE HAVING ON AND OR NOT BETWEEN WHEN THEN ELSE";

impl Use {
    /// `at` is the parameter's place among the query's tokens.
    pub fn of(tokens: &[String], at: usize) -> Self {
        let (tokens, mut found) = (Tokens(tokens), Self::default());
        let mut operand = Some(at..at + 1);
        while let Some(Range { start, end }) = operand {
            let end = tokens.past_casts(end);
            let follows = |words: &[&str]| words.iter().zip(end..).all(|(words, at)| tokens.is(at, words));
            found.expects_null |= tokens.is(start, NULL_FUNCTIONS)
                || follows(&["IS", "NULL"])
                || follows(&["IS", "NOT", "NULL"])
                || follows(&["ISNULL NOTNULL"]);
            found.is_ordered |= follows(&[ORDER_SIGNS])
                || follows(&["NOT", "BETWEEN"])
                || tokens.is_before(start, ORDER_SIGNS)
                || tokens.is_upper_bound(start);
            operand = tokens.wrapper(start..end);
        }
        found
    }
}

struct Tokens<'a>(&'a [String]);

impl Tokens<'_> {
    /// `words` has spaces between its choices.
    fn is(&self, at: usize, words: &str) -> bool {
        self.0.get(at).is_some_and(|token| words.split(' ').any(|word| token.eq_ignore_ascii_case(word)))
    }

    fn is_before(&self, at: usize, words: &str) -> bool {
        at > 0 && self.is(at - 1, words)
    }

    /// The first of `words` at these places, passing over all that `enter` and `leave` enclose.
    fn find(&self, mut places: impl Iterator<Item = usize>, words: &str, [enter, leave]: [&str; 2]) -> Option<usize> {
        let mut depth = 0;
        places.find(|at| {
            let is_found = depth == 0 && self.is(*at, words);
            depth += i32::from(self.is(*at, enter)) - i32::from(self.is(*at, leave));
            is_found
        })
    }

    fn previous(&self, before: usize, words: &str) -> Option<usize> {
        self.find((0..before).rev(), words, [") END", "( CASE"])
    }

    fn next(&self, from: usize, words: &str) -> Option<usize> {
        self.find(from..self.0.len(), words, ["( CASE", ") END"])
    }

    /// Passes over any such as `::character varying(9)`.
    fn past_casts(&self, mut at: usize) -> usize {
        while self.is(at, "::") {
            at += 2 + usize::from(self.is(at + 2, "VARYING"));
            if self.is(at, "(") {
                at = self.next(at + 1, ")").map_or(at, |close| close + 1);
            }
        }
        at
    }

    fn is_upper_bound(&self, at: usize) -> bool {
        self.is_before(at, "AND")
            && self.previous(at - 1, "BETWEEN AND ( CASE").is_some_and(|at| self.is(at, "BETWEEN"))
    }

    /// The brackets, call or `CASE` that hand on this operand's value.
    fn wrapper(&self, operand: Range<usize>) -> Option<Range<usize>> {
        if !self.is_before(operand.start, "( , THEN ELSE") || !self.is(operand.end, ") , AS WHEN ELSE END") {
            return None;
        }
        let (open, end) = (self.previous(operand.start, "( CASE")?, self.next(operand.end, ") END")? + 1);
        let is_call = self.is(open, "(")
            && self.0[open.checked_sub(1)?].starts_with(char::is_alphabetic)
            && !self.is_before(open, CLAUSE_WORDS);
        if !is_call {
            return Some(open..end);
        }
        (self.is_before(open, NULL_FUNCTIONS) || self.is_before(open, PASSING_FUNCTIONS)).then_some(open - 1..end)
    }
}
