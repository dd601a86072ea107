//! Values and clauses. Each is a node that belongs to one fact and has no name to be found by, so it
//! joins nothing, and is shown as it was written of that subject.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::NaiveDate;
use memlace_text::vocabulary::{CLAUSE, COMMITTED_TO, DID, VALUE, is_literal_kind};
use memlace_text::{Analysis, Relation, Value, fold};

use super::graph::Links;
use super::reading::day_of;
use super::{Entity, EntityId, NamespaceIndex, Node, Origin, Slot};
use crate::Memory;
use crate::correction::{Claim, Named};

/// The object of an attribute, or a clause.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Literal {
    /// Its key is the same for every subject.
    pub named: Named,
    pub value: Value,
}

impl Literal {
    /// `None` unless `kind` is that of a value or a clause.
    pub fn read(predicate: &str, written: &str, kind: &str, said_on: NaiveDate) -> Option<Self> {
        let value = match kind {
            VALUE => Value::of_attribute(predicate, written, said_on),
            CLAUSE => Value::CLAUSE,
            _ => return None,
        };
        // With the noun in the key, a correction that spells it out is erased with the last memory that does.
        let predicate = if predicate == DID { COMMITTED_TO } else { predicate };
        let key = format!("{predicate} {} {kind}", value.key(written));
        Some(Self { named: Named { key, name: written.trim().to_owned(), kind: kind.to_owned() }, value })
    }

    pub fn stated(analysis: &Analysis, relation: &Relation, said_on: NaiveDate) -> Option<Self> {
        let object = analysis.mentions.get(relation.object)?;
        Self::read(&relation.predicate, &object.name, &object.kind, said_on)
    }

    pub(super) fn claimed(claim: &Claim) -> Option<Self> {
        let (predicate, object) = (&claim.predicate, Some(&claim.object).filter(|it| it.is_literal())?);
        let read = Self::read(predicate, &object.name, &object.kind, claim.timezone.day(claim.at))?;
        Some(Self { named: object.clone(), ..read })
    }

    /// The keys of a text's values and clauses.
    pub fn keys(memory: &Memory, analysis: &Analysis) -> impl Iterator<Item = String> {
        let literals = analysis
            .relations
            .iter()
            .filter_map(|it| Self::stated(analysis, it, day_of(memory, analysis, it.sentence)));
        literals.map(|literal| literal.named.key)
    }
}

/// The key of a subject's node for the literal with this key.
pub(super) fn node_key(subject: EntityId, literal: &str) -> String {
    format!("{subject} {literal}")
}

impl Entity {
    /// For a value or a clause, the key that it has whatever its subject.
    fn literal_key(&self) -> Option<&str> {
        self.value.as_ref().and(self.key.split_once(' ')).map(|(_, key)| key)
    }

    /// Names a value or a clause by its most used spelling.
    pub(super) fn respell(&mut self) {
        let usual = self.forms.iter().max_by_key(|&(spelling, uses)| (uses, Reverse(spelling)));
        self.name = usual.map(|(spelling, _)| spelling.clone()).unwrap_or_default();
    }
}

impl NamespaceIndex {
    pub(super) fn attach_literal(
        &mut self,
        subject: Node,
        Literal { named, value }: Literal,
        origin: Origin,
        links: &mut Links,
    ) -> Node {
        let key = node_key(self.graph.entity(subject).id, &named.key);
        let node = self.graph.ensure_node(&self.namespace, &key);
        let entity = self.graph.entity_mut(node);
        *entity.forms.entry(named.name.clone()).or_default() += 1;
        entity.memories.extend(origin.slot());
        (entity.kind, entity.value) = (named.kind, Some(Box::new(value)));
        links.forms.push((node, named.name));
        node
    }

    pub(super) fn literal_node(&self, subject: Node, key: &str) -> Option<Node> {
        self.node_of_entity_key(&node_key(self.graph.entity(subject).id, key))
    }

    /// The values or clauses that a subject has had for one predicate.
    pub(crate) fn literals_of(&self, subject: Node, predicate: &str) -> impl Iterator<Item = &Entity> {
        let facts = self
            .graph
            .facts_of(subject)
            .filter(move |(edge, _)| self.graph.edge(*edge).predicate == predicate);
        facts.map(|(_, object)| self.graph.entity(object)).filter(|object| object.value.is_some())
    }

    /// The one of those that was written so. "2 May" may have meant another year than it does today.
    pub(crate) fn literal_written(&self, subject: Node, predicate: &str, written: &str) -> Option<Named> {
        let written = written.trim();
        let spellings =
            self.literals_of(subject, predicate).flat_map(|it| it.forms.keys().map(move |name| (it, name)));
        let (literal, name) = spellings
            .filter(|(_, name)| fold(name) == fold(written))
            .max_by_key(|(it, name)| (*name == written, &it.key))?;
        Some(Named { key: literal.literal_key()?.to_owned(), name: name.clone(), kind: literal.kind.clone() })
    }

    /// Takes out of `keys` those of the literals that an assertion, or a memory outside `slots`, spells out.
    pub(super) fn keep_literals_only_in(&self, keys: &mut HashSet<String>, slots: &HashSet<Slot>) {
        if !keys.iter().any(|key| key.rsplit_once(' ').is_some_and(|(_, kind)| is_literal_kind(kind))) {
            return;
        }
        let stated = self.graph.nodes().filter_map(|(_, entity)| {
            entity.literal_key().filter(|_| entity.memories.iter().any(|slot| !slots.contains(slot)))
        });
        let asserted = self.assertions.iter().filter_map(|it| Some(it.claim.as_ref()?.object.key.as_str()));
        for key in stated.chain(asserted) {
            keys.remove(key);
        }
    }
}
