//! The RDF terms of entity types and predicates, and the IRIs of a namespace's things.

use std::borrow::Cow;
use std::fmt::Display;

use memlace_text::vocabulary::{self, PREDICATES, Predicate};
use oxigraph::model::NamedNode;
use oxigraph::model::vocab::{rdf, rdfs};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::digest::digest;

/// The prefixes that queries and exports have without declaring them.
pub const PREFIXES: [(&str, &str); 10] = [
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("skos", "http://www.w3.org/2004/02/skos/core#"),
    ("prov", "http://www.w3.org/ns/prov#"),
    ("schema", "https://schema.org/"),
    ("ml", "urn:memlace:vocab:"),
    ("mlx", "urn:memlace:x:"),
    ("meta", "urn:memlace:meta:"),
];

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

fn encoded(text: &str) -> impl Display {
    utf8_percent_encode(text, RESERVED)
}

/// The IRI of a prefixed name that this code spells out.
pub(crate) fn term(prefixed: &str) -> NamedNode {
    let (prefix, local) = prefixed.split_once(':').unwrap_or_default();
    let base = PREFIXES.iter().find(|(known, _)| *known == prefix).map_or("", |(_, base)| base);
    NamedNode::new_unchecked(format!("{base}{local}"))
}

pub(crate) fn own_term(name: &str) -> NamedNode {
    term(&format!("mlx:{}", encoded(name)))
}

/// The RDF property of a predicate.
pub fn property(predicate: &str) -> NamedNode {
    if predicate == vocabulary::MENTIONED_WITH {
        return term("ml:mentionedWith");
    }
    Predicate::named(predicate).map_or_else(|| own_term(predicate), |predicate| term(predicate.property))
}

pub(crate) fn class(kind: &str) -> NamedNode {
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

    pub(crate) fn entity(&self, id: impl Display) -> NamedNode {
        NamedNode::new_unchecked(format!("{}entity:{id}", self.0))
    }

    pub(crate) fn memory(&self, id: &str) -> NamedNode {
        NamedNode::new_unchecked(format!("{}memory:{}", self.0, encoded(id)))
    }

    pub(crate) fn fact(
        &self,
        (subject, predicate, object): &(impl Display, String, impl Display),
        period: usize,
    ) -> NamedNode {
        let hash = digest(&[&subject.to_string(), predicate, &object.to_string()]);
        NamedNode::new_unchecked(format!("{}fact:f_{hash:016x}-{period}", self.0))
    }

    /// The sort and the id of one of the namespace's things.
    pub(crate) fn read<'a>(&self, iri: &'a str) -> Option<(&'a str, Cow<'a, str>)> {
        let (sort, id) = iri.strip_prefix(&self.0)?.split_once(':')?;
        Some((sort, percent_decode_str(id).decode_utf8_lossy()))
    }
}

/// An IRI as a prefixed name. schema.org is written with both `http` and `https`.
pub(crate) fn prefixed(iri: &str) -> Option<String> {
    let mut prefixes = PREFIXES.iter().chain(&[("schema", "http://schema.org/")]);
    prefixes.find_map(|(prefix, base)| Some(format!("{prefix}:{}", iri.strip_prefix(base)?)))
}

/// The predicate of the vocabulary that a property is.
pub(crate) fn predicate_of(iri: &str) -> Option<&'static Predicate> {
    let name = prefixed(iri)?;
    PREDICATES.iter().find(|predicate| predicate.property == name)
}
