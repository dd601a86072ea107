//! What imported triples say of classes, properties and identity, and where.

use std::collections::{BTreeMap, BTreeSet};

use oxigraph::model::{Term, Triple};
use serde::{Deserialize, Serialize};

use crate::index::positions::Slot;
use crate::rdf::{own_term, prefixed};
use crate::triples::{local_name, snake_case};

/// How two terms are tied. A term is an IRI, or `_:` and a blank node's label.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Tie {
    /// From a class or a property to one that includes it.
    Broader,
    Same,
    Type,
    /// From the subject of some triples to nothing.
    Described,
    /// From the subject of a card to the key of its name.
    Key,
    /// The reverse of that.
    Term,
}

type Axiom = (Tie, String, String);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(in crate::index) struct Axioms {
    by_slot: BTreeMap<Slot, BTreeSet<Axiom>>,
    all: BTreeSet<(Axiom, Slot)>,
    /// The keys that have been merged because of them, each with the key that it joined.
    pub(super) merged: BTreeSet<(String, String)>,
}

pub(super) fn name_of(term: &Term) -> Option<String> {
    match term {
        Term::NamedNode(node) => Some(node.as_str().to_owned()),
        Term::BlankNode(node) => Some(node.to_string()),
        _ => None,
    }
}

impl Axioms {
    /// `key` is that of the name of the first triple's subject, if the memory is its card.
    pub(super) fn insert(&mut self, slot: Slot, triples: &[Triple], mut key: Option<String>) {
        let mut axioms = BTreeSet::new();
        for Triple { subject, predicate, object } in triples {
            let Some(subject) = name_of(&subject.clone().into()) else { continue };
            axioms.insert((Tie::Described, subject.clone(), String::new()));
            if let Some(key) = key.take() {
                axioms.extend([(Tie::Key, subject.clone(), key.clone()), (Tie::Term, key, subject.clone())]);
            }
            let Term::NamedNode(object) = object else { continue };
            let (tie, is_mutual) = match prefixed(predicate.as_str()).as_deref() {
                Some("rdfs:subClassOf" | "rdfs:subPropertyOf") => (Tie::Broader, false),
                Some("owl:equivalentClass" | "owl:equivalentProperty") => (Tie::Broader, true),
                Some("owl:sameAs") => (Tie::Same, true),
                Some("rdf:type") => (Tie::Type, false),
                _ => continue,
            };
            let ends = [subject, object.as_str().to_owned()];
            // A type or a predicate that is spelt like a term of the hierarchy means that term.
            for end in ends.iter().filter(|_| tie == Tie::Broader) {
                axioms.insert((tie, own_term(&snake_case(&local_name(end))).into_string(), end.clone()));
                let secure =
                    end.strip_prefix("http://schema.org/").map(|name| format!("https://schema.org/{name}"));
                axioms.extend(
                    secure
                        .into_iter()
                        .flat_map(|it| [(tie, it.clone(), end.clone()), (tie, end.clone(), it)]),
                );
            }
            let [subject, object] = ends;
            axioms.extend(is_mutual.then(|| (tie, object.clone(), subject.clone())));
            axioms.insert((tie, subject, object));
        }
        self.all.extend(axioms.iter().map(|axiom| (axiom.clone(), slot)));
        self.by_slot.insert(slot, axioms);
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        for axiom in self.by_slot.remove(&slot).into_iter().flatten() {
            self.all.remove(&(axiom, slot));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_slot.is_empty()
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.by_slot.keys().copied()
    }

    pub(in crate::index) fn has(&self, slot: Slot) -> bool {
        self.by_slot.contains_key(&slot)
    }

    /// What a term is tied to, each with the memory that says so.
    pub(super) fn stated<'a>(&'a self, tie: Tie, term: &'a str) -> impl Iterator<Item = (&'a str, Slot)> {
        let onwards = self.all.range(((tie, term.to_owned(), String::new()), 0)..);
        onwards
            .take_while(move |(it, _)| it.0 == tie && it.1 == term)
            .map(|(it, slot)| (it.2.as_str(), *slot))
    }

    pub(super) fn tied<'a>(&'a self, tie: Tie, term: &'a str) -> impl Iterator<Item = &'a str> {
        self.stated(tie, term).map(|(other, _)| other)
    }

    /// The terms that have a tie of this kind.
    pub(super) fn with(&self, tie: Tie) -> impl Iterator<Item = &str> {
        let onwards = self.all.range(((tie, String::new(), String::new()), 0)..);
        onwards.take_while(move |(it, _)| it.0 == tie).map(|(it, _)| it.1.as_str())
    }

    /// A term, and all that ties of one kind lead to from it.
    pub(super) fn closure(&self, tie: Tie, term: &str) -> BTreeSet<String> {
        closure(term, |term| self.tied(tie, term).map(str::to_owned).collect())
    }
}

pub(super) fn closure(start: &str, next: impl Fn(&str) -> Vec<String>) -> BTreeSet<String> {
    let (mut found, mut waiting) = (BTreeSet::from([start.to_owned()]), vec![start.to_owned()]);
    while let Some(term) = waiting.pop() {
        waiting.extend(next(&term).into_iter().filter(|other| found.insert(other.clone())));
    }
    found
}
