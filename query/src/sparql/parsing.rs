//! Refuses a text that would keep the parser busy, because nothing can stop the parser once it runs.

use std::collections::HashSet;
use std::ops::Range;

use memlace_engine::{Error, ErrorKind, Limits, Result};

/// With the query thread's stack, this bounds the longest chain of operators.
const LONGEST_QUERY: usize = 256 << 10;
const MOST_BYTES_READ: u64 = 1 << 21;
const MOST_BYTES_COPIED: u64 = 1 << 27;
/// The parser and the evaluator look each variable up in a list of them all.
const MOST_VARIABLES: usize = 4096;
/// About what a term takes in memory, besides its text.
const TERM_BYTES: usize = 64;
/// The parser reads the arguments of these once for each number of them that is allowed.
const READ_TWICE: [&str; 4] = ["REGEX", "REPLACE", "SUBSTR", "GROUP_CONCAT"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    String(&'a str),
    Iri(&'a str),
    /// A keyword, a variable, a prefixed name or a number.
    Word(&'a str),
    Sign(char),
}

/// The query without its spaces and comments.
fn tokens(text: &str) -> Vec<Token<'_>> {
    located_tokens(text).into_iter().map(|(_, token)| token).collect()
}

/// Each token with the bytes that it takes.
pub(super) fn located_tokens(text: &str) -> Vec<(Range<usize>, Token<'_>)> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let is_iri = |end: &usize| rest[1 + end..].starts_with('>');
        let iri_end = || rest[1..].find(|c: char| c <= ' ' || "<>\"{}|^`".contains(c)).filter(is_iri);
        let mut push = |token: fn(&str) -> Token<'_>, length: usize| {
            tokens.push((start..start + length, token(&rest[..length])));
            length
        };
        let length = match (first, (first == '<').then(iri_end).flatten()) {
            ('#', _) => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            ('"' | '\'', _) => push(|text| Token::String(text), string_length(rest)),
            (_, Some(end)) => push(|text| Token::Iri(text), end + 2),
            _ if first.is_ascii_whitespace() => 1,
            _ if word_length(rest) > 0 => push(|text| Token::Word(text), word_length(rest)),
            _ => {
                tokens.push((start..start + 1, Token::Sign(first)));
                1
            }
        };
        rest = &rest[length..];
    }
    tokens
}

fn string_length(text: &str) -> usize {
    let quote = if text.starts_with("\"\"\"") || text.starts_with("'''") { &text[..3] } else { &text[..1] };
    let mut is_escaped = false;
    let end = text.char_indices().skip(quote.len()).find(|&(at, c)| {
        let closes = !is_escaped && text[at..].starts_with(quote);
        is_escaped = !is_escaped && c == '\\';
        closes
    });
    end.map_or(text.len(), |(at, _)| at + quote.len())
}

fn word_length(text: &str) -> usize {
    let (is_variable, mut is_escaped) = (text.starts_with(['?', '$']), false);
    let end = text.char_indices().skip(usize::from(is_variable)).find(|&(_, c)| {
        let is_letter = !c.is_ascii() || c.is_ascii_alphanumeric() || c == '_';
        let is_part = is_escaped || is_letter || (!is_variable && ":-.%\\".contains(c));
        is_escaped = !is_escaped && c == '\\';
        !is_part
    });
    end.map_or(text.len(), |(at, _)| at)
}

/// The names of the variables that a text uses.
pub(super) fn variables(text: &str) -> HashSet<&str> {
    let name = |token| if let Token::Word(word) = token { word.strip_prefix(['?', '$']) } else { None };
    tokens(text).into_iter().filter_map(name).collect()
}

/// `base` is the IRI that relative ones resolve against.
pub(super) fn check(text: &str, base: &str, limits: &Limits) -> Result<()> {
    let refused = |problem: String| Err(Error::new(ErrorKind::OverLimit, format!("the query {problem}")));
    if text.trim().is_empty() {
        return Err(Error::invalid("the query is empty; try `SELECT * { ?s ?p ?o } LIMIT 10`"));
    }
    if text.len() > LONGEST_QUERY {
        let length = text.len();
        return refused(format!(
            "has {length} bytes, over the limit of {LONGEST_QUERY}; split it into several"
        ));
    }
    let work = Work::of(text, base);
    limits.check_nesting("the query", work.deepest)?;
    if work.bytes_read > MOST_BYTES_READ {
        let remedy = "compute the inner parts with BIND";
        return refused(format!("nests !, REGEX, REPLACE, SUBSTR or casts too deeply to parse; {remedy}"));
    }
    if work.terms.saturating_mul((work.longest_term + work.base + TERM_BYTES) as u64) > MOST_BYTES_COPIED {
        return refused(
            "has too many terms for so long a text, IRI or path; split it into several".to_owned(),
        );
    }
    if variables(text).len() > MOST_VARIABLES {
        return refused(format!("has more than {MOST_VARIABLES} variables; split it into several"));
    }
    Ok(())
}

/// An upper bound of what the parser does with a text.
#[derive(Default)]
struct Work {
    deepest: usize,
    bytes_read: u64,
    /// How many terms it makes. A prefix is copied into each name, and a subject into each of its triples.
    terms: u64,
    longest_term: usize,
    /// The length that the base IRI can grow to.
    base: usize,
    /// Each open bracket, with how many times its content is read.
    open: Vec<(char, u64)>,
    /// The `!` before the present operand, which is read twice for each.
    negations: u32,
    /// The steps of all paths so far. A path is copied for each object in a list.
    path_steps: u64,
}

impl Work {
    fn of(text: &str, base: &str) -> Self {
        let mut work = Self { base: base.len(), ..Self::default() };
        let mut previous = Token::Sign(' ');
        for token in tokens(text) {
            work.take(previous, token);
            previous = token;
        }
        work
    }

    fn take(&mut self, previous: Token, token: Token) {
        let times = self.open.last().map_or(1, |(_, times)| *times);
        let times = times.saturating_mul(2_u64.saturating_pow(self.negations));
        let length = match token {
            Token::String(text) | Token::Iri(text) | Token::Word(text) => text.len(),
            Token::Sign(_) => 1,
        };
        self.bytes_read = self.bytes_read.saturating_add(times.saturating_mul(length as u64));
        self.terms = self.terms.saturating_add(times);
        self.longest_term = self.longest_term.max(length);
        match (previous, token) {
            (Token::Word(word), Token::Iri(_)) if word.to_ascii_uppercase().ends_with("BASE") => {
                self.base += length
            }
            // `?a<!(1)&&?b>2` passes for an IRI, so the brackets that one opens are counted after all.
            (_, Token::Iri(iri)) if iri.contains(['(', '[']) => {
                let inner = Self::of(&iri[1..].replace(['#', '\''], " "), "");
                self.bytes_read = self.bytes_read.saturating_add(times.saturating_mul(inner.bytes_read));
                self.deepest = self.deepest.max(self.open.len() + inner.deepest);
                self.open.extend(inner.open.iter().map(|(sign, more)| (*sign, times.saturating_mul(*more))));
            }
            (_, Token::Sign(sign @ ('(' | '{' | '['))) => {
                let is_read_twice = sign != '[' && is_tried_twice(previous);
                self.open.push((sign, times.saturating_mul(1 + u64::from(is_read_twice))));
                self.deepest = self.deepest.max(self.open.len());
            }
            (_, Token::Sign(')' | '}' | ']')) => drop(self.open.pop()),
            (Token::Sign('|'), Token::Sign('|')) => self.path_steps = self.path_steps.saturating_sub(1),
            (_, Token::Sign('/' | '|')) => self.path_steps += 1,
            (_, Token::Sign(',')) if self.open.last().is_some_and(|(sign, _)| *sign != '(') => {
                self.terms = self.terms.saturating_add(times.saturating_mul(self.path_steps));
            }
            _ => {}
        }
        match token {
            Token::Sign('!') => self.negations += 1,
            Token::Sign('+') => {}
            Token::Sign(_) => self.negations = 0,
            _ => {}
        }
    }
}

/// Whether the parser may read twice what is in a bracket after this. An IRI is tried as a function and as
/// an aggregate.
fn is_tried_twice(token: Token) -> bool {
    match token {
        Token::Word(word) => {
            word.contains(':') || READ_TWICE.iter().any(|name| word.to_ascii_uppercase().ends_with(name))
        }
        other => matches!(other, Token::Iri(_)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_allowed(text: &str) -> bool {
        check(text, "", &Limits::default()).is_ok()
    }

    #[test]
    fn brackets_in_strings_iris_and_comments_are_not_nesting() {
        let limits = Limits { nesting: 1, ..Limits::default() };
        assert!(check("ASK { <a:b#c> ?p \"((\\\"{\", '''{'{''' } # {{", "", &limits).is_ok());
        assert!(check("ASK { FILTER(1) }", "", &limits).is_err());
    }

    #[test]
    fn only_what_would_take_the_parser_ages_is_refused() {
        let nested = |call: &str, depth: usize| {
            format!("ASK {{ FILTER({}?a != 1{}) }}", call.repeat(depth), ")".repeat(depth))
        };
        assert!(is_allowed(&nested("STR(", 60)) && is_allowed(&nested("replace (", 10)));
        for call in ["SUBSTR(", "!(", "! # why\n(", "!+(", "!é-x:f.g(", "!<a:f>(", "?a<!(?b>", "?a-REGEX("] {
            assert!(is_allowed(&nested(call, 5)) && !is_allowed(&nested(call, 30)), "{call}");
        }
    }

    #[test]
    fn what_the_parser_would_copy_beyond_any_memory_is_refused() {
        let long = "x".repeat(100_000);
        for query in [
            format!("PREFIX p: <a:{long}> ASK {{ VALUES ?v {{ {} }} }}", "p: ".repeat(40_000)),
            format!("ASK {{ '{long}' a {}1 }}", "1,".repeat(40_000)),
            format!(
                "{} ASK {{ VALUES ?v {{ {} }} }}",
                "BASE <xxxxxxxxxx/> ".repeat(6000),
                "<> ".repeat(40_000)
            ),
            format!("ASK {{ ?s {}a {}1 }}", "a/".repeat(20_000), "1,".repeat(20_000)),
            format!("SELECT {} {{}}", (0..30_000).map(|n| format!("?v{n} ")).collect::<String>()),
        ] {
            assert!(query.len() < LONGEST_QUERY && !is_allowed(&query), "{}", &query[..40]);
        }
        assert!(is_allowed(&format!("ASK {{ ?s ?p '{long}' }}")));
        let places: String =
            (0..4000).map(|n| format!("<http://example.org/Saint_John's_({n})#it> ")).collect();
        assert!(is_allowed(&format!("ASK {{ VALUES ?v {{ {places} }} }}")));
    }

    #[test]
    fn a_variable_is_found_only_as_a_whole_word_of_code() {
        assert!(variables("$entity.?a a ?b").contains("entity"));
        assert!(!variables("?entity2 ?p \"?entity\"").contains("entity"));
    }
}
