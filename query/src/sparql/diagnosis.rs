//! Says why a query does not parse. The parser only tells where it gave up, which is often far from the mistake.

use std::ops::Range;

use super::parsing::{Token, located_tokens};

const AGGREGATES: [&str; 7] = ["COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT"];
/// A missing dot is looked for among this many tokens before the place where the parser gave up.
const DOT_REACH: usize = 6;

type Tokens<'a> = [(Range<usize>, Token<'a>)];
/// A byte of the query, and what is wrong there.
type Finding = (usize, String);

/// `error_in` gives the parser's message for a text that does not parse.
pub(super) fn syntax_message(text: &str, message: &str, error_in: impl Fn(&str) -> Option<String>) -> String {
    let Some((stop, expected)) = place(text, message) else {
        return format!("the query is not valid SPARQL: {message}; correct it");
    };
    let tokens = located_tokens(text);
    let reach = |text: &str| {
        error_in(text).map_or(usize::MAX, |message| place(text, &message).map_or(0, |(at, _)| at))
    };
    let (at, remedy) = match expected {
        _ if expected.contains("Prefix not found") => {
            (stop, "a prefix is unknown; declare it with PREFIX".to_owned())
        }
        _ => (unbalanced(text, &tokens))
            .or_else(|| missing_dot(text, &tokens, stop, reach))
            .or_else(|| ungrouped(&tokens))
            .unwrap_or_else(|| match !expected.contains("one of") && expected.split(' ').count() > 3 {
                true => (stop, expected.trim_start_matches("expected ").to_owned()),
                false => (stop, "check the spelling, brackets and dots there".to_owned()),
            }),
    };
    let line = &text[line_start(text, at)..];
    let (number, column) =
        (1 + text[..at].matches('\n').count(), 1 + text[line_start(text, at)..at].chars().count());
    let near: String =
        line.lines().next().unwrap_or_default().chars().skip(column.saturating_sub(30)).take(40).collect();
    format!(
        "the query is not valid SPARQL at line {number}, column {column}, near `{}`: {remedy}",
        near.trim()
    )
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The byte at which the parser gave up, and what it expected there.
fn place<'a>(text: &str, message: &'a str) -> Option<(usize, &'a str)> {
    let mut parts = message.strip_prefix("error at ")?.splitn(3, ':');
    let (line, column) = (parts.next()?.parse::<usize>().ok()?, parts.next()?.parse::<usize>().ok()?);
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let within = text[start..].char_indices().nth(column.saturating_sub(1));
    Some((within.map_or(text.len(), |(at, _)| start + at), parts.next()?.trim()))
}

/// A bracket that is never closed, or that closes nothing.
fn unbalanced(text: &str, tokens: &Tokens) -> Option<Finding> {
    let (mut open, mut suspect) = (Vec::new(), None);
    let indent =
        |at: usize| text[line_start(text, at)..].bytes().take_while(|byte| b" \t".contains(byte)).count();
    let unclosed = |(at, sign, closer): (usize, char, char)| {
        (at, format!("this `{sign}` is never closed; add its `{closer}`"))
    };
    for (bytes, token) in tokens {
        let (at, &Token::Sign(sign)) = (bytes.start, token) else { continue };
        if let Some(kind) = "{([".find(sign) {
            open.push((at, sign, b"})]"[kind] as char));
        } else if "})]".contains(sign) {
            match open.pop() {
                None => return Some((at, format!("this `{sign}` closes nothing; remove it, or open it"))),
                Some(last) if last.2 != sign => return Some(unclosed(last)),
                // By its indentation, it was meant for a bracket further out.
                Some(last)
                    if suspect.is_none()
                        && !open.is_empty()
                        && text[last.0..at].contains('\n')
                        && indent(at) < indent(last.0) =>
                {
                    suspect = Some(last)
                }
                Some(_) => {}
            }
        }
    }
    open.pop().map(|last| unclosed(suspect.unwrap_or(last)))
}

/// The place where a dot lets the parser get furthest, if it then gets past the next pattern's first term.
fn missing_dot(text: &str, tokens: &Tokens, stop: usize, reach: impl Fn(&str) -> usize) -> Option<Finding> {
    let before = tokens.partition_point(|(bytes, _)| bytes.end <= stop);
    let ends = tokens[before.saturating_sub(DOT_REACH)..before].iter().map(|(bytes, _)| bytes.end);
    let (reached, at) = ends.map(|at| (reach(&format!("{} . {}", &text[..at], &text[at..])), at)).max()?;
    let next_end = tokens.get(before + 1).map_or(text.len(), |(bytes, _)| bytes.end);
    (reached > next_end + " . ".len()).then(|| (at, "a pattern ends here with no dot; add ` .`".to_owned()))
}

/// A variable that is selected beside an aggregate, but is not grouped by.
fn ungrouped(tokens: &Tokens) -> Option<Finding> {
    let is = |token: Token, keyword: &str| matches!(token, Token::Word(word) if word.eq_ignore_ascii_case(keyword));
    let selects = (0..tokens.len()).filter(|&at| is(tokens[at].1, "SELECT"));
    selects.take(DOT_REACH).find_map(|select| {
        let (mut braces, mut parentheses, mut clause) = (0, 0, "SELECT");
        let (mut selected, mut grouped, mut aggregates) = (Vec::new(), Vec::new(), false);
        for (bytes, token) in &tokens[select + 1..] {
            match *token {
                Token::Sign('}') if braces == 0 => break,
                Token::Sign('{') => (braces, clause) = (braces + 1, "WHERE"),
                Token::Sign('}') => braces -= 1,
                _ if braces > 0 => {}
                Token::Sign('(') => parentheses += 1,
                Token::Sign(')') => parentheses -= 1,
                Token::Word(word) if word.starts_with(['?', '$']) => match clause {
                    "SELECT" if parentheses == 0 => selected.push((bytes.start, word)),
                    "GROUP" => grouped.push(word),
                    _ => {}
                },
                token => {
                    clause =
                        ["GROUP", "HAVING", "ORDER"].into_iter().find(|it| is(token, it)).unwrap_or(clause);
                    aggregates |= clause == "GROUP" || AGGREGATES.iter().any(|it| is(token, it));
                }
            }
        }
        let (at, name) = selected.into_iter().find(|(_, name)| aggregates && !grouped.contains(name))?;
        let remedy = if grouped.is_empty() {
            format!("add `GROUP BY {name}` after the pattern")
        } else {
            "add it to GROUP BY".to_owned()
        };
        Some((at, format!("{name} is selected beside an aggregate, but is not grouped; {remedy}")))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn message(query: &str) -> String {
        super::super::parse(query, None).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn a_common_mistake_is_named_at_its_place() {
        for (query, place, cause) in [
            ("SELECT ?a (COUNT(?b) AS ?n) {\n ?a ?p ?b }", "line 1, column 8", "`GROUP BY ?a`"),
            (
                "SELECT ?a ?p (COUNT(?b) AS ?n) { ?a ?p ?b }\nGROUP BY ?a ORDER BY ?p",
                "line 1, column 11",
                "?p is selected",
            ),
            (
                "SELECT ?a {\n ?a ?p ?b .\n OPTIONAL { ?a ?q ?c\n}\nLIMIT 5",
                "line 3, column 11",
                "`{` is never closed",
            ),
            ("SELECT ?a {\n ?a ?p '}' .\n", "line 1, column 11", "`{` is never closed"),
            ("ASK { FILTER(1 }", "line 1, column 13", "`(` is never closed"),
            ("ASK { } }", "line 1, column 9", "closes nothing"),
            ("SELECT ?a {\n ?a ?p ?b\n ?a ?q ?c\n}", "line 2, column 10", "no dot"),
            ("SELECT ?a {\n ?a rdfs:label 'é'\n\n [] a ml:Fact }", "line 2, column 19", "no dot"),
            ("SELECT ?a {\n ?a ?p ?b\n ?a ?q ?c\n ?a ?r ?d }", "line 2, column 10", "no dot"),
            ("ASK { ?a nope:b ?c }", "line 1", "prefix is unknown"),
            ("ASK { ?a ?b }", "line 1", "check the spelling"),
        ] {
            let message = message(query);
            assert!(message.contains(place) && message.contains(cause), "{query}: {message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn any_text_gets_a_message(query in "(SELECT|COUNT|GROUP BY|\\?a|[{}()\\[\\].'é<>#\\n\\r ]){0,24}") {
            prop_assert_ne!(message(&(query + "\nnonsense")), "");
        }
    }
}
