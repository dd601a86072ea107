//! Joins imported RDF to the graph. An imported subject's entity goes by its IRI, subjects that are the same are one
//! entity, and classes and properties include those below them.

mod axioms;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use memlace_text::name_key;
use memlace_text::vocabulary::is_literal_kind;
use oxigraph::model::vocab::{rdf, rdfs};
use oxigraph::model::{NamedNode, NamedOrBlankNode, Term, Triple};

pub(super) use self::axioms::Axioms;
use self::axioms::{Tie, closure, name_of};
use super::linking::Pending;
use super::{EntityId, NamespaceIndex, Node, Slot};
use crate::Memory;
use crate::correction::{Correction, Named};
use crate::rdf::{Iris, class, predicate_of, property};
use crate::triples::{kept_by, local_name, snake_case};

/// The most ways in which one triple is restated for things that are the same.
const MOST_RESTATEMENTS: usize = 1024;
const BLANK: &str = "_:";

impl NamespaceIndex {
    pub(super) fn insert_axioms(&mut self, slot: Slot) {
        let entry = self.entry(slot);
        let triples = kept_by(&entry.memory);
        if triples.is_empty() {
            return;
        }
        let heading = entry.memory.content.lines().next().and_then(|line| line.strip_prefix("# "));
        let key = heading.map(|name| {
            let mut mentions = entry.analysis.mentions.iter().filter(|it| !is_literal_kind(&it.kind));
            let whole = mentions.find(|it| it.sentence == 0 && name_key(&it.name) == name_key(name));
            whole.map_or_else(|| name_key(name), |mention| self.usage(entry, mention).key)
        });
        self.axioms.insert(slot, &triples, key);
    }

    pub(super) fn remove_axioms(&mut self, slot: Slot) {
        if self.axioms.has(slot) {
            self.axioms.remove(slot);
            self.unsynced.get_mut().is_whole = true;
        }
    }

    /// The keys of the entities that imported triples make one, each with the key that stays.
    fn identities(&self) -> BTreeSet<(String, String)> {
        let (axioms, iris, mut seen) = (&*self.axioms, Iris::of(&self.namespace), HashSet::new());
        let mut identities = BTreeSet::new();
        for term in axioms.with(Tie::Same).chain(axioms.with(Tie::Key)) {
            if seen.contains(term) {
                continue;
            }
            let group = axioms.closure(Tie::Same, term);
            let own =
                group.iter().filter_map(|term| self.names.key_of_id(EntityId::parse(&iris.read(term)?.1)?));
            let keys: BTreeSet<_> =
                group.iter().flat_map(|term| axioms.tied(Tie::Key, term)).chain(own).collect();
            if let Some(&kept) = keys.iter().max_by_key(|key| (key.len(), Reverse(**key))) {
                identities.extend(
                    keys.iter().filter(|key| **key != kept).map(|&key| (key.to_owned(), kept.to_owned())),
                );
            }
            seen.extend(group);
        }
        identities
    }

    /// Merges the entities that imported triples have newly made one, unless a user has set them apart.
    pub(super) fn merge_identities(&mut self) {
        let named = |key: &str| {
            let entity = self.graph.entity(self.node_of_key(key)?);
            Some(Named { key: entity.key.clone(), name: entity.name.clone(), kind: entity.kind.clone() })
        };
        let new = Vec::from_iter(self.identities().difference(&self.axioms.merged).cloned());
        let merges = new.iter().filter_map(|(key, kept)| named(key).zip(named(kept)));
        let merges = merges
            .filter(|(entity, into)| entity.key != into.key && !self.names.rules.apart.contains(&entity.key));
        let merges: Vec<_> = merges.map(|(entity, into)| Correction::Merge { entity, into }).collect();
        if !new.is_empty() {
            let mut pending = Pending::new(false);
            self.axioms.merged.extend(new);
            self.apply_rules(&merges, &mut pending);
            self.relink(pending);
        }
    }

    /// Whether a merge has lost the triples that it rested on. Only a rebuild undoes one.
    pub(crate) fn has_lost_identities(&self) -> bool {
        self.unsynced.lock().is_whole
            && !self.axioms.merged.is_empty()
            && !self.axioms.merged.is_subset(&self.identities())
    }

    /// The memories that keep imported triples.
    pub(crate) fn holders_of_triples(&self) -> impl Iterator<Item = Slot> {
        self.axioms.slots()
    }

    /// The subjects whose cards are about an entity.
    fn terms_of(&self, node: Node) -> impl Iterator<Item = &str> {
        let forms = self.graph.entity(node).forms.keys().filter(|_| !self.axioms.is_empty());
        forms.flat_map(|key| self.axioms.tied(Tie::Term, key))
    }

    pub(super) fn entity_of(&self, term: &str) -> Option<Node> {
        self.axioms.tied(Tie::Key, term).find_map(|key| self.node_of_key(key))
    }

    /// An entity's IRI: the one that it was imported with, or else our own.
    pub(crate) fn iri(&self, node: Node) -> NamedNode {
        let imported = self.terms_of(node).filter(|term| !term.starts_with(BLANK)).min();
        imported.map_or_else(
            || Iris::of(&self.namespace).entity(self.graph.entity(node).id),
            NamedNode::new_unchecked,
        )
    }

    /// A term, and every other for the same thing.
    fn synonyms(&self, term: &str) -> BTreeSet<String> {
        closure(term, |term| {
            let mut terms: Vec<_> = self.axioms.tied(Tie::Same, term).map(str::to_owned).collect();
            let own = || self.graph.node(EntityId::parse(&Iris::of(&self.namespace).read(term)?.1)?);
            if let Some(node) = self.entity_of(term).or_else(own) {
                terms.extend(self.terms_of(node).map(str::to_owned).chain([self.iri(node).into_string()]));
            }
            terms
        })
    }

    /// Every IRI of a thing, and the memories that keep triples about it.
    pub(crate) fn descriptions_of(&self, iri: &NamedNode) -> (Vec<NamedNode>, BTreeSet<Slot>) {
        let terms = self.synonyms(iri.as_str());
        let slots = terms
            .iter()
            .flat_map(|term| self.axioms.stated(Tie::Described, term))
            .map(|(_, slot)| slot)
            .collect();
        (
            terms.into_iter().filter(|term| !term.starts_with(BLANK)).map(NamedNode::new_unchecked).collect(),
            slots,
        )
    }

    /// A test for the memories that keep a triple with an entity at either end.
    pub(crate) fn triples_test(&self, node: Node) -> impl Fn(&Memory) -> bool + use<> {
        let terms = self.synonyms(self.iri(node).as_str());
        move |memory| {
            let ends = kept_by(memory).into_iter().flat_map(|triple| [triple.subject.into(), triple.object]);
            ends.filter_map(|end| name_of(&end)).any(|term| terms.contains(&term))
        }
    }

    /// The memories that an IRI reaches: a memory itself, those that mention an entity, or those that describe it.
    pub fn memories_reached_by(&self, iri: &str) -> Vec<Slot> {
        let nodes = match Iris::of(&self.namespace).read(iri) {
            Some(("memory", id)) => return self.slot_of(&id).into_iter().collect(),
            Some(("entity", id)) => self.candidates(&id),
            _ => self.entity_of(iri).into_iter().collect(),
        };
        let mentioning = nodes.into_iter().flat_map(|node| &self.graph.entity(node).memories).copied();
        mentioning.chain(self.axioms.stated(Tie::Described, iri).map(|(_, slot)| slot)).collect()
    }

    /// The triples that a memory keeps, less those that became an entity's names and facts. Those can change and end.
    pub(crate) fn kept_triples(&self, slot: Slot) -> Vec<Triple> {
        let (entry, iris) = (self.entry(slot), Iris::of(&self.namespace));
        let entity = |term: Term| self.entity_of(&name_of(&term)?).map(|node| self.graph.entity(node));
        let mut triples = kept_by(&entry.memory);
        triples.retain(|Triple { subject, predicate, object }| {
            // Memories and periods are described by the index alone.
            let is_reserved = matches!(subject, NamedOrBlankNode::NamedNode(it) if iris.read(it.as_str()).is_some_and(|it| it.0 != "entity"));
            let Some(subject) = entity(subject.clone().into()) else { return !is_reserved };
            let is_name = matches!(object, Term::Literal(name) if *predicate == rdfs::LABEL
                && subject.aliases.iter().chain([&subject.name]).any(|known| name_key(known) == name_key(name.value())));
            let is_fact = predicate_of(predicate.as_str()).is_some_and(|known| {
                entry.edges().iter().any(|&edge| self.graph.edge(edge).predicate == known.name)
                    && (object.is_literal() || entity(object.clone()).is_some())
            });
            !is_name && !is_fact
        });
        triples
    }

    /// A triple with all that follows from it.
    pub(crate) fn entailed(&self, triple: Triple) -> Vec<Triple> {
        if self.axioms.is_empty() {
            return vec![triple];
        }
        let iris = |terms: BTreeSet<String>| {
            terms.into_iter().filter(|it| !it.starts_with(BLANK)).map(NamedNode::new_unchecked)
        };
        let same = |term: Term| {
            let named: Vec<_> = iris(name_of(&term).map(|name| self.synonyms(&name)).unwrap_or_default())
                .map(Term::from)
                .collect();
            if named.is_empty() { vec![term] } else { named }
        };
        let objects = match &triple.object {
            Term::NamedNode(class) if triple.predicate == rdf::TYPE => {
                iris(self.axioms.closure(Tie::Broader, class.as_str())).map(Term::from).collect()
            }
            object => same(object.clone()),
        };
        let subjects = same(triple.subject.clone().into())
            .into_iter()
            .filter_map(|term| NamedOrBlankNode::try_from(term).ok());
        let is_identity = triple.predicate.as_str().ends_with("#sameAs");
        let pairs =
            subjects.flat_map(|subject| objects.iter().map(move |object| (subject.clone(), object.clone())));
        let mut pairs: Vec<_> = pairs
            .filter(|(subject, object)| !is_identity || Term::from(subject.clone()) != *object)
            .take(MOST_RESTATEMENTS)
            .collect();
        pairs.extend((pairs.len() == MOST_RESTATEMENTS).then_some((triple.subject, triple.object)));
        let properties = iris(self.axioms.closure(Tie::Broader, triple.predicate.as_str()));
        properties
            .flat_map(|property| {
                pairs.iter().map(move |(subject, object)| {
                    Triple::new(subject.clone(), property.clone(), object.clone())
                })
            })
            .collect()
    }

    /// An entity's type, and the one of the vocabulary that it had before a user gave it one of their own.
    pub fn kinds(&self, node: Node) -> impl Iterator<Item = &str> {
        let entity = self.graph.entity(node);
        [&entity.kind].into_iter().chain(self.names.rules.former_kinds.get(&entity.key)).map(String::as_str)
    }

    /// Whether an entity is of a type, or of one below it. `kind` may also name an imported class.
    pub fn is_a(&self, node: Node, kind: &str) -> bool {
        let imported = || {
            let terms = self.synonyms(self.iri(node).as_str());
            let stated = terms.iter().flat_map(|term| self.axioms.tied(Tie::Type, term)).map(str::to_owned);
            let mut classes = self.kinds(node).map(|kind| class(kind).into_string()).chain(stated);
            classes.any(|class| self.falls_under(&class, kind))
        };
        self.kinds(node).any(|own| own == kind) || (!self.axioms.is_empty() && imported())
    }

    /// Whether a predicate is the `wanted` one, or lies below it.
    pub fn implies(&self, predicate: &str, wanted: &str) -> bool {
        predicate == wanted
            || (!self.axioms.is_empty() && self.falls_under(property(predicate).as_str(), wanted))
    }

    fn falls_under(&self, term: &str, name: &str) -> bool {
        let bare = |name: &str| snake_case(name).replace('_', "");
        self.axioms.closure(Tie::Broader, term).iter().any(|term| {
            predicate_of(term).is_some_and(|known| known.name == name)
                || bare(&local_name(term)) == bare(name)
        })
    }
}
