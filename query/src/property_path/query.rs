//! A path as a SPARQL query that people can read and edit.

use memlace_engine::rdf::{PREFIXES, property};
use memlace_engine::time::{self, TICK, Time};
use memlace_text::vocabulary::Predicate;
use oxigraph::model::Literal;

use super::reading::Tense;
use super::walk::Step;

/// Steps about the present make one property path. Any other goes through the periods of its facts.
pub(super) fn written(start: &str, steps: &[Step], as_of: Option<Time>) -> String {
    let is_plain = |step: &Step| step.tense == Tense::Present && as_of.is_none();
    let runs: Vec<_> = steps.chunk_by(|a, b| is_plain(a) && is_plain(b)).collect();
    let variable = |at: usize| match at {
        0 => "?start".to_owned(),
        _ if at == runs.len() => "?end".to_owned(),
        _ => format!("?via{at}"),
    };
    let patterns = runs.iter().enumerate().map(|(at, run)| {
        let (near, far) = (variable(at), variable(at + 1));
        if !is_plain(&run[0]) {
            return by_period(&run[0], [near, far], at + 1, as_of);
        }
        let path = run
            .iter()
            .map(|step| format!("{}{}", if step.is_inverse { "^" } else { "" }, prefixed(&step.predicate)));
        format!("{near} {} {far} .", Vec::from_iter(path).join("/"))
    });
    format!(
        "SELECT DISTINCT (COALESCE(?name, ?end) AS ?answer) {{\n  ?start rdfs:label {} .\n  {}\n  OPTIONAL {{ ?end rdfs:label ?name }}\n}}",
        Literal::new_simple_literal(start),
        Vec::from_iter(patterns).join("\n  ")
    )
}

fn by_period(step: &Step, mut ends: [String; 2], number: usize, as_of: Option<Time>) -> String {
    ends.rotate_left(usize::from(step.is_inverse));
    let ([subject, object], fact) = (ends, format!("?fact{number}"));
    let is_symmetric = Predicate::named(&step.predicate).is_some_and(|predicate| predicate.symmetric);
    let [first, second] =
        if is_symmetric { ["rdf:subject|rdf:object"; 2] } else { ["rdf:subject", "rdf:object"] };
    let pattern =
        format!("{fact} {first} {subject} ; rdf:predicate {} ; {second} {object}", prefixed(&step.predicate));
    let bound = |property: &str, sign: &str, time: Time| {
        format!(
            "\n  FILTER NOT EXISTS {{ {fact} {property} ?time FILTER(?time {sign} \"{}\"^^xsd:dateTime) }}",
            time::format(time)
        )
    };
    let span = match &step.tense {
        Tense::Before(_) => return format!("{pattern} ; ml:validTo ?until{number} ."),
        Tense::During(span) => Some(span.clone()),
        Tense::Present => as_of.map(|time| time..time + TICK),
        Tense::Past | Tense::After(_) => None,
    };
    let limits =
        span.map(|span| bound("ml:validFrom", ">=", span.end) + &bound("ml:validTo", "<=", span.start));
    format!("{pattern} .{}", limits.unwrap_or_default())
}

fn prefixed(predicate: &str) -> String {
    let iri = property(predicate);
    let short = PREFIXES.iter().find_map(|(prefix, base)| Some((prefix, iri.as_str().strip_prefix(base)?)));
    match short.filter(|(_, local)| local.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
        Some((prefix, local)) => format!("{prefix}:{local}"),
        None => iri.to_string(),
    }
}
