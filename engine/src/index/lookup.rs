//! Finds entities by what users call them.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use memlace_text::vocabulary::{PLACE, USER, is_literal_kind};
use memlace_text::{Analysis, canonical_technology, common_key, fold, name_key, name_words};

use super::form_keys::{form_key, place_key, plain_key};
use super::literals::Literal;
use super::phrases::Strength;
use super::{EntityId, NamespaceIndex, Node};
use crate::ledger::Row;
use crate::{Error, Memory, Result};

const SUGGESTIONS: usize = 3;
/// Jaro-Winkler similarity below which a name is no longer worth suggesting.
const SIMILAR: f64 = 0.7;
const LISTED_CANDIDATES: usize = 10;

/// A known name in a text.
#[derive(Debug)]
pub struct NameInText {
    /// Where it is.
    pub bytes: Range<usize>,
    /// The entities that it may mean.
    pub nodes: Vec<Node>,
    /// It is only a first name or a surname.
    pub is_part: bool,
    /// The words are unlikely to be anything but a name.
    pub is_distinctive: bool,
}

/// The keys by which corrections refer to the names, values and clauses of a memory.
pub(crate) fn keys_in(memory: &Memory, analysis: &Analysis) -> Vec<String> {
    let names = analysis.mentions.iter().filter(|mention| !is_literal_kind(&mention.kind));
    let names =
        names.map(|it| if it.common { common_key(&it.name) } else { form_key(&it.name, &it.kind, 0.0) });
    names
        .chain(analysis.mentions.iter().flat_map(|mention| &mention.aliases).map(|alias| name_key(alias)))
        .chain(memory.speaker.as_deref().map(name_key))
        .chain(Literal::keys(memory, analysis))
        .collect()
}

impl NamespaceIndex {
    pub(super) fn node_of_entity_key(&self, key: &str) -> Option<Node> {
        self.graph.node(EntityId::of(&self.namespace, key))
    }

    pub(crate) fn node_of_key(&self, key: &str) -> Option<Node> {
        self.node_of_entity_key(&self.names.resolve(key))
    }

    /// The entity that "I" means when a memory has no speaker.
    pub fn user(&self) -> Option<Node> {
        self.node_of_key(USER)
    }

    /// Whether a row mentions an entity, or was said by it. An expired row is not linked to the
    /// graph, so its names are looked up.
    pub(crate) fn speaks_of(&self, row: &Row, node: Node) -> bool {
        if let Some(slot) = self.slot_of_key(row.key) {
            return self.entry(slot).entities().contains(&node);
        }
        let mentions = row.analysis.mentions.iter().filter(|mention| !is_literal_kind(&mention.kind));
        let mut names = mentions.map(|mention| &mention.name).chain(&row.memory.speaker);
        names.any(|name| self.candidates(name) == BTreeSet::from([node]))
    }

    /// The keys of the names, values and clauses in these rows, and of `others`, that no other memory or
    /// assertion uses.
    pub(crate) fn names_only_in(&self, rows: &[Row], others: Vec<String>) -> HashSet<String> {
        let slots: HashSet<_> = rows.iter().filter_map(|row| self.slot_of_key(row.key)).collect();
        let keys = rows.iter().flat_map(|row| keys_in(&row.memory, &row.analysis));
        let mut keys: HashSet<_> = keys.chain(others).filter(|key| key != USER).collect();
        keys.retain(|key| {
            self.names.users_of(key).all(|origin| origin.slot().is_some_and(|slot| slots.contains(&slot)))
        });
        self.keep_literals_only_in(&mut keys, &slots);
        keys
    }

    /// Whether a user stated that the entity exists.
    pub fn is_declared(&self, node: Node) -> bool {
        self.graph.entity(node).forms.keys().any(|key| self.names.is_declared(key))
    }

    /// Whether a user has said that two entities are not one.
    pub fn are_distinct(&self, a: Node, b: Node) -> bool {
        self.names.rules.distinct.contains(&[a, b].map(|node| self.graph.entity(node).key.clone()).into())
    }

    /// The known names in a text, found with no model.
    pub fn names_in(&self, text: &str) -> Vec<NameInText> {
        let found =
            self.names.phrases.find(text, Strength::Part).into_iter().map(|(bytes, strength, keys)| {
                let nodes: BTreeSet<_> = keys.into_iter().filter_map(|key| self.node_of_key(key)).collect();
                let (is_part, is_distinctive) =
                    (strength == Strength::Part, strength == Strength::Distinctive);
                NameInText { bytes, nodes: nodes.into_iter().collect(), is_part, is_distinctive }
            });
        found.filter(|name| !name.nodes.is_empty()).collect()
    }

    /// The entities that a name, an id or an imported IRI may mean.
    pub(crate) fn candidates(&self, name: &str) -> BTreeSet<Node> {
        if let Some(id) = EntityId::parse(name.trim()) {
            return self
                .graph
                .node(id)
                .filter(|&node| self.graph.entity(node).value().is_none())
                .or_else(|| self.node_of_key(self.names.key_of_id(id)?))
                .into_iter()
                .collect();
        }
        if let Some(node) = self.entity_of(name) {
            return BTreeSet::from([node]);
        }
        let nodes = |keys: Vec<String>| -> BTreeSet<_> {
            keys.iter().filter_map(|key| self.node_of_key(key)).collect()
        };
        let key = name_key(name);
        let bare: Vec<_> = name_words(name)
            .into_iter()
            .filter(|word| !["project", "team", "service"].contains(&word.as_str()))
            .collect();
        let attempts = [
            vec![place_key(&key), key.clone()],
            canonical_technology(name).map(name_key).into_iter().collect(),
            self.names.bearers_of(&key).into_iter().map(str::to_owned).collect(),
            self.namesakes.meanings(&key).cloned().collect(),
            vec![form_key(name, PLACE, 1.0)],
            vec![common_key(name)],
            vec![bare.concat()],
        ];
        attempts.into_iter().map(nodes).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The entity with this name or alias, ignoring case and punctuation. Unlike [`Self::find_entity`], it
    /// does not try ids, short forms or first names that no memory uses.
    pub fn bearer_of_name(&self, name: &str) -> Option<Node> {
        let key = name_key(name);
        self.node_of_key(&key).or_else(|| self.node_of_key(&place_key(&key)))
    }

    /// The key under which `alias` leads to `node`, unless that is the entity's own name.
    pub(crate) fn form_to_split(&self, node: Node, alias: &str) -> Option<String> {
        let (entity, key) = (self.graph.entity(node), name_key(alias));
        let is_written = entity.forms.contains_key(&key) || entity.forms.contains_key(&place_key(&key));
        (is_written && key != plain_key(&entity.key)).then_some(key)
    }

    /// The one entity that a name or an id means. The error suggests others, or lists the ids.
    pub fn find_entity(&self, name: &str) -> Result<Node> {
        let candidates = self.candidates(name);
        match candidates.first() {
            Some(&node) if candidates.len() == 1 => Ok(node),
            Some(_) => {
                let entities = candidates.iter().map(|&node| self.graph.entity(node));
                let mut listed: Vec<_> = entities
                    .map(|entity| format!("{} ({}, {})", entity.name, entity.kind, entity.id))
                    .collect();
                listed.sort();
                listed.truncate(LISTED_CANDIDATES);
                Err(Error::invalid(format!(
                    "{name:?} could be {}; give the full name or the id",
                    listed.join(" or ")
                )))
            }
            None => {
                let remedy = match self.closest(name).as_slice() {
                    [] => "`memlace get-knowledge-graph` lists the entities".to_owned(),
                    names => format!("did you mean {}?", names.join(" or ")),
                };
                Err(Error::not_found(format!(
                    "no entity is called {name:?} in the namespace {:?}; {remedy}",
                    self.namespace
                )))
            }
        }
    }

    fn closest(&self, name: &str) -> Vec<String> {
        let wanted: String = fold(name).chars().take(100).collect();
        let likeness = |known: &str| {
            let known = fold(known);
            known
                .split(' ')
                .chain([known.as_str()])
                .map(|part| strsim::jaro_winkler(&wanted, part))
                .fold(0.0, f64::max)
        };
        let scored = self.graph.entities().map(|(_, entity)| (likeness(&entity.name), &entity.name));
        let mut scored: Vec<_> = scored.filter(|(likeness, _)| *likeness >= SIMILAR).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        scored.into_iter().take(SUGGESTIONS).map(|(_, name)| format!("{name:?}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Fixture, year};
    use super::*;

    fn index() -> NamespaceIndex {
        let facts = [
            ("Ola Berg", "works_on", "Atlas"),
            ("Ola Lund", "lives_in", "New York"),
            ("Kari Moe", "knows", "Ola Berg"),
        ];
        facts.into_iter().fold(Fixture::default(), |told, fact| told.fact(year(2020), fact)).build()
    }

    #[test]
    fn an_entity_is_found_by_its_id_and_by_what_people_call_it() -> Result<()> {
        let index = index();
        let id = index.graph().entity(index.find_entity("Atlas")?).id.to_string();
        for (asked, name) in
            [("kari", "Kari Moe"), ("Project Atlas", "Atlas"), ("NYC", "New York"), (&id, "Atlas")]
        {
            assert_eq!(index.graph().entity(index.find_entity(asked)?).name, name);
        }
        Ok(())
    }

    #[test]
    fn an_ambiguous_or_misspelt_name_is_answered_with_the_likely_ones() {
        let message = |name: &str| index().find_entity(name).expect_err("no single entity").to_string();
        assert!(message("Ola").contains("Ola Berg (person") && message("Ola").contains("Ola Lund (person"));
        assert!(message("Atlsa").contains("did you mean \"Atlas\""));
    }

    #[test]
    fn a_text_may_name_an_entity_in_full_or_in_part() {
        let (index, text) = (index(), "Did ola see new york?");
        let found =
            index.names_in(text).into_iter().map(|name| (&text[name.bytes], name.nodes.len(), name.is_part));
        assert_eq!(Vec::from_iter(found), [("ola", 2, true), ("new york", 1, false)]);
    }
}
