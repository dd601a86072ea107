//! The graph's RDF vocabulary, and the triples that each part of an index stands for.

use memlace_text::Value;
use memlace_text::vocabulary::{self, Predicate};
use oxigraph::model::vocab::{rdf, rdfs, xsd};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term, Triple};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::NamespaceIndex;
use crate::digest::digest;
use crate::index::{EdgeId, Entity, EntityId, Entry, FactKey, Node, Origin, Slot};
use crate::time::{self, Time};

/// The prefixes that queries and exports have without declaring them.
pub const PREFIXES: [(&str, &str); 9] = [
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("skos", "http://www.w3.org/2004/02/skos/core#"),
    ("prov", "http://www.w3.org/ns/prov#"),
    ("schema", "https://schema.org/"),
    ("ml", "urn:memlace:vocab:"),
    ("mlx", "urn:memlace:x:"),
];

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

fn encoded(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, RESERVED)
}

/// The IRI of a prefixed name that this code spells out.
fn term(prefixed: &str) -> NamedNode {
    let (prefix, local) = prefixed.split_once(':').unwrap_or_default();
    let base = PREFIXES.iter().find(|(known, _)| *known == prefix).map_or("", |(_, base)| base);
    NamedNode::new_unchecked(format!("{base}{local}"))
}

fn own_term(name: &str) -> NamedNode {
    term(&format!("mlx:{}", encoded(name)))
}

/// The RDF property of a predicate.
pub fn property(predicate: &str) -> NamedNode {
    Predicate::named(predicate).map_or_else(|| own_term(predicate), |predicate| term(predicate.property))
}

fn class(kind: &str) -> NamedNode {
    match kind {
        vocabulary::PERSON => term("schema:Person"),
        vocabulary::ORGANIZATION => term("schema:Organization"),
        vocabulary::PLACE => term("schema:Place"),
        vocabulary::PROJECT => term("schema:Project"),
        vocabulary::TECHNOLOGY => term("ml:Technology"),
        vocabulary::THING => term("schema:Thing"),
        own => own_term(own),
    }
}

/// The properties that describe an entity itself, as opposed to its facts.
pub(crate) fn describing_properties() -> [NamedNode; 3] {
    [rdf::TYPE.into(), rdfs::LABEL.into(), term("skos:altLabel")]
}

/// The IRIs of one namespace.
#[derive(Debug)]
pub struct Iris(String);

impl Iris {
    /// Those of `namespace`.
    pub fn of(namespace: &str) -> Self {
        Self(format!("urn:memlace:ns:{}:", encoded(namespace)))
    }

    /// The namespace's named graph.
    pub fn graph(&self) -> NamedNode {
        NamedNode::new_unchecked(format!("{}graph", self.0))
    }

    pub(crate) fn entity(&self, id: EntityId) -> NamedNode {
        NamedNode::new_unchecked(format!("{}entity:{id}", self.0))
    }

    pub(crate) fn memory(&self, id: &str) -> NamedNode {
        NamedNode::new_unchecked(format!("{}memory:{}", self.0, encoded(id)))
    }

    pub(crate) fn fact(&self, (subject, predicate, object): &FactKey, period: usize) -> NamedNode {
        let hash = digest(&[&subject.to_string(), predicate, &object.to_string()]);
        NamedNode::new_unchecked(format!("{}fact:f_{hash:016x}-{period}", self.0))
    }

    /// The memories that an IRI reaches: a memory itself, or those that mention an entity.
    pub fn memories(&self, index: &NamespaceIndex, iri: &str) -> Vec<Slot> {
        match iri.strip_prefix(&self.0).and_then(|rest| rest.split_once(':')) {
            Some(("memory", id)) => {
                index.slot_of(&percent_decode_str(id).decode_utf8_lossy()).into_iter().collect()
            }
            Some(("entity", id)) => index
                .candidates(id)
                .into_iter()
                .flat_map(|node| &index.graph().entity(node).memories)
                .copied()
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn moment(time: Time) -> Term {
    Literal::new_typed_literal(time::format(time), xsd::DATE_TIME).into()
}

fn text(value: &str) -> Term {
    Literal::new_simple_literal(value).into()
}

fn about(subject: &NamedNode, pairs: Vec<(NamedNode, Term)>) -> impl Iterator<Item = Triple> + use<> {
    let subject = subject.clone();
    pairs.into_iter().map(move |(property, value)| Triple::new(subject.clone(), property, value))
}

/// Turns parts of one index into triples.
pub(crate) struct Describer<'a> {
    pub index: &'a NamespaceIndex,
    pub iris: Iris,
}

impl<'a> Describer<'a> {
    pub fn new(index: &'a NamespaceIndex) -> Self {
        Self { index, iris: Iris::of(index.namespace()) }
    }

    pub fn everything(&self) -> impl Iterator<Item = Triple> {
        let graph = self.index.graph();
        (self.index.entries().flat_map(|(_, entry)| self.memory(entry)))
            .chain(graph.entities().flat_map(|(_, entity)| self.entity(entity)))
            .chain(graph.facts().flat_map(|edge| self.fact(edge)))
    }

    pub fn memory(&self, entry: &Entry) -> impl Iterator<Item = Triple> + use<> {
        let memory = &entry.memory;
        let mut pairs = vec![
            (rdf::TYPE.into(), term("ml:Memory").into()),
            (term("schema:identifier"), text(&memory.id)),
            (term("schema:text"), text(&memory.content)),
            (term("schema:dateCreated"), moment(memory.created_at)),
        ];
        pairs.extend(memory.tags.iter().map(|tag| (term("schema:keywords"), text(tag))));
        pairs.extend(entry.entities().iter().map(|&node| (term("schema:mentions"), self.node(node))));
        let role = memory.role.and_then(|role| Some(serde_json::json!(role).as_str()?.to_owned()));
        let known = [
            ("ml:speaker", memory.speaker.as_ref()),
            ("ml:session", memory.session.as_ref()),
            ("ml:role", role.as_ref()),
            ("ml:project", memory.project.as_ref()),
            ("ml:source", memory.source.as_ref().map(|source| &source.path)),
            ("ml:writtenBy", memory.written_by.as_ref()),
        ];
        pairs.extend(known.into_iter().filter_map(|(property, value)| Some((term(property), text(value?)))));
        pairs.extend(memory.supersedes.iter().map(|id| (term("ml:supersedes"), self.iris.memory(id).into())));
        about(&self.iris.memory(&memory.id), pairs)
    }

    pub fn entity(&self, entity: &Entity) -> impl Iterator<Item = Triple> + use<> {
        let [kind, label, alias] = describing_properties();
        let mut pairs = vec![(kind, class(&entity.kind).into()), (label, text(&entity.name))];
        pairs.extend(entity.aliases.iter().map(|name| (alias.clone(), text(name))));
        about(&self.iris.entity(entity.id), pairs)
    }

    /// An `ml:Fact` for each period, and the plain triples if it holds now.
    pub fn fact(&self, edge: EdgeId) -> Vec<Triple> {
        let (graph, now) = (self.index.graph(), self.index.clock());
        let (subject, object) = graph.ends(edge);
        let mut triples = graph.edge(edge).holding_at(now).map(|_| self.plain(edge)).unwrap_or_default();
        for (number, period) in graph.edge(edge).periods.iter().enumerate() {
            let confidence = Literal::new_typed_literal(format!("{:.3}", period.confidence), xsd::DECIMAL);
            let mut pairs = vec![
                (rdf::TYPE.into(), term("ml:Fact").into()),
                (rdf::SUBJECT.into(), self.node(subject)),
                (rdf::PREDICATE.into(), property(&graph.edge(edge).predicate).into()),
                (rdf::OBJECT.into(), self.node(object)),
                (term("ml:status"), text(period.status_at(now).as_str())),
                (term("ml:confidence"), confidence.into()),
                (term("prov:generatedAtTime"), moment(period.learned)),
            ];
            if let Some(value) = graph.entity(object).value() {
                pairs.push((term("ml:asWritten"), text(&graph.entity(object).name)));
                pairs.extend(value.unit.as_deref().map(|unit| (term("ml:unit"), text(unit))));
            }
            pairs.extend(period.due.map(|due| (term("ml:due"), date(&due.to_string()).into())));
            pairs.extend(period.from.map(|from| (term("ml:validFrom"), moment(from))));
            pairs.extend(period.to.map(|to| (term("ml:validTo"), moment(to))));
            let sources: std::collections::BTreeSet<_> = period.sources().filter_map(Origin::slot).collect();
            let sources = sources.into_iter().map(|slot| self.iris.memory(&self.index.entry(slot).memory.id));
            pairs.extend(sources.map(|memory| (term("prov:wasDerivedFrom"), memory.into())));
            triples.extend(about(&self.iris.fact(&graph.fact_key(edge), number), pairs));
        }
        triples
    }

    /// The triples that say that a fact holds: two for a symmetric one.
    pub fn plain(&self, edge: EdgeId) -> Vec<Triple> {
        let graph = self.index.graph();
        let (subject, object) = graph.ends(edge);
        let directions =
            [Some((subject, object)), graph.edge(edge).is_symmetric().then_some((object, subject))];
        let triple = |(from, to): (Node, Node)| {
            Triple::new(
                self.iris.entity(graph.entity(from).id),
                property(&graph.edge(edge).predicate),
                self.node(to),
            )
        };
        directions.into_iter().flatten().map(triple).collect()
    }

    fn node(&self, node: Node) -> Term {
        let entity = self.index.graph().entity(node);
        match entity.value() {
            Some(value) => literal(value, &entity.name).into(),
            None if entity.is_date() => date(&entity.name).into(),
            None => self.iris.entity(entity.id).into(),
        }
    }
}

/// A number or a time is typed, so that queries can compare and add. Anything else is the text as written.
fn literal(value: &Value, written: &str) -> Literal {
    match (value.number, &value.iso) {
        (Some(number), _) if number.fract() == 0.0 => {
            Literal::new_typed_literal(number.to_string(), xsd::INTEGER)
        }
        (Some(number), _) => Literal::new_typed_literal(number.to_string(), xsd::DECIMAL),
        (_, Some(iso)) => date(iso),
        _ => Literal::new_simple_literal(written),
    }
}

/// XML Schema has types for times, days, months and years. Weeks and ranges stay text.
fn date(iso: &str) -> Literal {
    let datatype: NamedNodeRef = match iso.len() {
        _ if iso.contains(['W', '/']) => xsd::STRING,
        _ if iso.contains('T') => xsd::DATE_TIME,
        _ if iso.contains(':') => xsd::TIME,
        4 => xsd::G_YEAR,
        7 => xsd::G_YEAR_MONTH,
        _ => xsd::DATE,
    };
    Literal::new_typed_literal(iso, datatype)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_date_has_the_type_of_its_precision() {
        for (iso, datatype) in [
            ("1990", xsd::G_YEAR),
            ("1990-05", xsd::G_YEAR_MONTH),
            ("1990-05-17", xsd::DATE),
            ("1990-W05", xsd::STRING),
        ] {
            assert_eq!(date(iso).datatype(), datatype);
        }
    }

    #[test]
    fn an_amount_is_a_number_and_a_code_stays_text() {
        for (written, lexical, datatype) in [
            ("$55k", "55000", xsd::INTEGER),
            ("4.19%", "4.19", xsd::DECIMAL),
            ("3pm", "15:00:00", xsd::TIME),
            ("2 May 2025 at 3pm", "2025-05-02T15:00:00", xsd::DATE_TIME),
            ("2.8.1", "2.8.1", xsd::STRING),
        ] {
            let value = Value::read(written, chrono::NaiveDate::default());
            assert_eq!(literal(&value, written), Literal::new_typed_literal(lexical, datatype));
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_namespace_and_id_make_a_valid_iri(namespace in ".{1,8}", id in ".{1,8}") {
            prop_assert!(NamedNode::new(Iris::of(&namespace).memory(&id).into_string()).is_ok());
        }
    }
}
