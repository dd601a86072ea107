//! Links each memory and assertion to the nodes and edges that it speaks of, and unlinks it again.

use std::collections::BTreeSet;

use memlace_text::vocabulary::{DATE, DID, MENTIONED_WITH, USER};
use memlace_text::{Status, terms};

use super::contribution::{Occurrence, distinct, named, weak_pairs, within};
use super::graph::Links;
use super::literals::Literal;
use super::names::Usage;
use super::revisions::{Effect, Triple};
use super::timeline::Statement;
use super::{Assertion, EdgeId, NamespaceIndex, Node, Origin, Slot};
use crate::correction::{Claim, Named};

/// What must be relinked or recomputed once a batch of changes has been applied.
#[derive(Default)]
pub(super) struct Pending {
    /// The index was empty, so there are no older memories in which to look for the new names.
    is_first: bool,
    pub origins: BTreeSet<Origin>,
    pub nodes: BTreeSet<Node>,
    pub edges: BTreeSet<EdgeId>,
}

impl Pending {
    pub fn new(is_first: bool) -> Self {
        Self { is_first, ..Self::default() }
    }
}

impl NamespaceIndex {
    pub(super) fn count_names(&mut self, origin: Origin, is_added: bool) {
        origin.slot().into_iter().for_each(|slot| self.count_namesakes(slot, is_added));
        let usages = match origin {
            Origin::Memory(slot) => self.usages(self.entry(slot)).into_iter().flatten().collect(),
            Origin::Assertion(number) => match &self.assertions[number] {
                Assertion { claim: Some(claim), .. } => {
                    let ends = [&claim.subject, &claim.object].into_iter();
                    ends.filter(|end| !end.is_literal()).map(named).collect()
                }
                Assertion { subject, .. } => {
                    vec![Usage { is_declared: true, distinctive: true, ..named(subject) }]
                }
            },
            Origin::Retraction => Vec::new(),
        };
        for usage in usages {
            self.names.count(usage, origin, is_added);
        }
    }

    pub(super) fn insert_assertion(&mut self, subject: Named, claim: Option<Claim>, pending: &mut Pending) {
        let origin = Origin::Assertion(self.assertions.len());
        self.assertions.push(Assertion { subject, claim, links: Links::default() });
        self.count_names(origin, true);
        pending.origins.insert(origin);
    }

    /// A retraction creates no node or edge. It has an effect only while something else states the fact.
    pub(super) fn insert_retraction(&mut self, claim: Claim, pending: &mut Pending) {
        let edge = self.edge_of(&claim);
        // What was never true replaces nothing.
        let statements =
            edge.iter().filter(|_| claim.never).flat_map(|&edge| &self.graph.edge(edge).statements);
        pending.origins.extend(statements.filter(|it| it.replaces).map(|it| it.origin));
        pending.edges.extend(edge);
        self.retractions.push(claim);
    }

    /// The edge that a user's statement is about.
    pub fn edge_of(&self, claim: &Claim) -> Option<EdgeId> {
        let (subject, key) = (self.node_of_key(&claim.subject.key)?, &claim.object.key);
        let is_literal = claim.object.is_literal();
        let object = if is_literal { self.literal_node(subject, key) } else { self.node_of_key(key) };
        self.graph.find_edge(subject, &claim.predicate, object?)
    }

    /// Resolves the names that changed, relinks the memories and assertions that this affects, and recomputes
    /// the periods of their facts.
    pub(super) fn relink(&mut self, mut pending: Pending) {
        self.settle_namesakes(&mut pending);
        let consequences = self.names.resolve_touched();
        pending.origins.extend(consequences.origins);
        for phrase in consequences.phrases.iter().filter(|_| !pending.is_first) {
            let passages = self.keywords.with_all(&terms(phrase));
            pending
                .origins
                .extend(passages.into_iter().map(|passage| Origin::Memory(self.slot_of_passage(passage))));
        }
        self.revise(&mut pending.origins);
        self.storage.get_mut().unsaved += pending.origins.len();
        for origin in std::mem::take(&mut pending.origins) {
            self.unsynced.get_mut().is_whole |= origin.slot().is_some_and(|slot| self.axioms.has(slot));
            self.unlink(origin, &mut pending);
            let links = match origin {
                Origin::Memory(slot) => self.link_memory(slot),
                Origin::Assertion(number) => self.link_assertion(number),
                Origin::Retraction => continue,
            };
            pending.nodes.extend(links.forms.iter().map(|(node, _)| *node));
            pending.edges.extend(links.edges.iter().chain(&links.replaced));
            if let Some(kept) = self.links_mut(origin) {
                *kept = links;
            }
        }
        pending.nodes.extend(consequences.entities.iter().filter_map(|key| self.node_of_entity_key(key)));
        for &node in &pending.nodes {
            let entity = self.graph.entity(node);
            if entity.value().is_some() {
                self.graph.entity_mut(node).respell();
                continue;
            }
            let described = self.names.describe(&entity.key, entity.forms.keys());
            let entity = self.graph.entity_mut(node);
            if (&entity.name, &entity.kind, &entity.aliases)
                != (&described.name, &described.kind, &described.aliases)
            {
                (entity.name, entity.kind, entity.aliases) =
                    (described.name, described.kind, described.aliases);
                self.unsynced.get_mut().entities.insert(entity.id);
            }
        }
        self.redo_periods(pending.edges);
        for node in pending.nodes {
            if self.graph.entity(node).forms.is_empty() {
                self.unsynced.get_mut().entities.insert(self.graph.entity(node).id);
                self.graph.remove_node(node);
            }
        }
    }

    fn links_mut(&mut self, origin: Origin) -> Option<&mut Links> {
        match origin {
            Origin::Memory(slot) => Some(&mut self.entries[slot as usize].as_mut()?.links),
            Origin::Assertion(number) => Some(&mut self.assertions[number].links),
            Origin::Retraction => None,
        }
    }

    pub(super) fn unlink(&mut self, origin: Origin, pending: &mut Pending) {
        let links = self.links_mut(origin).map(std::mem::take).unwrap_or_default();
        for &edge in links.edges.iter().chain(&links.replaced) {
            self.graph.edge_mut(edge).statements.retain(|statement| statement.origin != origin);
        }
        for &edge in &links.weak_edges {
            self.graph.edge_mut(edge).mentions.retain(|&slot| Origin::Memory(slot) != origin);
        }
        pending.edges.extend(links.edges.into_iter().chain(links.replaced).chain(links.weak_edges));
        let passages = origin.slot().map(|slot| self.entry(slot).passages.clone()).unwrap_or_default();
        for passage in passages {
            for node in std::mem::take(&mut self.passages[passage as usize].entities) {
                self.graph.entity_mut(node).passages.remove(&passage);
            }
        }
        for (node, key) in links.forms {
            let entity = self.graph.entity_mut(node);
            origin.slot().map(|slot| entity.memories.remove(&slot));
            if let Some(uses) = entity.forms.remove(&key).filter(|uses| *uses > 1) {
                entity.forms.insert(key, uses - 1);
            }
            pending.nodes.insert(node);
        }
    }

    fn attach(&mut self, key: &str, links: &mut Links) -> Node {
        self.attach_to(&self.names.resolve(key), key, links)
    }

    fn attach_in(&mut self, slot: Slot, key: &str, links: &mut Links) -> Node {
        self.attach_to(&self.resolve_in(slot, key), key, links)
    }

    fn attach_to(&mut self, entity: &str, key: &str, links: &mut Links) -> Node {
        let node = self.graph.ensure_node(&self.namespace, entity);
        *self.graph.entity_mut(node).forms.entry(key.to_owned()).or_default() += 1;
        links.forms.push((node, key.to_owned()));
        node
    }

    fn state(&mut self, ends: (Node, Node), predicate: &str, statement: Statement, links: &mut Links) {
        if ends.0 != ends.1 {
            let edge = self.graph.ensure_edge(ends.0, predicate, ends.1);
            if statement.is_rival { &mut links.replaced } else { &mut links.edges }.push(edge);
            self.graph.edge_mut(edge).statements.push(statement);
        }
    }

    /// Adds a statement to a fact of another memory, which names its ends but may not be linked yet.
    fn state_of(&mut self, fact: &Triple, statement: Statement, links: &mut Links) {
        let [subject, object] = self.node_keys(fact).map(|key| self.graph.ensure_node(&self.namespace, &key));
        self.state((subject, object), &fact.predicate, statement, links);
    }

    /// States each relation of a memory once for every time that the memory was said.
    fn state_relations(&mut self, slot: Slot, nodes: &[Option<Node>], links: &mut Links) {
        let (origin, entry) = (Origin::Memory(slot), self.entry(slot));
        let relations = entry.analysis.relations.clone();
        let node = |mention: usize| *nodes.get(mention)?;
        for (number, relation) in relations.iter().enumerate() {
            let entry = self.entry(slot);
            let (literal, times) = (entry.literal(relation), Vec::from_iter(entry.times_stating(relation)));
            for said in times {
                let statement = self.statement(slot, relation, said);
                let Effect { about, replaces } =
                    self.revisions.effect(slot, number, said).cloned().unwrap_or_default();
                for fact in replaces {
                    self.state_of(
                        &fact,
                        Statement { is_rival: true, is_common: false, ..statement.clone() },
                        links,
                    );
                }
                if let Some(fact) = about {
                    let is_ending = relation.status != Status::Holds || relation.predicate == DID;
                    let statement = match is_ending {
                        true => Statement { status: Status::Ended, since: None, ..statement },
                        false => statement,
                    };
                    self.state_of(&fact, statement, links);
                    continue;
                }
                let Some(subject) = node(relation.subject).filter(|_| relation.predicate != DID) else {
                    continue;
                };
                let literal =
                    literal.clone().map(|literal| self.attach_literal(subject, literal, origin, links));
                if let Some(object) = literal.or(node(relation.object)) {
                    self.state((subject, object), &relation.predicate, statement, links);
                }
            }
        }
    }

    fn link_assertion(&mut self, number: usize) -> Links {
        let Assertion { subject, claim, .. } = &self.assertions[number];
        let (key, claim) = (subject.key.clone(), claim.clone());
        let mut links = Links::default();
        let subject = self.attach(&key, &mut links);
        if let Some(claim) = claim {
            let origin = Origin::Assertion(number);
            let object = match Literal::claimed(&claim) {
                Some(literal) => self.attach_literal(subject, literal, origin, &mut links),
                None => self.attach(&claim.object.key, &mut links),
            };
            let statement = Statement::by_user(origin, &claim, Status::Holds);
            self.state((subject, object), &claim.predicate, statement, &mut links);
        }
        links
    }

    fn link_memory(&mut self, slot: Slot) -> Links {
        let mut links = Links::default();
        let usages = self.usages(self.entry(slot));
        let mut nodes: Vec<_> =
            usages.iter().map(|usage| Some(self.attach_in(slot, &usage.as_ref()?.key, &mut links))).collect();
        let speaker = nodes.pop().flatten();
        let entry = self.entry(slot);
        let mentions = entry.analysis.mentions.iter().zip(&nodes).filter(|(mention, _)| mention.kind != DATE);
        let mut occurrences: Vec<_> = mentions
            .filter_map(|(mention, node)| {
                let is_written = (mention.name != USER
                    && Some(&mention.name) != entry.memory.speaker.as_ref())
                    || mention.bytes.len() > 4;
                Some(Occurrence {
                    node: (*node)?,
                    start: mention.bytes.start,
                    is_written: is_written && !mention.bytes.is_empty(),
                })
            })
            .collect();
        for (bytes, key) in self.missed_names(entry) {
            occurrences.push(Occurrence {
                node: self.attach(&key, &mut links),
                start: bytes.start,
                is_written: true,
            });
        }
        occurrences.sort_by_key(|occurrence| occurrence.start);

        self.state_relations(slot, &nodes, &mut links);
        for (a, b) in weak_pairs(self.entry(slot), &nodes, &occurrences) {
            let edge = self.graph.ensure_edge(a, MENTIONED_WITH, b);
            self.graph.edge_mut(edge).mentions.push(slot);
            links.weak_edges.push(edge);
        }
        links.edges.sort();
        links.edges.dedup();
        links.nodes = distinct(occurrences.iter().map(|occurrence| occurrence.node).chain(speaker));
        for &node in &links.nodes {
            self.graph.entity_mut(node).memories.insert(slot);
        }

        let Some(entry) = self.entries[slot as usize].as_deref_mut() else { return links };
        entry.speaker = speaker;
        let subject = entry.subject.and_then(|mention| nodes[mention]);
        for (passage, chunk) in entry.passages.clone().zip(&entry.analysis.chunks) {
            let parts = chunk.headings.iter().chain([&chunk.bytes]);
            let named = parts.flat_map(|part| within(&occurrences, part)).map(|occurrence| occurrence.node);
            let entities = distinct(subject.into_iter().chain(named));
            for &node in &entities {
                self.graph.entity_mut(node).passages.insert(passage);
            }
            self.passages[passage as usize].entities = entities;
        }
        self.unsynced.get_mut().memories.insert(entry.memory.id.clone());
        links
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Fixture, year};
    use super::*;

    fn predicates(index: &NamespaceIndex, name: &str) -> Vec<String> {
        let edges = index.graph().around(index.find_entity(name).expect("a known name"));
        edges.map(|(edge, _)| index.graph().edge(edge).predicate.clone()).collect()
    }

    #[test]
    fn names_in_one_sentence_are_mentioned_together_unless_a_fact_joins_them() {
        let fixture =
            Fixture::default().naming(year(2020), "Ola and Kari came.", &["Ola:person", "Kari:person"]);
        let index = fixture.fact(year(2021), ("Per", "knows", "Liv")).build();
        assert_eq!(predicates(&index, "Ola"), [MENTIONED_WITH]);
        assert_eq!(predicates(&index, "Per"), ["knows"]);
    }

    #[test]
    fn a_symmetric_fact_is_one_edge_whichever_way_it_is_said() {
        let both = Fixture::default()
            .fact(year(2020), ("Ola", "knows", "Kari"))
            .fact(year(2021), ("Kari", "knows", "Ola"));
        assert_eq!(predicates(&both.build(), "Ola"), ["knows"]);
    }

    #[test]
    fn a_distinctive_name_is_linked_in_an_older_memory_where_the_model_missed_it() {
        let older = Fixture::default().note(year(2020), "We met Orrery Labs.");
        let mut index = older.build();
        let mut row =
            older.naming(year(2021), "Orrery Labs grew.", &["Orrery Labs:organization"]).rows.remove(1);
        row.analysis.mentions[0].distinctive = true;
        index.apply(
            super::super::Update { rows: vec![(row, Default::default())], ..Default::default() },
            year(2025),
        );
        let node = index.find_entity("Orrery Labs").expect("a known name");
        assert_eq!(index.graph().entity(node).memories, BTreeSet::from([0, 1]));
    }

    #[test]
    fn a_notes_subject_is_what_each_of_its_passages_is_about() {
        let told = Fixture::default().naming(year(2020), "Based in Oslo.", &["Oslo:place"]);
        let index = told.about("Ada Voss:person").build();
        let ada = index.find_entity("Ada").expect("a known name");
        assert_eq!((index.passages()[0].entities[0], index.graph().entity(ada).memories.len()), (ada, 1));
        assert_eq!(index.keywords().postings("voss").len(), 1);
    }

    #[test]
    fn an_assertion_makes_a_fact_without_any_memory() {
        let index = Fixture::default().assert(year(2020), ("Ola", "works_for", "Acme")).build();
        assert_eq!((predicates(&index, "Acme"), index.memory_count()), (vec!["works_for".to_owned()], 0));
    }
}
