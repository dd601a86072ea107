//! Ties each memory and assertion to the nodes and edges that it speaks of, and unties it again.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use memlace_extract::text::{name_key, terms};
use memlace_extract::vocabulary::{DATE, MENTIONED_WITH, PERSON, TECHNOLOGY, USER};
use memlace_extract::{Mention, Status};
use petgraph::unionfind::UnionFind;

use super::names::{Usage, form_key};
use super::phrases::Strength;
use super::timeline::Statement;
use super::{Assertion, EdgeId, Entry, Node, Origin, Slot, Space};
use crate::correction::{Claim, Named};
use crate::ledger::Key;
use crate::time::midnight;

/// In a long list of names, only those this near each other count as mentioned together.
const WEAK_REACH: usize = 6;

/// What an origin is tied to.
#[derive(Debug, Default)]
pub(super) struct Links {
    pub nodes: Vec<Node>,
    pub edges: Vec<EdgeId>,
    forms: Vec<(Node, String)>,
}

/// What a round of changes has left to do.
#[derive(Default)]
pub(super) struct Work {
    /// Everything is being linked anyway, so nothing need be searched for.
    is_first: bool,
    pub origins: BTreeSet<Origin>,
    pub nodes: BTreeSet<Node>,
    pub edges: BTreeSet<EdgeId>,
    /// The counts of removed rows, for their new versions to inherit.
    pub accesses: HashMap<Key, AtomicU32>,
}

impl Work {
    pub fn new(is_first: bool) -> Self {
        Self { is_first, ..Self::default() }
    }
}

/// An entity at a place in a text.
struct Sighting {
    node: Node,
    start: usize,
    /// False for "I" and its like: the words there are not its name.
    is_written: bool,
}

impl Space {
    /// The uses of names in a memory: one for each mention, then its speaker. Dates that only
    /// qualify a relation are `None`.
    fn usages(&self, entry: &Entry) -> Vec<Option<Usage>> {
        let Entry { memory, analysis, .. } = entry;
        let is_object = |index: usize| analysis.relations.iter().any(|relation| relation.object == index);
        let mentions = analysis.mentions.iter().enumerate().map(|(index, mention)| {
            (mention.kind != DATE || is_object(index)).then(|| self.usage(entry, mention))
        });
        let speaker = memory.speaker.as_ref().map(|name| Mention {
            name: name.clone(),
            kind: PERSON.to_owned(),
            bytes: 0..0,
            sentence: 0,
            confidence: 1.0,
            distinctive: false,
        });
        mentions.chain([speaker.map(|speaker| self.usage(entry, &speaker))]).collect()
    }

    fn usage(&self, entry: &Entry, mention: &Mention) -> Usage {
        let name = self.names.rules.me.as_ref().filter(|_| mention.name == USER).unwrap_or(&mention.name);
        let key = form_key(name, &mention.kind, mention.confidence);
        if let Some(meant) = self.reassigned(entry, &key) {
            return named(meant);
        }
        let written = entry.memory.content.get(mention.bytes.clone()).filter(|_| mention.kind == TECHNOLOGY);
        Usage {
            alias: written.filter(|written| name_key(written) != key).map(str::to_owned),
            key,
            name: name.clone(),
            kind: mention.kind.clone(),
            confidence: mention.confidence,
            distinctive: mention.distinctive,
        }
    }

    fn reassigned(&self, entry: &Entry, key: &str) -> Option<&Named> {
        self.names.rules.reassigned.get(&entry.memory.id)?.get(key)
    }

    pub(super) fn count_names(&mut self, origin: Origin, is_added: bool) {
        let usages = match origin {
            Origin::Memory(slot) => self.usages(self.entry(slot)).into_iter().flatten().collect(),
            Origin::Assertion(number) => {
                let claim = &self.assertions[number].claim;
                vec![named(&claim.subject), named(&claim.object)]
            }
            Origin::Retraction => Vec::new(),
        };
        for usage in usages {
            self.names.count(usage, origin, is_added);
        }
    }

    pub(super) fn insert_assertion(&mut self, claim: Claim, work: &mut Work) {
        let origin = Origin::Assertion(self.assertions.len());
        self.assertions.push(Assertion { claim, links: Links::default() });
        self.count_names(origin, true);
        work.origins.insert(origin);
    }

    /// A retraction keeps nothing alive: it only counts while something else states the fact.
    pub(super) fn insert_retraction(&mut self, claim: Claim, work: &mut Work) {
        work.edges.extend(self.edge_of(&claim));
        self.retractions.push(claim);
    }

    /// The edge that a user's statement is about.
    pub fn edge_of(&self, claim: &Claim) -> Option<EdgeId> {
        self.graph.find_edge(
            self.node_of_key(&claim.subject.key)?,
            &claim.predicate,
            self.node_of_key(&claim.object.key)?,
        )
    }

    /// Resolves the names that changed, links whatever that affects, and redoes its facts.
    pub(super) fn settle(&mut self, mut work: Work) {
        let consequences = self.names.settle();
        work.origins.extend(consequences.origins);
        for phrase in consequences.phrases.iter().filter(|_| !work.is_first) {
            let passages = self.keywords.with_all(&terms(phrase));
            work.origins.extend(
                passages.into_iter().map(|passage| Origin::Memory(self.passages[passage as usize].slot)),
            );
        }
        for origin in std::mem::take(&mut work.origins) {
            self.unlink(origin, &mut work);
            let links = match origin {
                Origin::Memory(slot) => self.link_memory(slot),
                Origin::Assertion(number) => self.link_assertion(number),
                Origin::Retraction => continue,
            };
            work.nodes.extend(links.forms.iter().map(|(node, _)| *node));
            work.edges.extend(links.edges.iter().filter(|&&edge| !self.graph.edge(edge).is_weak()));
            if let Some(kept) = self.links_mut(origin) {
                *kept = links;
            }
        }
        work.nodes.extend(consequences.entities.iter().filter_map(|key| self.node_of_entity_key(key)));
        for &node in &work.nodes {
            let entity = self.graph.entity(node);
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
        self.redo_periods(work.edges);
        for node in work.nodes {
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

    pub(super) fn unlink(&mut self, origin: Origin, work: &mut Work) {
        let links = self.links_mut(origin).map(std::mem::take).unwrap_or_default();
        for &edge in &links.edges {
            let edge = self.graph.edge_mut(edge);
            edge.statements.retain(|statement| statement.origin != origin);
            edge.mentions.retain(|&slot| Origin::Memory(slot) != origin);
        }
        work.edges.extend(links.edges);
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
            work.nodes.insert(node);
        }
    }

    fn attach(&mut self, key: &str, links: &mut Links) -> Node {
        let node = self.graph.ensure_node(&self.namespace, &self.names.resolve(key));
        *self.graph.entity_mut(node).forms.entry(key.to_owned()).or_default() += 1;
        links.forms.push((node, key.to_owned()));
        node
    }

    fn state(&mut self, ends: (Node, Node), predicate: &str, statements: Vec<Statement>, links: &mut Links) {
        if ends.0 != ends.1 {
            let edge = self.graph.ensure_edge(ends.0, predicate, ends.1);
            self.graph.edge_mut(edge).statements.extend(statements);
            links.edges.push(edge);
        }
    }

    fn link_assertion(&mut self, number: usize) -> Links {
        let claim = self.assertions[number].claim.clone();
        let mut links = Links::default();
        let ends = (self.attach(&claim.subject.key, &mut links), self.attach(&claim.object.key, &mut links));
        let statement = Statement::by_user(Origin::Assertion(number), &claim, Status::Holds);
        self.state(ends, &claim.predicate, vec![statement], &mut links);
        links
    }

    fn link_memory(&mut self, slot: Slot) -> Links {
        let mut links = Links::default();
        let usages = self.usages(self.entry(slot));
        let mut nodes: Vec<_> =
            usages.iter().map(|usage| Some(self.attach(&usage.as_ref()?.key, &mut links))).collect();
        let speaker = nodes.pop().flatten();
        let entry = self.entry(slot);
        let mentions = entry.analysis.mentions.iter().zip(&nodes).filter(|(mention, _)| mention.kind != DATE);
        let mut sightings: Vec<_> = mentions
            .filter_map(|(mention, node)| {
                let is_written = (mention.name != USER
                    && Some(&mention.name) != entry.memory.speaker.as_ref())
                    || mention.bytes.len() > 4;
                Some(Sighting {
                    node: (*node)?,
                    start: mention.bytes.start,
                    is_written: is_written && !mention.bytes.is_empty(),
                })
            })
            .collect();
        for (bytes, key) in self.missed_names(entry) {
            sightings.push(Sighting {
                node: self.attach(&key, &mut links),
                start: bytes.start,
                is_written: true,
            });
        }
        sightings.sort_by_key(|sighting| sighting.start);

        for (ends, predicate, statements) in self.statements(slot, &nodes) {
            self.state(ends, &predicate, statements, &mut links);
        }
        for (a, b) in weak_pairs(self.entry(slot), &nodes, &sightings) {
            let edge = self.graph.ensure_edge(a, MENTIONED_WITH, b);
            self.graph.edge_mut(edge).mentions.push(slot);
            links.edges.push(edge);
        }
        links.edges.sort();
        links.edges.dedup();
        links.nodes = distinct(sightings.iter().map(|sighting| sighting.node).chain(speaker));
        for &node in &links.nodes {
            self.graph.entity_mut(node).memories.insert(slot);
        }

        let Some(entry) = self.entries[slot as usize].as_mut() else { return links };
        entry.speaker = speaker;
        for (passage, chunk) in entry.passages.clone().zip(&entry.analysis.chunks) {
            let parts = chunk.headings.iter().chain([&chunk.bytes]);
            let entities =
                distinct(parts.flat_map(|part| within(&sightings, part)).map(|sighting| sighting.node));
            for &node in &entities {
                self.graph.entity_mut(node).passages.insert(passage);
            }
            self.passages[passage as usize].entities = entities;
        }
        self.unsynced.get_mut().memories.insert(entry.memory.id.clone());
        links
    }

    /// The known names in a text that the model missed, or found only a part of.
    fn missed_names(&self, entry: &Entry) -> Vec<(Range<usize>, String)> {
        let Entry { memory, analysis, .. } = entry;
        let mut missed = Vec::new();
        for (index, sentence) in analysis.sentences.iter().enumerate() {
            let text = memory.content.get(sentence.clone()).unwrap_or_default();
            let first = analysis.mentions.partition_point(|mention| mention.sentence < index);
            let mentions =
                || analysis.mentions[first..].iter().take_while(|mention| mention.sentence == index);
            for (place, _, keys) in self.names.phrases.find(text, Strength::Distinctive) {
                let bytes = sentence.start + place.start..sentence.start + place.end;
                let yields_to = |mention: &Mention| {
                    let overlaps = mention.bytes.start < bytes.end && bytes.start < mention.bytes.end;
                    let is_part = bytes.start <= mention.bytes.start
                        && mention.bytes.end <= bytes.end
                        && mention.bytes != bytes;
                    overlaps && !is_part
                };
                // In a sentence with capitals, "the water board" is not the Water Board.
                let written = &text[place];
                let is_name = written.contains(char::is_uppercase)
                    || !written.contains(' ')
                    || !text.contains(char::is_uppercase);
                let is_one_entity =
                    keys.iter().all(|key| self.names.resolve(key) == self.names.resolve(keys[0]));
                if is_name && is_one_entity && !mentions().any(yields_to) && !terms(written).is_empty() {
                    missed.push((
                        bytes,
                        self.reassigned(entry, keys[0]).map_or(keys[0], |meant| &meant.key).to_owned(),
                    ));
                }
            }
        }
        missed
    }

    /// Each relation of a memory, stated once for every time that the memory was said.
    fn statements(&self, slot: Slot, nodes: &[Option<Node>]) -> Vec<((Node, Node), String, Vec<Statement>)> {
        let Entry { memory, analysis, .. } = self.entry(slot);
        let withdrawn = self.superseder(slot).map(|newer| self.entry(newer).last_said());
        let stated = analysis.relations.iter().filter_map(|relation| {
            let statements = memory.said_at.iter().map(|&said| {
                let span = |mention: Option<usize>| {
                    let period = analysis.period(&memory.content, mention?, said.date_naive())?;
                    Some(midnight(period.start)..midnight(period.end))
                };
                Statement {
                    origin: Origin::Memory(slot),
                    said,
                    learned: memory.stored_at,
                    status: relation.status,
                    confidence: relation.confidence,
                    since: span(relation.since),
                    until: span(relation.until),
                    also: relation.also,
                    replaces: relation.replaces,
                    withdrawn,
                }
            });
            let ends = ((*nodes.get(relation.subject)?)?, (*nodes.get(relation.object)?)?);
            Some((ends, relation.predicate.clone(), statements.collect()))
        });
        stated.collect()
    }
}

fn named(entity: &Named) -> Usage {
    let Named { key, name, kind } = entity.clone();
    Usage { key, name, kind, confidence: 1.0, distinctive: false, alias: None }
}

fn distinct(nodes: impl Iterator<Item = Node>) -> Vec<Node> {
    let mut seen = BTreeSet::new();
    nodes.filter(|node| seen.insert(*node)).collect()
}

fn within<'a>(sightings: &'a [Sighting], bytes: &Range<usize>) -> &'a [Sighting] {
    let before = |limit: usize| sightings.partition_point(|sighting| sighting.start < limit);
    &sightings[before(bytes.start)..before(bytes.end)]
}

/// The entities that share a sentence, and that its relations do not connect.
fn weak_pairs(entry: &Entry, nodes: &[Option<Node>], sightings: &[Sighting]) -> BTreeSet<(Node, Node)> {
    let relations = &entry.analysis.relations;
    let mut pairs = BTreeSet::new();
    for (index, sentence) in entry.analysis.sentences.iter().enumerate() {
        let named = distinct(
            within(sightings, sentence)
                .iter()
                .filter(|sighting| sighting.is_written)
                .map(|sighting| sighting.node),
        );
        let stated = &relations[relations.partition_point(|relation| relation.sentence < index)..];
        let stated = stated.iter().take_while(|relation| relation.sentence == index);
        let stated: Vec<_> = stated
            .filter_map(|relation| Some([(*nodes.get(relation.subject)?)?, (*nodes.get(relation.object)?)?]))
            .collect();
        let all = distinct(named.iter().chain(stated.iter().flatten()).copied());
        let place = |node: Node| all.iter().position(|&other| other == node).unwrap_or(0);
        let mut groups = UnionFind::new(all.len());
        for [subject, object] in stated {
            groups.union(place(subject), place(object));
        }
        for b in 0..named.len() {
            let apart = (b.saturating_sub(WEAK_REACH)..b).filter(|&a| !groups.equiv(a, b));
            pairs.extend(apart.map(|a| (named[a].min(named[b]), named[a].max(named[b]))));
        }
    }
    pairs
}
