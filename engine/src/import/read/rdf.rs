//! RDF in our vocabulary: its memories, and the entities and facts that none of them supports.
//!
//! What a memory supports is left to extraction, so that it goes when the memory does.

use std::collections::HashSet;

use memlace_text::vocabulary::{NAME_TYPES, PREDICATES, Predicate};
use oxigraph::model::Term;
use oxigraph::model::vocab::xsd;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::triples::{Graph, Subject, iri, literal};
use super::{Record, fields_of, rdf_rest};
use crate::rdf::{PREFIXES, prefixed};
use crate::triples::{self, KEPT_TRIPLES};
use crate::{Error, Result};

pub fn records(graph: &Graph) -> Vec<Record> {
    let (mut records, mut supported) = (Vec::new(), HashSet::new());
    for subject in graph.subjects.iter().filter(|subject| subject.is_a("ml:Memory")) {
        records.push(record(subject, Ok(memory(subject))));
        supported.extend(subject.values("schema:mentions"));
    }
    // What a memory keeps of an imported file comes back with that memory.
    let kept = format!("meta:{KEPT_TRIPLES}");
    let carried: HashSet<_> =
        graph.subjects.iter().flat_map(|it| it.texts(&kept)).flat_map(triples::read).collect();
    let imported: HashSet<_> =
        carried.iter().flat_map(|it| [it.subject.clone().into(), it.object.clone()]).collect();
    supported.extend(&imported);
    let (mut facts, mut asserted) = (facts(graph), HashSet::new());
    facts.retain(|fact| !imported.contains(&fact.stated_by.node));
    for fact in &facts {
        let ends = if fact.is_supported { &mut supported } else { &mut asserted };
        ends.extend([fact.subject, fact.object]);
    }
    for subject in &graph.subjects {
        let kind = subject
            .classes()
            .filter_map(|class| entity_type(&class))
            .min_by_key(|kind| NAME_TYPES.contains(&kind.as_str()));
        if asserted.contains(&subject.node) || (kind.is_some() && !supported.contains(&subject.node)) {
            let aliases: Vec<_> = subject.texts("skos:altLabel").collect();
            let entity =
                |name| json!({"name": name, "entityType": kind.unwrap_or_default(), "aliases": aliases});
            records.push(record(subject, name(graph, &subject.node).map(entity)));
        }
    }
    for fact in facts.iter().filter(|fact| !fact.is_supported) {
        records.extend(fact.statements(graph).map(|statement| record(fact.stated_by, statement)));
    }
    let rest = graph.subjects.iter().flat_map(|subject| {
        let triples = subject.pairs.iter().zip(&subject.triples).filter(|(pair, _)| !is_read(subject, pair));
        triples.map(move |(_, triple)| (subject, triple))
    });
    records.extend(rdf_rest::records(rest.filter(|(_, triple)| !carried.contains(*triple))));
    records
}

/// Whether a triple is in our vocabulary.
fn is_read(subject: &Subject, (property, value): &(String, Term)) -> bool {
    let is_type =
        |class: &Term| iri(class).and_then(prefixed).is_some_and(|class| entity_type(&class).is_some());
    match property.as_str() {
        _ if subject.is_a("ml:Memory") || subject.is_a("ml:Fact") => {
            PREFIXES.iter().any(|(prefix, _)| property.split(':').next() == Some(prefix))
        }
        "rdf:type" => is_type(value),
        "rdfs:label" | "schema:name" | "skos:altLabel" => subject.values("rdf:type").any(is_type),
        _ => property == "ml:mentionedWith" || predicate(property).is_some(),
    }
}

fn record(subject: &Subject, row: Result<Value>) -> Record {
    let mut fields = row.map(fields_of);
    if let (Ok(fields), Some((namespace, _))) = (&mut fields, own_iri(&subject.node)) {
        fields.insert("namespace".into(), namespace.into());
    }
    Record::new(subject.line, fields)
}

/// The namespace and the id in `urn:memlace:ns:{namespace}:{sort}:{id}`.
fn own_iri(node: &Term) -> Option<(String, String)> {
    let (namespace, rest) = iri(node)?.strip_prefix("urn:memlace:ns:")?.split_once(':')?;
    Some((unescaped(namespace), unescaped(rest.split_once(':')?.1)))
}

fn unescaped(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn memory(subject: &Subject) -> Value {
    let id_in = |node| own_iri(node).map(|(_, id)| id);
    let mut metadata = serde_json::Map::new();
    for (name, value) in
        subject.pairs.iter().filter_map(|(name, value)| Some((name.strip_prefix("meta:")?, value)))
    {
        let Term::Literal(text) = value else { continue };
        let typed =
            (text.datatype() != xsd::STRING).then(|| serde_json::from_str(text.value()).ok()).flatten();
        let value = typed.unwrap_or_else(|| Value::from(text.value()));
        match metadata.get_mut(name) {
            Some(Value::Array(values)) => values.push(value),
            Some(first) => *first = json!([first, value]),
            None => drop(metadata.insert(name.to_owned(), value)),
        }
    }
    json!({
        "metadata": metadata,
        "id": id_in(&subject.node).or(subject.text("schema:identifier").map(str::to_owned)),
        "content": subject.text("schema:text"),
        "created_at": subject.text("schema:dateCreated"),
        "tags": subject.texts("schema:keywords").collect::<Vec<_>>(),
        "speaker": subject.text("ml:speaker"),
        "session": subject.text("ml:session"),
        "role": subject.text("ml:role"),
        "project": subject.text("ml:project"),
        "source": subject.text("ml:source").map(|path| json!({ "path": path })),
        "written_by": subject.text("ml:writtenBy"),
        "supersedes": subject.values("ml:supersedes").filter_map(id_in).collect::<Vec<_>>(),
    })
}

fn entity_type(class: &str) -> Option<String> {
    match class.split_once(':')? {
        ("mlx", own) => Some(unescaped(own)),
        ("schema" | "ml", name) => {
            Some(name.to_lowercase()).filter(|kind| NAME_TYPES.contains(&kind.as_str()))
        }
        _ => None,
    }
}

fn predicate(property: &str) -> Option<String> {
    let known = PREDICATES.iter().find(|predicate| predicate.property == property);
    known.map(|predicate| predicate.name.to_owned()).or_else(|| property.strip_prefix("mlx:").map(unescaped))
}

/// An entity's label, or a literal's text.
fn name<'a>(graph: &'a Graph, node: &'a Term) -> Result<&'a str> {
    let label =
        || graph.subject(node).and_then(|entity| entity.text("rdfs:label").or(entity.text("schema:name")));
    literal(node)
        .or_else(label)
        .ok_or_else(|| Error::invalid(format!("{node} has no name; give it an rdfs:label")))
}

/// One period of a fact, or a plain triple.
struct Fact<'a> {
    stated_by: &'a Subject,
    subject: &'a Term,
    predicate: String,
    object: &'a Term,
    is_supported: bool,
}

fn facts(graph: &Graph) -> Vec<Fact<'_>> {
    let is_memory = |node| graph.subject(node).is_some_and(|source| source.is_a("ml:Memory"));
    let periods = graph.subjects.iter().filter(|subject| subject.is_a("ml:Fact")).filter_map(|period| {
        Some(Fact {
            stated_by: period,
            subject: period.value("rdf:subject")?,
            predicate: predicate(&prefixed(iri(period.value("rdf:predicate")?)?)?)?,
            object: period.value("rdf:object")?,
            is_supported: period.values("prov:wasDerivedFrom").any(is_memory),
        })
    });
    let mut facts: Vec<_> = periods.collect();
    let mut seen: HashSet<_> =
        facts.iter().map(|fact| (fact.subject, fact.predicate.clone(), fact.object)).collect();
    for stated_by in &graph.subjects {
        let subject = &stated_by.node;
        for (predicate, object) in
            stated_by.pairs.iter().filter_map(|(name, value)| Some((predicate(name)?, value)))
        {
            let is_symmetric = Predicate::named(&predicate).is_some_and(|rules| rules.symmetric);
            let is_mirror = is_symmetric && seen.contains(&(object, predicate.clone(), subject));
            if !is_mirror && seen.insert((subject, predicate.clone(), object)) {
                facts.push(Fact { stated_by, subject, predicate, object, is_supported: false });
            }
        }
    }
    facts
}

impl Fact<'_> {
    /// An assertion where its period starts, and a retraction where it ends.
    fn statements(&self, graph: &Graph) -> impl Iterator<Item = Result<Value>> {
        let period = self.stated_by;
        let (status, end) = (period.text("ml:status"), period.text("ml:validTo"));
        let start = period.text("ml:validFrom").or(end).or(period.text("prov:generatedAtTime"));
        let events = match status {
            Some("denied") => vec![(start, true)],
            _ if end.is_some() || status == Some("ended") => vec![(start, false), (end, true)],
            _ => vec![(start, false)],
        };
        events.into_iter().map(move |(at, is_retracted)| {
            // "2 May" would be read as another day at the end of the period than at its start.
            let is_past_date =
                end.is_some() && matches!(self.object, Term::Literal(it) if it.datatype() == xsd::DATE);
            let written = period.text("ml:asWritten").filter(|_| !is_past_date);
            let (subject, object) =
                (name(graph, self.subject)?, written.unwrap_or(name(graph, self.object)?));
            let mut fact =
                json!({"subject": subject, "predicate": self.predicate, "object": object, "at": at});
            if let Some(source) = period.text("ml:assertedBy").filter(|_| !is_retracted) {
                fact["source"] = source.into();
            }
            if self.object.is_literal() && Predicate::named(&self.predicate).is_none() {
                fact["literal"] = true.into();
            }
            Ok(json!({"fact": fact, "retracted": is_retracted}))
        })
    }
}
