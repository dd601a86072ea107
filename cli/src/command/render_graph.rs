//! Prints entities, facts and paths as text for people.

use std::fmt::Display;
use std::io::{Result, Write};

use memlace_api::{Entity, Event, Evidence, Fact, KnowledgeGraph, Link, Side, Status};
use memlace_engine::Corrected;
use memlace_query::{Paths, Timeline};

use crate::render::{counted, ids, preview, say, status_label, with_due};
use crate::terminal::{ACCENT, FAINT, PLAIN, STRONG, Terminal, WARNING};

fn period(from: Option<impl Display>, to: Option<impl Display>) -> String {
    match (from, to) {
        (Some(from), Some(to)) => format!("{from} to {to}"),
        (Some(from), None) => format!("since {from}"),
        (None, Some(to)) => format!("until {to}"),
        (None, None) => String::new(),
    }
}

fn standing(status: Status, sides: &[Side]) -> String {
    let labels = [status_label(status), if sides.is_empty() { String::new() } else { "disputed".to_owned() }];
    Vec::from_iter(labels.into_iter().filter(|label| !label.is_empty())).join(", ")
}

fn stated(fact: &Fact) -> String {
    format!("{} {} {}", fact.subject, fact.predicate, with_due(&fact.object, fact.due))
}

fn evidence(out: &mut Terminal, indent: usize, lead: &str, evidence: &Evidence) -> Result<()> {
    let words =
        evidence.sentence.as_ref().map_or_else(|| "asserted".to_owned(), |sentence| format!("“{sentence}”"));
    let here = std::env::current_dir()
        .map(|folder| format!("{}/", folder.display()))
        .ok()
        .filter(|folder| folder.len() > 2);
    let source = evidence.source.clone().unwrap_or_default();
    let source = here.map_or(source.clone(), |here| source.replace(&here, ""));
    out.line(
        indent,
        &[(WARNING, lead), (PLAIN, &words), (FAINT, &evidence.day.to_string()), (FAINT, &source)],
    )
}

pub(super) fn sides(out: &mut Terminal, indent: usize, sides: &[Side]) -> Result<()> {
    let has_rivals = sides.iter().any(|side| side.object != sides[0].object);
    sides.iter().try_for_each(|side| {
        let lead = match side.denies {
            true => "denied",
            false if has_rivals => &side.object,
            false => "stated",
        };
        evidence(out, indent, &format!("{lead}:"), &side.evidence)
    })
}

/// Tells each dispute once, although all its sides may have been listed.
fn disputes<'a>(out: &mut Terminal, facts: impl Iterator<Item = (String, &'a [Side])>) -> Result<()> {
    let mut told: Vec<&Side> = Vec::new();
    for (fact, own) in facts {
        if own.iter().any(|side| !told.contains(&side)) {
            writeln!(out)?;
            out.line(0, &[(WARNING, "Disputed:"), (PLAIN, &fact)])?;
            sides(out, 2, own)?;
            told.extend(own);
        }
    }
    Ok(())
}

pub(super) fn facts(out: &mut Terminal, facts: &[Fact]) -> Result<()> {
    if facts.is_empty() {
        return say(out, "No facts found.");
    }
    let rows = facts.iter().map(|fact| {
        let asserted = (fact.asserted && fact.asserted_by.is_empty()).then(|| "asserted".to_owned());
        let sources = [asserted.as_slice(), &fact.asserted_by, &fact.memories].concat();
        let whose = if fact.by_assistant { " (assistant)" } else { "" };
        vec![
            fact.subject.clone(),
            fact.predicate.clone(),
            with_due(&fact.object, fact.due),
            standing(fact.status, &fact.disputed),
            period(fact.from_day, fact.to_day),
            format!("{:.2}", fact.confidence),
            ids(&sources) + whose,
        ]
    });
    out.table(0, &[PLAIN, ACCENT, PLAIN, WARNING, PLAIN, FAINT, FAINT], rows)?;
    disputes(out, facts.iter().map(|fact| (stated(fact), &fact.disputed[..])))
}

pub(super) fn retracted(out: &mut Terminal, periods: &[Fact]) -> Result<()> {
    if periods.is_empty() {
        return say(out, "Retracted: it was never true.");
    }
    facts(out, periods)?;
    let mut reasons = periods.iter().filter_map(|period| period.still_holds.as_ref());
    reasons.try_for_each(|reason| out.line(0, &[(WARNING, reason)]))
}

pub(super) fn timeline(out: &mut Terminal, Timeline { events, total }: &Timeline) -> Result<()> {
    if events.is_empty() {
        return say(out, "Nothing happened in that time.");
    }
    if events.len() < *total {
        say(
            out,
            &format!(
                "… {} before these; --limit shows them.",
                counted(total - events.len(), "event", "events")
            ),
        )?;
    }
    let mut facts = Vec::new();
    for event in events {
        let day = event.day().to_string();
        let (style, what, fact) = match event {
            Event::Began { fact, .. } => (ACCENT, "began ", fact),
            Event::Ended { fact, .. } => (WARNING, "ended ", fact),
            Event::Denied { fact, .. } => (WARNING, "denied", fact),
            Event::Said { id, content, .. } => {
                out.line(0, &[(PLAIN, &day), (FAINT, "said  "), (PLAIN, &preview(content)), (FAINT, id)])?;
                continue;
            }
            _ => continue,
        };
        out.line(
            0,
            &[
                (PLAIN, &day),
                (style, what),
                (PLAIN, &stated(fact)),
                (WARNING, &standing(Status::Holds, &fact.disputed)),
            ],
        )?;
        facts.push((stated(fact), &fact.disputed[..]));
    }
    disputes(out, facts.into_iter())
}

pub(super) fn entities(out: &mut Terminal, entities: &[Entity]) -> Result<()> {
    let rows = entities.iter().map(|entity| {
        let aliases = if entity.aliases.is_empty() {
            String::new()
        } else {
            format!("also {}", entity.aliases.join(", "))
        };
        vec![
            entity.name.clone(),
            entity.entity_type.clone(),
            counted(entity.mentions, "memory", "memories"),
            entity.id.clone(),
            aliases,
        ]
    });
    out.table(0, &[STRONG, PLAIN, PLAIN, FAINT, FAINT], rows)
}

pub(super) fn entity(out: &mut Terminal, entity: &Entity) -> Result<()> {
    entities(out, std::slice::from_ref(entity))
}

fn links(out: &mut Terminal, indent: usize, links: &[Link]) -> Result<()> {
    let rows = links.iter().map(|link| {
        vec![
            link.from.clone(),
            link.predicate.clone(),
            link.to.clone(),
            standing(link.status, &link.disputed),
            period(link.from_day, link.to_day),
            format!("{:.2}", link.confidence),
            ids(&link.memories),
        ]
    });
    out.table(indent, &[PLAIN, ACCENT, PLAIN, WARNING, PLAIN, FAINT, FAINT], rows)
}

pub(super) fn graph(out: &mut Terminal, graph: &KnowledgeGraph) -> Result<()> {
    if graph.total_nodes == 0 {
        return say(out, "No entities found.");
    }
    entities(out, &graph.nodes)?;
    if graph.nodes.len() < graph.total_nodes {
        say(out, &format!("… and {} more; --limit shows them.", graph.total_nodes - graph.nodes.len()))?;
    }
    if !graph.edges.is_empty() {
        writeln!(out)?;
    }
    links(out, 0, &graph.edges)?;
    disputes(
        out,
        graph.edges.iter().map(|it| (format!("{} {} {}", it.from, it.predicate, it.to), &it.disputed[..])),
    )
}

pub(super) fn paths(out: &mut Terminal, Paths { paths, note }: &Paths) -> Result<()> {
    if paths.is_empty() {
        return say(out, note.as_deref().unwrap_or("No connection found."));
    }
    for (number, path) in (1..).zip(paths) {
        out.line(0, &[(STRONG, &format!("Path {number}, {}", counted(path.len(), "hop", "hops")))])?;
        for link in path {
            links(out, 2, std::slice::from_ref(link))?;
            let mut undisputed =
                link.evidence.iter().filter(|it| link.disputed.iter().all(|side| side.evidence != **it));
            undisputed.try_for_each(|it| evidence(out, 4, "", it))?;
            sides(out, 4, &link.disputed)?;
        }
    }
    Ok(())
}

pub(super) fn corrections(out: &mut Terminal, corrections: &[Corrected]) -> Result<()> {
    if corrections.is_empty() {
        return say(out, "No corrections have been made.");
    }
    out.table(0, &[FAINT, PLAIN], corrections.iter().map(|it| vec![it.id.clone(), it.description.clone()]))
}
