//! Prints replies as text for people.

use std::io::{Result, Write};
use std::path::Path;

use memlace_api::{
    Added, Context, DuplicateGroup, Explanation, Extraction, Forgotten, Health, Hit, Imported, Memory,
    NamespaceSummary, Redacted, Role, Source, SparqlAnswer, Status, Timezone, Version, Weights,
};
use serde_json::Value;

use crate::terminal::{ACCENT, FAINT, PLAIN, STRONG, Terminal, WARNING, is_piped, note, sanitized};

/// The characters of a memory that a list shows on a terminal.
const PREVIEW: usize = 100;
/// How many ids of sources one line shows on a terminal.
const LISTED_IDS: usize = 3;
const BAR_WIDTH: f32 = 20.0;

pub(super) fn preview(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices()
        .nth(PREVIEW)
        .filter(|_| !is_piped())
        .map_or(line.clone(), |(cut, _)| format!("{}…", &line[..cut]))
}

pub(super) fn ids(ids: &[String]) -> String {
    match ids.split_at_checked(LISTED_IDS) {
        Some((first, rest)) if !rest.is_empty() && !is_piped() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => ids.join(", "),
    }
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(super) fn say(out: &mut Terminal, text: &str) -> Result<()> {
    out.line(0, &[(PLAIN, text)])
}

pub(super) fn count(out: &mut Terminal, verb: &str, count: usize) -> Result<()> {
    say(out, &format!("{verb} {}.", counted(count, "memory", "memories")))
}

pub(super) fn added(out: &mut Terminal, added: &Added) -> Result<()> {
    say(out, &format!("{} {}", if added.duplicate { "Said again:" } else { "Stored" }, added.id))?;
    added.warning.iter().for_each(|warning| note(warning));
    found(out, 2, &added.extraction)
}

pub(super) fn extraction(out: &mut Terminal, extraction: &Extraction) -> Result<()> {
    if extraction.entities.is_empty() && extraction.relations.is_empty() {
        say(out, "No entities found.")
    } else {
        found(out, 0, extraction)
    }
}

fn found(out: &mut Terminal, indent: usize, extraction: &Extraction) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    let entities =
        extraction.entities.iter().filter(|entity| seen.insert((&entity.name, &entity.entity_type))).map(
            |entity| {
                let written =
                    if entity.text == entity.name { String::new() } else { format!("\"{}\"", entity.text) };
                vec![
                    entity.name.clone(),
                    entity.entity_type.clone(),
                    format!("{:.2}", entity.confidence),
                    written,
                ]
            },
        );
    out.table(indent, &[STRONG, PLAIN, FAINT, FAINT], entities)?;
    let relations = extraction.relations.iter().map(|relation| {
        vec![
            relation.subject.clone(),
            relation.predicate.clone(),
            with_due(&relation.object, relation.due),
            status_label(relation.status),
            format!("{:.2}", relation.confidence),
        ]
    });
    out.table(indent, &[PLAIN, ACCENT, PLAIN, WARNING, FAINT], relations)
}

pub(super) fn status_label(status: Status) -> String {
    if status == Status::Holds { String::new() } else { status.as_str().to_owned() }
}

pub(super) fn imported(out: &mut Terminal, done: &Imported) -> Result<()> {
    let graph = match done.corrections {
        0 => String::new(),
        count => format!(" and {} to the graph", counted(count, "change", "changes")),
    };
    say(
        out,
        &format!(
            "Imported {}{graph}; skipped {}; rejected {}.",
            counted(done.imported, "memory", "memories"),
            done.skipped,
            done.rejected
        ),
    )?;
    if done.withheld > 0 {
        let turns = counted(done.withheld, "turn", "turns");
        let note =
            format!("Left out {turns} that you had removed or kept from capture; --readmit stores them.");
        out.line(0, &[(WARNING, &note)])?;
    }
    Ok(())
}

pub(super) fn exported(out: &mut Terminal, path: &str) -> Result<()> {
    say(out, &format!("Exported to {path}."))
}

pub(super) fn stopped(out: &mut Terminal, was_running: &bool) -> Result<()> {
    say(out, if *was_running { "Stopped." } else { "Nothing was running." })
}

pub(super) fn hits(out: &mut Terminal, hits: &[Hit]) -> Result<()> {
    if hits.is_empty() {
        return say(out, "No memories found.");
    }
    for hit in hits {
        let memory = &hit.memory;
        let text =
            hit.passage.as_ref().unwrap_or(&memory.content).split_whitespace().collect::<Vec<_>>().join(" ");
        out.line(0, &[(ACCENT, &format!("{:.2}", hit.score)), (PLAIN, &text)])?;
        let tags: Vec<_> = memory.tags.iter().map(|tag| format!("#{tag}")).collect();
        let replaced = match (&hit.replaced_by[..], &hit.outdated[..]) {
            ([], []) => String::new(),
            ([], _) => "partly outdated".to_owned(),
            (newer, _) => format!("replaced by {}", ids(newer)),
        };
        out.line(
            6,
            &[
                (FAINT, &memory.day().to_string()),
                (FAINT, &memory.id),
                (FAINT, &memory.source.as_ref().map(place).unwrap_or_default()),
                (FAINT, &origin(memory)),
                (FAINT, &tags.join(" ")),
                (WARNING, &replaced),
            ],
        )?;
        hit.explanation.iter().try_for_each(|explanation| explained(out, hit.factors, explanation))?;
    }
    query(out, hits.first().and_then(|hit| hit.explanation.as_ref()?.query.as_deref()))
}

/// The SPARQL that a question was read as.
pub(super) fn query(out: &mut Terminal, query: Option<&str>) -> Result<()> {
    query.map_or(Ok(()), |query| writeln!(out, "\n{}", sanitized(query)))
}

/// Who said a memory, and in which project.
fn origin(memory: &Memory) -> String {
    let side = memory.role.map(|role| if role == Role::Assistant { "assistant" } else { "user" });
    let project = memory.project.as_ref().map(|project| format!("in {project}"));
    memory.speaker.as_deref().or(side).into_iter().chain(project.as_deref()).collect::<Vec<_>>().join(" ")
}

fn explained(out: &mut Terminal, factors: Weights, explanation: &Explanation) -> Result<()> {
    let notes = [
        String::new(),
        explanation.terms.join(", "),
        explanation.entities.join(", "),
        explanation.path.join(" → "),
    ];
    let rows =
        Weights::NAMES.iter().zip(factors.to_array()).zip(explanation.weights.to_array()).enumerate().map(
            |(at, ((name, value), weight))| {
                let bar = "█".repeat((value * BAR_WIDTH).round() as usize);
                vec![
                    (*name).to_owned(),
                    format!("{value:.2} × {weight:.2}"),
                    bar,
                    notes.get(at).cloned().unwrap_or_default(),
                ]
            },
        );
    let rerank = explanation.rerank.map(|score| vec!["rerank".to_owned(), format!("{score:.2}")]);
    out.table(6, &[PLAIN, PLAIN, ACCENT, FAINT], rows.chain(rerank))
}

pub(super) fn context(out: &mut Terminal, context: &Context) -> Result<()> {
    write!(out, "{}", sanitized(&context.text))
}

pub(super) fn with_due(object: &str, due: Option<impl std::fmt::Display>) -> String {
    due.map_or_else(|| object.to_owned(), |due| format!("{object} (due {due})"))
}

pub(super) fn sparql(out: &mut Terminal, answer: &SparqlAnswer, is_for_people: bool) -> Result<()> {
    match (is_for_people.then(|| answer.rows()).flatten(), answer.boolean().filter(|_| is_for_people)) {
        (Some(rows), _) if rows.is_empty() => say(out, "No results."),
        (Some(rows), _) => {
            let body: Value = serde_json::from_str(&answer.body)?;
            let variables: Vec<_> =
                body["head"]["vars"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            let header = variables.iter().map(|variable| format!("?{variable}")).collect();
            let rows = rows.iter().map(|row| {
                variables.iter().map(|variable| row.get(*variable).cloned().unwrap_or_default()).collect()
            });
            out.table(0, &vec![PLAIN; variables.len()], [header].into_iter().chain(rows))
        }
        (_, Some(answer)) => say(out, &answer.to_string()),
        _ => {
            let body = if is_piped() { answer.body.clone() } else { sanitized(&answer.body) };
            write!(out, "{body}{}", if body.is_empty() || body.ends_with('\n') { "" } else { "\n" })
        }
    }
}

pub(super) fn memory(out: &mut Terminal, memory: &Memory) -> Result<()> {
    say(out, &memory.content)?;
    writeln!(out)?;
    let mut rest = serde_json::json!(memory);
    let is_empty =
        |value: &Value| value.is_null() || *value == serde_json::json!([]) || *value == serde_json::json!({});
    if let Some(rest) = rest.as_object_mut() {
        rest.retain(|name, value| {
            !["content", "sentence_times"].contains(&name.as_str())
                && !is_empty(value)
                && (name != "said_at" || memory.said_at.len() > 1)
        });
    }
    fields(out, &rest)
}

pub(super) fn memories(out: &mut Terminal, memories: &[Memory]) -> Result<()> {
    if memories.is_empty() {
        return say(out, "No memories stored.");
    }
    out.table(
        0,
        &[FAINT, FAINT, PLAIN, FAINT],
        memories.iter().map(|memory| {
            let origin = Some(origin(memory)).filter(|_| memory.role.is_some() || memory.project.is_some());
            [memory.day().to_string(), memory.id.clone(), preview(&memory.content)]
                .into_iter()
                .chain(origin)
                .collect()
        }),
    )
}

pub(super) fn redacted(out: &mut Terminal, redacted: &Redacted) -> Result<()> {
    say(
        out,
        &format!(
            "Erased {} from {}:",
            counted(redacted.removed, "occurrence", "occurrences"),
            redacted.memory.id
        ),
    )?;
    out.line(2, &[(PLAIN, &redacted.memory.content)])?;
    if !redacted.also_in.is_empty() {
        out.line(
            0,
            &[(WARNING, &format!("Other memories still hold that text: {}", redacted.also_in.join(", ")))],
        )?;
    }
    still_in(out, &redacted.still_in)
}

pub(super) fn forgotten(out: &mut Terminal, forgotten: &Forgotten) -> Result<()> {
    count(out, "Forgot", forgotten.deleted)?;
    still_in(out, &forgotten.still_in)
}

fn still_in(out: &mut Terminal, files: &[String]) -> Result<()> {
    let warning = |file| {
        format!("{file} still holds the text. It stays out of the store; edit the file to be rid of it.")
    };
    files.iter().try_for_each(|file| out.line(0, &[(WARNING, &warning(file))]))
}

/// A source as `file:lines`, relative to the working folder if it is inside that.
pub(super) fn place(source: &Source) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = Path::new(&source.path);
    let path = path.strip_prefix(here).unwrap_or(path).display();
    match (source.start_line, source.end_line) {
        (Some(start), Some(end)) if end > start => format!("{path}:{start}-{end}"),
        (Some(start), _) => format!("{path}:{start}"),
        _ => path.to_string(),
    }
}

pub(super) fn duplicates(out: &mut Terminal, groups: &[DuplicateGroup]) -> Result<()> {
    if groups.is_empty() {
        return say(out, "No duplicates found.");
    }
    for group in groups {
        out.line(0, &[(FAINT, &group.kept.id), (STRONG, &preview(&group.kept.content))])?;
        group
            .duplicates
            .iter()
            .try_for_each(|twin| out.line(2, &[(FAINT, &twin.id), (PLAIN, &preview(&twin.content))]))?;
    }
    Ok(())
}

pub(super) fn namespaces(out: &mut Terminal, namespaces: &[NamespaceSummary]) -> Result<()> {
    if namespaces.is_empty() {
        return say(out, "No memories stored.");
    }
    let row = |namespace: &NamespaceSummary| {
        vec![namespace.name.clone(), counted(namespace.memories, "memory", "memories")]
    };
    out.table(0, &[STRONG, PLAIN], namespaces.iter().map(row))
}

pub(super) fn versions(out: &mut Terminal, versions: &[Version]) -> Result<()> {
    for version in versions {
        let state = version.replaced_at.map_or("current".to_owned(), |time| {
            format!("replaced {}", Timezone::machine().clock_at(time).format("%Y-%m-%d %H:%M"))
        });
        let tags: Vec<_> = version.memory.tags.iter().map(|tag| format!("#{tag}")).collect();
        out.line(
            0,
            &[(STRONG, &format!("Version {}", version.version)), (FAINT, &state), (FAINT, &tags.join(" "))],
        )?;
        out.line(2, &[(PLAIN, &version.memory.content)])?;
    }
    Ok(())
}

/// An object as a table of names and values. Nested names are joined with dots.
pub(super) fn fields(out: &mut Terminal, object: &Value) -> Result<()> {
    fn flatten(name: &str, value: &Value, rows: &mut Vec<Vec<String>>) {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match value {
            Value::Object(fields) => fields.iter().for_each(|(field, value)| {
                flatten(format!("{name}.{field}").trim_start_matches('.'), value, rows)
            }),
            Value::Array(items) if !items.is_empty() => {
                rows.push(vec![name.to_owned(), items.iter().map(text).collect::<Vec<_>>().join(", ")])
            }
            Value::Array(_) | Value::Null => rows.push(vec![name.to_owned(), "-".to_owned()]),
            _ => rows.push(vec![name.to_owned(), text(value)]),
        }
    }
    let mut rows = Vec::new();
    flatten("", object, &mut rows);
    out.table(0, &[FAINT, PLAIN], rows)
}

pub(super) fn health(out: &mut Terminal, health: &Health) -> Result<()> {
    health.problems.iter().try_for_each(|problem| out.line(0, &[(WARNING, problem)]))?;
    if let Some(cause) = &health.embedder_unchecked {
        out.line(0, &[(WARNING, &format!("The embedder was not checked: {cause}"))])?;
    }
    let checked = format!(
        "{} in {}",
        counted(health.memories, "memory", "memories"),
        counted(health.namespaces, "namespace", "namespaces")
    );
    say(out, &format!("Checked {checked}: {}.", counted(health.problems.len(), "problem", "problems")))
}
