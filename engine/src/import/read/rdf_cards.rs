//! RDF in other vocabularies, such as FOAF and schema.org. Each subject that has a name becomes a card.

use std::collections::HashMap;

use memlace_text::fields::{Key, Purpose, type_named};
use memlace_text::vocabulary::{ORGANIZATION, PLACE, TECHNOLOGY};
use oxigraph::model::Term;
use percent_encoding::percent_decode_str;

use super::Record;
use super::triples::{BASE, Graph, Subject, iri, literal};
use crate::import::card::{Cells, card, is_name};

/// How far a node without a name, such as an address, is followed, and how many properties it may have.
const DEEPEST: usize = 2;
const LARGEST_PART: usize = 32;

/// The name of each subject that has one.
type Names<'a> = HashMap<&'a Term, String>;

pub fn records(graph: &Graph) -> Vec<Record> {
    let names: Names = graph.subjects.iter().filter_map(|it| Some((&it.node, name(it)?))).collect();
    let records = graph.subjects.iter().filter_map(|subject| {
        let name = ("Name".to_owned(), names.get(&subject.node)?.clone());
        // Triples have no order, and every syntax should give the same card.
        let mut cells = cells(graph, &names, subject, DEEPEST);
        cells.sort();
        cells.insert(0, name);
        Some(Record::new(subject.line, card(cells, None)))
    });
    records.collect()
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
                cells.push((key, kind(class).map_or_else(|| local_name(class), str::to_owned)));
            }
            _ if let Some(name) = names.get(value) => cells.push((key, format!("[[{name}]]"))),
            (_, Some(part)) if depth > 0 && part.pairs.len() <= LARGEST_PART => {
                cells.extend(of_part(&key, self::cells(graph, names, part, depth - 1)));
            }
            (Some(text), _) if value.is_literal() => cells.push((key, text.to_owned())),
            (Some(address), _) => cells.push(of_address(key, address)),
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
fn of_address(key: String, address: &str) -> (String, String) {
    // These pages are named after what they stand for.
    if address.contains("dbpedia.org/resource/") || address.contains("wikipedia.org/wiki/") {
        return (key, format!("[[{}]]", local_name(address).replace('_', " ")));
    }
    let bare = ["mailto:", "tel:", BASE].iter().find_map(|start| address.strip_prefix(start));
    // Under "Knows", it would be taken for someone's name.
    let key = if Key::read(&key).purpose() == Purpose::Relation { key + " link" } else { key };
    (key, bare.unwrap_or(address).to_owned())
}

fn local_name(iri: &str) -> String {
    percent_decode_str(iri.rsplit(['#', '/', ':']).next().unwrap_or(iri)).decode_utf8_lossy().into_owned()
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
