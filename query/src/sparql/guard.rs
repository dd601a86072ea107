//! What is refused before a query runs, and what is said of one that does not parse.

use memlace_engine::{Error, Limits, Result};
use spargebra::algebra::GraphPattern;

/// With the query thread's stack, this bounds the longest chain of operators.
const LONGEST_QUERY: usize = 256 << 10;

const MOST_EFFORT: u64 = 1 << 22;

/// The query's characters outside strings, IRIs and comments, with their offsets.
fn code(text: &str) -> Vec<(usize, char)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let iri_end = || {
            rest[1..]
                .find(|c: char| c <= ' ' || "<>\"{}|^`".contains(c))
                .filter(|&end| rest[1 + end..].starts_with('>'))
        };
        at += match first {
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest),
            '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            // "?a<(((1)))&&?b>2" would pass as an IRI, so brackets in one are counted after all.
            '<' if iri_end().is_some_and(|end| !rest[..=end].contains(['(', '['])) => {
                iri_end().map_or(1, |end| end + 2)
            }
            _ => {
                found.push((at, first));
                first.len_utf8()
            }
        };
    }
    found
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

pub(super) fn has_variable(text: &str, variable: &str) -> bool {
    let code: String = code(text).into_iter().map(|(_, c)| c).collect();
    code.match_indices(variable)
        .any(|(at, _)| !code[at + variable.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

pub(super) fn check_text(text: &str, limits: &Limits) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid("the query is empty; try `SELECT * { ?s ?p ?o } LIMIT 10`"));
    }
    if text.len() > LONGEST_QUERY {
        let problem = format!(
            "the query has {} bytes, over the limit of {LONGEST_QUERY}; split it into several",
            text.len()
        );
        return Err(Error::new(memlace_engine::ErrorKind::OverLimit, problem));
    }
    let depths = code(text).into_iter().scan(0_usize, |depth, (_, c)| {
        *depth = (*depth + usize::from("{([".contains(c))).saturating_sub(usize::from("})]".contains(c)));
        Some(*depth)
    });
    limits.check_nesting("the query", depths.max().unwrap_or(0))?;
    if parsing_effort(text) > MOST_EFFORT {
        let problem = "the query nests !, REGEX, REPLACE or SUBSTR too deeply to parse; compute the inner parts with BIND";
        return Err(Error::new(memlace_engine::ErrorKind::OverLimit, problem));
    }
    Ok(())
}

/// Roughly how many characters the parser reads. It reads what follows `!` twice, and so too the
/// arguments of some functions, and nothing can stop it.
fn parsing_effort(text: &str) -> u64 {
    let (mut levels, mut word, mut effort) = (vec![0_u32], String::new(), 0_u64);
    for (_, c) in code(text).into_iter().filter(|(_, c)| !c.is_whitespace()) {
        let level = levels.last().copied().unwrap_or(0) + word.matches('!').count().min(64) as u32;
        effort = effort.saturating_add(2_u64.saturating_pow(level));
        match c {
            '(' | '{' | '[' => {
                let is_read_twice =
                    ["REGEX", "REPLACE", "SUBSTR", "GROUP_CONCAT"].iter().any(|name| word.ends_with(name));
                levels.push(level + u32::from(is_read_twice));
            }
            ')' | '}' | ']' => drop(levels.pop()),
            _ => {}
        }
        match c {
            '!' | '_' | ':' | 'a'..='z' | 'A'..='Z' | '0'..='9' if word.len() < 256 => {
                word.push(c.to_ascii_uppercase())
            }
            _ => word.clear(),
        }
    }
    effort
}

/// A product of inline rows may hold no terms at all, and then the meter could not stop it.
pub(super) fn check_pattern(pattern: &GraphPattern, limits: &Limits) -> Result<()> {
    if inline_rows(pattern) > limits.sparql_rows {
        let problem = format!("the query's own values combine into more than {} rows", limits.sparql_rows);
        return Err(Limits::exceeded(&problem, "use fewer", "sparql_rows"));
    }
    Ok(())
}

/// How many rows a pattern can make with no help from the data.
fn inline_rows(pattern: &GraphPattern) -> usize {
    use GraphPattern::*;
    match pattern {
        Values { bindings, .. } => bindings.len().max(1),
        Join { left, right } | LeftJoin { left, right, .. } | Lateral { left, right } => {
            inline_rows(left).saturating_mul(inline_rows(right))
        }
        Union { left, right } | Minus { left, right } => inline_rows(left).saturating_add(inline_rows(right)),
        Filter { inner, .. }
        | Graph { inner, .. }
        | Extend { inner, .. }
        | OrderBy { inner, .. }
        | Project { inner, .. }
        | Distinct { inner }
        | Reduced { inner }
        | Slice { inner, .. }
        | Group { inner, .. }
        | Service { inner, .. } => inline_rows(inner),
        Bgp { .. } | Path { .. } => 1,
    }
}

/// The parser's message lists every character that could come next. The place says more.
pub(super) fn syntax_message(text: &str, message: &str) -> String {
    let place = message.strip_prefix("error at ").and_then(|rest| {
        let mut parts = rest.splitn(3, ':');
        Some((
            parts.next()?.parse::<usize>().ok()?,
            parts.next()?.parse::<usize>().ok()?,
            parts.next()?.trim(),
        ))
    });
    let Some((line, column, expected)) = place else {
        return format!("the query is not valid SPARQL: {message}; correct it");
    };
    let before: Vec<_> =
        text.lines().nth(line.saturating_sub(1)).unwrap_or_default().chars().take(column).collect();
    let near: String = before[before.len().saturating_sub(30)..].iter().collect();
    let remedy = match expected {
        _ if expected.contains("Prefix not found") => {
            "a prefix is unknown; declare it with PREFIX".to_owned()
        }
        _ if !expected.contains("one of") && expected.split(' ').count() > 3 => {
            expected.trim_start_matches("expected ").to_owned()
        }
        _ => "check the spelling, brackets and dots there".to_owned(),
    };
    format!("the query is not valid SPARQL at line {line}, column {column}, near `{}`: {remedy}", near.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_iris_and_comments_are_not_nesting() {
        let limits = Limits { nesting: 1, ..Limits::default() };
        assert!(check_text("ASK { <a:b#c> ?p \"((\\\"{\", '''{'{''' } # {{", &limits).is_ok());
        assert!(check_text("ASK { FILTER(1) }", &limits).is_err());
    }

    #[test]
    fn only_what_would_take_the_parser_ages_is_refused() {
        let nested = |call: &str, depth: usize| {
            format!("ASK {{ FILTER({}?a != 1{}) }}", call.repeat(depth), ")".repeat(depth))
        };
        for (call, depth, is_allowed) in
            [("STR(", 60, true), ("replace (", 10, true), ("SUBSTR(", 30, false), ("!(", 30, false)]
        {
            assert_eq!(check_text(&nested(call, depth), &Limits::default()).is_ok(), is_allowed, "{call}");
        }
    }

    #[test]
    fn a_variable_is_found_only_as_a_whole_word_of_code() {
        assert!(has_variable("?entity a ?b", "?entity"));
        assert!(!has_variable("?entity2 ?p \"?entity\"", "?entity"));
    }
}
