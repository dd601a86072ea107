//! RDF in other vocabularies, such as FOAF and schema.org. Each subject that has a name becomes a card, which keeps
//! its triples.

use std::collections::{HashMap, HashSet, VecDeque};

use memlace_text::fields::{Key, Purpose, type_named};
use memlace_text::vocabulary::{ORGANIZATION, PLACE, TECHNOLOGY};
use oxigraph::model::Term;

use super::triples::{Graph, Subject, iri, literal};
use super::{Record, rdf_rest};
use crate::import::card::{Cells, card, is_name};
use crate::triples::local_name;

/// How far a node without a name, such as an address, is followed, and how many properties it may have.
const DEEPEST: usize = 2;
const LARGEST_PART: usize = 32;

/// The name of each subject that has one.
type Names<'a> = HashMap<&'a Term, String>;

pub fn records(graph: &Graph) -> Vec<Record> {
    let things = graph.subjects.iter().filter(|it| !is_definition(it));
    let names: Names = things.filter_map(|it| Some((&it.node, name(it)?))).collect();
    let (mut records, mut taken, mut texts) = (Vec::new(), HashSet::new(), HashSet::new());
    for subject in &graph.subjects {
        let Some(name) = names.get(&subject.node) else { continue };
        // Triples have no order, and every syntax should give the same card.
        let mut cells = cells(graph, &names, subject, DEEPEST);
        cells.sort();
        cells.insert(0, ("Name".to_owned(), name.clone()));
        // A second card with the same text would be taken for the first, and lose its triples.
        let Some(card) = card(cells, None).ok().filter(|card| texts.insert(card["content"].to_string()))
        else {
            continue;
        };
        let (mut parts, mut triples) = (vec![subject], Vec::new());
        while let Some(part) = parts.pop() {
            if taken.insert(&part.node) {
                triples.extend(&part.triples);
                let values = part.pairs.iter().map(|(_, value)| value);
                parts.extend(
                    values
                        .filter(|it| it.is_blank_node() && !names.contains_key(it))
                        .filter_map(|it| graph.subject(it)),
                );
            }
        }
        records.push(Record::new(subject.line, Ok(rdf_rest::keeping(card, &triples))));
    }
    let rest = graph.subjects.iter().filter(|subject| !taken.contains(&subject.node));
    records.extend(rdf_rest::records(
        rest.flat_map(|subject| subject.triples.iter().map(move |triple| (subject, triple))),
    ));
    records
}

/// Whether it is a class, a property or an ontology, and so no entity.
fn is_definition(subject: &Subject) -> bool {
    let is_of_schema = |name: &str| ["rdf:", "rdfs:", "owl:"].iter().any(|start| name.starts_with(start));
    let is_thing = |class: &str| ["owl:NamedIndividual", "owl:Thing", "rdfs:Resource"].contains(&class);
    subject.classes().any(|class| is_of_schema(&class) && !is_thing(&class))
        || ["rdfs:subClassOf", "rdfs:subPropertyOf", "rdfs:domain", "rdfs:range"]
            .iter()
            .any(|it| subject.value(it).is_some())
}

/// The name in English or in no language, if there is a choice.
fn name(subject: &Subject) -> Option<String> {
    let best = |wanted: &[&str]| {
        let values = subject.pairs.iter().filter(|(property, _)| wanted.contains(&key(property).as_str()));
        let texts = values.filter_map(|(_, value)| {
            let Term::Literal(text) = value else { return None };
            Some((text.language().is_some_and(|language| !language.starts_with("en")), text.value().trim()))
        });
        texts.filter(|(_, text)| !text.is_empty()).min().map(|(_, text)| text.to_owned())
    };
    let joined = || {
        let parts = [
            best(&["Given name", "Givenname", "First name"]),
            best(&["Family name", "Last name", "Surname"]),
        ];
        parts.into_iter().flatten().reduce(|first, last| format!("{first} {last}"))
    };
    best(&["Name"]).or_else(joined).or_else(|| best(&["Nickname", "Legal name", "Headline"])).or_else(|| {
        // `:ada a foaf:Person` is named by its IRI.
        let is_entity = subject.values("rdf:type").filter_map(iri).any(|class| kind(class).is_some());
        Some(local_name(iri(&subject.node)?).replace('_', " ")).filter(|name| is_entity && !name.is_empty())
    })
}

fn cells(graph: &Graph, names: &Names, subject: &Subject, depth: usize) -> Cells {
    let mut cells = Cells::new();
    for (property, value) in &subject.pairs {
        let (key, described) = (key(property), graph.subject(value));
        match (literal(value).or(iri(value)), described) {
            (Some(class), _) if property == "rdf:type" => {
                cells.push((key, kind_above(graph, value).map_or_else(|| local_name(class), str::to_owned)));
            }
            _ if property == "owl:sameAs" => {}
            _ if let Some(name) = names.get(value) => cells.push((key, format!("[[{name}]]"))),
            (_, Some(part)) if depth > 0 && part.pairs.len() <= LARGEST_PART => {
                cells.extend(of_part(&key, self::cells(graph, names, part, depth - 1)));
            }
            (Some(text), _) if value.is_literal() => cells.push((key, text.to_owned())),
            (Some(address), _) => cells.push(of_address(key, address, &graph.base)),
            (None, _) => {}
        }
    }
    cells
}

/// The cells of a node without a name, for the card of the subject that has it under `outer`.
fn of_part(outer: &str, cells: Cells) -> impl Iterator<Item = (String, String)> {
    let has_ended = cells.iter().any(|(key, _)| key == "End date");
    cells.into_iter().filter(|(key, _)| key != "Type").map(move |(key, value)| {
        let key = match key.as_str() {
            _ if ["Address", "Contact point"].contains(&outer) && !is_name(&key) => key,
            // A schema:Role stands between a property and its value, and repeats the property.
            _ if key == outer && has_ended => format!("Former {}", key.to_lowercase()),
            _ if key == outer || key == "Address locality" => outer.to_owned(),
            _ => format!("{outer} {}", key.to_lowercase()),
        };
        (key, value)
    })
}

/// The cell for an IRI that the file does not describe.
fn of_address(key: String, address: &str, base: &str) -> (String, String) {
    // These pages are named after what they stand for.
    if address.contains("dbpedia.org/resource/") || address.contains("wikipedia.org/wiki/") {
        return (key, format!("[[{}]]", local_name(address).replace('_', " ")));
    }
    let bare = ["mailto:", "tel:", base].iter().find_map(|start| address.strip_prefix(start));
    // Under "Knows", it would be taken for someone's name.
    let key = if Key::read(&key).purpose() == Purpose::Relation { key + " link" } else { key };
    (key, bare.unwrap_or(address).to_owned())
}

/// A property in words: "Works for" for `schema:worksFor`.
fn key(property: &str) -> String {
    let name = match local_name(property).as_str() {
        "label" | "prefLabel" | "fn" => "name",
        "altLabel" | "alternateName" => "aliases",
        "nick" => "nickname",
        "mbox" => "email",
        "telephone" => "phone",
        other => other,
    }
    .replace('_', " ");
    let mut words = String::new();
    for sign in name.chars() {
        match sign {
            _ if words.is_empty() => words.extend(sign.to_uppercase()),
            _ if sign.is_uppercase() && name.contains(char::is_lowercase) => {
                words.push(' ');
                words.extend(sign.to_lowercase());
            }
            _ => words.push(sign),
        }
    }
    words
}

/// The entity type of a class, or of the nearest that the file puts above it.
fn kind_above(graph: &Graph, class: &Term) -> Option<&'static str> {
    let (mut waiting, mut seen) = (VecDeque::from([class]), HashSet::new());
    while let Some(class) = waiting.pop_front() {
        if let Some(kind) = iri(class).and_then(kind) {
            return Some(kind);
        }
        let above = graph.subject(class).into_iter().flat_map(|it| it.values("rdfs:subClassOf"));
        waiting.extend(above.filter(|it| seen.insert(*it)));
    }
    None
}

fn kind(class: &str) -> Option<&'static str> {
    match local_name(class).as_str() {
        "Group"
        | "Corporation"
        | "LocalBusiness"
        | "NGO"
        | "SportsTeam"
        | "CollegeOrUniversity"
        | "School" => Some(ORGANIZATION),
        name if name.ends_with("Organization") => Some(ORGANIZATION),
        "City" | "State" | "Country" | "AdministrativeArea" => Some(PLACE),
        "SoftwareApplication" | "ComputerLanguage" => Some(TECHNOLOGY),
        name => type_named(name),
    }
}
